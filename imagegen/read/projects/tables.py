"""TOML, YAML and JSON as tables whose values are checked as they are used."""

import re
import sys
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from imagegen.model.errors import BadInput
from imagegen.model.origin import Origin
from imagegen.read.machine.files import File
from imagegen.read.machine.limits import LARGEST_FILE

if TYPE_CHECKING:
    from imagegen.files.yaml_tree import Node


class _Located(str):
    line: int


class Table:
    def __init__(self, values: object, file: File, lines: Mapping[str, int], name: str = "") -> None:
        self.file, self._lines, self._name = file, lines, name
        if not isinstance(values, dict):
            raise self._wrong(name or "the file", "a table of keys and values")
        self._values: dict[str, object] = values

    def __contains__(self, key: str) -> bool:
        return key in self._values

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __bool__(self) -> bool:
        return bool(self._values)

    def get(self, key: str) -> object:
        return self._values.get(key)

    def text(self, key: str) -> str:
        value = self.get(key)
        if isinstance(value, dict | list):
            raise self._wrong(key, "text")
        return value if isinstance(value, str) else "" if value is None else str(value).lower()

    def texts(self, key: str) -> list[str]:
        items = self.items(key)
        texts = [item for item in items if isinstance(item, str)]
        if len(texts) < len(items):
            raise self._wrong(key, "a list of texts")
        return texts

    def table(self, *keys: str) -> "Table":
        """The table at a path of keys. It is empty where there is none."""
        table = self
        for key in keys:
            value = table.get(key)
            table = Table({} if value is None else value, self.file, self._lines, key)
        return table

    def tables(self, key: str) -> list["Table"]:
        """One table counts as a list of one."""
        items = self.items(key)
        tables = [item for item in items if isinstance(item, Table)]
        if len(tables) < len(items):
            raise self._wrong(key, "a list of tables")
        return tables

    def rows(self, key: str) -> list[list["Table"]]:
        """A list of lists of tables."""
        rows = self.get(key) or []
        if not isinstance(rows, list):
            raise self._wrong(key, "a list")
        return [Table({key: row}, self.file, self._lines).tables(key) for row in rows]

    def dependencies(self, key: str) -> list["Table"]:
        """In Poetry's and pixi's tables, `name = "1.2"` is short for `name = {version = "1.2"}`."""
        items = self.items(key)
        return [
            each if isinstance(each, Table) else Table({"version": each}, self.file, {}) for each in items
        ]

    def items(self, key: str) -> list["str | Table"]:
        value = self.get(key)
        if value is not None and not isinstance(value, list | dict | str):
            raise self._wrong(key, "a list")
        values = value if isinstance(value, list) else [value]
        present = (each for each in values if each is not None)
        return [
            each if isinstance(each, str) else Table(each, self.file, self._lines, key) for each in present
        ]

    def origin(self, text: str) -> Origin:
        """Where a key or a text of this file is written."""
        line = text.line if isinstance(text, _Located) else self._lines.get(text)
        return self.file.origin(line) if line else self.file.start

    def _wrong(self, key: str, expected: str) -> BadInput:
        return BadInput(f"{self.origin(key)}: {key[:60]} must be {expected}.")


def read_toml(file: File, limit: int = LARGEST_FILE) -> Table:
    text = file.text(limit)
    try:
        values, lines = _parsed_toml(text)
    except ValueError as error:
        raise BadInput(f"{file.start.file}: not valid TOML: {error}.") from error
    return Table(values, file, lines)


# A Dockerfile often installs from one lock twice, and a large one takes a second to parse.
@lru_cache(maxsize=8)
def _parsed_toml(text: str) -> tuple[object, dict[str, int]]:
    if sys.version_info >= (3, 11):
        import tomllib
    else:
        import tomli as tomllib

    return tomllib.loads(text), _first_lines(text)


def read_json(file: File, limit: int = LARGEST_FILE) -> Table:
    import json

    text = file.text(limit)
    try:
        return Table(json.loads(text), file, _first_lines(text))
    except ValueError as error:
        raise BadInput(f"{file.start.file}: not valid JSON: {error}.") from error


def read_yaml(file: File) -> Table:
    from imagegen.files.yaml_tree import parse_document

    values = _plain(parse_document(file.text(), Path(file.start.file)))
    return Table({} if values is None else values, file, {})


def _first_lines(text: str) -> dict[str, int]:
    """The parsers keep no positions, so each key and text is looked for. A lock's entry is at its name."""
    lines: dict[str, int] = {}
    entries: dict[str, int] = {}
    for number, line in enumerate(text.split("\n"), 1):
        if line.startswith('name = "'):
            entries.setdefault(line[8:-1], number)
        if len(line) < 2000 and "sha256" not in line and not line.lstrip().startswith("#"):
            for found in re.findall(r"""^\s*([\w.-]+)\s*=|"([^"]*)"|'([^']*)'""", line):
                lines.setdefault("".join(found), number)
    return lines | entries if "[[package" in text else lines


def _plain(node: "Node") -> object:
    if isinstance(node.value, dict):
        return {_located(key, child.line): _plain(child) for key, child in node.value.items()}
    if isinstance(node.value, list):
        return [_plain(child) for child in node.value]
    return None if node.value is None else _located(node.value, node.line)


def _located(text: str, line: int) -> _Located:
    located = _Located(text)
    located.line = line
    return located
