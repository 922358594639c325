"""What a finished image holds that has lost the thing it was made for."""

import re
from collections.abc import Iterator

from imagegen.model.origin import Origin
from imagegen.model.steps import RiskyStep
from imagegen.read.dockerfile.bases import Stage
from imagegen.read.dockerfile.lost_packages import lost_packages
from imagegen.read.machine.files import is_within
from imagegen.read.machine.machine import Machine
from imagegen.read.preinstalled import extensions_of_ngcs_torch

_COPIED_PYTHON = "a copied Python"
_MAY_HOLD_PYTHON = re.compile(r"^/(usr(/local)?(/bin|/lib)?|opt|root)?$|python|pyenv|/share/uv")
_BRINGS_PYTHON = re.compile(r"python|software-properties|supervisor|lsb-release|gdb|meson|awscli|\.deb")


def note_copy(stage: Stage, source: Stage, path: str, origin: Origin) -> None:
    """A venv only links to the Python that made it."""
    theirs = source.machine.environments
    holds_venv = any(is_within(prefix, path) for prefix in theirs.by_prefix if "env" in prefix)
    has_own_python = theirs.conda_root or theirs.managed_python or "UV_PYTHON_INSTALL_DIR" in source.scope
    if _MAY_HOLD_PYTHON.search(path) or "pixi" in " ".join(theirs.by_prefix):
        stage.machine.signs |= {_COPIED_PYTHON}
    elif holds_venv and not has_own_python and _has_python(source.machine):
        stage.copied_venv = origin


def leftovers(stage: Stage) -> Iterator[RiskyStep]:
    """Only warnings, since a package of apt's may bring Python, and a program may not import these."""
    machine = stage.machine
    lacks_python = not _has_python(machine) and _COPIED_PYTHON not in machine.signs
    has_own = machine.environments.conda_root or machine.environments.managed_python
    if stage.copied_venv and lacks_python and not has_own and not machine.omissions.has_unread_steps:
        what = "This venv links to the Python of the stage that made it, and no step here installs one."
        remedy = "Install the same Python in the last stage too."
        yield RiskyStep(what, remedy, stage.copied_venv, matters=False)
    yield from extensions_of_ngcs_torch(machine.environments.system.packages, machine.signs)
    if stage.copied_packages or stage.user_origin:
        yield from lost_packages(stage)


def _has_python(machine: Machine) -> bool:
    names = (each.name for each in machine.system_packages.values())
    return machine.base_has_python or any(map(_BRINGS_PYTHON.search, names))
