"""For a cause that another image or wheel can cure, one that works on the host."""

from imagegen.explain.situation import Situation
from imagegen.model.requirement import Requirement
from imagegen.model.stack import Stack
from imagegen.read.installer import InstallOptions, install
from imagegen.solve.recommendation import recommendation
from imagegen.solve.remedies import working_alternative

# For these the driver alone says what works. The others need the GPU.
_ABOUT_THE_DRIVER = ("driver-too-old", "ptx-too-new", "container-requirement", "forward-compat-unsupported")
# By the clue that shows each, and most particular first: vLLM's tracebacks pass through torch.
_FRAMEWORKS = (
    Requirement("vllm"),
    Requirement("jax", extras=frozenset(["cuda12"])),
    Requirement("tensorflow", extras=frozenset(["and-cuda"])),
    Requirement("torch"),
)


def stack_that_works(code: str, situation: Situation) -> str | None:
    """As a sentence."""
    host, catalog = situation.host, situation.catalog
    if not host.gpus and not (code in _ABOUT_THE_DRIVER and host.cuda):
        return None
    better = working_alternative(_with_framework(situation), [host], catalog)
    return recommendation(better, [host], catalog) if better else None


def _with_framework(situation: Situation) -> Stack:
    """A log that comes from a framework of unknown version still asks for a stack that has it."""
    stack = situation.stack
    framework = next((each for each in _FRAMEWORKS if each.name in situation.clues), None)
    if stack.packages or not framework:
        return stack
    packages = install((), [framework], InstallOptions(situation.host.arch), situation.catalog)
    # With no release, the answer cannot be mistaken for the stack that failed.
    unknown = [each._replace(version="", build=None) for each in packages if each.name == framework.name]
    return stack._replace(packages=tuple(unknown))
