"""`find` steps that make an image smaller by deleting files of its packages."""

import re
from fnmatch import fnmatchcase
from itertools import pairwise, takewhile

from imagegen.catalog.brought import may_bring
from imagegen.catalog.libraries import system_libraries
from imagegen.model.versions import bounds_overlap
from imagegen.read.machine.environments import Environment
from imagegen.read.machine.files import is_within
from imagegen.read.machine.unknown import CHECK_THE_IMAGE, quoted
from imagegen.read.shell.command import Command

_SPARES_SOME = {"!", "-not", "-path", "-ipath", "-regex", "-maxdepth", "-empty", "-size"}
_ABOVE_THE_PACKAGES = re.compile(r"(/lib(/python[^/]*(/[^/]*-packages)?)?)$")


def report_pruning(command: Command) -> None:
    words = command.arguments
    removes_folders = any(word == "-exec" and program == "rm" for word, program in pairwise(words))
    if not (removes_folders or "-delete" in words) or _SPARES_SOME.intersection(words):
        return
    patterns = [pattern for word, pattern in pairwise(words) if word in ("-name", "-iname")]
    for environment in _searched(command):
        for pattern in patterns:
            _report_libraries(command, environment, pattern)
            # -delete leaves a folder that is not empty.
            if removes_folders or pattern == "*.pyi":
                _report_imports(command, environment, pattern)


def _searched(command: Command) -> list[Environment]:
    """Those whose every package lies below one of the starting points."""
    starts = takewhile(lambda word: not word.startswith(("-", "(")), command.arguments)
    tops = [_ABOVE_THE_PACKAGES.sub("", command.path(start)) or "/" for start in starts]
    environments = command.machine.environments
    return [each for each in environments if any(is_within(each.prefix or "/usr/local", top) for top in tops)]


def _report_imports(command: Command, environment: Environment, pattern: str) -> None:
    lines = [line for install in environment.installs for line in install.lines]
    installed = may_bring(lines, in_any_release=False) | {each.name for each in environment.packages}
    for row in command.machine.catalog.section("notes/pruned")["rows"]:
        name = row["package"]
        bounds = ",".join(each.versions for each in lines if each.name == name and each.versions)
        if (
            row["deleted"] == pattern
            and name in installed
            and bounds_overlap(bounds, row.get("releases", ""))
        ):
            what = f"This step deletes every {quoted(pattern)}, so {name} cannot be imported: {row['error']}."
            command.machine.omissions.fault(what, "Take this step out.", command.origin, is_sure=False)
            return


def _report_libraries(command: Command, environment: Environment, pattern: str) -> None:
    machine = command.machine
    libraries = system_libraries(machine.catalog)
    files = [f"{name}.so.{major}" for name, each in libraries.items() for major in each.majors.values()]
    has_wheels = any(each.is_nvidia_library for each in environment.packages)
    if has_wheels and any(fnmatchcase(file, pattern) for file in files):
        what = f"This step deletes NVIDIA's libraries as {quoted(pattern)}. What needs them was not read."
        machine.omissions.gap(what, CHECK_THE_IMAGE, command.origin)
