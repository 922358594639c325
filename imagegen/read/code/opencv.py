"""The system's libraries that OpenCV's wheels link to, and that a base for servers lacks."""

from collections.abc import Iterator
from fnmatch import fnmatchcase

from imagegen.catalog.brought import may_bring
from imagegen.model.steps import RiskyStep
from imagegen.model.versions import bounds_overlap
from imagegen.read.code.loading import Loading
from imagegen.read.installers.stops.absent_programs import LIBRARY_NOTES
from imagegen.read.machine.machine import Machine

_WITH_WINDOWS = ("opencv-python", "opencv-contrib-python")
_LOAD_OPENCV = ("cv2", "ultralytics")
_HEADLESS = {"opencv-python-headless", "opencv-contrib-python-headless"}


def opencv_faults(loading: Loading, machine: Machine) -> Iterator[RiskyStep]:
    imported = next((each for each in loading.from_outside if each.top in _LOAD_OPENCV), None)
    if not imported or not machine.absent_libraries or machine.omissions.has_unread_steps:
        return
    if not _has_opencv_with_windows(machine):
        return
    versions = ",".join(each.versions for each in machine.requested if each.name in _WITH_WINDOWS)
    libraries = machine.catalog.section(LIBRARY_NOTES)["libraries"]
    missing = [each for each in _still_absent(machine) if bounds_overlap(versions, libraries[each]["opencv"])]
    if missing:
        what = (
            f"OpenCV needs {' and '.join(missing)}, which no step installs, so `import {imported.top}` fails."
        )
        packages = " ".join(libraries[each]["brought_by"][0] for each in missing)
        yield RiskyStep(what, f"Install {packages} with apt.", imported.origin, matters=False)


def _has_opencv_with_windows(machine: Machine) -> bool:
    """A headless one has the same files, and may overwrite them."""
    installed = machine.asked_for | may_bring(machine.requested_with_dependencies)
    return _HEADLESS.isdisjoint(installed) and not installed.isdisjoint(_WITH_WINDOWS)


def _still_absent(machine: Machine) -> list[str]:
    notes = machine.catalog.section(LIBRARY_NOTES)
    known = notes["packages_that_bring_no_others"].split()
    installed = {each.name for each in machine.system_packages.values()}
    for name in installed:
        if not any(fnmatchcase(name, pattern) for pattern in known):
            return []
    libraries = notes["libraries"]
    return [
        each
        for each in sorted(machine.absent_libraries)
        if installed.isdisjoint(libraries[each]["brought_by"])
    ]
