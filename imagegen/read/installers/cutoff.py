"""An install that is told to ignore what was published after some day."""

import re

from imagegen.catalog.timeline import first_series_after
from imagegen.model.origin import Origin
from imagegen.model.requirement import Requirement
from imagegen.model.versions import bounds_overlap
from imagegen.read.projects.install_list import InstallList

# These mostly come as the dependencies of others.
_ALWAYS_LIMITED = ("torch", "tensorflow", "jax", "transformers", "accelerate", "huggingface-hub", "numpy")


def apply_cutoff(listed: InstallList, day: str, origin: Origin) -> None:
    """A span such as `7 days` changes too little to count."""
    month = re.match(r"[0-9]{4}-[0-9]{2}", day)
    if not month or listed.is_locked:
        return
    for name in dict.fromkeys([*_ALWAYS_LIMITED, *(each.name for each in listed.requirements)]):
        too_late = first_series_after(name, month[0])
        bounds = ",".join(each.versions for each in listed.requirements if each.name == name)
        if too_late and bounds_overlap(bounds, f"<{too_late}"):
            listed.constraints.append(Requirement(name, f"<{too_late}", origin=origin))
    what = f"The releases of {month[0]} were worked out by the month, and only for well-known packages."
    listed.omissions.note(what, "Lock the project, and check the lock.", origin)
