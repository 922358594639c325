"""Everyday programs that a slim base lacks. Any step that might bring one ends the search for it."""

import posixpath
import re
from fnmatch import fnmatchcase

from imagegen.model.references import Reference
from imagegen.read.installers.stops.signs import is_read_in_full
from imagegen.read.machine.machine import Machine
from imagegen.read.shell.command import Command
from imagegen.read.shell.text_tools import TEXT_TOOLS

_APT_PACKAGES = {"python": "python-is-python3"}
_SHELLS = ("sh", "bash")
_INSTALLS_FOR_PYTHON = re.compile(r"(python|pip)[0-9.]*|uv|poetry")
_NOTES = "notes/absent_programs"
LIBRARY_NOTES = "notes/absent_libraries"


def note_base(machine: Machine, reference: Reference) -> None:
    machine.absent_programs = _absent_from(reference, machine, _NOTES)
    machine.absent_libraries = _absent_from(reference, machine, LIBRARY_NOTES)


def _absent_from(reference: Reference, machine: Machine, notes: str) -> frozenset[str]:
    name = f"{reference.path.removeprefix('library/')}:{reference.tag} {machine.system}"
    for pattern, absent in machine.catalog.section(notes)["bases"].items():
        if not reference.registry and re.fullmatch(pattern, name):
            return frozenset(absent.split())
    return frozenset()


def note_system_packages(machine: Machine, names: list[str]) -> None:
    if not machine.absent_programs:
        return
    plain = machine.catalog.section(_NOTES)["packages_that_bring_none"].split()
    for word in names:
        name = word.partition("=")[0]
        brought = {each for each in machine.absent_programs if _APT_PACKAGES.get(each, each) == name}
        if not any(fnmatchcase(name, each) for each in plain) or re.search("gtk|opencv", name):
            brought = set(machine.absent_programs)
        machine.absent_programs -= brought


def note_program(command: Command) -> None:
    machine, name = command.machine, command.name
    if not machine.absent_programs and not machine.absent_libraries:
        return
    if "/" not in command.words[0]:
        report_absent(command, name)
    if _INSTALLS_FOR_PYTHON.fullmatch(name):
        if not name.startswith("pip") and command.arguments[:2] != ["-m", "pip"]:
            machine.absent_programs -= {"python"}
    elif name in _SHELLS and any(re.fullmatch(r"-[a-z]*c[a-z]*", word) for word in command.arguments):
        return
    elif name in ("ln", "update-alternatives"):
        machine.absent_programs -= {posixpath.basename(word) for word in command.arguments}
    elif name not in TEXT_TOOLS and name not in machine.catalog.section(_NOTES)["programs_that_bring_none"]:
        machine.absent_programs = frozenset()
        if machine.is_building:
            machine.absent_libraries = frozenset()


def report_absent(command: Command, program: str) -> None:
    """`program` is the command itself, or one that it starts."""
    machine = command.machine
    if program not in machine.absent_programs or command.shell.condition:
        return
    folders = command.variables.get("PATH", "").split(":")
    if any(machine.files.find(posixpath.join(command.path(each), program)) for each in folders):
        return
    if machine.is_building and not is_read_in_full(command):
        return
    machine.absent_programs -= {program}
    what = f"{command} needs {program}, which the base lacks and no step has installed: not found."
    remedy = f"Install {_APT_PACKAGES.get(program, program)} with apt first."
    if program == "sudo":
        remedy = "Take sudo out, and run the step as root."
    machine.omissions.fault(what, remedy, command.origin, is_sure=command.surely_counts)
