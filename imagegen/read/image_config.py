"""A stack from an image's own config, which outranks the catalog."""

import re
from collections.abc import Mapping
from typing import Literal

from imagegen.catalog.catalog import Catalog
from imagegen.catalog.images import built_in_package, find_image
from imagegen.model import labels
from imagegen.model.errors import BadInput
from imagegen.model.image import Image
from imagegen.model.package import Package
from imagegen.model.stack import Stack
from imagegen.model.targets import Targets, parse_targets
from imagegen.model.versions import parse_cuda
from imagegen.oci.config import ImageConfig
from imagegen.read.frameworks import stack_of_image, with_frameworks
from imagegen.read.start_requirements import requirements_in

_CUDA_VERSION = re.compile(r"[0-9]{1,2}\.[0-9]{1,3}(?:\.[0-9]{1,3})?")
_TARGET_VARIABLES = {
    "TORCH_CUDA_ARCH_LIST": "plain",
    "CUDAARCHS": "cmake",
    "CMAKE_CUDA_ARCHITECTURES": "cmake",
    "SM": "plain",
    "CUTLASS_NVCC_ARCHS": "plain",
    "FLASH_ATTN_CUDA_ARCHS": "plain",
    "CUDA_COMPUTE_CAP": "ptx",
}


def stack_from_config(ref: str, config: ImageConfig, has_compat: bool, catalog: Catalog) -> Stack:
    environment = config.environment
    listed = _listed(ref, config, catalog)
    version = _CUDA_VERSION.match(environment.get("CUDA_VERSION") or config.labels.get(labels.TOOLKIT, ""))
    image = Image(
        ref,
        cuda=parse_cuda(version[0]) if version else listed.cuda,
        requirements=requirements_in(environment),
        compat=_compat(environment, has_compat),
        nvcc=listed.nvcc or "NV_CUDA_CUDART_DEV_VERSION" in environment,
        framework=listed.framework,
        python=listed.python,
    )
    if "NVIDIA_PYTORCH_VERSION" in environment:
        image = image._replace(nvcc=True, framework=_ngc_torch(image, environment))
        return stack_of_image(image, config.arch, catalog)._replace(variables=tuple(environment.items()))
    stack = stack_of_image(image, config.arch, catalog)
    stack = stack._replace(targets=targets_in(environment), variables=tuple(environment.items()))
    stack = with_labels(stack, config.labels, catalog)
    if not (image.cuda or image.requirements or stack.packages) and listed.existence == "unknown":
        return stack._replace(image=image._replace(existence="opaque"))
    return stack


def is_in_catalog(ref: str, config: ImageConfig, catalog: Catalog) -> bool:
    """Whether the name is that of a published base, of whose contents the catalog can speak."""
    return _listed(ref, config, catalog).existence not in ("unknown", "absent")


def _listed(ref: str, config: ImageConfig, catalog: Catalog) -> Image:
    return Image(ref, "unknown") if ref.startswith("sha256:") else find_image(ref, config.arch, catalog)


def _compat(environment: Mapping[str, str], has_compat: bool) -> Literal["none", "always", "probed"]:
    if "_CUDA_COMPAT_PATH" in environment:
        return "probed"
    # NVIDIA writes exceptions for older drivers only where a compat library serves them.
    has_exceptions = any("driver<" in each for each in requirements_in(environment))
    return "always" if has_compat or has_exceptions else "none"


def with_labels(stack: Stack, found: Mapping[str, str], catalog: Catalog) -> Stack:
    """Add what a generated image says of itself."""
    if labels.TARGETS not in found:
        return stack
    stack = stack._replace(
        targets=parse_targets(found[labels.TARGETS]), avoids=frozenset(found.get(labels.AVOIDS, "").split())
    )
    return with_frameworks(stack, map(catalog.pin, found.get(labels.FRAMEWORKS, "").split()), catalog)


def targets_in(variables: Mapping[str, str]) -> Targets:
    """The targets that build systems' variables name. Words such as `native` name none."""
    for name, value in variables.items():
        if name in _TARGET_VARIABLES:
            # To CMake a bare number is both a cubin and PTX.
            if _TARGET_VARIABLES[name] == "cmake":
                value = re.sub(r"(?<![^;,\s])([0-9]+[af]?)(?![^;,\s])", r"\1+PTX", value)
            try:
                return parse_targets(f"compute_{value}" if _TARGET_VARIABLES[name] == "ptx" else value)
            except BadInput:
                continue
    return ()


def _ngc_torch(image: Image, environment: Mapping[str, str]) -> Package | None:
    """NGC exports the list that its own PyTorch was built with."""
    version = re.match(r"[0-9]+\.[0-9]+\.[0-9]+", environment.get("PYTORCH_VERSION", ""))
    targets = targets_in(environment)
    if not targets or not image.cuda:
        return image.framework
    return built_in_package("torch", version[0] if version else "", image.cuda, targets)
