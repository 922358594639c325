"""What a caller can tell the readers."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from imagegen.catalog.catalog import Catalog
from imagegen.model.origin import Origin
from imagegen.model.package import Package
from imagegen.model.requirement import Requirement
from imagegen.model.stack import Stack
from imagegen.model.versions import Version
from imagegen.read.installer import InstallOptions, install

Installer = Callable[[Sequence[Package], Sequence[Requirement], InstallOptions, Catalog], tuple[Package, ...]]


class FirstStep(NamedTuple):
    words: tuple[str, ...]
    origin: Origin


class ReadOptions(NamedTuple):
    platform: str = "amd64"
    # The interpreter, where the subject does not fix one.
    python: Version | None = None
    # The image that a list of packages is installed on.
    base: Stack | None = None
    build_args: Mapping[str, str] = MappingProxyType({})
    # The stage of a Dockerfile to judge. None is the last.
    target: str | None = None
    # The build context of a Dockerfile. None is the nearest folder that holds what it copies.
    context: Path | None = None
    # The folders that `COPY --from` may name, as a compose file's additional_contexts gives them.
    named_contexts: Mapping[str, Path] = MappingProxyType({})
    # What to take from a project's own file or lock, beyond what its tool installs by default.
    extras: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()
    pixi_environment: str | None = None
    # Is given every install command of the subject, with all of its requirements.
    install: Installer = install
    # The commands that are run before a list of packages is installed.
    first_steps: tuple[FirstStep, ...] = ()
    # Whether the caller supplies these, for a project that does not.
    names_toolkit: bool = False
    names_targets: bool = False
    is_in_project: bool = False
    # Its guide installs the list into an environment that conda has just made.
    is_in_new_conda_environment: bool = False
    # Its guide installs the list with `uv pip`, which takes a package from the first index that has it.
    is_for_uv: bool = False
    # Nothing in the project turns CUDA on for a package that pip compiles.
    compiles_with_defaults: bool = False
    # For a list that was found in a project: its main programs, and what its other files may have installed.
    programs: tuple[Path, ...] = ()
    mentioned: frozenset[str] = frozenset()
