import pytest


@pytest.fixture
def check(imagegen, project):
    def call(dockerfile, *options, files=None):
        project(files={"Dockerfile": dockerfile} | (files or {}))
        return imagegen("check", "--dockerfile", "Dockerfile", *options, "--json")

    return call


def test_from_is_followed_through_args_and_stages(check):
    dockerfile = """
        ARG CUDA=12.4.1
        ARG OS
        FROM nvidia/cuda:11.8.0-devel-ubuntu22.04 AS unused
        FROM --platform=linux/amd64 nvidia/cuda:${CUDA}-devel-${OS:-ubuntu22.04} as Build
        ARG ARCHS="8.0;8.6"
        ENV TORCH_CUDA_ARCH_LIST=$ARCHS
        FROM nvidia/cuda:12.2.2-runtime-ubuntu22.04 AS slim
        FROM slim
        COPY --from=build /out /out
    """
    done = check(dockerfile, "--gpu", "H100", "--driver", "550")
    assert done.json["cuda_versions"] == {"driver": "12.4", "image": "12.2", "nvcc": "12.4", "wheel": None}
    assert [(each["code"], each["line"]) for each in done.json["findings"]] == [("sm-not-built", 6)]
    assert check(dockerfile, "--gpu", "H100", "--driver", "550", "--build-arg", "ARCHS=9.0").code == 0


@pytest.mark.parametrize(
    ("install", "cuda"),
    [
        ("pip install torch==2.7.1", "12.6"),
        (
            "pip3 install --no-cache-dir \\\n 'torch==2.7.1' --index-url https://download.pytorch.org/whl/cu128",
            "12.8",
        ),
        ("python -m pip install torch==2.0.1+cu118 && pip install torch numpy", "11.8"),
        ("uv pip install --system torch --index-url=https://download.pytorch.org/whl/cu121", "12.1"),
        ("pip install 'torch>=2.1,<2.6'", "12.4"),
        ("--mount=target=/src pip install -r /src/requirements.txt", "11.7"),
        ("conda install -y pytorch=2.1.2 pytorch-cuda=11.8 -c pytorch", "11.8"),
        ("<<EOF\nset -e\npip install torch==2.8.0\nEOF", "12.8"),
        ("pip install torchinfo", None),
    ],
)
def test_the_wheel_that_pip_would_install(check, install, cuda):
    done = check(
        f"FROM python:3.11-slim\nRUN {install}\n",
        "--no-host",
        files={"requirements.txt": "torch==2.0.1  # pinned\n"},
    )
    assert done.json["cuda_versions"]["wheel"] == cuda


@pytest.mark.parametrize(
    ("step", "runs"),
    [
        ("ENV TORCH_CUDA_ARCH_LIST 7.5 8.0", False),
        ('RUN TORCH_CUDA_ARCH_LIST="7.5 8.0+PTX" pip install git+https://example.com/a/b', True),
        ("RUN cmake -DCMAKE_CUDA_ARCHITECTURES=80 ..", True),
        ('RUN cmake -DCMAKE_CUDA_ARCHITECTURES="75-real;80-real" ..', False),
        ("RUN cmake -DSM=80 ..", False),
        ("RUN nvcc -gencode arch=compute_80,code=sm_80 a.cu", False),
        ("RUN nvcc -arch=sm_80 a.cu", True),
        ("ENV CUDAARCHS=native", True),
    ],
)
def test_arch_variables(check, step, runs):
    assert (check(f"FROM nvidia/cuda:12.4.1-devel-ubuntu22.04\n{step}\n", "--gpu", "H100").code == 0) is runs


def test_turning_the_requirement_off_only_moves_the_failure(check):
    start, host = (
        "FROM nvidia/cuda:12.6.3-devel-ubuntu22.04\nENV SM=86\n",
        ["--gpu", "3090", "--driver", "550"],
    )
    assert "container-requirement" in check(start + 'ENV NVIDIA_REQUIRE_CUDA=""', *host).codes
    assert check(start + "ENV NVIDIA_DISABLE_REQUIRE=1", *host).codes == {"forward-compat-unsupported"}
    assert check(start + "ENV NVIDIA_DISABLE_REQUIRE=1\nRUN rm -rf /usr/local/cuda/compat", *host).code == 0


@pytest.mark.parametrize(
    ("text", "said"),
    [("RUN true", "no FROM"), ("ARG V\nFROM nvidia/cuda:$V-base", "--build-arg"), ("FROM ", "")],
)
def test_a_dockerfile_that_names_no_image(check, text, said):
    done = check(text, "--no-host")
    assert done.code == 2
    assert said in done.said


ON_JAMMY = "FROM nvidia/cuda:12.4.1-base-ubuntu22.04\n"
A100 = ("--gpu", "A100", "--driver", "570")


@pytest.mark.parametrize(
    ("steps", "verdict"),
    [
        ("RUN apt-get install -y python3.12 python3.12-venv", "fails"),
        ("RUN apt-get install -y python3.9", "risky"),
        ("RUN apt-get install -y python3.12-venv || true", "risky"),
        ("RUN apt-get install -y python3.10-venv python3.11-dev", "ok"),
        ("RUN add-apt-repository ppa:deadsnakes/ppa\nRUN apt-get install -y python3.12-venv", "ok"),
        ("RUN echo deb x y main | tee /etc/apt/sources.list.d/a.list && apt install python3.12-dev", "ok"),
        ("RUN echo deb x y main >>/etc/apt/sources.list && apt install python3.12-dev", "ok"),
    ],
)
def test_a_python_that_ubuntu_lacks(check, steps, verdict):
    assert check(ON_JAMMY + steps, *A100).json["verdict"] == verdict


def test_an_included_list_that_is_not_copied_fails_the_build(check):
    files = {"requirements.txt": "-r lists/gpu.txt", "lists/gpu.txt": "torch==2.7.1"}
    steps = "FROM python:3.12-slim\nCOPY {} ./\nRUN pip install -r requirements.txt"
    done = check(steps.format("requirements.txt"), *A100, files=files)
    assert (done.json["verdict"], "COPY `lists/gpu.txt`" in done.said) == ("fails", True)
    assert check(steps.format("."), *A100, files=files).json["verdict"] == "ok"


@pytest.mark.parametrize(
    ("wanted", "gpu", "verdict"),
    [
        ("'tensorflow-gpu>=1.12'", "T4", "fails"),
        ("vllm==0.5.5", "T4", "ok"),
        ("vllm-flash-attn==2.6.1", "T4", "fails"),
    ],
)
def test_packages_that_are_not_what_they_seem(check, wanted, gpu, verdict):
    steps = (
        f"FROM nvidia/cuda:12.1.1-runtime-ubuntu22.04\nRUN apt install python3-pip && pip install {wanted}"
    )
    assert check(steps, "--gpu", gpu, "--driver", "550").json["verdict"] == verdict


@pytest.mark.parametrize(
    ("python", "wanted", "is_noted"),
    [("3.10", "torch==2.1.2", True), ("3.8", "torch==2.1.2", False), ("3.10", "torch==2.4.0", False)],
)
def test_an_open_numpy_is_noted_where_it_breaks_a_package(check, python, wanted, is_noted):
    done = check(f"FROM python:{python}\nRUN pip install {wanted}", *A100)
    assert (done.json["verdict"], "numpy<2" in done.said) == ("ok", is_noted)


def test_a_recommendation_holds_numpy_back(imagegen, project):
    project(files={"requirements.txt": "numpy\nonnxruntime-gpu==1.14.0"})
    done = imagegen("check", "requirements.txt", "--gpu", "T4", "--driver", "470.256.02", "--json")
    assert done.json["verdict"] == "fails"
    assert done.json["suggestion"]["install"][-1].endswith("onnxruntime-gpu==1.14.0 'numpy<2'")


def test_a_host_needs_one_of_the_dockerfiles_that_differ_by_cuda(imagegen, project):
    on = "FROM nvidia/cuda:{}-base-ubuntu22.04\n"
    project(files={"Dockerfile.cuda12": on.format("12.4.1"), "Dockerfile.cuda13": on.format("13.0.2")})
    done = imagegen("check", ".", "--gpu", "RTX 4090", "--driver", "550", "--json")
    assert (done.json["verdict"], "Dockerfile.cuda12: A host needs only one" in done.said) == ("ok", True)
    done = imagegen("check", ".", "--gpu", "RTX 4090", "--driver", "525", "--json")
    assert (done.json["verdict"], "None of Dockerfile.cuda* runs" in done.said) == ("fails", True)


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
    ],
)
def test_an_image_with_nvidias_old_apt_key(imagegen, project, steps, is_said):
    project(files={"Dockerfile": f"FROM tensorflow/tensorflow:2.4.0-gpu\n{steps}"})
    assert ("NO_PUBKEY" in imagegen("check", ".", *A100, "--json").said) == is_said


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
    steps = f"FROM nvidia/cuda:12.4.1-base-ubuntu22.04\nRUN curl -LO https://example.org/{name}"
    project(files={"Dockerfile": steps})
    assert imagegen("check", ".", *A100, "--json").json["verdict"] == verdict


def test_a_cmake_project_for_cuda_is_not_hidden_by_its_tools_list(imagegen, project):
    project(files={"requirements.txt": "ruff", "CMakeLists.txt": "find_package(CUDAToolkit)"})
    assert imagegen("check", ".", *A100, "--json").json["verdict"] == "unknown"


@pytest.mark.parametrize(("numpy", "verdict"), [("1.24.3", "ok"), ("2.1", "risky")])
def test_condas_numpy_counts(imagegen, project, numpy, verdict):
    listed = f"dependencies: [python=3.11, pytorch::pytorch=2.2.1, pytorch-cuda=11.8, numpy={numpy}]"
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
