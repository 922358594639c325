"""`test`, `[` and `[[`. An answer of None means that only a real run can tell."""

import operator
import re
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase

from imagegen.read.machine.files import Files, Folder, absolute
from imagegen.read.machine.unknown import UNKNOWN

_NUMERIC: dict[str, Callable[[int, int], bool]] = {
    "-eq": operator.eq,
    "-ne": operator.ne,
    "-lt": operator.lt,
    "-le": operator.le,
    "-gt": operator.gt,
    "-ge": operator.ge,
}


class Condition:
    def __init__(self, files: Files, folder: str, with_patterns: bool) -> None:
        self._files = files
        self._folder = folder
        self._with_patterns = with_patterns

    def holds(self, words: Sequence[str]) -> bool | None:
        for joiners, decisive in ((("-o", "||"), True), (("-a", "&&"), False)):
            parts = _split(words, joiners)
            if len(parts) > 1:
                answers = [self.holds(part) for part in parts]
                return decisive if decisive in answers else None if None in answers else not decisive
        if len(words) > 1 and words[0] == "!":
            answer = self.holds(words[1:])
            return None if answer is None else not answer
        if len(words) > 2 and (words[0], words[-1]) == ("(", ")"):
            return self.holds(words[1:-1])
        if len(words) > 3 or any(UNKNOWN in word for word in words):
            return None
        if len(words) == 3:
            return self._compares(*words)
        return self._has_property(*words) if len(words) == 2 else any(words)

    def _has_property(self, test: str, word: str) -> bool | None:
        if test in ("-z", "-n"):
            return bool(word) == (test == "-n")
        if not test.startswith("-") or not word:
            # An unquoted variable was empty, so the test fails with a syntax error.
            return False
        if test not in ("-e", "-f", "-d", "-r", "-s", "-x"):
            return None
        path = absolute(word, self._folder)
        exists = self._files.exists(path)
        if exists and test in ("-d", "-f"):
            return isinstance(self._files.find(path), Folder) == (test == "-d")
        return exists

    def _compares(self, left: str, sign: str, right: str) -> bool | None:
        if sign in ("=", "==", "!="):
            same = fnmatchcase(left, right) if self._with_patterns else left == right
            return same == (sign != "!=")
        if sign in _NUMERIC:
            are_numbers = all(re.fullmatch(r"-?[0-9]{1,18}", each) for each in (left, right))
            return are_numbers and _NUMERIC[sign](int(left), int(right))
        if sign in ("<", ">"):
            return left < right if sign == "<" else left > right
        if sign == "=~" and (pattern := simple_pattern(right)) and len(left) < 200:
            return bool(pattern.search(left))
        return None


# Python keeps these for operations on sets, and warns of them.
_DOUBLED_IN_A_SET = re.compile(r"\[\^?\]?(?:\\.|[^\]\\])*?\\?(--|&&|\|\||~~)")


def simple_pattern(text: str) -> re.Pattern[str] | None:
    """A user's regular expression, unless it could take very long or means something else to Python."""
    repeats = len(re.findall(r"[*+{]", text))
    if (
        len(text) > 200
        or repeats > 3
        or repeats + text.count("?") > 5
        or re.search(r"\)[*+{]|\[\[|\(\?", text)
        or _DOUBLED_IN_A_SET.search(text)
        or UNKNOWN in text
    ):
        return None
    try:
        return re.compile(text)
    except (re.error, OverflowError):
        return None


def _split(words: Sequence[str], joiners: Sequence[str]) -> list[list[str]]:
    parts: list[list[str]] = [[]]
    depth = 0
    for word in words:
        depth += (word == "(") - (word == ")")
        if word in joiners and depth == 0 and parts[-1]:
            parts.append([])
        else:
            parts[-1].append(word)
    return parts
