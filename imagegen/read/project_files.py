"""The stack that a requirements file, a lock or a project's manifest gives when its own tool installs it."""

import posixpath
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from imagegen.catalog.catalog import Catalog
from imagegen.model.origin import Origin
from imagegen.model.stack import Stack
from imagegen.model.versions import Version
from imagegen.read.installers.pip_settings import CONFIG_FILES
from imagegen.read.installers.programs import run_program
from imagegen.read.machine.disk import Disk
from imagegen.read.machine.environments import gets_newest_setuptools
from imagegen.read.machine.files import File, Removed, Subtree, absolute
from imagegen.read.machine.inventory import stack_of
from imagegen.read.machine.limits import LARGEST_LOCK, Budget
from imagegen.read.machine.machine import Machine, Script
from imagegen.read.machine.unknown import quoted
from imagegen.read.on_base import installed_on, stage_to_install_on
from imagegen.read.options import ReadOptions
from imagegen.read.preinstalled import extensions_of_ngcs_torch
from imagegen.read.projects.install_list import InstallList
from imagegen.read.projects.markers import python_for, python_in, pythons_allowed
from imagegen.read.projects.poetry import python_bounds
from imagegen.read.projects.requirements import RequirementsReader
from imagegen.read.projects.setuptools import SetupScript
from imagegen.read.projects.tables import read_toml
from imagegen.read.shell.command import Command
from imagegen.read.shell.interpreter import Shell

_LOCKS = ("uv.lock", "poetry.lock", "pixi.lock")
_COMMANDS = {
    "requirements.txt": "pip install -r requirements.txt",
    "pylock.toml": "pip install -r pylock.toml",
    "setup.py": "pip install .",
    "setup.cfg": "pip install .",
    "environment.yml": "conda env create -n base -f environment.yml",
    "spec-file.txt": "conda create -n base --file spec-file.txt",
    "Pipfile.lock": "pipenv sync",
    "uv.lock": "uv sync --frozen",
    "pyproject.toml": "uv sync",
    "poetry.lock": "poetry install",
    "pixi.lock": "pixi install",
    "pixi.toml": "pixi install",
}


class ProjectFile(NamedTuple):
    path: Path
    text: str
    # The usual name of such a file.
    kind: str

    @property
    def file(self) -> File:
        return File(Origin(str(self.path)), self.text)


def listed_in(requirements: ProjectFile, catalog: Catalog) -> InstallList:
    disk = Disk(requirements.path)
    listed = InstallList(disk, "amd64", None, catalog)
    RequirementsReader(listed, {}, disk.folder).add_text(requirements.file, disk.folder)
    return listed


def invalid_lines(project: ProjectFile, catalog: Catalog) -> list[str]:
    """A message for each line of a requirements file that pip would refuse."""
    invalid = listed_in(project, catalog).invalid
    return [f"{origin}: {quoted(text)} is not a requirement." for text, origin in invalid]


def tool_of(project: ProjectFile) -> str:
    """The kind of file whose command installs this one."""
    if project.kind != "pyproject.toml":
        return project.kind
    pyproject = read_toml(project.file)
    tools = pyproject.table("tool")
    if "pixi" in tools:
        return "pixi.toml"
    if "poetry" in tools and "uv" not in tools:
        return "poetry.lock"
    is_dynamic = "dependencies" in pyproject.table("project").texts("dynamic")
    return (
        "setup.py"
        if is_dynamic or not ("project" in pyproject or "dependency-groups" in pyproject)
        else project.kind
    )


def plain_install(
    project: ProjectFile, options: ReadOptions, catalog: Catalog, command: Sequence[str] = ()
) -> Stack:
    """What `command` installs. With none, it is the usual one of the file's tool."""
    disk = Disk(project.path)
    stage = stage_to_install_on(options.base, options, catalog) if options.base else None
    machine = stage.machine if stage else Machine(options, catalog, Budget())
    variables = stage.inherited if stage else {}
    machine.files.place("/", Subtree(disk, "/"))
    # The file is judged by itself, whatever lock lies beside it.
    for name in _LOCKS:
        machine.files.place(absolute(name, disk.folder), Removed())
    # The answer is for another host, and must not depend on how pip is set up on this one.
    for name in CONFIG_FILES:
        machine.files.place(name.replace("~", "/root"), Removed())
    is_requirements = project.kind == "requirements.txt"
    path = disk.path if is_requirements else absolute(project.kind, disk.folder)
    machine.files.place(path, project.file)
    system = machine.environments.system
    system.python = options.python or system.python or _python(project, machine, disk.folder)
    system.has_newest_setuptools |= options.is_in_new_conda_environment and gets_newest_setuptools(
        system.python
    )

    # Only pip keeps what the first steps installed.
    is_after_steps = options.first_steps and project.kind == "pyproject.toml"
    words = _COMMANDS["setup.py" if is_after_steps else tool_of(project)].split()
    words = [*words[:-1], path] if is_requirements else _with_choices(words, options)
    if is_requirements and options.is_for_uv:
        words = ["uv", *words, "--system"]
    folder = disk.folder
    if is_requirements and posixpath.basename(folder) == "requirements":
        folder = posixpath.dirname(folder)
    shell = Shell(machine, run_program, variables, folder)
    for step in options.first_steps:
        environments = machine.environments
        if step.words[0] == "conda":
            # pip installs into the environment that conda has filled.
            environments.conda_root = environments.conda_prefix("base")
            environments.by_prefix[environments.conda_root] = environments.system
        run_program(Command(list(step.words), shell, variables, folder, step.origin))
    run_program(Command(list(command or words), shell, variables, folder, Origin(str(project.path))))
    for program in options.programs:
        path = absolute(program.absolute().as_posix(), "/")
        machine.scripts += (Script(path, (posixpath.dirname(path), folder, absolute("src", folder))),)
    machine.omissions.gaps += extensions_of_ngcs_torch(system.packages)
    stack = stack_of(machine, str(project.path), list(machine.environments)[-1])
    return installed_on(options.base, stack) if options.base else stack


def _with_choices(words: list[str], options: ReadOptions) -> list[str]:
    if words[0] == "uv":
        return [
            *words,
            *(f"--extra={each}" for each in options.extras),
            *(f"--group={each}" for each in options.groups),
        ]
    if words[0] == "poetry":
        return [
            *words,
            *(f"--extras={each}" for each in options.extras),
            *(f"--with={each}" for each in options.groups),
        ]
    if words[0] == "pixi":
        return [*words, f"--environment={options.pixi_environment or 'default'}"]
    if words[-1] == "." and options.extras:
        return [*words[:-1], f".[{','.join(options.extras)}]"]
    return words


def pythons_in_range(project: ProjectFile) -> Sequence[Version]:
    """Those that the manifest of a Python project allows. Empty for any other file."""
    if project.kind == "setup.py":
        return pythons_allowed(SetupScript(project.file).python_bounds)
    manifest = project.path.with_name("pyproject.toml")
    if project.kind not in ("pyproject.toml", "uv.lock", "poetry.lock") or not manifest.is_file():
        return []
    return pythons_allowed(python_bounds(read_toml(File(Origin(str(manifest)), manifest))))


def _python(project: ProjectFile, machine: Machine, folder: str) -> Version | None:
    pinned = machine.files.find(absolute(".python-version", folder))
    if isinstance(pinned, File) and (python := python_in(pinned.text()[:100])):
        return python
    if project.kind == "pyproject.toml":
        return python_for(python_bounds(read_toml(project.file)))
    if project.kind == "setup.py":
        return python_for(SetupScript(project.file).python_bounds)
    if project.kind == "pylock.toml":
        return python_for(read_toml(project.file, LARGEST_LOCK).text("requires-python"))
    return None
