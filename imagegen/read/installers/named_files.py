"""A project is built without a file or a backend that its pyproject.toml names."""

from imagegen.read.machine.files import absolute
from imagegen.read.machine.unknown import quoted
from imagegen.read.projects.install_list import InstallList
from imagegen.read.projects.pyproject import pyproject_in
from imagegen.read.projects.tables import Table
from imagegen.read.shell.command import Command

# Each was tried without the file. setuptools only warns.
_STRICT_BACKENDS = ("hatchling", "poetry", "flit_core", "pdm", "uv_build")


def report_named_files(command: Command, listed: InstallList, folder: str) -> None:
    machine = command.machine
    pyproject = pyproject_in(listed, folder)
    if not pyproject:
        return
    system = pyproject.table("build-system")
    full_name = system.text("build-backend")
    if full_name.startswith("setuptools.backends"):
        what = f"setuptools has no backend {quoted(full_name)}, so the project cannot be installed."
        remedy = "Write setuptools.build_meta."
        machine.omissions.fault(what, remedy, system.origin(full_name), is_sure=command.is_a_sure_step)
    backend = full_name.partition(".")[0]
    if not machine.is_building or machine.base_is_unknown or backend not in _STRICT_BACKENDS:
        return
    for name in _named_files(pyproject.table("project")):
        if machine.files.find(absolute(name, folder)) is None:
            what = f"pyproject.toml names {quoted(name)}, which is not there, so {backend} stops."
            remedy = f"COPY {name} before this step, and see that .dockerignore lets it in."
            machine.omissions.fault(what, remedy, command.origin, is_sure=command.surely_counts)
            return


def _named_files(project: Table) -> list[str]:
    readme, licence = project.get("readme"), project.get("license")
    names = [readme, *(each.get("file") for each in (readme, licence) if isinstance(each, dict))]
    return [name for name in names if isinstance(name, str)]
