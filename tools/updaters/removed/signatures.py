"""The keywords that a release's public functions, classes and methods take, as far as its source shows."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple, TypeGuard

from tools.updaters.removed.definitions import Definition, Definitions
from tools.updaters.removed.sources import Sources

_NOT_FOR_USERS = re.compile(r"\.(_|(tests?|testing|models|pipelines|legacy|deprecated|experimental)(\.|$))")
_DEEPEST_MODULE = 2
_MOST_BASES = 30


class Signature(NamedTuple):
    names: frozenset[str]
    # It has **kwargs.
    takes_any: bool = False
    # The words of its decorators, which may keep an old name working.
    perhaps: frozenset[str] = frozenset()

    def refuses(self, keyword: str) -> bool:
        return not (self.takes_any or keyword in self.names or keyword in self.perhaps)


_Signatures = Iterator[tuple[str, Signature]]


class Signatures:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._definitions = Definitions(sources)
        self._words: dict[str, frozenset[str]] = {}

    def below(self, root: str) -> dict[str, Signature]:
        """By dotted name. Methods are given only for the classes at the top."""
        found: dict[str, Signature] = {}
        for module in self._sources.paths:
            rest = module.removeprefix(root)
            is_near_top = f"{module}.".startswith(f"{root}.") and rest.count(".") <= _DEEPEST_MODULE
            if is_near_top and not _NOT_FOR_USERS.search(rest):
                found |= dict(self._in_module(module, with_methods=not rest))
        return found

    def _in_module(self, module: str, with_methods: bool) -> _Signatures:
        for name in self._definitions.names_in(module):
            if name.startswith("_"):
                continue
            definition = self._definitions.find(module, name)
            if definition and isinstance(definition.node, ast.FunctionDef):
                yield f"{module}.{name}", self._of_function(definition.node, definition.module)
            elif definition and isinstance(definition.node, ast.ClassDef):
                yield from self._of_class(f"{module}.{name}", definition, with_methods)

    def _of_class(self, name: str, definition: Definition, with_methods: bool) -> _Signatures:
        lineage = self._lineage(definition)
        methods: dict[str, Signature] = {}
        for module, node in reversed(lineage):
            if _is_dataclass(node):
                inherited = methods.get("__init__", Signature(frozenset()))
                methods["__init__"] = Signature(inherited.names | _fields_of(node))
            for part in node.body:
                if _is_method(part) and (with_methods or part.name == "__init__"):
                    methods[part.name] = self._of_function(part, module)
        if start := methods.get("__init__"):
            words = start.perhaps.union(*(self._wrappers_words(node, module) for module, node in lineage))
            yield name, Signature(start.names, start.takes_any or "accept_kwargs" in words, words)
        yield from ((f"{name}.{method}", each) for method, each in methods.items() if method[0] != "_")

    def _lineage(self, definition: Definition) -> list[tuple[str, ast.ClassDef]]:
        """The class and its first bases, as far as the package itself defines them."""
        lineage: list[tuple[str, ast.ClassDef]] = []
        current: Definition | None = definition
        while current and isinstance(current.node, ast.ClassDef) and len(lineage) < _MOST_BASES:
            module, node = current.module, current.node
            lineage.append((module, node))
            current = self._definitions.named_by(node.bases[0], module) if node.bases else None
        return lineage

    def _of_function(self, node: ast.FunctionDef, module: str) -> Signature:
        names = frozenset(each.arg for each in (*node.args.args, *node.args.kwonlyargs))
        return Signature(names - {"self", "cls"}, bool(node.args.kwarg), self._decorators_words(node, module))

    def _wrappers_words(self, node: ast.ClassDef, module: str) -> frozenset[str]:
        """A class can wrap its children's __init__, as a decorator does."""
        words = self._decorators_words(node, module)
        if any(_is_method(part) and part.name == "__init_subclass__" for part in node.body):
            return words | self._words_of(module)
        return words

    def _decorators_words(self, node: ast.FunctionDef | ast.ClassDef, module: str) -> frozenset[str]:
        words: frozenset[str] = frozenset()
        for decorator in node.decorator_list:
            words |= _words_in(decorator)
            called = decorator.func if isinstance(decorator, ast.Call) else decorator
            if own := self._definitions.named_by(called, module):
                words |= self._words_of(own.module)
        return words

    def _words_of(self, module: str) -> frozenset[str]:
        if module not in self._words:
            self._words[module] = _words_in(self._definitions.tree(module))
        return self._words[module]


def _is_method(node: ast.stmt) -> TypeGuard[ast.FunctionDef]:
    if not isinstance(node, ast.FunctionDef):
        return False
    return not any(ast.unparse(each).endswith(("property", ".setter")) for each in node.decorator_list)


def _is_dataclass(node: ast.ClassDef) -> bool:
    return any("dataclass" in ast.unparse(each) for each in node.decorator_list)


def _fields_of(node: ast.ClassDef) -> set[str]:
    return {ast.unparse(part.target) for part in node.body if isinstance(part, ast.AnnAssign)}


def _words_in(tree: ast.AST) -> frozenset[str]:
    """Its strings of one word, and the keywords that it passes."""
    words = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and node.value.isidentifier():
            words.add(node.value)
        elif isinstance(node, ast.keyword) and node.arg:
            words.add(node.arg)
    return frozenset(words)
