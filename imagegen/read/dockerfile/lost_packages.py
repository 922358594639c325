"""Packages that are in the image, in a place where its Python does not look."""

import re
from collections.abc import Iterator

from imagegen.model.origin import Origin
from imagegen.model.steps import RiskyStep
from imagegen.model.versions import Version, dotted
from imagegen.read.dockerfile.bases import CopiedPackages, Stage
from imagegen.read.dockerfile.copying import Copied
from imagegen.read.installers.stops.signs import MENDS_A_VENV
from imagegen.read.installers.system import default_python
from imagegen.read.machine.environments import Environment
from imagegen.read.machine.files import is_within
from imagegen.read.machine.unknown import CHECK_THE_IMAGE
from imagegen.read.projects.markers import python_in

_BROUGHT_ITS_PYTHON = "a copied interpreter"
_HOLDS_AN_INTERPRETER = r"/|/usr(/local)?(/bin(/python.*)?)?|/opt|/root|.*(pyenv|/uv|/python).*"
_IS_ONLY_PACKAGES = r".*-packages(/.*)?"
_ROOTS_OWN = "/root/.local"
_WAYS_TO_OTHER_FOLDERS = ("PYTHONPATH", "PYTHONUSERBASE", "PYTHONHOME", "HOME")


def note_interpreter(stage: Stage, path: str) -> None:
    """For every COPY from a stage or an image."""
    if re.fullmatch(_HOLDS_AN_INTERPRETER, path) and not re.fullmatch(_IS_ONLY_PACKAGES, path):
        stage.machine.signs |= {_BROUGHT_ITS_PYTHON}


def note_packages(
    stage: Stage, source: Stage, environment: Environment, copied: Copied, origin: Origin
) -> None:
    if environment.python and environment.packages and not _has_python_of_a_manager(source):
        is_from_pythons_image = source.image.python is not None and not source.image.cuda
        to_site_packages = is_from_pythons_image and "dist-packages" not in copied.target
        is_whole = is_within(environment.prefix, copied.source)
        is_a_venv = is_whole and environment is not source.machine.environments.system
        stage.copied_packages += (
            CopiedPackages(environment.python, copied.target, to_site_packages, is_a_venv, origin),
        )


def report_wrong_folder(stage: Stage, source: Stage, path: str, origin: Origin) -> None:
    """For a COPY of the system's packages from a stage that has none there."""
    named = re.match(r"/usr/local/lib/python3\.([0-9]{1,2})(/(site|dist)-packages)?$", path)
    if not named:
        return
    theirs, omissions = source.machine.environments, stage.machine.omissions
    python = theirs.system.python
    if python and python[:2] != (3, int(named[1])) and source.machine.base.startswith("python:"):
        what = f"That stage has Python {dotted(python[:2])}, and so no {path}: COPY stops there."
        omissions.fault(what, "Name one release in the path and in each stage's tag.", origin, is_sure=False)
    elif not theirs.system.packages and (other := next((each for each in theirs if each.packages), None)):
        what = f"That stage seems to install its packages in {other.prefix}, and this copies another folder."
        omissions.doubt(what, f"Copy {other.prefix}. {CHECK_THE_IMAGE}", origin)


def lost_packages(stage: Stage) -> Iterator[RiskyStep]:
    machine = stage.machine
    if machine.base_is_unknown or machine.omissions.has_unread_steps:
        return
    has_other_way = any(name in stage.variables for name in _WAYS_TO_OTHER_FOLDERS)
    folders = machine.environments.system.other_folders
    only_roots = folders and all(is_within(each, _ROOTS_OWN) for each in folders)
    if only_roots and stage.home != "/root" and not has_other_way:
        what = f"Packages were installed for root alone, in {_ROOTS_OWN}, and the image runs as another user."
        remedy = "Install them into a venv, or put them in that user's own .local."
        yield RiskyStep(what, remedy, stage.user_origin, matters=False)
    pythons = _pythons_of(stage)
    if not pythons or _BROUGHT_ITS_PYTHON in machine.signs or _has_python_of_a_manager(stage):
        return
    for copied in stage.copied_packages:
        if copied.python not in pythons:
            held = " and ".join(map(dotted, sorted(pythons)))
            what = f"These packages are for Python {dotted(copied.python)}, and this stage has only {held}."
            yield RiskyStep(what, "Use the same Python in both stages.", copied.origin, matters=False)
            return
        is_debians = not machine.base_has_python and not has_other_way
        if is_debians and copied.to_site_packages and is_within(copied.target, "/usr/local"):
            what = (
                "These packages land in site-packages, and the Python from apt looks only in dist-packages."
            )
            remedy = f"Copy them to /usr/local/lib/python{dotted(copied.python)}/dist-packages."
            yield RiskyStep(what, remedy, copied.origin, matters=False)
            return
        if is_debians and copied.to_site_packages and copied.is_a_venv and MENDS_A_VENV not in machine.signs:
            what = "This venv's python is a link into /usr/local/bin, and the Python from apt is in /usr/bin."
            remedy = "Make the venv in a stage with the same base and Python as this one."
            yield RiskyStep(what, remedy, copied.origin, matters=False)
            return


def _has_python_of_a_manager(stage: Stage) -> bool:
    """Such as conda, pyenv or uv."""
    environments = stage.machine.environments
    has_own = any(each.is_from_a_manager for each in stage.machine.system_packages.values())
    return has_own or bool(environments.conda_root or environments.managed_python)


def _pythons_of(stage: Stage) -> set[Version]:
    """Empty where one of them is not known."""
    machine = stage.machine
    found = {stage.image.python} if machine.base_has_python else set()
    for name in (each.name for each in machine.system_packages.values()):
        if name.startswith("python3"):
            found.add(python_in(name) or default_python(machine))
    return set() if None in found else {each[:2] for each in found if each}
