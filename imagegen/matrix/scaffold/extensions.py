"""setup.py files: the kernels that they compile, and packages in folders of their own."""

import re
from collections.abc import Collection
from itertools import islice
from pathlib import Path

from imagegen.matrix.scaffold.draft import Draft
from imagegen.matrix.scaffold.folders import files_ending, text_of
from imagegen.matrix.scaffold.imports import is_side_folder
from imagegen.matrix.scaffold.own_targets import names_targets
from imagegen.model.requirement import Requirement

# What an extension may use, and the last torch that compiles it. The first that matches counts.
_REMOVED_FROM_TORCH = (
    (re.compile(r"#include\s*[<\"]THC/THC\.h"), "1.10.2"),
    (re.compile(r"-std=c\+\+1[14]\b"), "2.0.1"),
    (re.compile(r"AT_DISPATCH_\w+\(\s*\w+\.type\(\)"), "2.5.1"),
    (re.compile(r"-std=c\+\+(?!2)"), "2.13.0"),
)
_MOST_SOURCES = 200


def compiles_kernels(setup_script: str) -> bool:
    return bool(re.search(r"CUDAExtension|\.cu\b|nvcc", setup_script))


def asks_about_the_gpu(setup_script: str) -> bool:
    """A build has no GPU, so such a script must be given the cell's answers."""
    is_gated = "cuda.is_available" in setup_script and "FORCE_CUDA" not in setup_script
    return compiles_kernels(setup_script) and (is_gated or names_targets(setup_script))


def add_inner_packages(folder: Path, root: Path, draft: Draft, instructed: Collection[str]) -> None:
    """Research code often keeps its kernels in such packages, for the reader to install."""
    scripts = [path for path in files_ending(folder, "setup.py") if path.name == "setup.py"]
    compiled = [path.relative_to(folder) for path in scripts if compiles_kernels(text_of(path))]
    for place in (*instructed, *(each.parent.as_posix() for each in compiled if not is_side_folder(each))):
        if place != "." and place not in draft.installed_by:
            add_inner_package(folder / place, root, draft)


def add_inner_package(folder: Path, root: Path, draft: Draft) -> None:
    draft.extensions[folder.relative_to(root).as_posix()] = asks_about_the_gpu(text_of(folder / "setup.py"))


def last_torch_for(folder: Path) -> Requirement | None:
    """None where the sources use nothing that torch is known to have removed."""
    sources = [text_of(path) for path in islice(files_ending(folder, ".cu", ".cuh", ".cpp"), _MOST_SOURCES)]
    # A script that knows of C++20 is taken to choose its standard by the release of torch.
    sources += [text for text in map(text_of, files_ending(folder, "setup.py")) if "c++20" not in text]
    for pattern, release in _REMOVED_FROM_TORCH:
        if any(map(pattern.search, sources)):
            return Requirement("torch", f"=={release}")
    return None
