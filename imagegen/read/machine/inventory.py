"""From a machine, once every step is followed, to the stack that the rules judge."""

from collections.abc import Iterator, Sequence

from imagegen.model.errors import first_few
from imagegen.model.origin import Gap
from imagegen.model.package import BASE_IMAGE, FRAMEWORKS, Package
from imagegen.model.requirement import Requirement
from imagegen.model.stack import Stack
from imagegen.model.steps import REPAIRS
from imagegen.model.targets import Targets, merge
from imagegen.read.machine.environments import Environment
from imagegen.read.machine.late_numpy import late_numpy_faults
from imagegen.read.machine.machine import Certainty, Compilation, Machine
from imagegen.read.machine.mended_conflicts import mended_conflicts
from imagegen.read.machine.outgrown import (
    pair_faults,
    pkg_resources_faults,
    protobuf_faults,
    unseen_dependency_faults,
)
from imagegen.read.machine.release_candidate import release_candidate_faults
from imagegen.read.machine.unknown import ASK_UV, CHECK_THE_IMAGE


def stack_of(machine: Machine, name: str, default: Environment) -> Stack:
    """`default` is the environment that `python` belongs to."""
    packages = _packages_in_use(machine)
    lines = {each.name: each for each in machine.requested_with_dependencies if each.versions}
    stack = Stack(
        name=name,
        platform=machine.options.platform,
        python=next((each.python for each in reversed(packages) if each.python), default.python),
        packages=packages + machine.downloaded_libraries,
        bounded_lines=tuple(lines.values()),
        repairs=machine.signs & REPAIRS,
        gpu_demands=machine.gpu_demands,
        has_unread_source=bool(machine.from_source),
        system_packages=tuple(machine.system_packages.values()),
    )
    # A downloaded library does not count: it is there for code of the build's own.
    has_framework = any(map(decides_gpu_code, packages))
    stack = _with_compiled_code(stack, machine, has_framework)
    gaps = machine.omissions.settled(has_framework or bool(stack.targets))
    if not machine.base_is_unknown and not any(gap.matters for gap in gaps):
        gaps += tuple(_passed_over(machine, stack))
    gaps += (*protobuf_faults(machine, stack), *pkg_resources_faults(machine, stack, default))
    gaps += (*pair_faults(machine, stack), *unseen_dependency_faults(machine, stack), *default.damage)
    gaps += (*release_candidate_faults(machine, default), *late_numpy_faults(machine))
    stack = stack._replace(gaps=(*gaps, *mended_conflicts(machine)))
    if (machine.scripts or machine.opencvs) and not machine.omissions.matter:
        from imagegen.read.code.faults import with_import_faults

        return with_import_faults(machine, stack)
    return stack


def _passed_over(machine: Machine, stack: Stack) -> Iterator[Gap]:
    """A package that the catalog lacks may bring a framework, or hold an unpinned one back."""
    frameworks = [each for each in stack.packages if decides_gpu_code(each) or each.name in FRAMEWORKS]
    lacks_gpu_code = not frameworks and not stack.targets
    if lacks_gpu_code and (from_conda := machine.passed_over_by_conda):
        what = f"Conda is asked for GPU builds, and those of {_first_names(from_conda)} were not measured."
        yield Gap(what, CHECK_THE_IMAGE, from_conda[0].origin)
    if not machine.passed_over:
        return
    listed, origin = _first_names(machine.passed_over), machine.passed_over[0].origin
    if lacks_gpu_code:
        what = f"No GPU code was found, but the catalog lacks {listed}, whose dependencies may hold some."
        yield Gap(what, ASK_UV, origin)
    elif movable := [each.name for each in frameworks if _may_move(each)]:
        what = f"The catalog lacks {listed}, which may ask for another {movable[0]}. --resolve finds out."
        yield Gap(what, ASK_UV, origin, matters=False)


def _may_move(package: Package) -> bool:
    """pip replaces an image's own framework as readily as it passes over the newest."""
    return package.name in FRAMEWORKS and (package.unpinned or package.brought_by == BASE_IMAGE)


def _first_names(requirements: Sequence[Requirement]) -> str:
    names = list(dict.fromkeys(each.name for each in requirements))
    return first_few(names, 3)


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
        names = {package.name for package in deciding}
        is_superseded = is_as_in_base and names & added and not names & environment.pinned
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
    targets = _with_other_builds(chosen, with_targets, machine)
    only_programs = all(each.is_without_torch for each in counted)
    return stack._replace(
        cuda=chosen.cuda,
        gcc=gcc,
        targets=targets,
        targets_origin=origin,
        compiles_only_programs=only_programs,
    )


def _with_other_builds(chosen: Compilation, compilations: Sequence[Compilation], machine: Machine) -> Targets:
    """A program that is built once for each GPU runs wherever one of its builds does."""
    targets = list(chosen.targets)
    for other in compilations:
        is_alike = chosen.program and (other.program, other.certainty) == (chosen.program, chosen.certainty)
        if is_alike:
            targets += [each for each in other.targets if each not in targets]
    if len(targets) == len(chosen.targets):
        return chosen.targets
    what = "This is built several times for different GPUs. The image is taken to start the build that fits."
    machine.omissions.note(what, CHECK_THE_IMAGE, chosen.origin)
    return merge(targets)
