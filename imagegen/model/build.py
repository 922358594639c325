"""What the catalog knows of one wheel of one release, on one platform."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from imagegen.model.requirement import Requirement
from imagegen.model.targets import Targets
from imagegen.model.versions import Version

# Read from this wheel, taken from a neighbouring release, or stated by its makers.
Evidence = Literal["measured", "inferred", "documented"]
_PYTHONS = [(3, minor) for minor in range(6, 21)]


class Library(NamedTuple):
    """A shared library that a build loads."""

    soname: str
    # Only one feature needs it, as onnxruntime needs TensorRT.
    optional: bool = False
    # Whether the build finds it in NVIDIA's wheels by itself, through a run path or by loading it early.
    found_in_wheels: bool = False


class Dependency(NamedTuple):
    """A requirement on another package of the catalog. Its platform markers are already applied."""

    requirement: Requirement
    # The extra that asks for it.
    extra: str | None = None
    # The Pythons that it applies to, such as "<3.12".
    pythons: str = ""


class CudaChoice(NamedTuple):
    """One of the libraries in a build that ships one for each CUDA, as bitsandbytes does."""

    cuda: Version
    targets: Targets


class Build(NamedTuple):
    name: str
    # With no local part: 2.7.4.post1.
    version: str
    # cu128, cpu and the like, where a release has several builds.
    variant: str | None = None
    platform: str = "amd64"
    evidence: Evidence = "measured"
    # On PyPI, where `pip install` finds it unaided.
    on_pypi: bool = True
    # The maker's own index that holds it, if one does.
    index_url: str | None = None
    # The CUDA that it was built with; only a major where no more is known.
    cuda: Version | None = None
    # Empty where it holds no GPU code, and None where its code is not known.
    targets: Targets | None = ()
    # A build that cannot use a GPU, of a package that can.
    cpu_only: bool = False
    # The oldest and the newest Python that it installs on. None is no limit.
    oldest_python: Version | None = None
    newest_python: Version | None = None
    glibc: Version | None = None
    # There is only source, so installing it compiles or downloads.
    source_only: bool = False
    # Withdrawn from the index, or a pre-release, so an installer takes it only when it is pinned exactly.
    yanked: bool = False
    dependencies: Iterable[Dependency] = ()
    # Such as ">=1.23,<2". It is no dependency here, since NumPy is in a stack only where the user names it.
    numpy_limit: str = ""
    requires: tuple[Library, ...] = ()
    # Sonames, and tools such as `ptxas`.
    provides: tuple[str, ...] = ()
    # Facts about it that nobody has confirmed: "published" or "targets".
    unverified: tuple[str, ...] = ()
    # The newest PTX version in its code.
    ptx_isa: Version | None = None
    # It links functions that drivers have only from this CUDA on, so it does not even load on older ones.
    driver_api: Version | None = None
    # It imports torch before its own code loads, so the libraries that torch loads serve it too.
    imports_torch: bool = False
    # Whether it links torch with the C++11 ABI, which both sides must share. None where it does not show.
    cxx11_abi: bool | None = None
    cuda_choices: tuple[CudaChoice, ...] = ()

    def installs_on(self, python: Version) -> bool:
        too_old = self.oldest_python is not None and python[:2] < self.oldest_python
        too_new = self.newest_python is not None and python[:2] > self.newest_python
        return not too_old and not too_new


def pythons_for(builds: Sequence[Build]) -> list[Version]:
    """Those that all of the builds install on, oldest first."""
    return [python for python in _PYTHONS if all(build.installs_on(python) for build in builds)]
