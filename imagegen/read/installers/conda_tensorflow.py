"""Conda's TensorFlow. A wheel stands in for it where both were built with one major of CUDA."""

import re
from collections.abc import Mapping

from imagegen.model.build import Build
from imagegen.model.package import Package
from imagegen.model.requirement import Requirement
from imagegen.model.targets import parse_targets
from imagegen.model.versions import parse_release
from imagegen.read.projects.conda import Spec
from imagegen.read.shell.command import Command

# The first holds the code, and the others only choose it.
NAMES = ("tensorflow-base", "tensorflow-gpu", "tensorflow", "keras-gpu")
# These four are from the recipes of conda-forge and Anaconda.
_FIRST_WITH_CUDA_ON_CONDA_FORGE = (2, 6)
_MAY_HAVE_OLDER_CUDA_THAN_WHEEL = ((2, 4), (2, 15))
_ANACONDAS_2_4 = "35 52 60 61 70 75+PTX"
_CPU_BUILDS = "cpu|mkl|eigen"
_FIRST_WITH_GPU_IN_PLAIN_WHEEL = (2, 1)


def stand_in(command: Command, specs: Mapping[str, Spec], cuda: str, channel: str) -> Package | None:
    """None where conda's choice is not known. `cuda` is what the list asks for, and `channel` its first."""
    family = [specs[name] for name in NAMES if name in specs]
    pinned = next((spec for spec in family if spec.name != "keras-gpu" and "." in (spec.version or "")), None)
    if not pinned or not pinned.version:
        return None
    uses_gpu = _uses_gpu(command, family, pinned.version, pinned.channel or channel)
    if uses_gpu is None:
        return None
    if uses_gpu:
        in_build = re.search(r"cuda(1[0-9])", " ".join(spec.build for spec in family))
        build = _like_the_wheel(command, pinned, in_build[1] if in_build else cuda.partition(".")[0])
    else:
        platform = command.machine.options.platform
        build = Build("tensorflow", pinned.version, "cpu", platform, "documented", cpu_only=True)
    return build and Package(build.name, build.version, build.variant, build, origin=pinned.origin)


def _uses_gpu(command: Command, family: list[Spec], version: str, channel: str) -> bool | None:
    if any(re.search(_CPU_BUILDS, spec.build) for spec in family):
        return False
    if any(re.search("gpu|cuda", spec.name + spec.build) for spec in family):
        return True
    if channel != "conda-forge" or parse_release(version) < _FIRST_WITH_CUDA_ON_CONDA_FORGE:
        return None
    # conda-forge takes the CUDA build where it finds a GPU, and a build shows it none.
    return not command.machine.is_building or bool(command.variables.get("CONDA_OVERRIDE_CUDA"))


def _like_the_wheel(command: Command, spec: Spec, cuda_major: str) -> Build | None:
    release = parse_release(spec.version or "")
    name = "tensorflow-gpu" if release < _FIRST_WITH_GPU_IN_PLAIN_WHEEL else "tensorflow"
    wanted = Requirement(name, spec.versions)
    builds = command.machine.catalog.packages.builds(name, command.machine.options.platform)
    wheel = next((each for each in builds if wanted.allows(each.version)), None)
    if not wheel or not wheel.cuda:
        return None
    is_like_the_wheel = release[:2] not in _MAY_HAVE_OLDER_CUDA_THAN_WHEEL
    if cuda_major:
        is_like_the_wheel = cuda_major == str(wheel.cuda[0])
    if cuda_major == "10" and wheel.version == "2.4.1":
        targets = parse_targets(_ANACONDAS_2_4)
        wheel = wheel._replace(cuda=(10, 1), targets=targets, ptx_isa=None, evidence="documented")
    elif not is_like_the_wheel:
        return None
    # Conda brings the libraries, and has builds for other Pythons and systems than PyPI has.
    return wheel._replace(
        requires=(), dependencies=(), oldest_python=None, newest_python=None, glibc=None, numpy_limit=""
    )
