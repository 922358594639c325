"""An import of a package that loads a library of the system's, which the image lacks."""

from collections.abc import Iterator

from imagegen.model.steps import RiskyStep
from imagegen.read.code.loading import Loading
from imagegen.read.installers.stops.absent_libraries import unmet_rows
from imagegen.read.machine.machine import Machine


def absent_system_libraries(loading: Loading, machine: Machine) -> Iterator[RiskyStep]:
    for row in unmet_rows(machine, "to_import", machine.asked_for):
        imported = next((each for each in loading.from_outside if each.top == row["module"]), None)
        if imported:
            what = f"{row['package']} needs a library that no step installs: {row['error']}."
            yield RiskyStep(what, f"Install {row['brought_by'][0]} with apt.", imported.origin, matters=False)
