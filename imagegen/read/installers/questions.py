"""The lines of Python with which a build asks whether it has a framework, and which torch."""

import re
from collections.abc import Sequence

from imagegen.catalog.brought import UNREAD, may_bring
from imagegen.model.package import Package
from imagegen.model.versions import dotted
from imagegen.read.shell.command import Command

_QUESTION = r"importtorch;print\((.*)\);?"
_BARE_IMPORT = re.compile(r"import (torch|tensorflow|jax);?")


def imports_an_absent_framework(code: str, command: Command) -> bool:
    """For a bare `import torch`, where nothing so far can have brought it."""
    imported, machine = _BARE_IMPORT.fullmatch(code.strip()), command.machine
    from_base = machine.packages_beside_pips
    if not imported or from_base is None or machine.omissions.has_unread_steps or machine.from_source:
        return False
    known = {package.name for each in machine.environments for package in each.packages}
    names = known | from_base | may_bring(machine.requested_with_dependencies)
    return UNREAD not in names and not any(name.startswith(imported[1]) for name in names)


def torch_version_printed_by(code: str, packages: Sequence[Package]) -> str | None:
    """None for other code, and where the answer is not sure."""
    question = re.fullmatch(_QUESTION, "".join(code.split()).replace('"', "'"))
    torch = next((each for each in packages if each.name == "torch"), None)
    if not question or not torch or not torch.build or not torch.build.cuda or not torch.variant:
        return None
    cuda = dotted(torch.build.cuda[:2])
    answers = {
        "torch.__version__.split('+')[0]": torch.version,
        "torch.version.cuda": cuda,
        "torch.version.cuda.replace('.','')": cuda.replace(".", ""),
        "'cu'+torch.version.cuda.replace('.','')": torch.variant,
    }
    # Conda's builds of the older releases print no local part.
    if torch.release >= (2, 5):
        answers["torch.__version__"] = torch.full_version
    return answers.get(question[1])
