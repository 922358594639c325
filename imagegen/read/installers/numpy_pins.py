"""A pin of NumPy that another pin of the same command rules out."""

from imagegen.model.requirement import Requirement
from imagegen.read.installers.unavailable import is_typed
from imagegen.read.machine.environments import Environment
from imagegen.read.projects.install_list import InstallList
from imagegen.read.shell.command import Command

# An older Python may come with a pip from before 20.3, which installs both and only complains.
_HAS_STRICT_PIP = (3, 9)


def report_numpy_conflict(command: Command, environment: Environment, listed: InstallList) -> None:
    pins = [each for each in listed.requirements if each.exact_version]
    numpy = next((each for each in pins if each.name == "numpy"), None)
    is_lenient = any(word.startswith(("--use-deprecated", "--override")) for word in command.arguments)
    if not numpy or is_lenient or not is_typed(numpy, command, listed):
        return
    may_be_a_freeze = listed.may_be_a_freeze(command.machine.is_building)
    for pin in pins:
        limit = _limit_of(pin, listed)
        if limit.allows(numpy.exact_version or ""):
            continue
        what = f"{pin} requires {limit}, and the same install asks for {numpy}: ResolutionImpossible."
        is_strict = not environment.python or environment.python >= _HAS_STRICT_PIP
        is_sure = is_strict and not may_be_a_freeze and command.surely_counts
        command.machine.omissions.fault(what, f"Ask for '{limit}'.", numpy.origin, is_sure=is_sure)
        return


def _limit_of(pin: Requirement, listed: InstallList) -> Requirement:
    builds = listed.catalog.packages.builds(pin.name, listed.platform)
    limits = (each.numpy_limit for each in builds if pin.allows(each.version, each.variant))
    return Requirement("numpy", next(limits, ""))
