"""The files that a project's programs open by a relative path, and the folder to start them in."""

import os
import re
from collections import Counter
from pathlib import Path

from imagegen.files.text import MEGABYTE
from imagegen.matrix.scaffold.code import COMPILED, HEADERS, Code
from imagegen.matrix.scaffold.draft import Draft
from imagegen.matrix.scaffold.folders import text_of
from imagegen.matrix.scaffold.mentions import readme_of
from imagegen.model.labels import APP

_LARGEST = 200 * MEGABYTE
_MOST_NAMES = 5000
_PATH = re.compile(r"(?:\.\.?/){0,3}\w[\w.+-]{0,60}(?:/[\w.+-]{1,60}){0,6}/?", re.ASCII)
_KERNELS = r'"(?:\./)?[\w-]+\.(?:ptx|cubin|fatbin)"'
_NOT_DATA = (*COMPILED, *HEADERS, ".md", ".sh", ".py", ".o", ".exe", ".out", ".ptx", ".cubin", ".fatbin")
# The image has these folders for what was built.
_TAKEN = ("bin", "lib", "build", "include", "dockerfiles")


def add_data(code: Code, paths: list[Path], folder: Path, draft: Draft) -> None:
    """`folder` is where the project is built."""
    root = code.folder
    names = [text.partition("%")[0] for path in paths for text in code.strings(path)]
    for line in re.findall(r"(?m)(?:^|[\s`])\./\S+ ([^\n`]{1,300})", readme_of(folder)):
        names += re.split(r"[ =]", line)
    names = [name for name in dict.fromkeys(names) if re.search(r"[./]", name) and _PATH.fullmatch(name)]
    # A program is started where it was built, or one folder down from there, or at the top.
    starts = dict.fromkeys([folder, folder / "bin", root])
    found = {start: _data_from(start, names[:_MOST_NAMES], code) for start in starts}
    start = Counter({start: len(places) for start, places in found.items()}).most_common(1)[0][0]
    data = []
    for place in sorted(set(found[start])):
        if _size(root / place) <= _LARGEST and place.split("/")[0] not in text_of(root / ".dockerignore"):
            data.append(place)
        else:
            draft.remarks.append(
                f"The programs read {place}, which is large or ignored. Mount it when they run."
            )
    if data:
        draft.extend("source.data", data, "The code or the README names these.", is_guess=True)
    workdir = os.path.normpath(f"{APP}/{start.relative_to(root).as_posix()}")
    if data and workdir != APP and re.fullmatch(r"[\w./-]+", workdir, re.ASCII):
        draft.guess("workdir", workdir, "The programs find their data from there.")
    elif not data and code.has(_KERNELS, paths):
        draft.guess("workdir", f"{APP}/bin", "The program loads its kernels from the working folder.")


def _data_from(start: Path, names: list[str], code: Code) -> list[str]:
    """For each name that leads somewhere, the highest folder on its way that holds no code, or the file."""
    places = []
    for name in names:
        path = Path(os.path.normpath(start / name))
        is_written_there = not path.exists() and "/" in name.lstrip("./")
        path = path.parent if is_written_there else path
        inside = Path(os.path.relpath(path, code.folder))
        if not inside.parts or inside.parts[0] in ("..", *_TAKEN) or inside.suffix in _NOT_DATA:
            continue
        if not path.exists() or not path.resolve().is_relative_to(code.folder.resolve()):
            continue
        way = [*reversed(inside.parents[:-1]), inside]
        place = next((each.as_posix() for each in way if not code.within(code.folder / each)), "")
        if _PATH.fullmatch(place):
            places.append(place)
    return places


def _size(path: Path) -> int:
    return sum(each.stat().st_size for each in (path, *path.rglob("*")) if each.is_file())
