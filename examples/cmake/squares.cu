// Sums the squares of 1 to 100 on the GPU, and exits 0 if the sum is right.
#include <cstdio>

__global__ void add_square(int* sum) { atomicAdd(sum, (threadIdx.x + 1) * (threadIdx.x + 1)); }

int main() {
  int* on_device = nullptr;
  int sum = 0;
  cudaMalloc(&on_device, sizeof sum);
  cudaMemset(on_device, 0, sizeof sum);
  add_square<<<1, 100>>>(on_device);
  const cudaError_t launch = cudaGetLastError();
  cudaMemcpy(&sum, on_device, sizeof sum, cudaMemcpyDeviceToHost);
  printf("%d (%s)\n", sum, cudaGetErrorString(launch));
  return sum != 338350;
}
