"""Report the installed PyTorch and, unless --static is given, check its kernels on the GPU."""

import json
import sys
from pathlib import Path

import torch


def compiled_at_run_time(x: torch.Tensor) -> torch.Tensor:
    """3x + 1 through NVRTC, which can fail where the prebuilt kernels work."""
    if hasattr(torch.cuda, "jiterator"):
        source = "template <typename T> T affine(T x) { return 3 * x + 1; }"
        return torch.cuda.jiterator._create_jit_fn(source)(x)
    # Before 1.12 only the TorchScript fuser uses NVRTC, once a function has been profiled.
    fused = torch.jit.CompilationUnit("def affine(x):\n    return 3 * x + 1").affine
    return [fused(x) for _ in range(4)][-1]


libraries = sorted(Path(torch.__file__).parent.glob("lib/libtorch_cuda*.so"))
report = {
    "version": str(torch.__version__),
    "cuda": torch.version.cuda or "none",
    # The linalg library is loaded on demand, and is built for fewer GPUs than the rest.
    "binaries": [str(path) for path in libraries if "linalg" not in path.name],
}
if "--static" not in sys.argv:
    on_cpu = (torch.arange(64 * 64) % 7).float().reshape(64, 64)
    on_gpu = on_cpu.cuda()
    assert torch.equal((on_gpu @ on_gpu + 1).cpu(), on_cpu @ on_cpu + 1), (
        "wrong values from a prebuilt kernel"
    )
    assert torch.equal(compiled_at_run_time(on_gpu).cpu(), 3 * on_cpu + 1), "wrong values from NVRTC"
print("imagegen-smoke:", json.dumps(report))
