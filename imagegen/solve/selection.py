"""The sets of packages that a search chooses among, newest first."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

from imagegen.catalog.broken_imports import suspected_imports
from imagegen.catalog.catalog import Catalog
from imagegen.catalog.frameworks import Wheel, distance
from imagegen.catalog.missing_bounds import missing_bounds
from imagegen.catalog.notes import notes_on
from imagegen.catalog.numpy_bounds import missing_numpy_bound
from imagegen.model.build import Build
from imagegen.model.findings import Finding
from imagegen.model.package import Package
from imagegen.model.requirement import Requirement
from imagegen.model.versions import Version, parse_release, parse_version, release_matches
from imagegen.read.backtracking import Backtracker, meets
from imagegen.read.frameworks import is_measured, requirement_of, wheel_alone
from imagegen.read.indexes import makers_index
from imagegen.read.installer import InstallOptions, dependents_first, packages_from
from imagegen.read.shared_limits import SharedLimits
from imagegen.solve.request import Request


class Selection(NamedTuple):
    wheels: tuple[Wheel, ...] = ()
    packages: tuple[Package, ...] = ()


class Selector:
    """It learns: a build that was blamed is not offered again, nor is one with the same fault."""

    def __init__(
        self, request: Request, platform: str, driver_cuda: Version | None, catalog: Catalog
    ) -> None:
        self.request = request
        self.platform = platform
        self.catalog = catalog
        frameworks, self.projects = catalog.split(request.frameworks)
        self.pins = catalog.with_companions(frameworks, self.projects) if request.family == "cuda" else ()
        # Forward compatibility lifts the driver to whatever the image has.
        self.driver_cuda = None if "forward" in request.allow else driver_cuda
        self.ceiling = request.cuda or self.driver_cuda or catalog.newest_toolkit.version
        # The user's own pin stands, and the rules then warn of it.
        self._pinned = {each.name for each in request.packages if each.exact_version}
        self._ruled_out: set[Hashable] = set()
        self._minds_imports = True
        self._has_met_broken_import = False
        self._shared = SharedLimits(request.packages, request.python) if request.packages else None
        self._ordered: dict[str, list[Build]] = {}

    def wheels_of(self, index: int) -> list[Wheel]:
        """One framework's wheels: newest release first, and within one, the variant nearest to the driver."""
        pin = self.pins[index]
        framework = self.catalog.framework(pin.name)
        wheels = framework.matching(pin) or [framework.nearest(pin, None)]
        wheels = sorted(wheels, key=lambda wheel: distance(wheel, self.ceiling))
        return sorted(wheels, key=lambda wheel: parse_version(wheel.version or "0"), reverse=True)

    def wheel_sets(self) -> list[tuple[Wheel, ...]]:
        """One wheel of each framework. Two CUDA majors in one environment come last."""
        sets = product(*(self.wheels_of(index) for index in range(len(self.pins))))
        return sorted(sets, key=lambda wheels: len({(wheel.cuda or (0,))[0] for wheel in wheels}))

    def select(self, wheels: tuple[Wheel, ...]) -> Selection | None:
        """The newest packages that go with these wheels and each other, on one CUDA major if they can."""
        newest = self._select(wheels, self.driver_cuda[0] if self.driver_cuda else None)
        majors = _majors(newest) if newest else set()
        if len(majors) > 1:
            return self._select(wheels, min(majors)) or newest
        return newest

    def _select(self, wheels: tuple[Wheel, ...], newest_major: int | None) -> Selection | None:
        measured = {
            wheel.package_name: wheel for wheel in wheels if is_measured(wheel, self.platform, self.catalog)
        }
        requirements = [*map(requirement_of, measured.values()), *self.request.packages]
        requirements += self._early_bounds()
        limits: dict[str, list[Requirement]] = {}
        for requirement in (*requirements, *self.request.limits):
            limits.setdefault(requirement.name, []).append(requirement)
        backtracker = Backtracker(
            lambda requirement: self._candidates(
                [requirement, *limits.get(requirement.name, ())], newest_major
            ),
            lambda requirement: any(meets(build, requirement) for build in self._builds(requirement.name)),
            limits,
            self.request.python,
            self._go_together,
        )
        choices = backtracker.choose(dependents_first(requirements, self.platform, self.catalog))
        if choices is None:
            return None
        packages = [
            wheel_alone(wheel, self.platform) for wheel in wheels if wheel.package_name not in measured
        ]
        for package in packages_from(choices, InstallOptions(self.platform, self.request.python)):
            wheel = measured.get(package.name)
            packages.append(package._replace(unpinned=False, framework=wheel.pin if wheel else None))
        return Selection(wheels, tuple(packages))

    def _go_together(self, first: Build, second: Build) -> bool:
        for one, other in ((first, second), (second, first)):
            if one.name == "torch" and not self._loads_beside(other, one):
                return False
            if one.name == "numpy" and not release_matches(one.version, other.numpy_limit):
                return False
            if not self._imports_beside(other, one):
                return False
            if one.name in self._pinned:
                continue
            for bound in missing_bounds(other.name, other.version, self.catalog):
                if bound.name == one.name and not bound.allows(one.version):
                    return False
        if self._shared and not self._shared.go_together(first, second):
            return False
        return _install_together(first, second)

    def _early_bounds(self) -> Iterator[Requirement]:
        """An old torchaudio fixes torch. Met late, that would undo every choice before it, one at a time."""
        for wish in self.request.packages if self._minds_imports else ():
            newest = next(self._candidates([wish], None), None)
            for fault in suspected_imports(newest.name, newest.version) if newest else ():
                if fault.beside == "torchaudio":
                    self._has_met_broken_import = True
                    yield fault.bound

    def _imports_beside(self, build: Build, other: Build) -> bool:
        if not self._minds_imports:
            return True
        bounds = [fault.bound for fault in suspected_imports(build.name, build.version)]
        if other.name == "numpy" and "numpy" not in self._pinned:
            package = Package(build.name, build.version, build.variant, build)
            missing = missing_numpy_bound(package, self.request.python, self.catalog) or "numpy"
            bounds.append(Requirement("numpy", missing.removeprefix("numpy")))
        is_broken = any(each.name == other.name and not each.allows(other.version) for each in bounds)
        self._has_met_broken_import |= is_broken
        return not is_broken

    def allow_broken_imports(self) -> bool:
        """For a request that leaves no other way. False if that would change nothing."""
        self._minds_imports = False
        return self._has_met_broken_import

    def _loads_beside(self, build: Build, torch: Build) -> bool:
        """Some releases were built for one torch, and their metadata does not say so."""
        notes = notes_on(build.name, self.catalog)
        for issue in notes.issues:
            if issue.severity == "error" and issue.when.is_only_this_pair(build.version, torch.version):
                return False
        return not notes.traits.other_torch_needed(build.version, torch.version)

    def rule_out(self, selection: Selection, faults: Sequence[Finding]) -> bool:
        """False if no fault is one that another build could mend."""
        builds = {each.name: each.build for each in selection.packages}
        for package in selection.packages:
            # A package that the catalog lacks is the fault of the build that needs it.
            builds[package.name] = package.build or builds.get(package.brought_by or "")
        for fault in faults:
            build = builds.get(fault.package or "")
            traits = _traits(build) if build else {}
            trait = traits.get(fault.code, traits.get(None))
            if trait and trait not in self._ruled_out:
                self._ruled_out.add(trait)
                return True
        return False

    def _candidates(self, wishes: list[Requirement], newest_major: int | None) -> Iterator[Build]:
        python = self.request.python
        for build in self._builds(wishes[0].name):
            if not all(meets(build, each) for each in wishes) or (python and not build.installs_on(python)):
                continue
            if build.yanked and not any(each.exact_version for each in wishes):
                continue
            if build.name not in self._pinned and not self._can_be_installed(build):
                continue
            if newest_major and build.cuda and build.cuda[0] > newest_major:
                continue
            if self._ruled_out.isdisjoint(_traits(build).values()):
                yield build

    def _can_be_installed(self, build: Build) -> bool:
        """By what it asks of the packages that are not measured. A framework by itself is spared the look."""
        if not self._shared:
            return True
        from imagegen.catalog.pythons import without_wheels

        return self._shared.allow(build) and not without_wheels(Requirement(build.name, f"=={build.version}"))

    def _builds(self, name: str) -> list[Build]:
        """Of one release, PyPI's build is the one that other packages were built against."""
        if name not in self._ordered:
            builds = list(self.catalog.packages.builds(name, self.platform))
            if any(build.variant for build in builds):
                builds = [build for build in builds if not build.cpu_only]
                builds.sort(
                    key=lambda build: (build.on_pypi, not build.unverified, build.cuda or ()), reverse=True
                )
                builds.sort(key=lambda build: parse_release(build.version), reverse=True)
            self._ordered[name] = builds
        return self._ordered[name]


def _majors(selection: Selection) -> set[int]:
    """Of the packages that share CUDA's libraries. One that links its own in can be of any major."""
    majors = set()
    for package in selection.packages:
        if package.build and package.build.cuda and package.build.requires and not package.is_nvidia_library:
            majors.add(package.build.cuda[0])
    return majors


def _traits(build: Build) -> dict[str | None, Hashable]:
    """For a finding's code, what other builds with that fault have in common."""
    code = build.name, build.cuda, build.targets
    python = build.name, build.oldest_python, build.newest_python
    itself = build.name, build.version, build.variant
    traits: dict[str | None, Hashable] = {None: itself, "python-unavailable": python}
    if build.targets:
        traits |= dict.fromkeys(("sm-not-built", "ptx-too-new", "runs-through-ptx"), code)
    return traits


def _install_together(first: Build, second: Build) -> bool:
    """Some one Python takes both, and two builds from one maker's index are of one variant."""
    for older, newer in ((first, second), (second, first)):
        if older.newest_python and newer.oldest_python and older.newest_python < newer.oldest_python:
            return False
    if not first.index_url or not second.index_url or (first.on_pypi and second.on_pypi):
        return True
    one, other = makers_index(first.index_url), makers_index(second.index_url)
    return not one or not other or one.maker != other.maker or one.variant == other.variant
