"""Which program a command starts."""

import re
from functools import partial
from importlib import import_module

from imagegen.read.code import starts
from imagegen.read.installers import compilers, pip, python
from imagegen.read.installers.stops.absent_gpu import report_need_of_a_gpu
from imagegen.read.installers.stops.absent_programs import note_program
from imagegen.read.installers.stops.signs import note_signs
from imagegen.read.installers.stops.system_pip import report_other_python
from imagegen.read.installers.system import add_apt_source, system_installer
from imagegen.read.machine.everyday import is_everyday
from imagegen.read.machine.files import File, Unread
from imagegen.read.machine.unknown import CHECK_THE_IMAGE, UNKNOWN
from imagegen.read.projects.install_list import parse_requirement
from imagegen.read.shell.arguments import Arguments
from imagegen.read.shell.command import NO_ANSWER, NOT_FOLLOWED, Command, Program, Result
from imagegen.read.shell.file_tools import FILE_TOOLS
from imagegen.read.shell.scripts import find_script, run_script_file, run_shell
from imagegen.read.shell.text_tools import TEXT_TOOLS

_QUESTIONS = (
    "which",
    "type",
    "hash",
    "id",
    "getent",
    "lspci",
    "dpkg-query",
    "rpm",
    "cmp",
    "diff",
)
_PLAIN_PIP_FLAGS = ("--no-cache-dir", "--upgrade", "-U", "--user", "--quiet", "-q", "--break-system-packages")
# Each starts the command that follows its options and this many operands.
_WRAPPERS = {
    "sudo": ("-u -g", 0),
    "exec": ("-a", 0),
    "time": ("", 0),
    "nice": ("-n", 0),
    "nohup": ("", 0),
    "tini": ("", 0),
    "dumb-init": ("", 0),
    "stdbuf": ("", 0),
    "retry": ("", 0),
    "ccache": ("", 0),
    "xvfb-run": ("-s", 0),
    "nvidia_entrypoint.sh": ("", 0),
    "_entrypoint.sh": ("", 0),
    "timeout": ("-s -k", 1),
    "gosu": ("", 1),
    "su-exec": ("", 1),
}


def run_program(command: Command) -> Result:
    command.machine.budget.spend()
    note_signs(command)
    note_program(command)
    name = command.name
    if name in _PROGRAMS and (name != "install" or "/" not in command.words[0]):
        return _PROGRAMS[name](command)
    if re.fullmatch(r"python[0-9.]*", name):
        return python.python(command)
    if re.fullmatch(r"pip[0-9.]*", name):
        python.choose_python(command)
        report_other_python(command)
        return pip.pip(command)
    return _run_file(command)


def _run_file(command: Command) -> Result:
    word = command.words[0]
    path, entry = find_script(command)
    is_found = "/" in word or path != command.path(word)
    if isinstance(entry, File) and is_found:
        return _run_by_first_line(command, path, entry)
    # What comes from another stage, and has no suffix, is a compiled program.
    is_missing = (
        isinstance(entry, Unread) and "stage" not in entry.why and command.machine.files.was_placed(path)
    )
    is_local_installer = word.startswith(".") and re.search(r"install|setup", command.name)
    if word.endswith((".sh", ".bash", ".run")) or is_missing or is_local_installer:
        return run_script_file(command)
    if _looks_like_an_install(command):
        what = f"{command} installs with a program that is not followed, or only known during the build."
        command.machine.omissions.gap(what, CHECK_THE_IMAGE, command.origin)
    return NOT_FOLLOWED


def _run_by_first_line(command: Command, path: str, file: File) -> Result:
    start = "" if file.is_large else file.text()[:200]
    interpreter = start.partition("\n")[0] if start.startswith("#!") else "sh"
    if path.endswith(".py") or "python" in interpreter:
        words = [path, *command.arguments]
        return python.run_python_file(command._replace(words=["python", *words]), words)
    is_binary = file.is_large or "\0" in start
    if path.endswith(".sh") or ("sh" in interpreter and not is_binary):
        return run_script_file(command)
    return NOT_FOLLOWED


def _looks_like_an_install(command: Command) -> bool:
    """Such as `$PYTHON -m pip install` with the variable unset, or a wrapper that is called like pip."""
    program, arguments = command.words[0], command.arguments
    if "install" in arguments[:3] and (UNKNOWN in program or "pip" in arguments[:2]):
        is_for_pip = "pip" in arguments[:2]
        return not (is_for_pip and _are_everyday(arguments[arguments.index("install") + 1 :]))
    if "install" not in " ".join(command.words[:2]):
        return False
    return any(command.machine.is_gpu_package(re.split(r"[\[=<>~]", word)[0]) for word in arguments)


def _are_everyday(words: list[str]) -> bool:
    """Such packages change no GPU code, whichever Python gets them."""
    wanted = [parse_requirement(word, None) for word in words if word not in _PLAIN_PIP_FLAGS]
    return bool(wanted) and all(each and not each.extras and is_everyday(each.name) for each in wanted)


def _wrapped(options: str, operands: int, command: Command) -> Result:
    words = Arguments(command.arguments, options, stop_at_operand=True).operands[operands:]
    variables = dict(command.variables)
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
    return command.run(["sh", "-c", script or ""])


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
    if "-exec" in command.arguments:
        words = command.arguments[command.arguments.index("-exec") + 1 : -1]
        if "install" in words[1:4]:
            return command.run([word.replace("{}", UNKNOWN) for word in words])
    return NOT_FOLLOWED


def _nvidia_smi(command: Command) -> Result:
    """A container is judged on a host with a GPU. Only some builders show one."""
    report_need_of_a_gpu(command)
    return NO_ANSWER if command.machine.is_building else Result(output=UNKNOWN)


def _may_install(command: Command) -> Result:
    what = f"{command} may install packages, with a tool that imagegen does not follow."
    command.machine.omissions.doubt(what, CHECK_THE_IMAGE, command.origin)
    return NOT_FOLLOWED


def _runs_tasks(command: Command) -> Result:
    is_install = re.search(r"install|setup|sync|dep|env", " ".join(command.arguments))
    return _may_install(command) if is_install else NOT_FOLLOWED


def _in(module: str, function: str) -> Program:
    """A program whose module is loaded when it is first used."""

    def program(command: Command) -> Result:
        result: Result = getattr(import_module(f"{__package__}.{module}"), function)(command)
        return result

    return program


_PROGRAMS: dict[str, Program] = {
    **TEXT_TOOLS,
    **FILE_TOOLS,
    **{name: partial(_wrapped, *shape) for name, shape in _WRAPPERS.items()},
    **dict.fromkeys(_QUESTIONS, lambda command: NO_ANSWER),
    **dict.fromkeys(("sh", "bash", "dash", "ash", "zsh"), run_shell),
    **dict.fromkeys(("apt", "apt-get", "apt-fast", "aptitude", "apk"), system_installer),
    **dict.fromkeys(("add-apt-repository", "apt-add-repository"), add_apt_source),
    **dict.fromkeys(("dnf", "yum", "microdnf", "tdnf", "zypper", "pacman"), system_installer),
    **dict.fromkeys(("conda", "mamba", "micromamba"), _in("conda", "conda")),
    **dict.fromkeys(
        ("pdm", "hatch", "rye", "spack", "conda-lock", "comfy", "ltt", "flit", "pixi-pack"),
        _in("poetry", "other_installer"),
    ),
    **dict.fromkeys(("meson", "ninja", "go", "bazel", "colcon"), compilers.build_tool),
    **dict.fromkeys(starts.LAUNCHERS, starts.launcher),
    **dict.fromkeys(("su", "runuser"), _su),
    "cargo": _in("cargo", "cargo"),
    "cmake": compilers.cmake,
    "conda-pack": _in("conda", "conda_pack"),
    "env": _env,
    "find": _find,
    "make": _in("make", "make"),
    "mim": _in("mim", "mim"),
    "nvcc": compilers.nvcc,
    "nvidia-smi": _nvidia_smi,
    "pex": _may_install,
    "shiv": _may_install,
    "pip-compile": _in("pip_tools", "pip_compile"),
    "pip-sync": pip.pip_sync,
    "pipenv": _in("poetry", "pipenv"),
    "pipx": pip.pipx,
    "pixi": _in("pixi", "pixi"),
    "poetry": _in("poetry", "poetry"),
    "pyenv": python.pyenv,
    "just": _runs_tasks,
    "task": _runs_tasks,
    "invoke": _runs_tasks,
    "uvx": _may_install,
    "uv": _in("uv.commands", "uv"),
    "virtualenv": python.virtualenv,
    "xargs": _xargs,
}
