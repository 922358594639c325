"""Everyday programs that a slim base lacks. Any step that might bring one ends the search for it."""

import posixpath
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from imagegen.model.references import Reference
from imagegen.model.versions import NEWEST, bounds_overlap
from imagegen.read.installers.stops.signs import is_read_in_full
from imagegen.read.machine.machine import Machine
from imagegen.read.projects.install_list import InstallList
from imagegen.read.shell.command import Command
from imagegen.read.shell.file_tools import FILE_TOOLS
from imagegen.read.shell.text_tools import TEXT_TOOLS

_SHELLS = ("sh", "bash")
_INSTALLS_FOR_PYTHON = re.compile(r"(python|pip)[0-9.]*|uv|poetry")
_OLLAMAS_INSTALLER = "//ollama.com/install.sh"
_NOTES = "notes/absent_programs"
LIBRARY_NOTES = "notes/absent_libraries"


def note_base(machine: Machine, reference: Reference) -> None:
    machine.absent_programs = _absent_from(reference, machine, _NOTES)
    machine.absent_libraries = _absent_from(reference, machine, LIBRARY_NOTES)
    machine.base_is_plain = machine.lacks_apt_lists = bool(machine.absent_programs)


def _absent_from(reference: Reference, machine: Machine, notes: str) -> frozenset[str]:
    names: set[str] = set()
    for pattern, absent in machine.catalog.section(notes)["bases"].items():
        if not reference.registry and re.fullmatch(pattern, f"{machine.base} {machine.system}"):
            names.update(absent.split())
    return frozenset(names)


def apt_packages_with(program: str, machine: Machine) -> list[str]:
    """The usual one comes first, and the others may be patterns."""
    return str(machine.catalog.section(_NOTES)["brought_by"].get(program, program)).split()


def note_system_packages(machine: Machine, names: list[str]) -> None:
    if not machine.absent_programs:
        return
    plain = machine.catalog.section(_NOTES)["packages_that_bring_none"].split()
    for word in names:
        name = word.partition("=")[0]
        is_plain = is_among(name, plain) and not re.search("gtk|opencv", name)
        for program in machine.absent_programs:
            if not is_plain or is_among(name, apt_packages_with(program, machine)):
                machine.absent_programs -= {program}


def is_among(name: str, patterns: Sequence[str]) -> bool:
    return any(fnmatchcase(name, each) if "*" in each else name == each for each in patterns)


def note_program(command: Command) -> None:
    machine, name = command.machine, command.name
    if not (machine.absent_programs or machine.absent_libraries or machine.lacks_apt_lists):
        return
    if "/" not in command.words[0]:
        report_absent(command, name)
    if name in _SHELLS:
        _report_ollama_without_zstd(command)
    if _INSTALLS_FOR_PYTHON.fullmatch(name):
        if command.arguments[:2] == ["-m", "pip"]:
            report_absent(command, "pip")
        elif not name.startswith("pip"):
            machine.absent_programs -= {"python", "pip", "pip3"}
    elif name in _SHELLS and any(re.fullmatch(r"-[a-z]*c[a-z]*", word) for word in command.arguments):
        return
    elif name in ("ln", "update-alternatives"):
        machine.absent_programs -= {posixpath.basename(word) for word in command.arguments}
    elif name not in TEXT_TOOLS and name not in machine.catalog.section(_NOTES)["programs_that_bring_none"]:
        machine.absent_programs = frozenset()
        # It may be a script that calls apt.
        machine.lacks_apt_lists &= name in FILE_TOOLS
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
    machine.absent_programs -= {"pip", "pip3"} if program.startswith("pip") else {program}
    what = f"{command} needs {program}, which the base lacks and no step has installed: not found."
    remedy = f"Install {apt_packages_with(program, machine)[0]} with apt first."
    if program == "sudo":
        remedy = "Take sudo out, and run the step as root."
    elif program == "apt-key":
        remedy = "Save the key in /etc/apt/keyrings, and name it with signed-by."
    machine.omissions.fault(what, remedy, command.origin, is_sure=command.surely_counts)


def _report_ollama_without_zstd(command: Command) -> None:
    """Only a warning, since the script may change. See github.com/ollama/ollama/issues/17860."""
    machine = command.machine
    is_the_newest = _OLLAMAS_INSTALLER in machine.last_download and "OLLAMA_VERSION" not in command.variables
    if is_the_newest and "zstd" in machine.absent_programs and command.surely_counts:
        machine.absent_programs -= {"zstd"}
        what = "Ollama's installer stops without zstd, which the base lacks and no step has installed."
        machine.omissions.fault(what, "Install zstd with apt first.", command.origin, is_sure=False)


def report_absent_compiler(command: Command, listed: InstallList) -> None:
    """Only a warning, since a cache or another index may hold a wheel."""
    machine = command.machine
    if "gcc" not in machine.absent_programs or not is_read_in_full(command) or not command.surely_counts:
        return
    if listed.wheel_folders or "--only-binary" in " ".join(command.arguments):
        return
    compiled = machine.catalog.section(_NOTES)["compiled_by_pip"]
    for line in listed.requirements:
        if line.name not in compiled or line in listed.from_wheels or line.name in machine.asked_for:
            continue
        if bounds_overlap(line.versions if line.has_upper_bound else f"=={NEWEST}", compiled[line.name]):
            what = f"{line} has no wheel for Linux, and this stage has no compiler to build one."
            remedy = "Install build-essential with apt first."
            machine.omissions.fault(what, remedy, line.origin or command.origin, is_sure=False)
            return
