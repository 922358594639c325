"""Which wheels stand in for conda's PyTorch and its companions."""

import re
from collections.abc import Sequence

from imagegen.catalog.numpy_bounds import missing_numpy_bound
from imagegen.model.package import Package
from imagegen.model.requirement import Requirement
from imagegen.model.versions import bounds_overlap
from imagegen.read.installer import InstallOptions
from imagegen.read.installers.conda_install import (
    BRING_NO_LIBRARIES,
    TORCH,
    CondaInstall,
)
from imagegen.read.installers.stops.absent_programs import is_among
from imagegen.read.installers.stops.conda_pytorch import (
    report_conda_forge_first,
    report_cuda_11_on_conda_forge,
    report_new_mkl,
    report_torch_after_its_channel,
)
from imagegen.read.machine.unknown import CHECK_THE_IMAGE
from imagegen.read.projects.conda import Spec, variant_of_build

# PyTorch's own channel has nothing later.
_LAST_ON_PYTORCH_CHANNEL = {"torch": "2.5.1", "torchvision": "0.20.1", "torchaudio": "2.5.1"}
_FIRST_OPEN_TORCHAUDIO = "2.11"


def _comes_first(channel: str, channels: str) -> bool:
    return channels.partition(" ")[0] == channel


def _may_be_last(wanted: Requirement) -> bool:
    last = _LAST_ON_PYTORCH_CHANNEL.get(wanted.name)
    return not last or wanted.allows(last)


class TorchInstall(CondaInstall):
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
        if not is_locked:
            report_torch_after_its_channel(self.command, self.specs, _LAST_ON_PYTORCH_CHANNEL["torch"])
            report_conda_forge_first(self.command, self.specs, self.channels)

        requirements = []
        for spec in family:
            name = "torch" if spec.name in TORCH else spec.name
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
        others = (spec for spec in self.specs.values() if not is_among(spec.name, BRING_NO_LIBRARIES))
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
        torch = next((spec for spec in family if spec.name in TORCH), None)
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
        if any(name in self.specs and self.specs[name].versions for name in TORCH):
            return []
        needs = (each.requirement for each in allowed[0].dependencies)
        return [each._replace(origin=wanted.origin) for each in needs if each.name == "torch"]

    def _torch_variant(self) -> str | None:
        for name in (*TORCH, "libtorch"):
            if name in self.specs and (variant := variant_of_build(self.specs[name].build)):
                return variant
        if "cpuonly" in self.specs or "pytorch-cpu" in self.specs:
            return "cpu"
        # `pytorch-cuda=11.*` gives the last of CUDA 11, for which every torch from 2.0 has a build.
        pins = [self.specs[name].versions for name in TORCH if name in self.specs]
        takes_the_last = self.cuda == "11" and all(bounds_overlap(each, ">=2") for each in pins)
        numbers = ("11.8" if takes_the_last and "pytorch-cuda" in self.specs else self.cuda).split(".")
        return f"cu{numbers[0]}{numbers[1]}" if len(numbers) > 1 else None

    def _finds_no_gpu(self, family: Sequence[Spec]) -> bool:
        asks_for_gpu = any(re.search("cuda|gpu", spec.name + spec.build) for spec in family)
        pretends = bool(self.command.variables.get("CONDA_OVERRIDE_CUDA"))
        return self.machine.is_building and not (asks_for_gpu or pretends or self.has_torch)
