"""The user's own repository, for a build that clones it instead of copying it."""

from typing import NamedTuple

from imagegen.read.machine.disk import BuildContext
from imagegen.read.machine.unknown import UNKNOWN


class OwnRepository(NamedTuple):
    # As `owner/name`.
    name: str
    tree: BuildContext
    # Empty where a tag or a commit is checked out.
    branch: str

    def is_far_from(self, revision: str) -> bool:
        """A branch moves on from every tag. Work on any branch is taken to be meant for the default one."""
        is_named = UNKNOWN not in revision and revision not in ("", "HEAD", "main", "master")
        return is_named and self.branch not in ("", revision)
