"""What is compiled against torch is beside the release, the CUDA and the ABI that it was built for."""

import re

from imagegen.catalog.environment import Environment
from imagegen.model.build import Build
from imagegen.model.findings import Finding, Severity
from imagegen.model.package import BASE_IMAGE, Package
from imagegen.model.versions import Version, dotted
from imagegen.rules.chain import Chain, Findings, either
from imagegen.rules.packages.requirements import unmet_requirements
from imagegen.rules.wording import about, in_words, listed, other_build

# A prebuilt wheel's local version names its torch: cu12torch2.4cxx11abiFALSE, or pt24cu121.
_TORCH_IN_VARIANT = re.compile(r"(?:torch|pt)([12])\.?([0-9]{1,2})")
_ABI_IN_VARIANT = re.compile(r"cxx11abi(true|false)", re.IGNORECASE)
_ON_TORCHS_INDEX = ("torchvision", "torchaudio", "xformers")


def suit_torch(chain: Chain) -> Findings:
    for environment in chain.software.environments:
        torch, torch_cuda = environment.torch, environment.torch_cuda
        if not torch or not torch_cuda:
            continue
        for package in environment.packages:
            if package.brought_by == torch.brought_by == BASE_IMAGE:
                continue
            needed = (
                _other_release(environment, package, torch)
                or _other_cuda(environment, package, torch_cuda)
                or _other_abi(package, torch)
            )
            if needed and not _requires_other_torch(environment, package):
                yield about(package, _mismatch(environment, package, torch, needed))


def _requires_other_torch(environment: Environment, package: Package) -> bool:
    """What the base image left behind needs only one finding."""
    unmet = unmet_requirements(environment, package, package.build) if package.build else []
    return package.brought_by == BASE_IMAGE and any(other.name == "torch" for _, other in unmet)


def _mismatch(environment: Environment, package: Package, torch: Package, needed: str) -> Finding:
    message = f"{in_words(package)} needs {needed}, and does not load beside {in_words(torch)}."
    matching = f"install the {package.name} that was built for {torch}"
    if torch.build and torch.build.index_url and package.name in _ON_TORCHS_INDEX:
        matching += f", from {torch.build.index_url}"
    # The user may never import what the base image left behind.
    severity: Severity = "warning" if package.brought_by == BASE_IMAGE else "error"
    # A flag asks for its kernels. A file may list it just in case.
    if package.origin and environment.traits(package).works_without_kernels:
        severity = "warning"
        message += " It goes on without its kernels, and is much slower."
    return Finding("package-mismatch", severity, message, either([matching, f"use {needed}"]))


def _other_release(environment: Environment, package: Package, torch: Package) -> str | None:
    if wanted := environment.traits(package).other_torch_needed(package.version, torch.version):
        return f"torch{wanted}"
    named = _TORCH_IN_VARIANT.search(package.variant or "")
    if named and (int(named[1]), int(named[2])) != torch.release[:2]:
        return f"torch=={named[1]}.{named[2]}.*"
    return None


def _other_cuda(environment: Environment, package: Package, torch_cuda: Version) -> str | None:
    cuda = package.build.cuda if package.build else None
    if not cuda or not environment.traits(package).extends_torch:
        return None
    compared = 2 if environment.needs_same_cuda_minor(package) and len(cuda) > 1 else 1
    if cuda[:compared] == torch_cuda[:compared]:
        return None
    return f"a torch for CUDA {dotted(cuda[:compared])}"


def _other_abi(package: Package, torch: Package) -> str | None:
    has_new_abi = package.build.cxx11_abi if package.build else None
    if named := _ABI_IN_VARIANT.search(package.variant or ""):
        has_new_abi = named[1].lower() == "true" or _was_built_with_new_abi(package)
    torch_has_new_abi = torch.build.cxx11_abi if torch.build else None
    if has_new_abi is None or torch_has_new_abi in (None, has_new_abi):
        return None
    return f"a torch {'with' if has_new_abi else 'without'} the C++11 ABI"


def _was_built_with_new_abi(package: Package) -> bool:
    """FALSE in a name says only that the ABI was not forced, so it is that of the torch that built it."""
    named = _TORCH_IN_VARIANT.search(package.variant or "")
    built_with = (int(named[1]), int(named[2])) if named else ()
    # From 2.8, flash-attn takes torch 2.6 for CUDA 12.6.
    took_cu126 = built_with == (2, 6) and package.name == "flash-attn" and package.release >= (2, 8)
    return built_with >= (2, 7) or took_cu126


def have_library_for_cuda(chain: Chain) -> Findings:
    """bitsandbytes holds one library for each of several CUDAs, and picks by torch's."""
    if "BNB_CUDA_VERSION" in chain.software.variables:
        return
    for environment in chain.software.environments:
        for package, build in environment.builds:
            if build.cuda_choices and environment.torch_cuda and not environment.cuda_choice(package, build):
                yield about(package, _no_library(chain, package, build, environment.torch_cuda))


def _no_library(chain: Chain, package: Package, build: Build, torch_cuda: Version) -> Finding:
    def has_library(other: Build) -> bool:
        return any(choice.cuda == torch_cuda for choice in other.cuda_choices)

    held = listed([dotted(choice.cuda) for choice in build.cuda_choices])
    message = f"{in_words(package)} has no library for torch's CUDA {dotted(torch_cuda)}, only for {held}."
    ways = [other_build(chain, package, has_library), "use a torch for one of those"]
    return Finding("package-mismatch", "error", message, either([way for way in ways if way]))
