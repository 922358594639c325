"""The toolkit's stub of libcuda, which builds link to, under the name that programs load."""

import posixpath
from collections.abc import Iterator

from imagegen.model.origin import Origin
from imagegen.model.steps import RiskyStep
from imagegen.read.machine.machine import Machine

_SONAME = "libcuda.so.1"
_HOLD_THE_HOSTS_DRIVER = ("/usr/lib/x86_64-linux-gnu", "/usr/lib/aarch64-linux-gnu", "/usr/lib64")


def note_stub(machine: Machine, source: str, path: str, origin: Origin) -> None:
    """For a link or a copy."""
    if source.endswith("/stubs/libcuda.so") and posixpath.basename(path) == _SONAME:
        machine.driver_stubs += ((path, origin),)


def stubs_in_the_way(machine: Machine, library_path: str) -> Iterator[RiskyStep]:
    """Only a warning, since a script may set another path before the program starts."""
    origins = dict(machine.driver_stubs)
    for folder in map(posixpath.normpath, library_path.split(":")):
        if folder in _HOLD_THE_HOSTS_DRIVER:
            return
        if origin := origins.get(f"{folder}/{_SONAME}"):
            what = (
                f"This makes a stub {_SONAME} in {folder}, which stays on LD_LIBRARY_PATH. "
                "It is loaded in place of the host's driver: error 34, CUDA driver is a stub library."
            )
            remedy = "Set LD_LIBRARY_PATH only in the step that links, or remove the stub after that."
            yield RiskyStep(what, remedy, origin, matters=False)
            return
