"""Faults of a build step itself. Only the reader sees the step, so they travel with its notes."""

from typing import NamedTuple

from imagegen.model.origin import Gap, Origin

# A build that mentions one of these is taken to repair the known issue that names it.
REPAIRS = frozenset({"execstack", "functional_tensor", "mslk", "transformer-engine", "transformer_engine"})


class FailingStep(Gap):
    """It was read in full, and cannot succeed."""

    __slots__ = ()


class RiskyStep(Gap):
    """It does what it is meant to only on some builders, such as those that show it a GPU."""

    __slots__ = ()


class UnaimedBuild(RiskyStep):
    """It names no GPUs, and so compiles for a list of its own that was not read."""

    __slots__ = ()


class GpuDemand(NamedTuple):
    """A line that stops on a GPU before a certain SM."""

    # Such as "vLLM is asked for bfloat16".
    what: str
    sm: int
    remedy: str
    origin: Origin
