"""Each framework suits the toolkit, and can be told the targets."""

from imagegen.catalog.frameworks import Wheel
from imagegen.model.findings import Finding, Severity
from imagegen.model.package import Package
from imagegen.model.targets import Target, describe
from imagegen.model.versions import Version, dotted, in_range
from imagegen.rules.chain import Chain, Findings, either
from imagegen.rules.spelling import spell_for, with_preferred_suffixes
from imagegen.rules.wording import about, in_words, nearest_target

_MISMATCH = "framework-toolkit-mismatch"


def suits_toolkit(chain: Chain) -> Findings:
    for package, wheel in chain.software.wheels:
        if wheel.own_libraries:
            finding = _cannot_be_compiled_against(chain, package, wheel)
        else:
            # For a package that was not named as a framework, its measured libraries decide.
            finding = _lacks_libraries(chain, package, wheel) if package.framework else None
        if finding:
            yield about(package, finding)


def _cannot_be_compiled_against(chain: Chain, package: Package, wheel: Wheel) -> Finding | None:
    cuda = chain.stack.toolkit
    if not cuda or not wheel.cuda:
        return None
    if cuda[0] == wheel.cuda[0]:
        return _minors_differ(chain, package, wheel.cuda, cuda) if wheel.framework.extensions else None
    severity = _how_much_compiling_matters(chain, package, wheel)
    if not severity:
        return None
    message = (
        f"{in_words(package)} was built with CUDA {dotted(wheel.cuda)}, "
        f"so {chain.toolkit_name} cannot compile against it."
    )
    remedy = f"Use a CUDA {wheel.cuda[0]} toolkit, or a wheel built for CUDA {cuda[0]}."
    return Finding(_MISMATCH, severity, message, remedy)


def _how_much_compiling_matters(chain: Chain, package: Package, wheel: Wheel) -> Severity | None:
    stack, has_extensions = chain.stack, wheel.framework.extensions
    if has_extensions and (stack.may_compile_extensions or stack.projects):
        return "error"
    if package.framework:
        return "warning"
    if not has_extensions or not chain.software.has_nvcc:
        return None
    may_compile = stack.gaps or any(
        each.runs_nvcc(chain.software.variables) for each in chain.software.environments
    )
    return "warning" if may_compile else "info"


def _minors_differ(chain: Chain, package: Package, wheel_cuda: Version, cuda: Version) -> Finding | None:
    """An extension then mixes two minors, and only a driver as new as both runs whatever it builds."""
    newer = max(cuda[:2], wheel_cuda)
    driver = chain.driver_cuda
    if "extensions" not in chain.stack.needs or cuda[:2] == wheel_cuda or not driver or newer <= driver:
        return None
    message = (
        f"{in_words(package)} was built with CUDA {dotted(wheel_cuda)}, "
        f"the toolkit is {dotted(cuda[:2])}, and the driver supports {dotted(driver)}. "
        "An extension fails if it has only PTX or calls a newer API."
    )
    remedy = f"Use a toolkit and a wheel of one CUDA, no newer than {dotted(driver)}, or upgrade the driver."
    return Finding(_MISMATCH, "warning", message, remedy)


def _lacks_libraries(chain: Chain, package: Package, wheel: Wheel) -> Finding | None:
    cuda, wanted = chain.stack.toolkit, wheel.toolkits or ""
    remedy = f"Use a runtime or devel image of CUDA {wanted}{', with cuDNN 8' if wheel.cudnn else ''}."
    has_libraries = any(soname.startswith("libcublas.") for soname in chain.software.system_libraries)
    if chain.software.knows_system and not has_libraries:
        message = f"{package} brings no CUDA libraries, and the image does not have them."
        return Finding(_MISMATCH, "error", message, remedy)
    if cuda and not in_range(cuda[:2], wanted):
        lower_bound = wanted.split(",")[0]
        is_later_minor = cuda[:1] == (wheel.cuda or ())[:1] and in_range(cuda[:2], lower_bound)
        message = (
            f"{package} uses the toolkit's libraries, "
            f"and is made for CUDA {wanted}, not {chain.toolkit_name}."
        )
        return Finding(_MISMATCH, "warning" if is_later_minor else "error", message, remedy)
    # Where the catalog has measured its libraries, the rule for those speaks.
    is_measured = package.build is not None and bool(package.build.requires)
    if (
        wheel.cudnn
        and not is_measured
        and chain.software.knows_system
        and "libcudnn.so.8" not in chain.software.system_libraries
    ):
        message = f"{package} needs libcudnn.so.8, which the image does not have."
        return Finding("missing-library", "error", message, remedy)
    return None


def projects_take_targets(chain: Chain) -> Findings:
    targets = chain.stack.targets
    for project in chain.stack.projects:
        framework = chain.catalog.framework(project.name)
        if not framework.spelling:
            continue
        spelling = chain.catalog.section("spellings")[framework.spelling]
        spelled = spell_for(spelling, targets)
        if spelled.refused:
            message = f"{framework.title}'s {spelled.variable} cannot ask for {describe(spelled.refused)}."
            trap = spelling.get("trap", "")
            yield Finding("framework-unknown-arch", "error", f"{message} {trap}".strip(), spelled.advice)
        for target, preferred in zip(targets, with_preferred_suffixes(spelling, targets), strict=True):
            if not any(each.name == preferred.name for each in targets):
                message = f"{framework.title} leaves out its fastest kernels for plain sm_{target.sm}."
                yield Finding("known-issue", "warning", message, f"Build for {preferred.name}.")


def wheels_take_targets(chain: Chain) -> Findings:
    if not chain.stack.may_compile_extensions:
        return
    for package, wheel in chain.software.wheels:
        for target in chain.stack.targets:
            if not wheel.arch_values or _accepts(wheel, target):
                continue
            message = f"{package} rejects sm_{target.name} when it builds an extension: Unknown CUDA arch."
            yield about(
                package, Finding("framework-unknown-arch", "error", message, _ways_out(wheel, target))
            )


def _accepts(wheel: Wheel, target: Target) -> bool:
    return any(each.name == target.name for each in wheel.arch_values)


def _ways_out(wheel: Wheel, target: Target) -> str:
    ways = []
    accepting = [each for each in wheel.framework.wheels if _accepts(each, target)]
    if accepting:
        ways.append(f"use {wheel.framework.title} {accepting[-1].version}")
    plain_sms = [each.sm for each in wheel.arch_values if not each.suffix]
    ways.append(f"use the target {nearest_target(plain_sms, target.sm)}")
    return either(ways)


def known_issues(chain: Chain) -> Findings:
    for used in chain.conditions.frameworks:
        for issue in used.framework.issues:
            if chain.conditions.hold(issue.when, used):
                message = f"{issue.message} (Evidence: {issue.evidence}.)"
                finding = Finding(issue.code, issue.severity, message, issue.remedy)
                yield about(used.package, finding) if used.package else finding
