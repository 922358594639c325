"""Which subjects are judged by their files. Every `check` asks, so this imports nothing heavy."""

from pathlib import Path

ZIP_NAMES = (".whl", ".zip", ".egg")
TAR_NAMES = (".tar", ".tar.gz", ".tgz", ".tar.xz", ".txz", ".tar.bz2", ".tbz2", ".tar.zst", ".tzst")

_MARKS = ("pyvenv.cfg", "conda-meta", "oci-layout")
_PROJECT_FILES = ("Dockerfile*", "requirements*.txt", "pyproject.toml")
# ELF, zip, gzip, zstd and xz.
_BINARY_HEADS = (b"\x7fELF", b"PK\x03\x04", b"\x1f\x8b", b"\x28\xb5\x2f\xfd", b"\xfd7zXZ\0")


def is_installed_subject(path: Path) -> bool:
    """A venv, a conda prefix, a site-packages, an image archive, a wheel or a binary."""
    try:
        if path.is_dir():
            is_marked = any((path / mark).exists() for mark in _MARKS)
            has_packages = any(path.glob("*.dist-info")) or any(path.glob("lib/python3*/site-packages"))
            if not has_packages and (path / "pyvenv.cfg").exists() and _is_a_project(path):
                # `python -m venv .` was run in it, and git keeps the marker but not the packages.
                return False
            return is_marked or has_packages or path.name in ("site-packages", "dist-packages")
        if not path.is_file():
            return False
        with path.open("rb") as file:
            head = file.read(512)
    except OSError:
        return False
    is_named_so = path.name.endswith((*ZIP_NAMES, *TAR_NAMES))
    return is_named_so or head.startswith(_BINARY_HEADS) or head[257:263] in (b"ustar\0", b"ustar ")


def _is_a_project(folder: Path) -> bool:
    return any(any(folder.glob(pattern)) for pattern in _PROJECT_FILES)
