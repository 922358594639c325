"""One install whose pins need releases of a package that exclude each other."""

from itertools import combinations
from typing import NamedTuple

from imagegen.catalog.limits import limits_of
from imagegen.model.build import Build, Dependency, pythons_for
from imagegen.model.origin import Origin
from imagegen.model.requirement import Requirement
from imagegen.model.versions import Version, bounds_overlap, dotted, release_matches
from imagegen.read.projects.install_list import InstallList


class Conflict(NamedTuple):
    what: str
    remedy: str
    origin: Origin | None


class _Wish(NamedTuple):
    requirement: Requirement
    # The pin whose metadata says so. None for a line of the user's.
    pin: Requirement | None = None
    pythons: str = ""


def double_pin(lines: list[Requirement]) -> Conflict | None:
    """It happens where one list includes another, and means to override a line of it."""
    pins = {each.name: each for each in reversed(lines) if each.exact_version}
    for other in lines:
        pin = pins.get(other.name)
        if pin and not other._replace(variant=None).allows(pin.exact_version or ""):
            what = f"One install asks for both {pin} ({pin.origin}) and {other}: ResolutionImpossible."
            return Conflict(what, f"Keep one line for {pin.name}.", other.origin)
    return None


def find_conflict(lines: list[Requirement], listed: InstallList, python: Version | None) -> Conflict | None:
    """Between what one pin needs, and another line or what that needs."""
    if len(lines) < 2 and not listed.constraints:
        return None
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
        pythons = [python] if python else _possible_pythons(pins, listed)
        on_each_python = [_clash_on(each, clashes) for each in pythons]
        if None not in on_each_python and (clash := on_each_python[0]):
            return _in_words(*clash)
    return None


def _limits(pin: Requirement, listed: InstallList) -> tuple[Dependency, ...]:
    if recorded := limits_of(pin.name, pin.exact_version or ""):
        return recorded
    numpy = numpy_limit_of(pin, listed)
    return (Dependency(numpy),) if numpy.versions else ()


def numpy_limit_of(wanted: Requirement, listed: InstallList) -> Requirement:
    recorded = (each.requirement for each in limits_of(wanted.name, wanted.exact_version or ""))
    build = _newest_build(wanted, listed)
    if not build and (limits := [each for each in recorded if each.name == "numpy"]):
        return limits[-1]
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


def _in_words(first: _Wish, second: _Wish) -> Conflict:
    """The user's own line, if one is among them, is `first`."""
    if first.pin:
        other = f"{first.pin} requires {first.requirement}"
        remedy = f"Change the pin of {first.pin.name}, or the other one, or leave one of them open."
    else:
        other = f"the same install asks for {first.requirement}"
        remedy = f"Ask for '{second.requirement}'."
    what = f"{second.pin} requires {second.requirement}, and {other}: ResolutionImpossible."
    return Conflict(what, remedy, (first.pin or first.requirement).origin)
