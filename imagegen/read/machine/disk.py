"""The user's own files: a build context, or the disk around a project."""

import os
import posixpath
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from imagegen.files.text import read_text
from imagegen.model.origin import Origin
from imagegen.read.machine.files import Entry, File, Folder, is_within


class _IgnoreRule(NamedTuple):
    parts: tuple[str, ...]
    # The line began with `!`.
    keeps: bool


class BuildContext:
    """A folder as `docker build` sees it."""

    def __init__(self, folder: Path, dockerfile: Path | None = None, with_ignore_file: bool = True) -> None:
        self.folder = folder
        candidates = [Path(f"{dockerfile}.dockerignore")] if dockerfile else []
        candidates.append(folder / ".dockerignore")
        ignore_file = next(filter(os.path.isfile, candidates), None) if with_ignore_file else None
        self._rules = _ignore_rules(read_text(ignore_file)) if ignore_file else []

    def find(self, path: str) -> Entry | None:
        real = self.folder / path.lstrip("/")
        entry = _entry_at(real, os.path.normpath(real))
        return None if entry is None or self.ignores(path, isinstance(entry, Folder)) else entry

    def names(self, path: str) -> set[str]:
        names = _names_in(self.folder / path.lstrip("/"))
        return {name for name in names if self.find(posixpath.join(path, name)) is not None}

    def ignores(self, path: str, is_folder: bool = False) -> bool:
        parts = [part for part in path.split("/") if part]
        ignored = False
        for rule in self._rules if parts else ():
            reached = _positions_after(rule.parts, parts)
            keeps_something_inside = is_folder and rule.keeps and bool(reached)
            if len(rule.parts) in reached or keeps_something_inside:
                ignored = not rule.keeps
        return ignored


class ContextAbove(BuildContext):
    """A folder above the project, of which only the project is known, under the name that the build uses."""

    def __init__(self, folder: Path, name: str) -> None:
        super().__init__(folder, with_ignore_file=False)
        self._inside = f"/{name}"

    def find(self, path: str) -> Entry | None:
        if path == "/":
            return Folder()
        return super().find(path.removeprefix(self._inside)) if is_within(path, self._inside) else None

    def names(self, path: str) -> set[str]:
        if is_within(path, self._inside):
            return _names_in(self.folder / path.removeprefix(self._inside).lstrip("/"))
        return {self._inside[1:]} if path == "/" else set()


class Disk:
    """All files, named in messages the way that the user named one of them."""

    def __init__(self, given: Path) -> None:
        self._given_folder = given.parent
        self.folder = posixpath.normpath(given.parent.absolute().as_posix())
        self.path = posixpath.join(self.folder, given.name)

    def find(self, path: str) -> Entry | None:
        shown = os.path.normpath(self._given_folder / posixpath.relpath(path, self.folder))
        return _entry_at(Path(path), shown)

    def names(self, path: str) -> set[str]:
        return _names_in(Path(path))


def _entry_at(real: Path, shown: str) -> Entry | None:
    # Unlike Path's own methods, these answer False for a name that no file can have.
    if os.path.isdir(real):  # noqa: PTH112
        return Folder(complete=True)
    return File(Origin(shown), real) if os.path.isfile(real) else None  # noqa: PTH113


def _names_in(folder: Path) -> set[str]:
    try:
        return {path.name for path in folder.iterdir()}
    except (OSError, ValueError):
        return set()


def _ignore_rules(text: str) -> list[_IgnoreRule]:
    rules = []
    for line in map(str.strip, text.split("\n")):
        if line and not line.startswith("#"):
            pattern = posixpath.normpath(line.removeprefix("!").strip()).strip("/").replace("[^", "[!")
            # `**.py` is short for `**/*.py`.
            if pattern.startswith("**") and pattern[2:3] not in ("", "/"):
                pattern = "**/" + pattern[1:]
            rules.append(_IgnoreRule(tuple(pattern.split("/")), line.startswith("!")))
    return rules


def _positions_after(pattern: Sequence[str], parts: Sequence[str]) -> set[int]:
    """How far into a pattern a path can get. A pattern that matches a folder matches all that is in it."""
    positions = {0}
    for part in parts:
        following = set()
        for position in sorted(positions):
            while position < len(pattern) and pattern[position] == "**":
                following |= {position, position + 1}
                position += 1
            if position == len(pattern):
                following.add(position)
            elif fnmatchcase(part, pattern[position]):
                following.add(position + 1)
        positions = following
    return positions
