"""What a package of apt, dnf or conda adds to a system."""

import re

from imagegen.catalog.inventory import COMPILERS, Inventory
from imagegen.catalog.libraries import system_libraries
from imagegen.model.package import SystemPackage
from imagegen.model.versions import Version, parse_version

# A version, a platform or `-dev` at the end of a name: gcc-12, gxx_linux-64, libcublas-dev-12-4.
_SUFFIXES = re.compile(r"(_linux-.*|-devel|-dev|-cuda|-toolset|[-.]?[0-9]+)+$")
_NUMBER = r"[0-9]{1,4}(?:\.[0-9]{1,4}){0,2}"
_TOOLKIT_IN_NAME = r"-(1[0-9])[-.]([0-9])$"

_C_COMPILERS = {"gcc", "c-compiler"}
_CXX_COMPILERS = {
    *("g++", "gcc-c++", "gxx", "clang", "cxx-compiler", "compilers"),
    *("build-essential", "build-base", "development tools", "@development", "devtoolset"),
}
_TOOLKIT_FLAVORS = {
    "cuda": "devel",
    "cuda-toolkit": "devel",
    "cuda-runtime": "runtime",
    "cuda-libraries": "runtime",
    "cudatoolkit": "runtime",
    "pytorch": "runtime",
}
_NVCC = {"cuda-compiler", "cuda-minimal-build", "cuda-nvcc-tools", "cuda-nvcc-impl", "cuda-nvvm"}
_SEPARATE_LIBRARIES = {
    "cudnn": "libcudnn",
    "libcudnn": "libcudnn",
    "nvidia-cudnn": "libcudnn",
    "tensorrt": "libnvinfer",
    "tensorrt-libs": "libnvinfer",
    "libnvinfer": "libnvinfer",
}


def add_system_package(inventory: Inventory, package: SystemPackage) -> None:
    """A CUDA package whose release cannot be told leaves the system not fully known."""
    full_name = package.name.lower()
    name = _SUFFIXES.sub("", full_name)
    if package.installer == "copy":
        inventory.tools.add(package.name)
    elif name in _C_COMPILERS:
        inventory.add_compilers("cc")
    elif name in _CXX_COMPILERS:
        inventory.add_compilers(*COMPILERS)
    elif name in ("libgomp", "libomp"):
        inventory.add_library("libgomp", (1,))
    elif name in ("nccl", "libnccl"):
        inventory.add_library("libnccl", (2,))
    elif name in ("python", "libpython", "python3-all"):
        if package.is_from_a_manager or full_name.endswith(("-dev", "-devel")):
            inventory.tools.add("Python.h")
    elif name in _SEPARATE_LIBRARIES:
        _add_separate_library(inventory, _SEPARATE_LIBRARIES[name], package)
    elif name in ("nvidia-cuda-toolkit", "nvidia"):
        _add_distribution_toolkit(inventory, full_name)
    else:
        _add_toolkit_part(inventory, name, package)


def _release(text: str | None) -> Version | None:
    number = re.search(_NUMBER, text or "")
    return parse_version(number[0]) if number else None


def _add_separate_library(inventory: Inventory, library: str, package: SystemPackage) -> None:
    # libcudnn9-cuda-12 names its own major first, and CUDA's after it.
    release = _release(package.version) or _release(package.name.partition("-cuda")[0])
    if not release and package.name == "nvidia-cudnn":
        by_system = inventory.catalog.section("notes/bases")["distribution_cudnn"]
        release = _release(by_system.get(inventory.system))
    if release:
        inventory.add_library(library, release)
    else:
        inventory.system = None


def _add_distribution_toolkit(inventory: Inventory, name: str) -> None:
    if not name.startswith("nvidia-cuda-"):
        return
    cuda = inventory.catalog.section("notes/bases")["distribution_toolkits"].get(inventory.system)
    inventory.add_compilers(*COMPILERS)
    if cuda:
        inventory.add_toolkit(parse_version(cuda), "devel")
    else:
        inventory.system = None


def _add_toolkit_part(inventory: Inventory, name: str, package: SystemPackage) -> None:
    part = "cuda-nvcc" if name in _NVCC else name
    parts = {library.package for library in system_libraries(inventory.catalog).values()}
    if package.name == "pytorch" or (part not in parts and name not in _TOOLKIT_FLAVORS):
        return
    in_name = re.search(_TOOLKIT_IN_NAME, package.name)
    cuda = (int(in_name[1]), int(in_name[2])) if in_name else _release(package.version)
    # cuFFT, cuRAND and others have version numbers of their own, which are not the toolkit's.
    has_own_numbers = not in_name and name.startswith("lib") and name != "libcublas"
    if not cuda or has_own_numbers:
        inventory.system = None
        return
    cuda = (*cuda, 0) if len(cuda) == 1 else cuda
    if name in _TOOLKIT_FLAVORS:
        inventory.add_toolkit(cuda, _TOOLKIT_FLAVORS[name])
    else:
        inventory.add_toolkit_package(part, cuda)
    if part == "cuda-cudart" and "-dev" in package.name:
        inventory.tools.add("cuda_runtime.h")
    if name == "cudatoolkit":
        # conda's toolkit for CUDA 11 has no nvcc, but has what numba and XLA compile with.
        inventory.libraries["libnvvm.so.4"] = cuda
        inventory.tools.add("libdevice")
    if part == "cuda-nvcc" or _TOOLKIT_FLAVORS.get(name) == "devel":
        inventory.add_compilers(*COMPILERS)
