"""A list that leaves torch open, or pins the same release, keeps the one that a guide installs before it."""

from pathlib import Path

from imagegen.catalog.catalog import Catalog
from imagegen.model.package import Package
from imagegen.model.stack import Stack
from imagegen.model.steps import RiskyStep
from imagegen.read.folder_files import FOR_GPU, may_have_a_framework
from imagegen.read.machine.inventory import decides_gpu_code
from imagegen.read.options import FirstStep, ReadOptions
from imagegen.read.purposes import has_a_framework
from imagegen.read.readme import (
    guides_in,
    install_steps,
    is_left_over,
    names_a_framework,
    step_for_the_lists_cuda,
    steps_in_comments,
    torch_steps,
)
from imagegen.read.stated_torch import is_an_example, stated_torch, steps_for_each_cuda
from imagegen.read.subjects import read_subject

_MOST_CHOICES = 6


def after_the_guides_torch(
    stack: Stack, path: Path, folder: Path, options: ReadOptions, catalog: Catalog
) -> list[Stack]:
    """Where the guide has a step for each CUDA, a host needs only one of them."""
    steps = _steps_for(stack, path, folder)
    has_torch = stack.package("torch") is not None
    if not steps:
        stated = _after_the_stated_torch(stack, path, folder, options, catalog)
        if not stated:
            return [stack]
        return _as_ways_to_install([stack, *stated] if has_torch else stated)
    if has_torch and is_left_over(steps[0], path.name):
        what = f"This install of torch comes after {path.name}, which was judged by itself."
        return [stack.with_note(what, "To get that build, install it before the list.", steps[0].origin)]
    what = "Here torch is installed first, for one of several CUDAs. The list was judged by itself."
    remedy = "Add the one that you use, such as --package torch==2.7.1+cu128."
    by_itself = stack.with_note(what, remedy, steps[0].origin)
    if steps[1:] and not has_torch and any(map(decides_gpu_code, stack.packages)):
        # It may be for another job, such as serving with onnxruntime.
        return [by_itself]
    afters = [_after(step, path, options, catalog) for step in steps[:_MOST_CHOICES]]
    choices = [each for each in afters if each]
    if not steps[1:] and not has_torch and is_an_example(steps[0]):
        stated = _after_the_stated_torch(stack, path, folder, options, catalog)
        if stated:
            return _as_ways_to_install([*choices, *stated])
    if not steps[1:] or not choices:
        return choices or [stack]
    best = "The guide has a step for each of several CUDAs, and this one suits the host best."
    choices = [each.with_note(best, "Take that step, and no other.") for each in choices]
    choices += [by_itself] if has_torch else []
    return _as_ways_to_install(choices)


def _after_the_stated_torch(
    stack: Stack, path: Path, folder: Path, options: ReadOptions, catalog: Catalog
) -> list[Stack]:
    """One choice for each build. Where the list brings a torch by itself, only one release counts."""
    is_left_out = _leaves_the_framework_to_guides(stack, path, folder)
    stated = stated_torch(folder) if is_left_out or _has_open_torch(stack) else None
    if not stated or (stated.or_later and not is_left_out):
        return []
    asked = f"This asks for PyTorch {stated.release}{' or later' if stated.or_later else ''}"
    choices = []
    for step in steps_for_each_cuda(stated, options, catalog)[:_MOST_CHOICES]:
        after = read_subject(path, options._replace(first_steps=(step,)), catalog)[-1]
        torch = after.package("torch")
        if not torch or not torch.build or torch.origin != step.origin:
            continue
        remedy = f"Run `{' '.join(step.words)}` before the list."
        if is_left_out:
            what = f"{asked}, so {path.name} was judged after the build that suits the host best."
            choices.append(after.with_note(what, remedy, step.origin))
        else:
            what = f"{asked}, and {path.name} by itself takes {stack.package('torch')}."
            warning = RiskyStep(what, remedy, step.origin, matters=False)
            choices.append(after._replace(gaps=(warning, *after.gaps)))
    return choices


def _as_ways_to_install(choices: list[Stack]) -> list[Stack]:
    return [each._replace(one_of=f"the ways to install {each.name}") for each in choices]


def _has_open_torch(stack: Stack) -> bool:
    torch = stack.package("torch")
    return bool(torch and torch.unpinned and torch.build and torch.build.on_pypi)


def _steps_for(stack: Stack, path: Path, folder: Path) -> list[FirstStep]:
    torch = stack.package("torch")
    is_open = _has_open_torch(stack)
    steps = torch_steps(folder) if is_open or not has_a_framework(stack) else []
    if path.suffix == ".txt" and (is_open or not torch):
        told = steps_in_comments(path, has_torch=bool(torch and not torch.brought_by))
        # A list for one CUDA knows better than a guide for all of them.
        steps = (told or steps) if FOR_GPU.search(path.name) else (steps or told)
    for guide in guides_in(folder) if _leaves_the_framework_to_guides(stack, path, folder) else ():
        steps = steps or list(filter(names_a_framework, install_steps(guide)))
    if is_open and torch and torch.brought_by:
        steps = step_for_the_lists_cuda(path, folder) or steps
    if torch and not torch.unpinned and torch.build and torch.build.on_pypi:
        steps = [step for step in torch_steps(folder) if _installs_the_release(step, torch)]
    return steps


def _installs_the_release(step: FirstStep, torch: Package) -> bool:
    """Any build of it meets the list's pin, so pip keeps the step's."""
    return f"torch=={torch.version}" in (word.partition("+")[0] for word in step.words)


def _leaves_the_framework_to_guides(stack: Stack, path: Path, folder: Path) -> bool:
    return not has_a_framework(stack) and not _adds_to_the_main_list(path, folder)


def _adds_to_the_main_list(path: Path, folder: Path) -> bool:
    """That list has the framework, and says more than a plain `pip install torch` in a guide."""
    main = folder / "requirements.txt"
    return path != main and may_have_a_framework(main)


def _after(step: FirstStep, path: Path, options: ReadOptions, catalog: Catalog) -> Stack | None:
    """None where the list replaces that torch, so the two were not meant to go together."""
    after = read_subject(path, options._replace(first_steps=(step,)), catalog)[-1]
    kept = after.package("torch")
    if kept and kept.brought_by and kept.origin and kept.origin.file != step.origin.file:
        return None
    first = "torch" if kept else "the framework"
    what = f"Here {first} is installed first, so {path.name} was judged after that step."
    return after.with_note(what, "Install it so. To judge the list by itself, name the file.", step.origin)
