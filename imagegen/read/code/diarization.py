"""From 4, pyannote.audio reads a file through torchcodec, and takes the newest whatever torch is there."""

from collections.abc import Iterator

from imagegen.model.stack import Stack
from imagegen.model.steps import RiskyStep
from imagegen.read.code.loading import Loading
from imagegen.read.machine.machine import Machine
from imagegen.read.machine.outgrown import pair_faults


def decoder_faults(loading: Loading, machine: Machine, stack: Stack) -> Iterator[RiskyStep]:
    """A program that hands it a waveform needs no decoder."""
    pyannote, text = stack.package("pyannote-audio"), loading.all_text
    if pyannote and pyannote.release >= (4,) and "pyannote.audio" in text and "waveform" not in text:
        yield from (each for each in pair_faults(machine, stack, ["torchcodec"]) if each not in stack.gaps)
