# yaml-language-server: $schema=docs/matrix.schema.json
# Base images for the GPUs in common use. `imagegen pick --matrix matrix.yaml` chooses among them.
version: 1
repository: imagegen
matrix:
  framework: [cuda, pytorch]
  toolkit: ["12.8", "13.0"]
  sm:
    - [75, 80, 86, 89]
    - 90
    - [100, 120+PTX]
  include:
    # For drivers from before 525, and for Pascal and Volta, which CUDA 13 dropped.
    - {framework: cuda, toolkit: "11.8", sm: [60, 70, 75, 80+PTX]}
    - {framework: pytorch, toolkit: "12.6", sm: [60, 70]}
