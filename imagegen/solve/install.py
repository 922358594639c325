"""The commands that put a selection of packages into a picked image."""

import shlex

from imagegen.catalog.catalog import Catalog
from imagegen.catalog.documented import wheel_of
from imagegen.catalog.frameworks import Wheel
from imagegen.catalog.import_bounds import can_be_kept, import_bounds
from imagegen.catalog.needs import needs_of
from imagegen.catalog.numpy_bounds import missing_numpy_bound
from imagegen.catalog.systems import python_packages
from imagegen.model.findings import Json
from imagegen.model.labels import VENV
from imagegen.model.package import BASE_IMAGE, Package, SystemPackage
from imagegen.model.pin import Pin
from imagegen.model.requirement import Requirement
from imagegen.model.stack import Stack
from imagegen.model.versions import Version, dotted
from imagegen.read.installer import InstallOptions, install
from imagegen.rules.chain import Chain
from imagegen.rules.packages.shadows import wheels_are_not_shadowed
from imagegen.solve.selection import Selection

_SHORT_LIST = 3
_MOST_NAMED = 6
_UV = "/opt/uv"
_WHEEL_FOLDERS = f"{VENV}/lib/python3*/site-packages/nvidia/*/lib"
# Where some platforms mount the driver.
_DRIVER_FOLDER = "/usr/local/nvidia/lib64"


def after_setup(stack: Stack, catalog: Catalog) -> Stack:
    """The stack once the printed commands have prepared the image for its packages."""
    stack = stack._replace(system_packages=_system_packages(stack, catalog))
    folders = [_WHEEL_FOLDERS] if needs_of(stack.packages, catalog).in_wheels else []
    if _hides_wheels(stack, catalog):
        folders.append(_DRIVER_FOLDER)
    elif folders:
        folders.append("$LD_LIBRARY_PATH")
    return stack._replace(variables=(("LD_LIBRARY_PATH", ":".join(folders)),)) if folders else stack


def _hides_wheels(stack: Stack, catalog: Catalog) -> bool:
    """Whether the image's own LD_LIBRARY_PATH would load an older library than pip's."""
    return any(wheels_are_not_shadowed(Chain(stack._replace(variables=()), None, catalog)))


def _system_packages(stack: Stack, catalog: Catalog) -> tuple[SystemPackage, ...]:
    """A Python with its headers, and what the packages need at run time beyond the image."""
    os = stack.image.os if stack.image else None
    system = catalog.systems.get(os or "")
    if not os or not system or not system.packager:
        return ()
    python = _system_python(stack, catalog) or system.pythons[0]
    _, runs, builds = python_packages(python, os, catalog)
    tools = needs_of(stack.packages, catalog).system_packages(system.packager)
    return tuple(SystemPackage(name, installer=system.packager) for name in (*runs, *builds, *tools))


def install_commands(stack: Stack, selection: Selection, catalog: Catalog) -> list[str]:
    """To run in order, as root, in one shell."""
    if not selection.packages:
        return []
    setup = _setup(stack, catalog)
    commands = [setup] if setup else []
    commands += pip_commands(stack, selection, catalog)
    if setup and needs_of(stack.packages, catalog).in_wheels:
        commands.append(f"ls -d {_WHEEL_FOLDERS} >/etc/ld.so.conf.d/00-wheels.conf && ldconfig")
    if setup and _hides_wheels(stack, catalog):
        commands.append(f"export LD_LIBRARY_PATH={_DRIVER_FOLDER}")
    return commands


def pip_commands(stack: Stack, selection: Selection, catalog: Catalog) -> list[str]:
    """One command for each index, PyPI last: by then its packages' needs are met from the others."""
    wheels = {wheel.package_name: wheel for wheel in selection.wheels}
    by_index: dict[str | None, list[str]] = {}
    from_source = []
    for package in to_pin(stack, catalog):
        wheel, build = wheels.get(package.name), package.build
        if wheel:
            by_index.setdefault(wheel.index_url(stack.platform), []).extend(wheel.requirements())
        elif _is_built_against_torch(package):
            from_source.append(str(pinned(package, with_variant=False)))
        else:
            index = build.index_url if build and not build.on_pypi else None
            by_index.setdefault(index, []).append(str(pinned(package, with_variant=False)))
    for bound in (*_numpy_bounds(stack, catalog), *_unlisted_bounds(stack, catalog)):
        if not any(bound in words for words in by_index.values()):
            by_index.setdefault(None, []).append(bound)
    commands = []
    for index in sorted(by_index, key=lambda index: index is None):
        commands.append(
            shlex.join(["pip", "install", *by_index[index], *(["--index-url", index] if index else [])])
        )
    if from_source:
        # With no isolation, pip does not fetch what their setup.py imports.
        commands.append("pip install setuptools wheel packaging ninja psutil")
        commands.append(shlex.join(["pip", "install", "--no-build-isolation", *from_source]))
    return commands


def _unlisted_bounds(stack: Stack, catalog: Catalog) -> list[str]:
    """The search has seen to the dependencies that the stack lists."""
    pins = [pinned(each) for each in stack.packages if not each.brought_by]
    bounds = [each.requirement for each in import_bounds(stack.packages, pins, catalog)]
    return [str(each) for each in bounds if not stack.package(each.name) and can_be_kept(each, pins)]


def _numpy_bounds(stack: Stack, catalog: Catalog) -> list[str]:
    bounds = {missing_numpy_bound(package, stack.python, catalog) for package in stack.packages}
    # `numpy<2` sorts first, and says all that `numpy<2.6` does.
    return [] if stack.package("numpy") else sorted(filter(None, bounds))[:1]


def _is_built_against_torch(package: Package) -> bool:
    """There is only source, whose setup.py imports torch."""
    build = package.build
    if not build or not build.source_only:
        return False
    return any(each.requirement.name == "torch" and not each.extra for each in build.dependencies)


def pinned(package: Package, *, with_variant: bool = True) -> Requirement:
    is_elsewhere = package.build is not None and not package.build.on_pypi
    variant = package.variant if with_variant and is_elsewhere else None
    return Requirement(
        package.name, f"=={package.version}" if package.version else "", package.extras, variant
    )


def to_pin(stack: Stack, catalog: Catalog) -> list[Package]:
    """What was asked for, and each dependency that the installer would otherwise choose differently."""
    chosen = [each for each in stack.packages if not each.brought_by]
    torch = stack.package("torch")
    if torch and torch not in chosen and any(map(_is_built_against_torch, stack.packages)):
        chosen.insert(0, torch)
    options = InstallOptions(stack.platform, stack.python)
    while True:
        # The install from PyPI comes last, and no longer names the builds from other indexes.
        pins = [pinned(each) for each in chosen]
        first = install((), [each for each in pins if each.variant], options, catalog)
        installed = install(first, [each for each in pins if not each.variant], options, catalog)
        builds = {each.name: each.build for each in installed}
        strays = [each for each in stack.packages if each.name in builds and each.build != builds[each.name]]
        stray = next((each for each in strays if each not in chosen), None)
        if not stray:
            return chosen
        chosen.append(stray)


def cell_packages(stack: Stack, catalog: Catalog) -> tuple[tuple[Pin, ...], list[str]]:
    """The `framework` and `pip` of a matrix cell that holds these packages."""
    pins, pip = stack.projects, []
    for package in to_pin(stack, catalog):
        wheel = wheel_of(package, catalog)
        # Only a framework gets an index of its own.
        is_elsewhere = package.build is not None and not package.build.on_pypi
        if wheel and (package.framework or is_elsewhere):
            pins += (wheel.pin,)
        else:
            pip.append(str(pinned(package)))
    return pins, pip


def framework_json(stack: Stack, selection: Selection, catalog: Catalog) -> Json | None:
    """The first framework. `install` is null where the image has it already, and `setup` brings pip."""
    if selection.wheels:
        wheel: Wheel = selection.wheels[0]
        return {
            "name": wheel.framework.name,
            "version": wheel.version,
            "variant": wheel.variant or None,
            "install": " && ".join(pip_commands(stack, selection, catalog)),
            "python": dotted(stack.python) if stack.python else None,
            "setup": _setup(stack, catalog),
        }
    for package in stack.packages:
        framework = catalog.framework_of(package.name)
        if framework and package.brought_by == BASE_IMAGE:
            described = {"name": framework.name, "version": package.version, "variant": package.variant}
            return described | {"install": None, "python": None, "setup": None}
    return None


def _system_python(stack: Stack, catalog: Catalog) -> str | None:
    system = catalog.systems.get(stack.image.os or "") if stack.image else None
    python = dotted(stack.python or ())
    return python if system and python in system.pythons else None


def _setup(stack: Stack, catalog: Catalog) -> str | None:
    """None for an image of the user's own, which has its Python already."""
    os = stack.image.os if stack.image else None
    system = catalog.systems.get(os or "")
    if not os or not system or not stack.system_packages or stack.image_origin:
        return None
    packager = "apt-get update && apt-get" if system.packager == "apt" else "dnf"
    steps = [f"{packager} install -y {' '.join(each.name for each in stack.system_packages)}"]
    if python := _system_python(stack, catalog):
        steps.append(f"{python_packages(python, os, catalog)[0]} -m venv {VENV}")
    else:
        other = dotted(stack.python or _oldest_python(stack))
        steps += [f"python3 -m venv {_UV}", f"{_UV}/bin/pip install uv"]
        steps.append(f"{_UV}/bin/uv venv --seed --python {other} {VENV}")
    return " && ".join([*steps, f". {VENV}/bin/activate", "pip install --upgrade pip"])


def _oldest_python(stack: Stack) -> Version:
    """The oldest that all the packages take, since the newest is the one that their companions lack."""
    limits = [each.build.oldest_python for each in stack.packages if each.build and each.build.oldest_python]
    return max([(3, 8), *limits])


def in_words(stack: Stack, catalog: Catalog, before: Stack | None = None) -> str:
    """An image and its packages, as they would be typed back into `check`.

    A long list would hide what is to change, so there the packages that stay as `before` are not named.
    """
    is_built_in = stack.image and stack.image.framework and not stack.image_origin
    packages = [] if is_built_in else to_pin(stack, catalog)
    kept = []
    if before and len(packages) > _SHORT_LIST:
        old = {(each.name, each.version, each.variant) for each in before.packages}
        kept = [each for each in packages if (each.name, each.version, each.variant) in old]
    # In a file, pip must know the name: `pytorch` is not torch.
    is_for_a_file = before and (before.image_origin or any(each.origin for each in before.packages))
    changed = [each for each in packages if each not in kept]
    if len(changed) > _MOST_NAMED:
        # The list may be cut short, and the packages with GPU code matter most.
        changed.sort(key=lambda each: not (each.build and each.build.cuda))
    names = [str(pinned(each) if is_for_a_file else each.framework or pinned(each)) for each in changed]
    if before and (is_for_a_file or before.package("numpy")) and not is_built_in:
        names += _numpy_bounds(stack, catalog)
    if len(names) > _MOST_NAMED + 1:
        names[_MOST_NAMED:] = [f"{len(names) - _MOST_NAMED} more (--json has the commands)"]
    if kept:
        names.append("the other packages as they are" if names else "the same packages")
    return " with ".join(filter(None, [stack.image.ref if stack.image else "", " and ".join(names)]))
