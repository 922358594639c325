"""A loaded matrix."""

from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from imagegen.catalog.frameworks import Wheel
from imagegen.catalog.known_issues import Workaround
from imagegen.matrix.contents import Additions, Environment, LockedPackages
from imagegen.matrix.records import Settings
from imagegen.model.errors import BadInput, did_you_mean
from imagegen.model.findings import Finding, Json
from imagegen.model.pin import Pin
from imagegen.model.stack import Stack
from imagegen.model.targets import targets_json
from imagegen.model.versions import Version, dotted

OUTPUT_FOLDER = "dockerfiles"


class ListedHost(NamedTuple):
    """An entry of `hosts`: a file or a folder, or what the flags of the same names would say."""

    path: str | None = None
    name: str | None = None
    gpu: tuple[str, ...] = ()
    instance: str | None = None
    driver: str | None = None
    platform: str | None = None


class Cell(NamedTuple):
    """One image."""

    id: str
    tag: str
    # The shipped image, the wheel and the targets, as the rules see them.
    stack: Stack
    settings: Settings
    # Every image that the Dockerfile starts from, by role: build, ship, and perhaps rust and micromamba.
    images: dict[str, str]
    os: str
    python: str | None
    # The CUDA release that the matrix asks for, with its patch.
    toolkit: Version
    # The projects that are compiled, and the frameworks.
    pins: tuple[Pin, ...] = ()
    wheels: tuple[Wheel, ...] = ()
    # Those of them that `framework` names.
    named_wheels: tuple[Wheel, ...] = ()
    # The frameworks that are installed in a step of their own. The others come with the project's packages.
    first_wheels: tuple[Wheel, ...] = ()
    workarounds: tuple[Workaround, ...] = ()
    # The requirements files, and those that they include.
    requirement_files: tuple[str, ...] = ()
    # What a `pip` source depends on, which is installed before the source is copied.
    project_requirements: tuple[str, ...] = ()
    environment: Environment | None = None
    # Some package comes from a git repository, and NVIDIA's images have no git.
    uses_git: bool = False
    # The makers' indexes that other pinned builds come from.
    package_indexes: tuple[str, ...] = ()
    additions: Additions = Additions()
    # All that it asks pip for, in a form to compare. Empty where `imagegen lock` has nothing to pin.
    package_inputs: str = ""
    locked: LockedPackages | None = None

    @property
    def folder(self) -> str:
        """Where its generated files are."""
        return f"{OUTPUT_FOLDER}/{self.id}"

    @property
    def wheel(self) -> Wheel | None:
        return self.wheels[0] if self.wheels else None

    def index_of(self, wheel: Wheel) -> str | None:
        """The index of a framework's wheel, where that is not the cell's usual one."""
        own = self.settings.framework_index_url
        if own and wheel == self.wheel:
            return own.replace("{variant}", wheel.variant)
        return wheel.index_url(self.settings.platform)

    @property
    def framework_indexes(self) -> list[str]:
        of_wheels = filter(None, map(self.index_of, self.first_wheels))
        return list(dict.fromkeys([*of_wheels, *self.package_indexes]))

    @property
    def dockerfile(self) -> str:
        own = self.settings.dockerfile
        return own.path if own else f"{self.folder}/Dockerfile"

    @property
    def context(self) -> str:
        """The folder that is sent to the engine."""
        return self.settings.dockerfile.context if self.settings.dockerfile else "."

    @property
    def shipped_base(self) -> str | None:
        """None where the user's own Dockerfile does not show it."""
        if not self.settings.dockerfile:
            return self.images["ship"]
        return self.stack.image.ref.removeprefix("docker.io/") if self.stack.image else None

    @property
    def frameworks(self) -> list[str]:
        return [str(pin) for pin in self.pins]

    def to_json(self) -> Json:
        wheel = self.wheel
        return {
            "id": self.id,
            "framework": self.frameworks[0].partition("==")[0] if self.frameworks else "cuda",
            "wheel": {"name": wheel.framework.name, "version": wheel.version, "variant": wheel.variant}
            if wheel
            else None,
            "toolkit": dotted(self.toolkit[:2]),
            **targets_json(self.stack.targets),
            "base": self.images["build"],
            "runtime_base": self.images["ship"],
            "platform": f"linux/{self.settings.platform}",
            "python": self.python,
            "dockerfile": self.dockerfile,
            "tag": self.tag,
        }


class Matrix(NamedTuple):
    path: Path
    cells: tuple[Cell, ...]
    # Errors are impossible cells. With `skip_impossible` they are warnings, and the cells are left out.
    findings: tuple[Finding, ...]
    repository: str | None = None
    # Image reference to digest, from the lock file.
    digests: Mapping[str, str] | None = None
    # A glob of cell ids, which matches at most one cell for each platform.
    latest: str | None = None
    release: str | None = None
    hosts: tuple[ListedHost, ...] = ()
    subjects: tuple[str, ...] = ()
    # The waivers at the top of the file. A cell's settings hold these and its own.
    waive: Mapping[str, str] | None = None

    @property
    def root(self) -> Path:
        return self.path.parent

    @property
    def is_possible(self) -> bool:
        return not any(finding.blocks for finding in self.findings)

    def select(self, patterns: Sequence[str]) -> list[Cell]:
        """The cells whose ids match any glob; all of them for none."""
        for pattern in patterns:
            if not any(fnmatchcase(cell.id, pattern) for cell in self.cells):
                raise BadInput(
                    f"No cell is {pattern!r}. {did_you_mean(pattern, (cell.id for cell in self.cells))}"
                )
        return [
            cell
            for cell in self.cells
            if not patterns or any(fnmatchcase(cell.id, each) for each in patterns)
        ]


def inside(root: Path, name: str) -> Path:
    """A path of the project, which no link may lead out of."""
    path = root / name
    try:
        if path.resolve().is_relative_to(root.resolve()):
            return path
    except (OSError, RuntimeError) as error:
        raise BadInput(f"{name!r} cannot be followed: {error}.") from error
    raise BadInput(f"{name!r} leads outside the matrix's folder.")
