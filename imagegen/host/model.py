"""A machine, as far as it is known. None always means "not known"."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from imagegen.catalog.catalog import Catalog
from imagegen.core.errors import BadInput
from imagegen.core.targets import Targets, merge
from imagegen.core.versions import Version, parse_version


class Gpu(NamedTuple):
    name: str
    sm: int | None = None
    # geforce, workstation, datacenter, vgpu or jetson.
    kind: str | None = None
    # NVML's brand, which the image's start-up requirement tests.
    brand: str | None = None
    # None unless MIG is on.
    mig_instances: int | None = None
    tcc: bool = False
    # Set only by a smoke test, which asks the device.
    memory_pools: bool | None = None
    # How CUDA_VISIBLE_DEVICES selects it. Never stored.
    uuid: str | None = None

    def __str__(self) -> str:
        return self.name if self.sm is None or self.name == f"sm_{self.sm}" else f"{self.name} (sm_{self.sm})"


class Host(NamedTuple):
    driver: str | None = None
    cuda: Version | None = None
    gpus: tuple[Gpu, ...] = ()
    arch: str = "amd64"
    # linux, windows (WSL2 too) or jetson.
    system: str = "linux"
    name: str = ""

    @property
    def distinct_gpus(self) -> tuple[Gpu, ...]:
        return tuple(dict.fromkeys(gpu._replace(uuid=None) if gpu.uuid else gpu for gpu in self.gpus))

    @property
    def driver_version(self) -> Version | None:
        return parse_version(self.driver) if self.driver else None


def oldest_driver_cuda(hosts: Iterable[Host]) -> Version | None:
    return min((host.cuda for host in hosts if host.cuda), default=None)


def native_targets(hosts: Iterable[Host], catalog: Catalog) -> Targets:
    return merge(catalog.target_for(gpu.sm) for host in hosts for gpu in host.gpus if gpu.sm)


def parse_driver(text: str) -> str:
    match = re.fullmatch(r"[rv]?([1-9][0-9]{2,3}(?:\.[0-9]{1,4}){0,2})(?:\.x+)?", text.strip().lower())
    if not match:
        raise BadInput(
            f"{text!r} is not a driver version such as 535.183.01. nvidia-smi shows it as 'Driver Version'."
        )
    return match[1]


def parse_arch(text: str) -> str:
    names = {"amd64": "amd64", "x86_64": "amd64", "arm64": "arm64", "aarch64": "arm64", "sbsa": "arm64"}
    arch = names.get(text.lower().removeprefix("linux/").removesuffix("/v8"))
    if not arch:
        raise BadInput(f"{text!r} is not a platform of NVIDIA's images. Use amd64 or arm64.")
    return arch


def with_driver(host: Host, driver: str, catalog: Catalog, reported: Version | None = None) -> Host:
    """Set the driver, and the CUDA version that it supports.

    In a container the reported version can be the image's, which is higher than the driver's own.
    So the driver number wins, except for a branch that the catalog does not have.
    """
    major = parse_version(driver)[0]
    branch = catalog.branch_up_to(major)
    if host.system == "jetson" or not branch:
        return host._replace(driver=driver, cuda=reported)
    if major > branch.last_windows:
        return host._replace(driver=driver, cuda=reported or branch.cuda)
    system = "windows" if major != branch.number else host.system
    return host._replace(driver=driver, cuda=min(reported or branch.cuda, branch.cuda), system=system)
