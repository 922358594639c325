"""The GPU has the features that the program calls."""

from typing import NamedTuple

from imagegen.catalog.frameworks import Framework
from imagegen.model.findings import Finding, Severity
from imagegen.model.host import Gpu
from imagegen.model.package import Package
from imagegen.model.targets import Target
from imagegen.model.versions import Version, dotted, parse_version
from imagegen.rules.chain import Chain, Findings
from imagegen.rules.wording import about, in_words, toolkits_for


class NoPools(NamedTuple):
    reason: str
    way_out: str


def is_known(chain: Chain) -> Findings:
    host, architectures = chain.host, chain.catalog.architectures
    if chain.host_given and not host.gpus:
        message = "No GPU is known, so its rules were skipped."
        yield Finding("not-checked", "info", message, "Add --gpu NAME_OR_SM.")
    for gpu in host.distinct_gpus:
        if gpu.sm is None:
            message = f"The name '{gpu.name}' does not settle the GPU's SM."
            remedy = "Add --gpu NAME_OR_SM, or paste `nvidia-smi -L`, which prints whole names."
            yield Finding("unknown-gpu", "unknown", message, remedy)
        elif gpu.sm not in architectures and gpu.sm > min(architectures):
            message = (
                f"{gpu} is not in the catalog of {chain.catalog.date}, "
                "and was judged by NVIDIA's general rules."
            )
            remedy = "Upgrade imagegen, or add it in a catalog file of your own."
            yield Finding("catalog-behind", "info", message, remedy)


def run_time_compiler(chain: Chain) -> Findings:
    """NVRTC is asked for the GPU's own SM, even where an older cubin serves the prebuilt kernels."""
    is_needed = chain.conditions.need("jit")
    bring_nvrtc = [(package, wheel) for package, wheel in chain.software.wheels if wheel.own_libraries]
    for package, wheel in bring_nvrtc:
        if is_needed or wheel.framework.uses_jit:
            yield from _nvrtc_knows_gpus(chain, wheel.cuda, package)
    cuda = chain.stack.toolkit
    if not is_needed or bring_nvrtc or not cuda:
        return
    yield from _nvrtc_knows_gpus(chain, cuda, None)
    if not chain.software.wheels and not chain.can_compile_ptx(cuda):
        message = f"Driver {chain.host.driver} cannot load PTX from NVRTC {dotted(cuda[:2])} (error 222)."
        yield Finding(
            "ptx-too-new", "warning", message, f"Have NVRTC emit a cubin. {chain.upgrade_or_lower(cuda)}"
        )


def _nvrtc_knows_gpus(chain: Chain, cuda: Version | None, package: Package | None) -> Findings:
    nvrtc = chain.catalog.toolkits.get(cuda[:2]) if cuda else None
    if not nvrtc:
        return
    severity: Severity = "error" if chain.conditions.need("jit") else "warning"
    for gpu, sm in chain.intended_gpus:
        if sm in nvrtc.sms or sm < min(nvrtc.sms):
            continue
        able = toolkits_for(Target(sm), chain.catalog) or "a newer CUDA"
        fails = (
            f"does not know {gpu}, "
            "so kernels compiled at run time fail: invalid value for --gpu-architecture."
        )
        if package:
            message = f"NVRTC {nvrtc.name} in {in_words(package)} {fails}"
            remedy = f"Use a wheel built with {able}."
            yield about(package, Finding("toolkit-too-old-for-gpu", severity, message, remedy))
        else:
            yield Finding("toolkit-too-old-for-gpu", severity, f"NVRTC {nvrtc.name} {fails}", f"Use {able}.")


def memory_pools(chain: Chain) -> Findings:
    is_needed = chain.conditions.need("memory-pools")
    caller = chain.conditions.needed_by("memory-pools")
    for gpu, sm in chain.gpus:
        if lack := _lacks_pools(chain, gpu, sm):
            called_by = f", which {caller.title} calls at start-up," if caller else ""
            message = (
                f"{gpu} has no memory pools {lack.reason}: "
                f"cudaMallocAsync{called_by} fails with 'operation not supported'."
            )
            remedy = f"No driver or image upgrade cures this. {_avoid_pools(caller)}, or {lack.way_out}."
            yield Finding("memory-pools-unsupported", "error" if is_needed else "info", message, remedy)
    if not is_needed:
        return
    since = chain.catalog.section("general")["memory_pools_since"]
    for part, cuda in (("driver", chain.driver_cuda), ("toolkit", chain.stack.toolkit)):
        if cuda and cuda < parse_version(since):
            message = f"The {part} is of CUDA {dotted(cuda[:2])}, and memory pools came with {since}."
            remedy = f"{_avoid_pools(caller)}, or use a {part} of CUDA {since} or later."
            yield Finding("memory-pools-unsupported", "error", message, remedy)


def _avoid_pools(caller: Framework | None) -> str:
    for workaround in caller.workarounds if caller else ():
        if workaround.provides == "memory-pools":
            flags = " ".join(f"{name}={value}" for name, value in workaround.env.items())
            return f"Build with {flags} (inferred from its source, not run)"
    return "Have the program call cudaMalloc instead"


def _lacks_pools(chain: Chain, gpu: Gpu, sm: int) -> NoPools | None:
    architecture = chain.catalog.architectures.get(sm)
    if architecture and not architecture.memory_pools:
        return NoPools(f"on {architecture.name}", "use a Pascal or newer GPU")
    if gpu.kind == "vgpu":
        way_out = "have the hypervisor enable unified memory or pass the GPU through"
        return NoPools("as a vGPU without unified memory", way_out)
    if gpu.tcc:
        return NoPools("in TCC mode", "switch it to WDDM")
    if gpu.memory_pools is False:
        return NoPools("by its own report", "use another GPU")
    return None


def mig(chain: Chain) -> Findings:
    for gpu, _ in chain.gpus:
        if gpu.mig_instances == 0:
            message = (
                f"MIG is on for {gpu} with no instance, so CUDA is expected to see no device (unverified)."
            )
            yield Finding(
                "mig", "warning", message, "Create an instance with `nvidia-smi mig -cgi PROFILE -C`."
            )
        elif gpu.mig_instances:
            message = f"{gpu} is split by MIG. Each instance has its SM, and a process sees one instance."
            yield Finding("mig", "info", message, "Give each container one instance, by its MIG UUID.")


def meets_demands(chain: Chain) -> Findings:
    """Only a warning, since the line may never run."""
    for demand in chain.stack.gpu_demands:
        for gpu, sm in chain.gpus:
            if sm < demand.sm:
                message = f"{demand.what}, which needs sm_{demand.sm} or later, and so stops on {gpu}."
                yield Finding("gpu-lacks-feature", "warning", message, demand.remedy).at(demand.origin)
