"""Pins such as torch==2.2.1+cu121, which PyPI cannot serve, in a command that names no index for them."""

from imagegen.model.requirement import Requirement
from imagegen.read.machine.environments import Environment
from imagegen.read.projects.install_list import InstallList
from imagegen.read.shell.command import Command


def report_pins_with_no_index(command: Command, environment: Environment, listed: InstallList) -> None:
    machine = command.machine
    # What was not read may have set an index, or installed the package.
    if machine.base_is_unknown or machine.omissions.matter or listed.omissions.matter:
        return
    for pin in listed.requirements:
        home = listed.missing_index(pin)
        if home and _is_typed(pin, command) and not _is_installed(pin, environment):
            _report(command, pin, home)
            return


def _is_typed(pin: Requirement, command: Command) -> bool:
    """A list that the build exports from a lock may name its indexes, though the model of it does not."""
    is_in_a_file = (
        not command.machine.is_building or (pin.origin or command.origin).file != command.origin.file
    )
    return is_in_a_file or any(f"+{pin.variant}" in word for word in command.arguments)


def _is_installed(pin: Requirement, environment: Environment) -> bool:
    same_name = (each for each in environment.packages if each.name == pin.name)
    return any(pin.allows(each.version, each.variant) for each in same_name)


def _report(command: Command, pin: Requirement, home: str) -> None:
    omissions, remedy = command.machine.omissions, f"Add --extra-index-url {home}."
    if not command.machine.is_building:
        what = f"PyPI has no {pin}, and the file names no index that has it, so its makers' was assumed."
        omissions.note(what, remedy, pin.origin)
        return
    what = f"PyPI has no {pin}, and this install names no index that has it: No matching distribution found."
    omissions.fault(what, remedy, pin.origin, is_sure=command.surely_counts)
