"""A project's packages on the image that --image names."""

from imagegen.catalog.catalog import Catalog
from imagegen.model.files import Files
from imagegen.model.origin import Origin
from imagegen.model.stack import Stack
from imagegen.read.dockerfile.bases import Stage, stage_with
from imagegen.read.frameworks import stack_of_image
from imagegen.read.machine.limits import Budget
from imagegen.read.options import ReadOptions

_CHOSEN_BY_OPTIONS = ("platform", "image", "image_origin", "variables", "contents", "cuda", "gcc")


def stage_to_install_on(base: Stack, options: ReadOptions, catalog: Catalog) -> Stage:
    """As after FROM, so that an installer keeps what the image has."""
    assert base.image
    stage = stage_with(base.image, Origin(base.image.ref), options, catalog, Budget())
    machine, system = stage.machine, stage.machine.environments.system
    # The user may install in a running container, and add tools such as git there first.
    machine.is_building = False
    machine.absent_programs = machine.absent_libraries = frozenset()
    was_read = base.packages != stack_of_image(base.image, options.platform, catalog).packages
    packages = base.packages if was_read else system.packages
    system.packages = tuple(each._replace(origin=None) for each in packages)
    system.prefix = base.main_environment
    return stage


def installed_on(base: Stack, stack: Stack) -> Stack:
    """`stack` holds what is left of the base's packages too."""
    empty = Stack()
    found = {name: value for name, value in stack._asdict().items() if value != getattr(empty, name)}
    for name in _CHOSEN_BY_OPTIONS:
        found.pop(name, None)
    return base._replace(**found)._replace(
        packages=stack.packages,
        system_packages=base.system_packages + stack.system_packages,
        binaries=base.binaries + stack.binaries,
        files=_both_files(base.files, stack.files),
        gaps=base.gaps + stack.gaps,
    )


def laid_over(base: Stack, stack: Stack) -> Stack:
    """For what no installer puts there, such as a paste of `pip list`."""
    kept = tuple(package for package in base.packages if not stack.package(package.name))
    return installed_on(base, stack._replace(packages=kept + stack.packages))


def _both_files(base: Files | None, added: Files | None) -> Files | None:
    if not base or not added:
        return base or added
    return base._replace(gpu_files=base.gpu_files + added.gpu_files, faults=base.faults + added.faults)
