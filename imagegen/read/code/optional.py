"""A call that needs a package or a program which its library does not bring, such as `device_map=`."""

import re
from collections.abc import Iterator

from imagegen.model.findings import Json
from imagegen.model.origin import Origin
from imagegen.model.stack import Stack
from imagegen.model.steps import RiskyStep
from imagegen.model.versions import bounds_overlap, parse_version
from imagegen.read.code.call_rows import first_call
from imagegen.read.code.loading import Loading
from imagegen.read.code.modules import PACKAGES
from imagegen.read.installers.stops.absent_programs import apt_packages_with
from imagegen.read.machine.machine import Machine
from imagegen.read.machine.releases import Releases

NOTES = "notes/optional_needs"
_ONLY_CALL_IT = ("ffmpeg-python", "ffmpy")
_PLACE_OF_PROGRAMS = "/usr/local/bin"


def unmet_needs(
    loading: Loading, installed: set[str] | None, machine: Machine, stack: Stack
) -> Iterator[RiskyStep]:
    """`installed` is None where that is not known."""
    imported = {PACKAGES.get(each.top, each.top) for each in loading.from_outside}
    text = loading.all_text
    reported: set[str] = set()
    for row in machine.catalog.section(NOTES)["rows"]:
        need = row.get("program") or row["needs"].split()[0]
        if row["of"] not in imported or need in reported or not _is_missing(row, installed, machine):
            continue
        if not _is_for_this_release(row, machine, stack) or _is_provided_for(row, need, text):
            continue
        if found := _first_use(row, loading):
            reported.add(need)
            yield _fault(row, need, *found, machine)


def _first_use(row: Json, loading: Loading) -> tuple[str, Origin] | None:
    """As a message names it, and where it is."""
    if "imports" in row:
        imports = (each for each in loading.from_outside if each.is_within(row["imports"]))
        return next(((row["imports"], each.origin) for each in imports), None)
    call = first_call(row, loading, row.get("also_in_branches", False))
    keyword = f"{row['keyword']}=" if "keyword" in row else ""
    return (f"{call[0]}({keyword})", call[1]) if call else None


def _is_missing(row: Json, installed: set[str] | None, machine: Machine) -> bool:
    if "needs" in row:
        return installed is not None and installed.isdisjoint(row["needs"].split())
    program = row["program"]
    if program not in machine.absent_programs or machine.omissions.has_unread_steps:
        return False
    # Such as static-ffmpeg.
    from_pip = [name for name in machine.asked_for if program in name and name not in _ONLY_CALL_IT]
    return not from_pip and not machine.files.find(f"{_PLACE_OF_PROGRAMS}/{program}")


def _is_for_this_release(row: Json, machine: Machine, stack: Stack) -> bool:
    if "releases" not in row:
        return True
    releases = Releases(machine, stack)
    if releases.python < parse_version(row.get("python", "3")):
        return False
    known = releases.known(row["of"])
    if not known and stack.package(row["of"]):
        # Such as an image's own, of a release that is not on record.
        return False
    return bounds_overlap(known.versions if known else releases.bounds_on(row["of"]), row["releases"])


def _is_provided_for(row: Json, need: str, text: str) -> bool:
    """The program asks whether it is there, has a function just for it, or replaces the call."""
    module = need.replace("-", "_")
    asks = re.search(rf"(import |is_|def \w{{0,40}}|find_spec\(.|which\(.){module}", text)
    is_replaced = any(f"{call} = " in text for call in row.get("calls", "").split())
    is_not_meant = "anywhere" in row and row["anywhere"] not in text
    return bool(asks or is_replaced or is_not_meant or ("unless" in row and re.search(row["unless"], text)))


def _fault(row: Json, need: str, use: str, origin: Origin, machine: Machine) -> RiskyStep:
    effect = "The program stops here." if "imports" in row else "This call fails."
    what = f"For {use}, {row['of']} needs {need}, which no line installs. {effect}"
    remedy = f"Add {need}. {row.get('advice', '')}".strip()
    if "program" in row:
        remedy = f"Install {apt_packages_with(need, machine)[0]} with apt."
    return RiskyStep(what, remedy, origin, matters=False)
