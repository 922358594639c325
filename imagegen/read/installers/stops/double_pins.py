"""One install that asks for two releases of a package."""

from imagegen.model.requirement import Requirement
from imagegen.read.installers.unavailable import is_typed
from imagegen.read.projects.install_list import InstallList
from imagegen.read.shell.command import Command


def report_double_pins(command: Command, listed: InstallList) -> None:
    """It happens where one list includes another, and means to override a line of it."""
    if listed.is_locked or any(word.startswith("--override") for word in command.arguments):
        return
    by_name: dict[str, list[Requirement]] = {}
    for each in listed.requirements:
        if each.versions and is_typed(each, command, listed):
            by_name.setdefault(each.name, []).append(each)
    for wishes in by_name.values():
        pin = next((each for each in wishes if each.exact_version), None)
        for other in wishes:
            if pin and not other._replace(variant=None).allows(pin.exact_version or ""):
                what = f"One install asks for both {pin} ({pin.origin}) and {other}: ResolutionImpossible."
                is_sure = command.surely_counts
                remedy = f"Keep one line for {pin.name}."
                command.machine.omissions.fault(what, remedy, other.origin, is_sure=is_sure)
                return
