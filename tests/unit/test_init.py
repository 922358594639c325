import pytest
import yaml

from tests.support import copy_example

HOST = ["--gpu", "A100", "--gpu", "L4", "--driver", "570"]


def initialised(imagegen, root):
    done = imagegen("init", *HOST)
    assert done.code == 0, done.said
    assert imagegen("generate").code == 0
    return yaml.safe_load((root / "matrix.yaml").read_text())


@pytest.mark.parametrize(
    ("example", "build", "framework", "sm"),
    [
        ("cmake", "cmake", "cuda", [[80, 89]]),
        ("cargo", "cargo", "cuda", [80, 89]),
        ("torch-extension", "pip", "pytorch==2.14.1+cu126", [[80, 89]]),
    ],
)
def test_the_examples(imagegen, project, example, build, framework, sm):
    root = project()
    copy_example(example, root)
    (root / "matrix.yaml").unlink()
    matrix = initialised(imagegen, root)
    assert matrix["source"]["build"] == build
    assert matrix["matrix"] == {"framework": [framework], "toolkit": ["12.8"], "sm": sm}


@pytest.mark.parametrize(
    ("requirement", "framework", "toolkit"),
    [
        ("torch==2.0.1", "pytorch==2.0.1+cu118", "11.8"),
        ("torch>=2.1,<2.6", "pytorch==2.5.1+cu124", "12.8"),
        ("--extra-index-url https://download.pytorch.org/whl/cu121\ntorch", "pytorch==2.5.1+cu121", "12.8"),
        ("jax[cuda12]", "jax==0.12.1+cuda12", "12.8"),
        ("cupy-cuda11x", "cupy==13.6.0+cuda11x", "11.8"),
    ],
)
def test_the_repositorys_own_pin_is_kept(imagegen, project, requirement, framework, toolkit):
    matrix = initialised(imagegen, project(files={"requirements.txt": requirement, "train.py": ""}))
    assert (matrix["matrix"]["framework"], matrix["matrix"]["toolkit"]) == ([framework], [toolkit])


def test_pyproject_dependencies_come_before_the_targets(imagegen, project):
    pyproject = (
        '[build-system]\nrequires = ["setuptools", "torch", "pybind11"]\n[project]\n'
        'dependencies = ["torch", "einops>=0.7"]'
    )
    matrix = initialised(imagegen, project(files={"pyproject.toml": pyproject}))
    assert (matrix["pip"], matrix["source"]["pip"]) == (["einops>=0.7"], ["pybind11"])


def test_cmake_without_an_install_rule_ships_its_targets(imagegen, project):
    files = {
        "CMakeLists.txt": (
            "project(tool CUDA)\nadd_executable(${PROJECT_NAME} a.cu)\nadd_subdirectory(lib)\n# install(x)"
        ),
        "lib/CMakeLists.txt": "add_library(k SHARED k.cu)",
    }
    assert initialised(imagegen, project(files=files))["source"]["artifacts"] == ["tool", "lib/libk.so"]


def test_an_existing_matrix_is_kept(imagegen, project):
    root = project("mine")
    assert imagegen("init", *HOST).code == 2
    assert (root / "matrix.yaml").read_text() == "mine"


def test_a_pin_that_the_host_cannot_run_is_explained(imagegen, project):
    root = project(files={"requirements.txt": "torch==2.4.1"})
    done = imagegen("init", "--gpu", "5090", "--driver", "580")
    assert done.code == 1
    assert "The pin pytorch==2.4.1 is in the way" in done.said
    assert not (root / "matrix.yaml").exists()
