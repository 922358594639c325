"""NVIDIA's system packages that do not suit the image that they are installed in."""

import re

from imagegen.read.shell.command import Command

_TENSORRT = re.compile(r"tensorrt(-dev|-libs)?|(python3-)?libnvinfer(-dev|-bin|1[0-9])?")
_DRIVER = re.compile(
    r"(nvidia-(driver|utils|headless)|libnvidia-compute|cuda-drivers)(-[0-9]+)?(-server|-open)*"
)


def report_driver(command: Command, names: list[str]) -> None:
    """github.com/k4yt3x/video2x/issues/1226 and github.com/tensorflow/build/issues/59"""
    word = next((name for name in names if _DRIVER.fullmatch(name.partition("=")[0])), None)
    if word and command.machine.is_building:
        what = (
            f"{word.partition('=')[0]} puts a driver's libraries into the image. On a host with another "
            "driver they can hide the host's own: Driver/library version mismatch, or CUDA error 803."
        )
        remedy = "Take it out. The host's driver and nvidia-smi are mounted when the container starts."
        command.machine.omissions.fault(what, remedy, command.origin_of(word), is_sure=False)


def report_open_tensorrt(command: Command, names: list[str]) -> None:
    """One version among them, or a repository of its own, may decide them all."""
    name = next(filter(_TENSORRT.fullmatch, names), None)
    if not name:
        return
    machine = command.machine
    major = command.variables.get("CUDA_VERSION", "").partition(".")[0]
    is_chosen = any(re.search(r"(nvinfer|tensorrt).*=", name) for name in names)
    has_own_source = machine.files.names("/etc/apt/preferences.d") or machine.has_other_apt_sources
    is_there = any(re.search(r"nvinfer|tensorrt", each.name) for each in machine.system_packages.values())
    is_older = major.isdecimal() and int(major[:3]) < machine.catalog.newest_toolkit.version[0]
    if not is_older or is_chosen or has_own_source or is_there:
        return
    what = (
        f"With no version, apt takes the {name} for the newest CUDA, and not for CUDA {major}. "
        "That needs a newer driver and other libraries."
    )
    remedy = f"Give each of TensorRT's packages a version for CUDA {major}, from `apt-cache madison {name}`."
    machine.omissions.fault(what, remedy, command.origin_of(name), is_sure=False)
