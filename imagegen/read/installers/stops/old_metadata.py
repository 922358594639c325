"""Releases whose metadata only a pip before 24.1 accepts."""

from imagegen.catalog.package_notes import noted
from imagegen.read.installers.unavailable import is_typed
from imagegen.read.machine.environments import Environment
from imagegen.read.projects.install_list import InstallList
from imagegen.read.shell.command import Command

_STRICT_PIP = (24, 1)
_OLDEST_PYTHON_OF_THAT_PIP = (3, 8)


def report_old_metadata(command: Command, environment: Environment, listed: InstallList) -> None:
    """A base's own pip may be old enough. A list by itself is taken to meet today's."""
    machine = command.machine
    has_strict_pip = (environment.pip or ()) >= _STRICT_PIP or not machine.is_building
    if environment.python and environment.python < _OLDEST_PYTHON_OF_THAT_PIP:
        has_strict_pip = False
    for each in listed.requirements:
        is_old = each.exact_version and noted(each.name, "old_metadata", each.exact_version)
        if has_strict_pip and is_old and is_typed(each, command, listed):
            what = f"From 24.1, pip refuses {each}: it has invalid metadata."
            remedy = f"Install 'pip<24.1' first, or use a later {each.name}."
            machine.omissions.fault(what, remedy, each.origin, is_sure=False)
