"""Packages that PyPI has only as source, or not at all: their makers' wheels, and how they compile.

The data is in data/packages/extensions.json. Each page of wheels is for one torch and one CUDA.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from imagegen.catalog.catalog import Catalog
from imagegen.catalog.libraries import in_force, library_of
from imagegen.catalog.package_records import from_record
from imagegen.model.build import Build
from imagegen.model.findings import Json
from imagegen.model.versions import Version, dotted, parse_cuda, parse_release, release_matches

_TORCH_IN_URL = re.compile(r"torch-?([0-9]\.[0-9]{1,2})")
_CUDA_IN_URL = re.compile(r"(cu[0-9]{2,3}|cpu)\b")


class Wheels(NamedTuple):
    """Some releases, and the pages that have them."""

    # A range of PyPI's releases, or a list where the catalog has none.
    releases: str
    torch: str = ""
    cuda: str = ""
    python: str = ""
    # From each CUDA on, the SMs of its wheels, where they differ from the package's.
    targets: Mapping[str, str] = {}


class Extension(NamedTuple):
    source: str
    # A part of its pages' addresses. Any one will do.
    hosts: Sequence[str] = ()
    # For each series of torch, the CUDAs that have a page. The series is empty where torch plays no part.
    pages: Mapping[str, str] = {}
    wheels: Sequence[Wheels] = ()
    # From each CUDA on, the SMs of its wheels. Empty where its makers do not say.
    targets: Mapping[str, str] = {}
    # The libraries that its wheels take from the system, without their numbers.
    needs: str = ""
    # The releases that compile while they are installed.
    compiles: str | None = None
    # The releases whose setup.py needs a torch that is installed already.
    imports_torch: str | None = None
    # With no GPU in sight, it leaves its kernels out unless this variable is 1.
    switch: str | None = None
    # A variable that has it install with no compiler.
    skipped_by: str | None = None
    # The name of its repository, where that is another.
    repository: str | None = None

    def is_on(self, url: str) -> bool:
        return any(host in url.lower() for host in self.hosts)

    def variant_on(self, url: str) -> str | None:
        """None for a page that is not on record."""
        torch, cuda = _TORCH_IN_URL.search(url), _CUDA_IN_URL.search(url)
        series = torch[1] if torch else ""
        if not cuda or series not in self.pages or cuda[1] not in self.pages[series].split():
            return None
        return _variant(series, cuda[1])


def _variant(torch_series: str, cuda: str) -> str:
    """As in the local versions of PyG's wheels: pt21cu121."""
    return f"pt{torch_series.replace('.', '')}{cuda}" if torch_series else cuda


@cache
def extensions(catalog: Catalog) -> dict[str, Extension]:
    """A key may name several packages, and a later entry adds to an earlier one."""
    records: dict[str, Json] = {}
    for names, record in catalog.section("packages/extensions").items():
        for name in names.split():
            records[name] = records.get(name, {}) | record
    found = {}
    for name, record in records.items():
        wheels = [Wheels(**each) for each in record.get("wheels", ())]
        found[name] = Extension(**{**record, "wheels": wheels})
    return found


@cache
def prebuilt(name: str, platform: str, catalog: Catalog) -> tuple[Build, ...]:
    """The wheels on its makers' pages, newest first. None of them is for arm64."""
    extension = extensions(catalog).get(name)
    if not extension or platform != "amd64":
        return ()
    on_pypi = [build.version for build in catalog.packages.builds(name, platform)]
    builds = []
    for wheels in extension.wheels:
        releases = wheels.releases.split()
        if on_pypi:
            releases = [version for version in on_pypi if release_matches(version, wheels.releases)]
        for variant, record in _records(extension, wheels, catalog):
            for version in releases:
                build = from_record(name, version, platform, record)
                # The makers' build scripts were read, and not the pages themselves.
                build = build._replace(unverified=(*build.unverified, "published"))
                builds.append(build._replace(variant=variant, on_pypi=False, cpu_only=not build.cuda))
    return tuple(sorted(builds, key=lambda build: parse_release(build.version), reverse=True))


def _records(extension: Extension, wheels: Wheels, catalog: Catalog) -> Iterator[tuple[str, Json]]:
    """For each page that has these wheels, its variant and a record as in a measured file."""
    for series, names in extension.pages.items():
        if series and not release_matches(series, wheels.torch):
            continue
        for name in names.split():
            record: Json = {"evidence": "documented", "python": wheels.python, "imports_torch": bool(series)}
            if name != "cpu":
                cuda = parse_cuda(name)
                if not release_matches(dotted(cuda), wheels.cuda):
                    continue
                record["cuda"] = dotted(cuda)
                record["targets"] = in_force(wheels.targets or extension.targets, cuda) or "?"
                record["needs"] = " ".join(needed_sonames(extension, cuda, catalog))
            yield _variant(series, name), record


def needed_sonames(extension: Extension, cuda: Version, catalog: Catalog) -> list[str]:
    libraries = (library_of(name, catalog) for name in extension.needs.split())
    return list(filter(None, (library.soname_in(cuda) for library in libraries if library)))
