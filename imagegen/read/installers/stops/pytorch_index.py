"""PyTorch's index is given as the only one, to an install of packages that it does not have."""

from imagegen.read.installers.unavailable import is_typed
from imagegen.read.machine.environments import Environment
from imagegen.read.projects.install_list import InstallList
from imagegen.read.shell.command import Command

_REMEDY = "Install PyTorch in a step of its own, and the rest from PyPI."


def report_other_packages(command: Command, environment: Environment, listed: InstallList) -> None:
    """Only a warning: a base or another package may have brought it, and the index grows."""
    machine = command.machine
    has_other_source = listed.extra_index_urls or listed.wheel_folders
    if "//download.pytorch.org/whl" not in (listed.index_url or "") or has_other_source:
        return
    index = machine.catalog.section("notes/pytorch_index")
    available = {*index["names"].split(), *machine.asked_for, *(each.name for each in environment.packages)}
    for each in listed.requirements:
        if each.name in available or each.name.startswith(tuple(index["prefixes"])):
            continue
        if each in listed.from_wheels or not is_typed(each, command, listed):
            continue
        what = f"The only index is PyTorch's, which has no {each.name}: No matching distribution found."
        if machine.omissions.has_unread_steps:
            machine.omissions.note(what, _REMEDY, each.origin)
        else:
            machine.omissions.fault(what, _REMEDY, each.origin, is_sure=False)
        return
