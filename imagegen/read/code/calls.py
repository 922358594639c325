"""The calls in a file that a later release may refuse: to trainers, and to what PyTorch has dropped."""

import ast
from collections.abc import Iterator

_PACKAGES = ("transformers", "trl", "pytorch_lightning")
# Whole parts that were dropped, and that programs call from their functions.
TORCH_PARTS = ("torch.jit.", "torchaudio.")


def keywords_passed(tree: ast.Module) -> Iterator[tuple[str, str, int]]:
    """What is called, the keyword and its line."""
    names: dict[str, str] = {}
    others = set()
    modules = {package: package for package in _PACKAGES}
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.module in _PACKAGES and not node.level:
            names |= {each.asname or each.name: f"{node.module}.{each.name}" for each in node.names}
        elif isinstance(node, ast.ImportFrom):
            others |= {each.asname or each.name for each in node.names}
        elif isinstance(node, ast.Import):
            modules |= {each.asname: each.name for each in node.names if each.asname}
        elif isinstance(node, ast.ClassDef):
            others.add(node.name)
    names = {name: meaning for name, meaning in names.items() if name not in others}
    for node in _unconditional(tree):
        if isinstance(node, ast.Call) and (called := _called(node.func, names, modules)):
            yield from ((called, each.arg, each.lineno) for each in node.keywords if each.arg)


def torch_calls(tree: ast.Module) -> Iterator[tuple[str, int]]:
    """The dotted name and the line of each."""
    for node in _unconditional(tree):
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
            first, rest = dotted_name(node.func)
            if f"{first}.{rest}".startswith(TORCH_PARTS):
                yield f"{first}.{rest}", node.lineno


def dotted_name(node: ast.expr) -> tuple[str, str]:
    """Such as `torch` and `jit.script`. The first is empty unless it is a plain name."""
    names: list[str] = []
    while isinstance(node, ast.Attribute):
        names.insert(0, node.attr)
        node = node.value
    return node.id if isinstance(node, ast.Name) else "", ".".join(names)


def _called(function: ast.expr, names: dict[str, str], modules: dict[str, str]) -> str | None:
    if isinstance(function, ast.Attribute) and isinstance(function.value, ast.Name):
        module = modules.get(function.value.id)
        return f"{module}.{function.attr}" if module in _PACKAGES else None
    return names.get(function.id) if isinstance(function, ast.Name) else None


def _unconditional(tree: ast.Module) -> list[ast.AST]:
    """An `if` or a `try` may be there to serve several releases."""
    nodes: list[ast.AST] = [tree]
    for node in nodes:
        is_main = isinstance(node, ast.If) and _names_main(node.test)
        if is_main or not isinstance(node, ast.If | ast.IfExp | ast.Try):
            nodes += ast.iter_child_nodes(node)
    return nodes


def _names_main(test: ast.expr) -> bool:
    return isinstance(test, ast.Compare) and isinstance(test.left, ast.Name) and test.left.id == "__name__"
