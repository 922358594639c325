"""Each kind of file that `check` takes."""

from pathlib import Path

import pytest

from imagegen.catalog.catalog import load_catalog
from imagegen.model.errors import BadInput
from imagegen.model.placement import LabelTest, Placement
from imagegen.read.listings import packages_in_text
from imagegen.read.subjects import ReadOptions, read_subject
from tests.unit.readers.samples import DOCKERFILES, INDEX, LOCKS, PASTES

SAMPLES = DOCKERFILES | LOCKS | PASTES
WITH_EXTRAS = f"""
    [project]
    name = "demo"
    [project.optional-dependencies]
    cpu = ["torch==2.7.1"]
    cu126 = ["torch==2.7.1"]
    cu128 = ["torch==2.7.1"]
    [tool.uv]
    sources.torch = [{{index = "cpu", extra = "cpu"}}, {{index = "new", extra = "cu128"}}]
    index = [
        {{name = "cpu", url = "https://download.pytorch.org/whl/cpu", explicit = true}},
        {{name = "new", url = "{INDEX}", explicit = true}},
    ]
"""


def torch_in(name):
    (stack,) = read_subject(Path(name), ReadOptions(), load_catalog())
    assert not [gap for gap in stack.gaps if gap.matters]
    return stack.package("torch")


@pytest.mark.parametrize("name", SAMPLES)
def test_every_kind_gives_its_package_with_a_line(project, name):
    root = project(files=SAMPLES)
    torch = torch_in(name)
    assert torch.full_version == "2.7.1+cu128"
    line = (root / torch.origin.file).read_text().split("\n")[torch.origin.line - 1]
    assert "torch" in line.lower() or name == "job.yaml"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(project, encoding):
    root = project(files=SAMPLES)
    for name, text in SAMPLES.items():
        (root / name).write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert {torch_in(name).full_version for name in SAMPLES} == {"2.7.1+cu128"}


@pytest.mark.parametrize("name", sorted(SAMPLES.keys() - {"Pipfile.lock", "pixi.toml"}))
def test_the_kind_is_told_from_the_content(project, name):
    project(files=SAMPLES | {"pasted": SAMPLES[name]})
    assert torch_in("pasted").full_version == "2.7.1+cu128"


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("uv.lock", "torch==2.7.1", "not valid TOML"),
        ("poetry.lock", 'name = "x"', "Is it a poetry.lock"),
        ("pyproject.toml", "[project]\ndependencies = 3", "pyproject.toml:2: dependencies must be a list"),
        ("environment.yml", "name: a", "has no `dependencies`"),
        ("requirements.txt", "rich\ntorch=2.7", "requirements.txt:2: `torch=2.7` is not a requirement"),
        ("notes.txt", "Dear all, it works.", "`check` reads a Dockerfile"),
        ("empty.txt", " ", "is empty"),
        ("chart.yaml", "apiVersion: v1\nimage: {{ .Values.image }}", "helm template"),
        ("big.txt", "rich\n" * 300_000, "larger than the limit of 1 MB"),
    ],
    ids=lambda value: value[:16],
)
def test_a_file_that_is_not_what_it_claims(read, name, text, said):
    with pytest.raises(BadInput, match=said):
        read({name: text})


def test_gpu_code_that_only_an_extra_brings_is_judged(read):
    torch = read({"pyproject.toml": WITH_EXTRAS}).package("torch")
    assert (torch.variant, [each.variant for each in torch.other_builds]) == ("cu128", ["cu126"])
    assert read({"pyproject.toml": WITH_EXTRAS}, extras=("cpu",)).package("torch").variant == "cpu"
    with pytest.raises(BadInput, match="Did you mean 'cu128'"):
        read({"pyproject.toml": WITH_EXTRAS}, extras=("cuda128",))


@pytest.mark.parametrize(
    ("bounds", "version"), [("~2.6", "2.6.0"), (">=2.1,<2.6", "2.5.1"), ("^1.12", "1.13.1")]
)
def test_poetrys_ranges(read, bounds, version):
    text = f'[tool.poetry.dependencies]\npython = "~3.10"\ntorch = "{bounds}"'
    assert read({"pyproject.toml": text}).package("torch").version == version


def test_markers_follow_the_python_and_the_platform(read):
    text = """
        torch==2.6.0; python_version < "3.11"
        torch==2.7.1; python_version >= "3.11" and platform_machine == "x86_64"
    """
    assert read({"requirements.txt": text}, python=(3, 10)).package("torch").version == "2.6.0"
    assert read({"requirements.txt": text}).package("torch").version == "2.7.1"
    assert not read({"requirements.txt": text}, platform="arm64").packages


def test_a_freeze_from_conda_does_not_give_the_release(read):
    stack = read({"frozen.txt": "torch @ file:///croot/torch_1/work\nrich @ file:///croot/rich_1/work"})
    assert [gap.what[:33] for gap in stack.gaps] == ["The release of torch is not known"]


def test_a_list_is_found_inside_a_log():
    log = "Traceback (most recent call last):\n> torch\xa0\xa0 2.6.0+cu118\nRuntimeError: no\n"
    assert str(packages_in_text(log, "log", "amd64", load_catalog()).packages[0]) == "torch 2.6.0+cu118"
    assert not packages_in_text("it failed", "log", "amd64", load_catalog()).packages


def test_a_workload_says_where_it_may_run(read):
    stack = read({"job.yaml": DOCKERFILES["job.yaml"]})
    assert stack.name == "job.yaml:fit/main"
    assert stack.placement == Placement((("pool", "gpu"),), ((LabelTest("zone", "In", ("a",)),),))


def test_compose_takes_its_variables_from_the_env_file(read):
    compose = "services:\n  base: {image: 'nvidia/cuda:${TAG}'}\n  app: {extends: base, runtime: nvidia}"
    stack = read({"compose.yaml": compose, ".env": "TAG=12.8.1-base-ubuntu24.04"})
    assert (stack.name, stack.toolkit) == ("compose.yaml:app", (12, 8, 1))


@pytest.mark.parametrize(("extra", "expected"), [("speech", ["torch"]), ("arrays", ["jax"])])
def test_an_old_poetry_lock_installs_only_what_the_extra_needs(read, extra, expected):
    lock = """
        package = [
            {name = "our-model", version = "1.0", optional = true, dependencies = {Torch = "*"}},
            {name = "torch", version = "2.6.0", optional = true},
            {name = "jax", version = "0.4.38", optional = true},
        ]
        extras = {speech = ["our-model"], arrays = ["jax"]}
    """
    assert [each.name for each in read({"poetry.lock": lock}, extras=(extra,)).packages] == expected


@pytest.mark.parametrize(("base", "expected"), [("runtime", None), ("devel", "gap")])
def test_a_locked_git_package_is_a_gap_only_where_it_could_compile(built, base, expected):
    lock = 'version = 1\n[[package]]\nname = "a"\nversion = "1"\nsource = {git = "https://example.com/a"}'
    steps = "COPY uv.lock .\nRUN uv sync --frozen"
    assert built(steps, {"uv.lock": lock}, f"nvidia/cuda:12.8.1-{base}-ubuntu24.04") == expected


def test_a_lock_is_not_taken_for_the_one_in_the_folder_above(read):
    inner = LOCKS["uv.lock"].replace("2.7.1", "2.8.0")
    stack = read({"part/uv.lock": inner, "uv.lock": LOCKS["uv.lock"], "pyproject.toml": "[project]"})
    assert stack.package("torch").version == "2.8.0"


def test_a_web_page_is_no_requirements_file(read):
    with pytest.raises(BadInput, match="is not a requirement"):
        read({"requirements.txt": "<html>Not found</html>"})


def test_this_machines_pip_settings_change_nothing(read, project, monkeypatch):
    root = project(files={"pip.conf": f"[global]\nindex-url = {INDEX}\n"})
    for module in ("installers.pip_settings", "project_files"):
        monkeypatch.setattr(f"imagegen.read.{module}.CONFIG_FILES", (str(root / "pip.conf"),))
    assert read({"requirements.txt": "torch==2.7.1"}).package("torch").variant == "cu126"


def test_a_conda_extension_of_torch_is_said_to_be_unread(read):
    stack = read({"environment.yml": "dependencies: [pytorch=2.4.1, pytorch-cuda=12.1, pytorch3d]"})
    assert [gap.matters for gap in stack.gaps if "pytorch3d" in gap.what] == [False]


@pytest.mark.parametrize(
    ("text", "is_unknown"),
    [
        ("channels: [rapidsai]\ndependencies: [py-xgboost=1.7.4]", True),
        ("dependencies: [openmm, cudatoolkit=11.8]", True),
        ("dependencies: ['gromacs=2024=*cuda*']", True),
        ("dependencies: [openmm]", False),
        ("dependencies: [python=3.12, cuda-toolkit=12.4, gxx_linux-64, cmake, pandas]", False),
        ("dependencies: [pytorch=2.4.1, pytorch-cuda=12.1, rdkit-dev]", False),
    ],
)
def test_gpu_builds_of_conda_that_were_not_measured_are_not_fine(read, text, is_unknown):
    assert any(gap.matters for gap in read({"environment.yml": text}).gaps) is is_unknown


def test_a_bad_line_of_a_copied_list_is_not_blamed_on_an_argument(read):
    steps = "FROM python:3.12\nCOPY list.txt .\nRUN pip install -r list.txt"
    (gap,) = read({"Dockerfile": steps, "list.txt": "torch 1.13.0"}).gaps
    assert gap.remedy.startswith("Write one such as")


def test_pins_decide_the_python_that_unpinned_packages_are_for(read):
    stack = read({"requirements.txt": "numpy==1.19.5\ntorch\n"})
    assert (stack.python, stack.package("torch").version) == ((3, 9), "2.8.0")
    assert "numpy 1.19.5 has no wheel for a later one" in stack.gaps[0].what
    assert read({"requirements.txt": "numpy==1.19.5\ntorch==1.9.0\n"}).python is None


def test_a_requirement_for_a_python_that_is_ruled_out_is_none(imagegen, project):
    project(files={"requirements.txt": "whisperx==3.7.4\nonnxruntime==1.24.2\n"})
    done = imagegen("check", "requirements.txt", "--gpu", "A100", "--driver", "580", "--json")
    assert "package-mismatch" not in done.codes


def test_pip_replaces_the_installed_torch_for_the_newest_torchvision(built):
    """As a real pip does with wheels of the same shape."""
    steps = "RUN pip install torch==2.6.0 {}\nRUN pip install timm"
    assert built(steps.format("")) == built("RUN pip install torchvision")
    assert built(steps.format("torchvision")) == "2.6.0+cu124"


@pytest.mark.parametrize(
    ("steps", "numpy"),
    [
        ("pip install tensorflow==2.15.1 numpy", "1.26.4"),
        ("pip install numpy==2.2.6 && pip install tensorflow==2.15.1", "1.26.4"),
        ("pip install tensorflow==2.15.1 && pip install numpy==2.2.6", "2.2.6"),
        ("pip install tensorflow==2.15.1 numpy==2.2.6", "2.2.6"),
    ],
)
def test_a_package_holds_numpy_back_unless_the_user_pins_it(read, steps, numpy):
    assert read({"Dockerfile": f"FROM python:3.11\nRUN {steps}"}).package("numpy").version == numpy
