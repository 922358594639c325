"""Releases that let pip take a later release of another package, with which they cannot be imported."""

from collections.abc import Collection, Iterator

from imagegen.catalog.broken_imports import broken_by_unlisted, broken_imports
from imagegen.catalog.brought import UNREAD, may_bring
from imagegen.catalog.environment import is_within
from imagegen.catalog.pythons import installs_on
from imagegen.model.findings import Json
from imagegen.model.package import BASE_IMAGE, Package
from imagegen.model.requirement import Requirement
from imagegen.model.stack import Stack
from imagegen.model.steps import RiskyStep
from imagegen.model.versions import (
    FIRST_PYTHON_WITHOUT_SETUPTOOLS,
    USUAL_PYTHON,
    Version,
    bounds_overlap,
    dotted,
    parse_version,
    release_matches,
)
from imagegen.read.machine.environments import Environment
from imagegen.read.machine.machine import Machine
from imagegen.read.machine.releases import Releases

_NOTES = "notes/outgrown"
_WITHOUT_PKG_RESOURCES = ">=82"
_FIRST_PYTHON_OF_SETUPTOOLS_82 = (3, 9)
_FIRST_PYTHON_OF_PROTOBUF_4 = (3, 7)


def protobuf_faults(machine: Machine, stack: Stack) -> Iterator[RiskyStep]:
    """Only a warning, since a package that the catalog lacks may set the bound."""
    has_own_way = "PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION" in machine.variable_origins
    may_be_there = machine.base_is_unknown or machine.base_has_tensorflow or machine.omissions.matter
    if "protobuf" in machine.asked_for or has_own_way or may_be_there or machine.condas_libraries:
        return
    for package in stack.packages:
        if package.name not in ("tensorflow", "tensorflow-gpu") or not package.build:
            continue
        python = package.python or package.build.newest_python or _FIRST_PYTHON_OF_PROTOBUF_4
        releases = machine.catalog.section(_NOTES)["protobuf"]["tensorflows"]
        has_no_bound = any(release_matches(package.version, each) for each in releases)
        if not has_no_bound or _tensorboard_sets_the_bound(machine, package, python):
            continue
        if python >= _FIRST_PYTHON_OF_PROTOBUF_4 and package.brought_by != BASE_IMAGE:
            what = (
                f"From Python 3.7, {package} gets a protobuf with which it cannot be imported: "
                "Descriptors cannot be created directly."
            )
            yield RiskyStep(what, "Add 'protobuf<3.21'.", package.origin, matters=False)


def _tensorboard_sets_the_bound(machine: Machine, tensorflow: Package, python: Version) -> bool:
    """pip keeps the newest tensorboard that fits. uv keeps the newest protobuf, and takes an older one."""
    installs = [each for environment in machine.environments for each in environment.installs]
    with_tensorflow = [each for each in installs if tensorflow in each.packages_after]
    if not with_tensorflow or not with_tensorflow[0].is_pip or "tensorboard" in machine.asked_for:
        return False
    held = machine.catalog.section(_NOTES)["protobuf"]["held_by_tensorboard"]
    releases = [*held["any"], *held.get(dotted(python[:2]), ())]
    return any(release_matches(tensorflow.version, each) for each in releases)


def pkg_resources_faults(machine: Machine, stack: Stack, environment: Environment) -> Iterator[RiskyStep]:
    python = environment.python or _usual_python(machine, stack)
    if not _may_lack_pkg_resources(machine, environment, python):
        return
    lines = {each.name: each for each in machine.requested}
    record = machine.catalog.section(_NOTES)["pkg_resources"]
    importers = dict(record["packages"])
    for package in environment.packages:
        lines[package.name] = Requirement(package.name, f"=={package.version}", origin=package.origin)
        faults = [] if package.brought_by else broken_imports(package.name, package.version)
        if any(each.beside == "setuptools" for each in faults):
            importers.setdefault(package.name, None)
    for name, mended in importers.items():
        line = lines.get(name)
        if not line or (mended and bounds_overlap(line.versions, f">={mended}")):
            continue
        if not bounds_overlap(line.versions, f">={record['since'].get(name, '0')}"):
            continue
        if bounds_overlap(Releases(machine, stack).bounds_on("setuptools"), _WITHOUT_PKG_RESOURCES):
            what = (
                f"{line} imports pkg_resources, which only a setuptools before 82 has, and none is installed."
            )
            if not environment.python:
                what += " That is so in a venv of Python 3.12 or later."
            remedy = "Add 'setuptools<82'" + (f", or use {name} {mended} or later." if mended else ".")
            yield RiskyStep(what, remedy, line.origin, matters=False)
            return


def _usual_python(machine: Machine, stack: Stack) -> Version | None:
    """For a project that names none, and whose pins all have wheels for it."""
    if not machine.options.is_in_project or "setuptools" in machine.options.mentioned:
        return None
    have_wheels = all(installs_on(each, USUAL_PYTHON) for each in machine.requested)
    return USUAL_PYTHON if have_wheels and Releases(machine, stack).python >= USUAL_PYTHON else None


def _may_lack_pkg_resources(machine: Machine, environment: Environment, python: Version | None) -> bool:
    """apt's pip comes with the system's older setuptools, which a venv does not see."""
    if not python or python < _FIRST_PYTHON_OF_SETUPTOOLS_82 or machine.omissions.has_unread_steps:
        return False
    starts_without = python >= FIRST_PYTHON_WITHOUT_SETUPTOOLS and machine.has_only_what_pip_installs
    sees_apts = not environment.prefix and any("pip" in name for name in machine.system_packages)
    return environment.has_newest_setuptools or (starts_without and not sees_apts)


def pair_faults(machine: Machine, stack: Stack, also_used: Collection[str] = ()) -> Iterator[RiskyStep]:
    """One for each package that is too new. A program uses `also_used`, though no line asks for them."""
    releases = Releases(machine, stack)
    asked = {each.name for each in machine.requested_with_dependencies}
    asked.update(["numpy", *also_used])
    asked |= {"torch"} if stack.package("torch") else set()
    # PyTorch's index may end at the release that suits.
    told = set(machine.from_makers_index)
    for pair in machine.catalog.section(_NOTES)["pairs"]["rows"]:
        name, later, first = pair["package"], pair["beside"], pair["from"]
        if later in told or name not in asked or not _is_imported(pair, asked, releases):
            continue
        if pair.get("is_an_issue") and stack.package(name) and stack.package(later):
            # The rules judge those.
            continue
        old = _release_in(pair, releases, machine)
        if not old:
            continue
        package = stack.package(name)
        if not is_within(package.build.cuda if package and package.build else None, pair.get("cuda")):
            continue
        mend = pair.get("unless")
        if mend and _may_be_installed(mend, machine, apart_from=name):
            continue
        if "held_by" in pair and _may_be_installed(pair["held_by"], machine, apart_from=name):
            continue
        if releases.reaches(later, first, parse_version(pair["python"]), despite=name):
            told.add(later)
            what = (
                f"{old} does not work beside {later} {first} or later, which is installed: {pair['error']}."
            )
            if machine.omissions.doubts:
                what += " Source that was not read may hold it back."
            remedy = f"Add {mend}." if mend else f"Ask for '{later}<{first}'."
            yield RiskyStep(what, remedy, old.origin, matters=False)


def _is_imported(pair: Json, asked: set[str], releases: Releases) -> bool:
    """Whether a line asks for a package that imports the later one, in all releases or in its older ones."""
    if asked & set(pair.get("through", [pair["package"]])):
        return True
    for name, first_without in pair.get("through_before", {}).items():
        if name in asked and not bounds_overlap(releases.bounds_on(name), f">={first_without}"):
            return True
    return False


def _release_in(pair: Json, releases: Releases, machine: Machine) -> Requirement | None:
    """A pair that names no releases holds for all of them."""
    name = pair["package"]
    if not pair["releases"]:
        return next((each for each in machine.requested if each.name == name), None)
    likely = releases.likely(name)
    if not likely and name == "numpy":
        return releases.numpy_held_within(pair["releases"])
    return likely if likely and release_matches(likely.exact_version or "", pair["releases"]) else None


def unseen_dependency_faults(machine: Machine, stack: Stack) -> Iterator[RiskyStep]:
    """For a dependency that the stack does not list. The rules judge the others."""
    releases = Releases(machine, stack)
    for package, fault in broken_by_unlisted(stack):
        if fault.beside == "setuptools":
            # pkg_resources_faults judges those.
            continue
        if releases.reaches(fault.beside, fault.first, fault.python, despite=package.name):
            pair = f"{package} and {fault.beside} {fault.first} or later, which is installed"
            what = f"With {pair}, {fault.failure_of(package.version)}"
            yield RiskyStep(what, f"Ask for '{fault.bound}'.", package.origin, matters=False)


def _may_be_installed(name: str, machine: Machine, apart_from: str) -> bool:
    from_base = machine.packages_beside_pips
    if from_base is None or machine.omissions.has_unread_steps:
        return True
    dropped_in = machine.catalog.section(_NOTES)["dropped"]["packages"].get(name, {})
    others = []
    for line in machine.requested:
        # A pin stands for all older releases, unless it is known to be too new to bring the package.
        if line.name in dropped_in and not bounds_overlap(line.versions, f"<{dropped_in[line.name]}"):
            others.append(line._replace(versions=""))
        elif line.name != apart_from:
            others.append(line)
    return bool({name, UNREAD} & (may_bring(others, in_any_release=False) | from_base))
