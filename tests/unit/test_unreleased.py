"""Installs of a default branch or of a nightly build."""

import pytest

TRANSFORMERS = "git+https://github.com/huggingface/transformers.git"
NIGHTLY = "--extra-index-url https://wheels.vllm.ai/nightly"


@pytest.fixture
def check(imagegen, project):
    def run(python, steps):
        project(files={"Dockerfile": f"FROM python:{python}\nRUN {steps}"})
        return imagegen("check", "Dockerfile", "--gpu", "A100", "--driver", "580", "--json")

    return run


@pytest.mark.parametrize(
    ("python", "source", "verdict"),
    [
        ("3.9", TRANSFORMERS, "risky"),
        ("3.9", f"{TRANSFORMERS}@main", "risky"),
        ("3.9", f"{TRANSFORMERS}@0f6e2c1", "ok"),
        ("3.9", TRANSFORMERS.replace("huggingface", "example"), "ok"),
        ("3.12", TRANSFORMERS, "ok"),
    ],
)
def test_a_default_branch_needs_the_python_of_the_newest_release(check, python, source, verdict):
    assert check(python, f"pip install torch==2.7.1 {source}").json["verdict"] == verdict


@pytest.mark.parametrize(
    ("steps", "is_a_gap"),
    [
        (f"pip install vllm --pre {NIGHTLY}", True),
        (f"pip install uv && uv pip install --system vllm {NIGHTLY}", True),
        (f"pip install vllm {NIGHTLY}", False),
        (f"pip install vllm==0.10.2 --pre {NIGHTLY}", False),
        ("pip install vllm --pre", False),
        ("pip install --pre torch --index-url https://download.pytorch.org/whl/nightly/cu128", True),
    ],
)
def test_a_nightly_build_is_not_taken_for_the_newest_release(check, steps, is_a_gap):
    done = check("3.12", steps)
    assert (done.json["verdict"] == "unknown", "nightly build" in done.out) == (is_a_gap, is_a_gap)


@pytest.mark.parametrize(
    ("packages", "verdict"),
    [
        ("transformers", "fails"),
        ("transformers git+https://github.com/example/model", "risky"),
        ("transformers==5.20.2 git+https://github.com/example/model", "fails"),
    ],
)
def test_unread_source_may_hold_an_open_package_back(check, packages, verdict):
    assert check("3.11", f"pip install torch==2.5.1 && pip install {packages}").json["verdict"] == verdict


CHATTERBOX = "git+https://github.com/resemble-ai/chatterbox"


@pytest.mark.parametrize(
    ("source", "torch"),
    [
        (CHATTERBOX, "2.6.0"),
        (f"{CHATTERBOX}.git@master", "2.6.0"),
        (f"'chatterbox-tts @ {CHATTERBOX}'", "2.6.0"),
        (f"{CHATTERBOX}@0f6e2c1", "2.7.1"),
        (f"{CHATTERBOX}#subdirectory=tools", "2.7.1"),
        (f"--no-deps {CHATTERBOX}", "2.7.1"),
        (CHATTERBOX.replace("resemble-ai", "example"), "2.7.1"),
    ],
)
def test_the_makers_default_branch_brings_what_their_newest_release_does(check, source, torch):
    done = check("3.11", f"pip install torch==2.7.1 && pip install {source}")
    assert [each["version"] for each in done.json["packages"] if each["name"] == "torch"] == [torch]
    assert "was not read" in done.out


def test_a_default_branch_replaces_an_older_release_and_its_faults_only_warn(check):
    steps = "pip install torch==2.5.1 transformers==4.46.1"
    assert check("3.11", steps).json["verdict"] == "ok"
    assert check("3.11", f"{steps} && pip install {TRANSFORMERS}").json["verdict"] == "risky"
