"""The verdict on a project folder with Dockerfiles."""

import pytest

A100 = ("--gpu", "A100", "--driver", "570")
GPU_PART = "FROM python:3.11\nRUN pip install torch==2.5.1"
CPU_IMAGE = "FROM python:3.11\nRUN pip install torch --index-url https://download.pytorch.org/whl/cpu"
CUDA = "FROM nvidia/cuda:12.4.1-base-ubuntu22.04"
BY_STAGE = """
    ARG KIND=cpu
    FROM python:3.12 AS base-cpu
    RUN pip install jax
    FROM python:3.12 AS base-cuda
    RUN pip install torch==2.7.1
    FROM base-${KIND}
"""
BY_TEST = """
    FROM python:3.12
    ARG KIND="cpu"
    RUN if [ "$KIND" = "gpu" ]; then pip install torch==2.7.1; else pip install jax; fi
"""


def test_a_host_needs_one_of_the_dockerfiles_that_differ_by_cuda(imagegen, project):
    on = "FROM nvidia/cuda:{}-base-ubuntu22.04\n"
    project(files={"Dockerfile.cuda12": on.format("12.4.1"), "Dockerfile.cuda13": on.format("13.0.2")})
    done = imagegen("check", ".", "--gpu", "RTX 4090", "--driver", "550", "--json")
    assert (done.json["verdict"], "Dockerfile.cuda12: A host needs only one" in done.said) == ("ok", True)
    done = imagegen("check", ".", "--gpu", "RTX 4090", "--driver", "525", "--json")
    assert (done.json["verdict"], "None of Dockerfile.cuda* runs" in done.said) == ("fails", True)


@pytest.mark.parametrize(
    ("name", "text", "verdict"),
    [("worker/run.py", "import torch", "unknown"), ("kernel.cu", "", "ok"), ("run.py", "import json", "ok")],
)
def test_an_image_that_leaves_the_framework_to_run_time(imagegen, project, name, text, verdict):
    project(files={"Dockerfile": "FROM nvidia/cuda:12.4.1-devel-ubuntu22.04\nCOPY . /app", name: text})
    assert imagegen("check", ".", *A100, "--json").json["verdict"] == verdict


def test_a_build_from_the_folder_above_the_repository(imagegen, project):
    steps = (
        "FROM python:3.12-slim\nCOPY sketch/requirements.txt /tmp/\nRUN pip install -r /tmp/requirements.txt"
    )
    project(
        files={"Sketch/Dockerfile": steps, "Sketch/requirements.txt": "torch==2.7.1", "Sketch/.git/HEAD": ""}
    )
    done = imagegen("check", "Sketch", *A100, "--json")
    assert (done.json["verdict"], done.json["cuda_versions"]["wheel"]) == ("ok", "12.6")


@pytest.mark.parametrize(("ptx", "verdict"), [("", "fails"), ("7.5", "ok")])
def test_opencvs_lists_of_targets(imagegen, project, ptx, verdict):
    step = f'RUN cmake -D WITH_CUDA=ON -D CUDA_ARCH_BIN="6.1 7.5" -D CUDA_ARCH_PTX="{ptx}" ..'
    project(files={"Dockerfile": f"FROM nvidia/cuda:12.4.1-devel-ubuntu22.04\n{step}"})
    assert imagegen("check", ".", *A100, "--json").json["verdict"] == verdict


@pytest.mark.parametrize(
    ("steps", "is_said"),
    [
        ("RUN apt-get update && apt-get install -y git", True),
        ("RUN rm /etc/apt/sources.list.d/cuda.list\nRUN apt-get update", False),
        ("RUN apt-get update || true", False),
        ("FROM base AS second\nFROM second\nRUN apt-get update", True),
        ("RUN rm /etc/apt/sources.list.d/cuda.list\nFROM base\nRUN apt-get update", False),
    ],
)
def test_an_image_with_nvidias_old_apt_key(imagegen, project, steps, is_said):
    project(files={"Dockerfile": f"FROM tensorflow/tensorflow:2.4.0-gpu AS base\n{steps}"})
    assert ("NO_PUBKEY" in imagegen("check", ".", *A100, "--json").said) == is_said


@pytest.mark.parametrize(
    ("base", "first", "verdict"),
    [
        ("python:3.9-slim-buster", "", "risky"),
        ("python:3.9-slim-bullseye", "", "risky"),
        ("python:3.9-slim-buster", "COPY sources.list /etc/apt/", "ok"),
        ("python:3.9-slim-bookworm", "", "ok"),
    ],
)
def test_apt_on_a_retired_debian(imagegen, project, base, first, verdict):
    steps = f"FROM {base}\n{first}\nRUN apt-get update && pip install torch==2.7.1"
    project(files={"Dockerfile": steps, "sources.list": ""})
    assert imagegen("check", ".", *A100, "--json").json["verdict"] == verdict


@pytest.mark.parametrize(
    ("python", "words", "verdict"),
    [
        ("3.11", "openai-whisper==20240930", "risky"),
        ("3.11", "openai-whisper==20250625", "ok"),
        ("3.11", "--no-build-isolation openai-whisper==20240930", "ok"),
        ("3.8", "openai-whisper==20240930", "ok"),
    ],
)
def test_a_release_that_needs_an_old_setuptools(imagegen, project, python, words, verdict):
    project(files={"Dockerfile": f"FROM python:{python}\nRUN pip install torch==2.4.1 {words}"})
    assert imagegen("check", ".", *A100, "--json").json["verdict"] == verdict


@pytest.mark.parametrize(("second", "verdict"), [("a.cu", "ok"), ("b.cu", "fails")])
def test_a_program_that_is_built_once_for_each_gpu(imagegen, project, second, verdict):
    steps = f"RUN nvcc -arch=sm_80 a.cu -o a80\nRUN nvcc -arch=sm_90 {second} -o a90"
    project(files={"Dockerfile": f"FROM nvidia/cuda:12.4.1-devel-ubuntu22.04\n{steps}"})
    assert imagegen("check", ".", *A100, "--json").json["verdict"] == verdict


def test_numpy_has_wheels_for_alpine(imagegen, project):
    project(files={"Dockerfile": "FROM python:3.12-alpine\nRUN pip install numpy==2.1.3"})
    assert imagegen("check", ".", *A100, "--json").json["verdict"] == "ok"


@pytest.mark.parametrize(
    ("line", "verdict"),
    [
        ("pywin32==306", "fails"),
        ("pywin32==306; sys_platform == 'win32'", "ok"),
    ],
)
def test_a_package_that_linux_cannot_install(imagegen, project, line, verdict):
    steps = "FROM python:3.12\nCOPY . .\nRUN pip install -r requirements.txt"
    project(files={"Dockerfile": steps, "requirements.txt": f"torch==2.7.1\n{line}"})
    assert imagegen("check", ".", *A100, "--json").json["verdict"] == verdict
    assert imagegen("check", "requirements.txt", *A100, "--json").json["verdict"] == "ok"


def test_an_image_for_the_cpu_gives_way_to_the_list_for_a_gpu(imagegen, project):
    steps = "FROM python:3.12\nRUN pip install torch --index-url https://download.pytorch.org/whl/cpu"
    project(files={"Dockerfile": steps, "requirements-gpu.txt": "torch==2.7.1"})
    done = imagegen("check", ".", *A100, "--json")
    assert (done.json["verdict"], "was judged in its place" in done.said) == ("ok", True)


def test_a_torch_that_is_pinned_on_its_own_image_stays_in_use(imagegen, project):
    steps = (
        "FROM pytorch/pytorch:2.5.1-cuda12.4-cudnn9-runtime\n"
        "RUN python -m venv /other && /other/bin/pip install torch==2.8.0\nRUN pip install torch==2.5.1"
    )
    project(files={"Dockerfile": steps})
    assert imagegen("check", ".", "--gpu", "5090", "--driver", "580", "--json").json["verdict"] == "fails"


def test_an_export_leaves_out_what_is_for_windows(imagegen, project):
    steps = "FROM python:3.12\nCOPY . .\nRUN poetry export -o list.txt && pip install -r list.txt"
    entry = '[[package]]\nname = "{}"\nversion = "{}"\n'
    manifest = '[tool.poetry]\nname = "a"\n[tool.poetry.dependencies]\ntorch = "*"'
    lock = entry.format("torch", "2.7.1") + entry.format("pywin32", "306")
    project(files={"Dockerfile": steps, "pyproject.toml": manifest, "poetry.lock": lock})
    assert "pywin32" not in imagegen("check", ".", *A100).said


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("cuda-Dockerfile", "FROM python:3.12\nRUN pip install torch==2.7.1"),
        ("requirements-torch.txt", "torch==2.7.1\ntorchvision==0.22.1"),
    ],
)
def test_the_file_that_chooses_torch_comes_before_the_open_list(imagegen, project, name, text):
    project(files={name: text, "requirements.txt": "timm"})
    assert imagegen("check", ".", *A100, "--json").json["cuda_versions"]["wheel"] == "12.6"


def test_a_remedy_leaves_the_old_bases_compiler_behind(imagegen, project):
    project(files={"Dockerfile": "FROM nvidia/cuda:10.1-cudnn7-devel-ubuntu18.04"})
    first = imagegen("check", ".", *A100).said.partition("First:")[2]
    assert "This works" in first
    assert "gcc" not in first


def test_a_copy_of_an_ignored_file_fails(imagegen, project):
    steps = "FROM nvidia/cuda:12.4.1-base-ubuntu22.04\nCOPY a.txt b.* /app/"
    project(files={"Dockerfile": steps, ".dockerignore": "*.txt", "a.txt": "", "b.txt": ""})
    done = imagegen("check", ".", *A100, "--json")
    assert (done.json["verdict"], "`a.txt`" in done.said, "b.txt" in done.said) == ("fails", True, False)


def test_a_system_from_an_archive_is_not_called_fine(imagegen, project):
    project(files={"Dockerfile": "FROM scratch\nADD root.tar.gz /"})
    assert imagegen("check", ".", *A100, "--json").json["verdict"] == "unknown"


@pytest.mark.parametrize(("name", "verdict"), [("tool-linux-cuda.tar.gz", "unknown"), ("tool.tar.gz", "ok")])
def test_a_downloaded_program_for_cuda(imagegen, project, name, verdict):
    url = f"https://example.org/{name}"
    for step in (f"RUN apt-get update && apt-get install -y curl && curl -LO {url}", f"ADD {url} /"):
        project(files={"Dockerfile": f"FROM nvidia/cuda:12.4.1-base-ubuntu22.04\n{step}"})
        assert imagegen("check", ".", *A100, "--json").json["verdict"] == verdict


def test_what_pytorchs_older_images_hold(imagegen, project):
    steps = "FROM pytorch/pytorch:2.0.1-cuda11.7-cudnn8-runtime\nRUN pip install torch==2.2.2"
    project(files={"Dockerfile": steps})
    done = imagegen("check", ".", *A100, "--json")
    assert ("torchaudio 2.0.2" in done.said, "package-collision" in done.codes) == (True, False)


@pytest.mark.parametrize("release", ["1.12.0", "1.15.2", "2.1.0"])
def test_tensorflows_old_images_hold_its_libraries(imagegen, project, release):
    steps = f"FROM tensorflow/tensorflow:{release}-gpu-py3\nRUN pip install -U tensorflow-gpu=={release}"
    project(files={"Dockerfile": steps})
    assert "missing-library" not in imagegen("check", ".", "--gpu", "V100", "--driver", "470", "--json").codes


def test_packages_that_reach_the_last_stage_through_another_folder(imagegen, project):
    steps = """
        FROM python:3.11 AS build
        RUN pip install torch==2.5.1 && cp -r /usr/local/lib/python3.11/site-packages /staged-packages
        FROM python:3.11
        COPY --from=build /staged-packages/ /usr/local/lib/python3.11/site-packages/
    """
    project(files={"Dockerfile": steps})
    assert "torch 2.5.1" in imagegen("check", ".", *A100).out


@pytest.mark.parametrize("files", [{"requirements.txt": "tensorflow"}, {"Dockerfile.serve": CPU_IMAGE}])
def test_a_parts_dockerfile_for_a_gpu_comes_first(imagegen, project, files):
    project(files=files | {"train/Dockerfile.gpu": GPU_PART})
    done = imagegen("check", ".", *A100)
    assert (done.code, "Found in train/Dockerfile.gpu" in done.out) == (0, True)


def test_an_examples_dockerfile_for_a_gpu_does_not(imagegen, project):
    project(files={"requirements.txt": "torch==2.7.1", "examples/Dockerfile.gpu": GPU_PART})
    assert "Found in requirements.txt" in imagegen("check", ".", *A100).out


@pytest.mark.parametrize(("flavor", "verdict"), [("runtime", "unknown"), ("devel", "fails")])
def test_an_old_toolkit_with_no_compiler_may_run_its_programs(imagegen, project, flavor, verdict):
    project(files={"Dockerfile": f"FROM nvidia/cuda:12.3.1-{flavor}-ubuntu22.04\nCOPY app /bin/", "app": "x"})
    done = imagegen("check", ".", "--gpu", "RTX 5090", "--driver", "580", "--json")
    assert (done.json["verdict"], done.codes) == (verdict, {"toolkit-too-old-for-gpu"})


@pytest.mark.parametrize(("wanted", "is_refused"), [("tensorflow", True), ("'tensorflow[and-cuda]'", False)])
def test_tensorflow_gets_the_cudnn_of_a_torch_from_its_own_index(imagegen, project, wanted, is_refused):
    steps = f"""
        FROM python:3.11
        RUN pip install torch==2.5.1 --index-url https://download.pytorch.org/whl/cu121
        RUN pip install {wanted}==2.19.0
    """
    project(files={"Dockerfile": steps})
    assert ("refuses the older" in imagegen("check", ".", *A100).said) == is_refused


def test_a_dockerfile_alone_in_its_folder_copies_the_repository(imagegen, project):
    steps = "FROM python:3.12-slim\nCOPY . .\nRUN pip install -r api/requirements.txt"
    project(files={"docker/gpu/Dockerfile": steps, "api/requirements.txt": "torch==2.7.1"})
    assert imagegen("check", ".", *A100, "--json").json["verdict"] == "ok"


def test_a_folder_with_no_cuda_code_says_so(imagegen, project):
    project(files={"Dockerfile": "FROM denoland/deno:2.1.0"})
    done = imagegen("check", ".", *A100, "--json")
    assert (done.json["verdict"], "No CUDA code was found" in done.said) == ("ok", True)


def test_a_jetsons_dockerfile_gives_way_on_a_pc(imagegen, project):
    jetson = "FROM nvcr.io/nvidia/l4t-pytorch:r35.2.1-pth2.0-py3"
    project(files={"Dockerfile": jetson})
    assert imagegen("check", ".", *A100, "--json").json["verdict"] == "fails"
    project(files={"docker/Dockerfile.gpu": "FROM nvidia/cuda:12.4.1-runtime-ubuntu22.04"})
    assert imagegen("check", ".", *A100, "--json").json["verdict"] == "ok"


def test_a_dockerfile_that_cannot_be_read_does_not_hide_the_others(imagegen, project):
    project(files={"Dockerfile.gpu": GPU_PART, "Dockerfile.gpu-ci": "ARG TAG\nFROM own/base:${TAG}-ci"})
    done = imagegen("check", ".", *A100)
    assert ("Found in Dockerfile.gpu" in done.out, "--build-arg" in done.out) == (True, True)
    assert "Verdict: unknown" in done.out


@pytest.mark.parametrize("wanted", ["jax", "torch==2.7.1+cpu"])
def test_a_list_for_the_cpu_gives_way_to_one_beside_the_dockerfile(imagegen, project, wanted):
    project(files={"requirements.txt": wanted, "docker/requirements-gpu.txt": "torch==2.7.1"})
    assert "Found in docker/requirements-gpu.txt" in imagegen("check", ".", *A100).out


def test_a_variable_in_a_copied_name_still_shows_the_context(imagegen, project):
    steps = "FROM python:3.12\nARG LIST=a.txt\nCOPY docker/${LIST} /r.txt\nRUN pip install -r /r.txt"
    project(files={"docker/Dockerfile": steps, "docker/a.txt": "torch==2.7.1"})
    assert imagegen("check", "docker/Dockerfile", *A100, "--json").json["verdict"] == "ok"


@pytest.mark.parametrize(("dockerfile", "value"), [(BY_STAGE, "cuda"), (BY_TEST, "gpu")])
def test_a_dockerfile_with_a_switch_is_judged_for_the_gpu(imagegen, project, dockerfile, value):
    project(files={"Dockerfile": dockerfile})
    done = imagegen("check", ".", *A100, "--json")
    assert (done.json["verdict"], f"--build-arg KIND={value}" in done.said) == ("ok", True)
    assert "cpu-only-build" in imagegen("check", "Dockerfile", *A100, "--json").codes
    assert "cpu-only-build" in imagegen("check", ".", "--build-arg", "KIND=cpu", *A100, "--json").codes


def test_whisper_on_a_plain_base_gives_way_to_the_dockerfile_for_a_gpu(imagegen, project):
    install = "RUN pip install faster-whisper==1.2.1"
    for_gpu = f"FROM nvidia/cuda:12.4.1-cudnn-runtime-ubuntu22.04\nRUN apt-get install python3-pip\n{install}"
    project(files={"Dockerfile": f"FROM python:3.11-slim\n{install}", "server/Dockerfile.gpu": for_gpu})
    done = imagegen("check", ".", *A100)
    assert (done.code, "Found in server/Dockerfile.gpu" in done.said) == (0, True)


def test_a_base_that_does_not_exist_is_not_passed_over(imagegen, project):
    base = "FROM pytorch/pytorch:2.2.0-cuda12.1-runtime-ubuntu22.04"
    project(files={"Dockerfile": base, "requirements.txt": "torch==2.7.1"})
    assert "[image-not-found]" in imagegen("check", ".", *A100).said


def test_cupy_finds_its_headers_in_the_wheels_of_pytorchs_image(imagegen, project):
    base = "FROM pytorch/pytorch:2.9.1-cuda12.6-cudnn9-runtime"
    project(files={"Dockerfile": f"{base}\nRUN pip install cupy-cuda12x==14.1.1"})
    assert imagegen("check", ".", *A100, "--json").json["verdict"] == "ok"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Dockerfile.worker", "FROM runpod/pytorch:1.0.3-cu1281-torch291-ubuntu2404"),
        ("Dockerfile.worker", "ARG BASE_IMAGE=nvidia/cuda:12.4.1-base-ubuntu22.04\nFROM $BASE_IMAGE"),
        ("Dockerfile.runpod", "FROM python:3.12\nRUN pip install torch==2.7.1"),
    ],
)
def test_a_second_dockerfile_for_the_gpu_comes_before_the_lists(imagegen, project, name, text):
    project(files={"Dockerfile": "FROM python:3.12", name: text, "requirements.txt": "torch==2.6.0"})
    assert f"Found in {name}" in imagegen("check", ".", *A100).out


def test_a_dockerfile_for_the_cpu_gives_way_to_one_on_cuda(imagegen, project):
    for_cpu = "FROM python:3.12\nRUN pip install torch -i https://download.pytorch.org/whl/cpu"
    project(
        files={"Dockerfile": for_cpu, "Dockerfile.torch": "FROM pytorch/pytorch:2.5.1-cuda12.4-cudnn9-devel"}
    )
    done = imagegen("check", ".", *A100)
    assert (done.code, "Found in Dockerfile.torch" in done.out) == (0, True)


@pytest.mark.parametrize(
    ("start", "gpu", "verdict"),
    [("bash", "A100", "ok"), ("bash", "RTX 5090", "fails"), ("./serve", "A100", "unknown")],
)
def test_an_image_to_work_in_leaves_the_framework_to_the_list(imagegen, project, start, gpu, verdict):
    steps = f"FROM nvidia/cuda:12.8.1-runtime-ubuntu24.04\nCMD {start}"
    project(files={"Dockerfile": steps, "requirements.txt": "torch==2.5.1", "model.py": "import torch"})
    assert imagegen("check", ".", "--gpu", gpu, "--driver", "580", "--json").json["verdict"] == verdict


def test_an_image_to_work_in_need_not_compile_for_the_gpu(imagegen, project):
    dockerfile = 'FROM nvidia/cuda:12.1.0-devel-ubuntu22.04\nCMD ["bash"]'
    project(files={"Dockerfile": dockerfile, "requirements.txt": "torch==2.9.1"})
    assert (
        imagegen("check", ".", "--gpu", "RTX 5090", "--driver", "580", "--json").json["verdict"] == "unknown"
    )


def test_a_broken_lock_is_one_gap_though_a_dockerfile_installs_it_too(imagegen, project):
    dockerfile = "FROM python:3.12\nCOPY . .\nRUN pip install uv && uv sync --frozen"
    files = {"pyproject.toml": '[project]\nname = "a"', "uv.lock": "=", "requirements.txt": "torch==2.7.1"}
    project(files=files | {"Dockerfile": dockerfile})
    done = imagegen("check", ".", *A100)
    assert (done.out.count("[not-read] uv.lock"), "Verdict: unknown" in done.out) == (1, True)


@pytest.mark.parametrize(("folder", "verdict"), [("services/voice", "fails"), ("examples/voice", "ok")])
def test_a_services_image_for_a_gpu_comes_before_the_list(imagegen, project, folder, verdict):
    image = "FROM nvidia/cuda:13.0.2-base-ubuntu24.04"
    project(files={"requirements.txt": "torch==2.7.1", f"{folder}/Dockerfile.gpu": image})
    assert imagegen("check", ".", "--gpu", "RTX 4090", "--driver", "570", "--json").json["verdict"] == verdict


def test_a_build_with_no_gpu_by_default_is_judged_with_one(imagegen, project):
    stages = "FROM python:3.12 AS base-none\nFROM nvidia/cuda:12.4.1-base-ubuntu22.04 AS base-cuda"
    project(files={"Dockerfile": f"ARG GPU=none\n{stages}\nFROM base-$GPU"})
    assert "--build-arg GPU=cuda" in imagegen("check", ".", *A100, "--json").said


def test_copy_runs_no_shell(imagegen, project):
    steps = "COPY a.txt* /app/ 2>/dev/null || true\nRUN pip install -r /app/a.txt"
    project(files={"Dockerfile": f"FROM python:3.12\n{steps}", "a.txt": "torch==2.7.1"})
    done = imagegen("check", ".", *A100, "--json")
    assert (done.json["verdict"], "runs no shell" in done.said, "not-read" in done.codes) == (
        "fails",
        True,
        False,
    )


@pytest.mark.parametrize(
    ("base", "file", "verdict"),
    [
        ("app-base:latest", "Dockerfile.base", "ok"),
        ("me/app:base-cuda", "Dockerfile.cuda.base", "ok"),
        ("app-base:latest", "Dockerfile.base.old", "unknown"),
        ("someone/database", "Dockerfile.base", "unknown"),
    ],
)
def test_a_base_that_the_project_builds_itself(imagegen, project, base, file, verdict):
    first = "FROM python:3.12\nRUN pip install torch==2.7.1"
    project(files={file: first, "Dockerfile.app": f"FROM {base}\nRUN pip install rich"})
    assert imagegen("check", "Dockerfile.app", *A100, "--json").json["verdict"] == verdict


def test_such_a_base_is_not_judged_by_itself(imagegen, project):
    first = "FROM python:3.12\nRUN pip install tensorflow==2.19.0"
    app = "FROM app-base\nRUN pip install 'tensorflow[and-cuda]==2.19.0'"
    project(files={"Dockerfile.base": first, "Dockerfile.app": app})
    assert imagegen("check", "Dockerfile.base", *A100).code == 1
    done = imagegen("check", ".", *A100)
    assert (done.code, "taken to be built from Dockerfile.base" in done.said) == (0, True)


@pytest.mark.parametrize(
    ("pin", "is_warned"),
    [
        ("accelerate==0.15.0", False),
        ("accelerate==0.20.3", True),
        ("accelerate==0.21.0", False),
        ("wandb==0.16.3", True),
        ("wandb", False),
    ],
)
def test_only_the_releases_that_import_pkg_resources_are_named(imagegen, project, pin, is_warned):
    dockerfile = f"FROM python:3.12\nRUN pip install torch==2.5.1 {pin}\n"
    project(files={"Dockerfile": dockerfile})
    assert ("imports pkg_resources" in imagegen("check", ".", *A100).said) == is_warned


@pytest.mark.parametrize(
    ("code", "verdict"),
    [
        ("def load():\n    import tensorflow\n", "risky"),
        ("try:\n    import tensorflow\nexcept ImportError:\n    pass\n", "ok"),
        ("import torch\n", "ok"),
    ],
)
def test_a_locked_tensorflow_matters_where_the_code_imports_it(imagegen, project, code, verdict):
    releases = {"torch": "2.6.0", "tensorflow": "2.20.0"}
    entries = [f'[[package]]\nname = "{name}"\nversion = "{version}"\n' for name, version in releases.items()]
    dockerfile = (
        "FROM nvidia/cuda:12.4.1-cudnn-runtime-ubuntu22.04\n"
        "RUN apt-get update && apt-get install -y python3-pip && pip install poetry\n"
        "COPY . .\nRUN poetry install --no-root\n"
    )
    pyproject = '[tool.poetry.dependencies]\ntorch = "*"\ntensorflow = "*"\n'
    files = {"Dockerfile": dockerfile, "pyproject.toml": pyproject, "poetry.lock": "".join(entries)}
    project(files={**files, "model.py": code})
    assert imagegen("check", ".", *A100, "--json").json["verdict"] == verdict


@pytest.mark.parametrize(
    ("packages", "step", "is_warned"),
    [
        ("curl", "curl -fsSL https://ollama.com/install.sh | sh", True),
        ("curl", 'sh -c "$(curl -fsSL https://ollama.com/install.sh)"', True),
        ("curl zstd", "curl -fsSL https://ollama.com/install.sh | sh", False),
        ("curl", "curl -fsSL https://ollama.com/install.sh | OLLAMA_VERSION=0.5.7 sh", False),
    ],
)
def test_ollamas_installer_needs_zstd(imagegen, project, packages, step, is_warned):
    dockerfile = (
        f"FROM python:3.12-slim\nRUN apt-get update && apt-get install -y {packages}\n"
        f"RUN {step}\nRUN pip install torch==2.5.1\n"
    )
    project(files={"Dockerfile": dockerfile})
    assert ("without zstd" in imagegen("check", ".", *A100).said) == is_warned


def test_an_image_for_browser_tests_is_not_judged(imagegen, project):
    files = {
        "e2e/Dockerfile": "FROM mcr.microsoft.com/playwright:v1.52.0-noble\n",
        "server/Dockerfile": "FROM python:3.12\nRUN pip install torch==2.5.1\n",
    }
    project(files=files)
    assert imagegen("check", ".", *A100, "--json").json["verdict"] == "ok"


@pytest.mark.parametrize(("gpu", "value"), [("V100", "cuda"), ("RTX 5090", "cuda128")])
def test_a_host_needs_one_of_a_switchs_values(imagegen, project, gpu, value):
    install = "pip install torch==2.11.0 --index-url https://download.pytorch.org/whl"
    branches = (
        f'if [ "$FOR" = cuda ]; then {install}/cu126; elif [ "$FOR" = cuda128 ]; then {install}/cu128; fi'
    )
    project(files={"Dockerfile": f"FROM python:3.12\nARG FOR=cpu\nRUN {branches}"})
    done = imagegen("check", ".", "--gpu", gpu, "--driver", "580", "--json")
    assert (done.json["verdict"], f"--build-arg FOR={value}." in done.said) == ("ok", True)


def test_a_dockerfile_for_ascend_is_passed_over(imagegen, project):
    project(files={"Dockerfile.ascend": "FROM ascendai/cann:8.0", "requirements.txt": "torch==2.7.1"})
    assert imagegen("check", ".", *A100, "--json").json["verdict"] == "ok"


@pytest.mark.parametrize(
    ("gpu", "driver", "name"), [("RTX 4090", "550", ".cuda124:"), ("RTX 5090", "580", ":")]
)
def test_a_plain_dockerfile_is_one_more_choice(imagegen, project, gpu, driver, name):
    on = "FROM nvidia/cuda:{}-base-ubuntu22.04\nRUN apt-get install -y python3-pip && pip install torch=={}"
    project(
        files={
            "Dockerfile": on.format("13.0.2", "2.11.0"),
            "Dockerfile.cuda124": on.format("12.4.1", "2.6.0"),
        }
    )
    done = imagegen("check", ".", "--gpu", gpu, "--driver", driver)
    assert (done.code, f"Found in Dockerfile{name}" in done.said) == (0, True)


@pytest.mark.parametrize(
    ("plain", "twin", "text"),
    [
        ("requirements.txt", "requirements-rtx5090.txt", "torch=={}"),
        ("Dockerfile", "Dockerfile.blackwell", "FROM pytorch/pytorch:{}-cuda{}-cudnn9-runtime"),
    ],
)
@pytest.mark.parametrize(("gpu", "driver"), [("V100", "550"), ("RTX 5090", "580")])
def test_a_file_for_a_family_of_gpus_is_one_more_choice(imagegen, project, plain, twin, text, gpu, driver):
    project(files={plain: text.format("2.5.1", "12.4"), twin: text.format("2.8.0", "12.8")})
    done = imagegen("check", ".", "--gpu", gpu, "--driver", driver)
    assert (done.code, f"Found in {plain if gpu == 'V100' else twin}:" in done.said) == (0, True)


def test_a_second_dockerfile_speaks_for_the_list_that_it_installs(imagegen, project):
    handler = "FROM python:3.12\nCOPY handler/requirements.txt .\nRUN pip install -r requirements.txt"
    project(
        files={
            "Dockerfile": "FROM nginx",
            "Dockerfile.handler": handler,
            "handler/requirements.txt": "torch==2.7.1",
        }
    )
    assert "Found in Dockerfile.handler" in imagegen("check", ".", *A100).said


def test_a_services_dockerfile_for_the_cpu_gives_way_to_the_list_beside_it(imagegen, project):
    files = {
        "api/Dockerfile": "FROM python:3.12\nRUN pip install torch -i https://download.pytorch.org/whl/cpu",
        "api/requirements-gpu.txt": "torch==2.7.1",
    }
    project(files=files)
    done = imagegen("check", ".", "--gpu", "A100", "--driver", "570")
    assert (done.code, "Found in api/requirements-gpu.txt" in done.out) == (0, True)


def test_of_several_dockerfiles_one_for_the_cpu_is_passed_over(imagegen, project):
    install = "FROM python:3.12\nRUN pip install torch==2.7.1 -i https://download.pytorch.org/whl/"
    files = {
        "dockerfiles/backend.dockerfile": install + "cpu",
        "dockerfiles/train.dockerfile": install + "cu126",
    }
    project(files=files)
    done = imagegen("check", ".", "--gpu", "A100", "--driver", "570", "--json")
    assert (done.json["verdict"], "backend.dockerfile is for the CPU" in done.said) == ("ok", True)


@pytest.mark.parametrize(("base", "verdict"), [("ankane/pgvector", "ok"), ("someone/trainer", "unknown")])
def test_an_image_for_a_database_does_not_hide_the_projects_list(imagegen, project, base, verdict):
    project(files={"Dockerfile": f"FROM {base}\nRUN apt-get update", "requirements.txt": "torch==2.7.1"})
    assert imagegen("check", ".", *A100, "--json").json["verdict"] == verdict


@pytest.mark.parametrize("name", ["worker/Dockerfile.runpod", "runpod_worker/Dockerfile"])
def test_a_parts_dockerfile_for_a_gpu_cloud_comes_before_the_lists(imagegen, project, name):
    project(files={"requirements.txt": "torch", name: "FROM python:3.11\nRUN pip install torch==2.5.1"})
    done = imagegen("check", ".", *A100, "--json").json
    assert [each["name"] for each in done["subjects"]] == [name]


@pytest.mark.parametrize(
    ("name", "packages", "is_named"),
    [
        ("Dockerfile.worker", "torch --index-url https://download.pytorch.org/whl/cu121", True),
        ("Dockerfile.runpod", "runpod torch", True),
        ("Dockerfile.web", "flask", False),
    ],
)
def test_another_image_for_a_gpu_is_named_whatever_its_base(imagegen, project, name, packages, is_named):
    steps = "FROM python:3.11\nRUN pip install "
    project(files={"Dockerfile": steps + "torch==2.5.1", name: steps + packages})
    assert (f"{name} was not judged" in imagegen("check", ".", *A100).said) == is_named


@pytest.mark.parametrize(
    ("packages", "program", "verdict"),
    [
        ("", "import torch", "risky"),
        ("", "import torchaudio", "fails"),
        ("transformers==5.3.0", "import torch", "risky"),
        ("transformers==5.20.2", "import torch", "fails"),
    ],
)
def test_the_bases_torchaudio_counts_only_where_it_is_imported(imagegen, project, packages, program, verdict):
    base = "FROM runpod/pytorch:2.4.0-py3.11-cuda12.4.1-devel-ubuntu22.04"
    steps = f"RUN pip install torch==2.8.0 torchvision==0.23.0 {packages}"
    project(files={"Dockerfile": f"{base}\n{steps}", "train.py": program})
    assert imagegen("check", ".", "--gpu", "5090", "--driver", "580", "--json").json["verdict"] == verdict
