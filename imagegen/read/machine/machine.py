"""One stage of a build, or the bare machine on which a project's files would be installed."""

import copy
import re
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from imagegen.catalog.catalog import Catalog
from imagegen.catalog.limits import limits_of
from imagegen.model.origin import Gap, Origin
from imagegen.model.package import FRAMEWORKS, Package, SystemPackage
from imagegen.model.requirement import Requirement
from imagegen.model.steps import GpuDemand
from imagegen.model.targets import Targets
from imagegen.model.versions import Version, bounds_overlap
from imagegen.read.installer import InstallOptions, install
from imagegen.read.machine.environments import Environment, Environments
from imagegen.read.machine.everyday import is_everyday
from imagegen.read.machine.files import Files, Subtree, Tree, Unread
from imagegen.read.machine.guesses import without_guesses
from imagegen.read.machine.limits import Budget
from imagegen.read.machine.own_repository import OwnRepository
from imagegen.read.machine.stand_ins import with_stand_ins_settled
from imagegen.read.machine.unknown import NAME_PYTORCH_TOO, Omissions, quoted
from imagegen.read.machine.urls import repository_name
from imagegen.read.options import ReadOptions
from imagegen.read.preinstalled import with_the_images_numpy

# The packages of conda that bring nvcc.
CONDAS_NVCC = ("cuda", "cuda-toolkit", "cuda-nvcc", "cuda-compiler", "cudatoolkit-dev")
_LIBRARY_OF_APTS = re.compile(r"python[0-9.]*-(?!dev|pip|venv|distutils|setuptools|wheel|is-|tk|full)")


class Certainty(IntEnum):
    """How sure it is that a list of targets is what gets compiled."""

    # A variable is set where there is a compiler, but no step was seen to compile.
    DECLARED = 0
    # A step compiles, and such a variable is in its environment.
    INHERITED = 1
    # The list is in the step's own flags.
    STATED = 2


class Compilation(NamedTuple):
    """A step that compiles CUDA code, or may."""

    origin: Origin
    certainty: Certainty
    # Empty where the step does not say.
    targets: Targets = ()
    cuda: Version | None = None
    gcc: int | None = None
    # The folder, the tool and the sources that it names: the same for each build of one program.
    program: tuple[str, ...] = ()
    # It is sure not to go through PyTorch's build tools.
    is_without_torch: bool = False


class Script(NamedTuple):
    """A Python file that is started."""

    path: str
    # The folders in which its imports are looked for first.
    roots: tuple[str, ...]
    # The prefix of the Python that runs it: empty for the system's, and None where that is not sure.
    environment: str | None = None
    # By a command that was followed, in a way that is known. Otherwise it only looks like a main program.
    is_started_for_sure: bool = False


class Machine:
    def __init__(self, options: ReadOptions, catalog: Catalog, budget: Budget) -> None:
        self.options = options
        self.catalog = catalog
        self.budget = budget
        self.files = Files(budget)
        self.environments = Environments(Environment())
        self.omissions = Omissions()
        self.system_packages: dict[str, SystemPackage] = {}
        self.compilations: list[Compilation] = []
        # Packages that the catalog lacks, so that what they depend on is not known.
        self.passed_over: tuple[Requirement, ...] = ()
        # The same from conda, where it is asked for builds that use a GPU.
        self.passed_over_by_conda: tuple[Requirement, ...] = ()
        # The ENV or ARG line that last set each variable.
        self.variable_origins: dict[str, Origin] = {}
        # Such as nvidia/cuda:12.8.1-base-ubuntu24.04, with no registry.
        self.base = ""
        # Its own Dockerfile is known, and so is what it lacks.
        self.base_is_plain = False
        self.is_root = True
        self.lacks_apt_lists = False
        # Programs that their own installers have put in ~/.local/bin.
        self.in_users_folder: frozenset[str] = frozenset()
        self.os: str | None = None
        # Such as debian13, where the base is a plain system or NVIDIA's CUDA image.
        self.system: str | None = None
        # The well-known Python packages that the base image may hold. None where they could be any.
        self.base_packages: frozenset[str] | None = frozenset()
        # What conda was asked for beyond Python, tools and PyTorch. What that depends on is not on record.
        self.condas_libraries: frozenset[str] = frozenset()
        self.base_has_python = False
        self.base_may_protect_python = False
        self.base_has_tensorflow = False
        # It may export TORCH_CUDA_ARCH_LIST, as NVIDIA's PyTorch image does.
        self.base_may_name_targets = False
        # Such as git, where the base is known to lack it and no step may have brought it.
        self.absent_programs: frozenset[str] = frozenset()
        # Those that the base lacks, unless a package of `system_packages` has brought them.
        self.absent_libraries: frozenset[str] = frozenset()
        # What earlier steps did that decides whether a later one stops.
        self.signs: frozenset[str] = frozenset()
        # What pip and its like were given, in order, and the part of it whose dependencies came too.
        self.requested: tuple[Requirement, ...] = ()
        self.requested_with_dependencies: tuple[Requirement, ...] = ()
        # OpenCV's wheels, in the order in which they overwrote each other.
        self.opencvs: tuple[str, ...] = ()
        # Packages that the catalog does not measure, and that came from PyTorch's index.
        self.from_makers_index: frozenset[str] = frozenset()
        # Those that came from a repository, each with its URL.
        self.from_source: dict[str, str] = {}
        # What each clone is at, by its URL. A clone that a step has changed is not among them.
        self.revisions: dict[str, str] = {}
        # The line of the start command, once it is followed.
        self.start_origin: Origin | None = None
        self.scripts: tuple[Script, ...] = ()
        # The first file that the start command is sure to run, and that was not found.
        self.absent_script: str | None = None
        # Such as uvicorn, with the line that starts it.
        self.launchers: tuple[tuple[str, Origin], ...] = ()
        self.gpu_demands: tuple[GpuDemand, ...] = ()
        self.has_installed_a_folder = False
        # The version that each of `python` and `python3` was linked to.
        self.python_links: dict[str, Version] = {}
        self.glibc: Version | None = None
        self.nvcc: Version | None = None
        self.gcc: int | None = None
        self.compat_removed = False
        # Where a step put the toolkit's stub under the driver's name.
        self.driver_stubs: tuple[tuple[str, Origin], ...] = ()
        self.base_is_unknown = False
        self.downloads_gpu_code = False
        # Such as libtorch. They belong to no Python environment.
        self.downloaded_libraries: tuple[Package, ...] = ()
        # apt may find more than the distribution's own packages.
        self.has_other_apt_sources = True
        # During `docker build` there is no GPU for an installer to detect.
        self.is_building = False
        # How many commands and installs were followed.
        self.followed = 0
        # What `curl` last fetched, for a script that arrives through a pipe.
        self.last_download = ""
        self.checkout: OwnRepository | None = None
        # The folders that it was cloned into.
        self.own_clones: tuple[str, ...] = ()
        # The build context, for a build that installs the project's own release from an index.
        self.context: Tree | None = None

    @property
    def progress(self) -> tuple[int, ...]:
        """It changes when something is followed, or is reported as not read."""
        return self.followed, len(self.omissions.gaps), len(self.omissions.doubts)

    @property
    def asked_for(self) -> set[str]:
        """Every name that an installer was given, also those that the catalog lacks."""
        return {each.name for each in self.requested}

    @property
    def packages_beside_pips(self) -> frozenset[str] | None:
        """None where conda's libraries may have brought any."""
        return None if self.condas_libraries else self.first_packages

    @property
    def first_packages(self) -> frozenset[str] | None:
        """Those of the base, and conda's own. None where they or apt may have brought any other."""
        has_apts = any(_LIBRARY_OF_APTS.match(each.name) for each in self.system_packages.values())
        if self.base_packages is None or has_apts:
            return None
        if not self.environments.conda_root:
            return self.base_packages
        return self.base_packages.union(self.catalog.section("notes/base_packages")["conda"].split())

    @property
    def has_only_what_pip_installs(self) -> bool:
        return self.packages_beside_pips == frozenset()

    @property
    def is_known_throughout(self) -> bool:
        """A plain base, and no step since that may have brought anything, as `make install` may."""
        return bool(self.absent_libraries)

    @property
    def is_debian_or_ubuntu(self) -> bool:
        return (self.system or "").startswith(("debian", "ubuntu"))

    def fork(self) -> "Machine":
        """The start of a stage that is built on this one."""
        other = copy.copy(self)
        other.files = Files(self.budget)
        other.files.place("/", Subtree(self.files.snapshot(), "/"))
        other.environments = self.environments.copy()
        other.omissions = Omissions(list(self.omissions.gaps), list(self.omissions.doubts))
        other.system_packages = dict(self.system_packages)
        other.variable_origins = dict(self.variable_origins)
        other.compilations = list(self.compilations)
        other.from_source = dict(self.from_source)
        other.revisions = dict(self.revisions)
        other.python_links = dict(self.python_links)
        return other

    def is_own_repository(self, url: str) -> bool:
        return self.checkout is not None and self.checkout.name.lower() == repository_name(url).lower()

    def clone(self, url: str, path: str, revision: str, origin: Origin) -> None:
        if self.checkout and self.is_own_repository(url):
            self.files.place(path, Subtree(self.checkout.tree, "/"))
            self.own_clones += (path,)
            what = f"{quoted(url)} is this repository, so your checkout was read in place of the clone."
            self.omissions.note(what, "Check out the revision that the build clones.", origin)
            self.move_own_clone(revision, origin)
        else:
            self.files.place(path, Unread(f"comes from a clone of {quoted(url)}", url))
            self.revisions[url] = revision

    def move_own_clone(self, revision: str, origin: Origin) -> None:
        revision = revision.removeprefix("origin/")
        if self.checkout and self.checkout.is_far_from(revision):
            what = (
                f"The build takes this repository at {quoted(revision)}, which was not read: "
                f"your checkout is on {quoted(self.checkout.branch)}."
            )
            self.omissions.gap(what, "Check out that revision, and check again.", origin)

    def torch_for_a_build(self, environment: Environment, before: Sequence[Package]) -> Package | None:
        """`pip wheel` works on an empty environment, and builds with the torch of the real one."""
        elsewhere = [
            package for each in self.environments if each is not environment for package in each.packages
        ]
        return next((each for each in (*before, *elsewhere) if each.name == "torch"), None)

    def take_compiled_code(self, other: "Machine") -> None:
        self.compilations = list(dict.fromkeys([*other.compilations, *self.compilations]))
        self.downloads_gpu_code |= other.downloads_gpu_code
        known = self.downloaded_libraries
        self.downloaded_libraries += tuple(each for each in other.downloaded_libraries if each not in known)

    def add_system_package(self, name: str, version: str | None, installer: str, origin: Origin) -> None:
        self.system_packages[f"{installer} {name}"] = SystemPackage(name, version, installer, origin)

    def is_gpu_package(self, name: str) -> bool:
        return self.catalog.packages.is_gpu_package(name)

    def is_stranger(self, name: str) -> bool:
        return not is_everyday(name) and not self.is_gpu_package(name)

    def install(
        self,
        environment: Environment,
        requirements: Sequence[Requirement],
        options: InstallOptions,
        condition: Origin | None = None,
    ) -> None:
        """`condition` is a test that could not be decided, and on which the install depends."""
        options = options._replace(
            platform=self.options.platform,
            python=environment.python,
            environment=environment.prefix,
            glibc=self.glibc,
        )
        self.budget.spend(20 + len(requirements) / 10)
        after = self.options.install(environment.packages, requirements, options, self.catalog)
        after = _with_unlisted_builds(after, requirements, options)
        if options.with_dependencies and self.options.install is install:
            self.passed_over += tuple(each for each in requirements if self.is_stranger(each.name))
        before = {str(package) for package in environment.packages}
        changed = [package for package in after if str(package) not in before]
        if condition and changed:
            self.omissions.gaps.append(undecided(f"{changed[0]} is installed", condition, changed[0].origin))
            return
        if any(each.name == "torch" and each.unpinned and each.brought_by for each in changed):
            # pip keeps a torch that conda has brought.
            self.omissions.gaps += [each for each in self.omissions.doubts if each.remedy == NAME_PYTORCH_TOO]
        if self.omissions.matter or self.base_is_unknown:
            after = without_guesses(after, changed, requirements, options)
        if not options.upgrade:
            after = with_the_images_numpy(after, changed, requirements, self.catalog)
        self._note_replaced(environment.packages, after)
        if options.with_dependencies:
            self.requested = _without_outgrown_bounds(self.requested, changed)
        environment.pinned |= {each.name for each in requirements if each.exact_version}
        environment.packages = with_stand_ins_settled(after, changed, environment, self.omissions)

    def _note_replaced(self, before: tuple[Package, ...], after: tuple[Package, ...]) -> None:
        """Nobody expects a framework to change in a step that does not name it."""
        old = {each.name: each for each in before if each.name in FRAMEWORKS}
        for new in after:
            is_unasked = new.brought_by and new.brought_by not in FRAMEWORKS
            if is_unasked and new.name in old and new.version != old[new.name].version:
                what = f"This step replaces {old[new.name]} with {new}, as one of its packages requires."
                remedy = f"To keep it, add {new.name}=={old[new.name].version} to the same step."
                self.omissions.note(what, remedy, new.origin)


def _without_outgrown_bounds(lines: Sequence[Requirement], added: list[Package]) -> tuple[Requirement, ...]:
    """pip replaces what an earlier step pinned, where a package of this step needs another release."""
    bounded = {each.name for each in lines if each.has_upper_bound}
    needs: dict[str, list[str]] = {}
    for package in added if bounded else ():
        for limit in limits_of(package.name, package.version):
            if limit.requirement.name in bounded and not limit.pythons:
                needs.setdefault(limit.requirement.name, []).append(limit.requirement.versions)
    kept = []
    for line in lines:
        is_outgrown = any(not bounds_overlap(line.versions, each) for each in needs.get(line.name, ()))
        kept.append(line._replace(versions="") if is_outgrown else line)
    return tuple(kept)


def _with_unlisted_builds(
    packages: tuple[Package, ...], requirements: Sequence[Requirement], options: InstallOptions
) -> tuple[Package, ...]:
    """A version such as 1.4+cu128 shows GPU code, even in a package that the catalog has never heard of."""
    names = {package.name for package in packages}
    for each in requirements:
        if each.name not in names and (cuda := re.search(r"cu1[0-9]{2}|cuda1[0-9]", each.variant or "")):
            package = Package(each.name, each.exact_version or "", cuda[0], origin=each.origin)
            packages += (package._replace(environment=options.environment, python=options.python),)
    return packages


def undecided(what: str, condition: Origin, origin: Origin | None) -> Gap:
    return Gap(
        f"Whether {what} depends on the test at {condition}, which only a real run can decide.",
        "Choose with a build argument instead, or build the image and check that with --image NAME --scan.",
        origin or condition,
    )
