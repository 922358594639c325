"""A uv, Poetry, conda or pixi project: its dependencies in the toolchain, and itself in the build stage."""

import shlex

from imagegen.matrix.contents import Environment
from imagegen.matrix.records import Source
from imagegen.matrix.sources import CONDA_KINDS, constraint_commands, selection_flags
from imagegen.model.labels import APP, VENV
from imagegen.model.versions import dotted
from imagegen.render.stages.job import Job
from imagegen.render.stages.steps import NEXT_LINE, PIP_CACHE, Steps

# What the project's own install adds to the environment.
INSTALLED = "/opt/installed"
# The tool has a prefix of its own, so that it stays out of the image.
_TOOL = "/opt/installer"
_REQUIREMENTS = {"uv": "uv>=0.9,<1", "poetry": "poetry>=1.8,<3", "pixi": "pixi>=0.60"}
_MAMBA_CACHE = "/root/.cache/mamba"
_CREATE = f"micromamba create -y --root-prefix {_MAMBA_CACHE} --always-copy"


def is_conda(job: Job) -> bool:
    source = job.settings.environment_source
    return source is not None and source.build in CONDA_KINDS


def copy_micromamba(steps: Steps) -> None:
    steps.copy("/bin/micromamba", "/usr/local/bin/", stage="micromamba")


def from_conda_forge(steps: Steps, prefix: str, *packages: str) -> None:
    steps.run_with(_MAMBA_CACHE, f"{_CREATE} -p {prefix}{NEXT_LINE}-c conda-forge {shlex.join(packages)}")


def install_dependencies(steps: Steps, job: Job) -> None:
    source, environment = job.settings.environment_source, job.cell.environment
    if not source or not environment:
        return
    _install_tool(steps, source, job)
    steps.paragraph("The project's dependencies. Only a change to these files installs them again.")
    steps.arguments(job.shared_build_args)
    for name in environment.files:
        is_rewritten = environment.rewritten and name == source.file
        steps.copy(
            f"{job.cell.folder}/environment.yml" if is_rewritten else source.in_folder(name), f"{APP}/{name}"
        )
    commands = _without_the_project(source, environment, job)
    steps.run_with("/root/.cache", f"cd {APP}", *commands, shlex.join(["rm", *environment.files]))
    if source.build == "pixi" and _uses_pip(job):
        steps.paragraph("pixi's environment has pip only where the project asks for it.")
        steps.run(f"test -x {VENV}/bin/pip || python -m ensurepip --default-pip")


def _uses_pip(job: Job) -> bool:
    settings = job.settings
    builds_with_it = any(source.pip or source.build == "pip" for source in settings.sources)
    return bool(settings.pip or settings.requirements or job.cell.first_wheels or builds_with_it)


def _install_tool(steps: Steps, source: Source, job: Job) -> None:
    if source.build in CONDA_KINDS:
        steps.paragraph("A build has no GPU, and without the override a solver takes packages for the CPU.")
        steps.env({"CONDA_OVERRIDE_CUDA": dotted(job.cell.toolkit[:2]), "CONDA_PREFIX": VENV})
        copy_micromamba(steps)
        if source.build == "pixi":
            from_conda_forge(steps, _TOOL, _REQUIREMENTS["pixi"])
        return
    steps.paragraph(f"{source.build} stays out of the environment that it fills.")
    install = job.pip_install(_REQUIREMENTS[source.build], pip=f"{_TOOL}/bin/pip")
    steps.run_with(PIP_CACHE, f"python -m venv {_TOOL}", install)
    variables = {"VIRTUAL_ENV": VENV}
    if source.build == "uv":
        variables |= {
            "UV_PROJECT_ENVIRONMENT": VENV,
            "UV_PYTHON": f"{VENV}/bin/python",
            "UV_LINK_MODE": "copy",
        }
    steps.env(variables)


def _without_the_project(source: Source, environment: Environment, job: Job) -> list[str]:
    if source.build == "uv":
        return [_tool(source, job, "sync", "--frozen", "--inexact", "--no-install-local")]
    if source.build == "poetry":
        return [_tool(source, job, "install", "--no-interaction", "--no-root", "--no-directory")]
    if source.build == "conda":
        words = ["-p", VENV, "-f", str(source.file), *job.filled(source.args)]
        return [*constraint_commands(source), _CREATE + NEXT_LINE + shlex.join(words)]
    link = f"ln -s {VENV} .pixi/envs/{source.environment or 'default'}"
    skipped = [f"--skip={name}" for name in environment.local_names]
    return [f"mkdir -p {VENV} .pixi/envs", link, _tool(source, job, "install", "--frozen", *skipped)]


def install_project(steps: Steps, source: Source, environment: Environment, job: Job) -> None:
    """Each tool also checks here that its lock is current. A cache would hand it another cell's build."""
    if source.build == "uv":
        commands = [_tool(source, job, "sync", "--locked", "--inexact")]
    elif source.build == "poetry":
        no_root = [] if environment.is_package else ["--no-root"]
        commands = [_tool(source, job, "install", "--no-interaction", *no_root)]
    elif source.build == "pixi":
        commands = [_tool(source, job, "install", "--locked")]
    else:
        commands = [job.pip_install(*words) for words in environment.local_installs]
    new_files = "find . -name __pycache__ -prune -o ! -type d -cnewer /opt/build-started"
    steps.add("# It runs from this folder. What it adds to the environment is set apart, as a small layer.")
    steps.run_with(
        None,
        "touch /opt/build-started",
        "export FORCE_CUDA=1",
        *commands,
        f"mkdir {INSTALLED} && cd {VENV}",
        f"{new_files} -exec cp -a --parents -t {INSTALLED} {{}} +",
    )


def _tool(source: Source, job: Job, *words: str) -> str:
    return shlex.join(
        [f"{_TOOL}/bin/{source.build}", *words, *selection_flags(source), *job.filled(source.args)]
    )
