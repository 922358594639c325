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
# Its names are those of transformers itself, where people import them from.
_REPEATS_THE_TOP = "transformers.models"


class Module(NamedTuple):
    # What it surely has.
    names: frozenset[str] = frozenset()
    # What it may have, such as the strings of a lazy importer.
    words: frozenset[str] = frozenset()
    # It may have any name at all.
    is_opaque: bool = False
    # Its `__all__`, where that is written out.
    exported: frozenset[str] | None = None


class Names:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._paths = sources.paths
        self._read: dict[str, Module] = {}

    @cached_property
    def _put_back(self) -> set[str]:
        """Lightning sets old names on its modules from one of these, and transformers from the other."""
        keepers = ("._graveyard.", ".convert_slow_tokenizer")
        paths = [path for name, path in self._paths.items() if any(each in name for each in keepers)]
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
            if depth > _DEEPEST_MODULE or re.search(r"\.(tests?|testing)\..|\._\w+\.", module):
                continue
            found.add(module)
            if depth < _DEEPEST_NAME and "._" not in module and module != _REPEATS_THE_TOP:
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
        # transformers 5 serves its old names that end in Fast with the plain ones.
        plain = re.sub(r"(Fast|_fast)$", "", dotted)
        if plain != dotted and self.may_have(plain, was_module):
            return True
        module = self._module(parent)
        return name in module.words or (module.is_opaque and not was_module)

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
        if "attach_stub(" in text:
            if f"{path}i" not in self._sources.files:
                return Module(is_opaque=True)
            # lazy_loader takes the names from the stub.
            stub = self._sources.read_file(f"{path}i").decode(errors="replace")
            text = f"{text.replace('__getattr__,', '_,')}\n{stub}"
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
                other = self._taken_by_a_star(statement, name)
                names |= other.names
                words |= other.words
                is_opaque |= other.is_opaque
        return Module(frozenset(names), frozenset(words), is_opaque, _exported_by(statements, text))

    def _taken_by_a_star(self, statement: ast.ImportFrom, name: str) -> Module:
        source = self._sources.source_of(statement, name)
        is_its_own = statement.level or f"{name}.{source}" in self._paths
        if is_its_own and source not in self._paths:
            # A line for type checkers may outlive its module, or lack its dot.
            return Module()
        other = self._module(source)
        # A decorator may add to the list, as timm's does.
        return other if other.exported is None else Module(other.exported, other.words)


def _exported_by(statements: list[ast.stmt], text: str) -> frozenset[str] | None:
    if text.count("__all__") != 1:
        return None
    for statement in statements:
        if isinstance(statement, ast.Assign) and ast.unparse(statement.targets[0]) == "__all__":
            items = statement.value.elts if isinstance(statement.value, ast.List | ast.Tuple) else []
            names = [str(each.value) for each in items if isinstance(each, ast.Constant)]
            return frozenset(names) if items and len(names) == len(items) else None
    return None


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
