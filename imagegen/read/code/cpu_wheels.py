"""A call for CUDA in a library whose wheels on PyPI are built without it."""

from collections.abc import Iterator

from imagegen.model.steps import RiskyStep
from imagegen.read.code.call_rows import first_call
from imagegen.read.code.loading import Loading
from imagegen.read.installers.stops.signs import BUILDS_WITH_CUDA
from imagegen.read.machine.machine import Machine


def calls_without_cuda(loading: Loading, machine: Machine) -> Iterator[RiskyStep]:
    if BUILDS_WITH_CUDA in machine.signs or machine.omissions.has_unread_steps:
        return
    from_an_index = machine.asked_for - machine.from_source.keys()
    for row in machine.catalog.section("notes/gpu_demands")["built_without_cuda"]:
        names = sorted(from_an_index.intersection(row["of"].split()))
        if names and (call := first_call(row, loading, in_any_branch=False)):
            what = f"PyPI's {names[0]} is built without CUDA, so {call[0]}() cannot use it: {row['error']}."
            yield RiskyStep(what, row["remedy"], call[1], matters=False)
