"""A cell's packages count as part of its stack, and its image follows from them."""

import json

import pytest


def generated(imagegen, project, files=None, **entry):
    """The one cell as `list` shows it, and its Dockerfile."""
    root = project(
        json.dumps({"matrix": {"include": [{"name": "a", "toolkit": "12.8", "sm": 80} | entry]}}), files
    )
    done = imagegen("generate")
    assert done.code == 0, done.said
    return imagegen("list", "--json").json["cells"][0], (root / "dockerfiles/a/Dockerfile").read_text()


def shipped(dockerfile):
    return dockerfile.partition("# The image that ships.")[2]


@pytest.mark.parametrize(
    ("entry", "code"),
    [
        ({"pip": "vllm==0.6.3", "sm": 120}, "sm-not-built"),
        ({"pip": "onnxruntime-gpu==1.20.2", "toolkit": "13.0"}, "missing-library"),
        ({"pip": "onnxruntime-gpu==1.20.2", "flavor": "base"}, "missing-library"),
        ({"pip": "xformers==0.0.31", "framework": "pytorch==2.6.0"}, "package-mismatch"),
    ],
    ids=str,
)
def test_packages_that_cannot_work_are_refused_unless_waived(imagegen, project, entry, code):
    document = {"matrix": {"include": [{"toolkit": "12.8", "sm": 80} | entry]}}
    root = project(json.dumps(document))
    done = imagegen("generate", "--json")
    assert (done.code, code in done.codes) == (1, True), done.said
    assert not (root / "dockerfiles").exists()
    project(json.dumps(document | {"waive": dict.fromkeys(done.codes, "We patch it.")}))
    done = imagegen("generate")
    assert (done.code, f"[{code}]" in done.said, "We patch it." in done.said) == (0, True, True)


def test_a_refusal_points_at_the_line_of_the_requirement(imagegen, project):
    project("requirements: r.txt\nmatrix: {toolkit: 12.8, sm: 120}", {"r.txt": "numpy\ntorch==2.5.1\n"})
    assert "r.txt:2: error [sm-not-built]" in imagegen("generate").said


@pytest.mark.parametrize(
    ("entry", "base"),
    [
        ({"pip": "onnxruntime-gpu==1.20.2", "source": "copy"}, "12.8.1-cudnn-runtime-ubuntu24.04"),
        ({"pip": "deepspeed", "framework": "pytorch==2.7.1"}, "12.8.1-devel-ubuntu24.04"),
        ({"pip": "numpy", "framework": "pytorch==2.7.1"}, "12.8.1-base-ubuntu24.04"),
        ({"pip": "torch==2.1.2", "source": "copy"}, "12.8.1-runtime-ubuntu22.04"),
        ({"source": "cmake", "base": "nvidia/cuda:12.8.0-devel-ubuntu22.04"}, "12.8.0-runtime-ubuntu22.04"),
    ],
    ids=str,
)
def test_the_base_follows_from_the_packages(imagegen, project, entry, base):
    assert generated(imagegen, project, **entry)[0]["runtime_base"] == f"nvidia/cuda:{base}"


@pytest.mark.parametrize(
    ("entry", "step"),
    [
        ({"framework": "pytorch==2.14.1", "toolkit": "13.0"}, "gcc libc6-dev python3-dev"),
        ({"framework": "tensorflow==2.13.1", "toolkit": "11.8"}, "/usr/local/cuda/nvvm/libdevice"),
        ({"framework": "tensorflow==2.18.1"}, "site-packages/nvidia/*/lib >/etc/ld.so.conf.d"),
        ({"framework": "jax==0.6.2", "flavor": "devel"}, "ENV LD_LIBRARY_PATH=/usr/local/nvidia/lib:"),
        ({"framework": "cupy==14.2.0"}, "/opt/cuda-headers"),
        ({"framework": "llama.cpp", "source": "cmake"}, "libgomp1"),
    ],
    ids=str,
)
def test_the_image_gets_what_its_packages_need_and_the_rules_know_it(imagegen, project, entry, step):
    assert step in shipped(generated(imagegen, project, **entry)[1])
    assert imagegen("check", "matrix.yaml", "--gpu", "A100", "--driver", "580", "--json").codes == set()


def test_old_jax_keeps_cudnn_8(imagegen, project):
    assert "'nvidia-cudnn-cu12<9'" in generated(imagegen, project, framework="jax==0.4.25")[1]


@pytest.mark.parametrize(
    ("entry", "wheel"),
    [
        ({"framework": "pytorch", "pip": "vllm==0.10.0"}, ("2.7.1", "cu128")),
        ({"framework": "pytorch", "pip": "torch<2.8"}, ("2.7.1", "cu128")),
        ({"pip": "torch==2.7.1"}, ("2.7.1", "cu126")),
        (
            {"pip": 'torch==2.2.0; sys_platform == "darwin"', "framework": "pytorch==2.7.1"},
            ("2.7.1", "cu128"),
        ),
    ],
    ids=str,
)
def test_what_the_matrix_leaves_open_the_packages_decide(imagegen, project, entry, wheel):
    found = generated(imagegen, project, **entry)[0]["wheel"]
    assert (found["version"], found["variant"]) == wheel


def test_a_torch_that_nothing_pins_suits_the_toolkit(imagegen, project):
    assert generated(imagegen, project, pip=["torch", "torchvision"])[0]["wheel"]["variant"] == "cu128"


def test_a_file_with_hashes_or_an_index_installs_its_own_torch(imagegen, project):
    files = {"r.txt": "--index-url https://index.example/simple\ntorch==2.7.1\n"}
    assert "torch==2.7.1 " not in generated(imagegen, project, files, requirements="r.txt")[1]


def test_a_release_that_the_catalog_lacks_is_only_a_warning(imagegen, project):
    generated(imagegen, project, pip="vllm==0.99.0")
    assert imagegen("generate", "--json").codes == {"unknown-package"}


def test_two_frameworks_each_come_from_their_own_index(imagegen, project):
    text = generated(imagegen, project, framework=["pytorch==2.7.1", "jax==0.6.2"])[1]
    assert "/whl/cu128 torch==2.7.1 \\\n && pip install 'jax[cuda12]==0.6.2'" in text


def test_a_projects_dependencies_are_installed_before_its_source(imagegen, project):
    pyproject = """
        [project]
        name = "ours"
        requires-python = ">=3.9,<3.12"
        dependencies = ["torch==2.5.1", "tqdm"]
        optional-dependencies = {plots = ["matplotlib"], docs = ["sphinx"]}
        [build-system]
        requires = ["hatchling", "torch==2.4.0"]
    """
    cell, text = generated(
        imagegen, project, {"pyproject.toml": pyproject}, source={"build": "pip", "extras": "plots"}
    )
    assert (cell["python"], cell["wheel"]["version"]) == ("3.10", "2.5.1")
    assert text.index("torch==2.5.1 tqdm matplotlib") < text.index("COPY . .")
    assert "sphinx" not in text
    assert "ninja hatchling\n" in text


def test_packages_from_source_get_git_and_the_installed_torch(imagegen, project):
    wanted = ["flash-attn==2.8.3", "ours @ git+https://git.example/ours@v1"]
    text = generated(imagegen, project, framework="pytorch==2.7.1", pip=wanted)[1]
    assert "--no-build-isolation" in text
    assert "      git\n" in text.partition("# The image that ships.")[0]


@pytest.mark.parametrize(("release", "is_held"), [("20240930", True), ("20250625", False)])
def test_an_old_setup_script_gets_an_old_setuptools(imagegen, project, release, is_held):
    text = generated(imagegen, project, framework="pytorch==2.7.1", pip=[f"openai-whisper=={release}"])[1]
    assert ("'setuptools<82'" in text) is is_held


@pytest.mark.parametrize(
    ("entry", "is_added"),
    [
        ({}, True),
        ({"index_url": "https://wheels.example/simple"}, False),
    ],
)
def test_a_local_version_gets_its_makers_index(imagegen, project, entry, is_added):
    files = {"r.txt": "torch==2.2.1+cu121\nnumpy<2"}
    _, dockerfile = generated(imagegen, project, files, requirements="r.txt", **entry)
    assert ("--extra-index-url https://download.pytorch.org/whl/cu121" in dockerfile) == is_added


def test_a_transformers_that_outgrew_its_torch_does_not_stop_a_stored_matrix(imagegen, project):
    axes = "{framework: [pytorch==2.5.1], toolkit: ['12.4'], sm: [80]}"
    project(files={"matrix.yaml": f"pip: [transformers]\nmatrix: {axes}"})
    done = imagegen("generate")
    assert (done.code, "warning [package-mismatch]" in done.said) == (0, True)
