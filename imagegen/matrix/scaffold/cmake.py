"""What a project's CMake files say about how to build it."""

import re
from pathlib import Path

from imagegen.matrix.scaffold.draft import Draft
from imagegen.matrix.scaffold.folders import file_at, files_ending, text_of, without_comments
from imagegen.matrix.scaffold.libraries import for_building, is_known
from imagegen.matrix.scaffold.mentions import readme_of
from imagegen.matrix.scaffold.own_targets import names_own_tools, names_targets, replace_targets
from imagegen.model.labels import APP, VENV
from imagegen.read.projects.tables import read_json

_PROJECT = re.compile(r"(?i)\bproject\s*\(\s*\"?([\w.-]+)")
_SWITCH_THAT_IS_OFF = re.compile(
    r"(?i:option)\s*\(\s*((?:\w+_)?(?:CUDA|GPU)(?:_ENABLED?|_SUPPORT)?)\s+\"[^\"]*\"\s*(?i:OFF|FALSE)?\s*\)"
    r"|(?i:set)\s*\(\s*((?:\w+_)?(?:USE|WITH|ENABLE)_(?:CUDA|GPU))\s+(?i:OFF|FALSE)\s+CACHE"
)
_SWITCH_FOR_OTHER_SOFTWARE = re.compile(
    r"(?i:option)\s*\(\s*((?:\w+_)?(?:BUILD|WITH|USE|ENABLE)_(?:ROS|MATLAB|MEX)(?:_\w+)?)\s+\"[^\"]*\"\s+ON\b"
)
_TURNS_SOMETHING_OFF = re.compile(r"(?:^|_)(?:NO|DISABLE|WITHOUT)_")
# Such a block gives way to the targets on the command line.
_DEFAULT_TARGETS = re.compile(
    r"(?is)\bif\s*\(\s*NOT\s+(?:DEFINED\s+)?CMAKE_CUDA_ARCHITECTURES\s*\).{0,500}?endif"
)
# cuda_add_executable is from before CMake had a variable for the targets.
_OWN_TARGETS = re.compile(
    r"(?i)(?:\b|CMAKE_)CUDA_ARCHITECTURES\s+(?!\"?\$\{CMAKE_CUDA_ARCH)\"?(?:[0-9$]|native|all|OFF)"
    r"(?![^)]{0,200}CACHE(?![^)]{0,200}FORCE))|\bcuda_add_(?:executable|library)"
)
_INSTALLS_ELSEWHERE = re.compile(
    r"DESTINATION\s+\"?(?:/|\$\{\w+_(?:SOURCE|BINARY)_DIR)|(?im:^set\s*\(\s*CMAKE_INSTALL_PREFIX)"
)
_FIND_PACKAGE = re.compile(r"(?im)^[ \t]*find_package\s*\(\s*([\w-]+)([^)]{0,200})")


def cmake_projects(folder: Path) -> set[str]:
    return {name.lower() for name in _PROJECT.findall(without_comments(folder / "CMakeLists.txt"))}


def folders_left_out(folder: Path) -> set[Path]:
    """Tests and examples behind an option that is off."""
    top = without_comments(folder / "CMakeLists.txt")
    guarded = re.findall(
        r"(?i)\bif\s*\(\s*(\w+)\s*\)\s*(?:enable_testing\(\)\s*)?add_subdirectory\s*\(\s*([\w/-]+)", top
    )
    options = [(name, place) for name, place in guarded if _is_off(name, top)]
    return {
        folder / place for name, place in options if re.search(r"(?i)test|sample|example|bench|demo", name)
    }


def _is_off(option: str, text: str) -> bool:
    return bool(re.search(rf"(?i:option)\s*\(\s*{option}\s+\"[^\"]*\"\s*(?i:OFF|FALSE)?\s*\)", text))


def survey_cmake(folder: Path, draft: Draft) -> None:
    draft.found("source.build", "cmake", "There is a CMakeLists.txt.")
    top = without_comments(folder / "CMakeLists.txt")
    left_out = folders_left_out(folder)
    lists = (path for path in files_ending(folder, "CMakeLists.txt") if left_out.isdisjoint(path.parents))
    everything = "\n".join(map(without_comments, lists))
    if re.search(r"find_package\s*\(\s*Torch", top):
        draft.imported_frameworks.append("pytorch")
        torch = f"{VENV}/lib/python${{PYTHON_VERSION}}/site-packages/torch"
        draft.extend("source.args", [f"-DCMAKE_PREFIX_PATH={torch}"], "CMake finds libtorch in pip's torch.")
    if not _installs_its_work(everything, draft):
        why = "CMake installs no program, so every program and library that it builds is shipped."
        draft.guess("source.artifacts", ["auto"], why)
    included = "\n".join(map(without_comments, files_ending(folder, ".cmake")))
    required = _required_packages(top if draft.projects else everything)
    required += [] if draft.projects else _linked_packages(everything)
    required += for_building(re.findall(r"\bX(?:randr|cursor|inerama)\b", top))
    if re.search(
        r"(?i)(?:add_subdirectory|_Declare|CPMAddPackage)\s*\([^)]{0,200}glfw", everything + included
    ):
        required += for_building(["glfw-source"])
    draft.extend("source.apt", required, "CMake's files require these.", is_guess=True)
    if re.search(r"GIT_REPOSITORY|CPMAddPackage|FetchContent_Declare", everything + included):
        draft.extend("source.apt", ["git", "ca-certificates"], "CMake fetches a repository.")
    if least := re.search(r"(?i)cmake_minimum_required\s*\(\s*VERSION\s+(4\.[0-9]+)", top):
        draft.found("source.cmake", least[1], "CMakeLists.txt asks for it.")
        why = "CMake 4 would refuse the older projects that this one may include."
        draft.extend("source.args", ["-DCMAKE_POLICY_VERSION_MINIMUM=3.5"], why)
    if draft.projects:
        return
    if preset := _preset(folder):
        draft.guess("source.preset", preset, "Of the presets in CMakePresets.json, this suits an image best.")
    draft.extend(
        "source.args", _cuda_switch(top, everything, readme_of(folder)), "CUDA is off by default.", True
    )
    why = "A build has no driver, so it links the toolkit's stub of libcuda."
    draft.extend("source.args", _driver_stubs(everything), why)
    if re.search(r"-m +pip +install", everything):
        draft.extend("source.apt", ["python3-pip"], "CMake runs pip.")
        draft.add_build_argument("PIP_BREAK_SYSTEM_PACKAGES", "1", "CMake runs the system's pip.")
    for_others = [f"-D{name}=OFF" for name in _SWITCH_FOR_OTHER_SOFTWARE.findall(top)]
    draft.extend("source.args", for_others, "The image has no ROS and no MATLAB.", is_guess=True)
    _point_out_what_is_left(folder, top, draft)
    if "ExternalProject_Add" in everything and "BYPRODUCTS" not in everything and not preset:
        why = "Ninja would not know what its external projects make."
        draft.extend("source.args", ["-GUnix Makefiles"], why, is_guess=True)
    if _is_only_headers(top, everything):
        _ship_headers(folder, draft)
    if re.search(r"(?im)^(?:find_package|target_link_libraries)\s*\([^)]{0,500}\bcudnn\b", top):
        draft.guess("cudnn", True, "CMakeLists.txt links cuDNN.")
    binding = _DEFAULT_TARGETS.sub("", f"{everything}\n{included}")
    if _OWN_TARGETS.search(binding) or names_targets(binding) or names_own_tools(binding):
        replace_targets(binding, "CMakeLists.txt", draft)


def _driver_stubs(everything: str) -> list[str]:
    variables = re.findall(r"(?i:find_library)\s*\(\s*(\w+)\s+(?:NAMES\s+)?\"?cuda\"?[\s)]", everything)
    variables += re.findall(r"\$\{(CUDA_CUDA_LIBRARY)\}", everything)
    return [f"-D{name}=/usr/local/cuda/lib64/stubs/libcuda.so" for name in dict.fromkeys(variables)]


def _cuda_switch(top: str, everything: str, readme: str) -> list[str]:
    """The option that is named after CUDA, or else what the README gives CMake to that end."""
    names = [name or cached for name, cached in _SWITCH_THAT_IS_OFF.findall(top)]
    switches = [f"-D{name}=ON" for name in names]
    for name, value in re.findall(r"(?<!\S)-D ?(\w+)(?::BOOL)?=(\w+)", readme):
        turns_on = re.search(r"(?i)cuda|gpu", name) and value.upper() in ("ON", "TRUE", "1")
        if (turns_on and _is_off(name, everything)) or (value.lower() == "cuda" and name in everything):
            switches.append(f"-D{name}={value}")
    return [each for each in switches if not _TURNS_SOMETHING_OFF.search(each[2:])][:1]


def _point_out_what_is_left(folder: Path, top: str, draft: Draft) -> None:
    blanks = re.findall(r"\bcmake [^\n]{0,200}?-D(?!CMAKE_|CUDA)(\w+)=<", readme_of(folder))
    demanded = re.findall(r"(?im)^if\s*\(\s*NOT (?:DEFINED )?(\w+)\s*\)\s*message\s*\(\s*FATAL_ERROR", top)
    blanks += [name for name in demanded if re.search(rf"(?i:set)\s*\(\s*{name}\s+(?:\"\"\s+)?CACHE", top)]
    if blanks:
        draft.remarks.append(
            f"The build has you choose {blanks[0]}. Give it in `source.args`, as -D{blanks[0]}=..."
        )
    for name in re.findall(r"(?m)^(?i:add_subdirectory)\s*\(\s*([\w./-]+)[\s)]", top):
        if not (folder / name).exists() and "submodule" not in top and "git clone" not in top:
            draft.remarks.append(f"CMake adds the folder {name}, which is not here. Put it in its place.")
    # One at the margin is under no condition.
    required = re.findall(r"(?m)^(?i:find_package)\s*\(\s*([\w-]+)[^)]{0,200}REQUIRED", top)
    if unknown := [name for name in required if not is_known(name) and name != "Torch"]:
        draft.remarks.append(
            f"CMake requires {', '.join(unknown)}, for which no package is known. Add one to `source.apt`, "
            "or install it with `source.before`."
        )


def _is_only_headers(top: str, everything: str) -> bool:
    """Its tests and examples, if it has any, are not what it is for."""
    libraries = re.findall(r"(?i)add_library\s*\(\s*\S+\s+([^\s)]+)", everything)
    has_only_headers = "INTERFACE" in libraries and set(libraries) <= {"INTERFACE", "ALIAS"}
    return has_only_headers and not re.search(r"(?i)add_executable", top)


def _ship_headers(folder: Path, draft: Draft) -> None:
    draft.guess("flavor", "devel", "It is a library of headers, which is of use only with a compiler.")
    if (folder / "include").is_dir():
        draft.guess("source.data", ["include"], "The library's headers.")
        draft.guess("env", {"CPATH": f"{APP}/include"}, "Compilers look for headers there.")


def _linked_packages(text: str) -> list[str]:
    """Libraries that are named to the linker or to pkg-config, and that the project does not build itself."""
    calls = re.findall(
        r"(?i)(?:link_libraries|pkg_(?:check|search)_modules?|find_library)\s*\(([^)]{0,2000})", text
    )
    names = {word.removeprefix("-l") for call in calls for word in re.findall(r"(?<![\w:{/])[\w-]+", call)}
    own = re.findall(
        r"(?i)(?:add_library|add_executable|add_subdirectory|_Declare|project)\s*\(\s*(?:\S*/)?([\w-]+)", text
    )
    return for_building({name.lower() for name in names} - {name.lower() for name in own})


def _installs_its_work(text: str, draft: Draft) -> bool:
    """Not where it installs only libraries, and builds programs that are more than their tests."""
    installed = " ".join(re.findall(r"(?i)\binstall\s*\(\s*(?:TARGETS|PROGRAMS)([^)]{0,1000})", text)).split()
    programs = re.findall(r"(?i)add_executable\s*\(\s*([^\s)]+)", text)
    own = [name for name in programs if not re.search(r"(?i)test|example|sample|\$", name)]
    is_computed = any("$" in word for word in installed[:1])
    if not draft.projects and _INSTALLS_ELSEWHERE.search(text):
        return False
    return bool(installed) and bool(draft.projects or is_computed or not own or set(own) & set(installed))


def _required_packages(text: str) -> list[str]:
    """One under a condition counts too: a package too many costs the build only a little time."""
    packages = []
    for name, details in _FIND_PACKAGE.findall(text):
        # Many leave REQUIRED out, and then use the package without asking whether it was found.
        is_optional = "QUIET" in details or re.search(rf"(?i)\b{name}_FOUND", text)
        if "REQUIRED" in details or not is_optional:
            parts = [f"boost_{part}" for part in details.split()] if name == "Boost" else []
            packages += for_building([name, *parts])
    return packages


def _preset(folder: Path) -> str | None:
    if not (folder / "CMakePresets.json").is_file():
        return None
    presets = read_json(file_at(folder / "CMakePresets.json")).tables("configurePresets")
    names = [preset.text("name") for preset in presets if not preset.get("hidden")]
    if "vcpkg.cmake" in text_of(folder / "CMakePresets.json"):
        # The image has no vcpkg, so apt serves the libraries.
        return None
    usable = [
        name for name in names if not re.search(r"(?i)debug|win|msvc|mac|cpu|hip|rocm|sycl|san|test", name)
    ]
    for wish in (r"(?i)cuda|gpu", r"(?i)release", r"(?i)default"):
        if matching := [name for name in usable if re.search(wish, name)]:
            return min(matching, key=len)
    return usable[0] if len(usable) == 1 else None
