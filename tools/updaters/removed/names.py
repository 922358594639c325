"""What can be imported from a release, as far as its source shows without being run."""

import ast
import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from imagegen.files.python_source import NOT_PYTHON, parse_source
from tools.updaters.removed.sources import Sources, at_the_top

_MAKES_UP_NAMES = re.compile(r"(?m)^\s*(def __getattr__\(\s*(?!self)|__getattr__\b|globals\(\)|locals\(\))")
_DEEPEST_MODULE = 4
_DEEPEST_NAME = 3


class Module(NamedTuple):
    # What it surely has.
    names: frozenset[str] = frozenset()
    # What it may have, such as the strings of a lazy importer.
    words: frozenset[str] = frozenset()
    # It may have any name at all.
    is_opaque: bool = False


class Names:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._paths = sources.paths
        self._read: dict[str, Module] = {}

    @cached_property
    def _put_back(self) -> set[str]:
        """Lightning sets old names on its modules from a folder of this name."""
        paths = [path for name, path in self._paths.items() if "._graveyard." in name]
        texts = map(self._sources.read_file, paths)
        return set(re.findall(r'[."](\w+)"', b"".join(texts).decode()))

    @property
    def modules(self) -> set[str]:
        return set(self._paths)

    def sure(self) -> set[str]:
        """Dotted names, of the public ones near the top."""
        found = set()
        for module in self._paths:
            depth = module.count(".") + 1
            if depth > _DEEPEST_MODULE or re.search(r"\.(tests?|testing|models)\..|\._\w+\.", module):
                continue
            found.add(module)
            if depth < _DEEPEST_NAME and "._" not in module:
                found |= {f"{module}.{name}" for name in self._module(module).names if name[0] != "_"}
        return found

    def may_have(self, dotted: str, was_module: bool = False) -> bool:
        """A module that makes up names does not stand in for the files below it."""
        if dotted in self._paths:
            return True
        parent, _, name = dotted.rpartition(".")
        if name in self._put_back:
            return True
        if parent not in self._paths:
            return not parent or self.may_have(parent)
        module = self._module(parent)
        is_lazy = "attach_stub" in module.words
        return is_lazy or name in module.words or (module.is_opaque and not was_module)

    def _module(self, name: str) -> Module:
        if name not in self._read:
            # Modules may import each other's names.
            self._read[name] = Module()
            self._read[name] = self._parsed(name)
        return self._read[name]

    def _parsed(self, name: str) -> Module:
        path = self._paths.get(name)
        if not path or not path.endswith(".py"):
            return Module(is_opaque=path != "")
        text = self._sources.read_file(path).decode(errors="replace")
        try:
            tree = parse_source(text)
        except NOT_PYTHON:
            return Module(is_opaque=True)
        statements = list(at_the_top(tree.body))
        is_package = self._sources.is_package(name)
        names = {each for statement in statements for each in _given_by(statement, is_package)}
        words = set(_words_in(tree))
        is_opaque = bool(_MAKES_UP_NAMES.search(text)) and not (is_package and "TYPE_CHECKING" in words)
        for statement in statements:
            if isinstance(statement, ast.ImportFrom) and statement.names[0].name == "*":
                other = self._module(self._sources.source_of(statement, name))
                names |= other.names
                words |= other.words
                is_opaque |= other.is_opaque
        return Module(frozenset(names), frozenset(words), is_opaque)


def _given_by(statement: ast.stmt, is_package: bool) -> list[str]:
    """A plain module imports for its own use, and a package for its users'."""
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return [statement.name]
    if isinstance(statement, ast.ImportFrom) and is_package and statement.module != "typing":
        return [each.asname or each.name for each in statement.names if each.name != "*"]
    return []


def _words_in(tree: ast.Module) -> Iterator[str]:
    """Its names and its strings of one word, but not its comments or the modules that it imports from."""
    for node in ast.walk(tree):
        if isinstance(node, ast.alias):
            yield from (node.asname or node.name).split(".")
        elif isinstance(node, ast.Name):
            yield node.id
        elif isinstance(node, ast.Attribute):
            yield node.attr
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield node.name
        elif isinstance(node, ast.Constant) and isinstance(node.value, str) and " " not in node.value:
            yield node.value.lstrip(".")
