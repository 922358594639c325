"""What a setup.py says of the kernels that it compiles. It is read, and never run."""

import ast
import re
from collections.abc import Iterator

from imagegen.catalog.kernel_builds import ARCH_LIST, KernelBuild
from imagegen.files.python_source import NOT_PYTHON, parse_source

_NAMES_TARGETS = re.compile(r"sm_|compute_|\barch\b|ARCH")
_LOOKS_AROUND = re.compile(r"is_available|CUDA_HOME|environ|getenv|argv")
_KNOWN_IN_A_TEST = {"torch", "os", "CUDA_HOME"}
_MAY_NOT_RUN = ast.If | ast.IfExp | ast.Try | ast.BoolOp


def read_kernel_build(text: str, build_requirements: list[str]) -> KernelBuild | None:
    """`build_requirements` are those of its pyproject.toml. What is not plain to see is left alone."""
    try:
        module = parse_source(text)
        # Without its comments.
        text = ast.unparse(module)
        guards = list(_guards_of_kernels(module, ()))
    except NOT_PYTHON:
        return None
    gets_torch = any("torch" in each for each in build_requirements) or bool(re.search(r"\bpip\b", text))
    build = KernelBuild(
        needs_torch=any(map(_imports_torch, module.body)) and not gets_torch,
        targets_from="" if _NAMES_TARGETS.search(text) else ARCH_LIST,
    )
    # A function may return before it gets to them.
    at_the_top = [each for each in module.body if not isinstance(each, ast.FunctionDef | ast.ClassDef)]
    is_at_the_top = any(() in _guards_of_kernels(each, ()) for each in at_the_top)
    if is_at_the_top or (() in guards and not _LOOKS_AROUND.search(text)):
        return build
    switches = [_switches(each[0]) if len(each) == 1 else None for each in guards]
    if switches and None not in switches:
        return build._replace(only_with=switches[0])
    return build._replace(has_kernels=False)


def _imports_torch(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Import):
        return any(each.name.partition(".")[0] == "torch" for each in statement.names)
    return isinstance(statement, ast.ImportFrom) and (statement.module or "").partition(".")[0] == "torch"


def _guards_of_kernels(node: ast.AST, around: tuple[ast.AST, ...]) -> Iterator[tuple[ast.AST, ...]]:
    """For each use of CUDAExtension, the tests and `try` blocks that it stands in."""
    if "CUDAExtension" in (getattr(node, "id", None), getattr(node, "attr", None)):
        yield around
    is_main = isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'"
    for child in ast.iter_child_nodes(node):
        if isinstance(node, ast.If) and child in node.body and not is_main:
            yield from _guards_of_kernels(child, (*around, node.test))
        elif isinstance(node, _MAY_NOT_RUN) and not is_main:
            yield from _guards_of_kernels(child, (*around, ast.Pass()))
        else:
            yield from _guards_of_kernels(child, around)


def _switches(test: ast.AST) -> list[str] | None:
    """The variables that can stand in for a GPU, in a test that asks torch for one."""
    text, nodes = ast.unparse(test), list(ast.walk(test))
    names = {each.id for each in nodes if isinstance(each, ast.Name)}
    has_other_way = "or CUDA_HOME" in text or "not torch" in text or "or torch.version" in text
    if "torch.cuda.is_available()" not in text or names - _KNOWN_IN_A_TEST or has_other_way:
        return None
    texts = [each.value for each in nodes if isinstance(each, ast.Constant) and isinstance(each.value, str)]
    return [each for each in texts if each.isupper() and "_" in each]
