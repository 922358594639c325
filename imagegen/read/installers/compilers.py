"""Steps that compile CUDA code, and the GPUs that they compile it for."""

import re
from collections.abc import Mapping

from imagegen.catalog.hardware import default_target
from imagegen.model.errors import BadInput
from imagegen.model.origin import Origin
from imagegen.model.targets import Targets, merge, parse_targets
from imagegen.read.image_config import targets_in
from imagegen.read.installers.stops.absent_gpu import report_absent_nvcc
from imagegen.read.machine.files import File, Unread, absolute
from imagegen.read.machine.machine import Certainty, Compilation
from imagegen.read.machine.unknown import CHECK_THE_IMAGE, UNKNOWN
from imagegen.read.projects.install_list import SET_THE_VALUE, InstallList
from imagegen.read.shell.arguments import Arguments
from imagegen.read.shell.command import NOT_FOLLOWED, Command, Result
from imagegen.read.shell.text_tools import nvcc_version

LLAMA_CPP = "llama-cpp-python"
_BUILDS_CUDA = re.compile(
    r"CUDAExtension|\.cu\b|nvcc|LANGUAGES[^)]{0,40}CUDA|_language\(CUDA|CUDAToolkit|scikit.build"
)
_NAMES_TARGETS = re.compile(r"sm_|compute_|CUDA_ARCH|CUDAARCHS")
_CONDITIONAL = re.compile(r"(?im)^[ \t]*(if|ifn?eq|ifn?def|foreach|for)\b")
_LEAVES_TARGETS_TO_OTHERS = re.compile(
    r"(?m)-arch\b|-gencode|^-?include |\bsubdir\(|\$[({]MAKE[)}]|\bmake -C|\bcmake |\bsetup\.py"
)
_BUILD_FILES = {"make": "Makefile", "meson": "meson.build", "cargo": "build.rs"}
_OWN_COMPILERS = ("nvcc", "cmake", "meson", "cargo", "go")
# Libraries and tools that images often build from a download, and that have no GPU code.
_PLAIN_SOURCES = re.compile(
    r"(?i)/(abseil-cpp|ccache|cmake|curl|doxygen|fmt|gflags|git|glog|googletest|gperftools|grpc|gtest|hdf5|libsndfile"
    r"|libvpx|nasm|ninja|openssl|protobuf|pybind11|python|redis|sentencepiece|spdlog|sqlite(-autoconf)?|swig|tmux"
    r"|vim|x26[45]|yaml-cpp|yasm|zlib)(-(release-|v)?[0-9][^/]*)?(/_?build|/cmake)?$"
)
_STATE_THE_TARGETS = (
    f"State the targets in the step or in ENV. Or: {CHECK_THE_IMAGE[0].lower()}{CHECK_THE_IMAGE[1:]}"
)


def targets_in_flags(text: str) -> Targets:
    """nvcc's -gencode and -arch."""
    words = re.findall(r"\bcode[= ]\\?[\"'\[]*((?:(?:sm|compute)_\w+,?)+)", text)
    for kind, sm in re.findall(r"(?<![\w-])(?:-arch|--gpu-architecture)[= ](sm|compute)_(\w+)", text):
        if not words or kind == "sm":
            words.append(f"{sm}+PTX" if kind == "sm" else f"compute_{sm}")
    try:
        return merge(target for word in words for target in parse_targets(word))
    except BadInput:
        return ()


def _settings(words: list[str]) -> dict[str, str]:
    """-DNAME=VALUE for CMake, and NAME=VALUE for make."""
    settings = {}
    for word in words:
        name, equals, value = word.removeprefix("-D").removeprefix("cmake.define.").partition("=")
        if equals:
            settings[name.partition(":")[0].upper()] = value.strip("\"'")
    return settings


def _stated_targets(words: list[str]) -> Targets:
    settings = _settings(words)
    # OpenCV has one list for cubins, and one for PTX.
    cubins = re.findall(r"[0-9.]+", settings.get("CUDA_ARCH_BIN", ""))
    ptx = re.findall(r"[0-9.]+", settings.get("CUDA_ARCH_PTX", "")) if cubins else []
    for_opencv = " ".join([*cubins, *(f"compute_{each.replace('.', '')}" for each in ptx)])
    return targets_in(settings) or targets_in({"SM": for_opencv}) or targets_in_flags(" ".join(words))


def cmake_settings(command: Command) -> dict[str, str]:
    """What an install of a Python package passes on to CMake."""
    from_options = Arguments(command.arguments, "-C").values("-C")
    return _settings(command.variables.get("CMAKE_ARGS", "").split() + from_options)


def record(
    command: Command, certainty: Certainty, targets: Targets, origin: Origin, is_without_torch: bool = False
) -> None:
    machine = command.machine
    compiler = re.search(
        r"g(?:cc|\+\+)-([0-9]{1,2})$",
        command.variables.get("CUDAHOSTCXX") or command.variables.get("CXX", ""),
    )
    gcc = int(compiler[1]) if compiler else machine.gcc
    program = (command.folder, command.name, *(word for word in command.arguments if word.endswith(".cu")))
    is_installer = "install" in command.arguments
    compilation = Compilation(origin, certainty, targets, machine.nvcc, gcc, () if is_installer else program)
    # A Makefile whose flags were not read may well run setup.py.
    is_own_compiler = command.name in _OWN_COMPILERS or (command.name == "make" and bool(targets))
    is_without_torch |= is_own_compiler and "torch" not in " ".join(command.arguments).lower()
    machine.compilations.append(compilation._replace(is_without_torch=is_without_torch))


def _record_from_variables(
    command: Command, variables: Mapping[str, str], is_without_torch: bool = False
) -> bool:
    for name, value in variables.items():
        if targets := targets_in({name: value}):
            is_from_env = name in command.shell.exported and name in command.machine.variable_origins
            origin = command.machine.variable_origins[name] if is_from_env else command.origin
            record(command, Certainty.INHERITED, targets, origin, is_without_torch)
            return True
    for name, value in variables.items():
        if UNKNOWN in value and targets_in({name: "80"}):
            command.machine.omissions.gap(
                f"{name} is worked out during the build.", SET_THE_VALUE, command.origin
            )
            return True
    return False


def _record_from_file(command: Command, file: File | None) -> None:
    """A build file is taken at its word if it has no conditions, or names its targets on one line only."""
    text = re.sub(r"(?m)^[ \t]*#.*", "", file.text()) if file else ""
    listed = re.search(r"CUDA_ARCHITECTURES[ \t]+\"?([0-9][\w; -]{0,200})", text)
    targets = targets_in_flags(text) or (targets_in({"CUDAARCHS": listed[1].strip()}) if listed else ())
    named = _NAMES_TARGETS.search(text)
    lines_naming_targets = sum(bool(_NAMES_TARGETS.search(line)) for line in text.split("\n"))
    if file and named and targets and (lines_naming_targets == 1 or not _CONDITIONAL.search(text)):
        record(command, Certainty.STATED, targets, file.origin(text.count("\n", 0, named.start()) + 1))
        return
    if not named and command.name in ("make", "meson") and _compiles_by_default(text):
        _record_default(command)
    elif named or not file or "CUDAExtension" in text or _LEAVES_TARGETS_TO_OTHERS.search(text):
        record_unread(command)
    else:
        record(command, Certainty.INHERITED, (), command.origin)


def _compiles_by_default(text: str) -> bool:
    return bool(re.search(r"\.cu\b", text)) and not _LEAVES_TARGETS_TO_OTHERS.search(text)


def _record_default(command: Command) -> None:
    cuda = command.machine.nvcc
    record(command, Certainty.INHERITED, (default_target(cuda),) if cuda else (), command.origin)


def record_unread(command: Command) -> None:
    record(command, Certainty.INHERITED, (), command.origin)
    what = f"{command} may compile CUDA code, and the GPUs that it compiles for were not read."
    command.machine.omissions.doubt(what, _STATE_THE_TARGETS, command.origin)


def nvcc(command: Command) -> Result:
    report_absent_nvcc(command)
    if {"--version", "-V"} & set(command.arguments):
        return nvcc_version(command)
    added = [command.variables.get(f"NVCC_{place}_FLAGS", "") for place in ("PREPEND", "APPEND")]
    flags = " ".join([*command.arguments, *added])
    if command.machine.is_building:
        flags = re.sub(r"-arch[= ]native", "", flags)
    if stated := targets_in_flags(flags):
        record(command, Certainty.STATED, stated, command.origin)
    elif UNKNOWN in flags or re.search(r"-arch|-gencode|--generate-code|--options-file", flags):
        record_unread(command)
    elif re.search(r"\.cu\b|-x[= ]cu", flags):
        _record_default(command)
    return NOT_FOLLOWED


def build_tool(command: Command, makefile: File | None = None) -> Result:
    """make, meson, cargo and the like. A Makefile comes with its variables filled in."""
    words = command.arguments
    if stated := _stated_targets(words):
        record(command, Certainty.STATED, stated, command.origin)
        return NOT_FOLLOWED
    if command.name in ("cargo", "go") and _asks_for_cuda(command):
        # Its dependencies compile or download the GPU code, even where there is no nvcc.
        if not _record_from_variables(command, _variables_for(command)):
            record_unread(command)
        return NOT_FOLLOWED
    if not command.machine.nvcc or command.name == "go" or _only_continues(words):
        return NOT_FOLLOWED
    from imagegen.read.installers import ggml

    if not targets_in({"CUDAARCHS": command.variables.get("CUDAARCHS", "")}) and ggml.note_build(command):
        return NOT_FOLLOWED
    folder = command.path(Arguments(words, "-C -D -f").value("-C") or ".")
    entry = command.machine.files.find(absolute(_BUILD_FILES.get(command.name, "-"), folder))
    file = makefile or (entry if isinstance(entry, File) else None)
    if file and not re.search(r"(?i)cuda|nvcc|\.cu\b", file.text()):
        return NOT_FOLLOWED
    is_downloaded = isinstance(entry, Unread) and bool(entry.url)
    if (entry is None or is_downloaded) and _PLAIN_SOURCES.search(folder):
        return NOT_FOLLOWED
    was_configured = any(each.certainty is not Certainty.DECLARED for each in command.machine.compilations)
    was_configured |= not file and command.machine.files.was_placed(absolute("CMakeCache.txt", folder))
    if not file and was_configured:
        return NOT_FOLLOWED
    if not _record_from_variables(command, _variables_for(command)):
        _record_from_file(command, file)
    return NOT_FOLLOWED


def _only_continues(words: list[str]) -> bool:
    return bool({"--build", "--install", "--version", "-E", "clean", "install"} & set(words[:1]))


def _asks_for_cuda(command: Command) -> bool:
    if not {"build", "install"} & set(command.arguments[:3]):
        return False
    words = set(re.findall(r"\w+", " ".join(command.arguments).lower()))
    # Away from a toolkit, a GPU may as well mean Vulkan.
    is_beside_nvcc = bool(command.machine.nvcc and words & {"gpu", "nvidia"})
    return is_beside_nvcc or bool(words & {"cuda", "cudnn", "cublas", "tensorrt"})


def _variables_for(command: Command) -> dict[str, str]:
    """Only PyTorch's own build tools read TORCH_CUDA_ARCH_LIST."""
    variables = {name: value for name, value in command.variables.items() if not name.startswith("TORCH_")}
    return variables | _settings(command.arguments)


def cmake(command: Command) -> Result:
    """The project's own files may override the list on the command line."""
    from imagegen.read.installers.cmake import ARCHITECTURES, COMPILERS_DEFAULT, CMakeProject

    words, files = command.arguments, command.machine.files
    arguments = Arguments(words, "-S -B -C -G -D")
    folders = map(command.path, [*arguments.values("-S"), *arguments.operands, "."])
    has_lists = (each for each in folders if isinstance(files.find(absolute("CMakeLists.txt", each)), File))
    folder = next(has_lists, None)
    if _only_continues(words) or not folder or not command.machine.nvcc:
        return build_tool(command)
    settings = _settings(arguments.values("-D"))
    if "CUDAARCHS" in command.variables:
        settings.setdefault(ARCHITECTURES, command.variables["CUDAARCHS"])
    project = CMakeProject(files, settings)
    project.read(absolute("CMakeLists.txt", folder), folder)
    listed = project.architectures
    own_targets = targets_in({ARCHITECTURES: listed or ""}) if project.origin else ()
    is_plain = not project.with_flags and not arguments.has("--preset")
    if project.origin and own_targets and is_plain:
        record(command, Certainty.STATED, own_targets, project.origin)
    elif stated := _stated_targets(words):
        record(command, Certainty.STATED, stated, command.origin)
    elif not project.mentions_cuda and project.is_whole:
        # The make that follows then has nothing to do with CUDA either.
        files.place(
            absolute("CMakeCache.txt", command.path(arguments.value("-B") or ".")), Unread("is CMake's")
        )
    elif not _record_from_variables(command, _variables_for(command)):
        if len(project.with_flags) == 1 and listed in (None, COMPILERS_DEFAULT):
            _record_from_file(command, project.with_flags[0])
        elif not is_plain or not project.is_whole or listed not in (None, COMPILERS_DEFAULT):
            record_unread(command)
        elif listed:
            _record_default(command)
        else:
            record(command, Certainty.INHERITED, (), command.origin)
    return NOT_FOLLOWED


def note_python_build(command: Command, listed: InstallList) -> None:
    """A Python package that is built from source compiles its kernels if there is an nvcc."""
    if not command.machine.nvcc:
        return
    catalog = command.machine.catalog.packages
    scripts = []
    for folder in [*listed.built_folders, *(local.path for local in listed.local_paths)]:
        for name in ("setup.py", "CMakeLists.txt"):
            file = command.machine.files.find(absolute(name, folder))
            if isinstance(file, File) and _BUILDS_CUDA.search(file.text()):
                scripts.append(file)
    unmeasured = [each for each in listed.requirements if not catalog.knows(each.name) and not each.variant]
    compiled = {
        each.name for each in unmeasured if catalog.looks_like_gpu_code(each.name) and "-cu" not in each.name
    }
    for source in listed.remote_sources:
        builds = catalog.builds(source.name, listed.platform)
        if not builds or builds[0].targets != () or builds[0].source_only:
            compiled.add(source.name)
    if not scripts and not compiled:
        return
    is_without_torch = not scripts and compiled == {LLAMA_CPP}
    if stated := targets_in(cmake_settings(command)):
        record(command, Certainty.STATED, stated, command.origin, is_without_torch)
    elif not _record_from_variables(command, command.variables, is_without_torch) and scripts:
        _record_from_file(command, scripts[0])
