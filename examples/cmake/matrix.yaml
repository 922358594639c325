version: 1
repository: example-cmake
source: cmake
entrypoint: [squares]
smoke: squares
matrix:
  toolkit: ["12.8", "13.0"]
  sm: [[80, 86], 90a]
  include:
    - {toolkit: "11.8", sm: [70, 90]}
    - {toolkit: "13.0", sm: 100f}
