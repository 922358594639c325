"""A lock names everything, so only the code shows that TensorFlow is used beside another framework."""

from pathlib import Path

from imagegen.model.stack import Stack
from imagegen.read.code.gpu_signs import is_imported


def with_used_tensorflow(stacks: list[Stack], folder: Path) -> list[Stack]:
    marked = [_with_tensorflow_named(stack) for stack in stacks]
    return marked if marked != stacks and is_imported(folder, "tensorflow") else stacks


def _with_tensorflow_named(stack: Stack) -> Stack:
    tensorflow = stack.package("tensorflow")
    if not tensorflow or tensorflow.brought_by:
        return stack
    marked = (each._replace(is_named=True) if each is tensorflow else each for each in stack.packages)
    return stack._replace(packages=tuple(marked))
