"""Finding, in a program, the call that a row of the catalog's notes describes."""

import ast
import re
from fnmatch import fnmatchcase
from functools import lru_cache

from imagegen.files.python_source import NOT_PYTHON, parse_source
from imagegen.model.findings import Json
from imagegen.model.origin import Origin
from imagegen.read.code.calls import calls_on_a_gpu
from imagegen.read.code.loading import Loading


def first_call(row: Json, loading: Loading, in_any_branch: bool) -> tuple[str, Origin] | None:
    """The last part of its name, and where it is."""
    patterns = row["calls"].split()
    signs = [re.split(r"[.*]", each)[-1] + "(" for each in patterns]
    for file, text in zip(loading.files, loading.texts, strict=True):
        if not any(sign in text for sign in signs) or not _may_hold_it(row, text):
            continue
        for called, node in _calls_in(text, in_any_branch):
            if any(fnmatchcase(called, each) for each in patterns) and _has_the_value(row, node):
                return called.rpartition(".")[2], file.origin(node.lineno)
    return None


@lru_cache(maxsize=16)
def _calls_in(text: str, in_any_branch: bool) -> list[tuple[str, ast.Call]]:
    try:
        return calls_on_a_gpu(parse_source(text), in_any_branch)
    except NOT_PYTHON:
        return []


def _may_hold_it(row: Json, text: str) -> bool:
    has_keyword = row.get("keyword", "") in text or row.get("or_first")
    is_excused = "unless" in row and re.search(row["unless"], text)
    return bool(has_keyword and re.search(row.get("with", ""), text) and not is_excused)


def _has_the_value(row: Json, call: ast.Call) -> bool:
    if "most_by_position" in row:
        return len(call.args) > int(row["most_by_position"])
    if "value" not in row:
        return True
    values = [each.value for each in call.keywords if each.arg and each.arg == row.get("keyword")]
    if "keyword" not in row or row.get("or_first"):
        values += call.args[:1]
    # Which side of a condition is taken is not known.
    plain = [ast.unparse(each) for each in values if not isinstance(each, ast.IfExp)]
    return any(re.fullmatch(row["value"], each) for each in plain)
