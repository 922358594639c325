"""What a stack's system offers its programs: the base image, and what was installed on it."""

import re
from functools import lru_cache

from imagegen.catalog.catalog import Catalog
from imagegen.catalog.images import is_plain
from imagegen.catalog.inventory import COMPILERS, Inventory
from imagegen.catalog.libraries import in_force
from imagegen.catalog.system_packages import add_system_package
from imagegen.model.package import Contents, SystemPackage
from imagegen.model.references import Reference, parse_reference
from imagegen.model.stack import Stack
from imagegen.model.versions import Version, parse_version

_TOOLKIT_FOLDER = "/usr/local/cuda/lib64"
_INHERITED_PATH = r"\$\{?LD_LIBRARY_PATH\}?"
_LEADING_NUMBER = r"[0-9]{1,4}(?:\.[0-9]{1,4}){0,2}"
_CONDA_IMAGES = (
    "miniconda3",
    "anaconda3",
    "miniconda",
    "anaconda",
    "micromamba",
    "miniforge3",
    "mambaforge",
    "pixi",
)
# Stands for the newest patch, in a tag that names only a series.
_LAST_PATCH = 999


def contents_of(stack: Stack, catalog: Catalog) -> Contents | None:
    """None where nothing is known of the system. See `is_whole` for one that is known in part."""
    if stack.contents:
        return stack.contents
    image = stack.image
    if not image and not stack.cuda and not stack.system_packages:
        return None
    # Beside a CUDA image, or in a Dockerfile, `cuda` is the compiler of an earlier stage.
    is_left_behind = image is not None and bool(image.cuda or stack.image_origin)
    return _add_up(
        (image.same_as or image.ref) if image else None,
        bool(image and image.existence not in ("unknown", "opaque")),
        image.cuda if image else None,
        bool(image and image.nvcc),
        None if is_left_behind else stack.cuda,
        stack.system_packages,
        dict(stack.variables).get("LD_LIBRARY_PATH"),
        catalog,
    )


def is_whole(contents: Contents | None) -> bool:
    """Whether what is not listed is absent. `--cuda` alone tells of a toolkit, and not of its system."""
    return contents is not None and contents.glibc is not None


@lru_cache(maxsize=1024)
def _add_up(
    ref: str | None,
    is_listed: bool,
    image_cuda: Version | None,
    has_nvcc: bool,
    named_cuda: Version | None,
    system_packages: tuple[SystemPackage, ...],
    library_path: str | None,
    catalog: Catalog,
) -> Contents:
    inventory = Inventory(catalog)
    image_path = _add_image(inventory, ref, image_cuda, has_nvcc) if ref and (is_listed or image_cuda) else ""
    if named_cuda:
        inventory.add_toolkit(named_cuda, "devel")
        inventory.add_compilers(*COMPILERS)
    for package in system_packages:
        add_system_package(inventory, package)
    path = image_path if library_path is None else re.sub(_INHERITED_PATH, image_path, library_path)
    return inventory.contents([folder.rstrip("/") for folder in path.split(":")])


def _add_image(inventory: Inventory, ref: str, cuda: Version | None, has_nvcc: bool) -> str:
    """Returns the image's own LD_LIBRARY_PATH. Mirrors count as the original."""
    reference = parse_reference(ref.removeprefix("sha256:"))
    path, tag = f"/{reference.path}", reference.tag or "latest"
    if path.endswith("/nvidia/cuda") and cuda:
        return _add_cuda_image(inventory, tag, cuda)
    if path.endswith("/pytorch/pytorch") and _add_pytorch_image(inventory, tag, cuda):
        return ""
    if path.endswith("/nvidia/pytorch") and cuda and re.match(r"[0-9]{2}\.[0-9]{2}-", tag):
        _add_ngc_image(inventory, parse_version(tag[:5]), cuda)
    elif not cuda and is_plain(reference, inventory.catalog):
        _add_plain_image(inventory, path.rpartition("/")[2], tag)
    else:
        return _add_other_image(inventory, reference, cuda, has_nvcc)
    return ""


def _add_other_image(inventory: Inventory, reference: Reference, cuda: Version | None, has_nvcc: bool) -> str:
    from imagegen.catalog.recipe_images import base_of
    from imagegen.catalog.recipes import recipe_of

    recipe = recipe_of(reference, inventory.catalog)
    base = base_of(recipe, "amd64", inventory.catalog) if recipe else None
    if not recipe or not base:
        month = re.match(r"([0-9]{2}\.[0-9]{2})-", reference.tag or "")
        if cuda and month and "/nvidia/" in f"/{reference.path}":
            _add_ngc_image(inventory, parse_version(month[1]), cuda)
        elif cuda:
            inventory.add_toolkit(cuda, "devel" if has_nvcc else "runtime")
        return ""
    inventory.system = base.os
    library_path = _add_image(inventory, base.ref, base.cuda, base.nvcc) if base.cuda else ""
    if recipe.conda:
        inventory.tools.add("Python.h")
        inventory.add_library("libgomp", (1,))
    for package in recipe.system_packages:
        add_system_package(inventory, package)
    return library_path


def _add_cuda_image(inventory: Inventory, tag: str, cuda: Version) -> str:
    bases = inventory.catalog.section("notes/bases")
    words = tag.split("-")
    flavor = next((word for word in words if word in ("base", "runtime")), "devel")
    inventory.system = words[-1]
    inventory.add_toolkit(cuda, flavor)
    if flavor != "base":
        inventory.add_library("libnccl", (2,))
    if flavor == "devel":
        inventory.add_compilers(*COMPILERS)
    cudnn = in_force(bases["cudnn"], cuda)
    if "-cudnn" in tag and cudnn:
        inventory.add_library("libcudnn", parse_version(cudnn))
    if "tensorrt" in words:
        inventory.add_library("libnvinfer", (10,))
    return _TOOLKIT_FOLDER if cuda >= parse_version(bases["toolkit_on_library_path_since"]) else ""


def _add_pytorch_image(inventory: Inventory, tag: str, devel_cuda: Version | None) -> bool:
    """False for the oldest tags, which have recipes."""
    bases = inventory.catalog.section("notes/bases")
    parts = re.match(r"([0-9]+\.[0-9.]*[0-9])-cuda([0-9]+\.[0-9]+).*-cudnn([0-9])", tag)
    if not parts or not in_force(bases["pytorch_cudnn"], parse_version(parts[1])):
        return False
    torch, cuda, cudnn = map(parse_version, parts.groups())
    inventory.system = in_force(bases["pytorch_systems"], torch)
    inventory.tools.add("Python.h")
    if torch < parse_version(bases["pytorch_from_wheels_since"]):
        # These came from conda, whose Python looks in its own prefix for libraries.
        inventory.add_toolkit(cuda, "runtime")
        inventory.add_library("libgomp", (1,))
    else:
        # torch's wheel brings nvidia-cuda-runtime, where CuPy looks for them.
        inventory.tools.add("cuda_runtime.h")
    if devel_cuda:
        inventory.add_toolkit(cuda, "devel")
        inventory.add_library("libnccl", (2,))
        inventory.add_compilers(*COMPILERS)
        if cudnn == (8,):
            inventory.add_library("libcudnn", cudnn)
    return True


def _add_ngc_image(inventory: Inventory, month: Version, cuda: Version) -> None:
    bases = inventory.catalog.section("notes/bases")
    inventory.system = in_force(bases["ngc_systems"], month)
    inventory.add_toolkit(cuda, "devel")
    inventory.add_compilers(*COMPILERS)
    inventory.tools.add("Python.h")
    inventory.add_library("libnccl", (2,))
    for library, key in (("libcudnn", "ngc_cudnn"), ("libnvinfer", "ngc_tensorrt")):
        if major := in_force(bases[key], month):
            inventory.add_library(library, parse_version(major))


def _add_plain_image(inventory: Inventory, name: str, tag: str) -> None:
    inventory.system = _system_of(name, tag, inventory.catalog)
    if name in ("python", "uv", *_CONDA_IMAGES):
        inventory.tools.add("Python.h")
    if name in _CONDA_IMAGES:
        inventory.add_library("libgomp", (1,))
    if name == "rust" or (name in ("python", "uv") and "slim" not in tag and "alpine" not in tag):
        inventory.add_compilers(*COMPILERS)


def plain_system(ref: str, catalog: Catalog) -> str | None:
    """Such as debian12, for an image with no GPU code."""
    reference = parse_reference(ref)
    if not is_plain(reference, catalog):
        return None
    return _system_of(reference.path.rpartition("/")[2], reference.tag or "latest", catalog)


def _system_of(name: str, tag: str, catalog: Catalog) -> str | None:
    bases = catalog.section("notes/bases")
    if "alpine" in tag:
        return "alpine"
    for word in f"{name}-{tag}".split("-"):
        if word in bases["code_names"]:
            return str(bases["code_names"][word])
        if word in bases["glibc"]:
            return word
    number = re.match(_LEADING_NUMBER, tag)
    release = parse_version(number[0]) if number else ()
    if number and name == "python" and len(release) > 1:
        return in_force(bases["python_systems"], (*release, _LAST_PATCH))
    if number:
        for system in (f"{name}{number[0]}", f"{name}{release[0]}"):
            if system in bases["glibc"]:
                return system
    usual: str | None = bases["usual_system"].get(name)
    return usual
