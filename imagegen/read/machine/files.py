"""An image's files, as far as the build context and the steps so far tell.

Nothing is copied. Each step places a source at a path, and a look-up asks the sources above that
path, newest first. So `COPY . .` costs the same for any size of project.
"""

import posixpath
from collections.abc import Callable
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple, Protocol

from imagegen.files.text import read_text
from imagegen.model.origin import Gap, Origin
from imagegen.read.machine.limits import LARGEST_FILE, Budget
from imagegen.read.machine.unknown import CHECK_THE_IMAGE, PUT_IN_CONTEXT, quoted

_USUAL_FOLDERS = frozenset(
    ("/bin", "/etc", "/home", "/media", "/mnt", "/opt", "/root", "/srv", "/tmp", "/usr", "/var", "/var/tmp")
) | {f"/usr/{name}" for name in ("bin", "local", "local/bin", "local/src", "share", "src")}


class File(NamedTuple):
    # Where its first line is written.
    start: Origin
    content: str | Path
    # A command printed it, so all of its lines come from the line of that command.
    is_generated: bool = False

    @property
    def is_large(self) -> bool:
        return isinstance(self.content, Path) and self.content.stat().st_size > LARGEST_FILE

    def text(self, limit: int = LARGEST_FILE) -> str:
        return self.content if isinstance(self.content, str) else read_text(self.content, limit)

    def origin(self, line: int) -> Origin:
        if self.is_generated:
            return self.start
        return Origin(self.start.file, (self.start.line or 1) + line - 1)


class Folder(NamedTuple):
    # Everything in it is known, so what is not found in it is not there.
    complete: bool = False


class Unread(NamedTuple):
    """A file or a whole folder that only a real build would have."""

    # Completes the sentence "It ...".
    why: str
    url: str = ""
    # One fetched file, and not a repository or a folder.
    is_download: bool = False


class Link(NamedTuple):
    target: str


class Removed(NamedTuple):
    pass


Entry = File | Folder | Unread


class Tree(Protocol):
    """Paths are absolute and normalised."""

    def find(self, path: str) -> Entry | None: ...

    def names(self, path: str) -> set[str]: ...


class Subtree(NamedTuple):
    tree: Tree
    path: str


Source = Entry | Link | Removed | Subtree


def absolute(path: str, folder: str) -> str:
    return "/" + posixpath.normpath(posixpath.join(folder, path)).lstrip("/")


def folders_above(folder: str) -> list[str]:
    """Itself first, and the root last."""
    folders = [folder]
    while folders[-1] != "/":
        folders.append(posixpath.dirname(folders[-1]))
    return folders


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def glob(tree: Tree, pattern: str) -> list[str]:
    """The paths that an absolute pattern matches."""
    paths = ["/"]
    for part in filter(None, pattern.split("/")):
        if has_wildcard(part):
            names = ((path, name) for path in paths for name in sorted(tree.names(path)))
            paths = [absolute(name, path) for path, name in names if fnmatchcase(name, part)]
        else:
            paths = [absolute(part, path) for path in paths]
    return [path for path in paths if tree.find(path) is not None]


def has_wildcard(text: str) -> bool:
    return any(sign in text for sign in "*?[")


def is_clone(entry: Entry | None) -> bool:
    """Or anything in one."""
    return isinstance(entry, Unread) and bool(entry.url) and not entry.is_download


def why_unread(entry: Entry | None) -> str:
    return entry.why if isinstance(entry, Unread) else "is not there"


def unread_file(path: str, entry: Entry | None, origin: Origin) -> Gap:
    is_from_elsewhere = isinstance(entry, Unread) and entry.url
    what = f"{quoted(posixpath.basename(path))} was not read: it {why_unread(entry)}."
    return Gap(what, CHECK_THE_IMAGE if is_from_elsewhere else PUT_IN_CONTEXT, origin)


class Files:
    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self._placed: dict[str, list[tuple[int, Source]]] = {}
        self._children: dict[str, dict[str, int]] = {}
        self._time = 0
        self._found: dict[tuple[str, int], Entry | None] = {}

    def place(self, path: str, source: Source) -> None:
        self._time += 1
        self._placed.setdefault(path, []).append((self._time, source))
        while path != "/":
            self.budget.spend(0.1, len(path))
            path, name = posixpath.split(path)
            self._children.setdefault(path, {}).setdefault(name, self._time)

    def replace(self, path: str, source: Source) -> None:
        """As a mount does. `place` merges a folder with the one that is there."""
        self.place(path, Removed())
        self.place(path, source)

    def snapshot(self) -> Tree:
        """The files as they are now, whatever happens to them later."""
        return _Snapshot(self._find, self._names, self._time)

    def find(self, path: str) -> Entry | None:
        return self._find(path, self._time)

    def names(self, path: str) -> set[str]:
        return self._names(path, self._time)

    def was_placed(self, path: str) -> bool:
        """Whether a step named this very path, and not only a folder above it."""
        return path in self._placed

    def is_folder(self, path: str) -> bool:
        """A clone is one, though nothing in it is known."""
        entry = self.find(path)
        return isinstance(entry, Folder) or (is_clone(entry) and self.was_placed(path))

    def takes_files(self, path: str) -> bool:
        """Whether a copy to this path goes into it. The base's own folders are not listed."""
        is_home = posixpath.dirname(path) == "/home" and "." not in path and self.find(path) is None
        return path in _USUAL_FOLDERS or is_home or self.is_folder(path)

    def exists(self, path: str) -> bool | None:
        """None where the base image or a step that was not followed may have made it."""
        entry = self.find(path)
        if entry is not None:
            return None if isinstance(entry, Unread) else True
        parent = self.find(posixpath.dirname(path))
        return False if isinstance(parent, Folder) and parent.complete else None

    def _sources(self, path: str, time: int) -> list[tuple[int, Source, str]]:
        """What was placed at or above a path, newest first, each with the rest of the path."""
        sources = []
        above = path
        while True:
            placed = self._placed.get(above, [])
            self.budget.spend(0.02 * (1 + len(placed)), len(above) // 10)
            rest = path[len(above) :].lstrip("/")
            sources += [(when, source, rest) for when, source in placed if when <= time]
            if above == "/":
                return sorted(sources, key=lambda each: -each[0])
            above = posixpath.dirname(above)

    def _find(self, path: str, time: int) -> Entry | None:
        if (path, time) not in self._found:
            # A link that leads back here then finds nothing.
            self._found[path, time] = None
            self._found[path, time] = self._search(path, time)
        return self._found[path, time]

    def _search(self, path: str, time: int) -> Entry | None:
        folder = None
        for _, source, rest in self._sources(path, time):
            if isinstance(source, Removed):
                break
            entry = self._entry_in(source, rest, time)
            if isinstance(entry, Folder):
                folder = folder if folder and folder.complete else entry
            elif entry is not None:
                return folder or entry
        has_children = any(when <= time for when in self._children.get(path, {}).values())
        return folder or (Folder() if has_children else None)

    def _entry_in(self, source: Entry | Link | Subtree, rest: str, time: int) -> Entry | None:
        if isinstance(source, Subtree):
            return source.tree.find(absolute(rest, source.path))
        if isinstance(source, Link):
            return self._find(absolute(rest, source.target), time)
        return source if not rest or isinstance(source, Unread) else None

    def _names(self, path: str, time: int) -> set[str]:
        names = set(self._children.get(path, ()))
        for when, source, rest in self._sources(path, time):
            if isinstance(source, Removed):
                break
            if isinstance(source, Subtree):
                names |= source.tree.names(absolute(rest, source.path))
            elif isinstance(source, Link):
                names |= self._names(absolute(rest, source.target), when - 1)
        self.budget.spend(1)
        return {name for name in names if self._find(absolute(name, path), time) is not None}


class _Snapshot(NamedTuple):
    find_at: Callable[[str, int], Entry | None]
    names_at: Callable[[str, int], set[str]]
    time: int

    def find(self, path: str) -> Entry | None:
        return self.find_at(path, self.time)

    def names(self, path: str) -> set[str]:
        return self.names_at(path, self.time)
