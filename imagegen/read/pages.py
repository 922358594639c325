"""Which of an extension's builds an installer sees, where a command names its makers' wheels."""

from collections.abc import Sequence

from imagegen.catalog.catalog import Catalog
from imagegen.model.build import Build
from imagegen.model.versions import parse_release


def with_wheels_on_pages(
    name: str, urls: Sequence[str], on_pypi: Sequence[Build], platform: str, catalog: Catalog
) -> list[Build] | None:
    """None where no address is its makers'. pip takes the newest release, even if that is only source."""
    from imagegen.catalog.extensions import extensions, prebuilt

    extension = extensions(catalog).get(name)
    variants = [extension.variant_on(url) for url in urls if extension and extension.is_on(url)]
    if not variants:
        return None
    if None in variants:
        return []
    wheels = [build for build in prebuilt(name, platform, catalog) if build.variant in variants]
    return sorted([*wheels, *on_pypi], key=lambda build: parse_release(build.version), reverse=True)


def wheels_of_variant(name: str, variant: str, platform: str, catalog: Catalog) -> list[Build]:
    """Some makers' local versions name the CUDA alone, so the torch that they are for is not known."""
    from imagegen.catalog.extensions import prebuilt

    builds = prebuilt(name, platform, catalog)
    return [build._replace(variant=variant) for build in builds if (build.variant or "").endswith(variant)]
