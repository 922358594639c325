"""The releases that PyPI has of widely pinned packages, and the Pythons that each installs on."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from imagegen.catalog.limits import limits_of, limits_on_python
from imagegen.catalog.storage import read_section
from imagegen.model.requirement import Requirement
from imagegen.model.versions import Version, dotted, parse_release, parse_version, release_matches

SECTION = "packages/pythons"
# On Python 3.12 with gcc, old releases of these failed to compile or needed Rust. Pillow's did compile.
_HARD_TO_COMPILE = (
    "aiohttp", "av", "gensim", "grpcio", "h5py", "llvmlite", "lxml", "onnx", "opencv-contrib-python",
    "opencv-python", "opencv-python-headless", "pandas", "pyarrow", "pyyaml", "scikit-image", "scikit-learn",
    "scipy", "shapely", "spacy", "statsmodels", "tiktoken", "tokenizers",
)  # fmt: skip
# The releases whose wheels their makers have deleted.
_DELETED_WHEELS = {"av": ("<12", "==14.4.0")}
_STILL_COMPILE = {"pyyaml": "<5.4"}


class Pythons(NamedTuple):
    """None is no limit."""

    oldest: Version | None = None
    newest: Version | None = None
    # On a later Python, the release is compiled from its source.
    last_wheel: Version | None = None

    def __str__(self) -> str:
        return "/".join(dotted(each or ()) for each in self)

    def are_after(self, python: Version) -> bool:
        return self.oldest is not None and python < self.oldest

    def are_before(self, python: Version) -> bool:
        return self.newest is not None and python > self.newest

    def compiles_on(self, python: Version) -> bool:
        return self.last_wheel is not None and python > self.last_wheel


@cache
def _parse(text: str) -> Pythons:
    return Pythons(*(parse_version(each) if each else None for each in text.split("/")))


@cache
def _rows() -> dict[str, dict[str, str]]:
    return read_section(SECTION)


def allowed_releases(wanted: Requirement) -> Iterator[tuple[str, Pythons]]:
    """Later ones mostly come first. Empty for a package that is not on record."""
    rows = _rows().get(wanted.name, {})
    for pythons, releases in rows.items():
        # A freeze has hundreds of pins, and comparing text is much faster than parsing it.
        if wanted.exact_version in releases.split():
            yield wanted.exact_version, _parse(pythons)
            return
    for pythons, releases in reversed(rows.items()):
        yield from ((each, _parse(pythons)) for each in reversed(releases.split()) if wanted.allows(each))


def _releases(name: str) -> list[str]:
    return sorted(" ".join(_rows().get(name, {}).values()).split(), key=parse_release)


def is_before_the_record(name: str, version: str) -> bool:
    return all(parse_release(version) < parse_release(each) for each in _releases(name))


def neighbours(name: str, version: str) -> tuple[str, str] | None:
    """The releases before and after it. None where it lies outside of those on record."""
    releases = _releases(name)
    earlier = [each for each in releases if parse_release(each) < parse_release(version)]
    later = releases[len(earlier) :]
    return (earlier[-1], later[0]) if earlier and later else None


def nearest_python(wanted: Requirement, python: Version) -> Version | None:
    """Where every release that it allows refuses this Python, the nearest that one of them accepts."""
    nearest = []
    for _, pythons in allowed_releases(wanted):
        if pythons.oldest and pythons.are_after(python):
            nearest.append(pythons.oldest)
        elif pythons.newest and pythons.are_before(python):
            nearest.append(pythons.newest)
        else:
            return None
    return min(nearest, key=lambda other: abs(other[1] - python[1]), default=None)


def installs_on(pin: Requirement, python: Version) -> bool:
    return not is_too_new(pin, python) and not is_too_old(pin, python) and not too_old_dependency(pin, python)


def too_old_dependency(pin: Requirement, python: Version) -> Requirement | None:
    """What a pin holds back to a release that is too old, as transformers 4.30 does tokenizers."""
    needed = limits_on_python(pin.name, pin.exact_version, dotted(python)) if pin.exact_version else []
    return next((each for each in needed if is_too_old(each, python)), None)


def without_wheels(pin: Requirement, with_dependencies: bool = True) -> Requirement | None:
    """The pin, or what it needs, where PyPI has only the source of that on any Python."""
    limits = limits_of(pin.name, pin.exact_version) if pin.exact_version and with_dependencies else ()
    for wanted in (pin, *(each.requirement for each in limits)):
        deleted = _DELETED_WHEELS.get(wanted.name, ())
        allowed = dict(allowed_releases(wanted)) if deleted else {}
        newest = max(allowed, key=parse_release, default="")
        if newest and any(release_matches(newest, each) for each in deleted):
            return wanted
    return None


def is_too_new(pin: Requirement, python: Version) -> bool:
    is_known = False
    for _, pythons in allowed_releases(pin):
        if not pythons.are_after(python):
            return False
        is_known = True
    # A release from before the record may suit.
    return is_known and not pin.allows("0")


def is_too_old(pin: Requirement, python: Version) -> bool:
    """pip takes the newest release that does not refuse the Python, even if it must compile that."""
    allowed = dict(allowed_releases(pin)) if pin.has_upper_bound else {}
    accepted = [release for release, pythons in allowed.items() if not pythons.are_before(python)]
    if not accepted:
        return bool(allowed)
    taken = max(accepted, key=parse_release)
    return allowed[taken].compiles_on(python) and _is_hard_to_compile(pin.name, taken)


def is_ancient(pin: Requirement) -> bool:
    """From before the record, if it was ever published, and hard to compile."""
    version = pin.exact_version
    if not version or not _is_hard_to_compile(pin.name, version):
        return False
    return is_before_the_record(pin.name, version)


def _is_hard_to_compile(name: str, release: str) -> bool:
    return name in _HARD_TO_COMPILE and not release_matches(release, _STILL_COMPILE.get(name, "<0"))
