"""Projects whose code is in Jupyter notebooks."""

import json

import pytest

from imagegen.files.notebooks import notebook_code

A100 = ("--gpu", "A100", "--driver", "580")
OLD_CALL = "from transformers import Trainer\nTrainer(tokenizer=1)"


def notebook(*cells, kind="code"):
    rows = [{"cell_type": kind, "outputs": [], "source": each.splitlines(keepends=True)} for each in cells]
    return json.dumps({"cells": rows, "nbformat": 4}, indent=1)


def test_each_line_keeps_its_number_in_the_file():
    text = notebook("%matplotlib inline\nimport os", "not Python at all", "if os:\n    !ls\nimport torch")
    in_the_file = [number for number, line in enumerate(text.split("\n")) if "import" in line]
    in_the_code = [number for number, line in enumerate(notebook_code(text).split("\n")) if "import" in line]
    assert in_the_code == in_the_file


@pytest.mark.parametrize(
    "text", ["", "[]", '{"cells": [1]}', '{"cells": [{"cell_type": "code", "source": 1}]}']
)
def test_what_is_no_notebook_holds_no_code(text):
    assert notebook_code(text) == ""


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        (notebook("import torch"), "unknown"),
        (notebook("import torch", kind="markdown"), "ok"),
        (notebook("%%writefile other.py\nimport torch"), "ok"),
    ],
)
def test_a_framework_that_only_a_notebook_imports(imagegen, project, text, verdict):
    project(files={"requirements.txt": "pandas", "study/model.ipynb": text})
    assert imagegen("check", ".", *A100, "--json").json["verdict"] == verdict


@pytest.mark.parametrize(
    ("files", "verdict"),
    [
        ({"tune.ipynb": notebook(OLD_CALL)}, "risky"),
        ({"tune.ipynb": notebook("!pip install transformers==4.44.2", OLD_CALL)}, "ok"),
        ({"tune.ipynb": notebook(OLD_CALL), "train.py": "import torch"}, "ok"),
    ],
)
def test_notebooks_are_the_programs_where_there_is_no_other(imagegen, project, files, verdict):
    project(files={"requirements.txt": "torch\ntransformers\naccelerate", **files})
    assert imagegen("check", ".", *A100, "--json").json["verdict"] == verdict
