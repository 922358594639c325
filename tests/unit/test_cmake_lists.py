"""A CMake project that comes with no Dockerfile."""

import pytest

START = "project(demo LANGUAGES CXX CUDA)\n"
FOR_86 = f"{START}set(CMAKE_CUDA_ARCHITECTURES 86)"
DEVEL = "nvidia/cuda:12.4.1-devel-ubuntu22.04"


@pytest.mark.parametrize(
    ("text", "flags", "gpu", "verdict"),
    [
        (FOR_86, "", "T4", "fails"),
        (FOR_86, "", "A10", "unknown"),
        (FOR_86, "--cuda 12.4", "A10", "ok"),
        (FOR_86, "--cuda 13.0", "A10", "fails"),
        (FOR_86, "--cuda 12.4 --sm 75", "T4", "ok"),
        (FOR_86, f"--image {DEVEL}", "A10", "ok"),
        (FOR_86, f"--image {DEVEL}", "T4", "fails"),
        (FOR_86, "--image python:3.11", "A10", "unknown"),
        (START, "--cuda 12.4", "T4", "unknown"),
        (START, "--cuda 12.4 --sm 75", "T4", "ok"),
        (f"{START}set(CMAKE_CUDA_ARCHITECTURES native)", "--cuda 12.4", "T4", "unknown"),
        (f"{FOR_86}\nadd_subdirectory(absent)", "--cuda 12.4", "A10", "unknown"),
        (f"{FOR_86}\nadd_compile_options(-arch=sm_75)", "--cuda 12.4", "T4", "unknown"),
    ],
)
@pytest.mark.parametrize("subject", [".", "CMakeLists.txt"])
def test_it_is_judged_as_far_as_its_files_and_the_flags_tell(
    imagegen, project, subject, text, flags, gpu, verdict
):
    project(files={"CMakeLists.txt": text})
    done = imagegen("check", subject, *flags.split(), "--gpu", gpu, "--driver", "550", "--json")
    assert done.json["verdict"] == verdict


def test_the_finding_names_the_line_that_sets_the_targets(imagegen, project):
    inner = "add_library(k k.cu)\nset_target_properties(k PROPERTIES CUDA_ARCHITECTURES 86)"
    project(files={"CMakeLists.txt": f"{START}add_subdirectory(kernels)", "kernels/CMakeLists.txt": inner})
    first = imagegen("check", ".", "--gpu", "T4", "--driver", "550", "--json").json["findings"][0]
    assert (first["code"], first["file"], first["line"]) == ("sm-not-built", "kernels/CMakeLists.txt", 2)


def test_one_without_cuda_is_refused(imagegen, project):
    project(files={"CMakeLists.txt": "project(demo CXX)"})
    done = imagegen("check", ".", "--gpu", "T4", "--driver", "550")
    assert (done.code, "builds no CUDA code" in done.err) == (2, True)


def test_one_that_is_too_large_is_refused_for_that(imagegen, project):
    project(files={"CMakeLists.txt": FOR_86 + "\n# padding" * 500_000})
    done = imagegen("check", "CMakeLists.txt", "--gpu", "T4", "--driver", "550")
    assert (done.code, "larger than the limit" in done.err) == (2, True)
