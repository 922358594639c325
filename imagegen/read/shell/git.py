"""Clones, and the revision that each is at."""

from imagegen.read.machine.files import Unread
from imagegen.read.machine.urls import repository_name
from imagegen.read.shell.arguments import Arguments
from imagegen.read.shell.command import DONE, NOT_FOLLOWED, Command, Result

_WITH_VALUE = "-C -c -b --branch --depth -j --jobs --origin -o --config --filter --reference"
_MOVES = ("checkout", "switch", "reset")
_EDITS = ("am", "apply", "cherry-pick", "merge", "pull", "rebase", "revert")


def git(command: Command) -> Result:
    arguments = Arguments(command.arguments, _WITH_VALUE)
    action, *words = arguments.operands or [""]
    machine, folder = command.machine, command.path(arguments.value("-C") or ".")
    if action == "clone" and words:
        name = words[1] if words[1:] else repository_name(words[0]).rpartition("/")[2]
        machine.clone(words[0], command.path(name), arguments.value("-b", "--branch") or "", command.origin)
        return DONE
    entry = machine.files.find(folder)
    is_plain_move = action in _MOVES and len(words) == 1 and "--" not in command.arguments
    if is_plain_move and folder in machine.own_clones:
        machine.move_own_clone(words[0].removeprefix("tags/"), command.origin)
    elif is_plain_move and isinstance(entry, Unread) and entry.url in machine.revisions:
        # Below the top, it may be a submodule that moves.
        if machine.files.was_placed(folder):
            machine.revisions[entry.url] = words[0].removeprefix("tags/")
    elif action in _EDITS or (action in _MOVES and words):
        note_edit(command, folder)
    return NOT_FOLLOWED


def patch(command: Command) -> Result:
    arguments = Arguments(command.arguments, "-d --directory -i --input -p")
    note_edit(command, command.path(arguments.value("-d", "--directory") or arguments.action or "."))
    return NOT_FOLLOWED


def note_edit(command: Command, path: str) -> None:
    """A clone that a step has changed is no longer the revision that was checked out."""
    entry = command.machine.files.find(path)
    if isinstance(entry, Unread):
        command.machine.revisions.pop(entry.url, None)
