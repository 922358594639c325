"""Whether an installer builds source in an empty environment, where setup.py finds no torch."""

from collections.abc import Sequence

from imagegen.model.versions import NEWEST, Version, parse_release
from imagegen.read.machine.environments import Environment
from imagegen.read.projects.conda import Spec
from imagegen.read.projects.install_list import InstallList
from imagegen.read.projects.markers import canonical
from imagegen.read.projects.tables import Table
from imagegen.read.shell.command import Command

_ALWAYS_ISOLATES = (25, 3)
_LAST_PIP: dict[Version, Version] = {(3, 6): (21, 3), (3, 7): (24, 0), (3, 8): (25, 0)}
_UV_VARIABLES = ("UV_NO_BUILD_ISOLATION", "UV_NO_BUILD_ISOLATION_PACKAGE", "UV_CONFIG_FILE")


def newest_pip(environment: Environment) -> Version:
    return _LAST_PIP.get((environment.python or ())[:2], parse_release(NEWEST))


def note_pip_release(command: Command, environment: Environment, listed: InstallList) -> None:
    for each in listed.requirements:
        if each.name != "pip":
            continue
        if each.exact_version:
            environment.pip = parse_release(each.exact_version)
        elif each.has_upper_bound or command.shell.condition:
            environment.pip = None
        elif {"-U", "--upgrade"} & set(command.arguments):
            environment.pip = newest_pip(environment)


def note_condas_pip(environment: Environment, specs: Sequence[Spec]) -> None:
    """For a new environment. Conda has no pip from 25.3 for Python 3.9."""
    is_chosen = any(each.name == "pip" and each.versions for each in specs)
    if not is_chosen and (environment.python or ()) >= (3, 10):
        environment.pip = newest_pip(environment)


def reads_pyproject(command: Command, environment: Environment) -> bool:
    """Any pip isolates a project that has one. apt's is left out: its isolation may let packages through."""
    is_apts = not environment.prefix and not command.machine.base_has_python
    is_told = "--no-build-isolation" in command.arguments or "PIP_NO_BUILD_ISOLATION" in command.variables
    return command.name.startswith("pip") and not is_apts and not is_told


def pip_isolates(command: Command, environment: Environment, setting: str) -> bool:
    """`setting` is pip's no-build-isolation, which it takes the wrong way round."""
    if "--no-build-isolation" in command.arguments or setting.lower() in ("0", "false", "no", "off"):
        return False
    is_new = bool(environment.python and environment.pip and environment.pip >= _ALWAYS_ISOLATES)
    return is_new or "--use-pep517" in command.arguments


def note_uv_isolation(command: Command, listed: InstallList, settings: Table | None) -> None:
    has_flag = any(word.startswith(("--no-build-isolation", "--config-file")) for word in command.arguments)
    listed.is_isolated = not has_flag and not any(map(command.variables.get, _UV_VARIABLES))
    for table in (settings, settings.table("pip")) if settings else ():
        listed.is_isolated &= not table.get("no-build-isolation")
        excepted = [*table.texts("no-build-isolation-package"), *table.table("extra-build-dependencies")]
        listed.not_isolated |= frozenset(map(canonical, excepted))
