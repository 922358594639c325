"""Each package is beside the releases that its metadata asks for."""

from imagegen.catalog.environment import Environment
from imagegen.model.build import Build
from imagegen.model.findings import Finding, Severity
from imagegen.model.package import BASE_IMAGE, Package
from imagegen.model.requirement import Requirement
from imagegen.model.versions import parse_release, release_matches
from imagegen.rules.chain import Chain, Findings, either
from imagegen.rules.wording import about, in_words, other_build

_REQUIREMENTS_FILES = (".txt", ".in", ".toml", ".yml", ".yaml")


def are_met(chain: Chain) -> Findings:
    for environment in chain.software.environments:
        unmet_by_name = {
            package.name: unmet_requirements(environment, package, build)
            for package, build in environment.builds
        }
        for name, unmet in unmet_by_name.items():
            package = environment.by_name[name]
            # What a package brings is pinned to the same torch as it is.
            if not unmet or unmet_by_name.get(package.brought_by or ""):
                continue
            # Of what only lies in the image, other libraries import torchvision unasked.
            if package.is_preinstalled and not package.is_named and name != "torchvision":
                continue
            # One finding says it: a torch of another release brings a dozen other libraries too.
            requirement, other = min(unmet, key=lambda pair: pair[1].is_nvidia_library)
            wanted = f"{requirement.name}{requirement.versions}"
            message = f"{in_words(package)} requires {wanted}, and is beside {in_words(other)}."
            severity = _severity(environment, package, requirement, other)
            if severity == "warning" and _stops_transformers(environment, package, requirement, other):
                severity = "error"
                message += " transformers imports it with every model, and stops."
            remedy = _remedy(chain, package, wanted, other)
            yield about(package, Finding("package-mismatch", severity, message, remedy))


def unmet_requirements(
    environment: Environment, package: Package, build: Build
) -> list[tuple[Requirement, Package]]:
    requirements = []
    for dependency in environment.dependencies_of(package, build):
        other = environment.by_name.get(dependency.requirement.name)
        # On a Python where it applies, the installer has met it.
        is_open = other and (other.unpinned or other.brought_by == package.name)
        is_left_to_installer = is_open and not package.python
        if not (dependency.pythons and is_left_to_installer):
            requirements.append(dependency.requirement)
    twin = environment.by_name.get(environment.traits(package).same_version_as or "")
    # Where one package brought both in one step, its makers chose the pair.
    came_together = twin and package.brought_by and twin.brought_by and package.origin == twin.origin
    if twin and not came_together and not _is_a_made_pair(environment, package, twin):
        requirements.append(Requirement(twin.name, f"=={package.version}"))
    unmet = []
    for requirement in requirements:
        other = environment.by_name.get(requirement.name)
        if not other or not other.version or release_matches(other.version, requirement.versions):
            continue
        were_tested_together = package.brought_by == other.brought_by == BASE_IMAGE
        if not were_tested_together:
            unmet.append((requirement, other))
    return unmet


def _is_a_made_pair(environment: Environment, package: Package, twin: Package) -> bool:
    """jax 0.4.35 itself asks for the plugin of 0.4.35 beside the jaxlib of 0.4.34."""
    whole = environment.by_name.get(environment.traits(package).part_of or "")
    if not whole or not whole.build:
        return False
    asked_for: dict[str | None, set[str]] = {}
    for requirement, extra, _ in whole.build.dependencies:
        for member in (package, twin):
            if requirement.name == member.name and release_matches(member.version, requirement.versions):
                asked_for.setdefault(extra, set()).add(member.name)
    return {package.name, twin.name} in asked_for.values()


def _severity(environment: Environment, package: Package, wanted: Requirement, other: Package) -> Severity:
    pinned = parse_release(wanted.exact_version) if wanted.exact_version else ()
    is_later_minor = pinned[:1] == other.release[:1] and pinned < other.release
    if other.is_nvidia_library and is_later_minor and not other.brought_by:
        # NVIDIA keeps a major backward compatible, and people upgrade NCCL or cuDNN on purpose.
        return "info"
    if package.brought_by == BASE_IMAGE:
        return "warning"
    if _are_installed_together(environment, package, other):
        return "error"
    is_extension = other.name == "torch" and environment.traits(package).extends_torch
    only_the_patch_differs = pinned[:2] == other.release[:2]
    return "error" if is_extension and not only_the_patch_differs else "warning"


def _stops_transformers(
    environment: Environment, package: Package, wanted: Requirement, other: Package
) -> bool:
    """From 4.46 its modeling_utils.py leads to any torchvision that is there."""
    transformers = environment.by_name.get("transformers")
    if (package.name, other.name) != ("torchvision", "torch") or not transformers or not wanted.exact_version:
        return False
    return transformers.release >= (4, 46) and parse_release(wanted.exact_version)[:2] != other.release[:2]


def _are_installed_together(environment: Environment, first: Package, second: Package) -> bool:
    """One command is asked for both, so the installer refuses. A later command would only warn."""
    if second.brought_by == BASE_IMAGE or environment.is_listing:
        return False
    if first.origin == second.origin:
        return True
    if not first.origin or not second.origin:
        return False
    return first.origin.file == second.origin.file and first.origin.file.endswith(_REQUIREMENTS_FILES)


def _remedy(chain: Chain, package: Package, wanted: str, other: Package) -> str:
    def accepts_other(build: Build) -> bool:
        ranges = [
            each.requirement.versions for each in build.dependencies if each.requirement.name == other.name
        ]
        if other.name == "torch" and _differ_in_cuda_major(build, other.build):
            return False
        return bool(ranges) and release_matches(other.version, ",".join(ranges))

    fitting = other_build(chain, package, accepts_other)
    if package.is_preinstalled:
        # No index has the build that it was made for.
        return either([fitting or f"install {package.name} anew", f"keep the image's own {other.name}"])
    if fitting:
        return either([fitting, f"install {wanted}"])
    return f"Install {wanted}, or keep the two in separate environments."


def _differ_in_cuda_major(build: Build, other: Build | None) -> bool:
    return bool(other and build.cuda and other.cuda and build.cuda[0] != other.cuda[0])
