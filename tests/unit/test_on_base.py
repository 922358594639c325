"""A list of packages with --image."""

import pytest

A100 = ("--gpu", "A100", "--driver", "550", "--json")
TORCH_2_1 = "pytorch/pytorch:2.1.0-cuda12.1-cudnn8-runtime"
TORCH_2_5 = "pytorch/pytorch:2.5.1-cuda12.4-cudnn9-devel"
NGC = "nvcr.io/nvidia/pytorch:24.01-py3"


def releases(done):
    return {(each["name"], each["version"], each["variant"]) for each in done.json["packages"]}


@pytest.mark.parametrize(
    ("image", "listed", "verdict"),
    [
        (TORCH_2_5, "torch\ntorchvision", "ok"),
        (TORCH_2_5, "accelerate==1.2.0", "ok"),
        (TORCH_2_5, "torch>=2.11", "fails"),
        (TORCH_2_1, "torch\nnumpy", "ok"),
        (TORCH_2_1, "torch==2.6.0\ntransformers", "fails"),
        (NGC, "torch==2.5.1\ntorchvision==0.20.1\naccelerate", "risky"),
        ("tensorflow/tensorflow:2.15.0-gpu", "tensorflow\nnumpy", "ok"),
        ("python:3.11", "torch", "fails"),
    ],
)
def test_it_is_judged_as_the_dockerfile_that_installs_it_there(imagegen, project, image, listed, verdict):
    steps = f"FROM {image}\nCOPY requirements.txt .\nRUN pip install -r requirements.txt"
    project(files={"requirements.txt": listed, "Dockerfile": steps})
    on_base = imagegen("check", "requirements.txt", "--image", image, *A100)
    built = imagegen("check", "Dockerfile", *A100)
    assert (on_base.json["verdict"], built.json["verdict"]) == (verdict, verdict)
    assert releases(on_base) == releases(built)


def test_the_image_gives_the_framework_that_a_project_leaves_out(imagegen, project):
    project(files={"requirements.txt": "tqdm", "main.py": "import torch"})
    assert imagegen("check", ".", "--image", TORCH_2_5, *A100).json["verdict"] == "ok"


def test_a_frozen_list_must_suit_the_images_python(imagegen, project):
    project(files={"requirements.txt": "torch==2.6.0\nmatplotlib==3.10.3"})
    done = imagegen("check", "requirements.txt", "--image", "python:3.9", *A100)
    assert (done.json["verdict"], "needs Python 3.10" in done.said) == ("risky", True)


def test_a_lock_has_an_environment_of_its_own(imagegen, project):
    project(files={"pyproject.toml": '[project]\nname = "a"\nversion = "1"\ndependencies = ["torch"]'})
    done = imagegen("check", "pyproject.toml", "--image", TORCH_2_5, *A100)
    assert ("torch", "2.5.1", "cu124") not in releases(done)


def test_a_paste_is_taken_as_it_is(imagegen, project):
    project(files={"list.txt": "Package Version\n------- -------\ntorch   2.5.1+cu118"})
    done = imagegen("check", "list.txt", "--image", TORCH_2_5, *A100)
    assert ("torch", "2.5.1", "cu118") in releases(done)


@pytest.mark.parametrize(("numpy", "verdict"), [("numpy", "ok"), ("numpy>=2", "risky")])
def test_a_package_option_keeps_the_images_numpy_too(imagegen, numpy, verdict):
    assert imagegen("check", "--image", TORCH_2_1, "--package", numpy, *A100).json["verdict"] == verdict


def test_a_package_option_that_replaces_ngcs_torch_is_warned_of(imagegen):
    packages = ("--package=torch==2.5.1", "--package=torchvision==0.20.1", "--package=accelerate==1.2.0")
    done = imagegen("check", "--image", NGC, *packages, *A100)
    assert (done.json["verdict"], "Transformer Engine" in done.said) == ("risky", True)


@pytest.mark.parametrize(("release", "is_told"), [("0.27.2", True), ("0.35.2", False)])
def test_a_package_option_is_told_of_a_bound_that_it_needs(imagegen, release, is_told):
    done = imagegen("check", "--package=torch==2.5.1", f"--package=diffusers=={release}", *A100)
    assert (done.json["verdict"], "huggingface-hub<0.26" in done.said) == ("ok", is_told)


def test_a_package_option_joins_the_environment_that_has_the_framework(imagegen, project):
    steps = "FROM python:3.11\nRUN python -m venv /venv && /venv/bin/pip install torch==2.5.1"
    project(files={"Dockerfile": steps})
    done = imagegen("check", "Dockerfile", "--package", "torchmetrics==1.6.0", *A100)
    assert [each for each in releases(done) if each[0] == "torch"] == [("torch", "2.5.1", "cu124")]
