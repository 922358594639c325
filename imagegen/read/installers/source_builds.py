"""Extensions that compile while a Dockerfile's step installs them, where no GPU is in sight."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

from imagegen.catalog.extensions import Extension, extensions
from imagegen.model.build import Build, Dependency
from imagegen.model.package import Package
from imagegen.model.requirement import Requirement
from imagegen.model.targets import Targets
from imagegen.model.versions import NEWEST, dotted, release_matches
from imagegen.read.image_config import targets_in
from imagegen.read.installers.compilers import record, targets_in_flags
from imagegen.read.machine.environments import Environment
from imagegen.read.machine.machine import Certainty
from imagegen.read.machine.unknown import UNKNOWN
from imagegen.read.projects.install_list import SET_THE_VALUE, InstallList
from imagegen.read.shell.command import Command

_ARCH_LIST = "TORCH_CUDA_ARCH_LIST"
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
_NAME_THE_GPUS = f"Set {_ARCH_LIST} before this step; `imagegen flags --for torch` gives the list."


def settle(
    command: Command, environment: Environment, listed: InstallList, before: Sequence[Package], is_pip: bool
) -> None:
    """`before` is what the environment held until this step."""
    if command.machine.options.is_in_project and is_pip:
        _warn_of_isolation(command, environment, listed, before)
    if not command.machine.is_building or command.shell.condition:
        return
    # `pip wheel` works on an empty environment, and builds with the torch of the real one.
    elsewhere = [each.packages for each in command.machine.environments if each is not environment]
    torch = next((each for each in chain(before, *elsewhere) if each.name == "torch"), None)
    for package, extension in list(_compiled_here(command, environment, listed, before)):
        if extension.skipped_by and command.is_on(extension.skipped_by):
            continue
        step = _Step(command, package, extension, is_pip)
        if is_pip and not torch and _is_among(package, extension.imports_torch):
            step.fails(
                f"The setup.py of {package.name} imports torch, and no earlier step installs that.",
                "Install torch in a step of its own first, and then add --no-build-isolation to this one.",
                is_sure=not command.machine.passed_over,
            )
        environment.take((package._replace(build=step.build(torch)),))


def _warn_of_isolation(
    command: Command, environment: Environment, listed: InstallList, before: Sequence[Package]
) -> None:
    """For a project's list, unless the project tells of an earlier step or of the way round."""
    has_torch = any(each.name == "torch" for each in before)
    if has_torch or "no-build-isolation" in command.machine.options.mentioned:
        return
    for package, extension in _compiled_here(command, environment, listed, before):
        if _is_among(package, extension.imports_torch):
            what = f"The setup.py of {package.name} imports torch, which pip has not installed by then."
            remedy = f"Install the rest first, and then {package.name} with --no-build-isolation."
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
        for name, extension in known.items():
            if extension.switch and source.name in (name, extension.repository):
                build = Build(name, "", platform=listed.platform, targets=None, source_only=True)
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
        """uv and Poetry have settings of their own for a package's build, which are not read."""
        self.is_pip = is_pip
        self.command, self.package, self.extension = command, package, extension
        self.omissions = command.machine.omissions
        self.origin = package.origin or command.origin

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
            self.fails(
                f"{self.package.name} needs nvcc while it is installed, and this stage has none.",
                "Install it on a devel image, or name a wheel that is already built.",
                is_sure="-packages" not in self.command.variables.get("CUDA_HOME", ""),
            )
        elif build.targets is None:
            self._record_targets()
        return build

    def fails(self, what: str, remedy: str, is_sure: bool) -> None:
        """Only a stage that was read in full is known to lack something."""
        machine = self.command.machine
        if machine.base_is_unknown or self.omissions.matter:
            return
        # A repository is itself one thing that was not read.
        own_doubts = 0 if self.package.version else 1
        is_sure = is_sure and self.is_pip and len(self.omissions.doubts) <= own_doubts
        self.omissions.fault(what, remedy, self.origin, is_sure=is_sure and self.command.shell.must_succeed)

    def _record_targets(self) -> None:
        variables, name = self.command.variables, self.package.name
        typed = variables.get(_ARCH_LIST, "")
        # torch adds no flags of its own to those that name an architecture.
        targets = targets_in_flags(" ".join(variables.values())) or _targets_in_list(typed)
        origin = self.command.machine.variable_origins.get(_ARCH_LIST, self.origin)
        record(self.command, Certainty.INHERITED, targets, origin)
        if typed and not targets:
            what = f"{name} is compiled for a {_ARCH_LIST} that was not understood."
            self.omissions.gap(what, _NAME_THE_GPUS, origin)
        elif not targets:
            what = (
                f"{name} is compiled for the GPUs that the builder shows it, and `docker build` shows none. "
                "Then torch stops with `IndexError: list index out of range`."
            )
            self.omissions.fault(what, _NAME_THE_GPUS, self.origin, is_sure=False)


def _targets_in_list(typed: str) -> Targets:
    words = [_NAMED_ARCHITECTURES.get(word, word) for word in re.split("[; ]", typed)]
    return targets_in({_ARCH_LIST: ";".join(words)})
