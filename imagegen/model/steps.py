"""Faults of a build step itself. Only the reader sees the step, so they travel with its notes."""

from imagegen.model.origin import Gap


class FailingStep(Gap):
    """It was read in full, and cannot succeed."""

    __slots__ = ()


class RiskyStep(Gap):
    """It does what it is meant to only on some builders, such as those that show it a GPU."""

    __slots__ = ()
