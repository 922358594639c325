"""The containers of a Kubernetes manifest, whatever kind of object holds their pods."""

import re
from collections.abc import Iterator
from pathlib import Path

from imagegen.catalog.catalog import Catalog
from imagegen.model.errors import BadInput
from imagegen.model.origin import Gap, Origin
from imagegen.model.placement import LabelTest, Placement
from imagegen.model.references import REFERENCE
from imagegen.model.stack import Stack
from imagegen.read.compose import with_cuda
from imagegen.read.dockerfile.stack import stack_of_stage, stage_of_image
from imagegen.read.machine.files import File
from imagegen.read.machine.unknown import quoted
from imagegen.read.options import ReadOptions
from imagegen.read.projects.tables import Table, read_yaml

_MOST_CONTAINERS = 500


def read_workloads(path: Path, text: str, options: ReadOptions, catalog: Catalog) -> list[Stack]:
    """The containers that ask for a GPU. Where none does, those that hold CUDA."""
    if re.search(r"\{\{-? *(\.Values|include|if|range)\b", text):
        raise BadInput(
            f"{path}: is a Helm template. Check what it renders: helm template . | imagegen check -"
        )
    found = []
    for document in _documents(path, text):
        for owner, pod in _pods(document, ""):
            for container in (*pod.tables("initContainers"), *pod.tables("containers")):
                if container.text("image"):
                    found.append((f"{path}:{owner}/{container.text('name')}", container, pod))
    if not found:
        raise BadInput(f"{path}: has no container with an image. Is it a Kubernetes workload?")
    with_gpu = [(name, container, pod) for name, container, pod in found if _asks_for_gpu(container)]
    if len(with_gpu or found) > _MOST_CONTAINERS:
        raise BadInput(f"{path}: has more than the limit of {_MOST_CONTAINERS} containers.")
    stacks = [_stack(*each, options, catalog) for each in with_gpu or found]
    return stacks if with_gpu else with_cuda(stacks)


def _documents(path: Path, text: str) -> Iterator[Table]:
    line = 1
    for part in re.split(r"(?m)^---(?=\s|$)", text):
        yield read_yaml(File(Origin(str(path), line), part))
        line += part.count("\n")


def _pods(holder: Table, owner: str) -> Iterator[tuple[str, Table]]:
    if not owner and isinstance(holder.get("metadata"), dict):
        owner = holder.table("metadata").text("name")
    if isinstance(holder.get("containers"), list):
        yield owner, holder
        return
    for key in holder:
        value = holder.get(key)
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, dict):
                yield from _pods(Table(child, holder.file, {}), owner)


def _asks_for_gpu(container: Table) -> bool:
    resources = container.table("resources")
    for amounts in (resources.table("limits"), resources.table("requests")):
        if any(name.startswith("nvidia.com/") and amounts.text(name) != "0" for name in amounts):
            return True
    return "claims" in resources


def _stack(name: str, container: Table, pod: Table, options: ReadOptions, catalog: Catalog) -> Stack:
    origin = container.origin(container.text("image"))
    if not re.fullmatch(REFERENCE, container.text("image")[:500]):
        what = f"The image {quoted(container.text('image'))} is a placeholder."
        gap = Gap(what, "Fill it in, and pipe the manifest to `imagegen check -`.", origin)
        return Stack(name=name, platform=options.platform, gaps=(gap,), placement=_placement(pod))
    stage = stage_of_image(container.text("image"), origin, options, catalog)
    stage.variables |= {
        each.text("name"): each.text("value") for each in container.tables("env") if "value" in each
    }
    stage.entrypoint, stage.default_arguments = (
        tuple(container.texts("command")),
        tuple(container.texts("args")),
    )
    stage.start_origin, stage.sets_entrypoint = origin, bool(stage.entrypoint)
    return stack_of_stage(stage, name)._replace(placement=_placement(pod))


def _placement(pod: Table) -> Placement:
    selector = pod.table("nodeSelector")
    required = pod.table("affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution")
    terms = []
    for term in required.tables("nodeSelectorTerms"):
        tests = term.tables("matchExpressions")
        terms.append(
            tuple(
                LabelTest(each.text("key"), each.text("operator"), tuple(each.texts("values")))
                for each in tests
            )
        )
    return Placement(
        tuple((key, selector.text(key)) for key in selector), tuple(terms), pod.text("nodeName") or None
    )
