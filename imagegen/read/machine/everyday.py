"""Widely used packages that hold no GPU code, and bring none with a plain install."""

from functools import cache

from imagegen.catalog.storage import DATA


@cache
def _names() -> frozenset[str]:
    return frozenset((DATA / "everyday.txt").read_text().split())


def is_everyday(name: str) -> bool:
    return name in _names()
