"""The verdict on a whole project folder."""

import pytest

A100 = ("--gpu", "A100", "--driver", "570")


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


def test_a_package_that_pip_compiles_for_a_newer_python(imagegen, project):
    project(files={"requirements.txt": "torch==2.5.1\ntorchaudio==2.5.1\nfairseq==0.12.2"})
    verdicts = [imagegen("check", ".", *A100, "--python", each, "--json").json for each in ("3.10", "3.11")]
    assert [each["verdict"] for each in verdicts] == ["risky", "fails"]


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


@pytest.mark.parametrize(
    ("lines", "verdict"),
    [
        ("sklearn", "fails"),
        ("sklearn==0.0", "ok"),
        ("json", "fails"),
        ("argparse", "ok"),
        ("numba==0.59.1\nnumpy==2.0.2\nrich", "fails"),
        ("numba==0.59.1\nnumpy==2.0.2", "risky"),
        ("numba==0.59.1\nnumpy==1.26.4", "ok"),
    ],
)
def test_a_list_that_pip_refuses(imagegen, project, lines, verdict):
    project(files={"requirements.txt": f"torch==2.7.1\n{lines}"})
    assert imagegen("check", ".", *A100, "--json").json["verdict"] == verdict


def test_an_image_for_the_cpu_gives_way_to_the_list_for_a_gpu(imagegen, project):
    steps = "FROM python:3.12\nRUN pip install torch --index-url https://download.pytorch.org/whl/cpu"
    project(files={"Dockerfile": steps, "requirements-gpu.txt": "torch==2.7.1"})
    done = imagegen("check", ".", *A100, "--json")
    assert (done.json["verdict"], "was judged in its place" in done.said) == ("ok", True)


def test_a_step_that_fails_is_the_first_thing_to_mend(imagegen, project):
    project(files={"requirements.txt": "torch==2.7.1\ncv2"})
    assert "First: Ask for opencv-python in place of cv2." in imagegen("check", ".", *A100).said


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


def test_a_conda_export_from_windows_fails(imagegen, project):
    project(files={"environment.yml": "dependencies:\n- vc=14.2\n- pip: [torch==2.5.1]"})
    done = imagegen("check", ".", *A100, "--json")
    assert (done.json["verdict"], "only for Windows" in done.said) == ("fails", True)


def test_a_compose_file_that_swaps_in_a_gpus_image(imagegen, project):
    main = "services:\n  web: {build: .}\n  model: {image: 'python:3.12'}  # no nvidia"
    for_gpu = "services:\n  model: {image: 'nvidia/cuda:12.4.1-base-ubuntu22.04', gpus: all}"
    project(files={"compose.yaml": main, "compose.cuda.yaml": for_gpu, "Dockerfile": "FROM nginx"})
    assert "compose.cuda.yaml" in imagegen("check", ".", *A100).out


def test_a_system_from_an_archive_is_not_called_fine(imagegen, project):
    project(files={"Dockerfile": "FROM scratch\nADD root.tar.gz /"})
    assert imagegen("check", ".", *A100, "--json").json["verdict"] == "unknown"


@pytest.mark.parametrize(("beside", "codes"), [("flask", set()), ("onnxruntime-gpu", {"package-collision"})])
def test_a_package_that_brings_onnxruntime_for_the_cpu(imagegen, project, beside, codes):
    project(files={"requirements.txt": f"chromadb\n{beside}"})
    found = imagegen("check", ".", *A100, "--json").codes
    assert found & {"cpu-only-build", "package-collision"} == codes


@pytest.mark.parametrize(("name", "verdict"), [("tool-linux-cuda.tar.gz", "unknown"), ("tool.tar.gz", "ok")])
def test_a_downloaded_program_for_cuda(imagegen, project, name, verdict):
    url = f"https://example.org/{name}"
    for step in (f"RUN apt-get update && apt-get install -y curl && curl -LO {url}", f"ADD {url} /"):
        project(files={"Dockerfile": f"FROM nvidia/cuda:12.4.1-base-ubuntu22.04\n{step}"})
        assert imagegen("check", ".", *A100, "--json").json["verdict"] == verdict


def test_a_cmake_project_for_cuda_is_not_hidden_by_its_tools_list(imagegen, project):
    project(files={"requirements.txt": "ruff", "CMakeLists.txt": "find_package(CUDAToolkit)"})
    assert imagegen("check", ".", *A100, "--json").json["verdict"] == "unknown"


@pytest.mark.parametrize(("numpy", "verdict"), [("1.24.3", "ok"), ("2.1", "risky")])
def test_condas_numpy_counts(imagegen, project, numpy, verdict):
    listed = f"dependencies: [python=3.11, pytorch::pytorch=2.2.1, pytorch-cuda=12.1, numpy={numpy}]"
    project(files={"environment.yml": listed})
    done = imagegen("check", ".", *A100, "--json")
    assert (done.json["verdict"], "holds it back" in done.said) == (verdict, False)


def test_what_pytorchs_older_images_hold(imagegen, project):
    steps = "FROM pytorch/pytorch:2.0.1-cuda11.7-cudnn8-runtime\nRUN pip install torch==2.2.2"
    project(files={"Dockerfile": steps})
    done = imagegen("check", ".", *A100, "--json")
    assert ("torchaudio 2.0.2" in done.said, "package-collision" in done.codes) == (True, False)


def test_a_bound_on_torch_takes_an_open_torchvision_back(imagegen, project):
    project(files={"requirements.txt": "torchvision\nlightning\nopenai-whisper\ntorch<2.7"})
    done = imagegen("check", ".", *A100)
    assert (done.code, "torchvision 0.21.0" in done.out) == (0, True)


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


GPU_PART = "FROM python:3.11\nRUN pip install torch==2.5.1"
CPU_IMAGE = "FROM python:3.11\nRUN pip install torch --index-url https://download.pytorch.org/whl/cpu"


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


CUDA = "FROM nvidia/cuda:12.4.1-base-ubuntu22.04"


@pytest.mark.parametrize(
    ("files", "judged"),
    [
        ({"Dockerfile.cuda": CUDA, "Dockerfile.cuda-aarch64": CUDA}, "Dockerfile.cuda"),
        ({"Dockerfile.gpu": "FROM rocm/pytorch", "requirements.txt": "torch==2.7.1"}, "requirements.txt"),
        ({"requirements-gpu.txt": "jax", "tools/requirements.txt": "torch"}, "requirements-gpu.txt"),
        ({"scripts/docker/cuda.Dockerfile": CUDA}, "scripts/docker/cuda.Dockerfile"),
        (
            {
                "Dockerfile": "FROM python:3.7\nRUN pip install tensorflow==1.13.1",
                "environment_gpu.yml": "dependencies: [tensorflow-gpu=2.10.0]",
            },
            "environment_gpu.yml",
        ),
    ],
)
def test_the_file_for_this_kind_of_host(imagegen, project, files, judged):
    project(files=files)
    assert [each["name"] for each in imagegen("check", ".", *A100, "--json").json["subjects"]] == [judged]


def test_torch_matters_though_another_package_brings_it(imagegen, project):
    project(files={"requirements.txt": "torchvision==0.4.2"})
    assert imagegen("check", ".", *A100, "--json").json["verdict"] == "risky"


def test_a_dockerfile_alone_in_its_folder_copies_the_repository(imagegen, project):
    steps = "FROM python:3.12-slim\nCOPY . .\nRUN pip install -r api/requirements.txt"
    project(files={"docker/gpu/Dockerfile": steps, "api/requirements.txt": "torch==2.7.1"})
    assert imagegen("check", ".", *A100, "--json").json["verdict"] == "ok"


@pytest.mark.parametrize(
    ("contexts", "verdict"),
    [
        ("{lists: ./shared}", "ok"),
        ("[lists=shared]", "ok"),
        ("{lists: 'docker-image://own/lists'}", "unknown"),
    ],
)
def test_a_services_additional_contexts(imagegen, project, contexts, verdict):
    build = f"{{context: app, additional_contexts: {contexts}}}"
    files = {
        "compose.yaml": f"services:\n  app:\n    gpus: all\n    build: {build}",
        "app/Dockerfile": "FROM python:3.12\nCOPY --from=lists . /lists\nRUN pip install -r /lists/gpu.txt",
        "shared/gpu.txt": "torch==2.7.1",
    }
    project(files=files)
    assert imagegen("check", ".", *A100, "--json").json["verdict"] == verdict


def test_a_merge_conflict_is_named(imagegen, project):
    project(files={"compose.yaml": "<<<<<<< HEAD\nservices: {}\n=======\nservices: {}\n>>>>>>> main\n"})
    assert (
        "compose.yaml:1: this is the mark of a merge conflict"
        in imagegen("check", "compose.yaml", *A100).said
    )


def test_a_service_for_the_cpu_beside_one_with_cuda(imagegen, project):
    install = "FROM python:3.12\nRUN pip install torch==2.7.1 -i https://download.pytorch.org/whl/"
    files = {"one/Dockerfile": install + "cpu", "two/Dockerfile": install + "cu126"}
    project(files=files | {"compose.yaml": "services: {one: {build: one}, two: {build: two}}"})
    done = imagegen("check", "compose.yaml", *A100, "--json")
    assert (done.json["verdict"], [each["name"] for each in done.json["subjects"]]) == (
        "ok",
        ["compose.yaml:two"],
    )


@pytest.mark.parametrize(
    ("line", "verdict"),
    [("rich", "risky"), ("--extra-index-url https://download.pytorch.org/whl/cu126", "ok")],
)
def test_conda_gives_pip_no_index_but_the_files(imagegen, project, line, verdict):
    project(files={"environment.yml": f"dependencies:\n- pip:\n  - {line}\n  - torch==2.7.1+cu126"})
    assert imagegen("check", ".", *A100, "--json").json["verdict"] == verdict


@pytest.mark.parametrize(("release", "verdict"), [("1.2.0", "fails"), ("1.4.0", "risky")])
def test_the_cublas_of_cuda_10_0_fails_on_ampere(imagegen, project, release, verdict):
    project(files={"requirements.txt": f"torch=={release}"})
    assert imagegen("check", ".", *A100, "--json").json["verdict"] == verdict


@pytest.mark.parametrize(
    ("torch", "transformers", "verdict"),
    [
        ("2.3.1", "", "fails"),
        ("2.3.1", "==5.1.0", "fails"),
        ("2.3.1", "==5.0.0", "ok"),
        ("2.4.1", "==5.1.0", "ok"),
        ("2.6.0", "", "ok"),
    ],
)
def test_transformers_switches_an_old_torch_off(imagegen, project, torch, transformers, verdict):
    project(files={"requirements.txt": f"torch=={torch}\ntransformers{transformers}"})
    assert imagegen("check", ".", *A100, "--json").json["verdict"] == verdict


def test_pick_goes_back_to_a_transformers_that_takes_its_torch(imagegen):
    done = imagegen("pick", "--package", "torch==2.0.1", "--package", "peft", *A100, "--json")
    assert {each["name"]: each["version"] for each in done.json["packages"]}["transformers"] == "4.51.3"


def test_a_list_that_adds_to_another_lists_torch_is_not_judged_alone(imagegen, project):
    project(files={"requirements/gpu.txt": "torch==2.5.1", "requirements/gpu-models.txt": "timm"})
    done = imagegen("check", ".", *A100, "--json")
    assert (done.json["verdict"], "gpu-models.txt adds to the torch of" in done.said) == ("ok", True)


@pytest.mark.parametrize(
    ("head", "verdict"), [("", "unknown"), ("# This file was autogenerated by uv", "fails")]
)
def test_a_compiled_list_is_no_freeze(imagegen, project, head, verdict):
    project(files={"requirements.txt": f"{head}\nonnxruntime-gpu==1.20.1"})
    assert imagegen("check", ".", *A100, "--json").json["verdict"] == verdict


def test_compose_finds_a_dockerfile_in_lower_case_and_passes_over_an_exporter(imagegen, project):
    services = "services:\n  app: {build: ., gpus: all}\n  watch: {image: nvidia/dcgm-exporter:4, gpus: all}"
    project(files={"compose.yaml": services, "dockerfile": "FROM python:3.12\nRUN pip install torch==2.6.0"})
    assert imagegen("check", ".", *A100, "--json").json["verdict"] == "ok"


def test_a_folder_with_no_cuda_code_says_so(imagegen, project):
    project(files={"Dockerfile": "FROM denoland/deno:2.1.0"})
    done = imagegen("check", ".", *A100, "--json")
    assert (done.json["verdict"], "No CUDA code was found" in done.said) == ("ok", True)


def test_an_open_tensorflow_goes_back_to_a_release_for_the_pinned_numpy(imagegen, project):
    project(files={"requirements.txt": "numpy==1.19.3\ntensorflow"})
    packages = imagegen("check", ".", *A100, "--json").json["packages"]
    assert {each["name"]: each["version"] for each in packages}["tensorflow"].startswith("2.7.")


def test_a_jetsons_dockerfile_gives_way_on_a_pc(imagegen, project):
    jetson = "FROM nvcr.io/nvidia/l4t-pytorch:r35.2.1-pth2.0-py3"
    project(files={"Dockerfile": jetson})
    assert imagegen("check", ".", *A100, "--json").json["verdict"] == "fails"
    project(files={"docker/Dockerfile.gpu": "FROM nvidia/cuda:12.4.1-runtime-ubuntu22.04"})
    assert imagegen("check", ".", *A100, "--json").json["verdict"] == "ok"


@pytest.mark.parametrize(
    ("handler", "verdict"),
    [
        ("except ImportError:\n    torch = None", "ok"),
        ("except ImportError:\n    raise SystemExit(1)", "unknown"),
        ("except ImportError:\n    subprocess.run(INSTALL)", "unknown"),
        ("finally:\n    pass", "unknown"),
    ],
)
def test_a_framework_that_the_code_can_do_without(imagegen, project, handler, verdict):
    project(files={"requirements.txt": "flask", "run.py": f"try:\n    import torch\n{handler}"})
    done = imagegen("check", ".", *A100, "--json")
    assert (done.json["verdict"], "no file that was judged installs it" in done.said) == (verdict, True)


def test_a_service_with_no_dockerfile_gives_way(imagegen, project):
    service = "services:\n  app:\n    build: .\n    gpus: all"
    project(files={"compose.yaml": service, "Dockerfile.gpu": GPU_PART})
    assert "Found in Dockerfile.gpu" in imagegen("check", ".", *A100).out


def test_a_dockerfile_that_cannot_be_read_does_not_hide_the_others(imagegen, project):
    project(files={"Dockerfile.gpu": GPU_PART, "Dockerfile.gpu-ci": "ARG TAG\nFROM own/base:${TAG}-ci"})
    done = imagegen("check", ".", *A100)
    assert ("Found in Dockerfile.gpu" in done.out, "--build-arg" in done.out) == (True, True)
    assert "Verdict: unknown" in done.out


@pytest.mark.parametrize("wanted", ["jax", "torch==2.7.1+cpu"])
def test_a_list_for_the_cpu_gives_way_to_one_beside_the_dockerfile(imagegen, project, wanted):
    project(files={"requirements.txt": wanted, "docker/requirements-gpu.txt": "torch==2.7.1"})
    assert "Found in docker/requirements-gpu.txt" in imagegen("check", ".", *A100).out


def test_a_compose_file_under_docker_chooses_the_stage(imagegen, project):
    stages = "FROM python:3.12 AS gpu\nRUN pip install torch==2.7.1\nFROM python:3.12\nRUN pip install jax"
    service = "services:\n  app:\n    build: {context: ., target: gpu}\n    gpus: all"
    project(files={"docker/Dockerfile": stages, "docker/compose.gpu.yaml": service})
    assert imagegen("check", ".", *A100, "--json").json["verdict"] == "ok"


def test_a_variable_in_a_copied_name_still_shows_the_context(imagegen, project):
    steps = "FROM python:3.12\nARG LIST=a.txt\nCOPY docker/${LIST} /r.txt\nRUN pip install -r /r.txt"
    project(files={"docker/Dockerfile": steps, "docker/a.txt": "torch==2.7.1"})
    assert imagegen("check", "docker/Dockerfile", *A100, "--json").json["verdict"] == "ok"


@pytest.mark.parametrize("main", ["requirements.txt", "requirements.torch.txt"])
def test_a_list_for_a_gpu_with_no_framework_is_judged_beside_the_main_one(imagegen, project, main):
    project(files={"requirements.gpu.txt": "cupy-cuda12x", main: "torch==2.7.1", "run.py": "import torch"})
    done = imagegen("check", ".", *A100, "--json").json
    assert [each["name"] for each in done["subjects"]] == [main, "requirements.gpu.txt"]
    assert done["verdict"] == "ok"


@pytest.mark.parametrize(("between", "verdict"), [(" ", "risky"), ("\n", "ok")])
def test_pip_ignores_an_index_on_the_line_of_a_requirement(imagegen, project, between, verdict):
    index = "--extra-index-url https://download.pytorch.org/whl/cu124"
    project(files={"requirements.txt": f"torch==2.5.1+cu124{between}{index}"})
    assert imagegen("check", ".", *A100, "--json").json["verdict"] == verdict


@pytest.mark.parametrize(("command", "verdict"), [("nvidia-smi -L", "ok"), ("make", "fails")])
def test_a_service_that_only_looks_at_the_gpu(imagegen, project, command, verdict):
    services = f"""
        services:
          app: {{image: "pytorch/pytorch:2.7.1-cuda12.8-cudnn9-runtime", gpus: all}}
          look: {{image: "nvidia/cuda:12.4.1-devel-ubuntu22.04", gpus: all, command: {command}}}
    """
    project(files={"compose.yaml": services})
    assert imagegen("check", ".", "--gpu", "5090", "--driver", "580", "--json").json["verdict"] == verdict


@pytest.mark.parametrize(("gpu", "verdict"), [("5090", "fails"), ("A100", "ok")])
def test_paddles_ptx_does_not_serve_blackwell(imagegen, project, gpu, verdict):
    project(files={"requirements.txt": "paddlepaddle-gpu==2.6.2"})
    assert imagegen("check", ".", "--gpu", gpu, "--driver", "580", "--json").json["verdict"] == verdict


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


@pytest.mark.parametrize(("dockerfile", "value"), [(BY_STAGE, "cuda"), (BY_TEST, "gpu")])
def test_a_dockerfile_with_a_switch_is_judged_for_the_gpu(imagegen, project, dockerfile, value):
    project(files={"Dockerfile": dockerfile})
    done = imagegen("check", ".", *A100, "--json")
    assert (done.json["verdict"], f"--build-arg KIND={value}" in done.said) == ("ok", True)
    assert "cpu-only-build" in imagegen("check", "Dockerfile", *A100, "--json").codes
    assert "cpu-only-build" in imagegen("check", ".", "--build-arg", "KIND=cpu", *A100, "--json").codes


def test_an_import_inside_a_string_is_none(imagegen, project):
    project(files={"requirements.txt": "flask", "run.py": 'CELL = """\nimport torch\n"""'})
    assert imagegen("check", ".", *A100, "--json").json["verdict"] == "ok"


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


def test_a_list_for_conda_may_name_what_pypi_lacks(imagegen, project):
    project(files={"requirements.txt": "numba==0.60.0\nopencv==4.2.0\ncudatoolkit"})
    assert "cannot install" not in imagegen("check", ".", *A100).said


def test_extras_for_other_cudas_are_named_beside_the_plain_install(imagegen, project):
    manifest = """
        [project]
        name = "app"
        dependencies = ["torch==2.7.1"]
        [project.optional-dependencies]
        cu128 = ["torch"]
        docs = ["sphinx"]
    """
    project(files={"pyproject.toml": manifest})
    assert "With --extra, there is also cu128." in imagegen("check", ".", *A100).said


FROM_INDEX = "pip install torch \\\n  --index-url https://download.pytorch.org/whl/"
THE_LIST = "pip install -r requirements.txt"


@pytest.mark.parametrize(
    ("readme", "wanted", "subject", "words"),
    [
        (f"# App\n{FROM_INDEX}cu124", "torch>=2", ".", "torch 2.6.0+cu124 (README.md:2"),
        (f"# App\n{FROM_INDEX}cu124", "accelerate", ".", "torch 2.6.0+cu124 (README.md:2"),
        (f"# App\n{FROM_INDEX}cu124", "safetensors", ".", "torch 2.6.0+cu124 (README.md:2"),
        (f"{FROM_INDEX}cu124", "torch==2.7.1", ".", "torch 2.7.1+cu126"),
        (f"{FROM_INDEX}cu124", "torch>=2", "requirements.txt", "Verdict: fails"),
        (f"{FROM_INDEX}cu124\n{FROM_INDEX}cu118", "torch>=2", ".", "each of several CUDAs"),
        (f"{FROM_INDEX}cpu", "torch>=2", ".", "[driver-too-old]"),
        (f"{FROM_INDEX}cu124\n{THE_LIST}", "torch>=2", ".", "torch 2.6.0+cu124"),
        (f"{THE_LIST}\n{FROM_INDEX}cu124", "torch>=2", ".", "comes after requirements.txt"),
        (f"{THE_LIST}\npip uninstall torch\n{FROM_INDEX}cu124", "torch>=2", ".", "torch 2.6.0+cu124"),
        (f"{THE_LIST}\n## Help\npip uninstall torch\n{FROM_INDEX}cu124", "torch>=2", ".", "[driver-too-old]"),
    ],
)
def test_a_folders_list_comes_after_the_readmes_torch(imagegen, project, readme, wanted, subject, words):
    project(files={"README.md": readme, "requirements.txt": wanted})
    assert words in imagegen("check", subject, *A100).said


@pytest.mark.parametrize(
    ("wanted", "readme", "verdict", "words"),
    [
        ("torch==2.3.1+cu118", "", "risky", "Add --extra-index-url"),
        ("torch==2.3.1+cu118", f"{FROM_INDEX}cu118", "ok", "its makers' was assumed"),
        ("torch==2.3.1+cu118\ntorchvision", f"{FROM_INDEX}cu118", "ok", "torchvision 0.18.1+cu118"),
        ("torch==2.3.1\npyg_lib==0.4.0+pt23cu121", "", "risky", "its page on https://data.pyg.org"),
    ],
)
def test_a_projects_pin_needs_an_index_that_something_names(
    imagegen, project, wanted, readme, verdict, words
):
    project(files={"README.md": readme, "requirements.txt": wanted})
    said = imagegen("check", ".", *A100).said
    assert f"Verdict: {verdict}" in said
    assert words in said


def test_an_environment_that_leaves_torch_to_a_list_gives_way_to_it(imagegen, project):
    environment = "dependencies:\n- python=3.11\n- pip:\n  - accelerate"
    project(files={"environment.yml": environment, "requirements-torch.txt": "torch==2.7.1"})
    done = imagegen("check", ".", *A100)
    assert (done.code, "environment.yml adds to the torch of" in done.said) == (0, True)


def test_a_list_for_developers_is_read_where_there_is_no_other(imagegen, project):
    project(files={"requirements-dev.txt": "torch==2.7.1"})
    assert "Found in requirements-dev.txt" in imagegen("check", ".", *A100).said


@pytest.mark.parametrize("pin", ["pywin32==305", "tensorflow_intel==2.18.0"])
@pytest.mark.parametrize(("subject", "verdict"), [(".", "risky"), ("requirements.txt", "ok")])
def test_a_list_from_windows_is_a_risk_in_a_project(imagegen, project, pin, subject, verdict):
    project(files={"requirements.txt": f"torch==2.7.1\n{pin}"})
    done = imagegen("check", subject, *A100, "--json")
    assert (done.json["verdict"], "for Linux: No matching" in done.said) == (verdict, True)


def test_a_list_may_have_a_capital_letter(imagegen, project):
    project(files={"Requirements.txt": "torch==2.7.1"})
    assert imagegen("check", ".", "--gpu", "A100", "--driver", "570", "--json").json["verdict"] == "ok"


ON_3_8 = "conda create -n app python=3.8 -y"


@pytest.mark.parametrize(
    ("files", "flags", "words"),
    [
        ({"README.md": ON_3_8}, (), "torch 2.4.1+cu121"),
        ({"README.md": "python3.9 -m venv .venv"}, (), "torch 2.8.0+cu128"),
        ({"setup.sh": "uv venv --python 3.9"}, (), "setup.sh:1: info [not-read] Here an environment"),
        ({"README.md": f"{ON_3_8}\n{FROM_INDEX}cu118"}, (), "torch 2.4.1+cu118"),
        ({"README.md": "Needs Python 3.8 or later."}, (), "[driver-too-old]"),
        ({"README.md": f"{ON_3_8}\npython3.11 -m venv .venv"}, (), "[driver-too-old]"),
        ({"README.md": ON_3_8, ".python-version": "3.9"}, (), "torch 2.8.0+cu128"),
        ({"README.md": ON_3_8}, ("--python", "3.9"), "torch 2.8.0+cu128"),
        ({"README.md": ON_3_8, "requirements.txt": "torch==2.7.1"}, (), "Verdict: ok"),
        ({"README.md": ON_3_8, "requirements.txt": "torch>=2.6"}, (), "[driver-too-old]"),
    ],
)
def test_a_folders_list_is_installed_on_the_readmes_python(imagegen, project, files, flags, words):
    project(files={"requirements.txt": "torch", **files})
    assert words in imagegen("check", ".", *A100, *flags).said


def test_a_published_image_gives_way_to_a_parts_dockerfile_for_a_gpu(imagegen, project):
    compose = "services:\n  app:\n    image: registry.example/app:gpu\n    gpus: all"
    dockerfile = "FROM python:3.11\nRUN pip install torch==2.7.1"
    project(files={"compose.yaml": compose, "app/Dockerfile.gpu": dockerfile})
    assert "Found in app/Dockerfile.gpu" in imagegen("check", ".", *A100).said


def test_a_torchvision_of_pure_python_is_no_cpu_build(imagegen, project):
    project(files={"requirements.txt": "torch==1.4.0\ntorchvision==0.2.1"})
    done = imagegen("check", ".", "--gpu", "T4", "--driver", "550")
    assert (done.code, "cpu-only-build" in done.said) == (0, False)


def test_a_list_for_conda_is_not_called_fine_as_one_for_pip(imagegen, project):
    project(files={"requirements.txt": "torch==2.7.1\ncudatoolkit"})
    said = imagegen("check", ".", *A100).said
    assert "Verdict: risky" in said
    assert "check it as an environment.yml" in said


def test_a_stack_that_works_names_the_steps_that_it_leaves(imagegen, project):
    project(files={"requirements.txt": "torch\nsklearn"})
    first = imagegen("check", ".", *A100).said.partition("First:")[2]
    assert "This works" in first
    assert "does not cover what was found at requirements.txt:2." in first


def test_a_stack_without_the_failing_package_is_no_remedy(imagegen, project):
    project(files={"requirements.txt": "tensorflow-gpu"})
    assert "First: Install tensorflow" in imagegen("check", ".", *A100).said


@pytest.mark.parametrize(
    ("specs", "is_told"),
    [
        ("libcxx=20.1.4=ha82da77_1", True),
        ("libcxx", False),
        ("libcxx=20.1.4=h1_1, libgcc-ng=13.2=h2_0", False),
    ],
)
def test_a_conda_export_from_macos_is_told(imagegen, project, specs, is_told):
    project(files={"environment.yml": f"dependencies: [{specs}, {{pip: [torch==2.5.1]}}]"})
    assert ("export from macOS" in imagegen("check", ".", *A100).said) == is_told


def test_a_line_that_powershell_added_is_named(imagegen, project):
    root = project(files={"requirements.txt": ""})
    (root / "requirements.txt").write_bytes(b"torch\nrich\n" + "tqdm\r\n".encode("utf-16-le"))
    done = imagegen("check", "requirements.txt", *A100)
    assert (done.code, "requirements.txt:3: turns into UTF-16" in done.said) == (2, True)


def test_prose_under_the_name_of_a_list_does_not_hide_the_real_one(imagegen, project):
    project(
        files={"requirements_cuda.txt": "First install the right CUDA.", "requirements.txt": "torch==2.7.1"}
    )
    done = imagegen("check", ".", *A100)
    assert "Verdict: unknown" in done.said
    assert "torch 2.7.1" in done.said
    assert "requirements_cuda.txt:1" in done.said


def test_a_host_needs_one_of_two_lists_that_each_choose_a_torch(imagegen, project):
    project(files={"requirements-CUDA.txt": "torch==2.1.2", "requirements-cu130.txt": "torch==2.12.0"})
    done = imagegen("check", ".", *A100)
    assert (done.code, "A host needs only one of requirements-cu*.txt" in done.said) == (0, True)


@pytest.mark.parametrize(
    ("wanted", "verdict", "words"),
    [
        ("torch==2.7.1\n../shapes", "risky", "pip stops at"),
        ("torch==2.7.1\ndiffusers==0.27.2\ngit+https://a.example/b", "risky", "not read may hold it back"),
        ("torch==2.7.1\nflash-attn==2.8.3", "risky", "with --no-build-isolation"),
        ("jax[cuda12_pip]==0.6.1", "fails", "has no extra cuda12-pip"),
    ],
)
def test_a_line_that_does_not_give_what_it_names(imagegen, project, wanted, verdict, words):
    project(files={"requirements.txt": wanted})
    said = imagegen("check", ".", *A100).said
    assert f"Verdict: {verdict}" in said
    assert words in said


def test_a_list_of_wheels_for_windows_gives_way(imagegen, project):
    wheel = "https://download.pytorch.org/whl/cu128/torch-2.8.0%2Bcu128-cp312-cp312-win_amd64.whl"
    project(files={"requirements_gpu.txt": wheel})
    assert "Verdict: fails" in imagegen("check", ".", *A100).said
    project(files={"requirements.txt": "torch==2.8.0"})
    assert "Found in requirements.txt" in imagegen("check", ".", *A100).said


def test_a_remedy_keeps_a_range_that_is_not_at_fault(imagegen, project):
    project(files={"requirements.txt": "torch\ntransformers>=4.41,<5\naccelerate<1"})
    suggestion = imagegen("check", ".", *A100, "--json").json["suggestion"]
    releases = {each["name"]: each["version"] for each in suggestion["packages"]}
    assert (releases["transformers"][:2], releases["accelerate"][:2]) == ("4.", "0.")


@pytest.mark.parametrize(("platform", "verdict"), [("linux-64", "ok"), ("win-64", "risky")])
def test_condas_export_under_the_name_of_a_list_for_pip(imagegen, project, platform, verdict):
    rows = "python=3.10.9=h7a1cb2a_0\npytorch=2.1.2=py3.10_cuda11.8_cudnn8.7.0_0"
    project(files={"requirements.txt": f"# platform: {platform}\n{rows}"})
    said = imagegen("check", ".", *A100).said
    assert "torch 2.1.2+cu118" in said
    assert f"Verdict: {verdict}" in said


def test_pytorchs_old_page_does_not_serve_todays_torch(imagegen, project):
    project(files={"requirements.txt": "-f https://download.pytorch.org/whl/torch_stable.html\ntorch"})
    assert "torch 2.8.0+cu128" in imagegen("check", ".", "--python", "3.9", *A100).said
    project(
        files={
            "requirements.txt": "-f https://download.pytorch.org/whl/torch_stable.html\ntorch==2.4.0+cu121"
        }
    )
    assert "PyPI has no torch==2.4.0+cu121" in imagegen("check", ".", *A100).said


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


def test_the_marker_of_a_venv_with_no_packages_does_not_hide_the_project(imagegen, project):
    project(files={"pyvenv.cfg": "home = /usr/bin\n", "requirements.txt": "torch==2.5.1\n"})
    assert "Found in requirements.txt" in imagegen("check", ".", "--gpu", "A100", "--driver", "550").said


@pytest.mark.parametrize(
    ("start", "gpu", "verdict"),
    [("bash", "A100", "ok"), ("bash", "RTX 5090", "fails"), ("./serve", "A100", "unknown")],
)
def test_an_image_to_work_in_leaves_the_framework_to_the_list(imagegen, project, start, gpu, verdict):
    steps = f"FROM nvidia/cuda:12.8.1-runtime-ubuntu24.04\nCMD {start}"
    project(files={"Dockerfile": steps, "requirements.txt": "torch==2.5.1", "model.py": "import torch"})
    assert imagegen("check", ".", "--gpu", gpu, "--driver", "580", "--json").json["verdict"] == verdict


@pytest.mark.parametrize(
    ("channels", "wish", "release"),
    [
        ("pytorch, nvidia, conda-forge", "pytorch=2.*", "2.5.1"),
        ("pytorch, nvidia, conda-forge", "pytorch>=2", "2.5.1"),
        ("pytorch, nvidia, conda-forge", "pytorch=2.7.1", "2.7.1"),
        ("pytorch, nvidia, conda-forge", "pytorch=2.1.0", "2.1.0"),
    ],
)
def test_a_range_of_pytorch_ends_where_its_first_channel_does(imagegen, project, channels, wish, release):
    project(files={"environment.yml": f"channels: [{channels}]\ndependencies: [python=3.11, '{wish}']"})
    packages = imagegen("check", ".", "--gpu", "A100", "--driver", "580", "--json").json["packages"]
    assert [each["version"] for each in packages if each["name"] == "torch"] == [release]


def test_a_list_with_a_short_name_is_found(imagegen, project):
    project(files={"req.txt": "torch==2.5.1"})
    assert imagegen("check", ".", "--gpu", "RTX 5090", "--driver", "580", "--json").json["verdict"] == "fails"


@pytest.mark.parametrize(("more", "verdict"), [("numpy", "risky"), ("pytorch-cuda=12.4", "ok")])
def test_pytorchs_channel_may_give_the_cpu_build_on_any_machine(imagegen, project, more, verdict):
    text = f"channels: [pytorch, conda-forge]\ndependencies: [python=3.11, pytorch=2.*, {more}]"
    project(files={"environment.yml": text})
    assert imagegen("check", ".", "--gpu", "A100", "--driver", "580", "--json").json["verdict"] == verdict


CU126 = "pip install torch==2.7.1 --index-url https://download.pytorch.org/whl/cu126"


@pytest.mark.parametrize(
    ("guide", "verdict"),
    [
        ("```sh\npip install torch==2.7.1 peft\npip install tqdm  # optional\n```", "ok"),
        ("$ python -m pip install 'torch==1.11.0' \\\n    numpy", "fails"),
        (f"{CU126}\npip install torch --index-url https://download.pytorch.org/whl/cpu", "ok"),
        (f"{CU126}\n{CU126}", "ok"),
        (f"{CU126}\npip install -r absent.txt", "unknown"),
        (f"{CU126}\n{CU126.replace('126', '128')}", None),
        (f"{CU126}\nconda install pytorch -c pytorch", None),
        ("You could pip install torch yourself.", None),
        ("pip install torch-utils", None),
        (
            "conda install pytorch==2.1.0 mkl=2024.0 pytorch-cuda=11.8 -c pytorch -c nvidia\n"
            "pip install 'numpy<2'",
            "ok",
        ),
        ("conda install pytorch==1.6.0 cudatoolkit=10.2 -c pytorch", "fails"),
        ("conda install pytorch cpuonly -c pytorch", None),
        ("# Needs\n\n- python == 3.11\n- `PyTorch==2.7.1`\n- tqdm", "ok"),
        ("torch == 1.8.1   \ntorchmetrics", "fails"),
        ("torch==2.7.1\ntorch==2.6.0", None),
        ("numpy==1.26.4", None),
        ("pip install sentence-transformers\npip install tqdm", "ok"),
    ],
)
def test_a_project_with_no_list_is_judged_by_its_readme(imagegen, project, guide, verdict):
    project(files={"README.md": guide})
    done = imagegen("check", ".", "--gpu", "A100", "--driver", "580", "--json")
    assert done.code == 2 if not verdict else done.json["verdict"] == verdict
    assert not verdict or {each["origin"].partition(":")[0] for each in done.json["packages"]} == {
        "README.md"
    }


def test_a_readme_gives_the_framework_that_the_list_leaves_out(imagegen, project):
    files = {"README.md": "pip install torch==2.5.1", "requirements.txt": "tqdm", "main.py": "import torch"}
    project(files=files)
    assert imagegen("check", ".", "--gpu", "RTX 5090", "--driver", "580", "--json").json["verdict"] == "fails"


def test_an_install_guide_names_the_python(imagegen, project):
    project(files={"docs/installation.md": "conda create -n a python=3.8", "requirements.txt": "torch"})
    packages = imagegen("check", ".", "--gpu", "A100", "--driver", "580", "--json").json["packages"]
    assert [each["version"] for each in packages if each["name"] == "torch"] == ["2.4.1"]


@pytest.mark.parametrize(("pin", "verdict"), [("2.8.0a20220120", "risky"), ("2.19.0a20250101", "ok")])
def test_an_old_nightly_may_be_gone(imagegen, project, pin, verdict):
    project(files={"requirements.txt": f"torch==2.7.1\ntb-nightly=={pin}"})
    assert imagegen("check", ".", "--gpu", "A100", "--driver", "580", "--json").json["verdict"] == verdict


@pytest.mark.parametrize("folder", ["c128", "cuda12.8", "cu12.8"])
def test_a_misspelt_index_of_pytorch_serves_nothing(imagegen, project, folder):
    project(
        files={
            "requirements.txt": f"--extra-index-url https://download.pytorch.org/whl/{folder}\ntorch==2.7.1"
        }
    )
    packages = imagegen("check", ".", "--gpu", "A100", "--driver", "580", "--json").json["packages"]
    assert [each["variant"] for each in packages if each["name"] == "torch"] == ["cu126"]


@pytest.mark.parametrize(
    ("subject", "verdict"), [(".", "risky"), ("app/Dockerfile", "risky"), ("requirements.txt", "ok")]
)
def test_pip_stops_at_a_path_that_conda_left_in_a_freeze(imagegen, project, subject, verdict):
    listed = "torch==2.7.1\ncertifi @ file:///croot/certifi_1/work/certifi"
    steps = "FROM python:3.11\nCOPY requirements.txt .\nRUN pip install -r requirements.txt"
    project(files={"requirements.txt": listed, "app/Dockerfile": steps})
    assert imagegen("check", subject, "--gpu", "A100", "--driver", "580", "--json").json["verdict"] == verdict


def test_a_build_that_is_commented_out_builds_nothing(imagegen, project):
    services = "services:\n  app:\n    image: example.org/a/b\n    # build: .\n    gpus: all"
    project(files={"compose.yaml": services, "Dockerfile": "FROM python:3.11\nRUN pip install torch==2.7.1"})
    report = imagegen("check", ".", "--gpu", "A100", "--driver", "580", "--json").json
    assert report["subjects"] == [{"name": "Dockerfile", "verdict": "ok"}]


@pytest.mark.parametrize(
    ("readme", "torch"),
    [
        (f"{FROM_INDEX}cu124\npip install -e .", "2.6.0"),
        (f"{FROM_INDEX}cu124\npip install '.[all]'", "2.6.0"),
        ("conda create -n a python=3.8\npip install -e .", "2.4.1"),
        (f"pip install -e .\n{FROM_INDEX}cu124", None),
        (f"{FROM_INDEX}cu124\nuv sync", None),
    ],
)
@pytest.mark.parametrize(
    "files",
    [
        {"pyproject.toml": '[project]\nname = "a"\nversion = "1"\ndependencies = ["torch"]'},
        {"setup.py": 'from setuptools import setup\nsetup(name="a", install_requires=["torch"])'},
    ],
)
def test_a_project_that_pip_installs_comes_after_the_readmes_steps(imagegen, project, files, readme, torch):
    project(files={"README.md": readme, **files})
    packages = imagegen("check", ".", *A100, "--json").json["packages"]
    by_itself = imagegen("check", *files, *A100, "--json").json["packages"]
    versions = [
        [each["version"] for each in found if each["name"] == "torch"] for found in (packages, by_itself)
    ]
    assert versions[0] == ([torch] if torch else versions[1])


def test_a_project_that_names_no_release_is_told_what_to_do(imagegen, project):
    project(files={"train.py": "import os\nimport torch"})
    done = imagegen("check", ".", *A100)
    assert (done.code, "train.py:2 uses a framework" in done.err) == (2, True)


@pytest.mark.parametrize(("more", "verdict"), [("", "risky"), ("- tqdm", "ok")])
def test_a_readme_may_name_a_package_on_a_line_of_its_own(imagegen, project, more, verdict):
    project(files={"README.md": f"- torch==2.7.1\n{more}", "main.py": "import torch, tqdm"})
    assert imagegen("check", ".", *A100, "--json").json["verdict"] == verdict


@pytest.mark.parametrize("guide", ["install.sh", "INSTALL.md", "docs/install.md"])
@pytest.mark.parametrize("listed", [{}, {"requirements.txt": "tqdm"}])
def test_another_guide_serves_where_the_readme_says_nothing(imagegen, project, guide, listed):
    project(files={"README.md": "# App", guide: "pip install torch==2.7.1", **listed})
    packages = imagegen("check", ".", *A100, "--json").json["packages"]
    assert [each["origin"] for each in packages if each["name"] == "torch"] == [f"{guide}:1"]


@pytest.mark.parametrize(("options", "verdict"), [('gpu="H100"', "unknown"), ("cpu=2", "ok")])
def test_an_image_that_code_defines_is_a_gap(imagegen, project, options, verdict):
    program = f"import modal\napp = modal.App()\n@app.function({options})\ndef serve(): ..."
    project(files={"requirements.txt": "requests", "service.py": program})
    assert imagegen("check", ".", *A100, "--json").json["verdict"] == verdict


@pytest.mark.parametrize(
    ("for_gpu", "main", "verdict"),
    [
        ("torch==2.2.2", "numpy==1.26.4", "ok"),
        ("torch==2.2.2", "torch\nnumpy==2.1.0", "risky"),
        ("torch==2.5.1", "transformers==5.20.2", "fails"),
        ("torch==2.5.1", "torch==2.6.0\ntransformers==5.20.2", "fails"),
        ("torch==2.6.0", "torch==2.5.1\ntransformers==5.20.2", "ok"),
        ("torch==2.5.1\nflask", "transformers==5.20.2", "ok"),
    ],
)
def test_a_list_that_only_chooses_torch_is_judged_with_the_main(imagegen, project, for_gpu, main, verdict):
    project(files={"requirements-cuda.txt": for_gpu, "requirements.txt": main})
    assert imagegen("check", ".", *A100, "--json").json["verdict"] == verdict


@pytest.mark.parametrize(
    ("main", "is_judged", "said"),
    [
        ("torch==2.5.1\nonnxruntime-gpu==1.20.1", True, "judged after requirements.txt"),
        ("torch==2.5.1+cpu\nonnxruntime-gpu==1.20.1", False, "requirements.txt was not judged"),
    ],
)
def test_a_main_list_with_its_own_torch_is_judged_or_named(imagegen, project, main, is_judged, said):
    project(files={"requirements-cuda.txt": "torch==2.5.1", "requirements.txt": main})
    names = [each["name"] for each in imagegen("check", ".", *A100, "--json").json["packages"]]
    assert ("onnxruntime-gpu" in names) == is_judged
    assert said in imagegen("check", ".", *A100).said


@pytest.mark.parametrize(
    ("others", "code", "verdict"),
    [
        ("", "import torch", "risky"),
        ("", "import torchaudio", "fails"),
        ("transformers", "import torch", "fails"),
    ],
)
def test_a_torchaudio_that_nothing_imports_does_not_fail_the_project(
    imagegen, project, others, code, verdict
):
    project(files={"requirements.txt": f"torch==2.7.0\ntorchaudio\n{others}", "model.py": code})
    assert imagegen("check", ".", *A100, "--json").json["verdict"] == verdict


def test_the_only_script_is_the_program_whatever_its_name(imagegen, project):
    script = (
        "from transformers import AutoModel\nif __name__ == '__main__':\n"
        "    AutoModel.from_pretrained('deepseek-ai/DeepSeek-OCR', trust_remote_code=True)\n"
    )
    project(files={"requirements.txt": "torch==2.6.0\ntransformers==4.57.1", "ocr.py": script})
    assert "LlamaFlashAttention2" in imagegen("check", ".", *A100).said


@pytest.mark.parametrize(
    ("channels", "is_pytorchs_last"), [("pytorch, conda-forge", True), ("conda-forge, pytorch", False)]
)
def test_the_first_channel_serves_an_open_torch(imagegen, project, channels, is_pytorchs_last):
    project(files={"environment.yml": f"channels: [{channels}]\ndependencies: [python=3.12, pytorch]"})
    document = imagegen("check", "environment.yml", "--gpu", "A100", "--driver", "580", "--json").json
    [torch] = [each for each in document["packages"] if each["name"] == "torch"]
    assert (torch["version"] == "2.5.1") == is_pytorchs_last


@pytest.mark.parametrize(
    ("specs", "gpu", "driver", "verdict"),
    [
        ("pytorch-gpu, torchvision", "A100", "550", "ok"),
        ("pytorch-gpu", "RTX 5090", "580", "ok"),
        ("pytorch-gpu", "V100", "580", "fails"),
        ("pytorch-gpu", "T4", "470", "fails"),
        ("pytorch>=2.16", "A100", "550", "fails"),
    ],
)
def test_conda_forge_takes_a_build_for_the_driver(imagegen, project, specs, gpu, driver, verdict):
    project(files={"environment.yml": f"channels: [conda-forge]\ndependencies: [python=3.12, {specs}]"})
    document = imagegen("check", "environment.yml", "--gpu", gpu, "--driver", driver, "--json").json
    assert document["verdict"] == verdict


def test_another_extras_torch_is_not_judged_beside_this_ones_libraries(imagegen, project):
    extras = 'train = ["torch==2.16.0"]\nserve = ["torch==2.14.0"]'
    project(files={"pyproject.toml": f'[project]\nname = "app"\n[project.optional-dependencies]\n{extras}'})
    assert imagegen("check", ".", "--gpu", "A100", "--driver", "580", "--json").json["verdict"] == "ok"


def test_an_image_to_work_in_need_not_compile_for_the_gpu(imagegen, project):
    dockerfile = 'FROM nvidia/cuda:12.1.0-devel-ubuntu22.04\nCMD ["bash"]'
    project(files={"Dockerfile": dockerfile, "requirements.txt": "torch==2.9.1"})
    assert (
        imagegen("check", ".", "--gpu", "RTX 5090", "--driver", "580", "--json").json["verdict"] == "unknown"
    )


@pytest.mark.parametrize(("in_conda", "is_judged"), [("", True), (", transformers, tqdm", False)])
def test_a_conda_file_that_only_makes_the_place_for_a_list(imagegen, project, in_conda, is_judged):
    environment = f"dependencies: [python=3.11, pip, pip: [torch==2.8.0{in_conda}]]"
    project(files={"environment.yml": environment, "requirements.txt": "transformers\ntqdm\npeft"})
    document = imagegen("check", ".", "--gpu", "A100", "--driver", "580", "--json").json
    versions = {each["name"]: each["version"] for each in document["packages"]}
    assert ("peft" in versions, versions["torch"]) == (is_judged, "2.8.0")


@pytest.mark.parametrize(
    ("name", "more"), [("env_gpu.yml", {"requirements.txt": "torch==1.4.0"}), ("lab.yml", {})]
)
def test_a_conda_file_for_a_gpu_comes_before_its_twin_under_any_name(imagegen, project, name, more):
    start = "channels: [pytorch, conda-forge]\ndependencies: [pytorch=2.5.1, "
    project(files={"env.yml": start + "cpuonly]", name: start + "pytorch-cuda=12.1]", **more})
    answer = imagegen("check", ".", "--gpu", "A100", "--driver", "550", "--json").json
    assert ([each["name"] for each in answer["subjects"]], answer["verdict"]) == ([name], "ok")


def test_a_broken_lock_is_one_gap_though_a_dockerfile_installs_it_too(imagegen, project):
    dockerfile = "FROM python:3.12\nCOPY . .\nRUN pip install uv && uv sync --frozen"
    files = {"pyproject.toml": '[project]\nname = "a"', "uv.lock": "=", "requirements.txt": "torch==2.7.1"}
    project(files=files | {"Dockerfile": dockerfile})
    done = imagegen("check", ".", *A100)
    assert (done.out.count("[not-read] uv.lock"), "Verdict: unknown" in done.out) == (1, True)


def test_the_plainest_compose_file_for_a_gpu_is_judged(imagegen, project):
    service = "services: {{model: {{build: {{dockerfile: {}}}, gpus: all}}}}"
    files = {"compose.gpu.yml": service.format("Main"), "compose.gpu-2.yml": service.format("Second")}
    project(files=files | dict.fromkeys(("Main", "Second"), "FROM nvidia/cuda:12.4.1-base-ubuntu22.04"))
    subjects = imagegen("check", ".", *A100, "--json").json["subjects"]
    assert [each["name"] for each in subjects] == ["compose.gpu.yml:model"]


@pytest.mark.parametrize(("folder", "verdict"), [("services/voice", "fails"), ("examples/voice", "ok")])
def test_a_services_image_for_a_gpu_comes_before_the_list(imagegen, project, folder, verdict):
    image = "FROM nvidia/cuda:13.0.2-base-ubuntu24.04"
    project(files={"requirements.txt": "torch==2.7.1", f"{folder}/Dockerfile.gpu": image})
    assert imagegen("check", ".", "--gpu", "RTX 4090", "--driver", "570", "--json").json["verdict"] == verdict


def test_a_build_with_no_gpu_by_default_is_judged_with_one(imagegen, project):
    stages = "FROM python:3.12 AS base-none\nFROM nvidia/cuda:12.4.1-base-ubuntu22.04 AS base-cuda"
    project(files={"Dockerfile": f"ARG GPU=none\n{stages}\nFROM base-$GPU"})
    assert "--build-arg GPU=cuda" in imagegen("check", ".", *A100, "--json").said


INDEX = "https://download.pytorch.org/whl"


@pytest.mark.parametrize(
    ("files", "cuda"),
    [
        ({"start.sh": f"INDEX={INDEX}/cu126"}, "12.6"),
        ({"README.md": f"pip install torch -i {INDEX}/cu118\npip install torch -i {INDEX}/cu126"}, "12.6"),
        ({"start.sh": f"INDEX={INDEX}/cu118"}, "13"),
    ],
)
def test_a_list_for_one_cuda_gets_the_torch_that_the_project_installs_for_it(imagegen, project, files, cuda):
    project(files={"requirements-cu126.txt": "kornia"} | files)
    assert imagegen("check", ".", *A100, "--json").json["cuda_versions"]["wheel"].startswith(cuda)


def test_the_script_that_names_the_index_may_pin_torch_too(imagegen, project):
    script = f'TORCH="torch==2.7.1+cu126"\nINDEX={INDEX}/cu126'
    project(files={"requirements-cu126.txt": "kornia", "start.sh": script})
    assert "torch 2.7.1+cu126" in imagegen("check", ".", *A100).said


def test_an_open_library_of_nvidias_does_not_hold_torch_back(imagegen, project):
    def torch_beside(lines):
        project(files={"requirements.txt": lines})
        packages = imagegen("check", ".", *A100, "--json").json["packages"]
        return next(each["version"] for each in packages if each["name"] == "torch")

    assert torch_beside("xgboost\ntorch") == torch_beside("torch")


def test_a_spare_copy_of_a_list_is_one_more_alternative(imagegen, project):
    listed = "dependencies: [python=3.11, pip, {{pip: [torch=={}]}}]"
    files = {
        "environment_cu117.yml": listed.format("2.0.1"),
        "environment_cu124_.yml": listed.format("2.6.0"),
    }
    project(files=files)
    assert imagegen("check", ".", "--gpu", "T4", "--driver", "470").code == 0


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


@pytest.mark.parametrize(("bound", "verdict"), [("", "risky"), ("<5", "ok")])
def test_a_library_is_followed_from_its_import(imagegen, project, bound, verdict):
    files = {
        "pyproject.toml": f'[project]\nname="words"\ndependencies=["torch==2.7.1", "transformers{bound}"]',
        "src/words/__init__.py": "from .split import split",
        "src/words/split.py": "from transformers.tokenization_utils import BatchEncoding\nsplit = 1",
        "tests/__init__.py": "",
    }
    project(files=files)
    assert imagegen("check", ".", *A100, "--json").json["verdict"] == verdict


JAX_EXTRAS = """[project]
name = "mine"
dependencies = ["jax"]
[project.optional-dependencies]
cuda12 = ["jax[cuda12]"]
cuda13 = ["jax[cuda13]"]
"""


@pytest.mark.parametrize("subject", [".", "pyproject.toml"])
@pytest.mark.parametrize(("driver", "verdict"), [("470", "fails"), ("550", "ok"), ("580", "ok")])
def test_a_host_needs_one_of_the_extras_for_each_cuda(imagegen, project, subject, driver, verdict):
    project(files={"pyproject.toml": JAX_EXTRAS, "requirements.txt": "jax"})
    result = imagegen("check", subject, "--gpu", "A100", "--driver", driver, "--json")
    assert result.json["verdict"] == verdict


def test_the_extra_that_suits_the_host_is_named_and_a_chosen_one_is_kept(imagegen, project):
    project(files={"pyproject.toml": JAX_EXTRAS})
    host = ("--gpu", "A100", "--driver", "550")
    assert "the extra cuda12 suits this host best" in imagegen("check", ".", *host).said
    assert imagegen("check", ".", "--extra", "cuda13", *host, "--json").json["verdict"] == "fails"


@pytest.mark.parametrize(
    "files",
    [
        {"setup.py": "setup(install_requires=['numpy'], extras_require={'gpu': ['jax[cuda12]']})"},
        {"setup.py": "more = {'gpu': ['jax[cuda12]']}\nsetup(install_requires=[], extras_require=more)"},
        {"setup.cfg": "[options]\ninstall_requires = numpy\n[options.extras_require]\ngpu = jax[cuda12]"},
    ],
)
def test_the_extra_of_setuptools_that_brings_gpu_code_is_judged(imagegen, project, files):
    project(files=files)
    said = imagegen("check", *files, "--gpu", "T4", "--driver", "470").said
    assert "the extra gpu was judged" in said
    assert "driver-too-old" in said


@pytest.mark.parametrize(
    ("listed", "verdict"),
    [("torch==2.9.0+cu130", "fails"), ("sentence-transformers", "ok"), ("jax", "ok"), ("requests", "ok")],
)
def test_a_ready_server_does_not_hide_the_projects_own_gpu_code(imagegen, project, listed, verdict):
    compose = "services:\n  llm:\n    image: ghcr.io/ggml-org/llama.cpp:server-cuda\n    gpus: all\n"
    project(files={"compose.yaml": compose, "requirements.txt": listed})
    assert imagegen("check", ".", "--gpu", "A100", "--driver", "550", "--json").json["verdict"] == verdict


@pytest.mark.parametrize("name", ["PyAudioWPatch", "pyobjc", "twisted-iocpsupport"])
def test_a_package_for_another_system_is_named_unless_a_marker_leaves_it_out(imagegen, project, name):
    project(files={"requirements.txt": f"torch==2.5.1\n{name}"})
    assert f"no {name.lower()} for Linux" in imagegen("check", ".", *A100).said
    project(files={"requirements.txt": f"torch==2.5.1\n{name}; sys_platform != 'linux'"})
    assert imagegen("check", ".", *A100, "--json").json["verdict"] == "ok"


@pytest.mark.parametrize(
    ("lines", "is_named"), [("- pytorch=2.5.1", True), ("- pip:\n  - -r requirements_cu128.txt", False)]
)
def test_a_list_for_a_gpu_that_was_passed_over_is_named(imagegen, project, lines, is_named):
    conda_file = f"channels: [pytorch, nvidia]\ndependencies:\n- python=3.11\n- pytorch-cuda=12.4\n{lines}\n"
    project(files={"environment.yml": conda_file, "requirements_cu128.txt": "torch==2.8.0"})
    assert ("requirements_cu128.txt was not judged" in imagegen("check", ".", *A100).said) == is_named


@pytest.mark.parametrize(
    ("name", "python", "instead"),
    [
        ("tensorflow-addons", "3.12", "3.11"),
        ("tensorflow-addons", "3.11", None),
        ("bpy", "3.10", "3.11"),
        ("bpy", "3.13", None),
        ("mcp", "3.9", "3.10"),
        ("docopt", "3.12", None),
    ],
)
def test_an_open_package_with_no_release_for_the_python_is_named(imagegen, project, name, python, instead):
    project(files={"requirements.txt": f"torch==2.6.0\n{name}"})
    said = imagegen("check", ".", "--python", python, *A100).said
    assert (f"No release of {name} is for Python {python}" in said) == bool(instead)
    assert not instead or f"Use Python {instead}" in said


@pytest.mark.parametrize(
    ("name", "installed", "is_warned"),
    [
        ("requirements-gpu.txt", "requirements.txt", True),
        ("requirements-gpu.txt", "requirements-gpu.txt", False),
        ("requirements.txt", "requirements.txt", False),
    ],
)
def test_advice_on_isolation_serves_only_the_lists_that_the_guide_installs(
    imagegen, project, name, installed, is_warned
):
    guide = f"pip install -r {installed}\npip install flash-attn --no-build-isolation\n"
    project(files={name: "torch==2.4.1\nflash-attn==2.6.3", "README.md": guide})
    assert ("imports torch, which pip has not installed" in imagegen("check", ".", *A100).said) == is_warned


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


FOR_CU118 = "--extra-index-url https://download.pytorch.org/whl/cu118\ntorch==2.7.1+cu118"
FOR_CU128 = "--extra-index-url https://download.pytorch.org/whl/cu128\ntorch==2.7.1+cu128"


@pytest.mark.parametrize(("gpu", "driver"), [("T4", "470"), ("RTX 5090", "580")])
@pytest.mark.parametrize(
    "files",
    [
        {"requirements-gpu.txt": FOR_CU128, "requirements-gpu-cu118.txt": FOR_CU118},
        {"requirements.txt": FOR_CU128, "requirements_cu118.txt": FOR_CU118},
        {
            "requirements/requirements.txt": FOR_CU128,
            "requirements/requirements_cu118.txt": FOR_CU118,
            "requirements/requirements_old_gpus.txt": "torch==1.12.1",
        },
    ],
)
def test_a_list_with_no_cuda_in_its_name_is_one_of_the_choices(imagegen, project, files, gpu, driver):
    project(files=files)
    result = imagegen("check", ".", "--gpu", gpu, "--driver", driver, "--json")
    assert result.json["verdict"] == "ok"


def test_lists_for_different_work_must_each_run(imagegen, project):
    project(files={"requirements-gpu-train.txt": FOR_CU128, "requirements-gpu-cu118.txt": FOR_CU118})
    assert imagegen("check", ".", "--gpu", "T4", "--driver", "470", "--json").json["verdict"] == "fails"


@pytest.mark.parametrize(("code", "verdict"), [("import torch", "risky"), ("import torchaudio", "fails")])
def test_a_torchaudio_for_another_cuda_fails_only_a_project_that_uses_it(imagegen, project, code, verdict):
    project(files={"requirements.txt": "torch==2.7.1+cu128\ntorchaudio==2.7.1+cu126", "model.py": code})
    assert imagegen("check", ".", *A100, "--json").json["verdict"] == verdict


@pytest.mark.parametrize(
    ("lines", "is_warned"),
    [
        ("bpy==4.0.0", True),
        ("-f https://data.pyg.org/whl/torch-2.5.1+cu124.html\nbpy==4.0.0", True),
        ("bpy==4.2.0", False),
        ("bpy==99.0.0", False),
        ("--extra-index-url https://download.blender.org/pypi/\nbpy==4.0.0", False),
    ],
)
def test_a_release_that_moved_to_its_makers_index_is_named(imagegen, project, lines, is_warned):
    project(files={"requirements.txt": f"torch==2.5.1\n{lines}"})
    assert ("PyPI has no bpy" in imagegen("check", ".", *A100).said) == is_warned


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


@pytest.mark.parametrize(("from_conda", "is_warned"), [("cudatoolkit=11.2", True), ("onnx", False)])
def test_pips_old_tensorflow_needs_an_old_protobuf_under_conda_too(imagegen, project, from_conda, is_warned):
    listed = f"dependencies:\n- python=3.9\n- {from_conda}\n- pip\n- pip:\n  - tensorflow==2.8.0\n"
    project(files={"environment.yml": listed})
    assert ("protobuf<3.21" in imagegen("check", ".", *A100).said) == is_warned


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


@pytest.mark.parametrize(("imported", "is_warned"), [("shared_code", True), ("json", False)])
def test_a_package_outside_the_build_context_is_not_in_the_image(imagegen, project, imported, is_warned):
    dockerfile = 'FROM python:3.12\nRUN pip install torch==2.5.1\nCOPY app.py .\nCMD ["python", "app.py"]\n'
    files = {
        "compose.yml": "services:\n  api:\n    build: ./api\n    gpus: all\n",
        "api/Dockerfile": dockerfile,
        "api/app.py": f"import {imported}\n",
        "shared_code/__init__.py": "",
    }
    project(files=files)
    assert ("outside the build context" in imagegen("check", ".", *A100).said) == is_warned


def test_an_image_for_browser_tests_is_not_judged(imagegen, project):
    files = {
        "e2e/Dockerfile": "FROM mcr.microsoft.com/playwright:v1.52.0-noble\n",
        "server/Dockerfile": "FROM python:3.12\nRUN pip install torch==2.5.1\n",
    }
    project(files=files)
    assert imagegen("check", ".", *A100, "--json").json["verdict"] == "ok"


def test_a_list_of_torchs_extensions_is_no_choice_in_place_of_torch(imagegen, project):
    extensions = "-f https://data.pyg.org/whl/torch-2.5.1+cu121.html\ntorch-scatter"
    project(files={"requirements.txt": "torch==2.5.1", "requirements-cu121.txt": extensions})
    assert imagegen("check", ".", "--gpu", "RTX 5090", "--driver", "580", "--json").json["verdict"] == "fails"


@pytest.mark.parametrize(
    ("line", "built"),
    [
        ("pip install 'flash_attn==2.7.4' --no-build-isolation", "flash-attn"),
        ("pip install git+https://github.com/rusty1s/pytorch_scatter.git@2.1.2", "pytorch-scatter"),
        ("pip install ./submodules/simple-knn/", "simple-knn"),
        ("cd ops/blur && python setup.py build_ext --inplace", "ops/blur"),
        ("pip install torch-scatter -f https://data.pyg.org/whl/torch-2.6.0+cu124.html", None),
        ("pip install tqdm", None),
    ],
)
def test_a_build_that_only_the_guide_names_gets_a_note(imagegen, project, line, built):
    files = {"requirements.txt": "torch==2.6.0", "README.md": line, "ops/blur/setup.py": "CUDAExtension()"}
    project(files=files)
    done = imagegen("check", ".", *A100)
    assert ("This guide also builds" in done.said) == bool(built)
    assert not built or f"builds {built}, which was not judged" in done.said
    assert not built or "an nvcc of CUDA 12" in done.said


def test_a_cmake_project_for_the_cpu_does_not_hide_the_guide(imagegen, project):
    project(files={"CMakeLists.txt": "project(loader CXX)", "README.md": "pip install torch==2.6.0"})
    assert imagegen("check", ".", *A100, "--json").json["verdict"] == "ok"


@pytest.mark.parametrize(
    ("torch", "is_told"), [("=2.7.1", True), (">=2.6", True), ("=2.5.1", False), ("", False)]
)
def test_pytorch_cuda_beside_a_torch_that_its_channel_never_had(imagegen, project, torch, is_told):
    listed = f"channels: [pytorch, nvidia, conda-forge]\ndependencies: ['pytorch{torch}', pytorch-cuda=11.8]"
    project(files={"environment.yml": listed})
    assert ("PyTorch's channel ends at 2.5.1" in imagegen("check", ".", *A100).said) == is_told


@pytest.mark.parametrize(
    ("listed", "wheel"),
    [
        ("# pip install torch==2.5.1 --index-url https://download.pytorch.org/whl/cu118\ntorch>=2", "11.8"),
        ("# torch==2.4.1+cu118\n# torchvision==0.19.1+cu118\ntimm==1.0.9", "11.8"),
        ("# torch==2.4.1+cu118\ntqdm", "11.8"),
        ("# torch==2.4.1+cu118\ntorch==2.6.0", "12.4"),
        ("# torch==2.4.1+cu118\ntorch<2.7", "12.4"),
        ("# torch==2.4.1+cu118\n# torch==2.4.1+cu121\ntqdm", None),
    ],
)
def test_a_list_whose_comments_tell_of_its_torch(imagegen, project, listed, wheel):
    project(files={"requirements.txt": listed})
    assert imagegen("check", ".", *A100, "--json").json["cuda_versions"].get("wheel") == wheel


@pytest.mark.parametrize(("count", "is_told"), [(3, True), (2, False)])
def test_a_list_that_lacks_the_framework_of_most_files(imagegen, project, count, is_told):
    sources = {f"models/net{number}.py": "import torch" for number in range(count)}
    project(files={"requirements.txt": "jax[cuda12]==0.6.2", "tools/plot.py": "import jax"} | sources)
    done = imagegen("check", ".", *A100, "--json")
    assert done.json["verdict"] == ("unknown" if is_told else "ok")
    assert ("mostly imports torch" in done.said) == is_told


@pytest.mark.parametrize(
    ("others", "code", "verdict"),
    [
        ("peft", "import torch, pose_transformers", "risky"),
        ("peft", "import peft", "fails"),
        ("transformers", "from transformers import AutoModel", "fails"),
        ("transformers\nkeybert", "import keybert", "fails"),
    ],
)
def test_a_transformers_that_nothing_imports_does_not_fail_the_project(
    imagegen, project, others, code, verdict
):
    project(files={"requirements.txt": f"torch==2.5.1\n{others}", "model.py": code})
    assert imagegen("check", ".", *A100, "--json").json["verdict"] == verdict


@pytest.mark.parametrize(("installer", "wheel"), [("uv pip", "12.1"), ("pip", "12.4")])
def test_a_list_is_judged_for_the_guides_installer(imagegen, project, installer, wheel):
    listed = "--extra-index-url https://download.pytorch.org/whl/cu121\ntorch<2.7"
    project(files={"requirements.txt": listed, "README.md": f"{installer} install -r requirements.txt"})
    assert imagegen("check", ".", *A100, "--json").json["cuda_versions"]["wheel"] == wheel


FREEZE = "torch==2.6.0\nidna==3.7\nMarkupSafe==2.1.5\ntyping_extensions==4.12.2\nsome-stranger==1.0\n"


@pytest.mark.parametrize(
    ("listed", "module", "is_told"),
    [
        (FREEZE, "statsforecast", True),
        (FREEZE, "pandas", True),
        (FREEZE, "markupsafe", False),
        (FREEZE, "queue", False),
        (FREEZE + "statsforecast-nightly==1.0", "statsforecast", False),
        (FREEZE + "another-stranger", "statsforecast", False),
        ("torch==2.6.0\nrequests==2.32.3", "certifi", False),
    ],
)
def test_a_freeze_names_all_that_is_installed(imagegen, project, listed, module, is_told):
    project(files={"requirements.txt": listed, "main.py": f"import {module}"})
    assert (f"imports {module}, which no line" in imagegen("check", ".", *A100).said) == is_told


@pytest.mark.parametrize(("folder", "is_told"), [("lib/models/big", True), ("lib/tests", False)])
def test_a_stale_import_in_a_librarys_subpackage(imagegen, project, folder, is_told):
    manifest = '[project]\nname = "lib"\ndependencies = ["torch==2.6.0", "transformers"]'
    source = {f"{folder}/__init__.py": "from transformers import AdamW", "lib/text/__init__.py": ""}
    project(files={"pyproject.toml": manifest} | source)
    assert ("AdamW is gone" in imagegen("check", ".", *A100).said) == is_told


def test_a_package_that_only_a_notebook_imports_is_used(imagegen, project):
    notebook = '{"cells": [{"source": ["import transformers"]}]}'
    project(files={"requirements.txt": "torch==2.5.1\ntransformers", "a.py": "", "fit.ipynb": notebook})
    assert imagegen("check", ".", *A100, "--json").json["verdict"] == "fails"


def test_a_cudnn_for_cupys_cuda_alone_does_not_fail_a_newer_gpu(imagegen, project):
    project(files={"requirements.txt": "torch==2.14.1\ncupy-cuda11x\nnvidia-cudnn-cu11"})
    done = imagegen("check", ".", "--gpu", "RTX 5090", "--driver", "580", "--json")
    assert (done.json["verdict"], "package-collision" in done.codes) == ("risky", True)


@pytest.mark.parametrize(
    ("command", "is_told"), [("--model a/b --port 8001", False), ("python serve.py", True)]
)
def test_a_services_command_goes_to_the_entry_point_as_words(imagegen, project, command, is_told):
    service = f"services:\n  llm:\n    image: vllm/vllm-openai:v0.10.0\n    gpus: all\n    command: {command}"
    project(files={"compose.yaml": service})
    assert ("starts its own server" in imagegen("check", ".", *A100).said) == is_told


def test_a_services_command_with_an_open_quote_is_refused(imagegen, project):
    project(files={"compose.yaml": "services:\n  a:\n    image: ubuntu:24.04\n    command: sh -c 'ls"})
    assert "cannot be split into words" in imagegen("check", "compose.yaml", *A100).said


@pytest.mark.parametrize(("others", "is_told"), [("torch==2.6.0", True), ("torch==2.0.1", False)])
def test_pkg_resources_where_a_project_names_no_python(imagegen, project, others, is_told):
    project(files={"requirements.txt": f"librosa==0.10.1\n{others}"})
    assert ("in a venv of Python 3.12" in imagegen("check", ".", *A100).said) == is_told


@pytest.mark.parametrize(
    ("others", "is_told"),
    [(["typing-extensions"], True), (["typing-extensions", "nvidia-cudnn-cu11"], False), ([], False)],
)
def test_a_poetry_lock_without_nvidias_wheels(imagegen, project, others, is_told):
    versions = {"torch": "2.0.1", "typing-extensions": "4.8.0", "nvidia-cudnn-cu11": "8.5.0.96"}
    entries = [f'[[package]]\nname = "{name}"\nversion = "{versions[name]}"' for name in ("torch", *others)]
    project(files={"poetry.lock": "\n".join([*entries, '[metadata]\nlock-version = "2.0"'])})
    assert ("lacks NVIDIA's wheels" in imagegen("check", "poetry.lock", *A100).said) == is_told


@pytest.mark.parametrize(("gpu", "driver", "verdict"), [("T4", "470", "ok"), ("RTX 5090", "580", "fails")])
def test_a_host_needs_one_of_a_folders_extras_for_torch(imagegen, project, gpu, driver, verdict):
    extras = [f'cu{cuda} = ["torch==2.6.0+cu{cuda}"]' for cuda in ("118", "124")]
    project(
        files={
            "pyproject.toml": "\n".join(['[project]\nname = "a"\n[project.optional-dependencies]', *extras])
        }
    )
    assert imagegen("check", ".", "--gpu", gpu, "--driver", driver, "--json").json["verdict"] == verdict


@pytest.mark.parametrize(
    ("python", "others", "is_told"), [("3.12", "", True), ("3.11", "", False), ("3.12", "librosa<1", False)]
)
def test_audioread_no_longer_comes_with_librosa(imagegen, project, python, others, is_told):
    listed = f"torch==2.7.1\nqwen-omni-utils\n{others}"
    project(files={"requirements.txt": listed, "main.py": "import qwen_omni_utils"})
    assert ("needs audioread" in imagegen("check", ".", *A100, "--python", python).said) == is_told


@pytest.mark.parametrize(("other", "is_told"), [("pandas==2.2.3", True), ("pandas==2.2.1", False)])
def test_numpy_2_comes_where_the_pins_are_known_to_allow_it(imagegen, project, other, is_told):
    listed = f"dependencies: [python=3.10, pip, {{pip: [torch==2.2.1, {other}]}}]"
    project(files={"environment.yml": listed})
    assert ("was built against NumPy 1, and is beside" in imagegen("check", ".", *A100).said) == is_told


def test_a_conda_file_with_a_package_for_windows(imagegen, project):
    project(files={"environment.yml": "dependencies: [python=3.10, zlib-wapi, {pip: [torch==2.6.0]}]"})
    assert "zlib-wapi only for Windows" in imagegen("check", ".", *A100).said


@pytest.mark.parametrize("advice", [{}, {"requirements.txt": "# See the other lists."}])
def test_a_list_for_torch_is_judged_with_the_base_list(imagegen, project, advice):
    for_gpu = "torch>=2.1\n# pip install torch --index-url https://download.pytorch.org/whl/cu124"
    project(files={"requirements-cuda124.txt": for_gpu, "requirements-base.txt": "tqdm"} | advice)
    done = imagegen("check", ".", *A100, "--json")
    assert "so requirements-base.txt was judged after it" in done.said
    assert (done.json["verdict"], done.json["cuda_versions"]["wheel"]) == ("ok", "12.4")


def test_a_list_for_a_nightly_is_one_of_the_choices(imagegen, project):
    nightly = "# pip install --pre torch --index-url https://download.pytorch.org/whl/nightly/cu128\ntqdm"
    project(files={"requirements-cuda124.txt": "torch==2.6.0", "requirements-cuda128.txt": nightly})
    assert imagegen("check", ".", *A100, "--json").json["verdict"] == "ok"
    assert (
        imagegen("check", ".", "--gpu", "RTX 5090", "--driver", "580", "--json").json["verdict"] == "unknown"
    )


@pytest.mark.parametrize(("gpu", "value"), [("V100", "cuda"), ("RTX 5090", "cuda128")])
def test_a_host_needs_one_of_a_switchs_values(imagegen, project, gpu, value):
    install = "pip install torch==2.11.0 --index-url https://download.pytorch.org/whl"
    branches = (
        f'if [ "$FOR" = cuda ]; then {install}/cu126; elif [ "$FOR" = cuda128 ]; then {install}/cu128; fi'
    )
    project(files={"Dockerfile": f"FROM python:3.12\nARG FOR=cpu\nRUN {branches}"})
    done = imagegen("check", ".", "--gpu", gpu, "--driver", "580", "--json")
    assert (done.json["verdict"], f"--build-arg FOR={value}." in done.said) == ("ok", True)


def test_a_conda_file_that_leaves_torch_to_a_list_for_a_gpu(imagegen, project):
    for_gpu = "--index-url https://download.pytorch.org/whl/cu128\ntorch==2.9.1"
    project(files={"environment.yml": "dependencies: [pip: [timm]]", "requirements-cu128.txt": for_gpu})
    done = imagegen("check", ".", *A100, "--json")
    assert (done.json["verdict"], done.json["cuda_versions"]["wheel"]) == ("ok", "12.8")
    assert "environment.yml adds to the torch of requirements-cu128.txt" in done.said


def test_a_poetry_lock_with_torch_from_its_own_index_needs_no_other_wheels(imagegen, project):
    versions = {"torch": "2.0.1+cu117", "typing-extensions": "4.8.0"}
    entries = [f'[[package]]\nname = "{name}"\nversion = "{version}"' for name, version in versions.items()]
    project(files={"poetry.lock": "\n".join([*entries, '[metadata]\nlock-version = "2.0"'])})
    assert imagegen("check", "poetry.lock", *A100, "--json").json["verdict"] == "ok"


def test_a_list_that_only_chooses_torch_is_installed_with_the_guides_uv(imagegen, project):
    for_gpu = "--extra-index-url https://download.pytorch.org/whl/cu121\ntorch"
    guide = "uv pip install -r requirements-gpu.txt"
    project(files={"requirements-gpu.txt": for_gpu, "requirements.txt": "tqdm", "README.md": guide})
    assert imagegen("check", ".", *A100, "--json").json["cuda_versions"]["wheel"] == "12.1"


def test_uv_for_another_list_says_nothing_of_this_one(imagegen, project):
    listed = "--extra-index-url https://download.pytorch.org/whl/cu121\ntorch<2.7\ntqdm"
    project(files={"requirements-gpu.txt": listed, "README.md": "uv pip install -r requirements.txt"})
    assert imagegen("check", ".", *A100, "--json").json["cuda_versions"]["wheel"] == "12.4"


def test_a_parts_list_is_no_choice_in_place_of_the_one_that_includes_it(imagegen, project):
    for_gpu = "-r requirements.txt\ntorch==2.5.1"
    project(files={"backend/requirements.txt": "torch", "backend/requirements-cuda.txt": for_gpu})
    assert imagegen("check", ".", "--gpu", "RTX 5090", "--driver", "580", "--json").json["verdict"] == "fails"


def test_a_dockerfile_for_ascend_is_passed_over(imagegen, project):
    project(files={"Dockerfile.ascend": "FROM ascendai/cann:8.0", "requirements.txt": "torch==2.7.1"})
    assert imagegen("check", ".", *A100, "--json").json["verdict"] == "ok"


@pytest.mark.parametrize(("its_list", "is_told"), [("pandas", False), ("flask", True)])
def test_a_program_in_a_part_may_have_a_list_of_its_own(imagegen, project, its_list, is_told):
    part = {"backend/main.py": "import pandas", "backend/requirements.txt": its_list}
    project(files={"requirements.txt": "torch==2.7.1", **part})
    assert ("imports pandas" in imagegen("check", ".", *A100).said) == is_told


@pytest.mark.parametrize(
    ("others", "guide", "verdict"),
    [("", "", "fails"), ("torch==2.7.1", "", "risky"), ("", "export CMAKE_ARGS=-DGGML_CUDA=on", "unknown")],
)
def test_llama_cpp_is_for_the_cpu_unless_a_guide_says_more(imagegen, project, others, guide, verdict):
    project(files={"backend/requirements.txt": f"llama-cpp-python\n{others}", "README.md": guide})
    done = imagegen("check", ".", *A100, "--json")
    assert (done.json["verdict"], "with CUDA off" in done.said) == (verdict, not guide)


def test_a_parts_list_that_was_judged_is_not_said_to_be_left(imagegen, project):
    project(files={"backend/requirements.txt": "timm", "backend/requirements-cuda.txt": "torch==2.7.1"})
    said = imagegen("check", ".", *A100).said
    assert "was judged after it" in said and "not judged" not in said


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
    ("driver", "words"), [("550", "extra cu126 suits"), ("580", "plain install was judged")]
)
def test_an_extra_serves_where_the_plain_torch_does_not(imagegen, project, driver, words):
    manifest = """
        [project]
        name = "app"
        dependencies = ["torch==2.11.0"]
        optional-dependencies = {cu126 = ["torch"]}
        [tool.uv]
        sources = {torch = [{index = "old", extra = "cu126"}]}
        index = [{name = "old", url = "https://download.pytorch.org/whl/cu126", explicit = true}]
    """
    project(files={"pyproject.toml": manifest})
    done = imagegen("check", ".", "--gpu", "A100", "--driver", driver)
    assert (done.code, words in done.said) == (0, True)


def test_a_list_for_torch_is_judged_with_the_project_that_a_guide_installs(imagegen, project):
    manifest = '[project]\nname = "app"\ndependencies = ["torch", "peft==0.16.0"]'
    guide = "pip install -r requirements-cu126.txt\npip install -e ."
    project(files={"requirements-cu126.txt": "torch==2.7.1", "pyproject.toml": manifest, "README.md": guide})
    assert "HybridCache" in imagegen("check", ".", *A100).said


def test_another_list_with_a_package_from_git_is_named(imagegen, project):
    project(
        files={"requirements.txt": "torch==2.7.1", "requirements-model.txt": "git+https://example.org/a.git"}
    )
    assert "requirements-model.txt was not judged" in imagegen("check", ".", *A100).said


@pytest.mark.parametrize(
    ("channels", "torch", "is_told"),
    [
        ("conda-forge, pytorch", "pytorch", True),
        ("pytorch, conda-forge", "pytorch", False),
        ("conda-forge, pytorch", "pytorch::pytorch", False),
    ],
)
def test_pytorch_cuda_does_not_choose_among_conda_forges_builds(imagegen, project, channels, torch, is_told):
    text = f"channels: [{channels}, nvidia]\ndependencies: [python=3.11, '{torch}', pytorch-cuda=12.1]"
    project(files={"environment.yml": text})
    assert ("conda-forge comes before" in imagegen("check", ".", *A100).said) == is_told


@pytest.mark.parametrize(
    ("other", "is_told"), [("notes.txt", True), ("app/models/net.py", False), (".gitmodules", False)]
)
def test_a_package_of_the_projects_that_was_never_committed(imagegen, project, other, is_told):
    project(files={"requirements.txt": "torch==2.7.1", "main.py": "from models import net", other: "x = 1"})
    assert ("imports models, which is not" in imagegen("check", ".", *A100).said) == is_told


@pytest.mark.parametrize(("gpu", "driver"), [("T4", "470"), ("RTX 5090", "580")])
def test_lists_for_each_cuda_need_not_have_like_names(imagegen, project, gpu, driver):
    wanted = "--extra-index-url https://download.pytorch.org/whl/{0}\ntorch==2.7.1+{0}"
    names = {"cu118": "requirements-pascal-cu118.txt", "cu128": "requirements-cu128-server.txt"}
    project(files={name: wanted.format(cuda) for cuda, name in names.items()})
    done = imagegen("check", ".", "--gpu", gpu, "--driver", driver)
    assert (done.code, "only one of *cu*.txt" in done.said) == (0, True)


def test_a_host_needs_one_of_the_compose_files_for_each_cuda(imagegen, project):
    files = {}
    for cuda, torch in (("118", "2.0.1"), ("128", "2.8.0")):
        files[f"compose-cuda{cuda}.yaml"] = (
            f"services: {{app: {{build: {{dockerfile: D{cuda}}}, gpus: all}}}}"
        )
        files[f"D{cuda}"] = f"FROM python:3.11\nRUN pip install torch=={torch}"
    project(files=files)
    done = imagegen("check", ".", "--gpu", "RTX 5090", "--driver", "580")
    assert (done.code, "Found in compose-cuda128.yaml:app" in done.said) == (0, True)


def test_a_conda_file_with_no_cuda_in_its_name_is_one_of_the_choices(imagegen, project):
    text = "dependencies: [python=3.11, pip, pip: [torch=={}]]"
    project(
        files={"environment-gpu.yml": text.format("2.5.1"), "environment-gpu-cu128.yml": text.format("2.8.0")}
    )
    done = imagegen("check", ".", "--gpu", "RTX 5090", "--driver", "580")
    assert (done.code, "only one of environment-gpu-cu*.yml" in done.said) == (0, True)


@pytest.mark.parametrize("name", ["requirements_cuda121.txt", "requirements-cuda12.1.txt"])
def test_a_list_gets_the_guides_torch_for_its_cuda_in_any_spelling(imagegen, project, name):
    step = "pip install torch==2.5.1 torchvision --index-url https://download.pytorch.org/whl/{}\n"
    project(files={name: "timm", "README.md": step.format("cu124") + step.format("cu121")})
    assert imagegen("check", ".", *A100, "--json").json["cuda_versions"]["wheel"] == "12.1"


@pytest.mark.parametrize(("subject", "verdict"), [(".", "risky"), ("requirements.txt", "fails")])
def test_a_list_that_has_outgrown_its_python_version_file(imagegen, project, subject, verdict):
    project(
        files={
            "requirements.txt": "torch==2.7.1\nnumpy==2.3.5\ncontourpy==1.3.3",
            ".python-version": "3.10.13",
        }
    )
    done = imagegen("check", subject, *A100, "--json")
    assert (done.json["verdict"], "judged on 3.11" in done.said) == (verdict, subject == ".")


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


@pytest.mark.parametrize(
    ("listed", "gpu", "driver", "words"),
    [
        ("timm", "T4", "470", "README.md:2: info"),
        ("timm", "A100", "550", "README.md:1: info"),
        ("timm", "RTX 5090", "580", "judged by itself"),
        ("onnxruntime-gpu", "RTX 5090", "580", "judged by itself"),
        ("tqdm", "RTX 5090", "580", "None of the ways to install requirements.txt"),
    ],
)
def test_a_host_needs_one_of_the_guides_steps_for_torch(imagegen, project, listed, gpu, driver, words):
    step = "pip install torch==2.5.1 torchvision --index-url https://download.pytorch.org/whl/{}\n"
    project(files={"requirements.txt": listed, "README.md": step.format("cu124") + step.format("cu118")})
    done = imagegen("check", ".", "--gpu", gpu, "--driver", driver)
    assert (done.code, words in done.said) == (int(listed == "tqdm"), True)


def test_a_twin_for_a_family_of_gpus_may_leave_torch_to_others(imagegen, project):
    project(files={"requirements.txt": "torch==2.5.1", "requirements-blackwell.txt": "timm"})
    assert imagegen("check", ".", "--gpu", "RTX 5090", "--driver", "580").code == 0


def test_a_training_script_among_the_scripts_is_a_main_program(imagegen, project):
    code = "from transformers import TrainingArguments\nTrainingArguments(evaluation_strategy='no')"
    project(
        files={
            "requirements.txt": "torch\ntransformers",
            "main.py": "x = 1",
            "scripts/training/train_lm.py": code,
        }
    )
    assert "scripts/training/train_lm.py:2: warning" in imagegen("check", ".", *A100).said


@pytest.mark.parametrize(("more", "is_told"), [("", True), ("unsloth", False)])
def test_unsloth_mends_the_trainers_only_where_it_is_installed(imagegen, project, more, is_told):
    code = (
        "import transformers\nuse_unsloth = False\ntransformers.TrainingArguments(evaluation_strategy='no')"
    )
    project(files={"requirements.txt": f"torch\ntransformers\n{more}", "main.py": code})
    assert ("evaluation_strategy" in imagegen("check", ".", *A100).said) == is_told


@pytest.mark.parametrize(
    ("other", "verdict"), [("a/requirements-ui.txt", "ok"), ("b/requirements.txt", "unknown")]
)
def test_a_list_of_strange_packages_beside_the_one_for_torch(imagegen, project, other, verdict):
    project(files={"a/requirements-model.txt": "torch==2.7.1", other: "never-heard-of"})
    done = imagegen("check", ".", *A100, "--json")
    assert (done.json["verdict"], other in done.said) == (verdict, True)


def test_pytorch_cuda_needs_pytorchs_channel(imagegen, project):
    project(files={"environment.yml": "channels: [conda-forge]\ndependencies: [pytorch, pytorch-cuda=12.1]"})
    said = imagegen("check", ".", *A100).said
    assert "Only the channel pytorch has" in said and "comes before" not in said


@pytest.mark.parametrize(("more", "is_told"), [("", True), ("torchao", False)])
def test_torchtune_needs_a_torchao_that_it_does_not_ask_for(imagegen, project, more, is_told):
    project(files={"requirements.txt": f"torch\ntorchtune\n{more}", "main.py": "import torchtune"})
    assert ("needs torchao" in imagegen("check", ".", *A100).said) == is_told


def test_an_open_line_does_not_keep_two_large_packages_from_being_settled(imagegen, project):
    project(files={"requirements.txt": "vllm\nunsloth\ntransformers\ntrl\ntorch"})
    done = imagegen("check", "requirements.txt", "--gpu", "H100", "--driver", "580")
    assert (done.code, "and is beside" in done.said) == (0, False)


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
