"""Each shared library that a package loads is where the loader looks."""

from typing import NamedTuple

from imagegen.catalog.environment import Environment, is_from_lock
from imagegen.catalog.libraries import library_name, library_of
from imagegen.model.build import Build, Library
from imagegen.model.findings import Finding, Severity
from imagegen.model.package import BASE_IMAGE, Package
from imagegen.rules.chain import Chain, Findings
from imagegen.rules.packages.providers import WHEEL_FOLDERS, how_to_provide
from imagegen.rules.wording import about, in_words, some_of


class Lacking(NamedTuple):
    """The sonames that one package does not find, by the reason."""

    # Neither the system nor a wheel has them.
    absent: list[str]
    # A wheel has them, where this package does not look.
    out_of_reach: list[str]
    # No wheel has them, and whether the system does is not known.
    left_to_system: list[str]


def are_found(chain: Chain) -> Findings:
    for environment in chain.software.environments:
        for package, build in environment.builds:
            if package.is_nvidia_library or _comes_with_its_libraries(package):
                continue
            if _is_for_other_torch(environment, package, build):
                continue
            lacking = _lacking(chain, environment, package, build)
            if lacking.absent:
                finding = _absent(chain, environment, package, build, lacking.absent)
            elif lacking.out_of_reach:
                finding = _out_of_reach(environment, package, build, lacking.out_of_reach)
            elif lacking.left_to_system:
                finding = _left_to_system(chain, environment, package, lacking.left_to_system)
            else:
                continue
            severity = environment.softened(package, finding.severity)
            yield about(package, finding._replace(severity=severity))


def _comes_with_its_libraries(package: Package) -> bool:
    """TensorFlow's images install the plain wheel, and some lack the cuDNN that it needs."""
    return package.brought_by == BASE_IMAGE and package.name != "tensorflow"


def _is_for_other_torch(environment: Environment, package: Package, build: Build) -> bool:
    """That is the cause of what it lacks, and has its own finding."""
    if not build.cuda or not environment.torch_cuda:
        return False
    return environment.traits(package).extends_torch and build.cuda[0] != environment.torch_cuda[0]


def _lacking(chain: Chain, environment: Environment, package: Package, build: Build) -> Lacking:
    software = chain.software
    lacking = Lacking([], [], [])
    for soname, needed in environment.libraries_of(build).items():
        library = library_of(soname, chain.catalog)
        if not library or soname in software.system_libraries or _is_in_tag(chain, soname):
            continue
        is_settled = software.knows_toolkit if library.package else software.knows_system
        if soname in environment.providers:
            if is_settled and not _reaches_wheel(chain, environment, build, needed):
                lacking.out_of_reach.append(soname)
        elif package is not environment.torch and environment.is_loaded_by_torch(build, needed):
            # Whether torch finds it is torch's own finding.
            continue
        elif _requires_its_wheel(chain, environment, package, soname):
            if is_settled and _lists_all_that_is_installed(chain, package):
                lacking.absent.append(soname)
        elif is_settled:
            lacking.absent.append(soname)
        elif library.flavor:
            lacking.left_to_system.append(soname)
    return lacking


def _is_in_tag(chain: Chain, soname: str) -> bool:
    """The contents of images for CUDA 10 and older are not on record, but their tags name their cuDNN."""
    image = chain.stack.image
    is_scanned = chain.stack.contents is not None
    return soname == "libcudnn.so.7" and not is_scanned and image is not None and "-cudnn7" in image.ref


def _reaches_wheel(chain: Chain, environment: Environment, build: Build, needed: Library) -> bool:
    if (
        needed.found_in_wheels
        or needed.soname in build.provides
        or environment.is_loaded_by_torch(build, needed)
    ):
        return True
    library_path = chain.software.variables.get("LD_LIBRARY_PATH", "")
    # A command's output, as in $(python -c ...), is how projects' manuals tell people to name those folders.
    return any(sign in library_path for sign in ("-packages", "$(", "`"))


def _requires_its_wheel(chain: Chain, environment: Environment, package: Package, soname: str) -> bool:
    """The package depends on the wheel that has this library, though no release of that is listed."""
    if environment.other_major_of(soname):
        return False
    providers = [*chain.catalog.packages.providers(soname), "cuda-toolkit"]
    return not environment.required_names(package).isdisjoint(providers)


def _lists_all_that_is_installed(chain: Chain, package: Package) -> bool:
    """conda supplies a package's libraries under other names, and a lock may leave them to the installer."""
    return chain.stack.contents is not None or not (chain.stack.uses_conda or is_from_lock(package))


def _absent(
    chain: Chain, environment: Environment, package: Package, build: Build, sonames: list[str]
) -> Finding:
    system = chain.stack.image.ref if chain.stack.image else "the system"
    message = f"{in_words(package)} needs {some_of(sonames)}, which neither {system} nor a package provides."
    if other := _other_major(chain, environment, sonames[0]):
        message += f" There is only {other}."
    if environment.traits(package).falls_back:
        message += " It will run on the CPU."
    severity: Severity = "error"
    if all(_may_go_unused(environment, package, soname) for soname in sonames):
        severity = "warning"
        message += " Only some models need that, and no package here is known to run them."
    return Finding("missing-library", severity, message, how_to_provide(chain, package, build, sonames))


def _may_go_unused(environment: Environment, package: Package, soname: str) -> bool:
    users = environment.traits(package).needed_only_beside.get(library_name(soname))
    if users is None or environment.was_asked_for(package):
        return False
    return not any(name in environment.by_name for name in users)


def _out_of_reach(environment: Environment, package: Package, build: Build, sonames: list[str]) -> Finding:
    holders = dict.fromkeys(environment.providers[soname].name for soname in sonames)
    message = (
        f"{in_words(package)} needs {some_of(sonames)}. "
        f"It does not look in pip's copy ({some_of(list(holders))}), and the system has none."
    )
    remedy = f"Put {WHEEL_FOLDERS} on LD_LIBRARY_PATH"
    if early_loader := environment.traits(package).early_loader:
        remedy += f", or call {early_loader} first"
    elif environment.torch_cuda and not build.imports_torch:
        remedy += ", or import torch first"
    # The program may well load them first, and that cannot be read from here.
    return Finding("missing-library", "warning", message, f"{remedy}.")


def _left_to_system(chain: Chain, environment: Environment, package: Package, sonames: list[str]) -> Finding:
    for soname in sonames:
        other = environment.other_major_of(soname)
        if not other:
            continue
        other_soname, holder = other
        asked_for_it = holder.name in environment.required_names(package)
        message = f"{in_words(package)} needs {soname}, and {in_words(holder)} beside it has {other_soname}."
        if not asked_for_it:
            message += " It runs only if the system has the one that it needs."
        remedy = f"Install the release that has {soname}, or the build of {package.name} for {other_soname}."
        return Finding("package-mismatch", "error" if asked_for_it else "warning", message, remedy)
    message = f"{in_words(package)} takes {some_of(sonames)} from the system, which was not checked."
    option = "--scan to the check of a built image" if chain.stack.image else "--image"
    return Finding("not-checked", "info", message, f"To check the system's libraries, add {option}.")


def _other_major(chain: Chain, environment: Environment, soname: str) -> str | None:
    name = soname.partition(".so")[0]
    for present in chain.software.system_libraries:
        if present.startswith(f"{name}.so."):
            return present
    other = environment.other_major_of(soname)
    return f"{other[0]}, in {other[1]}" if other else None
