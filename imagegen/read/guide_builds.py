"""GPU code that a project's guide has people add or compile, beside the list that is judged."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from imagegen.catalog.catalog import Catalog
from imagegen.catalog.extensions import extensions
from imagegen.catalog.kernel_builds import kernel_build_of
from imagegen.model.errors import first_few
from imagegen.model.origin import Origin
from imagegen.model.stack import Stack
from imagegen.read.projects.markers import canonical
from imagegen.read.readme import guides_in, hints_in

_PIP_INSTALL = re.compile(r"\bpip3? install ([^`#&;|]{1,400})")
_RUNS_SETUP = re.compile(r"\bsetup\.py (build|install|develop)")
_TAKES_A_WHEEL = re.compile(r"\.whl|(?<!\S)(-f|--find-links)\b")
_SETUP_SCRIPTS = ("*/setup.py", "*/*/setup.py", "*/*/*/setup.py")
_SERVERS = ("vllm", "sglang")
_MOST_SETUP_SCRIPTS = 50


def with_note_of_builds(stack: Stack, folder: Path, catalog: Catalog) -> Stack:
    """Such a build takes the host's own nvcc, which no file tells of."""
    torch = stack.package("torch")
    if stack.image or not torch or not torch.build or not torch.build.cuda:
        return stack
    own = _own_extensions(folder)
    builds: dict[str, Origin] = {}
    for name, origin in _builds_in_guides(folder, own, catalog):
        if not stack.package(name):
            builds.setdefault(name, origin)
    remedy = (
        f"Build with an nvcc of CUDA {torch.build.cuda[0]}, as {torch} needs. Then check the venv's folder."
    )
    if builds:
        what = f"This guide also builds {', '.join(builds)}, which was not judged."
        stack = stack.with_note(what, remedy, next(iter(builds.values())))
    # A guide may build it with a script, or not tell of it.
    unnamed = [name for name in own if name not in builds]
    if unnamed and not stack.compiles:
        what = f"The kernels in {first_few(unnamed, 3)} need a build of their own, which was not judged."
        stack = stack.with_note(what, remedy, Origin(str(folder / unnamed[0] / "setup.py")))
    return stack


def with_note_of_a_server(stack: Stack, folder: Path) -> Stack:
    """Each of its releases takes one torch, whichever the list has."""
    if stack.image or not stack.package("torch"):
        return stack
    for line, origin in _lines_of_guides(folder):
        install = _PIP_INSTALL.search(line)
        for name in map(_name_in, install[1].split() if install else ()):
            if name in _SERVERS and not stack.package(name):
                what = f"This guide also installs {name}, which brings its own torch and was not judged."
                return stack.with_note(what, f"Check it with --package {name}==VERSION.", origin)
    return stack


def _builds_in_guides(folder: Path, own: list[str], catalog: Catalog) -> Iterator[tuple[str, Origin]]:
    for line, origin in _lines_of_guides(folder):
        for name in _built_by(line, own, catalog):
            yield name, origin


def _lines_of_guides(folder: Path) -> Iterator[tuple[str, Origin]]:
    for guide in dict.fromkeys([*guides_in(folder), *sorted(folder.glob("install*.sh"))]):
        for number, line in enumerate(hints_in(guide).split("\n"), 1):
            yield line, Origin(str(guide), number)


def _built_by(line: str, own: list[str], catalog: Catalog) -> list[str]:
    if _RUNS_SETUP.search(line):
        return own
    install = _PIP_INSTALL.search(line)
    if not install or _TAKES_A_WHEEL.search(install[1]):
        return []
    names = [_name_in(word) for word in install[1].split() if not word.startswith("-")]
    return [name for name in names if _compiles(name, catalog)]


def _name_in(word: str) -> str:
    """Of a requirement, a repository or a folder."""
    last_part = word.strip("\"'").rstrip("/").rpartition("/")[2]
    return canonical(re.split(r"[@=<>~\[]|\.git\b", last_part)[0])


def _compiles(name: str, catalog: Catalog) -> bool:
    for package, extension in extensions(catalog).items():
        if name in (package, extension.repository):
            return extension.compiles is not None
    return kernel_build_of(name, catalog) is not None


def _own_extensions(folder: Path) -> list[str]:
    scripts = (path for pattern in _SETUP_SCRIPTS for path in sorted(folder.glob(pattern)))
    with_kernels = [
        path for path in islice(scripts, _MOST_SETUP_SCRIPTS) if "CUDAExtension" in hints_in(path)
    ]
    return [path.parent.relative_to(folder).as_posix() for path in with_kernels]
