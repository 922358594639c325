"""Choose one build of each package, so that every requirement among them is met.

Only the catalog's packages take part, and they mostly pin each other. uv resolves the rest: see --resolve.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from imagegen.model.build import Build
from imagegen.model.requirement import Requirement
from imagegen.model.versions import NEWEST, USUAL_PYTHON, Version, bounds_overlap, dotted, release_matches

# Far more than any stack that can be installed takes.
MAX_STEPS = 1000
_COST_OF_A_LOOK = 0.1
_PINNED_BY_OTHERS = ("torch", "tensorflow", "jaxlib")


class Need(NamedTuple):
    requirement: Requirement
    # The package that needs it, or None for the user.
    parent: str | None = None


class Chosen(NamedTuple):
    # None where the catalog has no build that meets the need.
    build: Build | None
    need: Need
    extras: frozenset[str] = frozenset()


Choices = dict[str, Chosen]


class _DeadEnd(Exception):
    """No build fits, unless one of these packages changes."""

    def __init__(self, culprits: set[str]) -> None:
        self.culprits = culprits


def dependencies_of(build: Build, extras: frozenset[str], python: Version | None) -> Iterator[Requirement]:
    for dependency in build.dependencies:
        asked_for = dependency.extra is None or dependency.extra in extras
        if asked_for and release_matches(dotted(python or USUAL_PYTHON), dependency.pythons):
            yield dependency.requirement


def meets(build: Build, requirement: Requirement) -> bool:
    return requirement.allows(build.version or NEWEST, build.variant)


class Backtracker:
    def __init__(
        self,
        candidates: Callable[[Requirement], Iterable[Build]],
        is_listed: Callable[[Requirement], bool],
        limits: Mapping[str, list[Requirement]],
        python: Version | None,
        go_together: Callable[[Build, Build], bool] = lambda first, second: True,
    ) -> None:
        """`candidates` come best first, and `limits` are the user's own requirements and constraints.

        A requirement with no candidate is a dead end if `is_listed`, and otherwise an unknown release.
        """
        self.is_listed = is_listed
        self.candidates = candidates
        self.limits = limits
        self.python = python
        self.go_together = go_together
        self.steps = 0.0
        self._turn: Callable[[Need], tuple[bool, ...]] = _as_pip_would
        self._out_of_bounds: dict[Requirement, bool] = {}

    def choose(self, requirements: Iterable[Requirement]) -> Choices | None:
        needs = [Need(each) for each in requirements]
        try:
            return self._choose(needs, {})
        except _DeadEnd:
            is_out_of_steps = self.steps > MAX_STEPS
        if not is_out_of_steps:
            return None
        # Once the framework is settled, each release that does not suit it shows at once.
        self.steps, self._turn = 0, _framework_first
        try:
            return self._choose(sorted(needs, key=self._turn), {})
        except _DeadEnd:
            return None

    def _choose(self, needs: list[Need], choices: Choices) -> Choices:
        while needs and needs[0].requirement.name in choices:
            need, *needs = needs
            choices, more = self._meet_again(need, choices)
            needs += more
        if not needs:
            return choices
        need, *later = needs
        name = need.requirement.name
        peers = [each for each in needs if each.requirement.name == name]
        culprits = {each.parent for each in peers if each.parent}
        offered = False
        for build in self.candidates(need.requirement):
            offered = True
            self.steps += _COST_OF_A_LOOK
            if self.steps > MAX_STEPS:
                raise _DeadEnd(set())
            if not all(meets(build, each.requirement) for each in peers):
                continue
            dependencies = list(dependencies_of(build, need.requirement.extras, self.python))
            in_the_way = self._in_the_way(build, dependencies, choices, later)
            if in_the_way is not None:
                culprits |= in_the_way
                continue
            self.steps += 1
            chosen = Chosen(build, need, need.requirement.extras)
            more = [Need(each, name) for each in dependencies]
            try:
                return self._choose(sorted([*later, *more], key=self._turn), choices | {name: chosen})
            except _DeadEnd as dead_end:
                if name not in dead_end.culprits:
                    raise
                culprits |= dead_end.culprits - {name}
        if offered or self.is_listed(need.requirement):
            raise _DeadEnd(culprits)
        return self._choose(later, choices | {name: Chosen(None, need, need.requirement.extras)})

    def _meet_again(self, need: Need, choices: Choices) -> tuple[Choices, list[Need]]:
        """A second need of one package: it must hold too, and it may ask for more extras."""
        requirement = need.requirement
        chosen = choices[requirement.name]
        if not chosen.build:
            return choices, []
        if not meets(chosen.build, requirement):
            raise _DeadEnd({requirement.name, need.parent or ""})
        if requirement.extras <= chosen.extras:
            return choices, []
        more = dependencies_of(chosen.build, requirement.extras, self.python)
        chosen = chosen._replace(extras=chosen.extras | requirement.extras)
        return choices | {requirement.name: chosen}, [Need(each, requirement.name) for each in more]

    def _in_the_way(
        self, build: Build, dependencies: list[Requirement], choices: Choices, waiting: list[Need]
    ) -> set[str] | None:
        """None if the build fits. Otherwise the packages that keep it out, none if it is the user."""
        for name, chosen in choices.items():
            if chosen.build and not self.go_together(chosen.build, build):
                return {name}
        for dependency in dependencies:
            other = choices.get(dependency.name)
            if other and other.build and not meets(other.build, dependency):
                return {dependency.name}
            for limit in self.limits.get(dependency.name, ()):
                version = limit.exact_version
                if version and not release_matches(version, dependency.versions):
                    return set()
            if self._is_out_of_bounds(dependency):
                return set()
        return _asking_for_another(dependencies, waiting)

    def _is_out_of_bounds(self, dependency: Requirement) -> bool:
        """Found out later, this would be tried again with every release of every package in between."""
        limits = self.limits.get(dependency.name, ())
        has_range = any(sign in each.versions for each in limits for sign in "<*~")
        if not has_range or not dependency.versions:
            return False
        if dependency not in self._out_of_bounds:
            has_candidate = any(True for _ in self.candidates(dependency))
            self._out_of_bounds[dependency] = not has_candidate and self.is_listed(dependency)
        return self._out_of_bounds[dependency]


def _asking_for_another(dependencies: list[Requirement], waiting: list[Need]) -> set[str] | None:
    """The package whose need, though it has not had its turn, already rules one of these out."""
    bounds = {each.name: each.versions for each in dependencies if each.versions}
    for requirement, parent in waiting:
        if (
            parent
            and requirement.name in bounds
            and not bounds_overlap(bounds[requirement.name], requirement.versions)
        ):
            return {parent}
    return None


def _as_pip_would(need: Need) -> tuple[bool, bool, bool]:
    """An exact pin leaves no choice, so it narrows the others before they are tried.

    A framework waits, because pip changes the installed torch sooner than take an older torchvision.
    Triton and NVIDIA's libraries wait for the torch that pins them.
    """
    name = need.requirement.name
    is_pinned_by_torch = name == "triton" or name.startswith("nvidia-")
    return not need.requirement.exact_version, is_pinned_by_torch, name in _PINNED_BY_OTHERS


def _framework_first(need: Need) -> tuple[bool, bool]:
    return not need.requirement.exact_version, need.requirement.name not in _PINNED_BY_OTHERS
