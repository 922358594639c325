"""The main programs of a project that only lists its packages, and what else it tells people to install."""

import re
from pathlib import Path

from imagegen.read.projects.markers import canonical
from imagegen.read.readme import hints_in

_STARTED = re.compile(r"\b(?:python3?|torchrun|deepspeed|launch|run) [^\n`]{0,200}?([\w./-]{1,99}\.py)\b")
_MAIN_NAME = re.compile(r"(main|app|run|train|fine_?tune|infer|eval|predict|serve|.*handler).*\.py")
_LISTS = ("*req*.txt", "req*/*.txt", "pyproject.toml", "setup.py", "setup.cfg", "env*.y*ml")
_TEXTS = ("[Rr][Ee][Aa][Dd]*", "[Ii][Nn][Ss][Tt]*", "*.sh")
_MOST_FILES = 20
_MOST_LINES = 100
_LONGEST_LINE = 300


def main_programs(folder: Path) -> tuple[Path, ...]:
    """Those that the README starts, and those at the top with a name such as train.py."""
    lines = [line[:_LONGEST_LINE] for line in _joined(folder, _TEXTS[:1]).split("\n") if ".py" in line]
    readme = "\n".join(lines[:_MOST_LINES])
    started = [folder / name for name in _STARTED.findall(readme) if not name.startswith(("/", ".."))]
    named = [path for path in sorted(folder.glob("*.py")) if _MAIN_NAME.fullmatch(path.name)]
    programs = [path for path in dict.fromkeys([*named, *started]) if path.name != "setup.py"]
    return tuple(programs[:_MOST_FILES])


def mentioned_packages(folder: Path) -> frozenset[str]:
    """The words of all its lists, and of the lines of its README and scripts that install."""
    lines = _joined(folder, _TEXTS).replace("\\\n", " ").split("\n")
    listed = re.sub(r"#.*", "", _joined(folder, _LISTS))
    text = "\n".join([listed, *(line for line in lines if "install" in line)])
    return frozenset(map(canonical, set(re.findall(r"[A-Za-z][\w.-]*", text))))


def _joined(folder: Path, patterns: tuple[str, ...]) -> str:
    texts: list[str] = []
    for pattern in patterns:
        paths = sorted(filter(Path.is_file, folder.glob(pattern)))
        texts += map(hints_in, paths[:_MOST_FILES])
    return "\n".join(texts)
