"""The releases that were there when a project's code last changed. Later ones often remove what it uses."""

from collections.abc import Iterable
from pathlib import Path

from imagegen.catalog.timeline import series_by_month
from imagegen.files.git import month_of_last_change
from imagegen.matrix.scaffold.old_pins import starts_from
from imagegen.model.requirement import Requirement

# Older code mostly runs on this month's releases, which are the oldest that all have wheels for Python 3.10.
EARLIEST_MONTH = "2022-11"
_PYTHON_FILES = ("*.py", "*.ipynb", "*requirements*.txt", "*pyproject.toml", "*setup.cfg")


def month_of_project(folder: Path) -> str | None:
    month = month_of_last_change(folder, _PYTHON_FILES)
    return month and max(month, EARLIEST_MONTH)


def month_that_has(requirements: Iterable[Requirement], earliest: str) -> str:
    """A pin, or the torch that the hosts need, may be newer than the code."""
    months = [earliest]
    for each in requirements:
        timeline = series_by_month(each.name)
        months += [month for month, series in timeline.items() if starts_from(each, series)]
    return max(months)
