"""A base image that the project builds itself, from a file such as Dockerfile.base."""

import re
from pathlib import Path

SCAN_IF_ANOTHER = "If another file builds it, check the finished image with --image NAME --scan."


def dockerfile_of_base(ref: str, dockerfile: Path) -> Path | None:
    """A word in its name, such as `cpu`, that the other two names lack marks the base of another image."""
    if "base" not in _words(ref) or "base" in _words(dockerfile.name):
        return None
    allowed = _words(ref) | _words(dockerfile.name)
    fitting = []
    for path in sorted(dockerfile.parent.glob("*[Dd]ockerfile*")):
        words = _words(path.name)
        if "base" in words and words <= allowed and path.is_file():
            fitting.append(path)
    return max(fitting, key=lambda path: len(path.name), default=None)


def _words(name: str) -> set[str]:
    return set(re.findall(r"[a-z0-9]+", name.lower()))
