"""The verdict on a project folder whose own code matters."""

import pytest

A100 = ("--gpu", "A100", "--driver", "570")
FREEZE = "torch==2.6.0\nidna==3.7\nMarkupSafe==2.1.5\ntyping_extensions==4.12.2\nsome-stranger==1.0\n"


@pytest.mark.parametrize("main", ["requirements.txt", "requirements.torch.txt"])
def test_a_list_for_a_gpu_with_no_framework_is_judged_beside_the_main_one(imagegen, project, main):
    project(files={"requirements.gpu.txt": "cupy-cuda12x", main: "torch==2.7.1", "run.py": "import torch"})
    done = imagegen("check", ".", *A100, "--json").json
    assert [each["name"] for each in done["subjects"]] == [main, "requirements.gpu.txt"]
    assert done["verdict"] == "ok"


def test_an_import_inside_a_string_is_none(imagegen, project):
    project(files={"requirements.txt": "flask", "run.py": 'CELL = """\nimport torch\n"""'})
    assert imagegen("check", ".", *A100, "--json").json["verdict"] == "ok"


def test_a_project_that_names_no_release_is_told_what_to_do(imagegen, project):
    project(files={"train.py": "import os\nimport torch"})
    done = imagegen("check", ".", *A100)
    assert (done.code, "train.py:2 uses a framework" in done.err) == (2, True)


@pytest.mark.parametrize(("options", "verdict"), [('gpu="H100"', "unknown"), ("cpu=2", "ok")])
def test_an_image_that_code_defines_is_a_gap(imagegen, project, options, verdict):
    program = f"import modal\napp = modal.App()\n@app.function({options})\ndef serve(): ..."
    project(files={"requirements.txt": "requests", "service.py": program})
    assert imagegen("check", ".", *A100, "--json").json["verdict"] == verdict


@pytest.mark.parametrize(
    ("others", "code", "verdict"),
    [
        ("", "import torch", "risky"),
        ("", "import torchaudio", "fails"),
        ("transformers==5.20.2", "import torch", "fails"),
        ("transformers==5.25.1", "import torch", "risky"),
    ],
)
def test_a_torchaudio_that_nothing_imports_does_not_fail_the_project(
    imagegen, project, others, code, verdict
):
    project(files={"requirements.txt": f"torch==2.7.0\ntorchaudio\n{others}", "model.py": code})
    assert imagegen("check", ".", *A100, "--json").json["verdict"] == verdict


def test_the_only_script_is_the_program_whatever_its_name(imagegen, project):
    script = (
        "from transformers import AutoModel\nif __name__ == '__main__':\n"
        "    AutoModel.from_pretrained('deepseek-ai/DeepSeek-OCR', trust_remote_code=True)\n"
    )
    project(files={"requirements.txt": "torch==2.6.0\ntransformers==4.57.1", "ocr.py": script})
    assert "LlamaFlashAttention2" in imagegen("check", ".", *A100).said


@pytest.mark.parametrize(("bound", "verdict"), [("", "risky"), ("<5", "ok")])
def test_a_library_is_followed_from_its_import(imagegen, project, bound, verdict):
    files = {
        "pyproject.toml": f'[project]\nname="words"\ndependencies=["torch==2.7.1", "transformers{bound}"]',
        "src/words/__init__.py": "from .split import split",
        "src/words/split.py": "from transformers.tokenization_utils import BatchEncoding\nsplit = 1",
        "tests/__init__.py": "",
    }
    project(files=files)
    assert imagegen("check", ".", *A100, "--json").json["verdict"] == verdict


@pytest.mark.parametrize(("code", "verdict"), [("import torch", "risky"), ("import torchaudio", "fails")])
def test_a_torchaudio_for_another_cuda_fails_only_a_project_that_uses_it(imagegen, project, code, verdict):
    project(files={"requirements.txt": "torch==2.7.1+cu128\ntorchaudio==2.7.1+cu126", "model.py": code})
    assert imagegen("check", ".", *A100, "--json").json["verdict"] == verdict


@pytest.mark.parametrize(("count", "is_told"), [(3, True), (2, False)])
def test_a_list_that_lacks_the_framework_of_most_files(imagegen, project, count, is_told):
    sources = {f"models/net{number}.py": "import torch" for number in range(count)}
    project(files={"requirements.txt": "jax[cuda12]==0.6.2", "tools/plot.py": "import jax"} | sources)
    done = imagegen("check", ".", *A100, "--json")
    assert done.json["verdict"] == ("unknown" if is_told else "ok")
    assert ("mostly imports torch" in done.said) == is_told


@pytest.mark.parametrize(
    ("others", "code", "verdict"),
    [
        ("peft", "import torch, pose_transformers", "risky"),
        ("peft", "import peft", "fails"),
        ("transformers", "from transformers import AutoModel", "fails"),
        ("transformers\nkeybert", "import keybert", "fails"),
    ],
)
def test_a_transformers_that_nothing_imports_does_not_fail_the_project(
    imagegen, project, others, code, verdict
):
    project(files={"requirements.txt": f"torch==2.5.1\n{others}", "model.py": code})
    assert imagegen("check", ".", *A100, "--json").json["verdict"] == verdict


@pytest.mark.parametrize(
    ("listed", "module", "is_told"),
    [
        (FREEZE, "statsforecast", True),
        (FREEZE, "pandas", True),
        (FREEZE, "markupsafe", False),
        (FREEZE, "queue", False),
        (FREEZE + "statsforecast-nightly==1.0", "statsforecast", False),
        (FREEZE + "another-stranger", "statsforecast", False),
        ("torch==2.6.0\nrequests==2.32.3", "certifi", False),
    ],
)
def test_a_freeze_names_all_that_is_installed(imagegen, project, listed, module, is_told):
    project(files={"requirements.txt": listed, "main.py": f"import {module}"})
    assert (f"imports {module}, which no line" in imagegen("check", ".", *A100).said) == is_told


@pytest.mark.parametrize(("folder", "is_told"), [("lib/models/big", True), ("lib/tests", False)])
def test_a_stale_import_in_a_librarys_subpackage(imagegen, project, folder, is_told):
    manifest = '[project]\nname = "lib"\ndependencies = ["torch==2.6.0", "transformers"]'
    source = {f"{folder}/__init__.py": "from transformers import AdamW", "lib/text/__init__.py": ""}
    project(files={"pyproject.toml": manifest} | source)
    assert ("AdamW is gone" in imagegen("check", ".", *A100).said) == is_told


def test_a_package_that_only_a_notebook_imports_is_used(imagegen, project):
    notebook = '{"cells": [{"source": ["import transformers"]}]}'
    project(files={"requirements.txt": "torch==2.5.1\ntransformers", "a.py": "", "fit.ipynb": notebook})
    assert imagegen("check", ".", *A100, "--json").json["verdict"] == "fails"


@pytest.mark.parametrize(
    ("python", "others", "is_told"), [("3.12", "", True), ("3.11", "", False), ("3.12", "librosa<1", False)]
)
def test_audioread_no_longer_comes_with_librosa(imagegen, project, python, others, is_told):
    listed = f"torch==2.7.1\nqwen-omni-utils\n{others}"
    project(files={"requirements.txt": listed, "main.py": "import qwen_omni_utils"})
    assert ("needs audioread" in imagegen("check", ".", *A100, "--python", python).said) == is_told


@pytest.mark.parametrize(("its_list", "is_told"), [("pandas", False), ("flask", True)])
def test_a_program_in_a_part_may_have_a_list_of_its_own(imagegen, project, its_list, is_told):
    part = {"backend/main.py": "import pandas", "backend/requirements.txt": its_list}
    project(files={"requirements.txt": "torch==2.7.1", **part})
    assert ("imports pandas" in imagegen("check", ".", *A100).said) == is_told


@pytest.mark.parametrize(
    ("other", "is_told"), [("notes.txt", True), ("app/models/net.py", False), (".gitmodules", False)]
)
def test_a_package_of_the_projects_that_was_never_committed(imagegen, project, other, is_told):
    project(files={"requirements.txt": "torch==2.7.1", "main.py": "from models import net", other: "x = 1"})
    assert ("imports models, which is not" in imagegen("check", ".", *A100).said) == is_told


def test_a_training_script_among_the_scripts_is_a_main_program(imagegen, project):
    code = "from transformers import TrainingArguments\nTrainingArguments(evaluation_strategy='no')"
    project(
        files={
            "requirements.txt": "torch\ntransformers",
            "main.py": "x = 1",
            "scripts/training/train_lm.py": code,
        }
    )
    assert "scripts/training/train_lm.py:2: warning" in imagegen("check", ".", *A100).said


@pytest.mark.parametrize(("more", "is_told"), [("", True), ("unsloth", False)])
def test_unsloth_mends_the_trainers_only_where_it_is_installed(imagegen, project, more, is_told):
    code = (
        "import transformers\nuse_unsloth = False\ntransformers.TrainingArguments(evaluation_strategy='no')"
    )
    project(files={"requirements.txt": f"torch\ntransformers\n{more}", "main.py": code})
    assert ("evaluation_strategy" in imagegen("check", ".", *A100).said) == is_told


@pytest.mark.parametrize(("more", "is_told"), [("", True), ("torchao", False)])
def test_torchtune_needs_a_torchao_that_it_does_not_ask_for(imagegen, project, more, is_told):
    project(files={"requirements.txt": f"torch\ntorchtune\n{more}", "main.py": "import torchtune"})
    assert ("needs torchao" in imagegen("check", ".", *A100).said) == is_told


@pytest.mark.parametrize(
    ("files", "verdict"),
    [
        ({}, "ok"),
        ({"params.yaml": "device: cuda"}, "fails"),
        ({"web/Dockerfile": "FROM nginx\nENV DEVICE=cuda"}, "fails"),
        ({"fit.py": "tree_method = 'gpu_hist'"}, "fails"),
        ({"requirements.txt": "xgboost==3.0.2\ncupy-cuda12x==13.4.1"}, "fails"),
    ],
)
def test_an_xgboost_that_is_used_on_the_cpu(imagegen, project, files, verdict):
    project(files={"requirements.txt": "xgboost==3.0.2", "train.py": "import xgboost"} | files)
    assert imagegen("check", ".", "--gpu", "T4", "--driver", "470", "--json").json["verdict"] == verdict


@pytest.mark.parametrize(
    ("more", "verdict"),
    [
        ({}, "risky"),
        ({"README.md": "pip install -r requirements.txt"}, "risky"),
        ({"vendor/old/lib/story_mixer.py": ""}, "ok"),
        ({"README.md": "pip install git+https://example.org/story-mixer"}, "ok"),
        ({"requirements.txt": "torch==2.7.1\nmystery"}, "ok"),
    ],
)
def test_an_import_of_no_known_package_that_the_project_lacks(imagegen, project, more, verdict):
    project(files={"requirements.txt": "torch==2.7.1", "train.py": "import functorch, story_mixer", **more})
    assert imagegen("check", ".", *A100, "--json").json["verdict"] == verdict


def test_a_part_with_its_own_guide_may_be_imported_by_its_folders_name(imagegen, project):
    part = {"requirements.txt": "torch==2.7.1", "README.md": "", "train.py": "import torch, sharing.layers"}
    project(files={f"sharing/{name}": text for name, text in (part | {"layers.py": "Net = 1"}).items()})
    assert imagegen("check", ".", *A100, "--json").json["verdict"] == "ok"


@pytest.mark.parametrize(
    ("test", "torchvision", "is_told"),
    [
        ("float(torchvision.__version__[:3]) < 0.7", "0.22.1", True),
        ("float(torchvision.__version__[:3]) < 0.7", "0.9.1", False),
        ("int(torchvision.__version__.split('.')[1]) < 7", "0.22.1", False),
    ],
)
def test_a_version_of_torchvision_that_is_cut_short(imagegen, project, test, torchvision, is_told):
    code = f"import torchvision\nif {test}:\n    from torchvision.ops import _new_empty_tensor\n"
    project(files={"requirements.txt": f"torchvision=={torchvision}", "main.py": code})
    said = imagegen("check", ".", "--gpu", "T4", "--driver", "570").said
    assert ("main.py:2: warning [known-issue] This takes torchvision 0.22.1 for 0.2" in said) == is_told
