"""libtorch and ONNX Runtime, as their makers release them for C++."""

import pytest

ONNX = "https://github.com/microsoft/onnxruntime/releases/download/v1/onnxruntime-linux-x64-{}.tgz"
TORCH = "https://download.pytorch.org/libtorch/{0}/libtorch-cxx11-abi-shared-with-deps-{1}%2B{0}.zip"
GET = "RUN apt-get update && apt-get install -y git wget && wget"
WITH_CUDNN = "FROM nvidia/cuda:12.4.1-cudnn-runtime-ubuntu22.04"
PLAIN = "FROM nvidia/cuda:12.4.1-runtime-ubuntu22.04"


@pytest.fixture
def check(imagegen, project):
    def call(dockerfile, gpu="A100"):
        project(files={"Dockerfile": dockerfile})
        return imagegen("check", "Dockerfile", "--gpu", gpu, "--driver", "580", "--json")

    return call


@pytest.mark.parametrize(
    ("base", "release", "verdict"),
    [
        (WITH_CUDNN, "gpu-1.20.0", "ok"),
        (PLAIN, "gpu-1.20.0", "fails"),
        (WITH_CUDNN, "gpu-1.17.1", "fails"),
        (PLAIN, "1.20.0", "ok"),
        (WITH_CUDNN, "gpu-9.9.9", "unknown"),
        (WITH_CUDNN, "gpu_cuda13-1.20.0", "unknown"),
    ],
)
def test_onnxruntime_needs_the_libraries_of_its_wheel(check, base, release, verdict):
    assert check(f"{base}\n{GET} {ONNX.format(release)}").json["verdict"] == verdict


def test_it_is_judged_in_the_stage_that_it_is_copied_to(check):
    first = f"FROM ubuntu:22.04 AS get\nADD {ONNX.format('gpu-1.20.0')} /ort/"
    assert "missing-library" in check(f"{first}\n{PLAIN}\nCOPY --from=get /ort /ort").codes


def test_libtorch_has_the_kernels_of_its_wheel(check):
    dockerfile = f"FROM ubuntu:22.04\n{GET} {TORCH.format('cu118', '2.1.0')}"
    assert check(dockerfile).json["verdict"] == "ok"
    done = check(dockerfile, "RTX 5090")
    assert (done.json["verdict"], "Download a newer libtorch" in done.said) == ("fails", True)


def test_a_libtorch_that_the_catalog_lacks_is_a_gap(check):
    assert check(f"FROM ubuntu:22.04\n{GET} {TORCH.format('cu118', '9.9.9')}").json["verdict"] == "unknown"


def test_it_does_not_speak_for_code_that_is_compiled_beside_it(check):
    steps = f"{GET} {TORCH.format('cu124', '2.5.1')} && git clone https://a.example/b && cd b && make"
    assert check(f"FROM nvidia/cuda:12.4.1-devel-ubuntu22.04\n{steps}").json["verdict"] == "unknown"


@pytest.mark.parametrize(
    ("archive", "verdict"),
    [
        ("cudnn-linux-x86_64-9.1.0.70_cuda12-archive.tar.xz", "ok"),
        ("cudnn-11.3-linux-x64-v8.2.1.32.tgz", "fails"),
    ],
)
def test_nvidias_archive_of_cudnn(check, archive, verdict):
    steps = f"{GET} https://example.com/{archive}\nRUN apt-get install -y python3-pip"
    assert check(f"{PLAIN}\n{steps} && pip install onnxruntime-gpu==1.22.0").json["verdict"] == verdict


@pytest.mark.parametrize(("release", "verdict"), [("1.18.0", "ok"), ("1.22.0", "fails")])
def test_the_cudnn_of_ubuntus_own_archive_is_8(check, release, verdict):
    base = PLAIN.replace("12.4.1", "11.8.0") if release == "1.18.0" else PLAIN
    steps = "RUN apt-get update && apt-get install -y python3-pip nvidia-cudnn"
    assert check(f"{base}\n{steps} && pip install onnxruntime-gpu=={release}").json["verdict"] == verdict


@pytest.mark.parametrize(
    ("image", "path", "verdict"),
    [
        ("ghcr.io/ggml-org/llama.cpp:server-cuda", "/app", "unknown"),
        ("ghcr.io/ggml-org/llama.cpp:server", "/app", "ok"),
        ("ghcr.io/ggml-org/llama.cpp:server-cuda", "/app/README.md", "ok"),
        ("ollama/ollama:0.12.0", "/usr/lib/ollama", "unknown"),
        ("nvcr.io/nvidia/tritonserver:24.08-py3", "/opt/tritonserver", "unknown"),
        ("nvcr.io/nvidia/tensorrt:24.08-py3", "/usr/lib/x86_64-linux-gnu/libnvinfer*", "unknown"),
        ("pytorch/pytorch:2.5.1-cuda12.4-cudnn9-runtime", "/opt/conda/x/torch/lib", "unknown"),
        ("pytorch/pytorch:2.5.1-cuda12.4-cudnn9-runtime", "/workspace/weights", "ok"),
    ],
)
def test_gpu_code_that_is_taken_out_of_its_image_is_not_called_fine(check, image, path, verdict):
    assert check(f"{PLAIN}\nCOPY --from={image} {path} /opt/a/").json["verdict"] == verdict
