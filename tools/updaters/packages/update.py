"""Bring one package's file up to date with the index."""

import json
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from imagegen.catalog.catalog import Catalog
from imagegen.catalog.package_notes import with_notes
from imagegen.catalog.package_records import PLATFORMS, format_builds, read_builds
from imagegen.catalog.storage import format_section
from imagegen.files.text import MEGABYTE, write_atomically
from imagegen.model.build import Build
from imagegen.read.wheels.download import Download
from imagegen.read.wheels.measure import with_binaries, with_contents
from imagegen.read.wheels.outline import outline
from tools.updaters.packages.bisection import of_like_size, settle, with_binary_facts
from tools.updaters.packages.index import Release, list_releases
from tools.updaters.packages.wanted import Wanted

_REQUESTS_AT_ONCE = 8
# Below this, reading a wheel is as cheap as wondering about it.
_SMALL_WHEEL = 15 * MEGABYTE


@dataclass
class Updater:
    # The catalog's data/packages.
    folder: Path
    index_url: str
    wanted: Mapping[str, Wanted]
    # Forget what the catalog says of binaries, as is needed once a file's role has changed.
    again: bool = False

    @cached_property
    def _followed(self) -> set[str]:
        """The packages on which a dependency is recorded."""
        return {each.name for each in self.wanted.values() if each.depth != "pins-only"}

    def path(self, name: str) -> Path:
        return self.folder / "measured" / f"{name}.json"

    def stored(self, name: str, platform: str) -> dict[str, Build]:
        if not self.path(name).exists():
            return {}
        builds = read_builds(name, platform, json.loads(self.path(name).read_bytes()))
        return {build.version: build for build in builds}

    def update(self, name: str) -> bool:
        """Whether anything changed."""
        releases = self.wanted[name].choose(list_releases(self.index_url, name))
        builds = {platform: self._builds(name, platform, releases) for platform in PLATFORMS}
        return _write_if_changed(self.path(name), format_builds(builds))

    def update_providers(self) -> None:
        providers: dict[str, dict[str, None]] = {}
        for name in sorted(self.wanted):
            builds = [build for platform in PLATFORMS for build in self.stored(name, platform).values()]
            for provided in {each for build in builds for each in with_notes(build).provides}:
                providers.setdefault(provided, {})[name] = None
        section = {provided: list(providers[provided]) for provided in sorted(providers)}
        _write_if_changed(self.folder / "providers.json", format_section(section))

    def _builds(self, name: str, platform: str, releases: list[Release]) -> list[Build]:
        stored = self.stored(name, platform)
        releases = [release for release in releases if release.files_for(platform)]
        with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as pool:
            builds = list(pool.map(partial(self._outline, name, platform), releases))
        files = {release.version.public: release.files_for(platform)[0] for release in releases}
        measure = partial(self._measure, files, {} if self.again else stored)
        unread = [build for build in builds if build.targets is None and not build.source_only]
        small = [measure(build) for build in unread if files[build.version].size < _SMALL_WHEEL]
        sizes = {version: file.size for version, file in files.items()}
        runs = of_like_size([build for build in unread if sizes[build.version] >= _SMALL_WHEEL], sizes)
        large = [build for run in runs for build in settle(run, measure)]
        # A release that the index has since deleted stays, because people still have it installed.
        return list((stored | {build.version: build for build in [*builds, *small, *large]}).values())

    def _outline(self, name: str, platform: str, release: Release) -> Build:
        files = release.files_for(platform)
        only_if_pinned = release.yanked or release.version.is_prerelease
        build = Build(name, release.version.public, platform=platform, yanked=only_if_pinned)
        build = outline(build, files, self._followed)
        depth = self.wanted[name].depth
        if depth in ("metadata-only", "pins-only"):
            return build
        build = with_contents(build, files[0])
        return build._replace(targets=(), unverified=()) if depth == "files-only" else build

    def _measure(self, files: Mapping[str, Download], stored: Mapping[str, Build], build: Build) -> Build:
        before = stored.get(build.version)
        if before and before.evidence == "measured" and before.targets is not None:
            return with_binary_facts(build, before)
        return with_binaries(build, files[build.version], Catalog())


def _write_if_changed(path: Path, text: str) -> bool:
    if path.exists() and path.read_text() == text:
        return False
    write_atomically(path, text)
    return True
