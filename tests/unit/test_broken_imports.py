"""Releases that install together and cannot be imported."""

import pytest
from packaging.version import Version

from imagegen.catalog.broken_imports import SECTION, broken_imports, suspected_imports
from imagegen.catalog.storage import read_section
from imagegen.read.wheels.download import Download
from tools.updaters.broken_imports.__main__ import read_wanted
from tools.updaters.broken_imports.causes import Cause, cause_of
from tools.updaters.broken_imports.survey import Wanted, breaks_of
from tools.updaters.broken_imports.trials import IMPORTS, NOT_INSTALLED
from tools.updaters.packages.index import Release

A100 = ("--gpu", "A100", "--driver", "580")
NO_SCRIPT = "module 'torch.jit' has no attribute 'script'"


@pytest.fixture
def check(imagegen, project):
    def call(packages, python="3.12", code=""):
        steps = f'FROM python:{python}\nRUN pip install {packages}\nCOPY . .\nCMD ["python", "main.py"]'
        project(files={"Dockerfile": steps, "main.py": code})
        return imagegen("check", ".", *A100, "--json").json

    return call


def warnings_in(report):
    return [each for each in report["findings"] if each["severity"] == "warning"]


@pytest.mark.parametrize(
    ("packages", "python", "remedy"),
    [
        ("monai==1.6.2", "3.12", "Ask for 'torch<2.16'."),
        ("monai==1.6.2 torch==2.16.0", "3.12", "Ask for 'torch<2.16'."),
        ("monai==1.6.2 torch==2.15.0", "3.12", None),
        ("monai==1.6.2", "3.10", None),
        ("timm==0.9.12", "3.12", "Ask for 'torch<2.16', or use timm 1.0."),
        ("timm==1.0.32", "3.12", None),
        ("nemo_toolkit[asr]==3.0.0", "3.12", "Ask for 'torch<2.16'."),
        ("speechbrain==1.0.3", "3.12", "Ask for 'torchaudio<2.9'"),
        ("speechbrain==1.0.3 torchaudio==2.8.0", "3.12", None),
    ],
)
def test_a_release_beside_one_that_it_does_not_import_with(check, packages, python, remedy):
    remedies = [each["remedy"] for each in warnings_in(check(packages, python))]
    assert [each.startswith(remedy) for each in remedies] == [True] * bool(remedy)


def test_the_error_is_laid_to_the_release_that_gave_it(check):
    [newest], [older] = warnings_in(check("monai==1.6.2")), warnings_in(check("monai==1.5.1"))
    assert "`import monai` fails: module" in newest["message"]
    assert "`import monai` fails, as it does in 1.6.2: module" in older["message"]


def test_what_another_package_brought_is_only_a_note(check):
    findings = check("whisperx==3.3.1")["findings"]
    severities = {each["package"]: each["severity"] for each in findings if "` fails" in each["message"]}
    assert severities == {"whisperx": "warning", "pyannote-audio": "info"}


@pytest.mark.parametrize(("more", "is_told"), [("", True), ("'numpy<2'", False)])
def test_a_dependency_that_the_stack_does_not_list(check, more, is_told):
    report = check(f"pyannote.audio==3.1.1 torchaudio==2.8.0 {more}")
    assert any("np.NaN" in each["message"] for each in warnings_in(report)) == is_told


@pytest.mark.parametrize(
    ("package", "words"),
    [
        ("monai==1.6.2", "monai==1.6.2 torch==2.15."),
        ("timm==0.9.12", "torch==2.15."),
        ("pyannote-audio==3.3.2", "torchaudio==2.8."),
        ("pyannote-audio<4", "torchaudio==2.8."),
        ("pyannote-audio==3.1.1", "'numpy<2'"),
    ],
)
def test_pick_keeps_clear_of_them(imagegen, package, words):
    done = imagegen("pick", *A100, "--package", package)
    assert words in done.err
    assert "package-mismatch" not in done.err


@pytest.mark.parametrize("package", ["monai==1.6.2", "speechbrain==1.0.3"])
def test_pick_warns_where_the_pins_leave_no_other_way(imagegen, package):
    done = imagegen("pick", *A100, "--framework", "pytorch==2.16.0", "--package", package)
    assert "torch==2.16.0" in done.err
    assert "warning [package-mismatch]" in done.err


@pytest.mark.parametrize(
    ("code", "is_told"),
    [
        ("import torch\ndef save(model):\n    return torch.jit.trace(model, ())", True),
        ("import torch\ndef save(model):\n    if old:\n        return torch.jit.trace(model, ())", False),
        ("import torch\ndef save(model):\n    return torch.jit.is_scripting()", False),
    ],
)
def test_a_call_in_a_function_to_what_torch_has_dropped(check, code, is_told):
    remedies = [each["remedy"] for each in warnings_in(check("torch==2.16.0", code=code))]
    assert any("'torch<2.16" in each for each in remedies) == is_told


@pytest.mark.parametrize(
    ("packages", "code", "release"),
    [
        ("", "import torch", "2.16."),
        ("", "import torch\nmodel = torch.jit.load('model.pt')", "2.15."),
        ("monai==1.6.2", "import torch", "2.15."),
    ],
)
def test_a_remedy_keeps_to_a_torch_that_the_project_can_use(imagegen, project, packages, code, release):
    steps = f'FROM python:3.12\nRUN pip install torch==2.6.0 {packages}\nCOPY . .\nCMD ["python", "main.py"]'
    project(files={"Dockerfile": steps, "main.py": code})
    done = imagegen("check", ".", "--gpu", "RTX 5090", "--driver", "580")
    assert f"torch=={release}" in done.out.partition("Verdict")[2]


def test_an_older_release_is_avoided_and_not_accused():
    assert suspected_imports("monai", "1.0.0")
    assert not broken_imports("monai", "1.0.0")


def test_each_record_is_of_a_wanted_package():
    wanted = read_wanted()
    for name, record in read_section(SECTION).items():
        assert record["statement"] == wanted[name].statement
        assert all(Version(row["oldest"]) <= Version(row["newest"]) for row in record["rows"])


@pytest.mark.parametrize(
    ("error", "cause"),
    [
        (NO_SCRIPT, Cause("torch", "2.16")),
        ("cannot import name 'script' from 'torch.jit' (/venv/jit.py)", Cause("torch", "2.16")),
        ("No module named 'pkg_resources'", Cause("setuptools", "82")),
        ("No module named 'plots'", None),
    ],
)
def test_the_release_behind_an_error(error, cause):
    assert cause_of(error) == cause


class ScriptedTrials:
    def __init__(self, broken, with_bound):
        self.broken, self.with_bound = broken, with_bound

    def outcome(self, requirements, statement):
        version = requirements[0].partition("==")[2]
        if version == "0":
            return NOT_INSTALLED
        if version not in self.broken:
            return IMPORTS
        return self.with_bound if "torch<2.16" in requirements else NO_SCRIPT


@pytest.mark.parametrize(
    ("broken", "with_bound", "ranges"),
    [
        ("1234", IMPORTS, [("1", "4")]),
        ("6789", IMPORTS, [("6", "9")]),
        ("", IMPORTS, []),
        ("1234", NO_SCRIPT, []),
        ("1234", NOT_INSTALLED, []),
    ],
)
def test_the_survey_finds_the_ends_of_a_range_that_a_bound_mends(broken, with_bound, ranges):
    releases = []
    for number in "0123456789":
        wheel = Download(f"http://127.0.0.1/plots-{number}-py3-none-any.whl", "", 0)
        releases.append(Release(Version(number), "2025-01-01", False, [wheel]))
    found = breaks_of(Wanted("plots", "import plots", ()), releases, ScriptedTrials(broken, with_bound))
    assert [(each.oldest, each.newest) for each in found] == ranges


@pytest.mark.parametrize(("other", "is_added"), [("numpy", True), ("transformers==5.0.0", False)])
def test_pick_adds_a_bound_on_an_unlisted_dependency_where_the_pins_allow(imagegen, other, is_added):
    done = imagegen("pick", *A100, "--package", "pyannote-audio==3.4.0", "--package", other, "--json")
    assert ("'huggingface-hub<1'" in " ".join(done.json["install"])) == is_added


@pytest.mark.parametrize(
    ("framework", "toolkit", "pip", "bounds"),
    [
        ("cuda", "13.0", "monai==1.6.2", ["'torch<2.16'"]),
        ("cuda", "13.0", "timm", []),
        ("cuda", "12.8", "faster-whisper==1.1.1", ["'huggingface-hub<1'"]),
        ("cuda", "12.8", "faster-whisper==1.1.1, requests", []),
        ("pytorch==2.8.0", "12.8", "pyannote.audio==3.4.0", ["torchaudio==2.8.0", "'huggingface-hub<1'"]),
        ("pytorch==2.8.0", "12.8", "pyannote.audio==3.4.0, transformers==5.0.0", ["torchaudio==2.8.0"]),
        ("pytorch==2.8.0", "12.8", "torchaudio", ["torchaudio==2.8.0"]),
        ("pytorch==2.8.0", "12.8", "torchaudio==2.8.0", []),
        # The matrix's own pin stands, and so does its CUDA.
        ("cuda", "13.0", "monai==1.6.2, torch==2.16.0", []),
        ("pytorch==2.16.0", "13.2", "monai==1.6.2", []),
        ("pytorch", "13.0", "speechbrain==1.0.3", []),
    ],
)
def test_generate_adds_the_bounds_that_the_matrix_leaves_open(
    imagegen, project, framework, toolkit, pip, bounds
):
    root = project(
        f"version: 1\npip: [{pip}]\nmatrix: {{framework: {framework}, toolkit: '{toolkit}', sm: 90}}"
    )
    done = imagegen("generate")
    assert done.code == 0, done.err
    lines = next(root.glob("dockerfiles/*/Dockerfile")).read_text().splitlines()
    assert [line.split()[3] for line in lines if line.startswith("RUN printf")] == bounds
    assert not bounds or "` fails" not in done.err
