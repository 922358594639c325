"""pip, and the tools that take its options."""

import posixpath
from dataclasses import replace

from imagegen.model.package import FRAMEWORKS
from imagegen.read.installer import InstallOptions, install
from imagegen.read.installers.cutoff import apply_cutoff
from imagegen.read.installers.installing import carry_out, new_list, write_wheel
from imagegen.read.installers.local_versions import report_pins_with_no_index
from imagegen.read.installers.numpy_pins import renew_numpy
from imagegen.read.installers.pip_settings import PIP_OPTIONS, configured_list, set_setting
from imagegen.read.installers.shared_files import note_shared_files
from imagegen.read.installers.stops.cannot_uninstall import report_replaced_apt_packages
from imagegen.read.installers.stops.old_metadata import report_old_metadata, report_removed_options
from imagegen.read.installers.stops.pytorch_index import report_other_packages
from imagegen.read.installers.stops.system_pip import report_system_pip
from imagegen.read.installers.stops.uncopied_list import uncopied_list
from imagegen.read.installers.unavailable import report_absent_folders
from imagegen.read.machine.environments import Environment
from imagegen.read.machine.files import File
from imagegen.read.machine.machine import undecided
from imagegen.read.machine.unknown import ASK_UV, UNKNOWN
from imagegen.read.projects.install_list import SET_THE_VALUE, InstallList
from imagegen.read.projects.locks import add_pylock, is_pylock
from imagegen.read.projects.pyproject import Selection, add_dependencies, names, pyproject_in
from imagegen.read.projects.requirements import EDITABLES, REQUIREMENT_FILES, RequirementsReader
from imagegen.read.shell.arguments import Arguments
from imagegen.read.shell.command import DONE, NO_ANSWER, NOT_FOLLOWED, Command, Result

# The parser drops the `-` in `-r - <<END`.
_STANDARD_INPUT = ("-", "", "/dev/stdin")


def pip(command: Command) -> Result:
    command.machine.followed += 1
    arguments = Arguments(command.arguments, PIP_OPTIONS)
    action, *words = arguments.operands or [""]
    environment = command.environment_of(arguments.value("--python") or command.words[0])
    if action == "install":
        _install(command, arguments, environment)
    elif action in ("wheel", "download"):
        _save_wheels(command, arguments, environment)
    elif action == "uninstall":
        uninstall(command, environment, words, arguments)
    elif action == "freeze":
        return freeze(environment)
    elif action == "config" and len(words) == 3 and words[0] == "set":
        set_setting(command, words[1], words[2])
    else:
        return NO_ANSWER if action == "show" else NOT_FOLLOWED
    return DONE


def pip_sync(command: Command) -> Result:
    arguments = Arguments(command.arguments, PIP_OPTIONS)
    files = arguments.operands or ["requirements.txt"]
    return pip(command._replace(words=[command.words[0], "install", *(f"-r{name}" for name in files)]))


def pipx(command: Command) -> Result:
    arguments = Arguments(command.arguments, f"{PIP_OPTIONS} --pip-args")
    if arguments.action in ("install", "inject"):
        _install(
            command, arguments, command.machine.environments.at(command.path("~/.local/share/pipx/venvs"))
        )
    return DONE


def add_arguments(command: Command, listed: InstallList, arguments: Arguments, words: list[str]) -> None:
    """A command's own requirements, files and indexes. The indexes in a file override the command's."""
    reader = RequirementsReader(listed, command.variables, command.folder)
    for word in words:
        text = command.path(word) if word.startswith("~/") else word
        reader.add_path_or_requirement(text, command.origin_of(word))
    files = arguments.values(*REQUIREMENT_FILES)
    reader.add_options(arguments.without(*REQUIREMENT_FILES), command.folder, command.origin_of)
    if arguments.value("-i", "--index-url") == "":
        listed.index_url = UNKNOWN
    for word in files:
        _add_file(command, reader, word)
    if not (words or files or listed.local_paths or arguments.has(*EDITABLES, "--group")):
        listed.omissions.gap(f"{command} names nothing to install.", SET_THE_VALUE, command.origin)


def _add_file(command: Command, reader: RequirementsReader, word: str) -> None:
    path = word if "://" in word else command.paths(word)[0]
    entry = command.machine.files.find(command.path(path))
    if word in _STANDARD_INPUT:
        reader.add_text(command.input or File(command.origin, UNKNOWN), command.folder)
    elif isinstance(entry, File) and is_pylock(word):
        add_pylock(reader.listed, entry, posixpath.dirname(path), Selection())
    elif "://" not in word and (fault := uncopied_list(command, path)):
        reader.listed.omissions.gaps.append(fault)
    else:
        reader.add_file(path, command.origin_of(word))


def _requirements(command: Command, arguments: Arguments, environment: Environment) -> InstallList:
    listed = configured_list(command, environment)
    # pip takes an option by its first letters.
    listed.index_url = arguments.value("--index") or listed.index_url
    add_arguments(command, listed, arguments, arguments.operands[1:])
    groups = names([group.rpartition(":")[2] for group in arguments.values("--group")])
    if groups and (pyproject := pyproject_in(listed, command.folder)):
        add_dependencies(listed, pyproject, command.folder, Selection(groups=groups, with_main=False))
    elif groups:
        command.report_unread(command.path("pyproject.toml"))
    return listed


def _options(command: Command, arguments: Arguments) -> InstallOptions:
    no_dependencies = arguments.has("--no-deps", "--no-dependencies") or command.is_on("PIP_NO_DEPS")
    upgrade = arguments.has("-U", "--upgrade")
    is_eager = upgrade and arguments.value("--upgrade-strategy") == "eager"
    return InstallOptions(
        upgrade=upgrade, upgrades_dependencies=is_eager, with_dependencies=not no_dependencies
    )


def _install(command: Command, arguments: Arguments, environment: Environment) -> None:
    if arguments.has("--dry-run"):
        return
    listed, options = _requirements(command, arguments, environment), _options(command, arguments)
    starts_afresh = arguments.has("--force-reinstall", "--force", "-I", "--ignore-installed")
    if starts_afresh or has_new_target(command, arguments, environment):
        options = forget_present(command, environment, listed, options)
    elif options.upgrades_dependencies:
        report_unknown_dependencies(command, environment, listed, options)
    apply_cutoff(listed, arguments.value("--uploaded-prior-to") or "", command.origin)
    note_other_folder(command, arguments, environment)
    report_pins_with_no_index(command, environment, listed)
    report_absent_folders(command, listed)
    report_old_metadata(command, environment, listed)
    report_removed_options(command, arguments, environment)
    report_other_packages(command, environment, listed)
    if command.name != "pipx":
        report_replaced_apt_packages(command, arguments, environment, listed)
        report_system_pip(command, arguments, environment, listed)
    carry_out(command, environment, listed, options)


def forget_present(
    command: Command, environment: Environment, listed: InstallList, options: InstallOptions
) -> InstallOptions:
    """A reinstall chooses afresh, from this command's indexes, and does so for the dependencies too."""
    if command.shell.condition:
        return options._replace(upgrade=True)
    environment.remove({each.name for each in listed.requirements})
    if options.with_dependencies:
        environment.remove(names_needed(environment, listed, options))
        report_unknown_dependencies(command, environment, listed, options)
        renew_numpy(environment, listed)
    return options


def names_needed(environment: Environment, listed: InstallList, options: InstallOptions) -> set[str]:
    """What this install would bring if nothing were there yet."""
    anew = options._replace(platform=listed.platform, python=environment.python)
    return {each.name for each in install((), listed.requirements, anew, listed.catalog)}


def has_new_target(command: Command, arguments: Arguments, environment: Environment) -> bool:
    """An install with --target sees nothing that is outside of that folder."""
    target = arguments.value("-t", "--target")
    return bool(target) and command.path(target or "") not in environment.other_folders


def report_unknown_dependencies(
    command: Command, environment: Environment, listed: InstallList, options: InstallOptions
) -> None:
    machine = command.machine
    stranger = next((each for each in listed.requirements if machine.is_stranger(each.name)), None)
    framework = next((each for each in environment.packages if each.name in FRAMEWORKS), None)
    if stranger and framework and options.with_dependencies and machine.options.install is install:
        what = (
            f"The catalog lacks {stranger.name}. This step installs its dependencies afresh, "
            f"and so may replace {framework}."
        )
        machine.omissions.gap(what, ASK_UV, stranger.origin)


def note_other_folder(command: Command, arguments: Arguments, environment: Environment) -> None:
    """A later stage may copy the packages from there."""
    variables = command.variables
    folder = arguments.value("-t", "--target", "--prefix", "--root")
    folder = folder or variables.get("PIP_TARGET") or variables.get("PIP_PREFIX")
    cannot_write_to_system = variables.get("HOME", "/root") != "/root" and not environment.prefix
    if arguments.has("--user") or command.is_on("PIP_USER") or cannot_write_to_system:
        folder = folder or variables.get("PYTHONUSERBASE") or "~/.local"
    if folder and command.path(folder) not in environment.other_folders:
        environment.other_folders += (command.path(folder),)


def _save_wheels(command: Command, arguments: Arguments, environment: Environment) -> None:
    folder = command.path(arguments.value("-w", "--wheel-dir", "-d", "--dest") or ".")
    scratch = replace(environment, packages=())
    listed = _requirements(command, arguments, scratch)
    carry_out(command, scratch, listed, _options(command, arguments))
    settled = {package.name: package for package in scratch.packages if package.version}
    for name, package in settled.items():
        is_from_pypi = package.build is not None and package.build.on_pypi
        write_wheel(command, folder, name, package.version if is_from_pypi else package.full_version)
    # One wheel stands for all the others.
    others = "".join(f"{each}\n" for each in listed.requirements if each.name not in settled)
    write_wheel(command, folder, f"others-{command.origin.line}", "0", others)


def uninstall(command: Command, environment: Environment, words: list[str], arguments: Arguments) -> None:
    listed = new_list(command, environment)
    add_arguments(command, listed, arguments, words)
    unwanted = {each.name for each in listed.requirements}
    command.machine.opencvs = tuple(name for name in command.machine.opencvs if name not in unwanted)
    gone = [each for each in environment.packages if each.name in unwanted]
    if gone and command.shell.condition:
        gap = undecided(f"{gone[0]} is removed", command.shell.condition, command.origin)
        command.machine.omissions.gaps.append(gap)
    else:
        environment.remove(unwanted)
        note_shared_files(command, environment, gone)


def freeze(environment: Environment) -> Result:
    lines = []
    for package in environment.packages:
        if package.build and package.version:
            as_listed = package._replace(version=package.release_for_installers)
            lines.append(f"{package.name}=={as_listed.full_version}\n")
    return Result(output="".join(lines))
