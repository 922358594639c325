"""A package or a folder of scripts that pip serves, read by the readers that `check` uses."""

import posixpath
import re
from functools import cached_property
from pathlib import Path

from imagegen.catalog.catalog import Catalog
from imagegen.matrix.scaffold.draft import Draft
from imagegen.matrix.scaffold.extensions import add_inner_package
from imagegen.matrix.scaffold.folders import files_ending, subfolders, text_of
from imagegen.matrix.scaffold.imports import Code
from imagegen.matrix.scaffold.instructions import Instructions, read_instructions
from imagegen.matrix.scaffold.late_builds import compiles_against_torch
from imagegen.matrix.scaffold.lists import WishList, requirements_file
from imagegen.matrix.scaffold.mending import mend
from imagegen.matrix.scaffold.unlisted import add_wishes
from imagegen.model.origin import Origin
from imagegen.model.versions import dotted
from imagegen.read.code.modules import FRAMEWORKS
from imagegen.read.indexes import makers_index
from imagegen.read.machine.disk import Disk
from imagegen.read.projects.install_list import LocalPath, parse_requirement
from imagegen.read.projects.local import add_project
from imagegen.read.projects.markers import canonical, python_in
from imagegen.read.projects.poetry import add_poetry_project, python_bounds
from imagegen.read.projects.pyproject import Selection, pyproject_in
from imagegen.read.projects.requirements import RequirementsReader

FOR_A_GPU = re.compile(r"(?i)gpu|cuda|cu1[0-9]|nvidia|\btorch$")
_SCRIPT_FOLDERS = ("scripts", "tools", "bin", "experiments", "apps")
_ALWAYS_THERE = ("setuptools", "wheel", "ninja")
_SIDE_EXTRA = re.compile(r"(?i)dev|test|doc|lint|cpu|rocm|mac|tpu|xpu")
_MANIFESTS = (
    "setup.py",
    "pyproject.toml",
    "requirements.txt",
    "CMakeLists.txt",
    "Cargo.toml",
    "environment.yml",
)


class PipProject:
    def __init__(self, folder: Path, root: Path, draft: Draft, platform: str, catalog: Catalog) -> None:
        self.folder, self.platform, self.catalog = folder, platform, catalog
        self.root, self._draft = root, draft
        self._disk = Disk(folder / "pyproject.toml")
        self._python = python_in(text_of(folder / ".python-version")[:100])
        self.pyproject = pyproject_in(self.new_list(), self._disk.folder)
        self.setup_script = text_of(folder / "setup.py")

    @cached_property
    def instructions(self) -> Instructions:
        return read_instructions(self.folder, self.root, self.platform, self.catalog)

    @cached_property
    def code(self) -> Code:
        return Code(self.folder, self.instructions.programs)

    @cached_property
    def requirements_file(self) -> Path | None:
        return requirements_file(self.folder, self.instructions)

    @cached_property
    def own_names(self) -> set[str]:
        """Those of the repository's packages, which a freeze lists and a README installs from PyPI."""
        texts = map(text_of, files_ending(self.folder, "setup.py", "pyproject.toml"))
        names = [name for text in texts for name in re.findall(r"\bname ?= ?[\"']([\w.-]+)[\"']", text)[:1]]
        built = [self.folder / "setup.py", self.folder / "pyproject.toml"]
        return {
            *map(canonical, names),
            *(self.instructions.own_names if any(map(Path.exists, built)) else ()),
        }

    @property
    def is_package(self) -> bool:
        if self.pyproject and self.pyproject.table("tool", "poetry").get("package-mode") is False:
            return False
        if self.setup_script and self.instructions.setup_options:
            return False
        has_build_system = self.pyproject is not None and "build-system" in self.pyproject
        return has_build_system or "setup(" in self.setup_script.replace(" ", "")

    @property
    def has_scripts(self) -> bool:
        """The instructions start one, or a folder such as `tools` holds some."""
        places = (self.folder / name for name in _SCRIPT_FOLDERS)
        paths = (path for place in places for path in place.glob("*.py"))
        return bool(self.instructions.programs) or any("__main__" in text_of(path) for path in paths)

    @property
    def is_library(self) -> bool:
        """It is installed and has no scripts, so its own list is likely to be whole."""
        return self.is_package and not self.has_scripts

    @property
    def exists(self) -> bool:
        has_code = any(self.folder.glob("*.py")) or any(self.folder.glob("*/__init__.py"))
        is_described = self.pyproject is not None and "project" in self.pyproject
        is_listed = self.requirements_file is not None and self.requirements_file.parent == self.folder
        is_listed |= (self.folder / "requirements").is_dir() and self.requirements_file is not None
        return self.is_package or has_code or is_described or is_listed or self._is_spread_over_folders()

    def _is_spread_over_folders(self) -> bool:
        """Scripts in several folders, none of which is a project of its own."""
        folders = [each for each in subfolders(self.folder) if next(files_ending(each, ".py"), None)]
        if any((each / name).is_file() for each in (self.folder, *folders) for name in _MANIFESTS):
            return False
        is_flat = len(folders) == 1 and any(folders[0].glob("*.py"))
        is_all_python = len(folders) > 1 and not any(files_ending(self.folder, ".cu", ".cpp", ".c", ".rs"))
        has_framework = any(name in FRAMEWORKS for name in self.code.imported)
        return bool(folders) and not is_flat and (has_framework or is_all_python)

    def survey(self, from_conda: WishList | None = None) -> None:
        """`from_conda` is what an environment file asks for, where conda could not install that."""
        draft = self._draft
        if self.is_package:
            draft.found("source.build", "pip", "It is a Python package.")
        else:
            draft.found("source.build", "copy", "It is a folder of Python scripts, so it is copied as it is.")
        self._own_dependencies()
        if from_conda:
            self._list_under_pip(from_conda, "From conda's file, as far as PyPI is known to have them.")
        elif self.requirements_file:
            self._from_file(self.requirements_file)
        self._build_requirements()
        draft.pythons = self.python_bounds()

    def new_list(self) -> WishList:
        return WishList(self._disk, self.platform, self._python, self.catalog)

    def python_bounds(self) -> str:
        if self._python:
            return f"=={dotted(self._python)}.*"
        if self.pyproject and (bounds := python_bounds(self.pyproject)):
            return bounds
        in_setup = re.search(r"python_requires\s*=\s*[\"']([^\"']*)", self.setup_script)
        return in_setup[1] if in_setup else ""

    def _take(self, listed: WishList) -> None:
        """For a list that the build installs as it stands."""
        draft = self._draft
        draft.requirements += map(listed.as_served, listed.requirements)
        draft.listed_names |= {each.name for each in listed.every_wish()}
        draft.from_addresses |= {each.name: each.url for each in listed.wishes if each.url}
        if listed.remote_sources:
            draft.extend("apt", ["git"], "A requirement comes from a git repository.")
        draft.remarks += [f"{gap.origin}: {gap.what}" for gap in listed.omissions.gaps]

    def _extras(self) -> list[str]:
        offered = self.pyproject.table("project", "optional-dependencies") if self.pyproject else ()
        # CUDA 12 suits the most drivers.
        for_a_gpu = sorted(filter(FOR_A_GPU.search, offered), key=lambda name: "12" not in name)[:1]
        named = [each for each in self.instructions.packages.get(".", ()) if not _SIDE_EXTRA.search(each)]
        return [*for_a_gpu, *sorted(each for each in named if not (for_a_gpu and FOR_A_GPU.search(each)))]

    def _own_dependencies(self) -> None:
        chosen = self._extras()
        if chosen and self.is_package:
            self._draft.guess("source.extras", chosen, "These are for a GPU, or the instructions name them.")
        listed, selection = self.new_list(), Selection(frozenset(chosen))
        if self.pyproject and "poetry" in self.pyproject.table("tool"):
            add_poetry_project(listed, self.pyproject, self._disk.folder, selection)
        elif self.is_package or self.pyproject:
            project = LocalPath(self._disk.folder, selection.extras, Origin(str(self.folder)))
            add_project(listed, project, selection, with_uv_sources=True)

        is_read_by_generate = (
            self.is_package and self.pyproject and self.pyproject.table("project").get("dependencies")
        )
        if is_read_by_generate:
            self._take(listed)
        elif not self.requirements_file or listed.files[:1] != [str(self.requirements_file)]:
            self._list_under_pip(listed, "The project's own dependencies.")

    def _from_file(self, path: Path) -> None:
        listed, disk = self.new_list(), Disk(path)
        RequirementsReader(listed, {}, self._disk.folder).add_file(disk.path, Origin(str(path)))
        name = path.relative_to(self.root).as_posix()
        if self.needs_mending(listed) or listed.local_paths or not re.fullmatch(r"\w[\w./-]*", name):
            self._list_under_pip(listed, f"From {name}, without the lines that pip could not install here.")
        elif listed.requirements or listed.remote_sources:
            self._draft.extend("requirements", [name], "It lists the packages.")
            self._take(listed)

    def needs_mending(self, listed: WishList) -> bool:
        """A page of wheels that the list names itself spares the compiling."""
        has_own_page = any(not makers_index(url) and "torch" in url for url in listed.extra_index_urls)
        compiles = not has_own_page and any(map(compiles_against_torch, listed.wishes))
        return listed.is_faulty or compiles or mend(listed.wishes, self.own_names).wishes != listed.wishes

    def _list_under_pip(self, listed: WishList, why: str) -> None:
        draft = self._draft
        for local in listed.local_paths:
            place = posixpath.relpath(local.path, self._disk.folder)
            is_package = any(
                (self.folder / place / each).is_file() for each in ("setup.py", "pyproject.toml")
            )
            if is_package and not place.startswith("."):
                add_inner_package(self.folder / place, self.root, draft)
        mended = mend(listed.every_wish(), self.own_names)
        # The matrix has a key for a framework.
        frameworks = [each for each in mended.wishes if self.catalog.framework_of(each.name)]
        add_wishes([each for each in mended.wishes if each not in frameworks], draft, why, is_guess=False)
        for wish in frameworks:
            served = listed.as_served(wish.requirement)
            draft.requirements.append(wish.requirement if served.variant == "cpu" else served)
            draft.listed_names.add(wish.name)
        draft.framework_lines += frameworks
        draft.imported_frameworks += mended.frameworks
        draft.listed_names.update(mended.frameworks)
        draft.unavailable += mended.unavailable
        if indexes := [url for url in listed.extra_index_urls if "pypi.nvidia.com" in url]:
            draft.add_build_argument(
                "PIP_EXTRA_INDEX_URL", indexes[0], "The project's list names this index."
            )
        draft.remarks += [f"{gap.origin}: {gap.what}" for gap in listed.omissions.gaps]

    def _build_requirements(self) -> None:
        """The package is built without isolation, against the framework that it will run with."""
        texts = self.pyproject.table("build-system").texts("requires") if self.pyproject else []
        texts += re.findall(
            r"(?m)^[ \t]*(?:from|import) (torch|numpy|Cython|pybind11|packaging)\b", self.setup_script
        )
        texts += ["setuptools<81"] if "pkg_resources" in self.setup_script else []
        tools = []
        for text in texts if self.is_package else ():
            requirement = parse_requirement(text, None)
            if requirement and self.catalog.framework_of(requirement.name):
                self._draft.requirements.append(requirement)
            elif requirement and (requirement.name not in _ALWAYS_THERE or requirement.versions):
                tools.append(text)
        self._draft.extend("source.pip", tools, "Its build needs these.")
