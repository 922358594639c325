"""Record the keyword arguments that a package's functions and classes have stopped taking."""

import argparse
from collections.abc import Iterator

from imagegen.catalog.keywords import FOLDER, SETTINGS, keyword_removal
from imagegen.catalog.storage import format_section
from imagegen.files.text import write_atomically
from imagegen.model.findings import Json
from imagegen.read.code.modules import PACKAGES
from tools.updaters.options import add_index_options
from tools.updaters.packages.index import Release
from tools.updaters.removed.series import first_of_each_series, row_for
from tools.updaters.removed.signatures import Signature, Signatures
from tools.updaters.removed.sources import sources_in


def _signatures_of(release: Release, module: str) -> dict[str, Signature]:
    with sources_in(release.files_for("amd64")[0], module) as sources:
        return Signatures(sources).below(module)


def _dropped(releases: list[Release], module: str) -> dict[tuple[str, str], int]:
    """For what is called and its keyword, the number of the release from which all refuse it."""
    seen: set[tuple[str, str]] = set()
    gone_since: dict[tuple[str, str], int] = {}
    for number, release in enumerate(releases):
        signatures = _signatures_of(release, module)
        for called, keyword in seen:
            if called in signatures and signatures[called].refuses(keyword):
                gone_since.setdefault((called, keyword), number)
            else:
                gone_since.pop((called, keyword), None)
        seen |= {(called, keyword) for called, each in signatures.items() for keyword in each.names}
    return gone_since


def _without_inherited(gone_since: dict[tuple[str, str], int], index_url: str) -> dict[tuple[str, str], int]:
    """trl's settings repeat some fields of their base in transformers, and still take them when they stop."""
    newest = first_of_each_series(index_url, "transformers")[-1]
    inherited = _signatures_of(newest, "transformers")[SETTINGS].names
    own = {}
    for (called, keyword), number in gone_since.items():
        if not (called.endswith("Config") and (keyword in inherited or keyword_removal(SETTINGS, keyword))):
            own[called, keyword] = number
    return own


def _entries(pairs: list[tuple[str, str]], module: str) -> Iterator[str]:
    """Such as `Trainer(gpus,tpu_cores)`."""
    keywords: dict[str, list[str]] = {}
    for called, keyword in sorted(pairs):
        keywords.setdefault(called.removeprefix(f"{module}."), []).append(keyword)
    for called, names in keywords.items():
        yield f"{called}({','.join(names)})"


def section_for(index_url: str, module: str) -> Json:
    """By the release from which they are gone."""
    releases = first_of_each_series(index_url, PACKAGES.get(module, module))
    gone_since = _dropped(releases, module)
    if module == "trl":
        gone_since = _without_inherited(gone_since, index_url)
    rows = {}
    for number in sorted(set(gone_since.values())):
        gone = [each for each, since in gone_since.items() if since == number]
        rows[releases[number].version.public] = row_for(releases[number], _entries(gone, module))
    return rows


def main(words: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m tools.updaters.removed.keywords", description=__doc__)
    parser.add_argument("modules", nargs="*", metavar="MODULE", help="modules to add; by default, all again")
    add_index_options(parser)
    arguments = parser.parse_args(words)
    folder = arguments.data / FOLDER
    for module in arguments.modules or sorted(path.stem for path in folder.glob("*.json")):
        write_atomically(folder / f"{module}.json", format_section(section_for(arguments.index_url, module)))


if __name__ == "__main__":
    main()
