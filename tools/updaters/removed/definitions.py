"""Where a release defines a name, through all the modules that pass it on."""

import ast
import re
from typing import NamedTuple

from imagegen.files.python_source import NOT_PYTHON, parse_source
from tools.updaters.removed.sources import Sources, at_the_top

_MOST_STEPS = 12
# Some packages have thousands of these, which all take **kwargs.
_MODELS = re.compile(r"\.(models\.|pipelines\.|dummy_)")


class Definition(NamedTuple):
    module: str
    # None for the module itself.
    node: ast.FunctionDef | ast.ClassDef | None = None


class _Imported(NamedTuple):
    module: str
    # Empty for the module itself.
    name: str = ""


class _Scope(NamedTuple):
    # An expression is what was assigned to the name.
    names: dict[str, Definition | _Imported | ast.expr]
    # The modules from which it imports *.
    starred: list[str]


class Definitions:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._modules = {module for module in sources.paths if not _MODELS.search(module)}
        self._trees: dict[str, ast.Module] = {}
        self._scopes: dict[str, _Scope] = {}

    def names_in(self, module: str, steps: int = 0) -> set[str]:
        """A plain module imports for its own use, and a package for its users'."""
        if module not in self._modules or steps > _MOST_STEPS:
            return set()
        scope = self._scope(module)
        is_package = self._sources.is_package(module)
        names = {name for name, each in scope.names.items() if is_package or not isinstance(each, _Imported)}
        for other in scope.starred:
            names |= self.names_in(other, steps + 1)
        return names

    def find(self, module: str, name: str, steps: int = 0) -> Definition | None:
        """None where it lies outside the package, or is made as the program runs."""
        if module not in self._modules or steps > _MOST_STEPS:
            return None
        if not name:
            return Definition(module)
        scope = self._scope(module)
        meaning = scope.names.get(name)
        if isinstance(meaning, Definition):
            return meaning
        if isinstance(meaning, ast.expr):
            return self.named_by(meaning, module, steps + 1)
        if meaning and meaning != (module, name):
            return self.find(meaning.module, meaning.name, steps + 1)
        for other in reversed(scope.starred):
            if name in self.names_in(other):
                return self.find(other, name, steps + 1)
        return self.find(f"{module}.{name}", "")

    def named_by(self, expression: ast.expr, module: str, steps: int = 0) -> Definition | None:
        if isinstance(expression, ast.Name):
            return self.find(module, expression.id, steps)
        if isinstance(expression, ast.Attribute):
            owner = self.named_by(expression.value, module, steps)
            return self.find(owner.module, expression.attr, steps) if owner and not owner.node else None
        return None

    def tree(self, module: str) -> ast.Module:
        if module not in self._trees:
            try:
                self._trees[module] = parse_source(self._text(module))
            except NOT_PYTHON:
                self._trees[module] = parse_source("")
        return self._trees[module]

    def _text(self, module: str) -> bytes:
        path = self._sources.paths[module]
        text = self._sources.read_file(path) if path.endswith(".py") else b""
        # lazy_loader takes a package's names from its stub.
        has_stub = b"attach_stub" in text and f"{path}i" in self._sources.files
        return self._sources.read_file(f"{path}i") if has_stub else text

    def _scope(self, module: str) -> _Scope:
        if module not in self._scopes:
            self._scopes[module] = _Scope({}, [])
            for statement in at_the_top(self.tree(module).body):
                self._note(statement, module)
        return self._scopes[module]

    def _note(self, statement: ast.stmt, module: str) -> None:
        names, starred = self._scopes[module]
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            names[statement.name] = Definition(module, statement)
        elif isinstance(statement, ast.Assign) and isinstance(statement.targets[0], ast.Name):
            names[statement.targets[0].id] = statement.value
        elif isinstance(statement, ast.Import):
            for each in statement.names:
                imported = each.name if each.asname else each.name.partition(".")[0]
                names[each.asname or imported] = _Imported(imported)
        elif isinstance(statement, ast.ImportFrom):
            source = self._sources.source_of(statement, module)
            for each in statement.names:
                if each.name == "*":
                    starred.append(source)
                else:
                    names[each.asname or each.name] = _Imported(source, each.name)
