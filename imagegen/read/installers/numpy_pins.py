"""What the other lines of an install mean for NumPy."""

from imagegen.catalog.brought import may_bring
from imagegen.catalog.limits import limits_of
from imagegen.catalog.numpy_bounds import FIRST_PYTHON_OF_NUMPY_2, missing_numpy_bound, needs_numpy_1
from imagegen.model.package import BASE_IMAGE, Package
from imagegen.model.requirement import Requirement
from imagegen.model.versions import bounds_overlap
from imagegen.read.machine.environments import Environment
from imagegen.read.machine.everyday import is_everyday
from imagegen.read.projects.conflicts import numpy_limit_of
from imagegen.read.projects.install_list import InstallList
from imagegen.read.shell.command import Command

# An old release of these may hold NumPy back, and the catalog does not measure them.
_MAY_LIMIT_NUMPY = ("scipy", "pandas", "matplotlib", "scikit-learn", "scikit-image", "opencv-", "numpy")
_BRING_NUMPY = (*_MAY_LIMIT_NUMPY, "torchvision", "transformers", "accelerate", "diffusers")


def numpy_brought_along(command: Command, environment: Environment, listed: InstallList) -> list[Requirement]:
    """NumPy 2, where a line brings it beside a package that it breaks, and no line can hold it back."""
    if listed.constraints or listed.is_locked:
        return []
    replacer = _replaces_the_images(command, environment, listed)
    bringer = replacer or _brings_the_first(command, environment, listed)
    if not bringer:
        return []
    for each in listed.requirements:
        is_known = is_everyday(each.name) or listed.is_gpu_package(each.name)
        may_limit_it = each.has_upper_bound and each.name.startswith(_MAY_LIMIT_NUMPY)
        # An older OpenCV allows NumPy 2, but is content with the image's.
        is_on_record = not replacer and limits_of(each.name, each.exact_version or "")
        if not is_known or (may_limit_it and not is_on_record):
            return []
        if not numpy_limit_of(each, listed).allows("2.2.0"):
            return []
    return [Requirement("numpy", ">=2", origin=bringer.origin)]


def with_numpy_held_back(requirements: list[Requirement]) -> list[Requirement]:
    """An open NumPy goes no further than a pin such as gradio==3.41.2 allows."""
    numpy = next((each for each in requirements if each.name == "numpy"), None)
    if not numpy or numpy.has_upper_bound:
        return requirements
    for pin in [each for each in requirements if each.exact_version]:
        for limit in limits_of(pin.name, pin.exact_version or ""):
            wanted = limit.requirement
            keeps_numpy_1 = wanted.name == "numpy" and not limit.pythons and not wanted.allows("2.0.0")
            if keeps_numpy_1 and wanted.has_upper_bound and bounds_overlap(numpy.versions, wanted.versions):
                held = numpy._replace(versions=f"{numpy.versions},{wanted.versions}".lstrip(","))
                return [held if each is numpy else each for each in requirements]
    return requirements


def renew_numpy(environment: Environment, listed: InstallList) -> None:
    """A reinstall of OpenCV, say, takes the newest NumPy, whatever an earlier step pinned."""
    bringer = next((each for each in listed.requirements if each.name.startswith(_BRING_NUMPY)), None)
    has_numpy = any(each.name == "numpy" for each in environment.packages)
    if not bringer or not has_numpy or listed.constraints:
        return
    for each in listed.requirements:
        may_limit_it = each.has_upper_bound and not each.name.startswith(("opencv-", "torch"))
        if may_limit_it or each.name == "numpy":
            return
    environment.remove(["numpy"])
    listed.requirements.append(Requirement("numpy", origin=bringer.origin))


def _replaces_the_images(
    command: Command, environment: Environment, listed: InstallList
) -> Requirement | None:
    """From 4.12, OpenCV asks for NumPy 2, and so replaces the one of an image's older framework."""
    machine = command.machine
    from_image = [each for each in environment.packages if each.brought_by == BASE_IMAGE]
    at_risk = [each for each in from_image if needs_numpy_1(each, environment.python, machine.catalog)]
    if not at_risk or not environment.python or any(map(_is_opencv, may_bring(machine.requested))):
        return None
    named = {each.name for each in listed.requirements}
    if any(each.name in named and each.build and each.build.numpy_limit for each in at_risk):
        # pip heeds the limit of a package that the step names.
        return None
    for line in listed.requirements:
        # An older release may hold OpenCV or NumPy back.
        brought = {line.name} if line.has_upper_bound else may_bring([line], in_any_release=False)
        if any(map(_is_opencv, brought)):
            return line
    return None


def _is_opencv(name: str) -> bool:
    return name.startswith("opencv-")


def _brings_the_first(command: Command, environment: Environment, listed: InstallList) -> Requirement | None:
    """In an empty environment, pandas and its like take the newest NumPy."""
    machine, wanted = command.machine, listed.requirements
    is_empty = not environment.packages and not machine.base_is_unknown and not machine.condas_libraries
    if not is_empty or machine.omissions.matter or any(each.name == "numpy" for each in wanted):
        return None
    for each in wanted:
        builds = listed.catalog.packages.builds(each.name, listed.platform) if each.has_upper_bound else ()
        build = next((one for one in builds if each.allows(one.version, one.variant)), None)
        if build and build.installs_on(environment.python or FIRST_PYTHON_OF_NUMPY_2):
            package = Package(build.name, build.version, build.variant, build)
            if missing_numpy_bound(package, environment.python, listed.catalog):
                return next((one for one in wanted if one.name.startswith(_BRING_NUMPY)), None)
    return None
