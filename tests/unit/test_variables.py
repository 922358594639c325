"""Variables and links that keep a sound image from the GPU."""

import pytest

DEVEL = "FROM nvidia/cuda:12.4.1-devel-ubuntu22.04\n"
STUBS = "/usr/local/cuda/lib64/stubs"
LINK = f"RUN ln -s {STUBS}/libcuda.so {STUBS}/libcuda.so.1\n"
ON_PATH = "ENV LD_LIBRARY_PATH={}:$LD_LIBRARY_PATH\n"
COMPAT = ON_PATH.format("/usr/local/cuda/compat")
SERVICE = """services:
  app:
    image: nvidia/cuda:12.4.1-base-ubuntu22.04
    gpus: all
    environment:
      - CUDA_VISIBLE_DEVICES={}
"""


@pytest.fixture
def faults(imagegen, project):
    def check(text, name="Dockerfile", driver="580.95.05"):
        project(files={name: text})
        findings = imagegen("check", name, "--gpu", "A100", "--driver", driver, "--json").json["findings"]
        return [each for each in findings if each["severity"] != "info"]

    return check


@pytest.mark.parametrize(
    ("steps", "severity", "words", "line"),
    [
        ("ENV CUDA_VISIBLE_DEVICES=all", "warning", "hides every GPU", 2),
        ("ENV CUDA_VISIBLE_DEVICES=-1", "warning", "hides every GPU", 2),
        ('ENV CUDA_VISIBLE_DEVICES=""', "warning", "hides every GPU", 2),
        ("ENV NVIDIA_DRIVER_CAPABILITIES=video,utility", "warning", "not given the driver's libcuda", 2),
        (COMPAT, "error", "error 803", 2),
        (ON_PATH.format("/usr/local/cuda-12.4/compat/"), "error", "error 803", 2),
        (ON_PATH.format(STUBS) + LINK, "warning", "error 34", 3),
        (
            f"RUN cd {STUBS} && ln -s libcuda.so libcuda.so.1\n{ON_PATH.format(STUBS)}",
            "warning",
            "error 34",
            2,
        ),
    ],
)
def test_it_is_found_at_its_line(faults, steps, severity, words, line):
    (fault,) = faults(DEVEL + steps)
    assert (fault["severity"], words in fault["message"], fault["line"]) == (severity, True, line)


@pytest.mark.parametrize(
    "steps",
    [
        "ENV CUDA_VISIBLE_DEVICES=0,1",
        "ENV CUDA_VISIBLE_DEVICES=GPU-8932f937",
        "ENV NVIDIA_DRIVER_CAPABILITIES=all",
        "ENV NVIDIA_DRIVER_CAPABILITIES=${NVIDIA_DRIVER_CAPABILITIES},graphics",
        "ENV NVIDIA_DRIVER_CAPABILITIES=${NVIDIA_DRIVER_CAPABILITIES:+$NVIDIA_DRIVER_CAPABILITIES,}graphics",
        ON_PATH.format(STUBS),
        LINK,
        f"{ON_PATH.format(STUBS)}{LINK}RUN rm {STUBS}/libcuda.so.1",
        f"{COMPAT}RUN rm -rf /usr/local/cuda/compat",
        ON_PATH.format("/usr/lib/x86_64-linux-gnu:/usr/local/cuda/compat"),
        ON_PATH.format("/usr/local/cuda-11.8/compat"),
    ],
)
def test_what_is_harmless(faults, steps):
    assert faults(DEVEL + steps) == []


@pytest.mark.parametrize("driver", ["535.183.01", "550.127.05"])
def test_a_compat_library_that_is_not_the_older(faults, driver):
    assert faults(DEVEL + COMPAT, driver=driver) == []


def test_a_wheel_with_gpu_code_needs_the_gpu_without_a_toolkit(faults):
    (fault,) = faults("FROM python:3.12\nENV CUDA_VISIBLE_DEVICES=all\nRUN pip install torch==2.6.0")
    assert "hides every GPU" in fault["message"]


def test_an_image_with_no_gpu_code_may_hide_the_gpu(faults):
    assert faults("FROM python:3.12\nENV CUDA_VISIBLE_DEVICES=-1") == []


@pytest.mark.parametrize(
    ("value", "count"), [('"0"', 1), ("all", 1), ("0", 0), ("${CUDA_VISIBLE_DEVICES}", 0)]
)
def test_a_compose_service(faults, value, count):
    assert len(faults(SERVICE.format(value), "compose.yaml")) == count


def test_the_first_fix_is_the_variable_and_no_other_image(imagegen, project):
    project(files={"Dockerfile": DEVEL + COMPAT})
    done = imagegen("check", "Dockerfile", "--gpu", "A100", "--driver", "580.95.05")
    assert "First: Take /usr/local/cuda/compat off" in " ".join(done.out.split())


@pytest.mark.parametrize(
    ("torch", "value", "remedy"),
    [
        ("2.5.1", "expandable_segments:True", None),
        ("2.5.1", "max_split_size_mb:512, expandable_segments: False,", None),
        ("2.5.1", "roundup_power2_divisions:[256:1,>:8]", None),
        ("2.5.1", "expandable_segments:true", "capital"),
        ("2.5.1", "max_split_size_mb=512", "NAME:VALUE"),
        ("2.5.1", "max_split_size_mb:512 expandable_segments:True", "commas"),
        ("2.1.0", "expandable_segments:True", None),
        ("2.0.1", "expandable_segments:True", "torch 2.1"),
        ("2.0.1", "max_split_size_mb:512", None),
    ],
)
def test_the_settings_of_torchs_allocator(faults, torch, value, remedy):
    found = faults(f"FROM python:3.11\nENV PYTORCH_CUDA_ALLOC_CONF='{value}'\nRUN pip install torch=={torch}")
    assert [(each["line"], remedy in each["remedy"]) for each in found] == ([(2, True)] if remedy else [])
