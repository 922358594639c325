"""The imports at which a project's own program stops."""

import json

import pytest

from tools.updaters import brought
from tools.updaters.removed.__main__ import main as update_removed

TORCH = "torch==2.7.1"
INT8 = "from peft import prepare_model_for_int8_training"


@pytest.fixture
def faults(imagegen, project):
    def call(files, subject="."):
        project(files=files)
        done = imagegen("check", subject, "--gpu", "A100", "--driver", "580", "--json")
        stops = ("stops here.", "ModuleNotFoundError.")
        return [each for each in done.json["findings"] if any(stop in each["message"] for stop in stops)]

    return call


def image(packages, start='["python", "main.py"]', base="python:3.11"):
    return f"FROM {base}\nWORKDIR /app\nRUN pip install {TORCH} {packages}\nCOPY . .\nCMD {start}"


@pytest.mark.parametrize(
    ("packages", "code", "remedy"),
    [
        ("peft", INT8, "'peft<0.10.0'"),
        ("peft==0.10.0", INT8, "'peft<0.10.0'"),
        ("peft==0.9.0", INT8, None),
        ("peft", "from peft import LoraConfig", None),
        ("transformers", "from transformers import AdamW", "'transformers<4.50.0'"),
        ("transformers", "from transformers import AutoModelForVision2Seq", "'transformers<5.0.0'"),
        ("transformers", "from transformers import BertTokenizerFast, ElectraTokenizer", None),
        ("timm", "from timm.models.layers.helpers import to_2tuple", "'timm<0.9.0'"),
        ("timm", "from timm.models import coat_tiny", None),
        ("scikit-image", "from skimage.measure import compare_ssim", "'scikit-image<0.18.0'"),
        ("librosa", "import librosa\nlibrosa.resample(sound, 44100, 16000)", "'librosa<0.10.0'"),
        ("librosa", "import librosa\nlibrosa.resample(sound, orig_sr=44100, target_sr=16000)", None),
        ("peft", "import peft as p\nprepare = p.prepare_model_for_int8_training", "'peft<0.10.0'"),
        ("peft", "import peft\n@peft.prepare_model_for_int8_training\ndef f(): ...", "'peft<0.10.0'"),
        ("peft", "import peft\ndef f():\n    peft.prepare_model_for_int8_training()", "'peft<0.10.0'"),
        ("peft", "import peft\ndef f(peft):\n    peft.prepare_model_for_int8_training()", None),
        ("numpy", "import numpy as np\ndef f():\n    return -np.Inf", "'numpy<2.0.0'"),
        ("numpy==1.26.4", "import numpy as np\ndef f():\n    return -np.Inf", None),
        ("numpy", "import numpy as np\nif hasattr(np, 'Inf'):\n    low = np.Inf", None),
        ("numpy", "import numpy as np\nnp.float = float\nkind = np.float", None),
        ("pillow", "from PIL import Image\ndef f(a):\n    a.resize(1, Image.ANTIALIAS)", "'pillow<10.0.0'"),
        (
            "mediapipe",
            "import mediapipe as mp\ndef f():\n    mp.solutions.hands.Hands()",
            "'mediapipe<0.10.30'",
        ),
        ("mediapipe==0.10.21", "import mediapipe as mp\nmp.solutions.hands.Hands()", None),
        ("moviepy", "from moviepy.editor import *", "'moviepy<2.0.0'"),
        ("'moviepy<2'", "import moviepy.editor", None),
        ("moviepy==1.0.3", "import moviepy.editor", None),
        ("", "from torch._six import inf", "'torch<2.0.0'"),
        ("transformers==4.44.0", "from huggingface_hub import cached_download", "'huggingface-hub<0.26.0'"),
        # That transformers keeps the hub below 1.0.
        ("transformers==4.44.0", "from huggingface_hub import HfFolder", None),
        ("langchain langchain-community==0.2.1", "import langchain.text_splitter", None),
        ("peft", f"try:\n    {INT8}\nexcept ImportError:\n    pass", None),
        ("peft", f"def old():\n    {INT8}", None),
        ("peft", f"import peft\npeft.prepare_model_for_int8_training = None\n{INT8}", None),
        ("git+https://example.org/peft.git", INT8, None),
        ("git+https://github.com/huggingface/peft.git", INT8, "'peft<0.10.0'"),
        ("git+https://github.com/huggingface/peft.git@v0.3.0", INT8, None),
    ],
)
def test_a_name_that_the_installed_release_lacks(faults, packages, code, remedy):
    found = faults({"Dockerfile": image(packages), "main.py": code})
    assert [(each["severity"], remedy in each["remedy"]) for each in found] == [("warning", True)] * bool(
        remedy
    )


def test_an_old_python_gets_the_release_that_still_has_it(faults):
    steps = "FROM python:3.8\nRUN pip install torch langchain\nCOPY . .\nCMD python main.py"
    assert faults({"Dockerfile": steps, "main.py": "import langchain.text_splitter"}) == []


@pytest.mark.parametrize(
    ("packages", "code", "missing"),
    [
        ("", "import cv2, yaml", "Add opencv-python-headless pyyaml."),
        ("opencv-contrib-python", "import cv2", None),
        ("transformers", "import yaml, tqdm", None),
        ("transformers", "import sentencepiece", "Add sentencepiece."),
        ("transformers==3.0.2", "import sentencepiece", None),
        ("--no-deps transformers", "import yaml", "Add pyyaml."),
        ("uvicorn", "import dotenv", "Add python-dotenv."),
        ("'uvicorn[standard]'", "import dotenv", None),
        ("", "from torch.utils.tensorboard import SummaryWriter", "Add tensorboard."),
        ("a-package-of-ours", "import cv2", None),
        ("a-package-of-ours", "import cv2, apscheduler", "Add apscheduler."),
        ("a-package-of-ours git+https://example.com/more.git", "import apscheduler", None),
        ("", "import something_of_ours", None),
        ("", "import os\nos.system('pip install rich')\nimport rich", None),
        ("&& apt-get install -y python3-opencv", "import cv2", None),
        ("", "this is not Python", None),
    ],
)
def test_a_package_that_nothing_installs(faults, packages, code, missing):
    found = faults({"Dockerfile": image(packages), "main.py": code})
    assert [each["remedy"] for each in found] == [missing] * bool(missing)


PYTORCH = "pytorch/pytorch:2.7.1-cuda12.8-cudnn9-runtime"
RUNPOD = "runpod/pytorch:2.4.0-py3.11-cuda12.4.1-devel-ubuntu22.04"


@pytest.mark.parametrize(
    ("base", "step", "code", "remedy"),
    [
        (PYTORCH, "true", "import yaml, tqdm, torchvision", None),
        (PYTORCH, "true", "import yaml, scipy", "Add scipy."),
        (PYTORCH, "conda install -y scikit-learn", "import scipy", None),
        (PYTORCH, "pip install peft", INT8, "Ask for 'peft<0.10.0', or change this line."),
        # The image's NumPy stays, and its release is not known.
        (PYTORCH, "pip install numpy", "from numpy import Inf", None),
        (RUNPOD, "pip install scipy", "import zmq, tqdm", "Add tqdm."),
        ("nvcr.io/nvidia/pytorch:25.04-py3", "pip install rich", "import scipy", None),
    ],
)
def test_a_frameworks_image_holds_some_packages(faults, base, step, code, remedy):
    steps = f"FROM {base}\nRUN {step}\nCOPY . .\nCMD python main.py"
    found = faults({"Dockerfile": steps, "main.py": code})
    assert [each["remedy"] for each in found] == [remedy] * bool(remedy)


@pytest.mark.parametrize(
    "start",
    [
        "python -m shop.web",
        "uvicorn shop.web:app --host 0.0.0.0",
        "python -m uvicorn shop.web:app",
        "PYTHONPATH=/app torchrun --nproc-per-node 2 shop/web.py",
        "sh start.sh",
    ],
)
def test_the_program_is_followed_through_its_own_files(faults, start):
    files = {
        "Dockerfile": image("uvicorn", start),
        "start.sh": "exec gunicorn -c conf.py 'shop.web:make()'",
        "shop/web.py": "from shop.parts import camera\nimport datasets",
        "shop/parts/__init__.py": "from . import lens",
        "shop/parts/lens.py": "import os\nimport scipy.signal",
        "shop/unused.py": "import cv2",
        "datasets/__init__.py": "",
    }
    (found,) = faults(files, "Dockerfile")
    assert (found["file"], found["line"], found["remedy"]) == ("shop/parts/lens.py", 2, "Add scipy.")


def test_packages_count_that_come_from_another_stage(faults):
    first = f"FROM python:3.11 AS b\nRUN python -m venv /venv && /venv/bin/pip install {TORCH} rich\n"
    steps = first + "FROM python:3.11\nCOPY --from=b /venv /venv\nCOPY . .\nCMD /venv/bin/python main.py"
    (found,) = faults({"Dockerfile": steps, "main.py": "import rich, scipy"})
    assert found["remedy"] == "Add scipy."


@pytest.mark.parametrize(
    ("files", "count"),
    [
        ({"train.py": "import scipy"}, 1),
        ({"plot.py": "import scipy"}, 0),
        ({"src/train.py": "import scipy"}, 1),
        ({"shop/app.py": "import scipy"}, 1),
        ({"shop/app.py": "import scipy", "main.py": ""}, 0),
        ({"examples/app.py": "import scipy"}, 0),
        ({"shop/web.py": "import scipy", "README.md": "uvicorn --reload shop.web:app"}, 1),
        ({"tools/plot.py": "import scipy", "README.md": "python -m tools.plot --all"}, 1),
        ({"src/shop/__main__.py": "import scipy", "README.md": "torchrun --standalone -m shop"}, 1),
        ({"tools/plot.py": "import scipy", "README.md": "python -m venv .venv\npython -m ...."}, 0),
        ({"tools/plot.py": "import scipy", "README.md": "Run `python tools/plot.py`."}, 1),
        ({"tools/plot.py": "import scipy", "CLOUD.md": "Run `python tools/plot.py`."}, 1),
        ({"tools/plot.py": "import scipy", "scripts/all.sh": "python tools/plot.py"}, 1),
        ({"train.py": "import scipy", "README.md": "Then `pip install scikit-learn`."}, 0),
        ({"train.py": "import scipy", "requirements-dev.txt": "SciPy"}, 0),
        ({"train.py": "import sys\nsys.path.append('lib')\nimport timm", "lib/timm/a.py": ""}, 0),
        ({"train.py": "import datasets", "datasets/a.csv": ""}, 1),
    ],
)
def test_a_folders_list_serves_its_main_programs(faults, files, count):
    assert len(faults({"requirements.txt": TORCH, **files})) == count
    assert faults({}, "requirements.txt") == []


def test_the_updater_records_what_every_later_release_lacks(index, tmp_path):
    lazy = "def __getattr__(name): ...\n"
    for version, files in {
        "1.0": {
            "__init__": "from .core import *",
            "core": "def old(): ...\ndef back(): ...",
            "io": "def a(): ...",
        },
        "1.1": {"__init__": "from .core import *", "core": "", "io": lazy, "extra/__init__": "def b(): ..."},
        "2.0": {"__init__": "from .core import *", "core": "back = 1", "io": lazy},
    }.items():
        sources = {f"plots/{name}.py": text.encode() for name, text in files.items()}
        index.days[index.publish("plots", version, sources, [])] = "2024-01-01"
    update_removed(["plots", "--data", str(tmp_path), "--index-url", index.url])
    recorded = json.loads((tmp_path / "packages/removed/plots.json").read_text())
    assert {release: row["names"] for release, row in recorded.items()} == {
        "1.1": "core.old old",
        "2.0": "extra",
    }


def test_the_updater_records_what_any_year_brings(index, tmp_path):
    for name, version, day, requirements in [
        ("plots", "1.0", "2021-01-01", ["pens<2", "glue<1"]),
        ("plots", "2.0", "2024-01-01", ["absent; extra == 'web'"]),
        ("pens", "0.1", "2020-01-01", ["six"]),
        ("glue", "0.1", "2020-01-01", ["six"]),
        ("six", "1.0", "2020-01-01", []),
        ("pens", "1.0", "2024-01-01", ["rich"]),
        ("glue", "1.0", "2024-01-01", []),
        ("rich", "1.0", "2024-01-01", []),
    ]:
        index.days[index.publish(name, version, {}, requirements)] = day
    path = tmp_path / "packages/brought.json"
    path.parent.mkdir()
    path.write_text('{"plots": ""}')
    brought.main(["plots[web]", "--data", str(tmp_path), "--index-url", index.url])
    expected = {
        "absent": "?",
        "glue": "",
        "glue<": "six",
        "pens": "rich",
        "pens<": "six",
        "plots": "",
        "plots<": "glue glue< pens",
        "plots[web]": "absent",
        "rich": "",
        "six": "",
    }
    assert json.loads(path.read_text()) == expected


def test_odd_programs_and_names_give_no_traceback(faults):
    code = f"import {'é' * 199}.b\nfrom {'.' * 50} import a\nimport main\nimport scipy"
    files = {
        "requirements.txt": TORCH,
        "main.py": code,
        "train.py": "\0",
        "README.md": "run " * 100_000 + ".py",
    }
    assert faults(files)[0]["remedy"] == "Add scipy."
    assert faults({"requirements.txt": f"{TORCH}\n{'a' * 300}==1"}) == []


@pytest.mark.parametrize(
    ("line", "model", "trusts", "told"),
    [
        ("transformers", "microsoft/Florence-2-base", True, ["warning"]),
        ("transformers==4.49.0", "microsoft/Florence-2-base", True, []),
        ("transformers", "ours/small", True, ["info"]),
        ("transformers", "florence-community/Florence-2-base", True, ["info"]),
        ("transformers==5.0.0", "ours/small", True, []),
        ("transformers", "microsoft/Florence-2-base", False, []),
    ],
)
def test_a_model_that_brings_its_own_code(imagegen, project, line, model, trusts, told):
    code = (
        f"import transformers\ntransformers.AutoModel.from_pretrained('{model}', trust_remote_code={trusts})"
    )
    project(files={"requirements.txt": f"{TORCH}\n{line}", "main.py": code})
    findings = imagegen("check", ".", "--gpu", "A100", "--driver", "580", "--json").json["findings"]
    assert [each["severity"] for each in findings if each["file"] == "main.py"] == told


@pytest.mark.parametrize(
    ("start", "code", "words"),
    [
        ("python lab/run.py", "from lab.helper import load", "is started by itself"),
        ("python lab/run.py", "from .helper import load", "is started by itself"),
        ("python lab/run.py", "import sys\nsys.path.append('.')\nfrom lab.helper import load", None),
        ("PYTHONPATH=. python lab/run.py", "from lab.helper import load", None),
        ("python -m lab.run", "from .helper import load\nfrom lab.helper import load", None),
        ("fastapi run lab/run.py", "from .helper import load\nfrom lab.helper import load", None),
        ("python lab/run.py", "from helper import save", "has no save"),
        ("python -m lab.run", "from .helper import save", "has no save"),
        ("python -m lab.run", "from .gone import save", "which is not there"),
        ("python -m lab.run", "from .everything import save", None),
    ],
)
def test_a_program_and_its_own_package(faults, start, code, words):
    files = {
        "lab/__init__.py": "",
        "lab/helper.py": "def load(): ...",
        "lab/everything.py": "from os import *",
    }
    found = faults({"Dockerfile": image("'fastapi[standard]'", start), "lab/run.py": code, **files})
    assert [words in each["message"] for each in found] == ([True] if words else [])


def test_the_updater_reads_stubs_and_passes_over_a_star_of_an_absent_module(index, tmp_path):
    lazy = "__getattr__, __dir__, __all__ = lazy.attach_stub(__name__, __file__)"
    start = {"__init__.py": "from .core import *\nfrom .gone import *", "io/__init__.py": lazy}
    for version, names in {"1.0": "a, b", "2.0": "b"}.items():
        core = f"__all__ = {names.split(', ')}"
        files = start | {"core.py": core, "io/__init__.pyi": f"from ._files import {names}"}
        sources = {f"plots/{name}": text.encode() for name, text in files.items()}
        index.days[index.publish("plots", version, sources, [])] = "2024-01-01"
    update_removed(["plots", "--data", str(tmp_path), "--index-url", index.url])
    assert json.loads((tmp_path / "packages/removed/plots.json").read_text())["2.0"]["names"] == "a io.a"


@pytest.mark.parametrize(
    ("python", "packages", "code", "words"),
    [
        ("3.11", "sqlalchemy", "from sqlalchemy.ext.asyncio import AsyncSession", "needs greenlet"),
        ("3.10", "sqlalchemy", "from sqlalchemy.ext.asyncio import AsyncSession", None),
        ("3.11", "'sqlalchemy[asyncio]'", "from sqlalchemy.ext.asyncio import AsyncSession", None),
        (
            "3.11",
            "sqlalchemy",
            "import sqlalchemy as s\ns.create_engine('postgresql://a/b')",
            "needs psycopg",
        ),
        ("3.11", "sqlalchemy", "import sqlalchemy as s\ns.create_engine(address)", None),
        ("3.11", "pandas", "import pandas\npandas.read_parquet('a')", "needs pyarrow"),
        ("3.11", "", "import subprocess\nsubprocess.run(['ffmpeg', '-i', path])", "needs ffmpeg"),
        ("3.11", "faiss-cpu", "import faiss\nfaiss.StandardGpuResources()", "needs faiss-gpu"),
        ("3.11", "spacy", "import spacy\nspacy.require_gpu()", "needs cupy"),
        ("3.11", "xgboost==3.1.0", "import xgboost as x\nx.XGBRegressor(tree_method='gpu_hist')", "gpu_hist"),
        ("3.11", "whisper", "import whisper", "another project"),
        ("3.11", "whisper openai-whisper", "import whisper", None),
        ("3.11", "whisper", "import torch", None),
        ("3.11", "torchtext", "import torchtext", "libtorchtext.so"),
    ],
)
def test_what_a_program_needs_beyond_its_list(imagegen, project, python, packages, code, words):
    project(files={"Dockerfile": image(packages, base=f"python:{python}"), "main.py": code})
    findings = imagegen("check", ".", "--gpu", "A100", "--driver", "580", "--json").json["findings"]
    warnings = [each["message"] for each in findings if each["severity"] != "info"]
    assert [words in each for each in warnings] == ([True] if words else [])


def test_of_two_packages_with_one_name_the_one_on_a_changed_path_may_serve(faults):
    code = "import sys\nsys.path.insert(0, '/app')\nfrom ui.theme import CSS"
    files = {"gpu/run.py": code, "gpu/ui/__init__.py": "", "ui/__init__.py": "", "ui/theme.py": "CSS = ''"}
    assert faults({"Dockerfile": image("requests", "python gpu/run.py"), **files}) == []
