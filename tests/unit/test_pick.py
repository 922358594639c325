import json
import shlex

import pytest


def picked(imagegen, options):
    return imagegen("pick", *shlex.split(options), "--json")


@pytest.mark.parametrize(
    ("options", "image", "wheel"),
    [
        ("--gpu A10 --driver 550.54.15", "nvidia/cuda:12.4.1-devel-ubuntu22.04", None),
        ("--gpu A10 --driver 566.03", "nvidia/cuda:12.6.3-devel-ubuntu24.04", None),
        ("--gpu P100 --gpu H100 --driver 580", "nvidia/cuda:12.9.2-devel-ubuntu24.04", None),
        ("--gpu K80 --driver 470", "nvidia/cuda:11.4.3-devel-ubuntu20.04", None),
        (
            "--gpu A10 --driver 535 --flavor runtime --cudnn",
            "nvidia/cuda:12.2.2-cudnn8-runtime-ubuntu22.04",
            None,
        ),
        ("--gpu A10 --driver 570 --os rockylinux", "nvidia/cuda:12.8.1-devel-rockylinux9", None),
        ("--gpu A10 --driver 570 --cuda 11.8", "nvidia/cuda:11.8.0-devel-ubuntu22.04", None),
        ("--gpu Thor --driver 580", "nvidia/cuda:13.0.2-devel-ubuntu24.04", None),
        ("--gpu GH200 --driver 580", "nvidia/cuda:13.0.2-devel-ubuntu24.04", None),
        ("--gpu A10 --driver 535 --framework torch", "nvidia/cuda:12.2.2-devel-ubuntu22.04", "2.14.1+cu126"),
        ("--gpu A10 --driver 580 --framework torch", "nvidia/cuda:13.0.3-devel-ubuntu24.04", "2.16.0+cu132"),
        ("--gpu P4 --driver 580 --framework torch", "nvidia/cuda:12.9.2-devel-ubuntu24.04", "2.14.1+cu126"),
        ("--gpu B200 --driver 575 --framework torch", "nvidia/cuda:12.9.2-devel-ubuntu24.04", "2.11.0+cu128"),
        (
            "--gpu A10 --driver 580 --framework torch==1.12.1",
            "nvidia/cuda:11.8.0-devel-ubuntu22.04",
            "1.12.1+cu116",
        ),
        (
            "--gpu A10 --driver 580 --framework torch==1.10.2",
            "nvidia/cuda:11.8.0-devel-ubuntu20.04",
            "1.10.2+cu113",
        ),
        ("--gpu V100 --driver 580 --framework jax", "nvidia/cuda:12.9.2-devel-ubuntu24.04", "0.12.1+cuda12"),
        ("--gpu A10 --driver 580 --framework cupy", "nvidia/cuda:13.0.3-devel-ubuntu24.04", "14.2.0+cuda13x"),
        ("--gpu M60 --driver 580 --framework tf", "nvidia/cuda:12.9.2-devel-ubuntu24.04", "2.16.2+cu123"),
        ("--gpu A10 --driver 550 --allow forward", "nvidia/cuda:13.1.1-devel-ubuntu24.04", None),
        ("--gpu A10 --driver 550 --allow minor", "nvidia/cuda:12.9.1-devel-ubuntu24.04", None),
        (
            "--gpu 3090 --driver 550 --allow forward --allow minor",
            "nvidia/cuda:12.4.1-devel-ubuntu22.04",
            None,
        ),
        ("--gpu A10 --driver 570 --family ngc", "nvcr.io/nvidia/pytorch:25.03-py3", None),
        ("--gpu V100 --driver 570 --family ngc", "nvcr.io/nvidia/pytorch:24.12-py3", None),
        ("--gpu 5090 --driver 570 --family pytorch", "pytorch/pytorch:2.11.0-cuda12.8-cudnn9-devel", None),
    ],
)
def test_choice(imagegen, options, image, wheel):
    done = picked(imagegen, options)
    assert (done.code, done.json["image"]) == (0, image)
    assert wheel is None or "{version}+{variant}".format(**done.json["framework"]) == wheel


def test_standard_output_is_the_image_alone(imagegen):
    done = imagegen("pick", "--gpu", "T4", "--driver", "470", "--framework", "pytorch", "--explain")
    assert done.out == "nvidia/cuda:11.4.3-devel-ubuntu20.04\n"
    assert "python3.9 -m venv" in done.err
    assert "pip install torch==2.7.1 --index-url https://download.pytorch.org/whl/cu118" in done.err
    assert "Not nvidia/cuda:11.5.2" in done.err


def test_every_newer_image_has_a_reason(imagegen):
    rejected = picked(imagegen, "--gpu V100 --driver 550 --framework torch").json["rejected"]
    codes = {each["image"].split(":")[1][:4]: each["findings"][0]["code"] for each in reversed(rejected)}
    assert (codes["12.6"], codes["13.2"]) == ("not-native", "container-requirement")
    assert any(each["framework"] == "pytorch==2.16.0+cu132" for each in rejected)
    assert all(each["findings"] for each in rejected)


@pytest.mark.parametrize(
    ("options", "obstacle", "nearest"),
    [
        ("--gpu K80 --gpu A100 --driver 535", "Tesla K80 (sm_37) is in the way", "nvidia/cuda:12.2.2"),
        ("--gpu 5090 --driver 580 --framework torch==2.4.1", "The pin pytorch==2.4.1", "pytorch==2.16.0"),
        ("--gpu 1080 --driver 580 --framework torch==2.8.0+cu128", "The pin", "pytorch==2.8.0+cu126"),
        ("--gpu 1080 --driver 590", "Driver 590 is in the way", "With driver 580"),
        ("--gpu A10 --driver 535 --os ubuntu24.04", "--os", "nvidia/cuda:12.2.2"),
        ("--gpu M60 --driver 535 --needs memory-pools", "--needs", "nvidia/cuda:12.2.2"),
        ("--gpu Orin", "This is a Jetson", "l4t-jetpack"),
    ],
)
def test_nothing_fits(imagegen, options, obstacle, nearest):
    done = imagegen("pick", *shlex.split(options))
    assert (done.code, done.out) == (1, "")
    assert obstacle in done.said
    assert nearest in done.said
    assert picked(imagegen, options).json["image"] is None


@pytest.mark.parametrize(("options", "said"), [("--gpu T4", "--driver"), ("--driver 535", "--gpu")])
def test_half_a_host_is_not_enough(imagegen, options, said):
    done = imagegen("pick", *options.split())
    assert done.code == 2
    assert said in done.said


def test_a_host_newer_than_the_catalog_gets_the_newest_image(imagegen, catalog):
    done = picked(imagegen, "--gpu 140 --driver 700.10")
    assert (done.json["cuda"], done.json["verdict"]) == (catalog.newest_toolkit.name, "risky")
    assert "catalog-behind" in done.out


def test_several_hosts_share_an_image_or_go_to_plan(imagegen, project):
    hosts = {"old": ("470", "K80"), "mid": ("535", "A100"), "new": ("580", "H100")}
    project(
        files={name: json.dumps({"driver": driver, "gpus": [gpu]}) for name, (driver, gpu) in hosts.items()}
    )
    assert picked(imagegen, "--host mid --host new").json["cuda"] == "12.2"
    done = imagegen("pick", "--host", "old", "--host", "new")
    assert done.code == 1
    assert "imagegen plan" in done.said


def test_among_a_matrix(imagegen, project):
    project("""
        repository: acme/app
        matrix:
          framework: [cuda, pytorch]
          toolkit: [12.6, 13.0]
          sm: [75+PTX, 86]
    """)
    ask = "--matrix matrix.yaml --framework cuda --gpu"
    assert picked(imagegen, f"{ask} 4090 --driver 580").json["image"] == "acme/app:cuda13.0-sm86"
    assert picked(imagegen, f"{ask} H100 --driver 570").json["image"] == "acme/app:cuda12.6-sm75ptx"
    assert (
        picked(imagegen, "--matrix matrix.yaml --framework torch --gpu L4 --driver 570").json["cell"]
        == "pytorch-cuda12.6-sm86"
    )
    assert picked(imagegen, f"{ask} V100 --driver 570").code == 1


def test_render_makes_minor_compatibility_real(imagegen, project):
    host = ["--gpu", "3090", "--driver", "535"]
    dockerfile = imagegen("pick", *host, "--allow", "minor", "--render").out
    assert "FROM docker.io/nvidia/cuda:12.9.2-devel" in dockerfile
    assert "COPY" not in dockerfile
    project(files={"Dockerfile": dockerfile})
    assert imagegen("check", *host, "--dockerfile", "Dockerfile", "--json").json["verdict"] == "ok"


@pytest.mark.parametrize(
    "packages", [("peft", "torchaudio", "monai", "torch<2.5"), ("torch==2.1.2", "pyannote-audio")]
)
def test_open_packages_are_taken_back_to_an_older_torch(imagegen, packages):
    assert (
        imagegen("pick", "--gpu", "A100", "--driver", "580", *(f"--package={each}" for each in packages)).code
        == 0
    )
