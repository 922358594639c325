"""Packages that the newest NumPy breaks, and whose own metadata does not hold it back."""

from imagegen.catalog.catalog import Catalog
from imagegen.catalog.environment import is_within
from imagegen.catalog.notes import notes_on
from imagegen.model.package import Package
from imagegen.model.requirement import Requirement
from imagegen.model.versions import Version

FIRST_PYTHON_OF_NUMPY_2 = (3, 9)


def missing_numpy_bound(package: Package, python: Version | None, catalog: Catalog) -> str | None:
    """Such as `numpy<2`."""
    if not package.build or (python and python < FIRST_PYTHON_OF_NUMPY_2):
        return None
    own_limit = Requirement("numpy", package.build.numpy_limit)
    for issue in notes_on(package.name, catalog).issues:
        first_broken = issue.when.beside.get("numpy", "").removeprefix(">=")
        is_affected = first_broken and is_within(package.release, issue.when.version)
        if is_affected and own_limit.allows(f"{first_broken}.0"):
            return f"numpy<{first_broken}"
    return None
