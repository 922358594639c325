"""A module of the project's, or a name in one, that the program imports, and that is not there."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from imagegen.model.steps import RiskyStep
from imagegen.read.code.loading import Loading, text_or_nothing
from imagegen.read.machine.files import File, Folder, Tree, absolute
from imagegen.read.machine.machine import Machine

# A build or a generator makes these.
_MADE_LATER = re.compile(r"_.*|.*(_pb2|_grpc|_ext|_cuda|_cpp|version|proto|generated).*")
_MAKES_NAMES = re.compile(r"import \*|__getattr__|globals\(|locals\(|vars\(|exec\(|sys\.modules")
_NAMES_OF_OWN_PACKAGES = ("utils", "core", "services", "models", "modules", "common", "lib", "src", "data")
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


def absent_packages(loading: Loading, machine: Machine) -> Iterator[RiskyStep]:
    """Such as `utils`, where the project has nothing of that name, and nothing else could bring it."""
    if not machine.options.is_in_project:
        return
    if machine.omissions.has_unread_steps or machine.from_source or "sys.path" in loading.all_text:
        return
    for imported in loading.from_outside:
        if imported.top not in _NAMES_OF_OWN_PACKAGES or imported.may_be_installed(machine.asked_for):
            continue
        if not _lies_near(imported.top, Path(imported.origin.file)):
            what = f"The program imports {imported.top}, which is not in the project: ModuleNotFoundError."
            yield RiskyStep(what, _ADD_IT, imported.origin, matters=False)
            return


def _lies_near(name: str, file: Path) -> bool:
    """It may then be found through PYTHONPATH, or be in a submodule that was not fetched."""
    patterns = (name, f"{name}.py", f"*/{name}", f"*/{name}.py", f"*/*/{name}", ".gitmodules")
    for folder in file.parents:
        if any(any(folder.glob(pattern)) for pattern in patterns):
            return True
        if (folder / ".git").exists() or any(folder.glob("README*")):
            break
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
