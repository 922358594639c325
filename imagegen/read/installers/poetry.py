"""Poetry and Pipenv, and the other project managers, whose locks are not read."""

from imagegen.read.installer import InstallOptions
from imagegen.read.installers import pip
from imagegen.read.installers.installing import build_project_wheel, carry_out, new_list
from imagegen.read.installers.pip_tools import export
from imagegen.read.installers.stops import poetry_2
from imagegen.read.machine.environments import Environment
from imagegen.read.machine.files import File, absolute
from imagegen.read.machine.unknown import CHECK_THE_IMAGE
from imagegen.read.projects.install_list import InstallList
from imagegen.read.projects.locks import add_pipfile_lock
from imagegen.read.projects.markers import python_for
from imagegen.read.projects.poetry import (
    add_poetry_lock,
    add_poetry_project,
    default_groups,
    python_bounds,
    standard_bounds,
)
from imagegen.read.projects.pyproject import ALL, Selection, names, pyproject_in
from imagegen.read.shell.arguments import Arguments, split_run
from imagegen.read.shell.command import DONE, NOT_FOLLOWED, Command, Result

_OPTIONS = (
    "-C --directory -P --project -E --extras --with --without --only -f --format -o --output --source -G"
    " -p --python"
)
_INSTALL_NOTHING = (
    *("", "about", "cache", "check", "config", "debug", "env", "init", "list", "lock", "new", "plugin"),
    *("python", "remove", "self", "shell", "show", "source", "version"),
)
# These add to a framework that is already there.
_PLUGIN_INSTALLERS = ("mim", "comfy")


def poetry(command: Command) -> Result:
    arguments, started = split_run(command.arguments, _OPTIONS)
    folder = command.path(arguments.value("-C", "--directory", "-P", "--project") or ".")
    action, *words = arguments.operands or [""]
    poetry_2.report_old_usage(command, arguments, folder)
    if action == "run":
        return command.run_in(_environment(command, folder), started, "VIRTUAL_ENV")
    if action == "export":
        listed = _requirements(command, arguments, command.environment_of("python"), folder)
        return export(command, listed, arguments.value("-o", "--output"))
    if action == "config" and words == ["virtualenvs.create", "false"]:
        command.machine.environments.poetry_makes_venvs = False
    elif action == "build":
        build_project_wheel(command, folder, arguments.value("-o", "--output"))
    elif arguments.operands[:2] == ["bundle", "venv"] and words[1:]:
        python = command.environment_of("python").python
        environment = command.machine.environments.at(command.path(words[-1]), python)
        listed = _requirements(command, arguments, environment, folder)
        carry_out(command, environment, listed, InstallOptions(first_index=True))
    elif action in ("install", "sync", "update", "add"):
        environment = _environment(command, folder)
        listed = _requirements(command, arguments, environment, folder)
        carry_out(command, environment, listed, InstallOptions(first_index=True))
        if action == "add":
            _add(command, environment, words)
    else:
        if action not in _INSTALL_NOTHING:
            what = f"{command} is a plugin's command, which may install packages."
            command.machine.omissions.doubt(what, CHECK_THE_IMAGE, command.origin)
        return NOT_FOLLOWED
    return DONE


def _add(command: Command, environment: Environment, words: list[str]) -> None:
    listed = new_list(command, environment)
    for word in words:
        name, _, bounds = word.partition("@")
        listed.add(word if "://" in word else name + standard_bounds(bounds), command.origin)
    carry_out(command, environment, listed, InstallOptions())


def _environment(command: Command, folder: str) -> Environment:
    environments, variables = command.machine.environments, command.variables
    default = command.environment_of("python")
    if active := variables.get("VIRTUAL_ENV"):
        return environments.at(command.path(active), default.python)
    # Poetry takes conda's active environment too, but spares the base.
    if (active := variables.get("CONDA_PREFIX")) and active != environments.conda_prefix("base"):
        return environments.at(command.path(active), default.python)
    is_turned_off = variables.get("POETRY_VIRTUALENVS_CREATE", "").lower() in ("0", "false")
    if is_turned_off or not environments.poetry_makes_venvs:
        # Its own venv may be first on PATH, and it looks past that.
        return environments.system if default.prefix == variables.get("POETRY_HOME") else default
    python = default.python
    if not python and (pyproject := pyproject_in(new_list(command, default), folder)):
        python = python_for(python_bounds(pyproject))
    environment = environments.at(absolute(".venv", folder), python)
    environment.may_lie_elsewhere = True
    # Unless it is told to keep it in the project, Poetry puts it under one of these.
    places = [
        variables.get("POETRY_VIRTUALENVS_PATH"),
        variables.get("POETRY_CACHE_DIR"),
        "~/.cache/pypoetry",
    ]
    environment.other_folders = tuple(command.path(place) for place in places if place)
    return environment


def _selection(arguments: Arguments, usual_groups: frozenset[str]) -> Selection:
    only = names(arguments.listed("--only"))
    groups = only or names(arguments.listed("--with"))
    if not only and arguments.action != "export":
        groups |= usual_groups
    if arguments.has("--all-groups"):
        groups |= {ALL}
    without = arguments.listed("--without")
    if arguments.has("--no-dev"):
        without.append("dev")
    extras = [ALL] if arguments.has("--all-extras") else arguments.listed("-E", "--extras")
    return Selection(names(extras), groups, names(without), with_main=not only or "main" in only)


def _requirements(
    command: Command, arguments: Arguments, environment: Environment, folder: str
) -> InstallList:
    listed = new_list(command, environment)
    if arguments.has("--only-root"):
        return listed
    pyproject = pyproject_in(listed, folder)
    selection = _selection(arguments, default_groups(pyproject) if pyproject else names([ALL]))
    lock_path = absolute("poetry.lock", folder)
    lock = None if arguments.action == "update" else command.machine.files.find(lock_path)
    if isinstance(lock, File):
        add_poetry_lock(listed, lock, folder, selection)
    elif lock is not None:
        command.report_unread(lock_path)
    elif pyproject:
        add_poetry_project(listed, pyproject, folder, selection)
    else:
        command.report_unread(absolute("pyproject.toml", folder))
    return listed


def pipenv(command: Command) -> Result:
    arguments, started = split_run(command.arguments, "--python --categories -r")
    action, *words = arguments.operands or [""]
    if action not in ("install", "sync", "run", "requirements"):
        return NOT_FOLLOWED
    environment = command.environment_of("python")
    if not arguments.has("--system"):
        environment = command.machine.environments.at(command.path(".venv"), environment.python)
        environment.may_lie_elsewhere = True
    if action == "run":
        return command.run_in(environment, started, "VIRTUAL_ENV")

    listed = new_list(command, environment)
    lock = command.machine.files.find(command.path("Pipfile.lock"))
    if words or arguments.has("-r"):
        pip.add_arguments(command, listed, arguments, words)
    elif isinstance(lock, File):
        add_pipfile_lock(listed, lock, command.folder, arguments.has("-d", "--dev"))
    else:
        command.report_unread(command.path("Pipfile.lock"))
    if action == "requirements":
        return export(command, listed, None)
    carry_out(command, environment, listed, InstallOptions())
    return DONE


def other_installer(command: Command) -> Result:
    """PDM, Hatch, Rye, Spack and the like."""
    if {"install", "sync", "add", "create", "export"} & set(command.arguments[:2]):
        omissions = command.machine.omissions
        report = omissions.doubt if command.name in _PLUGIN_INSTALLERS else omissions.gap
        what = f"{command} installs packages with a tool that imagegen does not follow."
        report(what, CHECK_THE_IMAGE, command.origin)
    return NOT_FOLLOWED
