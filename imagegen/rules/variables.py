"""No environment variable keeps a program from the GPU, or from the host's driver."""

import re

from imagegen.model.findings import Finding
from imagegen.model.versions import Version, dotted
from imagegen.rules.chain import Chain, Findings

_DEVICES = "CUDA_VISIBLE_DEVICES"
_CAPABILITIES = "NVIDIA_DRIVER_CAPABILITIES"
_LIBRARY_PATH = "LD_LIBRARY_PATH"
# Text with another sign in it is filled in later, or was not known.
_PLAIN = r"""(?a)[\w,"' -]*"""
_NAMES_A_DEVICE = r" *([0-9]|GPU-|MIG-)"
_COMPAT = r"/usr/local/cuda[^/]*/compat/?"
_HOLDS_THE_HOSTS_DRIVER = r"(/usr)?/lib(64|/\w+-linux-gnu)/?"


def show_the_gpu(chain: Chain) -> Findings:
    """Only warnings, since `docker run -e` can set them again."""
    if not chain.stack.toolkit and not chain.software.users:
        return
    devices = _plain_value(chain, _DEVICES)
    if devices is not None and not re.match(_NAMES_A_DEVICE, devices):
        message = f"{_DEVICES}={devices!r} hides every GPU: no CUDA-capable device is detected."
        remedy = "To use all of them, leave it unset. Otherwise give numbers, such as 0,1, with no quotes."
        yield _at(chain, _DEVICES, Finding("known-issue", "warning", message, remedy))
    capabilities = _plain_value(chain, _CAPABILITIES)
    if capabilities and not re.search("compute|all", capabilities) and not chain.stack.cdi:
        message = f"With {_CAPABILITIES}={capabilities}, the container is not given the driver's libcuda."
        yield _at(chain, _CAPABILITIES, Finding("known-issue", "warning", message, "Add compute to it."))


def keep_the_hosts_driver(chain: Chain) -> Findings:
    """Left to itself, the container toolkit takes the compat library only where that is the newer."""
    image, host = chain.stack.image, chain.host
    if (
        not image
        or not image.cuda
        or image.compat != "always"
        or not host.cuda
        or host.cuda <= image.cuda[:2]
    ):
        return
    for folder in chain.software.variables.get(_LIBRARY_PATH, "").split(":"):
        if re.fullmatch(_HOLDS_THE_HOSTS_DRIVER, folder):
            return
        if re.fullmatch(_COMPAT, folder) and folder.split("/")[3] in _names_of_the_toolkit(image.cuda):
            message = (
                f"{_LIBRARY_PATH} has {folder}, whose libcuda for CUDA {dotted(image.cuda[:2])} "
                f"is older than driver {host.driver}, and fails on it with error 803."
            )
            remedy = f"Take {folder} off {_LIBRARY_PATH}. The container toolkit adds it where it helps."
            yield _at(chain, _LIBRARY_PATH, Finding("forward-compat-unsupported", "error", message, remedy))
            return


def _names_of_the_toolkit(cuda: Version) -> tuple[str, ...]:
    return "cuda", f"cuda-{cuda[0]}", f"cuda-{dotted(cuda[:2])}"


def _plain_value(chain: Chain, name: str) -> str | None:
    value = chain.software.variables.get(name)
    return value[:100] if value is not None and re.fullmatch(_PLAIN, value) else None


def _at(chain: Chain, name: str, finding: Finding) -> Finding:
    return finding.at(dict(chain.stack.variable_origins).get(name))
