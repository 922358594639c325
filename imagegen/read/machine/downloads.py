"""Downloaded archives that hold GPU code."""

import posixpath
import re
from urllib.parse import unquote

from imagegen.model.build import Build
from imagegen.model.origin import Origin
from imagegen.model.package import Package
from imagegen.read.machine.machine import Machine
from imagegen.read.machine.unknown import CHECK_THE_IMAGE, quoted

_BUILT_FOR_A_GPU = re.compile(r"(?i)(?:cuda|gpu|cublas|(?<![a-z])cu1[0-9])[^/]*\.(?:tgz|zip|tar\.\w+)$")
# These are libraries for other code, or source.
_OF_NVIDIAS_OWN = re.compile(r"(?i)nvidia\.com|cudnn|/archive/")
_ONNXRUNTIME = re.compile(r"/onnxruntime-linux-x64-(?:gpu[-_]?)?(?:cuda(1[0-9])-)?([0-9.]+)\.tgz$")
_CUDNN = re.compile(r"/cudnn-(?:linux-\w+-|[0-9.]+-linux-x64-v)([0-9]+\.[0-9]+)[^/]*\.(?:tgz|tar\.xz)$")
_LIBTORCH = re.compile(r"/(cu[0-9]+)/libtorch-(?:cxx11-abi-)?shared-with-deps-([0-9.]+)(?:\+\1)?\.zip$")


def note_download(machine: Machine, url: str, origin: Origin) -> None:
    """Its makers release a library for C++ together with its wheel, which the catalog has."""
    url = unquote(url[-300:])
    archive = quoted(posixpath.basename(url))
    if cudnn := _CUDNN.search(url):
        machine.add_system_package("libcudnn", cudnn[1], "download", origin)
        what = f"The cuDNN in {archive} is taken to be put where programs find it."
        machine.omissions.note(what, CHECK_THE_IMAGE, origin)
    found = _onnxruntime(machine, url) or _libtorch(machine, url)
    if found:
        name, wheel = found
        machine.downloaded_libraries += (_as_library(name, wheel, origin),)
        what = f"{archive} was not read, so the wheel of that release stands in for it."
        machine.omissions.note(what, CHECK_THE_IMAGE, origin)
    elif _BUILT_FOR_A_GPU.search(url) and not _OF_NVIDIAS_OWN.search(url):
        what = f"{archive} holds GPU code that comes ready-made, and was not read."
        machine.omissions.doubt(what, CHECK_THE_IMAGE, origin)
    else:
        return
    machine.downloads_gpu_code = True


def _onnxruntime(machine: Machine, url: str) -> tuple[str, Build] | None:
    match = _ONNXRUNTIME.search(url)
    if not match or not re.search(r"gpu|cuda", match[0]):
        return None
    major, version = match.groups()
    for wheel in machine.catalog.packages.builds("onnxruntime-gpu", "amd64"):
        has_that_cuda = wheel.cuda and (wheel.cuda[0] == int(major) if major else wheel.on_pypi)
        if wheel.version == version and has_that_cuda:
            # A program in C++ finds nothing in pip's folders.
            needed = tuple(each._replace(found_in_wheels=False) for each in wheel.requires)
            return "libonnxruntime", wheel._replace(requires=needed)
    return None


def _libtorch(machine: Machine, url: str) -> tuple[str, Build] | None:
    match = _LIBTORCH.search(url)
    if not match:
        return None
    for wheel in machine.catalog.packages.builds("torch", "amd64"):
        if (wheel.variant, wheel.version) == match.groups():
            # The archive holds the libraries that it needs.
            return "libtorch", wheel._replace(requires=())
    return None


def _as_library(name: str, wheel: Build, origin: Origin) -> Package:
    build = Build(
        name,
        wheel.version,
        wheel.variant,
        evidence="inferred",
        cuda=wheel.cuda,
        targets=wheel.targets,
        requires=wheel.requires,
        ptx_isa=wheel.ptx_isa,
    )
    return Package(name, build.version, build.variant, build, origin, environment=name, is_archive=True)
