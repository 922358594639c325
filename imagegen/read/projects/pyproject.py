"""The dependencies in pyproject.toml: the standard tables, and the indexes that uv adds to them."""

from collections.abc import Collection
from typing import NamedTuple

from imagegen.model.origin import Origin
from imagegen.model.requirement import Requirement
from imagegen.read.machine.files import File, absolute, glob
from imagegen.read.projects.install_list import InstallList, LocalPath, RemoteSource
from imagegen.read.projects.markers import canonical
from imagegen.read.projects.requirements import RequirementsReader
from imagegen.read.projects.tables import Table, read_toml

ALL = "*"


class Selection(NamedTuple):
    """The parts of a project to install. ALL stands for every extra, or every group."""

    extras: frozenset[str] = frozenset()
    groups: frozenset[str] = frozenset()
    without_groups: frozenset[str] = frozenset()
    with_main: bool = True
    without_extras: frozenset[str] = frozenset()

    def has_extra(self, name: str) -> bool:
        name = canonical(name)
        return (ALL in self.extras or name in self.extras) and name not in self.without_extras

    def has_group(self, name: str) -> bool:
        name = canonical(name)
        return (ALL in self.groups or name in self.groups) and name not in self.without_groups


def names(words: Collection[str]) -> frozenset[str]:
    return frozenset(map(canonical, words))


def pyproject_in(listed: InstallList, folder: str) -> Table | None:
    file = listed.tree.find(absolute("pyproject.toml", folder))
    return read_toml(file) if isinstance(file, File) else None


def add_dependencies(listed: InstallList, pyproject: Table, folder: str, selection: Selection) -> None:
    project = pyproject.table("project")
    listed.manifests.add(pyproject.file.start.file)
    before = len(listed.requirements)
    if selection.with_main:
        for text in project.texts("dependencies"):
            listed.add(text, pyproject.origin(text), folder)
        _add_dynamic(listed, pyproject.table("tool", "setuptools", "dynamic", "dependencies"), folder)
    _add_groups(listed, pyproject, folder, selection)
    optional = project.table("optional-dependencies")
    dynamic = pyproject.table("tool", "setuptools", "dynamic", "optional-dependencies")
    own_name, added = canonical(project.text("name")), set()
    # An extra can ask for others of the same project: all = ["demo[gpu]"].
    while pending := [
        name for name in (*optional, *dynamic) if selection.has_extra(name) and name not in added
    ]:
        for name in pending:
            added.add(name)
            for text in optional.texts(name):
                listed.add(text, pyproject.origin(text), folder)
            _add_dynamic(listed, dynamic.table(name), folder)
        own = (each.extras for each in listed.requirements[before:] if each.name == own_name)
        selection = selection._replace(extras=selection.extras.union(*own))
    listed.requirements[before:] = [each for each in listed.requirements[before:] if each.name != own_name]


def bounds_of_all_parts(empty: InstallList, pyproject: Table, folder: str) -> list[Requirement]:
    """uv locks every extra and group together, so one that is not installed still holds a package back."""
    if "conflicts" in pyproject.table("tool", "uv"):
        return []
    add_dependencies(empty, pyproject, folder, Selection(frozenset([ALL]), frozenset([ALL]), with_main=False))
    by_name: dict[str, list[Requirement]] = {}
    for each in empty.requirements:
        by_name.setdefault(each.name, []).append(each._replace(extras=frozenset(), variant=None))
    # Parts that disagree may be meant for pip, which takes one at a time.
    return [
        bounds[0]
        for bounds in by_name.values()
        if len(set(map(str, bounds))) == 1 and bounds[0].has_upper_bound
    ]


def _add_dynamic(listed: InstallList, setting: Table, folder: str) -> None:
    for name in setting.texts("file"):
        RequirementsReader(listed, {}, folder).add_file(absolute(name, folder), setting.origin(name))


def _add_groups(listed: InstallList, pyproject: Table, folder: str, selection: Selection) -> None:
    groups = pyproject.table("dependency-groups")
    pending = [name for name in groups if selection.has_group(name)]
    for name in pending:
        for item in groups.items(name):
            if isinstance(item, str):
                listed.add(item, pyproject.origin(item), folder)
            elif item.text("include-group") not in pending:
                pending.append(item.text("include-group"))
    if selection.has_group("dev"):
        for text in pyproject.table("tool", "uv").texts("dev-dependencies"):
            listed.add(text, pyproject.origin(text), folder)


def apply_uv_settings(listed: InstallList, settings: Table, folder: str) -> None:
    """[tool.uv], or uv.toml: the indexes, and the bounds that hold for every package."""
    for index in settings.tables("index"):
        if index.get("default"):
            listed.index_url = listed.index_url or index.text("url")
        elif not index.get("explicit"):
            listed.extra_index_urls.append(index.text("url"))
    for table in (settings, settings.table("pip")):
        listed.index_url = listed.index_url or table.text("index-url") or None
        listed.extra_index_urls += table.texts("extra-index-url") + table.texts("find-links")
    listed.has_overrides |= "override-dependencies" in settings or "exclude-dependencies" in settings
    for key in ("constraint-dependencies", "override-dependencies"):
        before = len(listed.requirements)
        for text in settings.texts(key):
            listed.add(text, settings.origin(text), folder)
        bounds = listed.requirements[before:]
        del listed.requirements[before:]
        if key.startswith("override"):
            override(listed, bounds)
        else:
            listed.constraints += bounds


def override(listed: InstallList, overrides: list[Requirement]) -> None:
    by_name = {each.name: each for each in overrides}
    listed.requirements = [by_name.get(each.name, each) for each in listed.requirements]
    listed.constraints += overrides


def apply_uv_sources(listed: InstallList, settings: Table, folder: str, selection: Selection) -> None:
    """A source holds only for a package that the project itself names."""
    urls = {index.text("name"): index.text("url") for index in settings.tables("index")}
    sources = settings.table("sources")
    chosen: dict[str, Table] = {}
    for name in sources:
        for source in sources.tables(name):
            is_for_other_extra = "extra" in source and not selection.has_extra(source.text("extra"))
            is_for_other_group = "group" in source and not selection.has_group(source.text("group"))
            if is_for_other_extra or is_for_other_group:
                continue
            if listed.applies(source.text("marker"), selection.extras):
                chosen.setdefault(canonical(name), source)
    requirements, listed.requirements = listed.requirements, []
    for requirement in requirements:
        if requirement.name not in chosen:
            listed.requirements.append(requirement)
        elif chosen[requirement.name].get("workspace"):
            _add_member(listed, requirement, settings, folder)
        else:
            source = chosen[requirement.name]
            add_from_source(listed, requirement, source, urls.get(source.text("index"), ""), folder)


def add_from_source(
    listed: InstallList, requirement: Requirement, source: Table, index: str, folder: str
) -> None:
    """uv, Poetry, pixi and Pipenv all write `git`, `url` and `path` alike."""
    origin = requirement.origin or Origin(source.file.start.file)
    if "git" in source:
        revision = "".join(map(source.text, ("tag", "rev", "ref", "branch")))
        url = source.text("git")
        if "subdirectory" in source:
            url += f"#subdirectory={source.text('subdirectory')}"
        listed.remote_sources.append(
            RemoteSource(requirement.name, url, origin, requirement.extras, revision)
        )
    elif location := source.text("url") or source.text("path") or source.text("file"):
        listed.add_url(location, origin, folder, requirement.name, requirement.extras)
    else:
        listed.requirements.append(listed.from_index(requirement, index))


def workspace_members(listed: InstallList, settings: Table, folder: str) -> dict[str, str]:
    """The folder of each member, by its name."""
    members = {}
    for pattern in settings.table("workspace").texts("members"):
        for path in glob(listed.tree, absolute(pattern, folder)):
            if member := pyproject_in(listed, path):
                members[canonical(member.table("project").text("name"))] = path
    return members


def _add_member(listed: InstallList, requirement: Requirement, settings: Table, folder: str) -> None:
    origin = requirement.origin or settings.file.start
    if path := workspace_members(listed, settings, folder).get(requirement.name):
        listed.local_paths.append(LocalPath(path, requirement.extras, origin))
    elif "workspace" in settings:
        what = f"The workspace member {requirement.name} was not found."
        listed.omissions.doubt(what, "Put its pyproject.toml in the build context.", origin)
