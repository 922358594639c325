"""Which extras and which Python a project's file is judged with, where the user names none."""

import re

from imagegen.catalog.catalog import Catalog
from imagegen.catalog.pythons import installs_on, is_too_new
from imagegen.model.build import pythons_for
from imagegen.model.errors import BadInput, did_you_mean
from imagegen.model.origin import Origin
from imagegen.model.package import Package
from imagegen.model.requirement import Requirement
from imagegen.model.stack import Stack
from imagegen.model.steps import RiskyStep
from imagegen.model.versions import USUAL_PYTHON, Version, dotted
from imagegen.read import kinds
from imagegen.read.installers.stops.releases import pins_in
from imagegen.read.machine.inventory import decides_gpu_code
from imagegen.read.machine.limits import LARGEST_LOCK, PastLimit
from imagegen.read.options import ReadOptions
from imagegen.read.project_files import ProjectFile, listed_in, plain_install, pythons_in_range
from imagegen.read.projects.conda import pixi_environments
from imagegen.read.projects.locks import UvLock
from imagegen.read.projects.setuptools import SetupScript, read_setup_cfg
from imagegen.read.projects.tables import read_toml
from imagegen.read.purposes import names_its_framework

_MOST_CHOICES = 24
_NAMES_A_CUDA = re.compile(r"cu(da)?-?1[0-9]+")


def read_project_file(project: ProjectFile, options: ReadOptions, catalog: Catalog) -> list[Stack]:
    """One stack, or one for each CUDA that the project has other packages for."""
    try:
        options = _with_names_sorted(project, options)
        stack = _on_a_python_for_its_pins(plain_install(project, options, catalog), project, options, catalog)
        is_chosen = options.extras or options.groups or options.pixi_environment
        if is_chosen:
            return [stack]
        if any(map(decides_gpu_code, stack.packages)):
            return _with_cuda_extras(stack, project, options, catalog)
        return _with_optional_parts(stack, project, options, catalog)
    except PastLimit as error:
        raise BadInput(f"{project.path}: {error}") from error
    except RecursionError as error:
        raise BadInput(f"{project.path}: this is nested too deeply to follow.") from error


def _on_a_python_for_its_pins(
    stack: Stack, project: ProjectFile, options: ReadOptions, catalog: Catalog
) -> Stack:
    """Beside numpy==1.19.5, an unpinned torch is the last for Python 3.9 and not the newest of all."""
    pinned = [each for each in stack.packages if not each.unpinned and not each.brought_by]
    if stack.python and project.kind == kinds.REQUIREMENTS:
        return _past_a_stale_python(stack, stack.python, project, options, catalog)
    if stack.python:
        return _lower_in_its_range(stack, stack.python, pinned, project, options, catalog)
    builds = [each.build for each in pinned if each.build]
    newest_first = [each for each in reversed(pythons_for(builds)) if each <= USUAL_PYTHON]
    others = pins_in(listed_in(project, catalog)) if project.kind == kinds.REQUIREMENTS else []
    suitable = next((each for each in newest_first if not _pins_against(each, pinned, others)), None)
    if not newest_first or suitable == USUAL_PYTHON:
        return stack
    python = suitable or newest_first[0]
    older = plain_install(project, options._replace(python=python), catalog)
    is_alike = set(map(str, older.packages)) == set(map(str, stack.packages))
    if is_alike and set(older.gaps) <= set(stack.gaps):
        return stack
    limits = _pins_against((python[0], python[1] + 1), pinned, others)
    if not limits:
        return older
    what = f"No Python is named, so {dotted(python)} was taken: {limits[0]} has no wheel for a later one."
    return older.with_note(what, "Name yours with --python.", limits[0].origin)


def _lower_in_its_range(
    stack: Stack,
    taken: Version,
    pinned: list[Package],
    project: ProjectFile,
    options: ReadOptions,
    catalog: Catalog,
) -> Stack:
    """A range such as `>=3.8,<3.12` leaves the choice to the user, who takes one that the pins install on."""
    limits = _pins_against(taken, pinned, [])
    if not limits or options.python or options.base or project.path.with_name(".python-version").exists():
        return stack
    suitable = [each for each in pythons_in_range(project) if not _pins_against(each, pinned, [])]
    if not suitable:
        return stack
    python = max(suitable)
    what = f"Of the project's Pythons, {dotted(python)} was taken: {limits[0]} has no wheel for a later one."
    lower = plain_install(project, options._replace(python=python), catalog)
    return lower.with_note(what, "Name yours with --python.", limits[0].origin)


def _past_a_stale_python(
    stack: Stack, named: Version, project: ProjectFile, options: ReadOptions, catalog: Catalog
) -> Stack:
    """A project's list may have moved on since its .python-version was written."""
    if options.python or not options.is_in_project:
        return stack
    pins = pins_in(listed_in(project, catalog))
    too_new = next((each for each in pins if is_too_new(each, named)), None)
    if not too_new:
        return stack
    later = [(named[0], minor) for minor in range(named[1] + 1, USUAL_PYTHON[1] + 1)]
    python = next((each for each in later if not _pins_against(each, [], pins)), None)
    if not python:
        return stack
    what = (
        f"{too_new} is not for the Python {dotted(named)} of .python-version, which pyenv and uv follow. "
        f"The list was judged on {dotted(python)}."
    )
    fault = RiskyStep(what, f"Write {dotted(python)} in .python-version.", too_new.origin, matters=False)
    newer = plain_install(project, options._replace(python=python), catalog)
    return newer._replace(gaps=(*newer.gaps, fault))


def _pins_against(
    python: Version, pinned: list[Package], others: list[Requirement]
) -> list[Package | Requirement]:
    measured = [each for each in pinned if each.build and not each.build.installs_on(python)]
    return [*measured, *(each for each in others if not installs_on(each, python))]


def _with_names_sorted(project: ProjectFile, options: ReadOptions) -> ReadOptions:
    """--extra also names a group or a pixi environment."""
    parts = optional_parts(project, options._replace(extras=())) if options.extras else {}
    for name in options.extras if parts else ():
        others = tuple(each for each in options.extras if each != name)
        if f"the extra {name}" in parts:
            continue
        if f"the environment {name}" in parts:
            options = options._replace(extras=others, pixi_environment=name)
        elif f"the group {name}" in parts:
            options = options._replace(extras=others, groups=(*options.groups, name))
        else:
            names = [part.split()[-1] for part in parts]
            raise BadInput(f"{project.path}: has no extra or group {name!r}. {did_you_mean(name, names)}")
    return options


def optional_parts(project: ProjectFile, options: ReadOptions) -> dict[str, ReadOptions]:
    """The options that add each extra, group or pixi environment, by a name for it."""
    extras: list[str] = []
    groups: list[str] = []
    environments: list[str] = []
    if project.kind == "uv.lock":
        for entry in UvLock(project.file).projects():
            extras += entry.table("optional-dependencies")
            groups += entry.table("dev-dependencies")
    elif project.kind == "poetry.lock":
        extras += read_toml(project.file, LARGEST_LOCK).table("extras")
    elif project.kind == "pixi.lock":
        environments += pixi_environments(project.file)
    elif project.kind == "setup.py":
        extras += SetupScript(project.file).extras
    elif project.kind == "setup.cfg":
        settings = read_setup_cfg(project.file)
        if settings.has_section("options.extras_require"):
            extras += settings.options("options.extras_require")
    elif project.kind in ("pyproject.toml", "pixi.toml"):
        manifest = read_toml(project.file)
        extras += [
            *manifest.table("project", "optional-dependencies"),
            *manifest.table("tool", "poetry", "extras"),
        ]
        groups += [*manifest.table("dependency-groups"), *manifest.table("tool", "poetry", "group")]
        environments += [*manifest.table("environments"), *manifest.table("tool", "pixi", "environments")]
    parts = {f"the extra {name}": options._replace(extras=(name,)) for name in extras}
    parts |= {f"the group {name}": options._replace(groups=(name,)) for name in groups}
    return parts | {
        f"the environment {name}": options._replace(pixi_environment=name) for name in environments
    }


def _with_cuda_extras(
    plain: Stack, project: ProjectFile, options: ReadOptions, catalog: Catalog
) -> list[Stack]:
    """The plain install may fail on a host for which the project has an extra."""
    parts = optional_parts(project, options)
    for_cuda = {part.split()[-1]: choice for part, choice in parts.items() if _NAMES_A_CUDA.search(part)}
    if not for_cuda:
        return [plain]
    origin, group = Origin(str(project.path)), f"{plain.name}:cu*"
    what = f"The plain install was judged. With --extra, there is also {', '.join(for_cuda)}."
    plain = plain.with_note(what, "Choose one with --extra.", origin)
    others = []
    for name, choice in list(for_cuda.items())[:_MOST_CHOICES] if options.is_in_project else ():
        stack = plain_install(project, choice, catalog)
        if _cuda_of_torch(stack) not in (None, _cuda_of_torch(plain)):
            what = f"The extra {name} suits this host better than the plain install."
            stack = stack.with_note(what, "Install that, or choose with --extra.", origin)
            others.append(stack._replace(name=f"{plain.name}:{name}", one_of=group))
    return [plain._replace(one_of=group), *others] if others else [plain]


def _cuda_of_torch(stack: Stack) -> Version | None:
    torch = stack.package("torch")
    return torch.build.cuda if torch and torch.build else None


def _with_optional_parts(
    plain: Stack, project: ProjectFile, options: ReadOptions, catalog: Catalog
) -> list[Stack]:
    """Where only an extra brings GPU code, that is what is meant. Other extras may bring other builds."""
    stacks = {}
    for name, choice in list(optional_parts(project, options).items())[:_MOST_CHOICES]:
        stack = plain_install(project, choice, catalog)
        if any(map(decides_gpu_code, stack.packages)):
            stacks[name] = stack
    if not stacks:
        return [plain]
    with_framework = [name for name, stack in stacks.items() if names_its_framework(stack)]
    first = (with_framework or list(stacks))[0]
    name = next((name for name in reversed(stacks) if "cu" in name or "gpu" in name), first)
    twins = {each: stacks[each] for each in stacks if _without_cuda(each) == _without_cuda(name)}
    # In a folder, as with its lists, each host needs only one of them.
    if len(set(map(_gpu_packages, twins.values()))) > 1 or (options.is_in_project and len(twins) > 1):
        return _one_for_each_cuda(twins, project)
    packages = []
    for package in stacks[name].packages:
        others = (stack.package(package.name) for stack in stacks.values())
        builds = dict.fromkeys(
            each.build for each in others if each and each.build and each.build != package.build
        )
        packages.append(
            package._replace(other_builds=tuple(builds)) if decides_gpu_code(package) else package
        )
    what = f"A plain install holds no GPU code, so {name} was judged."
    if rest := [each.split()[-1] for each in stacks if each != name]:
        what += f" With --extra, there is also {', '.join(rest)}."
    chosen = stacks[name]._replace(packages=tuple(packages))
    return [chosen.with_note(what, "Choose another with --extra.", Origin(str(project.path)))]


def _without_cuda(part: str) -> str:
    return _NAMES_A_CUDA.sub("cu*", part)


def _gpu_packages(stack: Stack) -> frozenset[str]:
    """Without torch's own parts, which differ from build to build."""
    packages = filter(decides_gpu_code, stack.packages)
    return frozenset(each.name for each in packages if each.brought_by != "torch")


def _one_for_each_cuda(twins: dict[str, Stack], project: ProjectFile) -> list[Stack]:
    """JAX and CuPy have a package for each CUDA, where torch has builds of one package."""
    stacks = []
    for part, stack in twins.items():
        name = f"{stack.name}:{part.split()[-1]}"
        what = f"A plain install holds no GPU code, and {part} suits this host best."
        stack = stack._replace(name=name, one_of=_without_cuda(name))
        stacks.append(
            stack.with_note(what, "Install that, or choose with --extra.", Origin(str(project.path)))
        )
    return stacks
