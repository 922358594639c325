"""What `check` reads in a CMake project, against the flags that CMake then gives nvcc."""

import shutil

import pytest

from imagegen.catalog.catalog import load_catalog
from imagegen.read.installers.compilers import targets_in_flags
from imagegen.read.subjects import ReadOptions, read_subject
from tests.support import sh
from tests.unit.readers.test_compiling import GIVEN, PROJECT, SET, UNLESS_GIVEN


@pytest.mark.skipif(not shutil.which("cmake"), reason="needs cmake")
@pytest.mark.parametrize(
    ("options", "lists"),
    [
        ("", PROJECT),
        ("", UNLESS_GIVEN + PROJECT),
        ("", PROJECT + UNLESS_GIVEN),
        (GIVEN, PROJECT + SET.format("70 75-real")),
        (GIVEN, SET.format('70 CACHE STRING "GPUs"') + PROJECT),
        ("", PROJECT + SET.format('70 CACHE STRING "GPUs"')),
    ],
)
def test_the_targets_are_those_that_cmake_takes(project, lab, options, lists):
    steps = f"FROM nvidia/cuda:12.8.1-devel-ubuntu24.04\nCOPY . .\nRUN cmake -B build {options}"
    lists = f"cmake_minimum_required(VERSION 3.20)\n{lists}add_library(a a.cu)"
    folder = project(files={"Dockerfile": steps, "CMakeLists.txt": lists, "a.cu": ""})
    compiler = f"-DCMAKE_CUDA_COMPILER={lab}/cuda/12.8/bin/nvcc"
    sh("cmake", "-B", "build", compiler, *options.split(), cwd=folder)
    real = targets_in_flags((folder / "build/CMakeFiles/a.dir/flags.make").read_text())
    (stack,) = read_subject(folder / "Dockerfile", ReadOptions(), load_catalog())
    assert stack.targets == real != ()
