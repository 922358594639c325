"""Poetry's own tables in pyproject.toml, and poetry.lock."""

import re

from imagegen.model.requirement import Requirement
from imagegen.model.versions import USUAL_PYTHON
from imagegen.read.machine.files import File
from imagegen.read.machine.limits import LARGEST_LOCK
from imagegen.read.projects.install_list import InstallList, parse_requirement
from imagegen.read.projects.locks import entries_of, is_for_platform
from imagegen.read.projects.markers import canonical, pythons_allowed
from imagegen.read.projects.pyproject import Selection, add_dependencies, add_from_source, names
from imagegen.read.projects.tables import Table, read_toml


def standard_bounds(text: str) -> str:
    """`^2.1` and `~2.1` as pip writes them. Of `a || b`, the last is the newest."""
    bounds = []
    for sign, version in re.findall(r"(\^|~=|~|[<>!=]=?|)\s*([0-9][\w.*+!]*)", text.rpartition("|")[2][:200]):
        numbers = [int(number[:9]) for number in re.findall(r"(?:^|\.)([0-9]+)", version.partition("+")[0])]
        if sign not in ("^", "~"):
            bounds.append(f"{'==' if sign in ('', '=') else sign}{version}")
            continue
        first_not_zero = next((place for place, number in enumerate(numbers) if number), len(numbers) - 1)
        place = first_not_zero if sign == "^" else min(1, len(numbers) - 1)
        ceiling = ".".join(map(str, [*numbers[:place], numbers[place] + 1]))
        bounds += [f">={version.partition('+')[0]}", f"<{ceiling}"]
    return ",".join(bounds)


def python_bounds(pyproject: Table) -> str:
    own = pyproject.table("tool", "poetry", "dependencies").get("python")
    return pyproject.table("project").text("requires-python") or standard_bounds(str(own or ""))


def default_groups(pyproject: Table) -> frozenset[str]:
    groups = pyproject.table("tool", "poetry", "group")
    every = {"dev", *groups, *pyproject.table("dependency-groups")}
    return names([name for name in every if not groups.table(name).get("optional")])


def add_poetry_project(
    listed: InstallList, pyproject: Table, folder: str, selection: Selection, with_sources: bool = True
) -> None:
    """pip, which installs the built package, knows nothing of its sources."""
    poetry = pyproject.table("tool", "poetry")
    sources = poetry.tables("source") if with_sources else []
    urls = {source.text("name"): source.text("url") for source in sources}
    for source in sources:
        if source.text("priority") in ("", "primary", "default") and not source.get("secondary"):
            listed.extra_index_urls.append(source.text("url"))
    before = len(listed.requirements)
    add_dependencies(listed, pyproject, folder, selection)
    standard = {each.name: each for each in listed.requirements[before:]}
    extras = poetry.table("extras")
    in_extras = names(
        [name for extra in extras if selection.has_extra(extra) for name in extras.texts(extra)]
    )

    tables = [poetry.table("dependencies")] if selection.with_main else []
    tables += [poetry.table("dev-dependencies")] if selection.has_group("dev") else []
    groups = poetry.table("group")
    tables += [groups.table(name, "dependencies") for name in groups if selection.has_group(name)]
    for table in tables:
        for name in table:
            entry = _entry_that_applies(listed, table, name, selection) if name != "python" else None
            if entry is None:
                continue
            if entry.get("optional") and canonical(name) not in in_extras and canonical(name) not in standard:
                continue
            text = name + standard_bounds(entry.text("version"))
            requirement = parse_requirement(text, table.origin(name)) or Requirement(canonical(name))
            requirement = requirement._replace(extras=names(entry.texts("extras")))
            add_from_source(listed, requirement, entry, urls.get(entry.text("source"), ""), folder)


def _entry_that_applies(listed: InstallList, table: Table, name: str, selection: Selection) -> Table | None:
    python = (listed.python or USUAL_PYTHON)[:2]
    for entry in table.dependencies(name):
        python_fits = python in pythons_allowed(standard_bounds(entry.text("python")))
        is_for_linux = entry.text("platform").lower() in ("", "linux")
        if python_fits and is_for_linux and listed.applies(entry.text("markers"), selection.extras):
            return entry
    return None


def add_poetry_lock(listed: InstallList, file: File, folder: str, selection: Selection) -> None:
    lock = read_toml(file, LARGEST_LOCK)
    extras = lock.table("extras")
    chosen_extras = names([extra for extra in extras if selection.has_extra(extra)])
    candidates: dict[str, list[Table]] = {}
    for entry in entries_of(lock, "package", "poetry.lock", "metadata"):
        if _is_selected(listed, entry, selection._replace(extras=chosen_extras)):
            candidates.setdefault(canonical(entry.text("name")), []).append(entry)
    listed.is_locked = True
    in_extras = [name for extra in extras if selection.has_extra(extra) for name in extras.texts(extra)]
    wanted = _needed_by(in_extras, candidates)
    for name, entries in candidates.items():
        # Poetry 1 does not mark which extra an optional package is for.
        if name not in wanted and all(each.get("optional") and "markers" not in each for each in entries):
            continue
        # An older lock has no markers, so only its files tell which entry is for which system.
        fitting = [each for each in entries if is_for_platform(_file_names(each), listed.platform)]
        if not fitting and name.startswith("nvidia-"):
            continue
        entry = (fitting or entries)[-1]
        source, origin = entry.table("source"), lock.origin(entry.text("name"))
        if source.text("type") in ("git", "directory", "url", "file"):
            listed.add_url(source.text("url"), origin, folder, name)
        else:
            listed.add_release(name, entry.text("version"), origin, source.text("url"))


def _needed_by(first: list[str], entries: dict[str, list[Table]]) -> set[str]:
    """These packages, and all that they depend on."""
    pending, needed = list(map(canonical, first)), set()
    for name in pending:
        if name not in needed:
            needed.add(name)
            for entry in entries.get(name, ()):
                pending += map(canonical, entry.table("dependencies"))
    return needed


def _file_names(entry: Table) -> list[str]:
    return [file.text("file") for file in entry.tables("files")]


def _is_selected(listed: InstallList, entry: Table, selection: Selection) -> bool:
    groups = entry.texts("groups") or [entry.text("category") or "main"]
    chosen = [
        name for name in groups if (selection.with_main if name == "main" else selection.has_group(name))
    ]
    if isinstance(entry.get("markers"), dict):
        markers = [entry.table("markers").text(name) for name in chosen]
    else:
        markers = [entry.text("markers") for _ in chosen]
    if entry.get("optional") and not selection.extras:
        return False
    return any(listed.applies(marker, selection.extras) for marker in markers)
