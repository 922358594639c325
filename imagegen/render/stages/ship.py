"""The last stage: the image that ships."""

import shlex

from imagegen.matrix.records import Healthcheck
from imagegen.model.labels import APP, COMPAT, SMOKE_PROGRAM, VENV
from imagegen.render.account import Account, account_of
from imagegen.render.inputs import SCRIPTS_FOLDER
from imagegen.render.labels import image_labels
from imagegen.render.layers import framework_folders
from imagegen.render.quoting import exec_form
from imagegen.render.stages import environment
from imagegen.render.stages.job import Job
from imagegen.render.stages.steps import NEXT_LINE, Steps
from imagegen.render.stages.toolchain import CONSTRAINTS

_CUDA = "/usr/local/cuda"


def shared_steps(job: Job) -> str:
    """All that does not depend on the targets."""
    steps, cell = Steps(job), job.cell
    if cell.images["ship"] == cell.images["build"]:
        steps.paragraph("The image that ships.")
        steps.add("FROM toolchain")
    else:
        _layer_stages(steps, job)
        _smaller_base(steps, job)
        _toolkit_files(steps, job)
    source = job.settings.environment_source
    if source and not environment.is_conda(job):
        steps.paragraph(f"{source.build} writes no bytecode, and without it every start would be slow.")
        steps.run(f"python -m compileall -q -j 0 {VENV}/lib >/dev/null || true")
    for workaround in cell.workarounds:
        if workaround.after_install:
            steps.paragraph(workaround.why)
            steps.run(workaround.after_install)
    _loader(steps, job)
    if account := account_of(job.settings):
        _add_account(steps, account, job.settings.user)
    steps.paragraph()
    steps.env(job.settings.env)
    return str(steps)


def _layer_stages(steps: Steps, job: Job) -> None:
    if not job.layers:
        return
    steps.paragraph(
        "The environment in parts, so that a change to one leaves the others' layers as they are."
    )
    steps.add("FROM toolchain AS whole-environment")
    steps.copy(f"{SCRIPTS_FOLDER}/keep-layer.sh", "/opt/imagegen/")
    for layer in job.layers:
        steps.add(f"FROM whole-environment AS {layer}-layer")
        steps.run(shlex.join(["sh", "/opt/imagegen/keep-layer.sh", layer, *framework_folders(job.cell)]))


def _smaller_base(steps: Steps, job: Job) -> None:
    steps.paragraph("The image that ships.")
    steps.start_from("ship")
    *heavy, last = [f"{layer}-layer" for layer in job.layers] or ["toolchain"]
    for stage in heavy:
        steps.copy(VENV, VENV, stage=stage)
    runs, _ = job.python_packages
    steps.system_packages([*runs, *job.cell.additions.system_packages, *job.settings.apt], "ship")
    if job.has_python:
        steps.copy(VENV, VENV, stage=last)
        conda = [f"CONDA_PREFIX={VENV}"] if environment.is_conda(job) else []
        steps.env_as_written(f"PATH={VENV}/bin:$PATH", *conda, f"PIP_CONSTRAINT={CONSTRAINTS}")


def _toolkit_files(steps: Steps, job: Job) -> None:
    if job.cell.additions.headers:
        steps.paragraph("A package compiles its kernels at run time, against the toolkit's headers.")
        steps.copy(f"{_CUDA}/include/", "/opt/cuda-headers/", stage="toolchain")
        steps.run(f"rm -rf {_CUDA}/include && ln -s /opt/cuda-headers {_CUDA}/include")
        steps.env({"CUDA_PATH": _CUDA})
    if job.cell.additions.assembler:
        steps.paragraph("XLA compiles kernels at run time, with these parts of the toolkit.")
        for name in ("bin/ptxas", "bin/nvlink", "nvvm/libdevice"):
            steps.copy(f"{_CUDA}/{name}", f"{_CUDA}/{name}", stage="toolchain")


def _loader(steps: Steps, job: Job) -> None:
    additions, image = job.cell.additions, job.cell.stack.image
    if additions.finds_wheels:
        steps.paragraph(
            "A package opens NVIDIA's libraries by name, so the loader must know where pip put them."
        )
        folders = f"{VENV}/lib/python3*/site-packages/nvidia/*/lib"
        steps.run(f"ls -d {folders} >/etc/ld.so.conf.d/00-wheels.conf && ldconfig")
    if additions.library_path:
        steps.paragraph(
            "On LD_LIBRARY_PATH, the toolkit's libraries would hide the newer ones that wheels bring."
        )
        steps.run(f"echo {_CUDA}/lib64 >/etc/ld.so.conf.d/toolkit.conf && ldconfig")
        steps.env({"LD_LIBRARY_PATH": additions.library_path})
    if job.settings.minor_compatibility and image:
        steps.paragraph(
            "Run on any driver of this CUDA major. The compat library would fail on GeForce with error 804."
        )
        steps.run(f"rm -rf {COMPAT}")
        steps.env({"NVIDIA_REQUIRE_CUDA": image.requirements[0]})


def _add_account(steps: Steps, account: Account, user: str) -> None:
    name, uid = account.name, account.uid
    add_user = f"echo '{name}:x:{uid}:{uid}::{account.home}:/bin/sh' >>/etc/passwd"
    add_group = f"echo '{name}:x:{uid}:' >>/etc/group"
    steps.paragraph(
        "Not every base has useradd. The home is open like /tmp, because a cluster may choose another uid."
    )
    steps.run(
        f"id {user} >/dev/null 2>&1 || {{{NEXT_LINE}{add_user};{NEXT_LINE}{add_group}; }}",
        *(
            f"{{ test -d {each} || install -d -m 1777 -o {account.owner} {each}; }}"
            for each in account.folders
        ),
    )
    steps.env({"HOME": account.home, "USER": name})


def own_steps(job: Job) -> str:
    """What was compiled for this cell, and how the image starts."""
    steps, settings, account = Steps(job), job.settings, account_of(job.settings)
    steps.paragraph("What depends on the targets comes last, so that cells share every layer above.")
    if job.with_smoke:
        steps.copy(SMOKE_PROGRAM, SMOKE_PROGRAM, stage="build")
    if settings.sources:
        _copy_projects(steps, job, account)
    steps.env(job.target_variables)
    steps.labels(image_labels(job.cell, job.catalog))
    steps.paragraph()
    if account:
        steps.add(f"USER {account.owner}")
    home = account.home if account else None
    if workdir := settings.workdir or (APP if settings.works_in_app else home):
        steps.add(f"WORKDIR {workdir}")
    if settings.ports:
        steps.add(f"EXPOSE {' '.join(settings.ports)}")
    if settings.healthcheck:
        steps.add(_healthcheck(settings.healthcheck))
    if settings.entrypoint is not None:
        steps.add(f"ENTRYPOINT {exec_form(settings.entrypoint)}")
    if settings.cmd is not None:
        steps.add(f"CMD {exec_form(settings.cmd)}")
    return str(steps)


def _copy_projects(steps: Steps, job: Job, account: Account | None) -> None:
    settings = job.settings
    if job.cell.environment:
        steps.copy(environment.INSTALLED, VENV, stage="build")
    steps.copy(APP, APP, stage="build", owner=account.owner if account and settings.works_in_app else None)
    paths = [f"PATH={APP}/bin:$PATH"]
    if any(source.build == "pip" for source in settings.sources):
        paths.append(f"PYTHONPATH={APP}/python${{PYTHONPATH:+:$PYTHONPATH}}")
    steps.env_as_written(*paths, f"LD_LIBRARY_PATH={APP}/lib${{LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}}")


def _healthcheck(check: Healthcheck) -> str:
    words = ["HEALTHCHECK"]
    for name, value in check._asdict().items():
        if name != "command" and value is not None:
            words.append(f"--{name.replace('_', '-')}={value}")
    return " ".join([*words, "CMD", exec_form(["/bin/sh", "-c", check.command])])
