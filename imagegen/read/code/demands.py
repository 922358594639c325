"""What a program asks for that only the later GPUs have, such as bfloat16."""

from collections.abc import Iterator

from imagegen.model.steps import GpuDemand
from imagegen.read.code.call_rows import first_call
from imagegen.read.code.loading import Loading
from imagegen.read.machine.machine import Machine


def demands_of_code(loading: Loading, machine: Machine) -> Iterator[GpuDemand]:
    for row in machine.catalog.section("notes/gpu_demands")["rows"]:
        if call := first_call(row, loading, in_any_branch=False):
            yield GpuDemand(row["what"], row["sm"], row["remedy"], call[1])
