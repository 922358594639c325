"""Commands that work in a person's shell, whose startup files a build does not read."""

import re

from imagegen.read.shell.command import Command
from imagegen.read.shell.scripts import find_script

# Each program's own installer, and the variables that choose its folder.
_INSTALLERS = {
    "uv": ("astral.sh/uv/install.sh", ("UV_INSTALL_DIR", "UV_UNMANAGED_INSTALL", "XDG_BIN_HOME")),
    "poetry": ("install.python-poetry.org", ("POETRY_HOME",)),
}
_USUAL_FOLDER = "~/.local/bin"


def note_installer(command: Command) -> None:
    """For any command, since the script often arrives through a pipe."""
    machine = command.machine
    text = " ".join(command.words)
    # A link, a move or a line for a startup file counts as a repair.
    if re.search(r"\.local|^(ln|mv|cp|install|pipx?3?) |-m pip", text):
        machine.in_users_folder = frozenset()
    if not machine.base_is_plain or not re.fullmatch(r"(ba)?sh|python[0-9.]*", command.name):
        return
    for program, (address, variables) in _INSTALLERS.items():
        is_moved = any(map(command.variables.get, (*variables, "XDG_DATA_HOME")))
        is_piped = command.input is not None and address in machine.last_download
        if is_piped and not is_moved and program not in machine.asked_for:
            machine.in_users_folder |= {program}


def report_program_off_path(command: Command) -> None:
    machine, program = command.machine, command.words[0]
    if program not in machine.in_users_folder or command.shell.is_set_up or not command.surely_counts:
        return
    machine.in_users_folder -= {program}
    folder = command.path(_USUAL_FOLDER)
    if "/.local/bin" not in command.variables.get("PATH", "") and find_script(command)[1] is None:
        what = f"Its installer puts {program} in {folder}, which is not on PATH: {program}: not found."
        machine.omissions.fault(what, f"Add ENV PATH={folder}:$PATH.", command.origin, is_sure=False)


def report_conda_activate(command: Command) -> None:
    machine = command.machine
    is_known = machine.base_is_plain or machine.base.startswith(("continuumio/", "condaforge/"))
    if command.name != "conda" or command.shell.is_set_up or not is_known:
        return
    if command.is_a_sure_step:
        what = f"{command} needs conda's shell function, which this step has not loaded: Run 'conda init'."
        remedy = "Start each command with `conda run -n NAME`, or put the environment's bin first on PATH."
        machine.omissions.fault(what, remedy, command.origin, is_sure=False)
