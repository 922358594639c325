"""What a build's commands say of these faults. A mention counts as a repair, so that none is refused."""

import re

from imagegen.model.steps import REPAIRS
from imagegen.read.shell.command import Command

UNMANAGED_PYTHON = "EXTERNALLY-MANAGED"
OTHER_PIP = "get-pip|ensurepip"
POETRY_EXPORT = "poetry[-_]plugin[-_]export"
CONDA_TERMS = r"\btos\b|condarc|\bconfig\b.{0,80}(?:channel|plugin)"
LATEST_MINICONDA = "Miniconda3-latest"
APT_SETTINGS = r"(?i)assume-yes|apt\.conf"
ADDS_AN_ARCHIVE = r"keyring|-repo|\.deb\b|sources\.list|download\.nvidia"
RELEASES_A_HOLD = "unhold|allow-change-held|force-yes"
TIME_ZONE = "zoneinfo|debconf"
MENDS_LINE_ENDS = r"dos2unix|\\r|\\015|\\x0[dD]"
SETS_MODES = "chmod|install -[A-Za-z]*m"
BUILDS_WITH_CUDA = "(USE|WITH)_CUDA|--cuda"
LOADS_WHOLE_CHECKPOINTS = "weights_only.{0,9}False|safe_globals|NO_WEIGHTS_ONLY|torch.load ="
CHANGES_A_USER = r"^(user|group)(del|mod) |^del(user|group) |/etc/passwd"
REMOVES_PYTHON_PACKAGE = (
    r"(?:^| )(?:remove|purge|autoremove) .{0,500}(?:python|software-prop)"
    r"|^(?:rm|find) .{0,500}(?:dist-packages|blinker)"
)
MENDS_A_VENV = r"^(ln|update-alternatives) .{0,200}(local|env)/bin|pyvenv\.cfg|(-m|uv) venv"
_SIGNS = (
    *(UNMANAGED_PYTHON, OTHER_PIP, POETRY_EXPORT, CONDA_TERMS, LATEST_MINICONDA, APT_SETTINGS, TIME_ZONE),
    *(MENDS_LINE_ENDS, LOADS_WHOLE_CHECKPOINTS, CHANGES_A_USER, REMOVES_PYTHON_PACKAGE, *REPAIRS),
    *(ADDS_AN_ARCHIVE, RELEASES_A_HOLD, MENDS_A_VENV, SETS_MODES, BUILDS_WITH_CUDA),
)


def note_signs(command: Command) -> None:
    text = " ".join(command.words)
    command.machine.signs |= {sign for sign in _SIGNS if re.search(sign, text)}


def is_read_in_full(command: Command) -> bool:
    """An unread step may have done anything."""
    machine = command.machine
    return machine.is_building and not machine.omissions.has_unread_steps
