"""From an import's error to the release of another package that brought it about."""

import re
from typing import NamedTuple

from imagegen.catalog.removed import removal_of
from imagegen.read.code.modules import PACKAGES

_MISSING_NAMES = (
    r"module '(?P<module>[\w.]+)' has no attribute '(?P<name>\w+)'",
    r"cannot import name '(?P<name>\w+)' from '(?P<module>[\w.]+)'",
    r"No module named '(?P<module>[\w.]+)\.(?P<name>\w+)'",
)
# Errors that name nothing in packages/removed, each with the release from which it shows.
_OTHERS = {
    "No module named 'pkg_resources'": ("setuptools", "82"),
    "was removed in the NumPy 2.0 release": ("numpy", "2"),
    "pyarrow requires NumPy 2.0": ("pyarrow", "26"),
    "has no attribute 'PyExtensionType'": ("pyarrow", "21"),
}


class Cause(NamedTuple):
    package: str
    first_release: str

    @property
    def bound(self) -> str:
        return f"{self.package}<{self.first_release}"


def cause_of(error: str) -> Cause | None:
    for words, cause in _OTHERS.items():
        if words in error:
            return Cause(*cause)
    for pattern in _MISSING_NAMES:
        missing = re.search(pattern, error)
        removal = missing and removal_of(f"{missing['module']}.{missing['name']}")
        if removal:
            module = removal.name.partition(".")[0]
            return Cause(PACKAGES.get(module, module), removal.release.removesuffix(".0"))
    return None
