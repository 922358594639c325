"""What a project's Python files import and use, for one that does not list all that it needs."""

import ast
import re
import sys
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path

from imagegen.files.python_source import NOT_PYTHON, parse_source
from imagegen.files.text import MEGABYTE
from imagegen.matrix.scaffold.folders import files_ending, text_of
from imagegen.read.code.modules import FRAMEWORKS, PACKAGES

_IMPORT = re.compile(r"(?m)^(?:from|import)[ \t]+([\w.]+)")
# An import inside a function may be optional. These are the ones that a script is unlikely to do without.
_EVEN_IF_LATE = ("torchvision", "torchaudio", "PIL", "cv2", "matplotlib", "tqdm", "yaml")
_IN_EVERY_PYTHON = {*sys.stdlib_module_names, "", "setuptools", "imp", "distutils", "tomllib"}
_LOADS_AN_EXTENSION = re.compile(r"cpp_extension(?:\.| import [\w, ]{0,200}?\b)load")
_ADDS_TO_PATH = re.compile(r"sys\.path\.(?:append|insert)\(.*")
_MOST_FILES = 1500


def is_side_folder(file: Path) -> bool:
    """Whether the file lies among tests, examples or docs. A test.py or a demo.py at the top is a program."""
    return bool(re.search(r"(?i)test|example|docs?/|bench|demo", f"{file.parent.as_posix()}/"))


class Code:
    def __init__(self, folder: Path, programs: Sequence[str] = ()) -> None:
        """`programs` are the files that the README starts."""
        self.folder = folder
        self._named = [folder / name for name in programs]
        self._imports: dict[Path, list[str]] = {}

    @cached_property
    def _files(self) -> list[Path]:
        paths = islice(files_ending(self.folder, ".py"), _MOST_FILES)
        return [path for path in paths if path.is_file() and path.stat().st_size <= MEGABYTE]

    @cached_property
    def _texts(self) -> dict[Path, str]:
        own = [path for path in self._files if not is_side_folder(path.relative_to(self.folder))]
        return {path: text_of(path) for path in (*own, *self._named) if not self._is_for_a_tool(path)}

    def _is_for_a_tool(self, path: Path) -> bool:
        is_for_cog = path.name == "predict.py" and (self.folder / "cog.yaml").is_file()
        return is_for_cog or path.name in ("setup.py", "conftest.py", "noxfile.py")

    @cached_property
    def _own_names(self) -> set[str]:
        parts = (part for path in self._files for part in path.relative_to(self.folder).parts)
        return {part.removesuffix(".py") for part in parts}

    @cached_property
    def imported(self) -> list[str]:
        """The other packages' modules that any file imports as it is loaded."""
        return self._from_outside([*self._texts, *self._reached])

    @cached_property
    def needed(self) -> list[str]:
        """Those without which a main program does not start."""
        return self._from_outside(self._reached)

    def names_from(self, module: str) -> set[str]:
        """The submodules, functions and classes that the code takes from it."""
        imports = (each.split(".") for path in self._texts for each in self._imports_of(path))
        names = {parts[1] for parts in imports if parts[0] == module and parts[1:]} - {"*"}
        attribute = re.compile(rf"(?<![\w./\"']){re.escape(module)}\.([A-Za-z]\w*)")
        for path, text in self._texts.items():
            if module in self._imports_of(path):
                names.update(attribute.findall(text))
        return names

    def uses(self, pattern: str) -> bool:
        """Outside comments."""
        in_a_line = re.compile(rf"(?m)^[^#\n]*(?:{pattern})")
        return any(re.search(pattern, text) and in_a_line.search(text) for text in self._texts.values())

    def compiles_as_it_runs(self) -> bool:
        """Through torch's `load` or `load_inline`."""
        texts = self._texts.values()
        return any(
            _LOADS_AN_EXTENSION.search(each) and re.search(r"\.cu\b|cuda_sources", each) for each in texts
        )

    @cached_property
    def _reached(self) -> list[Path]:
        """The main programs, and the project's own files that they import."""
        reached = [*self._named, *(path for path in self._texts if path.parent == self.folder)]
        if not reached:
            reached = [path for path, text in self._texts.items() if "__main__" in text] or list(self._texts)
        reached += [*self.folder.glob("*/__init__.py"), *self.folder.glob("src/*/__init__.py")]
        reached = [path for path in dict.fromkeys(reached) if path in self._texts]
        seen = set(reached)
        for path in reached:
            for module in self._imports_of(path) if len(seen) < _MOST_FILES else ():
                new = [file for file in self._own_files(module, path) if file not in seen]
                seen.update(new)
                reached += new
        return reached

    @cached_property
    def _added_to_path(self) -> list[Path]:
        """An installed package of the same name would hide a module in such a folder."""
        lines = (line for text in self._texts.values() for line in _ADDS_TO_PATH.findall(text))
        names = {name for line in lines for name in re.findall(r"[\"'][./]*(\w[\w/-]{0,99})[\"']", line)}
        return [self.folder / name for name in sorted(names)[:20]]

    def _own_files(self, module: str, importer: Path) -> list[Path]:
        """Those that Python loads for an import. Empty where it is not the project's own."""
        name = module.lstrip(".")
        if level := len(module) - len(name):
            bases = list(importer.parents[level - 1 : level])
        elif name.partition(".")[0] in self._own_names:
            # A script may start from any folder above it that is not itself a package.
            above = [each for each in importer.parents if each.is_relative_to(self.folder)]
            bases = [each for each in above if importer in self._named or not (each / "__init__.py").exists()]
            bases += [self.folder, self.folder / "src", self.folder / "lib", *self._added_to_path]
        else:
            return []
        for base in bases:
            parts = name.split(".")
            places = [base.joinpath(*parts[: count + 1]) for count in range(len(parts))]
            files = [file for each in places for file in (each / "__init__.py", Path(f"{each}.py"))]
            if found := [file for file in files if file.is_relative_to(self.folder) and file.is_file()]:
                return found
        return []

    def _from_outside(self, paths: Sequence[Path]) -> list[str]:
        modules = set()
        for path in dict.fromkeys(paths):
            for module in self._imports_of(path):
                top = module.partition(".")[0]
                is_known = top in PACKAGES or top in FRAMEWORKS
                if top in self._own_names and (not is_known or self._own_files(module, path)):
                    continue
                starts = (".".join(module.split(".")[:count]) for count in (2, 3))
                parts = {start for start in starts if start in PACKAGES}
                # `google` and `pyannote` are only folders that several packages share.
                modules |= parts if parts and not is_known else {top, *parts}
        return sorted(modules - _IN_EVERY_PYTHON)

    def _imports_of(self, path: Path) -> list[str]:
        if path not in self._imports:
            text = self._texts.get(path) or text_of(path)
            self._imports[path] = _imports_in(text)
            if path.parent == self.folder or "__main__" in text:
                late = re.findall(r"(?m)^[ \t]+(?:from|import) (\w+)", text)
                self._imports[path] += [name for name in late if name in _EVEN_IF_LATE]
        return self._imports[path]


def _imports_in(text: str) -> list[str]:
    try:
        return list(_imports_among(parse_source(text[:MEGABYTE]).body))
    except NOT_PYTHON:
        # It may be written for a newer Python than this one.
        return _IMPORT.findall(text)


def _imports_among(statements: list[ast.stmt]) -> Iterator[str]:
    for statement in statements:
        if isinstance(statement, ast.Import):
            yield from (each.name[:200] for each in statement.names)
        elif isinstance(statement, ast.ImportFrom):
            start = "." * statement.level + (f"{statement.module}." if statement.module else "")
            yield from ((start + each.name)[:200] for each in statement.names)
        elif isinstance(statement, ast.If) and "__main__" in ast.unparse(statement.test):
            yield from _imports_among(statement.body)
