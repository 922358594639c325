"""Whole stacks, from flags and from Dockerfiles: exactly which faults each has, and what they say.

A row is a stack, its findings that are more than notes, and then words that some finding holds.
"""

# One row a line reads better than wrapped rows.
# ruff: noqa: E501

import shlex

import pytest

from imagegen.catalog.hosts import with_driver
from imagegen.model.host import Host
from imagegen.model.package import Package
from imagegen.model.stack import Stack
from imagegen.read.flags import StackFlags, stack_from_flags
from imagegen.read.hosts.names import typed_gpu
from imagegen.rules.assess import assess, assess_on

pytestmark = pytest.mark.usefixtures("no_better_stack")

SLIM = "python:3.11-slim-bookworm"
BASE = "nvidia/cuda:12.4.1-base-ubuntu22.04"
RUNTIME = "nvidia/cuda:12.4.1-runtime-ubuntu22.04"
CUDNN_8 = "nvidia/cuda:12.2.2-cudnn8-runtime-ubuntu22.04"
CUDNN_9 = "nvidia/cuda:12.4.1-cudnn-runtime-ubuntu22.04"
CUDA_11 = "nvidia/cuda:11.8.0-cudnn8-devel-ubuntu22.04"
DEVEL = "nvidia/cuda:12.4.1-devel-ubuntu22.04"
ON_PATH = "nvidia/cuda:12.8.1-runtime-ubuntu22.04"
BIONIC = "nvidia/cuda:11.8.0-runtime-ubuntu18.04"
TORCH_IMAGE = "pytorch/pytorch:2.5.1-cuda12.4-cudnn9-runtime"
WHEELS = "/usr/local/lib/python3.11/site-packages/nvidia"
NVIDIA_WHEELS = "nvidia-cublas-cu12==12.4.5.8 nvidia-cudnn-cu12==9.1.0.70"

LIBRARIES = [
    (f"{CUDNN_8} ctranslate2==4.4.0", ""),
    (f"{CUDNN_9} ctranslate2==4.4.0", "error missing-library ctranslate2", "There is only libcudnn.so.9", "a runtime image of CUDA 12 with cuDNN 8", "nvidia-cudnn-cu12==8.*"),
    (f"{CUDA_11} ctranslate2==4.4.0", "error missing-library ctranslate2", "install nvidia-cublas-cu12, with"),
    (f"{CUDNN_9} onnxruntime-gpu==1.17.1", "error missing-library onnxruntime-gpu", "CUDA 11 with cuDNN 8"),
    (f"{CUDNN_9} onnxruntime-gpu==1.20.2", ""),
    (f"{BASE} cupy-cuda12x==13.3.0", "error missing-library cupy-cuda12x", "image of CUDA 12, or install"),
    (f"{SLIM} tensorflow==2.18.0", "error missing-library tensorflow, warning no-compiler tensorflow", "and 3 more", "It will run on the CPU", "Install tensorflow[and-cuda], or use a runtime image of CUDA 12 with cuDNN 9."),
    (f"{SLIM} tensorflow[and-cuda]==2.18.0", ""),
    (f"{SLIM} tensorflow==2.18.0 torch==2.0.1", "warning missing-library tensorflow, warning no-compiler tensorflow", "There is only libcublas.so.11, in nvidia-cublas-cu11"),
    (f"{SLIM} onnxruntime-gpu==1.20.2 torch==2.5.1", "warning missing-library onnxruntime-gpu", "does not look in pip's copy", "preload_dlls"),
    (f"{SLIM} cupy-cuda12x==13.3.0 torch==2.5.1", "warning missing-library cupy-cuda12x", "import torch first"),
    (f"{SLIM} ctranslate2==4.5.0 torch==2.5.1", "warning missing-library ctranslate2", "needs libcudnn.so.9. It", "on LD_LIBRARY_PATH."),
    (f"{SLIM} ctranslate2==4.6.3 torch==2.5.1", ""),
    (f"{SLIM} torch==2.5.1+cu118 torchvision==0.20.1+cu118", ""),
    ("ctranslate2==4.4.0", "", "takes libcublas.so.12 and libcudnn.so.8 from the system"),
    ("onnxruntime-gpu==1.20.2 torch==2.5.1", ""),
    ("ctranslate2==4.4.0 torch==2.5.1", "warning package-mismatch ctranslate2", "It runs only if the system"),
    ("tensorflow[and-cuda]==2.17.0 nvidia-cudnn-cu12==9.1.0.70", "error package-mismatch tensorflow", "beside it has libcudnn.so.9"),
    ("--cuda=12.4 ctranslate2==4.4.0", ""),
    ("--cuda=11.8 ctranslate2==4.4.0", "error missing-library ctranslate2", "neither the system nor"),
    (f"{SLIM} --cuda=12.4 cupy-cuda12x==13.3.0", ""),
    ("acme/python:3 ctranslate2==4.4.0", "unknown unknown-image"),
    (f"{ON_PATH} jax[cuda12]==0.6.2", "error missing-library jax", "of 12.8, in place of pip's 12.9"),
    (f"{ON_PATH} --framework=jax==0.6.2", "error missing-library jax", "pip's 12.9"),
    (f"{ON_PATH} jax[cuda12]==0.4.38 torch==2.5.1", ""),
    ("nvidia/cuda:12.9.1-runtime-ubuntu22.04 jax[cuda12]==0.6.2", ""),
    ("nvidia/cuda:12.8.1-base-ubuntu22.04 jax[cuda12]==0.6.2", ""),
    (f"{ON_PATH} torch==2.8.0+cu129", ""),
    (f"{BIONIC} torch==2.7.1+cu118 --python=3.10", "error missing-library torch", "needs glibc 2.28, and the image has glibc 2.27", "pin an older torch"),
    (f"{BIONIC} torch==2.4.1+cu118 --python=3.10", ""),
    (f"{BIONIC} xgboost>=3,<3.1 --python=3.10", "warning missing-library xgboost", "will take an older release"),
    ("nvidia/cuda:12.4.1-runtime-rockylinux8 torch==2.7.1 --python=3.11", ""),
    ("python:3.11-alpine torch==2.5.1", "error missing-library torch", "musl instead", "Ubuntu 24.04."),
]  # fmt: skip

PAIRS = [
    ("torch==2.5.1 torchvision==0.20.1 torchaudio==2.5.1 xformers==0.0.28.post3", ""),
    ("torch==2.6.0 torchvision==0.20.1", "error package-mismatch torchvision", "Use torchvision==0.21.0, or install torch==2.5.1."),
    ("torch==2.5.1 vllm==0.6.3 transformers==4.45.2", "error package-mismatch vllm", "requires torch==2.4.0"),
    ("torch==2.7.1 nvidia-nccl-cu12==2.26.5", "", "requires nvidia-nccl-cu12==2.26.2"),
    ("torch==2.7.1 nvidia-nccl-cu12==2.21.5", "error package-mismatch torch"),
    ("torch==2.5.1 triton==3.2.0", "error package-mismatch torch"),
    ("torch==2.4.0+cu124 tensorflow[and-cuda]==2.17.0", "error package-mismatch torch", "needs libcudnn.so.9 from nvidia-cudnn-cu12"),
    ("torch==2.4.0+cu124 tensorflow[and-cuda]==2.18.0", "warning package-mismatch torch", "could not be compared"),
    ("torch==2.1.2+cu118 nvidia-cudnn-cu11==9.1.0.70", ""),
    ("torch==2.2.0+cu118 nvidia-cudnn-cu11==9.1.0.70", "error package-mismatch torch"),
    ("torch==2.4.0+cu124 xgboost==2.1.4", ""),
    ("torch==2.5.1+cu121 torchvision==0.20.1", ""),
    ("torch==2.5.1+cu121 torchaudio==2.5.1", "error package-mismatch torchaudio", "needs a torch for CUDA 12.4,", "from https://download.pytorch.org/whl/cu121"),
    ("torch==2.5.1+cu118 torchvision==0.20.1", "error package-mismatch torchvision", "a torch for CUDA 12,"),
    ("torch==2.6.0+cu126 xformers==0.0.29.post3", "error package-mismatch xformers", "without the C++11 ABI"),
    ("torch==2.6.0 torchaudio==2.11.0", "error package-mismatch torchaudio", "needs torch>=2.10"),
    ("torch==2.7.0+cu128 sgl-kernel==0.1.2", "error package-mismatch sgl-kernel", "built for torch 2.7.0+cu128, or use torch==2.6.*"),
    ("torch==2.6.0 sgl-kernel==0.1.2", ""),
    ("torch==2.5.1 bitsandbytes==0.43.1", ""),
    ("torch==2.5.1 bitsandbytes==0.42.0", "error package-mismatch bitsandbytes", "torch's CUDA 12.4", "Use bitsandbytes==", "12.2 and 12.3."),
    ("torch==2.8.0+cu129 bitsandbytes==0.50.0", ""),
    ("torch==2.7.1+cu128 bitsandbytes==0.46.0 --gpu=V100", "error sm-not-built torch, error sm-not-built bitsandbytes"),
    ("torch==2.7.1 bitsandbytes==0.46.0 --gpu=V100", ""),
    ("jax==0.6.2 jaxlib==0.6.2 jax-cuda12-plugin==0.6.1", "error package-mismatch jax-cuda12-plugin", "keep the two in separate environments"),
    ("jax[cuda12]==0.4.35", ""),
    ("onnxruntime==1.20.1 onnxruntime-gpu==1.20.2", "warning package-collision onnxruntime", "Keep only onnxruntime-gpu"),
    ("onnxruntime-gpu==1.20.2 onnxruntime==1.20.1", "warning package-collision onnxruntime"),
    ("cupy-cuda12x==13.3.0 cupy-cuda11x==13.3.0 torch==2.5.1", "warning package-collision cupy-cuda11x, warning package-mismatch cupy-cuda11x", "Keep only cupy-cuda12x"),
    ("torch==2.11.0 xgboost==3.0.0", "warning package-collision nvidia-nccl-cu12", "both install nvidia/nccl"),
    ("torch==2.5.1 nvidia-cudnn-cu11==8.9.6.50", ""),
    ("tensorflow==2.10.1 tensorflow-gpu==2.10.1", ""),
    ("tensorflow==2.18.0 tensorflow-cpu==2.18.0", "warning package-collision tensorflow-cpu"),
    ("torch==2.5.1+cpu", "error cpu-only-build torch", "Use torch==2.5.1 from PyPI (cu124)."),
    ("torch==2.5.1+cpu torchvision==0.20.1+cpu", "error cpu-only-build torch"),
    ("torch==2.5.1+cpu jax[cuda12]==0.6.2", ""),
    ("torch==2.5.1+cpu xformers==0.0.28.post3", "error cpu-only-build torch", "xformers 0.0.28.post3+cu121 needs a build with CUDA"),
    ("torch==2.5.1 torchvision==0.20.1+cpu", "warning cpu-only-build torchvision"),
    ("torch==2.5.1+cpu --cuda=12.4 --sm=80", ""),
    ("jax==0.6.2", "error cpu-only-build jax", "Install jax[cuda12] in its place"),
    ("jax==0.6.2 torch==2.5.1", "warning cpu-only-build jax"),
    ("onnxruntime==1.20.1", "warning cpu-only-build onnxruntime", "Install onnxruntime-gpu in its place"),
    ("onnxruntime==1.20.1 widgets-cu12==1.0", "unknown unknown-package widgets-cu12"),
    ("flax==0.10.0 torch==2.5.1", ""),
    ("faiss-cpu==1.9.0 torch==2.5.1", ""),
    ("torch==2.8.0 --gpu=GH200", "error cpu-only-build torch", "Use torch=="),
]  # fmt: skip

TOOLS_AND_ISSUES = [
    (f"{SLIM} torch==2.5.1", "", "needs a C compiler for torch.compile"),
    (f"{SLIM} torch==2.14.1", "warning no-compiler torch", "Install gcc with libc6-dev, or set TORCH_DISABLE"),
    ("python:3.11 torch==2.14.1", ""),
    (f"{SLIM} torch==2.5.1 triton==3.1.0", "warning no-compiler triton"),
    (f"{RUNTIME} vllm==0.8.5", "error no-compiler vllm"),
    (f"{DEVEL} vllm==0.8.5", ""),
    (f"{RUNTIME} torch==2.5.1 deepspeed==0.16.4", "warning no-compiler deepspeed", "Use a devel image"),
    (f"{CUDA_11} torch==2.5.1 deepspeed==0.16.4", "warning framework-toolkit-mismatch torch"),
    (f"{CUDA_11} torch==2.5.1", "", "cannot compile against it"),
    (f"{RUNTIME} torch==2.5.1 flash-attn==2.7.4.post1", "error no-compiler flash-attn"),
    (f"{SLIM} numba==0.60.0 --driver=570", "warning no-compiler numba"),
    (f"{SLIM} numba==0.60.0 torch==2.5.1 --driver=570", ""),
    ("--cuda=12.1 numba==0.57.0 --driver=525", "error ptx-too-new numba", "driver 525"),
    ("--cuda=12.1 numba==0.57.0 --driver=530", ""),
    ("torch==2.4.0 flash-attn==2.6.3 --gpu=T4", "error sm-not-built flash-attn", "such as Tesla T4"),
    ("torch==2.6.0 flash-attn==2.8.3", "error package-mismatch flash-attn", "than torch 2.6.0+cu124"),
    ("torch==2.6.0 flash-attn==2.7.4.post1", ""),
    ("torch==2.6.0 bitsandbytes==0.44.1", "error package-mismatch bitsandbytes", "which triton 3.2.0"),
    ("torch==2.1.2 numpy==2.0.2", "warning package-mismatch torch"),
    ("torch==2.1.2+cpu numpy==2.0.2", "error cpu-only-build torch"),
    ("torch==2.8.0 xformers==0.0.32.post2 --gpu=5090", "warning sm-not-built xformers"),
    ("vllm==0.11.0 --gpu=5090", ""),
    ("vllm==0.12.0 --gpu=5090 --driver=570", "warning ptx-too-new vllm"),
    ("tensorrt==10.5.0 --gpu=V100", "error sm-not-built tensorrt-cu12", "Use TensorRT 10.4"),
    ("tensorrt==10.4.0 --gpu=V100", ""),
    ("nvidia/cuda:12.4.1-cudnn-devel-ubuntu22.04 tensorflow==2.18.0", "error package-mismatch tensorflow", "cuDNN 9.3"),
    ("nvidia/cuda:12.4.1-cudnn-devel-ubuntu22.04 tensorflow[and-cuda]==2.18.0", ""),
    ("cupy-cuda12x==13.4.1 nvidia-cuda-nvrtc-cu12==12.6.77 --gpu=5090", "error toolkit-too-old-for-gpu cupy-cuda12x"),
    ("cupy-cuda12x==13.4.1 nvidia-cuda-nvrtc-cu12==12.6.77 --gpu=5090 --cuda=12.8", ""),
    ("--cuda=11.6 torch==1.13.1 flash-attn==2.6.3", "error known-issue flash-attn", "older than 11.7"),
    ("python:3.10-slim torch==1.13.1 bitsandbytes==0.41.1", "error missing-library bitsandbytes", "libcusparse.so.11"),
    (f"{CUDA_11} torch==1.13.1 bitsandbytes==0.37.2", ""),
    ("torch==1.13.1 bitsandbytes==0.37.2", ""),
    ("vllm==0.9.1 --gpu=T4", "warning known-issue vllm"),
    ("python:3.9-slim-trixie torch==1.12.1+cu116", "error known-issue torch", "executable stack"),
    ("python:3.9-slim-bookworm torch==1.12.1+cu116", ""),
]  # fmt: skip

KERNELS_AND_DRIVERS = [
    ("vllm==0.6.3 transformers==4.45.2 --gpu=5090", "error sm-not-built vllm, error sm-not-built torch, warning toolkit-too-old-for-gpu torch", "Use a release of vllm that takes a newer torch"),
    (f"{CUDNN_9} ctranslate2==4.5.0 --gpu=B200", "warning toolkit-too-old-for-gpu", "Use an image of CUDA 12.8 or later."),
    ("nvidia/cuda:12.4.1-cudnn-devel-ubuntu22.04 ctranslate2==4.5.0 --gpu=B200", "warning toolkit-too-old-for-gpu", "compile for 90+PTX"),
    ("nvcr.io/nvidia/pytorch:24.02-py3 --gpu=5090", "warning toolkit-too-old-for-gpu, warning runs-through-ptx torch"),
    ("torch==2.5.1 torchvision==0.20.1 --gpu=5090", "error sm-not-built torch, warning toolkit-too-old-for-gpu torch"),
    ("torch==2.8.0 --gpu=1080", "error sm-not-built torch", "Use torch==2.8.0 from https://download.pytorch.org/whl/cu126, which has kernels for sm_61."),
    ("vllm==0.11.0 --gpu=1080", "error sm-not-built vllm, error sm-not-built torch, error sm-not-built xformers"),
    ("faiss-gpu-cu12==1.10.0 --gpu=H100", "error sm-not-built faiss-gpu-cu12", "it holds sm_70, sm_80"),
    ("ctranslate2==4.5.0 --gpu=H100", "", "runs on H100 (sm_90) through PTX"),
    ("ctranslate2==4.6.3 --gpu=H100 --driver=550", "error ptx-too-new ctranslate2", "from CUDA 12.8"),
    ("jax[cuda13]==0.8.0 --gpu=V100", "error sm-not-built jax-cuda13-plugin", "jax-cuda12-plugin==0.8.0"),
    ("xgboost==2.1.0 --gpu=K80 --driver=470", "error sm-not-built xgboost", "xgboost==1.5.2"),
    ("mxnet-cu117==1.9.1 --gpu=H100", "error sm-not-built mxnet-cu117", "build it from source"),
    ("xgboost==3.0.0 torch==2.4.1+cu118 --driver=470", "warning driver-too-old xgboost"),
    ("torch==2.8.0+cu126 nvidia-cudnn-cu12==9.11.0.98 --gpu=1080", "error sm-not-built nvidia-cudnn-cu12"),
    ("nvidia-cudnn-cu12==9.11.0.98 --gpu=1080", "error sm-not-built nvidia-cudnn-cu12"),
    ("nvidia-cudnn-cu12==9.1.0.70 --driver=470", "error driver-too-old nvidia-cudnn-cu12"),
    ("torch==2.4.1+cu118 nvidia-cudnn-cu12==9.11.0.98 --gpu=1080", ""),
    ("torch==2.11.0 torchvision==0.26.0 --driver=570", "error driver-too-old torch", "Use torch==2.11.0 from", "upgrade the driver to 580 or later"),
    ("torch==2.5.1 --driver=525.60.11", "error driver-too-old torch", "upgrade the driver to 525.60.13"),
    ("cupy-cuda13x==13.6.0 --driver=550", "error driver-too-old cupy-cuda13x", "cupy-cuda12x==13.6.0"),
    ("torch==2.7.1 sgl-kernel==0.2.8 --driver=535", "error driver-too-old sgl-kernel", "undefined symbol", "Upgrade the driver to 550 or later, or use sgl-kernel=="),
    ("torch==2.7.1 sgl-kernel==0.2.8 --driver=550", ""),
    ("torch==2.10.0+cu130 --gpu=Thor", ""),
    ("torch==2.10.0+cu126 --gpu=Orin --driver=540", "error sm-not-built torch"),
    ("torch==2.99.0", "unknown unknown-package torch", "Add --resolve"),
    ("torch==2.5.1+cu128", "unknown unknown-package torch", "That release comes as +cu124"),
    ("torch==2.99.0+cu118 --gpu=5090", "unknown unknown-package torch, error sm-not-built torch", "Use a build for CUDA 12.8 or later"),
    ("torch==2.99.0+cu130 --driver=570", "unknown unknown-package torch, error driver-too-old torch"),
    ("torch==2.5.1+cu118 nvidia-nccl-cu11==2.99.0", ""),
    ("nvidia-nccl-cu11==2.99.0", "unknown unknown-package nvidia-nccl-cu11"),
    ("torch==2.5.1 accelerate==0.0.1", ""),
    ("accelerate==0.0.1", "unknown unknown-package accelerate"),
    ("torch==2.5.1 onnxruntime==0.1.0", "unknown unknown-package onnxruntime"),
    ("torch==2.5.1 deepspeed==0.99.0", "unknown unknown-package deepspeed"),
    ("pytorch/pytorch:2.3.1-cuda12.1-cudnn8-runtime numpy==2.3.0", "error python-unavailable numpy", "Python 3.10"),
    ("pytorch/pytorch:2.4.1-cuda12.1-cudnn9-runtime numpy==2.3.0", ""),
    ("jax==0.4.14 jaxlib==0.4.14", "error cpu-only-build jax"),
    ("paddlepaddle-gpu==3.2.0+cu129 --gpu=5090", "", "The SM list of paddlepaddle-gpu 3.2.0+cu129 is unverified"),
    ("numba==0.60.0 --driver=580", "warning known-issue numba", "This is unverified"),
    ("torch==2.8.0+cu126 --gpu=5090", "error sm-not-built torch, warning toolkit-too-old-for-gpu torch", "Use torch==2.8.0 from PyPI (cu128), which"),
    ("torch==2.8.0+cpu torchvision==0.23.0", "error cpu-only-build torch", "torchvision 0.23.0+cu128 needs a build with CUDA"),
    ("torch==2.8.0+cpu torchvision==0.23.0+cpu cupy-cuda12x==13.6.0", ""),
    ("torch==2.0.1 auto-gptq==0.3.2 transformers==4.31.0", "warning unverified auto-gptq", "comes only as source"),
    ("torch==2.0.1 auto-gptq==0.3.2 transformers==4.31.0 --sm=80", ""),
    ("tensorflow/tensorflow:2.17.0-gpu", ""),
    ("tensorflow/tensorflow:2.14.0-gpu-jupyter", ""),
    ("tensorflow/tensorflow:2.10.1-gpu", ""),
    ("tensorflow/tensorflow:2.18.0-gpu", "error missing-library tensorflow", "There is only libcudnn.so.8"),
    ("tensorflow/tensorflow:2.18.0-gpu tensorflow[and-cuda]==2.18.0", ""),
    ("tensorflow/tensorflow:2.99.0-gpu", "unknown unknown-image"),
    ("tensorflow/tensorflow:nightly-gpu", "unknown unknown-image"),
    ("nvidia-cublas==13.1.0.3 --gpu=V100", "error sm-not-built nvidia-cublas", "Use NVIDIA's wheel of this library for CUDA 10.2 to 12.9."),
    ("torch==1.7.1+cu110 pytorch-lightning==1.5.10", ""),
    ("torch==2.5.1 lightning==0.0.1", ""),
    ("torch==2.5.1 easyocr==0.0.1", "unknown unknown-package easyocr"),
    ("torch==2.14.1 flash-attn==2.8.3", "error package-mismatch torch", "C++17"),
    ("torch==2.13.0 flash-attn==2.8.3", ""),
    ("torch==2.14.1 flash-attn==2.8.3+cu13torch2.14cxx11abitrue", ""),
    ("torch==2.1.2 --python=3.12", "error python-unavailable torch", "Use Python 3.8 to 3.11. To keep Python 3.12, use torch=="),
]  # fmt: skip

GET_PIP = "RUN apt-get update && apt-get install -y python3-pip"
DOCKERFILES = [
    (f"FROM {SLIM}\nRUN pip install ctranslate2==4.5.0 {NVIDIA_WHEELS}", "warning missing-library ctranslate2"),
    (f"FROM {SLIM}\nRUN pip install ctranslate2==4.5.0 {NVIDIA_WHEELS}\nENV LD_LIBRARY_PATH={WHEELS}/cudnn/lib", ""),
    (f"FROM {RUNTIME}\nRUN apt-get update && apt-get install -y python3-pip libcudnn9-cuda-12 && pip install ctranslate2==4.5.0", ""),
    (f"FROM {RUNTIME}\nRUN apt-get update && apt-get install -y python3-pip libcudnn8 && pip install ctranslate2==4.5.0", "error missing-library ctranslate2"),
    (f"FROM {SLIM}\nRUN pip install ctranslate2==4.5.0\nCOPY setup.sh .\nRUN ./setup.sh", "unknown not-read"),
    (f"FROM {SLIM}\nRUN pip install --no-deps torch==2.5.1", "error missing-library torch"),
    ("FROM continuumio/miniconda3\nRUN conda install -y python=3.11 pytorch=2.4.1 mkl=2024.0 pytorch-cuda=12.1 -c pytorch", ""),
    (f"FROM {RUNTIME}\n{GET_PIP}\nENV LD_LIBRARY_PATH=/usr/local/cuda/lib64\nRUN pip install torch==2.5.1", ""),
    (f"FROM {CUDNN_8}\n{GET_PIP}\nENV LD_LIBRARY_PATH=/usr/local/cuda/lib64\nRUN pip install torch==2.5.1", "error missing-library torch", "cuSPARSE finds an undefined symbol"),
    (f"FROM {CUDNN_9}\n{GET_PIP}\nENV LD_LIBRARY_PATH=/usr/lib/x86_64-linux-gnu\nRUN pip install torch==2.7.1", "warning missing-library torch", "of 9.1, in place of pip's 9.5"),
    (f"FROM {CUDNN_9}\n{GET_PIP}\nENV LD_LIBRARY_PATH=/usr/lib/x86_64-linux-gnu\nRUN pip install torch==2.5.1", ""),
    (f"FROM {ON_PATH}\n{GET_PIP}\nENV LD_LIBRARY_PATH=\nRUN pip install 'jax[cuda12]==0.6.2'", ""),
    (f"FROM {SLIM}\nENV TORCH_DISABLE_NATIVE_JIT=1\nRUN pip install torch==2.14.1", ""),
    (f"FROM {DEVEL}\nRUN apt-get update && apt-get install -y --no-install-recommends python3-pip && pip install torch==2.14.1", "warning no-compiler torch", "Install python3-dev"),
    (f"FROM {DEVEL}\nRUN apt-get update && apt-get install -y python3-dev python3-pip && pip install torch==2.14.1", ""),
    (f"FROM {SLIM}\nRUN pip install torchvision==0.20.1\nRUN pip install torch==2.6.0", "error package-mismatch torchvision"),
    (f"FROM {SLIM}\nRUN pip install torchvision==0.20.1\nRUN pip install torch==2.5.0", "warning package-mismatch torchvision"),
    (f"FROM {SLIM}\nRUN pip install torchvision==0.20.1 torch==2.5.0", "error package-mismatch torchvision"),
    ("FROM python:3.11\nRUN pip install torch==2.5.1\nRUN pip install triton==3.2.0", "warning package-mismatch torch"),
    (f"FROM {TORCH_IMAGE}\nRUN pip install torch==2.6.0 torchvision==0.21.0", "warning package-mismatch torchaudio"),
    (f"FROM {TORCH_IMAGE}\nRUN pip install --force-reinstall torch==2.5.1+cu121 -i https://download.pytorch.org/whl/cu121", "warning package-mismatch torchaudio"),
    (f"FROM {SLIM}\nRUN python -m venv /a && /a/bin/pip install onnxruntime==1.20.1\nRUN pip install torch==2.5.1", ""),
    (f"FROM {SLIM}\nENV BNB_CUDA_VERSION=123\nRUN pip install torch==2.5.1 bitsandbytes==0.42.0", ""),
    (f"FROM {SLIM}\nRUN pip install torch==2.5.1 https://wheels.example/flash_attn-2.7.3+cu12torch2.5cxx11abiFALSE-cp311-cp311-linux_x86_64.whl", ""),
    (f"FROM {SLIM}\nRUN pip install torch==2.5.1 https://wheels.example/flash_attn-2.7.3+cu12torch2.4cxx11abiFALSE-cp311-cp311-linux_x86_64.whl", "error package-mismatch flash-attn", "needs torch==2.4.*"),
    (f"FROM {SLIM}\nRUN pip install torch==2.5.1 https://wheels.example/flash_attn-2.7.3+cu12torch2.5cxx11abiTRUE-cp311-cp311-linux_x86_64.whl", "error package-mismatch flash-attn", "with the C++11 ABI"),
    (f"FROM {SLIM}\nRUN pip install torch==2.7.1 https://wheels.example/flash_attn-2.8.3+cu12torch2.7cxx11abiFALSE-cp311-cp311-linux_x86_64.whl", ""),
    (f"FROM {SLIM}\nRUN pip install torch==2.6.0+cu126 -i https://download.pytorch.org/whl/cu126 https://wheels.example/flash_attn-2.8.3+cu12torch2.6cxx11abiFALSE-cp311-cp311-linux_x86_64.whl", ""),
    (f"FROM {SLIM}\nRUN pip install torch==2.6.0 https://wheels.example/flash_attn-2.8.3+cu12torch2.6cxx11abiFALSE-cp311-cp311-linux_x86_64.whl", "error package-mismatch flash-attn", "with the C++11 ABI"),
    (f"FROM {SLIM}\nRUN pip install torch==2.6.0 https://wheels.example/flash_attn-2.7.4.post1+cu12torch2.6cxx11abiFALSE-cp311-cp311-linux_x86_64.whl", ""),
]  # fmt: skip


def as_options(stack):
    """An image, packages and options, on an A100 with driver 580 unless they say otherwise."""
    options = [] if "--gpu" in stack else ["--gpu=A100"]
    options += [] if "--driver" in stack else ["--driver=580.95.05"]
    for word in shlex.split(stack):
        if word.startswith("--"):
            options.append(word)
        else:
            options.append(f"--image={word}" if ":" in word else f"--package={word}")
    return options


def assert_findings(findings, faults, words):
    found = [each for each in findings if each["severity"] != "info"]
    named = {f"{each['severity']} {each['code']} {each.get('package', '')}".strip() for each in found}
    assert named == set(filter(None, faults.split(", "))), found
    text = " ".join(f"{each['message']} {each['remedy']}" for each in findings)
    for wanted in words:
        assert wanted in text


@pytest.mark.parametrize(
    "row", LIBRARIES + PAIRS + TOOLS_AND_ISSUES + KERNELS_AND_DRIVERS, ids=lambda row: row[0]
)
def test_a_stack_from_flags(imagegen, row):
    stack, faults, *words = row
    assert_findings(imagegen("check", *as_options(stack), "--json").json["findings"], faults, words)


@pytest.mark.parametrize("row", DOCKERFILES, ids=range(len(DOCKERFILES)))
def test_a_stack_from_a_dockerfile(imagegen, project, row):
    dockerfile, faults, *words = row
    project(files={"Dockerfile": dockerfile})
    findings = imagegen("check", "Dockerfile", *as_options(""), "--json").json["findings"]
    assert_findings(findings, faults, words)
    assert all(each["file"] == "Dockerfile" and each["line"] for each in findings if "package" in each)


@pytest.mark.parametrize(
    ("pins", "faults"),
    [
        ("torch==2.5.0 torchvision==0.20.1", "error package-mismatch torchvision"),
        ("torch==2.5.1 deepspeed==0.14.0", "error package-mismatch deepspeed"),
        ("torch==2.5.1 jax==0.6.2", "warning cpu-only-build jax"),
    ],
)
def test_a_list_of_everything_shows_less_intent_than_a_short_one(imagegen, project, pins, faults):
    libraries = ["cuda-cupti", "cuda-nvrtc", "cuda-runtime", "nvjitlink", "nvtx"]
    frozen = [*pins.split(), *(f"nvidia-{name}-cu12==12.4.127" for name in libraries)]
    frozen.append("nvidia-cublas-cu12==12.4.5.8")
    project(files={"requirements.txt": pins.replace(" ", "\n"), "all/requirements.txt": "\n".join(frozen)})
    short = imagegen("check", "requirements.txt", *as_options(""), "--json")
    assert_findings(short.json["findings"], faults, [])
    whole = imagegen("check", "all/requirements.txt", *as_options(""), "--json")
    assert whole.json["verdict"] == {"fails": "risky", "risky": "ok"}[short.json["verdict"]]


@pytest.mark.parametrize(
    ("stack", "words"),
    [
        ("vllm==0.6.3 --gpu=5090", "vllm 0.6.3 has no kernel"),
        ("vllm==0.6.3 --gpu=5090", "torch 2.4.0+cu121 (from vllm) has no kernel"),
        ("torch<2.2 --gpu=5090", "torch 2.1.2+cu121 (unpinned: the newest that fits) has no kernel"),
    ],
)
def test_a_finding_says_how_the_package_got_there(imagegen, stack, words):
    assert words in imagegen("check", *as_options(stack)).said


@pytest.mark.parametrize(
    ("gpu", "driver", "verdict"),
    [("A100", "580", "ok"), ("5090", "580", "risky"), ("1080", "580", "risky"), ("K80", "470", "fails")],
)
def test_a_build_that_the_text_does_not_name_is_risky_if_only_some_fit(catalog, gpu, driver, verdict):
    builds = [each for each in catalog.packages.builds("torch", "amd64") if each.version == "2.8.0"]
    likeliest, *others = [each for each in builds if not each.cpu_only]
    torch = Package("torch", "2.8.0", likeliest.variant, likeliest, other_builds=tuple(others))
    host = with_driver(Host(gpus=(typed_gpu(gpu, catalog),)), driver, catalog)
    found = assess(Stack(packages=(torch,)), host, catalog)
    assert found.verdict == verdict
    if verdict == "risky":
        assert "does not say which build" in found.findings[0].message
        assert all(each.severity == "warning" for each in found.findings if "which build" in each.message)
    else:
        assert found == assess(Stack(packages=(torch._replace(other_builds=()),)), host, catalog)


def test_many_hosts_get_what_each_would_get_alone(catalog):
    flags = StackFlags(image=SLIM, packages=["torch==2.6.0", "torchvision==0.20.1", "ctranslate2==4.4.0"])
    stack = stack_from_flags(flags, "amd64", catalog)
    machines = [("A100", "580"), ("5090", "570"), ("K80", "470")]
    hosts = [with_driver(Host(gpus=(typed_gpu(gpu, catalog),)), driver, catalog) for gpu, driver in machines]
    assert assess_on(stack, hosts, catalog) == [assess(stack, host, catalog) for host in hosts]


def test_a_package_is_judged_whatever_is_listed_before_it(catalog):
    """Those that a rule has nothing to say about do not end its search."""
    faulty = [
        "torch==2.5.1+cu118",
        "torchvision==0.20.1",
        "ctranslate2==4.4.0",
        "jax==0.6.2",
        "triton==3.2.0",
    ]
    others = ["nvidia-nccl-cu12==2.21.5", "faiss-cpu==1.9.0", "bitsandbytes==0.44.1", "widgets-cu12==1.0"]
    stack = stack_from_flags(StackFlags(image=SLIM, packages=faulty + others), "amd64", catalog)
    host = with_driver(Host(gpus=(typed_gpu("5090", catalog),)), "570", catalog)
    expected = {(each.code, each.package) for each in assess(stack, host, catalog).findings}
    for start in range(len(stack.packages)):
        turned = stack._replace(packages=stack.packages[start:] + stack.packages[:start])
        found = {(each.code, each.package) for each in assess(turned, host, catalog).findings}
        assert found == expected


@pytest.mark.parametrize(("script", "verdict"), [("", "fails"), ("COPY make.sh .\nRUN ./make.sh", "unknown")])
def test_an_old_toolkit_may_serve_a_new_gpu_where_the_targets_were_not_read(
    imagegen, project, script, verdict
):
    project(files={"Dockerfile": f"FROM {DEVEL}\n{script}\n"})
    assert imagegen("check", "Dockerfile", "--gpu=5090", "--driver=580", "--json").json["verdict"] == verdict


@pytest.mark.parametrize(("beside", "severity"), [("", "warning"), ("faster-whisper==1.1.0", "error")])
def test_cudnn_may_go_unused_by_a_ctranslate2_that_is_only_listed(imagegen, project, beside, severity):
    libraries = ["cuda-cupti", "cuda-nvrtc", "cuda-runtime", "nvjitlink", "nvtx", "nvml-dev"]
    pins = ["ctranslate2==4.4.0", beside, *(f"nvidia-{name}-cu12==12.4.127" for name in libraries)]
    project(files={"requirements.txt": "\n".join(pins)})
    findings = imagegen("check", "requirements.txt", *as_options(CUDNN_9), "--json").json["findings"]
    assert [each["severity"] for each in findings if each["code"] == "missing-library"] == [severity]


@pytest.mark.parametrize(
    ("stack", "is_told"),
    [
        ("nvcr.io/nvidia/pytorch:24.05-py3 onnxruntime-gpu==1.20.2", True),
        ("pytorch/pytorch:1.13.1-cuda11.6-cudnn8-runtime xgboost==3.1.0", True),
        ("nvcr.io/nvidia/pytorch:24.05-py3 xgboost==3.1.0", False),
        (f"{CUDNN_9} onnxruntime-gpu==1.20.2", False),
    ],
)
def test_an_answer_says_when_it_rests_on_recalled_contents(imagegen, stack, is_told):
    findings = imagegen("check", *as_options(stack), "--json").json["findings"]
    assert any("has is unverified" in each["message"] for each in findings) is is_told


@pytest.mark.parametrize(
    ("project_flag", "words"), [("--framework=dfdx", "Nothing to do"), ("--sm=70+PTX", "Add 80")]
)
def test_more_targets_are_advised_only_where_they_give_cubins(imagegen, project_flag, words):
    flags = ["--cuda=12.8", "--sm=80", "--gpu=A100", "--driver=570", project_flag, "--json"]
    (finding,) = imagegen("check", *flags).json["findings"]
    assert (finding["code"], words in finding["remedy"]) == ("runs-through-ptx", True)


@pytest.mark.parametrize(
    ("pin", "torch", "verdict"),
    [("==2.8.3", "2.13.0", "ok"), ("==2.8.3", "2.14.1", "fails"), ("", "2.14.1", "risky")],
)
def test_flash_attn_as_a_project_needs_a_torch_that_takes_its_cxx(imagegen, pin, torch, verdict):
    flags = [f"--framework=flash-attn{pin}", f"--framework=pytorch=={torch}", "--cuda=13.0", "--sm=90"]
    assert imagegen("check", *flags, "--gpu=H100", "--driver=580", "--json").json["verdict"] == verdict


OLD_TORCH = "pytorch/pytorch:1.6.0-cuda10.1-cudnn7-runtime"
OLD_LIBRARIES = "The libraries of CUDA 10.1 predate"


@pytest.mark.parametrize(
    ("stack", "words", "is_said"),
    [
        (f"{OLD_TORCH} --gpu=A100", f"{OLD_LIBRARIES} A100", True),
        (f"{OLD_TORCH} --gpu=A100", "Use an image of CUDA 11.0 or later.", True),
        (f"{OLD_TORCH} --gpu=T4", OLD_LIBRARIES, False),
        (
            "pytorch/pytorch:1.9.0-cuda10.2-cudnn7-runtime --gpu=A100",
            "The libraries of CUDA 10.2 predate",
            False,
        ),
        (f"{TORCH_IMAGE} --gpu=A100", "predate", False),
        ("nvcr.io/nvidia/tensorrt:24.10-py3 --gpu=V100", "supports sm_75 and up", True),
        ("nvcr.io/nvidia/tensorrt:24.10-py3 --gpu=T4", "supports sm_75 and up", False),
        (f"{SLIM} tensorflow-cpu==2.18.0 tensorflow[and-cuda]==2.18.0", "Keep only tensorflow:", True),
        (f"{SLIM} torch==2.5.1 cupy-cuda11x==13.3.0 cupy-cuda12x==13.3.0", "Keep only cupy-cuda12x:", True),
        (f"{SLIM} torch==2.0.1 cupy-cuda11x==13.3.0 cupy-cuda12x==13.3.0", "Keep only cupy-cuda11x:", True),
        ("torch==2.7.1+cu128 bitsandbytes==0.43.1", "Use bitsandbytes==0.", True),
    ],
)
def test_what_is_said_at_the_edge_of_a_rule(imagegen, stack, words, is_said):
    findings = imagegen("check", *as_options(stack), "--json").json["findings"]
    assert any(words in f"{each['message']} {each['remedy']}" for each in findings) == is_said


@pytest.mark.parametrize(
    ("added", "stops"),
    [
        ("torch==2.6.0 transformers==4.46.0", True),
        ("torch==2.6.0 transformers==4.45.2", False),
        ("torch==2.5.0 transformers==4.46.0", False),
        ("torch==2.6.0", False),
    ],
)
def test_transformers_stops_at_a_torchvision_that_the_image_left_behind(imagegen, project, added, stops):
    project(files={"Dockerfile": f"FROM {TORCH_IMAGE}\nRUN pip install {added}"})
    findings = imagegen("check", "Dockerfile", *as_options(""), "--json").json["findings"]
    stopped = [each["package"] for each in findings if "imports it with every model" in each["message"]]
    assert stopped == ["torchvision"] * stops


@pytest.mark.parametrize(
    ("folder", "driver", "is_hidden"),
    [("cuda-12", "580", True), ("cuda-12.4", "580", True), ("cuda-4", "580", False), ("cuda", "550", False)],
)
def test_the_compat_folder_under_each_name_of_the_toolkit(imagegen, project, folder, driver, is_hidden):
    project(files={"Dockerfile": f"FROM {RUNTIME}\nENV LD_LIBRARY_PATH=/usr/local/{folder}/compat"})
    done = imagegen("check", "Dockerfile", "--gpu=A100", f"--driver={driver}")
    assert ("whose libcuda for CUDA 12.4 is older" in done.said) == is_hidden
