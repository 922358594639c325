"""What the user is told to change beside the packages that a recommendation names."""

import pytest

RTX_5090 = ("--gpu", "RTX 5090", "--driver", "580")


def first_fix(done):
    return " ".join(done.out.partition("First:")[2].split())


@pytest.mark.parametrize(
    ("lines", "to_drop"),
    [
        ("triton==2.2.0", "triton,"),
        ("nvidia-nccl-cu12==2.19.3\ntriton==2.2.0", "triton, nvidia-nccl-cu12,"),
        ("typing_extensions==4.9.0\ntqdm==4.66.1", "typing-extensions,"),
        ("typing_extensions>=4.9.0\ntqdm==4.66.1", None),
    ],
)
def test_it_names_the_pins_that_the_new_torch_does_not_take(imagegen, project, lines, to_drop):
    project(files={"requirements.txt": f"torch==2.2.0\n{lines}"})
    fix = first_fix(imagegen("check", "requirements.txt", *RTX_5090))
    assert fix.startswith("This works")
    assert f"Take out the bounds on {to_drop}" in fix if to_drop else "Take out" not in fix


def test_a_long_list_of_changes_names_torch(imagegen, project):
    pins = "trl==0.8.6 numpy==1.26.4 transformers==4.40.2 peft==0.11.1 accelerate==0.30.1 timm==0.9.16"
    project(files={"requirements.txt": "\n".join([*pins.split(), "bitsandbytes==0.43.1", "torch==2.2.2"])})
    assert " torch==" in first_fix(imagegen("check", "requirements.txt", *RTX_5090))


@pytest.mark.parametrize(("line", "is_told"), [("mmcv==2.1.0", True), ("timm", False)])
def test_it_tells_of_a_warning_that_stays(imagegen, project, line, is_told):
    project(files={"requirements.txt": f"torch==2.2.0\n{line}"})
    fix = first_fix(imagegen("check", "requirements.txt", *RTX_5090))
    assert (fix.startswith("This works"), "still gets a warning about mmcv" in fix) == (True, is_told)


def test_it_names_the_bound_on_numpy_that_its_packages_need(imagegen, project):
    project(files={"requirements.txt": "torch\ntensorflow[and-cuda]==2.22.1"})
    fix = first_fix(imagegen("check", "requirements.txt", "--gpu", "A100", "--driver", "550"))
    assert "numpy<2.6" in fix
