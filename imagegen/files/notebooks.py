"""The Python in a Jupyter notebook."""

import json

from imagegen.files.python_source import NOT_PYTHON, parse_source

NOTEBOOK = ".ipynb"


def notebook_code(text: str) -> str:
    """Each line keeps its number in the file. A cell that is not Python is left out."""
    lines: list[str] = []
    position, lines_before = 0, 0
    for cell in _code_cells(text):
        code = [_without_magic(line) for line in cell.splitlines()]
        if not code or cell.startswith("%%") or not _is_python(code):
            continue
        first_line = json.dumps(cell.splitlines()[0], ensure_ascii=False).removesuffix('"')
        found = text.find(first_line, position)
        if found >= 0:
            lines_before += text.count("\n", position, found)
            position = found + 1
        lines += [""] * (lines_before - len(lines))
        lines += code
    return "\n".join(lines)


def _code_cells(text: str) -> list[str]:
    try:
        cells = json.loads(text)["cells"]
        return ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    except (ValueError, KeyError, TypeError, RecursionError):
        return []


def _without_magic(line: str) -> str:
    command = line.lstrip()
    return line.removesuffix(command) + "pass" if command.startswith(("!", "%")) else line


def _is_python(lines: list[str]) -> bool:
    try:
        parse_source("\n".join(lines))
    except NOT_PYTHON:
        return False
    return True
