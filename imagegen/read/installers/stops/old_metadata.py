"""What only an older pip accepts: the metadata of some releases, and the options for a setup.py."""

from imagegen.catalog.package_notes import noted
from imagegen.model.versions import dotted
from imagegen.read.installers.unavailable import is_typed
from imagegen.read.machine.environments import Environment
from imagegen.read.projects.install_list import InstallList
from imagegen.read.shell.arguments import Arguments
from imagegen.read.shell.command import Command

_STRICT_PIP = (24, 1)
_OLDEST_PYTHON_OF_THAT_PIP = (3, 8)
_REMOVED_OPTIONS = {"--install-option": (23, 1), "--global-option": (25, 3), "--build-option": (25, 3)}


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


def report_removed_options(command: Command, arguments: Arguments, environment: Environment) -> None:
    """Inside the value of --config-settings they are setuptools' own, and still work."""
    for option, since in _REMOVED_OPTIONS.items():
        if arguments.has(option) and environment.python and environment.pip and environment.pip >= since:
            what = f"pip has no {option} from {dotted(since)}, and an earlier step installs such a pip."
            remedy = f"Install 'pip<{dotted(since)}', or give the option to `python setup.py install`."
            command.machine.omissions.fault(what, remedy, command.origin, is_sure=command.surely_counts)
            return
