"""The folders and wheels that an install names by their paths."""

import posixpath

from imagegen.read.machine.files import (
    Entry,
    File,
    Folder,
    Unread,
    absolute,
    glob,
    has_wildcard,
    is_clone,
    why_unread,
)
from imagegen.read.machine.unknown import CHECK_THE_IMAGE, PUT_IN_CONTEXT, quoted
from imagegen.read.projects.install_list import InstallList, LocalPath, RemoteSource, package_in
from imagegen.read.projects.markers import canonical
from imagegen.read.projects.poetry import add_poetry_project, python_bounds
from imagegen.read.projects.pyproject import Selection, add_dependencies, apply_uv_sources, pyproject_in
from imagegen.read.projects.requirements import RequirementsReader
from imagegen.read.projects.setuptools import SetupScript, add_setup_cfg, read_setup_cfg

_MOST_PATHS = 1000
_FETCH_SUBMODULES = "The folder is empty. If it is a submodule, run `git submodule update --init`."


def add_local_paths(listed: InstallList, with_dependencies: bool, with_uv_sources: bool = False) -> None:
    """A project can depend on further paths, which join the list while it is walked."""
    seen: set[tuple[str, frozenset[str]]] = set()
    for local in listed.local_paths:
        if local[:2] in seen or len(seen) > _MOST_PATHS:
            continue
        seen.add(local[:2])
        for path in (glob(listed.tree, local.path) if has_wildcard(local.path) else []) or [local.path]:
            each = local._replace(path=path)
            entry = _clone_below(listed, path) or listed.tree.find(path)
            if path.endswith(".whl") or has_wildcard(path):
                _add_wheel(listed, each, with_dependencies)
            elif isinstance(entry, Unread) and entry.url and not entry.is_download:
                source = RemoteSource(package_in(entry.url), f"git+{entry.url}#", each.origin, each.extras)
                listed.remote_sources.append(source._replace(folder=path))
            elif isinstance(entry, File) or (isinstance(entry, Unread) and entry.is_download):
                name = canonical(posixpath.basename(path).rpartition("-")[0])
                listed.remote_sources.append(RemoteSource(name, path, each.origin))
            elif with_dependencies:
                add_project(listed, each, Selection(each.extras), with_uv_sources)


def _clone_below(listed: InstallList, folder: str) -> Entry | None:
    """Files that are copied into a clone leave it a clone, unless they say how to build it."""
    entries = [listed.tree.find(absolute(name, folder)) for name in ("pyproject.toml", "setup.py")]
    return entries[0] if all(map(is_clone, entries)) else None


def add_project(listed: InstallList, local: LocalPath, selection: Selection, with_uv_sources: bool) -> None:
    folder = local.path
    pyproject = pyproject_in(listed, folder)
    setup_cfg, setup_py = (listed.tree.find(absolute(name, folder)) for name in ("setup.cfg", "setup.py"))
    if not pyproject and not isinstance(setup_cfg, File) and not isinstance(setup_py, File):
        entry = listed.tree.find(folder)
        why = "has no pyproject.toml or setup.py" if isinstance(entry, Folder) else why_unread(entry)
        what = f"The project in {quoted(folder)} was not read: it {why}."
        # What the user's own context should hold is a gap. What a step unpacked may be anything.
        report = listed.omissions.doubt if entry is None else listed.omissions.gap
        is_empty = isinstance(entry, Folder) and entry.complete and not listed.tree.names(folder)
        report(what, _FETCH_SUBMODULES if is_empty else PUT_IN_CONTEXT, local.origin)
        return
    if pyproject and "poetry" in pyproject.table("tool"):
        add_poetry_project(listed, pyproject, folder, selection, with_sources=False)
    elif pyproject:
        add_dependencies(listed, pyproject, folder, selection)
        if with_uv_sources:
            apply_uv_sources(listed, pyproject.table("tool", "uv"), folder, selection)
    project = pyproject.table("project") if pyproject else None
    is_dynamic = bool(project and "dependencies" in project.texts("dynamic"))
    if project and not is_dynamic:
        return
    before = len(listed.requirements)
    if isinstance(setup_cfg, File):
        add_setup_cfg(listed, setup_cfg, folder, selection)
    if isinstance(setup_py, File):
        SetupScript(setup_py).add_to(listed, folder, selection)
    elif pyproject and is_dynamic and len(listed.requirements) == before:
        _add_from_plugin(listed, local)


def required_pythons(listed: InstallList, folder: str) -> str:
    """As a range, from whichever build file names it."""
    pyproject = pyproject_in(listed, folder)
    setup_cfg, setup_py = (listed.tree.find(absolute(name, folder)) for name in ("setup.cfg", "setup.py"))
    bounds = python_bounds(pyproject) if pyproject else ""
    if not bounds and isinstance(setup_py, File):
        bounds = SetupScript(setup_py).python_bounds
    if not bounds and isinstance(setup_cfg, File):
        bounds = read_setup_cfg(setup_cfg).get("options", "python_requires", fallback="")
    return bounds


def _add_from_plugin(listed: InstallList, local: LocalPath) -> None:
    pyproject = pyproject_in(listed, local.path)
    if not pyproject or pyproject.table("tool", "setuptools", "dynamic", "dependencies"):
        return
    hook = pyproject.table("tool", "hatch", "metadata", "hooks", "requirements_txt")
    for name in hook.texts("files"):
        RequirementsReader(listed, {}, local.path).add_file(absolute(name, local.path), hook.origin(name))
    if not hook:
        what = f"{pyproject.file.start.file} leaves its dependencies to its build backend."
        listed.omissions.gap(what, CHECK_THE_IMAGE, pyproject.origin("dynamic"))


def _add_wheel(listed: InstallList, local: LocalPath, with_dependencies: bool) -> None:
    entry = listed.tree.find(local.path)
    requirement = listed.wheel_requirement(local.path, local.origin)
    if not requirement and isinstance(entry, Unread):
        requirement = listed.wheel_requirement(entry.url.replace("%2B", "+"), local.origin)
    if requirement and listed.is_gpu_package(requirement.name):
        listed.requirements.append(requirement._replace(extras=local.extras))
        listed.wheel_files.append((posixpath.basename(local.path), local.origin))
    elif isinstance(entry, File) and isinstance(entry.content, str):
        # A wheel that an earlier step built stands for its requirements.
        if with_dependencies:
            RequirementsReader(listed, {}, "/").add_text(entry, "/")
    elif isinstance(entry, File) and requirement:
        for text in _required_by(entry) if with_dependencies else ():
            listed.add(text, local.origin, extras=local.extras)
    elif local.path.endswith(".whl") or not isinstance(entry, File):
        folder = listed.tree.find(posixpath.dirname(local.path))
        why = why_unread(entry or folder)
        report = listed.omissions.doubt if requirement else listed.omissions.gap
        report(f"The wheel {quoted(local.path)} was not read: it {why}.", CHECK_THE_IMAGE, local.origin)


def _required_by(wheel: File) -> list[str]:
    import zipfile
    import zlib

    try:
        with zipfile.ZipFile(wheel.content) as archive:
            name = next(each for each in archive.namelist() if each.endswith(".dist-info/METADATA"))
            with archive.open(name) as metadata:
                lines = metadata.read(1 << 20).decode(errors="replace").splitlines()
    except (OSError, EOFError, RuntimeError, StopIteration, zipfile.BadZipFile, zlib.error):
        return []
    return [line.partition(":")[2] for line in lines if line.startswith("Requires-Dist:")]


def use_wheel_folders(listed: InstallList) -> None:
    """With --no-index, the wheels in --find-links are all that there is."""
    for folder in listed.wheel_folders:
        wheels = glob(listed.tree, absolute("*.whl", folder.path))
        offered = {}
        for path in wheels:
            if requirement := listed.wheel_requirement(path, folder.origin):
                offered[requirement.name] = requirement
        asked_for = {each.name: each for each in listed.requirements}
        for name, wheel in offered.items():
            version = wheel.exact_version or ""
            if listed.is_gpu_package(name):
                is_pinned_to_it = name in asked_for and asked_for[name].exact_version == version
                listed.constraints += [wheel] if listed.no_index or is_pinned_to_it else []
            elif name in asked_for:
                path = next(
                    each for each in wheels if canonical(posixpath.basename(each).split("-")[0]) == name
                )
                listed.local_paths.append(LocalPath(path, asked_for[name].extras, folder.origin))
        if not wheels and (listed.no_index or any(map(listed.is_gpu_package, asked_for))):
            why = why_unread(listed.tree.find(folder.path))
            what = f"The wheels in {quoted(folder.path)} were not read: the folder {why}, or holds none."
            report = listed.omissions.gap if listed.no_index else listed.omissions.note
            report(what, PUT_IN_CONTEXT, folder.origin)
