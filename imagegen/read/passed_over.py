"""The notes on a folder's files that have to do with a GPU, and were not judged."""

from pathlib import Path

from imagegen.model.stack import Stack
from imagegen.read.dockerfile.own_base import SCAN_IF_ANOTHER
from imagegen.read.folder_files import gpu_dockerfiles, gpu_lists, lists_with_a_framework


def with_note_of_the_rest(stacks: list[Stack], judged: list[Path], folder: Path) -> list[Stack]:
    """The verdict is not one on the project's other images, or on its other lists for a GPU."""
    built = {stack.image_origin.file for stack in stacks if stack.image_origin} | own_bases(stacks)
    rest = [path for path in gpu_dockerfiles(folder) if path not in judged and str(path) not in built]
    kind = "Dockerfiles"
    if not rest and not any(stack.image for stack in stacks):
        read = {each.origin.file for stack in stacks for each in stack.packages if each.origin}
        # The plain list beside one for a GPU is its twin for the CPU, or is judged with it.
        others = [path for path in lists_with_a_framework(folder) if path != folder / "requirements.txt"]
        lists = dict.fromkeys([*gpu_lists(folder), *others])
        rest = [path for path in lists if path not in judged and str(path) not in read]
        kind = "lists"
    if not rest:
        return stacks
    more = f" and {len(rest) - 1} more {kind} for a GPU were" if rest[1:] else " was"
    return [with_note_to_name_files(stack, f"{rest[0]}{more} not judged.") for stack in stacks]


def own_bases(stacks: list[Stack]) -> set[str]:
    notes = [gap for stack in stacks for gap in stack.gaps if gap.remedy == SCAN_IF_ANOTHER]
    return {note.origin.file for note in notes if note.origin}


def with_note_to_name_files(stack: Stack, what: str) -> Stack:
    return stack.with_note(what, "Name each file to check it.")
