"""Where COPY and ADD put files."""

import os
import posixpath
from collections.abc import Sequence
from typing import NamedTuple

from imagegen.read.machine.disk import BuildContext
from imagegen.read.machine.files import (
    File,
    Files,
    Folder,
    Subtree,
    Tree,
    Unread,
    absolute,
    glob,
    has_wildcard,
)
from imagegen.read.machine.unknown import UNKNOWN


class Copied(NamedTuple):
    source: str
    target: str


class Destination(NamedTuple):
    path: str
    is_folder: bool
    # COPY --parents.
    keeps_parents: bool

    def for_file(self, name: str) -> str:
        return absolute(posixpath.basename(name), self.path) if self.is_folder else self.path


def copy_files(files: Files, tree: Tree, sources: Sequence[str], destination: Destination) -> list[Copied]:
    copied = []
    for word in sources:
        pattern = absolute(word, "/")
        paths = glob(tree, pattern) if has_wildcard(word) else [pattern]
        if not paths and not isinstance(tree, BuildContext):
            # Another stage holds many files that were not seen.
            copied.append(Copied(pattern, destination.path))
        for path in paths:
            is_folder = _is_folder(tree, path, destination, has_slash=word.endswith("/"))
            target = destination.path if is_folder else destination.for_file(path)
            if destination.keeps_parents:
                target = absolute(path.lstrip("/"), destination.path)
            # A folder that is missing must not hide what is already there.
            if not is_folder or tree.find(path) is not None or files.find(target) is None:
                files.place(target, source_at(tree, path))
            copied.append(Copied(path, target))
    return copied


def _is_folder(tree: Tree, path: str, destination: Destination, has_slash: bool) -> bool:
    """What was not seen is taken for a folder if it has no suffix, and does not go among programs."""
    entry = tree.find(path)
    if isinstance(entry, File | Folder):
        return isinstance(entry, Folder)
    return has_slash or ("." not in posixpath.basename(path)[1:] and "/bin" not in destination.path)


def source_at(tree: Tree, path: str) -> Subtree | Unread:
    if tree.find(path) is not None:
        return Subtree(tree, path)
    if not isinstance(tree, BuildContext):
        return Unread("comes from a stage or an image in which it was not seen")
    if os.path.lexists(tree.folder / path.lstrip("/")):
        return Unread("is left out of the build context by .dockerignore")
    return Unread(f"is not in the build context ({tree.folder}/)")


def absent_from_context(tree: Tree, sources: Sequence[str]) -> list[str]:
    """Empty for a folder that holds only Dockerfiles, since the real context may then lie anywhere."""
    if not isinstance(tree, BuildContext) or all("dockerfile" in name.lower() for name in tree.names("/")):
        return []
    plain = (absolute(word, "/")[1:] for word in sources if not has_wildcard(word) and UNKNOWN not in word)
    return [
        path for path in plain if tree.find(f"/{path}") is None and not os.path.lexists(tree.folder / path)
    ]


def is_ignored_file(tree: Tree, path: str) -> bool:
    if not isinstance(tree, BuildContext) or tree.find(path) is not None:
        return False
    on_disk = tree.folder / path.lstrip("/")
    return on_disk.is_file() and not on_disk.is_symlink()
