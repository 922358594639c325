"""What a README or a set-up script tells people to install, beside the project's list or in its place."""

import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from imagegen.files.text import read_text
from imagegen.model.errors import BadInput
from imagegen.model.origin import Origin
from imagegen.model.versions import Version, parse_version
from imagegen.read.machine.limits import LARGEST_FILE
from imagegen.read.options import FirstStep

MANIFESTS = ("pyproject.toml", "setup.py")
_INSTALL = re.compile(r"\b(pip|conda)3? install ([^`#&;|]{1,400})")
_CUDA = re.compile(r"download\.pytorch\.org/whl/cu([0-9]+)|\b(?:pytorch-cuda|cudatoolkit)==?([0-9]+\.[0-9])")
_CUDA_OR_NIGHTLY = re.compile(_CUDA.pattern.replace("whl/", "whl/(?:nightly/)?"))
_COMMENTED_PIN = re.compile(
    r"(?m)^# ?(?P<pin>(?P<name>torch(vision|audio)?)==[0-9.]{1,20}\+(?P<cuda>cu1[0-9]{2}))[ \t\r]{0,9}$"
)
_NEW_ENVIRONMENT = re.compile(r"\b(?:(?:conda|mamba) create|venv|virtualenv)\b")
_CREATES_WITH_TORCH = re.compile(
    r"\bconda create((?: -y| --yes)?) (?:-n|--name)[ =]\S{1,80}(?=[^&;]{0,400}(?<!-c) pytorch(?:[=\s]|$))"
)
_CONDA_WITH_A_FILE = re.compile(r"\b(?:conda|mamba) (?:create|install) .{0,200}--file")
_PYTHON = re.compile(r"(?:\bpython(?:==?)?|--python[ =]|\bpy -)[\"']?(3\.[0-9]{1,2})\b")
_LINK = re.compile(r"\[(https://[^\]\s]{1,200})\]\([^)\s]{1,200}\)")
_REPLACES = re.compile(r"uninstall|--force|--upgrade| -U |torch==")
_OTHER_GUIDES = (
    "setup.sh",
    "install.sh",
    "INSTALL.md",
    "docs/INSTALL.md",
    "docs/install.md",
    "docs/installation.md",
)
_INSTALLS_WITH_MAKE = re.compile(r"(?m)(^[ \t$]{0,9}|`)make (install|setup|deps)")
_ON_ITS_OWN_LINE = re.compile(
    r"[\s$!%>]{0,20}(?:python3? -m )?(pip|conda)3? install ([^`#&;|$]{1,400})(?:#.*)?"
)
_PIN_ON_ITS_OWN_LINE = re.compile(r"[\s*`-]{0,9}([A-Za-z][\w.-]{0,60}) ?== ?([0-9][\w.+]{0,30})[\s`]{0,80}")
_INSTALLS_THE_PROJECT = re.compile(
    r"\bpip3? install (?:-[\w-]{1,30} ){0,5}[\"']?\.(?![\w.])|setup\.py (?:install|develop)"
)
_FRAMEWORK = re.compile(r"((py)?torch|tensorflow(-gpu)?|jax|paddlepaddle-gpu)(?![\w-])")
_NOT_FOR_CUDA = re.compile(r"whl/(cpu|rocm|xpu)|\+cpu|cpuonly|\[(cpu|tpu)|metal|macos")
_NO_PACKAGES = ("python", "cuda", "cudnn", "cudatoolkit", "gcc", "ubuntu")
_MOST_STEPS = 20


def hints_in(path: Path, limit: int = LARGEST_FILE) -> str:
    """The text of a file that only gives hints, and so is empty where it cannot be read."""
    try:
        return read_text(path, limit) if path.is_file() else ""
    except BadInput:
        return ""


def torch_steps(folder: Path) -> list[FirstStep]:
    """The first command for each CUDA: pip's, or if there are none, conda's."""
    for path in guides_in(folder):
        if steps := _steps_in(path):
            return steps
    return []


def steps_in_comments(path: Path, has_torch: bool) -> list[FirstStep]:
    """A list may tell how to get its torch. A pin that is commented out counts only where it has no other."""
    if has_torch:
        return _steps_in(path)
    return _steps_in(path, _CUDA_OR_NIGHTLY) or _step_for_commented_pins(path)


def _step_for_commented_pins(path: Path) -> list[FirstStep]:
    """As in a freeze, from which the lines that PyPI cannot serve were taken."""
    text = hints_in(path)
    pins = list(_COMMENTED_PIN.finditer(text))
    names = [pin["name"] for pin in pins]
    if "torch" not in names or len(set(names)) < len(names) or len({pin["cuda"] for pin in pins}) > 1:
        return []
    index = f"https://download.pytorch.org/whl/{pins[0]['cuda']}"
    words = ("pip", "install", *(pin["pin"] for pin in pins), "--index-url", index)
    return [FirstStep(words, Origin(str(path), text.count("\n", 0, pins[0].start()) + 1))]


def step_for_the_lists_cuda(path: Path, folder: Path) -> list[FirstStep]:
    """A list such as requirements-cu126.txt may leave torch to a guide or a script that names that index."""
    named = re.search(r"cu(?:da)?[-_]?(1[0-9])[._]?([0-9])", path.name)
    if not named:
        return []
    cuda = f"cu{named[1]}{named[2]}"
    for step in torch_steps(folder):
        if any(word.rstrip("/").endswith(cuda) for word in step.words):
            return [step]
    index = f"https://download.pytorch.org/whl/{cuda}"
    for script in sorted(folder.glob("*.sh")):
        text = hints_in(script)
        if index in text:
            pin = re.search(rf"\btorch==[0-9.]+\+{cuda}", text)
            words = ("pip", "install", pin[0] if pin else "torch", "torchvision", "--index-url", index)
            return [FirstStep(words, Origin(str(script), text.partition(index)[0].count("\n") + 1))]
    return []


def readme_in(folder: Path) -> Path | None:
    return min(folder.glob("[Rr][Ee][Aa][Dd][Mm][Ee].*"), default=None)


def install_steps(path: Path) -> tuple[FirstStep, ...]:
    """Its commands, or else its pins. None if it tells of several ways to get a framework."""
    steps: dict[tuple[str, ...], FirstStep] = {}
    for text, origin in _install_lines(path):
        command = _ON_ITS_OWN_LINE.fullmatch(text.rstrip())
        if not command and "conda" in text and "torch" in text:
            return ()
        if command and not _NOT_FOR_CUDA.search(command[2]):
            step = FirstStep((command[1], "install", *_words_of(command[2])), origin)
            steps.setdefault(step.words, step)
    found = list(steps.values())
    if not any(map(names_a_framework, found)):
        found = [*_steps_for_pins(path), *found]
    has_one_way = sum(map(names_a_framework, found)) <= 1
    return tuple(found) if has_one_way and len(found) <= _MOST_STEPS else ()


def _steps_for_pins(path: Path) -> list[FirstStep]:
    """For lines such as `torch == 1.8.1`. A package that has two is for the user to choose."""
    pins: dict[str, Origin] = {}
    for number, line in enumerate(hints_in(path).split("\n"), 1):
        if pin := _PIN_ON_ITS_OWN_LINE.fullmatch(line):
            name = "torch" if pin[1].lower() == "pytorch" else pin[1].lower()
            if name not in _NO_PACKAGES:
                pins.setdefault(f"{name}=={pin[2]}", Origin(str(path), number))
    names = {pin.partition("==")[0] for pin in pins}
    origins = [origin for pin, origin in pins.items() if _FRAMEWORK.match(pin)]
    return [FirstStep(("pip", "install", *pins), origins[0])] if origins and len(names) == len(pins) else []


def tells_to_install_with_pip(folder: Path) -> bool:
    """The project itself, as `pip install -e .` does."""
    return any(_INSTALLS_THE_PROJECT.search(hints_in(path)) for path in guides_in(folder))


def is_installed_with_uv(list_name: str, folder: Path) -> bool:
    """The guides install this list only with `uv pip`."""
    lines = [line for path in guides_in(folder) for line, _ in _install_lines(path)]
    installs = [line for line in lines if _installs(line, list_name)]
    return bool(installs) and all("uv pip install" in line for line in installs)


def condas_channels_for(list_name: str, folder: Path) -> list[str] | None:
    """None unless the guides install this list with conda, and never with pip."""
    lines = [line for path in guides_in(folder) for line in hints_in(path).split("\n") if list_name in line]
    by_conda = [line.replace("=", " ").split() for line in lines if _CONDA_WITH_A_FILE.search(line)]
    by_conda = [words for words in by_conda if list_name in words]
    if not by_conda or any(_installs(line, list_name) for line in lines):
        return None
    return [name for flag, name in pairwise(by_conda[0]) if flag in ("-c", "--channel")]


def names_a_framework(step: FirstStep) -> bool:
    return any(map(_FRAMEWORK.match, step.words))


def is_left_over(step: FirstStep, list_name: str) -> bool:
    """After the list, a step replaces no torch unless it says so. In a later section, it is for trouble."""
    lines = hints_in(Path(step.origin.file)).split("\n")
    installs = [number for number, line in enumerate(lines, 1) if _installs(line, list_name)]
    if not installs or installs[-1] > (step.origin.line or 0):
        return False
    between = lines[installs[-1] : step.origin.line]
    is_in_later_section = any(line.startswith("## ") for line in between)
    return is_in_later_section or not _REPLACES.search(" ".join([*between, *step.words]))


def _installs(line: str, list_name: str) -> bool:
    if list_name in MANIFESTS:
        return bool(_INSTALLS_THE_PROJECT.search(line))
    return " -r " in line and list_name in line


def named_python(folder: Path) -> tuple[Version, Origin] | None:
    """The one with which an environment is made. Prose is left out, since it mostly gives a lower bound."""
    found: dict[Version, Origin] = {}
    for path in guides_in(folder):
        for number, line in enumerate(hints_in(path).split("\n"), 1):
            for version in _PYTHON.findall(line) if _NEW_ENVIRONMENT.search(line) else ():
                found.setdefault(parse_version(version), Origin(str(path), number))
    return found.popitem() if len(found) == 1 else None


def is_made_by_conda(origin: Origin) -> bool:
    """For the line of `named_python`. A guide that speaks of setuptools has seen to it."""
    text = hints_in(Path(origin.file))
    line = text.split("\n")[(origin.line or 1) - 1]
    return bool(re.search(r"(conda|mamba) create", line)) and "setuptools" not in text


def guides_in(folder: Path) -> list[Path]:
    """The README first. Some of the others may not be there."""
    readme = readme_in(folder)
    of_commands = filter(holds_only_commands, sorted(folder.glob("*requirements*.txt")))
    others = [folder / name for name in _OTHER_GUIDES]
    if readme and (folder / "Makefile").is_file() and _INSTALLS_WITH_MAKE.search(hints_in(readme)):
        others.append(folder / "Makefile")
    return [*filter(None, [readme]), *others, *of_commands]


def holds_only_commands(path: Path) -> bool:
    """It is named like a list, and meant to be pasted into a shell."""
    lines = [
        line for line in hints_in(path).replace("\\\n", " ").split("\n") if line.strip()[:1] not in ("", "#")
    ]
    return bool(lines) and all(map(_ON_ITS_OWN_LINE.fullmatch, lines))


def _steps_in(path: Path, names_cuda: re.Pattern[str] = _CUDA) -> list[FirstStep]:
    steps: dict[str, FirstStep] = {}
    for text, origin in _install_lines(path):
        command = _INSTALL.search(text)
        cuda = names_cuda.search(command[2]) if command else None
        if not command or not cuda:
            continue
        words = _words_of(command[2])
        has_variable = "$" in command[2]
        if (
            "-r" not in words
            and not has_variable
            and any(re.match(r"(py)?torch\b(?!-)", each) for each in words)
        ):
            step = FirstStep((command[1], "install", *words), origin)
            steps.setdefault(cuda[1] or cuda[2].replace(".", ""), step)
    with_pip = [step for step in steps.values() if step.words[0] == "pip"]
    return with_pip or list(steps.values())


def _install_lines(path: Path) -> Iterator[tuple[str, Origin]]:
    """Each with the lines that continue it."""
    lines = hints_in(path).split("\n")
    for number, line in enumerate(lines, 1):
        if "install" in line or _CREATES_WITH_TORCH.search(line):
            text = _continued(lines[number - 1 : number + 5])
            yield _CREATES_WITH_TORCH.sub(r"conda install\1", text), Origin(str(path), number)


def _words_of(arguments: str) -> list[str]:
    return [word.strip("\"'") for word in _LINK.sub(r"\1", arguments).split() if word[0] != ">"]


def _continued(lines: list[str]) -> str:
    return "\n".join(lines).replace("\\\n", " ").partition("\n")[0]
