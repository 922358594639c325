"""The base image of a stack."""

from typing import Literal, NamedTuple

from imagegen.model.package import Package
from imagegen.model.versions import Version

Existence = Literal[
    "known",
    "second-hand",
    "from-recipe",
    "unverified",
    "probable",
    "unknown",
    "opaque",
    "absent",
    "deleted",
    "not-in-registry",
]


class Image(NamedTuple):
    ref: str
    existence: Existence = "known"
    # The toolkit in the image. None where there is none, or where only a wheel brings CUDA.
    cuda: Version | None = None
    # Its NVIDIA_REQUIRE_* conditions.
    requirements: tuple[str, ...] = ()
    # Whether the newer libcuda that the image carries replaces the host's: `probed` only if it works.
    compat: Literal["none", "always", "probed"] = "none"
    nvcc: bool = False
    os: str | None = None
    # The framework that it comes with. `stack_of_image` adds what that brings along.
    framework: Package | None = None
    unverified: tuple[str, ...] = ()
    # The Python that it comes with, where its name says.
    python: Version | None = None
    # For a tag that moves, the image that it stood for when it was last seen, or else its own name.
    same_as: str | None = None
    # The oldest driver branch and SM that its makers support, where no package says so.
    min_driver: int = 0
    min_sm: int = 0
    # What its recipe only recalls or infers, in words for the user.
    doubt: str = ""
    # What to do about one that is absent, where more is known than that.
    remedy: str = ""
