"""llama-cpp-python. PyPI has only its source, so the step that installs it decides its GPU code."""

import re

from imagegen.catalog.extensions import Extension, extensions, needed_sonames
from imagegen.catalog.hardware import default_target
from imagegen.model.build import Build, Library
from imagegen.model.package import Package
from imagegen.model.requirement import Requirement
from imagegen.model.steps import UnaimedBuild
from imagegen.model.targets import Targets, describe
from imagegen.model.versions import Version, release_matches
from imagegen.read.image_config import targets_in
from imagegen.read.indexes import makers_index
from imagegen.read.installers.compilers import LLAMA_CPP as NAME
from imagegen.read.installers.compilers import cmake_settings, record
from imagegen.read.installers.ggml import every_target
from imagegen.read.machine.environments import Environment
from imagegen.read.machine.files import File
from imagegen.read.machine.machine import Certainty
from imagegen.read.machine.unknown import UNKNOWN
from imagegen.read.projects.install_list import InstallList
from imagegen.read.shell.command import Command

_CUDA_IS_ON = re.compile(r"(?i)(GGML|LLAMA)_(CUDA|CUBLAS)(:BOOL)?=(on|1|true|yes)")
# From the CMake files of its source archives. Later releases compile for the GPU of the machine that builds.
_DEFAULT_TARGETS = {">=0.1.78,<0.2.80": "52;61;70", ">=0.2.80,<0.3.3": "52;61;70;75"}
_NATIVE_RELEASES = ">=0.3.3"
_NEW_SWITCH = ">=0.2.80"
_OLD_SWITCH = re.compile(r"(?i)LLAMA_CUBLAS(:BOOL)?=(on|1|true|yes)")
_OTHER_TARGETS = re.compile(r"CUDA_(DMMV_)?F16|CUDA_ARCHITECTURES|CUDAARCHS|(?i:GGML_NATIVE=(off|0|false))")
_WHEELS_FIRST = re.compile(r"(?i)(prefer|only)[-_]binary")
_NATIVE_SINCE_CUDA = (11, 6)
_TURN_IT_ON = 'Install it on a devel image, with CMAKE_ARGS="-DGGML_CUDA=on".'
_TURN_IT_ON_HERE = 'Install it where there is an nvcc, with CMAKE_ARGS="-DGGML_CUDA=on".'
_NAME_THE_GPUS = "Add -DCMAKE_CUDA_ARCHITECTURES to CMAKE_ARGS; `imagegen flags --for cmake` gives the list."


def settle_build(command: Command, environment: Environment, listed: InstallList) -> None:
    """Take it off the list where the step says what gets compiled. Otherwise it stays an unknown package."""
    machine = command.machine
    asked = next((each for each in listed.requirements if each.name == NAME), None)
    if asked and not asked.exact_version and any(map(_record(command).is_on, listed.extra_index_urls)):
        what = f"pip compiles {NAME} from source whenever PyPI has a newer release than its makers' index."
        if not _prefers_a_wheel(command, listed):
            remedy = "Add --prefer-binary, or pin a release that the index has."
            machine.omissions.fault(what, remedy, asked.origin, is_sure=False)
    knows_the_settings = machine.is_building or machine.options.compiles_with_defaults
    if not asked or not knows_the_settings or command.shell.condition or _may_be_prebuilt(asked, listed):
        return
    present = next((each for each in environment.packages if each.name == NAME), None)
    if present and (not present.version or asked.allows(present.version)):
        listed.requirements.remove(asked)
        return
    variables = [f"{name}={value}" for name, value in command.variables.items() if "PATH" not in name]
    settings = " ".join([*variables, *command.arguments, *listed.build_options])
    switches = settings
    if _is_within(asked, _NEW_SWITCH):
        # CMake takes its options from no other variables.
        for_cmake = [each for each in variables if each.startswith(("CMAKE_ARGS=", "SKBUILD_"))]
        switches = " ".join([*for_cmake, *command.arguments, *listed.build_options])
    if _CUDA_IS_ON.search(switches):
        environment.remove([NAME])
        if _is_within(asked, _NEW_SWITCH) and _OLD_SWITCH.search(switches):
            what = f"From 0.2.80, the CMake files of {NAME} stop at LLAMA_CUBLAS."
            remedy = "Write -DGGML_CUDA=on in its place."
            machine.omissions.fault(what, remedy, command.origin, is_sure=command.surely_counts)
        if not machine.nvcc:
            what = f"This step compiles {NAME} for CUDA, and no nvcc was seen."
            machine.omissions.gap(what, _TURN_IT_ON, command.origin)
        elif not targets_in({**command.variables, **cmake_settings(command)}):
            targets = _default_targets(command, asked, settings, machine.nvcc)
            if targets:
                _add_build(command, environment, asked, machine.nvcc, targets)
    elif UNKNOWN in command.variables.get("CMAKE_ARGS", "") or "VULKAN" in settings:
        return
    else:
        _add_build(command, environment, asked, None, ())
        if machine.is_building:
            what = f"This step compiles {NAME} with CUDA off, since CMAKE_ARGS does not turn it on."
            machine.omissions.note(what, _TURN_IT_ON, command.origin)
        else:
            what = f"pip compiles {NAME} with CUDA off, since nothing in the project sets CMAKE_ARGS."
            machine.omissions.note(what, _TURN_IT_ON_HERE, asked.origin)
    listed.requirements = [each for each in listed.requirements if each.name != NAME]


def _prefers_a_wheel(command: Command, listed: InstallList) -> bool:
    """uv stays with the first index that has the name."""
    files = (listed.tree.find(command.path(word)) for word in command.arguments)
    texts = [each.text() for each in files if isinstance(each, File) and not each.is_large]
    told = " ".join([*command.arguments, *command.variables, *texts])
    return command.name == "uv" or bool(_WHEELS_FIRST.search(told))


def _is_within(asked: Requirement, later_releases: str) -> bool:
    if asked.exact_version:
        return release_matches(asked.exact_version, later_releases)
    return not asked.has_upper_bound


def _record(command: Command) -> Extension:
    return extensions(command.machine.catalog)[NAME]


def _default_targets(command: Command, asked: Requirement, settings: str, nvcc: Version) -> Targets:
    """Where the step lists none. Empty once the machine has been told what there is to know."""
    version = asked.exact_version
    is_computed = UNKNOWN in command.variables.get("CMAKE_ARGS", "")
    word = cmake_settings(command).get("CMAKE_CUDA_ARCHITECTURES") or command.variables.get("CUDAARCHS")
    if everything := every_target(command, word):
        return everything
    is_default = not is_computed and not _OTHER_TARGETS.search(settings)
    for releases, targets in _DEFAULT_TARGETS.items():
        if version and release_matches(version, releases) and is_default:
            stated = targets_in({"CUDAARCHS": targets})
            record(command, Certainty.STATED, stated, command.origin, is_without_torch=True)
            return ()
    is_recent = _is_within(asked, _NATIVE_RELEASES)
    if nvcc >= _NATIVE_SINCE_CUDA and (word == "native" or (is_default and is_recent)):
        return _without_a_gpu(command, nvcc)
    what = f"This step compiles {NAME} for CUDA, and does not say for which GPUs."
    command.machine.omissions.gap(what, _NAME_THE_GPUS, command.origin)
    return ()


def _without_a_gpu(command: Command, nvcc: Version) -> Targets:
    targets = (default_target(nvcc),)
    what = (
        f"{NAME} is compiled for the GPUs that the builder shows it, and `docker build` shows none. "
        f"Then it gets only {describe(targets)}, which lacks its faster kernels, and some releases abort."
    )
    command.machine.omissions.gaps.append(UnaimedBuild(what, _NAME_THE_GPUS, command.origin, matters=False))
    if "apt cmake" in command.machine.system_packages:
        # A CMake before 3.24 knows no `native`, and then gets a list that differs among releases.
        record(command, Certainty.STATED, (), command.origin, is_without_torch=True)
        return ()
    return targets


def _may_be_prebuilt(asked: Requirement, listed: InstallList) -> bool:
    urls = filter(None, [listed.index_url, *listed.extra_index_urls])
    has_other_index = any("llama" in url or not (makers_index(url) or "pypi" in url) for url in urls)
    has_wheel = any(each.name == NAME for each in listed.from_wheels)
    return bool(asked.variant or listed.wheel_folders or has_other_index or has_wheel)


def _add_build(
    command: Command, environment: Environment, asked: Requirement, cuda: Version | None, targets: Targets
) -> None:
    catalog, version = command.machine.catalog, asked.exact_version or ""
    sonames = needed_sonames(_record(command), cuda, catalog) if cuda else []
    build = Build(
        NAME,
        version,
        platform=command.machine.options.platform,
        evidence="documented",
        cuda=cuda and cuda[:2],
        targets=targets,
        cpu_only=not cuda,
        requires=tuple(map(Library, sonames)),
    )
    environment.take((Package(NAME, version, None, build, origin=asked.origin, python=environment.python),))
