"""`uv sync`, and the commands that sync a project first."""

from imagegen.read.installers.cutoff import apply_cutoff
from imagegen.read.installers.installing import carry_out, new_list
from imagegen.read.installers.isolation import note_uv_isolation
from imagegen.read.installers.named_files import report_named_files
from imagegen.read.installers.uv import settings
from imagegen.read.installers.uv.conflicts import without_conflicts
from imagegen.read.machine.environments import Environment
from imagegen.read.machine.files import File, absolute, folders_above
from imagegen.read.projects.install_list import InstallList, LocalPath
from imagegen.read.projects.locks import UvLock
from imagegen.read.projects.pyproject import (
    ALL,
    Selection,
    add_dependencies,
    apply_uv_settings,
    apply_uv_sources,
    bounds_of_all_parts,
    names,
    pyproject_in,
    workspace_members,
)
from imagegen.read.projects.requirements import RequirementsReader
from imagegen.read.projects.tables import Table
from imagegen.read.shell.arguments import Arguments
from imagegen.read.shell.command import Command

_LEAVE_THE_PROJECT_OUT = (
    *("--no-install-project", "--no-install-workspace", "--no-install-local", "--no-install-package"),
    *("--package", "--only-group", "--only-dev"),
)


class Project:
    def __init__(self, command: Command, arguments: Arguments) -> None:
        self.command, self.arguments = command, arguments
        self.folder = self._find_folder()
        self._lock_entry = command.machine.files.find(absolute("uv.lock", self.folder))
        self._lock = UvLock(self._lock_entry) if isinstance(self._lock_entry, File) else None
        self._pyproject = pyproject_in(new_list(command, Environment()), self.folder)

    def _find_folder(self) -> str:
        command = self.command
        start = command.path(self.arguments.value("--project") or command.variables.get("UV_PROJECT") or ".")
        for folder in folders_above(start):
            for name in ("pyproject.toml", "uv.lock"):
                if command.machine.files.find(absolute(name, folder)) is not None:
                    return folder
        return start

    @property
    def exists(self) -> bool:
        manifest = self.command.machine.files.find(absolute("pyproject.toml", self.folder))
        return manifest is not None or self._lock_entry is not None

    def environment(self) -> Environment:
        variables = self.command.variables
        prefix = variables.get("UV_PROJECT_ENVIRONMENT") or ".venv"
        if self.arguments.has("--active"):
            prefix = variables.get("VIRTUAL_ENV") or prefix
        python = settings.choose_python(self.command, self.arguments, self.folder, self._python_bounds())
        return self.command.machine.environments.at(absolute(prefix, self.folder), python)

    def _python_bounds(self) -> str:
        if self._lock:
            return self._lock.python_bounds
        return self._pyproject.table("project").text("requires-python") if self._pyproject else ""

    def sync(self, removes_others: bool) -> None:
        environment = self.environment()
        listed = self.requirements(environment)
        if removes_others and not self.command.shell.condition:
            environment.packages = ()
            # It keeps none, so any that it gets is the lock's or today's.
            environment.has_newest_setuptools = True
        if not self.arguments.has("--no-install-project"):
            listed.built_folders.append(self.folder)
        if self._builds_itself():
            report_named_files(self.command, listed, self.folder)
        in_file = settings.settings_in(listed, self.folder)
        note_uv_isolation(self.command, listed, in_file)
        options = settings.install_options(self.command, self.arguments, in_file)
        day = settings.setting("exclude-newer", self.command, self.arguments, in_file)
        apply_cutoff(listed, day, self.command.origin)
        carry_out(self.command, environment, listed, options)

    def _builds_itself(self) -> bool:
        if not self._pyproject or self._pyproject.table("tool", "uv").get("package") is False:
            return False
        return not self.arguments.has(*_LEAVE_THE_PROJECT_OUT)

    def requirements(self, environment: Environment) -> InstallList:
        command, arguments = self.command, self.arguments
        listed = settings.configured_list(command, arguments, environment)
        selection = settings.selection_of(command, arguments, self._default_groups())
        if self._pyproject:
            own = self._pyproject.table("tool", "uv")
            selection = without_conflicts(selection, own, arguments.listed("--group"), command)
        members = [ALL] if arguments.has("--all-packages") else arguments.values("--package")
        is_frozen = arguments.has("--frozen", "--locked") or command.is_on("UV_FROZEN")
        if self._lock:
            self._lock.add_to(listed, self.folder, selection, members)
        elif is_frozen or self._lock_entry is not None:
            command.report_unread(absolute("uv.lock", self.folder))
        elif self._pyproject:
            self._add_unlocked(listed, self._pyproject, selection, members)
        else:
            command.report_unread(absolute("pyproject.toml", self.folder))
        skipped = names(arguments.values("--no-install-package", "--no-emit-package"))
        listed.requirements = [each for each in listed.requirements if each.name not in skipped]
        return listed

    def _default_groups(self) -> list[str]:
        own = self._pyproject.table("tool", "uv") if self._pyproject else None
        if not own or "default-groups" not in own:
            return ["dev"]
        return [ALL] if own.get("default-groups") == "all" else own.texts("default-groups")

    def _add_unlocked(
        self, listed: InstallList, pyproject: Table, selection: Selection, members: list[str]
    ) -> None:
        folder, own = self.folder, pyproject.table("tool", "uv")
        RequirementsReader(listed, {}, folder).add_indexes(self.arguments, folder, self.command.origin)
        add_dependencies(listed, pyproject, folder, selection)
        # A project's file by itself may be meant for pip.
        if self.command.machine.is_building or "uv" in pyproject.table("tool"):
            empty = new_list(self.command, Environment(python=listed.python))
            listed.constraints += bounds_of_all_parts(empty, pyproject, folder)
        for name, path in workspace_members(listed, own, folder).items():
            if ALL in members or name in names(members):
                listed.local_paths.append(LocalPath(path, selection.extras, self.command.origin))
        if not self.arguments.has("--no-sources"):
            apply_uv_sources(listed, own, folder, selection)
        apply_uv_settings(listed, settings.settings_in(listed, folder) or own, folder)
