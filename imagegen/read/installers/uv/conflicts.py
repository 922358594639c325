"""Extras and groups that a project declares cannot be installed together."""

from imagegen.read.projects.pyproject import Selection, names
from imagegen.read.projects.tables import Table
from imagegen.read.shell.command import Command


def without_conflicts(
    selection: Selection, own: Table, named_groups: list[str], command: Command
) -> Selection:
    """A build stops at them. For a file by itself, a default group gives way, as its user would make it."""
    for parts in own.rows("conflicts"):
        extras = list(filter(selection.has_extra, _names_of("extra", parts)))
        groups = list(filter(selection.has_group, _names_of("group", parts)))
        if len(extras) + len(groups) < 2:
            continue
        by_default = names(groups) - names(named_groups)
        if by_default and not command.machine.is_building:
            selection = selection._replace(without_groups=selection.without_groups | by_default)
        elif command.surely_counts:
            what = f"uv stops here: the project declares that {' and '.join(extras + groups)} conflict."
            remedy = "Take one of them, and leave out the rest with --no-extra or --no-group."
            command.machine.omissions.fault(what, remedy, command.origin, is_sure=True)
    return selection


def _names_of(kind: str, parts: list[Table]) -> list[str]:
    """Without those of a workspace's other members."""
    return [part.text(kind) for part in parts if kind in part and "package" not in part]
