"""The apt packages behind the names that Python projects use."""

from collections.abc import Iterable, Mapping, Sequence

from imagegen.matrix.scaffold.draft import Draft
from imagegen.model.requirement import Requirement
from imagegen.model.versions import parse_release

_OPENCV_WHEELS = ("opencv-python", "opencv-contrib-python")
_BRING_OPENCV = (
    *_OPENCV_WHEELS,
    "opencv",
    "basicsr",
    "facexlib",
    "mediapipe",
    "mmcv",
    "mmengine",
    "ultralytics",
)
# By the name of a Python package that loads or starts them, or compiles with them.
_FOR_PYTHON = {
    "libgl1": _BRING_OPENCV,
    "libglib2.0-0": _BRING_OPENCV,
    "cmake": ("dlib", "face-recognition"),
    "ffmpeg": ("ffmpeg-python", "openai-whisper", "pydub", "torchcodec"),
    "libopenmpi-dev": ("mpi4py",),
    "libportaudio2": ("sounddevice",),
    "libpq-dev": ("psycopg2",),
    "portaudio19-dev": ("pyaudio",),
}
_FOR_OLD_OPENCV = ("libsm6", "libxext6", "libxrender1")


def add_system_libraries(draft: Draft, requirements: Sequence[Requirement]) -> None:
    packages = _serving(_FOR_PYTHON, (each.name for each in requirements))
    for each in requirements:
        if each.name in _OPENCV_WHEELS and each.exact_version and parse_release(each.exact_version) < (4, 3):
            packages += _FOR_OLD_OPENCV
    draft.extend("apt", packages, "Some of the Python packages need these.")


def _serving(packages: Mapping[str, tuple[str, ...]], names: Iterable[str]) -> list[str]:
    wanted = {name.lower() for name in names}
    return [package for package, served in packages.items() if wanted.intersection(served)]
