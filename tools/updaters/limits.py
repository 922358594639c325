"""Record which releases of other packages the widely pinned ones accept, so that `check` sees conflicts."""

import argparse
from collections.abc import Container
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from imagegen.catalog.package_dependencies import KEY, format_dependencies
from imagegen.catalog.storage import format_section
from imagegen.files.text import write_atomically
from imagegen.read.wheels.markers import all_dependencies
from imagegen.read.wheels.outline import read_metadata
from tools.updaters.options import add_index_options
from tools.updaters.packages.index import Release, list_releases
from tools.updaters.packages.wanted import WANTED, read_wanted

_SINCE = "2019"
_REQUESTS_AT_ONCE = 8
# These differ among the builds of one release, and only PyPI's is read.
_OF_ONE_BUILD = ("cuda-", "nvidia-", "triton")


def limits_by_releases(index_url: str, name: str, left_out: Container[str]) -> dict[str, str]:
    """Releases with the same limits share a key. One that has only source may compute its own."""
    releases = []
    for release in list_releases(index_url, name):
        has_wheel = any(file.runs_on("amd64") for file in release.files)
        if has_wheel and release.published >= _SINCE and not release.version.is_prerelease:
            releases.append(release)
    with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as pool:
        texts = list(pool.map(partial(_limits, left_out), releases))
    versions: dict[str, list[str]] = {}
    for release, text in zip(releases, texts, strict=True):
        versions.setdefault(text, []).append(release.version.public)
    return {" ".join(each): text for text, each in versions.items()}


def _limits(left_out: Container[str], release: Release) -> str:
    """Only what the wheels for the oldest and the newest Python agree on."""
    wheels = sorted(release.files_for("amd64"), key=lambda wheel: wheel.pythons[0] or ())
    oldest, newest = (
        all_dependencies(read_metadata(wheel).requirements, "amd64") for wheel in (wheels[0], wheels[-1])
    )
    limits = []
    for dependency in oldest:
        wanted = dependency.requirement
        if wanted.name in left_out or wanted.name.startswith(_OF_ONE_BUILD):
            continue
        if dependency in newest and wanted.versions and not dependency.extra:
            limits.append(dependency._replace(requirement=wanted._replace(extras=frozenset())))
    return format_dependencies(limits).get(KEY, "")


def main(words: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m tools.updaters.limits", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="packages to add; by default, all again")
    add_index_options(parser)
    arguments = parser.parse_args(words)
    folder = arguments.data / "packages/limits"
    measured = read_wanted(WANTED)
    # Between measured packages, the catalog has the dependencies already.
    followed = {name for name, each in measured.items() if each.depth != "pins-only"}
    for name in arguments.names or sorted(path.stem for path in folder.glob("*.json")):
        limits = limits_by_releases(arguments.index_url, name, followed if name in measured else ())
        write_atomically(folder / f"{name}.json", format_section(limits))


if __name__ == "__main__":
    main()
