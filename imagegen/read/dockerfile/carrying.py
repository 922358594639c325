"""What a COPY brings besides files: packages, a toolkit, compiled code, and what was not read of them."""

import posixpath
import re

from imagegen.model.origin import Origin
from imagegen.model.package import BASE_IMAGE
from imagegen.model.references import parse_reference
from imagegen.model.steps import FailingStep
from imagegen.model.versions import dotted
from imagegen.read.dockerfile.bases import Stage
from imagegen.read.dockerfile.copying import Copied
from imagegen.read.dockerfile.leftovers import note_copy
from imagegen.read.dockerfile.lost_packages import note_interpreter, note_packages, report_wrong_folder
from imagegen.read.machine.environments import Environment
from imagegen.read.machine.files import File, absolute, glob, is_within
from imagegen.read.machine.inventory import decides_gpu_code
from imagegen.read.machine.machine import CONDAS_NVCC
from imagegen.read.machine.unknown import CHECK_THE_IMAGE, Omissions, quoted

_MAY_HOLD_PACKAGES = re.compile(
    r"^/(usr(/local)?(/lib(64)?)?|opt|root|home(/[^/]+)?)?$"
    r"|conda|mamba|pixi|env\b|envs|site-packages|dist-packages|\.local|python|wheel|\.whl|torch|tensorrt|cuda"
)
_IS_ENVIRONMENT = re.compile(r"(conda3?|forge3?|/\.?v?envs?|virtualenvs|site-packages|dist-packages)$")
_READY_MADE = re.compile(r"/(\.?venv|site-packages|dist-packages|conda)$|env[^/]*\.tar[^/]*$")
_PACKAGE_FOLDER = re.compile(r"/python[^/]*(/(site|dist)-packages(/\*|/torch\*?)?)?")
_NO_PROGRAM = re.compile(r"\.(css|js|html|json|ya?ml|conf|crt|pem|md)$")
# Images that lend a tool, and hold no GPU code.
_TOOL_IMAGES = ("astral-sh/", "micromamba", "pixi", "distroless", "ffmpeg", "lambda-adapter", "oven/bun")
# Their programs and libraries have many names.
_SERVERS = ("llama.cpp", "ollama")
_OF_NVIDIAS_SERVERS = re.compile(r"tritonserver|tensorrt|nvinfer")
_TOOLKIT_PARTS = {
    "include": "cuda_runtime.h",
    "bin/ptxas": "ptxas",
    "nvvm": "libdevice",
    "nvvm/libdevice": "libdevice",
}


def from_context(stage: Stage, copied: Copied, origin: Origin) -> None:
    """An environment that was made outside the build."""
    if _READY_MADE.search(copied.source) or copied.target.endswith("-packages"):
        what = f"The packages in {quoted(copied.source.lstrip('/'))} come ready-made, and were not read."
        stage.machine.omissions.gap(what, "Check that folder itself with `imagegen check FOLDER`.", origin)
    elif re.search(r"\.(tar(\.\w+)?|tgz)$", copied.source) and stage.image.ref == "scratch":
        what = f"The system in {quoted(copied.source.lstrip('/'))} comes ready-made, and was not read."
        stage.machine.omissions.gap(what, CHECK_THE_IMAGE, origin)


def from_stage(stage: Stage, source: Stage, copied: Copied, origin: Origin) -> None:
    ours, theirs = stage.machine, source.machine
    if posixpath.basename(copied.source) not in ("uv", "uvx"):
        ours.absent_programs = ours.absent_libraries = frozenset()
    has_packages = _carry_packages(stage, source, copied, origin)
    note_copy(stage, source, copied.source, origin)
    note_interpreter(stage, copied.source)
    report_wrong_folder(stage, source, copied.source, origin)
    if has_packages:
        ours.requested += theirs.requested
        ours.requested_with_dependencies += theirs.requested_with_dependencies
        ours.from_source |= theirs.from_source
        ours.has_installed_a_folder |= theirs.has_installed_a_folder
        if not theirs.has_only_what_pip_installs:
            ours.base_packages = None
        ours.passed_over += theirs.passed_over
        ours.passed_over_by_conda += theirs.passed_over_by_conda
        managed = {key: each for key, each in theirs.system_packages.items() if each.is_from_a_manager}
        ours.system_packages = managed | ours.system_packages
        if any(each.name in CONDAS_NVCC for each in managed.values()):
            ours.nvcc = ours.nvcc or theirs.nvcc
    ours.take_compiled_code(theirs)
    if source.image.cuda or theirs.nvcc:
        _carry_toolkit(stage, source, copied.source, origin)

    # What was not read in a stage matters only if its results can arrive here.
    has_wheels = bool(glob(theirs.files, absolute("*.whl", copied.source)))
    may_hold_packages = has_packages or has_wheels or bool(_MAY_HOLD_PACKAGES.search(copied.source))
    # A step that fails stops the build, whatever is taken from its stage.
    ours.omissions.add(Omissions([gap for gap in theirs.omissions.gaps if isinstance(gap, FailingStep)]))
    if may_hold_packages or theirs.compilations or theirs.nvcc or theirs.downloads_gpu_code:
        ours.omissions.add(theirs.omissions)
    elif theirs.environments.system.python or theirs.environments.by_prefix:
        ours.omissions.add_as_doubts(theirs.omissions)
    is_unknown = source.image.existence in ("unknown", "opaque") and not _NO_PROGRAM.search(copied.source)
    if is_unknown and not _lends_a_tool(source, may_hold_packages):
        what = f"{quoted(copied.source)} is copied from {source.image.ref}, which the catalog does not know."
        report = ours.omissions.gap if may_hold_packages else ours.omissions.doubt
        report(what, CHECK_THE_IMAGE, origin)
    elif not has_packages and _takes_gpu_code_of_base(source, copied.source):
        what = f"A part of {source.image.ref} is copied, and the GPU code in that part was not read."
        if all(each.what != what for each in ours.omissions.doubts):
            ours.omissions.doubt(what, CHECK_THE_IMAGE, origin)


def _takes_gpu_code_of_base(source: Stage, path: str) -> bool:
    """The catalog knows what such an image runs as a whole, and not what a part of it needs."""
    if _NO_PROGRAM.search(path) or isinstance(source.machine.files.find(path), File):
        return False
    if source.image.cuda and _OF_NVIDIAS_SERVERS.search(path):
        return True
    packages = filter(decides_gpu_code, source.machine.environments.system.packages)
    names = [each.name for each in packages if each.brought_by == BASE_IMAGE]
    return any(name in _SERVERS or name in path.split("/") for name in names)


def _lends_a_tool(source: Stage, may_hold_packages: bool) -> bool:
    reference = parse_reference(source.image.ref)
    is_official = not reference.registry and "/" not in reference.path.removeprefix("library/")
    return (is_official and not may_hold_packages) or any(name in reference.path for name in _TOOL_IMAGES)


def _carry_packages(stage: Stage, source: Stage, copied: Copied, origin: Origin) -> bool:
    has_packages = False
    for environment in source.machine.environments:
        is_whole = _carry_whole(stage, source, environment, copied)
        if is_whole or _carry_package_folder(stage, source, environment, copied):
            has_packages = True
            note_packages(stage, source, environment, copied, origin)
    if not has_packages and copied.target.endswith("-packages") and _was_filled_by_hand(copied):
        for environment in source.machine.environments:
            stage.machine.environments.system.take(environment.packages)
        return True
    if has_packages or not _IS_ENVIRONMENT.search(copied.source):
        return has_packages
    # The stage's packages went to a place that was not followed, which must be this one.
    if copied.source.endswith(("venv", "venvs")):
        what = f"{quoted(copied.source)} looks like a Python environment, but no step was seen to make it."
        stage.machine.omissions.doubt(what, CHECK_THE_IMAGE, origin)
    for environment in source.machine.environments:
        stage.machine.environments.at(copied.target, environment.python).take(environment.packages)
    return True


def _was_filled_by_hand(copied: Copied) -> bool:
    """A folder such as /staged-packages, into which a step copied site-packages."""
    return copied.source.endswith("packages") and not _IS_ENVIRONMENT.search(copied.source)


def _carry_whole(stage: Stage, source: Stage, environment: Environment, copied: Copied) -> bool:
    """A venv or a conda prefix stays an environment of its own."""
    ours, theirs = stage.machine.environments, source.machine.environments
    for prefix in theirs.prefixes_of(environment):
        if is_within(prefix, copied.source) and prefix not in environment.other_folders:
            new_prefix = absolute(posixpath.relpath(prefix, copied.source), copied.target)
        elif environment.is_packed:
            new_prefix = copied.target
        else:
            continue
        copy = ours.at(new_prefix)
        copy.python = environment.python
        copy.take(environment.packages)
        if prefix == theirs.conda_root:
            ours.conda_root = ours.conda_root or new_prefix
        return True
    return False


def _carry_package_folder(stage: Stage, source: Stage, environment: Environment, copied: Copied) -> bool:
    """site-packages, or the folder of `--user` or `--prefix`, joins the environment that it lands in."""
    ours, theirs = stage.machine.environments, source.machine.environments
    prefixes = theirs.prefixes_of(environment)
    if environment is theirs.system:
        prefixes.append("/usr/local")
    holds_all = any(_holds_packages_of(prefix, copied.source) for prefix in prefixes)
    holds_added = any(_holds_packages_of(folder, copied.source) for folder in environment.other_folders)
    if not holds_all and not holds_added:
        return False
    enclosing = [each for prefix, each in ours.by_prefix.items() if is_within(copied.target, prefix)]
    target = enclosing[-1] if enclosing else ours.system
    target.python = target.python or environment.python
    target.take(tuple(each for each in environment.packages if holds_all or each.brought_by != BASE_IMAGE))
    if not holds_all:
        target.other_folders += (copied.target,)
    return True


def _holds_packages_of(prefix: str, path: str) -> bool:
    libraries = f"{prefix}/lib"
    if is_within(libraries, path):
        return True
    return is_within(path, libraries) and bool(_PACKAGE_FOLDER.fullmatch(path.removeprefix(libraries)))


def _carry_toolkit(stage: Stage, source: Stage, path: str, origin: Origin) -> None:
    machine = stage.machine
    cuda = (source.image.cuda or source.machine.nvcc or ())[:2]
    inside = re.fullmatch(r"/usr/local/cuda[^/]*/?(.*)", path)
    is_whole = path in ("/", "/usr", "/usr/local") or bool(inside and not inside[1])
    holds_libraries = is_whole or re.search(r"/cuda[^/]*/(lib64|targets)|/lib(cu(?!dnn)|nv)", path)
    if is_whole and source.machine.nvcc:
        machine.add_system_package("cuda-toolkit", dotted(cuda), "apt", origin)
        machine.nvcc = machine.nvcc or source.machine.nvcc
    elif holds_libraries:
        part = "cuda-cudart" if "-base-" in source.image.ref else "cuda-libraries"
        machine.add_system_package("-".join([part, *map(str, cuda)]), None, "apt", origin)
    if inside and inside[1] in _TOOLKIT_PARTS:
        machine.add_system_package(_TOOLKIT_PARTS[inside[1]], None, "copy", origin)
    cudnn = re.search(r"cudnn([0-9]?)", source.image.ref)
    if cudnn and ("cudnn" in path or re.fullmatch(r"/|/usr|/usr/lib(/\w+-linux-gnu)?", path)):
        machine.add_system_package(f"libcudnn{cudnn[1] or 9}", None, "apt", origin)
