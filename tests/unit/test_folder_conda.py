"""The verdict on a project folder that is installed with conda."""

from pathlib import Path

import pytest

A100 = ("--gpu", "A100", "--driver", "570")
CUDA = "FROM nvidia/cuda:12.4.1-base-ubuntu22.04"
FROM_INDEX = "pip install torch \\\n  --index-url https://download.pytorch.org/whl/"
CU126 = "pip install torch==2.7.1 --index-url https://download.pytorch.org/whl/cu126"


def test_a_conda_export_from_windows_fails(imagegen, project):
    project(files={"environment.yml": "dependencies:\n- vc=14.2\n- pip: [torch==2.5.1]"})
    done = imagegen("check", ".", *A100, "--json")
    assert (done.json["verdict"], "only for Windows" in done.said) == ("fails", True)


@pytest.mark.parametrize(("numpy", "verdict"), [("1.24.3", "ok"), ("2.1", "risky")])
def test_condas_numpy_counts(imagegen, project, numpy, verdict):
    listed = f"dependencies: [python=3.11, pytorch::pytorch=2.2.1, pytorch-cuda=12.1, numpy={numpy}]"
    project(files={"environment.yml": listed})
    done = imagegen("check", ".", *A100, "--json")
    assert (done.json["verdict"], "holds it back" in done.said) == (verdict, False)


@pytest.mark.parametrize(
    ("files", "judged"),
    [
        ({"Dockerfile.cuda": CUDA, "Dockerfile.cuda-aarch64": CUDA}, "Dockerfile.cuda"),
        ({"Dockerfile.gpu": "FROM rocm/pytorch", "requirements.txt": "torch==2.7.1"}, "requirements.txt"),
        ({"Dockerfile": "FROM public.ecr.aws/neuron/a", "requirements.txt": "torch"}, "requirements.txt"),
        ({"requirements-gpu.txt": "jax", "tools/requirements.txt": "torch"}, "requirements-gpu.txt"),
        ({"scripts/docker/cuda.Dockerfile": CUDA}, "scripts/docker/cuda.Dockerfile"),
        ({"pip_requirements/gpu.txt": "torch", "requirements.txt": "scipy"}, "pip_requirements/gpu.txt"),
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


@pytest.mark.parametrize(
    ("line", "verdict"),
    [("rich", "risky"), ("--extra-index-url https://download.pytorch.org/whl/cu126", "ok")],
)
def test_conda_gives_pip_no_index_but_the_files(imagegen, project, line, verdict):
    project(files={"environment.yml": f"dependencies:\n- pip:\n  - {line}\n  - torch==2.7.1+cu126"})
    assert imagegen("check", ".", *A100, "--json").json["verdict"] == verdict


def test_a_list_for_conda_may_name_what_pypi_lacks(imagegen, project):
    project(files={"requirements.txt": "numba==0.60.0\nopencv==4.2.0\ncudatoolkit"})
    assert "cannot install" not in imagegen("check", ".", *A100).said


def test_an_environment_that_leaves_torch_to_a_list_gives_way_to_it(imagegen, project):
    environment = "dependencies:\n- python=3.11\n- pip:\n  - accelerate"
    project(files={"environment.yml": environment, "requirements-torch.txt": "torch==2.7.1"})
    done = imagegen("check", ".", *A100)
    assert (done.code, "environment.yml adds to the torch of" in done.said) == (0, True)


def test_a_list_for_conda_is_not_called_fine_as_one_for_pip(imagegen, project):
    project(files={"requirements.txt": "torch==2.7.1\ncudatoolkit"})
    said = imagegen("check", ".", *A100).said
    assert "Verdict: risky" in said
    assert "check it as an environment.yml" in said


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


@pytest.mark.parametrize(("platform", "verdict"), [("linux-64", "ok"), ("win-64", "risky")])
def test_condas_export_under_the_name_of_a_list_for_pip(imagegen, project, platform, verdict):
    rows = "python=3.10.9=h7a1cb2a_0\npytorch=2.1.2=py3.10_cuda11.8_cudnn8.7.0_0"
    project(files={"requirements.txt": f"# platform: {platform}\n{rows}"})
    said = imagegen("check", ".", *A100).said
    assert "torch 2.1.2+cu118" in said
    assert f"Verdict: {verdict}" in said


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


@pytest.mark.parametrize(("more", "verdict"), [("numpy", "risky"), ("pytorch-cuda=12.4", "ok")])
def test_pytorchs_channel_may_give_the_cpu_build_on_any_machine(imagegen, project, more, verdict):
    text = f"channels: [pytorch, conda-forge]\ndependencies: [python=3.11, pytorch=2.*, {more}]"
    project(files={"environment.yml": text})
    assert imagegen("check", ".", "--gpu", "A100", "--driver", "580", "--json").json["verdict"] == verdict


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


def test_an_install_guide_names_the_python(imagegen, project):
    project(files={"docs/installation.md": "conda create -n a python=3.8", "requirements.txt": "torch"})
    packages = imagegen("check", ".", "--gpu", "A100", "--driver", "580", "--json").json["packages"]
    assert [each["version"] for each in packages if each["name"] == "torch"] == ["2.4.1"]


@pytest.mark.parametrize(
    ("subject", "verdict"), [(".", "risky"), ("app/Dockerfile", "risky"), ("requirements.txt", "ok")]
)
def test_pip_stops_at_a_path_that_conda_left_in_a_freeze(imagegen, project, subject, verdict):
    listed = "torch==2.7.1\ncertifi @ file:///croot/certifi_1/work/certifi"
    steps = "FROM python:3.11\nCOPY requirements.txt .\nRUN pip install -r requirements.txt"
    project(files={"requirements.txt": listed, "app/Dockerfile": steps})
    assert imagegen("check", subject, "--gpu", "A100", "--driver", "580", "--json").json["verdict"] == verdict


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


def test_a_spare_copy_of_a_list_is_one_more_alternative(imagegen, project):
    listed = "dependencies: [python=3.11, pip, {{pip: [torch=={}]}}]"
    files = {
        "environment_cu117.yml": listed.format("2.0.1"),
        "environment_cu124_.yml": listed.format("2.6.0"),
    }
    project(files=files)
    assert imagegen("check", ".", "--gpu", "T4", "--driver", "470").code == 0


@pytest.mark.parametrize(
    ("lines", "is_named"), [("- pytorch=2.5.1", True), ("- pip:\n  - -r requirements_cu128.txt", False)]
)
def test_a_list_for_a_gpu_that_was_passed_over_is_named(imagegen, project, lines, is_named):
    conda_file = f"channels: [pytorch, nvidia]\ndependencies:\n- python=3.11\n- pytorch-cuda=12.4\n{lines}\n"
    project(files={"environment.yml": conda_file, "requirements_cu128.txt": "torch==2.8.0"})
    assert ("requirements_cu128.txt was not judged" in imagegen("check", ".", *A100).said) == is_named


@pytest.mark.parametrize(("from_conda", "is_warned"), [("cudatoolkit=11.2", True), ("onnx", False)])
def test_pips_old_tensorflow_needs_an_old_protobuf_under_conda_too(imagegen, project, from_conda, is_warned):
    listed = f"dependencies:\n- python=3.9\n- {from_conda}\n- pip\n- pip:\n  - tensorflow==2.8.0\n"
    project(files={"environment.yml": listed})
    assert ("protobuf<3.21" in imagegen("check", ".", *A100).said) == is_warned


@pytest.mark.parametrize(
    ("torch", "is_told"), [("=2.7.1", True), (">=2.6", True), ("=2.5.1", False), ("", False)]
)
def test_pytorch_cuda_beside_a_torch_that_its_channel_never_had(imagegen, project, torch, is_told):
    listed = f"channels: [pytorch, nvidia, conda-forge]\ndependencies: ['pytorch{torch}', pytorch-cuda=11.8]"
    project(files={"environment.yml": listed})
    assert ("PyTorch's channel ends at 2.5.1" in imagegen("check", ".", *A100).said) == is_told


@pytest.mark.parametrize(("other", "is_told"), [("pandas==2.2.3", True), ("pandas==2.2.1", False)])
def test_numpy_2_comes_where_the_pins_are_known_to_allow_it(imagegen, project, other, is_told):
    listed = f"dependencies: [python=3.10, pip, {{pip: [torch==2.2.1, {other}]}}]"
    project(files={"environment.yml": listed})
    assert ("was built against NumPy 1, and is beside" in imagegen("check", ".", *A100).said) == is_told


def test_a_conda_file_with_a_package_for_windows(imagegen, project):
    project(files={"environment.yml": "dependencies: [python=3.10, zlib-wapi, {pip: [torch==2.6.0]}]"})
    assert "zlib-wapi only for Windows" in imagegen("check", ".", *A100).said


def test_a_conda_file_that_leaves_torch_to_a_list_for_a_gpu(imagegen, project):
    for_gpu = "--index-url https://download.pytorch.org/whl/cu128\ntorch==2.9.1"
    project(files={"environment.yml": "dependencies: [pip: [timm]]", "requirements-cu128.txt": for_gpu})
    done = imagegen("check", ".", *A100, "--json")
    assert (done.json["verdict"], done.json["cuda_versions"]["wheel"]) == ("ok", "12.8")
    assert "environment.yml adds to the torch of requirements-cu128.txt" in done.said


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


def test_a_conda_file_with_no_cuda_in_its_name_is_one_of_the_choices(imagegen, project):
    text = "dependencies: [python=3.11, pip, pip: [torch=={}]]"
    project(
        files={"environment-gpu.yml": text.format("2.5.1"), "environment-gpu-cu128.yml": text.format("2.8.0")}
    )
    done = imagegen("check", ".", "--gpu", "RTX 5090", "--driver", "580")
    assert (done.code, "only one of environment-gpu-cu*.yml" in done.said) == (0, True)


def test_pytorch_cuda_needs_pytorchs_channel(imagegen, project):
    project(files={"environment.yml": "channels: [conda-forge]\ndependencies: [pytorch, pytorch-cuda=12.1]"})
    said = imagegen("check", ".", *A100).said
    assert "Only the channel pytorch has" in said and "comes before" not in said


@pytest.mark.parametrize(
    ("from_conda", "is_warned"),
    [
        ("jupyterlab", True),
        ("libjpeg-turbo", True),
        ("transformers", False),
        ("sentence-transformers", False),
    ],
)
def test_condas_other_libraries_do_not_hide_what_pip_installs(imagegen, project, from_conda, is_warned):
    listed = f"dependencies: [python=3.11, {from_conda}, pip: [torch==2.7.1, transformers, accelerate]]"
    code = "from transformers import Trainer\nTrainer(tokenizer=None)"
    project(files={"environment.yml": listed, "train.py": code})
    assert ("is gone since transformers" in imagegen("check", ".", *A100, "--json").said) == is_warned


def test_a_conda_file_comes_before_the_list_beside_it(imagegen, project):
    lines = "--extra-index-url https://download.pytorch.org/whl/cu118, -r torch-cu118.txt"
    files = {
        "requirements/environment-cu118.yml": f"dependencies: [python=3.11, pip: [{lines}]]\nchannels: []",
        "requirements/torch-cu118.txt": "torch==2.7.1+cu118",
    }
    project(files=files)
    assert "Found in requirements/environment-cu118.yml" in imagegen("check", ".", *A100).out


@pytest.mark.parametrize(("torch", "cuda", "verdict"), [("2.5.1", "12.4", "risky"), ("2.2.1", "12.1", "ok")])
def test_pips_libraries_do_not_replace_those_of_condas_torch(imagegen, project, torch, cuda, verdict):
    """cuDNN 8 and 9 have other sonames, and so load side by side."""
    specs = f"python=3.11, pytorch={torch}, pytorch-cuda={cuda}, mkl<2024.1, pip: ['jax[cuda12]']"
    project(files={"environment.yml": f"channels: [pytorch, nvidia]\ndependencies: [{specs}]"})
    done = imagegen("check", ".", *A100, "--json")
    assert (done.json["verdict"], "package-mismatch" in done.said) == (verdict, False)
    assert ("has its own copy" in done.said) == (verdict == "risky")


def test_condas_jaxlib_for_cuda_is_not_taken_for_the_cpus(imagegen, project):
    project(files={"environment.yml": "dependencies: [python=3.9, jax=0.4.6, jaxlib=0.4.6=*cuda112*]"})
    done = imagegen("check", ".", *A100, "--json")
    assert (done.json["verdict"], "cpu-only-build" in done.said) == ("unknown", False)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_conda_file_that_powershell_wrote_is_found(imagegen, project, encoding):
    project(files={"train.py": "import torch"})
    listed = "dependencies:\r\n- python=3.11\r\n- pip: [torch==2.7.1]"
    Path("gpu_environment.yml").write_text(listed, encoding=encoding)
    assert imagegen("check", ".", *A100, "--json").json["verdict"] == "ok"


def test_any_pytorch_cuda_of_11_is_the_last(imagegen, project):
    listed = "channels: [pytorch, nvidia]\ndependencies: [python=3.11, pytorch=2.*, pytorch-cuda=11.*]"
    project(files={"environment.yml": listed})
    assert "torch 2.5.1+cu118" in imagegen("check", ".", *A100).out


@pytest.mark.parametrize(("listed", "verdict"), [("torch==2.7.1", "risky"), ("flask", "fails")])
def test_a_conda_export_from_windows_gives_way_to_a_list(imagegen, project, listed, verdict):
    export = "dependencies:\n- vc=14.2\n- pip: [torch==2.5.1]"
    project(files={"environment.yml": export, "requirements.txt": listed})
    done = imagegen("check", ".", *A100, "--json")
    assert (done.json["verdict"], "only for Windows" in done.said) == (verdict, True)


@pytest.mark.parametrize(
    ("for_pip", "verdict"), [("accelerate", "unknown"), ("ultralytics", "unknown"), ("torch==2.4.1", "ok")]
)
def test_pip_keeps_the_pytorch_that_condas_timm_has_brought(imagegen, project, for_pip, verdict):
    project(files={"environment.yml": f"dependencies: [python=3.11, timm, pip: [{for_pip}]]"})
    assert imagegen("check", ".", "--gpu", "A100", "--driver", "550", "--json").json["verdict"] == verdict
