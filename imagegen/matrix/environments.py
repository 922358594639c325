"""What a Dockerfile must know of a Python project: the files that its tool reads, and its own packages."""

import posixpath
import re
import shlex
from pathlib import Path
from typing import Any

import yaml

from imagegen.catalog.catalog import Catalog
from imagegen.files.text import MEGABYTE, read_text
from imagegen.files.yaml_tree import Node, parse_document
from imagegen.matrix.contents import Environment
from imagegen.matrix.manifests import read_toml, table
from imagegen.matrix.model import inside
from imagegen.matrix.records import Source
from imagegen.matrix.requirements import mentions_git, requirement_texts
from imagegen.matrix.sources import constraint_commands, selection_flags
from imagegen.model.errors import BadInput
from imagegen.model.origin import Gap, Origin
from imagegen.model.stack import Stack
from imagegen.model.versions import Version
from imagegen.read.machine.inventory import decides_gpu_code
from imagegen.read.machine.limits import PastLimit
from imagegen.read.options import ReadOptions
from imagegen.read.project_choices import read_project_file
from imagegen.read.project_files import ProjectFile, plain_install

_MAX_LOCK_SIZE = 32 * MEGABYTE
_FILES = {
    "uv": ("pyproject.toml", "uv.lock", "uv.toml"),
    "poetry": ("pyproject.toml", "poetry.lock", "poetry.toml"),
    "pixi": ("pixi.toml", "pyproject.toml", "pixi.lock"),
}
_COMMANDS = {"uv": ("uv", "sync", "--frozen"), "poetry": ("poetry", "install"), "pixi": ("pixi", "install")}
_LOCAL_IN_PIXI_LOCK = re.compile(r"^- (?:pypi|conda): (?!\w+(?:\+\w+)?://)\S+\n  name: (\S+)", re.MULTILINE)
_GENERAL_CHANNEL = re.compile(r"conda-forge|defaults|anaconda$|main/?$")
_EDITABLE = ("-e", "--editable")
_INCLUDES = ("-r", "--requirement", "-c", "--constraint")


def read_environment(source: Source, root: Path) -> Environment:
    environment = _conda(source, root) if source.build == "conda" else _locked(source, root)
    texts = (read_text(root / source.in_folder(name), _MAX_LOCK_SIZE) for name in environment.files)
    return environment._replace(uses_git=any(map(mentions_git, texts)))


def _locked(source: Source, root: Path) -> Environment:
    files = tuple(name for name in _FILES[source.build] if inside(root, source.in_folder(name)).is_file())
    folder = root / source.path
    if source.build == "pixi":
        lock = read_text(folder / "pixi.lock", _MAX_LOCK_SIZE)
        return Environment(files, local_names=tuple(dict.fromkeys(_LOCAL_IN_PIXI_LOCK.findall(lock))))
    return Environment(files, is_package=source.build == "uv" or _is_poetry_package(folder))


def read_project(
    source: Source, platform: str, python: Version | None, root: Path, catalog: Catalog
) -> Stack:
    """The packages that the project's own tool will install."""
    kind = "environment.yml" if source.build == "conda" else f"{source.build}.lock"
    path = root / source.in_folder(source.file or kind)
    project, options = ProjectFile(path, read_text(path, _MAX_LOCK_SIZE), kind), ReadOptions(platform, python)
    command = [*_COMMANDS[source.build], *selection_flags(source)] if source.build in _COMMANDS else []
    if source.constraints:
        script = [*constraint_commands(source), "conda env create -n base -f environment.yml"]
        command = ["sh", "-c", " && ".join(script)]
    try:
        stack = plain_install(project, options, catalog, command)
    except (PastLimit, RecursionError) as error:
        raise BadInput(f"{path}: {error}") from error
    if not any(map(decides_gpu_code, stack.packages)):
        stack = stack._replace(
            gaps=(*stack.gaps, *_left_out(read_project_file(project, options, catalog)[0], path))
        )
    # The image has this one environment, which the cell's own `pip` adds to.
    return stack._replace(packages=tuple(each._replace(environment="") for each in stack.packages))


def _left_out(with_optional_parts: Stack, path: Path) -> list[Gap]:
    package = next(filter(decides_gpu_code, with_optional_parts.packages), None)
    if not package:
        return []
    what = f"{package.name} is in an optional part of the project, which this cell does not install."
    return [
        Gap(what, "Name that part in `source`, with `extras`, `groups` or `environment`.", Origin(str(path)))
    ]


def _is_poetry_package(folder: Path) -> bool:
    """Poetry fails on a project with no package of its name, as many applications are."""
    manifest = read_toml(folder / "pyproject.toml")
    poetry = table(manifest, "tool", "poetry")
    if "packages" in poetry:
        return True
    name = str(table(manifest, "project").get("name") or poetry.get("name"))
    module = re.sub(r"[-_.]+", "_", name).lower()
    places = (module, f"{module}.py", f"src/{module}", f"src/{module}.py")
    return any((folder / place).exists() for place in places)


def _conda(source: Source, root: Path) -> Environment:
    assert source.file
    path = root / source.in_folder(source.file)
    document = _read_yaml(path)
    beside = posixpath.dirname(source.file)
    files, local = [source.file], []
    for section in _pip_sections(document):
        for line in list(section):
            words = _words(line, path)
            if len(words) == 2 and words[0] in _INCLUDES:
                name = posixpath.normpath(posixpath.join(beside, words[1].removeprefix("file:")))
                files += requirement_texts([name], root / source.path)
            elif words and _is_local(words[-1], path.parent):
                place = posixpath.join(".", beside, words[-1].removeprefix("file:"))
                editable = ["-e"] if words[0] in _EDITABLE else []
                local.append((*_isolation(root / source.path / place), *editable, place))
                section.remove(line)
    is_changed = _add_general_channel(document) or bool(local)
    rewritten = yaml.safe_dump(document, sort_keys=False) if is_changed else None
    folder = root / source.path
    is_package = (folder / "setup.py").is_file() or "build-system" in read_toml(folder / "pyproject.toml")
    if is_package and not local:
        local.append(("--no-deps", *_isolation(folder), "-e", "."))
    return Environment(tuple(files), local_installs=tuple(local), rewritten=rewritten)


def _add_general_channel(document: Any) -> bool:
    """conda adds its default channel to a file's own, and micromamba would find no Python without one."""
    channels = document.get("channels") if isinstance(document, dict) else None
    if not isinstance(channels, list) or any(_GENERAL_CHANNEL.search(str(each)) for each in channels):
        return False
    channels.append("conda-forge")
    return True


def _read_yaml(path: Path) -> Any:
    def plain(node: Node) -> Any:
        if isinstance(node.value, dict):
            return {key: plain(child) for key, child in node.value.items()}
        return [plain(child) for child in node.value] if isinstance(node.value, list) else node.value

    return plain(parse_document(read_text(path, _MAX_LOCK_SIZE), path))


def _pip_sections(document: Any) -> list[list[Any]]:
    dependencies = document.get("dependencies") if isinstance(document, dict) else None
    if not isinstance(dependencies, list):
        return []
    return [
        each["pip"] for each in dependencies if isinstance(each, dict) and isinstance(each.get("pip"), list)
    ]


def _words(line: Any, path: Path) -> list[str]:
    try:
        return shlex.split(str(line)) if str(line).isprintable() else []
    except ValueError as error:
        raise BadInput(f"{path}: {str(line)[:80]!r} is not a pip requirement: {error}.") from error


def _is_local(word: str, folder: Path) -> bool:
    if word.startswith((".", "file:.")):
        return True
    return "/" in word and ":" not in word and (folder / word).exists()


def _isolation(folder: Path) -> list[str]:
    """A setup.py often imports the framework that it compiles against."""
    return ["--no-build-isolation"] if (folder / "setup.py").is_file() else []
