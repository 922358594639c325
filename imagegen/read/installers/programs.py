"""Which program a command starts."""

import re
from importlib import import_module

from imagegen.read.code import starts
from imagegen.read.installers import compilers, pip, python
from imagegen.read.installers.stops.absent_gpu import report_need_of_a_gpu
from imagegen.read.installers.stops.absent_programs import note_program
from imagegen.read.installers.stops.apt_runs import note_apt_lists
from imagegen.read.installers.stops.script_files import report_not_executable, report_windows_line_ends
from imagegen.read.installers.stops.shell_setup import note_installer, report_program_off_path
from imagegen.read.installers.stops.signs import note_signs
from imagegen.read.installers.stops.system_files import report_system_file
from imagegen.read.installers.stops.system_pip import report_other_python
from imagegen.read.installers.stops.uncopied_list import note_fetching
from imagegen.read.installers.stops.users import report_taken_number
from imagegen.read.installers.system import add_apt_source, system_installer
from imagegen.read.installers.unfollowed import report_unfollowed_install
from imagegen.read.installers.wrappers import WRAPPERS
from imagegen.read.machine.files import File, Unread
from imagegen.read.machine.unknown import CHECK_THE_IMAGE, UNKNOWN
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
_ASKS_FOR_GPU_CODE = re.compile(r"(?i)(?<!/)cuda|cudnn|torch|tensorflow|-gpu|-acc\b|-arch=sm_|\.cu\b")
_SHELLS = ("sh", "bash", "dash", "ash", "zsh")
_SYSTEM_INSTALLERS = (
    "apt",
    "apt-get",
    "apt-fast",
    "aptitude",
    "apk",
    "dnf",
    "yum",
    "microdnf",
    "tdnf",
    "zypper",
    "pacman",
)
# The words of an install are mere text to these, or are followed in full.
_READ_IN_FULL = frozenset(
    (*TEXT_TOOLS, *FILE_TOOLS, *_SHELLS, *_SYSTEM_INSTALLERS, "conda", "mamba", "micromamba", "make", "xargs")
)
# These see every command, before it is followed.
_WATCHERS = (
    note_fetching,
    *(note_signs, note_program, note_apt_lists, note_installer, starts.note_demands),
    *(report_program_off_path, report_taken_number, report_system_file),
)


def run_program(command: Command) -> Result:
    command.machine.budget.spend()
    for watch in _WATCHERS:
        watch(command)
    machine = command.machine
    machine.followed += 1
    before = machine.progress
    result = _dispatch(command)
    is_read = command.name in _READ_IN_FULL or (
        command.name.startswith("python") and "-c" in command.arguments
    )
    if machine.progress == before and not is_read:
        report_unfollowed_install(command)
    return result


def _dispatch(command: Command) -> Result:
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
    if "/" in word and word.endswith(".sh"):
        starts.note_if_absent(command, path)
    # What comes from another stage, and has no suffix, is a compiled program.
    is_missing = (
        isinstance(entry, Unread) and "stage" not in entry.why and command.machine.files.was_placed(path)
    )
    is_local_installer = word.startswith(".") and re.search(r"install|setup", command.name)
    if word.endswith((".sh", ".bash", ".run")) or is_missing or is_local_installer:
        return run_script_file(command)
    return NOT_FOLLOWED


def _run_by_first_line(command: Command, path: str, file: File) -> Result:
    start = "" if file.is_large else file.text()[:200]
    interpreter = start.partition("\n")[0] if start.startswith("#!") else "sh"
    report_windows_line_ends(command, file)
    report_not_executable(command, file)
    if path.endswith(".py") or "python" in interpreter:
        words = [path, *command.arguments]
        return python.run_python_file(command._replace(words=["python", *words]), words)
    is_binary = file.is_large or "\0" in start
    if path.endswith(".sh") or ("sh" in interpreter and not is_binary):
        return run_script_file(command)
    return NOT_FOLLOWED


def _nvidia_smi(command: Command) -> Result:
    """A container is judged on a host with a GPU. Only some builders show one."""
    report_need_of_a_gpu(command)
    return NO_ANSWER if command.machine.is_building else Result(output=UNKNOWN)


def _may_install(command: Command) -> Result:
    what = f"{command} may install packages, with a tool that imagegen does not follow."
    command.machine.omissions.doubt(what, CHECK_THE_IMAGE, command.origin)
    return NOT_FOLLOWED


def _may_bring_gpu_code(command: Command) -> Result:
    """Other compilers, and the installers of other languages."""
    if _ASKS_FOR_GPU_CODE.search(" ".join(command.arguments)):
        what = f"{command} may compile or install GPU code, with a tool that imagegen does not follow."
        command.machine.omissions.doubt(what, CHECK_THE_IMAGE, command.origin)
    return NOT_FOLLOWED


def _under_its_usual_name(command: Command) -> Result:
    return command.run(["cmake" if command.name == "cmake3" else "make", *command.arguments])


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
    **WRAPPERS,
    **dict.fromkeys(_QUESTIONS, lambda command: NO_ANSWER),
    **dict.fromkeys(_SHELLS, run_shell),
    **dict.fromkeys(_SYSTEM_INSTALLERS, system_installer),
    **dict.fromkeys(("add-apt-repository", "apt-add-repository"), add_apt_source),
    **dict.fromkeys(("conda", "mamba", "micromamba"), _in("conda", "conda")),
    **dict.fromkeys(
        ("pdm", "hatch", "rye", "spack", "conda-lock", "comfy", "ltt", "flit", "pixi-pack"),
        _in("poetry", "other_installer"),
    ),
    **dict.fromkeys(("meson", "ninja", "go", "bazel", "bazelisk", "scons", "xmake"), compilers.build_tool),
    **dict.fromkeys(("colcon", "catkin_make"), compilers.build_tool),
    **dict.fromkeys(("clang", "clang++", "nvc", "nvc++", "nvfortran"), _may_bring_gpu_code),
    **dict.fromkeys(("conan", "julia", "maturin", "R", "Rscript", "vcpkg"), _may_bring_gpu_code),
    **dict.fromkeys(("cmake3", "gmake"), _under_its_usual_name),
    **dict.fromkeys(starts.LAUNCHERS, starts.launcher),
    **dict.fromkeys(
        ("gdown", "huggingface-cli", "transformers-cli"), _in("stops.old_commands", "old_command")
    ),
    "cargo": _in("cargo", "cargo"),
    "cmake": compilers.cmake,
    "conda-pack": _in("conda", "conda_pack"),
    "make": _in("make", "make"),
    "mim": _in("mim", "mim"),
    "nvcc": compilers.nvcc,
    "nvidia-smi": _nvidia_smi,
    **dict.fromkeys(("ansible-playbook", "nox", "pex", "run-parts", "shiv", "tox"), _may_install),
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
}
