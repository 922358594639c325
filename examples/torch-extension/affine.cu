#include <cstdint>

__global__ void affine_kernel(const float* x, float* y, int64_t count) {
  const int64_t i = blockIdx.x * static_cast<int64_t>(blockDim.x) + threadIdx.x;
  if (i < count) y[i] = 3 * x[i] + 1;
}

// Returns null, or what went wrong.
const char* launch_affine(const float* x, float* y, int64_t count) {
  affine_kernel<<<(count + 255) / 256, 256>>>(x, y, count);
  const cudaError_t error = cudaGetLastError();
  return error == cudaSuccess ? nullptr : cudaGetErrorString(error);
}
