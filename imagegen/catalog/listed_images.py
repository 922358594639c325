"""The images that have a record each: NGC's monthly ones, and those in the user's own file."""

import re

from imagegen.catalog.catalog import Catalog
from imagegen.catalog.cuda_tags import expand_requirement
from imagegen.catalog.images import FAMILIES, built_in_package
from imagegen.catalog.libraries import in_force
from imagegen.model.findings import Json
from imagegen.model.image import Image
from imagegen.model.package import BASE_IMAGE, Package
from imagegen.model.targets import Target, Targets, parse_targets
from imagegen.model.versions import Version, parse_version


def listed_image(ref: str, record: Json, catalog: Catalog) -> Image:
    cuda = parse_version(record["cuda"])
    unverified = tuple(record.get("unverified", ()))
    return Image(
        ref,
        "unverified" if "published" in unverified else "known",
        cuda,
        (expand_requirement(record["require"]),) if "require" in record else (),
        record.get("compat", "none"),
        record.get("nvcc", False),
        record.get("os"),
        _built_in_framework(record, cuda, catalog) if "framework" in record else None,
        unverified,
    )


def ngc_image(ref: str, tag: str, record: Json, catalog: Catalog) -> Image:
    """Its Python is that of the month's Ubuntu."""
    system = _ngc_system(tag, catalog)
    python = parse_version(catalog.systems[system].pythons[0]) if system else None
    return listed_image(ref, record, catalog)._replace(python=python)


def ngc_base(month: str, catalog: Catalog) -> Image | None:
    """The CUDA and the system that NGC's images of one month share."""
    ref = f"{FAMILIES['ngc']}:{month}-py3"
    record = catalog.section("images").get(ref)
    if not record:
        return None
    return ngc_image(ref, month, record, catalog)._replace(framework=None, os=_ngc_system(month, catalog))


def _ngc_system(tag: str, catalog: Catalog) -> str | None:
    month = re.match(r"[0-9]{2}\.[0-9]{2}", tag)
    systems: dict[str, str] = catalog.section("notes/bases")["ngc_systems"]
    return in_force(systems, parse_version(month[0])) if month else None


def _built_in_framework(record: Json, cuda: Version, catalog: Catalog) -> Package:
    pin = catalog.pin(record["framework"])
    wheel = catalog.framework(pin.name).as_installed(pin, cuda)
    if "targets" in record:
        return built_in_package(wheel.package_name, pin.version or "", cuda, parse_targets(record["targets"]))
    assumed = assumed_targets(cuda, record["min_sm"], catalog) if "min_sm" in record else ()
    if not assumed:
        return Package(wheel.package_name, wheel.version, brought_by=BASE_IMAGE, framework=wheel.pin)
    return built_in_package(wheel.package_name, pin.version or "", cuda, assumed, unverified=("assumed",))


def assumed_targets(cuda: Version, min_sm: int, catalog: Catalog) -> Targets:
    """With no list on record, whatever the toolkit can target. Each list that is on record ends in PTX."""
    toolkit = catalog.toolkit_up_to(cuda)
    sms = sorted(sm for sm in toolkit.sms - catalog.tegra_sms if sm >= min_sm) if toolkit else []
    return tuple(Target(sm, ptx=sm == sms[-1]) for sm in sms)
