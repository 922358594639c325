"""llama.cpp and whisper.cpp, built with make or CMake from a clone whose build files cannot be read."""

import re

from imagegen.model.steps import UnaimedBuild
from imagegen.model.targets import Target, Targets, parse_targets
from imagegen.model.versions import Version
from imagegen.read.installers.compilers import record, targets_in_flags
from imagegen.read.machine.machine import Certainty
from imagegen.read.shell.command import Command

_CUDA_IS_ON = re.compile(r"(?i)\b(GGML|LLAMA|WHISPER)_(CUDA|CUBLAS)(:BOOL)?=(on|1|true|yes)\b")
_NATIVE_IS_OFF = re.compile(r"(?i)GGML_NATIVE=(off|0|false)")
_NAME_THE_GPUS = {
    "make": "Set CUDA_DOCKER_ARCH to all, or to one target such as sm_86.",
    "cmake": "Add -DCMAKE_CUDA_ARCHITECTURES; `imagegen flags --for cmake` gives the list.",
}


def note_build(command: Command) -> bool:
    """For a step that lists no targets. Whether it is such a build, and has been recorded."""
    machine = command.machine
    given = dict(word.removeprefix("-D").split("=", 1) for word in command.arguments if "=" in word)
    # make reads its variables from the environment too, and CMake does not.
    settings = {**command.variables, **given} if command.name == "make" else given
    text = " ".join(f"{name}={value}" for name, value in settings.items())
    switch = _CUDA_IS_ON.search(text)
    if command.name not in _NAME_THE_GPUS or not switch or not machine.nvcc or not machine.is_building:
        return False
    if command.name == "cmake":
        word = settings.get("CMAKE_CUDA_ARCHITECTURES") or command.variables.get("CUDAARCHS", "")
    else:
        word = settings.get("CUDA_ARCH_FLAG" if switch[1] == "WHISPER" else "CUDA_DOCKER_ARCH", "")
    if word not in ("", "native"):
        targets = every_target(command, word) or targets_in_flags(f"-arch={word}")
        if targets:
            record(command, Certainty.STATED, targets, command.origin)
        return bool(targets)
    if _NATIVE_IS_OFF.search(text):
        # Its list then differs among revisions.
        return False
    record(command, Certainty.STATED, (), command.origin)
    what = (
        f"{command} names no GPUs. Most revisions then compile for those that the builder shows, "
        "and `docker build` shows none, so they get only nvcc's oldest target and lack their faster kernels."
    )
    machine.omissions.gaps.append(
        UnaimedBuild(what, _NAME_THE_GPUS[command.name], command.origin, matters=False)
    )
    return True


def every_target(command: Command, word: str | None) -> Targets:
    """What nvcc makes of `all` and `all-major`. Empty for any other word."""
    toolkit = command.machine.catalog.toolkits.get((command.machine.nvcc or ())[:2])
    if word not in ("all", "all-major") or not toolkit:
        return ()
    sms = sorted(sm for sm in toolkit.sms if word == "all" or sm % 10 == 0 or sm == min(toolkit.sms))
    return tuple(Target(sm, ptx=sm == sms[-1] // 10 * 10) for sm in sms)


def portable_targets(nvcc: Version) -> Targets:
    """What ggml-cuda/CMakeLists.txt has listed since late in 2025, with GGML_NATIVE off."""
    words = ["compute_75", "compute_80", "86"]
    if nvcc < (13,):
        words += ["compute_50", "compute_61", "compute_70"]
    if nvcc >= (11, 8):
        words.append("89")
    return parse_targets(" ".join(words))
