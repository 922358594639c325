"""Projects with an environment file for conda."""

import re
from pathlib import Path

import yaml

from imagegen.catalog.catalog import Catalog
from imagegen.matrix.scaffold.draft import Draft
from imagegen.matrix.scaffold.folders import text_of
from imagegen.matrix.scaffold.lists import WishList
from imagegen.matrix.scaffold.managed import add_framework_left_to_the_reader, note_present_torch
from imagegen.matrix.scaffold.old_pins import prefer_wheels
from imagegen.matrix.scaffold.pip_project import FOR_A_GPU, PipProject
from imagegen.matrix.scaffold.wishes import Wish
from imagegen.model.requirement import Requirement
from imagegen.model.stack import Stack
from imagegen.read.options import ReadOptions
from imagegen.read.project_files import ProjectFile, plain_install
from imagegen.read.projects.conda import CondaList, read_conda_file
from imagegen.read.projects.markers import canonical, python_in
from imagegen.read.projects.requirements import RequirementsReader

_ENVIRONMENT_FILES = ("environment.yml", "environment.yaml")
_CONDA_PLACES = ("", "environment/", "environments/", "env/", "envs/", "conda/")
# A list of names, where a Helm chart has a list of records.
_CONDA_LIST = re.compile(r"(?m)^dependencies:(?:[ \t]*(?:#.*)?\n)+ *- +[\"']?\w(?![\w.-]*: )")
_NOT_FOR_THE_IMAGE = re.compile(r"(?i)cpu|mac|osx|win|rocm|docs|dev|test")
# An export that holds one of these was made on Windows or macOS, or for the CPU.
_OF_ANOTHER_MACHINE = ("vc", "vs2015_runtime", "vc14_runtime", "ucrt", "libcxx", "appnope", "cpuonly")


def environment_file(project: PipProject) -> str | None:
    """Conda's file goes by many names. One that is named for a GPU comes first, and then the usual one."""
    folder = project.folder
    instructed = [name for name in project.instructions.conda_files if name.endswith((".yml", ".yaml"))]
    paths = [path for place in _CONDA_PLACES for path in sorted(folder.glob(f"{place}*.y*ml"))]
    names = []
    for path in (*(folder / name for name in instructed), *paths):
        is_for_conda = _CONDA_LIST.search(text_of(path)) and not _NOT_FOR_THE_IMAGE.search(path.name)
        if is_for_conda or path.name in _ENVIRONMENT_FILES:
            names.append(path.relative_to(folder).as_posix())
    names.sort(
        key=lambda name: (
            not FOR_A_GPU.search(name),
            name not in instructed,
            "/" in name,
            name not in _ENVIRONMENT_FILES,
        )
    )
    return next(iter(names), None)


def survey_conda(project: PipProject, name: str, draft: Draft) -> None:
    path = project.folder / name
    file = ProjectFile(path, text_of(path), "environment.yml")
    listed = read_conda_file(file.file, is_yaml=True)
    for_pip = _pip_section(listed, path, project)
    from_conda = list(filter(None, map(Wish.from_conda, listed.specs)))
    if fault := _fault(listed, for_pip, project):
        draft.remarks.append(f"{name} {fault}, so pip installs its packages in conda's place.")
        in_pip_section = {each.name for each in for_pip.wishes}
        for_pip.wishes += [each for each in from_conda if each.name not in in_pip_section]
        project.survey(for_pip)
        python = next((each.version for each in listed.specs if each.name == "python"), None)
        project.instructions.python = python_in(python or "") or project.instructions.python
        return

    draft.found("source.build", "conda", f"{name} lists the packages.")
    if name not in _ENVIRONMENT_FILES:
        draft.found("source.file", name, "It is a conda environment file.")
    draft.requirements += [each.requirement for each in (*for_pip.wishes, *from_conda) if not each.url]
    draft.listed_names = {each.name for each in (*for_pip.wishes, *from_conda)}
    draft.listed_names |= {canonical(spec.name) for spec in listed.specs}
    draft.from_addresses = {each.name: each.url for each in for_pip.wishes if each.url}
    draft.installed_by = file.text
    options = ReadOptions(project.platform)
    installed = plain_install(file, options, project.catalog)
    note_present_torch(installed, draft)
    prefer_wheels(installed.python, draft)
    if not any(spec.name.endswith("torch") for spec in listed.specs):
        add_framework_left_to_the_reader(project, installed, draft)
        return
    if listed.pip_lines and all(each.name != "torch" for each in for_pip.wishes):
        _keep_condas_torch(file, installed, options, project.catalog, draft)
    if "pytorch" in listed.channels and all(spec.name != "mkl" for spec in listed.specs):
        why = "Later releases of MKL lack a function that the pytorch channel's builds call."
        draft.guess("source.args", ["mkl<2024.1"], why)


def _pip_section(listed: CondaList, path: Path, project: PipProject) -> WishList:
    for_pip, folder = project.new_list(), path.parent.absolute().as_posix()
    reader = RequirementsReader(for_pip, {}, folder)
    for line, origin in listed.pip_lines:
        reader.add_line(line.strip().replace("-r file:", "-r "), folder, origin)
    return for_pip


def _fault(listed: CondaList, for_pip: WishList, project: PipProject) -> str | None:
    """Why conda could not make this environment in an image."""
    if any(spec.name in _OF_ANOTHER_MACHINE for spec in listed.specs):
        return "was written for another kind of machine"
    has_index = for_pip.extra_index_urls or for_pip.index_url
    if not has_index and any(each.requirement.variant and not each.url for each in for_pip.wishes):
        return "pins builds that PyPI lacks, and names no index"
    if project.needs_mending(for_pip):
        return "has lines that pip could not install there"
    return None


def _keep_condas_torch(
    file: ProjectFile, installed: Stack, options: ReadOptions, catalog: Catalog, draft: Draft
) -> None:
    """The newest releases of the pip section's packages may need a newer torch, and would bring it."""
    only_conda = yaml.safe_load(file.text)
    only_conda["dependencies"] = [each for each in only_conda["dependencies"] if isinstance(each, str)]
    condas = plain_install(file._replace(text=yaml.safe_dump(only_conda)), options, catalog).package("torch")
    in_the_end = installed.package("torch")
    if condas and condas.version and in_the_end and in_the_end.version != condas.version:
        why = "Without it, the pip section would replace conda's torch."
        draft.present_torch = Requirement("torch", f"<={condas.version}")
        draft.guess("source.constraints", [str(draft.present_torch)], why)
