"""Limits on packages that are not measured, such as huggingface-hub, which hold an open package back."""

from collections.abc import Iterable
from functools import cache, cached_property

from imagegen.catalog.limits import limits_on_python
from imagegen.model.build import Build
from imagegen.model.requirement import Requirement
from imagegen.model.versions import USUAL_PYTHON, Version, bounds_overlap, dotted

# A specifier for each package.
Bounds = dict[str, str]


class SharedLimits:
    def __init__(self, lines: Iterable[Requirement], python: Version | None) -> None:
        self._lines = [each for each in lines if each.versions]
        self._pinned = {each.name for each in self._lines if each.exact_version}
        self._python = dotted((python or USUAL_PYTHON)[:2])

    def allow(self, build: Build) -> bool:
        """Beside huggingface-hub==0.26.2, or a pin that needs it, transformers goes back to release 4."""
        own = _bounds_of(build.name, build.version, self._python)
        return not own or _overlap(own, self._asked_for)

    def go_together(self, first: Build, second: Build) -> bool:
        """A pin is left to `allow`, which spares reading its limits where nothing is open."""
        if first.name in self._pinned or second.name in self._pinned:
            return True
        own = _bounds_of(first.name, first.version, self._python)
        return not own or _overlap(own, _bounds_of(second.name, second.version, self._python))

    @cached_property
    def _asked_for(self) -> Bounds:
        wishes = [(each.name, each.versions) for each in self._lines]
        for line in self._lines:
            if line.exact_version:
                wishes += _bounds_of(line.name, line.exact_version, self._python).items()
        return _joined(wishes)


@cache
def _bounds_of(name: str, version: str, python: str) -> Bounds:
    return _joined([(each.name, each.versions) for each in limits_on_python(name, version, python)])


def _joined(wishes: list[tuple[str, str]]) -> Bounds:
    bounds: Bounds = {}
    for name, versions in wishes:
        bounds[name] = f"{bounds[name]},{versions}" if name in bounds else versions
    return bounds


def _overlap(first: Bounds, second: Bounds) -> bool:
    for name in first.keys() & second.keys():
        # Two lower bounds always overlap, and most are such.
        has_upper_bound = Requirement(name, f"{first[name]},{second[name]}").has_upper_bound
        if has_upper_bound and not bounds_overlap(first[name], second[name]):
            return False
    return True
