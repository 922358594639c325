"""What a README or a set-up script does before it installs the project's list: Python and PyTorch."""

import re
from pathlib import Path

from imagegen.files.text import read_text
from imagegen.model.errors import BadInput
from imagegen.model.origin import Origin
from imagegen.model.versions import Version, parse_version
from imagegen.read.machine.limits import LARGEST_FILE
from imagegen.read.options import FirstStep

_INSTALL = re.compile(r"\b(pip|conda)3? install ([^`#&;|]{1,400})")
_CUDA = re.compile(r"download\.pytorch\.org/whl/cu([0-9]+)|\b(?:pytorch-cuda|cudatoolkit)==?([0-9]+\.[0-9])")
_NEW_ENVIRONMENT = re.compile(r"\b(?:(?:conda|mamba) create|venv|virtualenv)\b")
_PYTHON = re.compile(r"(?:\bpython(?:==?)?|--python[ =]|\bpy -)[\"']?(3\.[0-9]{1,2})\b")
_LINK = re.compile(r"\[(https://[^\]\s]{1,200})\]\([^)\s]{1,200}\)")
_REPLACES = re.compile(r"uninstall|--force|--upgrade| -U |torch==")
_SCRIPTS = ("setup.sh", "install.sh")


def hints_in(path: Path) -> str:
    """The text of a file that only gives hints, and so is empty where it cannot be read."""
    try:
        return read_text(path, LARGEST_FILE) if path.is_file() else ""
    except BadInput:
        return ""


def torch_steps(folder: Path) -> list[FirstStep]:
    """The first command for each CUDA: pip's, or if there are none, conda's."""
    for path in _guides(folder):
        if steps := _steps_in(path):
            return steps
    return []


def is_left_over(step: FirstStep, list_name: str) -> bool:
    """After the list, a step replaces no torch unless it says so. In a later section, it is for trouble."""
    lines = hints_in(Path(step.origin.file)).split("\n")
    installs = [number for number, line in enumerate(lines, 1) if " -r " in line and list_name in line]
    if not installs or installs[-1] > (step.origin.line or 0):
        return False
    between = lines[installs[-1] : step.origin.line]
    is_in_later_section = any(line.startswith("## ") for line in between)
    return is_in_later_section or not _REPLACES.search(" ".join([*between, *step.words]))


def named_python(folder: Path) -> tuple[Version, Origin] | None:
    """The one with which an environment is made. Prose is left out, since it mostly gives a lower bound."""
    found: dict[Version, Origin] = {}
    for path in _guides(folder):
        for number, line in enumerate(hints_in(path).split("\n"), 1):
            for version in _PYTHON.findall(line) if _NEW_ENVIRONMENT.search(line) else ():
                found.setdefault(parse_version(version), Origin(str(path), number))
    return found.popitem() if len(found) == 1 else None


def _guides(folder: Path) -> list[Path]:
    readmes = sorted(folder.glob("[Rr][Ee][Aa][Dd][Mm][Ee].*"))
    return readmes[:1] + [folder / name for name in _SCRIPTS]


def _steps_in(path: Path) -> list[FirstStep]:
    lines = hints_in(path).split("\n")
    steps: dict[str, FirstStep] = {}
    for number, line in enumerate(lines, 1):
        command = _INSTALL.search(_continued(lines[number - 1 : number + 5])) if "install" in line else None
        cuda = _CUDA.search(command[2]) if command else None
        if not command or not cuda:
            continue
        words = [word.strip("\"'") for word in _LINK.sub(r"\1", command[2]).split() if word[0] != ">"]
        has_variable = "$" in command[2]
        if (
            "-r" not in words
            and not has_variable
            and any(re.match(r"(py)?torch\b(?!-)", each) for each in words)
        ):
            step = FirstStep((command[1], "install", *words), Origin(str(path), number))
            steps.setdefault(cuda[1] or cuda[2].replace(".", ""), step)
    with_pip = [step for step in steps.values() if step.words[0] == "pip"]
    return with_pip or list(steps.values())


def _continued(lines: list[str]) -> str:
    return "\n".join(lines).replace("\\\n", " ").partition("\n")[0]
