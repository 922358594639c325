"""How well-known publishers make their images: a base, some system packages and one package on top.

The data is notes/recipes.json, whose fields docs/catalog.md describes.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from imagegen.catalog.catalog import Catalog
from imagegen.catalog.images import is_repository
from imagegen.catalog.libraries import in_force
from imagegen.model.findings import Json
from imagegen.model.package import SystemPackage
from imagegen.model.references import Reference
from imagegen.model.versions import parse_release

_NUMBER = r"[0-9]{1,4}(?:\.[0-9]{1,4}){0,3}"
# What a tag may state. The groups of one that is written without its dots are joined with them.
_PLACEHOLDERS = {
    "release": rf"({_NUMBER}(?:\.post[0-9])?)",
    "release_digits": r"([0-9])([0-9]{1,2})([0-9])",
    "cuda": r"([0-9]{1,2}\.[0-9](?:\.[0-9])?)",
    "cuda_digits": r"(1[0-9])([0-9])([0-9])?",
    "python": r"(3\.[0-9]{1,2})",
    "python_digits": r"(3)([0-9]{1,2})",
    "os": r"((?:ubuntu|debian)[0-9][0-9.]*[0-9]|[a-z]+)",
    "os_digits": r"(ubuntu[0-9]{2})(04)",
}


class Recipe(NamedTuple):
    # A tag that moves, and the one that it stood for when it was last seen. No other field is then set.
    same_as: str = ""
    # A tag that moves, and has no fixed twin.
    moves: bool = False
    # An operating system, `cuda:` with a tag of nvidia/cuda, or `ngc:` with a month.
    base: str = ""
    platforms: str = "amd64"
    python: str = ""
    apt: str = ""
    conda: bool = False
    # NAME==VERSION, or only a name. It is a wheel of the catalog unless the next three say how it was built.
    package: str = ""
    targets: str = ""
    min_sm: int = 0
    cpu_only: bool = False
    # The CUDA of the package, where that is not the base's or PyPI's.
    cuda: str = ""
    # The oldest driver branch that its makers support, where CUDA itself would take an older one.
    min_driver: int = 0
    # What was recalled or inferred, in words for the user.
    unverified: str = ""
    # Its system or its libraries are from memory, which an answer says only where it rests on them.
    recalled: bool = False

    @property
    def system_packages(self) -> list[SystemPackage]:
        words = (word.partition("=") for word in self.apt.split())
        return [SystemPackage(name, version or None) for name, _, version in words]


@lru_cache(maxsize=256)
def recipe_of(reference: Reference, catalog: Catalog) -> Recipe | None:
    """The first row that matches the tag decides."""
    for names, record in catalog.section("notes/recipes").items():
        if not any(is_repository(reference, name) for name in names.split()):
            continue
        for row in record["tags"]:
            stated = _stated_in(reference.tag or "latest", row["tag"], catalog)
            if stated is not None:
                return _filled_in(record.get("all", {}) | row, stated)
    return None


def _stated_in(tag: str, pattern: str, catalog: Catalog) -> dict[str, str] | None:
    """What a tag states, by placeholder. None where it does not have that pattern."""
    expression = re.sub(r"\{(\w+)\}", lambda name: f"(?P<{name[1]}>{_PLACEHOLDERS[name[1]]})", pattern)
    match = re.fullmatch(expression, tag)
    if not match:
        return None
    stated = {}
    for name, text in match.groupdict().items():
        parts = re.fullmatch(_PLACEHOLDERS.get(name, "(.*)"), text or "")
        stated[name.removesuffix("_digits")] = ".".join(filter(None, parts.groups())) if parts else ""
    if "os" in stated:
        bases = catalog.section("notes/bases")
        stated["os"] = bases["code_names"].get(stated["os"], stated["os"])
        if stated["os"] not in bases["glibc"]:
            return None
    return stated


def _filled_in(row: Json, stated: dict[str, str]) -> Recipe | None:
    """Each step of `since` amends the one before it. A release before the first, or at a null, is unknown."""
    if "same_as" in row:
        return Recipe(row["same_as"])
    fields = {name: value for name, value in row.items() if name not in ("tag", "since")}
    if "since" in row:
        release = parse_release(stated["release"])
        if in_force(row["since"], release) is None:
            return None
        for since, changes in row["since"].items():
            if changes and parse_release(since) <= release:
                fields |= changes
    for name, value in fields.items():
        if isinstance(value, str):
            fields[name] = value.format_map(stated)
    return Recipe(**fields)
