"""`init` on Python projects whose own lists are not the whole story."""

from pathlib import Path

import pytest

from tests.unit.readers.samples import LOCKS
from tests.unit.test_init import HOST, initialised

TRAINS = {"train.py": "import torch"}
PACKAGE = "from setuptools import setup\nsetup(name='{}')"


def fenced(*lines):
    return "\n".join(["```bash", *lines, "```", ""])


def commands(matrix):
    return "".join(each.get("command", "") for each in matrix["source"])


def dockerfile():
    (path,) = Path("dockerfiles").glob("*/Dockerfile")
    return path.read_text()


def test_an_install_script_is_followed(imagegen, project):
    script = 'V=2.4.0\npip install torch==$V\nfor p in einops timm; do pip install "$p"; done\n'
    script += "cd lib/a\npip install -e ."
    files = {"README.md": fenced("$ bash scripts/install.sh"), "scripts/install.sh": script}
    matrix = initialised(imagegen, project(files=TRAINS | files | {"lib/a/setup.py": PACKAGE.format("a")}))
    assert matrix["matrix"]["framework"][0].startswith("pytorch==2.4.0")
    assert matrix["pip"][:2] == ["einops", "timm"]
    assert matrix["source"] == [{"build": "copy"}, {"build": "pip", "path": "lib/a"}]


def test_asides_and_other_machines_are_passed_over(imagegen, project):
    readme = fenced(
        "conda create -n <name> python=3.10",
        "pip install torch==2.1.2 --index-url https://download.pytorch.org/whl/rocm5.6",
        "pip install einops flash-attn",
        "# Optional, for plots",
        "pip install seaborn",
    )
    matrix = initialised(imagegen, project(files=TRAINS | {"README.md": readme + "Try `pip install rich`."}))
    assert matrix["pip"] == ["einops"]
    assert not matrix["matrix"]["framework"][0].startswith("pytorch==2.1.2")


def test_a_cloned_dependency_is_built_and_the_projects_own_clone_is_not(imagegen, project):
    readme = "# Sketch\n" + fenced(
        "git clone https://example.com/us/sketch.git && cd sketch",
        "pip install -r deps/gpu.txt",
        "git clone -b v2 https://example.com/them/shapes.git",
        "cd shapes && python setup.py install",
    )
    files = {"README.md": readme, "deps/gpu.txt": "torch==2.5.1", "train.py": "import torch, shapes"}
    matrix = initialised(imagegen, project(files=files))
    assert matrix["requirements"] == ["deps/gpu.txt"]
    assert "git+https://example.com/them/shapes.git@v2" in commands(matrix)
    assert "sketch.git" not in commands(matrix)
    assert "PYTHONPATH=/opt/app/python" in dockerfile()


def test_an_address_stays_one_word(imagegen, project):
    readme = fenced("pip install torch 'git+https://example.com/a/shapes@$(reboot)'")
    matrix = initialised(imagegen, project(files={"README.md": readme, "a.py": "import torch, shapes"}))
    assert "'git+https://example.com/a/shapes@$(reboot)'" in commands(matrix)


def test_a_package_that_imports_torch_to_build_comes_after_it(imagegen, project):
    matrix = initialised(
        imagegen, project(files=TRAINS | {"requirements.txt": "torch==2.4.1\ntorch_scatter\ntqdm"})
    )
    assert (matrix["pip"], "requirements" in matrix) == (["tqdm"], False)
    text = dockerfile()
    assert text.index("TORCH_CUDA_ARCH_LIST") < text.index("--no-build-isolation torch-scatter")


def test_a_freeze_of_another_machine_is_mended(imagegen, project):
    freeze = """
        torch==2.4.1+cu118
        pywin32==306
        mkl-fft==1.3.8
        tqdm @ file:///croot/tqdm/work
        kernels-of-mine==0.0.0
        transformers==4.45.0.dev0
        sklearn==0.0
        json
        pytorch3d==0.7.5
        words @ https://example.com/words-1.0-py3-none-any.whl
    """
    files = {"requirements.txt": freeze, "a.py": "import torch, tqdm"}
    matrix = initialised(imagegen, project(files=files | {"k/setup.py": PACKAGE.format("kernels_of_mine")}))
    wheel = "words @ https://example.com/words-1.0-py3-none-any.whl"
    assert matrix["pip"][:4] == ["transformers==4.45.0", "scikit-learn", wheel, "tqdm"]
    assert matrix["matrix"]["framework"] == ["pytorch==2.4.1+cu118"]
    assert "PyPI does not serve pytorch3d." in Path("matrix.yaml").read_text()


def test_a_list_in_condas_spelling_is_taken(imagegen, project):
    listing = "libgcc-ng=11.2.0=h1_1\npytorch=2.4.1=py3.10_cuda12.1_cudnn9\nscipy=1.11.4=py310h5_0"
    matrix = initialised(imagegen, project(files=TRAINS | {"requirements.txt": listing}))
    assert matrix["pip"] == ["scipy==1.11.4"]
    assert matrix["matrix"]["framework"][0].startswith("pytorch==2.4.1")


@pytest.mark.parametrize(
    "rest", ["vc=14.2=h2_1, pytorch=2.4.1, pip: [einops==0.7.0]", "pip: [torch==2.4.1+cu118, einops==0.7.0]"]
)
def test_an_export_that_conda_could_not_install_goes_to_pip(imagegen, project, rest):
    environment = f"dependencies: [python=3.11.5=he_0, tqdm=4.66.1=py311_0, {rest}]"
    matrix = initialised(imagegen, project(files=TRAINS | {"environment.yml": environment}))
    assert (matrix["source"], matrix["python"]) == ({"build": "copy"}, "3.11")
    assert matrix["pip"] == ["einops==0.7.0", "tqdm==4.66.1"]
    assert matrix["matrix"]["framework"][0].startswith("pytorch==2.4.1+cu1")


def test_condas_old_torch_keeps_packages_that_work_with_it(imagegen, project):
    environment = "channels: [pytorch]\ndependencies: [pytorch=2.0.1, pytorch-cuda=11.8, pip: [diffusers]]"
    matrix = initialised(imagegen, project(files={"environment.yml": environment, "a.py": "import kornia"}))
    assert {"kornia", "diffusers<0.32", "numpy<2", "torch<=2.0.1"} <= set(matrix["pip"])
    assert matrix["source"]["args"] == ["mkl<2024.1"]


@pytest.mark.parametrize(
    ("pins", "code", "bounds"),
    [
        ("torch==2.1.2\ntransformers", "", {"transformers<4.47", "huggingface-hub<1", "numpy<2"}),
        ("torch==2.1.2\ntransformers>=4.48\nnumpy==1.26.4", "", {"transformers<5", "huggingface-hub<1"}),
        ("torch==1.13.1\ntensorboard\nnumpy==1.23.5", "", {"six"}),
        ("numpy==1.26.4\ndatasets", "", {"pyarrow<26"}),
        ("diffusers==0.24.0", "", {"huggingface-hub<0.26"}),
        ("diffusers==0.29.0\ntransformers==5.2.0", "", set()),
        ("moviepy", "from moviepy.editor import VideoFileClip", {"moviepy<2"}),
        ("fastapi", "from fastapi import UploadFile", {"python-multipart"}),
    ],
)
def test_what_is_left_open_suits_what_is_pinned(imagegen, project, pins, code, bounds):
    matrix = initialised(imagegen, project(files={"requirements.txt": pins, "a.py": code}))
    assert set(matrix.get("pip", ())) == bounds


def test_heavy_imports_count_where_a_main_program_reaches_them(imagegen, project):
    files = {
        "requirements.txt": "torch==2.5.1",
        "train.py": "from net import model\nimport datasets",
        "net/__init__.py": "",
        "net/model.py": "from .layers import x\ntry:\n    import deepspeed\nexcept ImportError:\n    pass",
        "net/layers.py": "import xformers, timm",
        "net/timm.py": "",
        "net/unused.py": "import bitsandbytes",
        "datasets/__init__.py": "",
    }
    names = {line.partition("==")[0] for line in initialised(imagegen, project(files=files))["pip"]}
    assert names - {"torchvision"} == {"timm", "xformers"}


@pytest.mark.parametrize(
    ("readme", "pins", "python"),
    [
        ("Tested on Python 3.9.", "", "3.9"),
        ("Python 3.9+", "", "3.12"),
        ("Python 3.9", "scipy==1.15.3", "3.12"),
    ],
)
def test_the_python_that_the_readme_speaks_of(imagegen, project, readme, pins, python):
    matrix = initialised(imagegen, project(files={"README.md": readme, "requirements.txt": pins, "a.py": ""}))
    assert matrix["python"] == python
    assert ("PIP_PREFER_BINARY" in dockerfile()) == (python == "3.9")


def test_a_module_is_built_where_the_readme_builds_it(imagegen, project):
    files = {"README.md": fenced("cd align", "python setup.py build_ext --inplace"), "align/setup.py": ""}
    matrix = initialised(imagegen, project(files=TRAINS | files))
    assert commands(matrix) == '(cd "$PREFIX"/align && python setup.py build_ext --inplace)\n'


def test_scripts_in_several_folders_are_one_project(imagegen, project):
    matrix = initialised(
        imagegen, project(files={"fit/run.py": "import torch", "plot/show.py": "import scipy"})
    )
    assert (matrix["source"], matrix["pip"]) == ({"build": "copy"}, ["scipy"])


def test_the_readmes_extras_and_system_packages(imagegen, project):
    pyproject = (
        '[build-system]\nrequires = []\n[project]\nname = "a"\ndependencies = ["tqdm"]\n'
        '[project.optional-dependencies]\ntrain = ["einops"]\ndev = ["ruff"]'
    )
    readme = fenced("sudo apt install espeak libold5", "pip install -e '.[train,dev]'")
    matrix = initialised(imagegen, project(files={"pyproject.toml": pyproject, "README.md": readme}))
    assert (matrix["source"]["extras"], matrix["apt"]) == (["train"], ["espeak"])


def test_endless_instructions_are_no_obstacle(imagegen, project):
    files = {"install.sh": "pip install einops\nbash install.sh\nbash install.sh\nbash install.sh"}
    project(files=TRAINS | files | {"README.md": "```\npip install 'open\n<<<\x00\ncd ../..\n"})
    assert imagegen("init", *HOST).code == 0


def test_a_mended_list_keeps_its_second_framework(imagegen, project):
    listing = "torch==2.5.1\ntensorflow==2.18.0\npywin32"
    assert initialised(imagegen, project(files=TRAINS | {"requirements.txt": listing}))["pip"] == [
        "tensorflow==2.18.0"
    ]


def test_a_papers_code_gets_a_torch_of_its_time(imagegen, project):
    matrix = initialised(imagegen, project(files=TRAINS | {"README.md": "@article{a,\n  year={2023}\n}"}))
    assert matrix["matrix"]["framework"][0].startswith("pytorch==2.5.1")


def test_a_setup_script_gets_the_option_that_the_readme_gives_it(imagegen, project):
    files = {"README.md": fenced("python setup.py develop --no_cuda_ext"), "setup.py": PACKAGE.format("a")}
    matrix = initialised(imagegen, project(files=TRAINS | files))
    assert [each["build"] for each in matrix["source"]] == ["copy", "command"]
    assert "python setup.py build_ext --inplace --no_cuda_ext" in commands(matrix)


def test_a_package_keeps_its_folder_of_scripts(imagegen, project):
    files = {
        "setup.py": PACKAGE.format("a"),
        "scripts/fit.py": "import scipy\nif __name__ == '__main__': pass",
    }
    matrix = initialised(imagegen, project(files=files))
    assert (matrix["source"], matrix["pip"]) == ([{"build": "copy"}, {"build": "pip"}], ["scipy"])


def test_any_framework_that_condas_file_leaves_out_is_added(imagegen, project):
    files = {"environment.yml": "dependencies: [python=3.11, scipy]", "a.py": "import cupy"}
    assert initialised(imagegen, project(files=files))["matrix"]["framework"][0].startswith("cupy==")


def test_no_package_hides_a_module_that_the_script_puts_on_its_path(imagegen, project):
    files = {
        "train.py": "import sys\nsys.path.append('core')\nimport datasets",
        "core/datasets.py": "import scipy",
    }
    assert initialised(imagegen, project(files=files))["pip"] == ["scipy"]


def test_a_locked_jax_gets_its_gpu_plugin(imagegen, project):
    files = {"pyproject.toml": '[tool.poetry]\nname = "a"\n[tool.poetry.dependencies]\njax = "*"'}
    files["poetry.lock"] = "".join(
        f'[[package]]\nname = "{name}"\nversion = "0.6.2"\ngroups = ["main"]\n' for name in ("jax", "jaxlib")
    )
    assert initialised(imagegen, project(files=files))["pip"] == ["jax[cuda12]==0.6.2"]


def test_an_extra_index_that_lacks_the_release_leaves_it_to_pypi(imagegen, project):
    listing = "--extra-index-url https://download.pytorch.org/whl/cu113\ntorch==2.4.1"
    matrix = initialised(imagegen, project(files=TRAINS | {"requirements.txt": listing}))
    assert matrix["matrix"]["framework"] == ["pytorch==2.4.1+cu121"]


def test_a_dockerfiles_steps_fit_the_new_image(imagegen, project):
    steps = "RUN apt-get install cudnn sox\nRUN pip install --no-deps odd==1\n"
    steps += 'CMD ["/usr/local/bin/uvicorn", "a:b"]'
    matrix = initialised(imagegen, project(files={"Dockerfile": f"FROM python:3.12\n{steps}", "a.py": ""}))
    assert (matrix["apt"], matrix["cmd"]) == (["sox"], ["uvicorn", "a:b"])
    assert "--no-deps odd==1" in commands(matrix)


def test_a_pixi_project_gets_pip_for_what_its_lock_lacks(imagegen, project):
    files = {name: text for name, text in LOCKS.items() if name.startswith("pixi")}
    assert initialised(imagegen, project(files=files | {"a.py": "import natsort"}))["pip"] == ["natsort"]
    assert dockerfile().index("python -m ensurepip") < dockerfile().index("natsort")


def test_a_gpu_that_is_newer_than_the_torch_gets_an_earlier_target(imagegen, project):
    matrix = initialised(imagegen, project(files=TRAINS | {"requirements.txt": "torch==1.13.1"}))
    assert matrix["matrix"]["sm"] == [[80, 86]]


def test_every_bound_is_kept_beside_condas_torch(imagegen, project):
    listed = (
        "channels: [pytorch, nvidia]\ndependencies:\n- pytorch\n- pytorch-cuda=11.7\n- pip: [diffusers, timm]"
    )
    matrix = initialised(imagegen, project(files={"environment.yml": listed, "a.py": "import torch, numpy"}))
    assert {"diffusers<0.32", "numpy<2"} <= set(matrix["pip"])


@pytest.mark.parametrize(
    ("code", "needed"),
    [
        ("from transformers import BitsAndBytesConfig\nBitsAndBytesConfig()", "bitsandbytes"),
        ("import sentence_transformers\nmodel.fit(train_objectives=[])", "datasets"),
        ("import transformers\nTrainingArguments(str(a),\n evaluation_strategy='no')", "transformers<4.46"),
        ("import datasets\ndatasets.load_dataset('a', trust_remote_code=True)", "datasets<4"),
    ],
)
def test_the_codes_calls_ask_for_packages_and_bounds(imagegen, project, code, needed):
    assert needed in initialised(imagegen, project(files={"train.py": f"import torch\n{code}"}))["pip"]


def test_a_tensorflow_whose_toolkit_predates_a_gpu(imagegen, project):
    matrix = initialised(imagegen, project(files={"a.py": "", "requirements.txt": "tensorflow==2.4.0"}))
    assert (matrix["matrix"]["toolkit"], matrix["matrix"]["sm"]) == (["11.0"], [[80]])


def test_a_package_is_held_for_the_engine_that_it_brings(imagegen, project):
    files = TRAINS | {"requirements.txt": "torch==2.0.1\nrembg[gpu]"}
    assert "rembg[gpu]==2.0.69" in initialised(imagegen, project(files=files))["pip"]


def test_a_guessed_torch_does_not_take_vllm_back_to_its_source(imagegen, project):
    files = TRAINS | {"requirements.txt": "torch\nvllm\ntransformers==4.44.2"}
    assert "vllm==0.1" not in str(initialised(imagegen, project(files=files)))


def test_the_dockerfile_of_a_project_in_a_subfolder_is_read(imagegen, project):
    steps = 'FROM python:3.11\nRUN apt-get install -y sox\nEXPOSE 9000\nCMD ["python", "api/start.py"]'
    files = {"Dockerfile": steps, "requirements.txt": "torch==2.7.1", "api/start.py": "import torch"}
    matrix = initialised(imagegen, project(files={f"backend/{name}": text for name, text in files.items()}))
    assert matrix["source"]["path"] == "backend"
    assert (matrix["apt"][0], matrix["ports"], matrix["cmd"]) == ("sox", [9000], ["python", "api/start.py"])


@pytest.mark.parametrize(("code", "beside"), [("import cupy", ""), ("import torch, cupy", "torch"), ("", "")])
def test_plain_cupy_becomes_its_wheel(imagegen, project, code, beside):
    files = {"requirements.txt": f"cupy\nscipy\n{beside}", "main.py": f"import scipy\n{code}"}
    matrix = initialised(imagegen, project(files=files))
    assert str(matrix["matrix"]["framework"]).count("cupy==") == 1
    assert "scipy" in matrix["pip"]
    assert "cupy" not in matrix["pip"]
    assert "requirements" not in matrix


def test_a_main_programs_import_of_a_widely_used_package_is_added(imagegen, project):
    program = "import torch, pyod, config, igraph, strange_thing\nfrom pyannote.audio import Model"
    root = project(files={"train.py": program, "tools/extra.py": "import groq"})
    (root / "igraph").mkdir()
    matrix = initialised(imagegen, root)
    assert {"pyod", "pyannote-audio"} <= set(matrix["pip"])
    assert not {"config", "igraph", "groq"} & set(matrix["pip"])
    assert "also imports config, groq, igraph, strange_thing." in (root / "matrix.yaml").read_text()


def test_tensorflow_that_only_feeds_torch_brings_no_libraries(imagegen, project):
    matrix = initialised(imagegen, project(files={"train.py": "import torch, tensorflow, tensorflow_hub"}))
    (framework,) = matrix["matrix"]["framework"]
    assert (framework.startswith("pytorch=="), "tensorflow" in matrix["pip"]) == (True, True)


def test_a_pin_gives_way_to_its_build_on_the_makers_index(imagegen, project):
    files = {"main.py": "import paddle", "README.md": fenced("pip install paddlepaddle-gpu==3.2.1")}
    (pin,) = initialised(imagegen, project(files=files))["pip"]
    name, variant = pin.split("+")
    assert (name, f"paddlepaddle.org.cn/packages/stable/{variant}" in dockerfile()) == (
        "paddlepaddle-gpu==3.2.1",
        True,
    )


def test_a_published_alpha_keeps_its_name(imagegen, project):
    files = {"requirements.txt": "googletrans==3.1.0a0\npywin32==306", "main.py": ""}
    assert initialised(imagegen, project(files=files))["pip"] == ["googletrans==3.1.0a0"]


@pytest.mark.parametrize("listed", ["torch==2.5.1\npeft", "vllm==0.6.3"])
def test_a_transformers_that_another_package_brings_is_held_to_an_old_torch(imagegen, project, listed):
    matrix = initialised(imagegen, project(files={"requirements.txt": listed, "main.py": "import torch"}))
    assert "transformers<5" in matrix["pip"]
