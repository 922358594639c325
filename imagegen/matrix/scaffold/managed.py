"""Projects whose whole environment comes from a lock."""

import re

from imagegen.catalog.catalog import Catalog
from imagegen.matrix.scaffold.draft import Draft, Setting
from imagegen.matrix.scaffold.folders import text_of
from imagegen.matrix.scaffold.old_pins import PREFERRED_PYTHONS
from imagegen.matrix.scaffold.pip_project import FOR_A_GPU, PipProject
from imagegen.model.requirement import Requirement
from imagegen.model.stack import Stack
from imagegen.model.versions import dotted
from imagegen.read.code.modules import FRAMEWORKS
from imagegen.read.machine.inventory import decides_gpu_code
from imagegen.read.options import ReadOptions
from imagegen.read.project_choices import optional_parts
from imagegen.read.project_files import ProjectFile, plain_install
from imagegen.read.projects.markers import canonical, pythons_allowed

_LOCKS = {"uv.lock": "uv", "poetry.lock": "poetry", "pixi.lock": "pixi"}
_NAME_IN_PIXI_LOCK = re.compile(
    r"(?m)(?:^  name: |/(?=[\w.-]+\.(?:conda|tar\.bz2)$))([\w.-]+?)(?:-[0-9][^-]*-[^-]*)?$"
)
_FIRST_JAX_WITH_PLUGIN = (0, 4, 26)
_GPU_IN_LOCK = re.compile(r"jax.cuda1|jaxlib-.*cuda|\"torch\"|/pytorch-")
_WHEEL_FOR_ONE_PYTHON = re.compile(r"[/\"]([\w.]+)-[\w.%+!]+-cp3([0-9]+)-cp3[0-9]+m?-(?:many)?linux")


def lock_file(project: PipProject) -> str | None:
    """A lock may be left over from another tool. uv cannot install without a [project] or a workspace."""
    names = [name for name in _LOCKS if (project.folder / name).is_file()]
    manifest = project.pyproject
    if manifest and "project" not in manifest and "uv" not in manifest.table("tool"):
        names = [name for name in names if name != "uv.lock"]
    return next(iter(names), None)


def survey_lock(project: PipProject, name: str, draft: Draft) -> None:
    why = f"{name} is installed as locked, so it decides the packages and the Python."
    draft.found("source.build", _LOCKS[name], why)
    path, options = project.folder / name, ReadOptions(project.platform)
    lock = ProjectFile(path, text_of(path), name)
    names = re.findall(r'(?m)^name = "([\w-]+)"', lock.text)
    usual = plain_install(lock, options, project.catalog)
    note_present_torch(usual, draft)
    _optional_gpu_code(lock, usual, options, project.catalog, draft)
    if name != "pixi.lock" and not (project.folder / ".python-version").is_file():
        _python_with_wheels(lock, project.python_bounds(), draft)
    jax = usual.package("jax")
    if (
        jax
        and jax.release >= _FIRST_JAX_WITH_PLUGIN
        and not draft.alternatives
        and not _GPU_IN_LOCK.search(lock.text)
    ):
        why = "The lock has JAX for the CPU alone. This is the same release with its GPU plugin."
        draft.extend("pip", [f"jax[cuda12]=={jax.version}"], why, is_guess=True)
    if not draft.alternatives and "torch" not in names:
        add_framework_left_to_the_reader(project, usual, draft)
    if name == "pixi.lock":
        names = _NAME_IN_PIXI_LOCK.findall(lock.text)
    draft.listed_names = set(map(canonical, names))
    draft.installed_by = lock.text


def note_present_torch(installed: Stack, draft: Draft) -> None:
    torch = installed.package("torch")
    if torch and torch.version and not torch.unpinned:
        draft.present_torch = Requirement("torch", f"<={torch.version}")


def add_framework_left_to_the_reader(project: PipProject, installed: Stack, draft: Draft) -> None:
    """A framework is awkward to lock, so some projects install it apart."""
    names = {*draft.listed_names, *(each.name for each in installed.packages)}
    is_present = any(
        re.fullmatch(r"torch|pytorch(-gpu)?|jax|tensorflow(-gpu)?|cupy.*", name) for name in names
    )
    used = [each for each in FRAMEWORKS if each in project.code.imported and each not in names]
    if used and (not is_present or (used[0] == "torch" and "pytorch" not in names)):
        draft.imported_frameworks.append(FRAMEWORKS[used[0]])
        draft.preferred_python = draft.preferred_python or installed.python


def _python_with_wheels(lock: ProjectFile, bounds: str, draft: Draft) -> None:
    """A lock from before some Python has no wheels for it, whatever `requires-python` allows."""
    pythons_of: dict[str, set[str]] = {}
    for name, python in _WHEEL_FOR_ONE_PYTHON.findall(lock.text):
        pythons_of.setdefault(name.lower(), set()).add(python)
    allowed = [each for each in PREFERRED_PYTHONS if each in pythons_allowed(bounds)]
    lacking = {each: sum(str(each[1]) not in built for built in pythons_of.values()) for each in allowed}
    if not allowed:
        return
    draft.preferred_python = best = min(allowed, key=lacking.__getitem__)
    if best != allowed[0]:
        draft.guess("python", dotted(best), f"{lock.kind} has the most wheels for this Python.")


def _optional_gpu_code(
    lock: ProjectFile, usual: Stack, options: ReadOptions, catalog: Catalog, draft: Draft
) -> None:
    has_gpu_code = any(map(decides_gpu_code, usual.packages))
    parts = optional_parts(lock, options)
    ranked = []
    for title in reversed(parts):
        if has_gpu_code and not FOR_A_GPU.search(title):
            continue
        packages = plain_install(lock, parts[title], catalog).packages
        is_worth_it = packages != usual.packages or FOR_A_GPU.search(title)
        if is_worth_it and any(map(decides_gpu_code, packages)):
            # Where no name speaks of a GPU, the fullest part is the likeliest to run.
            rank = (0, 0) if FOR_A_GPU.search(title) else (1, -len(packages))
            ranked.append((rank, _setting_for(parts[title], f"In {lock.kind}, {title} brings GPU code.")))
    draft.alternatives += [setting for _, setting in sorted(ranked, key=lambda pair: pair[0])]


def _setting_for(choice: ReadOptions, why: str) -> Setting:
    if choice.extras:
        return Setting("source.extras", list(choice.extras), why, is_guess=True)
    if choice.groups:
        return Setting("source.groups", list(choice.groups), why, is_guess=True)
    return Setting("source.environment", choice.pixi_environment, why, is_guess=True)
