"""Programs that start another command."""

import re
from functools import partial

from imagegen.read.installers.pruning import report_pruning
from imagegen.read.machine.files import File
from imagegen.read.machine.unknown import UNKNOWN
from imagegen.read.shell.arguments import Arguments
from imagegen.read.shell.command import NOT_FOLLOWED, Command, Program, Result

# Each starts the command that follows its options and this many operands.
_SHAPES = {
    "sudo": ("-u -g --user --group", 0),
    "busybox": ("", 0),
    "exec": ("-a", 0),
    "time": ("-f -o", 0),
    "nice": ("-n", 0),
    "nohup": ("", 0),
    "tini": ("", 0),
    "dumb-init": ("", 0),
    "stdbuf": ("-i -o -e", 0),
    "retry": ("", 0),
    "ccache": ("", 0),
    "xvfb-run": ("-s -n -e -f", 0),
    "nvidia_entrypoint.sh": ("", 0),
    "_entrypoint.sh": ("", 0),
    "eatmydata": ("", 0),
    "ionice": ("-c -n", 0),
    "proxychains": ("-f", 0),
    "proxychains4": ("-f", 0),
    "setsid": ("", 0),
    "taskset": ("", 1),
    "timeout": ("-s -k", 1),
    "gosu": ("", 1),
    "su-exec": ("", 1),
}


def _wrapped(options: str, operands: int, command: Command) -> Result:
    words = Arguments(command.arguments, options, stop_at_operand=True).operands[operands:]
    variables = dict(command.variables)
    if command.name == "sudo":
        variables["SUDO_USER"] = UNKNOWN
    while words and re.match(r"\w+=", words[0]):
        name, _, value = words.pop(0).partition("=")
        variables[name] = value
    return command._replace(variables=variables).run(words)


def _env(command: Command) -> Result:
    options = "-u --unset -C"
    unset = Arguments(command.arguments, options, stop_at_operand=True).values("-u", "--unset")
    variables = {name: value for name, value in command.variables.items() if name not in unset}
    return _wrapped(options, 0, command._replace(variables=variables))


def _su(command: Command) -> Result:
    script = Arguments(command.arguments, "-c --command -s -u").value("-c", "--command")
    if script is None and "--" in command.arguments:
        return command.run(command.arguments[command.arguments.index("--") + 1 :])
    if script is None:
        arguments = Arguments(command.arguments, "-s -u", stop_at_operand=True)
        operands = [word for word in arguments.operands if word != "-"]
        return command.run(operands if arguments.has("-u") else ["sh", *operands[1:]])
    return command.run(["sh", "-c", script])


def _xargs(command: Command) -> Result:
    arguments = Arguments(command.arguments, "-n -L -I -P -a -d", stop_at_operand=True)
    name = arguments.value("-a")
    source = command.machine.files.find(command.path(name)) if name else command.input
    text = source.text() if isinstance(source, File) else UNKNOWN
    lines = [line.split() for line in text.splitlines() if line.strip() and not line.startswith("#")]
    words, placeholder = arguments.operands or ["echo"], arguments.value("-I")
    command = command._replace(input=None)
    if not placeholder:
        return command.run([*words, *(word for line in lines for word in line)]) if lines else NOT_FOLLOWED
    for line in lines:
        command.run([word.replace(placeholder, " ".join(line)) for word in words])
    return NOT_FOLLOWED


def _find(command: Command) -> Result:
    report_pruning(command)
    if "-exec" in command.arguments:
        words = command.arguments[command.arguments.index("-exec") + 1 : -1]
        if "install" in words[1:4]:
            return command.run([word.replace("{}", UNKNOWN) for word in words])
    return NOT_FOLLOWED


WRAPPERS: dict[str, Program] = {
    **{name: partial(_wrapped, *shape) for name, shape in _SHAPES.items()},
    **dict.fromkeys(("su", "runuser"), _su),
    "env": _env,
    "find": _find,
    "xargs": _xargs,
}
