"""A script that was saved on Windows, and that is started by its first line."""

from pathlib import Path

from imagegen.read.installers.stops.signs import MENDS_LINE_ENDS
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
