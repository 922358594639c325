"""What `init` makes of projects that CMake, Make, Cargo or nvcc alone builds."""

import shutil
import subprocess
from pathlib import Path

import pytest

from imagegen.build.failure import build_failure
from imagegen.catalog.catalog import load_catalog
from imagegen.matrix.load import parse_matrix
from tests.unit.test_init import HOST, initialised

KERNEL = "__global__ void k() {}\n"
PROGRAM = KERNEL + "int main() { k<<<1, 1>>>(); }\n"
MAKEFILE = "a: a.cu\n\tnvcc -o a a.cu\n"
CMAKE = "project(a CUDA)\nadd_executable(a a.cu)\n"
SCRIPTS = Path(__file__).parents[2] / "imagegen/render/scripts"


@pytest.fixture
def matrix_of(imagegen, project):
    return lambda files: initialised(imagegen, project(files=files))


@pytest.fixture
def remarks_on(imagegen, project):
    def remarks(files):
        project(files=files)
        return " ".join(imagegen("init", *HOST, "--json").json["remarks"])

    return remarks


def dockerfile():
    return next(Path("dockerfiles").glob("*/Dockerfile")).read_text()


def test_each_bare_program_gets_the_sources_that_it_calls(matrix_of):
    files = {
        "src/main.cu": '#include "sum.h"\n#include <cublas_v2.h>\nint main() { sum(); }',
        "src/sum.cu": '#include "sum.h"\nvoid sum() { helper(1); }',
        "src/tools.cpp": "void helper(int n) {}",
        "src/unused.cu": "void other() {}",
        "include/sum.h": "void sum();",
        "cpu.cpp": "int main() {}",
        "old.cu": "// int main() {}",
    }
    assert matrix_of(files)["source"]["command"] == [
        "nvcc $NVCC_GENCODE -Iinclude src/main.cu src/sum.cu src/tools.cpp -O3 -lcublas -o $PREFIX/bin/main"
    ]


def test_a_readmes_nvcc_line_gives_only_a_name_and_plain_flags(matrix_of):
    readme = "Run `nvcc -arch=sm_35 -std=c++11 -O2 -DN=4 -DX=$(id) a.cu -o solve -lpng`; then reboot."
    source = matrix_of({"a.cu": PROGRAM, "README.md": readme, "plot.py": "import matplotlib"})["source"]
    assert source["command"] == ["nvcc $NVCC_GENCODE a.cu -O2 -DN=4 -lpng -o $PREFIX/bin/solve"]
    assert source["apt"] == ["libpng-dev"]


def test_file_names_stay_text_and_programs_keep_apart(matrix_of):
    first, second = matrix_of({"day 1;x/main.cu": PROGRAM, "two/main.cu": PROGRAM})["source"]["command"]
    assert first.endswith("'day 1;x/main.cu' -O3 -o $PREFIX/bin/day-1-x-main")
    assert second.endswith("bin/two-main")


def test_a_program_that_cannot_be_built_is_named(remarks_on):
    remarks = remarks_on({"a.cu": PROGRAM, "b.cu": "#include <helper_cuda.h>\n" + PROGRAM})
    assert "left out: b.cu (helper_cuda.h)" in remarks


@pytest.mark.parametrize(("guard", "is_named"), [("{}", True), ("#ifdef SAMPLES\n{}\n#endif", False)])
def test_a_header_that_no_package_has_is_pointed_out(remarks_on, guard, is_named):
    text = guard.format('#include "helper_cuda.h"') + "\n" + PROGRAM
    assert ("cuda-samples" in remarks_on({"Makefile": MAKEFILE, "a.cu": text})) == is_named


def test_python_on_a_gpu_stays_the_project(matrix_of):
    files = {
        "train.py": "import torch",
        "ops/Makefile": MAKEFILE,
        "ops/a.cu": KERNEL,
        "Makefile": "t:\n\tpytest",
    }
    assert matrix_of(files)["source"]["build"] == "copy"


def test_a_package_of_helpers_does_not_hide_the_program(matrix_of):
    files = {"pyproject.toml": "[build-system]\nrequires = []", "CMakeLists.txt": CMAKE, "a.cu": PROGRAM}
    assert matrix_of(files)["source"]["build"] == "cmake"


def test_the_folder_with_the_cuda_code_is_built_where_it_lies(matrix_of):
    files = {
        "src/cpu/Makefile": "a: a.c",
        "src/cpu/a.c": "",
        "src/gpu/Makefile": MAKEFILE,
        "src/gpu/a.cu": PROGRAM,
    }
    assert matrix_of(files)["source"] == {"build": "make", "subfolder": "src/gpu"}
    assert "COPY . .\nWORKDIR /src/src/gpu\n" in dockerfile()


def test_several_cuda_projects_share_an_image(matrix_of):
    files = {"one/Makefile": MAKEFILE, "two/CMakeLists.txt": CMAKE, "external/x/Makefile": MAKEFILE}
    files |= {f"{folder}/a.cu": PROGRAM for folder in ("one", "two", "external/x")}
    assert [(each["build"], each["subfolder"]) for each in matrix_of(files)["source"]] == [
        ("make", "one"),
        ("cmake", "two"),
    ]
    assert "-B /build/two " in dockerfile()


def test_too_many_projects_are_refused(imagegen, project):
    project(
        files={f"p{number}/{name}": PROGRAM for number in range(17) for name in ("CMakeLists.txt", "a.cu")}
    )
    done = imagegen("init", *HOST)
    assert (done.code, "--matrix p0/matrix.yaml" in done.said) == (1, True)


def test_cmake_files_that_leave_cuda_out_give_way(matrix_of):
    files = {"CMakeLists.txt": "add_executable(a a.cpp)", "Makefile": MAKEFILE, "a.cu": PROGRAM}
    assert matrix_of(files)["source"]["build"] == "make"


@pytest.mark.parametrize(
    ("makefile", "target"),
    [
        ("all: build run\nbuild:\n\tnvcc a.cu\nrun:\n\t./a.out", ["build"]),
        ("a.o: a.cu\n\tnvcc -c a.cu\na: a.o\n\tg++ a.o", ["a"]),
        ("ifdef X\nO = a.o\nelse\nO = c.o\nendif\na.o: a.cu\n\tnvcc -c a.cu\nall: $(O)\n\tg++ $(O)", ["all"]),
        ("help:\n\t@echo make a\n" + MAKEFILE, ["a"]),
        ("cpu: a.c\n\tgcc -o cpu a.c\ngpu: a.cu\n\tnvcc -o gpu a.cu", ["gpu"]),
        (MAKEFILE + "b: b.cu\n\tnvcc -o b b.cu\ndebug: a.cu\n\tnvcc -G a.cu", ["a", "b"]),
        (MAKEFILE + "remote:\n\tssh there make b.cu", None),
        ("O = $(S:.cu=.o)\na: $(O)\n\t$(CC) $(O) -o a\n%.o: %.cu\n\tnvcc -c $<\nclean:\n\trm a", None),
    ],
)
def test_make_is_asked_for_the_cuda_programs_and_starts_none(matrix_of, makefile, target):
    assert (
        matrix_of({"Makefile": makefile, "a.cu": PROGRAM, "b.cu": PROGRAM})["source"].get("target") == target
    )


def test_a_makefile_that_always_starts_its_program_is_passed_over(matrix_of):
    source = matrix_of({"Makefile": "go:\n\tnvcc -DN=2 a.cu -o fast\n\t./fast", "a.cu": PROGRAM})["source"]
    assert source["command"] == ["nvcc $NVCC_GENCODE a.cu -O3 -DN=2 -o $PREFIX/bin/fast"]


def test_a_folder_that_git_did_not_keep_is_made(matrix_of):
    source = matrix_of({"Makefile": "B = bin\n$(B)/a: a.cu\n\tnvcc a.cu -o $@", "a.cu": PROGRAM})["source"]
    assert source["before"] == ["mkdir -p bin"]
    assert '["/bin/sh", "-ec", "mkdir -p bin"]' in dockerfile()


@pytest.mark.parametrize(
    ("files", "apt"),
    [
        ({"b.h": "#include <boost/optional.hpp>\n// #include <png.h>"}, ["libboost-dev"]),
        ({"b.h": "#include <glm/glm.hpp>", "third_party/glm/glm.hpp": ""}, None),
        ({"README.md": "sudo apt install -y cmake libfoo-dev libbar1.2-dev libcudnn8-dev"}, ["libfoo-dev"]),
        ({"CMakeLists.txt": CMAKE + "target_link_libraries(a GLEW m)"}, ["libglew-dev"]),
        ({"CMakeLists.txt": CMAKE + "find_package(PNG)\nfind_package(GSL)\nif(GSL_FOUND)"}, ["libpng-dev"]),
        (
            {
                "CMakeLists.txt": CMAKE + 'option(TESTS "" OFF)\nif(TESTS)\n add_subdirectory(t)\nendif()',
                "t/t.cpp": "#include <gtest/gtest.h>",
            },
            None,
        ),
    ],
)
def test_libraries_are_found_wherever_they_are_named(matrix_of, files, apt):
    assert matrix_of({"CMakeLists.txt": CMAKE, "a.cu": PROGRAM} | files)["source"].get("apt") == apt


@pytest.mark.parametrize(("name", "workdir"), [("data/in.txt", None), ("../data/in.txt", "/opt/app/bin")])
def test_the_files_that_a_program_reads_are_shipped(matrix_of, name, workdir):
    text = PROGRAM + f'auto in = "{name}", other = "../../etc/passwd", own = "a.cu";'
    matrix = matrix_of({"Makefile": MAKEFILE, "a.cu": text, "data/in.txt": "", "paper/a.pdf": ""})
    assert (matrix["source"]["data"], matrix.get("workdir")) == (["data"], workdir)
    assert "cp -RL --parents data /opt/app" in dockerfile()
    assert "--chown=10001 /opt/app" in dockerfile()


def test_old_warp_calls_are_compiled_as_for_an_old_gpu(matrix_of):
    source = matrix_of({"a.cu": PROGRAM + "__device__ int f(int x) { return __shfl_down(x, 1); }"})["source"]
    assert (source["replace_targets"], source["virtual_target"]) == (True, "compute_60")
    assert "compute_60,code=sm_" in dockerfile()


@pytest.mark.parametrize(
    ("text", "toolkit"),
    [
        ("int f() { return properties.clockRate; }", "12.8"),
        ("__global__ void outer() {\n  k<<<1, 1>>>();\n  cudaDeviceSynchronize();\n}", "11.8"),
        ("__global__ void j() {\n}\nvoid f() {\n  cudaDeviceSynchronize();\n}", "13.0"),
    ],
)
def test_the_toolkit_still_has_what_the_code_uses(imagegen, project, text, toolkit):
    project(files={"Makefile": MAKEFILE, "a.cu": PROGRAM + text})
    assert (
        imagegen("init", "--gpu", "A100", "--driver", "580", "--json").json["cells"][0]["toolkit"] == toolkit
    )


@pytest.mark.parametrize(
    ("start", "before"), [("", ["sed -i '1i #include <cfloat>' ./a.cu"]), ("#include <cfloat>\n", None)]
)
def test_a_forgotten_standard_header_is_added(matrix_of, start, before):
    files = {"a.cu": f'{start}#include "b.h"\n{PROGRAM}', "b.h": "float far = FLT_MAX;"}
    assert matrix_of(files)["source"].get("before") == before


@pytest.mark.parametrize(("holds", "code"), [(b"\0.nv_fatbin\0", 0), (b"\0.text\0", 1)])
def test_an_image_without_the_kernels_fails(matrix_of, tmp_path_factory, holds, code):
    app = tmp_path_factory.mktemp("app")
    (app / "a").write_bytes(holds)
    test = matrix_of({"Makefile": MAKEFILE, "a.cu": PROGRAM})["start_test"].replace("/opt/app", str(app))
    assert subprocess.run(["sh", "-c", test], capture_output=True, check=False).returncode == code


@pytest.mark.parametrize(
    ("text", "readme", "expected"),
    [
        ("cmake_minimum_required(VERSION 4.1)", "", {"cmake": "4.1"}),
        ('set(USE_CUDA OFF CACHE BOOL "")', "", {"args": ["-DUSE_CUDA=ON"]}),
        ("if(BACKEND STREQUAL cuda)", "cmake -DBACKEND=cuda -DOTHER=ON ..", {"args": ["-DBACKEND=cuda"]}),
        ("install(TARGETS a DESTINATION ${CMAKE_SOURCE_DIR}/bin)", "", {"artifacts": ["auto"]}),
        ('set(CMAKE_CUDA_COMPILER "C:/CUDA/nvcc.exe")', "", {"replace_targets": True}),
    ],
)
def test_cmake_gets_what_its_files_ask_for(matrix_of, text, readme, expected):
    source = matrix_of({"CMakeLists.txt": CMAKE + text, "a.cu": PROGRAM, "README.md": readme})["source"]
    assert expected.items() <= source.items()


def test_a_library_of_headers_ships_with_a_compiler(matrix_of):
    matrix = matrix_of({"CMakeLists.txt": "add_library(a INTERFACE)", "include/a.cuh": KERNEL})
    assert (matrix["flavor"], matrix["source"]["data"]) == ("devel", ["include"])


def test_a_crates_examples_stand_in_for_its_programs(matrix_of):
    files = {"Cargo.toml": '[package]\nname = "a"', "src/lib.rs": "", "examples/add.rs": ""}
    assert matrix_of(files)["source"]["args"] == ["--examples"]


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("{build: make, subfolder: gone}", "no folder 'gone'"),
        ("{build: make, data: gone}", "`data` names 'gone'"),
        ("{build: make, data: ../up}", "not a plain path"),
        ("{build: make, virtual_target: compute_60}", "needs `replace_targets"),
    ],
)
def test_a_wrong_source_setting_is_refused(imagegen, project, source, said):
    project(f"source: {source}\nmatrix: {{toolkit: '12.8', sm: 80}}")
    done = imagegen("generate")
    assert (done.code, said in done.said) == (2, True)


@pytest.mark.parametrize(
    ("name", "text", "mended"),
    [
        (
            "Makefile",
            "\t/usr/local/cuda-9.1/bin/nvcc -I/opt/cuda/include",
            "\t/usr/local/cuda/bin/nvcc -I/usr/local/cuda/include",
        ),
        ("Makefile", "\t/usr/bin/g++-4.8 -Werror -Werror=vla", "\tg++ -Wno-error -Werror=vla"),
        ("Makefile", "\tnvcc -Werror all-warnings -I/usr/local/cuda-samples", None),
        ("CMakeLists.txt", 'set(CMAKE_CUDA_COMPILER "C:/CUDA/nvcc.exe")', ""),
        ("CMakeLists.txt", "set(CMAKE_CUDA_ARCHITECTURES native)", "set(CMAKE_CUDA_ARCHITECTURES OFF)"),
    ],
)
def test_build_files_lose_their_authors_machine(tmp_path, name, text, mended):
    (tmp_path / name).write_text(text)
    subprocess.run(["sh", SCRIPTS / "mend-build-files.sh", tmp_path], cwd=tmp_path, check=True)
    assert (tmp_path / name).read_text() == (text if mended is None else mended)


def test_a_makefile_for_the_cpu_alone_gives_way_to_nvcc(matrix_of):
    files = {"Makefile": "a: a.c\n\tgcc a.c", "a.c": "int main() {}", "b.cu": "#include <math.h>\n" + PROGRAM}
    source = matrix_of(files | {"port/math.h": ""})["source"]
    assert source["command"] == ["nvcc $NVCC_GENCODE b.cu -O3 -o $PREFIX/bin/b"]


def test_a_makefile_keeps_a_prefix_that_is_not_for_installing(matrix_of):
    makefile = "PREFIX := .\n$(PREFIX)/a: a.cu\n\tnvcc -o $@ a.cu\ngone: gone.cu\n\tnvcc gone.cu"
    source = matrix_of({"Makefile": makefile, "a.cu": PROGRAM})["source"]
    assert source == {"build": "make", "args": ["PREFIX=."]}


@pytest.mark.parametrize(
    ("files", "said"),
    [
        (
            {"CMakeLists.txt": CMAKE + "find_package(Rare REQUIRED)\nfind_package(OpenMP REQUIRED)"},
            "Rare, for",
        ),
        (
            {"CMakeLists.txt": 'set(SDK "" CACHE PATH "")\nif(NOT SDK)\nmessage(FATAL_ERROR x)\n' + CMAKE},
            "-DSDK=",
        ),
        ({"x/Makefile": MAKEFILE, "x/a.cu": PROGRAM, "try/b.cu": PROGRAM, "a.cu": ""}, "covers try/b.cu"),
    ],
)
def test_what_is_left_to_the_user_is_said(remarks_on, files, said):
    assert said in remarks_on({"a.cu": PROGRAM} | files)


def test_cmake_is_told_where_torch_is(matrix_of):
    matrix_of({"CMakeLists.txt": CMAKE + "find_package(Torch REQUIRED)", "a.cu": PROGRAM})
    assert "-DCMAKE_PREFIX_PATH=/opt/venv/lib/python3.12/site-packages/torch" in dockerfile()


def test_ubuntus_packages_are_not_asked_of_red_hat(matrix_of):
    files = {
        "Makefile": MAKEFILE,
        "a.cu": "#include <png.h>",
        "Dockerfile": "FROM nvidia/cuda:12.8.1-devel-ubi9",
    }
    assert "os" not in matrix_of(files)


def test_a_failed_build_names_the_package_of_a_missing_header(matrix_of):
    matrix_of({"Makefile": MAKEFILE, "a.cu": PROGRAM})
    catalog, path = load_catalog(), Path("matrix.yaml")
    cell = parse_matrix(path.read_text(), path, catalog).cells[0]
    log = [
        "a.cu:1:10: fatal error: made_later.h: No such file or directory",
        "imagegen: trying once more, with one job and a more lenient compiler.",
        "a.cu:2:10: fatal error: GL/glew.h: No such file or directory",
    ]
    failure = build_failure(log, "log", cell, catalog)
    assert "Add libglew-dev to `source.apt`" in failure.finding.remedy


def test_meson_gets_a_standard_that_nvcc_knows(matrix_of):
    files = {"meson.build": "project('a', 'cuda', default_options: ['cpp_std=c++23'])", "a.cu": PROGRAM}
    assert matrix_of(files)["source"]["args"] == ["-Dcpp_std=c++20"]


def test_a_build_file_that_asks_for_the_gpu_is_told_the_target(tmp_path):
    (tmp_path / "Makefile").write_text(
        "CAP = $(shell nvidia-smi --query-gpu=compute_cap --format=csv,noheader)"
    )
    subprocess.run(["sh", SCRIPTS / "mend-build-files.sh", tmp_path], cwd=tmp_path, check=True)
    question = f"SM=100f,120 {tmp_path}/nvidia-smi --query-gpu=compute_cap --format=csv,noheader"
    assert subprocess.check_output(["sh", "-c", question], text=True) == "10.0\n"


def test_a_script_chooses_among_versions_of_a_part(matrix_of):
    files = {"a.cu": "int main() { sort(); }", "one.cu": "void sort() {}", "two.cu": "void sort() {}"}
    source = matrix_of(files | {"run.sh": 'SRC="a.cu two.cu"\nnvcc $SRC -DQUIET'})["source"]
    assert source["command"] == ["nvcc $NVCC_GENCODE a.cu two.cu -O3 -DQUIET -o $PREFIX/bin/a"]


def test_glfw_that_is_built_along_gets_its_window_systems(matrix_of):
    source = matrix_of({"CMakeLists.txt": CMAKE + "add_subdirectory(external/glfw)", "a.cu": PROGRAM})[
        "source"
    ]
    assert {"xorg-dev", "libwayland-dev"} <= set(source["apt"])


@pytest.mark.skipif(not shutil.which("g++"), reason="needs g++")
def test_the_second_try_accepts_older_code(tmp_path):
    (tmp_path / "a.cpp").write_text("std::uint8_t a; char *b = (void *)0;")
    build = ["sh", "-c", "g++ -c a.cpp"]
    first = subprocess.run(build, cwd=tmp_path, capture_output=True, check=False)
    second = subprocess.run(
        ["sh", SCRIPTS / "second-try.sh", *build], cwd=tmp_path, capture_output=True, check=False
    )
    assert (first.returncode, second.returncode) == (1, 0)


def test_the_branches_for_other_makers_gpus_are_left_out(matrix_of):
    makefile = "MAKER ?= nvidia\nifeq ($(MAKER),nvidia)\nCC := nvcc\nEND := cu\n"
    makefile += "else ifeq ($(MAKER),amd)\nCC := hipcc\nEND := hip\nelse\nCC := cc\nendif\n"
    makefile += "all: build run\nbuild: a\nrun: a\n\t./a\na: a.$(END)\n\t$(CC) -o a a.$(END)\n"
    source = matrix_of({"Makefile": makefile, "a.cu": KERNEL})["source"]
    assert (source["build"], source["target"]) == ("make", ["build"])


def test_cmake_is_shown_the_headers_that_the_author_had_in_usr_include(matrix_of):
    files = {"CMakeLists.txt": CMAKE, "a.cu": PROGRAM, "b.cpp": "#include <cuda_runtime.h>"}
    assert "STANDARD_INCLUDE_DIRECTORIES" in matrix_of(files)["source"]["args"][0]


def test_includes_from_windows_get_slashes(matrix_of):
    source = matrix_of({"CMakeLists.txt": CMAKE, "a.cu": "#include <thrust\\copy.h>\n" + PROGRAM})["source"]
    subprocess.run(source["before"][0], shell=True, check=True)
    assert Path("a.cu").read_text().startswith("#include <thrust/copy.h>")


@pytest.mark.parametrize(("start", "is_given"), [("", True), ("#define USE_CUDA\n", False)])
def test_a_loose_program_gets_the_switch_for_its_cuda_code(imagegen, project, start, is_given):
    program = start + "#ifdef USE_CUDA\n__global__ void k() {}\n#endif\nint main() {}"
    matrix = initialised(imagegen, project(files={"a.cu": program}))
    assert ("-DUSE_CUDA" in str(matrix["source"]["command"])) == is_given


@pytest.mark.parametrize(
    ("line", "variable"),
    [
        ("target_link_libraries(a ${CUDA_CUDA_LIBRARY})", "CUDA_CUDA_LIBRARY"),
        ("find_library(DRIVER NAMES cuda)", "DRIVER"),
    ],
)
def test_cmake_is_given_the_drivers_stub(imagegen, project, line, variable):
    files = {"CMakeLists.txt": f"project(a CUDA)\nadd_executable(a a.cu)\n{line}", "a.cu": "int main() {}"}
    arguments = initialised(imagegen, project(files=files))["source"]["args"]
    assert arguments == [f"-D{variable}=/usr/local/cuda/lib64/stubs/libcuda.so"]


def test_cmake_that_runs_pip_gets_it(imagegen, project):
    lists = "project(a CUDA)\nadd_executable(a a.cu)\nexecute_process(COMMAND python3 -m pip install jinja2)"
    matrix = initialised(imagegen, project(files={"CMakeLists.txt": lists, "a.cu": "int main() {}"}))
    assert ("python3-pip" in matrix["source"]["apt"], matrix["build_args"]) == (
        True,
        {"PIP_BREAK_SYSTEM_PACKAGES": "1"},
    )
