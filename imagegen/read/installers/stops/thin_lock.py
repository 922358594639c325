"""A poetry.lock that was made from the metadata of torch's wheel for macOS."""

from imagegen.read.machine.environments import Environment
from imagegen.read.projects.install_list import InstallList
from imagegen.read.shell.command import Command

# Every torch needs it, so a lock without it is only an excerpt.
_IN_A_WHOLE_LOCK = "typing-extensions"
_REMEDY = "Take torch from PyTorch's index with a Poetry source, or lock torch 2.1.1 or later."


def report_absent_cuda_wheels(command: Command, environment: Environment, listed: InstallList) -> None:
    """Poetry installs only what is locked: github.com/pytorch/pytorch/issues/100974"""
    locked = {each.name for each in listed.requirements}
    if command.name != "poetry" or not listed.is_locked or not locked >= {"torch", _IN_A_WHOLE_LOCK}:
        return
    torch = next((each for each in environment.packages if each.name == "torch"), None)
    # The same build from PyTorch's own index has the libraries inside it.
    is_from_pypi = all(not each.variant for each in listed.requirements if each.name == "torch")
    if not torch or not torch.build or not torch.build.on_pypi or not is_from_pypi:
        return
    needed = {each.requirement.name for each in torch.build.dependencies}
    has_cuda_wheels = any(name.startswith("nvidia-") for name in locked | command.machine.asked_for)
    if any(name.startswith("nvidia-") for name in needed) and not has_cuda_wheels:
        what = (
            f"The lock lacks NVIDIA's wheels, which PyPI's {torch} needs. "
            "`import torch` fails unless the system has all those libraries."
        )
        command.machine.omissions.fault(what, _REMEDY, torch.origin, is_sure=False)
