"""Which of an install's releases are only guesses, after a base or a step that was not read."""

from collections.abc import Sequence

from imagegen.model.package import FRAMEWORKS, Package
from imagegen.model.requirement import Requirement
from imagegen.read.backtracking import dependencies_of
from imagegen.read.installer import InstallOptions


def without_guesses(
    packages: tuple[Package, ...],
    changed: list[Package],
    requirements: Sequence[Requirement],
    options: InstallOptions,
) -> tuple[Package, ...]:
    """What was not read may have pinned a package, so today's newest release says nothing about it."""
    bounded = {each.name for each in requirements if each.has_upper_bound}
    guessed = set()
    for package in _may_be_there_already(changed, options):
        is_open = package.unpinned and package.name not in bounded
        if (is_open and _is_chosen_freely(package)) or package.brought_by in guessed:
            guessed.add(package.name)
    return tuple(package for package in packages if package.name not in guessed)


def _may_be_there_already(changed: list[Package], options: InstallOptions) -> list[Package]:
    """pip's --upgrade leaves a dependency alone where it suffices. uv's takes the newest of all."""
    if not options.upgrade:
        return changed
    named = [each for each in changed if not each.brought_by]
    if options.first_index or any(map(_sets_the_framework, named)):
        return []
    return [each for each in changed if each.brought_by]


def _sets_the_framework(package: Package) -> bool:
    needed = dependencies_of(package.build, package.extras, package.python) if package.build else ()
    pins_one = any(each.name in FRAMEWORKS and each.exact_version for each in needed)
    return package.name in FRAMEWORKS or pins_one


def _is_chosen_freely(package: Package) -> bool:
    """Most packages take any torch or jax, whereas other dependencies follow the package that brings them."""
    return not package.brought_by or package.name in (*FRAMEWORKS, "torchvision", "torchaudio")
