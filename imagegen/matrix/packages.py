"""The Python packages of a cell: its lock file's, its frameworks, and then what it asks pip for."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from imagegen.catalog.catalog import Catalog
from imagegen.catalog.documented import wheel_of
from imagegen.catalog.frameworks import Wheel
from imagegen.catalog.import_bounds import ImportBound, can_be_kept, import_bounds
from imagegen.matrix.contents import LockedPackages
from imagegen.matrix.locked import with_locked_releases, with_the_rest
from imagegen.matrix.records import Settings
from imagegen.matrix.requirements import Demands, read_demands
from imagegen.model.findings import Finding
from imagegen.model.package import Package
from imagegen.model.pin import Pin
from imagegen.model.requirement import Requirement
from imagegen.model.stack import Stack
from imagegen.model.versions import Version, dotted
from imagegen.read.frameworks import install_wheel, requirement_of
from imagegen.read.installer import InstallOptions, install


class CellPackages(NamedTuple):
    installed: tuple[Package, ...]
    # Every framework in the image, those that the matrix names, and those installed in a step of their own.
    wheels: tuple[Wheel, ...]
    named_wheels: tuple[Wheel, ...]
    first_wheels: tuple[Wheel, ...]
    demands: Demands
    # What the project's lock or environment file holds.
    project: Stack
    findings: tuple[Finding, ...]
    bounds: tuple[ImportBound, ...] = ()


class PackageReader(NamedTuple):
    frameworks: tuple[Pin, ...]
    toolkit: Version
    settings: Settings
    locked: LockedPackages | None
    root: Path
    catalog: Catalog

    def read(self, python: Version | None) -> CellPackages:
        project = self._project(python)
        demands = read_demands(self.settings, python, self.root, self.catalog)
        if self.locked:
            demands = with_locked_releases(demands, self.locked, self.catalog)
        packages = self._install(project, demands, python)
        is_ours_to_choose = not self.settings.environment_source and not self.settings.dockerfile
        return self._with_import_bounds(packages, python) if is_ours_to_choose else packages

    def _with_import_bounds(self, packages: CellPackages, python: Version | None) -> CellPackages:
        """One at a time, since each may change the releases that the next is about."""
        tried = set()
        while True:
            needed = import_bounds(packages.installed, packages.demands.requirements, self.catalog)
            bound = next((each for each in needed if each.requirement not in tried), None)
            if not bound:
                return packages
            tried.add(bound.requirement)
            demands = packages.demands
            if not can_be_kept(bound.requirement, (*demands.requirements, *demands.constraints)):
                continue
            demands = demands._replace(constraints=(*demands.constraints, bound.requirement))
            bounded = self._install(packages.project, demands, python)
            if _is_an_improvement(bounded, packages, bound.requirement):
                packages = bounded._replace(bounds=(*packages.bounds, bound))

    def _install(self, project: Stack, demands: Demands, python: Version | None) -> CellPackages:
        options = InstallOptions(
            self.settings.platform,
            python,
            demands.index_url,
            demands.extra_index_urls,
            constraints=demands.constraints,
        )
        # What pip would choose if the matrix named no framework.
        unaided = install(project.packages, demands.requirements, options, self.catalog)
        named = tuple(self._wheel(pin, unaided, demands) for pin in self.frameworks)
        others = [
            wheel
            for wheel in wheels_among(unaided, self.catalog)
            if all(wheel.framework is not each.framework for each in named)
        ]
        early = [wheel for wheel in others if self._can_go_first(wheel, unaided, demands)]
        if steered := self._for_the_toolkit(unaided, named, demands):
            early.append(steered)
            others.append(steered)
        first = tuple(wheel for wheel in (*named, *early) if not project.package(wheel.package_name))
        installed = self._after(first, project, demands, options) if first else unaided
        if self.locked:
            installed = with_the_rest(installed, demands.constraints, options, self.catalog)
        findings = [each for wheel in named for each in _replacements(wheel, project, demands)]
        return CellPackages(installed, (*named, *others), named, first, demands, project, tuple(findings))

    def _project(self, python: Version | None) -> Stack:
        source = self.settings.environment_source
        if not source:
            return Stack()
        from imagegen.matrix.environments import read_project

        return read_project(source, self.settings.platform, python, self.root, self.catalog)

    def _after(
        self, wheels: Sequence[Wheel], project: Stack, demands: Demands, options: InstallOptions
    ) -> tuple[Package, ...]:
        """As the Dockerfile does it: each framework, and then the rest under a constraint that keeps it."""
        installed = project.packages
        for wheel in wheels:
            installed = install_wheel(installed, wheel, options.platform, options.python, self.catalog)
        names = {wheel.package_name for wheel in wheels}
        origins = {each.name: each.origin for each in demands.requirements if each.name in names}
        installed = tuple(each._replace(origin=origins.get(each.name, each.origin)) for each in installed)
        rest = tuple(each for each in demands.requirements if each.name not in names or each.extras)
        indexes = [index for wheel in wheels if (index := wheel.index_url(options.platform))]
        options = options._replace(extra_index_urls=(*options.extra_index_urls, *indexes))
        if not rest:
            return installed
        return install(installed, [*map(requirement_of, wheels), *rest], options, self.catalog)

    def _wheel(self, pin: Pin, unaided: Sequence[Package], demands: Demands) -> Wheel:
        """The targets play no part, so cells that differ only in them share their wheel's layer."""
        framework = self.catalog.framework(pin.name)
        wheel = framework.nearest(pin, self.toolkit)
        package = next((each for each in unaided if each.name == wheel.package_name and each.version), None)
        if not package:
            return wheel
        # What the matrix leaves open, the cell's other packages decide.
        wishes = _wishes(wheel, demands)
        if not pin.version and (not package.unpinned or not all(_allows(each, wheel) for each in wishes)):
            pin = pin._replace(version=dotted(package.release[:3]))
        if not pin.variant and package.variant and self.settings.environment_source:
            pin = pin._replace(variant=package.variant)
        return framework.nearest(pin, self.toolkit)

    def _for_the_toolkit(
        self, unaided: Sequence[Package], named: Sequence[Wheel], demands: Demands
    ) -> Wheel | None:
        """Where nothing pins torch, and pip's own choice is for another CUDA major, the one that suits."""
        torch = next((each for each in unaided if each.name == "torch" and each.unpinned), None)
        if not torch or not torch.build or not torch.build.cuda or torch.build.cuda[0] == self.toolkit[0]:
            return None
        is_named = any(wheel.package_name == torch.name for wheel in named)
        if is_named or demands.names_sources or self.settings.environment_source:
            return None
        return self._wheel(Pin("pytorch"), unaided, demands)

    def _can_go_first(self, wheel: Wheel, unaided: Sequence[Package], demands: Demands) -> bool:
        """Whether a step of its own installs the very build that the requirements would."""
        build = next(each.build for each in unaided if each.name == wheel.package_name)
        index = wheel.index_url(self.settings.platform)
        if not build or not wheel.framework.index or demands.names_sources:
            return False
        return build.on_pypi if not index else not build.on_pypi and not self.settings.index_url


def wheels_among(packages: Sequence[Package], catalog: Catalog) -> tuple[Wheel, ...]:
    """The frameworks whose release is fixed, and that can use a GPU."""
    wheels = []
    for package in packages:
        framework = catalog.framework_of(package.name)
        if not framework or package.unpinned or not package.build or package.build.cpu_only:
            continue
        # JAX's GPU code is in a plugin.
        family = [each.build for each in packages if each.name.startswith(package.name) and each.build]
        cuda = next((build.cuda for build in family if build.cuda), None)
        wheel = wheel_of(package, catalog)
        if not wheel and cuda and not framework.index:
            wheel = framework.nearest(Pin(framework.name, dotted(package.release[:3])), (*cuda, 0))
        if wheel and wheel.package_name == package.name and wheel.targets is not None:
            wheels.append(wheel)
    return tuple(wheels)


def _is_an_improvement(bounded: CellPackages, before: CellPackages, bound: Requirement) -> bool:
    """The bound holds, no pin of the matrix stands against it, and the CUDA that was chosen stays."""
    is_kept = all(bound.allows(each.version) for each in bounded.installed if each.name == bound.name)
    all_are_known = all(each.build for each in bounded.installed if each not in before.installed)
    has_same_cuda = _cuda_majors(bounded) <= _cuda_majors(before)
    return is_kept and all_are_known and has_same_cuda and bounded.findings == before.findings


def _cuda_majors(packages: CellPackages) -> set[int]:
    return {each.build.cuda[0] for each in packages.installed if each.build and each.build.cuda}


def _wishes(wheel: Wheel, demands: Demands) -> list[Requirement]:
    return [each for each in (*demands.requirements, *demands.constraints) if each.name == wheel.package_name]


def _allows(requirement: Requirement, wheel: Wheel) -> bool:
    return requirement.allows(wheel.version, wheel.variant)


def _replacements(wheel: Wheel, project: Stack, demands: Demands) -> Iterator[Finding]:
    for requirement in _wishes(wheel, demands):
        if not _allows(requirement, wheel):
            message = f"The requirement '{requirement}' would replace the cell's {wheel.pin}."
            remedy = "Drop or loosen it, or pin that release in the `framework` axis."
            yield Finding("framework-replaced", "error", message, remedy, "pip").at(requirement.origin)
    locked = project.package(wheel.package_name)
    if locked and locked.version and not requirement_of(wheel).allows(locked.version, locked.variant):
        message = f"The project's own files install {locked}, not {wheel.pin}."
        remedy = "Leave `framework` out, or lock that release."
        yield Finding("framework-replaced", "error", message, remedy, "framework").at(locked.origin)
