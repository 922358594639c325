"""The stacks in a file that a user asks about. Each reader is loaded only when its kind of file comes."""

from pathlib import Path

from imagegen.catalog.catalog import Catalog
from imagegen.files.text import MEGABYTE, read_text
from imagegen.model.errors import BadInput
from imagegen.model.origin import Gap
from imagegen.model.stack import Stack
from imagegen.read import kinds
from imagegen.read.folders import read_folder
from imagegen.read.machine.limits import LARGEST_FILE, LARGEST_LOCK
from imagegen.read.options import ReadOptions

__all__ = ["ReadOptions", "read_dockerfile", "read_folder", "read_for_gpu", "read_subject"]

_WHAT_IS_READ = (
    "`check` reads a Dockerfile, a requirements file, a lock, pyproject.toml, environment.yml, "
    "a compose file, a Kubernetes manifest, or the output of `pip list`."
)


def read_subject(path: Path, options: ReadOptions, catalog: Catalog) -> list[Stack]:
    """One stack, or one for each service or container. The path `-` is standard input."""
    text = read_text(path, LARGEST_LOCK)
    if not text.strip() or "\0" in text:
        raise BadInput(f"{path}: {'is not text' if text.strip() else 'is empty'}. {_WHAT_IS_READ}")
    kind = kinds.kind_of(path, text)
    if len(text) > LARGEST_FILE and "lock" not in (kind or ""):
        raise BadInput(f"{path}: larger than the limit of {LARGEST_FILE // MEGABYTE} MB.")
    if kind == kinds.DOCKERFILE:
        from imagegen.read.dockerfile.stack import follow_dockerfile, stack_of_stage

        return [stack_of_stage(follow_dockerfile(path, text, options, catalog), str(path))]
    if kind == kinds.COMPOSE:
        from imagegen.read.compose import read_compose

        return read_compose(path, text, options, catalog)
    if kind == kinds.KUBERNETES:
        from imagegen.read.workloads import read_workloads

        return read_workloads(path, text, options, catalog)
    if kind:
        from imagegen.read.project_choices import read_project_file
        from imagegen.read.project_files import ProjectFile

        return [read_project_file(ProjectFile(path, text, kind), options, catalog)]
    return [_list_of_packages(path, text, options, catalog)]


def read_for_gpu(path: Path, options: ReadOptions, catalog: Catalog) -> list[Stack]:
    """A file that was found in a folder. Where it can be built for the CPU or a GPU, the GPU is meant."""
    from imagegen.read.code.mains import main_programs, mentioned_packages
    from imagegen.read.dockerfile.switches import switches_for_gpu

    if "dockerfile" not in path.name.lower():
        folder = path.parent.parent if path.parent.name == "requirements" else path.parent
        options = options._replace(programs=main_programs(folder), mentioned=mentioned_packages(folder))
        stacks = read_subject(path, options, catalog)
        if path.suffix != ".txt":
            return stacks
        return [_as_the_readme_says(stack, path, folder, options, catalog) for stack in stacks]
    switches = switches_for_gpu(read_text(path))
    switches = {name: value for name, value in switches.items() if name not in options.build_args}
    stacks = read_subject(path, options._replace(build_args={**switches, **options.build_args}), catalog)
    if not switches:
        return stacks
    flags = " ".join(f"--build-arg {name}={value}" for name, value in switches.items())
    what = f"By default {path} is built for the CPU, so it was judged with {flags}."
    note = Gap(what, "Build it so. To judge the default, name the file.", matters=False)
    return [stack._replace(gaps=(*stack.gaps, note)) for stack in stacks]


def _as_the_readme_says(
    stack: Stack, path: Path, folder: Path, options: ReadOptions, catalog: Catalog
) -> Stack:
    """A list that leaves torch open keeps the one that was installed before it."""
    from imagegen.read.readme import torch_steps

    torch = stack.package("torch")
    is_open = torch and torch.unpinned and torch.build and torch.build.on_pypi
    steps = torch_steps(folder) if is_open else []
    if not steps:
        return stack
    if steps[1:]:
        what = "Here torch is installed first, for one of several CUDAs. The list was judged by itself."
        remedy = "Add the one that you use, such as --package torch==2.7.1+cu128."
    else:
        (after,) = read_subject(path, options._replace(first_step=steps[0]), catalog)
        kept = after.package("torch")
        if kept and kept.brought_by and kept.origin and kept.origin.file != steps[0].origin.file:
            # The list replaces that torch, so the two were not meant to go together.
            return stack
        stack = after
        what = f"Here torch is installed first, so {path.name} was judged after that step."
        remedy = "Install it so. To judge the list by itself, name the file."
    return stack._replace(gaps=(*stack.gaps, Gap(what, remedy, steps[0].origin, matters=False)))


def read_dockerfile(path: Path, options: ReadOptions, catalog: Catalog) -> Stack:
    from imagegen.read.dockerfile.stack import follow_dockerfile, stack_of_stage

    return stack_of_stage(follow_dockerfile(path, read_text(path), options, catalog), str(path))


def _list_of_packages(path: Path, text: str, options: ReadOptions, catalog: Catalog) -> Stack:
    """A requirements file, or a paste of what is installed."""
    from imagegen.read.listings import count_entries, has_listing_heading, packages_in_text
    from imagegen.read.project_choices import read_project_file
    from imagegen.read.project_files import ProjectFile, invalid_lines

    requirements = ProjectFile(path, text, kinds.REQUIREMENTS)
    is_paste = has_listing_heading(text)
    problems = [] if is_paste else invalid_lines(requirements, catalog)
    if not is_paste and not problems:
        return read_project_file(requirements, options, catalog)
    is_called_requirements = "requirements" in str(path) or path.suffix == ".in"
    if problems and is_called_requirements:
        raise BadInput(f"{problems[0]} Write one such as torch==2.7.1, or put # before the line.")
    if not count_entries(text):
        raise BadInput(f"{problems[0] if problems else f'{path}: lists no packages.'} {_WHAT_IS_READ}")
    return packages_in_text(text, str(path), options.platform, catalog, options.python, options.install)
