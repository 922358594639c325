"""For a stack that fails: the smallest change that runs on every host."""

from collections.abc import Iterator, Sequence

from imagegen.catalog.catalog import Catalog
from imagegen.catalog.hosts import native_targets
from imagegen.catalog.images import FLAVORS
from imagegen.model.host import Host
from imagegen.model.package import BASE_IMAGE, Package
from imagegen.model.pin import Pin
from imagegen.model.requirement import Requirement
from imagegen.model.stack import Stack
from imagegen.model.steps import FailingStep
from imagegen.model.versions import Version
from imagegen.rules.assess import assess
from imagegen.solve.install import to_pin
from imagegen.solve.request import ALLOWANCES, Request
from imagegen.solve.search import Judged, Search

# No other release or image mends these: the finding's own remedy does.
_NOT_A_MATTER_OF_VERSIONS = ("package-collision", "cpu-only-build", "cannot-start")
_NEAREST_TOOLKITS = 8


def working_alternative(stack: Stack, hosts: Sequence[Host], catalog: Catalog) -> Judged | None:
    """It keeps what the user fixed, and then as much as it can of the image and the releases."""
    hosts = list(dict.fromkeys(host.anonymous for host in hosts if not host.unread)) or [
        Host(arch=stack.platform)
    ]
    errors = [
        each
        for host in hosts
        for each in assess(stack, host, catalog, with_remedies=False).findings
        if each.severity == "error"
    ]
    is_of_own_files = (stack.binaries or stack.files) and not all(each.package for each in errors)
    if is_of_own_files or any(each.code in _NOT_A_MATTER_OF_VERSIONS for each in errors):
        return None
    failing_steps = {gap.what for gap in stack.gaps if isinstance(gap, FailingStep)}
    if errors and all(each.message in failing_steps for each in errors):
        return None
    if len({package.environment for package in stack.packages}) > 1:
        return None
    blamed = {each.package for each in errors if each.package}
    best = _first_that_works(stack, blamed, hosts, catalog)
    if not best and stack.code_limits:
        # Where no release that the code can use runs on these hosts, the code has to change.
        best = _first_that_works(stack._replace(code_limits=()), blamed, hosts, catalog)
    return best


def _first_that_works(
    stack: Stack, blamed: set[str], hosts: Sequence[Host], catalog: Catalog
) -> Judged | None:
    for request in _requests(stack, blamed, hosts, catalog):
        best = Search(request, hosts, catalog).best()
        if not best or best.has_outdated_torch or _reads_the_same(best.stack, stack, catalog):
            continue
        drops_the_packages = blamed and not best.stack.packages
        if not drops_the_packages and not _trades_a_wheel_for_source(best.stack, stack):
            return best
    return None


def _trades_a_wheel_for_source(better: Stack, failed: Stack) -> bool:
    """Nobody knows whether an old extension compiles against the torch that is recommended."""
    wheels = {each.name for each in failed.packages if each.build and not each.build.source_only}
    return any(each.name in wheels and each.build and each.build.source_only for each in better.packages)


def _reads_the_same(better: Stack, failed: Stack, catalog: Catalog) -> bool:
    """A recommendation names no dependencies, so one that only adds some would tell the user nothing."""
    images = {each.image.ref if each.image else None for each in (better, failed)}
    if len(images) > 1 or better.targets != failed.targets:
        return False
    old, new = set(map(str, failed.packages)), set(map(str, better.packages))
    return old <= new and all(str(each) in old for each in to_pin(better, catalog))


def _requests(stack: Stack, blamed: set[str], hosts: Sequence[Host], catalog: Catalog) -> Iterator[Request]:
    """From the least change to the most."""
    image = stack.image
    own_targets = native_targets(hosts, catalog)
    flavor = next((each for each in FLAVORS if image and f"-{each}" in image.ref), "devel")
    fixed = Request(
        needs=stack.needs,
        python=stack.python,
        gcc=_chosen_gcc(stack, catalog),
        targets=own_targets if stack.targets and own_targets else stack.targets,
        limits=stack.code_limits,
        must_import=True,
    )
    flavors = ["devel"] if stack.compiles else FLAVORS[FLAVORS.index(flavor) :]
    for request in _releases(fixed, stack, blamed, catalog):
        if image and not image.framework and stack.packages:
            yield request._replace(keep_system_of=stack, allow=frozenset(ALLOWANCES))
        for toolkit in _toolkits(stack, hosts, catalog):
            # Whatever let the user's image start on an older driver serves its siblings too.
            is_sibling = blamed and image and image.cuda and image.cuda[:2] == toolkit
            allow = frozenset(ALLOWANCES if is_sibling else ())
            # A package that lacks a library or a compiler may need more of the toolkit.
            for each in flavors if blamed else flavors[:1]:
                yield request._replace(cuda=toolkit, flavor=each, allow=allow)


def _chosen_gcc(stack: Stack, catalog: Catalog) -> int | None:
    """The compiler that merely came with a Dockerfile's base changes with that base."""
    system = catalog.systems.get(stack.image.os or "") if stack.image and stack.image_origin else None
    return None if system and system.gcc == stack.gcc else stack.gcc


def _releases(request: Request, stack: Stack, blamed: set[str], catalog: Catalog) -> Iterator[Request]:
    """The same releases in any build. Then the blamed ones are free, then those with GPU code, then all."""
    asked_for = [each for each in stack.packages if _was_asked_for(each, stack)]
    culprits = {_root_of(name, stack) for name in blamed}
    with_gpu_code = {each.name for each in asked_for if each.build and each.build.cuda}
    seen = set()
    for free in (set(), culprits, culprits | with_gpu_code, {each.name for each in asked_for}):
        frameworks, packages = list(stack.projects), []
        for package in asked_for:
            version = package.version if package.name not in free and not package.unpinned else ""
            framework = catalog.framework_of(package.name)
            if framework and (package.framework or package.brought_by):
                frameworks.append(Pin(framework.name, version or None))
            else:
                within = "" if package.name in free else package.within
                packages.append(
                    Requirement(package.name, f"=={version}" if version else within, package.extras)
                )
        changed = request._replace(frameworks=tuple(frameworks), packages=tuple(packages))
        if changed not in seen:
            seen.add(changed)
            yield changed


def _was_asked_for(package: Package, stack: Stack) -> bool:
    """A lock or a listing names dependencies too. Those follow from what needs them."""
    if package.brought_by == BASE_IMAGE:
        own = stack.image.framework if stack.image else None
        return own is not None and own.name == package.name
    build = package.build
    if package.unpinned and build and not (build.cuda or build.targets or any(build.dependencies)):
        return False
    if package.brought_by or package.framework:
        return not package.brought_by
    is_support = package.is_nvidia_library or package.name.startswith(
        ("triton", "cuda-", "jax-cuda", "jaxlib")
    )
    return not is_support or not any(_depends_on(other, package.name) for other in stack.packages)


def _depends_on(package: Package, name: str) -> bool:
    return package.build is not None and any(
        each.requirement.name == name for each in package.build.dependencies
    )


def _root_of(name: str, stack: Stack) -> str:
    """The package that the user named, and that brought this one."""
    for _ in stack.packages:
        package = stack.package(name)
        if not package or package.brought_by in (None, BASE_IMAGE):
            break
        name = package.brought_by or name
    return name


def _toolkits(stack: Stack, hosts: Sequence[Host], catalog: Catalog) -> Sequence[Version | None]:
    cuda = stack.toolkit or stack.packages_cuda
    if cuda and not any(host.cuda for host in hosts):
        # With no driver to go by, the nearest toolkit is a safer guess than the newest.
        near = cuda[0] * 100 + (*cuda, 0)[1]
        nearest = sorted(catalog.toolkits, key=lambda each: abs(each[0] * 100 + each[1] - near))
        return [*nearest[:_NEAREST_TOOLKITS], None]
    return [stack.toolkit[:2], None] if stack.toolkit else [None]
