"""An import, a keyword or a use that its package has removed by the release that would be installed."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from imagegen.catalog.brought import may_bring
from imagegen.catalog.keywords import keyword_removal
from imagegen.catalog.removed import Removal, removal_of
from imagegen.model.origin import Origin
from imagegen.model.requirement import Requirement
from imagegen.model.stack import Stack
from imagegen.model.steps import RiskyStep
from imagegen.model.versions import parse_release, parse_version
from imagegen.read.code.call_rows import first_call
from imagegen.read.code.loading import Loading
from imagegen.read.code.modules import PACKAGES
from imagegen.read.machine.limits import PastLimit
from imagegen.read.machine.machine import Machine
from imagegen.read.machine.releases import Releases

# A fork, or a named revision, may be of any age.
_MAKERS_NEWEST = re.compile(r"git\+https://github\.com/huggingface/[\w.-]+(@main)?(#.*)?")


class StaleUse(NamedTuple):
    package: str
    removal: Removal
    origin: Origin


def stale_imports(uses: Sequence[StaleUse], machine: Machine, stack: Stack) -> Iterator[RiskyStep]:
    releases = Releases(machine, stack)
    for name, removal, origin in uses:
        if url := machine.from_source.get(name):
            is_gone, why = bool(_MAKERS_NEWEST.fullmatch(url)), "its newest source is installed"
        else:
            pinned = releases.pinned(name)
            is_gone = releases.reaches(name, removal.release, removal.python)
            why = f"{pinned} is installed" if pinned else "no line holds it back"
        if is_gone:
            effect = "This call fails." if removal.name.endswith("=)") else "The program stops here."
            what = f"{removal.name} is gone since {name} {removal.release}, and {why}. {effect}"
            remedy = f"Ask for '{name}<{removal.release}', or change this line."
            yield RiskyStep(what, remedy, origin, matters=False)


def code_limits(uses: Sequence[StaleUse], stack: Stack) -> Iterator[Requirement]:
    """What a remedy must keep to. A pin that is past its limit already has a warning."""
    for name, removal, origin in uses:
        limit, package = Requirement(name, f"<{removal.release}", origin=origin), stack.package(name)
        if package and package.version and (package.unpinned or limit.allows(package.version)):
            yield limit


def stale_uses(loading: Loading, machine: Machine) -> Iterator[StaleUse]:
    """For each package, the name that was removed first, so that one bound mends them all."""
    found: dict[str, list[tuple[Removal, Origin]]] = {}
    for removal, origin in _removals_used(loading, machine):
        top, below, *_ = removal.name.split(".")
        package = PACKAGES.get(top) or PACKAGES.get(f"{top}.{below}", top)
        found.setdefault(_opencv_in(machine) if top == "cv2" else package, []).append((removal, origin))
    for row in machine.catalog.section("notes/changed_uses")["calls"]:
        if call := first_call(row, loading, in_any_branch=True):
            removal = Removal(row["name"], row["from"], parse_version(row["python"]))
            found.setdefault(row["of"], []).append((removal, call[1]))
    for name, removals in found.items():
        removal, origin = min(removals, key=lambda each: parse_release(each[0].release))
        yield StaleUse(name, removal, origin)


def _opencv_in(machine: Machine) -> str:
    """Empty for the builds with further modules, to which some names have moved."""
    installed = machine.asked_for | may_bring(machine.requested_with_dependencies, in_any_release=False)
    builds = sorted(name for name in installed if name.startswith("opencv-"))
    return builds[0] if builds and "contrib" not in builds[0] else ""


def _removals_used(loading: Loading, machine: Machine) -> Iterator[tuple[Removal, Origin]]:
    for each in (*loading.from_outside, *loading.names_used):
        removal = removal_of(each.name)
        if removal and not _is_put_back(removal, loading):
            yield removal, each.origin
    # Unsloth replaces the trainers with its own, which take the old keywords.
    has_unsloth = _may_use_unsloth(loading, machine)
    without_unsloth = _places_run_without_unsloth(machine) if has_unsloth else set()
    for called, keyword, origin in loading.keywords:
        if has_unsloth and called.startswith(("transformers.", "trl.")) and origin not in without_unsloth:
            continue
        removal = keyword_removal(called, keyword)
        if removal and not _is_replaced(called, loading):
            yield removal, origin


def _places_run_without_unsloth(machine: Machine) -> set[Origin]:
    """One program's import of it does nothing for another program."""
    places: set[Origin] = set()
    with suppress(PastLimit):
        for script in machine.scripts:
            program = Loading(machine.files, [script])
            if not _may_use_unsloth(program, machine):
                places.update(origin for _, _, origin in program.keywords)
    return places


def _may_use_unsloth(loading: Loading, machine: Machine) -> bool:
    """An import of it in a branch counts only where it is installed."""
    if any(each.top == "unsloth" for each in loading.from_outside):
        return True
    return "unsloth" in (*machine.asked_for, *machine.from_source) and "unsloth" in loading.all_text


def _is_replaced(called: str, loading: Loading) -> bool:
    name = called.rpartition(".")[2]
    return any(f".{name} = " in text or f"{name}.__init__ = " in text for text in loading.texts)


def _is_put_back(removal: Removal, loading: Loading) -> bool:
    """Programs often mend a library before they import from it."""
    name = removal.name.rpartition(".")[2]
    return any("sys.modules[" in text or f".{name} = " in text for text in loading.texts)
