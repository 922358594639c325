"""Which part of a repository an install takes, and at which revision."""

import posixpath
import re
from collections.abc import Collection
from typing import NamedTuple

from imagegen.model.requirement import Requirement
from imagegen.read.indexes import makers_index
from imagegen.read.machine.files import Unread, absolute, folders_above
from imagegen.read.machine.machine import Machine
from imagegen.read.projects.install_list import InstallList, RemoteSource

_IN_URL = re.compile(r"(?<=[\w./])@([^:@]*)$|/archive/(?:refs/(?:tags|heads)/)?(.+)\.(?:zip|tar\.gz)$")
_TAG = re.compile(r"v?([0-9]{1,4}(?:\.[0-9]{1,4}){1,3}(?:\.post[0-9]{1,2})?)")
_BUILD_FILES = ("setup.py", "pyproject.toml", "requirements.txt")


class Checkout(NamedTuple):
    # A branch, a tag or a commit. Empty for the default branch.
    revision: str
    # Empty for the top of the repository.
    subfolder: str

    @property
    def release(self) -> str | None:
        tag = _TAG.fullmatch(self.revision)
        return tag[1] if tag else None

    @property
    def is_newest(self) -> bool:
        return self.revision in ("", "main", "master")


def checkout_of(source: RemoteSource, machine: Machine) -> Checkout | None:
    """None where a step may have changed the source."""
    if source.folder:
        return _clone_at(source.folder, machine)
    if "://" not in source.url:
        return None
    address, _, fragment = source.url.partition("#")
    named = _IN_URL.search(address)
    subfolder = re.search(r"subdirectory=([^&]*)", fragment)
    revision = source.revision or (named[1] or named[2] or "" if named else "")
    return Checkout(revision, subfolder[1].strip("/") if subfolder else "")


def _clone_at(folder: str, machine: Machine) -> Checkout | None:
    files = machine.files
    clone = files.find(folder)
    if not isinstance(clone, Unread) or clone.url not in machine.revisions:
        return None
    if any(files.find(absolute(name, folder)) != clone for name in _BUILD_FILES):
        return None
    top = [each for each in folders_above(folder) if files.find(each) == clone][-1]
    subfolder = "" if top == folder else posixpath.relpath(folder, top)
    return Checkout(machine.revisions[clone.url], subfolder)


def take_tags_for_releases(machine: Machine, listed: InstallList, left_out: Collection[str]) -> None:
    """Only where the release holds no kernels that its makers compiled: those would be others."""
    if listed.no_index or makers_index(listed.index_url):
        return
    for source in list(listed.remote_sources):
        checkout = checkout_of(source, machine)
        release = checkout.release if checkout and not checkout.subfolder else None
        if release and source.name not in left_out and _is_the_same_from_source(source.name, release, listed):
            listed.remote_sources.remove(source)
            pin = Requirement(source.name, f"=={release}", source.extras, origin=source.origin)
            listed.requirements.append(pin)
            what = f"The source of {source.name} was not read. Its tag was taken for release {release}."
            listed.omissions.note(what, "If it is a fork that differs, check the built image.", source.origin)


def _is_the_same_from_source(name: str, release: str, listed: InstallList) -> bool:
    builds = listed.catalog.packages.builds(name, listed.platform)
    has_makers_kernels = any(not each.source_only and (each.cuda or each.targets != ()) for each in builds)
    return not has_makers_kernels and any(each.version == release for each in builds)
