"""What a stage starts with: its base image's variables, Python and packages."""

import re
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from imagegen.catalog.catalog import Catalog
from imagegen.catalog.contents import contents_of, plain_system
from imagegen.catalog.images import find_image
from imagegen.catalog.recipes import recipe_of
from imagegen.model.errors import BadInput
from imagegen.model.image import Image
from imagegen.model.origin import Origin
from imagegen.model.package import BASE_IMAGE, Package
from imagegen.model.references import Reference, parse_reference
from imagegen.model.requirement import Requirement
from imagegen.model.stack import Stack
from imagegen.model.versions import Version, dotted
from imagegen.read.frameworks import stack_of_image
from imagegen.read.installer import InstallOptions, install
from imagegen.read.installers.stops.absent_programs import note_base
from imagegen.read.installers.system import default_python
from imagegen.read.machine.files import File, Folder
from imagegen.read.machine.limits import Budget
from imagegen.read.machine.machine import Machine
from imagegen.read.machine.newest_python import newest_python
from imagegen.read.options import ReadOptions
from imagegen.read.preinstalled import with_preinstalled

USUAL_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
_NGCS_CONSTRAINTS = "/etc/pip/constraint.txt"
_CONDA = "/opt/conda"
_WITH_TORCH = ("torch", "torchvision", "torchaudio", "triton", "xformers")


class CopiedPackages(NamedTuple):
    python: Version
    target: str
    # As Python's own image lays them out. Debian's Python has dist-packages.
    to_site_packages: bool
    is_a_venv: bool
    origin: Origin


@dataclass
class Stage:
    image: Image
    origin: Origin
    machine: Machine
    # The base image's own variables, as far as they are known.
    inherited: dict[str, str]
    arguments: dict[str, str] = field(default_factory=dict)
    variables: dict[str, str] = field(default_factory=dict)
    labels: dict[str, str] = field(default_factory=dict)
    folder: str = "/"
    home: str = "/root"
    shell: tuple[str, ...] = ("/bin/sh", "-c")
    entrypoint: tuple[str, ...] = ()
    # Unless it does, the base's own still holds.
    sets_entrypoint: bool = False
    default_arguments: tuple[str, ...] = ()
    start_origin: Origin | None = None
    ports: tuple[str, ...] = ()
    # The COPY that brought a venv from another stage.
    copied_venv: Origin | None = None
    copied_packages: tuple[CopiedPackages, ...] = ()
    user_origin: Origin | None = None
    # What FROM's --platform names, such as linux/amd64.
    platform: str = ""

    @property
    def scope(self) -> dict[str, str]:
        """ENV wins over an ARG of the same name."""
        self.machine.budget.spend((len(self.arguments) + len(self.variables)) / 200)
        return self.inherited | self.arguments | self.variables

    def fork(self) -> "Stage":
        return replace(
            self,
            machine=self.machine.fork(),
            arguments=dict(self.arguments),
            variables=dict(self.variables),
            labels=dict(self.labels),
        )


def stage_on(ref: str, origin: Origin, options: ReadOptions, catalog: Catalog, budget: Budget) -> Stage:
    return stage_with(_find(ref, origin, options.platform, catalog), origin, options, catalog, budget)


def stage_with(image: Image, origin: Origin, options: ReadOptions, catalog: Catalog, budget: Budget) -> Stage:
    ref = image.ref
    reference = parse_reference(ref)
    machine = Machine(options, catalog, budget)
    machine.is_building = True
    machine.base = f"{reference.path.removeprefix('library/')}:{reference.tag or 'latest'}"
    machine.base_is_unknown = image.existence == "unknown" and not image.cuda
    tagged_system = re.search(r"ubuntu[:-]?([0-9]{2}\.04)", ref)
    machine.os = image.os or (f"ubuntu{tagged_system[1]}" if tagged_system else reference.path)
    if machine.base.startswith("ubuntu:"):
        machine.os = plain_system(ref, catalog) or machine.os
    machine.has_other_apt_sources = reference.path.removeprefix("library/") not in ("nvidia/cuda", "ubuntu")
    machine.system = plain_system(ref, catalog) if machine.has_other_apt_sources else machine.os
    machine.base_packages = _python_packages_of(machine.base, catalog)
    machine.base_has_python = reference.path.rpartition("/")[2] not in ("cuda", "ubuntu", "debian")
    machine.base_may_name_targets = reference.path == "nvidia/pytorch" or image.existence == "unknown"
    note_base(machine, reference)
    contents = contents_of(Stack(platform=options.platform, image=image), catalog)
    machine.glibc = contents.glibc if contents else None
    machine.nvcc = image.cuda if image.nvcc else None
    machine.gcc = catalog.systems[machine.os].gcc if image.nvcc and machine.os in catalog.systems else None

    system = machine.environments.system
    packages = _packages_in(image, options.platform, catalog)
    packages = with_preinstalled(packages, image, options.platform, catalog)
    system.packages = tuple(each._replace(origin=origin) for each in packages)
    machine.base_has_tensorflow = "tensorflow" in reference.path
    system.python = image.python or (
        options.python if image.existence == "unknown" or system.packages else None
    )
    if reference.path.startswith("nvidia/") and system.packages:
        system.python = system.python or default_python(machine)
    system.python = system.python or newest_python(machine, machine.base, origin)
    machine.environments.python_is_chosen = bool(system.python)

    stage = Stage(image, origin, machine, {"PATH": USUAL_PATH, "LD_LIBRARY_PATH": "$LD_LIBRARY_PATH"})
    if image.cuda or image.framework or machine.base_is_unknown:
        stage.inherited["NVIDIA_DRIVER_CAPABILITIES"] = "compute,utility"
    if image.cuda:
        stage.inherited["CUDA_VERSION"] = dotted(image.cuda)
    if reference.path == "nvidia/cuda":
        architecture = "sbsa" if options.platform == "arm64" else "x86_64"
        stage.inherited |= {"NVARCH": architecture, "NVIDIA_VISIBLE_DEVICES": "all"}
        machine.files.place("/usr/local/cuda", Folder())
    if image.python and reference.path.endswith("python"):
        stage.inherited["PYTHON_VERSION"] = dotted(image.python)
    if re.search(r"conda|mamba|forge|pytorch/pytorch|jupyter/", reference.path) or _has_conda(image, catalog):
        _add_conda(stage, reference.path)
    if reference.path == "pytorch/pytorch" and system.packages and system.packages[0].release < (2, 5):
        # Conda installed these, so pip's libraries for another torch overwrite nothing.
        system.stand_ins = frozenset(each.name for each in system.packages if each.is_nvidia_library)
    if reference.path == "pytorch/pytorch" and system.packages:
        machine.base_may_protect_python = system.packages[0].release >= (2, 10)
    if reference.path.endswith("pytorch") and system.packages:
        stage.folder = "/workspace"
        stage.inherited["PYTORCH_VERSION"] = system.packages[0].version
    if _holds_pip_to_its_torch(reference) and system.packages:
        pin = f"torch=={system.packages[0].release_for_installers}\n"
        machine.files.place(_NGCS_CONSTRAINTS, File(origin, pin))
        stage.inherited["PIP_CONSTRAINT"] = _NGCS_CONSTRAINTS
    return stage


def _holds_pip_to_its_torch(reference: Reference) -> bool:
    """NVIDIA's release notes go on naming the file, but what later months put in it is not on record."""
    return reference.path == "nvidia/pytorch" and "25.03" <= (reference.tag or "") < "25.06"


def _packages_in(image: Image, platform: str, catalog: Catalog) -> tuple[Package, ...]:
    """A wheel that is built on PyTorch, as vLLM's is, comes with the PyTorch that it pins."""
    packages = stack_of_image(image, platform, catalog).packages
    build = image.framework.build if image.framework else None
    if not build or all(each.requirement.name != "torch" for each in build.dependencies):
        return packages
    wanted = Requirement(build.name, f"=={build.version}")
    installed = install((), [wanted], InstallOptions(platform, image.python), catalog)
    pinned = [each for each in installed if each.build and not each.unpinned]
    # Its kernels for some GPUs only, such as FlashAttention's, are its own affair.
    general = [each for each in pinned if each.brought_by != build.name or each.name in _WITH_TORCH]
    return tuple(each._replace(brought_by=BASE_IMAGE) for each in general)


def _python_packages_of(base: str, catalog: Catalog) -> frozenset[str] | None:
    for pattern, packages in catalog.section("notes/base_packages")["bases"].items():
        if re.fullmatch(pattern, base):
            return frozenset(packages.split())
    return None


def _has_conda(image: Image, catalog: Catalog) -> bool:
    if image.existence != "from-recipe":
        return False
    recipe = recipe_of(parse_reference(image.same_as or image.ref), catalog)
    return recipe is not None and recipe.conda


def _add_conda(stage: Stage, repository: str) -> None:
    environments = stage.machine.environments
    environments.conda_root = _CONDA
    environments.by_prefix[_CONDA] = environments.system
    environments.conda_channels = ("conda-forge",) if re.search(r"forge|mamba|jupyter", repository) else ()
    stage.inherited |= {"PATH": f"{_CONDA}/bin:{USUAL_PATH}", "CONDA_DIR": _CONDA}
    if "micromamba" in repository:
        stage.inherited |= {"MAMBA_ROOT_PREFIX": _CONDA, "MAMBA_USER": "mambauser"}
        stage.folder = "/tmp"


def _find(ref: str, origin: Origin, platform: str, catalog: Catalog) -> Image:
    try:
        if re.search(r":-|--|[:-]$", ref.rpartition("/")[2]):
            raise BadInput(f"{ref[:200]!r} has an empty part.")
        return find_image(ref[:500], platform, catalog)
    except BadInput as error:
        raise BadInput(f"{origin}: {error} If an ARG has no default, add --build-arg NAME=VALUE.") from error
