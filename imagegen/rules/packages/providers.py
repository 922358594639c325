"""In words, what would provide the libraries that a package lacks."""

from imagegen.catalog.libraries import SystemLibrary, cuda_majors_with, library_name, library_of, major_of
from imagegen.model.build import Build
from imagegen.model.package import Package
from imagegen.rules.chain import Chain, either
from imagegen.rules.wording import listed

WHEEL_FOLDERS = "site-packages/nvidia/*/lib"


def how_to_provide(chain: Chain, package: Package, build: Build, sonames: list[str]) -> str:
    if sonames == ["libgomp.so.1"]:
        return "Install libgomp1 with apt, or libgomp with dnf."
    libraries = [library for soname in sonames if (library := library_of(soname, chain.catalog))]
    extra = _extra_with(chain, package, build, sonames[0])
    wheels = _wheels_with(chain, build, sonames)
    ways = []
    if extra:
        ways.append(f"install {package.name}[{extra}]")
    if any(library.flavor for library in libraries):
        ways.append(f"use {_image_with(chain, build, sonames, libraries)}")
    if wheels and not extra and not package.is_archive:
        ways.append(f"install {listed(wheels)}, with {WHEEL_FOLDERS} on LD_LIBRARY_PATH")
    return either(ways or [f"install {libraries[0].title}"])


def _extra_with(chain: Chain, package: Package, build: Build, soname: str) -> str | None:
    providers = chain.catalog.packages.providers(soname)
    for dependency in build.dependencies:
        if dependency.extra not in package.extras and dependency.requirement.name in providers:
            return dependency.extra
    return None


def _image_with(chain: Chain, build: Build, sonames: list[str], libraries: list[SystemLibrary]) -> str:
    cuda = build.cuda
    for soname in sonames:
        majors = cuda_majors_with(soname, chain.catalog)
        if len(majors) == 1:
            cuda = majors
    flavor = "devel" if any(library.flavor == "devel" for library in libraries) else "runtime"
    words = f"a {flavor} image of CUDA {cuda[0]}" if cuda else f"a {flavor} image of nvidia/cuda"
    for needed in build.requires:
        if library_name(needed.soname) == "libcudnn" and not needed.optional:
            return f"{words} with cuDNN {major_of(needed.soname)}"
    return words


def _wheels_with(chain: Chain, build: Build, sonames: list[str]) -> list[str]:
    """A requirement for each of NVIDIA's wheels that has one of the sonames, in the build's own CUDA."""
    suffix = f"-cu{build.cuda[0]}" if build.cuda else ""
    wheels = []
    for soname in sonames:
        providers = chain.catalog.packages.providers(soname)
        names = [name for name in providers if name.startswith(("nvidia-", "tensorrt-"))]
        if not names:
            continue
        name = next((each for each in names if suffix in each), names[0])
        wheels.append(f"{name}=={major_of(soname)}.*" if library_name(soname) == "libcudnn" else name)
    return list(dict.fromkeys(wheels))
