"""Limits that a release needs on a dependency, and that its own metadata leaves out."""

from functools import cache

from imagegen.catalog.catalog import Catalog
from imagegen.catalog.notes import notes_on
from imagegen.model.requirement import Requirement
from imagegen.model.versions import release_matches


@cache
def missing_bounds(name: str, version: str, catalog: Catalog) -> list[Requirement]:
    bounds = []
    for issue in notes_on(name, catalog).issues:
        if issue.needs_bound and release_matches(version, issue.when.version or ""):
            for other, broken in issue.when.beside.items():
                bounds.append(Requirement(other, broken.replace(">=", "<")))
    return bounds
