"""The Pythons that Ubuntu's own archive has."""

import re

from imagegen.read.machine.files import File
from imagegen.read.machine.machine import Machine
from imagegen.read.shell.command import Command

# The catalog leaves out 22.04's python3.11, which is a release candidate, and so is never recommended.
_ALSO_THERE = {"ubuntu22.04": ("3.11",)}
# Later ones may yet gain a Python.
_SETTLED = ("ubuntu18.04", "ubuntu20.04", "ubuntu22.04", "ubuntu24.04")
# It deletes what it has for a release that is out of support: github.com/deadsnakes/issues/issues/251.
_WITHOUT_DEADSNAKES = ("ubuntu18.04", "ubuntu20.04")
_LISTS = "/etc/apt/sources.list.d"


def is_emptied_archive(command: Command) -> bool:
    """Whether `add-apt-repository` names an archive that has nothing for this Ubuntu any more."""
    return command.machine.os in _WITHOUT_DEADSNAKES and "ppa:deadsnakes/" in " ".join(command.arguments)


def _has_lists_of_sources(machine: Machine) -> bool:
    if "sources.list" in machine.files.names("/etc/apt"):
        return True
    for name in machine.files.names(_LISTS):
        entry = machine.files.find(f"{_LISTS}/{name}")
        lines = entry.text().strip().split("\n") if isinstance(entry, File) else [""]
        if machine.os not in _WITHOUT_DEADSNAKES or not all("/deadsnakes/" in line for line in lines):
            return True
    return False


def note_absent_python(command: Command, names: list[str]) -> None:
    """apt takes a name that it lacks for a pattern, so a bare `python3.9` may install something else."""
    machine = command.machine
    has_other_sources = machine.has_other_apt_sources or _has_lists_of_sources(machine)
    if machine.os not in _SETTLED or has_other_sources or machine.omissions.has_unread_steps:
        return
    offered = (*machine.catalog.systems[machine.os].pythons, *_ALSO_THERE.get(machine.os, ()))
    matches = filter(None, (re.fullmatch(r"python(3\.[0-9]+)(-\w+)?", name) for name in names))
    absent = [match for match in matches if match[1] not in offered]
    if not absent:
        return
    worst = max(absent, key=lambda match: bool(match[2]))
    is_sure = bool(worst[2]) and command.shell.must_succeed
    what = f"Ubuntu {machine.os.removeprefix('ubuntu')} has no package {worst[0]}."
    remedy = f"Use Ubuntu's own python{offered[0]}, or first run `add-apt-repository ppa:deadsnakes/ppa`."
    if machine.os in _WITHOUT_DEADSNAKES:
        what += " The deadsnakes archive has deleted its Pythons for this release."
        remedy = f"Use Ubuntu's own python{offered[0]}, a later Ubuntu, or `uv python install {worst[1]}`."
    machine.omissions.fault(what, remedy, command.origin_of(worst[0]), is_sure=is_sure)
