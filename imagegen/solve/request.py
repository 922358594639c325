"""What a search is asked for."""

from typing import NamedTuple

from imagegen.model.pin import Pin
from imagegen.model.requirement import Requirement
from imagegen.model.stack import Stack
from imagegen.model.targets import Targets
from imagegen.model.versions import Version

ALLOWANCES = ("minor", "forward")


class Request(NamedTuple):
    frameworks: tuple[Pin, ...] = ()
    packages: tuple[Requirement, ...] = ()
    flavor: str = "devel"
    os: str | None = None
    cudnn: bool = False
    family: str = "cuda"
    allow: frozenset[str] = frozenset()
    needs: frozenset[str] = frozenset()
    cuda: Version | None = None
    python: Version | None = None
    gcc: int | None = None
    targets: Targets = ()
    # The image will be built by us, so it can be made to use minor-version compatibility.
    rebuilt: bool = False
    # A stack whose image and system stay as they are, so that only packages are chosen.
    keep_system_of: Stack | None = None
    # Bounds that hold if the package is chosen, and that do not ask for it.
    limits: tuple[Requirement, ...] = ()
    # Give no answer sooner than one with a package that cannot be imported.
    must_import: bool = False
