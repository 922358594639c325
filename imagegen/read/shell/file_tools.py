"""The tools that move, link, remove and fetch files."""

import posixpath
import re
from fnmatch import fnmatchcase

from imagegen.read.machine.downloads import note_download
from imagegen.read.machine.files import File, Folder, Link, Removed, Subtree, absolute, is_within
from imagegen.read.machine.machine import Machine
from imagegen.read.machine.stubs import note_stub
from imagegen.read.machine.unknown import UNKNOWN
from imagegen.read.machine.urls import downloaded
from imagegen.read.shell.arguments import Arguments
from imagegen.read.shell.command import DONE, NOT_FOLLOWED, Command, Program, Result
from imagegen.read.shell.git import git, patch

_COMPAT_FOLDER = re.compile(r"/usr/local/cuda[^/]*/compat(/\*|/libcuda[^/]*)?")
_NVIDIAS_WHEELS = re.compile(r"-packages/nvidia(/?\*)?$")


def _destination(command: Command, source: str, word: str) -> str:
    target = command.path(word)
    # `mv a/ b/` renames a folder, unless the base image may have the other one.
    is_new_name = word.endswith("/") and not word.startswith(("/", "~", "."))
    is_renamed = is_new_name and command.machine.files.is_folder(source)
    is_folder = (word.endswith(("/", "..")) and not is_renamed) or target == command.folder
    if is_folder or command.machine.files.takes_files(target):
        return absolute(posixpath.basename(source), target)
    return target


def _copy(command: Command) -> Result:
    arguments = Arguments(command.arguments, "-m -o -g -t --target-directory")
    if command.name == "install" and arguments.has("-d"):
        return _make_folder(command)
    operands, files = arguments.operands, command.machine.files
    if folder := arguments.value("-t", "--target-directory"):
        operands = [*operands, command.path(folder) + "/"]
    for word in operands[:-1]:
        for source in command.paths(word):
            is_contents = word.endswith("/.") or arguments.has("-T")
            target = (
                command.path(operands[-1]) if is_contents else _destination(command, source, operands[-1])
            )
            files.place(target, Subtree(files.snapshot(), source))
            note_stub(command.machine, source, target, command.origin)
            if command.name == "mv" and not is_within(target, source):
                files.place(source, Removed())
                command.machine.compat_removed |= bool(_COMPAT_FOLDER.fullmatch(source))
    return DONE


def _link(command: Command) -> Result:
    operands = Arguments(command.arguments).operands
    if len(operands) == 2:
        path = _destination(command, operands[0], operands[1])
        _choose_default(command, path, operands[0])
        target = absolute(operands[0], posixpath.dirname(path))
        note_stub(command.machine, target, path, command.origin)
        # A link into itself leads nowhere, and following it would never end.
        if not is_within(target, path):
            command.machine.files.place(path, Link(target))
    return DONE


def _alternatives(command: Command) -> Result:
    operands = Arguments(command.arguments).operands
    if "--install" in command.arguments and len(operands) > 2:
        _choose_default(command, operands[0], operands[2])
    elif "--set" in command.arguments and len(operands) > 1:
        _choose_default(command, operands[0], operands[1])
    return DONE


def _choose_default(command: Command, link: str, target: str) -> None:
    """`python3` or `gcc` now stands for one particular version."""
    name, environments = posixpath.basename(link), command.machine.environments
    python = re.search(r"python3\.([0-9]{1,2})$", target)
    gcc = re.search(r"g(?:cc|\+\+)-([0-9]{1,2})$", target)
    if python and name in ("python", "python3"):
        environments.choose_python((3, int(python[1])))
        command.machine.python_links[name] = (3, int(python[1]))
    elif name == "python3":
        command.machine.python_links.pop("python", None)
    if gcc and name in ("gcc", "g++", "cc", "c++"):
        command.machine.gcc = int(gcc[1])


def _remove(command: Command) -> Result:
    if command.shell.condition:
        return DONE
    machine = command.machine
    for word in Arguments(command.arguments).operands:
        pattern = command.path(word)
        machine.compat_removed |= bool(_COMPAT_FOLDER.fullmatch(pattern))
        machine.driver_stubs = tuple(each for each in machine.driver_stubs if not _covers(pattern, each[0]))
        _remove_libraries(machine, pattern)
        for path in command.paths(word):
            machine.files.place(path, Removed())
        for prefix in list(machine.environments.by_prefix):
            if _covers(pattern, prefix):
                del machine.environments.by_prefix[prefix]
    return DONE


def _covers(pattern: str, path: str) -> bool:
    return is_within(path, pattern) or fnmatchcase(path, pattern)


def _remove_libraries(machine: Machine, pattern: str) -> None:
    """To make an image smaller, people delete NVIDIA's wheels and count on the base's libraries."""
    if "-packages/" not in pattern:
        return
    environments = machine.environments
    owners = [each for prefix, each in environments.by_prefix.items() if is_within(pattern, prefix)]
    owner = owners[-1] if owners else environments.system
    if _NVIDIAS_WHEELS.search(pattern):
        owner.remove({each.name for each in owner.packages if each.is_nvidia_library})
    elif start := re.search(r"-packages/(\w+)\*$", pattern):
        # With the star, a package's record goes too, so an installer no longer finds it.
        owner.remove(
            {each.name for each in owner.packages if each.name.replace("-", "_").startswith(start[1])}
        )


def _make_folder(command: Command) -> Result:
    for word in Arguments(command.arguments, "-m -o -g").operands:
        if command.machine.files.find(command.path(word)) is None:
            command.machine.files.place(command.path(word), Folder())
    return DONE


def _add_user(command: Command) -> Result:
    home = Arguments(command.arguments, "-d --home --home-dir").value("-d", "--home", "--home-dir")
    return _make_folder(command._replace(words=["mkdir", home])) if home else NOT_FOLLOWED


def _touch(command: Command) -> Result:
    for word in Arguments(command.arguments).operands:
        if command.machine.files.find(command.path(word)) is None:
            command.machine.files.place(command.path(word), File(command.origin, ""))
    return DONE


def _truncate(command: Command) -> Result:
    arguments = Arguments(command.arguments, "-s --size")
    if arguments.value("-s", "--size") == "0":
        for word in arguments.operands:
            command.machine.files.place(command.path(word), File(command.origin, ""))
    return DONE


def _download(command: Command) -> Result:
    is_curl = command.name == "curl"
    naming = ("-o", "--output") if is_curl else ("-O", "--output-document")
    arguments = Arguments(command.arguments, " ".join([*naming, "-P", "-H", "--directory-prefix"]))
    url = next((word for word in arguments.operands if "/" in word), "")
    command.machine.last_download = url
    note_download(command.machine, url, command.origin)
    name = arguments.value(*naming)
    if not name and (not is_curl or arguments.has("-O", "--remote-name")):
        folder = arguments.value("-P", "--directory-prefix") or "."
        name = posixpath.join(folder, posixpath.basename(url.partition("?")[0]) or "index.html")
    if not name or name == "-":
        return Result(output=UNKNOWN)
    command.machine.files.place(command.path(name), downloaded(url))
    return DONE


def _path_part(command: Command) -> Result:
    word = Arguments(command.arguments).action
    if command.name == "pwd":
        return Result(output=command.folder + "\n")
    if UNKNOWN in word:
        return NOT_FOLLOWED
    parts = {"dirname": posixpath.dirname(word) or ".", "basename": posixpath.basename(word)}
    return Result(output=parts.get(command.name, command.path(word)) + "\n")


def _list(command: Command) -> Result:
    words = Arguments(command.arguments).operands
    paths = [path for word in words for path in command.paths(word)]
    are_files = all(isinstance(command.machine.files.find(path), File) for path in paths)
    if paths and (are_files or all("-packages/nvidia" in path for path in paths)):
        return Result(output="".join(path + "\n" for path in paths))
    return NOT_FOLLOWED


FILE_TOOLS: dict[str, Program] = {
    **dict.fromkeys(("cp", "mv", "install"), _copy),
    **dict.fromkeys(("curl", "wget"), _download),
    **dict.fromkeys(("update-alternatives", "alternatives"), _alternatives),
    **dict.fromkeys(("pwd", "dirname", "basename", "realpath", "readlink"), _path_part),
    **dict.fromkeys(("useradd", "adduser"), _add_user),
    "git": git,
    "patch": patch,
    "ln": _link,
    "ls": _list,
    "mkdir": _make_folder,
    "rm": _remove,
    "unlink": _remove,
    "touch": _touch,
    "truncate": _truncate,
}
