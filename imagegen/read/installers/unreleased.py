"""Installs of code that is newer than any release: a default branch, or a nightly build."""

from imagegen.model.build import Build
from imagegen.model.requirement import Requirement
from imagegen.model.versions import dotted
from imagegen.read.indexes import makers_index, on_index
from imagegen.read.installer import InstallOptions
from imagegen.read.installers.repositories import checkout_of
from imagegen.read.machine.machine import Machine
from imagegen.read.machine.unknown import CHECK_THE_IMAGE
from imagegen.read.projects.install_list import InstallList, RemoteSource, repository_in
from imagegen.read.shell.command import Command

# Anyone else's repository may be a fork that stayed behind.
_MAKERS = ("huggingface", "lightning-ai", "pyannote", "speechbrain", "ultralytics", "unslothai")


def report_branch_for_later_python(command: Command, listed: InstallList) -> None:
    """A default branch asks for at least the Python that the newest release does."""
    if not listed.python or "--ignore-requires-python" in command.arguments:
        return
    for source in listed.remote_sources:
        checkout = checkout_of(source, command.machine)
        is_makers = any(f"github.com/{each}/" in source.url.lower() for each in _MAKERS)
        if not is_makers or not checkout or not checkout.is_newest or listed.is_locked:
            continue
        for newest in listed.catalog.packages.builds(source.name, listed.platform)[:1]:
            if newest.oldest_python and listed.python < newest.oldest_python:
                what = (
                    f"{source.name} needs Python {dotted(newest.oldest_python)} or later by now, so its "
                    f"default branch does not install on {dotted(listed.python)}."
                )
                remedy = "Use a later Python, or a release from PyPI."
                listed.omissions.fault(what, remedy, source.origin, is_sure=False)


def take_branches_for_newest_releases(machine: Machine, listed: InstallList) -> None:
    """What such a branch depends on decides the GPU code, and seldom differs from its last release."""
    if listed.is_locked or listed.no_index or makers_index(listed.index_url):
        return
    for source in list(listed.remote_sources):
        newest = _newest_release(source, machine, listed)
        if not newest or (listed.python and not newest.installs_on(listed.python)):
            continue
        listed.remote_sources.remove(source)
        wish = Requirement(newest.name, f">={newest.version}", source.extras, origin=source.origin)
        listed.requirements.append(wish)
        machine.from_source[newest.name] = source.url
        what = f"The source of {newest.name} was not read. Its default branch was taken for {newest.version}."
        listed.omissions.note(what, CHECK_THE_IMAGE, source.origin)


def _newest_release(source: RemoteSource, machine: Machine, listed: InstallList) -> Build | None:
    packages = machine.catalog.section("notes/default_branches")["repositories"]
    name = packages.get(repository_in(source.url))
    checkout = checkout_of(source, machine)
    if not name or not checkout or not checkout.is_newest or checkout.subfolder:
        return None
    return next(iter(machine.catalog.packages.builds(name, listed.platform)), None)


def leave_out_nightlies(command: Command, listed: InstallList, options: InstallOptions) -> None:
    """For an index such as wheels.vllm.ai/nightly. pip takes from it only with --pre."""
    if not options.first_index and "--pre" not in command.arguments:
        return
    urls = [url for url in (listed.index_url, *listed.extra_index_urls) if url and "nightly" in url]
    for each in list(listed.requirements):
        is_from_there = not each.exact_version and any(_serves(url, each.name, listed) for url in urls)
        if is_from_there and each.origin and listed.is_gpu_package(each.name):
            listed.requirements.remove(each)
            listed.add_unknown_release(each.name, "is the nightly build of the day", each.origin)


def _serves(url: str, name: str, listed: InstallList) -> bool:
    if index := makers_index(url):
        return on_index(listed.catalog.packages.builds(name, "amd64"), index) is not None
    return name in url
