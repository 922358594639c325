"""From a machine, once every step is followed, to the stack that the rules judge."""

from collections.abc import Iterator

from imagegen.model.origin import Gap
from imagegen.model.package import BASE_IMAGE, Package
from imagegen.model.stack import Stack
from imagegen.read.machine.environments import Environment
from imagegen.read.machine.machine import FRAMEWORKS, Certainty, Machine
from imagegen.read.machine.unknown import ASK_UV, CHECK_THE_IMAGE


def stack_of(machine: Machine, name: str, default: Environment) -> Stack:
    """`default` is the environment that `python` belongs to."""
    packages = _packages_in_use(machine)
    stack = Stack(
        name=name,
        platform=machine.options.platform,
        python=next((each.python for each in reversed(packages) if each.python), default.python),
        packages=packages,
        system_packages=tuple(machine.system_packages.values()),
    )
    has_framework = any(map(decides_gpu_code, packages))
    stack = _with_compiled_code(stack, machine, has_framework)
    gaps = machine.omissions.settled(has_framework or bool(stack.targets))
    if not machine.base_is_unknown and not any(gap.matters for gap in gaps):
        gaps += tuple(_passed_over(machine, stack))
    return stack._replace(gaps=gaps)


def _passed_over(machine: Machine, stack: Stack) -> Iterator[Gap]:
    """A package that the catalog lacks may bring a framework, or hold an unpinned one back."""
    names = list(dict.fromkeys(each.name for each in machine.passed_over))
    if not names:
        return
    listed = ", ".join(names[:3]) + (f" and {len(names) - 3} more" if names[3:] else "")
    origin = machine.passed_over[0].origin
    frameworks = [each for each in stack.packages if decides_gpu_code(each) or each.name in FRAMEWORKS]
    if not frameworks and not stack.targets:
        what = f"No GPU code was found, but the catalog lacks {listed}, whose dependencies may hold some."
        yield Gap(what, ASK_UV, origin)
    elif unpinned := [each.name for each in frameworks if each.unpinned and each.name in FRAMEWORKS]:
        what = f"The catalog lacks {listed}, which may ask for another {unpinned[0]}. --resolve finds out."
        yield Gap(what, ASK_UV, origin, matters=False)


def decides_gpu_code(package: Package) -> bool:
    build = package.build
    return bool(build and not package.is_nvidia_library and (build.cuda or build.targets))


def _packages_in_use(machine: Machine) -> tuple[Package, ...]:
    """Whoever installs PyTorch into a new environment does not run the one that came with the base."""
    everything = [package for environment in machine.environments for package in environment.packages]
    added = {package.name for package in everything if package.brought_by != BASE_IMAGE}
    packages: list[Package] = []
    for environment in machine.environments:
        deciding = list(filter(decides_gpu_code, environment.packages))
        is_as_in_base = all(package.brought_by == BASE_IMAGE for package in deciding)
        is_superseded = is_as_in_base and any(package.name in added for package in deciding)
        if not is_superseded:
            packages += environment.packages
    return tuple(packages)


def _with_compiled_code(stack: Stack, machine: Machine, has_framework: bool) -> Stack:
    compilations = machine.compilations
    real = [each for each in compilations if each.certainty is not Certainty.DECLARED]
    # An image that holds only a toolkit is there to compile, so its variables count by themselves.
    counted = real if has_framework else compilations
    with_targets = [each for each in reversed(counted) if each.targets]
    chosen = max(with_targets, key=lambda each: each.certainty, default=counted[-1] if counted else None)
    if compilations and not with_targets and compilations[-1].targets:
        what = "A list of GPU targets is set, but no step was seen to compile for it, so it was not judged."
        machine.omissions.note(
            what, f"If something is compiled, add --sm. {CHECK_THE_IMAGE}", compilations[-1].origin
        )
    if not chosen:
        return stack
    gcc = chosen.gcc if chosen.certainty is not Certainty.DECLARED else machine.gcc or chosen.gcc
    origin = chosen.origin if chosen.targets else None
    return stack._replace(cuda=chosen.cuda, gcc=gcc, targets=chosen.targets, targets_origin=origin)
