"""What one run of conda is asked for."""

import re

from imagegen.read.machine.environments import Environment
from imagegen.read.machine.unknown import CHECK_THE_IMAGE
from imagegen.read.projects.conda import CondaList, Spec
from imagegen.read.shell.command import Command

# In order of authority.
_CUDA_CHOOSERS = ("pytorch-cuda", "cudatoolkit", "cuda-version", "cuda-toolkit", "cuda", "cuda-runtime")
# The toolkit, compilers and other tools: none is a program with kernels of its own.
TOOLS = (
    "python", "pip", "git", "make", "cmake", "ninja", "ccache", "pkg-config", "gcc*", "gxx*", "*compiler*",
    "sysroot*", "binutils*", "cuda*", "cudnn", "nccl", "nvcc*", "nsight*", "libcu*", "libnpp*", "libnv*",
)  # fmt: skip
_GPU_CHANNELS = ("rapidsai", "nvidia")
TORCH = ("pytorch", "pytorch-gpu", "pytorch-cpu")
TORCH_FAMILY = (*TORCH, "torchvision", "torchaudio", "torchtext")
BRING_NO_LIBRARIES = (*TOOLS, *TORCH_FAMILY, "pytorch-cuda", "mkl", "setuptools", "wheel", "ffmpeg")


def _has_gpu_channel(channels: str) -> bool:
    return any(each in channels for each in _GPU_CHANNELS)


def _asks_for_gpu(spec: Spec) -> bool:
    has_gpu_build = "cuda" in spec.build or "gpu" in spec.build
    return has_gpu_build or spec.name in _CUDA_CHOOSERS or _has_gpu_channel(spec.channel)


class CondaInstall:
    def __init__(self, command: Command, environment: Environment, listed: CondaList) -> None:
        self.command, self.machine, self.environment = command, command.machine, environment
        self.specs = {spec.name: spec for spec in listed.specs}
        self.channels = " ".join(listed.channels)
        versions = (self.specs[name].version for name in _CUDA_CHOOSERS if name in self.specs)
        # dgl-cuda10.2 needs that cudatoolkit.
        in_names = re.findall(r"-cuda([0-9]+\.[0-9])\b", " ".join(self.specs))
        self.cuda = next(filter(None, [*versions, *in_names]), "")
        self.asks_for_gpu = any(map(_asks_for_gpu, listed.specs)) or _has_gpu_channel(self.channels)

    @property
    def has_torch(self) -> bool:
        return any(package.name == "torch" for package in self.environment.packages)

    def _note_stand_in(self, spec: Spec) -> None:
        what = (
            f"Conda's build of {spec.name} was not measured, so the wheel of that release stands in for it."
        )
        self.machine.omissions.note(what, CHECK_THE_IMAGE, spec.origin)
