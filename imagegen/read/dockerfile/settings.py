"""An image's own settings that work against what is installed in it."""

from collections.abc import Iterator

from imagegen.catalog.brought import UNREAD, may_bring
from imagegen.model.steps import RiskyStep
from imagegen.read.dockerfile.bases import Stage
from imagegen.read.machine.stubs import stubs_in_the_way

_HF_TRANSFER = "HF_HUB_ENABLE_HF_TRANSFER"


def harmful_settings(stage: Stage) -> Iterator[RiskyStep]:
    yield from _other_platform(stage)
    yield from _absent_hf_transfer(stage)
    yield from stubs_in_the_way(stage.machine, stage.variables.get("LD_LIBRARY_PATH", ""))


def _other_platform(stage: Stage) -> Iterator[RiskyStep]:
    named, hosts = stage.platform.removeprefix("linux/").partition("/")[0], stage.machine.options.platform
    if named in ("amd64", "arm64") and named != hosts:
        what = f"FROM asks for an image for {named}, which cannot use the GPU of an {hosts} host."
        remedy = f"Take --platform out, or check it for an {named} host."
        yield RiskyStep(what, remedy, stage.origin, matters=False)


def _absent_hf_transfer(stage: Stage) -> Iterator[RiskyStep]:
    """From 1.0 the hub ignores the switch, and transformers 4 keeps it below that."""
    machine = stage.machine
    if stage.variables.get(_HF_TRANSFER, "").upper() not in ("1", "ON", "YES", "TRUE"):
        return
    packages = [each for environment in machine.environments for each in environment.packages]
    has_old_hub = any(each.name == "transformers" and each.version.startswith("4.") for each in packages)
    from_base = machine.packages_beside_pips
    if not has_old_hub or from_base is None or machine.omissions.has_unread_steps:
        return
    if {"hf-transfer", UNREAD}.isdisjoint(may_bring(machine.requested) | from_base):
        what = f"{_HF_TRANSFER} is on, and no line installs hf_transfer. Each download of a model then stops."
        origin = machine.variable_origins.get(_HF_TRANSFER)
        yield RiskyStep(what, "Add hf_transfer, or take the variable out.", origin, matters=False)
