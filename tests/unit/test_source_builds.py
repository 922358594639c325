"""Extensions that a step builds from a repository, or from a folder of the project."""

import pytest

from imagegen.catalog.kernel_builds import KernelBuild
from imagegen.catalog.storage import read_section

DEVEL = "FROM pytorch/pytorch:2.7.1-cuda12.8-cudnn9-devel\nRUN apt-get update && apt-get install -y git\n"
RUNTIME = DEVEL.replace("devel", "runtime")
NGC = "FROM nvcr.io/nvidia/pytorch:24.01-py3\n"
FLASH = "https://example.com/Dao-AILab/flash-attention"
CLONE = f"git clone {FLASH}.git && cd flash-attention"
KNN = "git+https://example.com/a/simple-knn.git"
TINY = "git+https://example.com/a/tiny-cuda-nn/#subdirectory=bindings/torch"
IMPORTS = "import os\nimport torch\nfrom torch.utils.cpp_extension import CUDA_HOME, CUDAExtension\n"
PLAIN = (
    "from torch.utils.cpp_extension import CUDAExtension\nsetup(ext_modules=[CUDAExtension('a', ['a.cu'])])\n"
)


@pytest.fixture
def check(imagegen, project):
    """The verdict, and the messages of the findings that decide it."""

    def call(text, gpu="A100", files=None):
        project(files={"Dockerfile": text, **(files or {})})
        document = imagegen("check", "Dockerfile", "--gpu", gpu, "--driver", "580", "--json").json
        deciding = [each for each in document["findings"] if each["severity"] != "info"]
        return " ".join([document["verdict"], *(f"{each['message']} {each['remedy']}" for each in deciding)])

    return call


@pytest.mark.parametrize(
    "step",
    [
        f"pip install git+{FLASH}.git@v2.6.3",
        f"pip install 'flash-attn @ git+{FLASH}@v2.6.3#egg=flash_attn'",
        f"pip install {FLASH}/archive/refs/tags/v2.6.3.tar.gz",
        f"git clone --branch v2.6.3 {FLASH} f && pip install ./f",
        f"{CLONE} && git checkout tags/v2.6.3 && python setup.py install",
        f"git clone {FLASH} /f\nWORKDIR /f\nRUN git checkout v2.6.3 && pip install .",
        f"git clone {FLASH} f && git -C f checkout -b mine v2.6.3 && pip install -e ./f",
    ],
)
def test_a_tag_is_judged_as_its_release(check, step):
    assert check(f"{DEVEL}RUN {step}") == "ok"
    assert check(f"{DEVEL}RUN {step}", "5090").startswith("fails flash-attn 2.6.3 builds kernels up to sm_90")


def test_a_tag_in_the_sources_of_uv(check):
    pyproject = (
        '[project]\nname = "a"\nversion = "1"\ndependencies = ["flash-attn"]\n'
        f'[tool.uv.sources]\nflash-attn = {{git = "{FLASH}", tag = "v2.6.3"}}\n'
    )
    text = f"{DEVEL}COPY . .\nRUN uv pip install --system --no-build-isolation ."
    assert "flash-attn 2.6.3" in check(text, "5090", {"pyproject.toml": pyproject})


@pytest.mark.parametrize(
    "change",
    ["sed -i s/90/120/ setup.py", "git apply /a.diff", "patch -p1 < /a.diff", "echo > setup.py", "cd hopper"],
)
def test_source_that_is_not_the_tags_is_not_refused_for_it(check, change):
    assert check(f"{DEVEL}RUN {CLONE} && git checkout v2.6.3 && {change} && pip install .", "5090") == "ok"


def test_the_makers_wheel_says_nothing_of_a_build_from_source(check):
    assert check(f"{DEVEL}RUN pip install git+https://example.com/a/xformers@v0.0.20") == "ok"
    assert check(f"{DEVEL}RUN pip install git+https://example.com/a/jax@v0.4.30").startswith("unknown")


def test_with_no_tag_what_holds_for_every_release_still_counts(check):
    assert "older than Ampere" in check(f"{DEVEL}RUN pip install git+{FLASH}", "T4")
    assert "needs nvcc" in check(f"{RUNTIME}RUN pip install git+{FLASH}")


@pytest.mark.parametrize(
    ("steps", "verdict"),
    [
        ("pip install", "ok"),
        ("pip install -U pip && pip install", "fails"),
        ("pip install pip==25.3 && pip install", "fails"),
        ("pip install pip==25.2 && pip install", "ok"),
        ("pip install -U pip && pip install 'pip<25' && pip install", "ok"),
        ("pip install -U pip && pip install --no-build-isolation", "ok"),
        ("pip install -U pip && PIP_NO_BUILD_ISOLATION=0 pip install", "ok"),
        ("pip install -U pip && PIP_NO_BUILD_ISOLATION=1 pip install", "fails"),
        ("pip install -U pip", "ok"),
        ("pip install --use-pep517", "fails"),
        ("uv pip install --system", "risky"),
        ("uv pip install --system --no-build-isolation-package flash-attn", "ok"),
    ],
)
def test_an_isolated_build_does_not_see_torch(check, steps, verdict):
    said = check(f"{DEVEL}RUN {steps} flash-attn==2.8.3")
    assert said.startswith(verdict)
    assert ("Add --no-build-isolation" in said) == (verdict != "ok")


@pytest.mark.parametrize(("python", "verdict"), [("3.8", "ok"), ("3.9", "fails")])
def test_an_old_python_gets_an_old_pip(check, python, verdict):
    start = f"FROM nvidia/cuda:12.1.1-devel-ubuntu20.04\nRUN apt-get install python{python} pip\n"
    pip = f"RUN python{python} -m pip install"
    said = check(f"{start}{pip} -U pip torch==2.3.1\n{pip} flash-attn==2.5.8")
    assert said.startswith(verdict)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"{DEVEL}RUN pip install {KNN}", "risky simple-knn is compiled for the GPUs that the builder"),
        (f"{DEVEL}RUN TORCH_CUDA_ARCH_LIST=8.0 pip install {KNN}", "ok"),
        (f"{DEVEL}RUN TORCH_CUDA_ARCH_LIST=8.6 pip install {KNN}", "fails Code built for sm_86"),
        (f"{RUNTIME}RUN pip install {KNN}", "fails simple-knn needs nvcc"),
        (f"{NGC}RUN pip install {KNN}", "ok"),
        (f"{NGC}RUN FORCE_CUDA=1 pip install git+https://example.com/a/detectron2", "ok"),
        (
            f"{DEVEL}RUN git clone https://example.com/a/b && pip install b/parts/simple-knn",
            "risky simple-knn",
        ),
        (f"{DEVEL}RUN pip install git+https://example.com/NVIDIA/apex", "fails The setup.py of apex"),
        (f"{DEVEL}RUN pip install git+https://example.com/NVIDIA/apex@22.03", "ok"),
        (f"{DEVEL}RUN pip install git+https://example.com/a-fork/apex", "ok"),
        (f"{RUNTIME}RUN conda install cuda-nvcc && pip install {KNN}", "risky simple-knn is compiled by an"),
        (f"{RUNTIME}RUN conda install cudatoolkit=11.8 && pip install {KNN}", "fails"),
        (f"{DEVEL}RUN pip install {TINY}", "risky tiny-cuda-nn is compiled"),
        (f"{DEVEL}RUN TCNN_CUDA_ARCHITECTURES='75;86' pip install {TINY}", "ok"),
        (
            f"{DEVEL}RUN TCNN_CUDA_ARCHITECTURES=86 pip install {TINY}",
            "fails tiny-cuda-nn has no kernel image",
        ),
        (
            f"{DEVEL}RUN pip install git+https://example.com/NVlabs/nvdiffrast",
            "fails The setup.py of nvdiffrast",
        ),
        (
            f"{DEVEL}RUN pip install --no-build-isolation git+https://example.com/NVlabs/nvdiffrast",
            "risky nvdiffrast",
        ),
        (f"{DEVEL}RUN pip install git+https://example.com/NVlabs/nvdiffrast@v0.3.3", "ok"),
        (f"{DEVEL}RUN pip install git+https://example.com/NVlabs/nvdiffrast@0123abc", "ok"),
        (
            f"{DEVEL}RUN pip install git+https://example.com/IDEA-Research/GroundingDINO",
            "risky groundingdino compiles",
        ),
        (
            f"{DEVEL}RUN TORCH_CUDA_ARCH_LIST=8.0 pip install git+https://example.com/IDEA-Research/GroundingDINO",
            "ok",
        ),
    ],
)
def test_a_well_known_repository(check, text, expected):
    assert check(text).startswith(expected)


def guarded(test):
    return f"{IMPORTS}kernels = []\nif {test}:\n    kernels = [CUDAExtension('a', ['a.cu'])]\n"


@pytest.mark.parametrize(
    "build", ["pip install .", "python setup.py develop", "python setup.py build_ext -i"]
)
@pytest.mark.parametrize(
    ("script", "variables", "expected"),
    [
        (PLAIN, "", "IndexError"),
        (f"# Not for sm_35.\n'A research group'\nhome = os.environ['HOME']\n{PLAIN}", "", "IndexError"),
        (f"{IMPORTS}def kernels():\n if os.getenv('A'): return []\n return CUDAExtension()", "", "ok"),
        (PLAIN, "TORCH_CUDA_ARCH_LIST=8.0", "ok"),
        (PLAIN + "flags = ['-gencode=arch=compute_80,code=sm_80']", "", "ok"),
        (PLAIN + "os.environ['TORCH_CUDA_ARCH_LIST'] = '8.0'", "", "ok"),
        (guarded("torch.cuda.is_available() and CUDA_HOME is not None"), "", "take that test out"),
        (guarded("torch.cuda.is_available() or os.getenv('FORCE_CUDA') == '1'"), "", "Set FORCE_CUDA and"),
        (
            guarded("torch.cuda.is_available() or os.getenv('FORCE_CUDA') == '1'"),
            "FORCE_CUDA=1",
            "IndexError",
        ),
        (guarded("torch.cuda.is_available() or wanted"), "", "ok"),
        (guarded("torch.cuda.is_available() or CUDA_HOME"), "TORCH_CUDA_ARCH_LIST=8.0", "ok"),
        (guarded("'--cuda' in sys.argv"), "", "ok"),
    ],
)
def test_the_projects_own_setup_script(check, build, script, variables, expected):
    said = check(f"{DEVEL}COPY . .\nRUN {variables} {build}", files={"setup.py": script})
    assert said == "ok" if expected == "ok" else said.startswith("risky") and expected in said


@pytest.mark.parametrize(
    ("build", "requires", "verdict"),
    [("pip install .", "", "fails"), ("pip install .", "torch", "ok"), ("python setup.py install", "", "ok")],
)
def test_the_projects_own_script_in_isolation(check, build, requires, verdict):
    files = {
        "setup.py": PLAIN,
        "pyproject.toml": f'[build-system]\nrequires = ["setuptools", "{requires}"]\n',
    }
    text = f"{DEVEL}ENV TORCH_CUDA_ARCH_LIST=8.0\nCOPY . .\nRUN {build}"
    assert check(text, files=files).startswith(verdict)


def test_every_repository_has_a_source():
    assert all(KernelBuild(**record).source for record in read_section("packages/repositories").values())


@pytest.mark.parametrize(
    ("specs", "verdict"), [("python=3.10", "fails"), ("python=3.10 pip=24", "ok"), ("python=3.9", "ok")]
)
def test_a_new_conda_environment_has_the_newest_pip(check, specs, verdict):
    start = f"{DEVEL}RUN conda create -c conda-forge -n a {specs}\nENV PATH=/opt/conda/envs/a/bin:$PATH\n"
    said = check(f"{start}RUN pip install torch==2.7.1 && pip install flash-attn==2.8.3")
    assert said.startswith(verdict)


@pytest.mark.parametrize(
    ("pip", "option", "verdict"),
    [
        ("23.0.1", "--install-option", "ok"),
        ("23.1", "--install-option", "fails"),
        ("25.2", "--global-option", "ok"),
        ("25.3", "--global-option", "fails"),
        ("25.3", "--config-settings --build-option", "ok"),
    ],
)
def test_options_that_pip_has_dropped(check, pip, option, verdict):
    assert check(f"{DEVEL}RUN pip install pip=={pip} && pip install {option}=a flask").startswith(verdict)


def test_a_clone_that_files_are_copied_into_is_still_a_clone(imagegen, project):
    steps = f"{DEVEL}WORKDIR /f\nRUN git clone {FLASH} .\nCOPY . .\nRUN pip install -e ."
    project(files={"Dockerfile": steps})
    done = imagegen("check", "Dockerfile", "--gpu", "A100", "--driver", "580", "--json")
    assert f"`git+{FLASH}`" in done.out
    assert "has no pyproject.toml" not in done.out


@pytest.mark.parametrize(
    ("settings", "is_told"),
    [
        ("", True),
        ('no-build-isolation-package = ["deepspeed"]', True),
        ('no-build-isolation-package = ["Flash_Attn"]', False),
        ("no-build-isolation = true", False),
        ('extra-build-dependencies = {flash-attn = ["torch"]}', False),
    ],
)
@pytest.mark.parametrize("files", [{}, {"Dockerfile": f"{DEVEL}COPY . .\nRUN uv sync"}])
def test_uv_sync_isolates_a_build_unless_its_settings_say_otherwise(
    imagegen, project, files, settings, is_told
):
    needs = '["torch==2.7.1", "flash-attn==2.8.3"]'
    pyproject = f'[project]\nname = "a"\nversion = "1"\ndependencies = {needs}\n[tool.uv]\n{settings}'
    project(files={"pyproject.toml": pyproject, **files})
    findings = imagegen("check", ".", "--gpu", "A100", "--driver", "580", "--json").json["findings"]
    assert any("an empty environment" in each["message"] for each in findings) == is_told
