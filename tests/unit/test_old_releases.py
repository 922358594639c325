"""Releases from before CUDA 11, which many repositories still pin."""

import shlex

import pytest

from imagegen.model.build import Build
from imagegen.read.wheels.libraries import old_cuda_of
from tools.updaters.packages.bisection import of_like_size


@pytest.mark.parametrize(
    ("options", "verdict", "code"),
    [
        ("--gpu V100 --package torch==1.2.0 --package torchvision==0.4.0", "ok", None),
        ("--gpu V100 --package torch==1.6.0+cu101 --package torchvision==0.7.0+cu101", "ok", None),
        ("--gpu A100 --package torch==1.6.0+cu101", "fails", "sm-not-built"),
        ("--gpu A100 --package cupy-cuda113==9.6.0 --cuda 11.3", "ok", None),
        ("--gpu A100 --package cupy-cuda102==9.6.0", "risky", "toolkit-too-old-for-gpu"),
        ("--gpu T4 --package tensorflow-gpu==1.15.0", "ok", None),
        ("--gpu T4 --package tensorflow-gpu==1.12.0", "risky", "known-issue"),
        ("--gpu A100 --package tensorflow-gpu==1.15.0", "fails", "toolkit-too-old-for-gpu"),
        ("--gpu A100 --package tensorflow==2.3.1", "risky", "toolkit-too-old-for-gpu"),
        ("--gpu T4 --package tensorflow==2.3.1 --image python:3.8", "fails", "missing-library"),
        ("--gpu T4 --package tensorflow==2.3.1 --cuda 11.2", "fails", "missing-library"),
    ],
)
def test_verdicts(imagegen, options, verdict, code):
    done = imagegen("check", "--driver", "550", *shlex.split(options), "--json")
    assert done.json["verdict"] == verdict, done.json["findings"]
    assert code is None or code in done.codes


def test_an_image_of_cuda_10_has_its_own_libraries(imagegen):
    image = "nvidia/cuda:10.1-cudnn7-runtime-ubuntu18.04"
    done = imagegen("check", "--no-host", "--image", image, "--package", "tensorflow==2.3.1", "--json")
    assert "missing-library" not in done.codes


def test_only_an_old_runtime_names_its_minor():
    assert old_cuda_of(["libc.so.6", "libcudart-f7fdd8d7.so.9.0"]) == (9, 0)
    assert old_cuda_of(["libcudart.so.11.0"]) is None


def test_nothing_is_inferred_across_a_leap_in_size():
    sizes = {"1.0": 100, "1.1": 110, "1.2": 400, "1.3": 110}
    runs = of_like_size([Build("acme", version) for version in sizes], sizes)
    assert [[build.version for build in run] for run in runs] == [["1.0", "1.1"], ["1.2"], ["1.3"]]


@pytest.mark.parametrize(
    ("torch", "gpu", "verdict"), [("1.1.0", "T4", "risky"), ("1.1.0", "V100", "ok"), ("1.2.0", "T4", "ok")]
)
def test_a_torch_for_cuda_9_on_turing(imagegen, project, torch, gpu, verdict):
    project(files={"requirements.txt": f"torch=={torch}"})
    assert imagegen("check", ".", "--gpu", gpu, "--driver", "470", "--json").json["verdict"] == verdict


@pytest.mark.parametrize(
    ("line", "gpu", "verdict"),
    [
        ("faiss-gpu==1.7.2", "A100", "risky"),
        ("faiss-gpu==1.7.2", "T4", "ok"),
        ("faiss-gpu-cu12", "A100", "ok"),
        ("paddlepaddle-gpu==2.3.2", "A100", "risky"),
    ],
)
def test_other_wheels_with_the_cublas_of_cuda_10(imagegen, project, line, gpu, verdict):
    project(files={"requirements.txt": line})
    assert imagegen("check", ".", "--gpu", gpu, "--driver", "550", "--json").json["verdict"] == verdict
