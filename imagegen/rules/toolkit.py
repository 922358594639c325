"""nvcc accepts the targets and the host compiler."""

from imagegen.catalog.hardware import Toolkit
from imagegen.model.findings import Finding, Severity
from imagegen.model.host import Gpu
from imagegen.model.loading import route
from imagegen.model.steps import UnaimedBuild
from imagegen.model.targets import Target
from imagegen.rules.chain import Chain, Findings, either
from imagegen.rules.wording import nearest_target, toolkits_for


def is_known(chain: Chain) -> Findings:
    cuda, catalog = chain.stack.toolkit, chain.catalog
    if not cuda or cuda[:2] in catalog.toolkits:
        return
    newest = catalog.newest_toolkit
    if _is_beyond_catalog(chain):
        message = (
            f"{chain.toolkit_name} is newer than the catalog of {catalog.date}, "
            f"and was judged as {newest.name}."
        )
        remedy = "Upgrade imagegen, or add the release in a catalog file of your own."
        # Minor releases have only added targets; majors have dropped some.
        yield Finding(
            "catalog-behind", "info" if cuda[0] == newest.version[0] else "unknown", message, remedy
        )
    else:
        reason = "was never released as a toolkit" if chain.toolkit else "is older than the catalog"
        remedy = "Use a release that `imagegen catalog toolkits` lists."
        # What the catalog lacks of an old toolkit is what its compiler accepts.
        is_unused = not chain.toolkit and chain.software.users and not chain.stack.compiles
        severity: Severity = "info" if is_unused else "unknown"
        yield Finding("unknown-toolkit", severity, f"{chain.toolkit_name} {reason}.", remedy)


def compiles_targets(chain: Chain) -> Findings:
    if not chain.stack.toolkit:
        return
    for target in chain.stack.targets:
        yield from _cannot_compile(chain, target, f"sm_{target.name}", "error")


def knows_gpus(chain: Chain) -> Findings:
    """With no targets given: could this toolkit compile for these GPUs at all?"""
    stack = chain.stack
    if not stack.toolkit or stack.binaries or not (chain.software.has_nvcc or chain.software.uses_toolkit):
        return
    for gpu, sm in chain.gpus:
        is_dropped = _is_dropped(chain, Target(sm))
        if stack.targets and (not is_dropped or route(chain.built_targets, sm, chain.catalog.tegra_sms)):
            # The rules for the targets say all that there is to say.
            continue
        is_hopeless = is_dropped or "extensions" in stack.needs or not _has_another_way(chain, sm)
        severity: Severity = "error" if is_hopeless and chain.software.uses_toolkit else "warning"
        if severity == "error" and not is_dropped and _has_unread_code(chain):
            severity = "unknown"
        for finding in _cannot_compile(chain, Target(sm), str(gpu), severity):
            yield finding if is_dropped or _may_compile(chain) else _as_libraries(chain, finding, gpu, sm)


def _has_unread_code(chain: Chain) -> bool:
    """It may hold PTX for an older SM, which would run, or no kernels at all."""
    stack = chain.stack
    has_own_list = stack.compiles_only_programs and any(isinstance(gap, UnaimedBuild) for gap in stack.gaps)
    return has_own_list or any(gap.matters for gap in stack.gaps) or _only_runs_programs(chain)


def _may_compile(chain: Chain) -> bool:
    if _only_runs_programs(chain):
        return False
    return chain.software.has_nvcc or chain.stack.compiles or not chain.stack.packages


def _only_runs_programs(chain: Chain) -> bool:
    """A file puts something other than Python's packages on an image whose compiler is absent or unused."""
    stack = chain.stack
    builds_gpu_code = (chain.software.has_nvcc and not stack.only_serves) or stack.compiles or stack.projects
    return stack.image_origin is not None and not builds_gpu_code and not stack.packages


def _as_libraries(chain: Chain, finding: Finding, gpu: Gpu, sm: int) -> Finding:
    """Where packages only load the toolkit's libraries, the user has no targets to change."""
    message = f"The libraries of {chain.toolkit_name} predate {gpu}, and may lack kernels for it."
    able = toolkits_for(Target(sm), chain.catalog) or "a newer CUDA"
    return finding._replace(message=message, remedy=f"Use an image of {able}.")


def _has_another_way(chain: Chain, sm: int) -> bool:
    """Code for an older SM of the same major still runs, and a package may need no compiler."""
    if chain.stack.packages or sm not in chain.catalog.architectures:
        return True
    compiled = [Target(each) for each in _nearest(chain).sms]
    return route(compiled, sm, chain.catalog.tegra_sms) is not None


def accepts_gcc(chain: Chain) -> Findings:
    toolkit, gcc = chain.toolkit, chain.software.gcc
    if not chain.stack.toolkit or not gcc or gcc <= _nearest(chain).max_gcc:
        return
    ways = ["use an older gcc"]
    if toolkit:
        ways = [f"use gcc {toolkit.max_gcc} or older (nvcc -ccbin g++-{toolkit.max_gcc})"]
    accepting = [each for each in chain.catalog.toolkits.values() if each.max_gcc >= gcc]
    if accepting:
        ways.append(f"CUDA {accepting[0].name} or later")
    message = f"nvcc of {chain.toolkit_name} refuses gcc {gcc}: unsupported GNU version."
    severity: Severity = "unknown" if _is_beyond_catalog(chain) else "error"
    yield Finding("host-compiler-too-new", severity, message, either(ways))


def _nearest(chain: Chain) -> Toolkit:
    """A toolkit older than the catalog is judged by the oldest in it."""
    return chain.toolkit or next(iter(chain.catalog.toolkits.values()))


def _is_beyond_catalog(chain: Chain) -> bool:
    """Such a release may accept what the newest known one does not."""
    return (chain.stack.toolkit or ())[:2] > chain.catalog.newest_toolkit.version


def _is_dropped(chain: Chain, target: Target) -> bool:
    toolkit = chain.toolkit
    if not toolkit or toolkit.compiles(target):
        return False
    earlier = (each for each in chain.catalog.toolkits.values() if each.version < toolkit.version)
    return target.sm < min(toolkit.sms) or any(each.compiles(target) for each in earlier)


def _cannot_compile(chain: Chain, target: Target, what: str, severity: Severity) -> Findings:
    toolkit = _nearest(chain)
    may_have_it = not chain.toolkit and target.sm < min(toolkit.sms)
    if toolkit.compiles(target) or may_have_it:
        return
    able = toolkits_for(target, chain.catalog)
    if _is_dropped(chain, target):
        ways = [f"use {able or 'a newer GPU'}"]
        if chain.stack.targets:
            ways.append("drop that target")
        message = f"{chain.toolkit_name} no longer compiles for {what}."
        yield Finding("toolkit-dropped-gpu", severity, message, either(ways))
        return
    instead = nearest_target(toolkit.sms - chain.catalog.tegra_sms, target.sm)
    opening = f"Use {able}, or" if able else "No known toolkit has it:"
    if severity == "error" and _is_beyond_catalog(chain):
        severity = "unknown"
    message = f"{chain.toolkit_name} cannot compile for {what}."
    yield Finding(
        "toolkit-too-old-for-gpu", severity, message, f"{opening} compile for {instead}, which runs there."
    )
