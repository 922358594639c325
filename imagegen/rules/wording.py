"""How a finding names a package, and what to use instead."""

from collections.abc import Callable, Iterable, Sequence

from imagegen.catalog.catalog import Catalog
from imagegen.catalog.documented import build_of
from imagegen.catalog.notes import family_of
from imagegen.model.build import Build
from imagegen.model.findings import Finding
from imagegen.model.loading import route
from imagegen.model.package import BASE_IMAGE, Package
from imagegen.model.targets import Target
from imagegen.model.versions import parse_release, release_matches
from imagegen.rules.chain import Chain

_MOST_LISTED = 4


def about(package: Package, finding: Finding) -> Finding:
    return finding.at(package.origin)._replace(package=package.name)


def in_words(package: Package) -> str:
    """With how it got there, where the user's own text does not show that."""
    if package.brought_by:
        return f"{package} (from {package.brought_by})"
    return f"{package} (unpinned: the newest that fits)" if package.unpinned else str(package)


def listed(words: Sequence[str]) -> str:
    """a, b and c."""
    if len(words) == 1:
        return words[0]
    return f"{', '.join(words[:-1])} and {words[-1]}"


def some_of(words: Sequence[str]) -> str:
    """A list that is cut short where it would be long."""
    hidden = len(words) - _MOST_LISTED
    return listed([*words[:_MOST_LISTED], f"{hidden} more"] if hidden > 1 else words)


def toolkits_for(target: Target, catalog: Catalog) -> str | None:
    """In words, the toolkits that compile a target."""
    able = [toolkit for toolkit in catalog.toolkits.values() if toolkit.compiles(target)]
    if not able:
        return None
    oldest, newest = able[0], able[-1]
    if newest is catalog.newest_toolkit:
        return f"CUDA {oldest.name} or later"
    return f"CUDA {oldest.name}" if oldest is newest else f"CUDA {oldest.name} to {newest.name}"


def nearest_target(sms: Iterable[int], gpu_sm: int) -> str:
    """The target among these that runs on a newer GPU: a cubin within its major, and PTX beyond."""
    choices = sorted(sms)
    below = max((sm for sm in choices if sm <= gpu_sm), default=choices[0])
    return str(below) if below // 10 == gpu_sm // 10 else f"{below}+PTX"


def other_build(chain: Chain, package: Package, mends: Callable[[Build], bool]) -> str | None:
    """'use ...' for the nearest build that mends a fault and suits the host: in its series, or the newest."""
    if not chain.with_remedies:
        return None
    builds = _builds_in_words(chain, package)
    able = [build for build in builds if mends(build) and _suits_host(chain, package, build)]
    if not able:
        return None
    pinner, pinned = _pinned_by(chain, package)
    allowed = [build for build in able if release_matches(build.version, pinned)]
    if not allowed:
        age = "a newer" if parse_release(able[0].version) > package.release else "an older"
        return f"use a release of {pinner} that takes {age} {package.name}"

    def distance(build: Build) -> tuple[bool, ...]:
        other_series = parse_release(build.version)[:2] != package.release[:2]
        other_cuda = _cuda_major(build) != _cuda_major(package.build)
        return bool(build.unverified), other_series, other_cuda, build.version != package.version

    return f"use {builds[min(allowed, key=distance)]}"


def _cuda_major(build: Build | None) -> int | None:
    return build.cuda[0] if build and build.cuda else None


def _pinned_by(chain: Chain, package: Package) -> tuple[str, str]:
    """The package that the user named and that brought this one, and the releases that are allowed."""
    by_name = {each.name: each for each in chain.stack.packages if each.environment == package.environment}
    parent = by_name.get(package.brought_by or "")
    if not parent or not parent.build or package.brought_by == BASE_IMAGE:
        return package.name, ""
    versions = [
        each.requirement.versions
        for each in parent.build.dependencies
        if each.requirement.name == package.name and not each.pythons and each.extra in (None, *parent.extras)
    ]
    root = parent
    for _ in by_name:
        root = by_name.get(root.brought_by or "", root)
    return root.name, ",".join(versions)


def _builds_in_words(chain: Chain, package: Package) -> dict[Build, str]:
    platform = chain.stack.platform
    if package.framework:
        wheels = chain.catalog.framework(package.framework.name).wheels
        return {build_of(wheel, platform): str(wheel.pin) for wheel in wheels}
    builds = {}
    for name in _names_for_each_cuda(package.name, chain.catalog):
        for build in chain.catalog.packages.builds(name, platform):
            builds[build] = f"{name}=={build.version}{_where_from(build, package)}"
    return builds


def _where_from(build: Build, failing: Package) -> str:
    """PyPI goes without saying, unless the build that fails came from elsewhere."""
    if not build.on_pypi:
        return f" from {build.index_url}" if build.index_url else ""
    if failing.build and not failing.build.on_pypi and failing.build.index_url:
        return f" from PyPI ({build.variant})" if build.variant else " from PyPI"
    return ""


def _names_for_each_cuda(name: str, catalog: Catalog) -> list[str]:
    """The name itself, and then cupy-cuda12x for cupy-cuda13x."""
    family = family_of(name)
    if family == name or name.startswith("nvidia-"):
        return [name]
    others = [
        each for each in catalog.packages.names() if family_of(each) == family and each not in (name, family)
    ]
    return [name, *reversed(others)]


def _suits_host(chain: Chain, package: Package, build: Build) -> bool:
    driver = chain.driver_cuda
    if build.cpu_only or build.yanked or build.platform != chain.stack.platform:
        return False
    if (build.name, build.version, build.variant) == (package.name, package.version, package.variant):
        return False
    if driver and build.cuda and build.cuda[0] > driver[0]:
        return False
    if package.python and not build.installs_on(package.python):
        return False
    if not build.targets:
        return True
    return all(route(build.targets, sm, chain.catalog.tegra_sms) for _, sm in chain.intended_gpus)
