"""Code that is written for another Python than the one that runs it."""

import ast
from collections.abc import Iterator

from imagegen.files.python_source import NOT_PYTHON, parse_source
from imagegen.model.steps import RiskyStep
from imagegen.model.versions import Version, dotted
from imagegen.read.code.loading import Loading

# Each was tried on Python 3.8 to 3.13.
_ADDED = {
    (3, 9): "graphlib zoneinfo functools.cache typing.Annotated",
    (3, 10): "itertools.pairwise typing.ParamSpec typing.TypeAlias typing.TypeGuard",
    (3, 11): "tomllib datetime.UTC enum.StrEnum typing.NotRequired typing.Self typing.Unpack",
    (3, 12): "itertools.batched typing.override",
}
_REMOVED = {
    (3, 10): "collections.Callable collections.Iterable collections.Mapping collections.Sequence",
    (3, 12): "imp",
    (3, 13): "aifc audioop cgi imghdr pipes",
}
# Packages that bring a removed module back.
_STAND_INS = ("audioop-lts", "legacy-cgi", "standard-", "zombie-imp", "gradio", "librosa")
_FIRST_WITH_UNIONS = (3, 10)
_FIRST_WITH_GENERIC_BUILTINS = (3, 9)
_BUILTIN_TYPES = ("dict", "list", "set", "tuple")


def language_faults(loading: Loading, python: Version, asked_for: set[str]) -> Iterator[RiskyStep]:
    """The first only, since another Python mends them all."""
    has_stand_in = any(name.startswith(_STAND_INS) for name in asked_for)
    faults = [*_absent_names(loading, python[:2], has_stand_in), *_newer_annotations(loading, python[:2])]
    yield from faults[:1]


def _absent_names(loading: Loading, python: Version, has_stand_in: bool) -> Iterator[RiskyStep]:
    too_new = {name: first for first, names in _ADDED.items() if python < first for name in names.split()}
    gone = {name: first for first, names in _REMOVED.items() if python >= first for name in names.split()}
    absent = too_new | gone
    for imported in loading.from_outside:
        name = imported.name if imported.name in absent else imported.top
        if name in too_new:
            what = f"{name} came with Python {dotted(too_new[name])}, and this is {dotted(python)}."
            remedy = f"Use Python {dotted(too_new[name])} or later, or change this line."
        elif name in gone and not (has_stand_in and "." not in name):
            what = f"{name} is gone since Python {dotted(gone[name])}, and this is {dotted(python)}."
            remedy = f"Use a Python before {dotted(gone[name])}, or change this line."
        else:
            continue
        if not any(f"{name} = " in text for text in loading.texts):
            yield RiskyStep(f"{what} The program stops here.", remedy, imported.origin, matters=False)


def _newer_annotations(loading: Loading, python: Version) -> Iterator[RiskyStep]:
    if python >= _FIRST_WITH_UNIONS:
        return
    for file, text in zip(loading.files, loading.texts, strict=True):
        if "import annotations" in text:
            continue
        try:
            annotations = list(_annotations_in(parse_source(text).body))
        except NOT_PYTHON:
            continue
        for annotation in annotations:
            if any(_is_too_new(node, python) for node in ast.walk(annotation)):
                what = f"Python {dotted(python)} cannot evaluate this annotation. The program stops here."
                remedy = "Use Python 3.10 or later, or add `from __future__ import annotations`."
                yield RiskyStep(what, remedy, file.origin(annotation.lineno), matters=False)
                return


def _annotations_in(statements: list[ast.stmt]) -> Iterator[ast.expr]:
    """Those that are evaluated on import."""
    for statement in statements:
        if isinstance(statement, ast.ClassDef):
            yield from _annotations_in(statement.body)
        elif isinstance(statement, ast.AnnAssign):
            yield statement.annotation
        elif isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef):
            arguments = [*statement.args.args, *statement.args.kwonlyargs]
            yield from filter(None, [*(each.annotation for each in arguments), statement.returns])


def _is_too_new(node: ast.AST, python: Version) -> bool:
    if isinstance(node, ast.Subscript) and isinstance(node.value, ast.Name):
        return python < _FIRST_WITH_GENERIC_BUILTINS and node.value.id in _BUILTIN_TYPES
    return isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr)
