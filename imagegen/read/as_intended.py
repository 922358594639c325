"""A file that was found in a folder, read in the way that the rest of the project says to use it."""

from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING

from imagegen.catalog.brought import may_bring
from imagegen.catalog.catalog import Catalog
from imagegen.files.text import read_text
from imagegen.model.build import Build, pythons_for
from imagegen.model.origin import Origin
from imagegen.model.package import FRAMEWORKS
from imagegen.model.requirement import Requirement
from imagegen.model.stack import Stack
from imagegen.model.versions import dotted
from imagegen.read import kinds
from imagegen.read.build_switches import may_build_for_a_gpu
from imagegen.read.code.mains import main_programs, mentioned_packages
from imagegen.read.code.unused import without_unused_transformers
from imagegen.read.dockerfile.switches import switches_for_gpu
from imagegen.read.folder_files import shared_lists, usual_lists
from imagegen.read.guide_builds import with_note_of_a_server, with_note_of_builds
from imagegen.read.guide_steps import after_the_guides_torch
from imagegen.read.machine.inventory import decides_gpu_code
from imagegen.read.options import FirstStep, ReadOptions
from imagegen.read.readme import (
    MANIFESTS,
    condas_channels_for,
    guides_in,
    hints_in,
    install_steps,
    is_installed_with_uv,
    is_made_by_conda,
    named_python,
    names_a_framework,
    steps_in_comments,
    tells_to_install_with_pip,
)
from imagegen.read.subjects import read_subject

if TYPE_CHECKING:
    from imagegen.read.projects.install_list import InstallList

_NAME_ONE = "To judge one by itself, name the file."
_PIP_INSTALL = ("pip", "install", "-r")
_UV_INSTALL = ("uv", "pip", "install", "--system", "-r")
_CONDAS_LIST = "spec-file.txt"
_COME_WITH_TORCH = ("torch", "torchvision", "torchaudio", "xformers")
# A file that names this much of another is its twin for another installer.
_SHARE_OF_A_TWIN = 0.25
_FEW_OTHERS = 3


def read_for_gpu(path: Path, options: ReadOptions, catalog: Catalog) -> list[Stack]:
    if "dockerfile" in path.name.lower():
        return _built_for_gpu(path, options, catalog)
    above = path.parent.name
    is_in_subfolder = above.endswith("requirements") or (above, path.suffix) == ("docs", ".md")
    folder = path.parent.parent if is_in_subfolder else path.parent
    programs, mentioned = main_programs(folder), mentioned_packages(folder)
    options = options._replace(is_in_project=True, programs=programs, mentioned=mentioned)
    if "llama-cpp-python" in mentioned and not may_build_for_a_gpu(folder):
        options = options._replace(compiles_with_defaults=True)
    if path in guides_in(folder):
        return _from_a_guide(path, folder, options, catalog)
    if path.suffix == ".txt" and (channels := condas_channels_for(path.name, folder)) is not None:
        return [_installed_by_conda(path, channels, options, catalog)]
    # With one index, uv and pip take the same.
    has_two_indexes = path.suffix == ".txt" and "--extra-index-url" in hints_in(path)
    is_for_uv = has_two_indexes and is_installed_with_uv(path.name, folder)
    stacks = _from_a_list(path, folder, options._replace(is_for_uv=is_for_uv), catalog)
    if is_for_uv:
        what = f"The guide installs {path.name} with uv, so it was judged by uv's rules for indexes."
        stacks = [stack.with_note(what, "To judge it for pip, name the file.") for stack in stacks]
    stacks = [without_unused_transformers(stack, folder, catalog) for stack in stacks]
    stacks = [with_note_of_a_server(stack, folder) for stack in stacks]
    return [with_note_of_builds(stack, folder, catalog) for stack in stacks]


def _installed_by_conda(path: Path, channels: list[str], options: ReadOptions, catalog: Catalog) -> Stack:
    from imagegen.read.project_files import ProjectFile, plain_install

    command = ["conda", "create", "-n", "base", "--file", _CONDAS_LIST]
    command += [word for channel in channels for word in ("-c", channel)]
    stack = plain_install(ProjectFile(path, read_text(path), _CONDAS_LIST), options, catalog, command)
    what = f"The guide installs {path.name} with conda, so it was judged as a list of conda's packages."
    return stack.with_note(what, "To judge it for pip, name the file.")


def _from_a_list(path: Path, folder: Path, options: ReadOptions, catalog: Catalog) -> list[Stack]:
    stacks = read_subject(path, options, catalog)
    is_for_pip = path.suffix == ".txt" or (path.name in MANIFESTS and tells_to_install_with_pip(folder))
    if not is_for_pip or stacks[1:]:
        return _with_the_main_list(stacks, path, folder, options, catalog)
    stack, options = _on_the_readmes_python(stacks[0], path, folder, options, catalog)
    if with_the_rest := _beside_the_main_list(stack, path, folder, options, catalog):
        return [with_the_rest]
    return after_the_guides_torch(stack, path, folder, options, catalog)


def _built_for_gpu(path: Path, options: ReadOptions, catalog: Catalog) -> list[Stack]:
    """Where it can be built for the CPU or a GPU, the GPU is meant."""
    offered = switches_for_gpu(read_text(path))
    offered = {name: values for name, values in offered.items() if name not in options.build_args}
    if not offered:
        return read_subject(path, options, catalog)
    usual = {name: values[0] for name, values in offered.items()}
    widest = max(offered, key=lambda name: len(offered[name]))
    if len(offered[widest]) == 1:
        return _built_with(usual, path, options, catalog)
    # A host needs only one of the builds for each CUDA.
    stacks = []
    for value in offered[widest]:
        for stack in _built_with(usual | {widest: value}, path, options, catalog):
            stacks.append(stack._replace(name=f"{path}:{value}", one_of=f"{path}:*"))
    return stacks


def _built_with(switches: dict[str, str], path: Path, options: ReadOptions, catalog: Catalog) -> list[Stack]:
    stacks = read_subject(path, options._replace(build_args={**switches, **options.build_args}), catalog)
    flags = " ".join(f"--build-arg {name}={value}" for name, value in switches.items())
    what = f"By default {path} is built for the CPU, so it was judged with {flags}."
    return [stack.with_note(what, "Build it so. To judge the default, name the file.") for stack in stacks]


def _from_a_guide(path: Path, folder: Path, options: ReadOptions, catalog: Catalog) -> list[Stack]:
    """For a project that lists its packages nowhere else."""
    from imagegen.read.project_files import ProjectFile, plain_install

    steps = install_steps(path)
    if not steps:
        return []
    named = named_python(folder)
    options = options._replace(first_steps=steps, python=options.python or (named and named[0]))
    stack = plain_install(ProjectFile(folder / path.name, "", kinds.REQUIREMENTS), options, catalog)
    if not any(map(names_a_framework, steps)) and not any(map(decides_gpu_code, stack.packages)):
        return []
    stack = stack._replace(name=str(path))
    what = "The project has no list of packages, so what is named here was judged."
    return [stack.with_note(what, "If you install it in another way, check `pip list`.", steps[0].origin)]


def _on_the_readmes_python(
    stack: Stack, path: Path, folder: Path, options: ReadOptions, catalog: Catalog
) -> tuple[Stack, ReadOptions]:
    """An old Python gets old releases of all that is unpinned."""
    is_chosen = options.python or (folder / ".python-version").exists()
    named = None if is_chosen else named_python(folder)
    if not named:
        return stack, options
    python, origin = named
    on_python = options._replace(python=python, is_in_new_conda_environment=is_made_by_conda(origin))
    other = read_subject(path, on_python, catalog)[-1]
    builds = [each.build for each in other.packages if each.build]
    lost = {each.name for each in other.packages if not each.build} & _measured(stack)
    if lost or python not in pythons_for(builds):
        # The list has moved on since the README was written.
        return stack, options
    what = f"Here an environment is made with Python {dotted(python)}, so {path.name} was judged on that."
    return other.with_note(what, "Name another with --python.", origin), on_python


def _beside_the_main_list(
    stack: Stack, path: Path, folder: Path, options: ReadOptions, catalog: Catalog
) -> Stack | None:
    """A list such as requirements-cu121.txt that only chooses torch says nothing of the other packages."""
    torch = stack.package("torch")
    if not torch or path.suffix != ".txt" or path == folder / "requirements.txt":
        return None
    names = {each.name for each in _listed(path, catalog).requirements}
    is_only_torch = names <= set(_COME_WITH_TORCH)
    found = _main_list(folder, catalog)
    is_plain = found and found[0].name == "requirements.txt"
    if not is_only_torch and not (found and is_plain and _is_little_but_torch(names, found[1], stack)):
        return None
    only_torch = f"{path.name} only chooses torch" if is_only_torch else f"{path.name} names little but torch"
    on_python = options._replace(python=stack.python)
    if not found:
        return _before_the_project(stack, path, folder, on_python, catalog)
    main, rest = found
    if main == path:
        return None
    if _leaves_open(rest, _COME_WITH_TORCH):
        is_open = torch.unpinned and torch.build and torch.build.on_pypi
        told = steps_in_comments(path, has_torch=True) if is_open else []
        on_python = on_python._replace(first_steps=() if told[1:] else tuple(told))
        both = _read_after(_PIP_INSTALL, path, main, on_python, catalog)
        what = f"{only_torch}, so {main.name} was judged after it."
        return both._replace(name=stack.name).with_note(what, _NAME_ONE)
    if rest.requirements and not rest.invalid:
        both = _read_after(_PIP_INSTALL, main, path, on_python, catalog)
        if _torch_build(both) == _torch_build(stack):
            what = f"{only_torch}, so it was judged after {main.name}, which has its own."
            return both._replace(name=stack.name).with_note(what, _NAME_ONE)
    return stack.with_note(f"{only_torch}, and {main.name} was not judged.", _NAME_ONE)


def _is_little_but_torch(names: set[str], main: "InstallList", stack: Stack) -> bool:
    """Such as torch with what it brings, which pip-compile writes out. A twin names most of the main list."""
    of_torch = may_bring(map(Requirement, _COME_WITH_TORCH))
    of_torch |= {each.name for each in stack.packages if each.is_nvidia_library}
    others = names - of_torch
    only_in_main = {each.name for each in main.requirements} - of_torch - names
    return "torch" in names and len(others) <= _FEW_OTHERS and len(only_in_main) > len(others)


def _before_the_project(
    stack: Stack, path: Path, folder: Path, options: ReadOptions, catalog: Catalog
) -> Stack | None:
    """Where a guide has pip install the project itself, its manifest is the main list."""
    manifests = [each for each in usual_lists(folder) if each.name in MANIFESTS]
    if not manifests or not tells_to_install_with_pip(folder):
        return None
    both = _read_after(_PIP_INSTALL, path, manifests[0], options, catalog)
    if _torch_build(both) != _torch_build(stack):
        return stack.with_note(
            f"{path.name} only chooses torch, and {manifests[0].name} was not judged.", _NAME_ONE
        )
    what = f"{path.name} only chooses torch, so {manifests[0].name} was judged after it."
    return both._replace(name=stack.name, one_of="").with_note(what, _NAME_ONE)


def _main_list(folder: Path, catalog: Catalog) -> "tuple[Path, InstallList] | None":
    """requirements.txt may be absent, or hold only advice."""
    for path in (folder / "requirements.txt", *shared_lists(folder)):
        listed = _listed(path, catalog) if path.is_file() else None
        if listed and (listed.requirements or listed.invalid):
            return path, listed
    return None


def _torch_build(stack: Stack) -> Build | None:
    torch = stack.package("torch")
    return torch.build if torch else None


def _with_the_main_list(
    stacks: list[Stack], path: Path, folder: Path, options: ReadOptions, catalog: Catalog
) -> list[Stack]:
    """A conda file that names few of the packages in requirements.txt only makes the place for them."""
    main = folder / "requirements.txt"
    if not path.name.startswith("environment") or not main.is_file():
        return stacks
    text = hints_in(path).lower().replace("_", "-")
    if "requirements" in text:
        return stacks
    rest = _listed(main, catalog)
    shared = [each for each in rest.requirements if each.name in text]
    if not _leaves_open(rest, FRAMEWORKS) or len(shared) >= _SHARE_OF_A_TWIN * len(rest.requirements):
        return stacks
    both = _read_after(("conda", "env", "update", "-n", "base", "-f"), path, main, options, catalog)
    what = f"{path.name} names few of the packages in {main.name}, so that was judged after it."
    return [both._replace(name=stacks[0].name).with_note(what, _NAME_ONE)]


def _listed(path: Path, catalog: Catalog) -> "InstallList":
    from imagegen.read.project_files import ProjectFile, listed_in

    return listed_in(ProjectFile(path, hints_in(path), kinds.REQUIREMENTS), catalog)


def _leaves_open(listed: "InstallList", names: Collection[str]) -> bool:
    """It can be installed, and keeps what an earlier step chose for these packages."""
    has_its_own = any(each.name in names and each.has_upper_bound for each in listed.requirements)
    return bool(listed.requirements) and not listed.invalid and not has_its_own


def _read_after(
    words: tuple[str, ...], first: Path, main: Path, options: ReadOptions, catalog: Catalog
) -> Stack:
    """`words` are the command that installs the first file."""
    if options.is_for_uv and words == _PIP_INSTALL:
        words = _UV_INSTALL
    step = FirstStep((*words, first.absolute().as_posix()), Origin(str(first)))
    return read_subject(main, options._replace(first_steps=(*options.first_steps, step)), catalog)[0]


def _measured(stack: Stack) -> set[str]:
    return {each.name for each in stack.packages if each.build}
