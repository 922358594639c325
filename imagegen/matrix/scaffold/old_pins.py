"""Which Pythons have wheels for a project's pins of the usual compiled packages."""

from collections.abc import Sequence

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
# The first release with a wheel for each Python. On a newer Python, pip compiles an older one, and
# usually fails. From `uv pip compile --resolution lowest-direct --only-binary :all:` for x86-64 Linux.
_PYTHONS: tuple[Version, ...] = ((3, 8), (3, 9), (3, 10), (3, 11), (3, 12), (3, 13))
_LAST_UNSUPPORTED = (3, 9)
_NO_RELEASE = "999"
_FIRST_WHEELS = {
    "faiss-cpu": ("1.6.1", "1.6.4", "1.7.1", "1.7.3", "1.8.0", "1.9.0"),
    "grpcio": ("1.24.3", "1.33.1", "1.41.0", "1.49.1", "1.59.0", "1.66.2"),
    "llvmlite": ("0.31.0", "0.36.0", "0.38.0", "0.40.0", "0.42.0", "0.44.0"),
    "lxml": ("4.4.1", "4.5.2", "4.6.3", "4.9.1", "4.9.3", "5.3.0"),
    "onnx": ("1.7.0", "1.9.0", "1.12.0", "1.13.0", "1.16.0", "1.18.0"),
    "pyarrow": ("0.16.0", "3.0.0", "6.0.0", "10.0.1", "14.0.0", "18.0.0"),
    "shapely": ("1.7.0", "1.7.1", "1.8.0", "1.8.5", "2.0.2", "2.0.6"),
    "spacy": ("2.2.2", "2.3.3", "2.3.8", "2.3.8", "3.7.0", "3.8.7"),
    "tiktoken": ("0.1.2", "0.1.1", "0.1.1", "0.1.1", "0.5.2", "0.8.0"),
    "cffi": ("1.13.0", "1.14.3", "1.15.0", "1.15.1", "1.16.0", "1.17.0"),
    "contourpy": ("0.0.1", "0.0.1", "0.0.4", "1.0.5", "1.1.1", "1.3.0"),
    # None has a wheel for 3.13.
    "open3d": ("0.10.0", "0.14.1", "0.16.0", "0.18.0", "0.19.0", _NO_RELEASE),
    "h5py": ("2.9.0", "3.0.0", "3.6.0", "3.8.0", "3.10.0", "3.12.1"),
    "matplotlib": ("3.1.2", "3.3.3", "3.5.0", "3.6.0", "3.7.3", "3.9.2"),
    "numba": ("0.47.0", "0.53.0", "0.55.0", "0.57.0", "0.59.0", "0.61.0"),
    "numpy": ("1.17.3", "1.19.3", "1.21.2", "1.23.2", "1.26.0", "2.1.0"),
    "pandas": ("0.25.2", "1.1.3", "1.3.3", "1.5.0", "2.1.1", "2.2.3"),
    "pillow": ("6.2.1", "8.0.0", "8.3.2", "9.2.0", "10.0.0", "10.4.0"),
    # Before 5.4 it does compile.
    "pyyaml": ("0", "0", "6.0", "6.0", "6.0.1", "6.0.2"),
    "scikit-image": ("0.16.2", "0.18.0", "0.19.0", "0.20.0", "0.22.0", "0.25.0"),
    "scikit-learn": ("0.22", "0.24.0", "1.0.2", "1.1.3", "1.3.1", "1.5.2"),
    "scipy": ("1.3.2", "1.5.4", "1.7.2", "1.9.2", "1.11.2", "1.14.1"),
    "sentencepiece": ("0.1.85", "0.1.94", "0.1.96", "0.1.98", "0.2.0", "0.2.1"),
    "tokenizers": ("0.0.2", "0.9.4", "0.11.5", "0.13.2", "0.14.0", "0.15.1"),
    # Not measured: before 4.34 it holds tokenizers below 0.14.
    "transformers": ("0", "0", "0", "0", "4.34.0", "4.34.0"),
    # Not measured: the wheels of the 4.x series, and packages that hold one of the above.
    "opencv-python": ("4.1.2", "4.4.0", "4.5.4", "4.5.5", "4.5.5", "4.5.5"),
    "aiohttp": ("0", "0", "3.8.0", "3.8.2", "3.9.0", "3.10.2"),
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
    "click": ("8.2", "8.2"),
    "contourpy": ("1.2", "1.3.1", "1.3.3", "1.4"),
    "gradio": ("5", "5"),
    "ipython": ("8.13", "8.19", "9"),
    "matplotlib": ("3.8", "3.10", "3.11"),
    "networkx": ("3.2", "3.3", "3.5", "3.7"),
    "numba": ("0.59", "0.61"),
    "numpy": ("1.25", "2.1", "2.3", "2.5"),
    "pandas": ("2.1", "3", "3"),
    "pillow": ("11", "12", "13"),
    "scikit-image": ("0.22", "0.25", "0.26"),
    "scikit-learn": ("1.4", "1.7", "1.8", "1.10"),
    "scipy": ("1.11", "1.14", "1.16", "1.18"),
    "transformers": ("4.47", "5"),
}


def pins_without_wheels(requirements: Sequence[Requirement], python: Version) -> int:
    """How many allow only releases from before that Python, or from after it was dropped."""
    column = _PYTHONS.index(min(max(python, _PYTHONS[0]), _PYTHONS[-1]))
    count = 0
    for each in requirements:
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
