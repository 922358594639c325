"""The C and C++ libraries that a build may need, by every name under which a project asks for one."""

import re
from collections.abc import Iterable
from typing import NamedTuple


class Library(NamedTuple):
    # With spaces between them. Empty for a part of the toolkit or of the compiler.
    packages: str
    # In lower case, as CMake's find_package, pkg-config, Meson, a linker's -l or a crate has them.
    names: str
    # A pattern for the start of what #include names.
    headers: str = ""
    # What nvcc needs on its command line.
    flags: str = ""


def _asking(name: str) -> str:
    return f"$(pkg-config --cflags-only-I --libs-only-L --libs-only-l {name})"


_NPP = "-lnppc -lnppial -lnppicc -lnppidei -lnppif -lnppig -lnppim -lnppist -lnppisu -lnppitc -lnpps"
_LIBRARIES = (
    Library("", "cuda cudatoolkit threads cccl thrust cub libcudacxx nvml"),
    Library("", "", r"cublas(_v2|Xt)?\.h", "-lcublas"),
    Library("", "", r"cublasLt\.h", "-lcublasLt"),
    Library("", "cudnn", r"cudnn\.h", "-lcudnn"),
    Library("", "", r"cufft(Xt)?\.h", "-lcufft"),
    Library("", "", r"curand\.h", "-lcurand"),
    Library("", "", r"cusolver", "-lcusolver"),
    Library("", "", r"cusparse(_v2)?\.h", "-lcusparse"),
    Library("", "nccl", r"nccl\.h", "-lnccl"),
    Library("", "", r"npp\w*\.h", _NPP),
    Library("", "", r"nvjpeg\.h", "-lnvjpeg"),
    Library("", "", r"nvml\.h", "-lnvidia-ml"),
    Library("", "", r"nvrtc\.h", "-lnvrtc"),
    Library("", "", r"nvToolsExt\.h", "-lnvToolsExt"),
    Library("", "openmp", r"omp\.h", "-Xcompiler -fopenmp"),
    Library("freeglut3-dev libglu1-mesa-dev", "glut", r"GL/(free)?glut", "-lglut -lGLU -lGL"),
    Library("libarmadillo-dev", "armadillo", r"armadillo$", "-larmadillo"),
    Library("libassimp-dev", "assimp", r"assimp/", "-lassimp"),
    Library("libbenchmark-dev", "benchmark", r"benchmark/benchmark\.h", "-lbenchmark"),
    Library("libblas-dev", "blas"),
    Library("libboost-dev", "boost", r"boost/"),
    Library("libboost-filesystem-dev", "", r"boost/filesystem", "-lboost_filesystem"),
    Library("libboost-program-options-dev", "", r"boost/program_options", "-lboost_program_options"),
    Library("libbz2-dev", "bz2 bzip2", r"bzlib\.h", "-lbz2"),
    Library("libcfitsio-dev", "cfitsio", r"fitsio\.h", "-lcfitsio"),
    Library("libclang-dev", "bindgen"),
    Library("libcli11-dev", "cli11", r"CLI/CLI\.hpp"),
    Library("libcurl4-openssl-dev", "curl libcurl", r"curl/", "-lcurl"),
    Library("libcxxopts-dev", "cxxopts", r"cxxopts\.hpp"),
    Library("libeigen3-dev", "eigen eigen3", r"(eigen3/|unsupported/)?Eigen/", "-I/usr/include/eigen3"),
    Library("libfftw3-dev", "fftw fftw3 fftw3f", r"fftw3\.h", "-lfftw3 -lfftw3f"),
    Library("libfmt-dev", "fmt", r"fmt/", "-lfmt"),
    Library("libfreeimage-dev", "freeimage", r"FreeImage\.h", "-lfreeimage"),
    Library("libfreetype-dev", "freetype freetype2", r"ft2build\.h", "-I/usr/include/freetype2 -lfreetype"),
    Library("libgflags-dev", "gflags", r"gflags/", "-lgflags"),
    Library("libgl-dev", "gl opengl", r"GL/gl(ext|x)?\.h|cuda_gl_interop\.h", "-lGL"),
    Library("libegl-dev", "egl", r"EGL/", "-lEGL"),
    Library("libglew-dev", "glew", r"GL/glew\.h", "-lGLEW -lGL"),
    Library("libglfw3-dev libgl-dev", "glfw glfw3", r"GLFW/", "-lglfw -lGL"),
    Library("libglm-dev", "glm", r"glm/"),
    Library("libglu1-mesa-dev", "glu", r"GL/glu\.h", "-lGLU"),
    Library("libgmp-dev", "gmp gmpxx", r"gmp(xx)?\.h", "-lgmpxx -lgmp"),
    Library("libgoogle-glog-dev", "glog", r"glog/", "-lglog"),
    Library("libgsl-dev", "gsl", r"gsl/gsl_", "-lgsl -lgslcblas"),
    Library("libgtest-dev", "gtest", r"gtest/", "-lgtest"),
    Library("libgmock-dev", "gmock", r"gmock/", "-lgmock"),
    Library("libhdf5-dev pkg-config", "hdf5", r"hdf5\.h|H5Cpp\.h", _asking("hdf5")),
    Library("libjpeg-dev", "jpeg libjpeg", r"jpeglib\.h", "-ljpeg"),
    Library("libjsoncpp-dev", "jsoncpp", r"(jsoncpp/)?json/json\.h", "-I/usr/include/jsoncpp -ljsoncpp"),
    Library("liblapack-dev", "lapack"),
    Library("liblapacke-dev", "lapacke", r"lapacke\.h", "-llapacke"),
    Library("libmetis-dev", "metis", r"metis\.h", "-lmetis"),
    Library("libmpfr-dev", "mpfr", r"mpfr\.h", "-lmpfr"),
    Library("libncurses-dev", "curses ncurses", r"n?curses\.h", "-lncurses"),
    Library("libnetcdf-dev", "netcdf", r"netcdf\.h", "-lnetcdf"),
    Library("libnuma-dev", "numa", r"numa(if)?\.h", "-lnuma"),
    Library("libopenblas-dev", "openblas", r"cblas\.h", "-lopenblas"),
    Library("libopencv-dev pkg-config", "opencv opencv4 opencv_core", r"opencv[24]/", _asking("opencv4")),
    Library("libopenexr-dev pkg-config", "openexr", r"OpenEXR/|Imf\w+\.h", _asking("OpenEXR")),
    Library("libopenmpi-dev pkg-config", "mpi", r"mpi\.h", _asking("ompi-cxx")),
    Library("libpng-dev", "png libpng", r"png\.h", "-lpng"),
    Library("libprotobuf-dev", "protobuf", r"google/protobuf/", "-lprotobuf"),
    Library("libsdl2-dev", "sdl2", r"(SDL2/)?SDL\.h", "-I/usr/include/SDL2 -lSDL2"),
    Library("libsdl2-image-dev", "sdl2_image", r"(SDL2/)?SDL_image\.h", "-lSDL2_image"),
    Library("libsdl2-ttf-dev", "sdl2_ttf", r"(SDL2/)?SDL_ttf\.h", "-lSDL2_ttf"),
    Library("libsfml-dev", "sfml sfml-graphics", r"SFML/", "-lsfml-graphics -lsfml-window -lsfml-system"),
    Library("libsndfile1-dev", "sndfile", r"sndfile\.h", "-lsndfile"),
    Library("libspdlog-dev", "spdlog", r"spdlog/", "-lfmt"),
    Library("libsqlite3-dev", "sqlite3", r"sqlite3\.h", "-lsqlite3"),
    Library("libssl-dev", "ssl crypto openssl openssl-sys", r"openssl/", "-lssl -lcrypto"),
    Library("libstb-dev", "", r"(stb/)?stb_\w+\.h", "-I/usr/include/stb"),
    Library("libtbb-dev", "tbb", r"(oneapi/)?tbb/", "-ltbb"),
    Library("libtiff-dev", "tiff", r"tiffio\.h", "-ltiff"),
    Library("libvulkan-dev", "vulkan", r"vulkan/", "-lvulkan"),
    Library("libx11-dev", "x11", r"X11/Xlib\.h", "-lX11"),
    Library("xorg-dev libwayland-dev libxkbcommon-dev pkg-config", "glfw-source"),
    Library("xorg-dev", "xrandr xcursor xinerama xi xxf86vm"),
    Library("libyaml-cpp-dev", "yaml-cpp", r"yaml-cpp/", "-lyaml-cpp"),
    Library("libzstd-dev", "zstd libzstd", r"zstd\.h", "-lzstd"),
    Library("nlohmann-json3-dev", "nlohmann_json", r"nlohmann/"),
    Library("ocl-icd-opencl-dev", "opencl"),
    Library("pkg-config", "pkgconfig pkg-config"),
    Library("protobuf-compiler", "protobuf prost-build"),
    Library("python3-dev", "python python3 pythoninterp pythonlibs"),
    Library("pybind11-dev python3-dev", "pybind11"),
    Library("rapidjson-dev", "rapidjson", r"rapidjson/"),
    Library("zlib1g-dev", "z zlib", r"zlib\.h", "-lz"),
    *(Library(tool, tool) for tool in ("bison", "doxygen", "flex", "gfortran", "git", "xxd")),
)
_BOOST_PARTS = (
    "atomic chrono context date-time filesystem graph iostreams log mpi program-options random regex "
    "serialization system test thread timer"
)
# Headers that apt has no package for, and where they come from.
_ELSEWHERE = (
    (r"helper_\w+\.h", "the Common folder of NVIDIA's cuda-samples"),
    (r"cutil\w*\.h", "the SDK of CUDA 4"),
    (r"cut(lass|e)/", "CUTLASS"),
    (r"optix\w*\.h", "the OptiX SDK"),
    (r"NvInfer\w*\.h", "TensorRT"),
    (r"torch/|ATen/", "PyTorch"),
    (r"mex\.h", "MATLAB"),
    (r"(?i:windows|conio|direct|tchar)\.h", "Windows"),
)


def for_building(names: Iterable[str]) -> list[str]:
    wanted = {name.lower() for name in names}
    packages = _packages(each for each in _LIBRARIES if wanted.intersection(each.names.split()))
    boost = {name.replace("unit_test_framework", "test").replace("_", "-") for name in wanted}
    return packages + [f"libboost-{part}-dev" for part in _BOOST_PARTS.split() if f"boost-{part}" in boost]


def is_known(name: str) -> bool:
    return any(name.lower() in each.names.split() for each in _LIBRARIES)


def packages_with(headers: list[str]) -> list[str]:
    return _packages(_having(headers))


def flags_for(headers: list[str]) -> list[str]:
    """Shell text, all of it from this file."""
    return list(dict.fromkeys(each.flags for each in _having(headers) if each.flags))


def origin_of(header: str) -> str | None:
    """Where a header comes from that no package brings."""
    return next((origin for pattern, origin in _ELSEWHERE if re.match(pattern, header)), None)


def packages_in_readme(readme: str) -> list[str]:
    """Only libraries with no release in their names, since another OS may lack any other package."""
    lines = re.findall(r"\bapt(?:-get)? (?:-\S+ )*install ([^\n`#&|;]{1,2000})", readme.replace("\\\n", " "))
    names = [word for line in lines for word in line.split()]
    known = set(_packages(_LIBRARIES))
    plain = r"lib(?!cu(?!rl)|nv|nccl)[a-z+-]+-dev"
    return [name for name in names if name.endswith("-dev") and (name in known or re.fullmatch(plain, name))]


def _having(headers: list[str]) -> list[Library]:
    with_headers = (each for each in _LIBRARIES if each.headers)
    return [each for each in with_headers if any(re.match(each.headers, name) for name in headers)]


def _packages(libraries: Iterable[Library]) -> list[str]:
    return list(dict.fromkeys(name for each in libraries for name in each.packages.split()))
