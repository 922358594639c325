"""What the names in a Python file stand for, where the whole file agrees on it."""

import ast
from collections.abc import Iterator

# Methods that return the object itself.
_CHAINED = ("queue", "to", "eval", "cuda")
_MOST_STEPS = 16

# The dotted name of an import, the value of an assignment, or None for what cannot be followed.
_Given = str | ast.expr | None


class Meanings:
    def __init__(self, tree: ast.Module) -> None:
        self._given: dict[str, list[_Given]] = {}
        self._settled: dict[str, str | None] = {}
        self._values: dict[ast.AST, ast.expr] = {}
        for node in ast.walk(tree):
            if isinstance(node, ast.Assign):
                self._values |= dict.fromkeys(node.targets, node.value)
            elif isinstance(node, ast.withitem) and node.optional_vars:
                self._values[node.optional_vars] = node.context_expr
            for name, given in self._names_given(node):
                self._given.setdefault(name, []).append(given)

    def of(self, node: ast.expr, steps: int = 0) -> str | None:
        """Such as `gradio.Blocks.launch`: an object has the name of its class."""
        if steps > _MOST_STEPS:
            return None
        if isinstance(node, ast.Call):
            if isinstance(node.func, ast.Attribute) and node.func.attr in _CHAINED:
                return self.of(node.func.value, steps + 1)
            return self.of(node.func, steps + 1)
        name = _variable(node)
        if name in self._given:
            return self._of_variable(name, steps)
        if isinstance(node, ast.Attribute) and (owner := self.of(node.value, steps + 1)):
            return f"{owner}.{node.attr}"
        return None

    def imported_as(self, name: str) -> str | None:
        is_only_imported = all(isinstance(each, str) for each in self._given.get(name, [None]))
        return self._of_variable(name, 0) if is_only_imported else None

    def _of_variable(self, name: str, steps: int) -> str | None:
        if name not in self._settled:
            # Its value may name itself.
            self._settled[name] = None
            meanings = set()
            for given in self._given[name]:
                meanings.add(self.of(given, steps + 1) if isinstance(given, ast.expr) else given)
            self._settled[name] = meanings.pop() if len(meanings) == 1 else None
        return self._settled[name]

    def _names_given(self, node: ast.AST) -> Iterator[tuple[str, _Given]]:
        if isinstance(node, ast.Import):
            for each in node.names:
                module = each.name if each.asname else each.name.partition(".")[0]
                yield each.asname or module, module
        elif isinstance(node, ast.ImportFrom):
            for each in node.names:
                yield each.asname or each.name, None if node.level else f"{node.module}.{each.name}"
        elif isinstance(node, ast.ClassDef | ast.FunctionDef):
            yield node.name, None
        elif isinstance(node, ast.arg):
            yield node.arg, None
        elif isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Store):
            value = self._values.get(node)
            is_placeholder = isinstance(value, ast.Constant) and value.value is None
            if _variable(node) and not is_placeholder:
                yield _variable(node), value


def _variable(node: ast.expr) -> str:
    """Such as `model` or `self.model`. Empty for any other expression."""
    if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
        return f"{node.value.id}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""
