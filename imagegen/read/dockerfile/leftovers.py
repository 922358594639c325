"""What a finished image holds that has lost the thing it was made for."""

import re
from collections.abc import Iterator

from imagegen.model.origin import Origin
from imagegen.model.package import BASE_IMAGE
from imagegen.model.steps import RiskyStep
from imagegen.read.dockerfile.bases import Stage
from imagegen.read.dockerfile.lost_packages import lost_packages
from imagegen.read.machine.files import is_within
from imagegen.read.machine.machine import Machine

_COPIED_PYTHON = "a copied Python"
_MAY_HOLD_PYTHON = re.compile(r"^/(usr(/local)?(/bin|/lib)?|opt|root)?$|python|pyenv|/share/uv")
_BRINGS_PYTHON = re.compile(r"python|software-properties|supervisor|lsb-release|gdb|meson|awscli|\.deb")
_EXTEND_TORCH = ("transformer-engine", "flash-attn")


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
    yield from extensions_of_ngcs_torch(machine)
    if stage.copied_packages or stage.user_origin:
        yield from lost_packages(stage)


def _has_python(machine: Machine) -> bool:
    names = (each.name for each in machine.system_packages.values())
    return machine.base_has_python or any(map(_BRINGS_PYTHON.search, names))


def extensions_of_ngcs_torch(machine: Machine) -> Iterator[RiskyStep]:
    """github.com/huggingface/accelerate/issues/1282 and github.com/huggingface/transformers/issues/28230"""
    packages = {each.name: each for each in machine.environments.system.packages}
    torch = packages.get("torch")
    if not torch or torch.brought_by == BASE_IMAGE:
        return
    left = [each for each in packages.values() if each.name in _EXTEND_TORCH and each.is_preinstalled]
    replaced = f"{torch} replaces the image's own"
    if named := next((each for each in left if each.is_named), None):
        what = f"{replaced}, which its {named} is built for. pip keeps that, and it no longer loads."
        remedy = f"Keep the image's torch, or uninstall {named} before this step."
        yield RiskyStep(what, remedy, named.origin, matters=False)
        return
    is_dealt_with = {"transformer-engine", "transformer_engine"} & machine.signs
    if left and "accelerate" in packages and not is_dealt_with:
        what = (
            f"{replaced}, which its Transformer Engine and flash-attn are built for. "
            "accelerate and transformers may import those, and then stop at an undefined symbol."
        )
        remedy = "Keep the image's torch, or uninstall transformer-engine, flash-attn and apex."
        yield RiskyStep(what, remedy, torch.origin, matters=False)
