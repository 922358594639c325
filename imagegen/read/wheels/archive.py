"""A published archive, opened only if something that is not yet cached has to be read from it."""

import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from typing import IO, NamedTuple

from imagegen.files.text import MEGABYTE
from imagegen.model.errors import BadInput
from imagegen.read.binaries.fatbin import Corrupt
from imagegen.read.wheels.cache import remembered
from imagegen.read.wheels.download import Download
from imagegen.read.wheels.remote import open_url

# Damage surfaces from the archive libraries as any of these.
_DAMAGE = (Corrupt, EOFError, RuntimeError, ValueError, tarfile.TarError, zipfile.BadZipFile, zlib.error)
LOOSE_CODE = (".cubin", ".fatbin", ".ptx")
_OTHER_ENDINGS = ("/nvcc", "/ptxas", "/libdevice.10.bc", *LOOSE_CODE)


class Entry(NamedTuple):
    path: str
    size: int
    checksum: int


@contextmanager
def reporting_damage(download: Download) -> Iterator[None]:
    try:
        yield
    except (*_DAMAGE, OSError) as error:
        raise BadInput(f"{download.filename} cannot be read: {error}. Choose another release.") from error


class Wheel:
    def __init__(self, download: Download, closing: ExitStack) -> None:
        self.download = download
        self._closing = closing

    @cached_property
    def _zip(self) -> zipfile.ZipFile:
        file = self._closing.enter_context(open_url(self.download.url))
        return self._closing.enter_context(zipfile.ZipFile(file))

    @cached_property
    def entries(self) -> list[Entry]:
        """The files that may be libraries, tools or GPU code."""
        return [Entry(*entry) for entry in remembered("entries", self.download.sha256, self._read_entries)]

    def _read_entries(self) -> list[Entry]:
        entries = [Entry(each.filename, each.file_size, each.CRC) for each in self._zip.infolist()]
        return [entry for entry in entries if ".so" in entry.path or entry.path.endswith(_OTHER_ENDINGS)]

    def paths(self) -> list[str]:
        return self._zip.namelist()

    def open(self, path: str) -> IO[bytes]:
        return self._zip.open(path)

    def text(self, path: str) -> str:
        """The outermost file whose path ends so. Empty where there is none."""

        def read() -> str:
            found = [each for each in self.paths() if f"/{each}".endswith(f"/{path}")]
            return self.open(min(found, key=len)).read(MEGABYTE).decode(errors="replace") if found else ""

        sha256 = self.download.sha256
        return str(remembered("texts", sha256 and f"{sha256} {path}", read))


@contextmanager
def open_wheel(download: Download) -> Iterator[Wheel]:
    with reporting_damage(download), ExitStack() as closing:
        yield Wheel(download, closing)


def source_files(download: Download) -> Iterator[tuple[str, IO[bytes]]]:
    """Each file of a source archive. It can be read only until the next is taken."""
    with reporting_damage(download), open_url(download.url) as file:
        if download.filename.endswith(".zip"):
            with zipfile.ZipFile(file) as zipped:
                yield from ((name, zipped.open(name)) for name in zipped.namelist())
            return
        with tarfile.open(fileobj=file, mode="r|*") as archive:
            for member in archive:
                if member.isfile() and (content := archive.extractfile(member)):
                    yield member.name, content
