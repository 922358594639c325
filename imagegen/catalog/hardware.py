"""Toolkits, driver branches and GPU generations."""

from typing import NamedTuple

from imagegen.model.findings import Json
from imagegen.model.targets import Target, parse_targets
from imagegen.model.versions import Version, dotted, parse_version

GPU_KINDS = ("geforce", "workstation", "datacenter", "vgpu", "jetson")


class Toolkit(NamedTuple):
    version: Version
    targets: frozenset[tuple[int, str]]
    sms: frozenset[int]
    max_gcc: int
    ptx_isa: Version
    # Older driver branches that this release's compat library runs on.
    forward_branches: frozenset[int]
    forward_complete: bool
    unverified: tuple[str, ...]

    @classmethod
    def from_record(cls, version: str, record: Json) -> "Toolkit":
        targets = parse_targets(record["targets"])
        return cls(
            parse_version(version),
            frozenset((target.sm, target.suffix) for target in targets),
            frozenset(target.sm for target in targets),
            record["max_gcc"],
            parse_version(record["ptx"]),
            frozenset(record.get("forward", ())),
            "forward" in record and "forward" not in record.get("unverified", ()),
            tuple(record.get("unverified", ())),
        )

    @property
    def name(self) -> str:
        return dotted(self.version)

    def compiles(self, target: Target) -> bool:
        return (target.sm, target.suffix) in self.targets


def default_target(cuda: Version) -> Target:
    """What nvcc compiles for when it is given no target, or `native` with no GPU in sight."""
    if cuda >= (13,):
        return Target(75, ptx=True)
    return Target(52 if cuda >= (11,) else 30, ptx=True)


class Branch(NamedTuple):
    number: int
    cuda: Version
    # Windows and WSL2 number the same branch higher: 535 is 536 to 539 there.
    last_windows: int


class Architecture(NamedTuple):
    name: str
    first_branch: int | None = None
    last_branch: int | None = None
    tegra: bool = False
    memory_pools: bool = True


class System(NamedTuple):
    """The operating system of a base image."""

    gcc: int | None = None
    # Versions that its own packages offer; the first is `python3`.
    pythons: tuple[str, ...] = ()
    packager: str | None = None
    unverified: tuple[str, ...] = ()
