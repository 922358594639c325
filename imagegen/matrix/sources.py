"""The `source` setting: which projects a cell builds, and whether their folders allow it."""

import posixpath
import shlex
from pathlib import Path
from typing import Any

from imagegen.matrix.manifests import build_requirements_of, is_cargo_workspace
from imagegen.matrix.model import inside
from imagegen.matrix.records import ENVIRONMENT_KINDS, Source
from imagegen.model.errors import BadInput

Fields = dict[str, Any]

CONDA_KINDS = ("conda", "pixi")
# The artifact that stands for every program and shared library that the build made.
AUTOMATIC = "auto"

_KINDS_WITH = {
    "target": ("cmake", "make", "meson", "cargo", "uv"),
    "preset": ("cmake",),
    "extras": ("pip", "uv", "poetry"),
    "groups": ("uv", "poetry"),
    "environment": ("pixi",),
    "constraints": ("conda",),
    "file": ("conda", "make"),
    "replace_targets": ("cmake", "make", "meson", "cargo", "pip", "command"),
    "subfolder": ("cmake", "make", "meson", "cargo"),
    "before": ("cmake", "make", "meson", "cargo", "pip", "command"),
    "data": ("cmake", "make", "meson", "cargo", "pip", "command"),
}
# The lock file that a kind installs from, and the command that writes it.
_LOCKS = {
    "uv": ("uv.lock", "uv lock"),
    "poetry": ("poetry.lock", "poetry lock"),
    "pixi": ("pixi.lock", "pixi lock"),
}
_ENVIRONMENT_FILES = ("environment.yml", "environment.yaml")


def merged_sources(earlier: Fields | tuple[Fields, ...], later: Fields | tuple[Fields, ...]) -> Any:
    """A list replaces. One entry merges into the listed project of its path, or with no path into all."""
    if isinstance(later, tuple):
        return later
    if isinstance(earlier, dict):
        return earlier | later
    if "path" not in later:
        return tuple(each | later for each in earlier)
    if all(each.get("path", ".") != later["path"] for each in earlier):
        return (*earlier, later)
    return tuple(each | later if each.get("path", ".") == later["path"] else each for each in earlier)


def to_sources(value: Fields | tuple[Fields, ...], root: Path) -> tuple[Source, ...]:
    listed = value if isinstance(value, tuple) else (value,)
    sources = tuple(_source(fields, root) for fields in listed)
    environments = [source for source in sources if source.build in ENVIRONMENT_KINDS]
    if len(environments) > 1:
        first, second = environments[:2]
        raise BadInput(
            f"{first.path!r} and {second.path!r} each make a Python environment, and an image has one. "
            "Give each an image of its own with the `project` axis."
        )
    return sources


def _source(fields: Fields, root: Path) -> Source:
    if "build" not in fields and "command" not in fields:
        raise BadInput("say how it is built, with `build: cmake`, pip, uv, make or copy, or with `command`.")
    source = Source("command")._replace(**fields)
    if (source.build == "command") != bool(source.command):
        raise BadInput("`command` goes with `build: command`, and only with it.")
    for key, kinds in _KINDS_WITH.items():
        if key in fields and source.build not in kinds:
            raise BadInput(f"`{key}` goes with {', '.join(kinds)}, not with {source.build}.")
    if source.virtual_target and not source.replace_targets:
        raise BadInput("`virtual_target` needs `replace_targets: true`.")
    place = posixpath.normpath(source.in_folder(source.subfolder))
    folder = inside(root, place)
    if not folder.is_dir():
        raise BadInput(f"there is no folder {place!r}.")
    for name in map(source.in_folder, source.data):
        if not inside(root, name).exists():
            raise BadInput(f"`data` names {name!r}, which is not there.")
    if source.build in _LOCKS:
        lock, command = _LOCKS[source.build]
        if not (folder / lock).is_file():
            raise BadInput(f"there is no {source.in_folder(lock)}. Run `{command}`, and commit it.")
    if source.build == "conda" and not source.file:
        found = (name for name in _ENVIRONMENT_FILES if (folder / name).is_file())
        source = source._replace(file=next(found, _ENVIRONMENT_FILES[0]))
    if source.build == "pip" and not source.pip:
        source = source._replace(pip=tuple(build_requirements_of(folder)))
    if source.build == "cargo" and is_cargo_workspace(folder):
        source = source._replace(artifacts=source.artifacts or (AUTOMATIC,))
    file = posixpath.normpath(f"{place}/{source.file}")
    if source.file and not inside(root, file).is_file():
        raise BadInput(f"there is no {file}. Name the right one with `file`.")
    return source


def selection_flags(source: Source) -> list[str]:
    """What the project's tool is to install. Development groups are left out unless they are named."""
    if source.build == "uv":
        return [
            "--no-default-groups",
            *(f"--extra={name}" for name in source.extras),
            *(f"--group={name}" for name in source.groups),
            *(f"--package={name}" for name in source.target),
        ]
    if source.build == "poetry":
        groups = ",".join(["main", *source.groups])
        return [f"--only={groups}", *(f"--extras={name}" for name in source.extras)]
    return [f"--environment={source.environment}"] if source.environment else []


def constraint_commands(source: Source) -> list[str]:
    """Shell commands, after which pip keeps to the source's constraints."""
    if not source.constraints:
        return []
    path = "/opt/source-constraints.txt"
    return [f"printf '%s\\n' {shlex.join(source.constraints)} >{path}", f"export PIP_CONSTRAINT={path}"]
