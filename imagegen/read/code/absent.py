"""A module of the project's, or a name in one, that the program imports, and that is not there."""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from imagegen.files.repository import enclosing_repository
from imagegen.model.steps import RiskyStep
from imagegen.read.code.loading import Loading, text_or_nothing
from imagegen.read.code.modules import FRAMEWORKS, widely_used_package
from imagegen.read.machine.files import File, Folder, Tree, absolute
from imagegen.read.machine.machine import Machine

# A build or a generator makes these.
_MADE_LATER = re.compile(r"_.*|.*(_pb2|_grpc|_ext|_cuda|_cpp|version|proto|generated).*")
_MAKES_NAMES = re.compile(r"import \*|__getattr__|globals\(|locals\(|vars\(|exec\(|sys\.modules")
_NAMES_OF_OWN_PACKAGES = ("utils", "core", "services", "models", "modules", "common", "lib", "src", "data")
# Well-known packages bring these beside their main module.
_SECOND_MODULES = ("google", "azure", "nvidia", "cuda", "playhouse", "caffe2", "gridfs", "xdist", "OpenSSL")
_SHORTEST_TELLING_NAME = 3
_MOST_FOLDERS = 2000
_ADD_IT = "Add it. A line in .gitignore or .dockerignore, such as `models/`, may keep it out."


def absent_modules(loading: Loading, machine: Machine) -> Iterator[RiskyStep]:
    if machine.omissions.has_unread_steps or machine.compilations:
        return
    asked_for = machine.asked_for
    for imported, root in loading.from_the_project:
        if imported.may_be_installed(asked_for) or imported.top in sys.stdlib_module_names:
            continue
        if module := _first_absent(imported.name, root, machine.files):
            what = f"The program imports the project's {module}, which is not there: ModuleNotFoundError."
            yield RiskyStep(what, _ADD_IT, imported.origin, matters=False)
            return
        if file := _module_without(imported.name, root, machine.files):
            what = f"{file.start.file} has no {imported.name.rpartition('.')[2]}. The program stops here."
            yield RiskyStep(what, "Define it there, or change this line.", imported.origin, matters=False)
            return


def absent_packages(loading: Loading, installed: set[str] | None, machine: Machine) -> Iterator[RiskyStep]:
    """Such as `utils`, where the project has nothing of that name, and nothing else could bring it."""
    if not machine.options.is_in_project or machine.omissions.has_unread_steps or machine.from_source:
        return
    by_top = {each.top: each for each in reversed(loading.from_outside)}
    for top, imported in reversed(by_top.items()):
        is_own = top in _NAMES_OF_OWN_PACKAGES and "sys.path" not in loading.all_text
        is_strange = installed is not None and _is_of_no_package(top, installed, machine)
        if imported.may_be_installed(machine.asked_for) or not (is_own or is_strange):
            continue
        if not _may_be_in_the_project(top, Path(imported.origin.file)):
            place = "not in the project" if is_own else "neither in the project nor in a line that was read"
            what = f"The program imports {top}, which is {place}: ModuleNotFoundError."
            remedy = _ADD_IT if is_own else "List its package, or add your own file of that name."
            yield RiskyStep(what, remedy, imported.origin, matters=False)
            return


def _is_of_no_package(module: str, installed: set[str], machine: Machine) -> bool:
    """Neither of a widely used one, nor like a name that is installed or that a guide tells of."""
    if module in sys.stdlib_module_names or module in FRAMEWORKS or _MADE_LATER.fullmatch(module):
        return False
    if machine.compilations or module in _SECOND_MODULES or widely_used_package(module):
        return False
    squeezed = module.lower().replace("_", "")
    names = [name.replace("-", "") for name in installed if len(name) >= _SHORTEST_TELLING_NAME]
    if any(squeezed in name or name in squeezed for name in names):
        return False
    return not any(squeezed in word.replace("-", "") for word in machine.options.mentioned)


def _may_be_in_the_project(name: str, file: Path) -> bool:
    """It may then be found through PYTHONPATH, or be in a submodule that was not fetched."""
    above = list(reversed(file.parents))
    with_readme = (each for each in above if any(each.glob("README*")))
    top = enclosing_repository(file.parent) or next(with_readme, above[0])
    for count, (_, folders, files) in enumerate(os.walk(top)):
        names = {each.partition(".")[0] for each in (*folders, *files) if not each.endswith(".md")}
        if name in {top.name, *names} or ".gitmodules" in files or count > _MOST_FOLDERS:
            return True
        folders[:] = [each for each in folders if not each.startswith(".") and each != "node_modules"]
    return False


def _module_without(name: str, folder: str, tree: Tree) -> File | None:
    """Where the last part is not so much as mentioned in the module."""
    module, _, last = name.rpartition(".")
    start = absolute(module.replace(".", "/"), folder)
    file = tree.find(f"{start}.py")
    if not module or not isinstance(file, File) or tree.find(start) is not None or last.startswith("__"):
        return None
    text = text_or_nothing(file)
    return file if text and "\0" not in text and last not in text and not _MAKES_NAMES.search(text) else None


def _first_absent(name: str, folder: str, tree: Tree) -> str | None:
    """The last part may be any name in a module, and is not looked for."""
    parts = name.split(".")
    for count, part in enumerate(parts[:-1], 1):
        names = tree.names(folder)
        if not isinstance(tree.find(folder), Folder) or any(each.startswith(f"{part}.") for each in names):
            return None
        if part not in names:
            return ".".join(parts[:count]) if _cannot_appear(part, folder, tree) else None
        folder = absolute(part, folder)
    return None


def _cannot_appear(part: str, folder: str, tree: Tree) -> bool:
    start = tree.find(absolute("__init__.py", folder))
    if not isinstance(start, File) or _MADE_LATER.fullmatch(part):
        return False
    text = text_or_nothing(start)
    return not start.is_large and not re.search(rf"\b{part}\b|\*|__path__|sys\.", text)
