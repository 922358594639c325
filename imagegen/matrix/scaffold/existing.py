"""What the repository's own Dockerfile says about the image that it needs."""

import posixpath
import re
from pathlib import Path

from imagegen.catalog.catalog import Catalog
from imagegen.files.text import read_text
from imagegen.matrix.scaffold.draft import Draft
from imagegen.matrix.scaffold.folders import files_ending
from imagegen.matrix.scaffold.mentions import own_dockerfile
from imagegen.matrix.scaffold.python_libraries import BROUGHT, RENAMED
from imagegen.matrix.scaffold.runners import without_runner
from imagegen.model.errors import BadInput
from imagegen.model.package import BASE_IMAGE
from imagegen.model.requirement import Requirement
from imagegen.model.versions import dotted
from imagegen.read.dockerfile.bases import Stage
from imagegen.read.dockerfile.stack import follow_dockerfile
from imagegen.read.options import ReadOptions

# These are for the old build or its base, or should not be copied about.
_NOT_THE_PROGRAMS = re.compile(
    r"(?i)^(?:DEBIAN|DEBCONF|PIP|UV|POETRY|CONDA|MAMBA|NV|CUDA|CUDNN|CMAKE|FORCE_|LANG|LC_|USER$|HOME$|TZ$)"
    r"|PATH|ARCH|VERSION|TOKEN|SECRET|PASSW|KEY"
)
_OF_THE_SYSTEM = re.compile(r"(?:/usr)?/s?bin/(?:(?:ba|da|z)?sh|env|tini|dumb-init|python[0-9.]*)|.*\.sh")
_COMPILED = ("cmake", "make", "meson", "cargo")


def survey_dockerfile(root: Path, draft: Draft, platform: str, catalog: Catalog) -> Path | None:
    """Returns the Dockerfile that was read. A project in a subfolder may have its own there."""
    folder, path = root, own_dockerfile(root)
    if not path and (subfolder := draft.value("source.path")):
        folder = root / str(subfolder)
        path = own_dockerfile(folder)
    if not path:
        return None
    name = path.relative_to(root).as_posix()
    try:
        stage = follow_dockerfile(path, read_text(path), ReadOptions(platform), catalog)
    except BadInput as error:
        draft.remarks.append(f"{name} was not used. {error}")
        return None
    _base(stage, name, draft, catalog)
    if not draft.value("source.build"):
        return path
    _system_packages(stage, name, draft)
    _ports(stage, name, draft)
    _variables(stage, name, draft, catalog)
    if stage.entrypoint or stage.default_arguments:
        _command(stage, name, folder, draft)
    _framework(stage, draft, catalog)
    return path


def _base(stage: Stage, name: str, draft: Draft, catalog: Catalog) -> None:
    image = stage.image
    draft.preferred_toolkit = draft.preferred_toolkit or image.cuda
    if image.os in catalog.systems and "nvidia/cuda" in image.ref:
        draft.found("os", image.os, f"{name} starts from {image.ref}.")
        if "-cudnn" in image.ref:
            draft.found("cudnn", True, f"{name} starts from an image with cuDNN.")
    python = stage.machine.environments.system.python
    if python and not image.cuda and not draft.pythons:
        draft.pythons = f"=={dotted(python)}.*"


def _system_packages(stage: Stage, name: str, draft: Draft) -> None:
    packages = []
    for package in stage.machine.system_packages.values():
        is_plain_name = re.fullmatch(r"[a-z0-9][a-z0-9.+-]+", package.name)
        # NVIDIA's images hold one cuDNN, and their apt repository has the others.
        is_cudnn = re.fullmatch(r"libcudnn[0-9]", package.name) and draft.value("os")
        if package.installer == "apt" and is_plain_name and (is_cudnn or not BROUGHT.match(package.name)):
            packages.append(RENAMED.get(package.name, package.name))
    draft.extend("apt", packages, f"{name} installs these.")


def _ports(stage: Stage, name: str, draft: Draft) -> None:
    valid = [port for port in stage.ports if re.fullmatch(r"[0-9]{1,5}(/tcp|/udp)?", port)]
    if ports := [int(port) if port.isdigit() else port for port in valid]:
        draft.found("ports", ports, f"{name} exposes them.")


def _variables(stage: Stage, name: str, draft: Draft, catalog: Catalog) -> None:
    """The program's own settings. A path would name a place that the generated image lacks."""
    of_targets = [spelling["variable"] for spelling in catalog.section("spellings").values()]
    own = {}
    for variable, text in stage.variables.items():
        is_plain = re.fullmatch(r"[A-Za-z_]\w*", variable, re.ASCII) and re.fullmatch(
            r"[\w.,:=-]{1,200}", text
        )
        if is_plain and variable not in of_targets and not _NOT_THE_PROGRAMS.search(variable):
            own[variable] = text
    if own:
        draft.add_variables(own, f"{name} sets these.")


def _command(stage: Stage, name: str, root: Path, draft: Draft) -> None:
    written = {"entrypoint": list(stage.entrypoint), "cmd": list(stage.default_arguments)}
    plain = {key: without_runner(words) for key, words in written.items()}
    moved = {key: _with_new_paths(words, stage.folder, root, draft) for key, words in plain.items()}
    if not any(moved.values()) or moved == {"entrypoint": [], "cmd": ["/bin/bash"]}:
        return
    scripts = [
        word for word in " ".join(moved["entrypoint"] + moved["cmd"]).split() if word.endswith((".py", ".sh"))
    ]
    for script in dict.fromkeys(scripts):
        place = _place_of(script, root)
        if not place:
            draft.remarks.append(f"{name} starts with {script}, which is not in this folder. Set `cmd`.")
            return
        moved = {key: [word.replace(script, place) for word in words] for key, words in moved.items()}
    draft.also_copies |= bool(scripts) and draft.value("source.build") == "pip"
    draft.settings.pop("cmd", None)
    for key, words in moved.items():
        record = draft.found if words == written[key] else draft.guess
        if words:
            record(key, words, f"{name} starts with it.")


def _place_of(script: str, root: Path) -> str | None:
    """A Dockerfile may have copied the script from a subfolder."""
    if not script.startswith("/") and (root / script).is_file():
        return script
    name = posixpath.basename(script)
    paths = [path for path in files_ending(root, name) if path.name == name]
    return f"./{paths[0].relative_to(root).as_posix()}" if len(paths) == 1 else None


def _with_new_paths(words: list[str], old_folder: str, root: Path, draft: Draft) -> list[str]:
    """In a generated image the project's files are in the working folder, and its programs on PATH."""

    def relative(match: re.Match[str]) -> str:
        inside = posixpath.relpath(match[0], old_folder)
        return f"./{inside}" if not inside.startswith("..") and (root / inside).is_file() else match[0]

    moved = [re.sub(r"(?<![\w/:.])/\w[\w./-]{0,200}", relative, word) for word in words]
    is_compiled = draft.value("source.build") in _COMPILED
    if is_compiled and moved and not _OF_THE_SYSTEM.fullmatch(moved[0]):
        moved[0] = posixpath.basename(moved[0])
    return moved


def _framework(stage: Stage, draft: Draft, catalog: Catalog) -> None:
    """Many projects name their framework, or its release, only in the Dockerfile."""
    if draft.value("source.build") not in ("pip", "copy"):
        return
    for package in (each for environment in stage.machine.environments for each in environment.packages):
        is_fixed = package.brought_by in (None, BASE_IMAGE) and not package.unpinned
        has_gpu_build = package.build is not None and package.build.cuda and not package.build.cpu_only
        if catalog.framework_of(package.name) and is_fixed and has_gpu_build:
            wishes = [each for each in draft.requirements if each.name == package.name]
            if all(each.allows(package.version, package.variant) for each in wishes):
                others = [each for each in draft.preferred_releases if each.name != package.name]
                draft.preferred_releases = [*others, Requirement(package.name, f"=={package.version}")]
