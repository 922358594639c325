"""Ways to ask conda for PyTorch and its like that do not work. Only warnings, since channels differ."""

from collections.abc import Mapping

from imagegen.model.package import Package
from imagegen.model.versions import Version, bounds_overlap
from imagegen.read.projects.conda import Spec
from imagegen.read.shell.command import Command

# conda-forge's cudatoolkit ends at 11.8. The others are those of PyTorch's install page.
_RELEASES = {
    "cudatoolkit": ("<12", "Conda's cudatoolkit ends at 11.8"),
    "pytorch-cuda": ("<12.5", "pytorch-cuda ends at 12.4"),
}
# conda-forge has none of the first names.
_CONDAS_NAMES = {
    **dict.fromkeys(("cv2", "opencv-python", "opencv-contrib-python", "opencv-python-headless"), "opencv"),
    **{"torch": "pytorch", "sklearn": "scikit-learn", "skimage": "scikit-image"},
}
_WELL_KNOWN_CHANNELS = {"conda-forge", "defaults", "nodefaults", "nvidia", "pytorch"}
_WITHOUT_CUDA_11_ON_CONDA_FORGE = ">=2.6"
_HOLD_MKL_BACK = ("mkl", "mkl-include", "mkl-devel", "mkl-service", "mkl_fft", "intel-openmp")
_FIRST_TORCH_SEEN_TO_FAIL = (1, 10)
# It needs an llvm-openmp before 16, which holds conda-forge's MKL at 2022.
_FIRST_TORCH_WITH_LLVM_OPENMP = (2, 1)
# For an older Python, Anaconda's NumPy was built for an older MKL, and holds it back.
_FIRST_PYTHON_WITH_ANACONDAS_NEW_MKL = (3, 10)


def report_absent_cuda(command: Command, specs: Mapping[str, Spec]) -> None:
    for name, (releases, what) in _RELEASES.items():
        if name in specs and not bounds_overlap(specs[name].versions, releases):
            remedy = "For PyTorch, ask for pytorch-cuda=12.4 or an older one, or install torch with pip."
            command.machine.omissions.fault(
                f"{what}, so nothing provides this one.", remedy, specs[name].origin, is_sure=False
            )


def report_absent_channel(command: Command, specs: Mapping[str, Spec], channels: str) -> None:
    """github.com/DeepGraphLearning/ULTRA/issues/7. Other channels have the parts of CUDA 12 by now."""
    cuda = specs.get("pytorch-cuda")
    named = {*channels.split(), *(each.channel for each in specs.values() if each.channel)}
    if cuda and named and named <= _WELL_KNOWN_CHANNELS - {"pytorch"}:
        what = "Only the channel pytorch has pytorch-cuda, and that is not named."
        command.machine.omissions.fault(
            what, "Put the channels pytorch and nvidia first.", cuda.origin, is_sure=False
        )
    elif cuda and named <= _WELL_KNOWN_CHANNELS - {"nvidia"} and not bounds_overlap(cuda.versions, ">=12"):
        what = "pytorch-cuda 11 needs parts of CUDA that only the channel nvidia has, and that is not named."
        command.machine.omissions.fault(what, "Add the channel nvidia.", cuda.origin, is_sure=False)


def report_pips_names(command: Command, specs: Mapping[str, Spec], channels: str) -> None:
    """Somebody's own channel may have any name."""
    if not set(channels.split()) <= _WELL_KNOWN_CHANNELS:
        return
    for name, right in _CONDAS_NAMES.items():
        if name in specs and not specs[name].channel:
            what = f"Conda has no package named {name}, so nothing provides it."
            remedy = f"Write {right}, or install it with pip."
            command.machine.omissions.fault(what, remedy, specs[name].origin, is_sure=False)


def report_cuda_11_on_conda_forge(command: Command, specs: Mapping[str, Spec]) -> None:
    """The solver prefers the newest release to an older one that has a build for this CUDA."""
    torch = specs.get("pytorch")
    toolkit = specs.get("cudatoolkit")
    if not torch or not toolkit or torch.build or "pytorch-gpu" in specs:
        return
    if bounds_overlap(torch.versions, _WITHOUT_CUDA_11_ON_CONDA_FORGE):
        what = "conda-forge has no PyTorch after 2.5 for a cudatoolkit, so conda takes a build for the CPU."
        remedy = "Take cudatoolkit out, and ask for pytorch-gpu."
        command.machine.omissions.fault(what, remedy, toolkit.origin, is_sure=False)


def report_torch_after_its_channel(command: Command, specs: Mapping[str, Spec], last: str) -> None:
    """pytorch-cuda holds CUDA's parts to releases that conda-forge's later builds are not made for."""
    torch = specs.get("pytorch")
    if torch and "pytorch-cuda" in specs and not bounds_overlap(torch.versions, f"<={last}"):
        what = (
            f"PyTorch's channel ends at {last}, and pytorch-cuda chooses no build of a later one. "
            "Conda may take a build for the CPU, or find none."
        )
        remedy = f"Install torch with pip, or ask for pytorch={last}."
        command.machine.omissions.fault(what, remedy, torch.origin, is_sure=False)


def report_conda_forge_first(command: Command, specs: Mapping[str, Spec], channels: str) -> None:
    """github.com/mamba-org/micromamba-docker/issues/388"""
    torch = specs.get("pytorch")
    if not torch or "pytorch-cuda" not in specs or torch.build or "pytorch-gpu" in specs:
        return
    order = [each for each in channels.split() if each in ("conda-forge", "pytorch")]
    if order[:2] == ["conda-forge", "pytorch"] and not torch.channel:
        what = (
            "conda-forge comes before the channel pytorch, and pytorch-cuda chooses none of its builds. "
            "Conda may take the CPU's."
        )
        remedy = "Put the channels pytorch and nvidia first."
        command.machine.omissions.fault(what, remedy, torch.origin, is_sure=False)


def report_new_mkl(command: Command, torch: Package, specs: Mapping[str, Spec], channels: str) -> None:
    """For a torch from PyTorch's own channel: github.com/pytorch/pytorch/issues/123097"""
    is_held = any(name in specs and specs[name].versions for name in _HOLD_MKL_BACK)
    if is_held or torch.release < _FIRST_TORCH_SEEN_TO_FAIL or command.machine.options.platform != "amd64":
        return
    if _takes_mkl_from_conda_forge(command, channels):
        is_too_new = torch.release < _FIRST_TORCH_WITH_LLVM_OPENMP
    else:
        is_too_new = _takes_anacondas_newest(torch.python, specs)
    if is_too_new:
        what = (
            f"Conda may take an MKL after 2024.0, with which its pytorch {torch.version} cannot be imported: "
            "undefined symbol: iJIT_NotifyEvent."
        )
        command.machine.omissions.fault(
            what, "Add 'mkl<2024.1' to this install.", torch.origin, is_sure=False
        )


def _takes_mkl_from_conda_forge(command: Command, channels: str) -> bool:
    for channel in channels.split():
        if channel in ("conda-forge", "defaults", "anaconda"):
            return channel == "conda-forge"
    return command.name != "conda" or "forge" in (command.machine.environments.conda_root or "")


def _takes_anacondas_newest(python: Version | None, specs: Mapping[str, Spec]) -> bool:
    has_older_numpy = "numpy" in specs and not bounds_overlap(specs["numpy"].versions, ">=2.1")
    return not has_older_numpy and (python is None or python >= _FIRST_PYTHON_WITH_ANACONDAS_NEW_MKL)
