"""Pins whose release PyPI lacks, or has only for other Pythons."""

import json

import pytest

from tools.updaters import pythons

A100 = ("--gpu", "A100", "--driver", "570")
STOPS = ("No matching distribution found.", "usually fails.")


@pytest.fixture
def stops(imagegen, project):
    def call(files, subject, *flags):
        project(files=files)
        findings = imagegen("check", subject, *A100, *flags, "--json").json["findings"]
        return [
            f"{each['severity']}: {each['message']}" for each in findings if each["message"].endswith(STOPS)
        ]

    return call


@pytest.mark.parametrize(
    ("python", "step", "words"),
    [
        ("3.10", "pip install networkx==3.5", "error: networkx==3.5 needs Python 3.11"),
        ("3.10", "pip install 'networkx>=3.5'", "error: networkx>=3.5 needs Python 3.11"),
        ("3.10", "pip install networkx==3.5 || true", "warning: networkx==3.5 needs Python 3.11"),
        ("3.10", "pip install 'networkx>=3'", None),
        ("3.11", "pip install networkx==3.5", None),
        ("3.10", "pip install \"networkx==3.5; python_version >= '3.11'\"", None),
        ("3.10", "pip install --ignore-requires-python networkx==3.5", None),
        ("3.10", "pip install -i https://wheels.example/simple networkx==3.5", None),
        ("3.12", "pip install scipy==1.10.1", "error: scipy==1.10.1 is not for Python 3.12"),
        ("3.12", "pip install uv && uv pip install --system scipy==1.10.1", "warning: scipy==1.10.1 is not"),
        ("3.12", "pip install pandas==1.3.5", "warning: pandas==1.3.5 has no wheel for Python 3.12"),
        ("3.12", "pip install 'pandas<2'", "warning: pandas<2 has no wheel"),
        ("3.12", "pip install 'pandas<3'", None),
        ("3.12", "pip install pyyaml==6.0", "warning: pyyaml==6.0 has no wheel"),
        ("3.12", "pip install pyyaml==5.3.1 markupsafe==2.0.1", None),
        ("3.12", "pip install transformers==4.30.2", "warning: transformers==4.30.2 requires tokenizers"),
        ("3.12", "pip install --no-deps transformers==4.30.2", None),
        ("3.11", "pip install opencv-python==4.8.0", "warning: PyPI has no opencv-python 4.8.0"),
        ("3.11", "pip install networkx==3.5.0 dill==0.3.2", None),
        ("3.12", "pip install networkx==99.0", None),
    ],
)
def test_a_pin_in_a_build(stops, python, step, words):
    found = stops(
        {"Dockerfile": f"FROM python:{python}\nRUN pip install torch==2.7.1\nRUN {step}"}, "Dockerfile"
    )
    assert [each.startswith(words) for each in found] == [True] * bool(words)


def test_a_freeze_is_to_be_installed_only_in_a_project(stops):
    files = {"requirements.txt": "torch==2.7.1\nnetworkx==3.5"}
    assert stops(files, "requirements.txt", "--python", "3.10") == []
    assert stops(files, ".", "--python", "3.10")[0].startswith("warning: networkx==3.5 needs")


def test_a_freeze_of_ubuntu_in_a_project_does_not_install(imagegen, project):
    project(files={"requirements.txt": "torch==2.7.1\ncloud-init==23.2.2"})
    assert "cloud-init is a part of Ubuntu" in imagegen("check", ".", *A100).said
    assert "Verdict: ok" in imagegen("check", "requirements.txt", *A100).said


def test_an_old_pin_chooses_the_python_and_so_the_torch(imagegen, project):
    project(files={"requirements.txt": "torch\nscikit-learn==0.22.2.post1"})
    said = imagegen("check", "requirements.txt", *A100).said
    assert "3.8 was taken: scikit-learn==0.22.2.post1 has no wheel for a later one" in said
    assert "torch 2.4.1+cu121" in said


def test_pins_that_share_no_python(stops):
    (found,) = stops({"requirements.txt": "torch>=2\nnetworkx==3.5\npandas==1.3.5"}, "requirements.txt")
    assert found.startswith("warning: pandas==1.3.5 has no wheel for Python 3.12")


def test_the_updater_records_the_pythons_of_each_release(index, tmp_path):
    for version, tag in {"1.0": "cp39-cp39", "1.1": "cp39-abi3", "2.0rc1": "cp312-cp312"}.items():
        index.days[index.publish("plots", version, {}, tag=f"{tag}-manylinux2014_x86_64")] = "2024-01-01"
    path = tmp_path / "packages/pythons.json"
    path.parent.mkdir(exist_ok=True)
    path.write_text("{}")
    pythons.main(["plots", "--data", str(tmp_path), "--index-url", index.url])
    assert json.loads(path.read_text()) == {"plots": {"/3.9/": "1.0", "//": "1.1"}}
