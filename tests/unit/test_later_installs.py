"""What an install does to the packages that a base image or an earlier step has left."""

import pytest

NGC = "nvcr.io/nvidia/pytorch:24.10-py3"
CONSTRAINED = "nvcr.io/nvidia/pytorch:25.04-py3"
NIGHTLY = "runpod/pytorch:2.8.0-py3.11-cuda12.8.1-cudnn-devel-ubuntu22.04"
VLLM = "vllm/vllm-openai:v0.8.5"
PYTORCH = "pytorch/pytorch:2.5.1-cuda12.4-cudnn9-devel"
OLD_PYTORCH = "pytorch/pytorch:1.13.1-cuda11.6-cudnn8-runtime"
BOTH_RUNTIMES = "pip install onnxruntime==1.22.0 onnxruntime-gpu==1.22.0 && pip uninstall -y onnxruntime"
CUDA = "nvidia/cuda:12.4.1-cudnn-devel-ubuntu22.04\nRUN apt-get update && apt-get install -y python3-pip"
PYG = "https://data.pyg.org/whl/torch-$(python -c 'import torch; print(torch.__version__)').html"
CU128 = "https://download.pytorch.org/whl/cu128"
NVIDIAS_WHEELS = "/usr/local/lib/python3.*/site-packages/nvidia"
OTHER_TORCH = "pip install torch==2.6.0 torchvision"
CONSTRAINTS = "/etc/pip/constraint.txt"


@pytest.fixture
def check(imagegen, project):
    def run(base, command, gpu="A100"):
        project(files={"Dockerfile": f"FROM {base}\nRUN {command}\n"})
        return imagegen("check", "Dockerfile", "--gpu", gpu, "--driver", "550.127.05", "--json").json

    return run


def faults(answer):
    return " ".join(each["message"] for each in answer["findings"] if each["severity"] != "info")


@pytest.mark.parametrize(
    ("base", "command"),
    [
        (NGC, "pip install timm 'torchvision>=0.15' torch"),
        (NGC, "pip install tensorrt 'transformer-engine[pytorch]' flash-attn"),
        (NGC, "pip install torch==2.5.0a0+e000cf0ad9.nv24.10 torchvision==0.20.0a0"),
        (NGC, "pip install 'torch>=2.5.0a0,<=2.5.0'"),
        (NGC, "pip freeze > held.txt && pip install -c held.txt timm bitsandbytes"),
        (NGC, OTHER_TORCH),
        ("runpod/pytorch:0.7.0-ubuntu2204-cu1241-torch260", "pip install timm"),
        (OLD_PYTORCH, "pip install timm torchtext"),
        (OLD_PYTORCH, "pip install torch==2.4.0 torchvision"),
        (PYTORCH, "pip install -U timm"),
        (CUDA, "uv pip install --system timm --exclude-newer 2025-01-20"),
        (CUDA, "pip install torch --uploaded-prior-to 2025-01-20"),
        (CUDA, f"pip install torch==2.5.1 && rm -rf {NVIDIAS_WHEELS}"),
        (PYTORCH, "uv pip install --system timm"),
        (PYTORCH, "uv pip install --system -U timm torch==2.5.1"),
        (PYTORCH, "pip install --target /app requests"),
        (PYTORCH, "conda install python=3.12 && pip install torch==2.6.0"),
        (PYTORCH, f"pip install torch-scatter -f {PYG}"),
        (CUDA, f"{BOTH_RUNTIMES} && pip install --force-reinstall onnxruntime-gpu==1.22.0"),
        (NIGHTLY, "pip install 'torchaudio>=2.4' timm"),
        ("tensorflow/tensorflow:2.13.0-gpu", "pip install keras"),
        ("tensorflow/tensorflow:2.15.0-gpu", "pip install opencv-python-headless tensorflow"),
        ("vllm/vllm-openai:v0.6.3", "pip install transformers bitsandbytes 'vllm[audio]'"),
        (VLLM, "pip install 'transformers>=4.51'"),
        (CONSTRAINED, "pip install -U torch timm"),
        (CONSTRAINED, f"PIP_CONSTRAINT= {OTHER_TORCH}"),
        (CONSTRAINED, f"env -u PIP_CONSTRAINT {OTHER_TORCH}"),
        (CONSTRAINED, f"truncate -s 0 {CONSTRAINTS} && {OTHER_TORCH}"),
        (CONSTRAINED, f"sed -i '/torch/d' {CONSTRAINTS} && {OTHER_TORCH}"),
    ],
)
def test_what_the_image_holds_is_left_alone(check, base, command):
    answer = check(base, command)
    assert (answer["verdict"], faults(answer)) == ("ok", "")


@pytest.mark.parametrize(
    ("base", "command", "verdict", "words"),
    [
        (NGC, "pip install 'torch>=2.5' torchvision", "fails", "needs driver 580"),
        (NGC, "pip install -U torchvision", "fails", "needs driver 580"),
        (
            NGC,
            "pip install torch==2.5.0",
            "risky",
            "torchvision (from the base image) requires torch==2.5.0a0",
        ),
        (NGC, f"{OTHER_TORCH} flash-attn", "risky", "pip keeps that, and it no longer loads"),
        (OLD_PYTORCH, "pip install torchaudio", "risky", "is beside torch 2.6.0+cu124"),
        (OLD_PYTORCH, "pip install albumentations", "risky", "NumPy 1"),
        (PYTORCH, "uv pip install --system -P torch accelerate==1.0.1", "fails", "needs driver 580"),
        ("python:3.12", f"pip install torch==2.5.1 && rm -rf {NVIDIAS_WHEELS}", "fails", "needs lib"),
        (
            "continuumio/miniconda3:24.1.2-0",
            "conda install pytorch -c pytorch",
            "risky",
            "may take the CPU's",
        ),
        (PYTORCH, "uv pip install --system -U timm", "fails", "needs driver 580"),
        (PYTORCH, "pip install -U --upgrade-strategy eager timm", "fails", "needs driver 580"),
        (PYTORCH, "pip install --target /app timm", "fails", "needs driver 580"),
        (PYTORCH, "uv venv --system-site-packages && uv pip install timm", "fails", "needs driver 580"),
        (PYTORCH, "conda install python=3.12", "risky", "no longer found"),
        (CUDA, f"{BOTH_RUNTIMES} && pip install onnxruntime-gpu", "risky", "takes the files of"),
        (CUDA, "pip install 'jax[cuda12]==0.4.30'\nRUN pip install flax", "risky", "requires jaxlib==0.4.30"),
        (
            CUDA,
            "pip install torch==2.7.0 -i https://download.pytorch.org/whl/cu124",
            "fails",
            "2.4.0 to 2.6.0",
        ),
        (VLLM, "pip install -U transformers", "risky", "all_special_tokens_extended"),
        (VLLM, "pip install 'transformers>=4.55'", "risky", "all_special_tokens_extended"),
        ("tensorflow/tensorflow:2.15.0-gpu", "pip install 'keras>=3'", "risky", "requires keras<2.16"),
        ("tensorflow/tensorflow:2.15.0-gpu", "pip install opencv-python-headless", "fails", "NumPy 1"),
        (CONSTRAINED, OTHER_TORCH, "fails", "the constraint torch==2.7.0a0"),
        (CONSTRAINED, "pip install xformers==0.0.29.post3", "risky", "needs torch 2.6.0"),
        (
            "python:3.12",
            "echo 'torch<2.5' > c.txt && pip install -c c.txt torch==2.6.0",
            "fails",
            "forbids it",
        ),
    ],
)
def test_a_step_that_does_replace_it_is_judged(check, base, command, verdict, words):
    answer = check(base, command)
    assert (answer["verdict"], words in faults(answer)) == (verdict, True)


def test_the_images_flash_attn_counts_only_where_a_step_names_it(check):
    assert check(NGC, "pip install timm", gpu="T4")["verdict"] == "ok"
    assert "older than Ampere" in faults(check(NGC, "pip install flash-attn", gpu="T4"))


def test_flags_find_it_too(imagegen):
    answer = imagegen(
        "check", "--image", NGC, "--package", "timm", "--gpu", "A100", "--driver", "550", "--json"
    )
    assert answer.json["verdict"] == "ok"


@pytest.mark.parametrize(
    ("base", "command", "remedy"),
    [
        (PYTORCH, "pip install torchao", "Ask for 'torchao<0.13'."),
        (PYTORCH, "pip install 'torchao<0.13'", None),
        (PYTORCH, "pip install torchcodec", "Ask for 'torchcodec<0.2'."),
        (PYTORCH, "pip install torchcodec==0.1.1", None),
        (PYTORCH, "pip install torchcodec -i https://download.pytorch.org/whl/cu121", None),
        (CUDA, "pip install torch==2.8.0 unsloth", "Ask for 'torchao<0.18'."),
        (
            CUDA,
            f"pip install torch==2.11.0 -i {CU128} && pip install torchcodec",
            "Ask for 'torchcodec<0.14'.",
        ),
        (CUDA, "pip install torch==2.11.0 torchcodec", None),
    ],
)
def test_torchs_companions_outgrow_it(check, base, command, remedy):
    remedies = [each.get("remedy") or "" for each in check(base, command)["findings"]]
    assert [each for each in remedies if "'torchao" in each or "'torchcodec" in each] == [remedy] * bool(
        remedy
    )


@pytest.mark.parametrize(
    ("packages", "stops"),
    [
        ("torchaudio==2.9.1", True),
        ("torchaudio==2.8.0", False),
        ("torchaudio==2.9.1 torchcodec==0.9.1", False),
    ],
)
def test_torchaudio_reads_files_through_torchcodec(imagegen, project, packages, stops):
    program = "import torchaudio\n\ndef read(path):\n    return torchaudio.load(path)\n"
    project(files={"requirements.txt": packages.replace(" ", "\n"), "main.py": program})
    done = imagegen("check", ".", "--gpu", "A100", "--driver", "570", "--json")
    assert ("needs torchcodec" in faults(done.json)) == stops


def test_no_remedy_asks_for_the_images_own_prerelease(check):
    remedies = [each["remedy"] for each in check(NGC, "pip install torch==2.6.0")["findings"]]
    assert "Use torchvision==0.21.0, or keep the image's own torch." in remedies


@pytest.mark.parametrize(
    ("install", "warns"),
    [("pip install", True), ("pip install --prefer-binary", False), ("uv pip install --system", False)],
)
def test_an_open_llama_cpp_python_may_come_as_pypis_source(check, install, warns):
    index = "--extra-index-url https://abetlen.github.io/llama-cpp-python/whl/cu124"
    assert ("from source" in faults(check(CUDA, f"{install} llama-cpp-python {index}"))) == warns


def test_a_replaced_torch_names_the_dependency_that_needs_it(check):
    answer = check(PYTORCH, "pip install lightning==2.5.0 peft==0.15.1")
    assert "(from accelerate), built with CUDA 13" in faults(answer)


def test_a_published_prerelease_is_not_the_images_own(check):
    packages = check(VLLM, "pip install transformers==5.0.0rc1")["packages"]
    assert [each["version"] for each in packages if each["name"] == "transformers"] == ["5.0.0rc1"]


def test_pip_tools_is_followed_as_a_module_too(check):
    steps = "echo torch==2.6.0 > requirements.in && python -m piptools compile && python -m piptools sync"
    answer = check("python:3.11", steps)
    assert (answer["verdict"], answer["packages"][0]["version"]) == ("ok", "2.6.0")
