"""A command that spells out an install, which no reader has followed."""

import re

from imagegen.read.machine.everyday import is_everyday
from imagegen.read.machine.unknown import CHECK_THE_IMAGE, UNKNOWN
from imagegen.read.projects.install_list import parse_requirement
from imagegen.read.shell.command import Command

_PLAIN_PIP_FLAGS = ("--no-cache-dir", "--upgrade", "-U", "--user", "--quiet", "-q", "--break-system-packages")
_STARTS_AN_INSTALLER = re.compile(
    r"(?:^|[ /])(?:pip[\w.]{0,9}|uv|poetry|pixi|conda|(?:micro)?mamba) (?:install|sync|add|create|env)\b(.*)"
)


def report_unfollowed_install(command: Command) -> None:
    if _looks_like_an_install(command):
        what = f"{command} installs with a program that is not followed, or only known during the build."
        command.machine.omissions.gap(what, CHECK_THE_IMAGE, command.origin)


def _looks_like_an_install(command: Command) -> bool:
    """Such as `$PYTHON -m pip install` with the variable unset, or a wrapper that is called like pip."""
    words = command.words
    if started := _STARTS_AN_INSTALLER.search(" ".join(command.arguments)):
        return not _are_everyday(started[1].split())
    action = next((index for index, word in enumerate(words[:5]) if word.endswith("install")), None)
    if action is None:
        return False
    if UNKNOWN in words[0] and words[action] == "install":
        return True
    listed = words[action + 1 :]
    has_list = "-r" in listed and any(word.endswith(".txt") for word in listed)
    return has_list or any(command.machine.is_gpu_package(re.split(r"[\[=<>~]", word)[0]) for word in listed)


def _are_everyday(words: list[str]) -> bool:
    """Such packages change no GPU code, whichever Python gets them."""
    wanted = [parse_requirement(word, None) for word in words if word not in _PLAIN_PIP_FLAGS]
    return bool(wanted) and all(each and not each.extras and is_everyday(each.name) for each in wanted)
