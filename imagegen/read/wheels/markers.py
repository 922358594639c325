"""Published requirements, with their markers worked out for Linux on one platform."""

import re
from collections.abc import Container, Iterable, Sequence
from functools import cache

from packaging import requirements
from packaging.markers import Marker
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name

from imagegen.model.build import Dependency
from imagegen.model.requirement import Requirement
from imagegen.model.versions import Version, dotted

MACHINES = {"amd64": "x86_64", "arm64": "aarch64"}

_PYTHONS = tuple((3, minor) for minor in range(6, 21))


@cache
def python_limits(
    requires_python: str, among: tuple[Version, ...] = _PYTHONS
) -> tuple[Version | None, Version | None]:
    """The oldest and the newest Python allowed. None is no limit."""
    try:
        bounds = SpecifierSet(requires_python)
    except InvalidSpecifier:
        return None, None
    allowed = [python for python in among if any(f"{dotted(python)}.{n}" in bounds for n in (0, 99))]
    return _limits(allowed, among) if allowed else (None, None)


def _limits(
    pythons: Sequence[Version], among: tuple[Version, ...] = _PYTHONS
) -> tuple[Version | None, Version | None]:
    oldest = pythons[0] if pythons[0] != among[0] else None
    newest = pythons[-1] if pythons[-1] != among[-1] else None
    return oldest, newest


def dependencies_among(names: Container[str], lines: Iterable[str], platform: str) -> tuple[Dependency, ...]:
    """The requirements on the named packages that hold on Linux for a platform."""
    found: list[Dependency] = []
    for line in lines:
        name = re.split(r"[^\w.-]", line, maxsplit=1)[0]
        if canonicalize_name(name) in names:
            found += _dependencies(line, platform)
    return tuple(dict.fromkeys(found))


def all_dependencies(lines: Iterable[str], platform: str) -> list[Dependency]:
    return [dependency for line in lines for dependency in _dependencies(line, platform)]


@cache
def _dependencies(line: str, platform: str) -> list[Dependency]:
    try:
        parsed = requirements.Requirement(line)
        cases = _cases(str(parsed.marker), platform) if parsed.marker else [(None, "")]
    except (KeyError, ValueError):
        # A line that cannot be parsed, or whose marker cannot be worked out, installs nothing.
        return []
    versions, _, variant = ",".join(sorted(map(str, parsed.specifier))).partition("+")
    extras = frozenset(map(canonicalize_name, parsed.extras))
    requirement = Requirement(canonicalize_name(parsed.name), versions, extras, variant or None)
    return [Dependency(requirement, *case) for case in cases]


@cache
def _cases(marker_text: str, platform: str) -> list[tuple[str | None, str]]:
    """Each extra under which a marker holds, with the Pythons on which it does."""
    marker = Marker(marker_text)
    cases = []
    for extra in ["", *re.findall(r'extra == "([^"]+)"', marker_text)]:
        pythons = [python for python in _PYTHONS if marker.evaluate(_linux(platform, python, extra))]
        if not pythons:
            continue
        oldest, newest = _limits(pythons)
        bounds = [sign + dotted(limit) for sign, limit in ((">=", oldest), ("<=", newest)) if limit]
        cases.append((str(canonicalize_name(extra)) or None, ",".join(bounds)))
        if not extra:
            break
    return cases


def _linux(platform: str, python: Version, extra: str) -> dict[str, str]:
    return {
        "extra": extra,
        "implementation_name": "cpython",
        "os_name": "posix",
        "platform_machine": MACHINES[platform],
        "platform_python_implementation": "CPython",
        "platform_release": "6.0",
        "platform_system": "Linux",
        "python_full_version": f"{dotted(python)}.9",
        "python_version": dotted(python),
        "sys_platform": "linux",
    }
