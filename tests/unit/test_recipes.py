"""Images that are known from their makers' recipes."""

import pytest

from imagegen.catalog.images import find_image
from imagegen.catalog.recipes import Recipe
from imagegen.model.versions import parse_version
from imagegen.oci.config import ImageConfig
from imagegen.read.images import _as_described

T4 = "--gpu=T4 --driver=470.256.02"
A100 = "--gpu=A100 --driver=550.127.05"
RTX_3090 = "--gpu=3090 --driver=535.183.01"
RTX_5090 = "--gpu=5090 --driver=580.95.05"
AWS = "763104351884.dkr.ecr.us-east-1.amazonaws.com"
DIGEST = "sha256:" + "0" * 64


@pytest.fixture
def check(imagegen, tmp_path):
    def run(steps, host):
        dockerfile = tmp_path / "Dockerfile"
        dockerfile.write_text("FROM " + steps.replace("; ", "\nRUN ") + "\n")
        return imagegen("check", dockerfile, *host.split(), "--json").json

    return run


@pytest.mark.parametrize(
    ("steps", "host", "verdict", "code"),
    [
        ("cnstark/pytorch:2.0.1-py3.9.17-cuda11.8.0-ubuntu20.04", A100, "ok", None),
        ("cnstark/pytorch:2.3.1-py3.10.15-cuda12.1.0-devel-ubuntu22.04", RTX_5090, "fails", "sm-not-built"),
        ("tensorflow/tensorflow:1.15.5-gpu-py3", T4, "ok", None),
        ("tensorflow/tensorflow:1.15.5-gpu-py3", A100, "fails", "toolkit-too-old-for-gpu"),
        ("pytorch/pytorch:1.6.0-cuda10.1-cudnn7-runtime", A100, "risky", "toolkit-too-old-for-gpu"),
        ("tensorflow/tensorflow:1.15.5-gpu-py3; pip install tensorflow-gpu", T4, "ok", None),
        ("nvcr.io/nvidia/tensorrt:24.08-py3; pip install tensorrt", A100, "ok", None),
        ("nvcr.io/nvidia/tritonserver:25.03-py3; pip install acme-models", A100, "unknown", "not-read"),
        ("tensorflow/tensorflow:2.4.1-gpu", A100, "ok", None),
        ("rayproject/ray:2.10.0-py311-gpu; pip install onnxruntime-gpu==1.17.1 'numpy<2'", A100, "ok", None),
        ("rayproject/ray:2.44.0-py311-cu121; pip install onnxruntime-gpu==1.20.0", A100, "fails", None),
        ("rayproject/ray:2.20.0-py311-gpu", A100, "unknown", "unknown-image"),
        ("tensorflow/tensorflow:2.3.0", T4, "fails", "cpu-only-build"),
        ("tensorflow/tensorflow:2.15.0", A100, "fails", "missing-library"),
        ("tensorflow/tensorflow:latest-gpu", A100, "fails", "missing-library"),
        ("pytorch/pytorch", A100, "ok", None),
        ("pytorch/pytorch:latest", RTX_5090, "fails", "sm-not-built"),
        ("pytorch/pytorch:1.6.0-cuda10.1-cudnn7-runtime", T4, "ok", None),
        ("pytorch/pytorch:1.9.0-cuda10.2-cudnn7-runtime", T4, "ok", None),
        ("pytorch/pytorch:2.6.0-cuda12.4-cudnn8-runtime", A100, "fails", "image-not-found"),
        ("pytorch/pytorch:2.1.0-cuda12.1-cudnn9-devel", A100, "fails", "image-not-found"),
        ("pytorch/pytorch:2.0.1-cuda11.8-cudnn8-runtime", A100, "risky", "unverified"),
        ("nvcr.io/nvidia/pytorch:20.12-py3", A100, "ok", None),
        ("nvcr.io/nvidia/tensorflow:22.12-tf1-py3", A100, "ok", None),
        ("nvcr.io/nvidia/tensorrt:24.12-py3", "--gpu=V100 --driver=570", "fails", "sm-not-built"),
        ("nvcr.io/nvidia/tritonserver:25.09-py3", RTX_3090, "fails", "driver-too-old"),
        ("nvcr.io/nvidia/l4t-base:r35.4.1", A100, "fails", "image-not-found"),
        ("nvidia/cuda:12.1.2-base-ubuntu22.04", A100, "fails", "image-not-found"),
        ("vllm/vllm-openai:v0.9.2", RTX_3090, "fails", "container-requirement"),
        ("vllm/vllm-openai:v0.8.5; pip install transformers", A100, "ok", None),
        ("vllm/vllm-openai:v0.5.5", T4, "ok", None),
        ("pytorch/pytorch:2.2.0-cuda12.1-runtime-ubuntu22.04", A100, "fails", "image-not-found"),
        ("pytorch/pytorch:2.5-cuda12.1-cudnn9-runtime", A100, "fails", "image-not-found"),
        ("vllm/vllm-openai:v0.8.5", RTX_5090, "fails", "sm-not-built"),
        ("runpod/pytorch:2.4.0-py3.11-cuda12.4.1-devel-ubuntu22.04", RTX_5090, "fails", "sm-not-built"),
        ("runpod/pytorch:1.0.2-cu1281-torch280-ubuntu2404", RTX_5090, "ok", None),
        ("runpod/pytorch:1.0.2-cu1281-torch260-ubuntu2404", RTX_5090, "fails", "sm-not-built"),
        (
            "runpod/base:0.6.2-cuda12.1.0; pip install onnxruntime-gpu==1.22.0",
            A100,
            "fails",
            "missing-library",
        ),
        ("ollama/ollama", RTX_3090, "fails", "driver-too-old"),
        ("ollama/ollama", RTX_5090, "ok", None),
        ("ollama/ollama:0.5.7", T4, "ok", None),
        ("ghcr.io/ggml-org/llama.cpp:server", A100, "fails", "cpu-only-build"),
        ("ghcr.io/ggml-org/llama.cpp:server-cuda", RTX_5090, "ok", None),
        (f"{AWS}/pytorch-training:2.1.0-gpu-py310-cu121-ubuntu20.04-sagemaker", A100, "ok", None),
        ("ghcr.io/prefix-dev/pixi:noble-cuda-12.9.1", RTX_3090, "fails", "container-requirement"),
        ("node:20-slim; pip install onnxruntime-gpu==1.22.0", A100, "fails", "missing-library"),
        ("ros:humble; pip install torch==2.1.0", A100, "ok", None),
    ],
)
def test_a_dockerfile_on_a_known_publishers_image(check, steps, host, verdict, code):
    answer = check(steps, host)
    assert answer["verdict"] == verdict, answer["findings"]
    assert not code or code in {each["code"] for each in answer["findings"] if each["severity"] != "info"}


@pytest.mark.parametrize(
    "ref",
    [
        "acme/node:20",
        "acme/pytorch-training:2.1.0-gpu-py310-cu121-ubuntu20.04-sagemaker",
        "tensorflow/tensorflow:nightly-gpu",
        "tensorflow/tensorflow:2.15.77-gpu",
        "tensorflow/tensorflow:2.8.0-gpu-py3",
        "vllm/vllm-openai:v9.0.0",
        f"vllm/vllm-openai:latest@{DIGEST}",
        "runpod/pytorch:2.6.0-py3.11-cuda12.4.1-devel-ubuntu22.04",
        "runpod/base:0.6.2-cuda12.7.0",
        "ollama/ollama:rocm",
        "nvcr.io/nvidia/tritonserver:24.08-trtllm-python-py3",
        "nvcr.io/nvidia/tensorrt:24.13-py3",
        "mambaorg/micromamba:cuda",
        "quay.io/jupyter/pytorch-notebook:cuda12-latest",
    ],
)
def test_what_cannot_be_known_stays_unknown(catalog, ref):
    assert find_image(ref, "amd64", catalog).existence == "unknown"


def test_an_answer_says_what_it_rests_on(check):
    def notes(steps):
        return " ".join(each["message"] for each in check(steps, A100)["findings"])

    assert "judged as pytorch/pytorch:2.2.1-cuda12.1-cudnn8-runtime" in notes("pytorch/pytorch")
    assert "the release of TensorFlow is unverified" in notes("nvcr.io/nvidia/tensorflow:23.12-tf2-py3")
    assert "Which cuDNN" in notes(
        "nvcr.io/nvidia/tritonserver:24.08-py3; pip install onnxruntime-gpu==1.22.0"
    )


def test_a_jetson_is_not_refused_its_own_images(imagegen):
    answer = imagegen(
        "check", "--image=nvcr.io/nvidia/l4t-jetpack:r36.4.0", "--gpu=Jetson AGX Orin", "--json"
    )
    assert answer.json["verdict"] == "unknown"


def test_an_image_at_hand_outranks_what_its_moving_tag_once_was(catalog):
    config = ImageConfig(DIGEST, "amd64", {"CUDA_VERSION": "12.1.0"}, {})
    stack = _as_described("vllm/vllm-openai:latest", config, catalog)
    assert (stack.image.ref, stack.image.cuda) == ("vllm/vllm-openai:latest", (12, 1, 0))
    assert not stack.packages
    assert "vllm/vllm-openai:latest" in stack.gaps[0].what


def test_every_recipe_is_well_formed(catalog):
    for names, record in catalog.section("notes/recipes").items():
        assert record["source"], names
        for row in record["tags"]:
            steps = row.get("since", {})
            assert list(steps) == sorted(steps, key=parse_version), names
            for fields in (record.get("all", {}), row, *filter(None, steps.values())):
                assert set(fields) <= {*Recipe._fields, "tag", "since"}, names
            if "same_as" in row:
                last_seen = find_image(f"{names.split()[0]}:{row['same_as']}", "amd64", catalog)
                assert last_seen.framework, names
