"""The kinds of value in matrix.yaml. Each is checked, so that none can leave its place in a Dockerfile."""

import re
import shlex
import unicodedata
from pathlib import PurePosixPath
from typing import Any

from imagegen.files.shapes import ListOf, Problems, Record, Shape, Text, matching
from imagegen.files.yaml_tree import Node
from imagegen.model.errors import BadInput
from imagegen.model.findings import Json
from imagegen.model.targets import Targets, merge, parse_targets

# Control characters, surrogates, and Unicode's own line and paragraph breaks.
_BREAKS_A_LINE = ("Cc", "Cs", "Zl", "Zp")
_UNDECODABLE = "\N{REPLACEMENT CHARACTER}"
_MAX_PORT = 65535


def any_text(text: str) -> str:
    if _UNDECODABLE in text:
        raise BadInput("this is not UTF-8 text. Was the file saved as Windows-1252? Save it as UTF-8.")
    return text


def one_line(text: str) -> str:
    for character in any_text(text).replace("\t", " "):
        if unicodedata.category(character) in _BREAKS_A_LINE:
            raise BadInput("a line break or a control character cannot stand here.")
    return text


def _relative_path(text: str, characters: str) -> str:
    path = PurePosixPath(any_text(text).replace("\\", "/"))
    is_plain = re.fullmatch(rf"(?![-~])[{characters}]{{1,200}}", str(path))
    if path.is_absolute() or ".." in path.parts or not is_plain:
        raise BadInput(f"{text[:80]!r} is not a plain path inside the matrix's folder.")
    return str(path)


def pip_requirement(text: str) -> str:
    from packaging.requirements import InvalidRequirement, Requirement

    text = one_line(text).replace("\N{NO-BREAK SPACE}", " ").strip()
    try:
        Requirement(text[:500])
    except (InvalidRequirement, RecursionError) as error:
        raise BadInput(
            f"{text[:80]!r} is not a pip requirement such as 'numpy>=2'. List one to an item."
        ) from error
    return text


def _index(text: str) -> str:
    if "@" in text:
        raise BadInput("a password here would stay in the image. Mount a netrc or pip.conf with `secrets`.")
    if not re.fullmatch(r"https?://[\w.:/~%+=-]+", text.replace("{variant}", "v"), re.ASCII):
        raise BadInput(f"{text[:80]!r} is not the URL of a package index.")
    return text


def _some_targets(groups: list[Targets]) -> Targets:
    if not groups:
        raise BadInput("the list is empty.")
    return merge(target for group in groups for target in group)


def _system_packages(text: str) -> list[str]:
    for word in text.split():
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9+._-]*(:[a-z0-9]+)?(=[A-Za-z0-9.+:~*-]+)?", word):
            raise BadInput(f"{word[:80]!r} is not a package name.")
    return text.split()


def _port(text: str) -> str:
    match = re.fullmatch(r"([0-9]{1,5})(/tcp|/udp)?", text.strip().lower())
    if not match or not 0 < int(match[1]) <= _MAX_PORT:
        raise BadInput(f"{text[:80]!r} is not a port inside the image, such as 8000 or 53/udp.")
    return match[0]


def _with_unit(duration: str) -> str:
    return f"{duration}s" if duration.isdigit() else duration


def _reason(text: str) -> str:
    if not text.strip():
        raise BadInput("give the reason, which reports will show.")
    return " ".join(any_text(text).split())


class _Arguments(ListOf):
    """A list of words, or one text that is split as a shell would."""

    def convert(self, node: Node, problems: Problems) -> Any:
        if not isinstance(node.value, str):
            return super().convert(node, problems)
        try:
            return tuple(map(one_line, shlex.split(node.value)))
        except ValueError as error:
            raise BadInput(f"{error}.") from error


class _MayBeEmpty(Text):
    def convert(self, node: Node, problems: Problems) -> Any:
        return self.parse("") if node.value is None else super().convert(node, problems)


class Shorthand(Shape):
    """A record that one value can stand for: `source: cmake` is `source: {build: cmake}`."""

    def __init__(self, key: str, record: Record) -> None:
        self.key = key
        self.record = record

    def convert(self, node: Node, problems: Problems) -> Json:
        if isinstance(node.value, str):
            node = Node({self.key: node}, node.line)
        return self.record.convert(node, problems)

    def schema(self) -> Json:
        return {"anyOf": [self.record.fields[self.key].schema(), self.record.schema()]}


class OneOrSeveral(ListOf):
    """Unlike ListOf, it keeps one item apart from a list of one."""

    def convert(self, node: Node, problems: Problems) -> Any:
        if isinstance(node.value, list):
            return super().convert(node, problems)
        return self.item.convert(node, problems)


PATH = Text(lambda text: _relative_path(text, r"\w .+@/-"))
GLOB = Text(lambda text: _relative_path(text, r"\w .+@/*?\[\]-"))
IMAGE_PATH = matching(r"/|(/[A-Za-z0-9_.-]+)+/?", "an absolute path in the image")
NAME = matching(r"[A-Za-z0-9_][A-Za-z0-9_.+/:-]*", "a plain name")
VARIABLE = matching(r"[A-Za-z_][A-Za-z0-9_]*", "a variable name")
LINE = Text(one_line)
VALUE = _MayBeEmpty(one_line)
REASON = _MayBeEmpty(_reason)
SCRIPT = Text(any_text)
SCRIPT_LINES = ListOf(SCRIPT, "\n".join)
ARGUMENTS = _Arguments(LINE)
TARGETS = ListOf(Text(parse_targets), _some_targets)
SYSTEM_PACKAGES = ListOf(
    Text(_system_packages), lambda groups: tuple(word for group in groups for word in group)
)
REQUIREMENTS = ListOf(Text(pip_requirement))
INDEX = Text(_index)
PORT = Text(_port)
DURATION = matching(r"[0-9]{1,6}|([0-9]{1,6}(ms|s|m|h)){1,4}", "a duration such as 30s or 2m", _with_unit)
