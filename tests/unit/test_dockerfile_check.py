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
        (
            "RUN apt-get update && apt-get install -y git python3-pip\n"
            'RUN TORCH_CUDA_ARCH_LIST="7.5 8.0+PTX" pip install git+https://example.com/a/b',
            True,
        ),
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


WITH_PPAS = "RUN apt-get update && apt-get install -y software-properties-common\n"
ON_JAMMY = "FROM nvidia/cuda:12.4.1-base-ubuntu22.04\n"
A100 = ("--gpu", "A100", "--driver", "570")


@pytest.mark.parametrize(
    ("steps", "verdict"),
    [
        ("RUN apt-get install -y python3.12 python3.12-venv", "fails"),
        ("RUN apt-get install -y python3.9", "risky"),
        ("RUN apt-get install -y python3.12-venv || true", "risky"),
        ("RUN apt-get install -y python3.10-venv python3.11-dev", "ok"),
        (
            f"{WITH_PPAS}RUN add-apt-repository ppa:deadsnakes/ppa\nRUN apt-get install -y python3.12-venv",
            "ok",
        ),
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
        # Its vllm-flash-attn is no error. The warning is of pyairports.
        ("vllm==0.5.5 transformers==4.44.2", "T4", "risky"),
        ("vllm-flash-attn==2.6.1", "T4", "fails"),
    ],
)
def test_packages_that_are_not_what_they_seem(check, wanted, gpu, verdict):
    steps = (
        "FROM nvidia/cuda:12.1.1-runtime-ubuntu22.04\n"
        f"RUN apt update && apt install -y python3-pip && pip install {wanted}"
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


@pytest.mark.parametrize(("base", "verdict"), [("lab/caller:1.2-gpu", "unknown"), ("lab/base:1.2", "fails")])
def test_a_cpu_torch_may_stand_beside_the_gpu_program_of_an_unknown_image(check, base, verdict):
    step = "RUN pip install torch==2.5.1 --index-url https://download.pytorch.org/whl/cpu"
    assert check(f"FROM {base}\n{step}", "--gpu", "A100", "--driver", "550").json["verdict"] == verdict


@pytest.mark.parametrize(
    ("backend", "names", "steps", "verdict"),
    [
        ("hatchling.build", 'readme = "README.md"', "RUN pip install .", "fails"),
        ("hatchling.build", 'license = {file = "LICENSE"}', "RUN uv sync", "fails"),
        ("hatchling.build", 'license = {text = "MIT"}', "RUN uv sync", "ok"),
        ("hatchling.build", 'readme = "README.md"', "RUN uv sync --no-install-project", "ok"),
        ("hatchling.build", 'readme = "README.md"', "RUN uv pip install --system -r pyproject.toml", "ok"),
        ("hatchling.build", 'readme = "README.md"', "RUN touch README.md && pip install .", "ok"),
        ("hatchling.build", 'readme = "README.md"', "COPY *.md ./\nRUN pip install .", "ok"),
        ("hatchling.build", 'readme = "README.md"', "RUN pip install . || true", "risky"),
        ("setuptools.build_meta", 'readme = "README.md"', "RUN pip install .", "ok"),
    ],
)
def test_a_project_is_built_without_a_file_that_it_names(check, backend, names, steps, verdict):
    project = f'[project]\nname = "demo"\ndependencies = ["torch==2.6.0"]\n{names}\n'
    files = {"pyproject.toml": f'{project}[build-system]\nbuild-backend = "{backend}"', "README.md": ""}
    start = "FROM python:3.12\nWORKDIR /app\nCOPY pyproject.toml .\n"
    assert check(start + steps, "--gpu", "A100", "--driver", "550", files=files).json["verdict"] == verdict


@pytest.mark.parametrize(
    ("beside", "verdict"),
    [("", "risky"), ("transformers==4.45.2", "risky"), ("transformers==4.46.3", "fails")],
)
def test_transformers_imports_the_torchvision_that_an_upgrade_left_behind(check, beside, verdict):
    steps = f"FROM pytorch/pytorch:2.4.1-cuda12.4-cudnn9-devel\nRUN pip install torch==2.6.0 {beside}"
    assert check(steps, "--gpu", "A100", "--driver", "550").json["verdict"] == verdict


@pytest.mark.parametrize(("tags", "verdict"), [("-tags gpu", "unknown"), ("-tags netgo", "ok")])
def test_a_go_build_for_the_gpu_is_not_read(check, tags, verdict):
    steps = f"FROM nvidia/cuda:12.4.1-devel-ubuntu22.04\nRUN go build {tags} ./cmd/server"
    assert check(steps, "--gpu", "A100", "--driver", "550").json["verdict"] == verdict


@pytest.mark.parametrize(
    ("packages", "verdict"),
    [
        ("opencv-python numpy", "risky"),
        ("opencv-python==4.10.0.84 numpy", "ok"),
        ("opencv-python 'numpy<2'", "ok"),
        ("opencv-python scipy==1.11.4", "ok"),
        ("opencv-python && pip install 'numpy<2'", "ok"),
    ],
)
def test_the_newest_opencv_replaces_the_numpy_of_an_old_torch(check, packages, verdict):
    base = "FROM pytorch/pytorch:2.1.0-cuda11.8-cudnn8-runtime"
    steps = f"{base}\nRUN apt-get update && apt-get install -y libgl1 && pip install {packages}"
    assert check(steps, "--gpu", "A100", "--driver", "550").json["verdict"] == verdict


def test_pip_stops_at_a_command_in_a_list(check):
    steps = "FROM python:3.12\nCOPY list.txt .\nRUN pip install -r list.txt"
    done = check(
        steps, "--gpu", "A100", "--driver", "550", files={"list.txt": "torch==2.6.0\npip install rich"}
    )
    assert (done.json["verdict"], "List only the packages" in done.said) == ("fails", True)


@pytest.mark.parametrize(("option", "verdict"), [("", "unknown"), ("--require-hashes", "ok")])
def test_a_list_with_hashes_brings_nothing_else(check, option, verdict):
    steps = f"FROM python:3.12\nCOPY list.txt .\nRUN pip install {option} -r list.txt"
    files = {"list.txt": "some-sql-helper==1.0 --hash=sha256:00"}
    assert check(steps, "--gpu", "A100", "--driver", "550", files=files).json["verdict"] == verdict


def test_llama_cpps_own_list_may_run_on_a_gpu_that_the_toolkit_predates(check):
    steps = "RUN apt-get install cmake python3-pip && CMAKE_ARGS=-DGGML_CUDA=on pip install llama-cpp-python"
    done = check(f"FROM nvidia/cuda:12.4.1-devel-ubuntu22.04\n{steps}", "--gpu", "5090", "--driver", "580")
    assert done.json["verdict"] == "unknown"


@pytest.mark.parametrize(("numpy", "verdict"), [("1.23.4", "ok"), ("1.21.2", "fails")])
def test_a_pin_of_numpy_below_the_floor_of_another(check, numpy, verdict):
    steps = (
        f"RUN apt update && apt install -y python3-pip && pip install onnxruntime-gpu==1.17.1 numpy=={numpy}"
    )
    done = check(
        f"FROM nvidia/cuda:11.8.0-cudnn8-runtime-ubuntu22.04\n{steps}", "--gpu", "A100", "--driver", "550"
    )
    assert done.json["verdict"] == verdict


@pytest.mark.parametrize(
    ("more", "verdict"),
    [
        ("torch==2.5.1", "fails"),
        ("torch>=2.7", "fails"),
        ("torch>=2", "ok"),
        ("flask==2.0 flask==3.0", "fails"),
    ],
)
def test_one_install_cannot_ask_for_two_releases(check, more, verdict):
    words = " ".join(f"'{word}'" for word in more.split())
    steps = f"FROM python:3.11\nCOPY base.txt .\nRUN pip install -r base.txt {words}"
    done = check(steps, "--gpu", "A100", "--driver", "550", files={"base.txt": "torch==2.6.0"})
    assert done.json["verdict"] == verdict


@pytest.mark.parametrize(
    ("wanted", "verdict"),
    [
        ("torch==2.1.2 pandas", "risky"),
        ("torch==2.1.2", "ok"),
        ("torch==2.1.2 pandas==2.1.4", "ok"),
        ("torch==2.1.2 pandas 'numpy<2'", "ok"),
        ("torch==2.3.1 pandas", "ok"),
    ],
)
def test_numpy_2_comes_with_what_needs_any_numpy(check, wanted, verdict):
    done = check(f"FROM python:3.11\nRUN pip install {wanted}", "--gpu", "A100", "--driver", "550")
    assert done.json["verdict"] == verdict


def test_a_start_script_finds_the_gpu(check):
    script = "if command -v nvidia-smi && nvidia-smi; then pip install torch==2.6.0; else pip install jax; fi"
    steps = 'FROM python:3.11\nCOPY start.sh /\nCMD ["sh", "/start.sh"]'
    done = check(steps, "--gpu", "A100", "--driver", "550", files={"start.sh": script})
    assert (done.json["verdict"], done.json["cuda_versions"]["wheel"]) == ("ok", "12.4")


def test_the_long_term_release_of_torch(check):
    page = "https://download.pytorch.org/whl/lts/1.8/torch_lts.html"
    steps = f"FROM python:3.8\nRUN pip install torch==1.8.2+cu111 -f {page}"
    assert check(steps, "--gpu", "A100", "--driver", "550").json["verdict"] == "ok"


@pytest.mark.parametrize(
    ("python", "steps", "is_warned"),
    [
        ("3.7", "tensorflow-gpu==1.14.0", True),
        ("3.6", "tensorflow-gpu==1.14.0", False),
        ("3.9", "tensorflow==2.8.0", True),
        ("3.9", "tensorflow==2.8.2", False),
        ("3.7", "tensorflow==2.3.0", False),
        ("3.8", "tensorflow==2.3.0", True),
        ("3.9", "tensorflow==2.5.0", False),
        ("3.9", "tensorflow==2.5.0 tensorboard==2.5.0", True),
        ("3.9", "uv && uv pip install --system tensorflow==2.5.0", True),
        ("3.9", "tensorflow==2.8.0\nRUN pip install protobuf==3.20.3", False),
        ("3.9", "tensorflow==2.8.0\nENV PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION=python", False),
    ],
)
def test_an_old_tensorflow_needs_an_old_protobuf(check, python, steps, is_warned):
    done = check(f"FROM python:{python}\nRUN pip install {steps}", "--gpu", "T4", "--driver", "550")
    assert ("protobuf<3.21" in done.said) is is_warned


@pytest.mark.parametrize(
    ("folder", "verdict"),
    [("docker.1ms.run", "ok"), ("mirror.example/all/docker.io", "ok"), ("mirror.example", "unknown")],
)
def test_dockers_own_images_on_a_mirror(check, folder, verdict):
    assert check(f"FROM {folder}/python:3.11", "--gpu", "A100", "--driver", "550").json["verdict"] == verdict


@pytest.mark.parametrize(
    ("pip", "extra", "cuda"),
    [
        ("pip", "https://pypi.org/simple", "12.6"),
        ("pip", "https://mirrors.aliyun.com/pypi/simple/", "12.6"),
        ("pip", "https://pypi.nvidia.com", "12.1"),
        ("uv pip", "https://pypi.org/simple", "12.6"),
    ],
)
def test_pypi_as_the_extra_index_offers_its_torch_too(check, pip, extra, cuda):
    indexes = f"--index-url https://download.pytorch.org/whl/cu121 --extra-index-url {extra}"
    done = check(f"FROM python:3.11\nRUN {pip} install 'torch<2.8' {indexes}", "--no-host")
    assert done.json["cuda_versions"]["wheel"] == cuda


def test_the_jax_that_tensorflow_brings_needs_no_cudnn(check):
    steps = "FROM python:3.8\nRUN pip install jax==0.4.13 torch==2.4.1"
    assert "needs cuDNN 8" not in check(steps, "--gpu", "A100", "--driver", "550").said


def test_a_recommendation_keeps_no_numpy_that_its_framework_refuses(imagegen, project):
    project(files={"requirements.txt": "numpy==1.16.3\ntensorflow-gpu==1.15.4\nprotobuf<3.21"})
    done = imagegen("check", "requirements.txt", "--gpu", "A100", "--driver", "550", "--json")
    versions = {each["name"]: each["version"] for each in done.json["suggestion"]["packages"]}
    # From 2.8 it needs NumPy 1.20.
    assert (versions["tensorflow-gpu"], versions["numpy"]) == ("2.7.4", "1.16.3")


def test_a_release_with_no_wheel_is_no_way_to_keep_a_python(check):
    done = check("FROM python:3.11\nRUN pip install tensorflow-gpu==2.4.1", "--gpu", "T4", "--driver", "550")
    remedies = [each["remedy"] for each in done.json["findings"] if each["code"] == "python-unavailable"]
    assert remedies == ["Use Python 3.6 to 3.8."]


@pytest.mark.parametrize(
    ("version", "is_deleted"), [("2.3.0rc0", True), ("2.3.0", False), ("2.8.0rc0", False)]
)
def test_tensorflows_old_prereleases_are_gone(check, version, is_deleted):
    steps = f"FROM python:3.8\nRUN pip install tensorflow-gpu=={version}"
    findings = check(steps, "--gpu", "T4", "--driver", "550").json["findings"]
    assert any("deleted from PyPI" in each["message"] for each in findings) == is_deleted


@pytest.mark.parametrize(("torchvision", "verdict"), [("0.16.2", "ok"), ("0.17.0", "risky")])
def test_basicsr_needs_a_module_that_torchvision_dropped(check, torchvision, verdict):
    steps = f"FROM python:3.10\nRUN pip install basicsr==1.4.2 torchvision=={torchvision} 'numpy<2'"
    assert check(steps, "--gpu", "A100", "--driver", "550").json["verdict"] == verdict


@pytest.mark.parametrize(
    ("repair", "verdict"),
    [
        ("# execstack", "fails"),
        ("RUN patchelf --clear-execstack /usr/local/lib/python3.11/site-packages/torch/lib/*.so", "ok"),
        ("RUN python - <<END\nrun(['patchelf', '--clear-execstack', path])\nEND", "ok"),
        ("ENV GLIBC_TUNABLES=glibc.rtld.execstack=2", "ok"),
    ],
)
def test_an_executable_stack_can_be_repaired(check, repair, verdict):
    steps = f"FROM python:3.10-trixie\nRUN pip install torch==1.12.1 'numpy<2'\n{repair}"
    assert check(steps, "--gpu", "T4", "--driver", "550").json["verdict"] == verdict


def test_a_list_whose_only_index_is_pytorchs_is_not_called_fine(imagegen, project):
    lines = "--index-url https://download.pytorch.org/whl/cu121\ntorch==2.4.0\nscikit-learn"
    project(files={"requirements.txt": lines})
    assert imagegen("check", ".", "--gpu", "A100", "--driver", "550", "--json").json["verdict"] == "risky"


@pytest.mark.parametrize(
    ("wanted", "verdict"),
    [
        ("torch==2.3.1 diffusers==0.38.0", "ok"),
        ("torch==2.3.1 diffusers==0.35.1", "fails"),
        ("torch==2.4.1 diffusers==0.37.0", "fails"),
        ("torch==2.5.1 diffusers==0.38.0", "ok"),
        ("torch==2.5.1 diffusers==0.43.0", "risky"),
        ("torch==2.6.0 diffusers==0.35.2 peft==0.16.0 transformers==4.52.4", "fails"),
        ("torch==2.6.0 diffusers==0.35.2 peft==0.17.1 transformers==4.52.4", "ok"),
    ],
)
def test_diffusers_imports_only_beside_some_releases(check, wanted, verdict):
    steps = f"FROM python:3.11\nRUN pip install {wanted}"
    assert check(steps, "--gpu", "A100", "--driver", "550").json["verdict"] == verdict


@pytest.mark.parametrize(
    ("start", "verdict"),
    [
        ('CMD ["npm", "start"]', "unknown"),
        ("ENTRYPOINT /start.sh", "unknown"),
        ("", "fails"),
        ('CMD ["/bin/bash"]', "fails"),
        ("CMD sleep infinity", "fails"),
    ],
)
def test_an_old_nvcc_is_a_fault_only_in_an_image_to_compile_in(check, start, verdict):
    steps = f"FROM nvidia/cuda:11.8.0-devel-ubuntu22.04\n{start}"
    assert check(steps, "--gpu", "5090", "--driver", "580").json["verdict"] == verdict


@pytest.mark.parametrize(
    ("wanted", "verdict"),
    [("blinker", "ok"), ("some-video-pipeline", "unknown"), ("timm", "fails"), ("timm --no-deps", "ok")],
)
def test_ignoring_what_is_installed_replaces_the_torch_of_the_base(check, wanted, verdict):
    steps = f"FROM pytorch/pytorch:2.6.0-cuda12.4-cudnn9-devel\nRUN pip install --ignore-installed {wanted}"
    assert check(steps, "--gpu", "A100", "--driver", "550").json["verdict"] == verdict


@pytest.mark.parametrize(
    ("wanted", "verdict"),
    [("accelerate bitsandbytes", "unknown"), ("torchvision", "fails"), ("torch", "fails")],
)
def test_an_upgrade_keeps_the_torch_that_an_unknown_base_may_have(check, wanted, verdict):
    steps = f"FROM lab/trainer:latest\nRUN pip install -U {wanted}"
    assert check(steps, "--gpu", "A100", "--driver", "550").json["verdict"] == verdict
