"""Packages that the newest NumPy breaks, and whose own metadata does not hold it back."""

from imagegen.catalog.catalog import Catalog
from imagegen.catalog.environment import is_within
from imagegen.catalog.notes import notes_on
from imagegen.model.package import Package
from imagegen.model.requirement import Requirement
from imagegen.model.versions import Version, bounds_overlap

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


def needs_numpy_1(package: Package, python: Version | None, catalog: Catalog) -> bool:
    """Also by its own limit, which pip does not heed in a step that leaves the package out."""
    if not package.build or (python and python < FIRST_PYTHON_OF_NUMPY_2):
        return False
    limit = Requirement("numpy", package.build.numpy_limit)
    has_own_limit = limit.has_upper_bound and not bounds_overlap(limit.versions, ">=2")
    return has_own_limit or missing_numpy_bound(package, python, catalog) == "numpy<2"
