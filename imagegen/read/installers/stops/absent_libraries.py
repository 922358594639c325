"""Libraries of the system's that some packages need, and that a base for servers lacks."""

import re
from collections.abc import Collection, Iterator, Sequence

from imagegen.model.findings import Json
from imagegen.read.installers.stops.absent_programs import LIBRARY_NOTES, is_among
from imagegen.read.machine.machine import Machine
from imagegen.read.projects.install_list import InstallList
from imagegen.read.shell.command import Command

# The full image of Python has many of them.
_WITH_BUILD_LIBRARIES = re.compile(r"python:(?!.*slim).*")


def lacks_all_of(machine: Machine, providers: Sequence[str], also_known: Sequence[str] = ()) -> bool:
    """False where apt installed a package of which it is not known what it brings."""
    known = [*machine.catalog.section(LIBRARY_NOTES)["packages_that_bring_no_others"].split(), *also_known]
    installed = [each.name for each in machine.system_packages.values()]
    return all(is_among(name, known) and not is_among(name, providers) for name in installed)


def unmet_rows(machine: Machine, purpose: str, packages: Collection[str]) -> Iterator[Json]:
    if (
        not machine.is_known_throughout
        or machine.omissions.matter
        or _WITH_BUILD_LIBRARIES.fullmatch(machine.base)
    ):
        return
    for row in machine.catalog.section(LIBRARY_NOTES)[purpose]:
        if row["package"] in packages and lacks_all_of(machine, row["brought_by"], also_known=["ffmpeg"]):
            yield row


def report_absent_headers(command: Command, listed: InstallList) -> None:
    """Only a warning, since a cache or another index may hold a wheel."""
    if not command.is_a_sure_step or listed.wheel_folders or "gcc" in command.machine.absent_programs:
        return
    present = command.machine.asked_for
    lines = {each.name: each for each in listed.requirements if each not in listed.from_wheels}
    for row in unmet_rows(command.machine, "to_build", lines.keys() - present):
        line = lines[row["package"]]
        what = f"{line} has no wheel for Linux, and no step installs what its build needs: {row['error']}."
        remedy = f"Install {row['brought_by'][0]} with apt first."
        command.machine.omissions.fault(what, remedy, line.origin or command.origin, is_sure=False)
