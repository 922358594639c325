"""The commands that change the shell itself."""

import posixpath
import re

from imagegen.read.machine.files import File, Unread
from imagegen.read.machine.unknown import UNKNOWN
from imagegen.read.shell.arguments import Arguments
from imagegen.read.shell.branches import Break, Continue, Exit, Return
from imagegen.read.shell.command import DONE, NO_ANSWER, NOT_FOLLOWED, Command, Program, Result, Status
from imagegen.read.shell.conditions import Condition
from imagegen.read.shell.parameters import BREAK
from imagegen.read.shell.scripts import report_unread_script
from imagegen.read.shell.syntax import Script


def activate_conda(command: Command, name: str) -> None:
    prefix = command.path(name) if "/" in name else command.machine.environments.conda_prefix(name)
    _activate(command, prefix, "CONDA_PREFIX")


def _activate(command: Command, prefix: str, variable: str) -> None:
    """Put an environment first on the shell's PATH."""
    shell = command.shell
    command.machine.environments.at(prefix)
    shell.variables["PATH"] = f"{prefix}/bin:{shell.variables.get('PATH', '')}"
    shell.variables[variable] = prefix
    shell.exported |= {"PATH", variable}


def _cd(command: Command) -> Result:
    variables = command.shell.variables
    operands = Arguments(command.arguments).operands or ["~"]
    goes_back = command.name == "popd" or operands[0] == "-"
    target = variables.get("OLDPWD", "/") if goes_back else command.paths(operands[0])[0]
    variables["OLDPWD"], variables["PWD"] = command.folder, target
    return DONE


def _source(command: Command) -> Result:
    if not command.arguments:
        return DONE
    _report_source_in_dash(command)
    command.shell.is_set_up = True
    word, *arguments = command.arguments
    path = command.path(word)
    if posixpath.basename(word) == "activate":
        return _source_activate(command, path, arguments)
    entry = command.machine.files.find(path)
    if isinstance(entry, File) and UNKNOWN not in entry.text():
        script = Script(entry.text(), entry.start)
        return command.shell.call(script, script.root, arguments or None)
    if path == "/etc/os-release":
        _set_release(command)
    elif isinstance(entry, Unread) or command.machine.files.exists(path) is False:
        report_unread_script(command, word, entry)
    return NOT_FOLLOWED


def _report_source_in_dash(command: Command) -> None:
    """Other publishers' images often bring a SHELL of their own."""
    machine = command.machine
    if command.name != "source" or not command.shell.is_sh or not command.surely_counts:
        return
    has_dash = machine.base_packages == frozenset() and machine.is_debian_or_ubuntu
    is_replaced = any(map(machine.files.was_placed, ("/bin/sh", "/usr/bin/sh")))
    if has_dash and not is_replaced:
        what = "This image's /bin/sh is dash, which has no `source`: not found."
        machine.omissions.fault(what, "Write a dot in its place.", command.origin, is_sure=False)


def _source_activate(command: Command, path: str, arguments: list[str]) -> Result:
    environments = command.machine.environments
    if arguments:
        activate_conda(command, arguments[0])
    elif "/" in command.arguments[0]:
        prefix = posixpath.dirname(posixpath.dirname(path))
        _activate(command, prefix, "CONDA_PREFIX" if prefix == environments.conda_root else "VIRTUAL_ENV")
    return DONE


def _set_release(command: Command) -> None:
    match = re.fullmatch(r"([a-z]+)([0-9.]+)", command.machine.os or "")
    name, version = match.groups() if match else (UNKNOWN, UNKNOWN)
    command.shell.variables.update(ID=name, VERSION_ID=version, VERSION_CODENAME=UNKNOWN)


def _eval(command: Command) -> Result:
    command.shell.is_set_up = True
    text = " ".join(command.arguments)
    if UNKNOWN in text and " install " not in text:
        return NOT_FOLLOWED
    script = Script(text, command.origin)
    return command.shell.call(script, script.root)


def _set(command: Command) -> Result:
    if switch := re.match(r"([-+])(?:[a-z]*a[a-z]*$|o allexport)", " ".join(command.arguments)):
        command.shell.exports_all = switch[1] == "-"
    if "--" in command.arguments:
        command.shell.variables["@"] = BREAK.join(command.arguments[command.arguments.index("--") + 1 :])
    elif command.arguments and not command.arguments[0].startswith(("-", "+")):
        command.shell.variables["@"] = BREAK.join(command.arguments)
    return DONE


def _shift(command: Command) -> Result:
    count = "".join(command.arguments[:1])
    arguments = command.shell.variables.get("@", "").split(BREAK)
    command.shell.variables["@"] = BREAK.join(arguments[int(count) if re.fullmatch("[0-9]", count) else 1 :])
    return DONE


def _read(command: Command) -> Result:
    names = Arguments(command.arguments, "-p -d -n -t -u").operands
    text = command.input.text() if command.input else UNKNOWN
    line = text.partition("\n")[0].strip()
    if UNKNOWN in line or len(names) != 1:
        command.shell.variables.update(dict.fromkeys(names, UNKNOWN))
        return NO_ANSWER
    command.shell.variables[names[0]] = line
    return Result(Status.of(bool(text)))


def _getopts(command: Command) -> Result:
    if not command.shell.variables.get("@"):
        return Result(Status.NO)
    command.shell.variables.update(dict.fromkeys([*command.arguments[1:2], "OPTARG"], UNKNOWN))
    return NO_ANSWER


def _jump(command: Command) -> Result:
    jump = {"exit": Exit, "return": Return, "break": Break, "continue": Continue}[command.name]
    code = command.arguments[0] if command.arguments and jump in (Exit, Return) else "0"
    if jump is Exit and code != "0" and not command.shell.condition:
        if not command.machine.is_building:
            # A start script asks for variables that are only given when it runs.
            return DONE
        command.machine.omissions.gap(
            f"The script stops at {command}, so what follows was not read.",
            "If it needs a value, add --build-arg NAME=VALUE.",
            command.origin,
        )
    raise jump(Result(Status.UNKNOWN if UNKNOWN in code else Status.of(code == "0")))


def _test(command: Command) -> Result:
    words = command.arguments[:-1] if command.name == "[" else command.arguments
    return Result(Status.of(Condition(command.machine.files, command.folder, False).holds(words)))


def _command(command: Command) -> Result:
    is_question = command.arguments[:1] in (["-v"], ["-V"])
    return _find_program(command) if is_question else command.run(command.arguments)


def _find_program(command: Command) -> Result:
    """`which` and `command -v`. Known are Python, nvcc, and nvidia-smi once a container starts."""
    machine, wanted = command.machine, Arguments(command.arguments).operands
    if wanted == ["nvidia-smi"] and not machine.is_building:
        return Result(output="/usr/bin/nvidia-smi\n")
    if len(wanted) == 1 and (path := _path_of_python(command, wanted[0])):
        return Result(output=f"{path}\n")
    if not machine.is_building or machine.base_is_unknown or wanted != ["nvcc"]:
        return NO_ANSWER
    if machine.nvcc:
        return Result(output="/usr/local/cuda/bin/nvcc\n")
    may_be_installed = any("cuda" in name or "nvidia" in name for name in machine.system_packages)
    return NO_ANSWER if may_be_installed else Result(Status.NO)


def _path_of_python(command: Command, name: str) -> str | None:
    """Only a Python that is sure to be there."""
    environment = command.environment_of("python")
    is_whole = environment.prefix or command.machine.base_has_python
    names = ("python3", "python", "pip", "pip3") if is_whole else ("python3",)
    if not environment.python or name not in names:
        return None
    prefix = environment.prefix or command.machine.environments.conda_root
    is_system = not prefix or command.machine.environments.by_prefix.get(prefix) is not environment
    return f"{'/usr' if is_system else prefix}/bin/{name}"


BUILTINS: dict[str, Program] = {
    **dict.fromkeys(("cd", "pushd", "popd"), _cd),
    **dict.fromkeys(("source", "."), _source),
    **dict.fromkeys(("exit", "return", "break", "continue"), _jump),
    **dict.fromkeys(("test", "["), _test),
    **dict.fromkeys(("true", ":"), lambda command: DONE),
    "false": lambda command: Result(Status.NO),
    "command": _command,
    "which": _find_program,
    "eval": _eval,
    "getopts": _getopts,
    "read": _read,
    "set": _set,
    "shift": _shift,
}
