"""Base images on which `apt-get update` no longer works."""

import re
from collections.abc import Sequence

from imagegen.catalog.catalog import Catalog
from imagegen.catalog.contents import plain_system
from imagegen.model.origin import Origin
from imagegen.model.steps import RiskyStep
from imagegen.read.dockerfile.syntax import Instruction

# NVIDIA changed its key in April 2022 and built its own images again. These makers did not:
# github.com/tensorflow/tensorflow/issues/56085.
_WITH_OLD_KEY = re.compile(
    r"(?:docker\.io/)?(?:tensorflow/tensorflow:(?:1\.[0-9]+|2\.[0-7])\.\S*gpu"
    r"|pytorch/pytorch:1\.(?:[0-9]|1[01])[.-]\S*devel)"
)
_SEES_TO_IT = re.compile(r"apt-key|keyring|sources\.list\.d|(?i:allow-?(?:insecure|unauth))|\.sh\b")
# Debian's mirrors drop a release at the end of its life: github.com/lgandx/PCredz/pull/69 for Debian 10, and
# github.com/warp-tech/warpgate/issues/2569 for 11.
_RETIRED = ("debian9", "debian10", "debian11")
_CHANGES_SOURCES = re.compile(r"sources\.list|/etc/apt\b|\.sh\b")
_UPDATE = re.compile(r"\bapt(?:-get)?(?: +-\S+)* +update\b(?![^&]{0,50}(?:\|\||;))")


def stale_sources(base: str, steps: Sequence[Instruction], file: str, catalog: Catalog) -> RiskyStep | None:
    """Only a warning, since a builder may have the layer in its cache, or a mirror of its own."""
    system = plain_system(base, catalog)
    if _WITH_OLD_KEY.match(base) and (update := _first_update(steps, _SEES_TO_IT)):
        what = f"{base} lacks NVIDIA's current apt key, so `apt-get update` stops with NO_PUBKEY."
        remedy = "First remove cuda.list and nvidia-ml.list from /etc/apt/sources.list.d."
    elif system in _RETIRED and (update := _first_update(steps, _CHANGES_SOURCES)):
        what = f"{base} is {system}, which Debian's mirrors no longer serve, so apt fails on it."
        remedy = "Use a base with Debian 12 or later, such as a tag that ends in -bookworm."
    else:
        return None
    return RiskyStep(what, remedy, Origin(file, update.line), matters=False)


def _first_update(steps: Sequence[Instruction], repair: re.Pattern[str]) -> Instruction | None:
    for step in steps:
        if repair.search(step.value):
            return None
        if step.name == "RUN" and _UPDATE.search(step.value):
            return step
    return None
