"""Where a checkout begins. It is apart from git.py, which is slow to import."""

from pathlib import Path


def enclosing_repository(folder: Path) -> Path | None:
    folder = folder.resolve()
    return next((each for each in (folder, *folder.parents) if (each / ".git").exists()), None)
