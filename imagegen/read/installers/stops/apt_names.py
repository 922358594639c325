"""Packages that Dockerfiles often ask apt for, and that a later Debian or Ubuntu has dropped."""

import re

from imagegen.read.shell.command import Command

# Python 3.12 has no distutils, so no archive has a package of it.
_NO_DISTUTILS = re.compile(r"python3\.(1[2-9]|[2-9][0-9])-distutils")


def report_dropped_names(command: Command, names: list[str]) -> None:
    machine = command.machine
    is_mixed = machine.files.find("/etc/apt/sources.list") is not None
    system = "" if is_mixed else machine.system or ""
    dropped = machine.catalog.section("notes/dropped_packages")["systems"].get(system, {})
    for name in names:
        if _NO_DISTUTILS.fullmatch(name):
            what = f"There is no package {name}."
            remedy = f"Take {name} out, and install setuptools with pip."
        elif name in dropped:
            what = f"The base is {system}, which has no package {name}."
            remedy = f"Take {name} out, or use an older base."
            if dropped[name]:
                remedy = f"Ask for {dropped[name]} in place of {name}."
        else:
            continue
        may_be_elsewhere = name in dropped and machine.files.names("/etc/apt/sources.list.d")
        is_sure = command.surely_counts and not may_be_elsewhere
        machine.omissions.fault(what, remedy, command.origin_of(name), is_sure=is_sure)
        return
