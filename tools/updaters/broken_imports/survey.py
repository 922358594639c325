"""Which of a package's releases need which bounds."""

from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from tools.updaters.broken_imports.causes import Cause, cause_of
from tools.updaters.broken_imports.trials import IMPORTS, NOT_INSTALLED, Trials
from tools.updaters.packages.index import Release

_SINCE = "2023-07"


class Wanted(NamedTuple):
    name: str
    statement: str
    # What its users install themselves, because its metadata leaves that out.
    companions: tuple[str, ...]


class Break(NamedTuple):
    oldest: str
    newest: str
    cause: Cause
    error: str


def breaks_of(wanted: Wanted, releases: Sequence[Release], trials: Trials) -> list[Break]:
    """It tries the first release and the last of each year, and narrows down between any two that differ."""
    with_wheels = [each for each in releases if any(file.is_wheel for file in each.files_for("amd64"))]
    recent = [each for each in with_wheels if each.published >= _SINCE] or with_wheels[-1:]
    versions = [str(each.version) for each in recent]
    last_of_years = {each.published[:4]: number for number, each in enumerate(recent)}
    samples = sorted({0, *last_of_years.values(), len(recent) - 1})
    errors = {number: _errors(wanted, versions[number], trials) for number in samples}
    gaps = list(pairwise(samples))
    for low, high in gaps:
        if high - low > 1 and _causes(errors[low]) != _causes(errors[high]):
            middle = (low + high) // 2
            errors[middle] = _errors(wanted, versions[middle], trials)
            gaps += [(low, middle), (middle, high)]
    tried = {versions[number]: errors[number] for number in sorted(errors)}
    return _ranges({version: found for version, found in tried.items() if found is not None})


def _causes(errors: dict[Cause, str] | None) -> set[Cause] | None:
    return None if errors is None else set(errors)


def _errors(wanted: Wanted, version: str, trials: Trials) -> dict[Cause, str] | None:
    """Each counts only if its bound makes that error go away. None if the release cannot be installed."""
    requirements = [f"{wanted.name}=={version}", *wanted.companions]
    found: dict[Cause, str] = {}
    outcome = trials.outcome(requirements, wanted.statement)
    if outcome == NOT_INSTALLED:
        return None
    while outcome not in (IMPORTS, NOT_INSTALLED):
        error = next(filter(cause_of, reversed(outcome.splitlines())), "")
        cause = cause_of(error)
        if not cause or cause.bound in requirements or cause.package == wanted.name:
            print(f"unexplained: {' '.join(requirements)}: {outcome!r:.300}", flush=True)
            break
        requirements.append(cause.bound)
        outcome = trials.outcome(requirements, wanted.statement)
        if outcome != NOT_INSTALLED and error not in outcome:
            found[cause] = error
    return found


def _ranges(errors: dict[str, dict[Cause, str]]) -> list[Break]:
    breaks = []
    for cause in sorted({cause for found in errors.values() for cause in found}):
        is_broken = {version: cause in found for version, found in errors.items()}
        for broken, run in groupby(errors, is_broken.get):
            versions = list(run)
            if broken:
                breaks.append(Break(versions[0], versions[-1], cause, errors[versions[-1]][cause]))
    return breaks
