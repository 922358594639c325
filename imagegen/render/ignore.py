"""A Dockerfile's own ignore file, which keeps the build context small and its cache keys steady."""

import posixpath
from functools import cached_property

from imagegen.files.text import read_text
from imagegen.matrix.lockfile import lock_path
from imagegen.matrix.model import OUTPUT_FOLDER, Cell, Matrix, inside
from imagegen.render.inputs import own_files, shared_files

_NEVER_SOURCE = (
    "**/.git",
    "**/.env",
    "**/.venv",
    "**/.pixi",
    "**/__pycache__",
    "**/*.egg-info",
    "**/.*_cache",
    ".imagegen",
)
_BUILD_OUTPUT = {
    "cmake": ("build", "cmake-build-*"),
    "pip": ("build", "dist"),
    "cargo": ("target",),
    "meson": ("builddir",),
}


class IgnoreRules:
    def __init__(self, matrix: Matrix) -> None:
        self.matrix = matrix

    def for_cell(self, cell: Cell) -> str:
        sources = cell.settings.sources
        folders = list(dict.fromkeys(source.path for source in sources))
        rules = [] if "." in folders else ["*", *(f"!{folder}" for folder in folders)]
        for source in sources:
            outputs = _BUILD_OUTPUT.get(source.build, ())
            rules += [source.in_folder(posixpath.normpath(f"{source.subfolder}/{name}")) for name in outputs]
        if sources:
            rules += self._of_project
        needed = [*shared_files(cell), *own_files(cell), *cell.requirement_files]
        if cell.environment and (project := cell.settings.environment_source):
            needed += map(project.in_folder, cell.environment.files)
        rules += [f"!{name}" for name in needed]
        return "\n".join(rules) + "\n"

    @cached_property
    def _of_project(self) -> list[str]:
        matrix = self.matrix
        rules = [*_NEVER_SOURCE, OUTPUT_FOLDER, matrix.path.name, lock_path(matrix.path).name]
        # This file takes the place of the project's own, so it repeats that.
        if (matrix.root / ".dockerignore").is_file():
            own = read_text(inside(matrix.root, ".dockerignore")).strip()
            rules += ["# From .dockerignore:", own, "# End of .dockerignore."]
        return rules + sorted(
            {secret.file for cell in matrix.cells for secret in cell.settings.secrets if secret.file}
        )
