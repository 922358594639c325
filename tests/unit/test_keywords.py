"""The keyword arguments that a project passes, and that the installed release no longer takes."""

import json

import pytest

from tools.updaters.removed.keywords import main as update_keywords

TRAINER = "from transformers import Trainer\n"
AUTO = "from transformers import AutoModelForCausalLM\nAutoModelForCausalLM"
PLATEAU = "lr_scheduler.ReduceLROnPlateau(optimizer, verbose=True)"
PIPELINE = "from pyannote.audio import Pipeline\nPipeline"
BLOCKS = "import gradio as gr\nwith gr.Blocks() as demo:\n    pass\n"


@pytest.mark.parametrize(
    ("packages", "code", "remedy"),
    [
        ("transformers", f"{TRAINER}def main():\n    Trainer(tokenizer=1)", "'transformers<5.0.0'"),
        ("transformers==4.57.1", f"{TRAINER}Trainer(tokenizer=1)", None),
        ("transformers", f"{TRAINER}Trainer(processing_class=1)", None),
        ("transformers", f"{TRAINER}if __name__ == '__main__':\n    Trainer(tokenizer=1)", "<5.0.0"),
        ("transformers", f"{TRAINER}if old:\n    Trainer(tokenizer=1)", None),
        ("transformers", f"{TRAINER}try:\n    Trainer(tokenizer=1)\nexcept TypeError:\n    pass", None),
        ("transformers", f"{TRAINER}class Trainer(Trainer): ...\nTrainer(tokenizer=1)", None),
        (
            "transformers",
            f"try:\n    {TRAINER}except ImportError:\n    exit()\nTrainer(tokenizer=1)",
            "<5.0.0",
        ),
        ("transformers", f"{TRAINER}from ours import Trainer\nTrainer(tokenizer=1)", None),
        ("transformers", f"import unsloth\n{TRAINER}Trainer(tokenizer=1)", None),
        (
            "transformers accelerate",
            "import transformers\ntransformers.TrainingArguments(evaluation_strategy=1)",
            "'transf",
        ),
        (
            "pytorch-lightning",
            "import pytorch_lightning as pl\npl.Trainer(gpus=1)",
            "'pytorch-lightning<2.0.0'",
        ),
        ("pytorch-lightning==1.9.5", "import pytorch_lightning as pl\npl.Trainer(gpus=1)", None),
        ("pytorch-lightning", "import pytorch_lightning as pl\npl.Trainer(devices=1)", None),
        ("pytorch-lightning", "import ours as pl\npl.Trainer(gpus=1)", None),
        ("trl", "from trl import DPOConfig as C\nC(max_prompt_length=1)", "'trl<"),
        ("trl", "from trl import DPOConfig\nDPOConfig(evaluation_strategy=1)", "'transformers<"),
        ("trl", "from trl import DPOConfig\nDPOConfig(learning_rate=1, beta=1)", None),
        ("transformers", f"{TRAINER}if wanted:\n    Trainer(tokenizer=1)", "<5.0.0"),
        (
            "transformers",
            f"{TRAINER}if a:\n    Trainer(tokenizer=1)\nelse:\n    Trainer(processing_class=1)",
            None,
        ),
        ("transformers", f"{TRAINER}try:\n    Trainer(tokenizer=1)\nexcept Exception:\n    log()", "<5.0.0"),
        ("transformers", f"{TRAINER}def run(Trainer):\n    Trainer(tokenizer=1)", None),
        ("transformers", f"{AUTO}.from_pretrained('a', load_in_4bit=True)", "'transformers<5.0.0'"),
        ("transformers==4.57.1", f"{AUTO}.from_pretrained('a', load_in_4bit=True)", None),
        ("transformers", f"{AUTO}.from_pretrained('a', torch_dtype='auto')", None),
        ("transformers", "import transformers as t\nt.BitsAndBytesConfig(load_in_4bit=True)", None),
        ("", f"import torch\ntorch.optim.{PLATEAU}", "'torch<2.7.0'"),
        ("", f"from torch import optim\noptim.{PLATEAU}", "'torch<2.7.0'"),
        ("", f"from . import optim\noptim.{PLATEAU}", None),
        ("", f"import torch\ntorch.optim.lr_scheduler.ReduceLROnPlateau = ours\ntorch.optim.{PLATEAU}", None),
        ("pyannote.audio", f"{PIPELINE}.from_pretrained('a', use_auth_token=1)", "'pyannote-audio<4.0.0'"),
        ("pyannote.audio", f"{PIPELINE}.from_pretrained('a', token=1)", None),
        ("lightning", "import lightning as L\nL.Trainer(gpus=1)", "'lightning<2.0.0'"),
        ("gradio", f"{BLOCKS}demo.launch(enable_queue=True)", "'gradio<4.0.0'"),
        ("gradio", f"{BLOCKS}demo.queue().launch(enable_queue=True)", "'gradio<4.0.0'"),
        ("gradio==3.50.2", f"{BLOCKS}demo.launch(enable_queue=True)", None),
        ("gradio", f"{BLOCKS}demo = ours()\ndemo.launch(enable_queue=True)", None),
        ("gradio", f"{BLOCKS}demo = demo.wrapped\ndemo.launch(enable_queue=True)", None),
        (
            "gradio",
            "import gradio\nself.ui = None\nself.ui = gradio.Blocks()\nself.ui.launch(enable_queue=1)",
            "<4",
        ),
        ("gradio", "import gradio\ngradio" + ".a" * 900 + "(b=1)", None),
    ],
)
def test_a_keyword_that_the_installed_release_no_longer_takes(imagegen, project, packages, code, remedy):
    steps = f"FROM python:3.11\nRUN pip install torch==2.8.0 {packages}\nCOPY . .\nCMD python main.py"
    project(files={"Dockerfile": steps, "main.py": code})
    findings = imagegen("check", ".", "--gpu", "A100", "--driver", "580", "--json").json["findings"]
    found = [each for each in findings if each["message"].endswith("This call fails.")]
    assert [remedy in each["remedy"] for each in found] == [True] * bool(remedy)
    assert all(each["severity"] == "warning" and each["file"] == "main.py" for each in found)


@pytest.mark.parametrize(
    ("gpu", "driver", "advice"),
    [
        ("H100", "580", "torch==2.6.0"),
        ("RTX 5090", "580", "Change main.py:2 too, which needs torch<2.7.0."),
    ],
)
def test_a_remedy_keeps_a_keyword_working_or_names_its_line(imagegen, project, gpu, driver, advice):
    project(files={"requirements.txt": "torch==1.12.1", "main.py": f"import torch\ntorch.optim.{PLATEAU}"})
    done = imagegen("check", ".", "--gpu", gpu, "--driver", driver, "--json")
    assert advice in done.json["findings"][0]["remedy"]


def recorded(index, tmp_path, *releases):
    for number, files in enumerate(releases, 1):
        sources = {f"plots/{name}": text.encode() for name, text in files.items()}
        index.days[index.publish("plots", f"{number}.0", sources, [])] = "2024-01-01"
    update_keywords(["plots", "--data", str(tmp_path), "--index-url", index.url])
    rows = json.loads((tmp_path / "packages/keywords/plots.json").read_text())
    return {release: row["names"] for release, row in rows.items()}


PEN = "class Pen:\n    def __init__(self, {0}): ...\n    def draw(self, {0}): ...\n"
RENAMING = "def keeps(function):\n    kept = ['old']\n"


@pytest.mark.parametrize(
    ("before", "after", "gone"),
    [
        ("def draw(a, old=1, *, older=2): ...", "def draw(a): ...", "draw(old,older)"),
        ("def draw(old): ...", "def draw(**others): ...", None),
        ("def draw(old): ...", "@renamed('old', 'new')\ndef draw(new): ...", None),
        ("def draw(old): ...", f"{RENAMING}@keeps\ndef draw(new): ...", None),
        ("def draw(old): ...", "from elsewhere import draw", None),
        ("def draw(old): ...", "def paint(new): ...\ndraw = paint", "draw(old)"),
        ("def _draw(old): ...", "def _draw(new): ...", None),
        (PEN.format("old"), PEN.format("new"), "Pen(old) Pen.draw(old)"),
        (
            PEN.format("old"),
            PEN.format("new").replace("Pen", "_Tool") + "class Pen(_Tool): ...",
            "Pen(old) Pen.draw(old)",
        ),
        (PEN.format("old"), "class Pen(Foreign): ...", None),
        ("@dataclass\nclass Pen:\n    old: int", "@dataclass\nclass Pen:\n    new: int", "Pen(old)"),
    ],
)
def test_the_updater_records_the_keywords_that_a_release_refuses(index, tmp_path, before, after, gone):
    releases = [{"__init__.py": text} for text in (before, after)]
    assert recorded(index, tmp_path, *releases) == ({"2.0": gone} if gone else {})


@pytest.mark.parametrize(
    "top",
    [
        {"__init__.py": "from ._core import draw"},
        {"__init__.py": "from plots._core import *"},
        {"__init__.py": "from . import _core\ndraw = _core.draw"},
        {"__init__.py": "import plots._core as core\ndraw = core.draw"},
        {"__init__.py": "lazy.attach_stub()", "__init__.pyi": "from ._core import draw"},
    ],
)
def test_the_updater_follows_a_name_to_its_module(index, tmp_path, top):
    releases = [top | {"_core.py": f"def draw({keyword}): ..."} for keyword in ("old", "new")]
    assert recorded(index, tmp_path, *releases) == {"2.0": "draw(old)"}


def test_the_updater_forgets_a_keyword_that_comes_back(index, tmp_path):
    releases = [{"__init__.py": f"def draw({keywords}): ..."} for keywords in ("a, b", "c", "a", "a")]
    assert recorded(index, tmp_path, *releases) == {"2.0": "draw(b)", "3.0": "draw(c)"}


def test_one_programs_unsloth_does_not_mend_another_program(imagegen, project):
    call = f"{TRAINER}Trainer(tokenizer=1)"
    programs = {"train_fast.py": f"import unsloth\n{call}", "train_plain.py": call}
    project(files={"requirements.txt": "torch\ntransformers", **programs})
    findings = imagegen("check", ".", "--gpu", "A100", "--driver", "580", "--json").json["findings"]
    stale = [str(each) for each in findings if "tokenizer=" in str(each)]
    assert len(stale) == 1
    assert "train_plain.py" in stale[0]
