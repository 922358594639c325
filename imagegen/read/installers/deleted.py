"""Pins of releases that their makers have deleted from PyPI."""

from imagegen.catalog.package_notes import noted
from imagegen.model.versions import is_prerelease, parse_release
from imagegen.read.indexes import makers_index
from imagegen.read.installers.unavailable import is_typed
from imagegen.read.machine.environments import Environment
from imagegen.read.projects.install_list import InstallList
from imagegen.read.shell.command import Command


def report_deleted(command: Command, environment: Environment, listed: InstallList) -> None:
    machine = command.machine
    if machine.base_is_unknown or listed.wheel_folders or _may_have_kept_it(listed):
        return
    present = {(each.name, each.version) for each in environment.packages}
    for pin in listed.requirements:
        version = pin.exact_version
        if not version or not _is_deleted(pin.name, version) or (pin.name, version) in present:
            continue
        if pin in listed.from_wheels or not (listed.is_locked or is_typed(pin, command, listed)):
            continue
        builds = machine.catalog.packages.builds(pin.name, listed.platform)
        later = [each.version for each in builds if parse_release(each.version) > parse_release(version)]
        what = f"{pin.name} {version} was deleted from PyPI: No matching distribution found."
        remedy = f"The next release is {later[-1]}." if later else "Use another release."
        # A lock may name a mirror that has kept the file.
        may_pass = listed.is_locked or listed.may_be_a_freeze(machine.is_building)
        is_sure = command.surely_counts and not may_pass
        machine.omissions.fault(what, remedy, pin.origin, is_sure=is_sure)


def _is_deleted(name: str, version: str) -> bool:
    which = noted(name, "deleted", version)
    return is_prerelease(version) if which == "prereleases" else bool(which)


def _may_have_kept_it(listed: InstallList) -> bool:
    urls = filter(None, (listed.index_url, *listed.extra_index_urls))
    return any(not makers_index(url) and "//pypi.org/" not in url for url in urls)
