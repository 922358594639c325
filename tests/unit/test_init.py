import re
from pathlib import Path

import pytest
import yaml

from tests.support import copy_example
from tests.unit.readers.samples import LOCKS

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


def test_a_package_is_built_with_its_own_build_requirements(imagegen, project):
    pyproject = (
        '[build-system]\nrequires = ["setuptools", "torch", "pybind11"]\n[project]\n'
        'dependencies = ["torch", "einops>=0.7"]'
    )
    matrix = initialised(imagegen, project(files={"pyproject.toml": pyproject}))
    assert matrix["source"] == {"build": "pip", "pip": ["pybind11"]}
    assert matrix["matrix"]["framework"][0].startswith("pytorch==")


def test_cmake_without_an_install_rule_ships_its_targets(imagegen, project):
    files = {
        "CMakeLists.txt": (
            "project(tool CUDA)\nadd_executable(${PROJECT_NAME} a.cu)\nadd_subdirectory(lib)\n# install(x)"
        ),
        "lib/CMakeLists.txt": "add_library(k SHARED k.cu)",
    }
    assert initialised(imagegen, project(files=files))["source"]["artifacts"] == ["auto"]


def test_an_existing_matrix_is_kept(imagegen, project):
    root = project("mine")
    assert imagegen("init", *HOST).code == 2
    assert (root / "matrix.yaml").read_text() == "mine"


def test_a_pin_that_the_host_cannot_run_is_explained(imagegen, project):
    root = project(files={"requirements.txt": "torch==2.4.1"})
    done = imagegen("init", "--gpu", "5090", "--driver", "580")
    assert done.code == 1
    assert "The pin torch==2.4.1 is in the way" in done.said
    assert not (root / "matrix.yaml").exists()


def test_a_folder_of_scripts_gets_a_python_and_what_it_imports(imagegen, project):
    root = project(files={"main.py": "import os, torch\nimport cv2\nimport helper, odd_one", "helper.py": ""})
    matrix = initialised(imagegen, root)
    assert (matrix["source"], matrix["python"]) == ({"build": "copy"}, "3.12")
    assert (matrix["pip"], matrix["cmd"]) == (["opencv-python-headless"], ["python", "main.py"])
    assert matrix["matrix"]["framework"][0].startswith("pytorch==")
    assert "The code also imports odd_one." in (root / "matrix.yaml").read_text()


def test_each_guess_is_printed_and_marked(imagegen, project):
    root = project(files={"main.py": "print(1)"})
    guesses = [each for each in imagegen("init", *HOST, "--json").json["settings"] if each["guess"]]
    assert {each["key"] for each in guesses} >= {"cmd", "python"}
    assert (root / "matrix.yaml").read_text().count("# GUESS: ") == len(guesses)
    assert imagegen("init", *HOST, "--force").said.count("Guessed: ") == len(guesses)


def test_the_toolkit_suits_every_package(imagegen, project):
    project(files={"requirements.txt": "onnxruntime-gpu==1.20.2", "app.py": ""})
    assert imagegen("init", "--gpu", "L4", "--driver", "580").code == 0
    assert imagegen("generate").code == 0
    (dockerfile,) = Path("dockerfiles").glob("*/Dockerfile")
    assert re.search(r"FROM \S*nvidia/cuda:12\.\S+-cudnn-runtime", dockerfile.read_text())


@pytest.mark.parametrize("kind", ["uv", "poetry", "conda", "pixi", "make", "meson"])
def test_each_kind_of_project_is_recognised(imagegen, project, kind):
    root = project()
    copy_example(kind, root)
    if kind in ("uv", "pixi"):
        project(files={name: text for name, text in LOCKS.items() if name.startswith(kind)})
    (root / "matrix.yaml").unlink()
    assert initialised(imagegen, root)["source"]["build"] == kind


def test_a_lock_decides_the_toolkit(imagegen, project):
    root = project(files={name: LOCKS[name] for name in ("uv.lock", "pyproject.toml")})
    assert imagegen("init", "--gpu", "5090", "--driver", "580").code == 0
    matrix = yaml.safe_load((root / "matrix.yaml").read_text())
    assert "framework" not in matrix["matrix"]
    assert matrix["matrix"]["toolkit"][0].startswith("12.")


@pytest.mark.parametrize(
    ("makefile", "args", "sm"),
    [
        ("ARCH = -gencode arch=compute_70,code=sm_70", ["ARCH=${NVCC_GENCODE}"], [[80, 89]]),
        ("USE_CUDA ?= 0\nFLAGS = -O2 -arch=sm_$(CC)", ["USE_CUDA=1", "CC=${CUDA_COMPUTE_CAP}"], [80, 89]),
    ],
)
def test_a_makefile_is_given_the_targets(imagegen, project, makefile, args, sm):
    matrix = initialised(imagegen, project(files={"Makefile": makefile, "a.cu": "", "plot.py": ""}))
    assert (matrix["source"]["args"], matrix["matrix"]["sm"]) == (args, sm)


def test_a_project_with_a_profile_is_recognised(imagegen, project):
    files = {"CMakeLists.txt": "project(CUTLASS CUDA)", "pyproject.toml": "[build-system]\nrequires = []"}
    matrix = initialised(imagegen, project(files=files))
    assert (matrix["source"]["build"], matrix["matrix"]["framework"]) == ("cmake", ["cutlass"])


def test_an_existing_dockerfile_gives_base_packages_ports_and_command(imagegen, project):
    dockerfile = """
        FROM nvidia/cuda:12.4.1-runtime-ubuntu22.04
        RUN apt-get update && apt-get install -y python3-pip ffmpeg && pip install torch==2.5.1
        WORKDIR /srv
        COPY . .
        EXPOSE 8000
        CMD ["python3", "/srv/web.py", "--port", "8000"]
    """
    matrix = initialised(imagegen, project(files={"Dockerfile": dockerfile, "web.py": "import torch"}))
    assert (matrix["os"], matrix["apt"], matrix["ports"]) == ("ubuntu22.04", ["ffmpeg"], [8000])
    assert matrix["cmd"] == ["python3", "./web.py", "--port", "8000"]
    assert matrix["matrix"]["toolkit"] == ["12.4"]
    assert matrix["matrix"]["framework"] == ["pytorch==2.5.1+cu124"]


def test_a_package_that_starts_with_a_script_is_copied_too(imagegen, project):
    files = {
        "setup.py": "from setuptools import setup\nsetup()",
        "serve.py": "",
        "Dockerfile": 'FROM python:3.12\nCOPY . .\nCMD ["python", "serve.py"]',
    }
    assert initialised(imagegen, project(files=files))["source"] == [{"build": "copy"}, {"build": "pip"}]


def test_a_project_that_cannot_be_told_gets_no_matrix(imagegen, project):
    root = project(files={"kernel.cu": "", "README.md": "Build it by hand."})
    done = imagegen("init", *HOST)
    assert (done.code, (root / "matrix.yaml").exists()) == (1, False)
    assert "Cannot tell how this project gets into the image" in done.said


def test_a_malformed_cargo_file_is_refused_with_its_line(imagegen, project):
    project(files={"Cargo.toml": "# a crate\ndependencies = 3"})
    done = imagegen("init", *HOST)
    assert done.code == 2
    assert "Cargo.toml:2: dependencies must be a table" in done.said


def test_force_writes_through_a_link(imagegen, project):
    root = project(files={".shared/matrix.yaml": "old", "main.py": ""})
    (root / "matrix.yaml").symlink_to(".shared/matrix.yaml")
    assert imagegen("init", *HOST, "--force").code == 0
    assert (root / "matrix.yaml").is_symlink()
    assert "version: 1" in (root / ".shared/matrix.yaml").read_text()


@pytest.mark.parametrize(
    ("requirement", "framework"),
    [("jax\njaxlib\nflax", "jax=="), ("tensorflow==2.18.0", "tensorflow==2.18.0")],
)
def test_a_framework_without_its_gpu_extra_gets_it(imagegen, project, requirement, framework):
    matrix = initialised(imagegen, project(files={"requirements.txt": requirement, "train.py": ""}))
    assert matrix["matrix"]["framework"][0].startswith(framework)


@pytest.mark.parametrize(
    ("makefile", "args"),
    [
        ("ifdef gpu\nFLAGS = -DGPU\nendif", ["gpu=1"]),
        ("ifeq ($(WITH_CUDA),yes)\nendif", ["WITH_CUDA=yes"]),
        ("USE_CUDA ?= 1\nifeq ($(USE_CUDA),1)\nendif", None),
        ("ifdef NO_CUDA\nendif", None),
        ("CUDA = /usr/local/cuda-8.0\nHOST = /usr/bin/g++-4.8", ["CUDA=/usr/local/cuda", "HOST=g++"]),
        ("NVCC ?= /opt/cuda/bin/nvcc", ["NVCC=/usr/local/cuda/bin/nvcc"]),
        ("CUDA_HOME = /usr/local/cuda\nINC = /usr/local/cuda/include", None),
    ],
)
def test_a_makefile_gets_its_cuda_switch_and_the_images_tools(imagegen, project, makefile, args):
    matrix = initialised(imagegen, project(files={"Makefile": makefile, "a.cu": ""}))
    assert matrix["source"].get("args") == args


def test_a_makefile_gets_its_libraries_and_its_rule_for_everything(imagegen, project):
    makefile = "a.o: a.cu\n\tnvcc -c a.cu\nall: a.o\n\tnvcc a.o -lpng -lm -lcudart"
    source = initialised(imagegen, project(files={"Makefile": makefile, "a.cu": ""}))["source"]
    assert (source["target"], source["apt"]) == (["all"], ["libpng-dev"])


@pytest.mark.parametrize(
    ("name", "text", "is_replaced"),
    [
        ("Makefile", "a: a.cu\n\tnvcc -O2 -arch=sm_35 a.cu", True),
        ("Makefile", "a: a.cu\n\tnvcc -O2 a.cu", False),
        ("Makefile", "a: a.cu\n\tnvcc -O2 -arch=sm_90a a.cu", False),
        ("CMakeLists.txt", "set(CMAKE_CUDA_ARCHITECTURES native)", True),
        ("CMakeLists.txt", "set_target_properties(a PROPERTIES CUDA_ARCHITECTURES 61)", True),
        ("CMakeLists.txt", "find_package(CUDA REQUIRED)\ncuda_add_executable(a a.cu)", True),
        ("CMakeLists.txt", 'set(CMAKE_CUDA_ARCHITECTURES 75 CACHE STRING "")', False),
        (
            "CMakeLists.txt",
            "if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)\n set(CMAKE_CUDA_ARCHITECTURES 75)\nendif()",
            False,
        ),
        ("meson.build", "executable('a', 'a.cu', cuda_args: ['-arch=native'])", True),
        (
            "setup.py",
            "setup(ext_modules=[Kernels('a.cu', flags=['-gencode=arch=compute_70,code=sm_70'])])",
            True,
        ),
    ],
)
def test_a_projects_own_targets_are_replaced(imagegen, project, name, text, is_replaced):
    source = initialised(imagegen, project(files={name: text, "a.cu": ""}))["source"]
    assert source.get("replace_targets", False) == is_replaced
    assert Path("dockerfiles/scripts/replace-targets.sh").exists() == is_replaced


def test_a_crate_gets_its_gpu_feature_and_system_packages(imagegen, project):
    files = {
        "Cargo.toml": '[package]\nname = "a"\n[features]\ngpu = []',
        "Cargo.lock": '[[package]]\nname = "openssl-sys"\n[[package]]\nname = "png"',
        "build.rs": 'fn main() { cc::Build::new().cuda(true).file("a.cu").compile("a"); }',
        "src/main.rs": "",
    }
    assert initialised(imagegen, project(files=files))["source"] == {
        "build": "cargo",
        "args": ["--features", "gpu"],
        "apt": ["libssl-dev"],
        "replace_targets": True,
    }


@pytest.mark.parametrize(
    ("pins", "python"),
    [
        ("numpy==1.26.4\npandas", "3.12"),
        ("numpy>=1.20,<2", "3.12"),
        ("numpy==1.23.5", "3.10"),
        ("scipy<1.11", "3.10"),
        ("transformers==4.30.2", "3.10"),
        ("pillow~=8.1.0", "3.8"),
    ],
)
def test_the_python_has_wheels_for_old_pins(imagegen, project, pins, python):
    assert initialised(imagegen, project(files={"requirements.txt": pins, "a.py": ""}))["python"] == python


def test_the_readme_settles_what_the_files_leave_open(imagegen, project):
    readme = (
        "conda create -n demo python=3.9\n"
        "conda install pytorch==2.1.2 pytorch-cuda=12.1 -c pytorch\npip install odd-one unused\n"
    )
    matrix = initialised(imagegen, project(files={"README.md": readme, "a.py": "import torch, odd_one"}))
    assert (matrix["python"], matrix["pip"]) == ("3.9", ["odd-one", "numpy<2"])
    assert matrix["matrix"]["framework"][0].startswith("pytorch==2.1.2")


def test_a_pin_outranks_the_readme(imagegen, project):
    files = {"README.md": "pip install torch==2.1.2", "requirements.txt": "torch==2.5.1", "a.py": ""}
    assert initialised(imagegen, project(files=files))["matrix"]["framework"] == ["pytorch==2.5.1+cu124"]


def test_packages_inside_the_project_are_built_too(imagegen, project):
    extension = "from torch.utils.cpp_extension import CUDAExtension"
    files = {
        "train.py": "import torch",
        "requirements.txt": "torch\n-e ./helpers",
        "helpers/setup.py": "from setuptools import setup\nsetup()",
        "model/ops/setup.py": extension,
        "examples/other/setup.py": extension,
    }
    assert initialised(imagegen, project(files=files))["source"] == [
        {"build": "copy"},
        {"build": "pip", "path": "helpers"},
        {"build": "pip", "path": "model/ops"},
    ]


@pytest.mark.parametrize(
    ("script", "command"),
    [
        ("import streamlit as st", ["streamlit", "run", "app.py"]),
        ("api = FastAPI()", ["uvicorn", "app:api", "--host", "0.0.0.0"]),
        ("api = FastAPI()\nuvicorn.run(api)", ["python", "app.py"]),
    ],
)
def test_a_web_app_is_started_by_its_server(imagegen, project, script, command):
    assert initialised(imagegen, project(files={"app.py": script}))["cmd"] == command


def test_a_conda_file_is_known_by_its_contents(imagegen, project):
    files = {"Chart.yaml": "dependencies:\n  - name: redis", "sim.yml": "dependencies:\n  - python=3.11"}
    assert initialised(imagegen, project(files=files))["source"] == {"build": "conda", "file": "sim.yml"}


def test_what_no_setting_can_mend_is_pointed_out(imagegen, project):
    root = project(files={"requirements.txt": "onnxruntime==1.20.1", ".gitmodules": "\tpath = extern/k"})
    (root / "extern/k").mkdir(parents=True)
    first, second = imagegen("init", *HOST, "--json").json["remarks"]
    assert "submodule extern/k is not checked out" in first
    assert "built for the CPU only" in second


def poetry_project(*wheels):
    files = ", ".join(f'{{file = "{wheel}", hash = "sha256:00"}}' for wheel in wheels)
    return {
        "pyproject.toml": '[tool.poetry]\nname = "a"\n[tool.poetry.dependencies]\npython = "^3.9"',
        "poetry.lock": f'[[package]]\nname = "quick"\nversion = "1.0"\nfiles = [{files}]',
    }


@pytest.mark.parametrize(
    ("wheel", "python"),
    [
        ("quick-1.0-cp311-cp311-manylinux2014_x86_64.whl", "3.11"),
        ("quick-1.0-cp39-abi3-manylinux2014_x86_64.whl", None),
        ("quick-1.0-py3-none-any.whl", None),
    ],
)
def test_a_locked_project_gets_a_python_that_its_lock_has_wheels_for(imagegen, project, wheel, python):
    assert initialised(imagegen, project(files=poetry_project(wheel))).get("python") == python


def test_a_torch_that_the_lock_leaves_out_is_added(imagegen, project):
    matrix = initialised(imagegen, project(files=poetry_project() | {"app.py": "import torch"}))
    assert matrix["source"] == {"build": "poetry"}
    assert matrix["matrix"]["framework"][0].startswith("pytorch==")


def test_conda_pip_packages_get_their_system_libraries(imagegen, project):
    environment = "dependencies:\n  - python=3.8\n  - pip:\n      - opencv-python==4.1.2.30"
    matrix = initialised(imagegen, project(files={"environment.yml": environment}))
    assert {"libgl1", "libsm6"} <= set(matrix["apt"])


def test_what_a_requirements_file_forgets_is_added(imagegen, project):
    script = "import cv2, yaml, odd_one\nfrom torch.utils.tensorboard import SummaryWriter"
    files = {"requirements.txt": "torch==2.5.1\nopencv-python", "train.py": script}
    files["model/faster.py"] = "import xformers"
    assert initialised(imagegen, project(files=files))["pip"] == ["tensorboard", "pyyaml"]


def test_a_dockerfiles_own_settings_are_kept(imagegen, project):
    dockerfile = "FROM python:3.12\nENV MODEL=base SM=70 HF_TOKEN=abc DATA=/srv/data PIP_NO_CACHE_DIR=1"
    matrix = initialised(imagegen, project(files={"Dockerfile": dockerfile, "a.py": ""}))
    assert matrix["env"] == {"MODEL": "base"}


def test_generated_dockerfiles_are_not_taken_for_the_projects_own(imagegen, project):
    root = project(files={"main.py": "import torch"})
    first = initialised(imagegen, root)
    (root / "matrix.yaml").unlink()
    assert initialised(imagegen, root) == first


def test_what_only_the_dockerfile_installs_is_added(imagegen, project):
    dockerfile = "FROM python:3.12\nRUN pip install -U pip 'odd-one[audio]>=2' flask -r requirements.txt"
    files = {"Dockerfile": dockerfile, "requirements.txt": "flask==3.0.3", "a.py": ""}
    assert initialised(imagegen, project(files=files))["pip"] == ["odd-one[audio]>=2"]


def test_what_a_lock_lacks_is_added(imagegen, project):
    files = poetry_project() | {"app.py": "import quick, yaml"}
    assert initialised(imagegen, project(files=files))["pip"] == ["pyyaml"]


@pytest.mark.parametrize(("package", "constraints"), [("accelerate", ["torch<=2.0.1"]), ("einops", None)])
def test_the_pip_section_keeps_condas_torch(imagegen, project, package, constraints):
    environment = f"channels: [pytorch]\ndependencies: [pytorch=2.0.1, pytorch-cuda=11.8, pip: [{package}]]"
    matrix = initialised(imagegen, project(files={"environment.yml": environment}))
    assert matrix["source"].get("constraints") == constraints
    (dockerfile,) = Path("dockerfiles").glob("*/Dockerfile")
    assert ("'torch<=2.0.1'" in dockerfile.read_text()) == bool(constraints)


def test_a_release_that_the_hosts_cannot_run_gives_way_to_the_next(imagegen, project):
    project(files={"README.md": "conda install pytorch=1.5.1 -c pytorch", "a.py": "import torch"})
    cells = imagegen("init", "--gpu", "A100", "--driver", "570", "--json").json["cells"]
    assert cells[0]["id"].startswith("pytorch1.7.1-cu110")


def test_an_old_extension_gets_a_torch_that_compiles_it(imagegen, project):
    script = (
        "import torch\nif torch.cuda.is_available():\n    setup(ext_modules=[CUDAExtension('k', ['k.cu'])])"
    )
    kernel = 'AT_DISPATCH_FLOATING_TYPES(input.type(), "k", run);'
    matrix = initialised(imagegen, project(files={"setup.py": script, "k.cu": kernel}))
    assert matrix["matrix"]["framework"][0].startswith("pytorch==2.5.1")
    assert matrix["source"]["replace_targets"]


def test_scripts_beside_a_package_are_shipped(imagegen, project):
    matrix = initialised(
        imagegen, project(files={"setup.py": "setup()", "train.py": "", "net/__init__.py": ""})
    )
    assert (matrix["source"], matrix["cmd"]) == (
        [{"build": "copy"}, {"build": "pip"}],
        ["python", "train.py"],
    )


def test_sources_never_hide_a_compiled_package(imagegen, project):
    files = {"setup.py": "setup(ext_modules=['k.cu'])", "train.py": "", "net/__init__.py": ""}
    copy, install, command = initialised(imagegen, project(files=files))["source"]
    assert (copy, install) == ({"build": "copy"}, {"build": "pip"})
    assert 'cp -a "$PREFIX/python/net" "$PREFIX"' in command["command"]


def test_a_lock_with_no_gpu_code_is_pointed_out(imagegen, project):
    files = poetry_project() | {"poetry.lock": '[[package]]\nname = "torch"\nversion = "2.5.1+cpu"'}
    project(files=files)
    assert "built for the CPU only" in imagegen("init", *HOST).said
    done = imagegen("generate")
    assert (done.code, "warning [cpu-only-build]" in done.said) == (0, True)
    checked = imagegen("check", "matrix.yaml", *HOST, "--json")
    assert (checked.json["verdict"], checked.codes) == ("fails", {"cpu-only-build"})


def test_code_that_compiles_as_it_runs_gets_the_compiler(imagegen, project):
    script = "import torch\nfrom torch.utils.cpp_extension import load\nload('k', ['k.cu'])"
    matrix = initialised(imagegen, project(files={"a.py": script}))
    assert (matrix["flavor"], "ninja" in matrix["pip"]) == ("devel", True)


@pytest.mark.parametrize(("program", "artifacts"), [("solve", ["auto"]), ("k_test", None)])
def test_a_program_is_shipped_though_only_its_library_is_installed(imagegen, project, program, artifacts):
    text = f"add_library(k SHARED k.cu)\ninstall(TARGETS k)\nadd_executable({program} a.cu)"
    assert (
        initialised(imagegen, project(files={"CMakeLists.txt": text}))["source"].get("artifacts") == artifacts
    )


def test_a_second_framework_beside_torch_stays_as_it_is(imagegen, project):
    matrix = initialised(imagegen, project(files={"requirements.txt": "torch==2.5.1\njax", "a.py": ""}))
    assert matrix["matrix"]["framework"] == ["pytorch==2.5.1+cu124"]


def test_a_dockerfiles_own_cudnn_is_kept(imagegen, project):
    dockerfile = "FROM nvidia/cuda:12.4.1-base-ubuntu22.04\nRUN apt-get install -y libcudnn8 cuda-nvcc-12-4"
    assert initialised(imagegen, project(files={"Dockerfile": dockerfile, "a.py": ""}))["apt"] == [
        "libcudnn8"
    ]


def test_a_lock_of_another_tool_is_passed_over(imagegen, project):
    files = poetry_project() | {"uv.lock": LOCKS["uv.lock"]}
    assert initialised(imagegen, project(files=files))["source"]["build"] == "poetry"


@pytest.mark.parametrize(("channels", "is_added"), [("pytorch, nvidia", True), ("pytorch, defaults", False)])
def test_conda_gets_a_channel_that_has_python(imagegen, project, channels, is_added):
    initialised(
        imagegen, project(files={"environment.yml": f"channels: [{channels}]\ndependencies: [python]"})
    )
    rewritten = [yaml.safe_load(path.read_text()) for path in Path("dockerfiles").glob("*/environment.yml")]
    assert [each["channels"] for each in rewritten] == [["pytorch", "nvidia", "conda-forge"]] * is_added


def test_a_start_script_is_found_in_its_subfolder(imagegen, project):
    dockerfile = 'FROM python:3.12\nCOPY docker/start.sh /usr/bin/\nENTRYPOINT ["start.sh"]'
    files = {"Dockerfile": dockerfile, "docker/start.sh": "", "a.py": ""}
    assert initialised(imagegen, project(files=files))["entrypoint"] == ["./docker/start.sh"]


def test_a_scripts_indented_imports_count_where_they_are_unlikely_to_be_optional(imagegen, project):
    script = "def main():\n    import wandb\n    from PIL import Image"
    assert initialised(imagegen, project(files={"a.py": script}))["pip"] == ["pillow"]


@pytest.mark.parametrize(
    ("line", "command"),
    [
        ('CMD ["uv", "run", "--no-sync", "web.py"]', ["python", "web.py"]),
        ('CMD ["conda", "run", "--no-capture-output", "-n", "a", "python", "web.py"]', ["python", "web.py"]),
        ('CMD ["/app/.venv/bin/python", "web.py"]', ["python", "web.py"]),
        ("CMD . /venv/bin/activate && python web.py", ["/bin/sh", "-c", "python web.py"]),
        ("CMD poetry run flask run", ["/bin/sh", "-c", "flask run"]),
        ('ENTRYPOINT ["conda", "run", "-n", "a"]', None),
    ],
)
def test_a_command_loses_the_tool_that_the_image_lacks(imagegen, project, line, command):
    matrix = initialised(imagegen, project(files={"Dockerfile": f"FROM python:3.12\n{line}", "web.py": ""}))
    assert (matrix.get("cmd"), matrix.get("entrypoint")) == (command, None)


@pytest.mark.parametrize(
    ("text", "command"), [("class Net:\n    pass", None), ("print(1)", ["python", "net.py"])]
)
def test_a_lone_module_is_no_command(imagegen, project, text, command):
    assert initialised(imagegen, project(files={"net.py": text})).get("cmd") == command


@pytest.mark.parametrize(
    ("pins", "added"),
    [("torch==2.1.0", ["numpy<2"]), ("torch==2.1.0\nnumpy==1.24.4", None), ("torch==2.4.1", None)],
)
def test_an_old_torch_keeps_numpy_1(imagegen, project, pins, added):
    assert initialised(imagegen, project(files={"requirements.txt": pins})).get("pip") == added


def test_texture_references_get_a_toolkit_that_has_them(imagegen, project):
    matrix = initialised(imagegen, project(files={"Makefile": "", "a.cu": "texture<float, 2> image;"}))
    assert matrix["matrix"]["toolkit"] == ["11.8"]


@pytest.mark.parametrize(
    ("line", "apt"), [("net = torch.compile(net)", ["gcc", "g++", "python3-dev"]), ("# torch.compile", None)]
)
def test_torch_compile_gets_a_c_compiler(imagegen, project, line, apt):
    files = {"requirements.txt": "torch==2.7.1", "a.py": line}
    assert initialised(imagegen, project(files=files)).get("apt") == apt


def test_a_lock_that_needs_one_old_toolkit_gets_it(imagegen, project):
    files = poetry_project() | {"poetry.lock": '[[package]]\nname = "tensorflow"\nversion = "2.4.0"'}
    files["pyproject.toml"] = files["pyproject.toml"].replace("3.9", "3.8")
    project(files=files)
    cells = imagegen("init", "--gpu", "A100", "--driver", "570", "--json").json["cells"]
    assert cells[0]["id"] == "cuda11.0-sm80"


def test_a_conda_file_is_found_in_its_usual_subfolder(imagegen, project):
    files = {"envs/train.yaml": "dependencies:\n  - python=3.11", "a.py": ""}
    assert initialised(imagegen, project(files=files))["source"] == {
        "build": "conda",
        "file": "envs/train.yaml",
    }


@pytest.mark.parametrize(("flags", "is_replaced"), [("--gpu-code=sm_37", True), ("-march=native", None)])
def test_targets_are_seen_in_a_makefiles_parts(imagegen, project, flags, is_replaced):
    files = {"Makefile": "include src/gpu.mk", "src/gpu.mk": f"FLAGS = -O2 {flags}", "a.cu": ""}
    assert initialised(imagegen, project(files=files))["source"].get("replace_targets") == is_replaced


@pytest.mark.parametrize(("standard", "release"), [("14", "2.0.1"), ("17", "2.13.0"), ("20", "2.14.1")])
def test_an_extension_gets_a_torch_for_its_cpp_standard(imagegen, project, standard, release):
    script = f"import torch\nsetup(ext_modules=[CUDAExtension('k', ['k.cu'], flags=['-std=c++{standard}'])])"
    matrix = initialised(imagegen, project(files={"setup.py": script}))
    assert matrix["matrix"]["framework"][0].startswith(f"pytorch=={release}")


def test_code_for_an_older_python_gets_one(imagegen, project):
    assert initialised(imagegen, project(files={"a.py": "import imp"}))["python"] == "3.10"


def test_the_dockerfile_chooses_among_requirements_files(imagegen, project):
    files = {
        "Dockerfile": "FROM python:3.12\nCOPY . /app\nRUN pip install -r /app/requirements-full.txt",
        "requirements.txt": "flask",
        "requirements-full.txt": "flask\ntorch==2.5.1",
    }
    assert initialised(imagegen, project(files=files))["requirements"] == ["requirements-full.txt"]


def test_a_source_package_compiles_against_the_locked_torch(imagegen, project):
    files = poetry_project() | {"poetry.lock": '[[package]]\nname = "torch"\nversion = "2.5.1"'}
    project("source: poetry\npip: [flash-attn]\nmatrix: {toolkit: 12.4, sm: 80}", files)
    assert imagegen("generate").code == 0
    assert "--no-build-isolation" in Path("dockerfiles/cuda12.4-sm80/Dockerfile").read_text()


def test_a_huge_data_file_is_passed_over(imagegen, project):
    root = project(files={"main.py": ""})
    with (root / "data.yml").open("wb") as file:
        file.truncate(40 * 2**20)
    assert initialised(imagegen, root)["source"] == {"build": "copy"}


def test_a_version_from_git_gets_a_stand_in(imagegen, project):
    pyproject = '[build-system]\nrequires = ["setuptools-scm"]\n[project]\nname = "my.net"'
    matrix = initialised(imagegen, project(files={"pyproject.toml": pyproject}))
    assert matrix["build_args"] == {"SETUPTOOLS_SCM_PRETEND_VERSION_FOR_MY_NET": "0.0.0"}


def test_a_setup_script_that_needs_a_gpu_is_pointed_out(imagegen, project):
    project(files={"setup.py": "sm = torch.cuda.get_device_capability(0)\nsetup(ext_modules=['k.cu'])"})
    assert "setup.py asks which GPU there is" in imagegen("init", *HOST).said


def test_a_gpu_newer_than_the_toolkit_gets_no_jetsons_target(imagegen, project):
    root = project(files={"Dockerfile": "FROM nvidia/cuda:11.7.1-devel-ubuntu22.04", "a.cu": "int main() {}"})
    settings = imagegen("init", "--gpu", "RTX 4090", "--driver", "570", "--json").json["settings"]
    values = {each["key"]: each["value"] for each in settings}
    assert (values["matrix.toolkit"], values["matrix.sm"]) == (["11.7"], [[86]])
    assert (root / "matrix.yaml").is_file()
