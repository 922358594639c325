"""What cannot go under `pip`: packages that compile against the framework, and repositories with no name."""

import posixpath
import re
import shlex

from imagegen.matrix.scaffold.draft import Command, Draft
from imagegen.matrix.scaffold.instructions import Instructions
from imagegen.matrix.scaffold.wishes import Wish
from imagegen.model.labels import APP

# Their setup.py imports torch, which pip's isolated build lacks, and they need the cell's GPU targets.
_COMPILES_AGAINST_TORCH = re.compile(
    r"torch-(scatter|sparse|cluster|spline-conv)|mmcv(-full)?|spatial-correlation-sampler|torch-points-kernels"
    r"|natten"
)
_REPOSITORY_THAT_COMPILES = re.compile(
    r"(?i)pytorch3d|detectron2|tiny-?cuda-?nn|nvdiffrast|kaolin|apex|rasteri[sz]|simple.knn|fused.ssim|gsplat"
    r"|pointnet2|knn.cuda|minkowski|torchsparse|groundingdino|torchmcubes|nerfacc|lietorch|openfold"
    r"|pytorch.(scatter|cluster)"
)
_INSTALL = 'pip install --no-cache-dir --prefix "$PREFIX"'
_LINK = 'ln -sfn "$(ls -d "$PREFIX"/lib*/python3*/site-packages | tail -n 1)" "$PREFIX/python"'
_FOR_CMAKE = ("scikit-build-core", "pybind11", "cmake<4")
_SETUP_HELPERS = ("setuptools<81", "wheel", "ninja")


def compiles_against_torch(wish: Wish) -> bool:
    if wish.url:
        return not wish.is_wheel and bool(_REPOSITORY_THAT_COMPILES.search(wish.url))
    return bool(_COMPILES_AGAINST_TORCH.fullmatch(wish.name))


def is_late(wish: Wish) -> bool:
    """pip refuses `NAME @ URL` where the name is not the package's own, and a repository's often is not."""
    lacks_a_name = bool(wish.url) and not wish.is_wheel and not wish.is_named
    return lacks_a_name or wish.is_alone or compiles_against_torch(wish)


def add_late_builds(draft: Draft) -> None:
    if not draft.late_wishes:
        return
    lines = ["export FORCE_CUDA=1"]
    for wish in draft.late_wishes:
        word = shlex.join([*(["--no-deps"] if wish.is_alone else []), wish.url or str(wish)])
        line = f"{_INSTALL} --no-build-isolation {word}"
        # One that is not known may have a build backend of its own.
        lines.append(line if compiles_against_torch(wish) else f"{line} || {_INSTALL} {word}")
    draft.compiles |= any(map(compiles_against_torch, draft.late_wishes))
    why = "These are installed once the framework and the other packages are there."
    apt = ("git",) if any(each.url.startswith("git+") for each in draft.late_wishes) else ()
    draft.first_command = Command((*lines, _LINK), why, (*_SETUP_HELPERS, *(_FOR_CMAKE if apt else ())), apt)
    draft.add_variables({"PYTHONPATH": f"{APP}/python"}, "Python finds there what was built from source.")


def add_builds_in_place(instructions: Instructions, draft: Draft) -> None:
    """Such a setup.py makes modules that the code imports from beside their sources."""
    lines = []
    for script, folder in instructions.built_in_place.items():
        if folder == ".":
            draft.extensions.pop(posixpath.dirname(script), None)
        if folder not in draft.extensions:
            options = instructions.setup_options if script == "setup.py" else []
            run = shlex.join(
                ["python", posixpath.relpath(script, folder), "build_ext", "--inplace", *options]
            )
            lines.append(f'(cd "$PREFIX"/{shlex.quote(folder)} && {run})')
    if lines:
        why = "The instructions build these modules beside their sources."
        draft.last_command = Command(tuple(lines), why, (*_SETUP_HELPERS, "cython"))
        path = f"{APP}:{APP}/python" if draft.first_command else APP
        draft.add_variables({"PYTHONPATH": path}, "Scripts in other folders find the project's modules.")
