"""What uv takes from its options, its UV_ variables and its settings file."""

import posixpath

from imagegen.model.versions import Version, dotted
from imagegen.read.installer import InstallOptions
from imagegen.read.installers.installing import new_list
from imagegen.read.installers.pip_settings import PIP_OPTIONS
from imagegen.read.machine.environments import Environment
from imagegen.read.machine.files import File, absolute
from imagegen.read.machine.unknown import UNKNOWN
from imagegen.read.projects.install_list import InstallList
from imagegen.read.projects.markers import python_for, python_in, pythons_allowed
from imagegen.read.projects.pyproject import ALL, Selection, names, pyproject_in
from imagegen.read.projects.requirements import RequirementsReader
from imagegen.read.projects.tables import Table, read_toml
from imagegen.read.shell.arguments import Arguments
from imagegen.read.shell.command import Command

UV_OPTIONS = (
    f"{PIP_OPTIONS} -p --extra --no-extra --no-group --only-group --package --project --directory"
    " --torch-backend --index-strategy --link-mode --override --overrides --prerelease --resolution"
    " --exclude-newer -P --upgrade-package --reinstall-package --refresh-package --no-install-package"
    " --no-build-isolation-package --no-emit-package --python-platform --python-preference --config-file"
    " --allow-insecure-host --format --with --with-requirements --from --env-file --prompt --out-dir -b"
    " --config-setting --color --install-dir --excludes --optional"
)


def requested_python(command: Command, arguments: Arguments) -> str:
    return arguments.value("-p", "--python") or command.variables.get("UV_PYTHON", "")


def choose_python(command: Command, arguments: Arguments, folder: str, bounds: str) -> Version | None:
    """The one that is asked for, else one that is there and fits, else one that uv downloads."""
    machine = command.machine
    request = requested_python(command, arguments)
    if "/" in request and not python_in(posixpath.basename(request)):
        return command.environment_of(request).python
    pinned = machine.files.find(absolute(".python-version", folder))
    if not request and isinstance(pinned, File):
        request = pinned.text()
    if not machine.os and machine.options.python:
        return machine.options.python

    present = command.environment_of("python").python
    fitting = [
        each for each in (machine.environments.managed_python, present) if each in pythons_allowed(bounds)
    ]
    python = python_in(request) or next(iter(fitting), None)
    if machine.is_building and (not python or python != present):
        note_downloaded_python(command, python)
    return python or python_for(bounds)


def note_downloaded_python(command: Command, python: Version | None) -> None:
    version = dotted(python) if python else None
    command.machine.add_system_package("python", version, "download", command.origin)


def configured_list(command: Command, arguments: Arguments, environment: Environment) -> InstallList:
    """An empty list with the indexes and constraints that uv is told to use."""
    listed, variables = new_list(command, environment), command.variables
    listed.index_url = variables.get("UV_DEFAULT_INDEX") or variables.get("UV_INDEX_URL") or None
    indexes = arguments.values("--index")
    for name in ("UV_INDEX", "UV_EXTRA_INDEX_URL", "UV_FIND_LINKS"):
        indexes += variables.get(name, "").split()
    for index in indexes:
        # An index can be given a name: pytorch=https://...
        listed.extra_index_urls.append(index[max(index.find("http"), 0) :])
    reader = RequirementsReader(listed, variables, command.folder)
    for name in variables.get("UV_CONSTRAINT", "").split():
        reader.add_file(command.path(name), command.origin, as_constraints=True)
    return listed


def settings_in(listed: InstallList, folder: str) -> Table | None:
    own_file = listed.tree.find(absolute("uv.toml", folder))
    if isinstance(own_file, File):
        return read_toml(own_file)
    pyproject = pyproject_in(listed, folder)
    return pyproject.table("tool", "uv") if pyproject else None


def setting(name: str, command: Command, arguments: Arguments, settings: Table | None) -> str:
    variable = "UV_" + name.upper().replace("-", "_")
    value = arguments.value(f"--{name}") or command.variables.get(variable)
    if value or not settings:
        return value or ""
    return settings.text(name) or settings.table("pip").text(name)


def install_options(command: Command, arguments: Arguments, settings: Table | None) -> InstallOptions:
    return InstallOptions(
        first_index=setting("index-strategy", command, arguments, settings) != "unsafe-best-match",
        upgrade=arguments.has("-U", "--upgrade"),
        upgrades_dependencies=arguments.has("-U", "--upgrade"),
        with_dependencies=not arguments.has("--no-deps"),
    )


def torch_backend(command: Command, arguments: Arguments, settings: Table | None) -> str | None:
    backend = setting("torch-backend", command, arguments, settings)
    if backend != "auto":
        return backend or None
    if not command.machine.is_building:
        return UNKNOWN
    what = "uv's torch backend `auto` looks for a GPU, and a build has none, so it takes the CPU build."
    command.machine.omissions.note(what, "Name the backend, such as cu128.", command.origin)
    return "cpu"


def selection_of(command: Command, arguments: Arguments, default_groups: list[str]) -> Selection:
    only = arguments.values("--only-group")
    if arguments.has("--only-dev"):
        only.append("dev")
    groups = [*only, *arguments.listed("--group")]
    if not only and not arguments.has("--no-default-groups"):
        groups += default_groups
    if arguments.has("--all-groups"):
        groups.append(ALL)
    without = arguments.values("--no-group")
    if arguments.has("--no-dev") or command.is_on("UV_NO_DEV"):
        without.append("dev")
    extras = [ALL] if arguments.has("--all-extras") else arguments.listed("--extra")
    without_extras = names(arguments.values("--no-extra"))
    return Selection(names(extras), names(groups), names(without), not only, without_extras)
