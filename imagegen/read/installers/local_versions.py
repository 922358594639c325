"""Builds such as torch==2.2.1+cu121, which PyPI cannot serve, in a command with no index that can."""

import re
from urllib.parse import urlsplit

from imagegen.catalog.extensions import extensions
from imagegen.model.requirement import Requirement
from imagegen.model.versions import bounds_overlap
from imagegen.read.machine.environments import Environment
from imagegen.read.projects.install_list import InstallList
from imagegen.read.projects.markers import canonical
from imagegen.read.shell.command import Command

# These get no more releases, and the catalog has all of theirs.
_CLOSED_INDEXES = ("cu113", "cu116", "cu117", "cu118", "cu121", "cu124")
# Before CUDA 13, the catalog has each index that PyTorch's build scripts name.
_PYTORCH_INDEX = re.compile(r"https?://download\.pytorch\.org/whl/(cu1[12][0-9]|cu130)/?")


def report_pins_with_no_index(command: Command, environment: Environment, listed: InstallList) -> None:
    machine = command.machine
    # What was not read may have set an index, or installed the package.
    if machine.base_is_unknown or machine.omissions.matter or listed.omissions.matter:
        return
    _report_absent_index(command, environment, listed)
    for pin in listed.requirements:
        index = listed.missing_index(pin)
        home = index or _makers_site(pin, listed)
        if not home or not _is_typed(pin, command) or _is_installed(pin, environment):
            continue
        remedy = f"Add --extra-index-url {index}." if index else f"Add --find-links with its page on {home}."
        _report(command, pin, home, remedy, listed)
        if index and machine.options.is_in_project and not listed.may_be_a_freeze(machine.is_building):
            # The index that gives torch gives an open torchvision too.
            listed.extra_index_urls.append(index)
        return


def _makers_site(pin: Requirement, listed: InstallList) -> str | None:
    """For a pin such as torch-scatter==2.1.2+pt23cu121."""
    extension = extensions(listed.catalog).get(pin.name) if listed.lacks_index_for(pin) else None
    return f"https://{extension.hosts[0]}" if extension and extension.hosts else None


def _report_absent_index(command: Command, environment: Environment, listed: InstallList) -> None:
    """People write their own CUDA's number there, though PyTorch is built for only some."""
    index = _PYTORCH_INDEX.fullmatch(listed.index_url or "")
    torch = next((each for each in listed.requirements if each.name == "torch"), None)
    if (
        not index
        or not torch
        or listed.extra_index_urls
        or listed.wheel_folders
        or torch in listed.from_wheels
    ):
        return
    if _is_installed(torch, environment):
        return
    builds = listed.catalog.packages.builds("torch", "amd64")
    releases = [each.version for each in builds if each.variant == index[1]]
    end = f",<={releases[0]}" if index[1] in _CLOSED_INDEXES else ""
    if not releases:
        same_major = sorted(
            {each.variant for each in builds if each.variant and each.variant[:-1] == index[1][:-1]}
        )
        what = f"PyTorch has no index {index[1]}: No matching distribution found."
        remedy = f"Use the one of {', '.join(same_major)} that has your release."
    elif not bounds_overlap(torch.versions, f">={releases[-1]}{end}"):
        what = (
            f"PyTorch's index {index[1]} has torch {releases[-1]} to {releases[0]}, "
            f"and so no {torch}: No matching distribution found."
        )
        others = sorted({each.variant or "" for each in builds if each.cuda and torch.allows(each.version)})
        remedy = "Ask for one of those" + (f", or use the index {' or '.join(others)}." if others else ".")
    else:
        return
    command.machine.omissions.fault(what, remedy, torch.origin, is_sure=command.surely_counts)


def _is_typed(pin: Requirement, command: Command) -> bool:
    """A list that the build exports from a lock may name its indexes, though the model of it does not."""
    is_in_a_file = (
        not command.machine.is_building or (pin.origin or command.origin).file != command.origin.file
    )
    return is_in_a_file or any(f"+{pin.variant}" in word for word in command.arguments)


def _is_installed(pin: Requirement, environment: Environment) -> bool:
    same_name = (each for each in environment.packages if each.name == pin.name)
    return any(pin.allows(each.version, each.variant) for each in same_name)


def _report(command: Command, pin: Requirement, home: str, remedy: str, listed: InstallList) -> None:
    omissions, options = command.machine.omissions, command.machine.options
    is_misplaced = any(
        re.match(r"-[fi] |--(extra-)?index-url|--find-links", each) for each in listed.build_options
    )
    if is_misplaced:
        remedy = "Move the index to a line of its own: pip ignores it after a requirement."
    # Conda passes no options to pip, so only the file could name an index.
    is_from_conda = "env" in command.arguments[:1]
    is_named_nowhere = options.is_in_project and canonical(urlsplit(home).netloc) not in options.mentioned
    if not (command.machine.is_building or is_from_conda or is_misplaced or is_named_nowhere):
        what = f"PyPI has no {pin}, and the file names no index that has it, so its makers' was assumed."
        omissions.note(what, remedy, pin.origin)
        return
    what = f"PyPI has no {pin}, and this install names no index that has it: No matching distribution found."
    omissions.fault(what, remedy, pin.origin, is_sure=command.is_a_sure_step)
