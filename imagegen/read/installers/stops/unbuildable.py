"""Releases that PyPI has only as source, which no longer builds."""

from imagegen.catalog.catalog import Catalog
from imagegen.catalog.pythons import installs_on
from imagegen.model.findings import Json
from imagegen.model.requirement import Requirement
from imagegen.model.versions import (
    FIRST_PYTHON_WITHOUT_SETUPTOOLS,
    USUAL_PYTHON,
    Version,
    dotted,
    parse_version,
    release_matches,
)
from imagegen.read.installers.unavailable import is_typed, tells_what_is_installed
from imagegen.read.machine.environments import Environment
from imagegen.read.projects.install_list import InstallList
from imagegen.read.shell.command import Command

_OLDEST_PYTHON = (3, 8)
_OWN_TOOLS = "install what its setup.py needs, with an older setuptools, and add --no-build-isolation"


def report_unbuildable(command: Command, environment: Environment, listed: InstallList) -> None:
    """Only a warning, since a cache or a mirror may have a wheel."""
    machine = command.machine
    rows = {row["package"]: row for row in machine.catalog.section("notes/unbuildable")["rows"]}
    lines = [each for each in listed.requirements if each.name in rows and is_typed(each, command, listed)]
    if (
        not lines
        or machine.base_is_unknown
        or listed.wheel_folders
        or tells_what_is_installed(command, listed)
    ):
        return
    python = environment.python or _newest_python_for(listed, machine.catalog)
    for line in lines:
        row = rows[line.name]
        if line in listed.from_wheels or not _is_among(line, row) or python < parse_version(row["python"]):
            continue
        needs_own_tools = row.get("with_new_tools")
        if needs_own_tools and not _builds_with_new_tools(command, listed, python):
            continue
        what = f"{line} cannot be built on Python {dotted(python)}: {row['error']}."
        other_way = _OWN_TOOLS if needs_own_tools else f"use a Python before {row['python']}"
        remedy = f"Replace {line.name} with another release or package, or {other_way}."
        machine.omissions.fault(what, remedy, line.origin, is_sure=False)


def _is_among(line: Requirement, row: Json) -> bool:
    """A line with no pin gets the newest release."""
    if line.exact_version:
        return release_matches(line.exact_version, row["releases"])
    has_newest = not Requirement(line.name, row["releases"]).has_upper_bound
    return has_newest and not line.has_upper_bound


def _newest_python_for(listed: InstallList, catalog: Catalog) -> Version:
    pins = [each for each in listed.requirements if each.versions]
    python = USUAL_PYTHON
    while python >= _OLDEST_PYTHON and not all(_suits(each, python, catalog) for each in pins):
        python = (python[0], python[1] - 1)
    return python


def _suits(pin: Requirement, python: Version, catalog: Catalog) -> bool:
    measured = catalog.packages.builds(pin.name, "amd64")
    allowed = [each for each in measured if release_matches(each.version, pin.versions)]
    return any(each.installs_on(python) for each in allowed) if allowed else installs_on(pin, python)


def _builds_with_new_tools(command: Command, listed: InstallList, python: Version) -> bool:
    if "--no-build-isolation" in command.arguments or listed.not_isolated:
        return False
    if command.machine.is_building:
        return listed.is_isolated or python >= FIRST_PYTHON_WITHOUT_SETUPTOOLS
    return "no-build-isolation" not in command.machine.options.mentioned
