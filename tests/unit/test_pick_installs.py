"""`check` finds no fault in a Dockerfile that does what `pick` prints."""

import pytest

A100 = ("--gpu", "A100", "--driver", "550", "--json")
T4 = ("--gpu", "T4", "--driver", "470", "--json")


@pytest.mark.parametrize(
    ("host", "packages"),
    [
        (A100, "numpy torch==1.13.1"),
        (A100, "numpy torch==2.5.1 pytorch-lightning==1.9.0"),
        (A100, "numpy numba torch"),
        (T4, "torch torchaudio pyannote.audio numpy"),
    ],
)
def test_the_commands_of_pick_pass(imagegen, project, host, packages):
    picked = imagegen("pick", *host, *(f"--package={each}" for each in packages.split())).json
    project(files={"Dockerfile": f"FROM {picked['image']}\nRUN {' && '.join(picked['install'])}"})
    checked = imagegen("check", "Dockerfile", *host).json
    assert [each["message"] for each in checked["findings"] if each["severity"] != "info"] == []


def test_a_pinned_numpy_stands(imagegen):
    picked = imagegen("pick", *A100, "--package=numpy==2.2.6", "--package=torch==2.1.0").json
    assert (picked["verdict"], "numpy==2.2.6" in picked["install"][-1]) == ("risky", True)


def test_no_release_is_picked_whose_dependency_has_lost_its_wheels(imagegen):
    assert imagegen("pick", *T4, "--package=faster-whisper").json["image"] is None


def test_two_packages_agree_on_one_that_is_not_measured(imagegen):
    """Each has its own range of tokenizers."""
    packages = ("--package=faster-whisper==0.10.1", "--package=transformers", "--package=torch")
    assert "transformers==4.39.3" in imagegen("pick", *A100, *packages).json["install"][-1]
