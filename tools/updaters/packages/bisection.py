"""Read binaries only at the releases where something changes."""

from collections.abc import Callable, Mapping, Sequence
from itertools import groupby

from imagegen.model.build import Build

Measure = Callable[[Build], Build]


def with_binary_facts(build: Build, source: Build) -> Build:
    """A build with what another's binaries showed."""
    return build._replace(
        evidence=source.evidence,
        cuda=build.cuda or source.cuda,
        targets=source.targets,
        requires=source.requires,
        unverified=source.unverified,
        ptx_isa=source.ptx_isa,
        driver_api=source.driver_api,
        imports_torch=source.imports_torch,
        cxx11_abi=source.cxx11_abi,
        cuda_choices=source.cuda_choices,
    )


def _agree(first: Build, last: Build) -> bool:
    return first.cuda == last.cuda and with_binary_facts(first, last) == first


def _outward_signs(build: Build) -> object:
    """What shows without reading binaries. Nothing is inferred across a change in it."""
    torch = [each.requirement for each in build.dependencies if each.requirement.name == "torch"]
    torch_series = [(each.exact_version or "").split(".")[:2] for each in torch]
    major = build.version.partition(".")[0]
    return major, build.cuda, build.provides, torch_series


def of_like_size(builds: Sequence[Build], sizes: Mapping[str, int]) -> list[list[Build]]:
    """A wheel that doubles or halves has gained or lost code, as tensorflow 1.15.0 alone did its kernels."""
    runs: list[list[Build]] = []
    before = 0
    for build in builds:
        size = sizes[build.version]
        if not runs or not before / 2 < size < before * 2:
            runs.append([])
        runs[-1].append(build)
        before = size
    return runs


def settle(builds: Sequence[Build], measure: Measure) -> list[Build]:
    """Oldest first. Each build ends up measured, or inferred from two measured neighbours that agree."""
    settled = []
    for _, alike in groupby(builds, _outward_signs):
        run = list(alike)
        settled.append(measure(run[0]))
        if len(run) > 1:
            last = measure(run[-1])
            settled += [*_between(settled[-1], run[1:-1], last, measure), last]
    return settled


def _between(first: Build, builds: Sequence[Build], last: Build, measure: Measure) -> list[Build]:
    if not builds or _agree(first, last):
        return [with_binary_facts(build, first)._replace(evidence="inferred") for build in builds]
    half = len(builds) // 2
    middle = measure(builds[half])
    before = _between(first, builds[:half], middle, measure)
    return [*before, middle, *_between(middle, builds[half + 1 :], last, measure)]
