"""Report the installed JAX and, unless --static is given, check its kernels on the GPU."""

import json
import os
import sys
from pathlib import Path

# JAX would otherwise take most of the GPU's memory from whatever else runs on it.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")

import jax

plugins = sorted(Path(jax.__file__).parent.parent.glob("jax_plugins/xla_cuda*/xla_cuda_plugin.so"))
report = {"version": jax.__version__, "binaries": [str(path) for path in plugins]}
if "--static" not in sys.argv:
    # Naming the platform keeps JAX from falling back on the CPU.
    rows = [[float((row + column) % 7) for column in range(64)] for row in range(64)]
    on_gpu = jax.device_put(jax.numpy.array(rows), jax.devices("gpu")[0])
    result = jax.jit(lambda x: x @ x.T + 1)(on_gpu).tolist()
    expected = [[sum(a[k] * b[k] for k in range(64)) + 1 for b in rows] for a in rows]
    assert result == expected, "wrong values from a compiled kernel"
print("imagegen-smoke:", json.dumps(report))
