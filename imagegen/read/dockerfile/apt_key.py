"""Images from before NVIDIA's new apt key of April 2022: github.com/tensorflow/tensorflow/issues/56085."""

import re
from collections.abc import Sequence

from imagegen.model.origin import Origin
from imagegen.model.steps import RiskyStep
from imagegen.read.dockerfile.syntax import Instruction

# NVIDIA built its own images again, and these makers did not.
_WITH_OLD_KEY = re.compile(
    r"(?:docker\.io/)?(?:tensorflow/tensorflow:(?:1\.[0-9]+|2\.[0-7])\.\S*gpu"
    r"|pytorch/pytorch:1\.(?:[0-9]|1[01])[.-]\S*devel)"
)
_SEES_TO_IT = re.compile(r"apt-key|keyring|sources\.list\.d|(?i:allow-?(?:insecure|unauth))|\.sh\b")
_UPDATE = re.compile(r"\bapt(?:-get)?(?: +-\S+)* +update\b(?![^&]{0,50}(?:\|\||;))")


def stale_key(base: str, steps: Sequence[Instruction], file: str) -> RiskyStep | None:
    for step in steps if _WITH_OLD_KEY.match(base) else ():
        if _SEES_TO_IT.search(step.value):
            return None
        if step.name == "RUN" and _UPDATE.search(step.value):
            what = f"{base} lacks NVIDIA's current apt key, so `apt-get update` stops with NO_PUBKEY."
            remedy = "First remove cuda.list and nvidia-ml.list from /etc/apt/sources.list.d."
            return RiskyStep(what, remedy, Origin(file, step.line), matters=False)
    return None
