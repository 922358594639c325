"""Code review names a file from the repository's root, wherever the command ran."""

from pathlib import Path

from imagegen.files.repository import enclosing_repository


def from_root(file: str) -> str | None:
    """None for what is no file of the repository, such as a path inside an image."""
    path = Path(file)
    root = enclosing_repository(Path.cwd()) or Path.cwd().resolve()
    whole = path.parent.resolve() / path.name
    return whole.relative_to(root).as_posix() if path.is_file() and whole.is_relative_to(root) else None
