"""The stack in the image that a Dockerfile builds."""

from functools import partial
from pathlib import Path

from imagegen.catalog.catalog import Catalog
from imagegen.files.text import read_text
from imagegen.model import labels
from imagegen.model.errors import BadInput
from imagegen.model.image import Image
from imagegen.model.origin import Origin
from imagegen.model.stack import Stack
from imagegen.model.steps import REPAIRS
from imagegen.model.versions import dotted
from imagegen.read.dockerfile.bases import Stage, stage_on
from imagegen.read.dockerfile.build import Build
from imagegen.read.dockerfile.context import find_checkout, find_context
from imagegen.read.dockerfile.leftovers import leftovers
from imagegen.read.dockerfile.own_base import SCAN_IF_ANOTHER, dockerfile_of_base
from imagegen.read.dockerfile.running import start_container, starts_a_program
from imagegen.read.dockerfile.settings import harmful_settings
from imagegen.read.dockerfile.start_faults import start_faults
from imagegen.read.image_config import with_labels
from imagegen.read.machine.disk import BuildContext
from imagegen.read.machine.files import File, glob
from imagegen.read.machine.inventory import stack_of
from imagegen.read.machine.limits import LARGEST_FILE, Budget, PastLimit
from imagegen.read.machine.unknown import quoted
from imagegen.read.options import ReadOptions
from imagegen.read.start_requirements import requirements_in


def read_dockerfile_text(text: str, name: str, options: ReadOptions, catalog: Catalog) -> Stack:
    """For text that has no folder, such as an image's history. Whatever it copies is unread."""
    return stack_of_stage(Build(text, name, options, catalog).target(), name)


def follow_dockerfile(path: Path, text: str, options: ReadOptions, catalog: Catalog) -> Stage:
    """The target stage, as its last instruction leaves it."""
    if options.context and not options.context.is_dir():
        raise BadInput(f"{options.context}: the build context is not a folder.")
    build = Build(text, str(path), options, catalog)
    build.context = (
        BuildContext(options.context, path) if options.context else find_context(path, build.instructions)
    )
    build.checkout = find_checkout(path) if "clone" in text or ".git" in text else None
    build.own_base = partial(_own_base, path, options, catalog)
    stage = build.target()
    # A patch may be made in an earlier stage, or by a script in a heredoc.
    for step in build.instructions:
        for words in (step.value, *(heredoc.body for heredoc in step.heredocs)):
            stage.machine.signs |= {repair for repair in REPAIRS if repair in words}
    return stage


def _own_base(dockerfile: Path, options: ReadOptions, catalog: Catalog, ref: str) -> Stage | None:
    path = dockerfile_of_base(ref, dockerfile)
    if not path:
        return None
    stage = follow_dockerfile(path, read_text(path, LARGEST_FILE), options._replace(target=None), catalog)
    what = f"{quoted(ref)} was taken to be built from {path.name}."
    stage.machine.omissions.note(what, SCAN_IF_ANOTHER, Origin(str(path)))
    return stage


def stage_of_image(ref: str, origin: Origin, options: ReadOptions, catalog: Catalog) -> Stage:
    return stage_on(ref, origin, options, catalog, Budget())


def stack_of_stage(stage: Stage, name: str) -> Stack:
    machine = stage.machine
    try:
        start_container(stage)
        if machine.context and not machine.scripts and not starts_a_program(stage):
            from imagegen.read.dockerfile.workplace import note_main_programs

            note_main_programs(stage)
    except (PastLimit, RecursionError) as error:
        raise BadInput(
            f"{stage.start_origin}: the start command is too long or too deep to follow."
        ) from error
    machine.omissions.gaps += [*leftovers(stage), *harmful_settings(stage), *start_faults(stage)]
    default = machine.environments.of_program("python", stage.scope.get("PATH", ""), stage.folder)
    stack = stack_of(machine, name, default)._replace(
        image=_as_amended(stage),
        image_origin=stage.origin,
        variables=_variables(stage),
        variable_origins=tuple(machine.variable_origins.items()),
        only_serves=starts_a_program(stage) and not machine.compilations,
    )
    if stage.image.nvcc and not stack.cuda:
        stack = stack._replace(cuda=stage.image.cuda, gcc=machine.gcc)
    if labels.TARGETS not in stage.labels:
        return stack
    # A generated Dockerfile says what it compiles. Its packages are still the ones that it installs.
    labelled = with_labels(stack, stage.labels, machine.catalog)
    return labelled._replace(
        packages=stack.packages or labelled.packages,
        gaps=machine.omissions.settled(has_gpu_code=True),
        targets_origin=stack.targets_origin or stage.origin,
    )


def _variables(stage: Stage) -> tuple[tuple[str, str], ...]:
    """A wheel's folder that ldconfig was told of serves as one on LD_LIBRARY_PATH does."""
    variables, files = dict(stage.variables), stage.machine.files
    for path in glob(files, "/etc/ld.so.conf.d/*"):
        entry = files.find(path)
        for folder in entry.text().split() if isinstance(entry, File) else ():
            if "-packages/" in folder:
                variables["LD_LIBRARY_PATH"] = (
                    f"{folder}:{variables.get('LD_LIBRARY_PATH', '$LD_LIBRARY_PATH')}"
                )
    return tuple(variables.items())


def _as_amended(stage: Stage) -> Image:
    image = stage.image
    if any(name.startswith(("NVIDIA_REQUIRE_", "NVIDIA_DISABLE_")) for name in stage.variables):
        inherited = {"NVIDIA_REQUIRE_CUDA": " ".join(image.requirements)}
        if image.cuda:
            inherited["CUDA_VERSION"] = dotted(image.cuda)
        image = image._replace(requirements=requirements_in(inherited | stage.variables), unverified=())
    if stage.machine.compat_removed:
        image = image._replace(compat="none")
    return image
