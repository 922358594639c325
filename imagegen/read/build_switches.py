"""Whether a project tells anywhere how to get llama-cpp-python for a GPU."""

import re
from pathlib import Path

from imagegen.read.readme import hints_in

_SWITCH = re.compile(r"(?i)CMAKE_ARGS|(GGML|LLAMA)_(CUDA|CUBLAS)|llama.cpp.python\S{0,99}(whl|releases)")
_TEXTS = ("*.md", "*.txt", "*.rst", "*.sh", "*.bat", "*.ps1", "*.py", "*.toml", "*.y*ml", "*file*", ".env*")
_TEXTS_BELOW = ("docs/**/*.md", "scripts/*", "requirements/*")
_MOST_FILES = 300


def may_build_for_a_gpu(folder: Path) -> bool:
    """A part such as backend/ leaves that to the guides above it."""
    places = [folder] if (folder / ".git").exists() else [folder, folder.absolute().parent]
    paths: list[Path] = []
    for place in places:
        for pattern in (*_TEXTS, *_TEXTS_BELOW):
            paths += place.glob(pattern)
    return len(paths) > _MOST_FILES or any(_SWITCH.search(hints_in(path)) for path in paths)
