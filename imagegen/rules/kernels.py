"""The user's targets and each package's reach every GPU."""

from imagegen.catalog.frameworks import cuda_of_variant
from imagegen.catalog.notes import notes_on
from imagegen.model.build import Build
from imagegen.model.findings import Finding, Severity
from imagegen.model.host import Gpu
from imagegen.model.loading import route
from imagegen.model.package import Package
from imagegen.model.targets import Target, describe
from imagegen.model.versions import Version, dotted
from imagegen.rules.chain import Chain, Findings, either
from imagegen.rules.packages.issues import is_explained
from imagegen.rules.wording import about, in_words, other_build, toolkits_for

# Nearly every program calls these two. Of NVIDIA's other libraries, most go unused.
_MAIN_LIBRARIES = ("nvidia-cudnn-cu", "nvidia-cublas")
# These come with the cuBLAS and cuDNN of their own day.
_FRAMEWORKS = ("torch", "tensorflow")
_WITH_TORCH = ("torchvision", "torchaudio")
_KEEP_CACHE = "Nothing to do, but keep ~/.nv/ComputeCache between runs for a faster start."


def own_code_runs(chain: Chain) -> Findings:
    targets, cuda = chain.built_targets, chain.stack.toolkit
    if not targets:
        return
    for gpu, sm in chain.gpus:
        way = route(targets, sm, chain.catalog.tegra_sms)
        if not way:
            message = f"Code built for {describe(targets)} has no kernel image for {gpu}."
            yield Finding("sm-not-built", "error", message, _add_target(chain, sm))
        elif way == "ptx" and cuda and not chain.can_compile_ptx(cuda):
            yield _own_ptx_too_new(chain, gpu, sm, cuda)
        elif way == "ptx":
            message = f"{gpu} runs this code through PTX, which the driver compiles on first use."
            if not cuda:
                message += " That takes a driver as new as the toolkit: add --cuda to check it."
            remedy = (
                _KEEP_CACHE if _builds_only_ptx(chain) else f"For a faster start: {_add_target(chain, sm)}"
            )
            yield Finding("runs-through-ptx", "info", message, remedy)


def _builds_only_ptx(chain: Chain) -> bool:
    return bool(chain.stack.projects) and not any(target.cubin for target in chain.built_targets)


def _own_ptx_too_new(chain: Chain, gpu: Gpu, sm: int, cuda: Version) -> Finding:
    targets = chain.built_targets
    message = (
        f"{gpu} has no cubin among {describe(targets)}, "
        f"and driver {chain.host.driver} cannot compile PTX from {chain.toolkit_name} (error 222)."
    )
    remedy = chain.upgrade_or_lower(cuda)
    if not _builds_only_ptx(chain):
        remedy = f"{_add_target(chain, sm)} Otherwise: {remedy}"
    return Finding("ptx-too-new", "error", message, remedy)


def _add_target(chain: Chain, sm: int) -> str:
    if not chain.toolkit or sm in chain.toolkit.sms:
        return f"Add {sm} to the targets."
    able = toolkits_for(Target(sm), chain.catalog)
    return f"Add {sm} to the targets, with {able}." if able else "Add +PTX to the newest target."


def packages_run(chain: Chain) -> Findings:
    for gpu, sm in chain.intended_gpus:
        lacking = []
        for package, build in chain.software.users:
            if finding := _lack_of_code(chain, package, build, gpu, sm):
                lacking.append((package, finding))
        without_code = {package.name for package, finding in lacking if finding.code == "sm-not-built"}
        for package, finding in lacking:
            # Another release of one package brings other builds of those that go with it.
            goes_with = "torch" if package.name in _WITH_TORCH else package.brought_by
            if package.name == "torch" or goes_with not in without_code:
                yield finding
        if not without_code:
            yield from _libraries_run(chain, gpu, sm)
        for package, wheel in chain.software.wheels:
            if sm < wheel.min_sm:
                message = f"{in_words(package)} supports sm_{wheel.min_sm} and up, and so not {gpu}."
                yield about(package, Finding("sm-not-built", "error", message, "Use a newer GPU."))


def _libraries_run(chain: Chain, gpu: Gpu, sm: int) -> Findings:
    for package in chain.stack.packages:
        build = package.build
        if not build or not build.targets or not package.is_nvidia_library:
            continue
        if chain.software.users:
            has_user = build.cuda is not None and build.cuda[0] in _majors_that_load(chain, package)
            is_loaded = has_user and package.name.startswith(_MAIN_LIBRARIES)
        else:
            is_loaded = not package.brought_by
        finding = _lack_of_code(chain, package, build, gpu, sm) if is_loaded else None
        if finding and finding.severity != "info":
            yield finding


def _majors_that_load(chain: Chain, library: Package) -> set[int]:
    """CuPy calls cuDNN only through a module of its own that few programs import."""
    majors = set()
    for package, build in chain.software.users:
        is_left_alone = "cudnn" in library.name and package.name.startswith("cupy")
        if build.cuda and not is_left_alone:
            majors.add(build.cuda[0])
    return majors


def _lack_of_code(chain: Chain, package: Package, build: Build, gpu: Gpu, sm: int) -> Finding | None:
    if not build.targets:
        return None
    way = route(build.targets, sm, chain.catalog.tegra_sms)
    if way == "cubin" or is_explained(chain, package, sm):
        return None
    user = notes_on(package.name, chain.catalog).traits.optional_for
    if not way and user and chain.stack.package(user):
        return None
    name = in_words(package)
    severity: Severity = "error"
    if not way:
        code, message = (
            "sm-not-built",
            f"{name} has no kernel image for {gpu}: it holds {describe(build.targets)}.",
        )
    elif not chain.can_compile_ptx(build.cuda, build.ptx_isa):
        code = "ptx-too-new"
        written_by = f"from CUDA {dotted(build.cuda)}, " if build.cuda else ""
        message = f"{name} has only PTX for {gpu}, {written_by}which this driver cannot compile."
    elif package.framework or package.name in _FRAMEWORKS:
        code, severity = "runs-through-ptx", "warning"
        message = (
            f"{name} has only PTX for {gpu}: its first start is slow, and its libraries may lack kernels."
        )
    else:
        message = f"{name} runs on {gpu} through PTX, which the driver compiles on first use."
        return about(package, Finding("runs-through-ptx", "info", message, _KEEP_CACHE))
    remedy = _build_with_cubin(chain, package, sm)
    return about(package, Finding(code, chain.software.softened(package, severity), message, remedy))


def _build_with_cubin(chain: Chain, package: Package, sm: int) -> str:
    def has_cubin(other: Build) -> bool:
        return route(other.targets or (), sm, chain.catalog.tegra_sms) == "cubin"

    if other := other_build(chain, package, has_cubin):
        return either([f"{other}, which has kernels for sm_{sm}"])
    if other := other_build(chain, package._replace(python=None), has_cubin):
        return f"Change to another Python, and {other}, which has kernels for sm_{sm}."
    able = toolkits_for(Target(sm), chain.catalog)
    if package.is_archive:
        return f"Download a newer {package.name}, built with {able or 'another CUDA'}."
    if package.is_nvidia_library:
        return f"Use NVIDIA's wheel of this library for {able or 'another CUDA'}."
    return f"No {package.name} in the catalog has a cubin for sm_{sm} on this driver: build it from source."


def unlisted_packages_run(chain: Chain) -> Findings:
    """An unknown build holds no more than its toolkit compiles, and releases carry no PTX."""
    toolkits = chain.catalog.toolkits
    for package in chain.stack.packages:
        if package.build and package.build.targets is not None:
            continue
        cuda = cuda_of_variant(package.variant)
        if not cuda or cuda > max(toolkits):
            continue
        toolkit = chain.catalog.toolkit_up_to(cuda) or toolkits[min(toolkits)]
        for gpu, sm in chain.intended_gpus:
            if sm < min(toolkit.sms) or route(map(Target, toolkit.sms), sm, chain.catalog.tegra_sms):
                continue
            message = f"{in_words(package)} was built with CUDA {dotted(cuda)}, which has no cubin for {gpu}."
            able = toolkits_for(Target(sm), chain.catalog) or "a newer CUDA"
            yield about(package, Finding("sm-not-built", "error", message, f"Use a build for {able}."))
