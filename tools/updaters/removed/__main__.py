"""Read the first release of each series, and keep what every later one lacks."""

import argparse

from imagegen.catalog.storage import format_section
from imagegen.files.text import write_atomically
from imagegen.model.findings import Json
from imagegen.read.code.modules import PACKAGES
from tools.updaters.options import add_index_options
from tools.updaters.removed.names import Names
from tools.updaters.removed.series import first_of_each_series, row_for
from tools.updaters.removed.sources import sources_in


def removed_names(index_url: str, name: str, module: str) -> Json:
    """By the release from which they are gone."""
    seen: set[str] = set()
    modules: set[str] = set()
    gone_since: dict[str, int] = {}
    releases = first_of_each_series(index_url, name)
    for number, release in enumerate(releases):
        with sources_in(release.files_for("amd64")[0], module) as sources:
            names = Names(sources)
            absent = [each for each in seen if not names.may_have(each, was_module=each in modules)]
            gone_since = {each: gone_since.get(each, number) for each in absent}
            modules |= names.modules
            seen |= names.sure()
    rows = {}
    for number, release in enumerate(releases):
        gone = [each for each, since in gone_since.items() if since == number]
        topmost = [each for each in gone if gone_since.get(each.rpartition(".")[0], number + 1) > number]
        if topmost:
            rows[release.version.public] = row_for(release, (each.partition(".")[2] for each in topmost))
    return rows


def main(words: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m tools.updaters.removed", description=__doc__)
    parser.add_argument("modules", nargs="*", metavar="MODULE", help="modules to add; by default, all again")
    add_index_options(parser)
    arguments = parser.parse_args(words)
    folder = arguments.data / "packages/removed"
    for module in arguments.modules or sorted(path.stem for path in folder.glob("*.json")):
        rows = removed_names(arguments.index_url, PACKAGES.get(module, module), module)
        write_atomically(folder / f"{module}.json", format_section(rows))


if __name__ == "__main__":
    main()
