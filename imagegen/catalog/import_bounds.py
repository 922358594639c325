"""The bounds that an install must add for its packages to load, since their own metadata leaves them out."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from imagegen.catalog.broken_imports import broken_imports
from imagegen.catalog.brought import may_bring
from imagegen.catalog.catalog import Catalog
from imagegen.catalog.limits import limits_of
from imagegen.catalog.notes import notes_on
from imagegen.model.package import Package
from imagegen.model.requirement import Requirement
from imagegen.model.versions import bounds_overlap, dotted, release_matches

# Rows with one of these hold only in some installs.
_CONDITIONS = ("through", "cuda", "is_an_issue")


class ImportBound(NamedTuple):
    needed_by: Package
    requirement: Requirement


def import_bounds(
    packages: Sequence[Package], lines: Sequence[Requirement], catalog: Catalog
) -> Iterator[ImportBound]:
    """Those that these packages break, and those on a dependency that is not among them.

    `lines` are what the install asks for.
    """
    by_name = {each.name: each for each in packages}
    for package in packages:
        for bound in _bounds_of(package, by_name, lines, catalog) if package.version else ():
            other = by_name.get(bound.name)
            if not other or (other.version and not bound.allows(other.version)):
                yield ImportBound(package, bound)


def can_be_kept(bound: Requirement, lines: Sequence[Requirement]) -> bool:
    """Whether the lines allow it, and so does the metadata of the releases that they pin."""
    wishes = list(lines)
    for line in lines:
        wishes += [each.requirement for each in limits_of(line.name, line.exact_version or "")]
    return all(bounds_overlap(bound.versions, each.versions) for each in wishes if each.name == bound.name)


def _bounds_of(
    package: Package, by_name: dict[str, Package], lines: Sequence[Requirement], catalog: Catalog
) -> Iterator[Requirement]:
    if not package.brought_by:
        yield from (fault.bound for fault in broken_imports(package.name, package.version))
    for pair in catalog.section("notes/outgrown")["pairs"]["rows"]:
        if pair["package"] != package.name or any(each in pair for each in _CONDITIONS):
            continue
        others = [each for each in lines if each.name != package.name]
        if "unless" in pair and pair["unless"] in may_bring(others, in_any_release=False):
            continue
        is_affected = release_matches(package.version, pair["releases"])
        if is_affected and pair["beside"] in may_bring([Requirement(package.name, f"=={package.version}")]):
            yield Requirement(pair["beside"], f"<{pair['from']}")
    audio = by_name.get("torchaudio")
    if package.name != "torch" or not audio or not audio.version:
        return
    # The newest torchaudio no longer names the torch that it was built for.
    if notes_on(audio.name, catalog).traits.other_torch_needed(audio.version, package.version):
        yield Requirement(audio.name, f"=={dotted(package.release[:3])}")
