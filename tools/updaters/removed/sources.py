"""The Python files of one release, by the name under which each is imported."""

import ast
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from imagegen.read.wheels.archive import open_wheel, source_files
from imagegen.read.wheels.download import Download

_MODULE_FILE = re.compile(r"(?:[^/]+\.data/\w+/)?([\w/]+?)(?:/__init__)?(\.py|(?:\.[\w-]+)?\.so)")


class Sources:
    def __init__(self, top: str, paths: Iterable[str], read_file: Callable[[str], bytes]) -> None:
        self.read_file = read_file
        self.files = set(paths)
        # Empty for a folder with no __init__.py.
        self.paths: dict[str, str] = {}
        for found in filter(None, map(_MODULE_FILE.fullmatch, sorted(self.files))):
            parts = found[1].split("/")
            if parts[0] == top:
                self.paths[".".join(parts)] = found[0]
                for count in range(1, len(parts)):
                    self.paths.setdefault(".".join(parts[:count]), "")

    def is_package(self, module: str) -> bool:
        return self.paths[module].endswith("__init__.py")

    def source_of(self, statement: ast.ImportFrom, module: str) -> str:
        """The full name of the module that the statement imports from."""
        if not statement.level:
            return statement.module or ""
        steps_up = statement.level - self.is_package(module)
        parent = module.rsplit(".", steps_up)[0]
        return f"{parent}.{statement.module}" if statement.module else parent


@contextmanager
def sources_in(download: Download, module: str) -> Iterator[Sources]:
    top = module.partition(".")[0]
    if download.is_wheel:
        with open_wheel(download) as wheel:
            yield Sources(top, wheel.paths(), lambda path: wheel.open(path).read())
        return
    files = {
        path.partition("/")[2].removeprefix("src/"): file.read() for path, file in source_files(download)
    }
    yield Sources(top, files, files.__getitem__)


def at_the_top(statements: list[ast.stmt]) -> Iterator[ast.stmt]:
    for statement in statements:
        yield statement
        if isinstance(statement, ast.If | ast.Try):
            yield from at_the_top([*statement.body, *statement.orelse])
