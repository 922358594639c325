"""Report the installed TensorFlow and, unless --static is given, check its kernels on the GPU."""

import json
import os
import sys
from pathlib import Path

# TensorFlow would otherwise take all of the GPU's memory from whatever else runs on it.
os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")

import tensorflow as tf


def result_on(device: str, compiled: bool) -> object:
    with tf.device(device):
        x = tf.constant([[float((row + column) % 7) for column in range(64)] for row in range(64)])
        return tf.function(lambda m: m @ m + 1, jit_compile=compiled)(x).numpy().tolist()


libraries = Path(tf.__file__).parent.glob("libtensorflow_cc.so.?")
report = {
    "version": tf.__version__,
    "binaries": [str(path) for path in libraries],
    **({} if tf.test.is_built_with_cuda() else {"cuda": "none"}),
}
if "--static" not in sys.argv:
    # Soft placement would quietly run everything on the CPU.
    tf.config.set_soft_device_placement(False)
    assert tf.config.list_physical_devices("GPU"), "TensorFlow sees no GPU"
    expected = result_on("/CPU:0", compiled=False)
    assert result_on("/GPU:0", compiled=False) == expected, "wrong values from a prebuilt kernel"
    assert result_on("/GPU:0", compiled=True) == expected, "wrong values from XLA"
print("imagegen-smoke:", json.dumps(report))
