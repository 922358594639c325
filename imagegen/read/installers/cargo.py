"""Rust crates that compile CUDA code, and how each chooses its GPUs."""

import posixpath

from imagegen.model.errors import BadInput
from imagegen.model.versions import release_matches
from imagegen.read.installers import compilers, ggml
from imagegen.read.machine.machine import Certainty
from imagegen.read.projects.crates import Workspace
from imagegen.read.shell.arguments import Arguments
from imagegen.read.shell.command import NOT_FOLLOWED, Command, Result

_VALUED = "-p --package -F --features --manifest-path --path --bin --target --profile -j --jobs"
_CANDLE = ("candle-core", "candle-nn", "candle-transformers")
_LLAMA_CPP = ("llama-cpp-2", "llama-cpp-sys-2")
# From its build.rs. Earlier releases leave GGML_NATIVE on.
_WITH_PORTABLE_LIST = ">=0.1.129"
_GPU_FEATURES = ("cuda", "cudnn", "cublas", "tensorrt")


def cargo(command: Command) -> Result:
    is_stated = any(map(command.variables.get, ("CUDA_COMPUTE_CAP", "CUDAARCHS", "CMAKE_CUDA_ARCHITECTURES")))
    if is_stated or not command.machine.is_building:
        return compilers.build_tool(command)
    workspace = _built_workspace(command)
    features = workspace.features if workspace else set()
    for_gpu = {crate for crate, feature in features if feature in _GPU_FEATURES}
    if not workspace or not for_gpu:
        return compilers.build_tool(command)
    if not for_gpu.isdisjoint(_CANDLE):
        _report_candle(command)
    elif not for_gpu.issubset(_LLAMA_CPP) or not _record_llama_cpp(command, workspace):
        compilers.record_unread(command)
    return NOT_FOLLOWED


def _built_workspace(command: Command) -> Workspace | None:
    arguments = Arguments([word for word in command.arguments if not word.startswith("+")], _VALUED)
    folder = arguments.value("--path")
    if arguments.action != "build" and not (arguments.action == "install" and folder):
        return None
    folder = folder or posixpath.dirname(arguments.value("--manifest-path") or "") or "."
    packages, features = arguments.values("-p", "--package"), arguments.listed("-F", "--features")
    try:
        workspace = Workspace(command.machine.files, command.path(folder))
        workspace.build(packages, features, with_defaults=not arguments.has("--no-default-features"))
    except BadInput:
        # Cargo takes TOML 1.1, which Python's parser does not. The step is then judged by its words.
        return None
    return workspace


def _report_candle(command: Command) -> None:
    """github.com/huggingface/candle/issues/2105"""
    compilers.record(command, Certainty.STATED, (), command.origin)
    what = "candle asks nvidia-smi which GPU to compile for, and `docker build` has none, so this step stops."
    remedy = "Set CUDA_COMPUTE_CAP to the SM of the oldest GPU, such as 80."
    is_sure = command.surely_counts and not command.machine.omissions.matter
    command.machine.omissions.fault(what, remedy, command.origin, is_sure=is_sure)


def _record_llama_cpp(command: Command, workspace: Workspace) -> bool:
    nvcc, version = command.machine.nvcc, workspace.locked_version("llama-cpp-sys-2")
    is_native = "native" in command.variables.get("RUSTFLAGS", "")
    if not nvcc or not version or is_native or not release_matches(version, _WITH_PORTABLE_LIST):
        return False
    compilers.record(command, Certainty.STATED, ggml.portable_targets(nvcc), command.origin)
    what = "llama-cpp-sys-2 is taken to compile for llama.cpp's own list of GPUs, as it stood late in 2025."
    command.machine.omissions.note(what, "To choose, set CMAKE_CUDA_ARCHITECTURES.", command.origin)
    return True
