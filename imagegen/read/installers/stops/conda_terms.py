"""Miniconda stops until Anaconda's terms are accepted: github.com/pytorch/pytorch/pull/158756."""

from imagegen.read.installers.stops.signs import CONDA_TERMS, LATEST_MINICONDA, is_read_in_full
from imagegen.read.shell.arguments import Arguments
from imagegen.read.shell.command import Command

_ACCEPTING_VARIABLES = ("CONDA_PLUGINS_AUTO_ACCEPT_TOS", "CONDA_NO_PLUGINS", "CONDA_CHANNELS", "CI")


def report_terms(command: Command, arguments: Arguments, channels: list[str]) -> None:
    """Only a warning, since a later Miniconda may not ask."""
    machine = command.machine
    if command.name != "conda" or LATEST_MINICONDA not in machine.signs or CONDA_TERMS in machine.signs:
        return
    avoids_defaults = arguments.has("--override-channels", "--no-plugins") or "nodefaults" in channels
    has_settings = any(map(command.variables.get, _ACCEPTING_VARIABLES))
    has_settings = has_settings or machine.files.find(command.path("~/.condarc")) is not None
    if avoids_defaults or has_settings or not is_read_in_full(command):
        return
    what = "Miniconda stops here until Anaconda's terms are accepted: CondaToSNonInteractiveError."
    remedy = "Use Miniforge, or read the terms and run `conda tos accept` first."
    machine.omissions.fault(what, remedy, command.origin, is_sure=False)
    machine.signs |= {CONDA_TERMS}
