"""From `init` to an image, for a repository of several small and untidy CUDA projects."""

from tests.engine.test_sources import built, in_shell

KERNEL = "__global__ void k(int *p) { *p = 1; }\n"
MAIN = 'int main() { k<<<1, 1>>>(0); return puts("started") < 0; }\n'
FILES = {
    # Its folder for objects is not there, its jobs race, and plain `make` would start the program.
    "sum/Makefile": (
        "all: main run\nmain: object\n\t/usr/local/cuda-8.0/bin/nvcc obj/main.o -o main\n"
        "object:\n\tnvcc -arch=sm_30 -c main.cu -o obj/main.o\nrun:\n\t./main\n"
    ),
    "sum/main.cu": (
        "#include <cstdio>\n__global__ void k(float *p) { *p = __shfl_down(FLT_MAX, 1); }\n"
        'int main() { k<<<1, 1>>>(0); return puts(fopen("../data/in.txt", "r") ? "read" : "lost") < 0; }\n'
    ),
    "data/in.txt": "1 2 3\n",
    "library/CMakeLists.txt": (
        "cmake_minimum_required(VERSION 3.18)\nproject(k CUDA)\nadd_library(k k.cu)\n"
        "enable_language(CXX)\nadd_executable(version version.cpp)\ntarget_link_libraries(version k)\n"
        "if(FALSE)\n  ExternalProject_Add(other)\nendif()\n"
    ),
    "library/k.cu": KERNEL,
    "library/version.cpp": "int main() {}\n",
    "hello.cu": "#include <cstdio>\n" + KERNEL + MAIN,
}


def test_every_project_gets_into_the_image(imagegen, project):
    project(files=FILES)
    assert imagegen("init", "--gpu", "A100", "--driver", "570").code == 0
    said = in_shell(built(imagegen), "main; hello; ls /opt/app/lib; touch out.txt")
    assert said.split() == ["read", "started", "libk.a"]
