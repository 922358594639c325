"""Poetry 1's commands, given to the Poetry that an unpinned install brings today."""

from collections.abc import Sequence

from imagegen.model.requirement import Requirement
from imagegen.model.versions import Version, parse_release
from imagegen.read.installers.stops.signs import POETRY_EXPORT, is_read_in_full
from imagegen.read.machine.files import File, absolute
from imagegen.read.shell.arguments import Arguments
from imagegen.read.shell.command import Command

_POETRY_2 = "Poetry 2"
_BESIDE_A_PACKAGE = {"pyproject.toml", "poetry.lock", "poetry.toml", "README.md"}
_OLDEST_PYTHON = (3, 9)
_REMOVED_OPTIONS = {
    "--no-dev": "Write --only main for --no-dev.",
    "--no-update": "Take --no-update out: that is the default.",
}


def note_release(command: Command, requirements: Sequence[Requirement], python: Version | None) -> None:
    signs = command.machine.signs
    for each in requirements:
        if each.name == "poetry-plugin-export":
            signs |= {POETRY_EXPORT}
        elif each.name == "poetry":
            is_2 = not each.has_upper_bound or parse_release(each.exact_version or "1") >= (2,)
            signs = signs | {_POETRY_2} if is_2 and (python or ()) >= _OLDEST_PYTHON else signs - {_POETRY_2}
    command.machine.signs = signs


def note_installer_script(command: Command, url: str) -> None:
    is_pinned = "--version" in " ".join(command.arguments) or command.variables.get("POETRY_VERSION")
    if "install.python-poetry.org" in url and not is_pinned:
        note_release(command, [Requirement("poetry")], command.environment.python)


def report_old_usage(command: Command, arguments: Arguments, folder: str) -> None:
    machine = command.machine
    if arguments.operands[:2] == ["self", "update"]:
        machine.signs -= {_POETRY_2}
    if _POETRY_2 not in machine.signs or not is_read_in_full(command):
        return
    if option := next(filter(arguments.has, _REMOVED_OPTIONS), None):
        what, remedy = f"Poetry 2 has no option {option}.", _REMOVED_OPTIONS[option]
    elif arguments.action == "export" and not _may_export(command, folder):
        what, remedy = "Poetry 2 has no command `export`.", "Install poetry-plugin-export beside it."
    elif arguments.action == "install" and _lacks_the_project(command, arguments, folder):
        what = "Poetry 2 installs the project too, and none of its files are here yet: No file/folder found."
        remedy = "Add --no-root."
    else:
        return
    machine.omissions.fault(what, remedy, command.origin, is_sure=command.surely_counts)


def _lacks_the_project(command: Command, arguments: Arguments, folder: str) -> bool:
    files = command.machine.files
    pyproject = files.find(absolute("pyproject.toml", folder))
    if arguments.has("--no-root") or not isinstance(pyproject, File) or "package-mode" in pyproject.text():
        return False
    # At the top, the base's own folders are not listed.
    return folder != "/" and files.names(folder) <= _BESIDE_A_PACKAGE


def _may_export(command: Command, folder: str) -> bool:
    pyproject = command.machine.files.find(absolute("pyproject.toml", folder))
    asks_for_plugins = isinstance(pyproject, File) and "requires-plugins" in pyproject.text()
    return asks_for_plugins or POETRY_EXPORT in command.machine.signs
