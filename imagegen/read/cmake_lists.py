"""A CMake project with no Dockerfile. Its files may name its GPUs, and never its toolkit."""

from pathlib import Path

from imagegen.model.errors import BadInput
from imagegen.model.origin import Gap, Origin
from imagegen.model.stack import Stack
from imagegen.read.image_config import targets_in
from imagegen.read.installers.cmake import ARCHITECTURES, CMakeProject
from imagegen.read.machine.disk import Disk
from imagegen.read.machine.files import Files, Subtree
from imagegen.read.machine.limits import Budget, PastLimit
from imagegen.read.options import ReadOptions


def read_cmake_lists(path: Path, options: ReadOptions) -> Stack:
    """As a plain `cmake` with no options would configure it."""
    disk, files = Disk(path), Files(Budget())
    files.place("/", Subtree(disk, "/"))
    project = CMakeProject(files, {})
    try:
        project.read(disk.path, disk.folder)
    except PastLimit as limit:
        raise BadInput(f"{path}: {limit}") from limit
    if not project.mentions_cuda:
        raise BadInput(f"{path}: builds no CUDA code. Name the file to check.")
    is_plain = project.origin and project.is_whole and not project.with_flags
    targets = targets_in({ARCHITECTURES: project.architectures or ""}) if is_plain else ()
    gaps = []
    if not options.names_toolkit:
        what = "No file says which CUDA toolkit compiles this project."
        gaps.append(Gap(what, "Add --cuda with the release that `nvcc --version` prints.", Origin(str(path))))
    if not targets and not options.names_targets:
        what = "The GPUs that it compiles for are settled only when CMake runs."
        origin = project.origin or Origin(str(path))
        gaps.append(Gap(what, "Add --sm with the targets of your build, such as --sm 86.", origin))
    return Stack(
        str(path),
        options.platform,
        targets=targets,
        targets_origin=project.origin if targets else None,
        compiles_only_programs=True,
        gaps=tuple(gaps),
    )
