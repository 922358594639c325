"""A project's C, C++ and CUDA files: what they include, define and name."""

import os
import re
from collections import defaultdict
from functools import cache, cached_property
from itertools import islice
from pathlib import Path

from imagegen.files.text import MEGABYTE
from imagegen.matrix.scaffold.folders import files_ending, text_of

COMPILED = (".cu", ".cpp", ".cc", ".cxx", ".c")
HEADERS = (".cuh", ".h", ".hpp", ".hh", ".hxx", ".inl")
# The start of a pattern for something in a kernel's body, which ends at the next line that is not indented.
IN_A_KERNEL = r"(?m:^__global__)[^;{]{0,500}\{[ \t]*\n(?:(?:[ \t#].*)?\n){0,200}?[ \t].*"
_MOST_SOURCES = 3000
_MOST_FILES = 100_000
_STRING = r'"(?:[^"\\\n]|\\.){0,500}"'
_STRING_OR_COMMENT = re.compile(rf"({_STRING})|//.*|/\*(?s:.*?)(?:\*/|\Z)")
_INCLUDE = re.compile(r'#[ \t]*include[ \t]*[<"]([^>"\n]+)')
# A project may have files of these names too, for Windows or for itself.
_OF_THE_SYSTEM = re.compile(
    r"<(?:unistd|getopt|dirent|math|time|string|memory|error|assert|complex|signal)\.h>"
)
_MAIN = re.compile(r"\b(?:int|void|auto)\s+main\s*\(")


class Code:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        # Most headers are asked for many times.
        self.find = cache(self._find)
        self.includes = cache(self._includes)

    @cached_property
    def texts(self) -> dict[Path, str]:
        """Without their comments."""
        paths = islice(files_ending(self.folder, *COMPILED, *HEADERS), _MOST_SOURCES)
        small = (path for path in paths if path.is_file() and path.stat().st_size < 2 * MEGABYTE)
        return {path: _STRING_OR_COMMENT.sub(r"\1", text_of(path)) for path in small}

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        """Every file, with those of other people's libraries that the project keeps."""
        paths = defaultdict(list)
        for folder, folders, names in islice(os.walk(self.folder), _MOST_FILES):
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            for name in names:
                paths[name].append(Path(folder, name))
        return paths

    def within(self, folder: Path) -> list[Path]:
        return [path for path in self.texts if folder in path.parents]

    def has(self, pattern: str, paths: list[Path]) -> bool:
        return any(re.search(pattern, self.texts.get(path, "")) for path in paths)

    def has_main(self, path: Path) -> bool:
        return bool(_MAIN.search(self.texts[path]))

    def strings(self, path: Path) -> list[str]:
        text = re.sub(r"#[ \t]*include.*", "", self.texts[path])
        return [each[1:-1] for each in re.findall(_STRING, text)]

    def _includes(self, path: Path) -> list[str]:
        return _INCLUDE.findall(_OF_THE_SYSTEM.sub("", self.texts.get(path, "")))

    def certain_includes(self, path: Path) -> list[str]:
        """Those under no condition, other than the file's own guard."""
        names, conditions = [], []
        for line in re.findall(r"(?m)^[ \t]*#.*", self.texts.get(path, "")):
            directive = line.strip("# \t")
            if directive.startswith("if"):
                conditions.append(not re.match(r"ifndef\s+\w+_(?:H|HPP|CUH)_*\s*$", directive))
            elif directive.startswith("endif"):
                conditions = conditions[:-1]
            elif not any(conditions):
                names += _INCLUDE.findall(line)
        return names

    def _find(self, name: str, includer: Path) -> Path | None:
        """The project's own file that an #include means: the nearest of that name."""
        beside = Path(os.path.normpath(includer.parent / name))
        candidates = self._by_name.get(beside.name, [])
        if beside in candidates:
            return beside
        ending = "/" + re.sub(r"^(?:\.\.?/)+", "", name)
        matching = [path for path in candidates if f"/{path.as_posix()}".endswith(ending)]
        return min(matching, key=lambda path: distance(includer, path), default=None)

    def with_includes(self, sources: list[Path]) -> list[Path]:
        """The sources, and all of the project's files that they include."""
        files = list(sources)
        for path in files:
            headers = dict.fromkeys(self.find(name, path) for name in self.includes(path))
            files += [header for header in headers if header and header not in files]
        return files

    def outside_headers(self, paths: list[Path]) -> list[str]:
        names = (name for path in paths for name in self.includes(path) if not self.find(name, path))
        return list(dict.fromkeys(names))


def distance(start: Path, end: Path) -> tuple[int, int]:
    """How many folders up, and then how many steps in all."""
    steps = Path(os.path.relpath(end, start.parent)).parts
    return steps.count(".."), len(steps)
