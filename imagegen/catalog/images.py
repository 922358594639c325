"""What the catalog knows of an image reference."""

import re
from collections.abc import Iterator
from itertools import islice

from imagegen.catalog.catalog import Catalog
from imagegen.catalog.cuda_tags import FLAVORS as FLAVORS
from imagegen.catalog.cuda_tags import cuda_image
from imagegen.catalog.cuda_tags import expand_requirement as expand_requirement
from imagegen.catalog.libraries import in_force
from imagegen.catalog.systems import systems_named
from imagegen.model.build import Build
from imagegen.model.findings import Json
from imagegen.model.image import Existence, Image
from imagegen.model.package import BASE_IMAGE, Package
from imagegen.model.pin import Pin
from imagegen.model.references import Reference, parse_reference
from imagegen.model.targets import Targets
from imagegen.model.versions import Version, parse_version

CUDA_REPOSITORY = "nvidia/cuda"
FAMILIES = {"cuda": CUDA_REPOSITORY, "pytorch": "pytorch/pytorch", "ngc": "nvcr.io/nvidia/pytorch"}

_MIRRORS = ("mirror.gcr.io", "docker.m.daocloud.io", "docker.1ms.run")
_DOCKER_HUB = (None, "docker.io", "index.docker.io", "registry-1.docker.io", *_MIRRORS)
_LAST_TORCH_WITH_SHORT_TAGS = (1, 5)
_PYTORCH_TAG = r"([0-9]+\.[0-9]+\.[0-9]+)-cuda([0-9]+\.[0-9])(\.[0-9])?-cudnn([0-9]+)-(runtime|devel)"


def find_image(ref: str, arch: str, catalog: Catalog) -> Image:
    """Mirrors count as the original: a reference is matched by the end of its path."""
    reference = parse_reference(ref)
    tag = reference.tag or "latest"

    def within(repository: str) -> bool:
        return is_repository(reference, repository.removeprefix("nvcr.io/"))

    listed = catalog.section("images")
    names = [ref.partition("@")[0], *(f"{name}:{tag}" for name in FAMILIES.values() if within(name))]
    record = next((listed[name] for name in names if name in listed), None)
    if reference.digest and not reference.tag:
        return Image(ref, "unknown")
    if within(CUDA_REPOSITORY) and not record:
        return cuda_image(ref, tag, arch, catalog)
    if within(FAMILIES["pytorch"]) and (image := _pytorch_image(ref, tag, arch, record, catalog)):
        return image
    if record:
        from imagegen.catalog.listed_images import listed_image, ngc_image

        is_ngc = within(FAMILIES["ngc"])
        return ngc_image(ref, tag, record, catalog) if is_ngc else listed_image(ref, record, catalog)
    if is_plain(reference, catalog):
        return Image(ref, python=_python_in_tag(reference))
    return _image_from_recipe(ref, reference, arch, catalog)


def _image_from_recipe(ref: str, reference: Reference, arch: str, catalog: Catalog) -> Image:
    from imagegen.catalog.recipe_images import image_of
    from imagegen.catalog.recipes import recipe_of

    recipe = recipe_of(reference, catalog)
    # A digest holds a moving tag at some day in the past.
    if not recipe or (reference.digest and (recipe.same_as or recipe.moves)):
        return Image(ref, "unknown")
    if not recipe.same_as:
        return image_of(ref, recipe, arch, catalog)
    last_seen = f"{ref.removesuffix(f':{reference.tag}')}:{recipe.same_as}"
    image = find_image(last_seen, arch, catalog)
    if image.existence in ("unknown", "absent"):
        return Image(ref, image.existence)
    return image._replace(ref=ref, same_as=last_seen)


def is_repository(reference: Reference, name: str) -> bool:
    """Anybody can publish an `acme/python`, so that is not `python`."""
    if "/" in name:
        owner = name.partition("/")[0]
        is_on_that_host = "." in owner and f".{reference.registry}/{reference.path}".endswith(f".{name}")
        return is_on_that_host or f"/{reference.path}".endswith(f"/{name}")
    if reference.path == name:
        return reference.registry in _DOCKER_HUB
    # Mirrors keep Docker's own images under `library`, or under the Hub's own name.
    return f"/{reference.path}".endswith((f"/library/{name}", f"/docker.io/{name}"))


def is_plain(reference: Reference, catalog: Catalog) -> bool:
    """Whether this is an image known to hold no GPU code. Some of those have tags on CUDA too."""
    names = catalog.section("general")["images_without_cuda"]
    return "cuda" not in (reference.tag or "") and any(is_repository(reference, name) for name in names)


def _python_in_tag(reference: Reference) -> Version | None:
    """python:3.12-slim and uv:python3.12-bookworm."""
    name = reference.path.rpartition("/")[2]
    match = re.search(r"python:?(3\.[0-9]{1,2})", f"{name}:{reference.tag}")
    return parse_version(match[1]) if match else None


def cuda_releases(catalog: Catalog) -> list[str]:
    """The releases that have tags, newest first."""
    listed = (release for release, record in catalog.section("cuda_images").items() if record.get("tags"))
    return sorted(listed, key=parse_version, reverse=True)


def cuda_ref(release: str, flavor: str, os: str, cudnn: bool, catalog: Catalog) -> str:
    spelling = catalog.section("cuda_images").get(release, {}).get("cudnn", "cudnn")
    return f"{CUDA_REPOSITORY}:{release}-{spelling + '-' if cudnn else ''}{flavor}-{os}"


def cuda_images(
    release: str, flavor: str, systems: list[str], cudnn: bool, arch: str, catalog: Catalog
) -> Iterator[Image]:
    """A release's tags that are known to exist, in the order of `systems`."""
    offered = {os for row in catalog.section("cuda_images")[release]["tags"] for os in row["os"]}
    for os in filter(offered.__contains__, systems):
        ref = cuda_ref(release, flavor, os, cudnn, catalog)
        image = cuda_image(ref, ref.partition(":")[2], arch, catalog)
        if image.existence in ("known", "second-hand", "unverified"):
            yield image


def _pytorch_image(ref: str, tag: str, arch: str, record: Json | None, catalog: Catalog) -> Image | None:
    """The tag says which wheel is inside. `devel` is built on nvidia/cuda, `runtime` on a plain OS."""
    series = re.match(r"([0-9]\.[0-9]{1,2})-cuda", tag)
    if series and not record and parse_version(series[1]) > _LAST_TORCH_WITH_SHORT_TAGS:
        return Image(ref, "absent", remedy=f"Write the whole release in the tag, such as {series[1]}.0.")
    if not record and re.search(r"-cuda.*-ubuntu", tag):
        remedy = "PyTorch's tags name cuDNN and no system, as 2.5.1-cuda12.4-cudnn9-runtime does."
        return Image(ref, "absent", remedy=remedy)
    parts = re.fullmatch(_PYTORCH_TAG, tag)
    bases = catalog.section("notes/bases")
    usual_cudnn = in_force(bases["pytorch_cudnn"], parse_version(parts[1])) if parts else None
    if not parts or not usual_cudnn:
        return None
    version, cuda, cuda_patch, cudnn, flavor = parts.groups()
    framework = catalog.framework("pytorch")
    wheel = framework.nearest(Pin("pytorch", version, f"cu{cuda.replace('.', '')}"), None)
    is_listed_release = bool(framework.matching(Pin("pytorch", version)))
    right_cudnn = "7" if cuda.startswith("10.") else usual_cudnn
    has_other_cudnn = cudnn != right_cudnn
    existence: Existence = "known"
    if arch != "amd64" or (is_listed_release and not record and (wheel.targets is None or has_other_cudnn)):
        existence = "absent"
    elif not record and (cuda_patch or _lacks_image(version, cuda, bases)):
        existence = "probable"
    elif not record or "published" in record.get("unverified", ()):
        existence = "unverified"
    torch = Package("torch", wheel.version, wheel.variant, brought_by=BASE_IMAGE)
    reported = in_force(bases["pytorch_pythons"], parse_version(version))
    python = parse_version(reported) if reported else None
    is_misspelt = has_other_cudnn and wheel.targets is not None and arch == "amd64"
    remedy = f"Write cudnn{right_cudnn} in the tag, as all of this release's have." if is_misspelt else ""
    if flavor == "runtime":
        return Image(ref, existence, framework=torch, python=python, remedy=remedy)
    base = _newest_devel_image(cuda, arch, catalog) or Image(ref, nvcc=True)
    base = base._replace(ref=ref, existence=existence, cuda=parse_version(cuda), os=None)
    return base._replace(framework=torch, python=python, remedy=remedy)


def _lacks_image(version: str, cuda: str, bases: Json) -> bool:
    """Early releases had images for only some of their wheels."""
    cudas = in_force(bases["pytorch_cudas"], parse_version(version))
    return cudas is not None and cuda not in cudas.split()


def _newest_devel_image(cuda: str, arch: str, catalog: Catalog) -> Image | None:
    """The tag does not name the patch, so one whose start-up requirement is on record stands in."""
    systems = systems_named(None, catalog)
    images: list[Image] = []
    for release in cuda_releases(catalog):
        if release.startswith(f"{cuda}."):
            images += islice(cuda_images(release, "devel", systems, False, arch, catalog), 1)
    return min(images, key=lambda image: bool(image.unverified), default=None)


def built_in_package(
    name: str, version: str, cuda: Version, targets: Targets, unverified: tuple[str, ...] = ()
) -> Package:
    """A framework that the image's makers compiled themselves, against the image's own libraries."""
    build = Build(name, version, evidence="documented", on_pypi=False, cuda=cuda[:2], targets=targets)
    return Package(name, version, build=build._replace(unverified=unverified), brought_by=BASE_IMAGE)
