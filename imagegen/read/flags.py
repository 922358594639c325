"""A stack as `--image`, `--cuda`, `--framework`, `--package` and the like describe it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from imagegen.catalog.catalog import Catalog
from imagegen.catalog.images import find_image
from imagegen.catalog.import_bounds import import_bounds
from imagegen.model.errors import BadInput, did_you_mean
from imagegen.model.origin import Gap
from imagegen.model.package import Package
from imagegen.model.requirement import Requirement
from imagegen.model.stack import FEATURES, Stack
from imagegen.model.targets import parse_targets
from imagegen.model.versions import parse_cuda, parse_python
from imagegen.read.frameworks import stack_of_image, with_frameworks
from imagegen.read.installer import InstallOptions, install
from imagegen.read.options import Installer
from imagegen.read.preinstalled import extensions_of_ngcs_torch, with_preinstalled, with_the_images_numpy


class StackFlags(NamedTuple):
    image: str | None = None
    cuda: str | None = None
    frameworks: Sequence[str] = ()
    sm: str | None = None
    gcc: str | None = None
    needs: Sequence[str] = ()
    packages: Sequence[str] = ()
    python: str | None = None

    @property
    def given(self) -> bool:
        """A Python alone is nothing to judge."""
        return any(self._replace(python=None))


def parse_words(typed: Iterable[str], choices: Sequence[str], option: str) -> frozenset[str]:
    words = set()
    for text in typed:
        words |= {word.strip().lower().replace("_", "-") for word in text.split(",")}
    for word in sorted(words - set(choices)):
        raise BadInput(f"{option}: {word!r} is not known. {did_you_mean(word, choices)}")
    return frozenset(words)


def parse_choice(typed: str, choices: Sequence[str], option: str) -> str:
    return min(parse_words([typed], choices, option))


def parse_gcc(typed: str) -> int:
    match = re.fullmatch(r"(?:g(?:cc|\+\+)-?)?([1-9][0-9]?)(?:\.[0-9]+)*", typed)
    if not match:
        raise BadInput(f"--gcc: {typed!r} is not a gcc version such as 13.")
    return int(match[1])


def parse_package(typed: str) -> Requirement:
    from packaging import requirements, utils

    try:
        parsed = requirements.Requirement(typed.strip()[:500])
    except requirements.InvalidRequirement as error:
        raise BadInput(
            f"--package: {typed!r} is not a requirement. Write one such as xformers==0.0.31, "
            "torch==2.7.1+cu128 or 'jax[cuda12]', with one --package for each."
        ) from error
    if parsed.url or parsed.marker:
        raise BadInput(
            f"--package: {typed!r} has a URL or a marker. Put it in a requirements file, and check that."
        )
    bounds, variant = [], None
    for bound in sorted(map(str, parsed.specifier)):
        public, _, local = bound.partition("+")
        bounds.append(public)
        variant = variant or local.lower() or None
    extras = frozenset(map(utils.canonicalize_name, parsed.extras))
    return Requirement(utils.canonicalize_name(parsed.name), ",".join(bounds), extras, variant)


def stack_from_flags(
    flags: StackFlags,
    platform: str,
    catalog: Catalog,
    found: Stack | None = None,
    install: Installer = install,
) -> Stack:
    """The flags amend what was `found` in a file or a local image."""
    stack = found or Stack(platform=platform)
    if flags.image and not found:
        stack = stack_of_image(find_image(flags.image, platform, catalog), platform, catalog)
    if flags.cuda:
        stack = stack._replace(cuda=parse_cuda(flags.cuda))
    if flags.sm is not None:
        stack = stack._replace(targets=parse_targets(flags.sm), targets_origin=None)
    if flags.gcc:
        stack = stack._replace(gcc=parse_gcc(flags.gcc))
    if flags.python:
        stack = stack._replace(python=parse_python(flags.python))
    stack = stack._replace(needs=stack.needs | parse_words(flags.needs, FEATURES, "--needs"))
    stack = with_frameworks(stack, map(catalog.pin, flags.frameworks), catalog)
    if flags.packages:
        if stack.image and not stack.image_origin:
            stack = stack._replace(packages=with_preinstalled(stack.packages, stack.image, platform, catalog))
        stack = with_packages(stack, [parse_package(each) for each in flags.packages], catalog, install)
    return stack


def with_packages(
    stack: Stack, requirements: Sequence[Requirement], catalog: Catalog, install: Installer = install
) -> Stack:
    """The frameworks are held where they are, and a package that nothing is known of is not passed over."""
    held = []
    for package in stack.packages:
        if package.framework and all(each.name != package.name for each in requirements):
            held.append(Requirement(package.name, f"=={package.version}", variant=package.variant))
    options = InstallOptions(
        stack.platform, stack.python, constraints=tuple(held), environment=stack.main_environment
    )
    before = stack.packages
    stack = stack._replace(packages=install(before, requirements, options, catalog))
    for requirement in requirements:
        if not stack.package(requirement.name):
            unknown = Package(requirement.name, requirement.exact_version or "", requirement.variant)
            stack = stack._replace(packages=(*stack.packages, unknown))
    added = [each for each in stack.packages if each not in before]
    packages = with_the_images_numpy(stack.packages, added, requirements, catalog)
    names = {each.name for each in requirements}
    marked = (each._replace(is_named=True) if each.name in names else each for each in packages)
    stack = stack._replace(packages=tuple(marked))
    told = [
        *extensions_of_ngcs_torch(stack.packages, stack.repairs),
        *_open_bounds(stack, requirements, catalog),
    ]
    return stack._replace(gaps=tuple(dict.fromkeys((*stack.gaps, *told))))


def _open_bounds(stack: Stack, requirements: Sequence[Requirement], catalog: Catalog) -> Iterator[Gap]:
    """Only notes, since the options do not say which release of a dependency is there."""
    named = [each for each in stack.packages if each.is_named]
    for package, bound in import_bounds(named, requirements, catalog):
        if not stack.package(bound.name):
            what = f"{package} needs {bound} to be imported, and does not ask for it."
            yield Gap(what, f"Install '{bound}' with it.", matters=False)
