"""`imagegen build --all` on 12 cells, against a shell loop of `docker build` over the same files.

python -m tools.benchmarks.building

It needs the bases of CUDA 11.8, 12.8 and 13.0 to be local, as .ci/lab makes them. Nothing is pruned: a
cold run is one whose first stage ends in a step that the engine has not seen.
"""

import os
import tempfile
from functools import partial
from pathlib import Path

from tools.benchmarks.timing import Command, Timing, interleaved, show, timed, tool

MATRIX = """repository: imagegen-benchmark
template: cold.j2
matrix:
  toolkit: ["11.8", "12.8", "13.0"]
  sm: [75, 80, 86, 90]
"""
TEMPLATE = (
    '{% extends "imagegen/Dockerfile.j2" %}{% block toolchain_extra %}\nRUN echo NONCE >/nonce\n'
    "{% endblock %}"
)
LOOP = (
    "for d in dockerfiles/cuda*; "
    "do docker build --network=host -f $d/Dockerfile -t imagegen-benchmark:${d#*/} .; done"
)


def cold(command: Command, folder: Path) -> Timing:
    (folder / "cold.j2").write_text(TEMPLATE.replace("NONCE", os.urandom(8).hex()))
    timed([tool("imagegen"), "generate"], folder)
    return timed(command, folder)


def main() -> None:
    loop: Command = ["env", "DOCKER_BUILDKIT=1", "sh", "-ec", LOOP]
    ours: Command = [tool("imagegen"), "build", "--all", "--network", "host", "--no-gpu"]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "matrix.yaml").write_text(MATRIX)
        show(
            interleaved(
                {"loop, cold": partial(cold, loop, folder), "build --all, cold": partial(cold, ours, folder)},
                2,
            ),
            "loop, cold",
        )
        show(
            interleaved(
                {
                    "loop, warm": partial(timed, loop, folder),
                    "build --all, warm": partial(timed, ours, folder),
                },
                3,
            ),
            "loop, warm",
        )


if __name__ == "__main__":
    main()
