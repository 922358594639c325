"""The volumes of a compose service, and what they cover of its image."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from imagegen.model.origin import Origin
from imagegen.read.dockerfile.bases import Stage
from imagegen.read.machine.disk import BuildContext
from imagegen.read.machine.files import Subtree, absolute, is_within
from imagegen.read.projects.tables import Table


class Volume(NamedTuple):
    # Empty for an anonymous one.
    source: str
    target: str

    @property
    def is_of_the_project(self) -> bool:
        return self.source.startswith(".")


def volumes_of(service: Table, fill_in: Callable[[str], str]) -> list[Volume]:
    volumes = []
    for entry in service.items("volumes"):
        text = entry if isinstance(entry, str) else f"{entry.text('source')}:{entry.text('target')}"
        parts = fill_in(text).split(":")
        source, target = parts[:2] if parts[1:] else ("", parts[0])
        if target.startswith("/"):
            volumes.append(Volume(source, absolute(target, "/")))
    return volumes


def mount(stage: Stage, volumes: Sequence[Volume], folder: Path) -> None:
    for volume in volumes:
        if volume.is_of_the_project:
            on_host = BuildContext(folder / volume.source, with_ignore_file=False)
            stage.machine.files.replace(volume.target, Subtree(on_host, "/"))


def report_hidden_venv(stage: Stage, volumes: Sequence[Volume], start: str, origin: Origin) -> None:
    """uv makes it again as it starts, and so may a script."""
    machine = stage.machine
    if re.search(r"\buv\b|\.sh\b", start):
        return
    for environment in machine.environments:
        prefix = environment.prefix
        if not prefix or environment.may_lie_elsewhere or not environment.packages:
            continue
        covering = [each for each in volumes if is_within(prefix, each.target)]
        innermost = max(covering, key=lambda each: len(each.target), default=None)
        if innermost and innermost.is_of_the_project and machine.files.find(prefix) is None:
            what = f"The volume on {innermost.target} hides the packages that the image has in {prefix}."
            remedy = f"Add {prefix} as a volume with no source, or keep the venv elsewhere."
            machine.omissions.fault(what, remedy, origin, is_sure=False)
