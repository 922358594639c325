"""Which of a project folder's files are judged, once each has been read."""

from collections.abc import Callable, Iterable
from pathlib import Path

from imagegen.model.errors import BadInput
from imagegen.model.origin import Gap
from imagegen.model.stack import Stack
from imagegen.model.steps import RiskyStep
from imagegen.read.alternatives import as_alternatives, as_one_of, chooses_torch, pinned_torch
from imagegen.read.code.gpu_signs import unlisted_gpu_code, unlisted_main_framework
from imagegen.read.code.unused import without_unused_torchaudio, without_xgboost_for_the_cpu
from imagegen.read.code.used import with_used_tensorflow
from imagegen.read.folder_files import (
    CMAKE_LISTS,
    GPU_FAMILY,
    choices,
    file_for_cuda,
    gpu_lists,
    main_lists,
    torch_lists,
    usual_lists,
)
from imagegen.read.machine.inventory import decides_gpu_code
from imagegen.read.passed_over import own_bases, with_note_of_the_rest, with_note_to_name_files
from imagegen.read.purposes import (
    fault_of_windows,
    has_a_framework,
    is_a_ready_server,
    is_for_arm,
    is_for_the_cpu,
    is_only_a_doubt,
    is_to_work_in,
    leaves_torch_to_others,
    may_use_gpu,
    names_gpu_code,
    names_its_framework,
)
from imagegen.read.readme import guides_in, holds_only_commands
from imagegen.read.stated_torch import stated_torch

Reader = Callable[[Path], Iterable[Stack]]


def read_folder(folder: Path, read: Reader) -> list[Stack]:
    """One file that cannot be read is a gap, and does not hide what the others show."""
    errors: dict[Path, BadInput] = {}

    def read_or_pass_over(path: Path) -> list[Stack]:
        try:
            return list(read(path))
        except BadInput as error:
            errors[path] = error
            return []

    stacks = _first_for_a_gpu(folder, read_or_pass_over)
    stacks = _in_place_of_windows_exports(stacks, folder, read_or_pass_over) or stacks
    if errors and not any(map(may_use_gpu, stacks)):
        raise next(iter(errors.values()))
    has_cmake_lists = (folder / CMAKE_LISTS).is_file()
    if not stacks and has_cmake_lists and (compiled := read_or_pass_over(folder / CMAKE_LISTS)):
        return compiled
    # It may build only a helper for the CPU, beside a framework that a guide installs.
    cmake_error = errors.pop(folder / CMAKE_LISTS, None)
    for guide in filter(Path.is_file, guides_in(folder)):
        stacks = stacks or list(read(guide))
    if not stacks:
        raise cmake_error or _nothing_to_read(folder)
    # A Dockerfile and the lock that it installs stop at the same file.
    by_file = {str(error).partition(":")[0]: str(error) for error in reversed(errors.values())}
    gaps = [Gap(what, "Name the files to check, or mend that one.") for what in reversed(by_file.values())]
    stacks = [without_unused_torchaudio(stack, folder) for stack in stacks]
    stacks = [without_xgboost_for_the_cpu(stack, folder) for stack in stacks]
    stacks = with_used_tensorflow(stacks, folder)
    return [stack._replace(gaps=(*stack.gaps, *gaps)) for stack in stacks]


def _nothing_to_read(folder: Path) -> BadInput:
    remedy = "Name the file to check, or describe the stack with --package, --cuda and --sm."
    if gap := unlisted_gpu_code(folder, set(), has_toolkit=True):
        remedy = (
            f"{gap.origin} uses a framework or a GPU, and no list says which releases. Check the output of "
            "`pip list` where it runs, or let `imagegen pick --package NAME` choose them for the host."
        )
    if (stated := stated_torch(folder)) and not stated.or_later:
        remedy += (
            f" {stated.origin} asks for PyTorch {stated.release}: try --package torch=={stated.release}."
        )
    return BadInput(
        f"{folder}: holds no Dockerfile, compose file, lock, requirements file, pyproject.toml "
        f"or Kubernetes workload. {remedy}"
    )


def _first_for_a_gpu(folder: Path, read: Reader) -> list[Stack]:
    """The first files that have to do with a GPU. A web page's Dockerfile must not hide the model's lock."""
    first: list[Stack] = []
    in_doubt: list[Stack] = []
    for paths in choices(folder):
        stacks = _without_bases([stack for path in paths for stack in read(path)])
        relevant = _for_this_platform([stack for stack in stacks if may_use_gpu(stack)])
        has_only_cpu_builds = relevant and all(map(is_for_the_cpu, relevant))
        for_cuda = (file_for_cuda(folder) or file_for_cuda(paths[0].parent)) if has_only_cpu_builds else None
        if relevant and (all(map(is_only_a_doubt, relevant)) or all(map(is_for_arm, relevant))):
            in_doubt = in_doubt or relevant
        elif for_cuda and for_cuda not in paths:
            what = f"{paths[0]} installs a build for the CPU, so {for_cuda.name} was judged in its place."
            others = [stack for stack in read(for_cuda) if not is_only_a_doubt(stack)]
            return [with_note_to_name_files(stack, what) for stack in others] or relevant
        elif relevant:
            relevant = _without_twins_for_the_cpu(_without_lists_in_doubt(relevant))
            relevant = _without_additions([*relevant, *_lists_that_choose_torch(relevant, folder, read)])
            if all(map(is_a_ready_server, relevant)):
                relevant = [*relevant, *_clients_of(relevant, folder, read)]
            if not any(map(names_its_framework, relevant)):
                relevant = _with_its_framework(relevant, folder, read) or _doubted(relevant, folder)
            else:
                relevant = _doubted_for_another_framework(relevant, folder)
            alternatives = _with_twin_for_pip(relevant, folder, read) or as_alternatives(relevant)
            return with_note_of_the_rest(alternatives, paths, folder)
        first = first or stacks
    return _doubted(in_doubt or first, folder) if first else []


def _in_place_of_windows_exports(stacks: list[Stack], folder: Path, read: Reader) -> list[Stack]:
    """On Linux, people take the project's list for pip."""
    fault = fault_of_windows(stacks[0]) if stacks else None
    if not fault or not all(map(fault_of_windows, stacks)):
        return []
    others = _first_for_a_gpu(
        folder, lambda path: [each for each in read(path) if not fault_of_windows(each)]
    )
    if not others or not has_a_framework(others[0]):
        return []
    what = f"{fault.what} {others[0].name} was judged in its place."
    warning = RiskyStep(what, fault.remedy, fault.origin, matters=False)
    return [stack._replace(gaps=(*stack.gaps, warning)) for stack in others]


def _without_bases(stacks: list[Stack]) -> list[Stack]:
    """An image that another is built on is judged as a part of that."""
    bases = own_bases(stacks)
    return [stack for stack in stacks if stack.name not in bases]


def _for_this_platform(stacks: list[Stack]) -> list[Stack]:
    """Dockerfile.cuda-arm64 is not for a PC, if another file is."""
    return [stack for stack in stacks if not is_for_arm(stack)] or stacks


def _lists_that_choose_torch(stacks: list[Stack], folder: Path, read: Reader) -> list[Stack]:
    """An environment.yml may leave torch to a list such as requirements-torch.txt, or one for a GPU."""
    if not all(map(leaves_torch_to_others, stacks)):
        return []
    judged = {stack.name for stack in stacks}
    for_pip = [path for path in gpu_lists(folder) if path.suffix == ".txt" and not holds_only_commands(path)]
    paths = [path for path in torch_lists(folder) or for_pip if str(path) not in judged]
    listed = [stack for path in paths for stack in read(path)]
    return [stack for stack in listed if chooses_torch(stack) and not is_for_the_cpu(stack)]


def _with_twin_for_pip(stacks: list[Stack], folder: Path, read: Reader) -> list[Stack]:
    """A fork often keeps the old environment.yml, and adds a requirements.txt with a later torch."""
    for_conda, *others = stacks
    for_pip = folder / "requirements.txt"
    is_conda_file = for_conda.name.endswith((".yml", ".yaml")) and not for_conda.image
    release = pinned_torch(for_conda)
    if others or not is_conda_file or not release or fault_of_windows(for_conda) or not for_pip.is_file():
        return []
    for twin in read(for_pip):
        is_later = pinned_torch(twin) > release
        if is_later and not is_for_the_cpu(twin) and not twin.one_of:
            group = f"{for_conda.name} and {twin.name}"
            return [as_one_of(for_conda, group), as_one_of(twin, group)]
    return []


def _without_additions(stacks: list[Stack]) -> list[Stack]:
    """A list that leaves torch to another list is installed after it, and would get another torch alone."""
    mains: list[Stack] = []
    additions: list[Stack] = []
    for stack in stacks:
        if leaves_torch_to_others(stack):
            additions.append(stack)
        elif stack.package("torch") and stack.name.endswith(".txt"):
            mains.append(stack)
    # Beside a list for one model of GPU, the plain one is for the other GPUs.
    plain_twins = {GPU_FAMILY.sub("", stack.name) for stack in mains}
    additions = [stack for stack in additions if stack.name not in plain_twins]
    if not mains or not additions:
        return stacks
    kept = [stack for stack in stacks if stack not in additions]
    read = {each.origin.file for stack in mains for each in stack.packages if each.origin}
    names = ", ".join(stack.name for stack in additions if stack.name not in read)
    if not names:
        return kept
    what = f"{names} adds to the torch of {mains[0].name}, and was not judged."
    return [stack.with_note(what, "To judge them together, list each with -r in one file.") for stack in kept]


def _without_lists_in_doubt(stacks: list[Stack]) -> list[Stack]:
    """One with no known GPU code, such as a client's, does not make the verdict on the others unknown."""
    in_doubt = [stack for stack in stacks if not stack.image and is_only_a_doubt(stack)]
    others = [stack for stack in stacks if stack not in in_doubt]
    folders = {Path(stack.name).parent for stack in stacks}
    if not in_doubt or len(folders) > 1 or not any(map(chooses_torch, others)):
        return stacks
    what = f"{in_doubt[0].name} names no known GPU code, and was not judged."
    return [with_note_to_name_files(stack, what) for stack in others]


def _without_twins_for_the_cpu(stacks: list[Stack]) -> list[Stack]:
    """Of several files, the user takes those for a GPU. A service is no file, and may have asked for one."""
    twins = [stack for stack in stacks if _is_no_service(stack) and is_for_the_cpu(stack)]
    others = [stack for stack in stacks if stack not in twins]
    if not twins or not any(decides_gpu_code(each) for stack in others for each in stack.packages):
        return stacks
    return [
        with_note_to_name_files(stack, f"{twins[0].name} is for the CPU, and was not judged.")
        for stack in others
    ]


def _is_no_service(stack: Stack) -> bool:
    return not stack.image or "dockerfile" in Path(stack.name).name.lower().partition(":")[0]


def _with_its_framework(stacks: list[Stack], folder: Path, read: Reader) -> list[Stack]:
    """A list that only adds CuPy, say, or an image to work in, leaves the framework to the main list."""
    if all(stack.name.endswith(".txt") for stack in stacks):
        for path in main_lists(folder):
            if named := _naming_a_framework(path, read):
                return [*named, *stacks]
    elif all(map(is_to_work_in, stacks)):
        for path in usual_lists(folder):
            if named := _naming_a_framework(path, read):
                what = f"{stacks[0].name} installs no framework, so {path.name} was judged too, by itself."
                remedy = f"To judge it on a base, name {path.name} and --image."
                # The framework brings its own kernels, so the image's nvcc need not know the GPU.
                images = [each._replace(only_serves=True) for each in stacks]
                return [*(each.with_note(what, remedy) for each in named), *images]
    return []


def _naming_a_framework(path: Path, read: Reader) -> list[Stack]:
    return [each for each in read(path) if names_its_framework(each) and not is_for_the_cpu(each)]


def _clients_of(servers: list[Stack], folder: Path, read: Reader) -> list[Stack]:
    """A GPU package that only comes with another may never be used on the GPU."""
    for path in usual_lists(folder):
        stacks = [stack for stack in read(path) if names_gpu_code(stack)]
        if stacks:
            what = f"{servers[0].name} does not hold the project, so {path.name} was judged too."
            return [stack.with_note(what, "To judge one by itself, name the file.") for stack in stacks]
    return []


def _doubted(stacks: list[Stack], folder: Path) -> list[Stack]:
    installed = {package.name for stack in stacks for package in stack.packages}
    gap = unlisted_gpu_code(folder, installed, any(stack.toolkit and stack.image for stack in stacks))
    if not gap and not any(map(may_use_gpu, stacks)):
        what = "No CUDA code was found, so the GPU and the driver decide nothing here."
        gap = Gap(what, "If another file installs some, name it.", matters=False)
    # It comes first, since --resolve would not find a framework that no list has.
    return [stack._replace(gaps=(gap, *stack.gaps)) for stack in stacks] if gap else stacks


def _doubted_for_another_framework(stacks: list[Stack], folder: Path) -> list[Stack]:
    """Only for lists, since an image is often one service of several."""
    installed = {package.name for stack in stacks for package in stack.packages}
    is_unread = any(gap.matters for stack in stacks for gap in stack.gaps)
    if "torch" in installed or is_unread or any(stack.image or stack.is_cell for stack in stacks):
        return stacks
    gap = unlisted_main_framework(folder, installed)
    return [stack._replace(gaps=(*stack.gaps, gap)) for stack in stacks] if gap else stacks
