"""Install and import the packages of wanted.txt. It needs Linux, Python 3.11 and 3.12, hours and 50 GB.

Only wheels are installed. For a dependency that has none, set UV_FIND_LINKS to a folder with one.
"""

import argparse
import os
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from imagegen.catalog.broken_imports import SECTION
from imagegen.model.findings import Json
from imagegen.model.versions import dotted, parse_version
from imagegen.read.wheels.markers import python_limits
from tools.updaters import storage
from tools.updaters.broken_imports.survey import Break, Wanted, breaks_of
from tools.updaters.broken_imports.trials import Trials
from tools.updaters.options import add_index_options
from tools.updaters.packages.index import usual_releases


def read_wanted() -> dict[str, Wanted]:
    wanted = {}
    for line in Path(__file__).with_name("wanted.txt").read_text().splitlines():
        if not line.startswith("#"):
            packages, _, statement = line.partition(": ")
            name, *companions = packages.split()
            wanted[name] = Wanted(name, statement or f"import {name.replace('-', '_')}", tuple(companions))
    return wanted


def row_for(found: Break, index_url: str) -> Json:
    package, first = found.cause
    later = [
        each for each in usual_releases(index_url, package) if each.version.release >= parse_version(first)
    ]
    python, _ = python_limits(later[0].requires_python)
    return {
        "oldest": found.oldest,
        "newest": found.newest,
        "beside": package,
        "from": first,
        "python": dotted(python or (3,)),
        # Without the path of the file, or Python's guess at what was meant.
        "error": re.split(r" \(|\. |: ", found.error)[0].rstrip("."),
    }


def main(words: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m tools.updaters.broken_imports", description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("names", nargs="*", metavar="NAME", help="by default, all")
    add_index_options(parser)
    arguments = parser.parse_args(words)
    wanted = read_wanted()
    trials = Trials(arguments.folder, arguments.index_url)

    def record_of(name: str) -> Json:
        breaks = breaks_of(wanted[name], usual_releases(arguments.index_url, name), trials)
        rows = [row_for(each, arguments.index_url) for each in breaks]
        return {"statement": wanted[name].statement, "rows": rows}

    names = arguments.names or list(wanted)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        records = dict(zip(names, pool.map(record_of, names), strict=True))
    records = storage.read(arguments.data, SECTION) | records
    storage.write(
        arguments.data, SECTION, {name: records[name] for name in sorted(records) if records[name]["rows"]}
    )


if __name__ == "__main__":
    main()
