"""The first stage: the compiler, Python and its packages. Nothing in it depends on the targets."""

import shlex

from imagegen.catalog.package_notes import needs_old_setuptools
from imagegen.catalog.systems import python_packages
from imagegen.model.labels import VENV
from imagegen.model.package import Package
from imagegen.model.versions import dotted, parse_version
from imagegen.render.inputs import locked_files
from imagegen.render.layers import has_framework_step
from imagegen.render.stages import environment
from imagegen.render.stages.job import Job
from imagegen.render.stages.steps import NEXT_LINE, PIP_CACHE, Steps

CONSTRAINTS = f"{VENV}/constraints.txt"
_SETUP_HELPERS = ("setuptools", "wheel", "packaging", "ninja", "psutil")


def helper_stages(job: Job) -> str:
    """Images that are only copied from."""
    return "\n".join(
        f"FROM {job.images[role]} AS {role}" for role in ("micromamba", "rust") if role in job.images
    )


def toolchain_stage(job: Job) -> str:
    cell, steps = job.cell, Steps(job)
    steps.paragraph("The compiler, and everything heavy. Nothing in this stage depends on the targets.")
    steps.start_from("build", "toolchain")
    if job.has_own_base:
        steps.run(f"nvcc --version | grep -F 'release {dotted(cell.toolkit[:2])},'")
    gcc = cell.stack.gcc if cell.stack.gcc != job.system.gcc else None
    runs, builds = job.python_packages
    own = [*(["git"] if cell.uses_git else []), *job.settings.apt]
    # Where they can come after the framework, a new system package does not install that again.
    early, late = ([], own) if has_framework_step(cell) else (own, [])
    steps.system_packages([*([f"g++-{gcc}"] if gcc else []), *runs, *builds, *early], "toolchain")
    if gcc:
        steps.paragraph("nvcc and every build system find this gcc first.")
        steps.run(
            f"for name in gcc cc; do ln -sf /usr/bin/gcc-{gcc} /usr/local/bin/$name; done",
            f"for name in g++ c++; do ln -sf /usr/bin/g++-{gcc} /usr/local/bin/$name; done",
        )
    if job.has_python:
        _interpreter(steps, job)
        environment.install_dependencies(steps, job)
        _framework(steps, job)
        steps.system_packages(late, "late")
        _other_packages(steps, job)
    return str(steps)


def _interpreter(steps: Steps, job: Job) -> None:
    python = job.cell.python
    if python and not job.python_from_conda:
        command, _, _ = python_packages(python, job.cell.os, job.catalog)
        # 21.3 is the last for Python 3.6.
        pip = "pip>=23.2" if parse_version(python) >= (3, 7) else "pip>=21.3"
        steps.paragraph("A virtual environment. An older pip skips some wheels on PyTorch's index.")
        steps.run_with(PIP_CACHE, f"{command} -m venv {VENV}", job.pip_install(pip, pip=f"{VENV}/bin/pip"))
    elif not environment.is_conda(job):
        steps.paragraph(f"Python {python} from conda-forge, because the base is not known to offer it.")
        environment.copy_micromamba(steps)
        environment.from_conda_forge(steps, VENV, f"python={python}", "pip")
    steps.env_as_written(f"PATH={VENV}/bin:$PATH")


def _framework(steps: Steps, job: Job) -> None:
    cell, wheels = job.cell, job.cell.first_wheels
    commands = []
    if cell.locked and cell.locked.framework:
        steps.paragraph("The framework and all that it needs, as `imagegen lock` pinned them.")
        steps.copy(f"{cell.folder}/framework.txt", "/opt/locked/")
        commands.append(_install_locked("framework.txt", job))
    elif wheels:
        steps.paragraph(
            f"{' and '.join(map(str, wheels))}. The constraint keeps later installs from replacing it."
        )
        for wheel in wheels:
            index, words = cell.index_of(wheel), wheel.requirements()
            if wheel.package_name == "tensorflow":
                # It brings NumPy itself, before the constraints are written.
                bounds = (line for each in cell.workarounds for line in each.constraints)
                words = [*words, *(line for line in bounds if line.startswith("numpy"))]
            from_own_index = index and shlex.join(["pip", "install", "--index-url", index, *words])
            commands.append(from_own_index or job.pip_install(*words))
    if job.layers and has_framework_step(cell):
        commands.append(f"ls {VENV}/lib/python3*/site-packages >/opt/framework-files")
    if wheels:
        patterns = " ".join(f"-e '^{wheel.package_name}=='" for wheel in wheels)
        steps.run_with(PIP_CACHE, *commands, f"pip freeze | grep -i {patterns} >{CONSTRAINTS}")
    elif commands:
        steps.run_with(PIP_CACHE, *commands, f"touch {CONSTRAINTS}")
    else:
        steps.run(f"touch {CONSTRAINTS}")
    for workaround in cell.workarounds:
        if workaround.constraints:
            steps.add(f"# {workaround.why}")
            steps.run(f"printf '%s\\n' {shlex.join(workaround.constraints)} >>{CONSTRAINTS}")
    steps.env_as_written(f"PIP_CONSTRAINT={CONSTRAINTS}")


def _other_packages(steps: Steps, job: Job) -> None:
    cell, settings = job.cell, job.settings
    listed = [*settings.pip, *cell.project_requirements]
    if not listed and not settings.requirements:
        return
    steps.paragraph("The other packages" + (", as `imagegen lock` pinned them." if cell.locked else "."))
    steps.arguments(job.shared_build_args)
    flags = []
    has_torch = has_framework_step(cell) or (cell.environment and cell.stack.package("torch"))
    if has_torch and any(map(_compiles_against_torch, cell.stack.packages)):
        bound = ["setuptools<82"] if any(map(needs_old_setuptools, cell.stack.packages)) else []
        steps.run_with(PIP_CACHE, job.pip_install(*_SETUP_HELPERS, *bound))
        flags.append("--no-build-isolation")
    if cell.locked:
        for name in locked_files(cell):
            if name != "framework.txt":
                steps.copy(f"{cell.folder}/{name}", "/opt/locked/")
                # pip cannot check hashes beside a constraint that has none.
                steps.run_with(PIP_CACHE, "PIP_CONSTRAINT= " + _install_locked(name, job, *flags))
        return
    for name in cell.requirement_files:
        steps.copy(name, f"/opt/requirements/{name}")
    parts = [job.pip_install(*_framework_indexes(job), *flags)]
    parts += [shlex.join(["-r", f"/opt/requirements/{name}"]) for name in settings.requirements]
    parts += [shlex.join(listed)] if listed else []
    steps.run_with(PIP_CACHE, NEXT_LINE.join(parts))


def _compiles_against_torch(package: Package) -> bool:
    """Its setup.py imports the torch that is there, as flash-attn's does."""
    build = package.build
    if not build or not build.source_only:
        return False
    return any(each.requirement.name == "torch" and not each.extra for each in build.dependencies)


def _install_locked(name: str, job: Job, *flags: str) -> str:
    hashes = [] if name == "repositories.txt" else ["--require-hashes"]
    return job.pip_install(
        *_framework_indexes(job), *flags, *hashes, "--no-deps", "-r", f"/opt/locked/{name}"
    )


def _framework_indexes(job: Job) -> list[str]:
    return [word for url in job.cell.framework_indexes for word in ("--extra-index-url", url)]
