"""PyTorch's usual install line names torchaudio, which most projects never import."""

from pathlib import Path

from imagegen.model.package import Package
from imagegen.model.stack import Stack
from imagegen.model.steps import RiskyStep
from imagegen.read.code.gpu_signs import is_never_named

# From this release it pins no torch, so pip takes it beside one with which it does not load.
_FIRST_OPEN_TORCHAUDIO = (2, 11)
_OLDEST_TORCH_FOR_IT = (2, 10)
_FIRST_TRANSFORMERS_THAT_IMPORTS_IT = (5,)


def without_unused_torchaudio(stack: Stack, folder: Path) -> Stack:
    """A warning takes its place, so that the project is not refused for it."""
    torch, audio = stack.package("torch"), stack.package("torchaudio")
    if not torch or not torch.version or not audio or audio.brought_by:
        return stack
    if not _is_too_new(audio, torch) and not _is_for_another_cuda(audio, torch):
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


def _has_a_user(stack: Stack) -> bool:
    transformers = stack.package("transformers")
    if transformers and transformers.release >= _FIRST_TRANSFORMERS_THAT_IMPORTS_IT:
        return True
    builds = [each.build for each in stack.packages if each.build]
    return any(each.requirement.name == "torchaudio" for build in builds for each in build.dependencies)
