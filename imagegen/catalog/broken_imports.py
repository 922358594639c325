"""Releases that real trials could not import beside a later release of something that they depend on."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from imagegen.catalog.storage import read_section
from imagegen.model.findings import Json
from imagegen.model.package import Package
from imagegen.model.requirement import Requirement
from imagegen.model.stack import Stack
from imagegen.model.versions import Version, parse_release, parse_version

SECTION = "packages/broken_imports"


class BrokenImport(NamedTuple):
    statement: str
    # The releases of the package that were seen to fail.
    oldest: str
    newest: str
    beside: str
    # The release of that package with which the fault begins, and the oldest Python that this installs on.
    first: str
    python: Version
    error: str

    @property
    def bound(self) -> Requirement:
        return Requirement(self.beside, f"<{self.first}")

    def failure_of(self, version: str) -> str:
        """The error is that of the newest release, and an older one may stop at another name."""
        seen_in = "" if version == self.newest else f", as it does in {self.newest}"
        return f"`{self.statement}` fails{seen_in}: {self.error}."


@cache
def _records() -> Json:
    return read_section(SECTION)


@cache
def _all_of(name: str) -> list[BrokenImport]:
    record = _records().get(name, {"rows": ()})
    found = []
    for row in record["rows"]:
        releases, python = (row["oldest"], row["newest"]), parse_version(row["python"])
        found.append(
            BrokenImport(record["statement"], *releases, row["beside"], row["from"], python, row["error"])
        )
    return found


def suspected_imports(name: str, version: str) -> list[BrokenImport]:
    """Also of a release that is older than those seen to fail, so that a search does not flee to it."""
    return [
        each for each in _all_of(name) if version and parse_release(version) <= parse_release(each.newest)
    ]


def broken_imports(name: str, version: str) -> list[BrokenImport]:
    suspected = suspected_imports(name, version)
    return [each for each in suspected if parse_release(version) >= parse_release(each.oldest)]


def broken_by_unlisted(stack: Stack) -> Iterator[tuple[Package, BrokenImport]]:
    """The faults of the packages that were asked for, beside a dependency that the stack does not list."""
    for package in stack.packages:
        if package.brought_by:
            continue
        for fault in broken_imports(package.name, package.version):
            if not stack.package(fault.beside):
                yield package, fault
