"""Which libraries and tools belong to CUDA."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from imagegen.model.versions import Version

# A copy that a wheel renamed for itself, such as libcudart-d0da41ae.so.11.0, serves nobody else.
_CUDA_LIBRARY = re.compile(
    r"lib(cublas|cudart|cudnn|cudss|cufft|cufile|cupti|curand|cusolver|cusparse|cutensor|nccl|npp"
    r"|nvJitLink|nvToolsExt|nvfatbin|nvinfer|nvjpeg|nvonnxparser|nvparsers|nvrtc|nvshmem_host|nvvm)"
    r"\w*\.so(\.[0-9]+)+"
)
_TOOLS = {"nvcc": "nvcc", "ptxas": "ptxas", "libdevice.10.bc": "libdevice"}

# These carry CUDA's own major as theirs. cuFFT, cuRAND and cuSOLVER count differently.
_NUMBERED_LIKE_CUDA = re.compile(r"lib(?:cudart|cublas|nvrtc|nvJitLink)(?:[-.][0-9a-f]{8})?\.so\.(1[0-9])\b")
_RUNTIME_BEFORE_11 = re.compile(r"libcudart(?:-[0-9a-f]{8})?\.so\.(8|9|10)\.([0-9])")
_RENAMED_COPY = re.compile(r"lib(cu|nv|nccl)\w*[-.][0-9a-f]{8}\.so")

# The CUDA that first had each family of driver functions, from cudaTypedefs.h in NVIDIA's runtime wheel.
_DRIVER_FUNCTIONS = {
    "cuTensorMapEncode": (12, 0),
    "cuLibraryLoad": (12, 0),
    "cuMulticast": (12, 1),
    "cuGreenCtx": (12, 4),
    "cuCtxFromGreenCtx": (12, 4),
    "cuGreenCtxStreamCreate": (12, 5),
    "cuMemcpyBatchAsync": (12, 8),
}


def is_cuda_library(soname: str) -> bool:
    return bool(_CUDA_LIBRARY.fullmatch(soname))


def provided_by(paths: Iterable[str]) -> tuple[str, ...]:
    provided = set()
    for path in paths:
        name = PurePosixPath(path).name
        if path.startswith("torch/lib/"):
            # PyTorch renames its copies but leaves their sonames, so once loaded they serve others.
            name = re.sub(r"-[0-9a-f]{8}(?=\.so)", "", name)
        if is_cuda_library(name):
            provided.add(name)
        elif name in _TOOLS:
            provided.add(_TOOLS[name])
    return tuple(sorted(provided))


def is_renamed_copy(path: str) -> bool:
    """One of NVIDIA's libraries, bundled under a name of the wheel's own."""
    return bool(_RENAMED_COPY.match(PurePosixPath(path).name))


def cuda_major_of(sonames: Iterable[str]) -> int | None:
    """None unless the libraries agree on one."""
    majors = {int(match[1]) for match in map(_NUMBERED_LIKE_CUDA.match, sonames) if match}
    return majors.pop() if len(majors) == 1 else None


def old_cuda_of(sonames: Iterable[str]) -> Version | None:
    """Before CUDA 11, the runtime's soname changed with every minor."""
    for match in filter(None, map(_RUNTIME_BEFORE_11.match, sonames)):
        return int(match[1]), int(match[2])
    return None


def driver_api_of(symbols: Iterable[str]) -> Version | None:
    """The oldest CUDA whose driver has all of these functions, where that is later than 11."""
    needed = [cuda for name in symbols for start, cuda in _DRIVER_FUNCTIONS.items() if name.startswith(start)]
    return max(needed, default=None)
