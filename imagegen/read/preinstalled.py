"""What a framework's image holds beside the framework, which an installer then leaves alone."""

import re
from collections.abc import Iterator, Sequence

from imagegen.catalog.catalog import Catalog
from imagegen.catalog.images import is_repository
from imagegen.catalog.numpy_bounds import needs_numpy_1
from imagegen.catalog.timeline import first_series_after, series_by_month
from imagegen.model.build import Build, Dependency
from imagegen.model.findings import Json
from imagegen.model.image import Image
from imagegen.model.package import BASE_IMAGE, Package
from imagegen.model.references import parse_reference
from imagegen.model.requirement import Requirement
from imagegen.model.steps import RiskyStep
from imagegen.model.versions import parse_release, release_matches

_EXTEND_TORCH = ("transformer-engine", "flash-attn")
_PIN_THEIR_TORCH = ("torchvision", "torchaudio", "torchtext", "torchdata")


def with_preinstalled(
    packages: tuple[Package, ...], image: Image, platform: str, catalog: Catalog
) -> tuple[Package, ...]:
    """They have no version, since none was read. Their builds hold an estimate, for installers alone."""
    if not packages:
        return packages
    reference = parse_reference(image.same_as or image.ref)
    record: Json = {}
    for repository, each in catalog.section("notes/base_packages")["preinstalled"].items():
        if is_repository(reference, repository):
            record = each
    number = re.match(r"v?([0-9][0-9.]*)", reference.tag or "")
    framework = next((each for each in packages if each.name == record.get("beside")), None)
    if not number or not framework or not framework.build or not _is_as_published(framework):
        return packages
    if "prerelease" in record and not framework.variant:
        release = framework.version + record["prerelease"]
        early = framework._replace(build=framework.build._replace(version=release))
        packages = tuple(early if each is framework else each for each in packages)
        framework = early
    present = {each.name for each in packages}
    for tags, names in record["tags"].items():
        if release_matches(number[1], tags):
            added = [name for name in names.split() if name not in present]
            packages += tuple(_package(name, framework, platform, catalog) for name in added)
    return packages


def with_the_images_numpy(
    packages: tuple[Package, ...], added: Sequence[Package], asked: Sequence[Requirement], catalog: Catalog
) -> tuple[Package, ...]:
    """A framework's image has one already. pip replaces it where it is NumPy 1, and 2 is asked for."""
    from_image = [each for each in packages if each.brought_by == BASE_IMAGE]
    asks_for_2 = any(each.name == "numpy" and ">=2" in each.versions for each in asked)
    if not from_image or (asks_for_2 and any(needs_numpy_1(each, None, catalog) for each in from_image)):
        return packages
    return tuple(each for each in packages if not (each.name == "numpy" and each.unpinned and each in added))


def extensions_of_ngcs_torch(
    installed: Sequence[Package], repairs: frozenset[str] = frozenset()
) -> Iterator[RiskyStep]:
    """github.com/huggingface/accelerate/issues/1282 and github.com/huggingface/transformers/issues/28230"""
    packages = {each.name: each for each in installed}
    torch = packages.get("torch")
    if not torch or torch.brought_by == BASE_IMAGE:
        return
    left = [each for each in packages.values() if each.name in _EXTEND_TORCH and each.is_preinstalled]
    replaced = f"{torch} replaces the image's own"
    if named := next((each for each in left if each.is_named), None):
        what = f"{replaced}, which its {named} is built for. pip keeps that, and it no longer loads."
        remedy = f"Keep the image's torch, or uninstall {named} before this step."
        yield RiskyStep(what, remedy, named.origin, matters=False)
        return
    is_dealt_with = {"transformer-engine", "transformer_engine"} & repairs
    if left and "accelerate" in packages and not is_dealt_with:
        what = (
            f"{replaced}, which its Transformer Engine and flash-attn are built for. "
            "accelerate and transformers may import those, and then stop at an undefined symbol."
        )
        remedy = "Keep the image's torch, or uninstall transformer-engine, flash-attn and apex."
        yield RiskyStep(what, remedy, torch.origin, matters=False)


def _is_as_published(framework: Package) -> bool:
    """Where the image's files were read, they have shown the rest too."""
    return framework.brought_by == BASE_IMAGE and not framework.is_installed


def _package(name: str, framework: Package, platform: str, catalog: Catalog) -> Package:
    build = Build(name, "", platform=platform, evidence="documented", on_pypi=False)
    if name in _PIN_THEIR_TORCH:
        pin = Requirement("torch", f"=={framework.release_for_installers}")
        build = build._replace(dependencies=(Dependency(pin),))
    else:
        build = build._replace(version=_latest_possible(name, framework, platform, catalog))
    return Package(name, "", build=build, brought_by=BASE_IMAGE)


def _latest_possible(name: str, framework: Package, platform: str, catalog: Catalog) -> str:
    """The newest release that the framework takes, of those from before its next series."""
    assert framework.build
    needs = [each.requirement for each in framework.build.dependencies]
    bounds = [each.versions for each in needs if each.name == name]
    for month, series in series_by_month(framework.name).items():
        if parse_release(series) > framework.release:
            too_late = first_series_after(name, month)
            bounds += [f"<{too_late}"] if too_late else []
            break
    builds = catalog.packages.builds(name, platform) if bounds else ()
    return next((each.version for each in builds if release_matches(each.version, ",".join(bounds))), "")
