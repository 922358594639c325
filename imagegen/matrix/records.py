"""A cell's settings, and the records inside them."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

# These tools make the cell's whole Python environment from the project's own files.
ENVIRONMENT_KINDS = ("uv", "poetry", "conda", "pixi")
_NONE: Mapping[str, str] = MappingProxyType({})


class Source(NamedTuple):
    build: str
    path: str = "."
    args: tuple[str, ...] = ()
    command: str | None = None
    # CMake's, Make's or Meson's targets, or members of a Cargo or uv workspace.
    target: tuple[str, ...] = ()
    preset: str | None = None
    artifacts: tuple[str, ...] = ()
    extras: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()
    # One of pixi's environments.
    environment: str | None = None
    # conda's environment file, or the makefile.
    file: str | None = None
    apt: tuple[str, ...] = ()
    pip: tuple[str, ...] = ()
    # Bounds for the pip section of conda's file.
    constraints: tuple[str, ...] = ()
    cmake: str | None = None
    rust: str = "1"
    # nvcc ignores the GPU targets that the project names, and takes the cell's.
    replace_targets: bool = False
    # The code is compiled as for this older target, and then assembled for the cell's.
    virtual_target: str | None = None
    # Where the build files are, if they need files above them.
    subfolder: str = "."
    # Shell commands that prepare the build.
    before: str | None = None
    # Files and folders that the programs read, which keep their places under /opt/app.
    data: tuple[str, ...] = ()

    def in_folder(self, name: str) -> str:
        """A file of this project, as a path from the matrix's folder."""
        return name if self.path == "." else f"{self.path}/{name}"


class OwnDockerfile(NamedTuple):
    path: str
    context: str = "."
    # The stage to build. Default: the last.
    target: str | None = None


class Healthcheck(NamedTuple):
    command: str
    interval: str | None = None
    timeout: str | None = None
    start_period: str | None = None
    retries: int | None = None


class Secret(NamedTuple):
    id: str
    env: str | None = None
    file: str | None = None
    target: str | None = None

    def as_flag(self) -> str:
        """The value of `docker build --secret`. With no source, it is the variable of its own name."""
        return f"id={self.id}," + (f"src={self.file}" if self.file else f"env={self.env or self.id}")


class Settings(NamedTuple):
    """What the matrix says of one cell, beyond its framework, toolkit and targets."""

    project: str | None = None
    os: str | None = None
    python: str | None = None
    cudnn: bool = False
    platform: str = "amd64"
    gcc: int | None = None
    flavor: str | None = None
    base: str | None = None
    runtime_base: str | None = None
    sources: tuple[Source, ...] = ()
    dockerfile: OwnDockerfile | None = None
    build_args: Mapping[str, str] = _NONE
    apt: tuple[str, ...] = ()
    pip: tuple[str, ...] = ()
    requirements: tuple[str, ...] = ()
    index_url: str | None = None
    framework_index_url: str | None = None
    secrets: tuple[Secret, ...] = ()
    env: Mapping[str, str] = _NONE
    labels: Mapping[str, str] = _NONE
    entrypoint: tuple[str, ...] | None = None
    cmd: tuple[str, ...] | None = None
    user: str = "app"
    workdir: str | None = None
    ports: tuple[str, ...] = ()
    healthcheck: Healthcheck | None = None
    start_test: str | None = None
    smoke: str | None = None
    # A finding's code, and why it may be ignored.
    waive: Mapping[str, str] = _NONE
    tags: tuple[str, ...] = ()
    sbom: bool = False
    provenance: bool = False
    minor_compatibility: bool = False
    template: str | None = None

    @property
    def source(self) -> Source | None:
        return self.sources[0] if self.sources else None

    @property
    def environment_source(self) -> Source | None:
        return next((source for source in self.sources if source.build in ENVIRONMENT_KINDS), None)

    @property
    def works_in_app(self) -> bool:
        """The project runs among its own files, and may write there."""
        return bool(self.running_source) or any(source.data for source in self.sources)

    @property
    def running_source(self) -> Source | None:
        """The project whose own folder becomes /opt/app."""
        return self.environment_source or next((each for each in self.sources if each.build == "copy"), None)
