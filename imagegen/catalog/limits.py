"""Which releases of other packages a pinned one accepts, by its metadata."""

from functools import cache

from imagegen.catalog.package_dependencies import parse_dependencies
from imagegen.catalog.storage import read_section, sections_in
from imagegen.model.build import Dependency
from imagegen.model.requirement import Requirement
from imagegen.model.versions import parse_release, release_matches


@cache
def limits_of(name: str, version: str) -> tuple[Dependency, ...]:
    """Empty for a package or a release that is not on record."""
    limits = _recorded(name, version)
    return parse_dependencies(limits) if limits else ()


def has_limits_on_record(name: str, version: str) -> bool:
    """Also where the record says that it has none."""
    return _recorded(name, version) is not None


@cache
def _recorded(name: str, version: str) -> str | None:
    if name not in sections_in("packages/limits"):
        return None
    rows = read_section(f"packages/limits/{name}")
    major = version.partition(".")[0]
    for releases, limits in rows.items():
        candidates = (each for each in releases.split() if each.startswith(major))
        if parse_release(version) in map(parse_release, candidates):
            return str(limits)
    return None


def limits_on_python(name: str, version: str, python: str) -> list[Requirement]:
    """Those whose markers hold for a Python such as `3.11`."""
    return [each.requirement for each in limits_of(name, version) if release_matches(python, each.pythons)]
