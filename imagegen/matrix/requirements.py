"""What a cell asks pip for: its `pip`, its requirements files, and the dependencies of a `pip` source."""

import posixpath
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from imagegen.catalog.catalog import Catalog
from imagegen.catalog.frameworks import Wheel
from imagegen.files.text import read_text
from imagegen.matrix.manifests import dependencies_of
from imagegen.matrix.model import inside
from imagegen.matrix.records import Settings
from imagegen.model.errors import BadInput
from imagegen.model.origin import Gap, Origin
from imagegen.model.pin import Pin
from imagegen.model.requirement import Requirement
from imagegen.model.versions import Version, dotted

if TYPE_CHECKING:
    from imagegen.read.projects.install_list import InstallList

_INCLUDE = re.compile(r"\s*(?:-[rc]|--requirement|--constraint)[ =]?\s*([^\s#]+)")
_IN_MATRIX = Origin("the matrix")
_INDEX_OPTIONS = ("-i", "--index-url", "--extra-index-url", "-f", "--find-links", "--trusted-host")
_OWN_SOURCE = re.compile(r"^[^#\n]*(?:--hash|://(?!download\.pytorch\.org/))", re.MULTILINE)


class Demands(NamedTuple):
    requirements: tuple[Requirement, ...] = ()
    constraints: tuple[Requirement, ...] = ()
    index_url: str | None = None
    extra_index_urls: tuple[str, ...] = ()
    gaps: tuple[Gap, ...] = ()
    # The requirements files, and those that they include.
    files: tuple[str, ...] = ()
    of_projects: tuple[str, ...] = ()
    # It names a hash, a URL or an index of its own, so nothing may be installed ahead of it from elsewhere.
    names_sources: bool = False
    uses_git: bool = False
    # The makers' indexes of pins such as paddlepaddle-gpu==3.2.1+cu126, where nothing names one.
    missing_indexes: tuple[str, ...] = ()


def read_demands(settings: Settings, python: Version | None, root: Path, catalog: Catalog) -> Demands:
    texts = requirement_texts(settings.requirements, root)
    of_projects = [line for line in _of_projects(settings, root) if line not in settings.pip]
    lines = [*settings.pip, *of_projects]
    if not texts and not lines:
        return Demands(index_url=settings.index_url)
    listed = _read(lines, settings, python, root, catalog)
    # Those of the matrix itself are placed at its `pip` line later.
    requirements = [
        each._replace(origin=None) if each.origin == _IN_MATRIX else each for each in listed.requirements
    ]
    every_text = ["\n".join(lines), *texts.values()]
    has_own_index = settings.index_url or settings.framework_index_url
    missing = () if has_own_index else filter(None, map(listed.missing_index, listed.requirements))
    return Demands(
        tuple(requirements),
        tuple(listed.constraints),
        listed.index_url or settings.index_url,
        tuple(listed.extra_index_urls),
        tuple(
            gap._replace(origin=None) if gap.origin == _IN_MATRIX else gap for gap in listed.omissions.gaps
        ),
        files=tuple(texts),
        of_projects=tuple(of_projects),
        names_sources=any(map(_OWN_SOURCE.search, every_text)),
        uses_git=any(map(mentions_git, every_text)),
        missing_indexes=tuple(missing),
    )


def _read(
    lines: Sequence[str], settings: Settings, python: Version | None, root: Path, catalog: Catalog
) -> "InstallList":
    from imagegen.read.machine.disk import Disk
    from imagegen.read.machine.files import absolute
    from imagegen.read.projects.conflicts import double_pin, find_conflict
    from imagegen.read.projects.install_list import InstallList
    from imagegen.read.projects.requirements import RequirementsReader

    disk = Disk(root / "matrix.yaml")
    listed = InstallList(disk, settings.platform, python, catalog)
    for line in lines:
        listed.add(line, _IN_MATRIX)
    reader = RequirementsReader(listed, {}, disk.folder)
    for name in settings.requirements:
        reader.add_file(absolute(name, disk.folder), _IN_MATRIX)
    for text, origin in listed.invalid:
        raise BadInput(f"{origin}: {text[:80]!r} is not a requirement that pip takes.")
    for local in listed.local_paths:
        raise BadInput(
            f"{local.origin} installs a local path. List that project under `source`, with `build: pip`."
        )
    for source in listed.remote_sources:
        if listed.is_gpu_package(source.name):
            listed.add_unknown_release(source.name, "is built from a repository", source.origin)
    lines_with_bounds = [each for each in listed.requirements if each.versions]
    if conflict := double_pin(lines_with_bounds) or find_conflict(lines_with_bounds, listed, python):
        listed.omissions.fault(*conflict, is_sure=False)
    return listed


def mentions_git(text: str) -> bool:
    """As a requirements file, an environment file or a lock writes a repository."""
    return bool(re.search(r'^[^#\n]*(git\+\w+://|\bgit = "|type = "git")', text, re.MULTILINE))


def _of_projects(settings: Settings, root: Path) -> list[str]:
    lines = []
    for source in settings.sources:
        if source.build == "pip":
            lines += dependencies_of(root / source.path, source.extras)
    return lines


def package_inputs(frameworks: Sequence[Pin], toolkit: Version, settings: Settings, root: Path) -> str:
    """Everything that decides what pip installs. Empty where that is nothing, or another tool locks it."""
    if settings.environment_source or settings.dockerfile:
        return ""
    lines = [
        *map(str, frameworks),
        *settings.pip,
        *_of_projects(settings, root),
        *_file_lines(settings, root),
    ]
    if not lines:
        return ""
    system = (settings.platform, settings.os, settings.python, dotted(toolkit[:2]))
    return repr((sorted(set(lines)), system, settings.index_url, settings.framework_index_url))


def index_options(settings: Settings, wheels: Sequence[Wheel], root: Path) -> tuple[str, ...]:
    """As they were typed, so that a ${TOKEN} is filled in by pip and stays out of the lock."""
    lines = [*(word for wheel in wheels for word in wheel.also), *_file_lines(settings, root)]
    return tuple(dict.fromkeys(line for line in lines if line.startswith(_INDEX_OPTIONS)))


def _file_lines(settings: Settings, root: Path) -> list[str]:
    lines = []
    for text in requirement_texts(settings.requirements, root).values():
        for line in text.split("\n"):
            lines.append(" ".join(re.split(r"(?:^|\s)#", line, maxsplit=1)[0].split()))
    return [line for line in lines if line]


def requirement_texts(names: Sequence[str], root: Path) -> dict[str, str]:
    """The text of each file, and of the files that these include. The build copies them all."""
    texts: dict[str, str] = {}
    pending = list(names)
    while pending:
        name = pending.pop(0)
        if name in texts:
            continue
        texts[name] = read_text(inside(root, name))
        for line in texts[name].split("\n"):
            included = _INCLUDE.match(line)
            if included and re.fullmatch(r"\w[\w.+@/-]*|\.[\w.+@/-]+", included[1]):
                pending.append(posixpath.normpath(posixpath.join(posixpath.dirname(name), included[1])))
    return texts
