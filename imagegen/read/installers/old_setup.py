"""Releases whose setup.py imports pkg_resources, which setuptools dropped in 82."""

from collections.abc import Sequence

from imagegen.catalog.extensions import extensions
from imagegen.catalog.package_notes import needs_old_setuptools
from imagegen.model.package import Package
from imagegen.read.machine.environments import Environment
from imagegen.read.shell.command import Command

# An older Python gets an older setuptools.
_OLDEST_PYTHON = (3, 9)
_OWN_TOOLS = ("--no-build-isolation", "--build-constraint", "--exclude-newer")
_OWN_TOOLS_VARIABLES = (
    "PIP_CONSTRAINT",
    "PIP_BUILD_CONSTRAINT",
    "PIP_NO_BUILD_ISOLATION",
    "UV_BUILD_CONSTRAINT",
    "UV_NO_BUILD_ISOLATION",
)


def note_old_setup(command: Command, environment: Environment, before: Sequence[Package]) -> None:
    """`before` is what the environment held until this step."""
    if environment.python and environment.python < _OLDEST_PYTHON:
        return
    chooses_tools = any(word.startswith(_OWN_TOOLS) for word in command.arguments)
    if chooses_tools or any(map(command.variables.get, _OWN_TOOLS_VARIABLES)):
        return
    for package in filter(needs_old_setuptools, environment.packages):
        # An extension is built with the environment's own tools, since it imports torch.
        if package in before or package.name in extensions(command.machine.catalog):
            continue
        what = f"The setup.py of {package} imports pkg_resources, which a current setuptools lacks."
        remedy = "Use a later release, or install 'setuptools<82' and wheel, and add --no-build-isolation."
        command.machine.omissions.fault(what, remedy, package.origin, is_sure=False)
