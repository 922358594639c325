"""A project's requirements files: which they are, and what they hold."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from imagegen.matrix.scaffold.instructions import Instructions
from imagegen.matrix.scaffold.mentions import FOR_ANOTHER_MACHINE
from imagegen.matrix.scaffold.wishes import Wish, wishes_in
from imagegen.model.origin import Origin
from imagegen.model.requirement import Requirement
from imagegen.read.projects.conda import parse_spec
from imagegen.read.projects.install_list import InstallList

_USUAL_FILES = (
    *("requirements[-_]gpu.txt", "requirements[-_]cuda.txt", "requirements.txt"),
    *("requirements/requirements.txt", "requirements/base.txt", "requirements/runtime.txt"),
    *("[Rr]equire*.txt", "*[-_]requirements.txt", "reqs.txt"),
)
_SIDE_LIST = re.compile(r"(?i)dev|test|build|docs?\b|lint|optional|example")


def requirements_file(folder: Path, instructions: Instructions) -> Path | None:
    """The first that the instructions install, unless they also install the one with the usual name."""
    named = [] if "requirements.txt" in instructions.requirements_files else instructions.requirements_files
    usual = [path for pattern in _USUAL_FILES for path in sorted(folder.glob(pattern))]
    for path in (*(folder / name for name in named), *usual):
        name = path.relative_to(folder).as_posix()
        if path.is_file() and not _SIDE_LIST.search(name) and not FOR_ANOTHER_MACHINE.search(name):
            return path
    return None


@dataclass
class WishList(InstallList):
    """Also keeps each line's address, and takes a line in conda's spelling."""

    wishes: list[Wish] = field(default_factory=list)
    # pip could not install it as it stands.
    is_faulty: bool = False

    def add(self, text: str, origin: Origin, folder: str = "/", extras: Collection[str] = ()) -> None:
        counts = len(self.requirements) + len(self.remote_sources), len(self.invalid)
        super().add(text, origin, folder, extras)
        self.is_faulty |= "file://" in text or len(self.invalid) > counts[1]
        if len(self.invalid) > counts[1]:
            self.wishes += self._as_meant(text, origin)
        elif len(self.requirements) + len(self.remote_sources) > counts[0]:
            self.wishes += wishes_in(text.partition(";")[0], self.platform, self.catalog)

    def _as_meant(self, text: str, origin: Origin) -> list[Wish]:
        """Only an exact release may name a build, and conda writes one equals sign."""
        plain = re.sub(r"\+\w+", "", text)
        if wishes := wishes_in(plain, self.platform, self.catalog):
            return wishes
        spec = parse_spec(plain, origin)
        return list(filter(None, [spec and Wish.from_conda(spec)]))

    def as_served(self, requirement: Requirement) -> Requirement:
        """With the build that the list's index gives it. Where that lacks the release, PyPI's is taken."""
        builds = self.catalog.packages.builds(requirement.name, self.platform)
        for url in filter(None, (*self.extra_index_urls, self.index_url)):
            served = self.from_index(requirement, url)
            if url == self.index_url or any(served.allows(each.version, each.variant) for each in builds):
                requirement = served
        return requirement

    def every_wish(self) -> list[Wish]:
        """Also those of a table, such as Poetry's, that has no lines."""
        names = {each.name for each in self.wishes}
        plain = [Wish(each._replace(origin=None)) for each in self.requirements]
        remote = [Wish(Requirement(each.name), each.url, is_named=True) for each in self.remote_sources]
        return self.wishes + [each for each in (*plain, *remote) if each.name not in names]
