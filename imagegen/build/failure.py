"""Why a build failed: the failing step's own lines, and what `explain` makes of them."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from imagegen.catalog.catalog import Catalog
from imagegen.explain.failure import cause_of_failure
from imagegen.matrix.model import Cell
from imagegen.matrix.scaffold.libraries import packages_with
from imagegen.model.findings import Finding

_STEP_LINE = re.compile(r"#(\d+) (?:\d+\.\d+ ?)?(.*)")
_PODMAN_STEP = re.compile(r"(\[\d+/\d+\] )?STEP \d+")
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
# A compiler's own words come first, because pip and make wrap them in errors that say nothing.
_TELLING = (
    re.compile(
        r"[\d)]: (fatal |catastrophic )?error\b|(nvcc|ptxas|nvlink) +(fatal|error)|^ *CMake Error"
        r"|undefined reference|ld: cannot find|^error\[E\d+\]|meson\.build:\d+:\d+: ERROR"
    ),
    re.compile(r"^E: |: (command )?not found|^ *\w+Error: |No matching distribution|No solution found"),
    re.compile(r"\berror\b|\*\*\*", re.IGNORECASE),
)
_ABSENT_HEADER = re.compile(r"fatal error: (\S+): No such file")
_SECOND_TRY = "imagegen: trying once more"
_LINES_BEFORE = 2
_MOST_LINES = 20
_LONGEST_LINE = 300


class BuildFailure(NamedTuple):
    finding: Finding
    lines: tuple[str, ...]


def build_failure(output: Sequence[str], log: str, cell: Cell, catalog: Catalog) -> BuildFailure:
    step = failing_step(output)
    # A second try may have got past the first one's errors.
    tries = [index for index, line in enumerate(step) if line.startswith(_SECOND_TRY)]
    step = step[tries[-1] + 1 :] if tries else step
    lines, telling = excerpt(step)
    message = f"The build failed: {telling.rstrip('.')}."
    # The targets in the log are the ones that failed, and need not be the cell's.
    stack = cell.stack._replace(targets=())
    header = _ABSENT_HEADER.search(telling)
    if header and (remedy := _where_to_get(header[1], cell, catalog)):
        return BuildFailure(Finding("build-failed", "error", message, remedy), lines)
    if cause := cause_of_failure([f"{line}\n" for line in step], stack, None, catalog):
        return BuildFailure(Finding(cause.code, "error", f"{message} {cause.message}", cause.remedy), lines)
    return BuildFailure(Finding("build-failed", "error", message, f"Read {log}."), lines)


def _where_to_get(header: str, cell: Cell, catalog: Catalog) -> str | None:
    packages = packages_with([header])
    sources = cell.settings.sources
    if not sources or not packages or catalog.systems[cell.os].packager != "apt":
        return None
    if absent := [name for name in packages if all(name not in source.apt for source in sources)]:
        return f"Add {' and '.join(absent)} to `source.apt`, and run `imagegen generate`."
    return None


def failing_step(output: Sequence[str]) -> list[str]:
    """BuildKit mixes the lines of steps that run together, and numbers each. Podman runs one at a time."""
    lines = [_COLOUR.sub("", line.rstrip()) for line in output]
    steps: dict[str, list[str]] = {}
    for line in lines:
        if numbered := _STEP_LINE.match(line):
            number, text = numbered.groups()
            said = steps.setdefault(number, [])
            if line.startswith(f"#{number} ERROR"):
                return said or [text]
            # A step's name, which quotes its command, has no time before it.
            if not line.startswith(f"#{number} [") and text != "...":
                said.append(text)
    starts = [index for index, line in enumerate(lines) if _PODMAN_STEP.match(line)]
    return lines[starts[-1] + 1 :] if starts else lines


def excerpt(step: Sequence[str]) -> tuple[tuple[str, ...], str]:
    """The lines around the first real error, and that error."""
    lines = [line[:_LONGEST_LINE] for line in step if line.strip()]
    for pattern in _TELLING:
        for index, line in enumerate(lines):
            if pattern.search(line):
                start = max(0, index - _LINES_BEFORE)
                # CMake names the place on one line, and the fault on the next.
                telling = lines[index : index + 2] if line.endswith(":") else [line]
                return tuple(lines[start : start + _MOST_LINES]), " ".join(" ".join(telling).split())
    return tuple(lines[-_MOST_LINES:]), lines[-1].strip() if lines else "the engine gave no reason"
