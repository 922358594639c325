"""The one line of Python with which a build asks for torch's version, to name a page of wheels."""

import re
from collections.abc import Sequence

from imagegen.model.package import Package
from imagegen.model.versions import dotted

_QUESTION = r"importtorch;print\((.*)\);?"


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
