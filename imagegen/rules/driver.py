"""The driver knows the GPU, and is new enough for the CUDA that runs."""

from imagegen.model.findings import Finding, Severity
from imagegen.model.package import Package
from imagegen.model.versions import Version, dotted, parse_version
from imagegen.rules.chain import Chain, Findings, either
from imagegen.rules.forward import CompatLibrary
from imagegen.rules.wording import about, in_words, other_build


def is_known(chain: Chain) -> Findings:
    host = chain.host
    if chain.driver_is_newer:
        message = (
            f"Driver {host.driver} is newer than the catalog of {chain.catalog.date}. "
            f"It runs at least CUDA {dotted(chain.catalog.branches[-1].cuda)}."
        )
        remedy = "Upgrade imagegen, or pass nvidia-smi's output with --host."
        yield Finding("catalog-behind", "info" if host.cuda else "unknown", message, remedy)
    elif host.driver and not chain.branch and host.system != "jetson":
        message = f"Driver {host.driver} is older than every CUDA release in the catalog."
        yield Finding("driver-too-old", "error", message, "Upgrade the driver.")
    elif chain.host_given and not host.cuda:
        message = "No driver is known, so its rules were skipped."
        yield Finding("not-checked", "info", message, "Add --driver VERSION.")


def drives_gpus(chain: Chain) -> Findings:
    if not chain.branch:
        return
    driver, branch = chain.host.driver, chain.branch.number
    for gpu, sm in chain.gpus:
        if sm < min(chain.catalog.architectures):
            message = f"{gpu} is older than any GPU that the catalog's drivers and toolkits support."
            yield Finding("driver-dropped-gpu", "error", message, "Use a newer GPU.")
        architecture = chain.catalog.architectures.get(sm)
        if not architecture:
            continue
        if architecture.last_branch and branch > architecture.last_branch:
            message = f"Driver {driver} no longer drives {gpu}, so CUDA will not see it."
            remedy = (
                f"Install a driver of branch {architecture.last_branch}, the last for {architecture.name}."
            )
            yield Finding("driver-dropped-gpu", "error", message, remedy)
        if architecture.first_branch and branch < architecture.first_branch:
            message = f"Driver {driver} is older than {gpu}, and cannot drive it."
            remedy = f"Upgrade the driver to {architecture.first_branch} or later."
            yield Finding("driver-too-old", "error", message, remedy)


def runs_packages(chain: Chain) -> Findings:
    for cuda, package in chain.software.most_demanding.items():
        what = f"{in_words(package)}, built with CUDA {dotted(cuda)},"
        if finding := _too_old(chain, what, cuda):
            severity = chain.software.softened(package, "error")
            if severity == "error" and _may_bring_a_newer_driver(chain, cuda):
                severity = "unknown"
                finding = finding._replace(message=f"{finding.message} The image may hold a compat library.")
            yield about(
                package, finding._replace(severity=severity, remedy=_older_build(chain, package, cuda))
            )
        elif finding := _minor_compatibility(chain, what, cuda):
            yield about(package, finding)


def _may_bring_a_newer_driver(chain: Chain, cuda: Version) -> bool:
    """An image of NVIDIA's that the catalog lacks may run by forward compatibility."""
    image = chain.stack.image
    if not image or image.existence != "unknown" or not image.ref.startswith("nvcr.io/"):
        return False
    compat = CompatLibrary(cuda, chain.host, chain.branch, chain.stack.cdi, chain.catalog)
    return chain.host.system == "linux" and compat.may_work


def runs_toolkit(chain: Chain) -> Findings:
    stack, cuda = chain.stack, chain.stack.toolkit
    if not cuda or (cuda[:2] in chain.software.most_demanding and not stack.compiles):
        return
    if finding := _too_old(chain, chain.toolkit_name, cuda):
        severity: Severity = "error" if chain.software.uses_toolkit else "warning"
        yield finding._replace(severity=severity)
    elif finding := _minor_compatibility(chain, chain.toolkit_name, cuda):
        has_cubins = stack.targets or stack.binaries or stack.packages
        yield finding if has_cubins or chain.can_compile_ptx(cuda) else _default_ptx_fails(chain, cuda)


def _older_build(chain: Chain, package: Package, cuda: Version) -> str:
    """Another toolkit does nothing for a package that brings its own CUDA."""
    ways = []
    if older := other_build(chain, package, lambda other: bool(other.cuda and other.cuda[0] < cuda[0])):
        ways.append(older)
    branch = chain.catalog.first_branch_for((cuda[0], 0))
    if branch and chain.can_upgrade_to(branch):
        is_same_branch = chain.branch is not None and branch.number <= chain.branch.number
        floor = chain.catalog.minor_floor(cuda[0], chain.host.system == "windows")
        ways.append(f"upgrade the driver to {floor if is_same_branch else branch.number} or later")
    return either(ways) if ways else chain.upgrade_or_lower(cuda)


def _too_old(chain: Chain, what: str, cuda: Version) -> Finding | None:
    supported = chain.driver_cuda
    if not supported or cuda[:2] <= supported:
        return None
    floor = chain.catalog.minor_floor(cuda[0], chain.host.system == "windows")
    # Minor-version compatibility began with CUDA 11, and is taken to go on past the catalog.
    has_minor_compatibility = floor is not None or cuda[0] > chain.catalog.newest_toolkit.version[0]
    if cuda[0] == supported[0] and has_minor_compatibility and _reaches(chain, floor):
        return None
    needs = f"needs driver {floor} or later" if floor else "needs a newer one"
    message = f"{_what_the_driver_supports(chain)}, and {what} {needs}."
    return Finding("driver-too-old", "error", message, chain.upgrade_or_lower(cuda))


def _what_the_driver_supports(chain: Chain) -> str:
    """With a compat library, that is more than nvidia-smi shows on the host."""
    sentence = f"Driver {chain.host.driver} supports CUDA {dotted(chain.driver_cuda or ())}"
    return sentence if chain.driver_cuda == chain.host.cuda else f"{sentence} with the image's compat library"


def _reaches(chain: Chain, floor: str | None) -> bool:
    driver = chain.host.driver_version
    uses_own_driver = chain.driver_cuda == chain.host.cuda and chain.host.system != "jetson"
    if not floor or not driver or not uses_own_driver:
        return True
    # A bare branch number is taken as a current release of that branch.
    return driver >= parse_version(floor)[: len(driver)]


def _minor_compatibility(chain: Chain, what: str, cuda: Version) -> Finding | None:
    supported, image = chain.driver_cuda, chain.stack.image
    if not supported or cuda[:2] <= supported:
        return None
    if chain.compat and not chain.compat.may_be_passed_over and image and image.compat == "always":
        # The compat library is loaded instead, and has its own finding.
        return None
    message = f"{_what_the_driver_supports(chain)}; {what} runs on it by minor-version compatibility."
    remedy = "Nothing to do, unless the program ships only PTX or calls an API newer than the driver."
    return Finding("minor-version-compatibility", "info", message, remedy)


def _default_ptx_fails(chain: Chain, cuda: Version) -> Finding:
    message = (
        f"{_what_the_driver_supports(chain)}. It runs cubins from "
        f"{chain.toolkit_name}, but not its PTX (error 222), which nvcc's defaults rely on."
    )
    remedy = f"Compile a cubin for each GPU (check it with --sm). {chain.upgrade_or_lower(cuda)}"
    return Finding("ptx-too-new", "warning", message, remedy)


def has_linked_functions(chain: Chain) -> Findings:
    """Minor-version compatibility does not help a library that links a newer driver's functions."""
    supported = chain.driver_cuda
    for package, build in chain.software.users:
        needed = build.driver_api
        if not supported or not needed or needed[0] != supported[0] or needed <= supported:
            continue
        message = (
            f"{in_words(package)} links functions that came with CUDA {dotted(needed)}, "
            f"which driver {chain.host.driver} lacks: undefined symbol on import."
        )
        branch = chain.catalog.first_branch_for(needed)
        ways = [f"upgrade the driver to {branch.number} or later" if branch else "upgrade the driver"]
        if other := other_build(chain, package, lambda other: (other.driver_api or ()) <= supported):
            ways.append(other)
        yield about(package, Finding("driver-too-old", "error", message, either(ways)))
