"""What a package's binaries cannot show, kept by hand in data/packages/notes.json."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import cache
from typing import Literal

from imagegen.catalog.package_dependencies import parse_dependencies
from imagegen.catalog.storage import read_section
from imagegen.model.build import Build, Library
from imagegen.model.findings import Json
from imagegen.model.package import Package
from imagegen.model.targets import parse_targets
from imagegen.model.versions import parse_version, release_matches

# An optional file serves one feature, or only some GPUs. Of the one-of files, one is chosen at run time.
FileRole = Literal["main", "optional", "one-of"]
# Notes with these keys are looked up where they are needed, and change no build by themselves.
_LOOKED_UP = {
    "files",
    "cuda_stated_in",
    "brings",
    "pins_cudnn",
    "follows_torch",
    "old_setup",
    "old_metadata",
    "deleted",
}


@cache
def _notes_by_package() -> dict[str, list[Json]]:
    notes: dict[str, list[Json]] = {}
    for names, own in read_section("packages/notes").items():
        for name in names.split():
            notes.setdefault(name, []).extend(own)
    return notes


def notes_on(name: str) -> Sequence[Json]:
    return _notes_by_package().get(name, ())


def noted(name: str, key: str, version: str | None = None) -> str:
    """What the first note with a key says, of any release or of one. Empty where there is none."""
    for note in notes_on(name):
        if key in note and (version is None or release_matches(version, note.get("when", ""))):
            return str(note[key])
    return ""


def needs_old_setuptools(package: Package) -> bool:
    is_source = package.build is not None and package.build.source_only
    return is_source and bool(noted(package.name, "old_setup", package.version))


def file_role(name: str, path: str) -> FileRole:
    """By the first note whose pattern matches the end of the path."""
    for note in notes_on(name):
        if any(fnmatchcase(f"/{path}", f"*/{pattern}") for pattern in note.get("files", "").split()):
            role: FileRole = note["role"]
            return role
    return "main"


def with_notes(build: Build) -> Build:
    for note in _notes_on_builds(build.name):
        if not build.cpu_only and release_matches(build.version, note.get("when", "")):
            build = _with_note(build, note)
    return build


@cache
def _notes_on_builds(name: str) -> list[Json]:
    """What a build finds comes last, so that it covers the libraries that other notes add."""
    notes = [note for note in notes_on(name) if not note.keys() & _LOOKED_UP]
    return sorted(notes, key=lambda note: "finds" in note and "opens" not in note)


def _with_note(build: Build, note: Json) -> Build:
    if note.get("has_cpu_builds") and build.targets == ():
        return build._replace(cpu_only=True, cuda=None, requires=())
    if note.get("imports_torch"):
        build = build._replace(imports_torch=True)
    if "compiles_up_to_python" in note:
        build = build._replace(newest_python=parse_version(note["compiles_up_to_python"]))
    if "targets" in note and not build.targets:
        targets = parse_targets(note["targets"]) if note["targets"] else ()
        build = build._replace(targets=targets, evidence="documented", unverified=())
    if "depends" in note:
        added = parse_dependencies(note["depends"].format(version=build.version))
        named = {dependency.requirement.name for dependency in added}
        kept = (each for each in build.dependencies if each.extra or each.requirement.name not in named)
        build = build._replace(dependencies=(*kept, *added))
    if "provides" in note:
        build = build._replace(provides=tuple(dict.fromkeys([*build.provides, *note["provides"].split()])))
    if build.source_only and note.keys() & {"depends", "provides"}:
        build = build._replace(evidence="documented")
    if note.keys() & {"opens", "may_open", "finds"}:
        build = build._replace(requires=_noted_libraries(build.requires, *_library_keys(note)))
    return build


def _library_keys(note: Json) -> tuple[str, str, str]:
    return note.get("opens", ""), note.get("may_open", ""), note.get("finds", "")


@cache
def _noted_libraries(
    known: tuple[Library, ...], opens: str, may_open: str, finds: str
) -> tuple[Library, ...]:
    """`finds` lists the beginnings of sonames, so "lib" is all of them."""
    libraries = {library.soname: library for library in known}
    for soname in may_open.split():
        libraries[soname] = libraries.get(soname, Library(soname))._replace(optional=True)
    for soname in opens.split():
        libraries[soname] = libraries.get(soname, Library(soname))._replace(optional=False)
    found = tuple(finds.split())
    return tuple(
        library._replace(found_in_wheels=library.found_in_wheels or soname.startswith(found))
        for soname, library in libraries.items()
    )
