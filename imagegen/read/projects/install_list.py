"""Everything that one install command is asked for, gathered from its words and its files."""

import posixpath
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import unquote

from imagegen.catalog.catalog import Catalog
from imagegen.model.origin import Origin
from imagegen.model.requirement import Requirement
from imagegen.model.versions import Version
from imagegen.read.indexes import makers_index, on_index
from imagegen.read.machine.files import Tree, absolute
from imagegen.read.machine.unknown import CHECK_THE_IMAGE, UNKNOWN, Omissions, quoted
from imagegen.read.machine.urls import repository_name
from imagegen.read.projects.markers import canonical, marker_holds

SET_THE_VALUE = "Write the value out. If it comes from an ARG with no default, add --build-arg NAME=VALUE."
_LONGEST_REQUIREMENT = 2000
_NAME = r"[A-Za-z0-9][A-Za-z0-9._-]*"
_BOUND = r"[<>!~=]=[0-9]+(?:\.[0-9]+)*|[<>][0-9]+(?:\.[0-9]+)*"
_PLAIN = re.compile(rf"({_NAME})(?:\[([\w,-]+)\])?((?:{_BOUND})(?:,(?:{_BOUND}))*)?")
_LABELLED_RANGE = re.compile(r"([<>]=? ?[0-9][\w.]{0,50})\+[\w.]+")
_NAMED_URL = re.compile(rf"({_NAME})\s*(\[[^\]]*\])?\s*@\s*(\S+)")
# PyPI and its mirrors file each archive under its hash.
_SOURCE_ON_PYPI = re.compile(rf".*/packages/\w\w/\w\w/\w{{60}}/({_NAME})-([0-9][\w.]*)\.tar\.gz")
_OF_CONDAS_BUILD = "/feedstock_root/"
_ARCHIVES = (".whl", ".tar.gz", ".zip")
# Repositories whose package has another name.
_REPOSITORIES = {
    "pytorch": "torch",
    "vision": "torchvision",
    "audio": "torchaudio",
    "flash-attention": "flash-attn",
}
# The same, where other people's repositories have that name too.
_WITH_OWNER = {"state-spaces/mamba": "mamba-ssm", "openai/whisper": "openai-whisper"}


class LocalPath(NamedTuple):
    """A project folder or an archive."""

    path: str
    extras: frozenset[str]
    origin: Origin


class RemoteSource(NamedTuple):
    """A repository or an archive that is built while it is installed."""

    name: str
    url: str
    origin: Origin
    extras: frozenset[str] = frozenset()
    # A branch, a tag or a commit that is named apart from the URL.
    revision: str = ""
    # Where it is installed from, in a clone that an earlier command made.
    folder: str = ""


@dataclass
class InstallList:
    tree: Tree
    platform: str
    python: Version | None
    catalog: Catalog

    requirements: list[Requirement] = field(default_factory=list)
    constraints: list[Requirement] = field(default_factory=list)
    index_url: str | None = None
    extra_index_urls: list[str] = field(default_factory=list)
    # The folders of --find-links.
    wheel_folders: list[LocalPath] = field(default_factory=list)
    no_index: bool = False
    local_paths: list[LocalPath] = field(default_factory=list)
    # Projects that are built, and whose dependencies are already in the list.
    built_folders: list[str] = field(default_factory=list)
    remote_sources: list[RemoteSource] = field(default_factory=list)
    # Those of `NAME @ file://PATH` that are not there.
    absent_paths: list[LocalPath] = field(default_factory=list)
    # A lock names every package, so nothing is added to it.
    is_locked: bool = False
    # Source is sure to be built in an environment of its own.
    is_isolated: bool = False
    # The packages whose build uv's settings let see more than that.
    not_isolated: frozenset[str] = frozenset()
    # The requirements files that were read.
    files: list[str] = field(default_factory=list)
    # pip-compile or uv wrote one of them.
    is_compiled: bool = False
    # The other files whose lines were read just as the installer takes them, such as pyproject.toml.
    manifests: set[str] = field(default_factory=set)
    # uv is told to pass over what some lines or packages ask for.
    has_overrides: bool = False
    # The requirements that a wheel's path or URL gave.
    from_wheels: list[Requirement] = field(default_factory=list)
    # The names of the wheels that must be installed, unlike those that a folder only offers.
    wheel_files: list[tuple[str, Origin]] = field(default_factory=list)
    # What follows requirements on their lines, such as --config-settings.
    build_options: list[str] = field(default_factory=list)
    # Lines that pip would refuse.
    invalid: list[tuple[str, Origin]] = field(default_factory=list)
    omissions: Omissions = field(default_factory=Omissions)

    def applies(self, marker: str, extras: Collection[str] = ()) -> bool:
        return marker_holds(marker, self.platform, self.python, extras)

    def is_gpu_package(self, name: str) -> bool:
        return self.catalog.packages.is_gpu_package(name)

    def may_be_a_freeze(self, is_building: bool) -> bool:
        """That tells of what is installed already, and nobody may mean to install it again."""
        is_meant_for_an_install = is_building or self.is_compiled
        return not is_meant_for_an_install and all(each.exact_version for each in self.requirements)

    def add(self, text: str, origin: Origin, folder: str = "/", extras: Collection[str] = ()) -> None:
        """One requirement, URL or path, as pip takes it. `extras` are those that its marker may test."""
        is_url = "://" in text.partition(";")[0]
        text, *marker = re.split(r"\s;|;\s" if is_url else ";", text, maxsplit=1)
        text = text.strip()
        if not text or not self.applies("".join(marker), extras):
            return
        if len(text) > _LONGEST_REQUIREMENT or text.startswith("<"):
            self.invalid.append((text, origin))
        elif UNKNOWN in text:
            self._add_computed(text, origin)
        elif named := _NAMED_URL.fullmatch(text):
            self.add_url(named[3], origin, folder, canonical(named[1]), _extras(named[2] or ""))
        elif is_url and re.search(r"[\s=]", text.partition("://")[0]):
            # A pasted command that only holds an address.
            self.invalid.append((text, origin))
        elif is_url or text.startswith((".", "/", "file:")) or "/" in text or text.endswith(_ARCHIVES):
            location, _, extras_text = text.partition("[") if text.endswith("]") else (text, "", "")
            self.add_url(location, origin, folder, extras=_extras(extras_text))
        elif requirement := parse_requirement(text, origin):
            self.requirements.append(requirement)
        elif requirement := parse_requirement(_LABELLED_RANGE.sub(r"\1", text), origin):
            self.requirements.append(requirement)
            what = f"uv, and pip from 24.1, stop at {quoted(text)}: only == may name a build after a +."
            remedy = f"Write '{requirement}', and choose the build with --index-url."
            self.omissions.fault(what, remedy, origin, is_sure=False)
        else:
            self.invalid.append((text, origin))

    def add_url(
        self, url: str, origin: Origin, folder: str, name: str = "", extras: frozenset[str] = frozenset()
    ) -> None:
        location = unquote(url.partition("#")[0].partition("?")[0])
        if "://" not in url or url.startswith("file:"):
            path = re.sub(r"^file:(//)?", "", location)
            is_absent = (not path.endswith(".whl") or _OF_CONDAS_BUILD in path) and self.tree.find(
                absolute(path, folder)
            ) is None
            if is_absent and name:
                # `pip freeze` writes such a path for every package that conda installed.
                if self.is_gpu_package(name):
                    self.add_unknown_release(name, f"comes from {quoted(url)}, which is not there", origin)
                self.absent_paths.append(LocalPath(absolute(path, folder), extras, origin))
                return
            self.local_paths.append(LocalPath(absolute(path, folder), extras, origin))
        elif wheel := self.wheel_requirement(location, origin):
            self.requirements.append(wheel._replace(extras=extras))
            self.wheel_files.append((posixpath.basename(location), origin))
        elif release := _SOURCE_ON_PYPI.fullmatch(location):
            self.add_release(release[1], release[2], origin)
        else:
            egg = re.search(rf"egg=({_NAME})", url)
            name = name or (canonical(egg[1]) if egg else package_in(location))
            self.remote_sources.append(RemoteSource(name, url, origin, extras))

    def add_release(self, name: str, version: str, origin: Origin, index: str = "") -> None:
        """An entry of a lock or a listing."""
        public, _, local = version.partition("+")
        requirement = Requirement(
            canonical(name), f"=={public}", variant=local.lower() or None, origin=origin
        )
        self.requirements.append(self.from_index(requirement, index))

    def add_unknown_release(self, name: str, why: str, origin: Origin) -> None:
        self.omissions.gap(f"The release of {name} is not known: it {why}.", CHECK_THE_IMAGE, origin)

    def from_index(self, requirement: Requirement, url: str) -> Requirement:
        """An index for one package alone says which build it gets."""
        index = makers_index(url) if url else None
        if not index or requirement.variant:
            return requirement
        builds = self.catalog.packages.builds(requirement.name, "amd64")
        if on_index(builds, index) is None:
            return requirement
        if index.nightly and requirement.origin:
            self.add_unknown_release(requirement.name, "is a nightly build", requirement.origin)
        return requirement._replace(variant=index.variant)

    def lacks_index_for(self, pin: Requirement) -> bool:
        """Whether it is a pin such as torch==2.2.1+cu121, and none of this list's indexes can serve it."""
        if not pin.variant or pin in self.from_wheels or self.wheel_folders or self.is_locked:
            return False
        for url in filter(None, (self.index_url, *self.extra_index_urls)):
            index = makers_index(url)
            is_for_another_build = index is not None and index.variant not in (None, pin.variant)
            is_too_new = index is not None and not index.may_hold(pin.name, pin.exact_version or "0")
            if not is_for_another_build and not is_too_new and "//pypi.org/" not in url:
                return False
        return True

    def missing_index(self, pin: Requirement) -> str | None:
        """The makers' index, where the list lacks it."""
        builds = self.catalog.packages.builds(pin.name, self.platform) if self.lacks_index_for(pin) else ()
        return next((each.index_url for each in builds if each.variant == pin.variant), None)

    def wheel_requirement(self, location: str, origin: Origin) -> Requirement | None:
        """A wheel's name says what is in it."""
        parts = posixpath.basename(location).split("-")
        if not location.endswith(".whl") or len(parts) < 5 or not re.fullmatch(r"[0-9][\w.+!]*", parts[1]):
            return None
        public, _, local = parts[1].partition("+")
        requirement = Requirement(
            canonical(parts[0]), f"=={public}", variant=local.lower() or None, origin=origin
        )
        self.from_wheels.append(requirement)
        return self.from_index(requirement, posixpath.dirname(location) if "://" in location else "")

    def _add_computed(self, text: str, origin: Origin) -> None:
        what = f"{quoted(text)} is worked out during the build."
        if text == UNKNOWN:
            what = "What is installed here comes from a command whose output was not worked out."
        name = re.match(rf"({_NAME})[\[=<>~!@ ]", text)
        wheel = re.search(r"/(\w+)-[^/]*\.whl$", text)
        if known := name or wheel:
            if self.is_gpu_package(canonical(known[1])):
                self.omissions.gap(what, SET_THE_VALUE, origin)
        elif text.startswith("git+"):
            self.omissions.doubt(what, SET_THE_VALUE, origin)
        else:
            self.omissions.gap(what, SET_THE_VALUE, origin)


def repository_in(url: str) -> str:
    """`owner/name`, spelt as a package's name is, and without any revision."""
    return canonical(repository_name(re.sub(r"(?<=[\w.])@[^:]*$|/archive/.*", "", url)))


def package_in(url: str) -> str:
    """The package that a repository is likely to hold."""
    repository = repository_in(url)
    name = repository.rpartition("/")[2]
    return _WITH_OWNER.get(repository) or _REPOSITORIES.get(name, name)


def parse_requirement(text: str, origin: Origin | None) -> Requirement | None:
    """None for anything but a name with extras and versions."""
    # Most lines are this simple, and importing `packaging` would take a seventh of the whole check.
    if plain := _PLAIN.fullmatch(text):
        bounds = sorted(plain[3].split(",")) if plain[3] else []
        return Requirement(canonical(plain[1]), ",".join(bounds), _extras(plain[2] or ""), origin=origin)
    from packaging import requirements as pep508

    try:
        parsed = pep508.Requirement(text)
    except pep508.InvalidRequirement:
        return None
    bounds, variant = [], None
    for bound in sorted(map(str, parsed.specifier)):
        public, _, local = bound.partition("+")
        bounds.append(public.replace("===", "=="))
        variant = variant or local.lower() or None
    extras = frozenset(map(canonical, parsed.extras))
    return Requirement(canonical(parsed.name), ",".join(bounds), extras, variant, origin)


def _extras(text: str) -> frozenset[str]:
    return frozenset(map(canonical, re.findall(r"[\w.-]+", text)))
