"""Uninstalling one of two packages that install the same folder takes the files of both."""

from collections.abc import Sequence

from imagegen.catalog.notes import notes_on
from imagegen.model.package import Package
from imagegen.model.steps import RiskyStep
from imagegen.read.machine.environments import Environment
from imagegen.read.shell.command import Command


def note_shared_files(command: Command, environment: Environment, uninstalled: Sequence[Package]) -> None:
    catalog = command.machine.catalog
    for gone in uninstalled:
        folder = notes_on(gone.name, catalog).traits.folder
        # Two majors of NVIDIA's libraries share a folder, and few files.
        if not folder or gone.is_nvidia_library:
            continue
        for other in environment.packages:
            if notes_on(other.name, catalog).traits.folder == folder:
                what = f"Uninstalling {gone.name} takes the files of {other.name} too, unknown to pip."
                remedy = f"Uninstall both, and then install {other.name} again."
                environment.damaged += ((other, RiskyStep(what, remedy, command.origin, matters=False)),)
