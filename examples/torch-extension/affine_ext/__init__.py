"""3x + 1, as a CUDA operator of our own."""

from pathlib import Path

import torch

torch.ops.load_library(next(Path(__file__).parent.glob("_kernels*.so")))


def affine(x: torch.Tensor) -> torch.Tensor:
    return torch.ops.affine_ext.affine(x)
