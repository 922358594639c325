"""What a release's file names and metadata say, which takes a few kilobytes to read."""

from collections.abc import Container, Sequence
from pathlib import PurePosixPath
from typing import IO, NamedTuple

from packaging.metadata import parse_email

from imagegen.files.text import MEGABYTE
from imagegen.model.build import Build
from imagegen.model.versions import Version, parse_release
from imagegen.read.wheels.archive import open_wheel, reporting_damage, source_files
from imagegen.read.wheels.cache import remembered
from imagegen.read.wheels.download import Download
from imagegen.read.wheels.markers import dependencies_among, python_limits
from imagegen.read.wheels.remote import read_if_present

MAX_METADATA_SIZE = 8 * MEGABYTE


class Metadata(NamedTuple):
    requires_python: str
    # As published, with markers.
    requirements: list[str]


def outline(build: Build, downloads: Sequence[Download], known_names: Container[str]) -> Build:
    """Fills in a build from its files, one for each Python. The first stands for them all."""
    first = downloads[0]
    metadata = read_metadata(first)
    oldest, newest = _pythons(downloads, metadata.requires_python)
    return build._replace(
        oldest_python=oldest,
        newest_python=newest,
        glibc=first.glibc,
        source_only=not first.is_wheel,
        dependencies=dependencies_among(known_names, metadata.requirements, build.platform),
        numpy_limit=_numpy_limit(metadata, downloads, build.platform),
    )


def _numpy_limit(metadata: Metadata, downloads: Sequence[Download], platform: str) -> str:
    """The upper bounds, if they are the same on every Python, and the lowest of the lower ones."""
    ceilings = set()
    for bounds in _numpy_bounds(metadata, platform):
        ceilings.add(",".join(bound for bound in bounds if bound.startswith(("<", "~=", "=="))))
    floor = _numpy_floor(metadata, platform)
    oldest = min(downloads, key=lambda download: download.pythons[0] or ())
    if floor and oldest is not downloads[0]:
        # onnxruntime writes another one into the wheel for each Python.
        floor = _numpy_floor(read_metadata(oldest), platform)
    return ",".join(filter(None, (floor, ceilings.pop() if len(ceilings) == 1 else "")))


def _numpy_floor(metadata: Metadata, platform: str) -> str:
    floors = []
    for bounds in _numpy_bounds(metadata, platform):
        floors.append(next((bound[2:] for bound in bounds if bound.startswith(">=")), "0"))
    lowest = min(floors, key=parse_release, default="0")
    # Hardly anyone pins below an older one, so it would only take room.
    return f">={lowest}" if parse_release(lowest) >= (1, 17) else ""


def _numpy_bounds(metadata: Metadata, platform: str) -> list[list[str]]:
    """For each range of Pythons. numba 0.65 has two lines for the same one."""
    bounds: dict[str, list[str]] = {}
    for each in dependencies_among({"numpy"}, metadata.requirements, platform):
        if not each.extra:
            bounds.setdefault(each.pythons, []).extend(each.requirement.versions.split(","))
    return list(bounds.values())


def _pythons(downloads: Sequence[Download], requires_python: str) -> tuple[Version | None, Version | None]:
    """What both the wheels' tags and the metadata allow."""
    oldest, newest = python_limits(requires_python)
    lower = [download.pythons[0] for download in downloads]
    upper = [download.pythons[1] for download in downloads]
    if None not in lower:
        oldest = max(min(filter(None, lower)), oldest or ())
    if None not in upper:
        newest = min(max(filter(None, upper)), newest or (4,))
    return oldest, newest


def read_metadata(download: Download) -> Metadata:
    read = _read_wheel_metadata if download.is_wheel else _read_source_metadata
    with reporting_damage(download):
        return Metadata(*remembered("metadata", download.sha256, lambda: read(download)))


def _read_wheel_metadata(download: Download) -> Metadata:
    served_apart = read_if_present(f"{download.url}.metadata")
    if served_apart and served_apart.startswith(b"Metadata-Version"):
        return _parse(served_apart)
    with open_wheel(download) as wheel:
        for path in wheel.paths():
            if path.endswith(".dist-info/METADATA") and path.count("/") == 1:
                return _parse(wheel.open(path).read(MAX_METADATA_SIZE))
        raise ValueError("it has no METADATA")


def _read_source_metadata(download: Download) -> Metadata:
    """Nothing in the archive is run, so dependencies that only its build computes are not seen."""
    declared = Metadata("", [])
    from_egg: list[str] = []
    for name, content in source_files(download):
        path = PurePosixPath(name)
        if path.name == "PKG-INFO" and len(path.parts) == 2:
            declared = _parse(content.read(MAX_METADATA_SIZE))
            if declared.requirements:
                return declared
        elif path.match("*.egg-info/requires.txt"):
            from_egg = _parse_egg_requirements(content)
    return declared._replace(requirements=from_egg)


def _parse(text: bytes) -> Metadata:
    fields, _ = parse_email(text.partition(b"\n\n")[0])
    return Metadata(fields.get("requires_python", ""), fields.get("requires_dist", []))


def _parse_egg_requirements(file: IO[bytes]) -> list[str]:
    """Older setuptools lists requirements under headings of the form [extra:marker]."""
    lines = []
    conditions: list[str] = []
    for line in file.read(MAX_METADATA_SIZE).decode(errors="replace").splitlines():
        if line.startswith("["):
            extra, _, marker = line.strip("[]").partition(":")
            conditions = [f"({marker})"] if marker else []
            if extra:
                conditions.append(f'extra == "{extra}"')
        elif line:
            lines.append(f"{line} ; {' and '.join(conditions)}" if conditions else line)
    return lines
