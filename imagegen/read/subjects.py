"""The stacks in a file that a user asks about. Each reader is loaded only when its kind of file comes."""

from pathlib import Path

from imagegen.catalog.catalog import Catalog
from imagegen.files.text import MEGABYTE, read_text
from imagegen.model.errors import BadInput
from imagegen.model.stack import Stack
from imagegen.read import kinds
from imagegen.read.folder_files import CMAKE_LISTS
from imagegen.read.folders import read_folder
from imagegen.read.machine.limits import LARGEST_FILE, LARGEST_LOCK
from imagegen.read.options import ReadOptions

__all__ = ["ReadOptions", "read_dockerfile", "read_folder", "read_subject"]

_WHAT_IS_READ = (
    "`check` reads a Dockerfile, a requirements file, a lock, pyproject.toml, environment.yml, "
    "a compose file, a Kubernetes manifest, or the output of `pip list`."
)


def read_subject(path: Path, options: ReadOptions, catalog: Catalog) -> list[Stack]:
    """One stack, or one for each service, container or CUDA. The path `-` is standard input."""
    text = read_text(path, LARGEST_LOCK)
    if text.endswith("\n\0") and "\0" not in text.partition("\n")[0]:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise BadInput(f"{path}:{line}: turns into UTF-16, as after >> in PowerShell. Type the rest again.")
    if not text.strip() or "\0" in text:
        raise BadInput(f"{path}: {'is not text' if text.strip() else 'is empty'}. {_WHAT_IS_READ}")
    if text.startswith("version https://git-lfs"):
        raise BadInput(f"{path}: is only Git LFS's pointer to the file. Run `git lfs pull`.")
    kind = kinds.kind_of(path, text)
    if len(text) > LARGEST_FILE and "lock" not in (kind or ""):
        raise BadInput(f"{path}: larger than the limit of {LARGEST_FILE // MEGABYTE} MB.")
    if path.name == CMAKE_LISTS:
        from imagegen.read.cmake_lists import read_cmake_lists

        return [read_cmake_lists(path, options)]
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

        return read_project_file(ProjectFile(path, text, kind), options, catalog)
    return [_list_of_packages(path, text, options, catalog)]


def read_dockerfile(path: Path, options: ReadOptions, catalog: Catalog) -> Stack:
    from imagegen.read.dockerfile.stack import follow_dockerfile, stack_of_stage

    return stack_of_stage(follow_dockerfile(path, read_text(path), options, catalog), str(path))


def _list_of_packages(path: Path, text: str, options: ReadOptions, catalog: Catalog) -> Stack:
    """A requirements file, or a paste of what is installed."""
    from imagegen.read.installers.stops.conda_exports import exported_on, with_foreign_platform
    from imagegen.read.listings import count_entries, has_listing_heading, packages_in_text
    from imagegen.read.project_choices import read_project_file
    from imagegen.read.project_files import ProjectFile, invalid_lines

    requirements = ProjectFile(path, text, kinds.REQUIREMENTS)
    is_paste = has_listing_heading(text)
    problems = [] if is_paste else invalid_lines(requirements, catalog)
    if not is_paste and not problems:
        return read_project_file(requirements, options, catalog)[0]
    is_called_requirements = "requirements" in str(path) or path.suffix == ".in"
    conda_platform = exported_on(text)
    if problems and is_called_requirements and not conda_platform:
        raise BadInput(f"{problems[0]} Write one such as torch==2.7.1, or put # before the line.")
    if not count_entries(text):
        raise BadInput(f"{problems[0] if problems else f'{path}: lists no packages.'} {_WHAT_IS_READ}")
    stack = packages_in_text(text, str(path), options.platform, catalog, options.python, options.install)
    return with_foreign_platform(stack, conda_platform) if conda_platform and options.is_in_project else stack
