"""A file of the project's that the program needs, and that the Dockerfile leaves behind or puts elsewhere."""

import posixpath
from collections.abc import Iterator
from pathlib import Path

from imagegen.model.steps import RiskyStep
from imagegen.read.code.loading import Loading
from imagegen.read.machine.files import File
from imagegen.read.machine.machine import Machine


def uncopied_modules(loading: Loading, machine: Machine) -> Iterator[RiskyStep]:
    """Those that lie beside the started file in the project. An install of the project may bring them."""
    if not machine.start_origin or machine.omissions.has_unread_steps or machine.has_installed_a_folder:
        return
    for script in machine.scripts:
        file = machine.files.find(script.path)
        if not isinstance(file, File) or not isinstance(file.content, Path) or len(script.roots) > 1:
            continue
        folder = file.content.parent
        beside = {path.stem for path in folder.glob("*.py")}
        beside |= {path.parent.name for path in folder.glob("*/__init__.py")}
        above = _packages_above_the_context(file.content, machine)
        for imported in loading.from_outside:
            if imported.origin.file != file.start.file or imported.may_be_installed(machine.asked_for):
                continue
            if imported.top in beside:
                remedy = f"COPY it to {posixpath.dirname(script.path)}, and look at .dockerignore."
            elif imported.top in above:
                remedy = "It lies outside the build context. Build from the folder above, and COPY it."
            else:
                continue
            what = f"The program imports the project's {imported.top}, which no step copies beside it."
            yield RiskyStep(what, remedy, imported.origin, matters=False)
            return


def _packages_above_the_context(program: Path, machine: Machine) -> set[str]:
    """For a program at the top of its build context, as in a service's own folder."""
    at_the_top = machine.context.find(f"/{program.name}") if machine.context else None
    if not isinstance(at_the_top, File) or at_the_top.content != program:
        return set()
    return {path.parent.name for path in program.parent.parent.glob("*/__init__.py")}
