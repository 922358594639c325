"""A library that cannot be imported without a package which its metadata leaves out."""

from collections.abc import Iterator

from imagegen.catalog.brought import UNREAD, may_bring
from imagegen.model.findings import Json
from imagegen.model.stack import Stack
from imagegen.model.steps import RiskyStep
from imagegen.model.versions import parse_version, release_matches
from imagegen.read.code.loading import Loading
from imagegen.read.code.unlisted import doubt_of_strangers, may_come_with_a_stranger
from imagegen.read.machine.machine import Machine
from imagegen.read.machine.releases import Releases

_NOTES = "notes/undeclared_needs"


def undeclared_needs(loading: Loading, machine: Machine, stack: Stack) -> Iterator[RiskyStep]:
    rows = machine.catalog.section(_NOTES)["rows"]
    unmet = [row for row in rows if _applies(row, machine, stack) and _is_missing(row, machine, stack)]
    for module in dict.fromkeys(row["module"] for row in unmet):
        imported = next((each for each in loading.from_outside if each.top == module), None)
        if imported:
            needs = [row["needs"] for row in unmet if row["module"] == module]
            what = f"`import {module}` needs {' and '.join(needs)}, which no line installs. It fails."
            what += doubt_of_strangers(machine)
            yield RiskyStep(what, f"Add {' '.join(needs)}.", imported.origin, matters=False)


def _applies(row: Json, machine: Machine, stack: Stack) -> bool:
    if "python" in row and Releases(machine, stack).python < parse_version(row["python"]):
        return False
    for name, releases in ((row["package"], row.get("releases")), ("torch", row.get("torch"))):
        package = stack.package(name)
        if releases and not (package and package.version and release_matches(package.version, releases)):
            return False
    return True


def _is_missing(row: Json, machine: Machine, stack: Stack) -> bool:
    from_base = machine.packages_beside_pips
    if from_base is None or machine.omissions.has_unread_steps or stack.package(row["needs"]):
        return False
    # The rows are of its recent releases, so a pin of it brings nothing that the older ones needed.
    lines = [
        each._replace(versions="") if each.name == row["package"] else each for each in machine.requested
    ]
    may_be_there = may_bring(lines, in_any_release=False) | from_base | machine.options.mentioned
    is_in_doubt = UNREAD in may_be_there and may_come_with_a_stranger(row["needs"], machine)
    return row["needs"] not in may_be_there and not is_in_doubt
