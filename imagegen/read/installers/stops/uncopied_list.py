"""Where nothing but COPY can have brought files, a list that was not copied is surely absent."""

import posixpath
import re

from imagegen.model.steps import FailingStep
from imagegen.read.machine.files import File
from imagegen.read.machine.machine import Machine
from imagegen.read.machine.unknown import UNKNOWN, quoted
from imagegen.read.shell.command import Command

MAY_HAVE_FETCHED = "may have fetched files"
_FETCHES_NO_PROJECT = re.compile(
    r"apt(-get)?|add-apt-repository|update-alternatives|pip[0-9.]*|python[0-9.]* -m (pip|venv)"
    r"|chmod|chown|echo|groupadd|ln|mkdir|rm|useradd"
)


def note_fetching(command: Command) -> None:
    """A download, an archive or any program that is not followed may leave files anywhere."""
    names = (command.name, " ".join([command.name, *command.arguments[:2]]))
    is_followed = command.name in ("sh", "bash") and "-c" in command.arguments
    # pip keeps the clone of an editable package.
    is_harmless = any(map(_FETCHES_NO_PROJECT.fullmatch, names)) and "-e" not in command.arguments
    if command.machine.is_building and not is_followed and not is_harmless:
        command.machine.signs |= {MAY_HAVE_FETCHED}


def has_only_copied_files(machine: Machine) -> bool:
    """Its base holds no project, and no step may have fetched or written one."""
    is_base_known = machine.is_known_throughout or machine.base_packages is not None
    return is_base_known and MAY_HAVE_FETCHED not in machine.signs and not machine.omissions.has_unread_steps


def uncopied_list(command: Command, path: str) -> FailingStep | None:
    machine = command.machine
    if not machine.context or not command.is_a_sure_step or not has_only_copied_files(machine):
        return None
    folder, name = posixpath.split(path)
    if UNKNOWN in path or not isinstance(machine.context.find(f"/{name}"), File):
        return None
    if machine.files.find(path) is not None:
        return None
    what = f"No step has copied {quoted(name)} to {quoted(folder)} when pip runs."
    return FailingStep(what, f"COPY {quoted(name)} there before this step.", command.origin)
