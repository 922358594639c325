"""From 2.6, torch loads only weights unless it is told otherwise, and older libraries do not tell it."""

import re
from collections.abc import Iterator

from imagegen.model.stack import Stack
from imagegen.model.steps import RiskyStep
from imagegen.model.versions import release_matches
from imagegen.read.code.loading import Loading
from imagegen.read.installers.stops.signs import LOADS_WHOLE_CHECKPOINTS
from imagegen.read.machine.machine import Machine
from imagegen.read.machine.releases import Releases

_FIRST_THAT_REFUSES = (2, 6)
_SWITCH = "TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD"
_LIGHTNINGS = ("lightning", "pytorch-lightning")


def checkpoint_faults(loading: Loading, machine: Machine, stack: Stack) -> Iterator[RiskyStep]:
    torch = stack.package("torch")
    if not torch or not torch.version or torch.release < _FIRST_THAT_REFUSES:
        return
    text = loading.all_text
    is_told = _SWITCH in machine.variable_origins or LOADS_WHOLE_CHECKPOINTS in machine.signs
    if is_told or re.search(LOADS_WHOLE_CHECKPOINTS, text):
        return
    for row in machine.catalog.section("notes/checkpoints")["rows"]:
        package = stack.package(row["package"])
        if not package or not package.version or not release_matches(package.version, row["releases"]):
            continue
        if not re.search(row["sign"], text):
            continue
        beside = f"torch {torch.version}"
        if first := row.get("with_lightning"):
            if not _has_lightning(first, machine, stack):
                continue
            beside += f" and Lightning {first} or later"
        what = f"{package} cannot load its models beside {beside}: Weights only load failed."
        yield RiskyStep(what, row["remedy"], package.origin, matters=False)


def _has_lightning(first: str, machine: Machine, stack: Stack) -> bool:
    releases = Releases(machine, stack)
    known = [each.exact_version or "" for each in map(releases.known, _LIGHTNINGS) if each]
    return bool(known) and all(release_matches(each, f">={first}") for each in known)
