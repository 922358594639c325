"""Pins that exclude each other."""

import json
import random

import pytest
from packaging.specifiers import SpecifierSet

from imagegen.model.versions import bounds_overlap
from tools.updaters import limits

TORCH = "torch==2.3.1"
CU128 = "https://download.pytorch.org/whl/cu128"


@pytest.fixture
def conflicts(imagegen, project):
    def call(files):
        project(files=files)
        done = imagegen("check", next(iter(files)), "--gpu", "A100", "--driver", "570", "--json")
        return [each for each in done.json["findings"] if "ResolutionImpossible" in each["message"]]

    return call


@pytest.mark.parametrize(
    ("wanted", "words"),
    [
        ("transformers==4.43.3 tokenizers==0.15.2", "transformers==4.43.3 requires tokenizers"),
        ("transformers==4.43.3 tokenizers==0.19.1", ""),
        ("transformers==4.43.3 'huggingface-hub>=1'", "asks for huggingface-hub>=1"),
        ("transformers==4.43.3 'huggingface-hub>=0.20'", ""),
        ("tensorflow==2.13.0 fastapi==0.104.1", "requires typing-extensions"),
        ("tensorflow==2.13.0 fastapi==0.99.1", ""),
        ("opencv-python==4.12.0.88 'numpy<2'", "requires numpy"),
        ("opencv-python==4.11.0.86 'numpy<2'", ""),
        (f"torch==2.11.0+cu128 cuda-bindings==12.9.7 --extra-index-url {CU128}", ""),
        ("transformers==4.43.3 tokenizers==0.15.2 --no-deps", ""),
        ("transformers==4.43.3 && pip install tokenizers==0.15.2", ""),
    ],
)
def test_one_install_cannot_hold_both(conflicts, wanted, words):
    found = conflicts({"Dockerfile": f"FROM python:3.11\nRUN pip install {wanted}"})
    assert [(each["severity"], words in each["message"]) for each in found] == [("error", True)] * bool(words)


def test_a_constraint_counts_and_is_the_line_to_change(conflicts):
    steps = "FROM python:3.11\nCOPY c.txt .\nRUN pip install -c c.txt transformers==4.43.3"
    (found,) = conflicts({"Dockerfile": steps, "c.txt": "rich\ntokenizers<0.16"})
    assert (found["file"], found["line"]) == ("c.txt", 2)


@pytest.mark.parametrize(("python", "count"), [("3.9", 0), ("3.11", 1)])
def test_a_limit_holds_only_on_its_pythons(conflicts, python, count):
    steps = f"FROM python:{python}\nRUN pip install pandas==1.5.3 numpy==1.22.4"
    assert len(conflicts({"Dockerfile": steps})) == count


@pytest.mark.parametrize(
    ("lines", "severities"),
    [
        ("pandas==1.5.3\nnumpy==1.22.4", []),
        ("opencv-python==4.12.0.88\nnumpy==1.26.4\nrich", ["error"]),
        # This may be a freeze of what was installed step by step.
        ("opencv-python==4.12.0.88\nnumpy==1.26.4", ["warning"]),
    ],
)
def test_a_list_conflicts_only_if_it_does_on_every_python(conflicts, lines, severities):
    found = conflicts({"requirements.txt": f"{TORCH}\n{lines}"})
    assert [each["severity"] for each in found] == severities


def test_bounds_overlap_where_some_version_meets_both():
    generator = random.Random(9)
    versions = [f"{a}.{b}.{c}.{d}" for a in range(4) for b in range(4) for c in range(4) for d in range(2)]

    def bound():
        sign = generator.choice(["<", "<=", ">", ">=", "==", "!=", "~="])
        numbers = ".".join(str(generator.randrange(3)) for _ in range(generator.choice([2, 3])))
        is_series = sign in ("==", "!=") and numbers.count(".") == 1 and generator.random() < 0.5
        return sign + numbers + ".*" * is_series

    for _ in range(300):
        first, second = f"{bound()},{bound()}", bound()
        expected = any(SpecifierSet(f"{first},{second}").filter(versions))
        assert bounds_overlap(first, second) == expected, (first, second)


def test_the_updater_records_the_limits_of_each_release(index, tmp_path):
    for version, requirements in {
        "1.0": ["rich<2", "six"],
        "1.1": ["rich<2", "lint>1; extra == 'dev'", "pywin32>1; sys_platform == 'win32'"],
        "2.0": ["rich[jupyter]>=2; python_version >= '3.11'"],
    }.items():
        index.days[index.publish("plots", version, {}, requirements)] = "2024-01-01"
    limits.main(["plots", "--data", str(tmp_path), "--index-url", index.url])
    recorded = json.loads((tmp_path / "packages/limits/plots.json").read_text())
    assert recorded == {"1.0 1.1": "rich<2", "2.0": "rich>=2;>=3.11"}


def test_a_matrix_is_told_too(imagegen, project):
    lines = "pip: [transformers==4.43.3, tokenizers==0.15.2]"
    project(f"version: 1\n{lines}\nmatrix: {{framework: pytorch==2.7.1, toolkit: '12.8', sm: 80}}")
    done = imagegen("generate")
    assert done.code == 0
    assert "ResolutionImpossible" in done.out + done.err


@pytest.mark.parametrize(
    ("lines", "name", "release"),
    [
        # Each is what pip resolves for Python 3.11.
        ("transformers huggingface-hub==0.26.2", "transformers", "4.50.3"),
        ("transformers tokenizers<0.20", "transformers", "4.44.2"),
        ("diffusers transformers<4.52", "diffusers", "0.39.0"),
        ("diffusers transformers==4.51.3", "diffusers", "0.39.0"),
    ],
)
def test_an_open_package_goes_back_for_a_dependency_that_it_shares(imagegen, project, lines, name, release):
    project(files={"requirements.txt": "\n".join(["torch==2.7.1", *lines.split()])})
    done = imagegen(
        "check", "requirements.txt", "--python", "3.11", "--gpu", "A100", "--driver", "570", "--json"
    )
    assert {each["name"]: each["version"] for each in done.json["packages"]}[name] == release


def test_a_replaced_torch_is_not_blamed_for_the_triton_of_the_one_before(imagegen, project):
    readme = "pip install torch --index-url https://download.pytorch.org/whl/cu121"
    project(files={"README.md": readme, "requirements.txt": "torch\nfacenet-pytorch==2.6.0"})
    said = imagegen("check", ".", "--gpu", "A100", "--driver", "570").said
    assert "torch 2.2.2" in said
    assert "requires triton" not in said


@pytest.mark.parametrize("extra", ["cuda12", "cuda13"])
def test_an_open_jax_is_the_newest_that_has_its_plugin(imagegen, project, extra):
    project(files={"requirements.txt": f"jax[{extra}]"})
    done = imagegen("check", "requirements.txt", "--gpu", "A100", "--driver", "580", "--json")
    releases = {each["name"]: each["version"] for each in done.json["packages"]}
    assert (done.json["verdict"], releases["jax"]) == ("ok", releases[f"jax-{extra}-plugin"])


@pytest.mark.parametrize(
    ("first", "count"),
    [
        ("torch==2.4.1 torchvision==0.20.1", 1),
        ("torch==2.4.1 torchvision==0.20.1 || true", 0),
        ("--no-deps torch==2.4.1 torchvision==0.20.1", 0),
        ("torch==2.4.1 torchvision==0.19.1", 0),
    ],
)
def test_a_later_step_does_not_mend_an_install_that_stops(conflicts, first, count):
    steps = f"FROM python:3.11\nRUN pip install {first}\nRUN pip install torch==2.5.1 torchvision==0.20.1"
    assert [each["severity"] for each in conflicts({"Dockerfile": steps})] == ["error"] * count
