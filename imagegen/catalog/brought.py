"""What a well-known package may bring along."""

from collections import Counter
from collections.abc import Iterable
from functools import cache

from imagegen.catalog.storage import read_section
from imagegen.model.requirement import Requirement

# Stands for what a package brings whose metadata is not on record.
UNREAD = "?"
# After a name, it stands for what only the package's older releases need.
OLDER = "<"
_FEW_USERS = 3


def entries_for(requirement: Requirement) -> list[str]:
    entries = [requirement.name, *(f"{requirement.name}[{extra}]" for extra in sorted(requirement.extras))]
    return [*entries, requirement.name + OLDER] if requirement.has_upper_bound else entries


@cache
def _needs() -> dict[str, str]:
    return read_section("packages/brought")


def may_bring(requirements: Iterable[Requirement], in_any_release: bool = True) -> set[str]:
    """Themselves too. Of the others, only those on the way to a module that imagegen knows are on record.

    Without `in_any_release`, a package that nothing holds back is taken at its newest.
    """
    waiting = [entry for each in requirements for entry in entries_for(each)]
    found = set(waiting)
    for entry in waiting:
        needs = _needs().get(entry, "" if entry.endswith(OLDER) else UNREAD).split()
        if in_any_release:
            needs += _needs().get(entry + OLDER, "").split()
        new = set(needs) - found
        found |= new
        waiting += new
    return {entry for entry in found if not entry.endswith(OLDER)}


def is_seldom_brought(name: str) -> bool:
    """So few of the packages on record need it that an unknown one will hardly do so."""
    return _user_counts()[name] <= _FEW_USERS


@cache
def _user_counts() -> Counter[str]:
    return Counter(" ".join(_needs().values()).split())
