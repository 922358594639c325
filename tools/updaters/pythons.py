"""Record the releases of widely pinned packages and their Pythons, so that `check` sees a pin that stops."""

import argparse
import json
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from imagegen.catalog.pythons import SECTION, Pythons
from imagegen.catalog.storage import format_section
from imagegen.files.text import write_atomically
from imagegen.read.wheels.markers import python_limits
from tools.updaters.options import add_index_options
from tools.updaters.packages.index import Release, list_releases

_SINCE = "2016"
_REQUESTS_AT_ONCE = 16
# From 3.5, which Ubuntu 16.04 has.
_PYTHONS = tuple((3, minor) for minor in range(5, 30))


def releases_by_pythons(index_url: str, name: str) -> dict[str, str]:
    """Withdrawn releases too, since a pin still gets them. No release between two others is left out."""
    published = list_releases(index_url, name, archives=(".tar.gz", ".zip"))
    final = [each for each in published if not each.version.is_prerelease]
    first = next((place for place, each in enumerate(final) if each.published >= _SINCE), len(final))
    rows: dict[str, list[str]] = {}
    for release in final[first:]:
        rows.setdefault(str(_pythons_of(release)), []).append(release.version.public)
    return {pythons: " ".join(releases) for pythons, releases in rows.items()}


def _pythons_of(release: Release) -> Pythons:
    oldest, newest = python_limits(release.requires_python, _PYTHONS)
    ranges = [file.pythons for file in release.files if file.runs_on("amd64")]
    if not ranges and all(file.is_wheel for file in release.files):
        # It is only for other systems, and must not seem to suit every Python.
        ranges = [file.pythons for file in release.files if file.pythons[1]]
    is_for_any = not ranges or any(newest is None for _, newest in ranges)
    last_wheel = None if is_for_any else max(newest or () for _, newest in ranges)
    if all(file.is_wheel for file in release.files) and last_wheel:
        return Pythons(oldest, min(last_wheel, newest or last_wheel))
    return Pythons(oldest, newest, last_wheel)


def main(words: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m tools.updaters.pythons", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="packages to add; by default, all again")
    add_index_options(parser)
    arguments = parser.parse_args(words)
    path = arguments.data / f"{SECTION}.json"
    section = json.loads(path.read_text())
    names = arguments.names or list(section)
    with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as pool:
        section |= zip(names, pool.map(partial(releases_by_pythons, arguments.index_url), names), strict=True)
    write_atomically(path, format_section(dict(sorted(section.items()))))


if __name__ == "__main__":
    main()
