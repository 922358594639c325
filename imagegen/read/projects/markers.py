"""Environment markers, as they come out on Linux."""

import re
from collections.abc import Collection
from functools import lru_cache

from imagegen.model.versions import USUAL_PYTHON, Version, dotted, release_matches

MACHINES = {"amd64": "x86_64", "arm64": "aarch64"}

_EXTRA_TEST = re.compile(
    r"""\bextra\s*(?P<sign>==|!=)\s*["'](?P<extra>[^"']*)["']"""
    r"""|["'](?P<member>[\w.-]*)["']\s*(?P<not>not\s+)?in\s+(?:extras|dependency_groups)\b"""
)


def canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def marker_holds(marker: str, platform: str, python: Version | None, extras: Collection[str] = ()) -> bool:
    """`packaging` tests one extra at a time, and a lock's markers test several, so those come first."""

    def settled(match: re.Match[str]) -> str:
        is_chosen = canonical(match["extra"] or match["member"] or "") in extras
        is_negated = match["sign"] == "!=" or bool(match["not"])
        return 'os_name == "posix"' if is_chosen != is_negated else 'os_name == "nt"'

    return not marker.strip() or _holds(_EXTRA_TEST.sub(settled, marker), platform, python or USUAL_PYTHON)


@lru_cache(maxsize=1000)
def _holds(marker: str, platform: str, python: Version) -> bool:
    from packaging.markers import Marker

    # An image has a late patch release.
    full_version = f"{dotted(python[:2])}.99"
    environment = {
        "implementation_name": "cpython",
        "implementation_version": full_version,
        "os_name": "posix",
        "platform_machine": MACHINES.get(platform, platform),
        "platform_python_implementation": "CPython",
        "platform_release": "6.0",
        "platform_system": "Linux",
        "platform_version": "",
        "python_full_version": full_version,
        "python_version": dotted(python[:2]),
        "sys_platform": "linux",
    }
    try:
        return Marker(marker).evaluate(environment)
    except (ValueError, KeyError):
        # Leaving a package out could hide a failure.
        return True


def pythons_allowed(bounds: str) -> list[Version]:
    """The Pythons that a range such as `>=3.10,<3.13` allows, oldest first."""
    allowed: list[Version] = []
    for minor in range(6, 16):
        patches = [0, 99, *map(int, re.findall(rf"3\.{minor}\.([0-9]{{1,2}})", bounds[:200]))]
        if any(release_matches(f"3.{minor}.{patch}", bounds[:200]) for patch in patches):
            allowed.append((3, minor))
    return allowed


def python_for(bounds: str) -> Version | None:
    """None where a range leaves a real choice that includes the usual Python."""
    allowed = pythons_allowed(bounds)
    if not allowed or (USUAL_PYTHON in allowed and len(allowed) > 1):
        return None
    return min(allowed, key=lambda python: abs(python[1] - USUAL_PYTHON[1]))


def python_in(text: str) -> Version | None:
    """The version in `3.11.9`, `python3.11` or `cpython@3.11`."""
    match = re.search(r"(?<![0-9.])([23])\.([0-9]{1,2})(?![0-9])", text)
    return (int(match[1]), int(match[2])) if match else None
