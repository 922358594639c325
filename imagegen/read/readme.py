"""A README that has PyTorch installed from its own index before the project's list."""

import re
from pathlib import Path

from imagegen.files.text import read_text
from imagegen.model.errors import BadInput
from imagegen.model.origin import Origin
from imagegen.read.machine.limits import LARGEST_FILE
from imagegen.read.options import FirstStep

_INSTALL = re.compile(r"\bpip3? install ([^`#&;|]{1,400})")
_INDEX = re.compile(r"download\.pytorch\.org/whl/(cu[0-9]+)")


def torch_steps(folder: Path) -> list[FirstStep]:
    """The first command for each CUDA."""
    steps: dict[str, FirstStep] = {}
    for path in sorted(folder.glob("[Rr][Ee][Aa][Dd][Mm][Ee].*"))[:1]:
        try:
            lines = read_text(path, LARGEST_FILE).split("\n")
        except BadInput:
            return []
        for number, line in enumerate(lines, 1):
            if "install" not in line:
                continue
            command = _INSTALL.search(_continued(lines[number - 1 : number + 5]))
            index = _INDEX.search(command[1]) if command else None
            words = [word.strip("\"'") for word in command[1].split()] if command else []
            if index and "-r" not in words and any(re.match(r"torch\b(?!-)", word) for word in words):
                steps.setdefault(index[1], FirstStep(("pip", "install", *words), Origin(str(path), number)))
    return list(steps.values())


def _continued(lines: list[str]) -> str:
    return "\n".join(lines).replace("\\\n", " ").partition("\n")[0]
