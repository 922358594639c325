"""Compose files that come in pairs, of which one adds the GPU to the other's services."""

import re
from pathlib import Path

from imagegen.model.errors import BadInput
from imagegen.model.origin import Origin
from imagegen.read.machine.files import File

_GPU_SUFFIX = re.compile(r"(?i)([._-])(?:gpu|cuda|nvidia)(?=[._-])")


def plain_twin(compose_file: Path) -> Path | None:
    """compose.speech.gpu.yaml amends compose.speech.yaml, or else compose.speech.base.yaml."""
    for suffix in ("", r"\1base"):
        twin = compose_file.with_name(_GPU_SUFFIX.sub(suffix, compose_file.name))
        if twin != compose_file and twin.is_file():
            return twin
    return None


def service_names(compose_file: Path) -> set[str]:
    from imagegen.read.projects.tables import read_yaml

    try:
        return set(read_yaml(File(Origin(str(compose_file)), compose_file)).table("services"))
    except BadInput:
        # It is reported where the file is judged.
        return set()
