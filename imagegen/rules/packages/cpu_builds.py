"""A package that is expected to use the GPU is a build that can."""

import re

from imagegen.catalog.environment import Environment
from imagegen.catalog.notes import notes_on
from imagegen.model.build import Build
from imagegen.model.findings import Finding, Severity
from imagegen.model.image import Image
from imagegen.model.package import Package
from imagegen.rules.chain import Chain, Findings, either
from imagegen.rules.wording import about, in_words, other_build


def use_the_gpu(chain: Chain) -> Findings:
    for environment in chain.software.environments:
        for package, build in environment.builds:
            if not _is_cpu_only(environment, package, build):
                continue
            dependent = _needs_its_gpu(environment, package)
            severity = "error" if dependent else _severity(chain, environment, package)
            if not severity:
                continue
            message = f"{in_words(package)} is built for the CPU only, and will not use the GPU."
            if dependent:
                message += f" {dependent} needs a build with CUDA."
            elif extra := _absent_cuda_extra(package, build):
                message += f" This release has no extra {extra}, and pip only warns of that."
            remedy = _remedy(chain, environment, package)
            yield about(package, Finding("cpu-only-build", severity, message, remedy))


def runs_on_the_cpu(environment: Environment, package: Package, build: Build) -> bool:
    """JAX gets its GPU code from another package."""
    if suppliers := environment.traits(package).gpu_from:
        return not build.cuda and not any(map(environment.has_gpu_build_of, suppliers))
    return build.cpu_only


def _is_cpu_only(environment: Environment, package: Package, build: Build) -> bool:
    traits = environment.traits(package)
    if not runs_on_the_cpu(environment, package, build):
        return False
    if traits.gpu_from:
        return True
    if traits.extends_torch and not environment.torch_cuda:
        # torch's own finding speaks for it.
        return False
    # A GPU twin beside it is a collision.
    gpu_folders = [environment.traits(user).folder for user in environment.gpu_users]
    return not traits.folder or traits.folder not in gpu_folders


def _absent_cuda_extra(package: Package, build: Build) -> str | None:
    """As cuda12_pip is, from JAX 0.6."""
    absent = package.extras - {each.extra for each in build.dependencies}
    return next((each for each in sorted(absent) if "cuda" in each), None)


def _needs_its_gpu(environment: Environment, package: Package) -> Package | None:
    if package is not environment.torch:
        return None
    for other, build in environment.builds:
        traits = environment.traits(other)
        # A CUDA build of torchvision links libraries that a CPU build of torch lacks.
        if (traits.needs_gpu_torch and not build.cpu_only) or (traits.extends_torch and build.cuda):
            return other
    return None


def _severity(chain: Chain, environment: Environment, package: Package) -> Severity | None:
    """None where it is on the CPU by design, as faster-whisper's onnxruntime is."""
    traits = environment.traits(package)
    if package.brought_by and notes_on(package.brought_by, chain.catalog).traits.wants_no_gpu:
        return None
    if not _gpu_has_another_use(chain):
        # A twin's name says that it is for the CPU, so that may be what the user wants.
        is_twin = traits.gpu_twin and not traits.gpu_from
        return "warning" if is_twin or _may_hold_a_gpu_program(chain.stack.image) else "error"
    # Nobody installs an extension of torch for its CPU code, even as one line in a list of everything.
    is_extension = traits.extends_torch and bool(package.build and not package.build.index_url)
    return traits.on_cpu if is_extension or environment.was_asked_for(package) else None


def _gpu_has_another_use(chain: Chain) -> bool:
    stack = chain.stack
    if stack.compiles or stack.projects or stack.binaries or any(gap.matters for gap in stack.gaps):
        return True
    knows = chain.catalog.packages.knows
    has_unknown_package = any(not each.build and not knows(each.name) for each in stack.packages)
    return has_unknown_package or any(each.gpu_users for each in chain.software.environments)


def _may_hold_a_gpu_program(image: Image | None) -> bool:
    return bool(image and image.existence == "unknown" and re.search(r"(?i)gpu|torch.*cuda", image.ref))


def _remedy(chain: Chain, environment: Environment, package: Package) -> str:
    if twin := environment.traits(package).gpu_twin:
        return f"Install {twin} in its place."
    if package.build and package.build.source_only:
        return (
            "It is compiled where no GPU is in sight, and then leaves its kernels out. "
            "Set FORCE_CUDA=1 and TORCH_CUDA_ARCH_LIST on a devel image, or name its makers' wheel."
        )
    gpu_build = other_build(chain, package, lambda other: other.cuda is not None)
    return either([gpu_build or "install a build with CUDA"])
