"""The dependencies in setup.cfg and setup.py. The latter is a program, and is read but never run."""

import ast
import configparser
from collections.abc import Iterator

from imagegen.files.python_source import parse_source
from imagegen.model.errors import BadInput
from imagegen.read.machine.files import File, absolute
from imagegen.read.machine.unknown import CHECK_THE_IMAGE
from imagegen.read.projects.install_list import InstallList, parse_requirement
from imagegen.read.projects.pyproject import Selection
from imagegen.read.projects.requirements import RequirementsReader


def read_setup_cfg(file: File) -> configparser.ConfigParser:
    parser = configparser.ConfigParser(interpolation=None, strict=False, inline_comment_prefixes=["#"])
    try:
        parser.read_string(file.text())
    except configparser.Error as error:
        raise BadInput(
            f"{file.start.file}: not a valid setup.cfg: {error.message.splitlines()[0]}"
        ) from error
    return parser


def add_setup_cfg(listed: InstallList, file: File, folder: str, selection: Selection) -> None:
    text, parser = file.text(), read_setup_cfg(file)
    listed.manifests.add(file.start.file)
    values = [parser.get("options", "install_requires", fallback="")]
    if parser.has_section("options.extras_require"):
        values += [
            value for name, value in parser.items("options.extras_require") if selection.has_extra(name)
        ]
    numbers = {line.partition("#")[0].strip(): number for number, line in enumerate(text.split("\n"), 1)}
    for line in filter(None, map(str.strip, "\n".join(values).split("\n"))):
        origin = file.origin(numbers[line]) if line in numbers else file.start
        if line.startswith("file:"):
            for name in line.removeprefix("file:").split(","):
                RequirementsReader(listed, {}, folder).add_file(absolute(name.strip(), folder), origin)
        else:
            listed.add(line, origin, folder)


class SetupScript:
    def __init__(self, file: File) -> None:
        self.file = file
        try:
            self._nodes = list(ast.walk(parse_source(file.text())))
        except (SyntaxError, ValueError, MemoryError):
            self._nodes = []
        self._values: dict[str, list[ast.expr]] = {}
        for node in self._nodes:
            if isinstance(node, ast.Assign | ast.AugAssign | ast.AnnAssign) and node.value:
                for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                    if isinstance(target, ast.Name):
                        self._values.setdefault(target.id, []).append(node.value)
            elif isinstance(node, ast.Attribute) and node.attr in ("append", "extend"):
                # A list that is appended to is no longer what it was written as.
                self._values.setdefault(getattr(node.value, "id", ""), []).append(node)

    def add_to(self, listed: InstallList, folder: str, selection: Selection) -> None:
        values = self._keyword("install_requires")
        is_plain = len(values) <= 1
        for extras in map(self._resolved, self._keyword("extras_require") if selection.extras else []):
            if not isinstance(extras, ast.Dict):
                values.append(extras)
                continue
            for key, value in zip(extras.keys, extras.values, strict=True):
                if isinstance(key, ast.Constant) and selection.has_extra(str(key.value)):
                    values.append(value)
        if not self._nodes:
            self._report(listed, 1, "is not Python that could be parsed", matters=False)
        for value in values:
            for part in self._parts(value, set()):
                if isinstance(part, ast.Constant) and isinstance(part.value, str):
                    for line in part.value.splitlines():
                        listed.add(line.partition(" #")[0], self.file.origin(part.lineno), folder)
                else:
                    is_plain = False
                    self._add_computed(listed, folder, part)
        if is_plain:
            listed.manifests.add(self.file.start.file)

    @property
    def python_bounds(self) -> str:
        bounds = self._texts([self._resolved(each) for each in self._keyword("python_requires")])
        return bounds[0] if len(bounds) == 1 else ""

    @property
    def extras(self) -> list[str]:
        tables = [self._resolved(each) for each in self._keyword("extras_require")]
        return self._texts([key for each in tables if isinstance(each, ast.Dict) for key in each.keys if key])

    def _keyword(self, name: str) -> list[ast.expr]:
        values = [node.value for node in self._nodes if isinstance(node, ast.keyword) and node.arg == name]
        for node in self._nodes:
            if isinstance(node, ast.Dict):
                pairs = zip(node.keys, node.values, strict=True)
                values += [
                    value for key, value in pairs if isinstance(key, ast.Constant) and key.value == name
                ]
        return values

    def _resolved(self, node: ast.expr) -> ast.expr:
        values = self._values.get(node.id, []) if isinstance(node, ast.Name) else []
        return values[0] if len(values) == 1 else node

    def _parts(self, node: ast.expr, seen: set[str]) -> Iterator[ast.expr]:
        """The texts of a list, and whatever in it is computed."""
        if isinstance(node, ast.Name) and node.id in self._values:
            values = [] if node.id in seen else self._values[node.id]
            seen.add(node.id)
            children = values[:1]
            if len(values) > 1:
                yield node
        elif isinstance(node, ast.List | ast.Tuple):
            children = node.elts
        elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
            children = [node.left, node.right]
        elif isinstance(node, ast.Starred):
            children = [node.value]
        else:
            children = []
            yield node
        for child in children:
            yield from self._parts(child, seen)

    def _add_computed(self, listed: InstallList, folder: str, node: ast.expr) -> None:
        """Nearly always, such code reads a requirements file that it names."""
        files = _list_names(node) or _list_names(*self._nodes[:1])
        if len(files) > 1 and "requirements.txt" in files:
            files = ["requirements.txt"]
        origin = self.file.origin(node.lineno)
        if len(files) == 1 and listed.tree.find(absolute(files[0], folder)) is not None:
            RequirementsReader(listed, {}, folder).add_file(absolute(files[0], folder), origin)
            return
        pins_gpu_code = bool(files)
        for text in self._texts(self._nodes):
            requirement = parse_requirement(text, None) if len(text) < 100 and "=" in text else None
            if requirement and requirement.exact_version and listed.is_gpu_package(requirement.name):
                pins_gpu_code = True
        self._report(listed, node.lineno, "works out its requirements when it runs", pins_gpu_code)

    def _texts(self, nodes: list[ast.AST]) -> list[str]:
        return [
            node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)
        ]

    def _report(self, listed: InstallList, line: int, why: str, matters: bool) -> None:
        report = listed.omissions.gap if matters else listed.omissions.doubt
        report(f"{self.file.start.file} {why}.", CHECK_THE_IMAGE, self.file.origin(line))


def _list_names(*roots: ast.AST) -> list[str]:
    """The requirements files that this code names, also as `here / "requirements" / "gpu.txt"`."""
    names = set()
    waiting = list(roots)
    while waiting:
        node = waiting.pop()
        name = "/".join(_last_path_parts(node)).removeprefix("./").lstrip("/")
        if name.endswith((".txt", ".in")) and "req" in name and " " not in name:
            names.add(name)
        else:
            waiting += ast.iter_child_nodes(node)
    return sorted(names)


def _last_path_parts(node: ast.AST) -> list[str]:
    """Those that are written out. What comes before them is taken for the script's folder."""
    parts: list[ast.AST] = []
    while isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div):
        parts.append(node.right)
        node = node.left
    if isinstance(node, ast.Call) and _called_name(node) in ("join", "joinpath", "Path"):
        parts += reversed(node.args)
    else:
        parts.append(node)
    texts: list[str] = []
    for part in parts:
        if not isinstance(part, ast.Constant) or not isinstance(part.value, str):
            break
        texts.insert(0, part.value)
    return texts


def _called_name(call: ast.Call) -> str:
    return getattr(call.func, "attr", None) or getattr(call.func, "id", "")
