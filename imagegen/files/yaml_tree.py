"""YAML as a tree of text with line numbers.

`yaml.safe_load` reads 12.10 as 12.1, keeps the last of two equal keys and has no bound on
nesting or aliases, so the tree is built from the parser's events.
"""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import yaml

from imagegen.files.text import require_utf8
from imagegen.model.errors import BadInput

MAX_DEPTH = 20
MAX_VALUES = 50_000

_PARSER = yaml.CSafeLoader if yaml.__with_libyaml__ else yaml.SafeLoader
_NULLS = ("", "~", "null", "Null", "NULL")


class Node(NamedTuple):
    value: str | list[Node] | dict[str, Node] | None
    line: int


def parse_document(text: str, path: Path) -> Node:
    try:
        return _TreeBuilder(yaml.parse(text, Loader=_PARSER), path).document()
    except yaml.MarkedYAMLError as error:
        raise BadInput(_syntax_message(error, text, path)) from error
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise BadInput(f"{path}:{line}: holds a control character. Is this a text file?") from error


def _syntax_message(error: yaml.MarkedYAMLError, text: str, path: Path) -> str:
    index = error.problem_mark.line if error.problem_mark else 0
    line = "".join(text.split("\n")[index : index + 1])
    for number, each in enumerate(text.split("\n"), 1):
        if each.startswith("<<<<<<< "):
            return f"{path}:{number}: this is the mark of a merge conflict. Resolve it."
    if "\t" in line:
        return f"{path}:{index + 1}: YAML cannot be indented with a tab. Use spaces."
    if line.lstrip().startswith("```"):
        return f"{path}:{index + 1}: this is Markdown's code fence, not YAML. Remove it."
    if "\xa0" in "".join(text.split("\n")[max(0, index - 1) : index + 1]):
        return (
            f"{path}:{index + 1}: a no-break space, as from a web page, stands here or just above. Retype it."
        )
    began = f" ({error.context} from line {error.context_mark.line + 1})" if error.context_mark else ""
    return f"{path}:{index + 1}: not valid YAML: {error.problem}{began}. Check indentation and quotes."


class _TreeBuilder:
    def __init__(self, events: Iterator[yaml.Event], path: Path) -> None:
        self.events = events
        self.path = path
        self.anchors: dict[str, tuple[Node, int]] = {}
        self.values = 0

    def document(self) -> Node:
        root = None
        for event in self.events:
            if isinstance(event, yaml.NodeEvent):
                node = self.node(event, 0)
                if root and node.value is not None:
                    raise self.error(node.line, "a second YAML document starts here. Keep one.")
                root = root or node
        return root or Node(None, 1)

    def node(self, event: yaml.Event, depth: int) -> Node:
        line = (event.start_mark.line or 0) + 1 if event.start_mark else 1
        if depth > MAX_DEPTH:
            raise self.error(line, f"nested deeper than the limit of {MAX_DEPTH} levels.")
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise self.error(line, f"the alias *{event.anchor} has no anchor above it.")
            node, size = self.anchors[event.anchor]
            self.count(size, line)
            return node
        before = self.values
        self.count(1, line)
        if isinstance(event, yaml.ScalarEvent):
            require_utf8(event.value, self.path, line + 1 if event.style in ("|", ">") else line)
            node = Node(None if not event.style and event.value in _NULLS else event.value, line)
        elif isinstance(event, yaml.SequenceStartEvent):
            node = Node(list(self.children(depth)), line)
        else:
            node = Node(self.mapping(depth), line)
        if isinstance(event, yaml.NodeEvent) and event.anchor:
            self.anchors[event.anchor] = node, self.values - before
        return node

    def children(self, depth: int) -> Iterator[Node]:
        while not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            yield self.node(event, depth + 1)

    def mapping(self, depth: int) -> dict[str, Node]:
        own: dict[str, Node] = {}
        inherited: dict[str, Node] = {}
        children = self.children(depth)
        for key, value in zip(children, children, strict=True):
            if not isinstance(key.value, str):
                raise self.error(key.line, "a key must be plain text.")
            if key.value == "<<":
                for parent in value.value if isinstance(value.value, list) else [value]:
                    if not isinstance(parent.value, dict):
                        raise self.error(key.line, "<< merges mappings only.")
                    inherited = parent.value | inherited
            elif key.value in own:
                first = own[key.value].line
                raise self.error(key.line, f"{key.value!r} is repeated from line {first}. Keep one of them.")
            else:
                own[key.value] = Node(value.value, key.line)
        return inherited | own

    def count(self, values: int, line: int) -> None:
        self.values += values
        if self.values > MAX_VALUES:
            raise self.error(line, f"past the limit of {MAX_VALUES:,} values, with aliases expanded.")

    def error(self, line: int, message: str) -> BadInput:
        return BadInput(f"{self.path}:{line}: {message}")
