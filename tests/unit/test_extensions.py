"""Packages that come from their makers' pages of wheels, or compile while they are installed."""

import pytest

from imagegen.catalog.extensions import extensions, prebuilt
from imagegen.catalog.storage import read_section

# Left to itself, mmcv's OpenCV would bring a NumPy that breaks this torch.
OPENCV = "RUN apt-get update && apt-get install -y libgl1 && pip install 'numpy<2' opencv-python\n"
DEVEL = "FROM pytorch/pytorch:2.1.2-cuda12.1-cudnn8-devel\nRUN apt-get update && apt-get install -y git\n"
RUNTIME = "FROM pytorch/pytorch:2.1.2-cuda12.1-cudnn8-runtime\n"
CUDA_12 = "FROM nvidia/cuda:12.4.1-devel-ubuntu22.04\nRUN apt-get update && apt-get install -y python3-pip\n"
PYG = "-f https://data.pyg.org/whl/torch-{}.html"
MMCV = "-f https://download.openmmlab.com/mmcv/dist/{}/index.html"
LLAMA = "llama-cpp-python{} --extra-index-url https://abetlen.github.io/llama-cpp-python/whl/{}"
PYTORCH3D = "git+https://github.com/facebookresearch/pytorch3d.git"


@pytest.fixture
def check(imagegen, project):
    """The verdict, and the codes of the findings that decide it."""

    def call(text, name="Dockerfile", gpu="A100", driver="550"):
        project(files={name: text})
        document = imagegen("check", name, "--gpu", gpu, "--driver", driver, "--json").json
        codes = {each["code"] for each in document["findings"] if each["severity"] != "info"}
        return " ".join([document["verdict"], *sorted(codes)])

    return call


@pytest.mark.parametrize(
    ("install", "expected"),
    [
        (f"pyg_lib torch-scatter torch_sparse {PYG.format('2.1.0+cu121')}", "ok"),
        (f"torch-scatter {PYG.format('2.1.2%2Bcu121')}", "ok"),
        (f"torch-scatter==2.1.2+pt21cu121 {PYG.format('2.1.0+cu121')}", "ok"),
        ("torch-scatter==2.1.2+pt21cu121", "fails known-issue"),
        (f"torch-scatter {PYG.format('2.2.0+cu121')}", "fails package-mismatch"),
        (f"torch-scatter {PYG.format('2.1.0+cu118')}", "fails package-mismatch"),
        (f"torch-scatter {PYG.format('2.1.0+cpu')}", "risky cpu-only-build"),
        # The page has no wheel of this release, so pip compiles PyPI's source.
        (f"torch-scatter==2.0.9 {PYG.format('2.1.0+cu121')}", "risky cpu-only-build"),
        (f"torch-scatter {PYG.format('2.99.0+cu121')}", "unknown unknown-package"),
        (f"mmcv==2.1.0 {MMCV.format('cu121/torch2.1')}", "unknown unknown-package"),
        (f"mmcv==2.1.0 {MMCV.format('cu118/torch2.0')}", "fails package-mismatch unknown-package"),
        ("mmcv==1.7.1", "ok"),
        (
            "detectron2 -f https://dl.fbaipublicfiles.com/detectron2/wheels/cu113/torch1.10/index.html",
            "fails package-mismatch",
        ),
    ],
)
def test_a_page_of_wheels_is_for_one_torch_and_one_cuda(check, install, expected):
    assert check(f"{RUNTIME}RUN pip install {install}") == expected


def test_pip_prefers_newer_source_to_a_pages_wheel_unless_it_has_no_index(check):
    torch = "torch==1.12.1+cu113 --extra-index-url https://download.pytorch.org/whl/cu113"
    start = f"FROM python:3.9-bullseye\nRUN pip install {torch}\nRUN pip install torch-scatter "
    assert check(start + PYG.format("1.12.0+cu113")) == "risky cpu-only-build"
    assert check(start + PYG.format("1.12.0+cu113") + " --no-index") == "ok"


def test_with_no_dockerfile_source_depends_on_where_it_is_built(check):
    assert check("torch==2.1.2\ntorch-scatter\n", "requirements.txt") == "risky unverified"
    with_page = f"{PYG.format('2.1.0+cu121')}\ntorch==2.1.2\ntorch-scatter\n"
    assert check(with_page, "requirements.txt") == "ok"


@pytest.mark.parametrize("package", ["torch-cluster", "mmcv-full", PYTORCH3D])
@pytest.mark.parametrize(
    ("base", "variables", "expected"),
    [
        (DEVEL, "TORCH_CUDA_ARCH_LIST=8.0", "risky cpu-only-build"),
        (DEVEL, "FORCE_CUDA=1", "risky known-issue"),
        (DEVEL, "FORCE_CUDA=1 TORCH_CUDA_ARCH_LIST=8.0", "ok"),
        (DEVEL, "FORCE_CUDA=1 TORCH_CUDA_ARCH_LIST='Volta;Ampere'", "ok"),
        (DEVEL, "FORCE_CUDA=1 TORCH_CUDA_ARCH_LIST=7.5", "fails sm-not-built"),
        (DEVEL, "FORCE_CUDA=1 TORCH_CUDA_ARCH_LIST=Acme", "unknown not-read unverified"),
        (RUNTIME, "FORCE_CUDA=1 TORCH_CUDA_ARCH_LIST=8.0", "fails known-issue"),
    ],
)
def test_the_steps_variables_decide_what_is_compiled(check, package, base, variables, expected):
    assert check(f"{base}{OPENCV}RUN {variables} pip install {package}") == expected


def test_what_was_compiled_stays_with_its_torch(check):
    text = f"{DEVEL}ENV FORCE_CUDA=1 TORCH_CUDA_ARCH_LIST=8.0\nRUN pip install torch-scatter\n"
    assert check(text + "RUN pip install torch==2.2.2") == "fails package-mismatch"


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        (f"{RUNTIME}RUN pip install mamba-ssm==2.2.2 transformers==4.44.2", "fails known-issue"),
        (f"{RUNTIME}RUN pip install flash-attn==2.5.8 || true", "risky known-issue"),
        (f"{RUNTIME}RUN FLASH_ATTENTION_SKIP_CUDA_BUILD=TRUE pip install flash-attn==2.5.8", "ok"),
        (f"{RUNTIME}RUN sh absent.sh && pip install flash-attn==2.5.8", "risky known-issue"),
        (f"{DEVEL}RUN pip install mamba-ssm==2.2.2 transformers==4.44.2", "ok"),
        (f"{DEVEL}RUN pip wheel flash-attn==2.5.8 --no-deps", "ok"),
        (f"{CUDA_12}RUN pip install torch==2.3.1 flash-attn==2.5.8", "fails known-issue"),
        (f"{CUDA_12}RUN pip install torch==2.3.1 && pip install flash-attn==2.5.8", "ok"),
    ],
)
def test_a_build_needs_nvcc_and_a_torch_that_is_already_there(check, steps, expected):
    assert check(steps) == expected


def test_source_is_never_picked_for_an_image_with_no_compiler(imagegen):
    document = imagegen(
        "pick", "--package", "torch-scatter", "--gpu", "A100", "--driver", "580", "--json"
    ).json
    assert "devel" in document["image"]
    assert "--no-build-isolation" in document["install"][-1]


def test_a_package_with_its_own_list_of_targets(check):
    text = "torch==2.7.1+cu128\ncausal-conv1d=={}\n"
    assert check(text.format("1.5.2"), "requirements.txt", "5090", "580") == "fails sm-not-built"
    assert check(text.format("1.6.0"), "requirements.txt", "5090", "580") == "ok"


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        (f"{CUDA_12}RUN pip install {LLAMA.format('==0.3.4', 'cu124')}", "ok"),
        (f"{CUDA_12}RUN pip install --prefer-binary {LLAMA.format('', 'cu124')}", "ok"),
        (f"{CUDA_12}RUN pip install {LLAMA.format('==0.3.9', 'cu124')}", "unknown unknown-package"),
        (f"FROM python:3.11\nRUN pip install {LLAMA.format('==0.3.4', 'cu124')}", "fails missing-library"),
        (f"{CUDA_12}RUN CMAKE_ARGS=-DGGML_CUDA=on pip install llama-cpp-python", "risky known-issue"),
        (f"{CUDA_12}RUN CUDAARCHS=all-major CMAKE_ARGS=-DGGML_CUDA=on pip install llama-cpp-python", "ok"),
    ],
)
def test_llama_cpp(check, steps, expected):
    assert check(steps) == expected


@pytest.mark.parametrize(
    ("build", "expected"),
    [
        ("cmake -B build -DGGML_CUDA=ON && cmake --build build", "risky known-issue"),
        ("cmake -B build -DGGML_CUDA=ON -DCMAKE_CUDA_ARCHITECTURES=all && cmake --build build", "ok"),
        ("make GGML_CUDA=1", "risky known-issue"),
        ("CUDA_DOCKER_ARCH=all LLAMA_CUBLAS=1 make", "ok"),
        ("make GGML_CUDA=1 CUDA_DOCKER_ARCH=sm_90", "fails sm-not-built"),
        ("make WHISPER_CUBLAS=1 CUDA_DOCKER_ARCH=all", "risky known-issue"),
    ],
)
def test_a_clone_of_a_ggml_project(check, build, expected):
    clone = "RUN apt-get update && apt-get install -y git && git clone https://example.com/a/b.cpp"
    assert check(f"{CUDA_12}{clone} && cd b.cpp && {build}") == expected


def test_nvccs_own_default_is_ptx_that_an_older_driver_cannot_compile(check):
    text = f"{CUDA_12}RUN CMAKE_ARGS=-DGGML_CUDA=on pip install llama-cpp-python"
    assert "ptx-too-new" in check(text, gpu="4090", driver="535")


def test_every_record_has_a_source_and_every_page_is_found_by_its_address(catalog):
    assert all(record["source"] for record in read_section("packages/extensions").values())
    for name, extension in extensions(catalog).items():
        assert catalog.packages.is_gpu_package(name)
        variants = {build.variant for build in prebuilt(name, "amd64", catalog)}
        addresses = [
            f"torch{series}/{cuda}" for series, cudas in extension.pages.items() for cuda in cudas.split()
        ]
        assert variants <= set(map(extension.variant_on, addresses)), name
        assert bool(variants) == bool(extension.hosts), name
        assert not prebuilt(name, "arm64", catalog)


def test_a_pages_wheel_is_not_recommended_as_source_beside_another_torch(imagegen, project):
    page = "https://data.pyg.org/whl/torch-1.13.1+cu117.html"
    project(files={"requirements.txt": f"-f {page}\ntorch==1.13.1\ntorch-scatter==2.1.0\n"})
    done = imagegen("check", "requirements.txt", "--gpu", "RTX 5090", "--driver", "580")
    assert "Verdict: fails" in done.said
    assert "This works" not in done.said


@pytest.mark.parametrize("program", ["mim", "python -m mim"])
def test_mim_is_pip_with_the_page_for_this_torch(check, program):
    with_pip = check(f"{RUNTIME}RUN pip install mmcv==2.1.0 {MMCV.format('cu121/torch2.1.0')}")
    assert check(f"{RUNTIME}RUN {program} install mmcv==2.1.0") == with_pip == "unknown unknown-package"
    assert check(f"{RUNTIME}{OPENCV}RUN {program} install mmengine") == "ok"


@pytest.mark.parametrize(
    ("flags", "verdict"), [("requirements.txt", "risky"), ("--package auto-gptq==0.7.1", "fails")]
)
def test_one_that_works_without_its_kernels_fails_only_where_they_are_asked_for(
    imagegen, project, flags, verdict
):
    project(files={"requirements.txt": "auto-gptq==0.7.1\ntorch==2.8.0"})
    words = ["--package", "torch==2.8.0", "--python", "3.11", "--gpu", "A100", "--driver", "580", "--json"]
    assert imagegen("check", *flags.split(), *words).json["verdict"] == verdict


@pytest.mark.parametrize(
    ("ending", "expected"), [("", "fails package-mismatch"), (" || echo skipped", "risky known-issue")]
)
def test_a_build_that_cannot_succeed_and_may_fail_leaves_its_package_out(check, ending, expected):
    base = "FROM nvidia/cuda:13.0.1-devel-ubuntu22.04\nRUN apt-get update && apt-get install -y python3-pip\n"
    steps = f"RUN pip install torch==2.14.1\nRUN pip install flash-attn==2.8.3 --no-build-isolation{ending}"
    assert check(base + steps, driver="580") == expected
