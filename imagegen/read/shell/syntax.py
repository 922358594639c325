"""A script as tree-sitter parses it, with the line on which each part was written."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cache

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from imagegen.model.origin import Origin

REDIRECTS = ("file_redirect", "heredoc_redirect", "herestring_redirect")
# People write `# why` inside a continued line. The parser would take all that follows for the comment.
_INLINE_COMMENT = re.compile(rb"` *#[^`\n]*`")


@cache
def _parser() -> Parser:
    return Parser(Language(tree_sitter_bash.language()))


class Script:
    def __init__(self, text: str, start: Origin, joins: Sequence[int] = ()) -> None:
        """`joins` are the byte offsets at which a Dockerfile's continued lines were joined."""
        source = text.encode(errors="replace") + b"\n"
        self._source = _INLINE_COMMENT.sub(lambda comment: b" " * len(comment[0]), source)
        self._start = start
        line_ends = (match.end() for match in re.finditer(b"\n", self._source))
        self._line_starts = sorted([*line_ends, *joins])
        self.root = _parser().parse(self._source).root_node

    def text(self, node: Node) -> str:
        return self.between(node.start_byte, node.end_byte)

    def between(self, start: int, end: int) -> str:
        return self._source[start:end].decode(errors="replace")

    def origin(self, node: Node) -> Origin:
        lines_before = bisect_right(self._line_starts, node.start_byte)
        return Origin(self._start.file, (self._start.line or 1) + lines_before)

    def words(self, nodes: Sequence[Node]) -> list[tuple[str, Origin]]:
        """The parser sometimes cuts a word in two, so nodes that touch are joined again."""
        words: list[tuple[str, Origin]] = []
        end = -1
        for node in nodes:
            if words and self._source[end : node.start_byte] in (b"", b"\\\n"):
                words[-1] = (words[-1][0] + self.text(node), words[-1][1])
            else:
                words.append((self.text(node), self.origin(node)))
            end = node.end_byte
        return words


def statements(nodes: Sequence[Node]) -> list[Node]:
    return [node for node in nodes if node.is_named and node.type != "comment"]


def child_of_type(node: Node, kind: str) -> Node | None:
    return next((child for child in node.children if child.type == kind), None)


def split_at(nodes: Sequence[Node], keyword: str) -> tuple[list[Node], list[Node]]:
    """The statements before a keyword such as `then`, and those after it."""
    for position, node in enumerate(nodes):
        if node.type == keyword:
            return statements(nodes[:position]), statements(nodes[position + 1 :])
    return statements(nodes), []
