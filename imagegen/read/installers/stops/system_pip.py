"""Installs into the system's Python: by apt's pip, by the script that replaces it, and by uv."""

from imagegen.model.versions import dotted
from imagegen.read.installers.pip_settings import may_change_the_system
from imagegen.read.installers.stops.signs import OTHER_PIP, UNMANAGED_PYTHON, is_read_in_full
from imagegen.read.installers.system import default_python
from imagegen.read.machine.environments import Environment
from imagegen.read.projects.install_list import InstallList
from imagegen.read.projects.markers import python_in
from imagegen.read.shell.arguments import Arguments
from imagegen.read.shell.command import Command

_FLAG = "--break-system-packages"
_MANAGED = ("ubuntu24.04", "ubuntu26.04", "debian12", "debian13")
# The flag came with pip 23.0.1.
_WITH_OLDER_PIP = ("ubuntu18.04", "ubuntu20.04", "ubuntu22.04")
# github.com/openvinotoolkit/openvino/pull/35989
_OLDEST_FOR_GET_PIP = (3, 10)
_FIRST_WITHOUT_DISTUTILS = (3, 12)
_UVS_OWN_FILES = ("uv.toml", "/etc/uv/uv.toml", "~/.config/uv/uv.toml")


def report_system_pip(
    command: Command, arguments: Arguments, environment: Environment, listed: InstallList
) -> None:
    machine = command.machine
    goes_elsewhere = arguments.has("-t", "--target", "--prefix", "--root")
    has_flag = any(word.startswith("--break") for word in command.arguments)
    is_allowed = has_flag or UNMANAGED_PYTHON in machine.signs or may_change_the_system(command)
    is_in_the_system = environment is machine.environments.system and not goes_elsewhere
    if machine.base_may_protect_python and is_in_the_system and not is_allowed:
        # Its makers remove the marker, yet github.com/DIAGNijmegen/rse-grand-challenge/issues/4765 has it.
        what = "This image uses Ubuntu's Python, which pip may not change: externally-managed-environment."
        machine.omissions.fault(what, f"Add {_FLAG}.", command.origin, is_sure=False)
        machine.base_may_protect_python = False
    elif _is_apts_pip(command, environment) and not goes_elsewhere:
        if machine.system in _MANAGED and not is_allowed:
            what = f"pip refuses to change the Python of {machine.system}: externally-managed-environment."
            remedy = f"Install into a venv, or add {_FLAG}."
            machine.omissions.fault(what, remedy, command.origin, is_sure=command.surely_counts)
        elif has_flag and machine.system in _WITH_OLDER_PIP and OTHER_PIP not in machine.signs:
            what = f"The pip of {machine.system} has no option {_FLAG}."
            machine.omissions.fault(what, f"Take {_FLAG} out.", command.origin, is_sure=command.surely_counts)
    elif _runs_apts_pip_without_distutils(command, environment):
        what = f"The pip of {machine.system} does not run on this Python: No module named 'distutils'."
        remedy = "Install into a venv of this Python, or run get-pip.py with it first."
        machine.omissions.fault(what, remedy, command.origin, is_sure=False)
        machine.signs |= {OTHER_PIP}
    if any(each.name == "pip" for each in listed.requirements):
        machine.signs |= {OTHER_PIP}


def _is_apts_pip(command: Command, environment: Environment) -> bool:
    has_pip = "apt python3-pip" in command.machine.system_packages
    return has_pip and is_read_in_full(command) and _has_only_apts_python(command, environment)


def _has_only_apts_python(command: Command, environment: Environment) -> bool:
    machine, environments = command.machine, command.machine.environments
    if environments.by_prefix or environments.managed_python or machine.base_has_python:
        return False
    own_programs = machine.files.names("/usr/local/bin") & {"python3", "pip", "pip3"}
    if own_programs or "pyenv" in command.variables.get("PATH", ""):
        return False
    versions = {python_in(each.name) for each in machine.system_packages.values() if "python" in each.name}
    return {*versions, environment.python} <= {None, default_python(machine)}


def _runs_apts_pip_without_distutils(command: Command, environment: Environment) -> bool:
    machine, environments = command.machine, command.machine.environments
    is_old = machine.system in _WITH_OLDER_PIP and "apt python3-pip" in machine.system_packages
    if not is_old or OTHER_PIP in machine.signs or environments.by_prefix or environments.managed_python:
        return False
    python = environment.python or ()
    is_chosen = environments.python_is_chosen and f"apt python{dotted(python)}" in machine.system_packages
    return is_chosen and python >= _FIRST_WITHOUT_DISTUTILS and command.surely_counts


def report_uv_in_the_system(command: Command, arguments: Arguments, environment: Environment) -> None:
    """For `uv pip install`, which wants a venv unless it is told."""
    machine, environments = command.machine, command.machine.environments
    has_venv = any(prefix != environments.conda_root for prefix in environments.by_prefix)
    has_settings = any(machine.files.find(command.path(each)) for each in _UVS_OWN_FILES)
    is_told = arguments.has("--target", "--prefix", "-p", "--python", "--config-file")
    is_told |= any(map(command.variables.get, ("VIRTUAL_ENV", "CONDA_PREFIX", "UV_PYTHON", "UV_CONFIG_FILE")))
    if has_venv or has_settings or is_told or environment is not environments.system:
        return
    if not machine.base_is_plain or not command.surely_counts or not is_read_in_full(command):
        return
    is_allowed = arguments.has(_FLAG) or command.is_on("UV_BREAK_SYSTEM_PACKAGES")
    is_protected = machine.system in _MANAGED and _has_only_apts_python(command, environment)
    if not arguments.has("--system") and not command.is_on("UV_SYSTEM_PYTHON"):
        what, remedy = (
            "uv finds no venv here: No virtual environment found.",
            "Add --system, or run `uv venv`.",
        )
    elif is_protected and not is_allowed and UNMANAGED_PYTHON not in machine.signs:
        what = f"uv refuses to change the Python of {machine.system}: it is externally managed."
        remedy = f"Install into a venv, or add {_FLAG}."
    else:
        return
    machine.omissions.fault(what, remedy, command.origin, is_sure=False)


def report_other_python(command: Command) -> None:
    """For `pip` itself. apt's starts `python3`, whatever `python` was linked to."""
    machine, links = command.machine, command.machine.python_links
    own = default_python(machine)
    if (
        not own
        or links.get("python", own) == own
        or "python3" in links
        or command.name not in ("pip", "pip3")
    ):
        return
    is_apts = "apt python3-pip" in machine.system_packages and OTHER_PIP not in machine.signs
    is_in_the_system = command.environment is machine.environments.system and not machine.base_has_python
    if is_apts and is_in_the_system and is_read_in_full(command):
        linked = dotted(links.pop("python"))
        what = f"This pip installs for Python {dotted(own)}, and `python` is {linked}, which will not see it."
        machine.omissions.fault(what, "Write `python -m pip`.", command.origin, is_sure=False)
        machine.environments.choose_python(own)


def report_get_pip(command: Command, url: str) -> None:
    if not url.endswith("bootstrap.pypa.io/get-pip.py"):
        return
    named = python_in(command.name)
    python = named or command.environment.python
    # A bare `python3` may still be the system's own.
    usual = None if named else default_python(command.machine)
    if not python or max(python, usual or ()) >= _OLDEST_FOR_GET_PIP:
        return
    what = f"Today's get-pip.py does not work on Python {dotted(python)}."
    remedy = f"Fetch bootstrap.pypa.io/pip/{dotted(python)}/get-pip.py."
    command.machine.omissions.fault(
        what, remedy, command.origin, is_sure=bool(named) and command.surely_counts
    )
