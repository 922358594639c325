"""Python that a build runs, as to download a model, before the later steps have installed anything."""

import posixpath

from imagegen.model.stack import Stack
from imagegen.read.code.loading import Loading
from imagegen.read.code.unlisted import installed_names, unlisted_imports
from imagegen.read.machine.files import File
from imagegen.read.machine.machine import Script
from imagegen.read.shell.command import Command

_TYPED_CODE = "/dev/fd/code.py"


def report_imports_of_code(command: Command, code: str) -> None:
    command.machine.files.place(_TYPED_CODE, File(command.origin, code, is_generated=True))
    _report(command, Script(_TYPED_CODE, (command.folder,)))


def report_imports_of_file(command: Command, path: str) -> None:
    _report(command, Script(path, (posixpath.dirname(path),)))


def _report(command: Command, script: Script) -> None:
    machine = command.machine
    if command.variables.get("PYTHONPATH"):
        return
    packages = tuple(package for each in machine.environments for package in each.packages)
    loading = Loading(machine.files, [script])
    installed = installed_names(loading, machine, Stack(python=command.environment.python, packages=packages))
    for fault in unlisted_imports(loading, installed) if installed else ():
        remedy = f"{fault.remedy} It must be installed before {command.origin}."
        machine.omissions.fault(fault.what, remedy, fault.origin, is_sure=False)
