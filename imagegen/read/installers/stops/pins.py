"""An install whose pins exclude each other."""

from imagegen.model.requirement import Requirement
from imagegen.read.installers.unavailable import is_typed
from imagegen.read.machine.environments import Environment
from imagegen.read.projects.conflicts import double_pin, find_conflict
from imagegen.read.projects.install_list import InstallList
from imagegen.read.shell.command import Command

# An older Python may come with a pip from before 20.3, which installs both and only complains.
_HAS_STRICT_PIP = (3, 9)


def report_double_pins(command: Command, listed: InstallList) -> None:
    """Unlike other conflicts, these stop an install without dependencies too."""
    if listed.is_locked or any(word.startswith("--override") for word in command.arguments):
        return
    if conflict := double_pin(_typed_lines(command, listed)):
        command.machine.omissions.fault(*conflict, is_sure=command.surely_counts)


def report_conflicts(command: Command, environment: Environment, listed: InstallList) -> None:
    if any(word.startswith(("--use-deprecated", "--override")) for word in command.arguments):
        return
    if conflict := find_conflict(_typed_lines(command, listed), listed, environment.python):
        is_strict = not environment.python or environment.python >= _HAS_STRICT_PIP
        may_be_a_freeze = listed.may_be_a_freeze(command.machine.is_building)
        is_sure = is_strict and not may_be_a_freeze and command.surely_counts
        command.machine.omissions.fault(*conflict, is_sure=is_sure)


def _typed_lines(command: Command, listed: InstallList) -> list[Requirement]:
    return [each for each in listed.requirements if each.versions and is_typed(each, command, listed)]
