"""What stops an extension of torch from compiling in a Dockerfile's step."""

from typing import NamedTuple

from imagegen.catalog.kernel_builds import ARCH_LIST
from imagegen.model.origin import Origin
from imagegen.read.installers.stops.absent_gpu import was_asked_for_nvcc
from imagegen.read.shell.command import Command

NAME_THE_GPUS = f"Set {ARCH_LIST} before this step; `imagegen flags --for torch` gives the list."


class BuildFaults(NamedTuple):
    command: Command
    name: str
    origin: Origin
    # uv and Poetry have settings of their own for a package's build, which are not read.
    is_pip: bool
    # A repository is itself one thing that was not read.
    own_doubts: int

    def lacks_torch(self) -> None:
        self._fails(
            f"The setup.py of {self.name} imports torch, and no earlier step installs that.",
            "Install torch in a step of its own first, and then add --no-build-isolation to this one.",
            is_sure=not self.command.machine.passed_over,
        )

    def is_isolated(self) -> None:
        what = (
            f"The setup.py of {self.name} imports torch, and this {'pip' if self.is_pip else 'uv'} builds it "
            "in an empty environment: No module named 'torch'."
        )
        remedy = "Add --no-build-isolation to this step."
        if self.command.is_on("PIP_NO_BUILD_ISOLATION"):
            remedy += " PIP_NO_BUILD_ISOLATION does that only when it is 0."
        self._fails(what, remedy, is_sure=True)

    def lacks_nvcc(self) -> None:
        if was_asked_for_nvcc(self.command.machine):
            what = (
                f"{self.name} is compiled by an nvcc whose release is not known. It must be of torch's CUDA."
            )
            self.warn(what, "Install nvcc with its version, or start from a devel image.")
            return
        self._fails(
            f"{self.name} needs nvcc while it is installed, and this stage has none.",
            "Install it on a devel image, or name a wheel that is already built.",
            is_sure="-packages" not in self.command.variables.get("CUDA_HOME", ""),
        )

    def lacks_targets(self, variable: str = ARCH_LIST) -> None:
        """Only a warning, since a builder can be set up to show a GPU."""
        what = (
            f"{self.name} is compiled for the GPUs that the builder shows it, and `docker build` shows none."
        )
        if variable != ARCH_LIST:
            self.warn(what, f"Set {variable} before this step, as in {variable}='80;86'.")
        elif not self.command.machine.base_may_name_targets:
            self.warn(
                f"{what} Then it stops, often with `IndexError: list index out of range`.", NAME_THE_GPUS
            )

    def warn(self, what: str, remedy: str) -> None:
        self.command.machine.omissions.fault(what, remedy, self.origin, is_sure=False)

    def _fails(self, what: str, remedy: str, is_sure: bool) -> None:
        """Only a stage that was read in full is known to lack something."""
        machine = self.command.machine
        if machine.base_is_unknown or machine.omissions.matter:
            return
        is_sure = is_sure and self.is_pip and len(machine.omissions.doubts) <= self.own_doubts
        is_sure = is_sure and self.command.shell.must_succeed
        machine.omissions.fault(what, remedy, self.origin, is_sure=is_sure)
