"""The modules and names that a package once had, and that all its later releases lack."""

from functools import cache
from typing import NamedTuple

from imagegen.catalog.storage import read_section, sections_in
from imagegen.model.findings import Json
from imagegen.model.versions import Version, parse_version

_FOLDER = "packages/removed"


class Removal(NamedTuple):
    name: str
    # The first release without it, and the oldest Python that this installs on.
    release: str
    python: Version


@cache
def _removals(module: str) -> dict[str, Removal]:
    """By their dotted names."""
    rows = [row for row in _seen_missing() if row["module"].partition(".")[0] == module]
    if module in sections_in(_FOLDER):
        from_source = read_section(f"{_FOLDER}/{module}")
        rows += [row | {"module": module, "from": release} for release, row in from_source.items()]
    removals = {}
    for row in rows:
        python = parse_version(row["python"])
        for name in row["names"].split():
            dotted_name = f"{row['module']}.{name}"
            removals[dotted_name] = Removal(dotted_name, row["from"], python)
    return removals


@cache
def _seen_missing() -> list[Json]:
    return list(read_section("notes/missing_names")["rows"])


@cache
def modules_with_removals() -> frozenset[str]:
    return sections_in(_FOLDER) | {row["module"].partition(".")[0] for row in _seen_missing()}


def removal_of(dotted_name: str) -> Removal | None:
    """Of the name itself, or of a module above it."""
    parts = dotted_name.split(".")
    for count in range(len(parts), 1, -1):
        if removal := _removals(parts[0]).get(".".join(parts[:count])):
            return removal
    return None
