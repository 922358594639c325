"""Which files of a project are judged, and how compose files are merged."""

from pathlib import Path

import pytest

from imagegen.catalog.catalog import load_catalog
from imagegen.model.errors import BadInput
from imagegen.read.subjects import ReadOptions, read_folder, read_subject

TORCH = "FROM python:3.12-slim\nARG V=2.6.0\nRUN pip install torch==$V\n"
ON_CPU = TORCH.strip() + " --index-url https://download.pytorch.org/whl/cpu\n"
ON_CUDA = "FROM nvidia/cuda:12.4.1-base-ubuntu22.04\n"
CONDA = "dependencies:\n  - pip: [torch]\n"
CHART = "dependencies:\n  - name: redis\n"
WEB_PAGE = "FROM nginx:1.27\n"
WITH_EXTRA = '[project]\nname = "a"\noptional-dependencies.gpu = ["torch==2.7.1"]\n'
POD = """
apiVersion: v1
kind: Pod
metadata: {name: a}
spec:
  containers:
    - {name: b, image: "nvidia/cuda:12.4.1-base-ubuntu22.04", resources: {limits: {nvidia.com/gpu: 1}}}
"""
COMPOSE = "services:\n  db: {image: 'redis:7'}\n  app:\n    build: {context: app, args: [V=2.5.1, W=1]}\n"
ON_GPU = "services:\n  app:\n    gpus: all\n"


def read(path):
    return read_subject(Path(path), ReadOptions(), load_catalog())


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"Dockerfile": TORCH, "requirements.txt": "torch"}, ["Dockerfile"]),
        (dict.fromkeys(["Dockerfile", "Dockerfile.gpu", "Dockerfile.rocm"], TORCH), ["Dockerfile.gpu"]),
        ({"Dockerfile": WEB_PAGE, "Dockerfile.cloud": ON_CUDA}, ["Dockerfile.cloud"]),
        ({"worker/Containerfile": TORCH}, ["worker/Containerfile"]),
        (
            {"Dockerfile": WEB_PAGE, "compose.llm.yml": ON_GPU + "    image: ollama/ollama"},
            ["compose.llm.yml:app"],
        ),
        (dict.fromkeys(["Dockerfile_cuda", "Dockerfile_nocuda"], TORCH), ["Dockerfile_cuda"]),
        ({"Dockerfile": ON_CPU, "requirements.txt": "torch==2.6.0+cu124"}, ["requirements.txt"]),
        ({"Dockerfile": ON_CPU, "requirements.txt": "torch==2.6.0"}, ["Dockerfile"]),
        ({"Dockerfile": ON_CUDA, "Dockerfile.gpu": TORCH}, ["Dockerfile"]),
        (dict.fromkeys(["Dockerfile", "test.gpu.Dockerfile"], TORCH), ["test.gpu.Dockerfile"]),
        (dict.fromkeys(["gpu.Dockerfile", "test.gpu.Dockerfile"], TORCH), ["gpu.Dockerfile"]),
        (dict.fromkeys(["Dockerfile", "test.Dockerfile"], TORCH), ["Dockerfile"]),
        ({"setup.py": "setup()", "gpu_stack.yaml": CONDA, "Chart.yaml": CHART}, ["gpu_stack.yaml"]),
        ({"setup.py": "setup()", "envs/train.yml": CONDA}, ["envs/train.yml"]),
        ({".devcontainer/Dockerfile": ON_CUDA, "requirements.txt": "torch"}, ["requirements.txt"]),
        ({".devcontainer/Dockerfile": ON_CUDA}, [".devcontainer/Dockerfile"]),
        ({"requirements.txt": "torch", "requirements-dev.txt": "jax"}, ["requirements.txt"]),
        ({"requirements.txt": "torch", "requirements_gpu.txt": "torch==2.7.1"}, ["requirements_gpu.txt"]),
        ({"requirements.txt": "torch", "requirements-cuda.txt": "flask"}, ["requirements.txt"]),
        ({"environment.yml": CONDA, "environment-gpu.yml": CONDA}, ["environment-gpu.yml"]),
        (
            {"setup.py": "setup()", "src/a/images/Dockerfile.nvidia": TORCH},
            ["src/a/images/Dockerfile.nvidia"],
        ),
        ({"Dockerfile": WEB_PAGE, "requirements.txt": "torch"}, ["requirements.txt"]),
        ({"Dockerfile": WEB_PAGE, "requirements.txt": "flask"}, ["Dockerfile"]),
        ({"requirements.txt": "numpy", "pyproject.toml": WITH_EXTRA}, ["pyproject.toml"]),
        ({"requirements.txt": "never-heard-of", "pyproject.toml": WITH_EXTRA}, ["pyproject.toml"]),
        ({"requirements.txt": "never-heard-of", "setup.py": "setup()"}, ["requirements.txt"]),
        ({"docker/serve/Dockerfile.x": TORCH, "docker/cpu/Dockerfile": TORCH}, ["docker/serve/Dockerfile.x"]),
        ({"Dockerfile": TORCH, "docker/cuda/Dockerfile": TORCH}, ["docker/cuda/Dockerfile"]),
        ({"site/Dockerfile": WEB_PAGE, "twin/Dockerfile": TORCH}, ["twin/Dockerfile"]),
        ({"deploy/prod/pod.yaml": POD, "deploy/notes.yaml": "a: 1"}, ["deploy/prod/pod.yaml:a/b"]),
        ({"pod.yaml": POD.replace("nvidia.com/gpu", "cpu")}, ["pod.yaml:a/b"]),
        (
            {"compose.yaml": COMPOSE, "compose.gpu.yaml": ON_GPU, "app/Dockerfile": TORCH},
            ["compose.gpu.yaml:app"],
        ),
    ],
)
def test_the_subjects_of_a_folder(project, files, expected):
    project(files=files)
    assert [stack.name for stack in read_folder(Path(), read)] == expected


def test_a_gpu_dockerfile_that_was_passed_over_is_named(project):
    project(files={"Dockerfile": ON_CUDA, "Dockerfile.gpu": TORCH})
    (stack,) = read_folder(Path(), read)
    assert [(gap.what, gap.matters) for gap in stack.gaps] == [("Dockerfile.gpu was not judged.", False)]


def test_a_folder_with_nothing_to_read_is_refused(project):
    project(files={"notes/a.txt": "torch"})
    with pytest.raises(BadInput, match="Name the file"):
        read_folder(Path("notes"), read)


@pytest.mark.parametrize(
    ("files", "version"),
    [
        ({"compose.gpu.yaml": ON_GPU}, "2.5.1"),
        ({"compose.gpu.yaml": ON_GPU + "    build: {args: {V: 2.7.1}}\n"}, "2.7.1"),
        ({"compose.gpu.yaml": ON_GPU + "    build: {args: {W: 2}}\n"}, "2.5.1"),
        ({"compose.gpu.yaml": ON_GPU + "    build: app\n"}, "2.6.0"),
        (
            {"compose.yaml": COMPOSE, "compose.override.yaml": ON_GPU + "    build: {args: [V=2.7.1]}"},
            "2.7.1",
        ),
        ({"other/all.yaml": "include: [../compose.yaml]\nservices:\n  web: {image: 'nginx:1'}"}, "2.5.1"),
    ],
)
def test_compose_files_are_merged(project, files, version):
    project(files={"compose.yaml": COMPOSE, "app/Dockerfile": TORCH} | files)
    (stack,) = read(next(iter(files)))
    assert stack.package("torch").version == version


@pytest.mark.parametrize(
    ("source", "origins"),
    [
        ({"src/fit.py": "import os\nimport cupy as cp\n"}, ["src/fit.py:2"]),
        ({"src/add.cu": "// kernels"}, ["src/add.cu"]),
        ({"src/fit.py": "import torchlight\n# import torch\n"}, []),
        ({".venv/a.py": "import torch\n"}, []),
    ],
)
def test_gpu_code_that_no_file_installs_is_a_gap(project, source, origins):
    project(files={"requirements.txt": "numpy"} | source)
    (stack,) = read_folder(Path(), read)
    assert [str(gap.origin) for gap in stack.gaps if gap.matters] == origins


@pytest.mark.parametrize(("imported", "is_gap"), [("torch", True), ("cupy", False)])
def test_a_list_that_leaves_the_framework_out_is_a_gap(project, imported, is_gap):
    project(files={"requirements.txt": "cupy-cuda12x==13.3.0", "fit.py": f"import {imported}"})
    (stack,) = read_folder(Path(), read)
    assert any(gap.matters for gap in stack.gaps) == is_gap


SPEECH = {
    "compose.speech.yml": "services:\n  speech: {build: speech}\n",
    "compose.speech.gpu.yml": "services:\n  speech: {gpus: all}\n",
    "speech/Dockerfile": TORCH,
}


def test_a_compose_file_amends_the_one_without_gpu_in_its_name(project):
    project(files=SPEECH)
    (stack,) = read("compose.speech.gpu.yml")
    assert stack.package("torch").version == "2.6.0"


@pytest.mark.parametrize(("service", "count"), [("speech", 2), ("app", 1)])
def test_compose_files_for_other_services_are_judged_too(project, service, count):
    second = {name: text.replace("  speech:", f"  {service}:") for name, text in SPEECH.items()}
    project(files={"compose.yaml": COMPOSE, "compose.gpu.yaml": ON_GPU, "app/Dockerfile": TORCH} | second)
    names = [stack.name for stack in read_folder(Path(), read)]
    assert names == ["compose.gpu.yaml:app", "compose.speech.gpu.yml:speech"][:count]


@pytest.mark.parametrize(
    ("name", "is_named"),
    [("Dockerfile.j2", True), ("speech/Dockerfile", True), ("examples/a/Dockerfile", False)],
)
def test_a_dockerfile_on_cuda_that_was_passed_over_is_named(project, name, is_named):
    project(files={"requirements.txt": "torch==2.6.0", name: ON_CUDA})
    (stack,) = read_folder(Path(), read)
    assert (f"{name} was not judged." in [gap.what for gap in stack.gaps]) == is_named


@pytest.mark.parametrize(
    ("name", "text", "is_named"),
    [
        ("requirements.llm.txt", "vllm", True),
        ("services/speech/requirements.txt", "torch>=2", True),
        ("services/speech/requirements.txt", "torch==2.6.0+cpu", False),
        ("requirements.web.txt", "torchinfo\n# torch", False),
    ],
)
def test_another_services_list_that_was_passed_over_is_named(project, name, text, is_named):
    project(files={"requirements.gpu.txt": "torch==2.6.0", name: text})
    (stack,) = read_folder(Path(), read)
    assert (f"{name} was not judged." in [gap.what for gap in stack.gaps]) == is_named
