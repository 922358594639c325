"""Conda's packages in the catalog's terms. The catalog measures wheels, so the nearest wheel stands in."""

import re
from collections.abc import Sequence

from imagegen.catalog.numpy_bounds import missing_numpy_bound
from imagegen.model.package import BASE_IMAGE, Package
from imagegen.model.requirement import Requirement
from imagegen.model.steps import RiskyStep
from imagegen.model.versions import bounds_overlap, parse_version
from imagegen.read.installer import InstallOptions
from imagegen.read.installers import conda_tensorflow
from imagegen.read.installers.stops.absent_programs import is_among
from imagegen.read.installers.stops.conda_pytorch import (
    report_absent_cuda,
    report_cuda_11_on_conda_forge,
    report_new_mkl,
    report_pips_names,
)
from imagegen.read.machine.environments import Environment
from imagegen.read.machine.everyday import is_everyday
from imagegen.read.machine.machine import CONDAS_NVCC
from imagegen.read.machine.unknown import CHECK_THE_IMAGE
from imagegen.read.projects.conda import CondaList, Spec, variant_of_build
from imagegen.read.projects.markers import python_in
from imagegen.read.shell.command import Command

_TORCH = ("pytorch", "pytorch-gpu", "pytorch-cpu")
_TORCH_FAMILY = (*_TORCH, "torchvision", "torchaudio", "torchtext")
# In order of authority.
_CUDA_CHOOSERS = ("pytorch-cuda", "cudatoolkit", "cuda-version", "cuda-toolkit", "cuda", "cuda-runtime")
# PyTorch's own channel has nothing later.
_LAST_ON_PYTORCH_CHANNEL = {"torch": "2.5.1", "torchvision": "0.20.1", "torchaudio": "2.5.1"}
_FIRST_OPEN_TORCHAUDIO = "2.11"
_GPU_LIBRARIES = ("tensorflow", "jax", "jaxlib", "cupy", "cudf", "cuml", "rapids", "paddlepaddle", "vllm")
# Conda picks the build that suits its PyTorch, so that one mostly decides.
_TORCH_EXTENSIONS = ("pytorch3d", "xformers", "flash-attn", "dgl", "pytorch-scatter", "pytorch-sparse")
_PIN_TENSORFLOW = "Name its release, or create the environment and check it with `imagegen check FOLDER`."
_GPU_CHANNELS = ("rapidsai", "nvidia")
# The toolkit, compilers and other tools: none is a program with kernels of its own.
_TOOLS = (
    "python", "pip", "git", "make", "cmake", "ninja", "ccache", "pkg-config", "gcc*", "gxx*", "*compiler*",
    "sysroot*", "binutils*", "cuda*", "cudnn", "nccl", "nvcc*", "nsight*", "libcu*", "libnpp*", "libnv*",
)  # fmt: skip
_BRING_NO_LIBRARIES = (*_TOOLS, *_TORCH_FAMILY, "pytorch-cuda", "mkl", "setuptools", "wheel", "ffmpeg")
# Everyday on PyPI, while conda-forge's index lists builds of them for CUDA.
_WITH_CUDA_BUILDS = ("catboost", "lightgbm", "ollama", "openmm")


def install_specs(
    command: Command, environment: Environment, listed: CondaList, is_locked: bool = False
) -> None:
    install = _CondaInstall(command, environment, listed)
    if python := install.specs.get("python"):
        wanted = python_in(python.version or "")
        if wanted and environment.python and wanted != environment.python:
            _lose_pips_packages(environment, python)
        environment.python = wanted or environment.python
    report_absent_cuda(command, install.specs)
    report_pips_names(command, install.specs, install.channels)
    command.machine.has_condas_libraries |= not all(
        is_among(name, _BRING_NO_LIBRARIES) for name in install.specs
    )
    if torch_family := [spec for spec in install.specs.values() if spec.name in _TORCH_FAMILY]:
        install.add_torch(torch_family, is_locked)
    settled = {*_TORCH_FAMILY, *install.add_tensorflow()}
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


def _comes_first(channel: str, channels: str) -> bool:
    return channels.partition(" ")[0] == channel


def _may_be_last(wanted: Requirement) -> bool:
    last = _LAST_ON_PYTORCH_CHANNEL.get(wanted.name)
    return not last or wanted.allows(last)


def _has_gpu_channel(channels: str) -> bool:
    return any(each in channels for each in _GPU_CHANNELS)


def _asks_for_gpu(spec: Spec) -> bool:
    has_gpu_build = "cuda" in spec.build or "gpu" in spec.build
    return has_gpu_build or spec.name in _CUDA_CHOOSERS or _has_gpu_channel(spec.channel)


class _CondaInstall:
    def __init__(self, command: Command, environment: Environment, listed: CondaList) -> None:
        self.command, self.machine, self.environment = command, command.machine, environment
        self.specs = {spec.name: spec for spec in listed.specs}
        self.channels = " ".join(listed.channels)
        versions = (self.specs[name].version for name in _CUDA_CHOOSERS if name in self.specs)
        # dgl-cuda10.2 needs that cudatoolkit.
        in_names = re.findall(r"-cuda([0-9]+\.[0-9])\b", " ".join(self.specs))
        self.cuda = next(filter(None, [*versions, *in_names]), "")
        self.asks_for_gpu = any(map(_asks_for_gpu, listed.specs)) or _has_gpu_channel(self.channels)

    @property
    def has_torch(self) -> bool:
        return any(package.name == "torch" for package in self.environment.packages)

    def add_system_package(self, spec: Spec) -> None:
        version = spec.version
        # NVIDIA keeps each release under a label of its channel: nvidia/label/cuda-12.1.1.
        label = re.search(r"cuda-([0-9]+\.[0-9]+)", f"{spec.channel} {self.channels}")
        if label and not version and spec.name.startswith("cuda"):
            version = label[1]
        self.machine.add_system_package(spec.name, version, "conda", spec.origin)
        if spec.name in CONDAS_NVCC and version and re.fullmatch(r"[0-9]{1,2}(\.[0-9]{1,3})+", version):
            self.machine.nvcc = parse_version(version)

    def add_torch(self, family: Sequence[Spec], is_locked: bool) -> None:
        omissions, origin = self.machine.omissions, family[0].origin
        channels = " ".join(spec.channel for spec in family).strip() or self.channels
        if "nightly" in channels:
            omissions.gap(
                "The release of torch is not known: it is a nightly build.", CHECK_THE_IMAGE, origin
            )
            return
        is_pytorchs_own = "pytorch" in channels or "pytorch-cuda" in self.specs
        variant = self._torch_variant()
        is_left_to_conda_forge = "conda-forge" in channels and not (is_pytorchs_own or is_locked or variant)
        if is_left_to_conda_forge and self._finds_no_gpu(family):
            variant = "cpu"
            what = "A build has no GPU for conda-forge to find, so it takes the CPU build of PyTorch."
            omissions.note(what, "Ask for pytorch-gpu, and set CONDA_OVERRIDE_CUDA.", origin)
        elif variant != "cpu":
            self._note_stand_in(family[0])
            if not variant and not is_locked and self._may_take_the_cpu_build(family, channels):
                self._warn_of_the_cpu_build(family)
        if _comes_first("pytorch", channels) and not is_locked:
            self._warn_of_cudatoolkit(family)

        requirements = []
        for spec in family:
            name = "torch" if spec.name in _TORCH else spec.name
            requirements += self._with_gpu_code(Requirement(name, spec.versions, origin=spec.origin))
        is_pinned = any(spec.version for spec in family)
        # Conda takes from the first channel what it can, though a later one has a newer release.
        is_served_there = _comes_first("pytorch", channels) and all(map(_may_be_last, requirements))
        is_conda_forges = _comes_first("conda-forge", channels) and "pytorch-cuda" not in self.specs
        is_from_pytorch = is_pytorchs_own and not is_conda_forges
        is_capped = is_from_pytorch and (not is_pinned or is_served_there) and not self.has_torch
        cap = Requirement("torch", f"<={_LAST_ON_PYTORCH_CHANNEL['torch']}")
        caps: tuple[Requirement, ...] = (cap,) if is_capped else ()
        is_solved_there = "conda-forge" in channels and not (is_from_pytorch or is_locked or self.has_torch)
        if is_solved_there:
            caps = self._conda_forges_newest(requirements)
            report_cuda_11_on_conda_forge(self.command, self.specs)
        options = InstallOptions(
            index_url=f"https://download.pytorch.org/whl/{variant}" if variant else None,
            constraints=(*caps, *self._torchaudio_for([*requirements, *caps])),
            build_unsaid=not variant,
        )
        before = self.environment.packages
        self.machine.install(self.environment, requirements, options, self.command.shell.condition)
        added = [each for each in self.environment.packages if each not in before]
        torch = next((each for each in added if each.name == "torch"), None)
        if torch and is_from_pytorch and not is_locked:
            report_new_mkl(self.command, torch, self.specs, self.channels)
            self._add_open_numpy(torch)
        self.environment.stand_ins |= {each.name for each in added if each.is_nvidia_library}
        if is_solved_there and not self.machine.is_building:
            self._leave_the_build_to_conda(family[0])

    def _add_open_numpy(self, torch: Package) -> None:
        """Like its wheels, PyTorch's older builds do not say that they need NumPy 1."""
        bringer = self.specs.get("numpy") or self.specs.get("torchvision")
        has_numpy = any(each.name == "numpy" for each in self.environment.packages)
        others = (spec for spec in self.specs.values() if not is_among(spec.name, _BRING_NO_LIBRARIES))
        may_be_held = has_numpy or any(spec.version or "<" in spec.versions for spec in others)
        if (
            bringer
            and torch.python
            and not may_be_held
            and missing_numpy_bound(torch, torch.python, self.machine.catalog)
        ):
            wanted = Requirement("numpy", ">=2", origin=bringer.origin)
            self.machine.install(self.environment, [wanted], InstallOptions(), self.command.shell.condition)

    def _torchaudio_for(self, requirements: Sequence[Requirement]) -> list[Requirement]:
        """Conda's always names its torch, which the later wheels do not."""
        present = [f"=={each.version}" for each in self.environment.packages if each.name == "torch"]
        bounds = [each.versions for each in requirements if each.name == "torch"] or present
        suits_a_later_one = all(bounds_overlap(each, f">={_FIRST_OPEN_TORCHAUDIO}") for each in bounds)
        return [] if suits_a_later_one else [Requirement("torchaudio", f"<{_FIRST_OPEN_TORCHAUDIO}")]

    def _leave_the_build_to_conda(self, spec: Spec) -> None:
        packages = self.environment.packages
        if any(each.other_builds for each in packages):
            self.environment.packages = tuple(each._replace(follows_driver=True) for each in packages)
            what = (
                "Conda takes a build for a CUDA that the host's driver supports, so each host was judged so."
            )
            self.machine.omissions.note(what, "To choose one for all hosts, name cuda-version.", spec.origin)

    def _conda_forges_newest(self, requirements: Sequence[Requirement]) -> tuple[Requirement, ...]:
        """It lags behind PyPI. A file that asks for a later release knows better."""
        newest = self.machine.catalog.section("notes/bases")["conda_forge_newest"]
        caps = tuple(Requirement(name, f"<={release}") for name, release in newest.items())
        is_open = all(each.allows(newest[each.name]) for each in requirements if each.name in newest)
        is_pinned = any(each.has_upper_bound for each in requirements)
        return caps if is_open and not is_pinned else ()

    def _may_take_the_cpu_build(self, family: Sequence[Spec], channels: str) -> bool:
        """PyTorch's channel does not look for a GPU, so there it is the same on any machine."""
        if _comes_first("pytorch", channels):
            return not self.asks_for_gpu and not self.has_torch
        return not re.search("nvidia|conda-forge", channels) and self._finds_no_gpu(family)

    def _warn_of_the_cpu_build(self, family: Sequence[Spec]) -> None:
        """Until 1.12, each build on PyTorch's channel brought a cudatoolkit by itself."""
        torch = next((spec for spec in family if spec.name in _TORCH), None)
        if torch and bounds_overlap(torch.versions, ">=1.13"):
            what = "Nothing here chooses a build of PyTorch for CUDA, and conda may take the CPU's."
            remedy = "Add pytorch-cuda with its version, and the channels pytorch and nvidia."
            self.machine.omissions.fault(what, remedy, torch.origin, is_sure=False)

    def _warn_of_cudatoolkit(self, family: Sequence[Spec]) -> None:
        """github.com/pytorch/test-infra/pull/1351"""
        toolkit = self.specs.get("cudatoolkit")
        is_chosen = {"pytorch-cuda", "cpuonly"} & set(self.specs) or any(spec.build for spec in family)
        if toolkit and not is_chosen and not self.has_torch and self.cuda.startswith(("11.7", "11.8")):
            what = (
                "From CUDA 11.7, cudatoolkit does not choose PyTorch's build, and conda may take the CPU's."
            )
            remedy = f"Ask for pytorch-cuda={self.cuda[:4]} in its place, and add the channel nvidia."
            self.machine.omissions.fault(what, remedy, toolkit.origin, is_sure=False)

    def _with_gpu_code(self, wanted: Requirement) -> list[Requirement]:
        """An early torchaudio has one build for every CUDA, and only says which torch goes with it."""
        builds = self.machine.catalog.packages.builds(wanted.name, self.machine.options.platform)
        allowed = [each for each in builds if wanted.allows(each.version)]
        if not allowed or wanted.name == "torch" or any(each.cuda for each in allowed):
            return [wanted]
        if any(name in self.specs and self.specs[name].versions for name in _TORCH):
            return []
        needs = (each.requirement for each in allowed[0].dependencies)
        return [each._replace(origin=wanted.origin) for each in needs if each.name == "torch"]

    def _torch_variant(self) -> str | None:
        for name in (*_TORCH, "libtorch"):
            if name in self.specs and (variant := variant_of_build(self.specs[name].build)):
                return variant
        if "cpuonly" in self.specs or "pytorch-cpu" in self.specs:
            return "cpu"
        numbers = self.cuda.split(".")
        return f"cu{numbers[0]}{numbers[1]}" if len(numbers) > 1 else None

    def _finds_no_gpu(self, family: Sequence[Spec]) -> bool:
        asks_for_gpu = any(re.search("cuda|gpu", spec.name + spec.build) for spec in family)
        pretends = bool(self.command.variables.get("CONDA_OVERRIDE_CUDA"))
        return self.machine.is_building and not (asks_for_gpu or pretends or self.has_torch)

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
            self.machine.omissions.doubt(what, "Name pytorch and its CUDA version too.", spec.origin)
        elif self.asks_for_gpu and self._may_hold_gpu_code(spec.name):
            self.machine.passed_over_by_conda += (Requirement(spec.name, origin=spec.origin),)

    def _may_hold_gpu_code(self, name: str) -> bool:
        is_tool = is_among(name, _TOOLS)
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
            return Requirement("jax", spec.versions, frozenset([f"cuda{major}"]), origin=spec.origin)
        if spec.name == "tensorflow" and "cpu" in spec.build:
            return Requirement("tensorflow-cpu", spec.versions, origin=spec.origin)
        return None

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

    def _note_stand_in(self, spec: Spec) -> None:
        what = (
            f"Conda's build of {spec.name} was not measured, so the wheel of that release stands in for it."
        )
        self.machine.omissions.note(what, CHECK_THE_IMAGE, spec.origin)
