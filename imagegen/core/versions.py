"""Dotted numbers, compared part by part: 12.10 is later than 12.9."""

import operator
import re
from collections.abc import Callable
from functools import cache

from imagegen.core.errors import BadInput

Version = tuple[int, ...]

OPERATORS: dict[str, Callable[[Version, Version], bool]] = {
    "<=": operator.le,
    ">=": operator.ge,
    "!=": operator.ne,
    "==": operator.eq,
    "=": operator.eq,
    "<": operator.lt,
    ">": operator.gt,
}
COMPARISON = "|".join(OPERATORS)
DOTTED = r"[0-9]{1,9}(?:\.[0-9]{1,9})*"


@cache
def parse_version(text: str) -> Version:
    if not re.fullmatch(DOTTED, text):
        raise BadInput(f"{text!r} is not a version number.")
    return tuple(map(int, text.split(".")))


def parse_cuda(text: str) -> Version:
    """A toolkit as people write it: 12.8, 12.8.1, cuda12.8 or cu128."""
    typed = text.strip().lower()
    if wheel_style := re.fullmatch(r"cu([0-9]{1,2})([0-9])", typed):
        return int(wheel_style[1]), int(wheel_style[2])
    if dotted := re.fullmatch(r"(?:cuda[ -]?|v)?([0-9]{1,2}(?:\.[0-9]{1,3}){1,3})", typed):
        return parse_version(dotted[1])[:3]
    raise BadInput(f"{text!r} is not a CUDA version. Write major.minor, such as 12.8.")


def from_driver_api(number: int) -> Version:
    """12040 is 12.4."""
    return number // 1000, number % 1000 // 10


def dotted(version: Version) -> str:
    return ".".join(map(str, version))


def compare(left: Version, sign: str, right: Version) -> bool:
    """Compare with trailing zeros ignored."""
    width = max(len(left), len(right))
    return OPERATORS[sign](left + (0,) * (width - len(left)), right + (0,) * (width - len(right)))


@cache
def in_range(version: Version, bounds: str) -> bool:
    """Whether a version meets every bound in a text such as '>=12.2,<13'."""
    return all(
        compare(version, sign, parse_version(bound))
        for sign, bound in re.findall(rf"({COMPARISON})\s*({DOTTED})", bounds)
    )
