"""The packages in a stack."""

from typing import NamedTuple

from imagegen.model.build import Build
from imagegen.model.findings import Json
from imagegen.model.origin import Origin
from imagegen.model.pin import Pin
from imagegen.model.versions import NEWEST, Version, parse_release

# What `brought_by` holds for a package that the base image came with.
BASE_IMAGE = "the base image"
FRAMEWORKS = ("torch", "jax", "jaxlib", "tensorflow")


class Package(NamedTuple):
    """A Python distribution that is installed, or would be."""

    name: str
    # Empty where no release could be settled on.
    version: str
    variant: str | None = None
    # None where the catalog lacks the package or this release of it.
    build: Build | None = None
    origin: Origin | None = None
    extras: frozenset[str] = frozenset()
    # The package that brought it, unless it was asked for by name.
    brought_by: str | None = None
    # Nothing fixed its version, so this is what the installer would choose today.
    unpinned: bool = False
    # Packages meet only within one environment: the path of a venv or a conda prefix, or "" for the default.
    environment: str = ""
    # The environment's Python, where it is known.
    python: Version | None = None
    # The other builds that it may be, where the text does not say which.
    other_builds: tuple[Build, ...] = ()
    # Set where `--framework` or a matrix asked for it.
    framework: Pin | None = None
    # `--package` names it, or a step that finds it preinstalled. So the program uses it.
    is_named: bool = False
    # A library for C++ that a build downloads, and no Python distribution.
    is_archive: bool = False
    # Of `other_builds`, its installer takes one that the host's driver supports, as with conda-forge.
    follows_driver: bool = False
    # The user's own range, such as ">=4.41,<5", where it has an upper bound and is no pin.
    within: str = ""

    def __str__(self) -> str:
        if self.variant and not self.version:
            return f"{self.name} for {self.variant}"
        return f"{self.name} {self.full_version}".strip()

    @property
    def full_version(self) -> str:
        return f"{self.version}+{self.variant}" if self.variant else self.version

    @property
    def release(self) -> Version:
        return parse_release(self.version)

    @property
    def release_for_installers(self) -> str:
        """The build in an image may be a pre-release of its version, or hold an estimate for lack of one."""
        if self.build and self.brought_by == BASE_IMAGE:
            return self.build.version or NEWEST
        return self.version or NEWEST

    @property
    def is_preinstalled(self) -> bool:
        """The base image is known to hold it, but not in which release."""
        return self.brought_by == BASE_IMAGE and not self.version

    @property
    def is_installed(self) -> bool:
        """It was read from an environment's or an image's own files."""
        return self.origin is not None and self.origin.file.endswith((".dist-info", ".egg-info", ".egg"))

    @property
    def is_nvidia_library(self) -> bool:
        """cuBLAS, cuDNN and the like run only when another package loads them."""
        return self.name.startswith("nvidia-")

    def to_json(self) -> Json:
        origin = str(self.origin) if self.origin else None
        return {"name": self.name, "version": self.version, "variant": self.variant, "origin": origin}


class SystemPackage(NamedTuple):
    """What apt, dnf or conda installs beside the Python packages: a compiler, a toolkit, cuDNN."""

    name: str
    version: str | None = None
    # apt, dnf, apk, conda, copy or download.
    installer: str = "apt"
    origin: Origin | None = None

    @property
    def is_from_a_manager(self) -> bool:
        """Conda's, or a Python that uv or pyenv fetched. It lies in a folder of its own, with its headers."""
        return self.installer == "conda" or (self.installer, self.name) == ("download", "python")


class Contents(NamedTuple):
    """What a system offers its programs, outside any Python package."""

    # Sonames where the loader looks, each with its release where that is known.
    libraries: tuple[tuple[str, Version | None], ...] = ()
    # cc, c++, Python.h, nvcc, ptxas, libdevice.
    tools: frozenset[str] = frozenset()
    glibc: Version | None = None
    # The sonames on LD_LIBRARY_PATH, which win over a wheel's own copy.
    on_library_path: frozenset[str] = frozenset()
