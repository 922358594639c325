"""The modules and names that a package once had, and that all its later releases lack."""

from functools import cache
from typing import NamedTuple

from imagegen.catalog.storage import read_section, sections_in
from imagegen.model.versions import Version, parse_version


class Removal(NamedTuple):
    name: str
    # The first release without it, and the oldest Python that this installs on.
    release: str
    python: Version


@cache
def _removals(module: str) -> dict[str, Removal]:
    if module not in sections_in("packages/removed"):
        return {}
    removals = {}
    for release, row in read_section(f"packages/removed/{module}").items():
        python = parse_version(row["python"])
        for name in row["names"].split():
            removals[name] = Removal(f"{module}.{name}", release, python)
    return removals


def removal_of(dotted_name: str) -> Removal | None:
    """Of the name itself, or of a module above it."""
    module, *parts = dotted_name.split(".")
    for count in range(len(parts), 0, -1):
        if removal := _removals(module).get(".".join(parts[:count])):
            return removal
    return None
