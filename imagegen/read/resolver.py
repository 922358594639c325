"""--resolve: what an install command leaves, by uv's answer and the wheels' own binaries."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from functools import partial

from imagegen.catalog.catalog import Catalog
from imagegen.catalog.package_notes import with_notes
from imagegen.catalog.packages import Packages
from imagegen.model.build import Build
from imagegen.model.package import Package
from imagegen.model.requirement import Requirement
from imagegen.model.versions import Version, bounds_overlap, parse_release
from imagegen.read.backtracking import Choices, Chosen, Need, dependencies_of
from imagegen.read.installer import InstallOptions, packages_from
from imagegen.read.wheels.measure import measure
from imagegen.read.wheels.outline import outline, read_metadata
from imagegen.read.wheels.uv import NeedsBuilding, Question, Release, Resolved, ask_uv

_WHEELS_AT_ONCE = 6
# Where nothing says which Python, the first of these that suits the catalog's packages is taken.
_LIKELY_PYTHONS = ((3, 12), (3, 11), (3, 10), (3, 13), (3, 14), (3, 9), (3, 8))


def resolve(
    installed: Sequence[Package],
    requirements: Sequence[Requirement],
    options: InstallOptions,
    catalog: Catalog,
) -> tuple[Package, ...]:
    """Stands in for `installer.install`. It goes online, and runs no package's code."""
    if not requirements:
        return tuple(installed)
    elsewhere = [each for each in installed if each.environment != options.environment]
    present = {each.name: each for each in installed if each.environment == options.environment}
    python = options.python or _likely_python(requirements, options.platform, catalog)
    at_hand = _at_hand(list(present.values()), requirements, options, catalog)
    question = Question(
        [_line(requirement) for requirement in requirements],
        [_line(constraint) for constraint in options.constraints],
        python,
        options,
        at_hand={release: _lines_of(build, present, python) for release, build in at_hand.items()},
        sources={},
    )
    resolved = _settle_sources(question)
    names = {each.release.name for each in resolved}
    describe = partial(_build_of, at_hand, names, options.platform, catalog)
    with ThreadPoolExecutor(_WHEELS_AT_ONCE) as pool:
        builds = dict(zip(resolved, pool.map(describe, resolved), strict=True))
    choices = _choices(requirements, {each.release.name: build for each, build in builds.items()}, python)
    kept = {each.release.name for each in resolved if not each.download}.intersection(present)
    for package in packages_from(choices, options):
        is_named = package.name in present or not package.brought_by
        if package.name not in kept and (is_named or _concerns_gpus(package, catalog)):
            present[package.name] = package
    return (*elsewhere, *present.values())


def with_measured(requirements: Sequence[Requirement], options: InstallOptions, catalog: Catalog) -> Catalog:
    """A catalog that also has the builds that uv would take for these, so that a search can use them."""
    packages = resolve((), requirements, options, catalog)
    names = {package.name for package in packages}
    learned = list(catalog.packages.learned)
    for build in filter(None, (package.build for package in packages)):
        known = catalog.packages.builds(build.name, options.platform)
        if all((each.version, each.variant) != (build.version, build.variant) for each in known):
            kept = tuple(each for each in build.dependencies if each.requirement.name in names)
            # Whichever index had it is the one that the user's installer is set to.
            learned.append(build._replace(dependencies=kept, on_pypi=True))
    extended = copy(catalog)
    extended.packages = Packages(extended, learned)
    return extended


def _line(requirement: Requirement) -> str:
    """A local version can only follow an exact one."""
    return str(requirement if requirement.exact_version else requirement._replace(variant=None))


def _likely_python(requirements: Sequence[Requirement], platform: str, catalog: Catalog) -> Version:
    allowed = []
    for requirement in requirements:
        builds = catalog.packages.builds(requirement.name, platform)
        allowed.append([build for build in builds if requirement.allows(build.version, build.variant)])
    for python in _LIKELY_PYTHONS:
        if all(any(build.installs_on(python) for build in builds) for builds in allowed if builds):
            return python
    return _LIKELY_PYTHONS[0]


def _at_hand(
    present: Sequence[Package], requirements: Sequence[Requirement], options: InstallOptions, catalog: Catalog
) -> dict[Release, Build | None]:
    """What is installed, and builds named by a variant, whose index the command need not say."""
    upgraded = {each.name for each in requirements if options.upgrade} - options.not_upgraded
    at_hand = {}
    for package in present:
        if package.name in upgraded or options.upgrades_dependencies or _is_in_the_way(package, requirements):
            continue
        if package.version:
            at_hand[Release(package.name, package.full_version)] = package.build
        elif package.is_preinstalled:
            at_hand[Release(package.name, package.release_for_installers)] = package.build
    for requirement in filter(lambda each: each.variant, requirements):
        for build in catalog.packages.builds(requirement.name, options.platform):
            if requirement.allows(build.version, build.variant):
                at_hand.setdefault(Release(build.name, f"{build.version}+{build.variant}"), build)
                break
    return at_hand


def _is_in_the_way(package: Package, requirements: Sequence[Requirement]) -> bool:
    """An installed torchvision that is asked for beside another torch is replaced with that."""
    lines = {each.name: each for each in requirements}
    if package.name not in lines or not package.build:
        return False
    needs = dependencies_of(package.build, frozenset(), package.python)
    return any(
        each.name in lines and not bounds_overlap(each.versions, lines[each.name].versions) for each in needs
    )


def _lines_of(build: Build | None, present: dict[str, Package], python: Version) -> list[str]:
    """An installed package has its own dependencies already, but not those of its extras."""
    if not build:
        return []
    always = set(dependencies_of(build, frozenset(), python))
    lines = [] if build.name in present else [_line(each) for each in always]
    for extra in {dependency.extra for dependency in build.dependencies if dependency.extra}:
        added = set(dependencies_of(build, frozenset([extra]), python)) - always
        lines += [f'{_line(each)} ; extra == "{extra}"' for each in added]
    return sorted(lines)


def _settle_sources(question: Question) -> list[Resolved]:
    """Tells uv each source release's dependencies as its archive declares them, so that none is built."""
    sources: dict[Release, Sequence[str]] = {}
    read: set[Release] = set()
    while True:
        try:
            resolved = ask_uv(question._replace(sources=sources))
        except NeedsBuilding as needed:
            # Where its archive lies shows only in an answer, so at first it is said to need nothing.
            sources[needed.release] = []
            continue
        unread = [each for each in resolved if each.release in sources and each.release not in read]
        for release, download in unread:
            read.add(release)
            sources[release] = read_metadata(download).requirements if download else []
        if not any(sources[each.release] for each in unread):
            return resolved


def _build_of(
    at_hand: dict[Release, Build | None], names: set[str], platform: str, catalog: Catalog, resolved: Resolved
) -> Build | None:
    release, download = resolved
    if not download:
        return at_hand.get(release)
    version, _, variant = release.version.partition("+")
    build = Build(release.name, version, variant or None, platform, on_pypi=download.is_on_pypi)
    for known in catalog.packages.builds(release.name, platform):
        same_release = parse_release(known.version) == parse_release(version)
        # Another index may hold another build under the same number, except of NVIDIA's closed libraries.
        same_file = known.on_pypi and (download.is_on_pypi or release.name.startswith("nvidia-"))
        if same_release and same_file and (known.targets is not None or not download.is_wheel):
            return with_notes(outline(known, [download], names))
    return measure(build, download, names, catalog)


def _choices(
    requirements: Sequence[Requirement], builds: dict[str, Build | None], python: Version
) -> Choices:
    """Follows dependencies from the user's own requirements, to learn what brought each package."""
    choices: Choices = {}
    needs = [Need(each) for each in requirements]
    for need in needs:
        name = need.requirement.name
        before = choices.get(name)
        if name not in builds or (before and need.requirement.extras <= before.extras):
            continue
        build = builds[name]
        extras = need.requirement.extras.union(before.extras if before else ())
        choices[name] = Chosen(build, before.need if before else need, extras)
        if build:
            needs += [Need(each, name) for each in dependencies_of(build, extras, python)]
    for name, build in builds.items():
        choices.setdefault(name, Chosen(build, Need(Requirement(name))))
    return choices


def _concerns_gpus(package: Package, catalog: Catalog) -> bool:
    build = package.build
    if catalog.packages.is_gpu_package(package.name):
        return True
    return bool(build and (build.targets != () or build.requires or build.provides or build.imports_torch))
