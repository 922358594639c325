"""torch accepts the settings of its allocator. It reads them on its first use of the GPU, or before."""

import re

from imagegen.model.findings import Finding
from imagegen.model.package import Package
from imagegen.rules.chain import Chain, Findings

_VARIABLE = "PYTORCH_CUDA_ALLOC_CONF"
# Text with another sign in it is filled in later, was not known, or is a list of sizes.
_PLAIN = r"""(?a)[\w,:=;."' -]{1,200}"""
_EXPANDABLE_SINCE = (2, 1)


def accepts_its_settings(chain: Chain) -> Findings:
    """Only a warning, since `docker run -e` can set them again."""
    value = chain.software.variables.get(_VARIABLE, "")
    torch = chain.stack.package("torch")
    if not torch or not re.fullmatch(_PLAIN, value):
        return
    for setting in filter(None, value.replace(" ", "").split(",")):
        if remedy := _remedy_for(setting, torch):
            message = f"{torch} stops at {setting!r} in {_VARIABLE}."
            origin = dict(chain.stack.variable_origins).get(_VARIABLE)
            yield Finding("known-issue", "warning", message, remedy).at(origin)
            return


def _remedy_for(setting: str, torch: Package) -> str | None:
    name, _, value = setting.partition(":")
    if not re.fullmatch(r"\w+:[\w.]+", setting):
        return "Write NAME:VALUE, with commas between several and no quotes."
    if name != "expandable_segments":
        return None
    if torch.version and torch.release < _EXPANDABLE_SINCE:
        return "Take that out, or use torch 2.1 or later."
    return None if value in ("True", "False") else "Write True or False, with its capital."
