"""A package that has the name of a module, and is not the one that the program means."""

from collections.abc import Iterator

from imagegen.model.steps import RiskyStep
from imagegen.read.code.loading import Loading
from imagegen.read.machine.machine import Machine

# Each was installed, and either did not build or lacked the usual function of the other.
_MEANT = {
    "clip": "openai-clip",
    "docx": "python-docx",
    "ffmpeg": "ffmpeg-python",
    "fitz": "pymupdf",
    "hydra": "hydra-core",
    "jwt": "pyjwt",
    "whisper": "openai-whisper",
}


def namesake_faults(loading: Loading, machine: Machine) -> Iterator[RiskyStep]:
    """Nothing is said where any other package may give that module."""
    if machine.omissions.has_unread_steps:
        return
    imported = {each.top for each in loading.from_outside}
    asked_for = machine.asked_for | machine.options.mentioned
    for line in machine.requested_with_dependencies:
        meant = _MEANT.get(line.name)
        if not meant or line.name not in imported or meant in asked_for:
            continue
        if not any(line.name in other and other != line.name for other in asked_for):
            what = f"The package {line.name} is another project than the one that the program imports."
            yield RiskyStep(what, f"Ask for {meant} in its place.", line.origin, matters=False)
