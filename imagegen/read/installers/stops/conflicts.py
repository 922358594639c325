"""One install whose pins need releases of a package that exclude each other."""

from itertools import combinations
from typing import NamedTuple

from imagegen.catalog.limits import limits_of
from imagegen.model.build import Build, Dependency, pythons_for
from imagegen.model.requirement import Requirement
from imagegen.model.versions import Version, bounds_overlap, dotted, release_matches
from imagegen.read.installers.unavailable import is_typed
from imagegen.read.machine.environments import Environment
from imagegen.read.projects.install_list import InstallList
from imagegen.read.shell.command import Command

# An older Python may come with a pip from before 20.3, which installs both and only complains.
_HAS_STRICT_PIP = (3, 9)


class _Wish(NamedTuple):
    requirement: Requirement
    # The pin whose metadata says so. None for a line of the user's.
    pin: Requirement | None = None
    pythons: str = ""


def report_conflicts(command: Command, environment: Environment, listed: InstallList) -> None:
    if any(word.startswith(("--use-deprecated", "--override")) for word in command.arguments):
        return
    lines = [each for each in listed.requirements if each.versions and is_typed(each, command, listed)]
    if len(lines) < 2 and not listed.constraints:
        return
    pins = [each for each in lines if each.exact_version and each not in listed.from_wheels]
    wishes: dict[str, list[_Wish]] = {}
    for pin in pins:
        for limit in _limits(pin, listed):
            wishes.setdefault(limit.requirement.name, []).append(_Wish(limit.requirement, pin, limit.pythons))
    for line in (*lines, *listed.constraints):
        if line.name in wishes:
            wishes[line.name].insert(0, _Wish(line))
    for for_one_package in wishes.values():
        clashes = _clashes(for_one_package)
        if not clashes:
            continue
        pythons = [environment.python] if environment.python else _possible_pythons(pins, listed)
        on_each_python = [_clash_on(python, clashes) for python in pythons]
        if None not in on_each_python and (clash := on_each_python[0]):
            _report(command, environment, listed, *clash)
            return


def _limits(pin: Requirement, listed: InstallList) -> tuple[Dependency, ...]:
    if recorded := limits_of(pin.name, pin.exact_version or ""):
        return recorded
    numpy = numpy_limit_of(pin, listed)
    return (Dependency(numpy),) if numpy.versions else ()


def numpy_limit_of(wanted: Requirement, listed: InstallList) -> Requirement:
    build = _newest_build(wanted, listed)
    return Requirement("numpy", build.numpy_limit if build else "")


def _newest_build(wanted: Requirement, listed: InstallList) -> Build | None:
    builds = listed.catalog.packages.builds(wanted.name, listed.platform)
    return next((each for each in builds if wanted.allows(each.version, each.variant)), None)


def _clashes(wishes: list[_Wish]) -> list[tuple[_Wish, _Wish]]:
    clashes = []
    for first, second in combinations(wishes, 2):
        are_of_two = first.pin != second.pin
        if are_of_two and not bounds_overlap(first.requirement.versions, second.requirement.versions):
            clashes.append((first, second))
    return clashes


def _possible_pythons(pins: list[Requirement], listed: InstallList) -> list[Version]:
    builds = [build for pin in pins if (build := _newest_build(pin, listed))]
    return pythons_for(builds) or pythons_for(())


def _clash_on(python: Version, clashes: list[tuple[_Wish, _Wish]]) -> tuple[_Wish, _Wish] | None:
    for clash in clashes:
        if all(release_matches(dotted(python[:2]), wish.pythons) for wish in clash):
            return clash
    return None


def _report(
    command: Command, environment: Environment, listed: InstallList, first: _Wish, second: _Wish
) -> None:
    """The user's own line, if one is among them, is `first`."""
    if first.pin:
        other = f"{first.pin} requires {first.requirement}"
        remedy = f"Change the pin of {first.pin.name}, or the other one, or leave one of them open."
    else:
        other = f"the same install asks for {first.requirement}"
        remedy = f"Ask for '{second.requirement}'."
    what = f"{second.pin} requires {second.requirement}, and {other}: ResolutionImpossible."
    is_strict = not environment.python or environment.python >= _HAS_STRICT_PIP
    may_be_a_freeze = listed.may_be_a_freeze(command.machine.is_building)
    is_sure = is_strict and not may_be_a_freeze and command.surely_counts
    command.machine.omissions.fault(what, remedy, (first.pin or first.requirement).origin, is_sure=is_sure)
