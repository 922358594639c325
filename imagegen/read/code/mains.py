"""The main programs of a project that only lists its packages, and what else it tells people to install."""

import re
from pathlib import Path

from imagegen.model.errors import BadInput
from imagegen.model.origin import Origin
from imagegen.read.machine.files import File
from imagegen.read.machine.limits import LARGEST_LOCK
from imagegen.read.projects.markers import canonical
from imagegen.read.projects.tables import read_toml
from imagegen.read.readme import hints_in

_STARTED = re.compile(r"\b(?:python3?|torchrun|deepspeed|launch|run) [^\n`]{0,200}?([\w./-]{1,99}\.py)\b")
_STARTED_MODULE = re.compile(r"\b(?:python3?|torchrun|launch) (?:[^\n`]{0,200}? )?-m +([\w.]{1,99})")
_SERVED_MODULE = re.compile(r"\b(?:uvicorn|gunicorn) [^\n`]{0,200}?([\w.]{1,99}):[A-Za-z_]")
_MAIN_NAME = re.compile(r"(main|app|run|train|fine_?tune|infer|eval|predict|serve|.*handler).*\.py")
_INSTALL_IN_A_COMMENT = re.compile(r"(?m)^#.{0,200}?\b(?:pip3?|conda|mamba) install (.*)")
_INSTALLS = re.compile(r"\b(?:pip3?|conda|mamba|uv) (?:-\w+ )?(?:install|add)\b|google\.colab")
_TRAINERS = ("scripts/train*.py", "scripts/train*/train*.py", "tools/train*.py", "train*/train*.py")
_LISTS = ("*req*.txt", "req*/*.txt", "pyproject.toml", "setup.py", "setup.cfg", "env*.y*ml")
# A program in such a folder may have a list of its own.
_LISTS_OF_PARTS = tuple(f"{part}/req*.txt" for part in ("backend", "server", "api", "app", "src"))
_TEXTS = ("[Rr][Ee][Aa][Dd]*", "[Ii][Nn][Ss][Tt]*", "*.sh")
_STARTERS = ("[Rr][Ee][Aa][Dd]*", "*.sh", "scripts/*.sh", "Makefile", "*.md")
_SIGNS = (".py", " -m ", "icorn ")
_ASIDE = ("test", "example", "doc", "third", "venv", ".")
_MODULE_ENDINGS = (".py", "/__main__.py")
_MOST_FILES = 20
_MOST_LINES = 100
_LONGEST_LINE = 300


def main_programs(folder: Path) -> tuple[Path, ...]:
    """Those that a guide or a script starts, and those at the top or in src with a name such as train.py."""
    lines = [line[:_LONGEST_LINE] for line in _joined(folder, _STARTERS).split("\n")]
    commands = "\n".join([line for line in lines if any(sign in line for sign in _SIGNS)][:_MOST_LINES])
    started = [folder / name for name in _STARTED.findall(commands) if not name.startswith(("/", ".."))]
    modules = [*_STARTED_MODULE.findall(commands), *_SERVED_MODULE.findall(commands)]
    for module in (*modules, *_modules_of_commands(folder)):
        name = module.replace(".", "/").lstrip("/")
        started += [root / f"{name}{end}" for root in (folder, folder / "src") for end in _MODULE_ENDINGS]
    near_the_top = [*sorted(folder.glob("*.py")), *sorted(folder.glob("src/*.py"))]
    named = [path for path in near_the_top if _MAIN_NAME.fullmatch(path.name)]
    programs = [path for path in dict.fromkeys([*named, *started]) if _is_program(path)]
    programs = programs or _in_subfolders(folder) or _scripts(near_the_top) or _library(folder)
    programs = programs or _notebooks(folder)
    trainers = [path for pattern in _TRAINERS for path in sorted(folder.glob(pattern)) if path.is_file()]
    return tuple(dict.fromkeys([*programs, *trainers]))[:_MOST_FILES]


def _modules_of_commands(folder: Path) -> list[str]:
    """Those that pyproject.toml installs a command for."""
    path = folder / "pyproject.toml"
    text = hints_in(path)
    if "[project.scripts]" not in text:
        return []
    try:
        commands = read_toml(File(Origin(str(path)), text)).table("project", "scripts")
    except BadInput:
        return []
    return [commands.text(name).partition(":")[0][:_LONGEST_LINE] for name in commands][:_MOST_FILES]


def _in_subfolders(folder: Path) -> list[Path]:
    paths = [path for name in ("main.py", "app.py", "train.py") for path in sorted(folder.glob(f"*/{name}"))]
    return [path for path in paths if path.is_file() and not path.parent.name.startswith(_ASIDE)]


def _scripts(paths: list[Path]) -> list[Path]:
    own = [path for path in paths[:_MOST_FILES] if _is_program(path) and not path.name.startswith(_ASIDE)]
    return [path for path in own if "__main__" in hints_in(path)]


def _notebooks(folder: Path) -> list[Path]:
    """One that installs packages itself does not run on what the lists give."""
    paths = [*sorted(folder.glob("*.ipynb")), *sorted(folder.glob("[!.]*/*.ipynb"))][:_MOST_FILES]
    return [path for path in paths if path.is_file() and not _INSTALLS.search(hints_in(path, LARGEST_LOCK))]


def _library(folder: Path) -> list[Path]:
    """What its users' imports run: the package and its subpackages."""
    if not (folder / "pyproject.toml").is_file() and not (folder / "setup.py").is_file():
        return []
    root = folder / "src" if any(folder.glob("src/*/__init__.py")) else folder
    found = [path for depth in (1, 2, 3) for path in sorted(root.glob("*/" * depth + "__init__.py"))]
    own = [path for path in found if path.is_file() and not _is_aside(path.relative_to(root))]
    tops = {path.relative_to(root).parts[0] for path in own}
    packages = {path.parent.name for path in own if path.parent.parent == root} or tops
    return [path for path in own if path.relative_to(root).parts[0] in packages] if len(packages) == 1 else []


def _is_aside(path: Path) -> bool:
    return any(part.startswith(_ASIDE) for part in path.parts[:1]) or "tests" in path.parts


def _is_program(path: Path) -> bool:
    return path.name != "setup.py" and path.is_file()


def mentioned_packages(folder: Path) -> frozenset[str]:
    """The words of all its lists, and of the lines of its guides that install or hold a single word."""
    lines = _joined(folder, _TEXTS).replace("\\\n", " ").split("\n")
    lists = _joined(folder, (*_LISTS, *_LISTS_OF_PARTS))
    listed = re.sub(r"#.*", "", lists)
    naming = [line for line in lines if "install" in line or len(line.lstrip("-* ").split()) == 1]
    naming += _INSTALL_IN_A_COMMENT.findall(lists)
    text = "\n".join([listed, *naming])
    return frozenset(map(canonical, set(re.findall(r"[A-Za-z][\w.-]*", text))))


def _joined(folder: Path, patterns: tuple[str, ...]) -> str:
    paths: list[Path] = []
    for pattern in patterns:
        paths += sorted(filter(Path.is_file, folder.glob(pattern)))[:_MOST_FILES]
    return "\n".join(map(hints_in, dict.fromkeys(paths)))
