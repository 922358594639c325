"""Which folder a Dockerfile is built from, where nobody says."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from imagegen.files.repository import enclosing_repository
from imagegen.files.text import read_text
from imagegen.read.dockerfile.syntax import Instruction, bind_mounts
from imagegen.read.machine.disk import BuildContext, ContextAbove
from imagegen.read.machine.files import absolute, glob
from imagegen.read.machine.own_repository import OwnRepository
from imagegen.read.machine.urls import repository_name

_PROJECT_FILES = (
    "pyproject.toml",
    "setup.py",
    "requirements*.txt",
    "environment.y*ml",
    "CMakeLists.txt",
    "Makefile",
)
_FOLDERS_OF_DOCKERFILES = re.compile(r"(?i)docker|container|devops|deploy|build|^\.?ci$|infra|scripts|tools")


def folders_above(dockerfile: Path) -> list[Path]:
    """Its own folder and those above it, up to the top of the repository or to the working folder."""
    folders = [dockerfile.parent]
    real = dockerfile.parent.resolve()
    top = enclosing_repository(real) or (Path.cwd() if real.is_relative_to(Path.cwd()) else None)
    while top and folders[-1].resolve() != top and len(folders) <= len(real.parents):
        folders.append(Path(os.path.normpath(folders[-1] / "..")))
    return folders


def find_context(dockerfile: Path, instructions: Sequence[Instruction]) -> BuildContext:
    """The nearest folder that holds the most of what is copied."""
    contexts = [BuildContext(folder, dockerfile) for folder in folders_above(dockerfile)]
    sources = _sources(instructions)[:100]
    in_steps = _paths_in_steps(instructions)[:100] if {".", "./"} & set(sources) else []
    is_in_folder_of_dockerfiles = any(
        _FOLDERS_OF_DOCKERFILES.search(each.folder.resolve().name) for each in contexts[:-1]
    )

    # Nobody means `COPY . .` for a folder that holds only Dockerfiles.
    stands_alone = all("dockerfile" in each.name.lower() for each in dockerfile.parent.glob("*"))

    def fit(context: BuildContext) -> tuple[int, int, bool, bool]:
        found = sum(bool(glob(context, absolute(source, "/"))) for source in sources)
        is_project = any(glob(context, f"/{name}") for name in _PROJECT_FILES)
        may_be_above = is_in_folder_of_dockerfiles and bool(sources)
        is_the_top = stands_alone and may_be_above and context is contexts[-1]
        used = sum(context.find(absolute(path, "/")) is not None for path in in_steps)
        return found, used, is_project and may_be_above, is_the_top

    best = max(contexts, key=fit) if len(contexts) > 1 else contexts[0]
    first_parts = {source.removeprefix("./").partition("/")[0] for source in sources}
    if len(first_parts) == 1 and re.fullmatch(r"\w[\w.-]*", name := first_parts.pop()):
        above = ContextAbove(contexts[-1].folder, name)
        is_named_so = name.lower() in above.folder.resolve().name.lower()
        if is_named_so and fit(above)[0] == len(sources) > fit(best)[0]:
            return above
    return best


def _sources(instructions: Sequence[Instruction]) -> list[str]:
    sources: list[str] = []
    for step in instructions:
        if step.name in ("COPY", "ADD") and "from" not in dict(step.flags):
            sources += (step.json_words or step.body.split())[:-1]
        sources += [mount.source for mount in bind_mounts(step) if not mount.stage]
    # A variable in a file's name may stand for anything.
    return [re.sub(r"(?<=/)([^/$]*)\$\{?\w+\}?", r"\1*", source) for source in sources]


def _paths_in_steps(instructions: Sequence[Instruction]) -> list[str]:
    """`COPY .` fits any folder. The scripts and lists that the steps then use may not."""
    words = (word for step in instructions if step.name == "RUN" for word in step.body.split())
    return [word for word in words if word.endswith((".sh", ".txt")) and not word.startswith(("/", ".."))]


def find_checkout(dockerfile: Path) -> OwnRepository | None:
    """The repository that the Dockerfile lies in."""
    top = folders_above(dockerfile)[-1]
    settings = top / ".git/config"
    url = re.search(r"(?m)^\s*url = (\S+)", read_text(settings)) if settings.is_file() else None
    if not url:
        return None
    head = top / ".git/HEAD"
    branch = read_text(head).partition("refs/heads/")[2].strip() if head.is_file() else ""
    return OwnRepository(repository_name(url[1]), BuildContext(top, with_ignore_file=False), branch)
