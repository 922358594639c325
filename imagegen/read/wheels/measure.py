"""Measure one published file: its metadata, then its list of files, then its binaries."""

import re
from collections.abc import Container
from functools import partial

from imagegen.catalog.catalog import Catalog
from imagegen.catalog.package_notes import file_role, noted, with_notes
from imagegen.catalog.package_variants import variant_of
from imagegen.files.text import MEGABYTE
from imagegen.model.build import Build
from imagegen.model.versions import Version, parse_cuda
from imagegen.oci.streams import seekable
from imagegen.read.binaries.fatbin import Corrupt
from imagegen.read.wheels.archive import LOOSE_CODE, Entry, Wheel, open_wheel, source_files
from imagegen.read.wheels.cache import remembered
from imagegen.read.wheels.download import Download
from imagegen.read.wheels.libraries import provided_by
from imagegen.read.wheels.members import Member, read_member
from imagegen.read.wheels.outline import outline
from imagegen.read.wheels.summary import summarize

MAX_FILE_SIZE = 8 << 30
# An optional file is read only for what it links, which is not worth a long download.
_LARGEST_OPTIONAL_FILE = 20 * MEGABYTE
_SHARED_LIBRARY = re.compile(r"\.so(\.[0-9]+)*$")
_CUDA_IN_NAME = re.compile(r"-cu(?:da)?(1[0-9])(?:([0-9])|x)?(?:-|$)")
_MAJOR_IN_FOLDER = re.compile(r"^nvidia/cu(1[0-9])/", re.MULTILINE)
# cuda = '12.4', "cuda": 1204, cuda = 12040, ('cuda_version', '12.4') or 2.6.0+cu124.
_STATED_CUDA = re.compile(
    r"""\bcuda(?:_version(?:_number)?)?\b[^0-9\n,]{1,22},? ?['"]?([0-9]+\.[0-9]+|[0-9]{4,5})|\+(cu[0-9]+)"""
)


def measure(build: Build, download: Download, known_names: Container[str], catalog: Catalog) -> Build:
    """All that one file shows of a build, with the catalog's notes on its package."""
    build = with_contents(outline(build, [download], known_names), download)
    if download.is_wheel:
        build = with_binaries(build, download, catalog)
    elif not _has_cuda_source(download):
        build = build._replace(targets=(), unverified=())
    build = with_notes(build)
    if build.name == "torch" or noted(build.name, "follows_torch"):
        return build._replace(variant=build.variant or variant_of(build))
    return build


def with_contents(build: Build, download: Download) -> Build:
    """Adds what the build provides and the CUDA that it names. Its GPU code is not known yet."""
    build = build._replace(targets=None, unverified=("targets",))
    if named := _CUDA_IN_NAME.search(build.name):
        build = build._replace(cuda=tuple(int(part) for part in named.groups() if part))
    if not download.is_wheel:
        return build
    with open_wheel(download) as wheel:
        provides = provided_by(entry.path for entry in wheel.entries)
        return build._replace(cuda=build.cuda or _stated_cuda(build.name, wheel), provides=provides)


def with_binaries(build: Build, download: Download, catalog: Catalog) -> Build:
    with open_wheel(download) as wheel:
        members = [
            _member_of(wheel, entry) for entry in wheel.entries if _is_worth_reading(build.name, entry)
        ]
        has_loose_code = any(entry.path.endswith(LOOSE_CODE) for entry in wheel.entries)
    build = summarize(build, members, catalog)
    if has_loose_code and not build.targets:
        # Only the package knows which of those files it loads on which GPU.
        return build._replace(targets=None, unverified=("targets",))
    return build


def _member_of(wheel: Wheel, entry: Entry) -> Member:
    """Releases share many files, so the cache goes by the file and not by its wheel."""
    key = f"{entry.path} {entry.size} {entry.checksum}"
    return Member(*remembered("members", key, partial(_download_member, wheel, entry)))


def _download_member(wheel: Wheel, entry: Entry) -> Member:
    if entry.size > MAX_FILE_SIZE:
        raise Corrupt(f"{entry.path} is larger than the limit of {MAX_FILE_SIZE >> 30} GB")
    # An ELF file's tables come last, so it passes through a nameless file that is gone when this ends.
    with wheel.open(entry.path) as content, seekable(content, b"", entry.size) as copy:
        return read_member(entry.path, copy)


def _is_worth_reading(name: str, entry: Entry) -> bool:
    if not _SHARED_LIBRARY.search(entry.path):
        return False
    return entry.size <= _LARGEST_OPTIONAL_FILE or file_role(name, entry.path) != "optional"


def _stated_cuda(name: str, wheel: Wheel) -> Version | None:
    if folder := _MAJOR_IN_FOLDER.search("\n".join(entry.path for entry in wheel.entries)):
        return (int(folder[1]),)
    path = noted(name, "cuda_stated_in")
    stated = _STATED_CUDA.search(wheel.text(path)) if path else None
    if not stated:
        return None
    number = stated[1] or stated[2]
    return (int(number[:2]), int(number[2:4])) if number.isdigit() else parse_cuda(number)


def _has_cuda_source(download: Download) -> bool:
    def read() -> bool:
        return any(name.endswith(".cu") for name, _ in source_files(download))

    return bool(remembered("cuda-source", download.sha256, read))
