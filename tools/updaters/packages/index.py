"""A package's releases on an index, and the files that an installer would take."""

import json
from typing import NamedTuple
from urllib.parse import urljoin

from packaging.utils import parse_sdist_filename, parse_wheel_filename
from packaging.version import Version

from imagegen.model.errors import BrokenEnvironment
from imagegen.read.wheels.download import Download, best_first
from imagegen.read.wheels.remote import read_if_present

PYPI = "https://pypi.org/simple"


class Release(NamedTuple):
    version: Version
    published: str
    yanked: bool
    files: list[Download]
    # Empty where the files differ.
    requires_python: str = ""

    def files_for(self, platform: str) -> list[Download]:
        """The wheels for a platform, with the one to measure first, or else the source."""
        wheels = [file for file in self.files if file.runs_on(platform)]
        if wheels:
            return best_first(wheels)
        if any(file.runs_on("amd64") or file.runs_on("arm64") for file in self.files):
            # Its makers build for Linux, and left this platform out.
            return []
        return [file for file in self.files if not file.is_wheel]


def list_releases(index_url: str, name: str, archives: tuple[str, ...] = (".tar.gz",)) -> list[Release]:
    """Oldest first. `archives` are the kinds of source that count."""
    page_url = f"{index_url.rstrip('/')}/{name}/"
    page = read_if_present(page_url, {"Accept": "application/vnd.pypi.simple.v1+json"})
    if page is None:
        raise BrokenEnvironment(f"The index has no package {name}. Check its line in wanted.txt.")
    releases: dict[Version, Release] = {}
    # A release counts as withdrawn only if all of its files are, so the others come first.
    for file in sorted(json.loads(page)["files"], key=lambda each: bool(each.get("yanked"))):
        version = _version_in(file["filename"], name)
        if version is None or not file["filename"].endswith((".whl", *archives)):
            continue
        yanked = bool(file.get("yanked"))
        pythons = file.get("requires-python") or ""
        first = Release(version, file.get("upload-time", ""), yanked, [], pythons)
        release = releases.setdefault(version, first)
        if pythons != release.requires_python:
            releases[version] = release._replace(requires_python="")
        if yanked == release.yanked:
            url = urljoin(page_url, file["url"])
            release.files.append(Download(url, file["hashes"].get("sha256", ""), file.get("size", 0)))
    return [releases[version] for version in sorted(releases)]


def usual_releases(index_url: str, name: str) -> list[Release]:
    """Those that an installer takes unasked: none that is withdrawn, and pre-releases only if all are."""
    releases = [each for each in list_releases(index_url, name) if not each.yanked]
    return [each for each in releases if not each.version.is_prerelease] or releases


def _version_in(filename: str, name: str) -> Version | None:
    """An old archive such as thop-0.0.30-190806 has a hyphen in its version, and parses as another name's."""
    try:
        if filename.endswith(".whl"):
            return parse_wheel_filename(filename)[1]
        parsed_name, version = parse_sdist_filename(filename)
        return version if parsed_name == name else None
    except ValueError:
        return None
