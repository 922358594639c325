"""The releases that are read, and what is recorded of the one that removes something."""

from collections.abc import Iterable

from imagegen.files.text import MEGABYTE
from imagegen.model.findings import Json
from imagegen.model.versions import dotted
from imagegen.read.wheels.markers import python_limits
from imagegen.read.wheels.outline import read_metadata
from tools.updaters.packages.index import Release, list_releases

_SINCE = "2019"
_LARGEST_SOURCE = MEGABYTE


def first_of_each_series(index_url: str, name: str) -> list[Release]:
    """And the newest of all."""
    usable = []
    for release in list_releases(index_url, name):
        is_readable = any(
            file.is_wheel or file.size <= _LARGEST_SOURCE for file in release.files_for("amd64")
        )
        is_final = not release.yanked and not release.version.is_prerelease
        if is_readable and is_final and release.published >= _SINCE:
            usable.append(release)
    firsts = {each.version.release[:2]: each for each in reversed(usable)}
    return [each for each in usable if each is firsts[each.version.release[:2]] or each is usable[-1]]


def row_for(release: Release, names: Iterable[str]) -> Json:
    oldest, _ = python_limits(read_metadata(release.files_for("amd64")[0]).requires_python)
    return {"python": dotted(oldest or (3,)), "names": " ".join(sorted(names))}
