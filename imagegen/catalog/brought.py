"""What a well-known package may bring along, in any of its releases."""

from collections.abc import Iterable
from functools import cache

from imagegen.catalog.storage import read_section
from imagegen.model.requirement import Requirement

# Stands for what a package brings whose metadata is not on record.
UNREAD = "?"


def with_extras(requirement: Requirement) -> list[str]:
    return [requirement.name, *(f"{requirement.name}[{extra}]" for extra in sorted(requirement.extras))]


@cache
def _needs() -> dict[str, str]:
    return read_section("packages/brought")


def may_bring(requirements: Iterable[Requirement]) -> set[str]:
    """Themselves too. Of the others, only those on the way to a module that imagegen knows are on record."""
    waiting = [name for each in requirements for name in with_extras(each)]
    found = set(waiting)
    for name in waiting:
        new = set(_needs().get(name, UNREAD).split()) - found
        found |= new
        waiting += new
    return found
