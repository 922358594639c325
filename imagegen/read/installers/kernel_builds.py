"""Extensions of torch that a step compiles from the project's folders, or from well-known repositories."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from imagegen.catalog.kernel_builds import ARCH_LIST, KernelBuild, kernel_build_of
from imagegen.model.build import Build
from imagegen.model.origin import Origin
from imagegen.model.package import Package
from imagegen.model.versions import NEWEST, release_matches
from imagegen.read.image_config import targets_in
from imagegen.read.installers.build_faults import BuildFaults
from imagegen.read.installers.isolation import reads_pyproject
from imagegen.read.installers.repositories import checkout_of
from imagegen.read.machine.environments import Environment
from imagegen.read.machine.files import File, absolute
from imagegen.read.machine.machine import Machine
from imagegen.read.projects.install_list import InstallList, RemoteSource
from imagegen.read.projects.markers import canonical
from imagegen.read.projects.pyproject import pyproject_in
from imagegen.read.projects.setup_kernels import read_kernel_build
from imagegen.read.shell.command import Command


def report_kernel_builds(
    command: Command, environment: Environment, listed: InstallList, before: Sequence[Package], is_pip: bool
) -> None:
    """`before` is what the environment held until this step."""
    machine = command.machine
    if not machine.is_building or command.shell.condition:
        return
    has_torch = bool(machine.torch_for_a_build(environment, before))
    for name, build, origin in [*_from_folders(listed), *_from_repositories(machine, listed)]:
        if build.skipped_by and command.is_on(build.skipped_by):
            continue
        faults = BuildFaults(command, name, origin, is_pip, own_doubts=1)
        # uv's exceptions go by a package's name, which a folder does not show.
        is_isolated = listed.is_isolated and not listed.not_isolated
        is_isolated = is_isolated or (build.has_pyproject and reads_pyproject(command, environment))
        if build.needs_torch and not has_torch and is_pip:
            faults.lacks_torch()
        elif build.needs_torch and is_isolated:
            faults.is_isolated()
        if build.has_kernels and _compiles_them(faults, build):
            _settle_targets(faults, build, environment)


def _from_folders(listed: InstallList) -> Iterator[tuple[str, KernelBuild, Origin]]:
    for local in listed.local_paths:
        script = listed.tree.find(absolute("setup.py", local.path))
        if not isinstance(script, File) or not re.search(r"(import|from) torch", script.text()):
            continue
        pyproject = pyproject_in(listed, local.path)
        requirements = pyproject.table("build-system").texts("requires") if pyproject else []
        if build := read_kernel_build(script.text(), requirements):
            yield local.path, build._replace(has_pyproject=pyproject is not None), local.origin


def _from_repositories(machine: Machine, listed: InstallList) -> Iterator[tuple[str, KernelBuild, Origin]]:
    for source in listed.remote_sources:
        if known := _known_build(machine, source):
            yield *known, source.origin


def _known_build(machine: Machine, source: RemoteSource) -> tuple[str, KernelBuild] | None:
    checkout = checkout_of(source, machine)
    if not checkout:
        return None
    name, build = source.name, kernel_build_of(source.name, machine.catalog)
    if not build or build.subfolder != checkout.subfolder:
        # Another project's copy, of any age.
        name = canonical(posixpath.basename(checkout.subfolder))
        build = kernel_build_of(name, machine.catalog)
        is_timeless = build and not build.releases and not build.subfolder and build.only_with is None
        return (name, build) if build and is_timeless else None
    if build.owner and f"/{build.owner}/" not in source.url.lower().replace(":", "/"):
        return None
    release = NEWEST if checkout.is_newest else checkout.release
    holds = not build.releases or (release and release_matches(release, build.releases))
    return (name, build) if holds else None


def _compiles_them(faults: BuildFaults, build: KernelBuild) -> bool:
    machine, variables = faults.command.machine, faults.command.variables
    if build.only_with is None:
        if not machine.nvcc:
            faults.lacks_nvcc()
        return bool(machine.nvcc)
    is_asked = any(variables.get(each, "0") != "0" for each in build.only_with)
    if not is_asked and not (ARCH_LIST in build.only_with and machine.base_may_name_targets):
        what = (
            f"{faults.name} compiles its kernels only where torch sees a GPU, and `docker build` shows none. "
            "So it leaves them out, or stops."
        )
        remedy = "Build it when the container starts, or take that test out of its setup.py."
        if build.only_with:
            names = dict.fromkeys([build.only_with[0], ARCH_LIST])
            remedy = f"Set {' and '.join(names)} before this step, on a devel image."
        faults.warn(what, remedy)
    elif not machine.nvcc:
        what = (
            f"{faults.name} needs nvcc for its kernels, and none of a known release was seen in this stage."
        )
        faults.warn(what, "Install it on a devel image.")
    return is_asked and bool(machine.nvcc)


def _settle_targets(faults: BuildFaults, build: KernelBuild, environment: Environment) -> None:
    """What torch's own list names is recorded with the step's other code."""
    if not build.targets_from:
        return
    command = faults.command
    typed = command.variables.get(build.targets_from, "")
    # torch adds no flags of its own to those that name an architecture.
    if not typed and "arch=" not in " ".join(command.variables.values()):
        faults.lacks_targets(build.targets_from)
    elif build.targets_from != ARCH_LIST and (targets := targets_in({"CUDAARCHS": typed})):
        code = Build(faults.name, "", platform=command.machine.options.platform, evidence="documented")
        code = code._replace(targets=targets, source_only=True)
        package = Package(faults.name, "", None, code, faults.origin, environment=environment.prefix)
        environment.take((package,))
