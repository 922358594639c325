"""What a project's own C++ and CUDA code asks of the image: libraries, and a toolkit that compiles it."""

import re
import shlex
from pathlib import Path

from imagegen.matrix.scaffold.code import IN_A_KERNEL, Code
from imagegen.matrix.scaffold.draft import Draft
from imagegen.matrix.scaffold.folders import files_ending, without_comments
from imagegen.matrix.scaffold.libraries import origin_of, packages_in_readme, packages_with
from imagegen.matrix.scaffold.mentions import readme_of

# What the code may use, the toolkit to take for it, and why. The first that matches counts.
_REMOVED = (
    (
        r"(?m)^[ \t]*(?:static |extern )?(?:texture|surface) *<(?!<)|\bcudaBindTexture",
        (11, 8),
        "texture references, which CUDA 12 removed",
    ),
    (
        rf"{IN_A_KERNEL}\bcudaDeviceSynchronize",
        (11, 8),
        "cudaDeviceSynchronize in a kernel, which CUDA 12 removed",
    ),
    (
        r"thrust/system/cuda/experimental/pinned_allocator",
        (11, 8),
        "Thrust's pinned_allocator, which CUDA 12 removed",
    ),
    (
        r"[<\"]nvToolsExt\.h(?s:.){0,2000}?<(?:thrust|cub)[/\\]",
        (11, 8),
        "NVTX 2 before Thrust, whose newer releases refuse that",
    ),
    (
        r"(?:\.|->)(?:clockRate|memoryClockRate|computeMode|deviceOverlap|kernelExecTimeoutEnabled)\b"
        r"|\bcudaThread(?:Synchronize|Exit)\b|[<\"]nvToolsExt\.h|\bthrust::(?:unary|binary)_function\b"
        r"|\bcub::(?:Sum|Max|Min|\w+InputIterator)\b *[(<{]",
        (12, 8),
        "calls or fields that CUDA 13 removed",
    ),
)
# A header, what a file may use of it, and the others that bring it. Other compilers' own headers bring more.
_FORGOTTEN = (
    (
        "cstdint",
        r"\buint(?:8|16|32|64)_t\b",
        r"c?stdint|c?inttypes|chrono|random|thread|cuda\.h|curand|(?!sys/)\w+/",
    ),
    ("cfloat", r"\b(?:FLT|DBL)_(?:MAX|MIN|EPSILON)\b", r"c?float|opencv|thrust/|cub/"),
    ("limits", r"\bstd::numeric_limits\b", r"limits$|chrono|random|cmath|\w+/"),
)
_CPP = (".cu", ".cpp", ".cc", ".cxx")
_MOST_MENDED = 20
_OLD_WARP_CALL = r"\b__(?:shfl(?:_up|_down|_xor)?|ballot|any|all) *\("
_HAS_KERNELS = (
    "grep -rqaE 'nv_fatbin|[.]target sm_' /opt/app"
    " || { echo 'The build left out the CUDA code. Set source.args or source.target.'; exit 1; }"
)


def add_libraries(code: Code, paths: list[Path], folder: Path, draft: Draft) -> None:
    headers = code.outside_headers(paths)
    draft.extend("source.apt", packages_with(headers), "The code includes their headers.", is_guess=True)
    readme = readme_of(code.folder) + "\n" + readme_of(folder)
    draft.extend("source.apt", packages_in_readme(readme), "The README installs these.", is_guess=True)
    certain = {name for path in paths for name in code.certain_includes(path)}.intersection(headers)
    if "cudnn.h" in certain:
        draft.guess("cudnn", True, "The code includes cudnn.h.")
    if "mpi.h" in certain:
        draft.extend("apt", ["openmpi-bin"], "An MPI program needs mpirun and its plugins.", is_guess=True)
    if "git" not in str(draft.value("source.apt")):
        _point_out_absent_headers(code, paths, draft)


def _point_out_absent_headers(code: Code, paths: list[Path], draft: Draft) -> None:
    """Only what the CUDA files include, since other files may be for another platform."""
    files = code.with_includes([path for path in paths if path.suffix == ".cu"][:300])
    names = [name for path in files for name in code.certain_includes(path) if not code.find(name, path)]
    absent = {origin_of(name): name for name in reversed(names)}
    for origin, name in absent.items():
        if origin and origin.lower() not in draft.imported_frameworks:
            draft.remarks.append(
                f"The code includes {name}, which comes with {origin} and is not in this folder. "
                "If the build stops there, put it beside the code, or do without it."
            )


def add_forgotten_headers(code: Code, paths: list[Path], folder: Path, draft: Draft) -> None:
    sources = [path for path in paths if path.suffix in _CPP and folder in path.parents][:300]
    # A byte-order mark has to stay first.
    units = {path: code.with_includes([path]) for path in sources if path.read_bytes()[:1].isascii()}
    for header, use, bringing in _FORGOTTEN:
        users = {
            path for path in paths if code.has(use, [path]) and not code.has(f"typedef.*{use} *;", [path])
        }
        lacking = []
        for source, files in units.items():
            has_it = any(re.match(bringing, name) for name in code.outside_headers(files))
            if users.intersection(files) and not has_it:
                lacking.append(source)
        why = f"Some files rely on another header to bring <{header}>, so the build's copies get it."
        _edit_copies(f"1i #include <{header}>", lacking, folder, draft, why)


def mend_includes(code: Code, paths: list[Path], folder: Path, draft: Draft) -> None:
    within = [path for path in paths if folder in path.parents]
    from_windows = [path for path in within if any("\\" in name for name in code.includes(path))]
    why = "Some files write an #include as on Windows, so the build's copies get slashes."
    _edit_copies(r"/^\s*#\s*include/s,\\\+,/,g", from_windows, folder, draft, why)


def _edit_copies(script: str, paths: list[Path], folder: Path, draft: Draft, why: str) -> None:
    if 0 < len(paths) <= _MOST_MENDED:
        files = [f"./{path.relative_to(folder).as_posix()}" for path in paths]
        draft.extend("source.before", [shlex.join(["sed", "-i", script, *files])], why, is_guess=True)


def show_the_toolkits_headers(code: Code, paths: list[Path], folder: Path, draft: Draft) -> None:
    """Ubuntu's own toolkit has them in /usr/include, so an author may never have told CMake."""
    lists = "\n".join(map(without_comments, files_ending(folder, "CMakeLists.txt", ".cmake")))
    if re.search(r"(?i)CUDA::|\bcuda_add_|include_directories\s*\([^)]{0,500}cuda", lists):
        return
    for_the_host = code.with_includes([path for path in paths if path.suffix in _CPP[1:]][:300])
    if any(re.match(r"cuda\w*\.h", name) for name in code.outside_headers(for_the_host)):
        setting = "-DCMAKE_CXX_STANDARD_INCLUDE_DIRECTORIES=/usr/local/cuda/include"
        draft.extend("source.args", [setting], "The C++ files include CUDA's headers.", is_guess=True)


def suit_the_toolkit(code: Code, paths: list[Path], draft: Draft) -> None:
    for pattern, toolkit, what in _REMOVED:
        if code.has(pattern, paths):
            draft.preferred_toolkit = toolkit
            draft.why_toolkit = f"The code uses {what}."
            break
    # Code that has the newer calls too is taken to choose between them.
    if code.has(_OLD_WARP_CALL, paths) and not code.has(r"\b__(?:shfl\w*|ballot|any|all)_sync\b", paths):
        why = "The code uses warp calls without _sync, which compile only as for a GPU before sm_70."
        draft.guess("source.replace_targets", True, "nvcc is given the cell's targets.")
        draft.guess("source.virtual_target", "compute_60", why)
        if not draft.preferred_toolkit:
            draft.preferred_toolkit, draft.why_toolkit = (12, 8), "CUDA 13 has no compute_60."


def demand_kernels(code: Code, paths: list[Path], draft: Draft) -> None:
    """A build that does not find CUDA often goes on for the CPU alone."""
    launching = [path for path in paths if path.suffix == ".cu" and re.search("<<<", code.texts[path])]
    if launching:
        draft.guess("start_test", _HAS_KERNELS, "The code launches kernels, so the image must hold some.")
