"""Where a command's input comes from, and where its output goes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from tree_sitter import Node

from imagegen.model.origin import Origin
from imagegen.read.machine.files import File, Files, absolute
from imagegen.read.machine.unknown import UNKNOWN
from imagegen.read.shell.command import Result
from imagegen.read.shell.syntax import REDIRECTS, Script, child_of_type
from imagegen.read.shell.words import Expander


@dataclass
class Redirects:
    script: Script
    expander: Expander
    files: Files
    folder: str
    input: File | None = None
    output: str | None = None
    appends: bool = False
    # In `pip install numpy<2`, the file `2`.
    version_as_input: str | None = None
    # In `pip install a>=1 b`, the parser takes `b` for a part of the redirect.
    stray_words: list[Node] = field(default_factory=list)
    # What follows a heredoc's marker on its line: `|`, `&&` or `||`, and a statement.
    sequel: tuple[str, Node] | None = None

    def add(self, nodes: Sequence[Node]) -> None:
        for node in nodes:
            if node.type == "file_redirect":
                self._add_file(node)
            elif node.type == "heredoc_redirect":
                self._add_heredoc(node)
            elif node.type == "herestring_redirect":
                text = self.expander.word(self.script.text(node.children[-1]))
                self.input = File(self.script.origin(node), text + "\n")

    def deliver(self, result: Result, origin: Origin) -> Result:
        if not self.output:
            return result
        if not self.output.startswith("/dev/"):
            file = File(
                self.input.start if self.input else origin, result.output, is_generated=not self.input
            )
            write(self.files, self.output, file, self.appends)
        return Result(result.status)

    def _add_file(self, node: Node) -> None:
        targets = node.children_by_field_name("destination")
        sign = next((child.type for child in node.children if not child.is_named), "")
        if not targets:
            return
        self.stray_words += targets[1:]
        word = self.expander.word(self.script.text(targets[0]))
        path = absolute(word.replace("~/", self.expander.word("$HOME/"), 1), self.folder)
        descriptor = node.child_by_field_name("descriptor")
        if sign == "<":
            entry = self.files.find(path)
            if entry is None and re.fullmatch(r"=?[0-9][0-9.]*", word):
                self.version_as_input = word
            self.input = entry if isinstance(entry, File) else File(self.script.origin(node), UNKNOWN)
        elif not descriptor or self.script.text(descriptor) == "1":
            self.output = "/dev/stderr" if sign == ">&" else path
            self.appends = sign.endswith(">>")

    def _add_heredoc(self, node: Node) -> None:
        self.add([child for child in node.children if child.type in REDIRECTS])
        self.stray_words += node.children_by_field_name("argument")
        marker, body = child_of_type(node, "heredoc_start"), child_of_type(node, "heredoc_body")
        text = self.script.text(body) if body else ""
        if node.children[0].type == "<<-":
            text = re.sub(r"(?m)^\t+", "", text)
        if marker and not re.search(r"['\"\\]", self.script.text(marker)):
            text = self.expander.document(text)
        self.input = File(self.script.origin(body or node), text)
        joiner, right = node.child_by_field_name("operator"), node.child_by_field_name("right")
        if joiner and right:
            self.sequel = joiner.type, right
        elif pipeline := child_of_type(node, "pipeline"):
            self.sequel = "|", pipeline


def write(files: Files, path: str, new: File, append: bool = False) -> None:
    old = files.find(path) if append else None
    if isinstance(old, File):
        new = old._replace(content=old.text() + new.text())
    elif old is not None:
        new = new._replace(content=f"{UNKNOWN}\n{new.text()}")
    files.budget.spend(characters=len(new.text()))
    files.place(path, new)
