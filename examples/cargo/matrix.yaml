version: 1
repository: example-cargo
source: cargo
entrypoint: [triple]
smoke: triple
matrix:
  toolkit: "12.8"
  # CUDA_COMPUTE_CAP holds one SM, so each has an image of its own.
  sm: [86, 90]
