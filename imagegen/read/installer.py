"""What an installer leaves in an environment, as far as the catalog's packages go."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from imagegen.catalog.catalog import Catalog
from imagegen.catalog.documented import build_of, wheel_of
from imagegen.model.build import Build
from imagegen.model.package import BASE_IMAGE, FRAMEWORKS, Package
from imagegen.model.requirement import Requirement
from imagegen.model.versions import Version, bounds_overlap, parse_release, release_matches
from imagegen.read.backtracking import Backtracker, Choices, Chosen, Need, dependencies_of, meets
from imagegen.read.indexes import Index, is_pypi, makers_index, of_variant, on_index
from imagegen.read.pages import wheels_of_variant, with_wheels_on_pages
from imagegen.read.shared_limits import SharedLimits

# Where their wheels need a newer glibc, pip goes back. Others it would compile from the newest source.
_HAVE_NO_SOURCE = ("torch", "torchvision", "torchaudio", "tensorflow", "jaxlib", "onnxruntime-gpu")


class InstallOptions(NamedTuple):
    platform: str = "amd64"
    python: Version | None = None
    # None is PyPI. An index that the catalog does not know is taken for a mirror of PyPI.
    index_url: str | None = None
    # --extra-index-url and --find-links, in order.
    extra_index_urls: tuple[str, ...] = ()
    # uv takes a package from the first index that has it, extra ones first. pip takes the newest of all.
    first_index: bool = False
    # pip's --no-index, which leaves only --find-links.
    no_index: bool = False
    # uv's --torch-backend: cu128 or cpu.
    torch_backend: str | None = None
    upgrade: bool = False
    # uv's --upgrade takes in the dependencies too, as pip's does with --upgrade-strategy eager.
    upgrades_dependencies: bool = False
    # The dependencies of a local project, which pip's --upgrade leaves alone where they suffice.
    not_upgraded: frozenset[str] = frozenset()
    # False for --no-deps, and for a lock or a listing, which name everything.
    with_dependencies: bool = True
    constraints: tuple[Requirement, ...] = ()
    environment: str = ""
    # The text hides local versions, as `pip freeze` under conda does, so any build of a release may be meant.
    build_unsaid: bool = False
    glibc: Version | None = None


def install(
    installed: Sequence[Package],
    requirements: Sequence[Requirement],
    options: InstallOptions,
    catalog: Catalog,
) -> tuple[Package, ...]:
    """Every package after one install command. Those that have nothing to do with GPUs are left out."""
    relevant = []
    for each in requirements:
        if any(_names_the_images_own(each, package) for package in installed):
            each = each._replace(versions="", variant=None)
        brings_gpu_code = options.with_dependencies and each.has_gpu_extra
        if catalog.packages.is_gpu_package(each.name) or brings_gpu_code:
            relevant.append(each)
    shared = SharedLimits((*requirements, *options.constraints), options.python)
    return _Installer(installed, relevant, options, catalog).run(shared)


def dependents_first(
    requirements: Sequence[Requirement], platform: str, catalog: Catalog
) -> list[Requirement]:
    """vllm comes before torch, or the newest torch would leave only an ancient vllm that pins none."""
    needed = set()
    for requirement in requirements:
        for build in catalog.packages.builds(requirement.name, platform)[:1]:
            needed |= {dependency.requirement.name for dependency in build.dependencies}
    return sorted(requirements, key=lambda each: (not each.exact_version, each.name in needed))


def packages_from(choices: Choices, options: InstallOptions) -> list[Package]:
    packages: dict[str, Package] = {}
    for name, (build, (requirement, parent), extras) in choices.items():
        packages[name] = Package(
            name,
            build.version if build else requirement.exact_version or "",
            build.variant if build else requirement.variant,
            build,
            origin=packages[parent].origin if parent else requirement.origin,
            extras=extras,
            brought_by=parent,
            unpinned=packages[parent].unpinned
            if parent and requirement.exact_version
            else not requirement.exact_version,
            environment=options.environment,
            python=options.python,
        )
    return list(packages.values())


class _Installer:
    def __init__(
        self,
        installed: Sequence[Package],
        requirements: Sequence[Requirement],
        options: InstallOptions,
        catalog: Catalog,
    ) -> None:
        self.options = options
        self.catalog = catalog
        self.requirements = requirements
        self.elsewhere = [each for each in installed if each.environment != options.environment]
        self.present = {each.name: each for each in installed if each.environment == options.environment}
        self.asked_for = {each.name for each in requirements}
        self.limits: dict[str, list[Requirement]] = {}
        for limit in (*requirements, *options.constraints):
            self.limits.setdefault(limit.name, []).append(limit)

    def run(self, shared: SharedLimits) -> tuple[Package, ...]:
        choices = self._choose(shared) if self.options.with_dependencies else None
        if choices is None:
            choices = self._each_by_itself()
        packages = dict(self.present)
        for package in map(self._as_asked_for, packages_from(choices, self.options)):
            if not self._is_kept(package, choices[package.name].need.requirement):
                packages[package.name] = self._described(self._with_its_cause(package, choices))
            elif packages[package.name].is_preinstalled and package.name in self.asked_for:
                packages[package.name] = packages[package.name]._replace(is_named=True, origin=package.origin)
        if "numpy" in packages and self.options.with_dependencies:
            packages["numpy"] = self._held_back(packages["numpy"], choices)
        return (*self.elsewhere, *packages.values())

    def _choose(self, shared: SharedLimits) -> Choices | None:
        """Where the shared limits cannot be met, the rest is still chosen, and `conflicts` tells of them."""

        def within_limits(requirement: Requirement) -> Iterator[Build]:
            candidates = self._candidates(requirement)
            return candidates if requirement.exact_version else filter(shared.allow, candidates)

        python = self.options.python
        ordered = dependents_first(self.requirements, self.options.platform, self.catalog)
        # pip settles a range with an upper bound before an open line.
        ordered.sort(key=lambda each: not each.exact_version and not _is_bounded_library(each))
        strict = Backtracker(within_limits, self._is_settled, self.limits, python, shared.go_together)
        lenient = Backtracker(self._candidates, self._is_listed, self.limits, python)
        return strict.choose(ordered) or lenient.choose(ordered)

    def _with_its_cause(self, package: Package, choices: Choices) -> Package:
        """Of the packages that need it, the one that does not take the release that is there."""
        present = self.present.get(package.name)
        if not present or not package.brought_by:
            return package
        for other in sorted(packages_from(choices, self.options), key=lambda each: bool(each.brought_by)):
            needs = dependencies_of(other.build, other.extras, self.options.python) if other.build else ()
            if any(each.name == package.name and not self._satisfies(present, [each]) for each in needs):
                return package._replace(brought_by=other.name, origin=other.origin)
        return package

    def _held_back(self, numpy: Package, choices: Choices) -> Package:
        """Beside TensorFlow 2.15 an installer takes NumPy 1, and replaces a later one that is there."""
        limits = [each.build.numpy_limit for each in choices.values() if each.build]
        allowed = Requirement("numpy", ",".join(filter(None, limits)))
        if not numpy.version or allowed.allows(numpy.version):
            return numpy
        build = next(self._candidates(allowed), None)
        return numpy._replace(version=build.version, build=build, unpinned=True) if build else numpy

    def _as_asked_for(self, package: Package) -> Package:
        """In `pip install torch torchvision`, torch is the user's to change, and torchvision follows."""
        own = next((each for each in self.requirements if each.name == package.name), None)
        if own and own.has_upper_bound and not own.exact_version:
            package = package._replace(within=own.versions)
        if own and package.unpinned and package.brought_by in ("torchvision", "torchaudio"):
            return package._replace(brought_by=None, origin=own.origin)
        return package

    def _each_by_itself(self) -> Choices:
        """For a listing, and for requirements that conflict: the rules then say which."""
        choices: Choices = {}
        needs = [Need(each) for each in self.requirements]
        for need in needs:
            requirement = need.requirement
            if requirement.name in choices:
                continue
            build = next(self._candidates(requirement), None) or self._any_build(requirement)
            choices[requirement.name] = Chosen(build, need, requirement.extras)
            if build and self.options.with_dependencies:
                for dependency in dependencies_of(build, requirement.extras, self.options.python):
                    needs.append(Need(dependency, requirement.name))
        return choices

    def _candidates(self, requirement: Requirement) -> Iterator[Build]:
        name, python = requirement.name, self.options.python
        wishes = [requirement, *self.limits.get(name, ())]
        present = self.present.get(name)
        at_hand = present if present and self._satisfies(present, wishes) else None
        if at_hand and not self._upgrades(name):
            if not at_hand.build:
                return
            yield at_hand.build
        variant = next((each.variant for each in wishes if each.variant), None)
        is_pinned = any(each.exact_version for each in wishes)
        for build in self._builds_seen(name, variant):
            if build.yanked and not is_pinned:
                continue
            fits = all(meets(build, each) for each in wishes) and (not python or build.installs_on(python))
            if fits and (is_pinned or (self._takes_the_numpy(build) and self._suits_glibc(build))):
                yield build
        if at_hand and at_hand.build and self._upgrades(name):
            yield at_hand.build

    def _suits_glibc(self, build: Build) -> bool:
        glibc = self.options.glibc
        return not (glibc and build.glibc and build.glibc > glibc and build.name in _HAVE_NO_SOURCE)

    def _takes_the_numpy(self, build: Build) -> bool:
        """Beside a pin of NumPy, an open TensorFlow goes back to a release that allows it."""
        pins = [each.exact_version for each in self.limits.get("numpy", ()) if each.exact_version]
        is_bound = pins and build.numpy_limit and self.options.with_dependencies
        return not is_bound or release_matches(pins[0], build.numpy_limit)

    def _upgrades(self, name: str) -> bool:
        if self.options.upgrades_dependencies:
            return True
        return self.options.upgrade and name in self.asked_for and name not in self.options.not_upgraded

    def _satisfies(self, package: Package, wishes: Sequence[Requirement]) -> bool:
        return all(each.allows(package.release_for_installers, package.variant) for each in wishes)

    def _is_listed(self, requirement: Requirement) -> bool:
        present = self.present.get(requirement.name)
        if present and self._satisfies(present, [requirement]):
            return present.build is not None
        limits = self.limits.get(requirement.name, ())
        return all(self._any_build(each) for each in (requirement, *limits))

    def _is_settled(self, requirement: Requirement) -> bool:
        """jax may be published before its plugin, and an installer then takes the jax before."""
        if self._is_listed(requirement):
            return True
        builds = self.catalog.packages.builds(requirement.name, self.options.platform)
        is_dependency = requirement.name not in self.limits and requirement.name not in self.present
        if not builds or not is_dependency:
            return False
        return not bounds_overlap(requirement.versions, f"<={builds[0].version}")

    def _any_build(self, requirement: Requirement) -> Build | None:
        """Whatever its Python or platform, so that the rules can say why it does not install."""
        builds = self._builds_seen(requirement.name, requirement.variant)
        if not any(release_matches(build.version, requirement.versions) for build in builds):
            builds = self._builds_seen(requirement.name, requirement.variant, "amd64")
        return next((build for build in builds if meets(build, requirement)), None)

    def _builds_seen(self, name: str, variant: str | None, platform: str | None = None) -> Sequence[Build]:
        """The builds on the command's indexes, in the installer's order of preference."""
        options, platform = self.options, platform or self.options.platform
        builds = self.catalog.packages.builds(name, platform)
        if all(build.source_only for build in builds):
            prebuilt = self._prebuilt(name, variant, builds, platform)
            if prebuilt is not None:
                return prebuilt
        if variant:
            return list(of_variant(builds, variant))
        if options.torch_backend:
            chosen_by_uv = on_index(builds, Index("torch", options.torch_backend))
            if chosen_by_uv is not None:
                return chosen_by_uv
        on_pypi = [build for build in builds if build.on_pypi]
        has_pypi_as_extra = any(map(is_pypi, options.extra_index_urls))
        from_makers: list[Build] = []
        for url in (*options.extra_index_urls, options.index_url):
            index = makers_index(url)
            held = on_index(builds, index) if index else None
            if url and is_pypi(url) and on_pypi and options.first_index:
                return on_pypi
            if index and held is not None and (index.nightly or (held and options.first_index)):
                return held
            if held is not None and url == options.index_url and not has_pypi_as_extra:
                on_pypi = []
            from_makers += held or []
        if not from_makers:
            return on_pypi
        # Of one release, a build with a local version sorts above PyPI's.
        return sorted([*from_makers, *on_pypi], key=lambda build: parse_release(build.version), reverse=True)

    def _prebuilt(
        self, name: str, variant: str | None, sources: Sequence[Build], platform: str
    ) -> list[Build] | None:
        """None where the command names no wheel of a package that PyPI has none of."""
        if variant:
            return wheels_of_variant(name, variant, platform, self.catalog) or None
        options = self.options
        urls = [*options.extra_index_urls, options.index_url or ""]
        return with_wheels_on_pages(name, urls, () if options.no_index else sources, platform, self.catalog)

    def _is_kept(self, package: Package, requirement: Requirement) -> bool:
        """A requirement that is already satisfied changes nothing, whatever index the command names."""
        present = self.present.get(package.name)
        if not present:
            return False
        if package.build:
            adds_nothing = package.extras <= present.extras or present.is_preinstalled
            return package.build is present.build and adds_nothing
        return self._satisfies(present, [requirement]) and not self._upgrades(package.name)

    def _described(self, package: Package) -> Package:
        if not package.build:
            index = makers_index(self.options.index_url)
            is_makers = (
                index and on_index(self.catalog.packages.builds(package.name, "amd64"), index) is not None
            )
            return (
                package._replace(variant=package.variant or index.variant) if index and is_makers else package
            )
        wheel = wheel_of(package, self.catalog)
        if wheel and wheel.is_users_own:
            corrected = build_of(wheel, self.options.platform)
            return package._replace(
                build=package.build._replace(targets=corrected.targets, cuda=corrected.cuda)
            )
        if self.options.build_unsaid and not any(each.variant for each in self.limits.get(package.name, ())):
            builds = self.catalog.packages.builds(package.name, self.options.platform)
            others = [each for each in builds if each.version == package.version and not each.cpu_only]
            return package._replace(other_builds=tuple(each for each in others if each != package.build))
        return package


def _is_bounded_library(line: Requirement) -> bool:
    return line.has_upper_bound and line.name not in (*FRAMEWORKS, "numpy")


def _names_the_images_own(requirement: Requirement, package: Package) -> bool:
    """As torch==2.5.0a0+e000cf0ad9.nv24.10 does, which no index has."""
    pin = requirement.exact_version
    if requirement.name != package.name or package.brought_by != BASE_IMAGE or not pin:
        return False
    is_its_release = not package.version or pin == package.release_for_installers
    return is_its_release and (pin.endswith("a0") or ".dev" in pin)
