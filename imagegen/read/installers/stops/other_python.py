"""Steps that the image's Python cannot take: a project for another release, or one that needs ensurepip."""

import re

from imagegen.model.versions import Version, dotted
from imagegen.read.installers.stops.signs import is_read_in_full
from imagegen.read.projects.install_list import InstallList
from imagegen.read.projects.local import required_pythons
from imagegen.read.projects.markers import pythons_allowed
from imagegen.read.shell.command import Command

_FIRST_PYTHON_OF_NGC_FROM_APT = (3, 10)
_MAY_BRING_VENV = r"venv|-full|-all|pipx|poetry|tox|python3-build"


def report_required_python(
    command: Command, listed: InstallList, folder: str, python: Version | None
) -> None:
    if not python or not is_read_in_full(command) or "--ignore-requires-python" in command.arguments:
        return
    bounds = required_pythons(listed, folder)
    allowed = pythons_allowed(bounds)
    if allowed and python[:2] not in allowed and python >= (3, 6):
        what = f"The project requires Python {bounds}, and this step has {dotted(python[:2])}."
        remedy = f"Install it with Python {dotted(allowed[0])}, or change what it requires."
        command.machine.omissions.fault(what, remedy, command.origin, is_sure=False)


def report_absent_venv(command: Command) -> None:
    """Debian and Ubuntu keep ensurepip in a package of its own, which their pip does not bring."""
    machine = command.machine
    is_apts = not machine.base_has_python and machine.is_debian_or_ubuntu
    if not is_apts or not machine.has_only_what_pip_installs or not is_read_in_full(command):
        return
    names = [each.name for each in machine.system_packages.values()]
    program = command.name if "." in command.name else "python3"
    is_from_apt = any(name == program or name.startswith(f"{program}-") for name in names)
    is_other_program = (
        command.name in machine.python_links or "/" in command.words[0] or machine.last_download
    )
    may_work = "--without-pip" in command.arguments or re.search(_MAY_BRING_VENV, " ".join(names))
    if is_from_apt and command.surely_counts and not is_other_program and not may_work:
        what = f"{command} stops: ensurepip is not available."
        machine.omissions.fault(what, f"Install {program}-venv with apt.", command.origin, is_sure=False)


def report_disabled_ensurepip(command: Command) -> None:
    """For the system's own Python. Those from the deadsnakes archive have it."""
    machine, python = command.machine, command.environment.python
    is_plain = not machine.base_has_python and machine.is_debian_or_ubuntu
    has_no_other = machine.has_only_what_pip_installs and not machine.last_download
    is_ngcs = machine.os == "nvidia/pytorch" and (python or ()) >= _FIRST_PYTHON_OF_NGC_FROM_APT
    is_apts = is_ngcs or (is_plain and has_no_other)
    is_the_default = command.words[0] == "python3" and "python3" not in machine.python_links
    if is_apts and is_the_default and not command.environment.prefix and command.surely_counts:
        what = f"{command} stops: ensurepip is disabled in Debian/Ubuntu for the system python."
        machine.omissions.fault(
            what, "Take it out, and use apt's python3-pip.", command.origin, is_sure=False
        )
