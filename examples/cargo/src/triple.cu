__global__ void triple_kernel(int* x) { *x *= 3; }

// A failed launch leaves the value as it was.
extern "C" int triple(int value) {
  int* on_device = nullptr;
  cudaMalloc(&on_device, sizeof value);
  cudaMemcpy(on_device, &value, sizeof value, cudaMemcpyHostToDevice);
  triple_kernel<<<1, 1>>>(on_device);
  cudaMemcpy(&value, on_device, sizeof value, cudaMemcpyDeviceToHost);
  cudaFree(on_device);
  return value;
}
