"""The host is one that the makers of a ready-made image built it for."""

from imagegen.model.findings import Finding
from imagegen.model.image import Image
from imagegen.model.package import BASE_IMAGE
from imagegen.model.targets import Target
from imagegen.model.versions import Version, dotted
from imagegen.rules.chain import Chain, Findings
from imagegen.rules.wording import toolkits_for


def is_supported(chain: Chain, image: Image) -> Findings:
    if chain.branch and chain.branch.number < image.min_driver:
        message = f"{image.ref} supports driver {image.min_driver} and later, and not {chain.host.driver}."
        remedy = f"Upgrade the driver to {image.min_driver} or later, or use an older release."
        yield Finding("driver-too-old", "error", message, remedy)
    old_cuda = _cuda_before_catalog(chain, image)
    for gpu, sm in chain.gpus:
        if sm < image.min_sm:
            message = f"{image.ref} supports sm_{image.min_sm} and up, and so not {gpu}."
            yield Finding("sm-not-built", "error", message, "Use an older release of the image.")
        if old_cuda and sm > max(chain.catalog.toolkits[min(chain.catalog.toolkits)].sms):
            message = f"The libraries of CUDA {dotted(old_cuda)} predate {gpu}, and may lack kernels for it."
            able = toolkits_for(Target(sm), chain.catalog) or "a newer CUDA"
            yield Finding("toolkit-too-old-for-gpu", "warning", message, f"Use an image of {able}.")


def _cuda_before_catalog(chain: Chain, image: Image) -> Version | None:
    """The rules for toolkits do not see such a one: only the image's own package tells of it."""
    package = chain.stack.package(image.framework.name) if image.framework else None
    if image.cuda or not package or not package.build or package.brought_by != BASE_IMAGE:
        return None
    cuda = package.build.cuda
    return cuda if cuda and cuda < min(chain.catalog.toolkits) else None
