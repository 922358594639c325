"""Record when each series of the fast-moving packages came out, for `init` to bound an older project's."""

import argparse
import json
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from imagegen.catalog.storage import format_section
from imagegen.files.text import write_atomically
from imagegen.matrix.scaffold.dating import EARLIEST_MONTH
from tools.updaters.options import add_index_options
from tools.updaters.packages.index import list_releases


def first_series(index_url: str, name: str) -> dict[str, str]:
    """By month, the lowest series that began in it. Of the earliest months, only the last is kept."""
    months: dict[tuple[int, int], str] = {}
    for release in list_releases(index_url, name):
        if not release.yanked and not release.version.is_prerelease:
            months.setdefault((release.version.major, release.version.minor), release.published[:7])
    by_month: dict[str, str] = {}
    for (major, minor), month in reversed(months.items()):
        # One that was uploaded after a later series says nothing of its time.
        if month and month <= min(by_month, default=month):
            by_month[month] = f"{major}.{minor}"
    start = max((month for month in by_month if month <= EARLIEST_MONTH), default="")
    return {month: series for month, series in sorted(by_month.items()) if month >= start}


def main(words: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m tools.updaters.timeline", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="packages to add")
    add_index_options(parser)
    arguments = parser.parse_args(words)
    path = arguments.data / "packages/timeline.json"
    names = sorted({*json.loads(path.read_text()), *arguments.names})
    with ThreadPoolExecutor(6) as pool:
        timelines = pool.map(partial(first_series, arguments.index_url), names)
    write_atomically(path, format_section(dict(zip(names, timelines, strict=True))))


if __name__ == "__main__":
    main()
