"""Wheels that a command names by their files, and that are made for another system or Python."""

from typing import TYPE_CHECKING

from imagegen.model.versions import Version, dotted
from imagegen.read.machine.unknown import UNKNOWN, quoted
from imagegen.read.projects.install_list import InstallList
from imagegen.read.shell.command import Command

if TYPE_CHECKING:
    from packaging.tags import Tag

_MACHINES = {"amd64": "x86_64", "arm64": "aarch64"}
# With these, pip fetches for another machine than its own.
_FOR_ANOTHER_MACHINE = ("--platform", "--python-version", "--python-platform")


def report_foreign_wheels(command: Command, listed: InstallList) -> None:
    is_for_another_machine = any(word.startswith(_FOR_ANOTHER_MACHINE) for word in command.arguments)
    if not listed.wheel_files or listed.is_locked or command.shell.condition or is_for_another_machine:
        return
    for file_name, origin in listed.wheel_files:
        if wanted := _what_it_is_not_for(file_name, listed):
            what = f"{quoted(file_name)} is not a supported wheel on this platform."
            remedy = f"Name the wheel for {wanted}."
            command.machine.omissions.fault(what, remedy, origin, is_sure=command.surely_counts)
            return


def _what_it_is_not_for(file_name: str, listed: InstallList) -> str | None:
    from packaging.utils import InvalidWheelFilename, parse_wheel_filename

    try:
        tags = parse_wheel_filename(file_name)[3]
    except InvalidWheelFilename:
        return None
    if UNKNOWN in file_name or "*" in file_name:
        return None
    machine = _MACHINES.get(listed.platform, listed.platform)
    for_linux = [tag for tag in tags if tag.platform == "any" or _is_linux_on(tag, machine)]
    if not for_linux:
        return f"Linux on {machine}"
    python = listed.python
    if python and not any(_suits_python(tag, python[:2]) for tag in for_linux):
        return f"Python {dotted(python[:2])}"
    return None


def _is_linux_on(tag: "Tag", machine: str) -> bool:
    return "linux" in tag.platform and tag.platform.endswith(machine)


def _suits_python(tag: "Tag", python: Version) -> bool:
    minor = tag.interpreter.removeprefix("cp3")
    if not minor.isdigit():
        return True
    made_for = (3, int(minor))
    return made_for <= python if tag.abi == "abi3" else made_for == python
