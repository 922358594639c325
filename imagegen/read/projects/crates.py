"""The features that a Cargo build turns on in other people's crates."""

import posixpath
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from imagegen.read.machine.files import File, Files, absolute, glob
from imagegen.read.machine.limits import LARGEST_LOCK
from imagegen.read.projects.tables import Table, read_toml

_OTHER_SYSTEMS = ("macos", "windows", "android", "ios", "wasm", "apple")


class _Dependency(NamedTuple):
    crate: str
    # Set for a crate of the project's own.
    folder: str | None
    features: list[str]
    is_optional: bool


class Workspace:
    def __init__(self, files: Files, folder: str) -> None:
        self.files = files
        self.folder = folder
        self.root = self._manifest(folder)
        # Each crate from outside, with a feature that is on in it.
        self.features: set[tuple[str, str]] = set()
        self._followed: set[tuple[str, str]] = set()

    def build(self, packages: Sequence[str], features: Sequence[str], with_defaults: bool) -> None:
        for folder in self._selected(packages):
            for feature in ("", *features, *["default"] * with_defaults):
                self._turn_on(folder, feature)

    def locked_version(self, crate: str) -> str | None:
        lock = self.files.find(absolute("Cargo.lock", self.folder))
        packages = read_toml(lock, LARGEST_LOCK).tables("package") if isinstance(lock, File) else []
        return next((each.text("version") for each in packages if each.text("name") == crate), None)

    def _manifest(self, folder: str) -> Table | None:
        file = self.files.find(absolute("Cargo.toml", folder))
        return read_toml(file) if isinstance(file, File) else None

    def _selected(self, packages: Sequence[str]) -> list[str]:
        if not self.root:
            return []
        if "package" in self.root and not packages:
            return [self.folder]
        workspace = self.root.table("workspace")
        patterns = ([] if packages else workspace.texts("default-members")) or workspace.texts("members")
        selected = []
        for pattern in (".", *patterns):
            for path in glob(self.files, absolute(f"{pattern}/Cargo.toml", self.folder)):
                manifest = self._manifest(posixpath.dirname(path))
                if manifest and (not packages or manifest.table("package").text("name") in packages):
                    selected.append(posixpath.dirname(path))
        return selected

    def _turn_on(self, folder: str, feature: str) -> None:
        """The empty feature stands for the crate itself."""
        if (folder, feature) in self._followed or not (manifest := self._manifest(folder)):
            return
        self._followed.add((folder, feature))
        self.files.budget.spend()
        if feature in manifest.table("features"):
            for each in manifest.table("features").texts(feature):
                self._turn_on(folder, each)
            return
        name, _, its_feature = feature.removeprefix("dep:").partition("/")
        if its_feature and name == manifest.table("package").text("name"):
            self._turn_on(folder, its_feature)
        # `name?/feature` counts only if something else brings that crate, so it is passed over.
        for key, dependency in self._dependencies(manifest, folder):
            if key == name or not (feature or dependency.is_optional):
                self._use(dependency, its_feature)

    def _use(self, dependency: _Dependency, feature: str) -> None:
        for each in ("", feature, *dependency.features):
            if dependency.folder:
                self._turn_on(dependency.folder, each)
            else:
                self.features.add((dependency.crate, each))

    def _dependencies(self, manifest: Table, folder: str) -> Iterator[tuple[str, _Dependency]]:
        tables = [manifest.table("dependencies")]
        for condition in manifest.table("target"):
            if "not(" in condition or "linux" in condition or not any(map(condition.count, _OTHER_SYSTEMS)):
                tables.append(manifest.table("target", condition, "dependencies"))
        for table in tables:
            for key in table:
                for entry in table.dependencies(key):
                    yield key, self._dependency(key, entry, folder)

    def _dependency(self, key: str, entry: Table, folder: str) -> _Dependency:
        features, is_optional = entry.texts("features"), entry.get("optional") is True
        if self.root and entry.get("workspace") is True:
            for shared in self.root.table("workspace", "dependencies").dependencies(key):
                entry, folder = shared, self.folder
                features += shared.texts("features")
        if entry.get("default-features") is not False:
            features.append("default")
        own_folder = absolute(entry.text("path"), folder) if "path" in entry else None
        return _Dependency(entry.text("package") or key, own_folder, features, is_optional)
