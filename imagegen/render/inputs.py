"""The files beside a Dockerfile that it copies in: programs of ours, and lists of packages."""

from functools import cache
from pathlib import Path

from imagegen.catalog.storage import DATA
from imagegen.files.text import read_text
from imagegen.matrix.model import OUTPUT_FOLDER, Cell
from imagegen.render.layers import layers_of

SMOKE_SOURCE = f"{OUTPUT_FOLDER}/smoke/smoke.cu"
SCRIPTS_FOLDER = f"{OUTPUT_FOLDER}/scripts"
MEND_SCRIPT = f"{SCRIPTS_FOLDER}/mend-build-files.sh"
SECOND_TRY_SCRIPT = f"{SCRIPTS_FOLDER}/second-try.sh"
_MENDED_KINDS = ("cmake", "make")
_SCRIPTS = Path(__file__).with_name("scripts")
_COMPILED_KINDS = ("cmake", "make", "meson", "cargo")

_bundled_text = cache(read_text)


def collects_files(cell: Cell) -> bool:
    return any(source.artifacts or source.build in _COMPILED_KINDS for source in cell.settings.sources)


def replaces_targets(cell: Cell) -> bool:
    return any(source.replace_targets for source in cell.settings.sources)


def shared_files(cell: Cell) -> dict[str, str]:
    """The text of each file that is the same for every cell that uses it."""
    files = {SMOKE_SOURCE: DATA / "smoke/smoke.cu"}
    if collects_files(cell):
        files[f"{SCRIPTS_FOLDER}/collect.sh"] = _SCRIPTS / "collect.sh"
    if replaces_targets(cell):
        files[f"{SCRIPTS_FOLDER}/replace-targets.sh"] = _SCRIPTS / "replace-targets.sh"
    if any(source.replace_targets and source.build in _MENDED_KINDS for source in cell.settings.sources):
        files[MEND_SCRIPT] = _SCRIPTS / "mend-build-files.sh"
    if any(source.build == "make" for source in cell.settings.sources):
        files[SECOND_TRY_SCRIPT] = _SCRIPTS / "second-try.sh"
    if layers_of(cell):
        files[f"{SCRIPTS_FOLDER}/keep-layer.sh"] = _SCRIPTS / "keep-layer.sh"
    return {name: _bundled_text(path) for name, path in files.items()}


def locked_files(cell: Cell) -> dict[str, str]:
    """Requirements files, in the order that they are installed."""
    locked = cell.locked
    if not locked:
        return {}
    parts = {
        "framework.txt": locked.framework,
        "dependencies.txt": locked.dependencies,
        "repositories.txt": locked.repositories,
    }
    return {name: "\n".join([*locked.options, *lines]) + "\n" for name, lines in parts.items() if lines}


def own_files(cell: Cell) -> dict[str, str]:
    files = locked_files(cell)
    if cell.environment and cell.environment.rewritten:
        files["environment.yml"] = cell.environment.rewritten
    return {f"{cell.folder}/{name}": text for name, text in files.items()}
