"""Steps that take a file of the system's to be there when it is not, or the other way round."""

from imagegen.read.installers.stops.signs import is_read_in_full
from imagegen.read.shell.arguments import Arguments
from imagegen.read.shell.command import Command

_OLD_SOURCES = "/etc/apt/sources.list"
# Their images list their sources in another file.
_WITH_NEW_SOURCES = ("debian12", "debian13")
_WITH_PLAIN_PIP = ("ubuntu22.04", "ubuntu24.04", *_WITH_NEW_SOURCES)
_BROUGHT_BY = {
    "/usr/bin/python": ("python-is-python3",),
    "/usr/bin/python3": ("python3", "python3-pip", "python3-dev", "python3-venv"),
    "/usr/bin/pip": ("python3-pip",),
    "/usr/bin/pip3": ("python3-pip",),
}


def report_system_file(command: Command) -> None:
    machine = command.machine
    if command.name not in ("ln", "sed") or not machine.base_is_plain or not command.arguments:
        return
    path = command.path(command.arguments[-1])
    if not command.surely_counts or not is_read_in_full(command) or machine.files.was_placed(path):
        return
    if command.name == "sed" and path == _OLD_SOURCES and machine.system in _WITH_NEW_SOURCES:
        what = f"The base is {machine.system}, which has no {_OLD_SOURCES}, so sed stops."
        remedy = "Change /etc/apt/sources.list.d/debian.sources."
    elif command.name == "ln" and _is_taken(command, path):
        what, remedy = (
            f"apt has installed {path}, so this link stops the build: File exists.",
            "Write ln -sf.",
        )
    else:
        return
    machine.omissions.fault(what, remedy, command.origin, is_sure=False)


def _is_taken(command: Command, path: str) -> bool:
    machine = command.machine
    is_there = any(f"apt {name}" in machine.system_packages for name in _BROUGHT_BY.get(path, ()))
    replaces = Arguments(command.arguments).has("-f", "--force", "-b", "--backup")
    return is_there and not replaces and machine.system in _WITH_PLAIN_PIP
