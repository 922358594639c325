"""One thing to install, as a line of a requirements file or a word of a command gives it."""

import re
from enum import Enum
from typing import NamedTuple

from imagegen.catalog.catalog import Catalog
from imagegen.model.origin import Origin
from imagegen.model.requirement import Requirement
from imagegen.read.code.modules import package_for_conda_name
from imagegen.read.machine.files import Files
from imagegen.read.machine.limits import Budget
from imagegen.read.projects.conda import Spec
from imagegen.read.projects.install_list import InstallList


class Weight(Enum):
    ASIDE = "a page mentions it, away from the main steps"
    MAIN_STEP = "it is among the steps that set the project up"
    BUILT_WITH = "the repository's Dockerfile installs it"


class Wish(NamedTuple):
    requirement: Requirement
    # Of a repository, an archive or a wheel.
    url: str = ""
    weight: Weight = Weight.ASIDE
    # The name was written beside the address, and not worked out from it.
    is_named: bool = False
    # It is installed with --no-deps, because its own requirements clash with the project's.
    is_alone: bool = False

    @property
    def name(self) -> str:
        return self.requirement.name

    @property
    def is_wheel(self) -> bool:
        return bool(re.search(r"\.whl(?:$|[?#])", self.url))

    def __str__(self) -> str:
        if self.url:
            return f"{self.requirement._replace(versions='', variant=None)} @ {self.url}"
        return str(self.requirement._replace(variant=None))

    @classmethod
    def from_conda(cls, spec: Spec) -> "Wish | None":
        """None for what is not known to be on PyPI too."""
        name = package_for_conda_name(spec.name)
        if not name:
            return None
        # OpenCV's wheels have a fourth number, and only some of its releases have one.
        return cls(Requirement(name, "" if name.startswith("opencv") else spec.versions))


def wishes_in(text: str, platform: str, catalog: Catalog) -> list[Wish]:
    """Empty for a local path, for what pip would refuse, and for what is meant for another system."""
    listed = InstallList(Files(Budget()), platform, None, catalog)
    listed.add(text, Origin(""))
    is_named = bool(re.match(r"[\w.\[\], -]+@ *\w+[+:]", text))
    sources = listed.remote_sources
    wishes = [
        Wish(Requirement(each.name, extras=each.extras), each.url, is_named=is_named) for each in sources
    ]
    url = re.search(r"https?://\S+", text) if listed.from_wheels else None
    return wishes + [Wish(each._replace(origin=None), url[0] if url else "") for each in listed.requirements]
