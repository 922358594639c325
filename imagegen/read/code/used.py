"""A lock names everything, so only the code shows that TensorFlow is used beside another framework."""

from pathlib import Path

from imagegen.model.stack import Stack
from imagegen.read.code.gpu_signs import is_imported


def with_used_tensorflow(stack: Stack, folder: Path) -> Stack:
    tensorflow = stack.package("tensorflow")
    if not tensorflow or tensorflow.brought_by or not is_imported(folder, "tensorflow"):
        return stack
    marked = (each._replace(is_named=True) if each is tensorflow else each for each in stack.packages)
    return stack._replace(packages=tuple(marked))
