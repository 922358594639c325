"""An install that cannot be resolved, though later steps leave no trace of it for the rules to find."""

from collections.abc import Iterator

from imagegen.model.steps import FailingStep
from imagegen.model.versions import bounds_overlap
from imagegen.read.backtracking import dependencies_of
from imagegen.read.machine.environments import Install
from imagegen.read.machine.machine import Machine

_REMEDY = "Change one of the two. The later step that would mend this is never reached."


def mended_conflicts(machine: Machine) -> Iterator[FailingStep]:
    for environment in machine.environments:
        last = {each.name: each.version for each in environment.packages}
        for install in filter(lambda each: each.refuses_conflicts, environment.installs):
            changed = {each.name for each in install.packages_after if last.get(each.name) != each.version}
            if changed and (fault := _conflict_in(install, changed)):
                yield fault


def _conflict_in(install: Install, changed: set[str]) -> FailingStep | None:
    """Of bounded lines. For an open one, the installer may find a release that the catalog lacks."""
    lines = {each.name: each for each in install.with_dependencies if each.has_upper_bound}
    for package in install.packages_after:
        if package.name not in lines or not package.build:
            continue
        for needed in dependencies_of(package.build, package.extras, package.python):
            line = lines.get(needed.name)
            is_mended = package.name in changed or needed.name in changed
            if line and is_mended and not bounds_overlap(needed.versions, line.versions):
                what = f"{package} requires {needed}, and this install asks for {line}: ResolutionImpossible."
                return FailingStep(what, _REMEDY, line.origin, matters=False)
    return None
