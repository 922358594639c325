"""When each series of the fast-moving packages came out."""

from functools import cache

from imagegen.catalog.storage import read_section


@cache
def _timeline() -> dict[str, dict[str, str]]:
    return read_section("packages/timeline")


def series_by_month(name: str) -> dict[str, str]:
    """For each month, such as 2024-09, the lowest series that began in it."""
    return _timeline().get(name, {})


def first_series_after(name: str, month: str) -> str | None:
    """None if there is none, or if the package itself came later."""
    timeline = series_by_month(name)
    if not timeline or min(timeline) > month:
        return None
    return next((series for began, series in timeline.items() if began > month), None)
