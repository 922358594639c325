"""Python that a build runs, as to download a model, before the later steps have installed anything."""

import posixpath

from imagegen.model.stack import Stack
from imagegen.model.versions import release_matches
from imagegen.read.code.loading import Loading
from imagegen.read.code.unlisted import installed_names, unlisted_imports
from imagegen.read.machine.files import File
from imagegen.read.machine.machine import Script
from imagegen.read.machine.unknown import UNKNOWN
from imagegen.read.shell.command import Command

_TYPED_CODE = "/dev/fd/code.py"
_LENDS_A_DRIVER = ("stubs", "compat", UNKNOWN)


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
    _report_need_of_a_driver(command, loading)
    installed = installed_names(loading, machine, Stack(python=command.environment.python, packages=packages))
    for fault in unlisted_imports(loading, installed, machine) if installed else ():
        remedy = f"{fault.remedy} It must be installed before {command.origin}."
        machine.omissions.fault(fault.what, remedy, fault.origin, is_sure=False)


def _report_need_of_a_driver(command: Command, loading: Loading) -> None:
    machine, search_path = command.machine, command.variables.get("LD_LIBRARY_PATH", "")
    has_told_the_loader = bool(machine.files.names("/etc/ld.so.conf.d"))
    if machine.driver_stubs or has_told_the_loader or any(each in search_path for each in _LENDS_A_DRIVER):
        return
    for package in command.environment.packages:
        row = machine.catalog.section("notes/gpu_demands")["link_the_driver"].get(package.name)
        if not row or not package.build or not package.build.cuda:
            continue
        is_linked = not package.version or release_matches(package.version, row["releases"])
        modules = row["imports"].split()
        if is_linked and any(any(map(each.is_within, modules)) for each in loading.from_outside):
            what = f"This step loads {package}, which needs libcuda.so.1, and `docker build` has no driver."
            machine.omissions.fault(what, "Run it when the container starts.", command.origin, is_sure=False)
