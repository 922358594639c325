"""Assignments, `export`, `local` and `unset`."""

import re
from typing import TYPE_CHECKING

from tree_sitter import Node

from imagegen.read.machine.unknown import UNKNOWN
from imagegen.read.shell.parameters import BREAK
from imagegen.read.shell.syntax import statements

if TYPE_CHECKING:
    from imagegen.read.shell.interpreter import Shell


def assignment(shell: "Shell", node: Node) -> tuple[str, str]:
    """The name, and the value that it gets."""
    name, _, text = shell.script.text(node).partition("=")
    if "[" in name:
        return name.partition("[")[0], UNKNOWN
    written = node.child_by_field_name("value")
    if written and written.type == "array":
        items = shell.script.words(statements(written.children))
        separator = BREAK
        value = BREAK.join(word for item, _ in items for word in shell.expander.words(item))
    else:
        separator = ""
        value = shell.expander.word(re.sub(r"^~(?=/|$)", "$HOME", text))
    if name.endswith("+"):
        name = name.removesuffix("+")
        value = separator.join(filter(None, [shell.variables.get(name), value]))
        shell.machine.budget.spend(characters=len(value))
    return name, value


def declare(shell: "Shell", node: Node) -> None:
    keyword = shell.script.text(node.children[0])
    exports = keyword == "export" or "-x" in map(shell.script.text, node.children)
    for child in statements(node.children):
        for name, value in _declared(shell, child):
            if keyword == "local":
                shell.hidden.setdefault(name, shell.variables.get(name))
            if keyword == "unset":
                shell.variables.pop(name, None)
            elif value is not None:
                shell.variables[name] = value
            if exports:
                shell.exported.add(name)


def _declared(shell: "Shell", node: Node) -> list[tuple[str, str | None]]:
    if node.type == "variable_assignment":
        return [assignment(shell, node)]
    words = (word.partition("=") for word in shell.expander.words(shell.script.text(node)))
    return [(name, value if equals else None) for name, equals, value in words]


def add_variables_of_bash(shell: "Shell") -> None:
    """It sets these itself, and exports none. Install scripts test them to tell Linux from macOS."""
    processor = "aarch64" if shell.machine.options.platform == "arm64" else "x86_64"
    known = {"OSTYPE": "linux-gnu", "HOSTTYPE": processor, "MACHTYPE": f"{processor}-pc-linux-gnu"}
    own = known | {"BASH_VERSION": f"5.{UNKNOWN}", "UID": UNKNOWN, "EUID": UNKNOWN}
    shell.variables = own | shell.variables
