"""Measure the packages in wanted.txt, and write them to the catalog.

With no name, every package is brought up to date. A run that was stopped goes on where it left off.
"""

import argparse
import sys
from pathlib import Path

from imagegen.model.errors import ImagegenError
from tools.updaters import storage
from tools.updaters.options import add_index_options
from tools.updaters.packages.update import Updater
from tools.updaters.packages.wanted import WANTED, read_wanted


def main(words: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser("python -m tools.updaters.packages", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME")
    parser.add_argument("--again", action="store_true", help="judge binaries afresh, after a change of roles")
    add_index_options(parser)
    parser.add_argument("--wanted", type=Path, default=WANTED, help="the list of packages")
    arguments = parser.parse_args(words)
    wanted = read_wanted(arguments.wanted)
    if unlisted := [name for name in arguments.names if name not in wanted]:
        parser.error(f"add {unlisted[0]} to {arguments.wanted} first")
    updater = Updater(arguments.data / "packages", arguments.index_url, wanted, arguments.again)
    failed = False
    for name in arguments.names or wanted:
        try:
            if updater.update(name):
                storage.move_date(arguments.data)
                print(f"updated {name}", flush=True)
        except ImagegenError as error:
            print(f"{name}: {error}", file=sys.stderr)
            failed = True
    updater.update_providers()
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
