"""An install whose pins exclude each other."""

from collections.abc import Sequence

from imagegen.model.package import Package
from imagegen.model.requirement import Requirement
from imagegen.model.versions import bounds_overlap, release_matches
from imagegen.read.installers.unavailable import is_typed
from imagegen.read.machine.environments import Environment
from imagegen.read.projects.conflicts import double_pin, find_conflict
from imagegen.read.projects.install_list import InstallList
from imagegen.read.shell.command import Command

# An older Python may come with a pip from before 20.3, which installs both and only complains.
_HAS_STRICT_PIP = (3, 9)


def report_double_pins(command: Command, listed: InstallList) -> None:
    """Unlike other conflicts, these stop an install without dependencies too."""
    if listed.is_locked or listed.has_overrides:
        return
    if conflict := double_pin(_typed_lines(command, listed)):
        command.machine.omissions.fault(*conflict, is_sure=command.surely_counts)


def report_conflicts(command: Command, environment: Environment, listed: InstallList) -> None:
    if _allows_conflicts(command, listed):
        return
    if conflict := find_conflict(_typed_lines(command, listed), listed, environment.python):
        command.machine.omissions.fault(*conflict, is_sure=refuses_conflicts(command, environment, listed))


def refuses_conflicts(command: Command, environment: Environment, listed: InstallList) -> bool:
    is_strict = not environment.python or environment.python >= _HAS_STRICT_PIP
    may_pass = _allows_conflicts(command, listed) or listed.may_be_a_freeze(command.machine.is_building)
    return is_strict and not may_pass and command.surely_counts


def report_broken_constraints(
    command: Command, environment: Environment, listed: InstallList, before: Sequence[Package]
) -> None:
    """Sure only of a line that was typed: for a dependency, pip may find a release that the catalog lacks."""
    if listed.is_locked or _allows_conflicts(command, listed):
        return
    added = {each.name: each for each in environment.packages if each not in before and each.version}
    lines = {each.name: each for each in _typed_lines(command, listed)}
    for constraint in listed.constraints:
        line, package = lines.get(constraint.name), added.get(constraint.name)
        stops = f"the constraint {constraint} ({constraint.origin}) forbids it: ResolutionImpossible."
        remedy = "Change one of the two. If PIP_CONSTRAINT names the file, an empty value lifts it."
        if line and not bounds_overlap(line.versions, constraint.versions):
            what = f"This install asks for {line}, and {stops}"
            command.machine.omissions.fault(what, remedy, line.origin, is_sure=command.surely_counts)
            return
        if package and not release_matches(package.release_for_installers, constraint.versions):
            what = f"This install needs {package}, and {stops}"
            command.machine.omissions.fault(what, remedy, package.origin, is_sure=False)
            return


def _allows_conflicts(command: Command, listed: InstallList) -> bool:
    return listed.has_overrides or any(word.startswith("--use-deprecated") for word in command.arguments)


def _typed_lines(command: Command, listed: InstallList) -> list[Requirement]:
    return [each for each in listed.requirements if each.versions and is_typed(each, command, listed)]
