"""An import of what its package has removed by the release that would be installed."""

import re
from collections.abc import Iterator

from imagegen.catalog.brought import may_bring
from imagegen.catalog.limits import limits_of
from imagegen.catalog.removed import Removal, removal_of
from imagegen.model.origin import Origin
from imagegen.model.stack import Stack
from imagegen.model.steps import RiskyStep
from imagegen.model.versions import bounds_overlap, parse_release, release_matches
from imagegen.read.code.loading import Loading
from imagegen.read.code.modules import PACKAGES
from imagegen.read.machine.machine import Machine

# A line that allows this has no upper bound.
_FAR_AHEAD = ">=9999"
# A fork, or a named revision, may be of any age.
_MAKERS_NEWEST = re.compile(r"git\+https://github\.com/huggingface/[\w.-]+(@main)?(#.*)?")


def stale_imports(loading: Loading, machine: Machine, stack: Stack) -> Iterator[RiskyStep]:
    """For each package, the one that was removed first, so that one bound mends them all."""
    found: dict[str, list[tuple[Removal, Origin]]] = {}
    for each in loading.from_outside:
        removal = removal_of(each.name)
        if removal and not _is_put_back(removal, loading):
            found.setdefault(PACKAGES.get(each.top, each.top), []).append((removal, each.origin))
    for name, removals in found.items():
        removal, origin = min(removals, key=lambda each: parse_release(each[0].release))
        if url := machine.from_source.get(name):
            is_gone, why = bool(_MAKERS_NEWEST.fullmatch(url)), "its newest source is installed"
        elif pins := _pins(name, machine, stack):
            is_gone, why = _all_lack(pins, removal), f"{pins[0]} is installed"
        else:
            is_gone, why = _newest_lacks(name, removal, machine, stack), "no line holds it back"
        if is_gone:
            what = f"{removal.name} is gone since {name} {removal.release}, and {why}: ImportError."
            remedy = f"Ask for '{name}<{removal.release}', or change this import."
            yield RiskyStep(what, remedy, origin, matters=False)


def _is_put_back(removal: Removal, loading: Loading) -> bool:
    """Programs often mend a library before they import from it."""
    name = removal.name.rpartition(".")[2]
    return any("sys.modules[" in text or f".{name} = " in text for text in loading.texts)


def _pins(name: str, machine: Machine, stack: Stack) -> list[str]:
    if stack.package(name):
        return [each.version for each in stack.packages if each.name == name and not each.unpinned]
    lines = [each for each in machine.requested if each.name == name and each.versions]
    return [version for each in lines[-1:] if (version := each.exact_version)]


def _all_lack(releases: list[str], removal: Removal) -> bool:
    return all(release_matches(each, f">={removal.release}") for each in releases)


def _newest_lacks(name: str, removal: Removal, machine: Machine, stack: Stack) -> bool:
    """Of those that the lines allow. Nothing is said where a release may be there already."""
    is_left_to_pip = machine.has_only_what_pip_installs and not machine.omissions.has_unread_steps
    if not is_left_to_pip or _may_be_held_back(name, machine, stack):
        return False
    if stack.package(name):
        return _all_lack([each.version for each in stack.packages if each.name == name], removal)
    if name not in may_bring(machine.requested) or (stack.python and stack.python < removal.python):
        return False
    limits = [limit.requirement for each in stack.packages for limit in limits_of(each.name, each.version)]
    bounds = ",".join(each.versions for each in (*machine.requested, *limits) if each.name == name)
    return bounds_overlap(bounds, f">={removal.release}")


def _may_be_held_back(name: str, machine: Machine, stack: Stack) -> bool:
    """By an older release of a package that needs it, and whose limits are not known."""
    for each in machine.requested:
        if each.name == name or bounds_overlap(each.versions, _FAR_AHEAD):
            continue
        package = stack.package(each.name)
        is_on_record = package and (stack.package(name) or limits_of(package.name, package.version))
        if not is_on_record and name in may_bring([each]):
            return True
    return False
