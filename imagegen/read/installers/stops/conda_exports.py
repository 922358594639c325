"""A conda list that was exported on another system than Linux."""

import re

from imagegen.model.origin import Origin
from imagegen.model.stack import Stack
from imagegen.model.steps import RiskyStep
from imagegen.read.machine.unknown import EXPORT_AGAIN, LEAVE_OUT_WINDOWS
from imagegen.read.projects.conda import CondaList
from imagegen.read.shell.command import Command

_ONLY_ON_WINDOWS = (
    "vc",
    "vs2015_runtime",
    "vc14_runtime",
    "ucrt",
    "zlib-wapi",
    "libzlib-wapi",
    "pywinpty",
    "m2w64-toolchain",
)
# The last line of the heading of `conda list --export`.
_PLATFORM = re.compile(r"(?m)^# platform: ((?:linux|osx|win)-\w+)")


def report_foreign_export(command: Command, listed: CondaList) -> None:
    omissions = command.machine.omissions
    is_from_linux = any(spec.name.startswith("libgcc") for spec in listed.specs)
    of_windows = next((spec for spec in listed.specs if spec.name in _ONLY_ON_WINDOWS), None)
    of_macos = next((spec for spec in listed.specs if spec.name == "libcxx" and spec.build), None)
    if of_windows:
        what = f"Conda has {of_windows.name} only for Windows, so this list cannot be installed on Linux."
        omissions.fault(what, LEAVE_OUT_WINDOWS, of_windows.origin, is_sure=True)
    elif of_macos and not is_from_linux:
        what = "This list looks like an export from macOS, and conda has no such builds for Linux."
        omissions.fault(what, f"{EXPORT_AGAIN}.", of_macos.origin, is_sure=False)


def exported_on(text: str) -> str | None:
    """Such as win-64, for the output of `conda list --export`."""
    heading = _PLATFORM.search(text)
    return heading[1] if heading else None


def with_foreign_platform(stack: Stack, platform: str) -> Stack:
    if platform.startswith("linux"):
        return stack
    what = f"This list was exported on {platform}, and conda has no such builds for Linux."
    step = RiskyStep(what, f"{EXPORT_AGAIN}.", Origin(stack.name), matters=False)
    return stack._replace(gaps=(*stack.gaps, step))
