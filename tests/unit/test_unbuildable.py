"""Releases whose source no longer builds."""

import pytest

A100 = ("--gpu", "A100", "--driver", "570")


@pytest.mark.parametrize(
    ("lines", "guide", "python"),
    [
        ("torch==2.7.1\nchumpy", "", "3.12"),
        ("torch==2.7.1\nchumpy", "pip install --no-build-isolation chumpy", None),
        ("torch==1.9.0\nchumpy==0.70", "", None),
        ("torch==2.7.1\nvisdom", "", None),
        ("torch==2.7.1\nvisdom==0.2.4", "", "3.12"),
        ("torch==1.9.0\ngym==0.21.0", "", "3.9"),
        ("torch==2.7.1\ngym==0.26.2", "", None),
        ("torch==2.7.1\nempyrical>=0.5", "conda create -n a python=3.11", None),
        ("torch==2.7.1\nempyrical>=0.5", "pip install --no-build-isolation .", "3.12"),
    ],
)
def test_a_projects_list(imagegen, project, lines, guide, python):
    project(files={"requirements.txt": lines, "README.md": guide})
    said = imagegen("check", ".", *A100).said
    assert f"cannot be built on Python {python}:" in said if python else "cannot be built" not in said


@pytest.mark.parametrize(
    ("python", "steps", "is_told"),
    [
        ("3.10", "pip install chumpy", False),
        ("3.10", "pip install -U pip && pip install chumpy", True),
        ("3.12", "pip install chumpy", True),
        ("3.12", "pip install --no-build-isolation chumpy", False),
    ],
)
def test_an_image_fails_only_with_new_build_tools(imagegen, project, python, steps, is_told):
    project(files={"Dockerfile": f"FROM python:{python}\nRUN pip install torch==2.7.1 && {steps}"})
    assert ("no module named pip" in imagegen("check", "Dockerfile", *A100).said) == is_told
