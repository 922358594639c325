"""What a build's commands say of these faults. A mention counts as a repair, so that none is refused."""

import re

from imagegen.model.steps import REPAIRS
from imagegen.read.shell.command import Command

UNMANAGED_PYTHON = "EXTERNALLY-MANAGED"
OTHER_PIP = "get-pip|ensurepip"
POETRY_EXPORT = "poetry[-_]plugin[-_]export"
CONDA_TERMS = r"\btos\b|condarc|\bconfig\b.{0,80}(?:channel|plugin)"
LATEST_MINICONDA = "Miniconda3-latest"
_SIGNS = (UNMANAGED_PYTHON, OTHER_PIP, POETRY_EXPORT, CONDA_TERMS, LATEST_MINICONDA, *REPAIRS)


def note_signs(command: Command) -> None:
    text = " ".join(command.words)
    command.machine.signs |= {sign for sign in _SIGNS if re.search(sign, text)}


def is_read_in_full(command: Command) -> bool:
    """An unread step may have done anything."""
    machine = command.machine
    return machine.is_building and not machine.omissions.has_unread_steps
