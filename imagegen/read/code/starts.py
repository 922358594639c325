"""The Python file that a container's command starts."""

import posixpath
import re
from collections.abc import Mapping

from imagegen.model.steps import GpuDemand
from imagegen.read.machine.files import File, absolute
from imagegen.read.machine.machine import Script
from imagegen.read.machine.unknown import UNKNOWN
from imagegen.read.shell.command import NOT_FOLLOWED, Command, Result

LAUNCHERS = (
    "accelerate",
    "celery",
    "deepspeed",
    "fastapi",
    "gunicorn",
    "streamlit",
    "torchrun",
    "uvicorn",
)
_OF_PROJECTS = ("api", "app", "backend", "main", "server", "src")
_ADDS_A_ROOT = re.compile(r"--(app-dir|chdir|pythonpath|config)|(^| )-c ")
_APP = re.compile(r"([A-Za-z_][\w.-]*):[A-Za-z_][\w.()]*")


def note_file(command: Command, path: str) -> None:
    _note(command, path, posixpath.dirname(path))
    note_if_absent(command, path)


def note_if_absent(command: Command, path: str) -> None:
    machine = command.machine
    is_sure = command.surely_counts and not machine.is_building and UNKNOWN not in path
    if is_sure and machine.files.find(path) is None:
        machine.absent_script = machine.absent_script or path


def note_main_module(command: Command, module: str) -> None:
    """Where it is absent, only a name that no library has is sure to be the project's."""
    note_module(command, module)
    machine = command.machine
    has_other_roots = python_path(command.variables) or _ADDS_A_ROOT.search(" ".join(command.arguments))
    if module.partition(".")[0] not in _OF_PROJECTS or has_other_roots or machine.has_installed_a_folder:
        return
    start = command.path(module.replace(".", "/"))
    if machine.files.find(start) is None:
        note_if_absent(command, f"{start}.py")


def note_module(command: Command, module: str) -> None:
    for root in (command.folder, *map(command.path, python_path(command.variables))):
        start = absolute(module.replace(".", "/"), root)
        for path in (f"{start}.py", f"{start}/__main__.py", f"{start}/__init__.py"):
            _note(command, path, command.folder)


def launcher(command: Command) -> Result:
    """uvicorn and its like take `module:app`, and the others a file."""
    if command.name != "torchrun" and command.surely_counts and not command.machine.is_building:
        command.machine.launchers += ((command.name, command.origin),)
    if command.name == "celery":
        _note_celerys_modules(command)
        return NOT_FOLLOWED
    for word in command.arguments:
        if app := _APP.fullmatch(word):
            note_main_module(command, app[1])
            break
        if word.endswith(".py") and command.name == "fastapi":
            # It looks for the top of the file's package.
            path = command.path(word)
            _note(command, path, posixpath.dirname(path), command.folder)
            break
        if word.endswith(".py") and command.name != "gunicorn":
            note_file(command, command.path(word))
            break
    return NOT_FOLLOWED


def _note_celerys_modules(command: Command) -> None:
    """The application may be a module or a name in one. By custom, its tasks are in a `tasks` beside it."""
    app = re.search(r"(?:^| )(?:-A|--app)[ =]?([\w.]{1,200})", " ".join(command.arguments))
    if app:
        parent = app[1].rpartition(".")[0]
        for module in (app[1], parent, f"{app[1]}.celery", f"{app[1]}.tasks", f"{parent}.tasks".lstrip(".")):
            if module:
                note_module(command, module)


def note_demands(command: Command) -> None:
    """For any command. On vLLM's own image, the words are its server's."""
    machine, text = command.machine, " ".join(command.words)
    has_options = "--" in text and "-c" not in command.arguments[:1]
    if machine.is_building or command.shell.condition or machine.gpu_demands or not has_options:
        return
    for row in machine.catalog.section("notes/gpu_demands")["in_start_commands"]:
        is_for_it = row["of"] in text or machine.base.startswith(f"{row['of']}/")
        if is_for_it and re.search(rf"(?:^| ){row['option']}[ =]{row['value']}\b", text):
            origin = command.origin_of(row["value"])
            machine.gpu_demands += (GpuDemand(row["what"], row["sm"], row["remedy"], origin),)


def _note(command: Command, path: str, *roots: str) -> None:
    machine = command.machine
    if not machine.is_building and isinstance(machine.files.find(path), File):
        all_roots = dict.fromkeys((*roots, *map(command.path, python_path(command.variables))))
        is_sure = command.name != "fastapi" and UNKNOWN not in "".join(all_roots)
        machine.scripts += (Script(path, tuple(all_roots), _environment(command), is_sure),)


def _environment(command: Command) -> str | None:
    """A script of the image's, a link or a variable may choose the Python in a way that is not followed."""
    machine, variables = command.machine, command.variables
    search_path = variables.get("PATH", "")
    is_redirected = "ENV_NAME" in variables or "-packages" in variables.get("PYTHONPATH", "")
    if command.origin != machine.start_origin or is_redirected or UNKNOWN in search_path:
        return None
    places = [absolute(command.name, command.path(folder)) for folder in search_path.split(":")]
    if any(map(machine.files.was_placed, places)):
        return None
    return command.environment.prefix


def python_path(variables: Mapping[str, str]) -> list[str]:
    return [each for each in variables.get("PYTHONPATH", "").split(":")[:20] if each]
