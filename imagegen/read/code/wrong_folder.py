"""A file that is written as a part of a package, and is started from its own folder."""

import posixpath
import re
from collections.abc import Iterator

from imagegen.model.origin import Origin
from imagegen.model.steps import RiskyStep
from imagegen.read.code.loading import Loading, text_or_nothing
from imagegen.read.machine.files import File
from imagegen.read.machine.machine import Machine, Script

_RELATIVE_IMPORT = re.compile(r"from \.[\w.]* import ")
_FINDS_ITS_PACKAGE = re.compile(r"sys\.path|__package__|site\.addsitedir|rootutils")


def imports_from_the_wrong_folder(loading: Loading, machine: Machine) -> Iterator[RiskyStep]:
    if not machine.start_origin or _FINDS_ITS_PACKAGE.search(loading.all_text):
        return
    for script in machine.scripts:
        file = machine.files.find(script.path)
        if not script.is_started_for_sure or not isinstance(file, File):
            continue
        if origin := _relative_import(file, script) or _import_of_its_package(script, loading, machine):
            name = posixpath.basename(script.path)
            what = f"{name} is started by itself, and not as a part of its package. The program stops here."
            remedy = "Start it with `python -m PACKAGE.MODULE` from the folder above the package."
            yield RiskyStep(what, remedy, origin, matters=False)
            return


def _relative_import(file: File, script: Script) -> Origin | None:
    if script.roots[0] != posixpath.dirname(script.path):
        return None
    for number, line in enumerate(text_or_nothing(file).split("\n"), 1):
        if _RELATIVE_IMPORT.match(line):
            return file.origin(number)
    return None


def _import_of_its_package(script: Script, loading: Loading, machine: Machine) -> Origin | None:
    """It was looked for in the script's roots, and not found."""
    if machine.has_installed_a_folder or machine.omissions.has_unread_steps:
        return None
    above, name = posixpath.split(posixpath.dirname(script.path))
    asked_for = machine.asked_for
    for imported in loading.from_outside:
        module = ".".join(imported.name.split(".")[:2])
        start = posixpath.join(above, *module.split("."))
        is_there = any(machine.files.find(each) is not None for each in (start, f"{start}.py"))
        if imported.top == name and is_there and not imported.may_be_installed(asked_for):
            return imported.origin
    return None
