"""PyTorch limits the toolkit and the targets of its extensions, and not those of other programs."""

import pytest

START = (
    "FROM nvidia/cuda:12.8.1-devel-ubuntu22.04\nCOPY . .\nRUN apt-get install -y python3-pip python3-dev\n"
)
FILES = {"setup.py": "setup(name='own', ext_modules=[CUDAExtension('own', ['own.cu'])])", "own.cu": ""}
EXTENSION = "RUN TORCH_CUDA_ARCH_LIST='8.0;12.0' pip install --no-build-isolation ."
CMAKE = "RUN cmake -S /opt/server -DCMAKE_CUDA_ARCHITECTURES='80;120'"


@pytest.mark.parametrize("torch", ["2.0.1", "2.5.1"])
@pytest.mark.parametrize(
    ("step", "fails"),
    [
        (CMAKE, False),
        ("RUN nvcc -gencode arch=compute_80,code=sm_80 -gencode arch=compute_120,code=sm_120 own.cu", False),
        (
            "RUN CMAKE_ARGS='-DGGML_CUDA=on -DCMAKE_CUDA_ARCHITECTURES=80;120' pip install llama-cpp-python",
            False,
        ),
        (EXTENSION, True),
        (f"{EXTENSION}\n{CMAKE}", True),
    ],
)
def test_what_is_compiled_beside_torch(imagegen, project, torch, step, fails):
    project(files={"Dockerfile": f"{START}RUN pip install torch=={torch}\n{step}", **FILES})
    done = imagegen("check", "Dockerfile", "--gpu", "A100", "--driver", "570", "--json")
    errors = {each["code"] for each in done.json["findings"] if each["severity"] == "error"}
    assert errors <= {"framework-toolkit-mismatch", "framework-unknown-arch"}
    assert bool(errors) == fails
