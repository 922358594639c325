"""What a package's files cannot show: the tools that it runs, its habits and its known faults.

The data is written by hand, in data/notes. It is filed by family, which is a name without its CUDA:
cupy-cuda11x and cupy-cuda12x are both `cupy`.
"""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

from imagegen.catalog.catalog import Catalog
from imagegen.model.findings import Severity
from imagegen.model.versions import release_matches

_CUDA_IN_NAME = re.compile(r"-(cu[0-9]{2,3}|cuda[0-9]{2,3}x?)(?=-|$)")


class Condition(NamedTuple):
    """When a note applies. Each text is a range such as ">=2.1,<3", and every given part must hold."""

    version: str | None = None
    # Nothing says which release it is, as with an image's own or a repository's.
    has_no_version: bool = False
    # The CUDA that the package was built with.
    cuda: str | None = None
    # It is built, or its kernels are fetched, while it is installed on this very image.
    installed_from_source: bool = False
    # It has no local version, or one with this text, as its makers' own wheels have.
    variant_has: str = ""
    # The user named it, and not only as one line in a list of everything.
    asked_for: bool = False
    # Families in the same environment, each with a range of its versions.
    beside: Mapping[str, str] = {}
    # Those are yet to be compiled from PyPI's source, on whichever image.
    beside_source: bool = False
    # Families that are not in the environment.
    without: Sequence[str] = ()
    torch_cuda: str | None = None
    unless_variable: str | None = None
    # One of `steps.REPAIRS`.
    unless_repair: str | None = None
    glibc: str | None = None
    # A soname or a tool that the system is known to lack.
    system_lacks: str | None = None
    # Any one of the host's GPUs.
    sm: str | None = None
    # The newest CUDA that the driver supports.
    driver_cuda: str | None = None
    # Libraries and tools, each with a range of the release that the package gets: {"libcudnn": "<9.3"}.
    loads: Mapping[str, str] = {}
    # The driver cannot compile PTX from this library, or from the package "itself".
    ptx_from: str | None = None

    @property
    def is_about_torch_alone(self) -> bool:
        return self == Condition(self.version, beside={"torch": self.beside.get("torch", "")})

    def is_only_this_pair(self, version: str, torch_version: str) -> bool:
        """Whether it holds for a release beside a release of torch, whatever else is there."""
        if not self.is_about_torch_alone:
            return False
        torches = self.beside["torch"]
        return release_matches(version, self.version or "") and release_matches(torch_version, torches)


class ToolNeed(NamedTuple):
    when: Condition
    tools: Sequence[str]
    # An error if the package cannot start without them, and a note if one feature uses them.
    severity: Severity
    # Ends the sentence "It needs a C compiler ...".
    purpose: str
    source: str
    # Another way out than installing them.
    otherwise: str | None = None


class Issue(NamedTuple):
    when: Condition
    severity: Severity
    # These may hold {package}, {gpu}, {driver} and {other}, which is the first package of `beside`.
    message: str
    remedy: str
    source: str
    code: str = "known-issue"
    # Nobody has read the source to confirm it.
    unverified: bool = False
    # `beside` is a dependency from some release on, and the package's own metadata lets that in.
    needs_bound: bool = False


class Traits(NamedTuple):
    source: str = ""
    # The folder that it installs, where another distribution installs the same one.
    folder: str | None = None
    # The package that people know it by.
    part_of: str | None = None
    # A package whose version it must share, though its metadata does not say so.
    same_version_as: str | None = None
    # It runs on the CPU alone, unless a GPU build of one of these families is beside it.
    gpu_from: Sequence[str] = ()
    # What to install in its place to use the GPU.
    gpu_twin: str | None = None
    # It goes on without the GPU when it cannot have it, and many people use it so.
    falls_back: bool = False
    # How much its running on the CPU matters, where it was asked for and another package has the GPU.
    on_cpu: Severity = "info"
    # It brings a build for the CPU, and means to.
    wants_no_gpu: bool = False
    needs_gpu_torch: bool = False
    # Its later releases break beside an older torch, and their metadata does not say so.
    outgrows_torch: bool = False
    # It is compiled against one release of torch, and needs the CUDA major that torch has.
    extends_torch: bool = False
    # Where its kernels do not load, it computes the same with torch's own.
    works_without_kernels: bool = False
    # For ranges of its releases, the torch that they were built for, where their metadata does not say.
    built_for_torch: Mapping[str, str] = {}
    # The releases that also insist on torch's CUDA minor.
    same_cuda_minor: str | None = None
    # Sonames of which an older copy on LD_LIBRARY_PATH wins over the wheel's, and the releases it breaks.
    shadowed_by_older: Mapping[str, str] = {}
    # Libraries that only some models use, each with the packages that run such models.
    needed_only_beside: Mapping[str, Sequence[str]] = {}
    # A package that uses it only on the GPUs that it has code for.
    optional_for: str | None = None
    # Its function that loads NVIDIA's wheels.
    early_loader: str | None = None

    def other_torch_needed(self, version: str, torch_version: str) -> str | None:
        """The releases of torch that this release was built for, unless the given torch is one of them."""
        for releases, wanted in self.built_for_torch.items():
            if release_matches(version, releases) and not release_matches(torch_version, wanted):
                return wanted
        return None


class Notes(NamedTuple):
    traits: Traits
    tools: tuple[ToolNeed, ...]
    issues: tuple[Issue, ...]


@cache
def family_of(name: str) -> str:
    return _CUDA_IN_NAME.sub("", name)


@cache
def notes_on(name: str, catalog: Catalog) -> Notes:
    family = family_of(name)
    tools = []
    for record in catalog.section("notes/tools").get(family, ()):
        tools.append(ToolNeed(**{**record, "when": Condition(**record["when"])}))
    issues = []
    for record in catalog.section("notes/issues").get(family, ()):
        issues.append(Issue(**{**record, "when": Condition(**record["when"])}))
    traits = Traits(**catalog.section("notes/traits").get(family, {}))
    return Notes(traits, tuple(tools), tuple(issues))
