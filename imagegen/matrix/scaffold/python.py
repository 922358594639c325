"""Python projects: which tool installs them, and how they start."""

import re

from imagegen.matrix.scaffold.commands import survey_command
from imagegen.matrix.scaffold.companions import hold_companions, hold_for_the_code
from imagegen.matrix.scaffold.conda_project import environment_file, survey_conda
from imagegen.matrix.scaffold.draft import Draft
from imagegen.matrix.scaffold.extensions import add_inner_packages, asks_about_the_gpu, compiles_kernels
from imagegen.matrix.scaffold.folders import text_of
from imagegen.matrix.scaffold.late_builds import add_builds_in_place, add_late_builds
from imagegen.matrix.scaffold.managed import lock_file, survey_lock
from imagegen.matrix.scaffold.own_targets import replace_targets
from imagegen.matrix.scaffold.pip_project import PipProject
from imagegen.matrix.scaffold.preferences import add_framework, prefer_the_authors_releases
from imagegen.matrix.scaffold.python_libraries import add_system_libraries
from imagegen.matrix.scaffold.unlisted import add_imported, add_instructed
from imagegen.model.requirement import Requirement
from imagegen.read.code.modules import may_serve


def survey_python(project: PipProject, draft: Draft) -> bool:
    """Whether the folder holds a Python project."""
    lock = lock_file(project)
    environment = environment_file(project)
    pip_brings_torch = project.requirements_file is not None and "torch" in text_of(project.requirements_file)
    if lock:
        survey_lock(project, lock, draft)
    elif environment and not pip_brings_torch and not ("/" in environment and project.is_package):
        survey_conda(project, environment, draft)
    elif project.exists:
        project.survey()
    else:
        return False

    script = project.setup_script
    _add_what_is_not_listed(project, draft, is_locked=bool(lock))
    if asks_about_the_gpu(script) and draft.value("source.build") == "pip":
        replace_targets(script, "setup.py", draft)
    elif compiles_kernels(script) and "cuda.is_available" in script and "FORCE_CUDA" not in script:
        draft.remarks.append(
            "setup.py asks whether there is a GPU, and a build has none. Have it honour FORCE_CUDA=1."
        )
    if re.search(r"cuda\.get_device_", script) and "except" not in script:
        draft.remarks.append("setup.py asks which GPU there is, and a build has none. Have it use $SM.")
    _version_without_git(project, draft)
    if "Extension(" not in script and not draft.extensions and project.code.compiles_as_it_runs():
        draft.compiles = True
        why = "The code compiles kernels as it runs."
        draft.guess("flavor", "devel", why)
        draft.extend(
            "pip", [name for name in ("ninja", "setuptools") if name not in draft.listed_names], why, True
        )
    elif project.code.uses(r"torch\.compile\b|triton\.jit\b"):
        draft.needs_c_compiler = True
    survey_command(project, draft)
    return True


def _add_what_is_not_listed(project: PipProject, draft: Draft, is_locked: bool) -> None:
    instructions, is_for_pip = project.instructions, draft.value("source.build") in ("pip", "copy")
    if not is_locked:
        add_inner_packages(project.folder, project.root, draft, instructions.packages)
    add_instructed(project, draft, is_locked)
    if is_for_pip:
        add_framework(project, draft)
    add_imported(project, draft)
    draft.compiles = compiles_kernels(project.setup_script) or any(
        compiles_kernels(text_of(project.root / place / "setup.py")) for place in draft.extensions
    )
    add_late_builds(draft)
    if project.folder == project.root and draft.value("source.build") != "pip":
        add_builds_in_place(instructions, draft)
    if not is_locked:
        hold_for_the_code(project.code, draft)
    if is_for_pip:
        prefer_the_authors_releases(project, draft)
    if not is_locked:
        hold_companions(draft, [draft.present_torch] if draft.present_torch else [])
    added = [each.name for each in draft.unlisted if each.name != "numpy"]
    if draft.present_torch and any(map(project.catalog.packages.knows, added)):
        draft.extend(
            "pip", [str(draft.present_torch)], "The bound keeps the project's own torch.", is_guess=True
        )
    requirements = [*draft.requirements, *map(Requirement, draft.listed_names)]
    in_packages_file = text_of(project.folder / "packages.txt").split()
    add_system_libraries(
        draft, requirements, project.code, [*instructions.system_packages, *in_packages_file]
    )
    for name in dict.fromkeys(draft.unavailable):
        if not any(may_serve(each, name) for each in draft.from_addresses):
            draft.remarks.append(
                f"PyPI does not serve {name}. Add its repository to `pip`, as `{name} @ git+URL`."
            )


def _version_without_git(project: PipProject, draft: Draft) -> None:
    """The build does not see .git. The variable for one package leaves its dependencies' builds alone."""
    text = text_of(project.folder / "pyproject.toml") + project.setup_script
    if not project.is_package or not re.search(r"setuptools[-_]scm|hatch-vcs", text):
        return
    name = project.pyproject.table("project").text("name") if project.pyproject else ""
    variable = "SETUPTOOLS_SCM_PRETEND_VERSION"
    if name and "hatch-vcs" not in text:
        variable += "_FOR_" + re.sub(r"[^A-Z0-9]+", "_", name.upper())
    draft.add_build_argument(
        variable, "0.0.0", "The package takes its version from git, which the build lacks."
    )
