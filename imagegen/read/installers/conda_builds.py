"""Conda's packages in the catalog's terms. The catalog measures wheels, so the nearest wheel stands in."""

import re
from collections.abc import Sequence

from imagegen.model.package import BASE_IMAGE
from imagegen.model.requirement import Requirement
from imagegen.model.steps import RiskyStep
from imagegen.model.versions import parse_version
from imagegen.read.installer import InstallOptions
from imagegen.read.installers import conda_tensorflow
from imagegen.read.installers.conda_install import (
    BRING_NO_LIBRARIES,
    TOOLS,
    TORCH_FAMILY,
    CondaInstall,
)
from imagegen.read.installers.conda_torch import TorchInstall
from imagegen.read.installers.stops.absent_programs import is_among
from imagegen.read.installers.stops.conda_pytorch import (
    report_absent_channel,
    report_absent_cuda,
    report_pips_names,
)
from imagegen.read.machine.environments import Environment
from imagegen.read.machine.everyday import is_everyday
from imagegen.read.machine.machine import CONDAS_NVCC
from imagegen.read.machine.unknown import CHECK_THE_IMAGE, NAME_PYTORCH_TOO
from imagegen.read.projects.conda import CondaList, Spec
from imagegen.read.projects.markers import python_in
from imagegen.read.shell.command import Command

_GPU_LIBRARIES = ("tensorflow", "jax", "jaxlib", "cupy", "cudf", "cuml", "rapids", "paddlepaddle", "vllm")
# Conda picks the build that suits its PyTorch, so that one mostly decides.
_TORCH_EXTENSIONS = ("pytorch3d", "xformers", "flash-attn", "dgl", "pytorch-scatter", "pytorch-sparse")
_PIN_TENSORFLOW = "Name its release, or create the environment and check it with `imagegen check FOLDER`."
# Everyday on PyPI, while conda-forge's index lists builds of them for CUDA.
_WITH_CUDA_BUILDS = ("catboost", "lightgbm", "ollama", "openmm")


def install_specs(
    command: Command, environment: Environment, listed: CondaList, is_locked: bool = False
) -> None:
    install = _LibraryInstall(command, environment, listed)
    if python := install.specs.get("python"):
        wanted = python_in(python.version or "")
        if wanted and environment.python and wanted != environment.python:
            _lose_pips_packages(environment, python)
        environment.python = wanted or environment.python
    report_absent_cuda(command, install.specs)
    report_absent_channel(command, install.specs, install.channels)
    report_pips_names(command, install.specs, install.channels)
    libraries = [name for name in install.specs if not is_among(name, BRING_NO_LIBRARIES)]
    command.machine.condas_libraries |= frozenset(libraries)
    if torch_family := [spec for spec in install.specs.values() if spec.name in TORCH_FAMILY]:
        TorchInstall(command, environment, listed).add_torch(torch_family, is_locked)
    settled = {*TORCH_FAMILY, *install.add_tensorflow()}
    for spec in install.specs.values():
        if spec.name not in settled:
            install.add_system_package(spec)
            install.add_library(spec)


def _lose_pips_packages(environment: Environment, python: Spec) -> None:
    """They stay in the old Python's folder. Conda replaces only its own."""
    torch = next((each for each in environment.packages if each.name == "torch"), None)
    if torch and torch.brought_by == BASE_IMAGE and not environment.stand_ins and torch.release >= (2, 5):
        environment.packages = ()
        what = f"This changes the Python for which pip installed {torch}, which is then no longer found."
        remedy = "Keep the image's Python, or install torch again."
        environment.lost_torch = RiskyStep(what, remedy, python.origin, matters=False)


class _LibraryInstall(CondaInstall):
    def add_system_package(self, spec: Spec) -> None:
        version = spec.version
        # NVIDIA keeps each release under a label of its channel: nvidia/label/cuda-12.1.1.
        label = re.search(r"cuda-([0-9]+\.[0-9]+)", f"{spec.channel} {self.channels}")
        if label and not version and spec.name.startswith("cuda"):
            version = label[1]
        self.machine.add_system_package(spec.name, version, "conda", spec.origin)
        if spec.name in CONDAS_NVCC and version and re.fullmatch(r"[0-9]{1,2}(\.[0-9]{1,3})+", version):
            self.machine.nvcc = parse_version(version)

    def add_tensorflow(self) -> Sequence[str]:
        """Returns the names that it has dealt with."""
        first_channel = self.channels.partition(" ")[0]
        package = conda_tensorflow.stand_in(self.command, self.specs, self.cuda, first_channel)
        if not package or self.command.shell.condition:
            return ()
        environment = self.environment
        environment.take((package._replace(environment=environment.prefix, python=environment.python),))
        if package.variant != "cpu":
            self._note_stand_in(
                next(self.specs[each] for each in conda_tensorflow.NAMES if each in self.specs)
            )
        return conda_tensorflow.NAMES

    def add_library(self, spec: Spec) -> None:
        if spec.name == "jax" and "jaxlib" in self.specs:
            return
        if spec.name == "numpy":
            self._add_numpy(spec)
        elif requirement := self._stand_in(spec):
            self.machine.add_system_package("cuda-libraries", self.cuda or None, "conda", spec.origin)
            self.machine.install(
                self.environment, [requirement], InstallOptions(), self.command.shell.condition
            )
            self._note_stand_in(spec)
        elif spec.name in _GPU_LIBRARIES or spec.name.endswith("-gpu"):
            what = f"Conda's build of {spec.name} is not in the catalog, which holds wheels."
            remedy = _PIN_TENSORFLOW if spec.name in conda_tensorflow.NAMES else CHECK_THE_IMAGE
            self.machine.omissions.gap(what, remedy, spec.origin)
        elif spec.name.partition("-cuda")[0] in _TORCH_EXTENSIONS:
            what = f"Conda's build of {spec.name} holds GPU code that was not measured."
            self.machine.omissions.doubt(what, CHECK_THE_IMAGE, spec.origin)
        elif not self.has_torch and self._needs_torch(spec.name):
            what = f"Conda's {spec.name} brings PyTorch, in a build that conda chooses."
            self.machine.omissions.doubt(what, NAME_PYTORCH_TOO, spec.origin)
        elif self.asks_for_gpu and self._may_hold_gpu_code(spec.name):
            self.machine.passed_over_by_conda += (Requirement(spec.name, origin=spec.origin),)

    def _may_hold_gpu_code(self, name: str) -> bool:
        is_tool = is_among(name, TOOLS)
        return name in _WITH_CUDA_BUILDS or not (is_tool or is_everyday(name))

    def _add_numpy(self, spec: Spec) -> None:
        """Conda has builds for more Pythons than PyPI has wheels for, and those are left out."""
        wanted, python = Requirement("numpy", spec.versions, origin=spec.origin), self.environment.python
        builds = self.machine.catalog.packages.builds("numpy", self.machine.options.platform)
        usable = (each for each in builds if not python or each.installs_on(python))
        if spec.versions and any(wanted.allows(each.version) for each in usable):
            self.machine.install(self.environment, [wanted], InstallOptions(), self.command.shell.condition)

    def _stand_in(self, spec: Spec) -> Requirement | None:
        in_build = re.search(r"cuda(1[0-9])", spec.build)
        major = in_build[1] if in_build else self.cuda.partition(".")[0]
        if spec.name == "cupy" and major:
            return self._cupy_wheel(spec, major)
        if spec.name == "jaxlib" and "cpu" in spec.build:
            return Requirement("jax", spec.versions, origin=spec.origin)
        if spec.name == "jaxlib" and "cuda" in spec.build and major:
            return self._jax_wheel(spec, f"cuda{major}")
        if spec.name == "tensorflow" and "cpu" in spec.build:
            return Requirement("tensorflow-cpu", spec.versions, origin=spec.origin)
        return None

    def _jax_wheel(self, spec: Spec, extra: str) -> Requirement | None:
        """Without that extra, the wheel would be taken for the CPU's build."""
        wanted = Requirement("jax", spec.versions, frozenset([extra]), origin=spec.origin)
        builds = self.machine.catalog.packages.builds("jax", self.machine.options.platform)
        newest = next((each for each in builds if wanted.allows(each.version)), None)
        return wanted if newest and any(each.extra == extra for each in newest.dependencies) else None

    def _cupy_wheel(self, spec: Spec, major: str) -> Requirement:
        """Early releases have a wheel for each minor of CUDA."""
        for_major = Requirement(f"cupy-cuda{major}x", spec.versions, origin=spec.origin)
        for_minor = for_major._replace(name="cupy-cuda" + "".join(self.cuda.split(".")[:2]))
        for wanted in (for_major, for_minor):
            builds = self.machine.catalog.packages.builds(wanted.name, self.machine.options.platform)
            if any(wanted.allows(each.version) for each in builds):
                return wanted
        return for_major

    def _needs_torch(self, name: str) -> bool:
        builds = self.machine.catalog.packages.builds(name, self.machine.options.platform)
        needs = builds[0].dependencies if builds else ()
        return any(each.requirement.name == "torch" and not each.extra for each in needs)
