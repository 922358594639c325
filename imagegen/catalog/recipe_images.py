"""The image that a recipe makes."""

from imagegen.catalog.catalog import Catalog
from imagegen.catalog.cuda_tags import cuda_image
from imagegen.catalog.images import built_in_package
from imagegen.catalog.listed_images import assumed_targets, ngc_base
from imagegen.catalog.recipes import Recipe
from imagegen.model.build import Build
from imagegen.model.image import Image
from imagegen.model.package import BASE_IMAGE, Package
from imagegen.model.targets import parse_targets
from imagegen.model.versions import Version, parse_release, parse_version

_ONLY_JETSON = "It is made for a Jetson. For this host, start from nvidia/cuda."


def image_of(ref: str, recipe: Recipe, arch: str, catalog: Catalog) -> Image:
    """Unknown where the catalog lacks a part: the tag may state anything."""
    if arch not in recipe.platforms.split():
        # Most publishers add arm64 sooner or later, but what is made for a Jetson stays so.
        return Image(ref, "absent", remedy=_ONLY_JETSON) if arch == "amd64" else Image(ref, "unknown")
    base = base_of(recipe, arch, catalog)
    package = _package_of(recipe, base, arch, catalog) if base and recipe.package else None
    if not base or (recipe.package and not package):
        return Image(ref, "unknown")
    image = base._replace(
        ref=ref,
        existence="from-recipe" if package or base.cuda else "known",
        nvcc=base.nvcc or "cuda-nvcc" in recipe.apt,
        framework=package,
        python=parse_version(recipe.python) if recipe.python else base.python,
        same_as=ref if recipe.moves else None,
        min_driver=recipe.min_driver,
        min_sm=0 if package and package.version else recipe.min_sm,
        doubt=recipe.unverified,
        unverified=(*base.unverified, "contents") if recipe.recalled else base.unverified,
    )
    if package and image.cuda and not image.nvcc and image.cuda[:2] < min(catalog.toolkits):
        # Nothing is compiled with this toolkit, so the package can speak for one that the catalog lacks.
        return image._replace(cuda=None, compat="none")
    return image


def base_of(recipe: Recipe, arch: str, catalog: Catalog) -> Image | None:
    """Its `ref` names the base. An image stays usable after NVIDIA has deleted what it was made from."""
    kind, _, tag = recipe.base.partition(":")
    if kind == "ngc":
        return ngc_base(tag, catalog)
    if kind != "cuda":
        return Image(kind, os=kind) if kind else None
    series, _, variant = tag.partition("-")
    patches = [each for each in catalog.section("cuda_images") if each.startswith(f"{series}.")]
    for release in (*reversed(patches), series):
        image = cuda_image(f"nvidia/cuda:{release}-{variant}", f"{release}-{variant}", arch, catalog)
        if image.existence not in ("absent", "unknown"):
            return image
    return None


def _package_of(recipe: Recipe, base: Image, arch: str, catalog: Catalog) -> Package | None:
    name, _, version = recipe.package.partition("==")
    cuda = parse_version(recipe.cuda)[:2] if recipe.cuda else None
    # One that has neither a version nor targets is only there, so that pip leaves it alone.
    if recipe.cpu_only or not (version or recipe.targets):
        build = Build(name, version, evidence="documented", on_pypi=False, cpu_only=recipe.cpu_only)
        return Package(name, version, build=build, brought_by=BASE_IMAGE)
    if not recipe.targets and not recipe.min_sm:
        return _wheel(name, version, cuda, arch, catalog)
    cuda = cuda or base.cuda or ()
    if recipe.targets:
        return built_in_package(name, version, cuda, parse_targets(recipe.targets))
    targets = assumed_targets(cuda, recipe.min_sm, catalog)
    return built_in_package(name, version, cuda, targets, ("assumed",)) if targets else None


def _wheel(name: str, version: str, cuda: Version | None, arch: str, catalog: Catalog) -> Package | None:
    """The build for this CUDA, or else PyPI's. A series stands for its last release."""
    # RAPIDS writes 24.08 for 24.8.
    wanted = parse_release(version)
    parts = 2 if version.count(".") == 1 else len(wanted)
    for build in catalog.packages.builds(name, arch):
        is_meant = build.cuda == cuda if cuda else build.on_pypi
        if is_meant and parse_release(build.version)[:parts] == wanted[:parts]:
            # torch is left to `stack_of_image`, which adds what comes with it.
            own = None if name == "torch" else build
            return Package(name, build.version, build.variant, own, brought_by=BASE_IMAGE)
    return None
