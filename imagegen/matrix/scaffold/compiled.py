"""Projects that CMake, Make, Meson, Cargo or nvcc alone builds."""

import re
from pathlib import Path

from imagegen.catalog.catalog import Catalog
from imagegen.matrix.scaffold.cargo import survey_cargo
from imagegen.matrix.scaffold.cmake import cmake_projects, folders_left_out, survey_cmake
from imagegen.matrix.scaffold.code import Code
from imagegen.matrix.scaffold.data_files import add_data
from imagegen.matrix.scaffold.draft import Draft
from imagegen.matrix.scaffold.folders import file_at, files_ending, text_of, without_comments
from imagegen.matrix.scaffold.libraries import for_building
from imagegen.matrix.scaffold.loose import survey_loose
from imagegen.matrix.scaffold.make import MAKE_FILES, makefile_in, survey_make
from imagegen.matrix.scaffold.needs import (
    add_forgotten_headers,
    add_libraries,
    demand_kernels,
    mend_includes,
    show_the_toolkits_headers,
    suit_the_toolkit,
)
from imagegen.matrix.scaffold.own_targets import names_targets, replace_targets
from imagegen.read.projects.tables import read_toml

_CMAKE_FILES = ("CMakeLists.txt", ".cmake")
_BUILD_FILES = ("Cargo.toml", "CMakeLists.txt", "meson.build")
# These folders hold other people's code, code for another OS, or code that was given up.
_NOT_BUILT = re.compile(
    r"(?i)extern(?:als?)?|ext|deps|dependencies|vendor|(?:3rd|third)[-_]?party|submodules|"
    r"legacy|deprecated|unmaintained|archived?|old|win(?:dows|32)?|cmake-build.*"
)


def known_projects(folder: Path, catalog: Catalog) -> list[str]:
    """Those that the catalog has a profile for: this project itself, or a crate that it uses."""
    names = cmake_projects(folder)
    if (folder / "Cargo.toml").is_file():
        cargo = read_toml(file_at(folder / "Cargo.toml"))
        names |= {*cargo.table("dependencies"), *cargo.table("workspace", "dependencies")}
        names |= {cargo.table("package").text("name"), *cargo.table("workspace").texts("members")}
    profiles = (name for name in catalog.framework_names if name in names and name != "cuda")
    return [name for name in profiles if not catalog.framework(name).has_wheels]


def has_cuda_sources(folder: Path) -> bool:
    return any(files_ending(folder, ".cu"))


def has_build_file(folder: Path) -> bool:
    return any((folder / name).is_file() for name in _BUILD_FILES) or makefile_in(folder) is not None


def own_files(code: Code, folder: Path) -> list[Path]:
    paths = code.within(folder)
    return [path for path in paths if not any(map(_NOT_BUILT.fullmatch, path.relative_to(code.folder).parts))]


def survey_compiled(folder: Path, code: Code, draft: Draft) -> bool:
    """Whether one of the four tools builds this folder. `code` is that of the whole repository."""
    makefile = makefile_in(folder)
    if (folder / "Cargo.toml").is_file():
        survey_cargo(folder, draft)
    elif (folder / "CMakeLists.txt").is_file() and not _leaves_cuda_out(folder, _CMAKE_FILES, code, draft):
        survey_cmake(folder, draft)
    elif (folder / "meson.build").is_file():
        _meson(folder, draft)
    elif not makefile or not any(files_ending(code.folder, ".cu", ".cpp", ".cc", ".c")):
        return False
    elif _leaves_cuda_out(folder, MAKE_FILES, code, draft) or not survey_make(makefile, draft):
        return survey_programs(own_files(code, folder), code, draft)
    draft.compiles = True
    if folder != code.folder:
        draft.guess(
            "source.subfolder", folder.relative_to(code.folder).as_posix(), "The CUDA code is built there."
        )
    # A profile knows its project better, and a large project has code for every platform.
    if not draft.projects:
        paths = own_files(code, folder) or own_files(code, code.folder)
        left_out = folders_left_out(folder) if draft.value("source.build") == "cmake" else set()
        _add_needs([path for path in paths if left_out.isdisjoint(path.parents)], folder, code, draft)
    return True


def _leaves_cuda_out(folder: Path, endings: tuple[str, ...], code: Code, draft: Draft) -> bool:
    """Such build files are an editor's, or from before the CUDA code."""
    files = files_ending(folder, *endings)
    if draft.projects or any(
        re.search(r"(?i)cuda|\.cu\b|nvcc|gpu|(?m:^-?include )", text_of(path)) for path in files
    ):
        return False
    return code.has("__global__", [path for path in own_files(code, folder) if path.suffix == ".cu"])


def survey_programs(paths: list[Path], code: Code, draft: Draft) -> bool:
    """Whether there are CUDA programs among these files, for nvcc alone to build."""
    compiled = survey_loose(code, paths, draft)
    if compiled:
        draft.compiles = True
        _add_needs(compiled, code.folder, code, draft)
    return bool(compiled)


def _add_needs(paths: list[Path], folder: Path, code: Code, draft: Draft) -> None:
    add_libraries(code, paths, folder, draft)
    # Make's second try has them anyway.
    if draft.value("source.build") != "make":
        add_forgotten_headers(code, paths, folder, draft)
    if draft.value("source.build") == "cmake":
        show_the_toolkits_headers(code, paths, folder, draft)
    mend_includes(code, paths, folder, draft)
    suit_the_toolkit(code, paths, draft)
    add_data(code, paths, folder, draft)
    # A crate may hold its kernels as text, and a library of headers holds none.
    if draft.value("source.build") != "cargo" and not draft.value("flavor"):
        demand_kernels(code, paths, draft)


def _meson(folder: Path, draft: Draft) -> None:
    draft.found("source.build", "meson", "There is a meson.build.")
    options = text_of(folder / "meson.options") or text_of(folder / "meson_options.txt")
    switch = re.search(r"option\(\s*'((?:\w+[_-])?cuda)'[^)]{0,300}?value\s*:\s*(false|'disabled')", options)
    if switch:
        value = "true" if switch[2] == "false" else "enabled"
        draft.extend("source.args", [f"-D{switch[1]}={value}"], "CUDA is off by default.", is_guess=True)
    text = "\n".join(map(without_comments, files_ending(folder, "meson.build")))
    if re.search(r"cpp_std\W{1,6}(?:c|gnu)\+\+2[3-9]", text):
        why = "Meson hands the C++ standard to nvcc, which refuses this one."
        draft.extend("source.args", ["-Dcpp_std=c++20"], why, is_guess=True)
    packages = for_building(re.findall(r"\bdependency\(\s*'([\w-]+)'", text))
    draft.extend("source.apt", packages, "meson.build looks for these.", is_guess=True)
    if any(files_ending(folder / "subprojects", ".wrap")):
        draft.extend("source.apt", ["git", "ca-certificates"], "Meson fetches subprojects.")
    if names_targets(text):
        replace_targets(text, "meson.build", draft)
