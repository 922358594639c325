"""`python` itself: its modules, setup.py, and scripts that call pip."""

import posixpath
import re
from collections.abc import Iterator

from imagegen.model.versions import dotted
from imagegen.read.code import starts
from imagegen.read.installers.compilers import note_python_build
from imagegen.read.installers.installing import build_project_wheel, make_venv, new_list
from imagegen.read.installers.isolation import newest_pip
from imagegen.read.installers.kernel_builds import report_kernel_builds
from imagegen.read.installers.pip import pip
from imagegen.read.installers.questions import imports_an_absent_framework, torch_version_printed_by
from imagegen.read.installers.stops import poetry_2
from imagegen.read.installers.stops.absent_gpu import report_need_of_a_gpu
from imagegen.read.installers.stops.other_python import report_absent_venv, report_disabled_ensurepip
from imagegen.read.installers.stops.system_pip import report_get_pip
from imagegen.read.machine.files import File, Unread, why_unread
from imagegen.read.machine.unknown import CHECK_THE_IMAGE, UNKNOWN, quoted
from imagegen.read.projects.local import add_local_paths
from imagegen.read.projects.markers import python_in
from imagegen.read.shell.arguments import Arguments
from imagegen.read.shell.command import DONE, NOT_FOLLOWED, Command, Result, Status
from imagegen.read.shell.text_tools import forget_lists

_MODULES = ("uv", "poetry", "pipenv", "pipx", "pdm", "mim", "conda")
_CALLS_PIP = re.compile(
    r"""["']pip3?["']\)?,\s*["']install|(system|run|call|Popen|_cmd)\(.{0,80}\bpip3? install"""
    r"|run_pip\(|pip\S{0,12}\.main\("
)
_WRITES_A_LIST = re.compile(r"""["']([\w./-]{1,200})["'](?:, ?["'][wa]["']|\)\.write_text)""")
_GPU_PACKAGES = re.compile(r"torch|tensorflow|jax|onnxruntime|requirements")
_IMPORT = re.compile(r"(?m)^[ \t]*(?:from ([\w.]+) )?import ([\w.]+)")


def python(command: Command) -> Result:
    choose_python(command)
    words = command.arguments
    while words and (switches := re.fullmatch(r"-[bdquvBEIOPsS]+([mc])?|-[WX](.+)?", words[0])):
        has_value = words[0] in ("-W", "-X")
        words = [f"-{switches[1]}", *words[1:]] if switches[1] else words[2 if has_value else 1 :]
    if words and words[0].startswith("-m"):
        words = words[1:] if words[0] == "-m" else [words[0][2:], *words[1:]]
        return _module(command, words[0], words[1:]) if words else NOT_FOLLOWED
    if words[:1] == ["-c"] or words[:1] in ([], ["-"]):
        text = " ".join(words[1:2]) if words[:1] == ["-c"] else command.input.text() if command.input else ""
        if text.strip() == UNKNOWN:
            _note_installer(command, command.machine.last_download)
        _report_pip_calls(command, text, "The Python code of this step")
        forget_lists(command, _WRITES_A_LIST.findall(text))
        if text:
            report_need_of_a_gpu(command, text)
        if "import " in text and command.is_a_sure_step:
            from imagegen.read.code.in_a_step import report_imports_of_code

            report_imports_of_code(command, text)
        if imports_an_absent_framework(text, command) and not command.is_a_sure_step:
            return Result(Status.NO)
        answer = torch_version_printed_by(text, command.environment.packages)
        return Result(output=f"{answer}\n") if answer else NOT_FOLLOWED
    return run_python_file(command, words) if not words[0].startswith("-") else NOT_FOLLOWED


def _note_installer(command: Command, url: str) -> None:
    report_get_pip(command, url)
    if url.endswith("bootstrap.pypa.io/get-pip.py") and not any(
        "pip=" in each or "pip<" in each for each in command.arguments
    ):
        command.environment.pip = newest_pip(command.environment)
    poetry_2.note_installer_script(command, url)


def choose_python(command: Command) -> None:
    """`python3.11` or `pip3.11` settles which of several Pythons the system's packages are for."""
    version, environments = python_in(command.name), command.machine.environments
    if version and command.environment is environments.system and not environments.system.packages:
        environments.choose_python(version)


def _module(command: Command, module: str, words: list[str]) -> Result:
    as_program = [posixpath.join(posixpath.dirname(command.words[0]), module), *words]
    if module == "pip":
        # Unlike the program `pip`, this one is sure to install for the Python that starts it.
        return pip(command._replace(words=as_program))
    if module in _MODULES:
        return command.run(as_program)
    if module == "piptools" and words[:1] in (["sync"], ["compile"]):
        return command.run([as_program[0].removesuffix(module) + f"pip-{words[0]}", *words[1:]])
    if module == "ensurepip":
        report_disabled_ensurepip(command)
    if module == "venv":
        report_absent_venv(command)
    if module in ("venv", "virtualenv"):
        return virtualenv(command._replace(words=[command.words[0], *words]))
    if module == "build":
        arguments = Arguments(words, "-o --outdir -C")
        build_project_wheel(command, command.path(arguments.action or "."), arguments.value("-o", "--outdir"))
        return DONE
    if module in starts.LAUNCHERS:
        return command.run(as_program)
    starts.note_main_module(command, module)
    return NOT_FOLLOWED


def virtualenv(command: Command) -> Result:
    arguments = Arguments(command.arguments, "-p --python --prompt")
    version = python_in(arguments.value("-p", "--python") or command.name) or command.environment.python
    sees = command.environment if arguments.has("--system-site-packages") else None
    for word in arguments.operands:
        if arguments.has("--clear"):
            command.machine.environments.by_prefix.pop(command.path(word), None)
        make_venv(command, command.path(word), version, sees)
    return DONE


def run_python_file(command: Command, words: list[str]) -> Result:
    path = command.path(words[0])
    name, entry = posixpath.basename(path), command.machine.files.find(path)
    if name == "setup.py" and words[1:]:
        return _setup(command, posixpath.dirname(path), words[1:])
    if re.search(r"get-pip|poetry", name):
        _note_installer(command, entry.url if isinstance(entry, Unread) else "")
        return DONE
    starts.note_file(command, path)
    if isinstance(entry, File) and not entry.is_large:
        text = entry.text()
        helpers = _installing_modules(command, text, posixpath.dirname(path))
        _report_pip_calls(command, "\n".join([text, *helpers]), quoted(words[0]))
        if text and command.is_a_sure_step:
            from imagegen.read.code.in_a_step import report_imports_of_file

            report_need_of_a_gpu(command, text)
            report_imports_of_file(command, path)
    elif re.search(r"install|setup|requirement", name):
        what = f"The script {quoted(words[0])} was not read: it {why_unread(entry)}."
        command.machine.omissions.gap(what, CHECK_THE_IMAGE, command.origin)
    elif re.search(r"build|launch", name):
        what = f"The script {quoted(words[0])} was not read: it {why_unread(entry)}."
        command.machine.omissions.doubt(what, CHECK_THE_IMAGE, command.origin)
    return NOT_FOLLOWED


def _installing_modules(command: Command, text: str, folder: str) -> Iterator[str]:
    """An install.py often only calls a module of its project."""
    for parent, child in _IMPORT.findall(text):
        for module in filter(None, (parent, f"{parent}.{child}".lstrip("."))):
            if "install" in module:
                entry = command.machine.files.find(posixpath.join(folder, module.replace(".", "/") + ".py"))
                if isinstance(entry, File) and not entry.is_large:
                    yield entry.text()


def _report_pip_calls(command: Command, text: str, subject: str) -> None:
    if _CALLS_PIP.search(text):
        omissions = command.machine.omissions
        report = omissions.gap if _GPU_PACKAGES.search(text) else omissions.doubt
        report(
            f"{subject} installs packages from Python, which is not followed.",
            CHECK_THE_IMAGE,
            command.origin,
        )


def _setup(command: Command, folder: str, words: list[str]) -> Result:
    if "install" in words or "develop" in words:
        options = [word for word in words if word in ("--user", "--no-deps")]
        return _module(command, "pip", ["install", "--no-build-isolation", folder, *options])
    if "bdist_wheel" in words:
        build_project_wheel(command, folder, Arguments(words, "-d --dist-dir").value("-d", "--dist-dir"))
        return DONE
    listed = new_list(command, command.environment)
    listed.add(folder, command.origin)
    add_local_paths(listed, with_dependencies=False)
    note_python_build(command, listed)
    if {"build", "build_ext"} & set(words):
        environment = command.environment
        report_kernel_builds(command, environment, listed, environment.packages, is_pip=True)
    return DONE


def pyenv(command: Command) -> Result:
    if command.arguments[:1] == ["exec"]:
        return command.run(command.arguments[1:])
    version = python_in(" ".join(command.arguments))
    if version and command.arguments[0] in ("install", "global", "local"):
        command.machine.environments.choose_python(version)
        command.machine.environments.system.other_folders += (
            command.path(command.variables.get("PYENV_ROOT") or "~/.pyenv"),
        )
        command.machine.add_system_package("python", dotted(version), "download", command.origin)
    return NOT_FOLLOWED
