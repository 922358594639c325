"""The verdict on a project folder whose guide tells how to install it."""

import pytest

A100 = ("--gpu", "A100", "--driver", "570")
CUDA = "FROM nvidia/cuda:12.4.1-base-ubuntu22.04"
FROM_INDEX = "pip install torch \\\n  --index-url https://download.pytorch.org/whl/"
THE_LIST = "pip install -r requirements.txt"
ON_3_8 = "conda create -n app python=3.8 -y"
INDEX = "https://download.pytorch.org/whl"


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


def test_a_readme_gives_the_framework_that_the_list_leaves_out(imagegen, project):
    files = {"README.md": "pip install torch==2.5.1", "requirements.txt": "tqdm", "main.py": "import torch"}
    project(files=files)
    assert imagegen("check", ".", "--gpu", "RTX 5090", "--driver", "580", "--json").json["verdict"] == "fails"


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


@pytest.mark.parametrize(("installer", "wheel"), [("uv pip", "12.1"), ("pip", "12.4")])
def test_a_list_is_judged_for_the_guides_installer(imagegen, project, installer, wheel):
    listed = "--extra-index-url https://download.pytorch.org/whl/cu121\ntorch<2.7"
    project(files={"requirements.txt": listed, "README.md": f"{installer} install -r requirements.txt"})
    assert imagegen("check", ".", *A100, "--json").json["cuda_versions"]["wheel"] == wheel


def test_a_list_that_only_chooses_torch_is_installed_with_the_guides_uv(imagegen, project):
    for_gpu = "--extra-index-url https://download.pytorch.org/whl/cu121\ntorch"
    guide = "uv pip install -r requirements-gpu.txt"
    project(files={"requirements-gpu.txt": for_gpu, "requirements.txt": "tqdm", "README.md": guide})
    assert imagegen("check", ".", *A100, "--json").json["cuda_versions"]["wheel"] == "12.1"


def test_uv_for_another_list_says_nothing_of_this_one(imagegen, project):
    listed = "--extra-index-url https://download.pytorch.org/whl/cu121\ntorch<2.7\ntqdm"
    project(files={"requirements-gpu.txt": listed, "README.md": "uv pip install -r requirements.txt"})
    assert imagegen("check", ".", *A100, "--json").json["cuda_versions"]["wheel"] == "12.4"


@pytest.mark.parametrize(
    ("others", "guide", "verdict"),
    [("", "", "fails"), ("torch==2.7.1", "", "risky"), ("", "export CMAKE_ARGS=-DGGML_CUDA=on", "unknown")],
)
def test_llama_cpp_is_for_the_cpu_unless_a_guide_says_more(imagegen, project, others, guide, verdict):
    project(files={"backend/requirements.txt": f"llama-cpp-python\n{others}", "README.md": guide})
    done = imagegen("check", ".", *A100, "--json")
    assert (done.json["verdict"], "with CUDA off" in done.said) == (verdict, not guide)


def test_a_list_for_torch_is_judged_with_the_project_that_a_guide_installs(imagegen, project):
    manifest = '[project]\nname = "app"\ndependencies = ["torch", "peft==0.16.0"]'
    guide = "pip install -r requirements-cu126.txt\npip install -e ."
    project(files={"requirements-cu126.txt": "torch==2.7.1", "pyproject.toml": manifest, "README.md": guide})
    assert "HybridCache" in imagegen("check", ".", *A100).said


@pytest.mark.parametrize("name", ["requirements_cuda121.txt", "requirements-cuda12.1.txt"])
def test_a_list_gets_the_guides_torch_for_its_cuda_in_any_spelling(imagegen, project, name):
    step = "pip install torch==2.5.1 torchvision --index-url https://download.pytorch.org/whl/{}\n"
    project(files={name: "timm", "README.md": step.format("cu124") + step.format("cu121")})
    assert imagegen("check", ".", *A100, "--json").json["cuda_versions"]["wheel"] == "12.1"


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


def test_a_list_of_commands_is_a_guide(imagegen, project):
    commands = "# For a GPU\npip install torch --index-url https://download.pytorch.org/whl/cu118\n"
    project(files={"cuda_requirements.txt": commands, "requirements.txt": "torch"})
    done = imagegen("check", ".", "--gpu", "T4", "--driver", "470")
    assert (done.code, "+cu118 (cuda_requirements.txt:2" in done.out) == (0, True)


@pytest.mark.parametrize(
    ("guide", "is_condas"),
    [
        ("mamba create -n lab --file=requirements.txt -c pytorch -c nvidia", True),
        ("conda install --file requirements.txt\npip install -r requirements.txt", False),
        ("conda install --file conda-requirements.txt", False),
    ],
)
def test_a_list_that_the_guide_gives_to_conda(imagegen, project, guide, is_condas):
    listed = "python==3.11\npytorch==2.5.1\npytorch-cuda==11.8\nmkl<2024.1"
    project(files={"requirements.txt": listed, "README.md": guide})
    done = imagegen("check", ".", "--gpu", "T4", "--driver", "470")
    assert ("torch 2.5.1+cu118" in done.out, "Verdict: ok" in done.out) == (is_condas, is_condas)


def test_the_main_list_comes_before_a_guides_plain_install(imagegen, project):
    files = {
        "README.md": "pip install datasets torch",
        "requirements_nvidia.txt": "nvidia-cudnn-cu12",
        "requirements.txt": "torch==2.7.1",
    }
    project(files=files)
    assert "torch 2.7.1" in imagegen("check", ".", "--gpu", "A100", "--driver", "570").out


@pytest.mark.parametrize(("readme", "cuda"), [("Run `make install`.", "11.8"), ("Run `make test`.", "12.4")])
def test_a_makefile_is_a_guide_where_the_readme_installs_with_it(imagegen, project, readme, cuda):
    step = "pip install torch==2.6.0 --index-url https://download.pytorch.org/whl/cu118"
    makefile = f"install:\n\t{step}\n\tpip install -r requirements.txt\n"
    project(files={"requirements.txt": "torch==2.6.0", "README.md": readme, "Makefile": makefile})
    assert f"2.6.0+cu{cuda.replace('.', '')}" in imagegen("check", ".", *A100).said


@pytest.mark.parametrize(("listed", "is_named"), [("torch", True), ("vllm==0.8.5", False)])
def test_a_server_that_only_the_guide_installs_gets_a_note(imagegen, project, listed, is_named):
    project(files={"requirements.txt": listed, "README.md": "uv pip install vllm==0.8.5"})
    assert ("also installs vllm" in imagegen("check", ".", *A100).said) == is_named


WITHOUT_TORCH = {"requirements.txt": "tqdm", "train.py": "import torch"}


@pytest.mark.parametrize(
    ("readme", "release"),
    [
        ("- PyTorch 2.4.1", "2.4.1"),
        ("Tested with Python 3.10, **PyTorch** 2.4.1 and CUDA 12.1.", "2.4.1"),
        ("* [PyTorch](https://pytorch.org) (v2.4.0)", "2.4.0"),
        ("| torch | 2.4.0+cu118 |", "2.4.0"),
        ("Install ``pytorch 2.4``", "2.4.1"),
        ("PyTorch 2.4, and more exactly torch: 2.4.0", "2.4.0"),
        ("PyTorch >= 2.1, < 2.5", None),
        ("PyTorch <= 2.4.1", None),
        ("PyTorch 2.1 or 2.4", None),
        ("PyTorch 2.3 - 2.4", None),
        ("PyTorch 2.x", None),
        ("It ran on PyTorch 2.1.0.\nNow it takes PyTorch 2.4.1.", None),
        ("![](https://img.shields.io/badge/PyTorch-2.4.1-red)", None),
        ("| PyTorch | 1.75% |", None),
        ("lion-pytorch 2.4.1", None),
        ("PyTorch 2.99.0", None),
    ],
)
def test_a_release_of_pytorch_that_the_guide_asks_for_in_words(imagegen, project, readme, release):
    project(files={**WITHOUT_TORCH, "README.md": readme})
    document = imagegen("check", ".", *A100, "--json").json
    releases = [each["version"] for each in document["packages"] if each["name"] == "torch"]
    assert (document["verdict"], releases) == (("ok", [release]) if release else ("unknown", []))


@pytest.mark.parametrize(
    ("gpu", "driver", "code", "words"),
    [
        ("T4", "470.256.02", 0, f"torch==2.4.1 torchvision --index-url {INDEX}/cu118"),
        ("RTX 5090", "580.65.06", 1, "has no kernel image"),
    ],
)
def test_each_host_takes_its_own_build_of_the_stated_release(imagegen, project, gpu, driver, code, words):
    project(files={**WITHOUT_TORCH, "README.md": "PyTorch 2.4.1 with CUDA 12.1"})
    done = imagegen("check", ".", "--gpu", gpu, "--driver", driver)
    assert (done.code, words in done.said) == (code, True)


@pytest.mark.parametrize(("gpu", "driver", "is_stated"), [("A100", "550", True), ("RTX 5090", "580", False)])
def test_a_list_with_an_open_torch_is_a_choice_beside_the_stated_release(
    imagegen, project, gpu, driver, is_stated
):
    project(files={"requirements.txt": "torch", "README.md": "PyTorch 2.4.1"})
    done = imagegen("check", ".", "--gpu", gpu, "--driver", driver)
    assert f"Verdict: {'risky' if is_stated else 'ok'}" in done.said
    assert ("First: Run `pip install torch==2.4.1" in done.said) == is_stated


def test_a_lists_own_pin_counts_for_more_than_the_guides_words(imagegen, project):
    project(files={"requirements.txt": "torch==2.4.1", "README.md": "PyTorch 2.8.0"})
    assert imagegen("check", ".", "--gpu", "RTX 5090", "--driver", "580").code == 1


def test_a_project_with_no_list_is_told_the_release_in_its_guide(imagegen, project):
    project(files={"train.py": "import torch", "README.md": "# App\nPyTorch 2.4.1"})
    done = imagegen("check", ".", *A100)
    assert (done.code, "README.md:2 asks for PyTorch 2.4.1: try --package torch==2.4.1" in done.said) == (
        2,
        True,
    )


def test_the_inventory_shows_the_step_that_was_chosen(imagegen, project):
    steps = [f"pip install torch==2.7.1 --index-url {INDEX}/{cuda}" for cuda in ("cu118", "cu128")]
    project(files={**WITHOUT_TORCH, "README.md": "\n".join(steps)})
    document = imagegen("check", ".", "--gpu", "RTX 5090", "--driver", "580", "--json").json
    builds = [each["variant"] for each in document["packages"] if each["name"] == "torch"]
    assert (builds, document["cuda_versions"]["wheel"]) == (["cu128"], "12.8")


@pytest.mark.parametrize("start", ["conda create -n app", "conda create -y --name=app"])
def test_a_guide_that_makes_the_environment_with_pytorch_in_it(imagegen, project, start):
    readme = f"{start} python=3.10 pytorch=2.4.1 pytorch-cuda=12.1 -c pytorch -c nvidia"
    project(files={**WITHOUT_TORCH, "README.md": readme})
    done = imagegen("check", ".", *A100)
    assert (done.code, "torch 2.4.1+cu121" in done.said) == (0, True)


def test_a_framework_that_no_list_has_comes_before_an_unknown_package(imagegen, project):
    project(files={**WITHOUT_TORCH, "requirements.txt": "our-own-tools"})
    assert "First: Name the file that installs it" in imagegen("check", ".", *A100).said


@pytest.mark.parametrize("readme", ["PyTorch >= 1.8", "PyTorch 1.8+", "**PyTorch** 1.8.0 or later"])
@pytest.mark.parametrize(("driver", "cuda"), [("470.256.02", "cu11"), ("550", "cu12"), ("580", "cu13")])
def test_a_lower_bound_in_words_leaves_the_build_to_the_host(imagegen, project, readme, driver, cuda):
    project(files={**WITHOUT_TORCH, "train.py": "import torch, torchvision", "README.md": readme})
    document = imagegen("check", ".", "--gpu", "A100", "--driver", driver, "--json").json
    builds = [each["variant"][:4] for each in document["packages"] if each["name"] == "torch"]
    assert (document["verdict"], builds) == ("ok", [cuda])


def test_a_lower_bound_in_words_does_not_excuse_the_torch_of_a_list(imagegen, project):
    project(files={"requirements.txt": "torch", "README.md": "PyTorch >= 1.8"})
    assert imagegen("check", ".", "--gpu", "A100", "--driver", "550").code == 1


@pytest.mark.parametrize(("above", "code"), [("For example, with CUDA 10.2:", 0), ("Then run:", 1)])
def test_a_step_that_is_only_an_example(imagegen, project, above, code):
    step = "conda install pytorch=1.7.0 cudatoolkit=10.2 -c pytorch"
    project(files={**WITHOUT_TORCH, "README.md": f"PyTorch>=1.7.0\n{above}\n```\n{step}\n```"})
    assert imagegen("check", ".", *A100).code == code


def test_kernels_of_the_projects_own_are_named_though_no_guide_builds_them(imagegen, project):
    project(files={"requirements.txt": "torch==2.7.1", "models/ops/setup.py": "CUDAExtension('ops', [])"})
    assert "The kernels in models/ops need a build of their own" in imagegen("check", ".", *A100).said


def test_a_stated_release_that_is_older_than_any_torchvision_on_record(imagegen, project):
    project(files={**WITHOUT_TORCH, "README.md": "PyTorch 1.0.1"})
    done = imagegen("check", ".", "--gpu", "T4", "--driver", "470.256.02")
    assert (done.code, "torchvision" in done.said) == (0, False)


@pytest.mark.parametrize("between", [" && ", " -c pytorch\n"])
def test_an_empty_environment_does_not_hide_the_install_that_follows(imagegen, project, between):
    install = "conda install pytorch=2.4.1 pytorch-cuda=12.1 -c pytorch -c nvidia"
    project(files={**WITHOUT_TORCH, "README.md": f"conda create -n pytorch python=3.10{between}{install}"})
    assert "torch 2.4.1+cu121" in imagegen("check", ".", *A100).said
