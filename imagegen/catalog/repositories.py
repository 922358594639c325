"""Which repository a reference names, whatever mirror it goes through."""

from imagegen.catalog.catalog import Catalog
from imagegen.model.references import Reference

_DOCKER_HUB = (None, "docker.io", "index.docker.io", "registry-1.docker.io", "mirror.gcr.io")


def is_repository(reference: Reference, name: str) -> bool:
    """Anybody can publish an `acme/python`, so that is not `python`."""
    if "/" in name:
        owner = name.partition("/")[0]
        is_on_that_host = "." in owner and f".{reference.registry}/{reference.path}".endswith(f".{name}")
        return is_on_that_host or f"/{reference.path}".endswith(f"/{name}")
    if reference.path == name:
        return reference.registry in _DOCKER_HUB
    # Mirrors keep Docker's own images under `library`.
    return f"/{reference.path}".endswith(f"/library/{name}")


def is_plain(reference: Reference, catalog: Catalog) -> bool:
    """Whether this is an image known to hold no GPU code. Some of those have tags on CUDA too."""
    names = catalog.section("general")["images_without_cuda"]
    return "cuda" not in (reference.tag or "") and any(is_repository(reference, name) for name in names)
