"""The image exists, and its container starts."""

from typing import NamedTuple

from imagegen.model.findings import Finding, Severity
from imagegen.model.host import Gpu
from imagegen.model.image import Existence, Image
from imagegen.model.versions import dotted
from imagegen.rules.chain import Chain, Findings
from imagegen.rules.forward import CompatLibrary
from imagegen.rules.start_requirement import Malformed, admits


class Doubt(NamedTuple):
    code: str
    severity: Severity
    message: str
    remedy: str


_LISTED_TAG = "Use a tag that `imagegen catalog images` lists."
_CONFIRM = "Confirm it with `docker manifest inspect`."
_PULL = "Pull it and check again, or add --remote: an image is judged by its own config."
_READ = "Add --remote --scan to read the image itself."
_DOUBTS: dict[Existence, Doubt] = {
    "deleted": Doubt("image-not-found", "error", "NVIDIA has deleted {ref}.", _LISTED_TAG),
    "absent": Doubt("image-not-found", "error", "There is no {ref} for {platform}.", _LISTED_TAG),
    "not-in-registry": Doubt(
        "image-not-found", "error", "The registry has no {ref} for {platform}.", "Check its name and its tag."
    ),
    "unknown": Doubt("unknown-image", "unknown", "The catalog of {date} does not have {ref}.", _PULL),
    "opaque": Doubt(
        "unknown-image",
        "unknown",
        "The config of {ref} says nothing of CUDA.",
        "Add --scan to judge its binaries, or say what it holds with --framework or --cuda.",
    ),
    "probable": Doubt(
        "unverified", "warning", "{ref} has not been seen, though other tags of its release have.", _CONFIRM
    ),
    "unverified": Doubt(
        "unverified", "info", "That {ref} is published for {platform} is unverified.", _CONFIRM
    ),
    "second-hand": Doubt(
        "second-hand", "info", "{ref} is known from other projects' files, not from a tag list.", _CONFIRM
    ),
    "from-recipe": Doubt(
        "second-hand", "info", "{ref} is known from its tag and its makers' recipes, and was not read.", _READ
    ),
}
_ANY_GPU = Gpu("a GPU of unknown brand")
_FOR_JETSON = ("l4t", "-igpu", "dustynv/", "jetson", "jetpack")
# Thor is the first Jetson that runs the same software as arm64 servers, from this CUDA on.
_THOR_SM = 110
_THOR_CUDA = (13, 0)


def exists(chain: Chain) -> Findings:
    stack, image = chain.stack, chain.stack.image
    if not image:
        return
    is_described = image.existence == "opaque" and bool(stack.packages or stack.cuda or stack.binaries)
    if image.existence != "known" and not is_described:
        doubt = _DOUBTS[image.existence]
        message = doubt.message.format(ref=image.ref, platform=stack.platform, date=chain.catalog.date)
        yield Finding(doubt.code, doubt.severity, message, image.remedy or doubt.remedy)
    if image.same_as:
        judged_as = "it was last seen" if image.same_as == image.ref else image.same_as
        message = f"{image.ref} can change at any time. It was judged as {judged_as}."
        yield Finding("second-hand", "info", message, "Name a release in the tag, or add --remote.")
    if image.doubt:
        yield Finding("unverified", "info", f"In {image.ref}, {image.doubt} is unverified.", _READ)
    if "cuda" in image.unverified:
        yield Finding("unverified", "info", f"The CUDA version of {image.ref} is unverified.", _PULL)


def can_build_extensions(chain: Chain) -> Findings:
    image = chain.stack.image
    if (
        image
        and image.existence != "unknown"
        and "extensions" in chain.stack.needs
        and not chain.software.has_nvcc
    ):
        message = f"{image.ref} has no nvcc to build extensions."
        yield Finding("no-compiler", "error", message, "Use its devel flavor.")


def suits_platform(chain: Chain) -> Findings:
    image = chain.stack.image
    if not image or chain.host.system != "jetson" or any(word in image.ref for word in _FOR_JETSON):
        return
    is_thor = any(sm >= _THOR_SM for _, sm in chain.gpus)
    if not is_thor:
        message = (
            "This is a Jetson. nvidia/cuda and the framework images are built for desktop and server GPUs."
        )
        remedy = (
            "Use nvcr.io/nvidia/l4t-jetpack at the release in /etc/nv_tegra_release, "
            "an NGC `-igpu` tag, or the jetson-containers project."
        )
        yield Finding("unsupported-platform", "error", message, remedy)
    elif image.cuda and image.cuda < _THOR_CUDA:
        message = f"Jetson Thor runs the images of arm64 servers only from CUDA {dotted(_THOR_CUDA)}."
        yield Finding("unsupported-platform", "error", message, f"Use an image of CUDA {dotted(_THOR_CUDA)}.")
    else:
        message = "Jetson Thor runs the wheels of arm64 servers. That it runs their images too is unverified."
        yield Finding("unverified", "info", message, "Prove it on the device with `imagegen test`.")


def admits_host(chain: Chain) -> Findings:
    image, host = chain.stack.image, chain.host
    if image and image.existence == "from-recipe":
        from imagegen.rules.image_support import is_supported

        yield from is_supported(chain, image)
    if not image or not host.cuda or host.system == "jetson":
        return
    for requirement in image.requirements:
        try:
            outcomes = {gpu: admits(requirement, host, gpu, chain.catalog) for gpu in _gpus_of(chain)}
        except Malformed as term:
            if not chain.stack.cdi:
                message = (
                    f"The container toolkit cannot read '{term}' in the image's NVIDIA_REQUIRE_* variables."
                )
                yield Finding(
                    "container-requirement", "error", message, "Use only cuda, driver, arch and brand."
                )
            continue
        if not all(outcomes.values()):
            refused = [gpu for gpu, outcome in outcomes.items() if outcome is False]
            yield _unmet_requirement(chain, image, requirement.split()[0], refused)


def _unmet_requirement(chain: Chain, image: Image, condition: str, refused: list[Gpu]) -> Finding:
    driver = f"driver {chain.host.driver} (CUDA {dotted(chain.host.cuda or ())})"
    remedy = chain.upgrade_or_lower(image.cuda) if image.cuda else "Use an image that asks less of the host."
    if chain.stack.cdi:
        message = f"The image asks for {condition}, which {driver} may not meet, but CDI checks nothing."
        return Finding("container-requirement", "info", message, "Do not take a started container as proof.")
    if "requirement" in image.unverified and chain.compat and chain.compat.may_work:
        message = (
            f"The image asks for {condition}. Whether it makes an exception for {driver} is not on record."
        )
        return Finding("unverified", "unknown", message, remedy)
    if refused:
        whom = "" if refused[0] is _ANY_GPU else f" with {refused[0].name}"
        message = f"The container will not start on {driver}{whom}: unsatisfied condition: {condition}."
        return Finding("container-requirement", "error", message, remedy)
    message = f"The image asks for {condition}, and admits {driver} only for some GPU brands."
    return Finding(
        "container-requirement", "warning", message, "Run `imagegen check` on the host, or name the GPU."
    )


def compat_library_works(chain: Chain) -> Findings:
    if chain.compat and chain.stack.image:
        yield _forward_compatibility(chain, chain.compat, chain.stack.image)


def _forward_compatibility(chain: Chain, compat: CompatLibrary, image: Image) -> Finding:
    driver = chain.host.driver
    outcomes = {gpu: compat.accepts(gpu) for gpu in _gpus_of(chain)}
    refusing = [gpu for gpu, outcome in outcomes.items() if outcome is False]
    library = f"The image's CUDA {dotted(compat.cuda)} compat library"
    remedy = chain.upgrade_or_lower(compat.cuda)
    fallback = _fallback(chain, compat, image)
    severity: Severity = "warning" if fallback else "error"
    if refusing:
        message = f"{library} replaces the host's libcuda, and refuses {refusing[0].name} with error 804."
        return Finding("forward-compat-unsupported", severity, message + fallback, remedy)
    if compat.fits_driver is False:
        message = f"{library} does not support driver {driver}, and fails with error 803."
        return Finding("forward-compat-unsupported", severity, message + fallback, remedy)
    if compat.fits_driver is None:
        message = f"{library} may not support driver {driver}: its list of branches is not on record."
        return Finding("unverified", "warning" if fallback else "unknown", message, remedy)
    if None in outcomes.values():
        message = f"{library} runs on data-center and workstation GPUs, but fails on GeForce with error 804."
        return Finding("forward-compat-unsupported", "warning", message, "Name the GPU with --gpu.")
    message = f"{library} lets it run on driver {driver}, by forward compatibility."
    return Finding(
        "forward-compatibility", "info", message, "Nothing to do on this host; GeForce cannot do this."
    )


def _fallback(chain: Chain, compat: CompatLibrary, image: Image) -> str:
    """A sentence on how the host's own driver gets to run the image after all, or nothing."""
    if not chain.host.cuda or compat.cuda[0] != chain.host.cuda[0]:
        return ""
    if image.compat == "probed":
        return " The image then falls back on the host's driver."
    if compat.may_be_passed_over:
        return " From 1.20 the container toolkit sees that it does not fit, and leaves the host's in place."
    return ""


def _gpus_of(chain: Chain) -> tuple[Gpu, ...]:
    return chain.host.distinct_gpus or (_ANY_GPU,)
