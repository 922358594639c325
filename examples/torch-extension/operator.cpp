#include <ATen/core/Tensor.h>
#include <torch/library.h>

const char* launch_affine(const float* x, float* y, int64_t count);

static at::Tensor affine(const at::Tensor& input) {
  const at::Tensor x = input.contiguous();
  const at::Tensor y = x.clone();
  const char* error = launch_affine(x.data_ptr<float>(), y.data_ptr<float>(), x.numel());
  TORCH_CHECK(!error, error);
  return y;
}

TORCH_LIBRARY(affine_ext, library) { library.def("affine", torch::dispatch(c10::DispatchKey::CUDA, affine)); }
