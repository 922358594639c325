"""The Python environments of a machine, and which of them a command means."""

import copy
import posixpath
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from imagegen.model.origin import Origin
from imagegen.model.package import Package
from imagegen.model.requirement import Requirement
from imagegen.model.steps import RiskyStep
from imagegen.model.versions import Version
from imagegen.read.machine.files import absolute

SYSTEM_PREFIXES = ("/usr/local", "/usr", "/")


class Install(NamedTuple):
    """One run of pip or its like."""

    origin: Origin
    # With its constraints.
    lines: tuple[Requirement, ...]
    # Those whose dependencies it looks at.
    with_dependencies: tuple[Requirement, ...]
    packages_after: tuple[Package, ...]
    is_pip: bool
    # Lines that exclude each other surely stop it, and with it the build.
    refuses_conflicts: bool


@dataclass
class Environment:
    # Empty for the image's own Python.
    prefix: str = ""
    python: Version | None = None
    packages: tuple[Package, ...] = ()
    # Where `--user`, `--prefix` and `--target` put some of its packages.
    other_folders: tuple[str, ...] = ()
    # NVIDIA's wheels that are here only because a wheel stands in for conda's PyTorch.
    stand_ins: frozenset[str] = frozenset()
    # A step asked for their exact releases here, even if the base image had them already.
    pinned: frozenset[str] = frozenset()
    # conda-pack has made an archive of it.
    is_packed: bool = False
    has_newest_setuptools: bool = False
    # The release of pip, where a step chose it.
    pip: Version | None = None
    # Poetry and Pipenv keep their venvs outside the project, unless they are told.
    may_lie_elsewhere: bool = False
    # Packages that lost their files, each with the step that took them.
    damaged: tuple[tuple[Package, RiskyStep], ...] = ()
    # The step after which its torch was no longer found.
    lost_torch: RiskyStep | None = None
    installs: tuple[Install, ...] = ()

    @property
    def damage(self) -> list[RiskyStep]:
        """What no later install has mended."""
        steps = [step for package, step in self.damaged if package in self.packages]
        if self.lost_torch and all(each.name != "torch" for each in self.packages):
            steps.append(self.lost_torch)
        return steps

    def remove(self, names: Collection[str]) -> None:
        self.damaged = tuple(each for each in self.damaged if each[0].name not in names)
        self.packages = tuple(package for package in self.packages if package.name not in names)

    def take(self, packages: tuple[Package, ...]) -> None:
        """Packages that were installed somewhere else, and copied here."""
        moved = {each.name: each._replace(environment=self.prefix) for each in packages}
        self.packages = tuple(({each.name: each for each in self.packages} | moved).values())


class Environments:
    def __init__(self, system: Environment) -> None:
        self.system = system
        # A venv that sees the system's packages shares its Environment.
        self.by_prefix: dict[str, Environment] = {}
        self.conda_root: str | None = None
        self.conda_channels: tuple[str, ...] = ()
        self.poetry_makes_venvs = True
        # The one that `uv python install` fetched.
        self.managed_python: Version | None = None
        # A step has said which of the system's Pythons is meant.
        self.python_is_chosen = False

    def __iter__(self) -> Iterator[Environment]:
        return iter({id(each): each for each in (self.system, *self.by_prefix.values())}.values())

    def copy(self) -> "Environments":
        copies = {id(each): replace(each) for each in self}
        other = copy.copy(self)
        other.system = copies[id(self.system)]
        other.by_prefix = {prefix: copies[id(each)] for prefix, each in self.by_prefix.items()}
        return other

    def choose_python(self, python: Version) -> None:
        self.system.python, self.python_is_chosen = python, True

    def at(self, prefix: str, python: Version | None = None) -> Environment:
        """The environment at a path. It is made if it is new."""
        if prefix in SYSTEM_PREFIXES and prefix not in self.by_prefix:
            return self.system
        return self.by_prefix.setdefault(prefix, Environment(prefix, python))

    def of_program(self, program: str, search_path: str, folder: str) -> Environment:
        """The environment of `pip`, `python` or `/opt/venv/bin/pip`."""
        if "/" in program:
            return self.at(absolute(posixpath.join(program, "../.."), folder))
        for directory in search_path.split(":"):
            prefix = posixpath.dirname(absolute(directory, folder))
            if prefix in self.by_prefix:
                return self.by_prefix[prefix]
            if prefix in SYSTEM_PREFIXES and self.system.python:
                break
        return self.system

    def prefixes_of(self, environment: Environment) -> list[str]:
        return [prefix for prefix, each in self.by_prefix.items() if each is environment]

    def conda_prefix(self, name: str) -> str:
        root = self.conda_root or "/opt/conda"
        return root if name in ("base", "root") else absolute(name, f"{root}/envs")


def gets_newest_setuptools(python: Version | None) -> bool:
    """In a new conda environment. For Python 3.9, conda-forge ends at a release that has pkg_resources."""
    return python is not None and python >= (3, 10)
