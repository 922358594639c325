"""Which GPUs a Dockerfile's own code is compiled for."""

import pytest

from imagegen.model.targets import spell

DEVEL = "nvidia/cuda:12.8.1-devel-ubuntu24.04"
PROJECT = "project(a LANGUAGES CXX CUDA)\n"
UNLESS_GIVEN = "if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)\n  set(CMAKE_CUDA_ARCHITECTURES 80-real)\nendif()\n"
SET = "set(CMAKE_CUDA_ARCHITECTURES {})\n"
GIVEN = "-DCMAKE_CUDA_ARCHITECTURES=90-real"


@pytest.fixture
def compiled(read):
    def call(step, files=None, base=DEVEL):
        stack = read({"Dockerfile": f"FROM {base}\nWORKDIR /src\nCOPY . .\nRUN {step}\n"} | (files or {}))
        return "gap" if any(gap.matters for gap in stack.gaps) else spell(stack.targets)

    return call


@pytest.mark.parametrize(
    ("step", "files", "expected"),
    [
        ("nvcc a.cu", {}, "52+PTX"),
        ("nvcc -arch=native a.cu", {}, "52+PTX"),
        ("NVCC_APPEND_FLAGS=-arch=sm_80 nvcc a.cu", {}, "80+PTX"),
        ("nvcc -arch=sm_80 -c a.cu && nvcc a.o", {}, "80+PTX"),
        ("nvcc -arch=all-major a.cu", {}, "gap"),
        ("nvcc $(./flags) a.cu", {}, "gap"),
        ("make", {"Makefile": "a:\n\tnvcc a.cu"}, "52+PTX"),
        ("make", {"Makefile": "include flags.mk\na:\n\tnvcc $(FLAGS) a.cu"}, "gap"),
        ("make", {"Makefile": "a:\n\t$(MAKE) -C cuda"}, "gap"),
        ("cargo build --release --features cuda", {}, "gap"),
        ("CUDA_COMPUTE_CAP=80 cargo build --features fast,cuda", {}, "compute_80"),
        ("go build -tags cuda ./cmd", {}, "gap"),
        ("go build ./cmd", {}, ""),
    ],
)
def test_compilers_and_build_tools(compiled, step, files, expected):
    assert compiled(step, files) == expected


def test_the_default_target_is_the_toolkits(compiled):
    assert compiled("nvcc a.cu", base="nvidia/cuda:13.0.3-devel-ubuntu24.04") == "75+PTX"


@pytest.mark.parametrize(
    ("options", "lists", "expected"),
    [
        ("", PROJECT, "52+PTX"),
        (GIVEN, PROJECT, "90"),
        ("", UNLESS_GIVEN + PROJECT, "80"),
        (GIVEN, UNLESS_GIVEN + PROJECT, "90"),
        # By then CMake has set the variable itself.
        ("", PROJECT + UNLESS_GIVEN, "52+PTX"),
        (GIVEN, PROJECT + SET.format("70-real 75-real"), "70,75"),
        (GIVEN, SET.format('70-real CACHE STRING "GPUs"') + PROJECT, "90"),
        ("", SET.format('70-real CACHE STRING "GPUs"') + PROJECT, "70"),
        ("-DSM=86", PROJECT + SET.format("${SM}-real"), "86"),
        ("", PROJECT + SET.format("native"), "gap"),
        ("", PROJECT + f"if(CUDA_VERSION GREATER 12)\n{SET.format(90)}endif()", "gap"),
        ("", f'option(NEW "" OFF)\nif(NEW)\n{SET.format(90)}else()\n{SET.format("70-real")}endif()', "70"),
        (GIVEN, PROJECT + 'set_target_properties(a PROPERTIES CUDA_ARCHITECTURES "86-real" X ON)', "86"),
        ("", PROJECT + "add_subdirectory(kernels)", "89"),
        ("", PROJECT + "include(Gpus)\ninclude(CTest)", "87"),
        ("", PROJECT + "add_subdirectory(absent)", "gap"),
        ("", PROJECT + "find_package(Torch)", "gap"),
        ("", "find_package(CUDA)\nlist(APPEND CUDA_NVCC_FLAGS -gencode arch=compute_61,code=sm_61)", "61"),
        ("", "project(a CXX)\nadd_subdirectory(.)", "gap"),
        ("", "project(a CXX)", ""),
    ],
)
def test_cmake(compiled, options, lists, expected):
    files = {
        "CMakeLists.txt": lists,
        "kernels/CMakeLists.txt": SET.format("89-real"),
        "cmake/Gpus.cmake": SET.format("87-real"),
    }
    assert compiled(f"mkdir build && cd build && cmake .. {options} && make -j4", files) == expected


def test_the_line_that_overrides_the_command_is_named(read):
    steps = f"FROM {DEVEL}\nCOPY . .\nRUN cmake -B build {GIVEN}"
    stack = read({"Dockerfile": steps, "CMakeLists.txt": PROJECT + "\n# GPUs\n" + SET.format(70)})
    assert str(stack.targets_origin) == "CMakeLists.txt:4"
