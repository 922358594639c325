"""A package's builds as they are stored: one line a release, holding what changed since the line before."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache

from imagegen.catalog.package_dependencies import KEY, StoredDependencies, format_dependencies
from imagegen.model.build import Build, CudaChoice, Library
from imagegen.model.findings import Json
from imagegen.model.targets import Targets, parse_targets, spell
from imagegen.model.versions import Version, dotted, parse_release, parse_version

PLATFORMS = ("amd64", "arm64")

_UNKNOWN = "?"
_ABIS = {"cxx11": True, "pre-cxx11": False}


def read_builds(name: str, platform: str, stored: Json) -> Iterator[Build]:
    """Oldest first. `stored` maps platforms to releases; where they agree, one key names both."""
    for platforms, releases in stored.items():
        if platform not in platforms.split():
            continue
        record: Json = {}
        build = Build(name, "", platform=platform)
        for version, changes in releases.items():
            record.update(changes)
            build = (
                from_record(name, version, platform, record) if changes else build._replace(version=version)
            )
            yield build


def from_record(name: str, version: str, platform: str, record: Json) -> Build:
    oldest_python, _, newest_python = record.get("python", "").partition("-")
    targets = _parse_targets(record.get("targets", ""))
    dependencies = StoredDependencies({key: text for key, text in record.items() if key.startswith(KEY)})
    return Build(
        name,
        version,
        platform=platform,
        evidence=record.get("evidence") or "measured",
        cuda=_parse_optional(record.get("cuda", "")),
        targets=targets,
        oldest_python=_parse_optional(oldest_python),
        newest_python=_parse_optional(newest_python),
        glibc=_parse_optional(record.get("glibc", "")),
        source_only=bool(record.get("source_only")),
        yanked=bool(record.get("yanked")),
        dependencies=dependencies,
        numpy_limit=record.get("numpy", ""),
        requires=parse_libraries(
            record.get("needs", ""), record.get("may_need", ""), record.get("finds", "")
        ),
        provides=tuple(record.get("provides", "").split()),
        unverified=("targets",) if targets is None else (),
        ptx_isa=_parse_optional(record.get("ptx_isa", "")),
        driver_api=_parse_optional(record.get("driver_api", "")),
        imports_torch=bool(record.get("imports_torch")),
        cxx11_abi=_ABIS.get(record.get("abi", "")),
        cuda_choices=_parse_choices(record.get("cuda_choices", "")),
    )


def _parse_optional(text: str) -> Version | None:
    return parse_version(text) if text else None


def _parse_targets(text: str) -> Targets | None:
    if text == _UNKNOWN:
        return None
    return parse_targets(text) if text else ()


@cache
def _parse_choices(text: str) -> tuple[CudaChoice, ...]:
    """Words of the form CUDA:TARGETS."""
    pairs = (word.split(":") for word in text.split())
    return tuple(CudaChoice(parse_version(cuda), parse_targets(targets)) for cuda, targets in pairs)


@cache
def parse_libraries(needs: str, may_need: str, finds: str) -> tuple[Library, ...]:
    needed, found = needs.split(), finds.split()
    return tuple(
        Library(soname, soname not in needed, soname in found) for soname in needed + may_need.split()
    )


def to_record(build: Build) -> Json:
    pythons = [dotted(limit or ()) for limit in (build.oldest_python, build.newest_python)]
    record: Json = {
        "evidence": "" if build.evidence == "measured" else build.evidence,
        "python": "-".join(pythons) if any(pythons) else "",
        "glibc": dotted(build.glibc or ()),
        "source_only": build.source_only,
        "yanked": build.yanked,
        "numpy": build.numpy_limit,
        "cuda": dotted(build.cuda or ()),
        "targets": _UNKNOWN if build.targets is None else " ".join(map(str, build.targets)),
        "needs": " ".join(library.soname for library in build.requires if not library.optional),
        "may_need": " ".join(library.soname for library in build.requires if library.optional),
        "finds": " ".join(library.soname for library in build.requires if library.found_in_wheels),
        "provides": " ".join(build.provides),
        "ptx_isa": dotted(build.ptx_isa or ()),
        "driver_api": dotted(build.driver_api or ()),
        "imports_torch": build.imports_torch,
        "abi": next((name for name, is_cxx11 in _ABIS.items() if is_cxx11 is build.cxx11_abi), ""),
        "cuda_choices": " ".join(f"{dotted(cuda)}:{spell(targets)}" for cuda, targets in build.cuda_choices),
    }
    record |= format_dependencies(build.dependencies)
    return {key: value for key, value in record.items() if value}


def format_builds(builds: Mapping[str, Sequence[Build]]) -> str:
    """The text of a package's file, from its builds for each platform."""
    platforms_by_lines: dict[str, list[str]] = {}
    for platform, own in builds.items():
        if own:
            platforms_by_lines.setdefault(",\n".join(_lines(own)), []).append(platform)
    blocks = [f'"{" ".join(platforms)}": {{\n{lines}\n}}' for lines, platforms in platforms_by_lines.items()]
    return "{\n" + ",\n".join(blocks) + "\n}\n"


def _lines(builds: Iterable[Build]) -> Iterator[str]:
    before: Json = {}
    for build in sorted(builds, key=lambda each: parse_release(each.version)):
        record = to_record(build)
        changes = {key: value for key, value in record.items() if before.get(key) != value}
        cleared = {key: False if value is True else "" for key, value in before.items() if key not in record}
        yield f"{json.dumps(build.version)}:{json.dumps(changes | cleared, separators=(',', ':'))}"
        before = record
