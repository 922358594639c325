"""Signs in a project's own source that it uses a GPU."""

import ast
import os
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from pathlib import Path

from imagegen.files.notebooks import NOTEBOOK, notebook_code
from imagegen.files.python_source import NOT_PYTHON, parse_source
from imagegen.model.origin import Gap, Origin
from imagegen.read.folder_files import CMAKE_LISTS
from imagegen.read.machine.limits import LARGEST_FILE, LARGEST_LOCK
from imagegen.read.readme import hints_in

_FRAMEWORKS = ("torch", "tensorflow", "jax", "cupy", "vllm", "cudf", "pycuda", "paddle")
_MAIN_FRAMEWORKS = ("torch", "tensorflow", "jax")
_MANY_TIMES = 2
_IMPORT = re.compile(rf"(?m)^[ \t]*(?:import|from) +({'|'.join(_FRAMEWORKS)})\b".encode())
_IMPORTS_A_CLOUD = re.compile(rb"(?m)^(?:import|from) +(modal|beam)\b")
_ASKS_FOR_A_GPU = re.compile(rb"\bgpu=(?!None)")
_BUILDS_CUDA = re.compile(rb"(?i:find_package|enable_language)\s*\(\s*CUDA")
_ENDINGS = (".py", ".cu", CMAKE_LISTS)
_OF_SETTINGS = (
    ".yaml",
    ".yml",
    ".toml",
    ".ini",
    ".cfg",
    ".json",
    ".sh",
    ".md",
    ".env",
    ".example",
    "ockerfile",
)
_WORD_FOR_A_GPU = re.compile(rb"(?i)(?<![a-z0-9+/])(cuda|gpu)")
_NOT_ITS_OWN = ("node_modules", "site-packages", "venv")
_MOST_FILES = 2000
_MOST_NOTEBOOKS = 50
_DESCRIBE_THE_IMAGE = (
    "In place of the folder, give `check` its base with --image and its packages with --package."
)
_NAME_THE_FILE = "Name the file that installs it, or check the output of `pip list` where it runs."


def unlisted_gpu_code(folder: Path, installed: set[str], has_toolkit: bool) -> Gap | None:
    """For a project whose files install no framework. Its README may well tell people to add one."""
    note = None
    # cupy comes as cupy-cuda12x, and paddle as paddlepaddle-gpu.
    absent = {name for name in _FRAMEWORKS if not any(each.startswith(name) for each in installed)}
    for path in _sources_and_notebooks(folder):
        is_cuda = path.suffix == ".cu" or (
            path.name == CMAKE_LISTS and _BUILDS_CUDA.search(path.read_bytes())
        )
        if is_cuda and not has_toolkit:
            what = f"{path} is for CUDA, and no file was found that says how it is compiled."
            return Gap(what, "Name the Dockerfile to check, or use --cuda and --sm.", Origin(str(path)))
        text = _code_in(path)
        if (cloud := _IMPORTS_A_CLOUD.search(text)) and (asked := _ASKS_FOR_A_GPU.search(text)):
            service = cloud[1].decode().title()
            what = f"This asks {service} for a GPU, and an image that code defines is not read."
            return Gap(what, _DESCRIBE_THE_IMAGE, _origin(path, text, asked))
        for name, origin, is_optional in _imports(path, text, absent):
            if not is_optional:
                what = f"The project imports {name}, and no file that was judged installs it."
                return Gap(what, _NAME_THE_FILE, origin)
            what = f"The project uses {name} where it finds it, and no file that was judged installs it."
            note = note or Gap(what, _NAME_THE_FILE, origin, matters=False)
    return note


def unlisted_main_framework(folder: Path, installed: set[str]) -> Gap | None:
    """A list that has TensorFlow for one script must not speak for a project that is written for torch."""
    importers: dict[str, dict[Path, Origin]] = {}
    for path in islice(_sources(folder), _MOST_FILES):
        text = path.read_bytes()
        for found in _IMPORT.finditer(text):
            importers.setdefault(found[1].decode(), {}).setdefault(path, _origin(path, text, found))
    listed = [name for name in importers if any(each.startswith(name) for each in installed)]
    most_listed = max((len(importers[name]) for name in listed), default=0)
    for name in _MAIN_FRAMEWORKS:
        files = importers.get(name, {})
        if len(files) > _MANY_TIMES * most_listed and is_imported(folder, name):
            what = f"The project mostly imports {name}, and no file that was judged installs it."
            return Gap(what, _NAME_THE_FILE, next(iter(files.values())))
    return None


def is_imported(folder: Path, framework: str) -> bool:
    """An import whose failure the program passes over does not count."""
    for path in islice(_sources(folder), _MOST_FILES):
        for _, _, is_optional in _imports(path, path.read_bytes(), {framework}):
            if not is_optional:
                return True
    return False


def is_never_named(folder: Path, *modules: str) -> bool:
    """False where the project has no source, or more than is read."""
    return _none_holds(re.compile(rf"\b({'|'.join(modules)})\b".encode()), folder, (*_ENDINGS, NOTEBOOK))


def never_asks_for_a_gpu(folder: Path) -> bool:
    """Neither in its code nor in its settings."""
    return _none_holds(_WORD_FOR_A_GPU, folder, (*_ENDINGS, NOTEBOOK, *_OF_SETTINGS))


def _none_holds(word: re.Pattern[bytes], folder: Path, endings: tuple[str, ...]) -> bool:
    paths = list(islice(_sources(folder, endings, LARGEST_LOCK), _MOST_FILES))
    return 0 < len(paths) < _MOST_FILES and not any(word.search(path.read_bytes()) for path in paths)


def _imports(path: Path, text: bytes, names: set[str]) -> Iterator[tuple[str, Origin, bool]]:
    """Each import of one of `names`, and whether the program goes on without it."""
    for found in _IMPORT.finditer(text):
        name = found[1].decode()
        if name not in names:
            continue
        origin = _origin(path, text, found)
        texts, optional = _harmless_lines(text)
        if origin.line not in texts:
            yield name, origin, origin.line in optional


def _origin(path: Path, text: bytes, found: re.Match[bytes]) -> Origin:
    return Origin(str(path), text.count(b"\n", 0, found.start()) + 1)


@lru_cache(maxsize=1)
def _harmless_lines(source: bytes) -> tuple[set[int], set[int]]:
    """The lines inside a string, and those in a `try` whose handlers let the program go on."""
    try:
        tree = parse_source(source)
    except NOT_PYTHON:
        return set(), set()
    texts: set[int] = set()
    optional = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Try) and node.handlers and not any(map(_gives_up, node.handlers)):
            optional |= {statement.lineno for statement in node.body}
        elif isinstance(node, ast.Constant | ast.JoinedStr):
            texts.update(range(node.lineno + 1, (node.end_lineno or 0) + 1))
    return texts, optional


def _gives_up(handler: ast.ExceptHandler) -> bool:
    """One that runs pip counts too."""
    return bool(re.search(r"\braise\b|exit\(|subprocess|os\.system", ast.unparse(handler)))


def _sources_and_notebooks(folder: Path) -> Iterator[Path]:
    yield from islice(_sources(folder), _MOST_FILES)
    yield from islice(_sources(folder, (NOTEBOOK,), LARGEST_LOCK), _MOST_NOTEBOOKS)


def _code_in(path: Path) -> bytes:
    if path.suffix != NOTEBOOK:
        return path.read_bytes()
    return notebook_code(hints_in(path, LARGEST_LOCK)).encode(errors="replace")


def _sources(
    folder: Path, endings: tuple[str, ...] = _ENDINGS, largest: int = LARGEST_FILE
) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if name[0] != "." and name not in _NOT_ITS_OWN)
        for path in (Path(parent, name) for name in sorted(names) if name.endswith(endings)):
            if path.is_file() and path.stat().st_size <= largest:
                yield path
