"""Build steps that need a GPU, which `docker build` does not show, or an nvcc that the stage lacks."""

import re
from collections.abc import Iterable

from imagegen.read.machine.machine import Machine
from imagegen.read.shell.command import Command

_NEEDS_A_GPU = (
    r"(?m)^[^#\n]{0,2000}(assert +torch\.cuda\.is_available\(\)|torch\.cuda\.get_device_\w+\(|\.cuda\(\)"
    r"""|(\.to\(|[(,] ?device(_map)? ?= ?)["']cuda)"""
)
_ASKS_FIRST = r"\b(if(?! __name__)|try)\b|is_available\(\) +and\b"
_MAY_BRING_NVCC = r"nvcc|toolkit|compiler|minimal-build|^cuda(-[0-9-]+)?$|hpc|\.(deb|rpm)$"
_WITHOUT_NVCC = r"(ubuntu|debian)[0-9.]+"


def report_need_of_a_gpu(command: Command, code: str = "") -> None:
    """For nvidia-smi, or for Python code. Only a warning, since a builder can be set up to show one."""
    is_needed = not code or (re.search(_NEEDS_A_GPU, code) and not re.search(_ASKS_FIRST, code))
    if is_needed and command.is_a_sure_step:
        what = f"{command} needs a GPU, and `docker build` shows none, so the build stops here."
        command.machine.omissions.fault(
            what, "Run it when the container starts.", command.origin, is_sure=False
        )


def was_asked_for_nvcc(machine: Machine, other_names: Iterable[str] = ()) -> bool:
    """A package whose name gives no release of CUDA may still bring it. Conda's cudatoolkit does not."""
    names = [*(each.name for each in machine.system_packages.values()), *other_names]
    return any(re.search(_MAY_BRING_NVCC, name) for name in names if name != "cudatoolkit")


def report_absent_nvcc(command: Command) -> None:
    machine = command.machine
    if machine.nvcc or not command.is_a_sure_step:
        return
    may_be_there = machine.omissions.has_unread_steps or was_asked_for_nvcc(machine, machine.asked_for)
    has_other_source = machine.environments.conda_root or "cuda" in machine.last_download
    if re.fullmatch(_WITHOUT_NVCC, machine.system or "") and not may_be_there and not has_other_source:
        what = "This stage has no nvcc, so the build stops here."
        machine.omissions.fault(what, "Start from a devel image.", command.origin, is_sure=False)
