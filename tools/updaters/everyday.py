"""Find the widely used packages that hold no GPU code, and that bring none with a plain install.

Each package's newest release is read, with its dependencies. The catalog's list is read again, and FILEs
add names to it, one a line. A package that brings GPU code is printed, as it may belong in wanted.txt.
"""

import argparse
import re
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from textwrap import fill
from typing import NamedTuple

from packaging.utils import canonicalize_name

from imagegen.catalog.catalog import load_catalog
from imagegen.catalog.packages import Packages
from imagegen.files.text import MEGABYTE, write_atomically
from imagegen.model.errors import ImagegenError
from imagegen.model.requirement import Requirement
from imagegen.read.wheels.archive import open_wheel, source_files
from imagegen.read.wheels.download import Download
from imagegen.read.wheels.markers import dependencies_among
from imagegen.read.wheels.outline import read_metadata
from tools.updaters.options import add_index_options
from tools.updaters.packages.index import usual_releases

_LARGEST_SOURCE = 20 * MEGABYTE
_GPU_BINARY = re.compile(r"(?i)\.(cubin|fatbin)$|(?<![a-z])(lib)?(cuda|cudnn|cublas)[^/]*\.so")
_ANY_NAME = re.compile(r"[\w.-]+")


class Outline(NamedTuple):
    holds_gpu_code: bool
    requirements: list[str]


def read_outline(index_url: str, name: str) -> Outline | None:
    """None for a package that cannot be read, which then stays a stranger."""
    try:
        final = usual_releases(index_url, name)
        files = final[-1].files_for("amd64") if final else []
        if not files or (not files[0].is_wheel and files[0].size > _LARGEST_SOURCE):
            return None
        return Outline(_holds_gpu_code(files[0]), read_metadata(files[0]).requirements)
    except ImagegenError:
        return None


def _holds_gpu_code(download: Download) -> bool:
    """Going by its files' names."""
    if not download.is_wheel:
        return any(path.endswith(".cu") for path, _ in source_files(download))
    with open_wheel(download) as wheel:
        return any(_GPU_BINARY.search(path) for path in wheel.paths())


def _needs(outline: Outline, extras: frozenset[str]) -> list[Requirement]:
    names = {canonicalize_name(name) for line in outline.requirements for name in _ANY_NAME.findall(line)[:1]}
    dependencies = dependencies_among(names, outline.requirements, "amd64")
    return [each.requirement for each in dependencies if each.extra is None or each.extra in extras]


def _decides(name: str, packages: Packages) -> bool:
    """NumPy and transformers are in the catalog, but bring nothing by themselves."""
    builds = packages.builds(name, "amd64")
    if not builds:
        return packages.looks_like_gpu_code(name)
    return any(build.cuda or build.targets != () or build.cpu_only or build.provides for build in builds)


def read_outlines(names: set[str], index_url: str, packages: Packages) -> dict[str, Outline | None]:
    """Of these packages, and of all that they bring."""
    outlines: dict[str, Outline | None] = {}
    asked = {Requirement(name) for name in names}
    seen = set(asked)
    while asked:
        unread = {each.name for each in asked if not _decides(each.name, packages)} - set(outlines)
        with ThreadPoolExecutor(6) as pool:
            outlines.update(zip(unread, pool.map(partial(read_outline, index_url), unread), strict=True))
        needed = set()
        for requirement in asked:
            if outline := outlines.get(requirement.name):
                needed |= {each._replace(versions="") for each in _needs(outline, requirement.extras)}
        asked = needed - seen
        seen |= needed
    return outlines


def obstacle(name: str, outlines: dict[str, Outline | None], packages: Packages) -> str | None:
    """What keeps a package off the list: the nearest thing that it brings and that may be GPU code."""
    waiting = [Requirement(name)]
    seen = {(name, frozenset[str]())}
    for requirement in waiting:
        if _decides(requirement.name, packages):
            return str(requirement)
        outline = outlines[requirement.name]
        if outline is None or outline.holds_gpu_code:
            return f"{requirement.name}, which {'holds GPU code' if outline else 'was not read'}"
        for need in _needs(outline, requirement.extras):
            if (need.name, need.extras) not in seen:
                seen.add((need.name, need.extras))
                waiting.append(need)
    return None


def main(words: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m tools.updaters.everyday", description=__doc__)
    parser.add_argument("files", nargs="*", metavar="FILE", type=Path)
    add_index_options(parser)
    arguments = parser.parse_args(words)
    listed = arguments.data / "everyday.txt"
    packages = load_catalog().packages
    names = set()
    for path in (listed, *arguments.files):
        names |= {str(canonicalize_name(name)) for name in path.read_text().split()}
    names = {name for name in names if not packages.is_gpu_package(name)}
    outlines = read_outlines(names, arguments.index_url, packages)
    everyday = []
    for name in sorted(names):
        if brought := obstacle(name, outlines, packages):
            print(f"{name} brings {brought}")
        else:
            everyday.append(name)
    write_atomically(listed, fill(" ".join(everyday), 120, break_on_hyphens=False) + "\n")


if __name__ == "__main__":
    main()
