"""Deciding what kind of project a repository holds."""

import re
from itertools import islice
from pathlib import Path

from imagegen.catalog.catalog import Catalog
from imagegen.matrix.scaffold.code import Code
from imagegen.matrix.scaffold.compiled import has_cuda_sources, known_projects, survey_compiled
from imagegen.matrix.scaffold.draft import Draft
from imagegen.matrix.scaffold.existing import survey_dockerfile
from imagegen.matrix.scaffold.folders import files_ending, subfolders, text_of
from imagegen.matrix.scaffold.lookup import look_up_imports
from imagegen.matrix.scaffold.pip_project import PipProject
from imagegen.matrix.scaffold.python import survey_python
from imagegen.matrix.scaffold.scattered import survey_scattered
from imagegen.model.errors import ImagegenError

_ASIDE = re.compile(r"(?i)docs?|tests?|examples?|samples?|scripts|tools|benchmarks?|docker")
_PYTHON_ON_A_GPU = re.compile(
    r"(?m)^[ \t]*(?:import|from) "
    r"(?:torch|tensorflow|jax|cupy|pycuda|numba|triton|paddle|mxnet|chainer|ctypes)\b"
)
_PACKAGE_COMPILES = re.compile(
    r"(?i)cmake|scikit.build|meson|maturin|Extension|nvcc|build_ext|\bmake\b|\.cu\b"
)


def survey(matrix: Path, platform: str, catalog: Catalog, asks_index: bool = False) -> Draft:
    root = matrix.parent
    name = re.sub(r"[^a-z0-9]+", "-", root.resolve().name.lower()).strip("-") or "app"
    start = Draft()
    start.found(
        "repository",
        name,
        "Each image is tagged REPOSITORY:CELL. To push, name a registry: ghcr.io/OWNER/NAME.",
    )
    if platform != "amd64":
        start.found("platform", platform, "The hosts' processors.")
    if not root.is_dir() or not any(
        not path.name.startswith(".") and path != matrix for path in root.iterdir()
    ):
        start.remarks.append(
            "The folder is empty, so the image holds only the toolkit. Add your project with `source`."
        )
        return start

    own = _project_in(root, root, platform, catalog)
    inner = {} if own else _projects_below(root, platform, catalog)
    draft = own or (next(iter(inner.values())) if len(inner) == 1 else Draft())
    draft.settings = start.settings | draft.settings
    draft.remarks += _absent_submodules(root)
    if len(inner) == 1:
        draft.guess("source.path", next(iter(inner)), "It is the only folder that holds a project.")
    dockerfile = survey_dockerfile(root, draft, platform, catalog)
    system = catalog.systems.get(str(draft.value("os")))
    if system and system.packager != "apt" and draft.value("source.apt"):
        # The packages have Ubuntu's names.
        del draft.settings["os"]
    if asks_index:
        look_up_imports(draft, platform)
    if names := ", ".join(islice(draft.unknown_imports, 20)):
        other_way = "" if asks_index else ", or have `imagegen init --force --resolve` look for them"
        draft.remarks.append(f"The code also imports {names}. Add their packages to `pip`{other_way}.")
    if draft.value("source.build") or draft.value("source"):
        return draft
    if dockerfile:
        why = "No project was recognised, so your own Dockerfile is built."
        draft.guess("dockerfile", dockerfile.relative_to(root).as_posix(), why)
        return draft
    raise ImagegenError(_cannot_tell(list(inner)))


def _absent_submodules(root: Path) -> list[str]:
    paths = re.findall(r"(?m)^[ \t]*path *= *(\S+)", text_of(root / ".gitmodules"))
    absent = [path for path in paths if (root / path).is_dir() and not any((root / path).iterdir())]
    if not absent:
        return []
    return [
        f"The submodule {absent[0]} is not checked out. "
        "Run `git submodule update --init --recursive`, and then `imagegen init --force`."
    ]


def _project_in(folder: Path, root: Path, platform: str, catalog: Catalog) -> Draft | None:
    draft = Draft(projects=known_projects(folder, catalog))
    python = PipProject(folder, root, draft, platform, catalog)
    # Compiled projects often keep Python helpers, and Python packages often compile through CMake.
    code = Code(folder)
    has_cuda = has_cuda_sources(folder)
    is_compiled = bool(draft.projects) or (has_cuda and not _is_the_build(python, code))
    if is_compiled and survey_compiled(folder, code, draft):
        return draft
    is_scattered = is_compiled and folder == root and not _runs_python_on_a_gpu(folder, code)
    if is_scattered and (scattered := survey_scattered(code)):
        return scattered
    return draft if survey_python(python, draft) or survey_compiled(folder, code, draft) else None


def _is_the_build(python: PipProject, code: Code) -> bool:
    """A package that compiles nothing, beside a CUDA program, holds that program's helper scripts."""
    if not python.is_package:
        return False
    packaging = python.setup_script + text_of(python.folder / "pyproject.toml")
    has_program = any(code.has_main(path) for path in code.texts)
    return (
        bool(_PACKAGE_COMPILES.search(packaging))
        or not has_program
        or _runs_python_on_a_gpu(python.folder, code)
    )


def _runs_python_on_a_gpu(folder: Path, code: Code) -> bool:
    """Not where such scripts are outnumbered by CUDA programs, which they then only check or feed."""
    scripts = [
        path for path in islice(files_ending(folder, ".py"), 500) if _PYTHON_ON_A_GPU.search(text_of(path))
    ]
    programs = [path for path in code.texts if path.suffix == ".cu" and code.has_main(path)]
    return len(scripts) > len(programs)


def _projects_below(root: Path, platform: str, catalog: Catalog) -> dict[str, Draft]:
    folders = [folder for folder in subfolders(root) if not _ASIDE.fullmatch(folder.name)]
    drafts = {folder.name: _project_in(folder, root, platform, catalog) for folder in folders[:20]}
    return {name: draft for name, draft in drafts.items() if draft}


def _cannot_tell(projects: list[str]) -> str:
    if projects:
        return (
            f"This repository holds several projects ({', '.join(projects[:8])}), so it is not clear "
            f"which gets into the image. Choose one with --matrix {projects[0]}/matrix.yaml."
        )
    return (
        "Cannot tell how this project gets into the image: there is no Python project, CMakeLists.txt, "
        "Makefile, meson.build, Cargo.toml, CUDA program or Dockerfile. Add one, or write matrix.yaml with "
        "`source: {command: YOUR BUILD COMMAND, artifacts: [WHAT IT MAKES]}`."
    )
