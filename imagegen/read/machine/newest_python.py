"""Images and installers that follow the releases of Python, and so outgrow a pin."""

import re

from imagegen.model.origin import Origin
from imagegen.model.versions import Version, dotted, parse_version
from imagegen.read.machine.machine import Machine


def newest_python(machine: Machine, name: str, origin: Origin) -> Version | None:
    """`name` is a base or an installer's address. The answer is the oldest that it can have by now."""
    for pattern, release in machine.catalog.section("notes/bases")["newest_pythons"].items():
        if re.search(pattern, name):
            python = machine.options.python or parse_version(release)
            what = f"This names no release of Python, so it was taken to bring {dotted(python)}."
            machine.omissions.note(what, "Name the release in it, or add --python.", origin)
            return python
    return None
