"""Which files make up each program, where no build file says so."""

import re
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from imagegen.matrix.scaffold.code import COMPILED, Code, distance

_DEFINITION = re.compile(
    r"\b([A-Za-z_][\w:~]{0,100})\s{0,9}\([^;{}()]{0,2000}(?:\([^;{}()]{0,200}\)[^;{}()]{0,999}){0,5}\)[\s\w]{0,40}[{:]"
)
_KEYWORDS = frozenset(
    ("if", "for", "while", "switch", "catch", "main", "operator", "constexpr", "defined", "sizeof")
)


class Program(NamedTuple):
    # The file with main() comes first.
    sources: list[Path]
    # The sources, and all of the project's files that they include.
    files: list[Path]
    include_folders: list[Path]


class Linker:
    def __init__(self, code: Code, paths: list[Path]) -> None:
        self._code = code
        self._sources = [path for path in paths if path.suffix in COMPILED]
        self.mains = [path for path in self._sources if code.has_main(path)]

    @cached_property
    def parts(self) -> dict[Path, set[str]]:
        """The sources with no main(), each with the functions that it defines."""
        return {path: self._defined([path]) for path in self._sources if path not in self.mains}

    def program(self, main: Path, given: list[Path]) -> Program:
        """Adds the nearest source that defines something which is still wanted, until none does."""
        program = self._of([main, *(each for each in given if each in self.parts)])
        while part := self._next_part(program):
            program = self._of([*program.sources, part])
        return program

    def _of(self, sources: list[Path]) -> Program:
        files, folders, included = self._code.with_includes(sources), [], set()
        for path in files:
            for name in self._code.includes(path):
                header = self._code.find(name, path)
                included.add(header)
                if header and not (path.parent / name).is_file() and not re.match(r"[./]", name):
                    folders.append(header.parents[len(Path(name).parts) - 1])
        compiled = [sources[0], *(each for each in sources[1:] if each not in included)]
        return Program(compiled, files, list(dict.fromkeys(folders)))

    def _next_part(self, program: Program) -> Path | None:
        text = "\n".join(self._code.texts.get(path, "") for path in program.files)
        wanted = set(re.findall(r"\w+", text))
        have = self._defined(program.files)
        stems = {path.stem for path in program.files if path.suffix not in COMPILED}

        def unlikeliness(path: Path) -> tuple[bool, tuple[int, int], bool]:
            return path.stem not in stems, distance(program.sources[0], path), path.suffix != ".cu"

        for part in sorted(self.parts, key=unlikeliness):
            new = self.parts[part] - have
            has_a_header = any(Path(name).stem == part.stem for name in self._code.includes(part))
            is_another_version = len(new) * 2 < len(self.parts[part])
            if part.stem not in stems and (has_a_header or is_another_version):
                continue
            is_called = any(wanted.issuperset(re.findall(r"\w+", name)[-2:]) for name in new)
            # Such a file may define only variables, or have a library's header define its functions.
            serves_a_header = part.stem in stems and not self.parts[part]
            if part not in program.files and (is_called or serves_a_header):
                return part
        return None

    def _defined(self, paths: list[Path]) -> set[str]:
        return {name for path in paths for name in _definitions(self._code.texts.get(path, ""))}


@lru_cache(maxsize=4096)
def _definitions(text: str) -> set[str]:
    return set(_DEFINITION.findall(text)) - _KEYWORDS
