"""Everything in the stack was read, is known to the catalog, and can be installed."""

from collections.abc import Iterator

from imagegen.catalog.notes import notes_on
from imagegen.model.build import Build
from imagegen.model.findings import Finding
from imagegen.model.package import Package
from imagegen.model.pin import Pin
from imagegen.model.steps import FailingStep, RiskyStep
from imagegen.model.versions import dotted
from imagegen.rules.chain import Chain, Findings, either
from imagegen.rules.wording import about, in_words, other_build

_CONFIRM = "Confirm it with `imagegen inspect`."
_UNVERIFIED = {
    "published": "That {package} is published is unverified.",
    "targets": "The SM list of {package} is unverified.",
    "arm64": "The arm64 build of {package} is unverified, and was judged by the x86-64 one.",
}


def was_read(chain: Chain) -> Findings:
    for gap in chain.stack.gaps:
        finding = Finding("not-read", "unknown" if gap.matters else "info", gap.what, gap.remedy)
        if isinstance(gap, FailingStep):
            finding = finding._replace(code="known-issue", severity="error")
        elif isinstance(gap, RiskyStep):
            finding = finding._replace(code="known-issue", severity="warning")
        yield finding.at(gap.origin)


def is_known(chain: Chain) -> Findings:
    for package in chain.stack.packages:
        if package.build and package.build.source_only and package.build.targets is None:
            findings = _compiled_on_install(chain, package)
        elif package.build:
            findings = _doubts(package, package.build)
        elif package.framework:
            findings = _unknown_release(chain, package, package.framework)
        else:
            findings = _unknown_package(chain, package)
        for finding in findings:
            yield about(package, finding)


def _unknown_release(chain: Chain, package: Package, pin: Pin) -> Findings:
    framework = chain.catalog.framework(pin.name)
    siblings = framework.matching(Pin(pin.name, pin.version or None))
    variants = ", ".join(dict.fromkeys(f"+{each.variant}" for each in siblings))
    known = f"It has {variants}." if siblings else "`imagegen catalog frameworks` lists the known releases."
    message = f"The catalog of {chain.catalog.date} does not have {framework.title} {package.full_version}."
    yield Finding(
        "unknown-release", "unknown", message, f"{known} `imagegen inspect` can judge the wheel itself."
    )


def _unknown_package(chain: Chain, package: Package) -> Findings:
    message = f"The catalog of {chain.catalog.date} does not have {in_words(package)}."
    if package.extras:
        message += f" What [{','.join(sorted(package.extras))}] brings was not read."
    remedy = "Add --resolve to measure it from its index."
    builds = chain.catalog.packages.builds(package.name, chain.stack.platform)
    variants = [f"+{each.variant}" for each in builds if each.version == package.version and each.variant]
    if variants:
        remedy = f"That release comes as {', '.join(variants)}. Use one of those, or add --resolve."
    # The package that pins one of NVIDIA's libraries was built and tested with it.
    is_vouched_for = package.is_nvidia_library and bool(package.brought_by or chain.software.users)
    is_harmless = is_vouched_for or _cannot_decide_gpu_code(chain, package)
    yield Finding("unknown-package", "info" if is_harmless else "unknown", message, remedy)


def _cannot_decide_gpu_code(chain: Chain, package: Package) -> bool:
    """No known release holds GPU code, nor does anything that it might bring and that is not there yet."""
    seen = {each.name for each in chain.stack.packages}
    # The list grows as it is gone through.
    names = [package.name]
    for name in names:
        builds = chain.catalog.packages.builds(name, chain.stack.platform)
        # An issue with torch is judged by the two versions, which are known.
        has_issues = not all(each.when.is_about_torch_alone for each in notes_on(name, chain.catalog).issues)
        if not builds or name.startswith("nvidia-") or has_issues:
            return False
        if any(build.cuda or build.targets != () or build.cpu_only for build in builds):
            return False
        absent = {each.requirement.name for each in builds[-1].dependencies if not each.extra} - seen
        seen |= absent
        names += sorted(absent)
    return True


def _compiled_on_install(chain: Chain, package: Package) -> Findings:
    """With targets given, their own rules judge it."""
    message = f"{in_words(package)} comes only as source, so the GPUs that it runs on depend on its build."
    remedy = "Give the build's targets with --sm, or check the installed environment."
    steps = (gap for gap in chain.stack.gaps if isinstance(gap, (FailingStep, RiskyStep)))
    if not any(step.origin == package.origin for step in steps):
        yield Finding("unverified", "info" if chain.stack.targets else "warning", message, remedy)


def _doubts(package: Package, build: Build) -> Findings:
    if package.is_nvidia_library:
        return
    for fact, words in _UNVERIFIED.items():
        if fact in build.unverified:
            yield Finding("unverified", "info", words.format(package=package), _CONFIRM)
    if "assumed" in build.unverified:
        message = (
            f"The SM list of the image's {package} is not on record. "
            "It was inferred from its toolkit and its neighbours."
        )
        yield Finding(
            "second-hand", "info", message, "Pull the image and check again: its config has the list."
        )
    if build.targets is None:
        message = f"The catalog does not know which GPUs {in_words(package)} holds code for."
        yield Finding("unknown-package", "unknown", message, "Add --resolve to measure it from its index.")


def can_be_installed(chain: Chain) -> Findings:
    findings = list(_lacks_wheel(chain))
    refused = {package.name for package, _ in findings}
    # Another release of a package brings others of what it depends on.
    yield from (finding for package, finding in findings if package.brought_by not in refused)


def _lacks_wheel(chain: Chain) -> Iterator[tuple[Package, Finding]]:
    platform = chain.stack.platform
    for package in chain.stack.packages:
        build, python = package.build, package.python
        if not build:
            continue
        if build.platform != platform:
            other = other_build(chain, package, _has_wheel)
            remedy = either([other] if other else ["use an NGC image", "build it from source"])
            message = f"{in_words(package)} has no CUDA wheel for {platform}."
            yield package, about(package, Finding("unsupported-platform", "error", message, remedy))
        elif python and not build.installs_on(python):
            remedy = f"Use Python {python_range(build)}."
            if other := other_build(chain, package, _has_wheel):
                remedy += f" To keep Python {dotted(python)}, {other}."
            message = f"{in_words(package)} has no wheel for Python {dotted(python)}."
            yield package, about(package, Finding("python-unavailable", "error", message, remedy))


def _has_wheel(build: Build) -> bool:
    return not build.source_only


def python_range(build: Build) -> str:
    if build.oldest_python and build.newest_python:
        return f"{dotted(build.oldest_python)} to {dotted(build.newest_python)}"
    if build.newest_python:
        return f"{dotted(build.newest_python)} or older"
    return f"{dotted(build.oldest_python or (3,))} or later"
