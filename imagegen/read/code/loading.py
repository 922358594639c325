"""What a Python program imports as it starts, through all of the project's own files that it loads."""

import ast
import posixpath
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from imagegen.catalog.keywords import names_a_recorded_module
from imagegen.files.notebooks import NOTEBOOK, notebook_code
from imagegen.files.python_source import NOT_PYTHON, parse_source
from imagegen.files.text import MEGABYTE
from imagegen.model.errors import BadInput
from imagegen.model.origin import Origin
from imagegen.read.code.calls import dotted_name, keywords_and_names
from imagegen.read.code.main_path import late_imports
from imagegen.read.code.modules import PACKAGES
from imagegen.read.machine.files import File, Folder, Tree, absolute
from imagegen.read.machine.limits import LARGEST_LOCK
from imagegen.read.machine.machine import Script

_MOST_FILES = 300
_MOST_TEXT = 2 * MEGABYTE
_MOST_FOLDERS = 50
_LONGEST_NAME = 200


class Import(NamedTuple):
    # With the name that is taken from the module: `peft.LoraConfig`.
    name: str
    origin: Origin

    @property
    def top(self) -> str:
        return self.name.partition(".")[0]

    def is_within(self, module: str) -> bool:
        return f"{self.name}.".startswith(f"{module}.")

    def may_be_installed(self, asked_for: set[str]) -> bool:
        """A file or folder of the project's may only share its name with a package."""
        return self.top in PACKAGES or self.top.replace("_", "-") in asked_for


class _Uses(NamedTuple):
    """What one parse of a file finds, each with its line."""

    imports: list[tuple[int, str, int]]
    keywords: list[tuple[str, str, int]]
    names: list[tuple[str, int]]


class Loading:
    def __init__(self, tree: Tree, scripts: Sequence[Script]) -> None:
        self._tree = tree
        self._seen: set[str] = set()
        # What is not found among the project's own files.
        self.from_outside: list[Import] = []
        # The others, each with the folder in which its first part was found.
        self.from_the_project: list[tuple[Import, str]] = []
        self.files: list[File] = []
        self.texts: list[str] = []
        # What is called, the keyword, and where.
        self.keywords: list[tuple[str, str, Origin]] = []
        # These may be in a function that nothing calls.
        self.names_used: list[Import] = []
        for script in scripts:
            self._follow(script)

    @cached_property
    def all_text(self) -> str:
        return "\n".join(self.texts)

    def _follow(self, script: Script) -> None:
        roots = list(script.roots)
        waiting = [script.path]
        for path in waiting:
            file = self._tree.find(path)
            if path in self._seen or not isinstance(file, File):
                continue
            if len(self._seen) >= _MOST_FILES or sum(map(len, self.texts)) > _MOST_TEXT:
                return
            self._seen.add(path)
            text = text_or_nothing(file)
            self.files.append(file)
            self.texts.append(text)
            imports, keywords, names = _read(text, is_started=path == script.path)
            self.names_used += [Import(name, file.origin(line)) for name, line in names]
            self.keywords += [(called, word, file.origin(line)) for called, word, line in keywords]
            if "sys.path" in text:
                near = [*self._folders_near(path), *self._folders_near(script.path)]
                roots = list(dict.fromkeys(roots + near))
            for level, name, line in imports:
                if level:
                    package = absolute("../" * level, path)
                    waiting += self._files_for(name, package)
                    self.from_the_project.append((Import(name, file.origin(line)), package))
                elif root := self._root_for(name, roots):
                    waiting += self._files_for(name, root)
                    self.from_the_project.append((Import(name, file.origin(line)), root))
                else:
                    self.from_outside.append(Import(name, file.origin(line)))

    def _folders_near(self, path: str) -> list[str]:
        """Those that a file may have added to sys.path."""
        folder = posixpath.dirname(path)
        inside = [absolute(name, folder) for name in sorted(self._tree.names(folder)) if "." not in name]
        return [folder, posixpath.dirname(folder), *inside[:_MOST_FOLDERS]]

    def _root_for(self, name: str, roots: Sequence[str]) -> str | None:
        """Of two packages with one name, that which has the module, since the order of roots is a guess."""
        top, *below = name.split(".")
        having = [root for root in roots if below and self._root_of(below[0], [absolute(top, root)])]
        return self._root_of(top, having or roots)

    def _root_of(self, top: str, roots: Sequence[str]) -> str | None:
        for root in roots:
            if self._tree.find(absolute(f"{top}.py", root)) is not None:
                return root
            folder = absolute(top, root)
            if isinstance(self._tree.find(folder), Folder) and self._may_hold_code(folder):
                return root
        return None

    def _may_hold_code(self, folder: str) -> bool:
        """Unlike a `datasets` of CSV files. An empty one may be a submodule."""
        names = self._tree.names(folder)
        return not names or any(name.endswith((".py", ".so")) or "." not in name for name in names)

    def _files_for(self, name: str, root: str) -> Iterator[str]:
        path = root
        for part in name.split("."):
            path = absolute(part, path)
            yield from (f"{path}/__init__.py", f"{path}.py")


def text_or_nothing(file: File) -> str:
    try:
        if isinstance(file.content, Path) and file.content.suffix == NOTEBOOK:
            return notebook_code(file.text(LARGEST_LOCK))
        return file.text()
    except BadInput:
        return ""


@lru_cache(maxsize=_MOST_FILES)
def _read(text: str, is_started: bool) -> _Uses:
    try:
        tree = parse_source(text)
    except NOT_PYTHON:
        return _Uses([], [], [])
    keywords, names = keywords_and_names(tree) if names_a_recorded_module(text) else ([], [])
    imports = _imports_in([*tree.body, *(late_imports(tree) if is_started else ())])
    return _Uses(imports, keywords, [(name[:_LONGEST_NAME], line) for name, line in names])


def _imports_in(statements: list[ast.stmt]) -> list[tuple[int, str, int]]:
    """The level, the name and the line of each. One in a function, an `if` or a `try` may never matter."""
    imports = []
    modules: dict[str, str] = {}
    for statement in statements:
        if isinstance(statement, ast.Import):
            imports += [(0, each.name, statement.lineno) for each in statement.names]
            modules |= {each.asname or each.name: each.name for each in statement.names}
        elif isinstance(statement, ast.ImportFrom):
            start = f"{statement.module}." if statement.module else ""
            imports += [(statement.level, start + each.name, each.lineno) for each in statement.names]
        for first, rest, line in _attributes_used_by(statement):
            imports += [(0, f"{modules[first]}.{rest}", line)] if first in modules else []
    return [(level, name.removesuffix(".*")[:_LONGEST_NAME], line) for level, name, line in imports]


def _attributes_used_by(statement: ast.stmt) -> Iterator[tuple[str, str, int]]:
    """Such as `torch` and `jit.script`, of a decorator, a base class or a plain assignment."""
    parts: list[ast.expr] = []
    if isinstance(statement, ast.FunctionDef):
        parts = statement.decorator_list
    elif isinstance(statement, ast.ClassDef):
        parts = statement.bases
    elif isinstance(statement, ast.Assign | ast.Expr):
        parts = [statement.value]
    for part in parts:
        first, rest = dotted_name(part.func if isinstance(part, ast.Call) else part)
        if first and rest:
            yield first, rest, part.lineno
