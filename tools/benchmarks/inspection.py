"""`imagegen inspect` against NVIDIA's cuobjdump, which must be on PATH.

python -m tools.benchmarks.inspection PATH/TO/libtorch_cuda.so
"""

import sys
from functools import partial

from tools.benchmarks.timing import interleaved, show, timed, tool

if __name__ == "__main__":
    trials = {
        "imagegen inspect": partial(timed, [tool("imagegen"), "inspect", sys.argv[1]]),
        "cuobjdump -lelf -lptx": partial(timed, ["cuobjdump", "-lelf", "-lptx", sys.argv[1]]),
    }
    show(interleaved(trials, 3), "imagegen inspect")
