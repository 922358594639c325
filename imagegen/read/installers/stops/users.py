"""From 24.04, Ubuntu's images come with a user and a group of the number that most Dockerfiles ask for."""

from imagegen.read.installers.stops.signs import CHANGES_A_USER, is_read_in_full
from imagegen.read.shell.arguments import Arguments
from imagegen.read.shell.command import Command

_WITH_A_USER = ("ubuntu24.04", "ubuntu26.04")
_NUMBER = "1000"


def report_taken_number(command: Command) -> None:
    if command.name not in ("useradd", "groupadd"):
        return
    machine = command.machine
    arguments = Arguments(command.arguments, "-u --uid -g --gid -s -d -G -c -p")
    option = ("-u", "--uid") if command.name == "useradd" else ("-g", "--gid")
    is_taken = (
        machine.base_is_plain and machine.system in _WITH_A_USER and CHANGES_A_USER not in machine.signs
    )
    is_refused = arguments.value(*option) == _NUMBER and not arguments.has(
        "-o", "--non-unique", "-f", "--force"
    )
    if is_taken and is_refused and command.surely_counts and is_read_in_full(command):
        what = f"{command} stops, because the base's user `ubuntu` has the number {_NUMBER}."
        machine.omissions.fault(what, "Run `userdel -r ubuntu` first.", command.origin, is_sure=False)
        machine.signs |= {CHANGES_A_USER}
