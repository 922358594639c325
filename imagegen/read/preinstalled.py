"""What a framework's image holds beside the framework, which an installer then leaves alone."""

import re

from imagegen.catalog.catalog import Catalog
from imagegen.catalog.images import is_repository
from imagegen.catalog.timeline import first_series_after, series_by_month
from imagegen.model.build import Build, Dependency
from imagegen.model.findings import Json
from imagegen.model.image import Image
from imagegen.model.package import BASE_IMAGE, Package
from imagegen.model.references import parse_reference
from imagegen.model.requirement import Requirement
from imagegen.model.versions import parse_release, release_matches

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
