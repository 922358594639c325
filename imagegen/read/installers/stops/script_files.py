"""A script that is started by its first line, and was saved in a way that Linux does not start."""

from pathlib import Path

from imagegen.files.repository import enclosing_repository
from imagegen.read.installers.stops.signs import MENDS_LINE_ENDS, SETS_MODES
from imagegen.read.machine.files import File
from imagegen.read.shell.command import Command

_LONGEST_FIRST_LINE = 256


def report_windows_line_ends(command: Command, script: File) -> None:
    """Linux takes the carriage return for a part of the interpreter's name."""
    machine = command.machine
    if not isinstance(script.content, Path) or MENDS_LINE_ENDS in machine.signs or not command.surely_counts:
        return
    with script.content.open("rb") as stream:
        first_line = stream.readline(_LONGEST_FIRST_LINE)
    if first_line.startswith(b"#!") and first_line.endswith(b"\r\n"):
        what = f"{script.start.file} has Windows line ends, so it does not start: no such file or directory."
        remedy = "Save it with LF line ends, and add `*.sh text eol=lf` to .gitattributes."
        machine.omissions.fault(what, remedy, command.origin, is_sure=False)


def report_not_executable(command: Command, script: File) -> None:
    """Only in a checkout, since an archive or a paste may have lost the mode."""
    machine, path = command.machine, script.content
    is_in_an_image = machine.is_building or machine.start_origin
    if (
        not isinstance(path, Path)
        or not is_in_an_image
        or SETS_MODES in machine.signs
        or not command.surely_counts
    ):
        return
    is_executable = path.stat().st_mode & 0o111
    if not is_executable and enclosing_repository(path.parent):
        what = f"{script.start.file} is not executable, so it does not start: permission denied."
        remedy = "Run `chmod +x` on it and commit that, or copy it with COPY --chmod=755."
        machine.omissions.fault(what, remedy, command.origin, is_sure=False)
