"""Requirements files, and the options that they share with pip's command line."""

import posixpath
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from imagegen.catalog.catalog import Catalog
from imagegen.model.origin import Gap, Origin
from imagegen.model.steps import FailingStep
from imagegen.model.versions import Version
from imagegen.read.machine.disk import Disk
from imagegen.read.machine.files import File, Unread, absolute, unread_file
from imagegen.read.machine.unknown import UNKNOWN, quoted
from imagegen.read.machine.urls import downloaded
from imagegen.read.projects.install_list import InstallList, LocalPath
from imagegen.read.shell.arguments import Arguments

REQUIREMENT_FILES = ("-r", "--requirement", "--requirements")
CONSTRAINT_FILES = ("-c", "--constraint", "--constraints")
EDITABLES = ("-e", "--editable")
_INDEXES = ("-i", "--index-url", "--default-index")
_EXTRA_INDEXES = ("--extra-index-url", "--extra-index")
_LINKS = ("-f", "--find-links", "--find-link")
SHARED_OPTIONS = " ".join(
    (*REQUIREMENT_FILES, *CONSTRAINT_FILES, *EDITABLES, *_INDEXES, *_EXTRA_INDEXES, *_LINKS, "--index")
)
_MOST_FILES = 200


def read_requirements(path: Path, platform: str, python: Version | None, catalog: Catalog) -> InstallList:
    """A file on disk, with the files that it includes."""
    disk = Disk(path)
    listed = InstallList(disk, platform, python, catalog)
    RequirementsReader(listed, {}, disk.folder).add_file(disk.path, Origin(str(path)))
    return listed


class RequirementsReader:
    def __init__(self, listed: InstallList, variables: Mapping[str, str], folder: str) -> None:
        """pip looks for a local project from its own `folder`, and for an included file from the file's."""
        self.listed = listed
        self.variables = variables
        self.folder = folder
        self._read: set[tuple[str, bool]] = set()
        # The files being read, outermost first, each with its folder.
        self._open: list[tuple[File, str]] = []

    def add_indexes(self, arguments: Arguments, folder: str, origin: Origin) -> None:
        listed = self.listed
        listed.index_url = arguments.value(*_INDEXES) or listed.index_url
        listed.extra_index_urls += arguments.values(*_EXTRA_INDEXES)
        listed.no_index |= arguments.has("--no-index")
        for link in arguments.values(*_LINKS):
            self.add_link(link, folder, origin)

    def add_options(self, arguments: Arguments, folder: str, origin_of: Callable[[str], Origin]) -> None:
        self.add_indexes(arguments, folder, origin_of(""))
        for word in arguments.values(*EDITABLES):
            self.add_path_or_requirement(word, origin_of(word), is_editable=True)
        for word in arguments.values(*REQUIREMENT_FILES):
            self.add_file(word if "://" in word else absolute(word, folder), origin_of(word))
        for word in arguments.values(*CONSTRAINT_FILES):
            self.add_file(word if "://" in word else absolute(word, folder), origin_of(word), True)

    def add_link(self, link: str, folder: str, origin: Origin) -> None:
        if link.startswith("http") or UNKNOWN in link:
            self.listed.extra_index_urls.append(link)
        else:
            path = absolute(link.removeprefix("file://"), folder)
            self.listed.wheel_folders.append(LocalPath(path, frozenset(), origin))

    def add_path_or_requirement(self, word: str, origin: Origin, is_editable: bool = False) -> None:
        is_bare_folder = is_editable and not re.search(r"[/:@]", word)
        self.listed.add(f"./{word}" if is_bare_folder else word, origin, self.folder)

    def add_file(self, path: str, origin: Origin, as_constraints: bool = False) -> None:
        if (path, as_constraints) in self._read:
            return
        self._read.add((path, as_constraints))
        entry = downloaded(path) if "://" in path else self.listed.tree.find(path)
        if len(self._read) > _MOST_FILES:
            entry = Unread(f"is past the limit of {_MOST_FILES} included files")
        if not isinstance(entry, File):
            left_behind = None if entry else self._left_behind(path, origin)
            self.listed.omissions.gaps.append(left_behind or unread_file(path, entry, origin))
            return
        self.listed.files.append(entry.start.file)
        before = len(self.listed.requirements)
        self.add_text(entry, posixpath.dirname(path))
        if as_constraints:
            self.listed.constraints += self.listed.requirements[before:]
            del self.listed.requirements[before:]

    def _left_behind(self, path: str, origin: Origin) -> Gap | None:
        """The project has the included file, and the build copied only the one that includes it."""
        if not self._open or not isinstance(self._open[-1][0].content, Path):
            return None
        including, folder = self._open[-1]
        name = posixpath.relpath(path, folder)
        if not (Path(including.content).parent / name).is_file():
            return None
        what = f"This line includes {quoted(name)}, which is not yet in the image when pip runs."
        return FailingStep(what, f"COPY {quoted(name)} too, before that step.", origin)

    def add_text(self, file: File, folder: str) -> None:
        self._open.append((file, folder))
        text = file.text()
        self.listed.is_compiled |= " autogenerated by " in text[:200]
        for number, line in _logical_lines(text):
            self.add_line(line, folder, file.origin(number))
        self._open.pop()

    def add_line(self, line: str, folder: str, origin: Origin) -> None:
        line = re.sub(r"\$\{([A-Z0-9_]+)\}", lambda match: self.variables.get(match[1], UNKNOWN), line)
        if not line.startswith("-"):
            # What follows a requirement, such as --hash or even --index-url, does not change the release.
            requirement, *options = re.split(r"\s(?=--?[a-zA-Z])", line, maxsplit=1)
            self.listed.build_options += options
            self.add_path_or_requirement(requirement, origin)
            return
        words = [word.strip("\"'") for word in line.split()]
        arguments = Arguments(
            words, f"{SHARED_OPTIONS} --trusted-host --no-binary --only-binary --use-feature"
        )
        if len(words[0]) < 2 or words[0].startswith("---"):
            self.listed.invalid.append((line, origin))
        self.add_options(arguments, folder, lambda word: origin)
        self.listed.index_url = arguments.value("--index") or self.listed.index_url


def _logical_lines(text: str) -> Iterator[tuple[int, str]]:
    """Continued lines are joined, and comments dropped."""
    pieces: list[str] = []
    for number, line in enumerate([*text.split("\n"), ""], 1):
        is_continued = line.endswith("\\") and not line.lstrip().startswith("#")
        pieces.append(line[:-1] if is_continued else f" {line}" if line.startswith("#") else line)
        if is_continued:
            continue
        whole = re.split(r"(?:^|\s)#", "".join(pieces), maxsplit=1)[0]
        if words := whole.replace("\u200b", "").split():
            yield number - len(pieces) + 1, " ".join(words)
        pieces = []
