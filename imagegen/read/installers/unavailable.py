"""Names that pip cannot install: those of another system, and modules that were taken for packages."""

import re

from imagegen.model.requirement import Requirement
from imagegen.model.versions import release_matches
from imagegen.read.indexes import is_private
from imagegen.read.machine.unknown import quoted
from imagegen.read.projects.install_list import InstallList
from imagegen.read.shell.command import Command

# By the files that PyPI lists for each, or for the pywin32 that it needs.
_NOT_FOR_LINUX = (
    "metatrader5",
    "mlx-metal",
    "onnxruntime-directml",
    "onnxruntime-silicon",
    "pkg-resources",
    "pyaudiowpatch",
    "pypiwin32",
    "python-magic-bin",
    "pywin32",
    "tensorflow-intel",
    "tensorflow-macos",
    "tensorflow-metal",
    "triton-windows",
    "windows-curses",
    "wmi",
)
# Each has source on PyPI, which was seen not to build on Linux.
_BUILT_ELSEWHERE = ("pyobjc", "pyobjc-core", "twisted-iocpsupport", "winrt-runtime")
# PyPI has nothing under these names, or only a stub that refuses to install.
_MISNAMED = {
    "cv2": "opencv-python",
    "opencv": "opencv-python",
    "pil": "pillow",
    "pyav": "av",
    "pylab": "matplotlib",
    "pytorch": "torch",
    "skimage": "scikit-image",
    "sklearn": "scikit-learn",
    "yaml": "pyyaml",
}
_ONLY_IN_CONDA = ("cudatoolkit", "cudnn", "pytorch-cuda")
_PARTS_OF_PYTHON = (
    "abc", "base64", "collections", "copy", "csv", "curses", "gc", "glob", "io", "itertools", "json", "math",
    "os", "pickle", "queue", "random", "re", "shutil", "socket", "sqlite3", "string", "struct", "subprocess",
    "sys", "tempfile", "threading", "time", "tkinter", "traceback", "urllib", "warnings", "zipfile",
    "concurrent-futures", "os-path", "urllib-parse", "xml-etree-elementtree",
)  # fmt: skip
# A freeze of a whole system lists these.
_ONLY_IN_UBUNTU = (
    "apturl", "cloud-init", "command-not-found", "language-selector", "python-apt", "ubuntu-advantage-tools",
    "ubuntu-drivers-common", "ubuntu-pro-client", "ufw", "unattended-upgrades",
)  # fmt: skip
# A freeze names these after a build from source. PyPI lacks them, or has another project under the name.
_ONLY_FROM_SOURCE = {
    "apex": "0.1",
    "clip": "1.0",
    "detectron2": None,
    "diff-gaussian-rasterization": None,
    "groundingdino": None,
    "multiscaledeformableattention": None,
    "nvdiffrast": None,
    "pointnet2-ops": None,
    "sam-2": None,
    "tinycudann": None,
}
# Releases that need the pyairports that PyPI has deleted: github.com/vllm-project/vllm/issues/23983.
_NEED_PYAIRPORTS = {"vllm": ">=0.5.2,<0.6.5", "outlines": ">=0.0.43,<0.1", "pyairports": ">=2"}
_SPACY_MODEL = re.compile(r"[a-z]{2}-core-(web|news)-(sm|md|lg|trf)")
_ALLOWS_SKLEARN = "SKLEARN_ALLOW_DEPRECATED_SKLEARN_PACKAGE_INSTALL"


def report_unavailable(command: Command, listed: InstallList) -> None:
    machine = command.machine
    if machine.base_is_unknown or listed.is_locked or listed.wheel_folders or listed.has_overrides:
        return
    of_condas = next((each for each in listed.requirements if each.name in _ONLY_IN_CONDA), None)
    if of_condas and not machine.is_building:
        what = (
            f"{of_condas.name} is a package of conda's, and pip stops at it. The rest was judged as PyPI's."
        )
        remedy = "If conda installs this list, check it as an environment.yml."
        machine.omissions.fault(what, remedy, of_condas.origin, is_sure=False)
        return
    for each in listed.requirements:
        if not is_typed(each, command, listed):
            continue
        is_let_in = each.name == "sklearn" and (each.versions or command.is_on(_ALLOWS_SKLEARN))
        is_sure = command.surely_counts
        is_empty_stub = each.name == "tensorflow-intel" and each.allows("0.0.1")
        if each.name in (*_NOT_FOR_LINUX, *_BUILT_ELSEWHERE) and not is_empty_stub:
            outcome = "its build fails" if each.name in _BUILT_ELSEWHERE else "No matching distribution found"
            what = f"PyPI has no {each.name} for Linux: {outcome}."
            remedy = f"Take {each.name} out, or give it a marker such as `; sys_platform != 'linux'`."
            if not machine.is_building and not machine.options.is_in_project:
                # A list by itself may tell what is installed on Windows.
                machine.omissions.note(what, remedy, each.origin)
                continue
            # A project's list may be meant for Windows.
            is_sure = is_sure and machine.is_building
        elif each.name in _MISNAMED and not is_let_in:
            what = f"pip cannot install {each.name}."
            remedy = f"Ask for {_MISNAMED[each.name]} in place of {each.name}."
        elif each.name in _ONLY_IN_CONDA:
            what = f"{each.name} is a package of conda's, and pip cannot install it."
            remedy = f"Take {each.name} out. On PyPI, a framework brings CUDA's libraries itself."
        elif each.name == "python":
            what = "pip cannot install Python itself: No matching distribution found."
            remedy = "Take that line out, and make the environment with that Python."
            # A list by itself may be meant for conda.
            is_sure = is_sure and machine.is_building
        elif each.name in _PARTS_OF_PYTHON:
            what = f"{each.name} is a part of Python, and pip cannot install it."
            remedy = f"Take {each.name} out of the list."
        else:
            continue
        machine.omissions.fault(what, remedy, each.origin, is_sure=is_sure)
        return


def is_typed(requirement: Requirement, command: Command, listed: InstallList) -> bool:
    """What a tool exports from a lock has markers, which the model of it may lack."""
    file = (requirement.origin or command.origin).file
    if command.machine.is_building and file == command.origin.file:
        return any(word.lower().replace("_", "-").startswith(requirement.name) for word in command.arguments)
    return file in listed.files or file in listed.manifests


def tells_what_is_installed(command: Command, listed: InstallList) -> bool:
    """A freeze that is kept in a project, or is given a base, is there to be installed again."""
    machine = command.machine
    is_wanted = machine.is_building or machine.options.is_in_project or machine.options.base is not None
    return listed.is_locked or listed.may_be_a_freeze(is_wanted)


def report_not_on_pypi(command: Command, listed: InstallList) -> None:
    """Only a warning, since the base may have it already, or another index."""
    if tells_what_is_installed(command, listed) or listed.wheel_folders or command.machine.base_is_unknown:
        return
    for each in listed.requirements:
        if not is_typed(each, command, listed) or each in listed.from_wheels:
            continue
        if each.name in _ONLY_IN_UBUNTU:
            what, remedy = f"{each.name} is a part of Ubuntu, and PyPI lacks it.", f"Take {each.name} out."
        elif _SPACY_MODEL.fullmatch(each.name):
            what = f"{each.name} is a model of spaCy's, and PyPI lacks it."
            remedy = "Take it out, and fetch it with `python -m spacy download`."
        elif _is_only_from_source(each, listed, command):
            what = f"PyPI has no {each}, which people build from source: No matching distribution found."
            remedy = f"Write `{each.name} @ git+URL`, with the address of its repository."
        elif _needs_pyairports(each, listed, command):
            what = (
                f"{each} needs pyairports 2, which PyPI has deleted. Outlines cannot be imported without it."
            )
            remedy = "Use vllm 0.6.5 or outlines 0.1 or later, or install pyairports from its repository."
        else:
            continue
        command.machine.omissions.fault(what, remedy, each.origin, is_sure=False)
        return


def _is_only_from_source(line: Requirement, listed: InstallList, command: Command) -> bool:
    if line.name not in _ONLY_FROM_SOURCE or _ONLY_FROM_SOURCE[line.name] not in (None, line.exact_version):
        return False
    has_another_index = any(map(is_private, (listed.index_url, *listed.extra_index_urls)))
    return not has_another_index and not command.machine.from_source and not command.machine.compilations


def _needs_pyairports(line: Requirement, listed: InstallList, command: Command) -> bool:
    releases = _NEED_PYAIRPORTS.get(line.name)
    from_source = [*command.machine.from_source, *(each.name for each in listed.remote_sources)]
    if (
        not releases
        or not line.exact_version
        or "pyairports" in from_source
        or "--no-deps" in command.arguments
    ):
        return False
    return release_matches(line.exact_version, releases)


def report_absent_folders(command: Command, listed: InstallList) -> None:
    """Such as `../audiocraft`. Only a warning, since the README may say to clone it there."""
    machine = command.machine
    paths = list(listed.local_paths) if machine.options.is_in_project else []
    # Only a list that is installed counts, and not one that tells of another machine.
    if machine.options.is_in_project or (machine.is_building and not machine.base_is_unknown):
        paths += listed.absent_paths
    for local in paths:
        if listed.tree.find(local.path) is None:
            what = f"pip stops at {quoted(local.path)}, which is not there."
            remedy = "Put it there. If the list was frozen under conda, use `pip list --format=freeze`."
            machine.omissions.fault(what, remedy, local.origin, is_sure=False)
            return
