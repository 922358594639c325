"""The system's libraries that OpenCV's wheels link to, and that a base for servers lacks."""

from collections.abc import Iterator

from imagegen.model.steps import RiskyStep
from imagegen.model.versions import bounds_overlap
from imagegen.read.code.loading import Import, Loading
from imagegen.read.installers.opencv_order import HEADLESS, WITH_WINDOWS
from imagegen.read.installers.stops.absent_libraries import lacks_all_of
from imagegen.read.installers.stops.absent_programs import LIBRARY_NOTES
from imagegen.read.machine.machine import Machine

_LOAD_OPENCV = ("cv2", "ultralytics")


def opencv_faults(loading: Loading, machine: Machine) -> Iterator[RiskyStep]:
    if not machine.absent_libraries or machine.omissions.has_unread_steps:
        return
    if WITH_WINDOWS.isdisjoint(machine.opencvs[-1:]) or not (imported := _import_of(loading, machine)):
        return
    versions = ",".join(each.versions for each in machine.requested if each.name in WITH_WINDOWS)
    libraries = machine.catalog.section(LIBRARY_NOTES)["libraries"]
    needed = [
        each
        for each in sorted(machine.absent_libraries)
        if bounds_overlap(versions, libraries[each]["opencv"])
    ]
    missing = [each for each in needed if lacks_all_of(machine, libraries[each]["brought_by"])]
    if missing:
        what = (
            f"OpenCV needs {' and '.join(missing)}, which no step installs, so `import {imported.top}` fails."
        )
        if not HEADLESS.isdisjoint(machine.opencvs):
            what += f" {machine.opencvs[-1]} is installed after the headless one, and overwrites it."
        packages = " ".join(libraries[each]["brought_by"][0] for each in missing)
        yield RiskyStep(what, f"Install {packages} with apt.", imported.origin, matters=False)


def _import_of(loading: Loading, machine: Machine) -> Import | None:
    """Or the line that asks for it, where the program may import it later or is not known."""
    for each in loading.from_outside:
        if each.top in _LOAD_OPENCV:
            return each
    for line in machine.requested:
        module = "cv2" if line.name in WITH_WINDOWS else line.name
        if module in _LOAD_OPENCV and line.origin and (not loading.texts or module in loading.all_text):
            return Import(module, line.origin)
    return None
