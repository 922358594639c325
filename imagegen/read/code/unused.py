"""PyTorch's usual install line names torchaudio, which most projects never import."""

from pathlib import Path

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
    if not torch or not torch.version or not audio or not audio.unpinned or audio.brought_by:
        return stack
    if audio.release < _FIRST_OPEN_TORCHAUDIO or torch.release >= _OLDEST_TORCH_FOR_IT:
        return stack
    if stack.has_unread_source or _has_a_user(stack) or not is_never_named(folder, "torchaudio"):
        return stack
    what = f"{audio} does not load beside {torch}. Nothing here seems to import it."
    fault = RiskyStep(
        what, f"Take torchaudio out, or pin it to {torch.version}.", audio.origin, matters=False
    )
    kept = tuple(each for each in stack.packages if each is not audio)
    return stack._replace(packages=kept, gaps=(*stack.gaps, fault))


def _has_a_user(stack: Stack) -> bool:
    transformers = stack.package("transformers")
    if transformers and transformers.release >= _FIRST_TRANSFORMERS_THAT_IMPORTS_IT:
        return True
    builds = [each.build for each in stack.packages if each.build]
    return any(each.requirement.name == "torchaudio" for build in builds for each in build.dependencies)
