"""Ask uv which files an install command would fetch."""

import json
import os
import re
import subprocess
import sys
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from urllib.parse import urlsplit

from imagegen.files.toml import parse_toml
from imagegen.model.errors import BadInput, BrokenEnvironment, ImagegenError
from imagegen.model.findings import Json
from imagegen.model.versions import Version, dotted
from imagegen.read.installer import InstallOptions
from imagegen.read.wheels.download import Download, best_first
from imagegen.read.wheels.markers import MACHINES

TIMEOUT_SECONDS = 600
# The newest that uv knows. Whether a stack's glibc is new enough is for the rules to say.
_GLIBC = "2_40"
_NOT_REACHED = (
    "network was disabled",
    "lack of valid authentication",
    "Failed to fetch",
    "Failed to download",
)


class Release(NamedTuple):
    name: str
    # With its local part, if it has one.
    version: str


class Resolved(NamedTuple):
    release: Release
    # None for one that was given as already there.
    download: Download | None


class NeedsBuilding(Exception):
    """uv could learn a source release's dependencies only by running its code."""

    def __init__(self, release: Release) -> None:
        self.release = release


class Question(NamedTuple):
    requirements: Sequence[str]
    constraints: Sequence[str]
    python: Version
    options: InstallOptions
    # Releases that need no index, each with its own requirements. They are kept if they fit.
    at_hand: Mapping[Release, Sequence[str]]
    # The requirements of source releases.
    sources: Mapping[Release, Sequence[str]]
    # Only files that were published before this day count.
    before: str | None = None


def ask_uv(question: Question) -> list[Resolved]:
    with TemporaryDirectory(prefix="imagegen-") as name:
        folder = Path(name).resolve()
        _write_inputs(folder, question)
        _run(folder, question)
        answer = folder / "pylock.toml"
        lock = parse_toml(answer.read_text(encoding="utf-8"), answer)
        return [_resolved(entry, folder, question.options) for entry in lock.get("packages", ())]


def _write_inputs(folder: Path, question: Question) -> None:
    (folder / "requirements.in").write_text("\n".join(question.requirements))
    (folder / "constraints.in").write_text("\n".join(question.constraints))
    (folder / "at-hand").mkdir()
    # uv prefers the versions that it finds in its output file.
    preferred = [
        'lock-version = "1.0"',
        'created-by = "imagegen"',
        "" if question.at_hand else "packages = []",
    ]
    for release, requirements in question.at_hand.items():
        _write_stand_in(folder / "at-hand", release, requirements)
        preferred += ["[[packages]]", *_toml_lines(release._asdict())]
    (folder / "pylock.toml").write_text("\n".join(preferred))
    # In a file, a password in an index's address stays out of the list of processes.
    settings = ["[pip]", *_toml_lines(_index_settings(question.options, folder))]
    for release, requirements in question.sources.items():
        declared = release._asdict() | {"requires-dist": list(requirements)}
        settings += ["[[pip.dependency-metadata]]", *_toml_lines(declared)]
    (folder / "uv.toml").write_text("\n".join(settings), encoding="utf-8")


def _toml_lines(values: Json) -> list[str]:
    return [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in values.items() if value]


def _write_stand_in(folder: Path, release: Release, requirements: Sequence[str]) -> None:
    stem = f"{release.name.replace('-', '_')}-{release.version}"
    fields = ["Metadata-Version: 2.1", f"Name: {release.name}", f"Version: {release.version}"]
    fields += [f"Requires-Dist: {line}" for line in requirements]
    with zipfile.ZipFile(folder / f"{stem}-py3-none-any.whl", "w") as wheel:
        wheel.writestr(f"{stem}.dist-info/METADATA", "\n".join(fields) + "\n")
        wheel.writestr(
            f"{stem}.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
        )
        wheel.writestr(f"{stem}.dist-info/RECORD", "")


def _indexes(options: InstallOptions) -> tuple[str | None, list[str]]:
    """uv reads its own variables and files, but not pip's."""
    extra = [*options.extra_index_urls, *os.environ.get("PIP_EXTRA_INDEX_URL", "").split()]
    return options.index_url or os.environ.get("PIP_INDEX_URL"), extra


def _index_settings(options: InstallOptions, folder: Path) -> Json:
    index_url, others = _indexes(options)
    links = [str(folder / "at-hand")]
    extra_indexes = []
    for location in others:
        if "://" not in location:
            links.append(str(Path(location).resolve()))
        elif urlsplit(location).path.endswith((".html", ".htm")):
            links.append(location)
        else:
            extra_indexes.append(location)
    return {
        "index-url": index_url,
        "extra-index-url": extra_indexes,
        "find-links": links,
        "index-strategy": "first-index" if options.first_index else "unsafe-best-match",
        "torch-backend": options.torch_backend,
    }


def _run(folder: Path, question: Question) -> None:
    from uv import find_uv_bin

    options = question.options
    command = [find_uv_bin(), "pip", "compile", "requirements.in", "--constraints=constraints.in"]
    command += ["--output-file=pylock.toml", "--quiet", "--color=never", "--no-build-isolation"]
    command += [f"--python={sys.executable}", f"--python-version={dotted(question.python)}"]
    command.append(f"--python-platform={MACHINES[options.platform]}-manylinux_{_GLIBC}")
    if not options.with_dependencies:
        command.append("--no-deps")
    if question.before:
        command.append(f"--exclude-newer={question.before}T00:00:00Z")
    # No package's code may run here. uv's --no-build would pass over source releases and so give another
    # answer than an installer's. With no home, the Python that would run a build script cannot start.
    variables = os.environ | {"PYTHONHOME": str(folder / "no-python"), "UV_NO_WRAP": "1"}
    try:
        result = subprocess.run(
            command,
            cwd=folder,
            env=variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=TIMEOUT_SECONDS,
        )
    except subprocess.TimeoutExpired as error:
        raise BrokenEnvironment(f"uv gave no answer in {TIMEOUT_SECONDS} s. Check the network.") from error
    if result.returncode:
        raise _failure(re.sub(r"\n+", "\n", result.stderr).strip().removeprefix("error: "), question)


def _failure(report: str, question: Question) -> Exception:
    if source := re.search(r"Failed to (?:download and )?build `([\w.-]+)==([^`]+)`", report):
        release = Release(source[1], source[2])
        if release not in question.sources:
            return NeedsBuilding(release)
    is_answer = "No solution found" in report and not any(sign in report for sign in _NOT_REACHED)
    if is_answer and "not found in the package registry" in report:
        return BadInput(
            "The index lacks a package, or hides it. Check the package's name, and the index's address "
            f"and credentials. uv says:\n{report}"
        )
    if is_answer:
        return ImagegenError(
            f"These requirements cannot be installed for Python {dotted(question.python)} on "
            f"{question.options.platform}. Change one of them, or give another --python. uv says:\n{report}"
        )
    return BrokenEnvironment(
        "--resolve could not read the package index. Check the network and the index's credentials, "
        f"or leave out --resolve to use the catalog alone. uv says:\n{report}"
    )


def _resolved(entry: Json, folder: Path, options: InstallOptions) -> Resolved:
    release = Release(entry["name"], entry.get("version", ""))
    files = entry.get("wheels") or [entry[kind] for kind in ("sdist", "archive") if kind in entry]
    downloads = [_download(file, folder, options) for file in files]
    if not downloads or any(download.url.startswith(folder.as_uri()) for download in downloads):
        return Resolved(release, None)
    return Resolved(release, best_first(downloads)[0])


def _download(file: Json, folder: Path, options: InstallOptions) -> Download:
    url = file.get("url") or (folder / file["path"]).resolve().as_uri()
    # uv leaves passwords out of its answer.
    parts = urlsplit(url)
    index_url, others = _indexes(options)
    variables = [os.environ.get(name) for name in ("UV_DEFAULT_INDEX", "UV_INDEX_URL", "UV_EXTRA_INDEX_URL")]
    for index in map(urlsplit, filter(None, [index_url, *others, *variables])):
        if index.username and (index.scheme, index.netloc.rpartition("@")[2]) == (parts.scheme, parts.netloc):
            url = parts._replace(netloc=index.netloc).geturl()
    return Download(url, file.get("hashes", {}).get("sha256", ""), file.get("size", 0))
