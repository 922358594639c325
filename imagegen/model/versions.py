"""Dotted numbers, compared part by part: 12.10 is later than 12.9."""

import operator
import re
from collections.abc import Callable
from functools import cache

from imagegen.model.errors import BadInput

Version = tuple[int, ...]

# Where nothing says which Python is meant.
USUAL_PYTHON = (3, 12)
# From here a new environment has no setuptools, so even an older pip fetches the newest to build with.
FIRST_PYTHON_WITHOUT_SETUPTOOLS = (3, 12)
# Stands for a release that is not known, such as a nightly build or a repository's newest commit.
NEWEST = "9999"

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


def parse_python(text: str) -> Version:
    match = re.fullmatch(r"(?:python|py|cp)?[ -]?3\.?([0-9]{1,2})(?:\.[0-9x*]+)?", text.strip().lower())
    if not match:
        raise BadInput(f"{text!r} is not a Python version such as 3.12.")
    return 3, int(match[1])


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


_RELEASE = re.compile(r"v?(?:[0-9]+!)?([0-9.]*[0-9])(?:[._-]?(a|b|rc|post|dev)[._-]?([0-9]{0,12}))?")
_STAGES = {"dev": -4, "a": -3, "b": -2, "rc": -1, None: 0, "post": 1}
_BOUND = re.compile(rf"(===|~=|{COMPARISON})\s*([^,\s]+)")
_RELEASE_PARTS = 5


@cache
def parse_release(text: str) -> Version:
    """A package's version, in the index's order: 2.7.4rc1, 2.7.4, 2.7.4.post1.

    `packaging` parses what users write. This only orders, because importing that takes a fifth of `pick`.
    """
    match = _RELEASE.match(text)
    if not match:
        return (0,) * (_RELEASE_PARTS + 2)
    numbers = [int(part[:12] or 0) for part in match[1].split(".")] + [0] * _RELEASE_PARTS
    return (*numbers[:_RELEASE_PARTS], _STAGES[match[2]], int(match[3] or 0))


def is_prerelease(text: str) -> bool:
    return parse_release(text)[_RELEASE_PARTS] < 0


@cache
def release_matches(version: str, bounds: str) -> bool:
    """Whether a package's version meets a specifier such as '>=2.1,!=2.3.*' or '~=2.7.0'."""
    release = parse_release(version)
    return all(_meets(release, sign, bound) for sign, bound in _BOUND.findall(bounds))


def bounds_overlap(first: str, second: str) -> bool:
    """Whether some version could meet both specifiers. If one does, so does one at or just above a bound."""
    versions = ["0"]
    for _, bound in _BOUND.findall(f"{first},{second}"):
        numbers = parse_release(bound)[: _RELEASE_PARTS - 1]
        versions += [bound.removesuffix(".*"), dotted((*numbers, 1))]
        if bound.endswith(".*"):
            *start, last = numbers[: bound.count(".")]
            versions.append(dotted((*start, last + 1)))
    return any(release_matches(each, first) and release_matches(each, second) for each in versions)


def _meets(release: Version, sign: str, bound: str) -> bool:
    limit = parse_release(bound)
    named_parts = len(re.findall(r"(?:^|\.)[0-9]", bound))
    if sign == "~=":
        return release >= limit and release[: named_parts - 1] == limit[: named_parts - 1]
    if bound.endswith("*") and sign in ("==", "=", "!="):
        return (release[:named_parts] == limit[:named_parts]) == (sign != "!=")
    same_numbers = release[:_RELEASE_PARTS] == limit[:_RELEASE_PARTS]
    # "<2.8" keeps out 2.8's pre-releases, and ">2.8" its post-releases.
    if sign in ("<", ">") and same_numbers and limit[_RELEASE_PARTS] == 0:
        return False
    return OPERATORS[sign[:2]](release, limit)
