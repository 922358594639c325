"""Installs that cannot succeed, or whose GPU code is not seen."""

import pytest

from imagegen.model.steps import FailingStep, RiskyStep

PIN = "torch==2.2.1+cu121"
INDEX = "https://download.pytorch.org/whl"
PYTHON = "FROM python:3.11-slim\n"


@pytest.mark.parametrize(
    ("steps", "kind"),
    [
        (f"RUN pip install {PIN}", FailingStep),
        (f"RUN uv pip install --system {PIN}", FailingStep),
        ("COPY . .\nRUN pip install -r requirements.txt", FailingStep),
        (f"RUN pip install {PIN} --index-url {INDEX}/cu118", FailingStep),
        (f"RUN pip install {PIN} -i https://pypi.org/simple", FailingStep),
        (f"RUN pip install {PIN} || true", RiskyStep),
        (f"RUN pip install {PIN} --extra-index-url {INDEX}/cu121", None),
        (f"RUN pip install {PIN} -f {INDEX}/torch_stable.html", None),
        (f"RUN pip install {PIN} -i https://wheels.example/simple", None),
        (f"ENV PIP_EXTRA_INDEX_URL={INDEX}/cu121\nRUN pip install {PIN}", None),
        (f"RUN pip install {PIN} -i {INDEX}/cu121\nCOPY . .\nRUN pip install -r requirements.txt", None),
        (f"RUN uv pip install --system --torch-backend cu121 {PIN}", None),
        (f"RUN pip install {INDEX}/cu121/torch-2.2.1%2Bcu121-cp311-cp311-linux_x86_64.whl", None),
    ],
)
def test_a_local_version_needs_its_index(read, steps, kind):
    stack = read({"Dockerfile": PYTHON + steps, "requirements.txt": PIN})
    faults = [gap for gap in stack.gaps if "PyPI has no" in gap.what]
    assert [type(gap) for gap in faults] == ([kind] if kind else [])
    assert all(gap.remedy == f"Add --extra-index-url {INDEX}/cu121." for gap in faults)


def test_a_list_may_get_its_index_on_the_command_line(read):
    (note,) = read({"requirements.txt": PIN}).gaps
    assert (note.matters, isinstance(note, FailingStep), "PyPI has no" in note.what) == (False, False, True)


def test_a_wheel_that_names_cuda_is_never_passed_over(read):
    wheel = "https://wheels.example/speech-1.1%2Bcuda12.cudnn9-cp311-cp311-linux_x86_64.whl"
    stack = read({"Dockerfile": f"{PYTHON}RUN pip install torch==2.6.0 {wheel}"})
    assert stack.package("speech").build is None


def test_uv_takes_a_venv_by_its_bare_name(built):
    steps = "WORKDIR /app\nRUN uv venv env && env/bin/pip install torch==2.5.1"
    assert built(f"{steps}\nRUN uv pip install -p env torch==2.6.0") == "2.6.0+cu124"


@pytest.mark.parametrize(
    ("url", "alone", "beside_torch"),
    [
        ("https://get.nextflow.io", None, "2.6.0+cu124"),
        ("https://ollama.com/install.sh", "gap", "2.6.0+cu124"),
        ("https://scripts.example/install.sh", "gap", "gap"),
    ],
)
def test_a_downloaded_installer(built, url, alone, beside_torch):
    assert built(f"RUN curl {url} | sh") == alone
    assert built(f"RUN curl {url} | sh\nRUN pip install torch==2.6.0") == beside_torch


def test_a_script_that_installs_through_a_module_of_its_project(built):
    files = {
        "install.py": "from app import installer\ninstaller.run()",
        "app/installer.py": "call([which('pip'), 'install', 'onnxruntime-gpu'])",
    }
    assert built("COPY . .\nRUN pip install torch==2.6.0 && python install.py", files) == "gap"


@pytest.mark.parametrize(("words", "expected"), [("--version", None), ("--all", "gap")])
def test_a_downloaded_program_that_only_prints_its_version(built, words, expected):
    steps = f"RUN curl -o /usr/local/bin/tool https://tools.example/tool && tool {words}"
    assert built(steps) == expected


def test_a_slash_after_a_file_does_not_make_it_a_folder(built):
    steps = "COPY requirements.txt/ ./\nRUN pip install -r requirements.txt"
    assert built(steps, {"requirements.txt": "torch==2.6.0"}) == "2.6.0+cu124"


def test_ready_made_gpu_code_from_another_stage(built):
    download = "FROM ubuntu:22.04 AS tools\nRUN curl -O https://files.example/server-{}.tar.gz\n"
    last = "FROM nvidia/cuda:12.4.1-runtime-ubuntu22.04\nCOPY --from=tools /server /server"
    assert built(download.format("cuda-12") + last) == "gap"
    assert built(download.format("linux") + last) is None


@pytest.mark.parametrize(
    ("folder", "expected"),
    [
        ("googletest-1.17.0/build", None),
        ("Python-3.11.9", None),
        ("gitworld", "gap"),
        ("solver/build", "gap"),
    ],
)
def test_well_known_source_has_no_gpu_code(built, folder, expected):
    steps = f"RUN wget https://files.example/src.tgz && tar xf src.tgz && cd {folder} && make"
    assert built(steps, base="nvidia/cuda:12.4.1-devel-ubuntu22.04") == expected


@pytest.mark.parametrize(
    ("words", "expected"), [("-U mpmath==1.2.1", None), ("torch", "gap"), ("-r flask", "gap"), ("", "gap")]
)
def test_pip_of_a_python_that_is_not_followed(built, words, expected):
    assert built(f"RUN pypy3 -m pip install {words}") == expected


def test_condas_way_to_pin_stops_pip(read):
    files = {"Dockerfile": f"{PYTHON}COPY . .\nRUN pip install -r list.txt", "list.txt": "rich\nscipy=1.7.3"}
    (fault,) = read(files).gaps
    assert (type(fault), fault.origin.line, fault.remedy) == (
        FailingStep,
        2,
        "pip stops at it. Write scipy==1.7.3.",
    )
    files["Dockerfile"] += " || true"
    assert [(gap.matters, isinstance(gap, FailingStep)) for gap in read(files).gaps] == [(True, False)]


def test_microsofts_feed_adds_nothing_where_pypi_has_that_cuda(read):
    step = "RUN pip install onnxruntime-gpu --extra-index-url https://feed.example/onnxruntime-cuda-12/simple"
    assert read({"Dockerfile": f"FROM python:3.10\n{step}"}).package("onnxruntime-gpu").build.cuda[0] == 12
    assert read({"Dockerfile": f"FROM python:3.12\n{step}"}).package("onnxruntime-gpu").build is None


def test_an_old_image_of_pytorch_has_torchtext_and_no_torchaudio(read):
    stack = read({"Dockerfile": "FROM pytorch/pytorch:1.9.1-cuda11.1-cudnn8-runtime"})
    assert list(map(str, stack.packages)) == ["torch 1.9.1+cu111", "torchvision 0.10.1+cu111", "torchtext"]


def test_uv_with_a_torch_backend_cannot_install_a_part_of_python(read):
    stack = read({"Dockerfile": f"{PYTHON}RUN uv pip install --system --torch-backend cu126 torch json"})
    (fault,) = [gap for gap in stack.gaps if isinstance(gap, FailingStep)]
    assert fault.what.startswith("json is a part of Python")


@pytest.mark.parametrize(
    ("files", "kind"),
    [
        ({"Dockerfile": f"{PYTHON}RUN pip install onnxruntime-gpu==1.20.1"}, FailingStep),
        ({"Dockerfile": f"{PYTHON}RUN pip install onnxruntime-gpu==1.20.2"}, None),
        ({"Dockerfile": f"{PYTHON}RUN pip install onnxruntime-gpu==1.20.1 -i https://mirror.example"}, None),
        (
            {"requirements.txt": f"--extra-index-url {INDEX}/cu121\nrich\nonnxruntime-gpu==1.20.1"},
            FailingStep,
        ),
        ({"requirements.txt": "rich==13.0.0\nonnxruntime-gpu==1.20.1"}, RiskyStep),
    ],
)
def test_a_release_that_was_deleted(read, files, kind):
    faults = [gap for gap in read(files).gaps if "was deleted" in gap.what]
    assert [(type(gap), gap.remedy) for gap in faults] == (
        [(kind, "The next release is 1.20.2.")] if kind else []
    )


def test_a_source_archive_on_pypi_is_a_release(read):
    url = "https://index.example/packages/ab/cd/" + "e" * 60 + "/{}.tar.gz"
    stack = read({"requirements.txt": url.format("docopt-0.6.2") + "\n" + url.format("deepspeed-0.14.4")})
    assert stack.package("deepspeed").version == "0.14.4"
    assert not any("source that was not read" in gap.what for gap in stack.gaps)


@pytest.mark.parametrize(
    ("options", "fails"),
    [
        (f"--index-url {INDEX}/cu123", True),
        (f"--index-url {INDEX}/cu124", False),
        (f"--extra-index-url {INDEX}/cu123", False),
        (f"--index-url {INDEX}/cu123 --extra-index-url https://mirror.example", False),
        ("--index-url https://boards.example/whl/cu122", False),
    ],
)
def test_an_index_that_pytorch_never_had(read, options, fails):
    stack = read({"Dockerfile": f"{PYTHON}RUN pip install torch==2.4.1 {options}"})
    faults = [gap.remedy for gap in stack.gaps if isinstance(gap, FailingStep)]
    assert faults == (["Use the one of cu121, cu124, cu126, cu128, cu129 that has your release."] * fails)


@pytest.mark.parametrize(
    ("tags", "wanted"),
    [
        ("cp311-cp311-linux_x86_64", None),
        ("cp311-cp311-manylinux_2_17_x86_64.manylinux2014_x86_64", None),
        ("cp39-abi3-manylinux_2_28_x86_64", None),
        ("py3-none-any", None),
        ("cp312-abi3-manylinux_2_28_x86_64", "Python 3.11"),
        ("cp310-cp310-linux_x86_64", "Python 3.11"),
        ("cp311-cp311-linux_aarch64", "Linux on x86_64"),
        ("cp311-cp311-win_amd64", "Linux on x86_64"),
        ("cp311-cp311-macosx_11_0_x86_64", "Linux on x86_64"),
    ],
)
def test_a_wheel_for_another_machine(read, tags, wanted):
    url = f"{INDEX}/cu121/torch-2.4.1%2Bcu121-{tags}.whl"
    get = "RUN apt-get install wget && wget"
    for steps in (f"RUN pip install {url}", f"{get} {url} && pip install torch-2.4.1%2Bcu121-{tags}.whl"):
        faults = [
            gap.remedy for gap in read({"Dockerfile": PYTHON + steps}).gaps if isinstance(gap, FailingStep)
        ]
        assert faults == ([f"Name the wheel for {wanted}."] if wanted else [])


def test_a_wheel_that_a_marker_leaves_out(read):
    line = f"{INDEX}/cu121/torch-2.4.1%2Bcu121-cp311-cp311-win_amd64.whl"
    assert not read({"requirements.txt": f"{line} ; sys_platform == 'win32'"}).gaps
    assert [type(gap) for gap in read({"requirements.txt": line}).gaps] == [FailingStep]


@pytest.mark.parametrize(("spec", "fails"), [("cuda=11.8.0", False), ("cudatoolkit=11.8.0", True)])
def test_condas_nvcc_is_copied_with_its_prefix(read, spec, fails):
    steps = (
        f"FROM continuumio/miniconda3 AS tools\n"
        f"RUN conda install python=3.10 pytorch=2.0.1 {spec} -c pytorch\n"
        "FROM debian:12\nCOPY --from=tools /opt/conda /opt/conda\nENV PATH=/opt/conda/bin:$PATH\n"
        "RUN pip install --no-build-isolation flash-attn==2.3.3"
    )
    assert any("needs nvcc" in gap.what for gap in read({"Dockerfile": steps}).gaps) == fails


@pytest.mark.parametrize(("ubuntu", "fails"), [("20.04", True), ("22.04", False)])
def test_deadsnakes_has_nothing_for_an_old_ubuntu(read, ubuntu, fails):
    steps = "RUN apt-get update && apt-get install -y software-properties-common\n"
    steps += "RUN add-apt-repository -y ppa:deadsnakes/ppa && apt-get install -y python3.12-dev"
    gaps = read({"Dockerfile": f"FROM ubuntu:{ubuntu}\n{steps}"}).gaps
    assert [(type(gap), "deadsnakes" in gap.remedy) for gap in gaps] == [(FailingStep, False)] * fails


@pytest.mark.parametrize(
    ("step", "outcome"),
    [
        ("CMAKE_ARGS=-DLLAMA_CUBLAS=on pip install llama-cpp-python", "fails"),
        ("CMAKE_ARGS=-DLLAMA_CUBLAS=on pip install llama-cpp-python==0.2.80", "fails"),
        ("CMAKE_ARGS=-DLLAMA_CUBLAS=on pip install llama-cpp-python==0.2.79", "cuda"),
        ("LLAMA_CUBLAS=1 CMAKE_ARGS=-DGGML_CUDA=on pip install llama-cpp-python", "cuda"),
        ("GGML_CUDA=1 pip install llama-cpp-python", "cpu"),
    ],
)
def test_the_switches_of_llama_cpp_python(read, step, outcome):
    base = "FROM nvidia/cuda:12.4.1-devel-ubuntu22.04\nRUN apt-get update && apt-get install -y python3-pip"
    stack = read({"Dockerfile": f"{base}\nRUN {step}"})
    is_for_cpu = any(each.build.cpu_only for each in stack.packages)
    fails = any(isinstance(gap, FailingStep) for gap in stack.gaps)
    assert outcome == ("fails" if fails else "cpu" if is_for_cpu else "cuda")


@pytest.mark.parametrize(
    ("sources", "beside", "is_warned"),
    [
        ("main.py start.sh", "main.py", True),
        ("main.py *.sh", "main.py", False),
        ("start.sh", "Dockerfile.b", False),
    ],
)
def test_a_file_that_copy_does_not_find(read, sources, beside, is_warned):
    gaps = read({"Dockerfile": f"{PYTHON}COPY {sources} /app/", beside: "#"}).gaps
    assert [(type(gap), "`start.sh`" in gap.what) for gap in gaps] == [(RiskyStep, True)] * is_warned
