"""What an open line takes today, beside what was pinned or installed before."""

import pytest


@pytest.fixture
def warnings(imagegen, project):
    def call(steps):
        project(files={"Dockerfile": steps})
        done = imagegen("check", "Dockerfile", "--gpu", "A100", "--driver", "580", "--json")
        return " ".join(each["message"] for each in done.json["findings"] if each["severity"] == "warning")

    return call


@pytest.mark.parametrize(
    ("python", "words", "is_told"),
    [
        ("3.12", "librosa==0.10.1", True),
        ("3.12", "'librosa>=0.10'", False),
        ("3.12", "librosa==0.10.1 'setuptools<81'", False),
        ("3.11", "pytorch-lightning==2.2.5", False),
        ("3.11", "pytorch-lightning==2.2.5 && pip install -U pip setuptools", True),
        ("3.8", "webrtcvad && pip install -U setuptools", False),
    ],
)
def test_a_package_that_needs_an_older_setuptools(warnings, python, words, is_told):
    assert ("pkg_resources" in warnings(f"FROM python:{python}\nRUN pip install {words}")) == is_told


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("pytorch-lightning==1.9.5 numpy==2.0.2", "numpy.Inf"),
        ("pytorch-lightning==1.4.2 'numpy<2'", "get_num_classes"),
        ("torch==2.1.2 torchvision==0.16.2", "NumPy 1"),
        ("vllm==0.8.5", "all_special_tokens_extended"),
        ("vllm==0.9.2 'transformers<5'", "aimv2"),
    ],
)
def test_an_old_release_beside_what_came_later(warnings, words, cause):
    assert cause in warnings(f"FROM python:3.11\nRUN pip install {words}")


@pytest.mark.parametrize(
    ("cuda", "words", "is_told"),
    [
        ("12.4.1", "python3-libnvinfer", True),
        ("12.4.1", "libnvinfer10=10.0.1.6-1+cuda12.4 python3-libnvinfer", False),
        ("13.0.2", "tensorrt", False),
    ],
)
def test_apt_takes_tensorrt_for_the_newest_cuda(warnings, cuda, words, is_told):
    steps = f"FROM nvidia/cuda:{cuda}-runtime-ubuntu22.04\nRUN apt-get update && apt-get install -y {words}"
    assert ("newest CUDA" in warnings(steps)) == is_told


def test_a_replaced_torch_is_laid_to_the_package_that_refused_it(imagegen, project):
    steps = (
        "FROM python:3.11\nRUN pip install torch==2.1.0\nRUN pip install torchmetrics xformers==0.0.31 kornia"
    )
    project(files={"Dockerfile": steps})
    assert (
        "torch 2.7.1+cu126 (from xformers"
        in imagegen("check", "Dockerfile", "--gpu", "A100", "--driver", "580").out
    )


@pytest.mark.parametrize(
    ("again", "is_told"),
    [("'opencv-python<4.8'", True), ("'opencv-python<4.8' --no-deps", False), ("scipy==1.10.1", False)],
)
def test_a_reinstall_takes_the_newest_numpy(warnings, again, is_told):
    steps = f"FROM python:3.10\nRUN pip install torch==2.1.2 numpy==1.24.3 && pip install -I {again}"
    assert ("NumPy 1" in warnings(steps)) == is_told


@pytest.mark.parametrize(
    ("name", "is_told"), [("nvidia-utils-535-server=535.216.03-0", True), ("nvtop", False)]
)
def test_a_driver_does_not_belong_in_an_image(warnings, name, is_told):
    assert ("error 803" in warnings(f"FROM ubuntu:24.04\nRUN apt-get install -y {name}")) == is_told


def test_a_nightly_torch_is_new_enough_to_stay(imagegen, project):
    nightly = "pip install --pre torch --index-url https://download.pytorch.org/whl/nightly/cu128"
    project(files={"Dockerfile": f"FROM python:3.11\nRUN {nightly}\nRUN pip install accelerate"})
    done = imagegen("check", "Dockerfile", "--gpu", "A100", "--driver", "570", "--json")
    assert done.json["verdict"] == "unknown"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("python-apt==2.4.0", "part of Ubuntu"),
        ("en_core_web_sm==3.7.1", "model of spaCy"),
        ("git+git://github.com/example/plots.git", "git://"),
        ("https://example.org/en_core_web_sm-3.7.1-py3-none-any.whl", ""),
    ],
)
@pytest.mark.parametrize("install", ["pip install", "pip install uv && uv pip install --system"])
def test_what_can_no_longer_be_fetched(warnings, install, words, cause):
    found = warnings(f"FROM python:3.11\nRUN {install} torch==2.7.1 {words}")
    assert cause in found if cause else not found


@pytest.mark.parametrize("other", ["torchvision==0.16.2", "numpy"])
def test_a_pin_outside_the_catalog_may_hold_numpy_back(warnings, other):
    assert not warnings(f"FROM python:3.11\nRUN pip install torch==2.1.2 {other} gradio==3.41.2")


def test_a_readmes_torch_is_left_out_where_the_list_replaces_it(imagegen, project):
    step = "pip install torch==2.9.0 torchaudio==2.9.0 --index-url https://download.pytorch.org/whl/cu126"
    project(files={"README.md": step, "requirements.txt": "lerobot==0.3.3"})
    assert imagegen("check", ".", "--gpu", "A100", "--driver", "570", "--json").json["verdict"] == "ok"


@pytest.mark.parametrize(
    ("python", "words", "cause"),
    [
        ("3.11", "numpy==1.26.4 datasets", "pyarrow 26"),
        ("3.10", "numpy==1.26.4 datasets", ""),
        ("3.11", "numpy==1.26.4 datasets 'pyarrow<26'", ""),
        ("3.11", "diffusers==0.27.2 transformers==4.40.0", "cached_download"),
        ("3.11", "diffusers==0.27.2 huggingface_hub==0.25.2", ""),
        ("3.11", "gradio==4.44.1", "HfFolder"),
        ("3.11", "gradio==4.44.1 transformers==4.44.0", ""),
        ("3.11", "opencv-python-headless==4.9.0.80", "multiarray"),
        ("3.11", "opencv-python-headless==4.9.0.80 scipy==1.11.4", ""),
        ("3.11", "openai==1.30.1", "proxies"),
        ("3.12", "'tensorflow[and-cuda]==2.22.1'", "_tf_api_names"),
        ("3.12", "'tensorflow[and-cuda]==2.22.1' numpy", "_tf_api_names"),
        ("3.12", "'tensorflow[and-cuda]==2.22.1' 'numpy<2.6'", ""),
        ("3.11", "'tensorflow[and-cuda]==2.22.1'", ""),
    ],
)
def test_a_pin_that_a_later_companion_breaks(warnings, python, words, cause):
    found = warnings(f"FROM python:{python}\nRUN pip install {words}")
    assert cause in found if cause else not found


@pytest.mark.parametrize(
    ("name", "step"),
    [
        ("README.md", "conda install pytorch==2.4.1 mkl=2024.0 pytorch-cuda=11.8 -c pytorch -c nvidia"),
        ("README.md", "pip install torch==2.4.1 --index-url [{0}]({0})"),
        ("setup.sh", "pip install torch==2.4.1 \\\n  --index-url {0} >&3"),
    ],
)
def test_the_torch_that_is_installed_before_the_list(imagegen, project, name, step):
    project(files={name: step.format("https://download.pytorch.org/whl/cu118"), "requirements.txt": "torch"})
    done = imagegen("check", ".", "--gpu", "T4", "--driver", "470", "--json")
    assert done.json["verdict"] == "ok"
    assert "2.4.1" in [each["version"] for each in done.json["packages"]]


@pytest.mark.parametrize(
    ("words", "is_told"),
    [
        ("pytorch cudatoolkit=11.8", True),
        ("pytorch=1.12.1 cudatoolkit=11.3", False),
        ("pytorch pytorch-cuda=11.8", False),
    ],
)
def test_cudatoolkit_no_longer_chooses_condas_torch(warnings, words, is_told):
    steps = f"FROM condaforge/miniforge3\nRUN conda install -y -c pytorch -c nvidia python=3.9 {words}"
    assert ("cudatoolkit does not choose" in warnings(steps)) == is_told


def test_a_generated_tensorflow_image_keeps_numpy_back(imagegen, project):
    root = project("version: 1\nmatrix: {framework: tensorflow==2.22.1, toolkit: '12.9', sm: 80}")
    imagegen("generate")
    (dockerfile,) = root.glob("dockerfiles/*/Dockerfile")
    assert "'tensorflow[and-cuda]==2.22.1' 'numpy<2.6'" in dockerfile.read_text()
    checked = imagegen("check", dockerfile, "--gpu", "A100", "--driver", "580", "--json")
    assert checked.json["verdict"] == "ok"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("sentence-transformers==2.2.2", "cached_download"),
        ("sentence-transformers==2.2.2 'huggingface-hub<0.26'", ""),
        ("transformers==4.40.2 peft", "EncoderDecoderCache"),
        ("transformers==4.40.2 peft==0.11.1", ""),
        ("peft==0.16.0", "HybridCache"),
        ("peft==0.16.0 'transformers<5'", ""),
        ("unsloth==2025.9.5", "HybridCache"),
        ("unsloth==2025.9.5 'transformers<5'", ""),
        ("speechbrain==1.0.0", "no module named requests"),
        ("speechbrain==1.0.0 datasets", "no module named requests"),
        ("speechbrain==1.0.0 gdown", ""),
        ("speechbrain==1.0.0 openai==1.59.7", "no module named requests"),
        ("speechbrain==1.0.0 openai==0.28.1", ""),
        ("speechbrain==1.0.0 a-package-of-ours", ""),
        ("imgaug", "np.sctypes"),
        ("imgaug 'numpy<2'", ""),
        ("lightning==2.0.5", "AppinstancesIdBody"),
        ("lightning==2.0.5 'lightning-cloud<0.6'", ""),
        ("lightning==2.0.4", "ModelMetaclass"),
        ("sentence-transformers==5.2.0", "no module named requests"),
        ("sentence-transformers==5.2.2", ""),
        ("pyannote.audio==3.3.2 'huggingface-hub<1'", "no module named matplotlib"),
        ("pyannote.audio==3.3.2 'huggingface-hub<1' 'numpy<2'", ""),
        ("pyannote.audio==3.3.2 'huggingface-hub<1' matplotlib", ""),
        ("'seaborn<0.12'", "register_cmap"),
        ("'seaborn<0.14'", ""),
    ],
)
def test_a_pair_that_installs_and_cannot_be_imported(warnings, words, cause):
    found = warnings(f"FROM python:3.11\nRUN pip install torch==2.7.1 torchaudio==2.7.1 {words}")
    assert cause in found if cause else not found


def test_pick_holds_back_what_an_old_vllm_leaves_open(imagegen):
    host = ("--gpu", "A100", "--driver", "570", "--json")
    assert "transformers==4.57" in imagegen("pick", "--package", "vllm==0.8.5", *host).json["install"][-1]
    assert "transformers" not in imagegen("pick", "--package", "vllm==0.12.0", *host).json["install"][-1]


@pytest.mark.parametrize(
    ("more", "severity"), [((), "info"), (("--package", "transformers==5.0.0"), "warning")]
)
def test_flags_are_told_of_the_bound(imagegen, more, severity):
    done = imagegen("check", "--package", "vllm==0.8.5", *more, "--gpu", "A100", "--driver", "570", "--json")
    (found,) = (each for each in done.json["findings"] if "transformers<5" in each["remedy"])
    assert found["severity"] == severity


def test_pick_takes_a_transformers_that_the_vllm_works_with(imagegen):
    packages = ("--package", "vllm==0.9.2", "--package", "transformers")
    done = imagegen("pick", *packages, "--gpu", "A100", "--driver", "570", "--json")
    assert "transformers==4.53.3" in done.json["install"][-1]


@pytest.mark.parametrize(("words", "is_told"), [("our-own-speech==0.1.1", True), ("fastapi", False)])
def test_an_unknown_package_may_replace_the_images_torch(imagegen, project, words, is_told):
    steps = f"FROM pytorch/pytorch:2.7.0-cuda12.8-cudnn9-devel\nRUN pip install {words}"
    project(files={"Dockerfile": steps})
    report = imagegen("check", "Dockerfile", "--gpu", "A100", "--driver", "580", "--json").json
    assert report["verdict"] == "ok"
    assert any("may ask for another torch" in each["message"] for each in report["findings"]) == is_told


@pytest.mark.parametrize(
    ("steps", "is_told"),
    [
        ("pip install av==10.0.0", True),
        ("pip install faster-whisper==1.0.1", True),
        ("pip install --no-deps faster-whisper==1.0.1", False),
        ("pip install av==12.3.0", False),
        ("pip install av==14.4.0", True),
        ("pip install 'av<15'", True),
        ("pip install 'av>=10'", False),
        ("apt-get install -y libavformat-dev && pip install av==11.0.0", False),
        ("apt-get install -y libavformat-dev && pip install av==10.0.0", True),
    ],
)
def test_a_release_whose_wheels_were_deleted(warnings, steps, is_told):
    found = warnings(f"FROM python:3.11\nRUN pip install torch==2.7.1 && {steps}")
    assert ("no wheels on PyPI any more" in found) == is_told


@pytest.mark.parametrize(
    ("steps", "is_told"),
    [
        ("xformers==0.0.36", True),
        ("xformers==0.0.34", False),
        ("xformers==0.0.36 --extra-index-url https://download.pytorch.org/whl/cu130", False),
        ("xformers==0.0.36 && pip install -U mslk --index-url https://download.pytorch.org/whl/cu130", False),
    ],
)
def test_xformers_from_pypi_has_no_kernels(warnings, steps, is_told):
    assert ("mslk is empty" in warnings(f"FROM python:3.11\nRUN pip install {steps}")) == is_told


@pytest.mark.parametrize(
    ("av", "subject", "verdict"),
    [("14.4.0", ".", "risky"), ("14.2.0", ".", "ok"), ("14.4.0", "poetry.lock", "ok")],
)
def test_a_projects_lock_with_deleted_wheels(imagegen, project, av, subject, verdict):
    entries = [
        f'[[package]]\nname = "{name}"\nversion = "{version}"\n'
        for name, version in (("av", av), ("jinja2", "3.1.6"))
    ]
    project(files={"poetry.lock": "".join(entries) + '[metadata]\nlock-version = "2.0"'})
    assert imagegen("check", subject, "--gpu", "A100", "--driver", "580", "--json").json["verdict"] == verdict


@pytest.mark.parametrize(("transformers", "is_told"), [("5.2.0", True), ("4.46.3", False)])
def test_a_later_step_replaces_a_pin_that_held_a_package_back(warnings, transformers, is_told):
    first = "torch==2.6.0 torchaudio==2.6.0 pyannote.audio==3.4.0 huggingface-hub==0.25.2"
    found = warnings(
        f"FROM python:3.11\nRUN pip install {first}\nRUN pip install transformers=={transformers}"
    )
    assert ("use_auth_token" in found) == is_told


@pytest.mark.parametrize(
    ("tag", "words", "is_told"),
    [
        ("12.4.1-runtime", "cudnn", True),
        ("12.4.1-runtime", "cudnn9-cuda-12", False),
        ("13.0.2-runtime", "cudnn", False),
        ("11.8.0-runtime", "libcudnn8", True),
        ("11.8.0-runtime", "libcudnn8=8.9.7.29-1+cuda11.8", False),
        ("12.1.1-runtime", "libcudnn8", False),
    ],
)
def test_apt_takes_cudnn_for_the_newest_cuda(warnings, tag, words, is_told):
    found = warnings(f"FROM nvidia/cuda:{tag}-ubuntu22.04\nRUN apt-get update && apt-get install -y {words}")
    assert ("for the newest CUDA" in found) == is_told


@pytest.mark.parametrize(
    ("made", "is_told"),
    [
        ("conda create -n a python=3.11", True),
        ("conda create -n a python=3.11 setuptools=80", False),
        ("conda create -n a python=3.9", False),
        ("python3.11 -m venv a", False),
    ],
)
def test_a_new_conda_environment_has_no_pkg_resources(imagegen, project, made, is_told):
    listed = "torch==2.6.0\nlibrosa==0.10.0"
    dockerfile = f"FROM continuumio/miniconda3\nRUN {made} -y\nENV PATH=/opt/conda/envs/a/bin:$PATH\n"
    project(files={"requirements.txt": listed, "README.md": made})
    assert ("pkg_resources" in imagegen("check", ".", "--gpu", "A100", "--driver", "580").said) == is_told
    if "conda" in made:
        project(files={"Dockerfile": f"{dockerfile}RUN pip install {' '.join(listed.split())}"})
        assert ("pkg_resources" in imagegen("check", ".", "--gpu", "A100", "--driver", "580").said) == is_told


@pytest.mark.parametrize(
    ("python", "steps", "broken"),
    [
        ("3.12", ["scikit-learn", "'numpy<2'"], "scipy 1.18"),
        ("3.11", ["scikit-learn", "'numpy<2'"], ""),
        ("3.11", ["seaborn", "numpy==1.26.4", "flask"], "pandas 3.1"),
        ("3.11", ["'numpy<2'", "seaborn", "--no-deps numpy==1.26.4"], "pandas 3.1"),
        ("3.10", ["onnx", "'numpy<2'"], "ml-dtypes 0.7"),
        ("3.11", ["seaborn 'numpy<2'"], ""),
        ("3.11", ["seaborn 'numpy<2'", "'numpy<2'"], ""),
        ("3.11", ["seaborn", "'numpy<2' pandas"], ""),
        ("3.11", ["seaborn 'pandas<3'", "'numpy<2'"], ""),
        ("3.11", ["seaborn", "'numpy<2'", "opencv-python-headless"], ""),
        ("3.11", ["seaborn", "'numpy<3'"], ""),
        ("3.11", ["--no-deps seaborn", "'numpy<2'"], ""),
    ],
)
def test_numpy_1_after_packages_that_need_numpy_2(warnings, python, steps, broken):
    told = warnings(f"FROM python:{python}\n" + "".join(f"RUN pip install {each}\n" for each in steps))
    assert ("goes back to NumPy 1" in told) == bool(broken)
    assert broken in told


@pytest.mark.parametrize(
    ("start", "is_told"),
    [
        ("FROM ubuntu:22.04\nRUN uv venv --python 3.12 && uv pip install", True),
        ("FROM condaforge/miniforge3\nRUN conda install -y python=3.12 ffmpeg && pip install", True),
        ("FROM condaforge/miniforge3\nRUN conda install -y python=3.12 datasets && pip install", False),
    ],
)
def test_a_python_from_uv_or_conda_brings_no_other_packages(warnings, start, is_told):
    assert ("pyarrow requires NumPy 2" in warnings(f"{start} pyarrow numpy==1.26.4")) == is_told


@pytest.mark.parametrize(("more", "is_told"), [("", True), (', "setuptools<81"', False)])
def test_uv_sync_leaves_no_setuptools_of_its_own(imagegen, project, more, is_told):
    pyproject = f'[project]\nname = "a"\ndependencies = ["torch==2.6.0", "librosa==0.10.1"{more}]\n'
    project(files={"pyproject.toml": pyproject, ".python-version": "3.11"})
    done = imagegen("check", "pyproject.toml", "--gpu", "A100", "--driver", "580", "--json")
    assert any("pkg_resources" in each["message"] for each in done.json["findings"]) == is_told


@pytest.mark.parametrize(
    ("channel", "torch", "release"),
    [
        ("pytorch", "pytorch>=1.8", "2.5.1"),
        ("pytorch", "pytorch=2.4.0", "2.4.0"),
        ("conda-forge", "pytorch=2.6", "2.6.0"),
    ],
)
def test_condas_torchaudio_follows_its_torch(imagegen, project, channel, torch, release):
    project(files={"environment.yml": f"channels: [{channel}]\ndependencies: [{torch}, torchaudio]"})
    done = imagegen("check", "environment.yml", "--gpu", "A100", "--driver", "580", "--json")
    releases = {each["name"]: each["version"] for each in done.json["packages"]}
    assert releases["torch"] == releases["torchaudio"] == release


@pytest.mark.parametrize(
    ("base", "words", "is_told"),
    [
        ("continuumio/miniconda3", "python=3.11 pytorch=2.5.1 pytorch-cuda=12.1", True),
        ("continuumio/miniconda3", "python=3.8 pytorch=2.4.1 pytorch-cuda=12.1", False),
        ("continuumio/miniconda3", "python=3.11 numpy=1.26 pytorch=2.4.1 pytorch-cuda=12.1", False),
        ("continuumio/miniconda3", "python=3.11 'mkl<2024.1' pytorch=2.4.1 pytorch-cuda=12.1", False),
        ("condaforge/miniforge3", "python=3.11 pytorch=2.4.1 pytorch-cuda=12.1", False),
        ("condaforge/miniforge3", "python=3.8 pytorch=1.12.1 cudatoolkit=11.6", True),
    ],
)
def test_pytorchs_conda_build_beside_a_later_mkl(warnings, base, words, is_told):
    told = warnings(f"FROM {base}\nRUN conda install -y {words} -c pytorch -c nvidia")
    assert ("iJIT_NotifyEvent" in told) == is_told


@pytest.mark.parametrize(
    ("cuda", "is_told"),
    [
        ("cudatoolkit=12.1", True),
        ("'cudatoolkit>=11'", False),
        ("pytorch-cuda=12.8", True),
        ("pytorch-cuda=12.4", False),
    ],
)
def test_a_cuda_that_conda_does_not_have_under_that_name(warnings, cuda, is_told):
    told = warnings(f"FROM condaforge/miniforge3\nRUN conda install -y pytorch {cuda} -c pytorch -c nvidia")
    assert ("nothing provides" in told) == is_told


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("pytorch=2.1.0 torchvision", "built against NumPy 1"),
        ("pytorch=2.1.0 torchvision 'numpy<2'", None),
        ("pytorch=2.1.0 torchvision scipy=1.10", None),
        ("pytorch=2.1.0 torchvision && pip install 'numpy<2'", None),
        ("pytorch=2.4.0 torchvision", None),
        ("pytorch=2.4.0 opencv-python", "no package named opencv-python"),
        ("pytorch=2.4.0 opencv-python -c fastai", None),
    ],
)
def test_what_conda_takes_beside_pytorch(warnings, words, cause):
    install = "conda install -y -c pytorch -c nvidia python=3.10 pytorch-cuda=12.1"
    told = warnings(f"FROM condaforge/miniforge3\nRUN {install} {words}")
    assert cause in told if cause else not told


@pytest.mark.parametrize(
    ("torch", "is_told"), [("pytorch", True), ("pytorch=2.5", False), ("pytorch-gpu", False)]
)
def test_cudatoolkit_beside_conda_forges_later_pytorch(warnings, torch, is_told):
    told = warnings(f"FROM condaforge/miniforge3\nRUN conda install -y {torch} cudatoolkit=11.8")
    assert ("no PyTorch after 2.5" in told) == is_told


@pytest.mark.parametrize(("gradio", "is_told"), [("3.33.1", True), ("3.41.0", False)])
def test_a_gradio_that_leaves_its_client_open(warnings, gradio, is_told):
    assert ("gradio-client" in warnings(f"FROM python:3.10\nRUN pip install gradio=={gradio}")) == is_told


@pytest.mark.parametrize(
    ("words", "is_told"),
    [
        ("pytorch-cuda=11.8", True),
        ("pytorch-cuda=11.8 -c nvidia", False),
        ("pytorch-cuda=11.8 -c nvidia/label/cuda-11.8.0", False),
        ("pytorch-cuda=12.4", False),
        ("pytorch-cuda", False),
    ],
)
def test_pytorch_cuda_11_needs_nvidias_channel(warnings, words, is_told):
    told = warnings(f"FROM condaforge/miniforge3\nRUN conda install -y -c pytorch pytorch {words}")
    assert ("only the channel nvidia" in told) == is_told


@pytest.mark.parametrize(
    ("python", "packages", "cause"),
    [
        ("3.7", "torch==1.3.1 torchvision==0.4.2", "PILLOW_VERSION"),
        ("3.6", "torch==1.3.1 torchvision==0.4.2", None),
        ("3.7", "librosa==0.7.2", "numba.decorators"),
        ("3.7", "librosa==0.7.2 numba==0.48", None),
        ("3.8", "scikit-learn==0.23.2", "no attribute float"),
        ("3.7", "scikit-learn==0.23.2", None),
        ("3.7", "tensorboardX==2.1", "Descriptors"),
        ("3.7", "tensorboardX==2.1 tensorboard", None),
        ("3.7", "tensorboardX==2.1 'protobuf<4'", None),
    ],
)
def test_old_pins_beside_the_last_releases_for_an_old_python(warnings, python, packages, cause):
    told = warnings(f"FROM python:{python}\nRUN pip install {packages}")
    assert cause in told if cause else "does not work beside" not in told
    assert "libcudart" not in told


def test_the_torchvision_that_is_advised_is_for_torchs_cuda(imagegen, project):
    base = "FROM pytorch/pytorch:2.1.0-cuda11.8-cudnn8-runtime"
    project(files={"Dockerfile": f"{base}\nRUN pip install torch==2.5.1"})
    done = imagegen("check", "Dockerfile", "--gpu", "A100", "--driver", "580", "--json")
    remedies = [each["remedy"] for each in done.json["findings"] if each["message"].startswith("torchvision")]
    assert "torchvision==0.20.1" in remedies[0]
    assert "cu118" not in remedies[0]
