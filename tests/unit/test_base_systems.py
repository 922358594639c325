"""What the base and the build context mean for the steps."""

import pytest

BIONIC = "FROM pytorch/pytorch:1.13.1-cuda11.6-cudnn8-runtime\n"


def check(imagegen, project, text, **files):
    project(files={"Dockerfile": text, **files})
    return imagegen("check", "Dockerfile", "--gpu", "A100", "--driver", "550", "--json").json


def release_of_torch(document):
    return next(each["version"] for each in document["packages"] if each["name"] == "torch")


@pytest.mark.parametrize("folder", ["/tmp", "/opt", "/usr/src", "/home/worker"])
@pytest.mark.parametrize("copy", ["COPY list {}", "COPY list /a\nRUN mv /a /list && cp /list {}"])
def test_a_file_is_copied_into_a_folder_that_the_base_has(imagegen, project, folder, copy):
    text = f"FROM python:3.11\n{copy.format(folder)}\nRUN pip install -r {folder}/list"
    assert release_of_torch(check(imagegen, project, text, list="torch==2.5.1")) == "2.5.1"


def test_on_an_old_glibc_pip_goes_back_to_a_torch_that_fits(imagegen, project):
    document = check(imagegen, project, f"{BIONIC}RUN pip install -U torch torchvision torchaudio")
    assert release_of_torch(document) == "2.6.0"
    assert not any(each["severity"] == "error" for each in document["findings"])


def test_a_pin_does_not_go_back(imagegen, project):
    document = check(imagegen, project, f"{BIONIC}RUN pip install torch==2.7.1")
    assert document["verdict"] == "fails"
    assert any("needs glibc 2.28" in each["message"] for each in document["findings"])


@pytest.mark.parametrize("test", ['-n "$NVIDIA_VISIBLE_DEVICES"', "$NVARCH = x86_64", "-d /usr/local/cuda"])
def test_a_script_can_tell_that_it_is_on_nvidias_image(imagegen, project, test):
    text = f"FROM nvidia/cuda:12.4.1-base-ubuntu22.04\nRUN if [ {test} ]; then pip install torch==2.5.1; fi"
    assert release_of_torch(check(imagegen, project, text)) == "2.5.1"


def test_a_venv_has_settings_of_its_own(imagegen, project):
    text = "FROM python:3.11\nRUN python -m venv /v\nCOPY pins /\nCOPY conf /v/pip.conf\n"
    text += "RUN /v/bin/pip install torch"
    document = check(imagegen, project, text, pins="torch==2.5.1", conf="[global]\nconstraint = /pins\n")
    assert release_of_torch(document) == "2.5.1"


def test_after_copying_everything_the_script_that_is_run_tells_the_context(imagegen, project):
    text = "FROM python:3.11\nCOPY . .\nRUN ./images/install.sh"
    project(files={"images/Dockerfile": text, "images/install.sh": "pip install torch==2.5.1"})
    document = imagegen("check", "images/Dockerfile", "--gpu", "A100", "--driver", "550", "--json").json
    assert release_of_torch(document) == "2.5.1"
