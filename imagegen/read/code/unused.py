"""Packages that a list names and the project never imports, or never uses on a GPU."""

from pathlib import Path

from imagegen.catalog.catalog import Catalog
from imagegen.catalog.environment import is_within
from imagegen.catalog.notes import notes_on
from imagegen.model.package import BASE_IMAGE, Package
from imagegen.model.stack import Stack
from imagegen.model.steps import RiskyStep
from imagegen.read.code.gpu_signs import is_never_named, never_asks_for_a_gpu
from imagegen.read.machine.inventory import decides_gpu_code
from imagegen.read.purposes import is_meant_for_a_gpu

# From this release it pins no torch, so pip takes it beside one with which it does not load.
_FIRST_OPEN_TORCHAUDIO = (2, 11)
_OLDEST_TORCH_FOR_IT = (2, 10)
# Read from the wheels: these import it at the top of audio_utils.py or loss_rnnt.py.
_TRANSFORMERS_THAT_IMPORT_IT = ">=5.12,<5.25"
# transformers, and the packages through which a project may use it.
_OF_TRANSFORMERS = ("transformers", "peft", "trl", "sentence-transformers", "diffusers")


def without_unused_torchaudio(stack: Stack, folder: Path) -> Stack:
    """A warning takes its place, so that the project is not refused for it."""
    torch, audio = stack.package("torch"), stack.package("torchaudio")
    if not torch or not torch.version or not audio or audio.brought_by not in (None, BASE_IMAGE):
        return stack
    if not any(test(audio, torch) for test in (_is_too_new, _is_for_another_cuda, _is_left_over)):
        return stack
    if stack.has_unread_source or _has_a_user(stack) or not is_never_named(folder, "torchaudio"):
        return stack
    what = f"{audio} does not load beside {torch}. Nothing here seems to import it."
    remedy = f"Take torchaudio out, or pin it to {torch.version}, from the same index as torch."
    fault = RiskyStep(what, remedy, audio.origin, matters=False)
    kept = tuple(each for each in stack.packages if each is not audio)
    return stack._replace(packages=kept, gaps=(*stack.gaps, fault))


def _is_too_new(audio: Package, torch: Package) -> bool:
    return audio.unpinned and audio.release >= _FIRST_OPEN_TORCHAUDIO and torch.release < _OLDEST_TORCH_FOR_IT


def _is_for_another_cuda(audio: Package, torch: Package) -> bool:
    """As where only torch comes from PyTorch's index. No installer minds that, so only the import fails."""
    cudas = {each.build.cuda if each.build else None for each in (audio, torch)}
    return audio.version == torch.version and len(cudas) > 1 and None not in cudas


def _is_left_over(audio: Package, torch: Package) -> bool:
    """A step has replaced the base's torch with one of another series."""
    is_replaced = audio.brought_by == BASE_IMAGE and torch.brought_by != BASE_IMAGE
    is_tied = bool(audio.version) and audio.release < _FIRST_OPEN_TORCHAUDIO
    return is_replaced and is_tied and audio.release[:2] != torch.release[:2]


def _has_a_user(stack: Stack) -> bool:
    transformers = stack.package("transformers")
    if transformers and (
        not transformers.version or is_within(transformers.release, _TRANSFORMERS_THAT_IMPORT_IT)
    ):
        return True
    return any("torchaudio" in _needed_by(each) for each in stack.packages)


def without_unused_transformers(stack: Stack, folder: Path, catalog: Catalog) -> Stack:
    """Beside a torch that is too old it still imports, so only a project that loads a model with it fails."""
    torch, transformers = stack.package("torch"), stack.package("transformers")
    if not torch or not transformers or not _switches_off(transformers, torch, catalog):
        return stack
    others = [each for each in stack.packages if each.name not in _OF_TRANSFORMERS]
    modules = [name.replace("-", "_") for name in _OF_TRANSFORMERS]
    if (
        stack.has_unread_source
        or any(map(_needs_transformers, others))
        or not is_never_named(folder, *modules)
    ):
        return stack
    what = f"{transformers} loads no model beside {torch}. Nothing here seems to import it."
    line = transformers.brought_by or "transformers"
    remedy = f"Take {line} out, or pin a transformers from the time of your torch."
    fault = RiskyStep(what, remedy, transformers.origin, matters=False)
    kept = tuple(each for each in stack.packages if each.name not in _OF_TRANSFORMERS)
    return stack._replace(packages=kept, gaps=(*stack.gaps, fault))


def _switches_off(transformers: Package, torch: Package, catalog: Catalog) -> bool:
    for issue in notes_on("transformers", catalog).issues:
        too_old = issue.when.beside.get("torch")
        is_for_this_release = is_within(transformers.release, issue.when.version)
        if (
            issue.severity == "error"
            and too_old
            and is_for_this_release
            and is_within(torch.release, too_old)
        ):
            return bool(torch.version)
    return False


def _needs_transformers(package: Package) -> bool:
    return any(name in _OF_TRANSFORMERS for name in _needed_by(package))


def _needed_by(package: Package) -> list[str]:
    dependencies = package.build.dependencies if package.build else ()
    return [each.requirement.name for each in dependencies if each.extra in (None, *package.extras)]


def without_xgboost_for_the_cpu(stack: Stack, folder: Path) -> Stack:
    """Its one wheel serves both, and loads CUDA only when it is asked to."""
    xgboost = stack.package("xgboost")
    for_gpu = [each for each in stack.packages if decides_gpu_code(each) and not each.is_nvidia_library]
    if not xgboost or for_gpu != [xgboost] or is_meant_for_a_gpu(stack) or not never_asks_for_a_gpu(folder):
        return stack
    kept = tuple(each for each in stack.packages if each is not xgboost and not each.is_nvidia_library)
    what = f"Nothing here asks {xgboost} for a GPU, so the GPU and the driver decide nothing."
    return stack._replace(packages=kept).with_note(
        what, "To judge it on a GPU, name the file.", xgboost.origin
    )
