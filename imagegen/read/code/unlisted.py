"""An import of a well-known package that nothing installs."""

import re
import sys
from collections.abc import Iterator

from imagegen.catalog.brought import UNREAD, is_seldom_brought, may_bring
from imagegen.model.errors import first_few
from imagegen.model.origin import Origin
from imagegen.model.requirement import Requirement
from imagegen.model.stack import Stack
from imagegen.model.steps import RiskyStep
from imagegen.read.code.loading import Import, Loading
from imagegen.read.code.modules import PACKAGES, is_served, may_serve, widely_used_package
from imagegen.read.machine.machine import Machine
from imagegen.read.machine.releases import Releases

_RUNS_PIP = re.compile(r"""["']pip3?["' ]""")
# Python comes with the first. For the second, the gap of an unlisted framework has better words.
_NOT_REPORTED = ("setuptools", "torch")
_SELDOM_TYPED = {"idna", "markupsafe", "typing-extensions"}
_MOST_NAMED = 5
_FIRST_PYTHON_OF_TODAYS_RELEASES = (3, 10)


def installed_names(loading: Loading, machine: Machine, stack: Stack) -> set[str] | None:
    """All the well-known packages that may be there, with UNREAD where a line may bring others.

    None where that could be any.
    """
    from_base = machine.packages_beside_pips
    if from_base is None or machine.omissions.has_unread_steps:
        return None
    is_old = Releases(machine, stack).python < _FIRST_PYTHON_OF_TODAYS_RELEASES
    installed = may_bring(machine.requested_with_dependencies, in_any_release=is_old)
    if stack.package("torchvision"):
        # It follows torch back, to releases that bring requests.
        installed |= may_bring([Requirement("torchvision")])
    has_install = machine.requested or from_base
    if _is_a_freeze(machine):
        installed.discard(UNREAD)
    if not has_install or any(map(_RUNS_PIP.search, loading.texts)):
        return None
    installed |= machine.asked_for | {each.name for each in stack.packages}
    installed |= from_base | set(machine.from_source)
    from_guides = may_bring(map(Requirement, machine.options.mentioned), in_any_release=is_old)
    return installed | (from_guides - {UNREAD})


def may_come_with_a_stranger(name: str, machine: Machine) -> bool:
    """With a package whose needs are not on record. Source may need anything."""
    return bool(machine.from_source) or not is_seldom_brought(name)


def doubt_of_strangers(machine: Machine) -> str:
    lines = [each.name for each in machine.requested if UNREAD in may_bring([each], in_any_release=False)]
    if not lines:
        return ""
    return f" The catalog lacks the needs of {first_few(lines, _MOST_NAMED)}, which may include it."


def _is_a_freeze(machine: Machine) -> bool:
    """It lists what its packages bring, too."""
    is_all_pinned = all(each.exact_version for each in machine.requested)
    return is_all_pinned and not machine.from_source and machine.asked_for >= _SELDOM_TYPED


def absent_launchers(installed: set[str], machine: Machine) -> Iterator[RiskyStep]:
    for name, origin in machine.launchers:
        if name not in installed:
            what = f"The start command needs {name}, which no line that was read installs."
            yield RiskyStep(what, f"Add {name}.", origin, matters=False)


def unlisted_imports(loading: Loading, installed: set[str], machine: Machine) -> Iterator[RiskyStep]:
    is_whole = _is_a_freeze(machine)
    missing: dict[str, Origin] = {}
    for each in loading.from_outside:
        module = _known_module(each)
        if module and not _is_given(module, installed):
            missing.setdefault(PACKAGES[module], each.origin)
        elif not module and is_whole and (package := _less_known_package(each.top, installed)):
            missing.setdefault(package, each.origin)
    names = list(missing)
    if UNREAD in installed:
        names = [name for name in names if not may_come_with_a_stranger(name, machine)]
    if names:
        listed = first_few(names, _MOST_NAMED)
        what = f"The program imports {listed}, which no line that was read installs: ModuleNotFoundError."
        what += doubt_of_strangers(machine) if UNREAD in installed else ""
        yield RiskyStep(what, f"Add {' '.join(names)}.", missing[names[0]], matters=False)


def _less_known_package(module: str, installed: set[str]) -> str | None:
    """None where an installed package has a name like it."""
    package = None if module in sys.stdlib_module_names else widely_used_package(module)
    squeezed = module.lower().replace("_", "")
    is_given = package in installed or any(squeezed in name.replace("-", "") for name in installed)
    return None if is_given else package


def _known_module(imported: Import) -> str | None:
    parts = imported.name.split(".")
    starts = (".".join(parts[:count]) for count in (3, 2, 1))
    return next((start for start in starts if start in PACKAGES), None)


def _is_given(module: str, installed: set[str]) -> bool:
    """Also by a fork or a twin, such as eva-decord or opencv-contrib-python."""
    package = PACKAGES[module]
    if package in _NOT_REPORTED or is_served(package, installed):
        return True
    return any(may_serve(name, module) or package in name.split("-") for name in installed)
