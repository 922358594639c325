"""What somebody asks an installer for."""

import re
from typing import NamedTuple

from imagegen.model.origin import Origin
from imagegen.model.versions import release_matches

_GPU_EXTRA = r"(?i)gpu|cuda|cupy|tensorrt|^cu[0-9]"


class Requirement(NamedTuple):
    # In the index's spelling: lower case, with hyphens.
    name: str
    # Such as ">=2.1,<3", with no local part.
    versions: str = ""
    extras: frozenset[str] = frozenset()
    # The build that the text names: a local version, a wheel's URL or an index for this package alone.
    variant: str | None = None
    origin: Origin | None = None

    def __str__(self) -> str:
        extras = f"[{','.join(sorted(self.extras))}]" if self.extras else ""
        variant = f"+{self.variant}" if self.variant else ""
        return f"{self.name}{extras}{self.versions}{variant}"

    @property
    def exact_version(self) -> str | None:
        for bound in self.versions.split(","):
            if bound.startswith("==") and not bound.endswith("*"):
                return bound.lstrip("=")
        return None

    @property
    def has_upper_bound(self) -> bool:
        return any(sign in self.versions for sign in ("<", "==", "~="))

    @property
    def has_gpu_extra(self) -> bool:
        """As in spacy[cuda12x], where the extra brings GPU code that the name does not suggest."""
        return any(re.search(_GPU_EXTRA, extra) for extra in self.extras)

    def allows(self, version: str, variant: str | None = None) -> bool:
        if self.variant and self.variant != variant:
            return False
        return release_matches(version, self.versions)
