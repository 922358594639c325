"""Extensions that compile while a Dockerfile's step installs them, where no GPU is in sight."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from imagegen.catalog.catalog import Catalog
from imagegen.catalog.environment import is_within
from imagegen.catalog.extensions import Extension, extensions
from imagegen.catalog.kernel_builds import ARCH_LIST
from imagegen.catalog.notes import Issue, notes_on
from imagegen.model.build import Build, Dependency
from imagegen.model.package import BASE_IMAGE, Package
from imagegen.model.requirement import Requirement
from imagegen.model.targets import Targets
from imagegen.model.versions import NEWEST, dotted, release_matches
from imagegen.read.image_config import targets_in
from imagegen.read.installers.build_faults import NAME_THE_GPUS, BuildFaults
from imagegen.read.installers.compilers import record, targets_in_flags
from imagegen.read.installers.repositories import checkout_of
from imagegen.read.machine.environments import Environment
from imagegen.read.machine.machine import Certainty
from imagegen.read.machine.unknown import UNKNOWN
from imagegen.read.projects.install_list import SET_THE_VALUE, InstallList
from imagegen.read.projects.markers import canonical
from imagegen.read.shell.command import Command

# From torch/utils/cpp_extension.py. What Blackwell stands for differs among its releases.
_NAMED_ARCHITECTURES = {
    "Kepler+Tesla": "3.7",
    "Kepler": "3.5+PTX",
    "Maxwell+Tegra": "5.3",
    "Maxwell": "5.0;5.2+PTX",
    "Pascal": "6.0;6.1+PTX",
    "Volta+Tegra": "7.2",
    "Volta": "7.0+PTX",
    "Turing": "7.5+PTX",
    "Ampere+Tegra": "8.7",
    "Ampere": "8.0;8.6+PTX",
    "Ada": "8.9+PTX",
    "Hopper": "9.0+PTX",
}


def settle(
    command: Command, environment: Environment, listed: InstallList, before: Sequence[Package], is_pip: bool
) -> None:
    """`before` is what the environment held until this step."""
    if command.machine.options.is_in_project and (is_pip or listed.is_isolated):
        _warn_of_isolation(command, environment, listed, before, is_pip)
    if not command.machine.is_building or command.shell.condition:
        return
    torch = command.machine.torch_for_a_build(environment, before)
    for package, extension in list(_compiled_here(command, environment, listed, before)):
        step = _Step(command, package, extension, is_pip)
        imports_torch = _is_among(package, extension.imports_torch)
        is_skipped = extension.skipped_by and command.is_on(extension.skipped_by)
        if imports_torch and is_pip and not torch and not is_skipped:
            step.faults.lacks_torch()
        elif imports_torch and listed.is_isolated and package.name not in listed.not_isolated:
            step.faults.is_isolated()
        if is_skipped:
            continue
        if not command.shell.must_succeed and (refusal := _refusal(package, torch, command.machine.catalog)):
            what = (
                f"{package.name} does not compile against {torch}, and was left out, since the step may fail."
            )
            step.faults.warn(what, refusal.remedy)
            environment.remove([package.name])
        else:
            environment.take((package._replace(build=step.build(torch)),))


def _refusal(package: Package, torch: Package | None, catalog: Catalog) -> Issue | None:
    """What is known to stop this source from compiling against that torch."""
    if not torch or not torch.version or not package.version:
        return None
    for issue in notes_on("torch", catalog).issues:
        releases = issue.when.beside.get(package.name) if issue.when.beside_source else None
        if (
            releases
            and release_matches(package.version, releases)
            and is_within(torch.release, issue.when.version)
        ):
            return issue
    return None


def _warn_of_isolation(
    command: Command, environment: Environment, listed: InstallList, before: Sequence[Package], is_pip: bool
) -> None:
    """For a project's list, unless the project tells of an earlier step or of the way round."""
    has_torch = any(each.name == "torch" for each in before)
    mentioned = command.machine.options.mentioned
    # Advice for the usual list is no help to whoever takes another, which no guide names.
    lists = {canonical(posixpath.basename(file)) for file in listed.files} - {"requirements-txt"}
    if has_torch or ("no-build-isolation" in mentioned and (not lists or lists & mentioned)):
        return
    for package, extension in _compiled_here(command, environment, listed, before):
        if not _is_among(package, extension.imports_torch) or package.name in listed.not_isolated:
            continue
        if is_pip:
            what = f"The setup.py of {package.name} imports torch, which pip has not installed by then."
            remedy = f"Install the rest first, and then {package.name} with --no-build-isolation."
        else:
            what = f"The setup.py of {package.name} imports torch, and uv builds it in an empty environment."
            remedy = f'Add no-build-isolation-package = ["{package.name}"] under [tool.uv].'
        command.machine.omissions.fault(what, remedy, package.origin, is_sure=False)
        return


def _compiled_here(
    command: Command, environment: Environment, listed: InstallList, before: Sequence[Package]
) -> Iterator[tuple[Package, Extension]]:
    from_wheels = {each.name for each in listed.from_wheels}
    compiled = []
    for package in environment.packages:
        is_source = package.build and package.build.source_only and not package.variant
        if is_source and package not in before and package.name not in from_wheels:
            compiled.append(package)
    if not compiled and not listed.remote_sources:
        return
    known = extensions(command.machine.catalog)
    for source in listed.remote_sources:
        checkout = checkout_of(source, command.machine)
        for name, extension in known.items():
            # Without a switch, it has a list of targets of its own, which was not read.
            is_whole = extension.switch or (checkout and not checkout.subfolder)
            if is_whole and source.name in (name, extension.repository):
                targets = None if extension.switch else ()
                build = Build(name, "", platform=listed.platform, targets=targets, source_only=True)
                compiled.append(Package(name, "", None, build, source.origin, python=environment.python))
    # A folder of wheels may hold any of them ready-made.
    for package in () if listed.wheel_folders else compiled:
        if package.name in known and _is_among(package, known[package.name].compiles):
            yield package, known[package.name]


def _is_among(package: Package, releases: str | None) -> bool:
    return releases is not None and release_matches(package.version or NEWEST, releases)


class _Step:
    """One package's build."""

    def __init__(self, command: Command, package: Package, extension: Extension, is_pip: bool) -> None:
        self.command, self.package, self.extension = command, package, extension
        self.omissions = command.machine.omissions
        self.origin = package.origin or command.origin
        self.faults = BuildFaults(command, package.name, self.origin, is_pip, 0 if package.version else 1)

    def build(self, torch: Package | None) -> Build:
        assert self.package.build
        build = self.package.build
        switch = self.extension.switch
        if switch and torch and torch.version:
            # What is compiled against one series of torch loads beside no other.
            same_torch = Requirement("torch", f"=={dotted(torch.release[:2])}.*")
            build = build._replace(dependencies=(Dependency(same_torch),))
        value = self.command.variables.get(switch, "") if switch else "1"
        if UNKNOWN in value:
            self.omissions.gap(f"{switch} is worked out during the build.", SET_THE_VALUE, self.origin)
        elif value != "1":
            return build._replace(cpu_only=True, targets=(), unverified=(), evidence="documented")
        elif not self.command.machine.nvcc:
            self.faults.lacks_nvcc()
        elif build.targets is None and (targets := self._list_of_the_base(torch)):
            return build._replace(targets=targets, unverified=(), evidence="documented")
        elif build.targets is None:
            self._record_targets()
        return build

    def _list_of_the_base(self, torch: Package | None) -> Targets | None:
        """NVIDIA's image exports the list that its own torch was built with."""
        is_inherited = self.command.machine.base_may_name_targets and ARCH_LIST not in self.command.variables
        is_from_base = torch and torch.brought_by == BASE_IMAGE
        return torch.build.targets if is_inherited and is_from_base and torch and torch.build else None

    def _record_targets(self) -> None:
        variables, name = self.command.variables, self.package.name
        typed = variables.get(ARCH_LIST, "")
        # torch adds no flags of its own to those that name an architecture.
        targets = targets_in_flags(" ".join(variables.values())) or _targets_in_list(typed)
        origin = self.command.machine.variable_origins.get(ARCH_LIST, self.origin)
        record(self.command, Certainty.INHERITED, targets, origin)
        if typed and not targets:
            what = f"{name} is compiled for a {ARCH_LIST} that was not understood."
            self.omissions.gap(what, NAME_THE_GPUS, origin)
        elif not targets:
            self.faults.lacks_targets()


def _targets_in_list(typed: str) -> Targets:
    words = [_NAMED_ARCHITECTURES.get(word, word) for word in re.split("[; ]", typed)]
    return targets_in({ARCH_LIST: ";".join(words)})
