"""How the setup.py of a PyTorch extension compiles its kernels. The data is in packages/repositories.json."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from imagegen.catalog.catalog import Catalog

ARCH_LIST = "TORCH_CUDA_ARCH_LIST"


class KernelBuild(NamedTuple):
    source: str = ""
    has_kernels: bool = True
    # The variable that names the GPUs. Empty where setup.py names them itself.
    targets_from: str = ARCH_LIST
    # With no GPU in sight, it compiles them only if one of these variables is set. None if it always does.
    only_with: Sequence[str] | None = None
    # A variable that has it install with no compiler.
    skipped_by: str | None = None
    # It imports torch, and no pyproject.toml has that installed for the build.
    needs_torch: bool = True
    has_pyproject: bool = False
    # The releases that all this holds for. Empty for every revision.
    releases: str = ""
    # Whose repository it must be, in lower case. Empty where a fork is taken to do the same.
    owner: str = ""
    # Where the package is in its repository.
    subfolder: str = ""


def kernel_build_of(name: str, catalog: Catalog) -> KernelBuild | None:
    """By the name of a package, or of its repository."""
    for patterns, record in catalog.section("packages/repositories").items():
        if any(fnmatchcase(name, pattern) for pattern in patterns.split()):
            return KernelBuild(**record)
    return None
