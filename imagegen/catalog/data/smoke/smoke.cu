// Runs kernels on every visible GPU and checks their values. Prints one line of JSON for each GPU,
// or one for the first failure. With --static it only shows that the program starts.
#include <cuda_fp16.h>
#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

#define REPORT "imagegen-smoke: "

constexpr int kThreads = 256;
constexpr int kDefaultSharedBytes = 48 * 1024;

struct Results {
  int affine[kThreads];
  int shared_sums[kThreads];
  float halves[kThreads];
  int arch;
};

__global__ void affine(Results* out) {
  out->affine[threadIdx.x] = 3 * threadIdx.x + 1;
#ifdef __CUDA_ARCH__
  out->arch = __CUDA_ARCH__ / 10;
#endif
}

// Each thread sums the words that its neighbour wrote, across the whole allocation.
__global__ void fill_shared(Results* out, int words) {
  extern __shared__ int memory[];
  for (int i = threadIdx.x; i < words; i += kThreads) memory[i] = i;
  __syncthreads();
  int sum = 0;
  for (int i = (threadIdx.x + 1) % kThreads; i < words; i += kThreads) sum += memory[i];
  out->shared_sums[threadIdx.x] = sum;
}

__global__ void half_arithmetic(Results* out) {
#if __CUDA_ARCH__ >= 530
  const __half x = __float2half(threadIdx.x);
  out->halves[threadIdx.x] = __half2float(__hfma(x, __float2half(0.5f), __float2half(2.0f)));
#endif
}

static void check(cudaError_t error, const char* step) {
  if (error == cudaSuccess) return;
  printf(REPORT "{\"step\": \"%s\", \"error\": %d, \"text\": \"%s: %s\"}\n", step, error,
         cudaGetErrorName(error), cudaGetErrorString(error));
  exit(1);
}

static void expect(bool right, const char* step) {
  if (right) return;
  printf(REPORT "{\"step\": \"%s\", \"error\": 0, \"text\": \"wrong values\"}\n", step);
  exit(1);
}

// A launch can fail while the synchronize after it returns success, so both are checked.
static Results finish(const Results* on_device, const char* step) {
  check(cudaGetLastError(), step);
  check(cudaDeviceSynchronize(), step);
  Results results;
  check(cudaMemcpy(&results, on_device, sizeof results, cudaMemcpyDeviceToHost), step);
  return results;
}

static int attribute(cudaDeviceAttr name, int device) {
  int value = 0;
  // An older driver may not know the attribute; that must not taint the next launch.
  if (cudaDeviceGetAttribute(&value, name, device) != cudaSuccess) cudaGetLastError();
  return value;
}

static int run_affine(Results* out, const char* step) {
  check(cudaMemset(out, 0, sizeof *out), step);
  affine<<<1, kThreads>>>(out);
  const Results results = finish(out, step);
  for (int i = 0; i < kThreads; ++i) expect(results.affine[i] == 3 * i + 1, step);
  return results.arch;
}

static int run_shared(Results* out, int device) {
  const char* step = "large shared memory";
  const int largest = attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, device);
  const int bytes = largest > kDefaultSharedBytes ? largest : kDefaultSharedBytes;
  const int words = bytes / sizeof(int);
  if (bytes > kDefaultSharedBytes) {
    check(cudaFuncSetAttribute(fill_shared, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes), step);
  }
  fill_shared<<<1, kThreads, bytes>>>(out, words);
  const Results results = finish(out, step);
  for (int thread = 0; thread < kThreads; ++thread) {
    int sum = 0;
    for (int i = (thread + 1) % kThreads; i < words; i += kThreads) sum += i;
    expect(results.shared_sums[thread] == sum, step);
  }
  return bytes;
}

static void run_half(Results* out) {
  const char* step = "half precision";
  half_arithmetic<<<1, kThreads>>>(out);
  const Results results = finish(out, step);
  for (int i = 0; i < kThreads; ++i) expect(results.halves[i] == i * 0.5f + 2.0f, step);
}

static bool run_in_pool(int device) {
#if CUDART_VERSION >= 11020
  if (attribute(cudaDevAttrMemoryPoolsSupported, device)) {
    const char* step = "cudaMallocAsync";
    Results* out = nullptr;
    check(cudaMallocAsync(reinterpret_cast<void**>(&out), sizeof *out, 0), step);
    run_affine(out, step);
    check(cudaFreeAsync(out, 0), step);
    check(cudaDeviceSynchronize(), step);
    return true;
  }
#endif
  return false;
}

static void test_device(int device) {
  Results* out = nullptr;
  check(cudaSetDevice(device), "start-up");
  check(cudaMalloc(&out, sizeof *out), "cudaMalloc");
  const int arch = run_affine(out, "kernel launch");
  const int shared_bytes = run_shared(out, device);
  const bool half = arch >= 53;
  if (half) run_half(out);
  const bool pools = run_in_pool(device);
  cudaFuncAttributes loaded;
  check(cudaFuncGetAttributes(&loaded, affine), "kernel attributes");
  const int sm = attribute(cudaDevAttrComputeCapabilityMajor, device) * 10 +
                 attribute(cudaDevAttrComputeCapabilityMinor, device);
  printf(REPORT "{\"sm\": %d, \"arch\": %d, \"binary\": %d, \"shared_bytes\": %d, \"half\": %s, \"memory_pools\": %s}\n",
         sm, arch, loaded.binaryVersion, shared_bytes, half ? "true" : "false", pools ? "true" : "false");
  check(cudaFree(out), "cudaFree");
}

int main(int argc, char** argv) {
  if (argc > 1 && strcmp(argv[1], "--static") == 0) return 0;
  int devices = 0;
  check(cudaGetDeviceCount(&devices), "start-up");
  check(devices ? cudaSuccess : cudaErrorNoDevice, "start-up");
  for (int device = 0; device < devices; ++device) test_device(device);
}
