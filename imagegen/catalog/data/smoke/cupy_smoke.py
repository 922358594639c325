"""Report the installed CuPy and, unless --static is given, check its kernels on the GPU."""

import json
import sys
from pathlib import Path

import cupy

libraries = Path(cupy.__file__).parent.glob("cuda/cub.*.so")
report = {"version": cupy.__version__, "binaries": [str(path) for path in libraries]}
if "--static" not in sys.argv:
    on_gpu = cupy.arange(4096, dtype=cupy.float32)
    # An elementwise kernel goes through NVRTC, and half precision needs the toolkit's headers.
    assert (3 * on_gpu + 1).tolist() == [3 * n + 1 for n in range(4096)], "wrong values from NVRTC"
    assert (on_gpu[:8].astype(cupy.float16) * 2).tolist() == list(range(0, 16, 2)), "wrong half values"
    assert int(on_gpu.sum()) == sum(range(4096)), "wrong values from a prebuilt kernel"
print("imagegen-smoke:", json.dumps(report))
