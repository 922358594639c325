"""An install that stops does so wherever its lines are written, and whichever stage runs it."""

import json

import pytest

A100 = ("--gpu", "A100", "--driver", "580", "--json")
TORCH = "torch==2.7.1"
CLASH = ["transformers==4.43.0", "tokenizers==0.15.0"]
START = "FROM python:3.11\nWORKDIR /app\nCOPY . .\n"
WHEELS = "RUN pip wheel -w /out -r requirements.txt\nFROM python:3.11\nCOPY --from=0 /out /out\n"
STEPS = {
    "requirements.txt": ["RUN pip install -r requirements.txt", f"{WHEELS}RUN pip install /out/*"],
    "setup.py": ["RUN pip install ."],
    "setup.cfg": ["RUN pip install ."],
    "pyproject.toml": ["RUN pip install .", "RUN pip install uv && uv sync"],
    "environment.yml": ["FROM condaforge/miniforge3\nCOPY . .\nRUN conda env create -f environment.yml"],
}
FORMS = [(name, step) for name, steps in STEPS.items() for step in steps]


def written_as(name, lines):
    listed = json.dumps(lines)
    return {
        "requirements.txt": "\n".join(lines),
        "setup.py": f'from setuptools import setup\nsetup(name="app", install_requires={listed})',
        "setup.cfg": "[options]\ninstall_requires =\n  " + "\n  ".join(lines),
        "pyproject.toml": f'[project]\nname = "app"\nversion = "1"\ndependencies = {listed}\n',
        "environment.yml": f"name: app\ndependencies:\n- python=3.11\n- pip: {listed}",
    }[name]


@pytest.mark.parametrize(("name", "step"), FORMS)
@pytest.mark.parametrize(
    ("lines", "verdict", "words"),
    [
        (["scipy"], "ok", ""),
        (["pywin32; sys_platform == 'win32'"], "ok", ""),
        (CLASH, "fails", "ResolutionImpossible"),
        (["sklearn"], "fails", "scikit-learn"),
        (["pywin32"], "fails", "for Linux"),
        (["tqdm==4.66.1", "tqdm==4.65.0"], "fails", "Keep one line"),
    ],
)
def test_each_form_gets_the_same_answer(imagegen, project, name, step, lines, verdict, words):
    project(files={name: written_as(name, [TORCH, *lines]), "Dockerfile": START + step})
    done = imagegen("check", "Dockerfile", *A100)
    assert (done.json["verdict"], words in done.said) == (verdict, True)


@pytest.mark.parametrize("step", ["uv sync", "uv pip install --system ."])
def test_an_override_settles_a_clash(imagegen, project, step):
    override = '[tool.uv]\noverride-dependencies = ["tokenizers==0.15.0"]'
    manifest = written_as("pyproject.toml", [TORCH, *CLASH]) + override
    project(files={"pyproject.toml": manifest, "Dockerfile": f"{START}RUN pip install uv && {step}"})
    assert imagegen("check", "Dockerfile", *A100).json["verdict"] == "ok"


def test_a_setup_script_with_a_list_for_each_system_is_not_accused(imagegen, project):
    script = (
        "import os\nfrom setuptools import setup\n"
        f'if os.name == "nt":\n    setup(install_requires=["{TORCH}", "pywin32"])\n'
        f'else:\n    setup(install_requires=["{TORCH}"])'
    )
    project(files={"setup.py": script, "Dockerfile": f"{START}RUN pip install ."})
    assert imagegen("check", "Dockerfile", *A100).json["verdict"] == "ok"


@pytest.mark.parametrize(("copy", "verdict"), [("COPY --from=0 /data /data", "fails"), ("", "ok")])
def test_a_stage_that_fails_stops_the_builds_that_need_it(imagegen, project, copy, verdict):
    steps = f"FROM python:3.11\nRUN pip install sklearn\nFROM python:3.11\n{copy}\nRUN pip install {TORCH}"
    project(files={"Dockerfile": steps})
    assert imagegen("check", "Dockerfile", *A100).json["verdict"] == verdict


WITH_CONFLICTS = """[project]
name = "app"
optional-dependencies = {gpu = ["torch==2.7.1"], old = ["torch==1.13.1"]}
[dependency-groups]
cpu = ["torch==2.6.0+cpu"]
[tool.uv]
package = false
default-groups = ["cpu"]
conflicts = [[{group = "cpu"}, {extra = "gpu"}, {extra = "old"}]]
"""


@pytest.mark.parametrize(
    ("flags", "parts"),
    [
        ("--extra gpu", "gpu and cpu"),
        ("--all-extras --no-group cpu", "gpu and old"),
        ("--all-extras --no-extra old --no-group cpu", ""),
    ],
)
def test_uv_stops_at_parts_that_are_declared_to_conflict(imagegen, project, flags, parts):
    project(
        files={
            "pyproject.toml": WITH_CONFLICTS,
            "Dockerfile": f"{START}RUN pip install uv && uv sync {flags}",
        }
    )
    answer = imagegen("check", "Dockerfile", *A100, "--json").json
    assert answer["verdict"] == ("fails" if parts else "ok")
    assert not parts or f"{parts} conflict" in str(answer["findings"])


def test_a_default_group_gives_way_to_the_extra_that_is_judged(imagegen, project):
    project(files={"pyproject.toml": WITH_CONFLICTS})
    assert imagegen("check", "pyproject.toml", "--extra", "gpu", *A100, "--json").json["verdict"] == "ok"
