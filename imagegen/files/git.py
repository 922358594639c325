"""A repository's files as they were at a commit, without touching its index or its working tree."""

import os
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from imagegen.files.repository import enclosing_repository
from imagegen.files.text import MEGABYTE
from imagegen.model.errors import BadInput, BrokenEnvironment

# A larger file is a model or a data set, and is written empty.
MAX_FILE_SIZE = 64 * MEGABYTE

_LINK, _SUBMODULE = "120000", "160000"
# A hook sets these, and they would turn every command to the hook's own repository.
_HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")


class _Entry(NamedTuple):
    mode: str
    id: str
    path: str


def find_commit(repository: Path, ref: str) -> str | None:
    """`REF...` is where HEAD left REF, as in git. None is the HEAD of a repository with no commit yet."""
    name = ref.removesuffix("...")
    found = _git(repository, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")
    if found.returncode == 0 and name != ref:
        found = _git(repository, "merge-base", found.stdout.decode().strip(), "HEAD")
    if found.returncode == 0:
        return found.stdout.decode().strip()
    if found.stderr.startswith(b"fatal: detected"):
        raise BrokenEnvironment(f"git refuses {repository}: {_said(found)}")
    if ref == "HEAD":
        return None
    raise BadInput(
        f"--against: git finds no commit {ref!r} in {repository}. "
        "A CI job often has only the last commit: fetch the other one first, as in `git fetch origin main`."
    )


def month_of_last_change(folder: Path, patterns: Sequence[str]) -> str | None:
    """Such as 2024-03. None with no git, or where no such file was committed."""
    if not enclosing_repository(folder) or not shutil.which("git"):
        return None
    # The repository's own settings could have git start other programs.
    options = ("-c", "core.fsmonitor=false", "-c", "log.showSignature=false")
    found = _git(folder, *options, "log", "-1", "--format=%cs", "--", *patterns)
    return found.stdout.decode()[:7] or None


def write_tree(repository: Path, commit: str, destination: Path) -> list[str]:
    """Returns the files that git lacks, as a partial clone may.

    `git archive` would leave out what is marked export-ignore, and a checkout would run filters.
    """
    entries = _entries(repository, commit)
    files = [entry for entry in entries if entry.mode != _SUBMODULE]
    links = {}
    missing = []
    command = ["git", "-C", str(repository), "cat-file", "--batch"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=_environment()) as git:
        for entry in files:
            path = destination / entry.path
            path.parent.mkdir(parents=True, exist_ok=True)
            content = _content(git, entry.id)
            if content is None:
                missing.append(entry.path)
            elif entry.mode == _LINK:
                links[path] = os.fsdecode(content)
            else:
                path.write_bytes(content)
    for entry in entries:
        if entry.mode == _SUBMODULE:
            _write_submodule(repository / entry.path, entry.id, destination / entry.path)
    _copy_ignored_files(repository, destination)
    # A Dockerfile's reader looks for the repository's root, and for the address that it was cloned from.
    links[destination / ".git/config"] = str(repository / ".git/config")
    (destination / ".git").mkdir(parents=True, exist_ok=True)
    # Links come last, so that nothing is written through one.
    for path, target in links.items():
        if not os.path.lexists(path):
            path.symlink_to(target)
    return missing


def _entries(repository: Path, commit: str) -> list[_Entry]:
    listing = _git(repository, "ls-tree", "-r", "-z", "--full-tree", commit)
    if listing.returncode:
        raise BrokenEnvironment(f"git cannot list {commit}: {_said(listing)}")
    # What a sparse checkout leaves out of the new side stays out of the old one.
    tagged = _records(_git(repository, "ls-files", "-t", "-z"))
    skipped = {each[2:] for each in tagged if each.startswith("S ") and not (repository / each[2:]).exists()}
    entries = []
    for record in _records(listing):
        details, _, path = record.partition("\t")
        mode, _, object_id = details.split()
        leads_outside = ".." in Path(path).parts or Path(path).is_absolute()
        if path not in skipped and not leads_outside:
            entries.append(_Entry(mode, object_id, path))
    return entries


def _content(git: "subprocess.Popen[bytes]", object_id: str) -> bytes | None:
    assert git.stdin and git.stdout
    git.stdin.write(f"{object_id}\n".encode())
    git.stdin.flush()
    header = git.stdout.readline().split()
    if not header:
        raise BrokenEnvironment(f"git stopped while it read the object {object_id}.")
    if header[-1] == b"missing":
        return None
    # A line end follows each object.
    size = int(header[-1]) + 1
    if size <= MAX_FILE_SIZE:
        return git.stdout.read(size)[:-1]
    for start in range(0, size, MEGABYTE):
        git.stdout.read(min(MEGABYTE, size - start))
    return b""


def _write_submodule(checkout: Path, commit: str, destination: Path) -> None:
    """One that is not checked out is empty on both sides."""
    destination.mkdir(parents=True, exist_ok=True)
    if (checkout / ".git").exists() and _git(checkout, "cat-file", "-e", commit).returncode == 0:
        write_tree(checkout, commit, destination)


def _copy_ignored_files(repository: Path, destination: Path) -> None:
    """A file such as .env is in no commit, so it is taken to have been as it is."""
    listing = _git(repository, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    for name in _records(listing):
        source, copy = repository / name, destination / name
        is_small_file = source.is_file() and source.stat().st_size <= MEGABYTE
        if is_small_file and os.access(source, os.R_OK) and copy.parent.is_dir() and not copy.exists():
            shutil.copyfile(source, copy)


def _git(repository: Path, *arguments: str) -> "subprocess.CompletedProcess[bytes]":
    try:
        return subprocess.run(
            ["git", "-C", str(repository), *arguments], capture_output=True, env=_environment()
        )
    except FileNotFoundError as error:
        raise BrokenEnvironment("--against needs git, which is not installed.") from error


def _environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _HOOK_VARIABLES}


def _records(done: "subprocess.CompletedProcess[bytes]") -> list[str]:
    return os.fsdecode(done.stdout).split("\0")[:-1]


def _said(done: "subprocess.CompletedProcess[bytes]") -> str:
    return " ".join(done.stderr.decode(errors="replace").split())
