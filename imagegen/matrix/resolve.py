"""From what a matrix says of one cell to everything that its Dockerfile needs."""

from pathlib import Path
from typing import NamedTuple

from imagegen.catalog.catalog import Catalog
from imagegen.catalog.import_bounds import ImportBound
from imagegen.catalog.known_issues import Workaround
from imagegen.catalog.needs import Needs, needs_of
from imagegen.catalog.systems import systems_named
from imagegen.matrix import conflicts
from imagegen.matrix.additions import additions_for, as_rendered, flavor_for
from imagegen.matrix.bases import Bases, choose_bases, images_by_role
from imagegen.matrix.lockfile import Lock
from imagegen.matrix.model import Cell
from imagegen.matrix.packages import CellPackages, PackageReader
from imagegen.matrix.pythons import PythonLimits, python_limits, wants_python
from imagegen.matrix.records import Settings
from imagegen.matrix.requirements import index_options, package_inputs
from imagegen.matrix.weighing import for_a_build, unused_gpu
from imagegen.model.findings import Assessment, Finding
from imagegen.model.host import Host
from imagegen.model.pin import Pin
from imagegen.model.stack import Stack, made_for_minor_compatibility
from imagegen.model.targets import Targets
from imagegen.model.versions import Version, parse_version
from imagegen.rules.assess import assess
from imagegen.rules.chain import Chain


class _Foundation(NamedTuple):
    """All of a cell that its targets do not change."""

    cell: Cell
    needs: Needs
    flavor: str
    findings: list[Finding]


class Resolver:
    def __init__(
        self, repository: str, registry: str | None, root: Path, catalog: Catalog, lock: Lock | None = None
    ) -> None:
        self.repository = repository
        self.registry = registry
        self.root = root
        self.catalog = catalog
        self.lock = lock
        self._foundations: dict[str, _Foundation] = {}

    def resolve(
        self, cell_id: str, pins: tuple[Pin, ...], toolkit: Version, targets: Targets, settings: Settings
    ) -> tuple[Cell, Assessment]:
        key = repr((pins, toolkit, settings))
        if key not in self._foundations:
            self._foundations[key] = self._foundation(pins, toolkit, settings)
        foundation = self._foundations[key]
        stack = foundation.cell.stack._replace(name=cell_id, targets=targets)
        cell = foundation.cell._replace(id=cell_id, tag=f"{self.repository}:{cell_id}", stack=stack)
        if settings.dockerfile:
            from imagegen.matrix.own_dockerfile import with_own_dockerfile

            cell, own_findings = with_own_dockerfile(cell, self.root, self.catalog)
        else:
            cell = self._generated(cell, foundation)
            own_findings = [*foundation.findings, *conflicts.target_conflicts(cell, self.catalog)]
        judged = assess(cell.stack, Host(arch=settings.platform), self.catalog).findings
        return cell, Assessment.of([*for_a_build(judged, cell, self.catalog), *own_findings])

    def _generated(self, cell: Cell, foundation: _Foundation) -> Cell:
        workarounds = (*Chain(cell.stack, None, self.catalog).workarounds, *cell.workarounds)
        cell = cell._replace(workarounds=workarounds)
        cell = cell._replace(additions=additions_for(cell, foundation.needs, foundation.flavor, self.catalog))
        avoids = frozenset(each.provides for each in workarounds if each.provides)
        stack = as_rendered(cell, self.catalog)._replace(avoids=avoids)
        if cell.settings.minor_compatibility:
            stack = made_for_minor_compatibility(stack)
        return cell._replace(stack=stack)

    def _foundation(self, pins: tuple[Pin, ...], toolkit: Version, settings: Settings) -> _Foundation:
        catalog = self.catalog
        frameworks, projects = catalog.split(pins)
        frameworks = catalog.with_companions(frameworks, projects)
        inputs = package_inputs(frameworks, toolkit, settings, self.root)
        locked = self.lock.packages_for(inputs) if self.lock and inputs else None
        reader = PackageReader(frameworks, toolkit, settings, locked, self.root, catalog)

        # The packages narrow down the Python, which in turn settles the packages that are not pinned.
        named_python = locked.python if locked else settings.python
        packages = reader.read(parse_version(named_python) if named_python else None)
        limits = python_limits(packages, named_python, settings, self.root)
        bases, _, _ = self._bases(toolkit, packages, limits, settings)
        python = limits.best_python(bases.os, catalog) if wants_python(packages, settings) else None
        if python and not named_python:
            packages = reader.read(parse_version(python))
        bases, needs, flavor = self._bases(toolkit, packages, limits, settings)

        stack = Stack(
            platform=settings.platform,
            image=bases.ship,
            system_packages=packages.project.system_packages,
            cuda=bases.build.cuda or toolkit,
            gcc=settings.gcc or self._gcc(bases, toolkit),
            projects=projects,
            python=parse_version(python) if python else None,
            packages=packages.installed,
            gaps=(*packages.project.gaps, *packages.demands.gaps),
        )
        cell = Cell(
            id="",
            tag="",
            stack=stack,
            settings=settings,
            images=images_by_role(bases, python, settings, self.registry, catalog),
            os=bases.os,
            python=python,
            toolkit=bases.build.cuda or toolkit,
            pins=(*projects, *(wheel.pin for wheel in packages.wheels)),
            wheels=packages.wheels,
            named_wheels=packages.named_wheels,
            first_wheels=packages.first_wheels,
            requirement_files=packages.demands.files,
            project_requirements=packages.demands.of_projects,
            uses_git=packages.demands.uses_git,
            package_indexes=packages.demands.missing_indexes,
            package_inputs=inputs,
            workarounds=tuple(map(_as_workaround, packages.bounds)),
            locked=locked
            and locked._replace(options=index_options(settings, packages.first_wheels, self.root)),
        )
        if source := settings.environment_source:
            from imagegen.matrix.environments import read_environment

            environment = read_environment(source, self.root)
            cell = cell._replace(environment=environment, uses_git=cell.uses_git or environment.uses_git)
        findings = [
            *packages.findings,
            *unused_gpu(cell, catalog),
            *conflicts.python_conflicts(cell, limits),
            *conflicts.system_conflicts(cell, catalog),
            *conflicts.base_conflicts(cell, bases, toolkit, flavor),
        ]
        return _Foundation(cell, needs, flavor, findings)

    def _bases(
        self, toolkit: Version, packages: CellPackages, limits: PythonLimits, settings: Settings
    ) -> tuple[Bases, Needs, str]:
        needs = needs_of(packages.installed, self.catalog, settings.env)
        cudnn = settings.cudnn or bool(needs.cudnn) or any(wheel.cudnn for wheel in packages.wheels)
        flavor = settings.flavor or flavor_for(packages, needs, settings, cudnn)
        if flavor == "base" and not settings.cudnn:
            cudnn = False
        systems = systems_named(settings.os, self.catalog)
        if wants_python(packages, settings):
            systems = limits.best_systems(systems, self.catalog)
        return choose_bases(toolkit, flavor, systems, cudnn, settings, self.catalog), needs, flavor

    def _gcc(self, bases: Bases, toolkit: Version) -> int | None:
        """The OS's own, or an older one from apt where nvcc would refuse that."""
        system, known = self.catalog.systems[bases.os], self.catalog.toolkit_up_to(toolkit)
        if system.gcc and known and system.packager == "apt":
            return min(system.gcc, known.max_gcc)
        return system.gcc


def _as_workaround(bound: ImportBound) -> Workaround:
    package, requirement = bound
    why = f"{package.name} {package.version} does not work beside a later {requirement.name}."
    return Workaround(why, constraints=(str(requirement),))
