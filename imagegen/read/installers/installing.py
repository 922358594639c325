"""The part of an install that pip, uv, Poetry and the others share."""

import posixpath
import re

from imagegen.model.origin import Origin
from imagegen.model.requirement import Requirement
from imagegen.model.versions import Version, release_matches
from imagegen.read.indexes import is_private, makers_index
from imagegen.read.installer import InstallOptions
from imagegen.read.installers import llama_cpp, source_builds
from imagegen.read.installers.compilers import note_python_build
from imagegen.read.installers.deleted import report_deleted
from imagegen.read.installers.isolation import note_pip_release
from imagegen.read.installers.kernel_builds import report_kernel_builds
from imagegen.read.installers.misspelt import report_misspelt
from imagegen.read.installers.named_files import report_named_files
from imagegen.read.installers.numpy_pins import numpy_brought_along, with_numpy_held_back
from imagegen.read.installers.old_setup import note_old_setup
from imagegen.read.installers.opencv_order import opencvs_after
from imagegen.read.installers.repositories import checkout_of, take_tags_for_releases
from imagegen.read.installers.stops import poetry_2
from imagegen.read.installers.stops.absent_libraries import report_absent_headers
from imagegen.read.installers.stops.absent_programs import report_absent, report_absent_compiler
from imagegen.read.installers.stops.other_python import report_required_python
from imagegen.read.installers.stops.pins import (
    refuses_conflicts,
    report_broken_constraints,
    report_conflicts,
    report_double_pins,
)
from imagegen.read.installers.stops.releases import report_releases
from imagegen.read.installers.stops.thin_lock import report_absent_cuda_wheels
from imagegen.read.installers.stops.unbuildable import report_unbuildable
from imagegen.read.installers.unavailable import report_not_on_pypi, report_unavailable
from imagegen.read.installers.unreleased import (
    leave_out_nightlies,
    report_branch_for_later_python,
    take_branches_for_newest_releases,
)
from imagegen.read.installers.wheel_tags import report_foreign_wheels
from imagegen.read.machine.environments import Environment, Install
from imagegen.read.machine.files import File, Subtree, absolute
from imagegen.read.machine.unknown import CHECK_THE_IMAGE, UNKNOWN, quoted
from imagegen.read.projects.install_list import SET_THE_VALUE, InstallList, LocalPath, RemoteSource
from imagegen.read.projects.local import add_local_paths, use_wheel_folders
from imagegen.read.projects.markers import canonical
from imagegen.read.projects.pyproject import pyproject_in
from imagegen.read.projects.tables import read_toml
from imagegen.read.shell.command import Command

# Built from source, these decide the GPU code themselves, or replace the framework that does.
_DECIDING = ("torch", "tensorflow", "jax", "jaxlib", "vllm", "sglang", "onnxruntime", "paddle")
# These run on an engine of their own, whose release their source chooses.
_WRAPPERS = ("faster-whisper", "whisperx", "fastembed-gpu")
_ON_PYTORCHS_INDEX = {"torchao", "torchcodec"}
_ON_MIXED_PAGE = ">=1.7.1,<2.4"
_CONDAS_PIN = re.compile(r"([\w.-]{1,100}) ?= ?([0-9][\w.*+]{0,50})(=\w+)?")
_COMMAND = re.compile(r"!?(pip3?|conda) install\b")
_CORRECT_THE_LINE = "Write one such as torch==2.7.1, or put # before the line. A current pip stops at it."


def new_list(command: Command, environment: Environment) -> InstallList:
    machine = command.machine
    return InstallList(machine.files, machine.options.platform, environment.python, machine.catalog)


def carry_out(
    command: Command, environment: Environment, listed: InstallList, options: InstallOptions
) -> None:
    machine = command.machine
    machine.followed += 1
    with_dependencies = options.with_dependencies and not listed.is_locked
    if command.name != "poetry" and any(each.url.startswith("git+") for each in listed.remote_sources):
        # Poetry has a git of its own.
        report_absent(command, "git")
    _use_checkout(command, listed)
    _use_own_project(command, listed)
    use_wheel_folders(listed)
    named = {each.name for each in listed.requirements}
    takes_only_its_list = any(word.endswith("pyproject.toml") for word in command.arguments)
    if not listed.is_locked and not takes_only_its_list:
        for local in listed.local_paths:
            report_named_files(command, listed, local.path)
            report_required_python(command, listed, local.path, environment.python)
    machine.has_installed_a_folder |= bool(listed.local_paths) or listed.is_locked
    add_local_paths(listed, with_dependencies, with_uv_sources=options.first_index)
    report_unavailable(command, listed)
    report_not_on_pypi(command, listed)
    report_misspelt(command, listed)
    report_double_pins(command, listed)
    if not options.first_index:
        options = options._replace(not_upgraded=frozenset(each.name for each in listed.requirements) - named)
    take_tags_for_releases(machine, listed, _DECIDING)
    report_branch_for_later_python(command, listed)
    take_branches_for_newest_releases(machine, listed)
    leave_out_nightlies(command, listed, options)
    for text, origin in listed.invalid:
        _report_invalid(command, listed, text, origin)
    for source in listed.remote_sources:
        _report_source(command, listed, environment, source)
    machine.omissions.add(listed.omissions)
    note_python_build(command, listed)
    llama_cpp.settle_build(command, environment, listed)

    options = options._replace(
        index_url=listed.index_url,
        extra_index_urls=tuple(listed.extra_index_urls),
        no_index=listed.no_index,
        constraints=tuple(listed.constraints),
        with_dependencies=with_dependencies,
    )
    requirements = _without_other_builds(listed)
    if index := _unreadable_index(options):
        requirements = [each for each in requirements if each.variant or not listed.is_gpu_package(each.name)]
        if len(requirements) < len(listed.requirements):
            what = f"The index {quoted(index)} is worked out during the build, or has an empty part."
            machine.omissions.gap(what, SET_THE_VALUE, command.origin)
    elif is_private(options.index_url) and any(each.name in _DECIDING for each in requirements):
        what = f"The index {quoted(options.index_url or '')} was taken for a mirror of PyPI."
        machine.omissions.note(
            what, "If it serves another build, name it: torch==2.7.1+cu128.", command.origin
        )
    if torch := _torch_from_mixed_page(requirements, options, environment):
        what = f"torch_stable.html lists every build of {torch}, and pip may take the one for AMD's GPUs."
        machine.omissions.gap(
            what, "Name the build after a plus sign, as in torch==2.0.1+cu118.", torch.origin
        )
    if with_dependencies:
        report_conflicts(command, environment, listed)
        requirements = [
            *with_numpy_held_back(requirements),
            *numpy_brought_along(command, environment, listed),
        ]
    report_deleted(command, environment, listed)
    report_absent_headers(command, listed)
    report_absent_compiler(command, listed)
    report_foreign_wheels(command, listed)
    report_releases(command, listed, environment.python, options)
    report_unbuildable(command, environment, listed)
    poetry_2.note_release(command, listed.requirements, environment.python or command.environment.python)
    before = environment.packages
    strangers = machine.passed_over
    machine.install(environment, requirements, options, command.shell.condition)
    report_broken_constraints(command, environment, listed, before)
    report_absent_cuda_wheels(command, environment, listed)
    if "--require-hashes" in command.arguments:
        # pip then installs nothing that the list does not name.
        machine.passed_over = strangers
    lines = (*listed.constraints, *listed.requirements)
    followed = tuple(listed.requirements) if with_dependencies else ()
    is_pip = not (options.first_index or listed.is_locked or command.name == "uv")
    is_strict = refuses_conflicts(command, environment, listed)
    environment.installs += (
        Install(command.origin, lines, followed, environment.packages, is_pip, is_strict),
    )
    machine.requested += lines
    machine.requested_with_dependencies += followed
    machine.opencvs = opencvs_after(machine.opencvs, listed.requirements, with_dependencies, is_pip)
    machine.from_makers_index -= named
    if makers_index(options.index_url) or options.torch_backend:
        machine.from_makers_index |= named & _ON_PYTORCHS_INDEX
    indexes = (options.index_url, *options.extra_index_urls)
    if "xformers" in named and (options.torch_backend or any(map(makers_index, indexes))):
        # That index has the mslk with xformers' kernels, which PyPI lacks.
        machine.signs |= {"mslk"}
    note_pip_release(command, environment, listed)
    environment.has_newest_setuptools |= options.upgrade and "setuptools" in named
    machine.from_source |= {each.name: each.url for each in listed.remote_sources}
    source_builds.settle(command, environment, listed, before, is_pip=not options.first_index)
    if not listed.is_locked:
        report_kernel_builds(command, environment, listed, before, is_pip=not options.first_index)
        note_old_setup(command, environment, before)


def _report_invalid(command: Command, listed: InstallList, text: str, origin: Origin) -> None:
    what = f"{quoted(text)} is not a requirement."
    # Other oddities may be this reader's fault, or may pass with an older pip.
    if (slip := _CONDAS_PIN.fullmatch(text)) and command.surely_counts:
        listed.omissions.fault(what, f"pip stops at it. Write {slip[1]}=={slip[2]}.", origin, is_sure=True)
    elif _COMMAND.match(text) and origin.file in listed.files and command.surely_counts:
        listed.omissions.fault(what, "pip stops at it. List only the packages.", origin, is_sure=True)
    else:
        remedy = _CORRECT_THE_LINE if origin.file in listed.files else SET_THE_VALUE
        listed.omissions.gap(what, remedy, origin)


def _torch_from_mixed_page(
    requirements: list[Requirement], options: InstallOptions, environment: Environment
) -> Requirement | None:
    """pip sorts +rocm above +cu: github.com/pytorch/pytorch/issues/52571."""
    if not any(url.endswith("/whl/torch_stable.html") for url in options.extra_index_urls):
        return None
    present = {each.version for each in environment.packages if each.name == "torch"}
    for each in requirements:
        version = each.exact_version
        is_open = each.name == "torch" and not each.variant and version not in present
        if is_open and version and release_matches(version, _ON_MIXED_PAGE):
            return each
    return None


def _without_other_builds(listed: InstallList) -> list[Requirement]:
    """Microsoft's feeds hold ONNX Runtime for a CUDA other than PyPI's, under the same version."""
    urls = " ".join([listed.index_url or "", *listed.extra_index_urls])
    feed = re.search(r"onnxruntime-cuda-(1[0-9])", urls)
    if not feed:
        return listed.requirements
    builds = listed.catalog.packages.builds("onnxruntime-gpu", listed.platform)
    if python := listed.python:
        builds = [build for build in builds if build.installs_on(python)]
    requirements = []
    for each in listed.requirements:
        on_pypi = next((build for build in builds if each.allows(build.version)), None)
        if each.name == "onnxruntime-gpu" and on_pypi and on_pypi.cuda and on_pypi.cuda[0] != int(feed[1]):
            each = each._replace(variant=f"cuda{feed[1]}")
        requirements.append(each)
    return requirements


def _use_checkout(command: Command, listed: InstallList) -> None:
    """For a build that installs this very repository by its URL."""
    for source in [each for each in listed.remote_sources if command.machine.is_own_repository(each.url)]:
        checkout = checkout_of(source, command.machine)
        command.machine.clone(source.url, "/checkout", checkout.revision if checkout else "", source.origin)
        listed.remote_sources.remove(source)
        listed.local_paths.append(LocalPath("/checkout", source.extras, source.origin))


def _use_own_project(command: Command, listed: InstallList) -> None:
    """For a build that installs this project's newest release by its name."""
    machine = command.machine
    unpinned = {each.name: each for each in listed.requirements if not each.versions}
    if not machine.context or not any(map(machine.is_stranger, unpinned)) or listed.wheel_folders:
        return
    pyproject = machine.context.find("/pyproject.toml")
    if not isinstance(pyproject, File):
        return
    manifest = read_toml(pyproject)
    name = manifest.table("project").text("name") or manifest.table("tool", "poetry").text("name")
    own = unpinned.get(canonical(name))
    if own and machine.is_stranger(own.name):
        machine.files.place("/checkout", Subtree(machine.context, "/"))
        listed.requirements.remove(own)
        listed.local_paths.append(LocalPath("/checkout", own.extras, own.origin or command.origin))
        what = f"{own.name} is this project, so its pyproject.toml was read in place of its release."
        machine.omissions.note(what, "Check out the revision of that release.", own.origin)


def _unreadable_index(options: InstallOptions) -> str | None:
    for url in filter(None, (options.index_url, options.torch_backend, *options.extra_index_urls)):
        if UNKNOWN in url.rpartition("@")[2] or re.search(r"/whl/(nightly/)?cu/?$|/whl//?$", url):
            return url
    return None


def _report_source(
    command: Command, listed: InstallList, environment: Environment, source: RemoteSource
) -> None:
    machine = command.machine
    if source.url.startswith(("git://github.com/", "git+git://github.com/")):
        what = "GitHub has not served git:// since March 2022, so this cannot be fetched."
        listed.omissions.fault(what, "Write git+https:// in its place.", source.origin, is_sure=False)
    what = f"{quoted(re.split('[?#]', source.url)[0])} is built from source that was not read."
    if source.name in _DECIDING or source.name in _WRAPPERS:
        environment.remove([source.name])
        listed.omissions.gap(what, CHECK_THE_IMAGE, source.origin)
    elif listed.is_locked and machine.is_building and not machine.nvcc:
        # The lock names all that it brings, and nothing here can compile kernels.
        listed.omissions.note(what, CHECK_THE_IMAGE, source.origin)
    else:
        listed.omissions.doubt(what, CHECK_THE_IMAGE, source.origin)


def as_requirements(listed: InstallList) -> str:
    """What `uv export` and the like print."""
    lines = [f"--index-url {listed.index_url}"] if listed.index_url else []
    lines += [f"--extra-index-url {url}" for url in listed.extra_index_urls]
    lines += map(str, listed.requirements)
    lines += [f"{source.name} @ {source.url}" for source in listed.remote_sources if "://" in source.url]
    return "".join(line + "\n" for line in lines)


def write_wheel(command: Command, folder: str, name: str, version: str, requirements: str = "") -> None:
    """A wheel that the build makes. Its text is its requirements."""
    file_name = f"{name.replace('-', '_')}-{version}-py3-none-any.whl"
    command.machine.files.place(absolute(file_name, folder), File(command.origin, requirements))


def build_project_wheel(command: Command, folder: str, output: str | None) -> None:
    listed = new_list(command, command.environment_of("python"))
    listed.add(folder, command.origin)
    add_local_paths(listed, with_dependencies=True)
    for source in listed.remote_sources:
        listed.omissions.doubt(
            f"{quoted(source.url.rstrip('#'))} was not read.", CHECK_THE_IMAGE, source.origin
        )
    command.machine.omissions.add(listed.omissions)
    note_python_build(command, listed)
    pyproject = pyproject_in(listed, folder)
    name = pyproject.table("project").text("name") if pyproject else ""
    name = canonical(name or posixpath.basename(folder) or "project")
    target = command.path(output) if output else absolute("dist", folder)
    write_wheel(
        command,
        target,
        f"built-{name}" if listed.is_gpu_package(name) else name,
        "0",
        as_requirements(listed),
    )


def make_venv(command: Command, prefix: str, python: Version | None, sees: Environment | None) -> None:
    """With --system-site-packages, it `sees` another environment's packages."""
    environments = command.machine.environments
    if sees:
        sees.other_folders += (prefix,)
        environments.by_prefix[prefix] = sees
    environments.at(prefix, python)
    command.machine.files.place(absolute("bin/activate", prefix), File(command.origin, ""))
