"""The options that the updaters which read a package index share."""

import argparse
from pathlib import Path

from imagegen.catalog.storage import DATA
from tools.updaters.packages.index import PYPI


def add_index_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--index-url", default=PYPI)
    parser.add_argument("--data", type=Path, default=DATA, help="the catalog's folder")
