"""Template filters that keep a value a value."""

import json
import re
import shlex
from collections.abc import Iterable


def docker_value(text: str, own_name: str = "") -> str:
    """For ENV and LABEL. Only a variable's reference to itself, as in PATH, is left to expand."""
    if re.fullmatch(r"[\w./:@%+,-]+", text, re.ASCII):
        return text
    escaped = re.sub(r'[\\"$]', r"\\\g<0>", text)
    if own_name:
        escaped = re.sub(rf"\\(\${own_name}\b|\$\{{{own_name}\}})", r"\1", escaped)
    return f'"{escaped}"'


def shell_words(words: str | Iterable[str]) -> str:
    return shlex.quote(words) if isinstance(words, str) else shlex.join(words)


def exec_form(words: Iterable[str]) -> str:
    return json.dumps(list(words))


def copy_arguments(source: str, destination: str) -> str:
    return exec_form([source, destination]) if " " in source + destination else f"{source} {destination}"
