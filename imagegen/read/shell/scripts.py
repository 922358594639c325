"""Scripts that a command starts, and what to say of one that cannot be read."""

import posixpath
import re

from imagegen.model.versions import parse_version
from imagegen.read.code.starts import note_if_absent
from imagegen.read.machine.files import Entry, File, Unread, absolute, unread_file
from imagegen.read.machine.newest_python import newest_python
from imagegen.read.machine.unknown import CHECK_THE_IMAGE, UNKNOWN, quoted
from imagegen.read.shell.arguments import Arguments
from imagegen.read.shell.command import DONE, NOT_FOLLOWED, Command, Result
from imagegen.read.shell.syntax import Script
from imagegen.read.shell.variables import add_variables_of_bash

_CONDA_INSTALLER = re.compile(r"miniconda|anaconda|miniforge|mambaforge|\bconda\.sh", re.IGNORECASE)
# The makers' own installers of tools that hold no GPU code.
_TOOL_INSTALLER = re.compile(
    r"astral\.sh|rustup|nodesource|nvm-sh|pixi\.sh|micro\.mamba|pyenv|oh-?my-?z|zsh-in-docker|starship|bun\.sh"
    r"|deno\.land|get\.docker|tailscale|code-server|filebrowser|rclone|git-lfs|kitware|cmake|llvm|bazel"
    r"|sdk\.cloud\.google|aka\.ms|helm|pnpm|just\.systems|aws|runpodctl|croc|dotnet|install-poetry"
    r"|python-poetry|get-pip|nextflow\.io|claude\.ai|cursor\.com|opencode\.ai|sdkman|volta\.sh|fnm\.vercel"
    r"|mise\.(run|jdx)|Homebrew|getcomposer|fly\.io|duckdb\.org|oh-my-?bash|ohmyposh|wasm-pack|ngrok"
    r"|hf\.co/cli|taskfile\.dev|julialang\.org|nektos/act",
    re.IGNORECASE,
)
# A server with GPU code of its own, which leaves Python's packages as they are.
_SERVER_INSTALLER = re.compile(r"//ollama\.(com|ai)/")
_INSTALLS = re.compile(
    r"install|setup|set_up|dep|requirement|env|provision|torch|cuda|pip|conda", re.IGNORECASE
)
_HARMLESS = re.compile(
    r"^(configure|config|bootstrap|b2|autogen\.sh|gradlew|mvnw)$|download|fetch|model|weight|data|test|clean"
    r"|permission|user",
    re.IGNORECASE,
)


def run_shell(command: Command) -> Result:
    """`bash -c TEXT`, `bash FILE` or `... | bash`."""
    words = ["-o" if word == "+o" else word for word in command.arguments]
    # In `-eo pipefail` and `-oc`, the value of -o is always the next word.
    words = [re.sub(r"^(-[a-z]*)o([a-z]+)$", r"\1\2o", word) for word in words]
    arguments = Arguments(words, "-o -O --rcfile", stop_at_operand=True)
    operands = arguments.operands
    shell = command.shell.started_by(command)
    if command.name == "bash":
        add_variables_of_bash(shell)
    for path in _startup_files(command, arguments):
        shell.is_set_up = True
        if isinstance(profile := command.machine.files.find(path), File):
            shell.run_to_end(Script(profile.text(), profile.start))
    if arguments.has("-c") and operands:
        if operands[0].strip() == UNKNOWN:
            return _run_download(command, command.machine.last_download)
        shell.is_sh = command.name == "sh"
        return shell.run_to_end(Script(operands[0], command.origin, command.joins), operands[2:])
    if operands and operands[0] != "-" and not arguments.has("-s"):
        note_if_absent(command, find_script(command._replace(words=operands))[0])
        return run_script_file(command._replace(words=operands))
    if not command.input:
        return DONE
    if command.input.text().strip() == UNKNOWN:
        return _run_download(command, command.machine.last_download)
    return shell.run_to_end(Script(command.input.text(), command.input.start), operands)


def _startup_files(command: Command, arguments: Arguments) -> list[str]:
    """The usual ~/.profile reads ~/.bashrc."""
    names = [command.variables.get("BASH_ENV", "")]
    if arguments.has("-l", "--login"):
        names = ["/etc/profile", "/etc/profile.d/*.sh", "~/.bashrc", "~/.bash_profile", "~/.profile"]
    elif arguments.has("-i"):
        names = ["/etc/bash.bashrc", "~/.bashrc"]
    return [path for name in names if name for path in command.paths(name)]


def find_script(command: Command) -> tuple[str, Entry | None]:
    """The file that a command's first word names, on PATH or by its own path."""
    word = command.words[0]
    if "/" not in word:
        for folder in command.variables.get("PATH", "").split(":"):
            path = absolute(word, command.path(folder))
            entry = command.machine.files.find(path)
            if isinstance(entry, File) or (
                isinstance(entry, Unread) and command.machine.files.was_placed(path)
            ):
                return path, entry
    path = command.paths(word)[0]
    return path, command.machine.files.find(path)


def run_script_file(command: Command) -> Result:
    word = command.words[0]
    path, entry = find_script(command)
    if isinstance(entry, File) and entry.is_large:
        entry = Unread("is too large to be a script")
    if isinstance(entry, File) and entry.text().strip() == UNKNOWN:
        return _run_download(command, command.machine.last_download)
    if not isinstance(entry, File):
        source = f"{word} {entry.url}" if isinstance(entry, Unread) and entry.is_download else word
        if _CONDA_INSTALLER.search(source):
            return _install_conda(command, source)
        if toolkit := re.search(r"cuda_([0-9]{1,2}\.[0-9])[0-9._]*linux", source):
            command.machine.add_system_package("cuda-toolkit", toolkit[1], "apt", command.origin)
            command.machine.nvcc = parse_version(toolkit[1])
            return DONE
        only_introduces_itself = command.arguments in (["--version"], ["--help"])
        if not _TOOL_INSTALLER.search(source) and not only_introduces_itself:
            report_unread_script(command, word, entry)
        return NOT_FOLLOWED
    shell = command.shell.started_by(command)
    add_variables_of_bash(shell)
    shell.variables.update({"0": path, "BASH_SOURCE": path})
    return shell.run_to_end(Script(entry.text(), entry.start), command.arguments)


def report_unread_script(command: Command, word: str, entry: Entry | None) -> None:
    """A script that the build context should hold is a gap. Of any other, only its name says much."""
    name, omissions = posixpath.basename(word), command.machine.omissions
    gap = unread_file(word, entry, command.origin)
    is_from_elsewhere = isinstance(entry, Unread) and bool(entry.url)
    should_be_there = entry is not None or command.machine.files.exists(command.path(word)) is False
    if _INSTALLS.search(name):
        omissions.gaps.append(gap)
    elif _HARMLESS.search(name):
        return
    elif should_be_there and not is_from_elsewhere and command.machine.is_building:
        omissions.gaps.append(gap)
    else:
        omissions.doubts.append(gap)


def _run_download(command: Command, url: str) -> Result:
    if _CONDA_INSTALLER.search(url):
        return _install_conda(command, url)
    if not _TOOL_INSTALLER.search(url):
        source = f"from {quoted(url)}" if url else "that another command writes"
        omissions = command.machine.omissions
        report = omissions.doubt if _SERVER_INSTALLER.search(url) else omissions.gap
        report(f"The script {source} was not read.", CHECK_THE_IMAGE, command.origin)
    return NOT_FOLLOWED


def _install_conda(command: Command, source: str) -> Result:
    default = "miniforge3" if "forge" in source.lower() else "miniconda3"
    prefix = command.path(Arguments(command.arguments, "-p").value("-p") or f"~/{default}")
    python = re.search(r"py3([0-9]{1,2})_", source)
    environments = command.machine.environments
    environments.conda_root = prefix
    release = (3, int(python[1])) if python else newest_python(command.machine, source, command.origin)
    environments.at(prefix, release)
    return DONE
