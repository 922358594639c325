"""The verdict on a project folder with a compose file."""

import pytest

A100 = ("--gpu", "A100", "--driver", "570")
GPU_PART = "FROM python:3.11\nRUN pip install torch==2.5.1"


def test_a_compose_file_that_swaps_in_a_gpus_image(imagegen, project):
    main = "services:\n  web: {build: .}\n  model: {image: 'python:3.12'}  # no nvidia"
    for_gpu = "services:\n  model: {image: 'nvidia/cuda:12.4.1-base-ubuntu22.04', gpus: all}"
    project(files={"compose.yaml": main, "compose.cuda.yaml": for_gpu, "Dockerfile": "FROM nginx"})
    assert "compose.cuda.yaml" in imagegen("check", ".", *A100).out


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


def test_compose_finds_a_dockerfile_in_lower_case_and_passes_over_an_exporter(imagegen, project):
    services = "services:\n  app: {build: ., gpus: all}\n  watch: {image: nvidia/dcgm-exporter:4, gpus: all}"
    project(files={"compose.yaml": services, "dockerfile": "FROM python:3.12\nRUN pip install torch==2.6.0"})
    assert imagegen("check", ".", *A100, "--json").json["verdict"] == "ok"


def test_a_service_with_no_dockerfile_gives_way(imagegen, project):
    service = "services:\n  app:\n    build: .\n    gpus: all"
    project(files={"compose.yaml": service, "Dockerfile.gpu": GPU_PART})
    assert "Found in Dockerfile.gpu" in imagegen("check", ".", *A100).out


def test_a_compose_file_under_docker_chooses_the_stage(imagegen, project):
    stages = "FROM python:3.12 AS gpu\nRUN pip install torch==2.7.1\nFROM python:3.12\nRUN pip install jax"
    service = "services:\n  app:\n    build: {context: ., target: gpu}\n    gpus: all"
    project(files={"docker/Dockerfile": stages, "docker/compose.gpu.yaml": service})
    assert imagegen("check", ".", *A100, "--json").json["verdict"] == "ok"


@pytest.mark.parametrize(("command", "verdict"), [("nvidia-smi -L", "ok"), ("make", "fails")])
def test_a_service_that_only_looks_at_the_gpu(imagegen, project, command, verdict):
    services = f"""
        services:
          app: {{image: "pytorch/pytorch:2.7.1-cuda12.8-cudnn9-runtime", gpus: all}}
          look: {{image: "nvidia/cuda:12.4.1-devel-ubuntu22.04", gpus: all, command: {command}}}
    """
    project(files={"compose.yaml": services})
    assert imagegen("check", ".", "--gpu", "5090", "--driver", "580", "--json").json["verdict"] == verdict


def test_a_published_image_gives_way_to_a_parts_dockerfile_for_a_gpu(imagegen, project):
    compose = "services:\n  app:\n    image: registry.example/app:gpu\n    gpus: all"
    dockerfile = "FROM python:3.11\nRUN pip install torch==2.7.1"
    project(files={"compose.yaml": compose, "app/Dockerfile.gpu": dockerfile})
    assert "Found in app/Dockerfile.gpu" in imagegen("check", ".", *A100).said


def test_a_build_that_is_commented_out_builds_nothing(imagegen, project):
    services = "services:\n  app:\n    image: example.org/a/b\n    # build: .\n    gpus: all"
    project(files={"compose.yaml": services, "Dockerfile": "FROM python:3.11\nRUN pip install torch==2.7.1"})
    report = imagegen("check", ".", "--gpu", "A100", "--driver", "580", "--json").json
    assert report["subjects"] == [{"name": "Dockerfile", "verdict": "ok"}]


def test_the_plainest_compose_file_for_a_gpu_is_judged(imagegen, project):
    service = "services: {{model: {{build: {{dockerfile: {}}}, gpus: all}}}}"
    files = {"compose.gpu.yml": service.format("Main"), "compose.gpu-2.yml": service.format("Second")}
    project(files=files | dict.fromkeys(("Main", "Second"), "FROM nvidia/cuda:12.4.1-base-ubuntu22.04"))
    subjects = imagegen("check", ".", *A100, "--json").json["subjects"]
    assert [each["name"] for each in subjects] == ["compose.gpu.yml:model"]


@pytest.mark.parametrize(
    ("listed", "verdict"),
    [("torch==2.9.0+cu130", "fails"), ("sentence-transformers", "ok"), ("jax", "ok"), ("requests", "ok")],
)
def test_a_ready_server_does_not_hide_the_projects_own_gpu_code(imagegen, project, listed, verdict):
    compose = "services:\n  llm:\n    image: ghcr.io/ggml-org/llama.cpp:server-cuda\n    gpus: all\n"
    project(files={"compose.yaml": compose, "requirements.txt": listed})
    assert imagegen("check", ".", "--gpu", "A100", "--driver", "550", "--json").json["verdict"] == verdict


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


def test_a_pair_of_compose_files_under_infra_gives_the_build_arguments(imagegen, project):
    files = {
        "infra/compose.base.yaml": "services: {api: {build: {context: ..}}}",
        "infra/compose.gpu.yaml": "services: {api: {gpus: all, build: {args: {BUILD: cu126}}}}",
        "Dockerfile": "FROM python:3.12\nARG BUILD=cpu\n"
        "RUN pip install torch==2.7.1 -i https://download.pytorch.org/whl/$BUILD",
    }
    project(files=files)
    done = imagegen("check", ".", *A100)
    assert (done.code, "Found in infra/compose.gpu.yaml:api" in done.out) == (0, True)
