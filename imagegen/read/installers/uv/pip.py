"""`uv pip`."""

import posixpath
import re

from imagegen.model.package import BASE_IMAGE
from imagegen.read.installer import InstallOptions
from imagegen.read.installers import pip
from imagegen.read.installers.cutoff import apply_cutoff
from imagegen.read.installers.installing import carry_out, new_list
from imagegen.read.installers.isolation import note_uv_isolation
from imagegen.read.installers.local_versions import report_pins_with_no_index
from imagegen.read.installers.pip_tools import compile_requirements
from imagegen.read.installers.stops.system_pip import report_uv_in_the_system
from imagegen.read.installers.uv import settings
from imagegen.read.machine.environments import Environment
from imagegen.read.machine.files import absolute, folders_above
from imagegen.read.projects.install_list import InstallList, LocalPath
from imagegen.read.projects.locks import is_pylock
from imagegen.read.projects.markers import canonical
from imagegen.read.projects.pyproject import apply_uv_settings, override
from imagegen.read.projects.requirements import REQUIREMENT_FILES, RequirementsReader
from imagegen.read.shell.arguments import Arguments
from imagegen.read.shell.command import DONE, Command, Result


def uv_pip(command: Command, arguments: Arguments) -> Result:
    action, *words = arguments.operands[1:] or [""]
    environment = _environment(command, arguments)
    command.machine.followed += 1
    if arguments.has("--dry-run"):
        return DONE
    if action == "install":
        in_file = settings.settings_in(new_list(command, environment), command.folder)
        if not in_file or not in_file.table("pip").get("system"):
            report_uv_in_the_system(command, arguments, environment)
        install(command, arguments, environment, words)
    elif action == "sync":
        environment.packages = ()
        install(command, arguments.with_values("-r", words), environment, [])
    elif action == "uninstall":
        pip.uninstall(command, environment, words, arguments)
    elif action == "compile":
        return compile_requirements(command, words, arguments)
    elif action == "freeze":
        return pip.freeze(environment)
    return DONE


def _environment(command: Command, arguments: Arguments) -> Environment:
    environments = command.machine.environments
    request = settings.requested_python(command, arguments)
    if request and (named := environments.by_prefix.get(command.path(request))):
        return named
    if "/" in request:
        return command.environment_of(request)
    if arguments.has("--system") or command.is_on("UV_SYSTEM_PYTHON"):
        return command.environment_of("python")
    if active := command.variables.get("VIRTUAL_ENV") or command.variables.get("CONDA_PREFIX"):
        return environments.at(command.path(active))
    for folder in folders_above(command.folder):
        if nearest := environments.by_prefix.get(absolute(".venv", folder)):
            return nearest
    return command.environment_of("python")


def install(command: Command, arguments: Arguments, environment: Environment, words: list[str]) -> None:
    listed = settings.configured_list(command, arguments, environment)
    # Unlike pip, uv takes a pyproject.toml for a requirements file.
    files = arguments.values(*REQUIREMENT_FILES)
    manifests = [name for name in files if name.endswith(".toml") and not is_pylock(name)]
    extras = settings.selection_of(command, arguments, []).extras
    for name in manifests:
        listed.local_paths.append(LocalPath(posixpath.dirname(command.path(name)), extras, command.origin))
    others = [name for name in files if name not in manifests]
    pip.add_arguments(command, listed, arguments.without(*REQUIREMENT_FILES).with_values("-r", others), words)

    in_file = settings.settings_in(listed, command.folder)
    note_uv_isolation(command, listed, in_file)
    if in_file:
        apply_uv_settings(listed, in_file, command.folder)
    _apply_overrides(command, arguments, environment, listed)
    options = settings.install_options(command, arguments, in_file)
    options = options._replace(torch_backend=settings.torch_backend(command, arguments, in_file))
    if arguments.has("--reinstall", "--force-reinstall") or pip.has_new_target(
        command, arguments, environment
    ):
        options = pip.forget_present(command, environment, listed, options)
    elif options.upgrades_dependencies:
        pip.report_unknown_dependencies(command, environment, listed, options)
    elif _is_for_a_venv_on_the_system(command, arguments, environment):
        # Unlike pip, uv does not look beyond the venv, and so installs another copy into it.
        outside = {each.name for each in environment.packages if each.brought_by == BASE_IMAGE}
        _forget(environment, listed, options, outside)
    if not command.shell.condition:
        renewed = arguments.values("-P", "--upgrade-package", "--reinstall-package")
        _forget(environment, listed, options, {canonical(re.split("[<>=~]", each)[0]) for each in renewed})
    apply_cutoff(listed, settings.setting("exclude-newer", command, arguments, in_file), command.origin)
    if settings.setting("resolution", command, arguments, in_file).startswith("lowest"):
        _report_lowest(listed)
    pip.note_other_folder(command, arguments, environment)
    if not in_file and not options.torch_backend:
        report_pins_with_no_index(command, environment, listed)
    carry_out(command, environment, listed, options)


def _report_lowest(listed: InstallList) -> None:
    for each in [each for each in listed.requirements if listed.is_gpu_package(each.name)]:
        if each.origin and not each.exact_version:
            listed.requirements.remove(each)
            listed.add_unknown_release(each.name, "is left to uv's lowest resolution", each.origin)


def _is_for_a_venv_on_the_system(command: Command, arguments: Arguments, environment: Environment) -> bool:
    """One that was made with --system-site-packages."""
    if arguments.has("--system") or command.is_on("UV_SYSTEM_PYTHON") or command.shell.condition:
        return False
    environments = command.machine.environments
    prefixes = {prefix for prefix, each in environments.by_prefix.items() if each is environments.system}
    return environment is environments.system and bool(prefixes - {environments.conda_root})


def _forget(environment: Environment, listed: InstallList, options: InstallOptions, names: set[str]) -> None:
    """Those of them that this install needs are chosen afresh."""
    if names:
        environment.remove(names & pip.names_needed(environment, listed, options))


def _apply_overrides(
    command: Command, arguments: Arguments, environment: Environment, listed: InstallList
) -> None:
    overrides = new_list(command, environment)
    reader = RequirementsReader(overrides, command.variables, command.folder)
    from_variable = command.variables.get("UV_OVERRIDE", "").split()
    for name in arguments.values("--override", "--overrides") + from_variable:
        listed.has_overrides = True
        reader.add_file(command.path(name), command.origin)
    listed.omissions.add(overrides.omissions)
    override(listed, overrides.requirements)
