"""A requirement whose releases PyPI lacks, or has only for other Pythons."""

from imagegen.catalog.pythons import (
    allowed_releases,
    is_ancient,
    is_before_the_record,
    is_too_new,
    is_too_old,
    nearest_python,
    neighbours,
    too_old_dependency,
    without_wheels,
)
from imagegen.model.requirement import Requirement
from imagegen.model.versions import Version, bounds_overlap, dotted, is_prerelease
from imagegen.read.indexes import is_one_projects, is_pypi, makers_index
from imagegen.read.installer import InstallOptions
from imagegen.read.installers.unavailable import is_typed, tells_what_is_installed
from imagegen.read.projects.install_list import InstallList
from imagegen.read.shell.command import Command

_NO_MATCH = "No matching distribution found."
# No release from before 2016 has a wheel for this Python.
_AFTER_ANCIENT_WHEELS = (3, 7)
# On Debian 12 with the headers, 11.0.0 was built and 10.0.0 was not.
_AV_THAT_COMPILES = ">=11"
_FFMPEGS_HEADERS = "libavformat-dev"
# The release to use instead, and the first year of which the index lists most builds.
_NIGHTLIES = {"tb-nightly": ("tensorboard", "2023"), "tf-nightly": ("tensorflow", "2026")}
# Their makers took the earliest releases off PyPI, and keep them here.
_OWN_INDEXES = {"bpy": "https://download.blender.org/pypi/"}


def report_releases(
    command: Command, listed: InstallList, python: Version | None, options: InstallOptions
) -> None:
    """The first of each kind, since a freeze from another Python has dozens."""
    if listed.is_locked:
        _report_lock_with_deleted_wheels(command, listed)
    indexes = filter(None, (listed.index_url, *listed.extra_index_urls))
    has_other_source = listed.wheel_folders or any(
        not (is_pypi(url) or makers_index(url) or is_one_projects(url)) for url in indexes
    )
    if has_other_source or command.machine.base_is_unknown or tells_what_is_installed(command, listed):
        return
    pins = [each for each in pins_in(listed) if is_typed(each, command, listed)]
    _report_absent(command, pins)
    _report_deleted_nightly(command, pins)
    _report_deleted_wheels(command, pins, options)
    if not python or "--ignore-requires-python" in command.arguments:
        return
    _report_too_new(command, pins, python)
    if listed.platform == "amd64":
        _report_too_old(command, pins, python, options)
        _report_no_release(command, listed, python)


def pins_in(listed: InstallList) -> list[Requirement]:
    """Those with versions that are asked of an index."""
    with_versions = [each for each in listed.requirements if each.versions and not each.variant]
    return [each for each in with_versions if each not in listed.from_wheels]


def _report_too_new(command: Command, pins: list[Requirement], python: Version) -> None:
    for pin in pins:
        if is_too_new(pin, python):
            oldest = min(pythons.oldest or () for _, pythons in allowed_releases(pin))
            what = f"{pin} needs Python {dotted(oldest)} or later, and this is {dotted(python)}: {_NO_MATCH}"
            remedy = f"Use a later Python, or an earlier {pin.name}."
            is_sure = command.is_a_sure_step
            command.machine.omissions.fault(what, remedy, pin.origin, is_sure=is_sure)
            return


def _report_too_old(
    command: Command, pins: list[Requirement], python: Version, options: InstallOptions
) -> None:
    has_no_wheel = f"has no wheel for Python {dotted(python)}, and compiling it usually fails."
    for pin in pins:
        is_sure = False
        if python >= _AFTER_ANCIENT_WHEELS and is_ancient(pin):
            what = f"{pin} {has_no_wheel}"
        elif not is_too_old(pin, python):
            needed = too_old_dependency(pin, python) if options.with_dependencies else None
            what = f"{pin} requires {needed}, which {has_no_wheel}" if needed else ""
        elif all(pythons.are_before(python) for _, pythons in allowed_releases(pin)):
            what = f"{pin} is not for Python {dotted(python)}: {_NO_MATCH}"
            # uv passes over a release's upper limit on Python.
            is_sure = not options.first_index and command.is_a_sure_step
        else:
            what = f"{pin} {has_no_wheel}"
        if what:
            remedy = f"Use an earlier Python, or a later {pin.name}."
            command.machine.omissions.fault(what, remedy, pin.origin, is_sure=is_sure)
            return


def _report_no_release(command: Command, listed: InstallList, python: Version) -> None:
    """Such as tensorflow-addons on Python 3.12. Only a warning, since a new release may mend it."""
    for each in listed.requirements:
        if each.versions or each in listed.from_wheels or not is_typed(each, command, listed):
            continue
        if nearest := nearest_python(each, python):
            what = f"No release of {each.name} is for Python {dotted(python)}: {_NO_MATCH}"
            remedy = f"Use Python {dotted(nearest)}, or take {each.name} out."
            command.machine.omissions.fault(what, remedy, each.origin, is_sure=False)
            return


def _report_absent(command: Command, pins: list[Requirement]) -> None:
    """Only a warning, since an old series may have had a new release."""
    for pin in pins:
        version = pin.exact_version
        if not version or is_prerelease(version) or any(allowed_releases(pin)):
            continue
        if around := neighbours(pin.name, version):
            remedy = f"Use {' or '.join(around)}."
        elif pin.name in _OWN_INDEXES and is_before_the_record(pin.name, version):
            remedy = f"Add --extra-index-url {_OWN_INDEXES[pin.name]}, or use a later release."
        else:
            continue
        what = f"PyPI has no {pin.name} {version}: {_NO_MATCH}"
        command.machine.omissions.fault(what, remedy, pin.origin, is_sure=False)
        return


def _report_deleted_nightly(command: Command, pins: list[Requirement]) -> None:
    """Old freezes often have these. Their versions end with their day."""
    for pin in pins:
        day = (pin.exact_version or "")[-len("YYYYMMDD") :]
        stable, year = _NIGHTLIES.get(pin.name, ("", ""))
        if day.isdigit() and day < year:
            what = f"PyPI has deleted most builds of {pin.name} from before {year}."
            remedy = f"If pip finds no such release, ask for {stable} in its place."
            command.machine.omissions.fault(what, remedy, pin.origin, is_sure=False)


def _report_deleted_wheels(command: Command, pins: list[Requirement], options: InstallOptions) -> None:
    """Only a warning, since the system may have PyAV or FFmpeg's headers already."""
    system = {each.name for each in command.machine.system_packages.values()}
    for pin in pins if "av" not in system else ():
        wanted = without_wheels(pin, options.with_dependencies)
        if not wanted:
            continue
        compiles = bounds_overlap(wanted.versions, _AV_THAT_COMPILES)
        if compiles and _FFMPEGS_HEADERS in system:
            continue
        subject = str(pin) if wanted is pin else f"{pin} requires {wanted}, which"
        why = "needs FFmpeg's headers" if compiles else "no longer compiles"
        what = f"{subject} has no wheels on PyPI any more, and its source {why}."
        otherwise = f", or install {_FFMPEGS_HEADERS} and its like" if compiles else ""
        remedy = f"Use a later {pin.name}{otherwise}."
        command.machine.omissions.fault(what, remedy, pin.origin, is_sure=False)
        return


def _report_lock_with_deleted_wheels(command: Command, listed: InstallList) -> None:
    """Only a warning, since a cache may still have them. A lock by itself may tell what is installed."""
    machine = command.machine
    for pin in listed.requirements if machine.is_building or machine.options.is_in_project else ():
        if without_wheels(pin, with_dependencies=False):
            what = f"The lock has {pin}, whose wheels were deleted from PyPI."
            machine.omissions.fault(what, f"Lock a later {pin.name}.", pin.origin, is_sure=False)
