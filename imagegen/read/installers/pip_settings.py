"""What pip takes from pip.conf and from its PIP_ variables."""

import configparser

from imagegen.read.installers.installing import new_list
from imagegen.read.installers.isolation import pip_isolates
from imagegen.read.machine.environments import Environment
from imagegen.read.machine.files import File
from imagegen.read.projects.install_list import InstallList
from imagegen.read.projects.markers import canonical
from imagegen.read.projects.requirements import SHARED_OPTIONS, RequirementsReader
from imagegen.read.shell.command import Command
from imagegen.read.shell.redirects import write

PIP_OPTIONS = (
    f"{SHARED_OPTIONS} -t --target --prefix --root --src --cache-dir --log --proxy --retries --timeout"
    " --default-timeout --trusted-host --cert --client-cert --exists-action --python --platform --abi"
    " --python-version --implementation --upgrade-strategy -C --config-settings --global-option"
    " --install-option --build-option --no-binary --only-binary --progress-bar --root-user-action --report"
    " --use-feature --use-deprecated --group -w --wheel-dir -d --dest --keyring-provider --resume-retries"
    " --build-constraint --uploaded-prior-to -o --output-file"
)
_USER_CONFIG = "~/.config/pip/pip.conf"
# Later ones win.
CONFIG_FILES = ("/etc/xdg/pip/pip.conf", "/etc/pip.conf", "~/.pip/pip.conf", _USER_CONFIG)


def configured_list(command: Command, environment: Environment) -> InstallList:
    """An empty list with the indexes and constraints that pip is told to use."""
    settings = _settings(command, environment.prefix)
    listed = new_list(command, environment)
    listed.is_isolated = pip_isolates(command, environment, settings.get("no-build-isolation", ""))
    listed.index_url = settings.get("index-url")
    listed.extra_index_urls += settings.get("extra-index-url", "").split()
    reader = RequirementsReader(listed, command.variables, command.folder)
    for link in settings.get("find-links", "").split():
        reader.add_link(link, command.folder, command.origin)
    for name in settings.get("constraint", "").split():
        reader.add_file(command.path(name), command.origin, as_constraints=True)
    return listed


def set_setting(command: Command, name: str, value: str) -> None:
    """`pip config set global.index-url URL`."""
    section, _, key = name.partition(".")
    lines = File(command.origin, f"[{section}]\n{key} = {value}\n")
    write(command.machine.files, command.path(_USER_CONFIG), lines, append=True)


def may_change_the_system(command: Command) -> bool:
    return not _settings(command).keys().isdisjoint(("break-system-packages", "target", "prefix"))


def _settings(command: Command, prefix: str = "") -> dict[str, str]:
    parser = configparser.RawConfigParser(strict=False)
    for name in filter(
        None, (*CONFIG_FILES, prefix and f"{prefix}/pip.conf", command.variables.get("PIP_CONFIG_FILE"))
    ):
        file = command.machine.files.find(command.path(name))
        try:
            parser.read_string(file.text() if isinstance(file, File) else "")
        except configparser.Error:
            continue
    settings: dict[str, str] = {}
    for section in filter(parser.has_section, ("global", "install")):
        settings |= {canonical(key): value for key, value in parser.items(section)}
    for name, value in command.variables.items():
        if name.startswith("PIP_") and value:
            settings[canonical(name.removeprefix("PIP_"))] = value
    return settings
