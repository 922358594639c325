"""apt with no lists of packages, no rights, or a question that nobody in a build answers."""

import re

from imagegen.read.installers.stops.signs import APT_SETTINGS, TIME_ZONE, is_read_in_full
from imagegen.read.machine.files import is_within
from imagegen.read.shell.arguments import Arguments
from imagegen.read.shell.command import Command

_LISTS = "/var/lib/apt/lists"
# No plain base has these and no usual package brings them, while each brings others.
_SURELY_NEW = re.compile(r"ffmpeg|python3-pip|python3-opencv|software-properties-common|tmux|vim")
_BRING_OTHERS = ("git", "curl")
_YES = ("-y", "--yes", "--assume-yes", "--force-yes", "--quiet", "-o", "--option", "-s", "-d")
# github.com/tianon/docker-brew-ubuntu-core/issues/181
_ASK_FOR_THE_TIME_ZONE = ("ubuntu20.04", "ubuntu22.04")
_BRINGS_TZDATA = re.compile(r"tzdata|python3[.0-9]*-(tk|full)")


def note_apt_lists(command: Command) -> None:
    """For any command. The plain bases come without them, and so do most people's layers."""
    machine = command.machine
    if command.name == "rm":
        paths = [command.path(word).removesuffix("/*") for word in command.arguments]
        if not command.shell.condition and any(is_within(_LISTS, path) for path in paths if "/apt" in path):
            machine.lacks_apt_lists = machine.base_is_plain
    elif "apt" in command.name and {"install", "clean", "remove", "purge"}.isdisjoint(command.arguments):
        machine.lacks_apt_lists = False


def report_apt_run(command: Command, arguments: Arguments, names: list[str]) -> None:
    machine = command.machine
    if not machine.base_is_plain or not command.surely_counts or not is_read_in_full(command):
        return
    if not machine.is_root and "SUDO_USER" not in command.variables:
        what = f"{command} runs after USER, without root's rights: Permission denied."
        machine.omissions.fault(what, "Put `USER root` before this step.", command.origin, is_sure=False)
    elif new := _surely_new(command, names):
        _report_stop(command, arguments, new[0])
    _report_time_zone(command, names)


def _surely_new(command: Command, names: list[str]) -> list[str]:
    machine = command.machine
    new = []
    for name in names:
        is_absent = name in _BRING_OTHERS and name in machine.absent_programs
        if is_absent or (_SURELY_NEW.fullmatch(name) and f"apt {name}" not in machine.system_packages):
            new.append(name)
    return new


def _report_stop(command: Command, arguments: Arguments, name: str) -> None:
    machine = command.machine
    is_answered = arguments.has(*_YES) or len(arguments.values("-q")) > 1 or command.input is not None
    has_settings = APT_SETTINGS in machine.signs or machine.files.names("/etc/apt/apt.conf.d")
    if machine.lacks_apt_lists and not arguments.has("-U", "--update"):
        what = f"apt has no lists of packages here: Unable to locate package {name}."
        remedy = "Begin this step with `apt-get update &&`."
    elif not is_answered and not has_settings and not machine.files.find("/etc/apt/apt.conf"):
        what = f"apt asks before it installs {name}, and a build cannot answer: Abort."
        remedy = "Add -y."
    else:
        return
    machine.omissions.fault(what, remedy, command.origin, is_sure=False)


def _report_time_zone(command: Command, names: list[str]) -> None:
    machine = command.machine
    name = next(filter(_BRINGS_TZDATA.fullmatch, names), None)
    if not name or machine.system not in _ASK_FOR_THE_TIME_ZONE or TIME_ZONE in machine.signs:
        return
    is_answered = command.variables.get("DEBIAN_FRONTEND") or command.input is not None
    if not is_answered and not any(map(machine.files.was_placed, ("/etc/timezone", "/etc/localtime"))):
        what = f"With {name}, apt asks for a time zone, and the build waits there without end."
        remedy = "Add ARG DEBIAN_FRONTEND=noninteractive after FROM."
        machine.omissions.fault(what, remedy, command.origin_of(name), is_sure=False)
    machine.signs |= {TIME_ZONE}
