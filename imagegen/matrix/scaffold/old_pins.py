"""Which Pythons have wheels for a project's pins of the usual compiled packages."""

from collections.abc import Sequence

from imagegen.catalog.pythons import installs_on
from imagegen.matrix.scaffold.draft import Draft
from imagegen.model.requirement import Requirement
from imagegen.model.versions import Version, parse_release, release_matches

# A system's own Python needs no download.
PREFERRED_PYTHONS: list[Version] = [
    (3, 12),
    (3, 10),
    (3, 11),
    (3, 8),
    (3, 9),
    (3, 13),
    (3, 14),
    (3, 15),
    (3, 7),
]
# The first release with a wheel for each Python, where `installs_on` does not mind the lack of one.
# From `uv pip compile --resolution lowest-direct --only-binary :all:` for x86-64 Linux.
_PYTHONS: tuple[Version, ...] = ((3, 8), (3, 9), (3, 10), (3, 11), (3, 12), (3, 13))
_LAST_UNSUPPORTED = (3, 9)
_NO_RELEASE = "999"
_FIRST_WHEELS = {
    "faiss-cpu": ("1.6.1", "1.6.4", "1.7.1", "1.7.3", "1.8.0", "1.9.0"),
    "cffi": ("1.13.0", "1.14.3", "1.15.0", "1.15.1", "1.16.0", "1.17.0"),
    "contourpy": ("0.0.1", "0.0.1", "0.0.4", "1.0.5", "1.1.1", "1.3.0"),
    "matplotlib": ("3.1.2", "3.3.3", "3.5.0", "3.6.0", "3.7.3", "3.9.2"),
    "numba": ("0.47.0", "0.53.0", "0.55.0", "0.57.0", "0.59.0", "0.61.0"),
    "numpy": ("1.17.3", "1.19.3", "1.21.2", "1.23.2", "1.26.0", "2.1.0"),
    "pillow": ("6.2.1", "8.0.0", "8.3.2", "9.2.0", "10.0.0", "10.4.0"),
    "sentencepiece": ("0.1.85", "0.1.94", "0.1.96", "0.1.98", "0.2.0", "0.2.1"),
    # Not measured: before 4.34 it holds tokenizers below 0.14.
    "transformers": ("0", "0", "0", "0", "4.34.0", "4.34.0"),
    # Not measured: packages that hold a compiled one back.
    "mediapipe": ("0", "0", "0", "0", "0.10.13", "0.10.30"),
    "datasets": ("0", "0", "1.15", "1.15", "1.15", "1.15"),
    "librosa": ("0", "0", "0", "0", "0.9", "0.9"),
    "hydra-core": ("0", "0", "0", "1.3", "1.3", "1.3"),
    "fairseq": ("0", "0", "0", _NO_RELEASE, _NO_RELEASE, _NO_RELEASE),
    "faiss-gpu": ("0", "0", "0", _NO_RELEASE, _NO_RELEASE, _NO_RELEASE),
    "tts": ("0", "0", "0", "0", _NO_RELEASE, _NO_RELEASE),
}
# The first series that no longer installs on Python 3.8, 3.9, 3.10 and 3.11. From `--resolution highest`.
_FIRST_WITHOUT = {
    "numba": ("0.59", "0.61"),
    "numpy": ("1.25", "2.1", "2.3", "2.5"),
    "transformers": ("4.47", "5"),
}


def pins_without_wheels(requirements: Sequence[Requirement], python: Version) -> int:
    """How many allow only releases from before that Python, or from after it was dropped."""
    column = _PYTHONS.index(min(max(python, _PYTHONS[0]), _PYTHONS[-1]))
    count = 0
    for each in requirements:
        count += not installs_on(each, python)
        if python >= _PYTHONS[0] and (firsts := _FIRST_WHEELS.get(each.name)):
            count += firsts[column] == _NO_RELEASE or ends_before(each, firsts[column])
        count += any(starts_from(each, first) for first in _FIRST_WITHOUT.get(each.name, ())[column:][:1])
    return count


def prefer_wheels(python: Version | None, draft: Draft) -> None:
    if python and python[:2] <= _LAST_UNSUPPORTED:
        why = "Many packages' newest releases have no wheel for this Python."
        draft.add_build_argument("PIP_PREFER_BINARY", "1", why)


def ends_before(requirement: Requirement, release: str) -> bool:
    """Whether it allows only earlier releases."""
    for bound in requirement.versions.split(","):
        limit = parse_release(bound.lstrip("<=~").removesuffix(".*")) if bound[:1] in ("<", "=", "~") else ()
        if limit and limit <= parse_release(release) and not release_matches(release, bound):
            return True
    return False


def starts_from(requirement: Requirement, release: str) -> bool:
    """Whether it allows no earlier release."""
    bounds = (bound for bound in requirement.versions.split(",") if bound[:1] in (">", "=", "~"))
    return any(
        parse_release(bound.lstrip(">=~").removesuffix(".*")) >= parse_release(release) for bound in bounds
    )
