"""Frameworks, and the packages that an image comes with, as entries of the inventory."""

import re
from collections.abc import Iterable, Sequence
from functools import cache

from imagegen.catalog.catalog import Catalog
from imagegen.catalog.documented import build_of
from imagegen.catalog.frameworks import Wheel
from imagegen.model.image import Image
from imagegen.model.package import BASE_IMAGE, Package
from imagegen.model.pin import Pin
from imagegen.model.requirement import Requirement
from imagegen.model.stack import Stack
from imagegen.model.versions import Version
from imagegen.read.installer import InstallOptions, install


def requirement_of(wheel: Wheel) -> Requirement:
    extras = re.search(r"\[(.*)\]", wheel.requirements()[0])
    return Requirement(
        wheel.package_name,
        f"=={wheel.version}",
        frozenset(extras[1].replace("_", "-").split(",") if extras else ()),
        variant=wheel.variant or None if wheel.framework.index else None,
    )


def wheel_alone(wheel: Wheel, platform: str) -> Package:
    """The framework as its own record describes it, without what it depends on."""
    build = build_of(wheel, platform) if wheel.targets is not None else None
    return Package(wheel.package_name, wheel.version, wheel.variant or None, build, framework=wheel.pin)


def install_wheel(
    installed: Sequence[Package], wheel: Wheel, platform: str, python: Version | None, catalog: Catalog
) -> tuple[Package, ...]:
    """The packages once a framework is installed, with what it depends on."""
    name = wheel.package_name
    others = [package for package in installed if package.name != name]
    if not is_measured(wheel, platform, catalog):
        return (*others, wheel_alone(wheel, platform)._replace(python=python))
    caps = [
        Requirement(word.partition("<")[0], word[word.index("<") :]) for word in wheel.also if "<" in word
    ]
    packages = install(others, [requirement_of(wheel), *caps], InstallOptions(platform, python), catalog)
    return tuple(each._replace(framework=wheel.pin) if each.name == name else each for each in packages)


@cache
def is_measured(wheel: Wheel, platform: str, catalog: Catalog) -> bool:
    """Whether the package catalog knows a wheel and all that it brings. If not, its own record speaks."""
    if wheel.is_users_own or build_of(wheel, platform).platform != platform:
        return False
    packages = install((), [requirement_of(wheel)], InstallOptions(platform), catalog)
    for package in packages:
        if not package.is_nvidia_library and (not package.build or package.build.targets is None):
            return False
    return bool(packages)


def with_frameworks(stack: Stack, pins: Iterable[Pin], catalog: Catalog) -> Stack:
    frameworks, projects = catalog.split(pins)
    packages = stack.packages
    for pin in frameworks:
        framework = catalog.framework(pin.name)
        # A bare name, for an image that has this framework, means the one inside.
        if pin == Pin(pin.name) and any(framework.installs_as(each.name) for each in packages):
            continue
        wheel = framework.as_installed(pin, stack.toolkit)
        packages = install_wheel(packages, wheel, stack.platform, stack.python, catalog)
    return stack._replace(packages=packages, projects=projects or stack.projects)


def stack_of_image(image: Image, platform: str, catalog: Catalog) -> Stack:
    """An image of the catalog with nothing added to it."""
    packages = _packages_in(image, platform, catalog)
    return Stack(platform=platform, image=image, python=image.python, packages=packages)


def _packages_in(image: Image, platform: str, catalog: Catalog) -> tuple[Package, ...]:
    own = image.framework
    if not own:
        return ()
    if own.build:
        return (own._replace(build=own.build._replace(platform=platform)),)
    pin = own.framework or Pin("pytorch", own.version, own.variant)
    wheel = catalog.framework(pin.name).nearest(pin, None)
    packages = install_wheel((), wheel, platform, None, catalog)
    if wheel.framework.name == "pytorch" and packages[0].build:
        # An image holds the matching releases of these two, but see github.com/pytorch/pytorch/issues/91097.
        torch = requirement_of(wheel)
        lacks_torchaudio = "pytorch/pytorch:" in image.ref and packages[0].release < (2,)
        for name in ("torchvision",) if lacks_torchaudio else ("torchvision", "torchaudio"):
            # A later torchaudio would also take this torch, but is not the one in the image.
            # In the 2.0 series alone, its numbers ran ahead of torch's.
            newest = "2.0.2" if wheel.version.startswith("2.0.") else wheel.version
            if name == "torchaudio" and newest.startswith("1."):
                newest = "0." + newest.removeprefix("1.")
            companion = Requirement(name, f"<={newest}", variant=torch.variant)
            more = install(packages, [torch, companion], InstallOptions(platform), catalog)
            packages = more if all(each.build for each in more[len(packages) :]) else packages
    return tuple(each._replace(brought_by=BASE_IMAGE, framework=None, unpinned=False) for each in packages)
