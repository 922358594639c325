"""Files of a folder that do one job for different CUDAs, so that a host needs only one of them."""

import re
from collections import Counter
from pathlib import Path

from imagegen.model.stack import Stack
from imagegen.model.versions import Version
from imagegen.read.folder_files import CUDA_VERSION, GPU_FAMILY
from imagegen.read.passed_over import with_note_to_name_files

_CUDA_IN_ANY_SPELLING = re.compile(rf"{CUDA_VERSION.pattern}|cuda(?=\.txt$)")
_SUFFIX_OF_A_GROUP = re.compile(r"[-_.]cu(da)?[-_.]?\*(?=(\.txt|\.ya?ml)?$)")


def as_alternatives(stacks: list[Stack]) -> list[Stack]:
    """Dockerfile.cuda11 and Dockerfile.cuda12 are one image, for different hosts."""
    groups = {stack.name: _group_of(stack) for stack in stacks}
    # requirements-gpu.txt is one more choice beside requirements-gpu-cu121.txt, and so is a Dockerfile.
    with_cuda = [stack for stack in stacks if chooses_torch(stack) or stack.image]
    for_one_cuda = [groups[stack.name] for stack in with_cuda if "*" in groups[stack.name]]
    by_plain_name = {_SUFFIX_OF_A_GROUP.sub("", each): each for each in for_one_cuda}
    for stack in with_cuda:
        groups[stack.name] = by_plain_name.get(stack.name, groups[stack.name])
    groups |= _one_group_for_unlike_names(stacks, groups)
    groups |= _groups_for_gpu_families(stacks, groups)
    sizes = Counter(groups.values())
    grouped = []
    for stack in stacks:
        group = groups[stack.name]
        # The ways to install a list join the choices that the list itself is one of.
        has_own_group = stack.one_of and not stack.one_of.endswith(stack.name)
        stands_alone = sizes[group] < 2 or has_own_group
        grouped.append(stack if stands_alone else as_one_of(stack, group))
    return grouped


def as_one_of(stack: Stack, group: str) -> Stack:
    what = f"A host needs only one of {group}. This one suits it best, and the others may fail there."
    return with_note_to_name_files(stack._replace(one_of=group), what)


def chooses_torch(stack: Stack) -> bool:
    torch = stack.package("torch")
    return bool(torch and not torch.brought_by)


def pinned_torch(stack: Stack) -> Version:
    """The release, or nothing where the stack leaves that open."""
    torch = stack.package("torch")
    if not torch or torch.brought_by or torch.unpinned or not torch.version:
        return ()
    return torch.release


def _group_of(stack: Stack) -> str:
    """Two lists that each have their own torch cannot be installed together, however they spell CUDA."""
    if stack.name.endswith(".txt") and _may_have_torch(stack):
        return _CUDA_IN_ANY_SPELLING.sub("cu*", stack.name)
    return CUDA_VERSION.sub(r"\1*", stack.name).replace("*_.", "*.")


def _one_group_for_unlike_names(stacks: list[Stack], groups: dict[str, str]) -> dict[str, str]:
    """Lists such as a100-cu121.txt and blackwell-cu128.txt, where no two have the same CUDA."""
    cudas = {}
    for stack in stacks:
        named = CUDA_VERSION.search(Path(stack.name).name)
        if named and stack.name.endswith(".txt") and chooses_torch(stack):
            cudas[stack.name] = named[0]
    sizes = Counter(groups.values())
    of_single_lists = [cuda for name, cuda in cudas.items() if sizes[groups[name]] == 1]
    if len(of_single_lists) < 2 or len(set(of_single_lists)) < len(of_single_lists):
        return {}
    folder, *other_folders = {Path(name).parent for name in cudas}
    return {} if other_folders else dict.fromkeys(cudas, str(folder / "*cu*.txt"))


def _groups_for_gpu_families(stacks: list[Stack], groups: dict[str, str]) -> dict[str, str]:
    """Dockerfile.blackwell joins the choices of the plain file. A list with no torch only adds to that."""
    found = {}
    for stack in stacks:
        path = Path(stack.name)
        plain = path.with_name(GPU_FAMILY.sub("", path.name))
        is_twin = plain != path and not CUDA_VERSION.search(path.name)
        if is_twin and (stack.image or _may_have_torch(stack)):
            group = groups.get(str(plain), "")
            group = group if "*" in group else str(plain.with_stem(f"{plain.stem}*"))
            found[stack.name] = found[str(plain)] = group
    return {name: group for name, group in found.items() if name in groups}


def _may_have_torch(stack: Stack) -> bool:
    return bool(stack.package("torch")) or any(gap.matters for gap in stack.gaps)
