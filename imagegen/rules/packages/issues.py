"""The known faults of packages, which data/notes/issues.json lists."""

from imagegen.catalog.environment import Environment, is_within
from imagegen.catalog.libraries import library_name
from imagegen.catalog.notes import Condition, Issue, family_of, notes_on
from imagegen.catalog.numpy_bounds import missing_numpy_bound
from imagegen.catalog.package_notes import noted
from imagegen.model.findings import Finding
from imagegen.model.host import Gpu
from imagegen.model.package import BASE_IMAGE, Package
from imagegen.model.versions import Version, in_range, parse_version
from imagegen.rules.chain import Chain, Findings
from imagegen.rules.packages.cpu_builds import runs_on_the_cpu
from imagegen.rules.wording import about, in_words


def known_issues(chain: Chain) -> Findings:
    for environment in chain.software.environments:
        for package in environment.by_family.values():
            if package.build and runs_on_the_cpu(environment, package, package.build):
                continue
            for issue in notes_on(package.name, chain.catalog).issues:
                gpus = _gpus_within(chain, issue.when.sm)
                if issue.when.sm and not gpus:
                    continue
                if not _holds(chain, environment, package, issue.when):
                    continue
                finding = about(package, _finding(chain, environment, package, issue, gpus))
                is_left_open = issue.needs_bound and all(
                    environment.by_family[each].unpinned for each in issue.when.beside
                )
                # Flags name packages, and no install that would leave the bound out.
                yield finding._replace(severity="info") if is_left_open and not package.origin else finding


def numpy_is_held_back(chain: Chain) -> Findings:
    """Only a note: a package that the catalog lacks, such as an old SciPy, may set the bound."""
    if chain.stack.is_cell:
        return
    for environment in chain.software.environments:
        for package in () if "numpy" in environment.by_name else environment.packages:
            is_to_be_installed = package.origin and not package.is_installed and not package.brought_by
            bound = is_to_be_installed and missing_numpy_bound(package, chain.stack.python, chain.catalog)
            if bound:
                message = f"The newest NumPy breaks {package}, and no line that was read holds it back."
                yield about(package, Finding("known-issue", "info", message, f"Add '{bound}'."))


def is_explained(chain: Chain, package: Package, sm: int) -> bool:
    """Whether a known issue already says why the package has no code for this SM, and what to use."""
    whole = notes_on(package.name, chain.catalog).traits.part_of or package.name
    for issue in notes_on(whole, chain.catalog).issues:
        when = issue.when
        if issue.code != "sm-not-built" or issue.severity != "error" or not is_within((sm,), when.sm):
            continue
        for environment in chain.software.environments:
            holder = environment.by_family.get(family_of(whole))
            if holder and _holds(chain, environment, holder, when):
                return True
    return False


def _gpus_within(chain: Chain, bounds: str | None) -> list[Gpu]:
    return [gpu for gpu, sm in chain.intended_gpus if bounds and in_range((sm,), bounds)]


def _holds(chain: Chain, environment: Environment, package: Package, when: Condition) -> bool:
    """All of a condition but its GPU."""
    if not environment.meets(package, when, chain.software.variables):
        return False
    if when.unless_repair in chain.stack.repairs:
        return False
    for name, bounds in when.loads.items():
        if not is_within(_release_loaded(chain, environment, package, name), bounds):
            return False
    if when.system_lacks and not chain.software.is_known_to_lack(when.system_lacks):
        return False
    if when.ptx_from and chain.can_compile_ptx(_ptx_writer(chain, environment, package, when.ptx_from)):
        return False
    glibc = chain.software.contents.glibc if chain.software.contents else None
    return is_within(glibc, when.glibc) and is_within(chain.driver_cuda, when.driver_cuda)


def _ptx_writer(chain: Chain, environment: Environment, package: Package, source: str) -> Version | None:
    if source == "itself":
        return package.build.cuda if package.build else None
    return _release_loaded(chain, environment, package, source)


def _release_loaded(chain: Chain, environment: Environment, package: Package, name: str) -> Version | None:
    """The release of a library or a tool that the package gets: a wheel's, or else the system's."""
    needed = environment.libraries_of(package.build) if package.build else {}
    candidates = [*needed, *environment.providers, *chain.software.system_libraries]
    soname = next((each for each in candidates if library_name(each) == name), name)
    wheel = environment.providers.get(soname)
    prefers_wheel = soname not in needed or needed[soname].found_in_wheels
    if wheel and (prefers_wheel or soname not in chain.software.system_libraries):
        if wheel.is_nvidia_library:
            return wheel.release[:2]
        if name == "libcudnn" and (pinned := _cudnn_pinned_by(chain, wheel)):
            return pinned
    if chain.software.contents and name in chain.software.contents.tools:
        return chain.stack.toolkit
    return chain.software.system_libraries.get(soname)


def _cudnn_pinned_by(chain: Chain, wheel: Package) -> Version | None:
    """A torch from PyTorch's index installs NVIDIA's wheel too, though that is not listed."""
    # Conda's torch keeps its cuDNN to itself, and so may a base image's.
    if chain.stack.uses_conda or wheel.brought_by == BASE_IMAGE or wheel.is_installed:
        return None
    pinned = noted(wheel.name, "pins_cudnn", wheel.version)
    return parse_version(pinned) if pinned else None


def _finding(
    chain: Chain, environment: Environment, package: Package, issue: Issue, gpus: list[Gpu]
) -> Finding:
    others = [environment.by_family[family] for family in issue.when.beside]
    other = others[0] if others else environment.torch
    words = {
        "package": in_words(package),
        "other": in_words(other) if other else "",
        "gpu": gpus[0] if gpus else "",
        "driver": chain.host.driver,
    }
    evidence = f"This is unverified: see {issue.source}" if issue.unverified else f"Evidence: {issue.source}"
    message = f"{issue.message.format(**words)} ({evidence}.)"
    severity = environment.softened(package, issue.severity)
    if severity == "error" and issue.when.beside and _may_be_held_back(chain, package):
        severity, message = "warning", f"{message} Source that was not read may hold it back."
    return Finding(issue.code, severity, message, issue.remedy.format(**words))


def _may_be_held_back(chain: Chain, package: Package) -> bool:
    """A model's repository often pins transformers and its like, and leaves the GPU's code to the user."""
    has_gpu_code = package.build is not None and package.build.targets != ()
    return chain.stack.has_unread_source and package.unpinned and not has_gpu_code
