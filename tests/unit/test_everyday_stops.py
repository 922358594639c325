"""The slips at which a build or a start most often stops, each beside the ways in which people avoid it."""

import pytest

JAMMY = "FROM nvidia/cuda:12.8.1-runtime-ubuntu22.04\n"
NOBLE = "FROM nvidia/cuda:12.8.1-runtime-ubuntu24.04\nENV PIP_BREAK_SYSTEM_PACKAGES=1\n"
RUNPODS = "runpod/pytorch:2.4.0-py3.11-cuda12.4.1-devel-ubuntu22.04"
SLIM = "FROM python:3.11-slim\n"
RUNPOD = "FROM runpod/pytorch:1.0.2-cu1281-torch280-ubuntu2404\n"
CONDA = "FROM continuumio/miniconda3\nRUN conda create -y -n a python=3.11\n"
APT = "RUN apt-get update && apt-get install -y"
PIP = f"{APT} python3-pip\n"
WITH_PPAS = f"{APT} python3-pip software-properties-common\n"
NEW_PIP = f"{JAMMY}{WITH_PPAS}RUN pip install -U pip\n"
TIDY = f"{JAMMY}{APT} curl && rm -rf /var/lib/apt/lists/*\n"
GET_UV = f"{SLIM}{APT} curl\nRUN curl -LsSf https://astral.sh/uv/install.sh | sh\n"
COPY_UV = "COPY --from=ghcr.io/astral-sh/uv:0.9.9 /uv /bin/\n"
PYTHON_312 = (
    f"{JAMMY}{WITH_PPAS}RUN add-apt-repository -y ppa:deadsnakes/ppa && apt-get install -y python3.12\n"
)
PYTORCH = "https://download.pytorch.org/whl"
COPY_PACKAGES = "COPY --from=0 /usr/local/lib/python{0}/site-packages /usr/local/lib/python{0}/site-packages"
PADDLE = "FROM paddlepaddle/paddle:3.0.0-gpu-cuda12.6-cudnn9.5-trt10.5\n"
TORCH = f"{SLIM}RUN pip install torch==2.8.0\n"
IN_APP = f"{SLIM}WORKDIR /app\nCOPY fetch.py .\n"
RECORDS = "RUN pip install sounddevice && echo 'import sounddevice' > a.py\nCMD python a.py"
VLLM = "FROM vllm/vllm-openai:v0.11.0\n"
POETRY = f"{SLIM}WORKDIR /a\nCOPY pyproject.toml .\nRUN pip install poetry\n"
FILES = {
    "pyproject.toml": "[tool.uv.pip]\nsystem = true\n",
    "made-up.toml": '[build-system]\nbuild-backend = "setuptools.backends.legacy:build"\n',
    "windows.sh": "#!/bin/sh\r\necho\r\n",
    "cuda.list": "deb https://a.example/cuda /\n",
    "fetch.py": "import timm\nif __name__ == '__main__':\n    timm.create_model('a').cuda()\n",
}
USER = "RUN useradd -m app\nUSER app\n"

ON_311 = "apt-get install -y python3.11 python3.11-venv && python3.11 -m venv /v\nENV PATH=/v/bin:$PATH\n"

STEPS = [
    (f"{JAMMY}RUN apt-get update && {ON_311}RUN pip install torch==2.12.0", "3.11.0rc1"),
    (f"{JAMMY}RUN apt-get update && {ON_311}RUN pip install torch==2.11.0", ""),
    (f"{JAMMY}{WITH_PPAS}RUN add-apt-repository -y ppa:deadsnakes/ppa && {ON_311}RUN pip install torch", ""),
    (f"{JAMMY}RUN pip install six", "needs pip"),
    (f"{JAMMY}{APT} python3\nRUN python3 -m pip install six", "needs pip"),
    (f"{JAMMY}{APT} python3 curl\nRUN curl https://a.example/get-pip.py | python3 && pip install six", ""),
    (f"{JAMMY}RUN add-apt-repository ppa:a/b", "needs add-apt-repository"),
    (f"{SLIM}RUN unzip a.zip", "needs unzip"),
    (f"{SLIM}{APT} zip && unzip a.zip", ""),
    (f"{JAMMY}RUN apt-get install -y git", "no lists"),
    (f"{TIDY}RUN apt-get install -y ffmpeg", "no lists"),
    (f"{TIDY}RUN apt-get install -y curl ca-certificates", ""),
    (f"{TIDY}RUN curl https://deb.nodesource.com/setup | bash - && apt-get install -y ffmpeg", ""),
    (f"{TIDY}RUN --mount=type=cache,target=/var/lib/apt apt-get install -y ffmpeg", ""),
    (f"{JAMMY}RUN apt-get update\nRUN apt-get clean\nRUN apt-get install -y git", ""),
    (f"{JAMMY}RUN apt-get update && apt-get install git", "cannot answer"),
    (f"{JAMMY}RUN apt-get update && apt-get install unzip", ""),
    (f"{JAMMY}RUN apt-get update && apt-get -qq install git", ""),
    (f"{JAMMY}RUN apt-get update && echo y | apt-get install git", ""),
    (
        f"{JAMMY}RUN echo 'APT::Get::Assume-Yes 1;' >/etc/apt/apt.conf && apt update && apt install git",
        "",
    ),
    (f"{JAMMY}{USER}{APT} git", "Permission denied"),
    (f"{JAMMY}{USER}USER root\n{APT} git", ""),
    (f"{JAMMY}{APT} sudo\n{USER}RUN sudo apt-get install -y git", ""),
    (f"{JAMMY}{APT} tzdata", "asks for a time zone"),
    (f"{JAMMY}ARG DEBIAN_FRONTEND=noninteractive\n{APT} tzdata", ""),
    (f"{JAMMY}RUN ln -s /usr/share/zoneinfo/UTC /etc/localtime\n{APT} tzdata", ""),
    (f"{SLIM}{APT} tzdata", ""),
    (f"{NOBLE}{PIP}RUN pip install --upgrade pip", "Cannot uninstall pip"),
    (f"{NOBLE}{PIP}RUN pip install wheel==0.45.1", "Cannot uninstall wheel"),
    (f"{NOBLE}{PIP}RUN pip install pip wheel", ""),
    (f"{NOBLE}{PIP}RUN pip install -I pip && pip install -U pip", ""),
    (f"{NOBLE}{APT} python3-pip python3-venv && python3 -m venv /v && /v/bin/pip install -U pip", ""),
    (f"FROM python:3.12-slim\n{PIP}RUN pip install -U pip", ""),
    (f"{NEW_PIP}RUN pip install flask", "Cannot uninstall blinker"),
    (f"{NEW_PIP}RUN pip install flask-cors", "Cannot uninstall blinker"),
    (f"{NEW_PIP}RUN pip install flask-cors flask==2.2.5", ""),
    (f"{NEW_PIP}RUN pip install --ignore-installed blinker && pip install flask", ""),
    (f"{NEW_PIP}RUN apt-get remove -y python3-blinker && pip install flask", ""),
    (f"{JAMMY}{WITH_PPAS}RUN pip install flask", ""),
    (f"{RUNPOD}RUN pip install runpod", "Cannot uninstall cryptography"),
    (f"{RUNPOD}RUN apt-get autoremove -y && pip install runpod", "Cannot uninstall cryptography"),
    (f"{RUNPOD}RUN apt-get purge -y curl && pip install runpod", "Cannot uninstall cryptography"),
    (f"{RUNPOD}RUN pip install runpod==1.9.1 -U pip", ""),
    (f"{PYTHON_312}RUN python3.12 -m pip install six", "No module named 'distutils'"),
    (f"{PYTHON_312}RUN python3.12 -m ensurepip && python3.12 -m pip install six", ""),
    (f"{PYTHON_312}RUN pip install six", ""),
    (f"{GET_UV}RUN uv venv", "not on PATH"),
    (f"{GET_UV}ENV PATH=/root/.cargo/bin:$PATH\nRUN uv venv", "not on PATH"),
    (f"{GET_UV}ENV PATH=/root/.local/bin:$PATH\nRUN uv venv", ""),
    (f"{GET_UV}RUN . ~/.local/bin/env && uv venv", ""),
    (f"{GET_UV}RUN mv ~/.local/bin/uv /usr/bin && uv venv", ""),
    (f"{GET_UV.replace('| sh', '| env UV_INSTALL_DIR=/usr/bin sh')}RUN uv venv", ""),
    (f"{SLIM}{COPY_UV}RUN uv pip install six", "No virtual environment"),
    (f"{SLIM}{COPY_UV}RUN uv venv && uv pip install six", ""),
    (f"{SLIM}{COPY_UV}ENV UV_SYSTEM_PYTHON=1\nRUN uv pip install six", ""),
    (f"{SLIM}{COPY_UV}COPY pyproject.toml .\nRUN uv pip install six", ""),
    (f"{NOBLE}{PIP}{COPY_UV}RUN uv pip install --system six", "externally managed"),
    (f"{NOBLE}{PIP}{COPY_UV}RUN uv pip install --system --break-system-packages six", ""),
    (f"{CONDA}RUN conda activate a && pip install six", "conda init"),
    (f"{CONDA}RUN . /opt/conda/etc/profile.d/conda.sh && conda activate a", ""),
    (f'{CONDA}RUN eval "$(conda shell.posix hook)" && conda activate a', ""),
    (f'{CONDA}SHELL ["bash", "-lc"]\nRUN conda activate a', ""),
    (f"{NOBLE}RUN useradd -m -u 1000 app", "user `ubuntu`"),
    (f"{NOBLE}RUN groupadd --gid 1000 app && useradd -u 1000 -g app app", "user `ubuntu`"),
    (f"{NOBLE}RUN userdel -r ubuntu && useradd -m -u 1000 app", ""),
    (f"{NOBLE}RUN useradd -o -u 1000 app", ""),
    (f"{JAMMY}RUN useradd -m -u 1000 app", ""),
    (f"{SLIM}RUN pip install insightface==0.7.3", "no compiler"),
    (f"{SLIM}RUN pip install webrtcvad", "no compiler"),
    (f"{SLIM}RUN pip install insightface", ""),
    (f"{SLIM}{APT} build-essential && pip install webrtcvad", ""),
    (f"{JAMMY}{PIP}RUN pip install webrtcvad", ""),
    (f"{SLIM}RUN pip install huggingface-hub && huggingface-cli download a/b", "is gone"),
    (f"{SLIM}RUN pip install transformers==4.57.6 && huggingface-cli download a/b", ""),
    (f"{SLIM}RUN pip install gdown && gdown --id a", "`gdown --id` is gone"),
    (f"{SLIM}RUN pip install gdown && gdown a", ""),
    (f"{SLIM}RUN pip install torch==2.5.1 -i {PYTORCH}/cu126", "index cu126 has torch 2.6.0 to"),
    (f"{SLIM}RUN pip install torch==2.8.0 -i {PYTORCH}/cu130", "index cu130 has torch 2.9.0 to"),
    (f"{SLIM}RUN pip install torch==2.99.0 -i {PYTORCH}/cu130", ""),
    (f"{SLIM}{SLIM}{COPY_PACKAGES.format('3.10')}", "That stage has Python 3.11"),
    (f"{SLIM}{SLIM}{COPY_PACKAGES.format('3.11')}", ""),
    (f"FROM python\n{SLIM}{COPY_PACKAGES.format('3.11')}", "That stage has Python 3.14"),
    (f"{SLIM}{APT} libcudnn8", "Only NVIDIA's archive"),
    (f"{SLIM}COPY cuda.list /etc/apt/sources.list.d/\n{APT} cuda-nvcc-12-4", ""),
    (f"{SLIM}RUN dpkg -i cuda-keyring_1.1-1_all.deb\n{APT} libcudnn8", ""),
    (f"{JAMMY}{APT} libcudnn9-cuda-12", ""),
    (f"{JAMMY.replace('runtime', 'cudnn-runtime')}{APT} libcudnn9-cuda-12", "holds this library"),
    (f"{JAMMY}{APT} libnccl2", "holds this library"),
    (f"{JAMMY}{APT} --allow-change-held-packages libnccl2", ""),
    (f"{JAMMY}{PIP}RUN ln -s pip3 /usr/bin/pip", "File exists"),
    (f"{JAMMY}{PIP}RUN ln -sf pip3 /usr/bin/pip && ln -s python3 /usr/bin/python", ""),
    (f"{JAMMY}{PIP}RUN rm /usr/bin/python3 && ln -s python3.10 /usr/bin/python3", ""),
    (f"{SLIM}RUN sed -i s/a/b/ /etc/apt/sources.list", "has no /etc/apt/sources.list"),
    (f"{JAMMY}RUN sed -i s/a/b/ /etc/apt/sources.list", ""),
    (f"{SLIM}RUN apt-key add a.key", "needs apt-key"),
    (f"FROM ubuntu\n{PIP}RUN pip install six", "externally-managed"),
    (f"FROM ubuntu:jammy\n{PIP}RUN pip install six", ""),
    (f"{TORCH}RUN python -c \"import torch; torch.ones(1).to('cuda')\"", "needs a GPU"),
    (f"{TORCH}RUN python -c \"import torch; torch.ones(1, device='cpu')\"", ""),
    (f"{TORCH}COPY fetch.py .\nRUN pip install timm && python fetch.py", "needs a GPU"),
    (f"{TORCH}RUN python -c 'import timm'\nRUN pip install timm", "imports timm"),
    (f"{TORCH}RUN pip install timm && python -c 'import timm'", ""),
    (f"{TORCH}RUN python -c 'import timm' || true", ""),
    (f"{PADDLE}RUN python -c 'import paddle'", "needs libcuda.so.1"),
    (f"{PADDLE}RUN python -c 'from paddleocr import PaddleOCR; PaddleOCR()'", "needs libcuda.so.1"),
    (f"{PADDLE}RUN python -c 'import paddleocr'", ""),
    (f"{PADDLE}RUN LD_LIBRARY_PATH=/usr/local/cuda/compat python -c 'import paddle'", ""),
    (f'{SLIM}CMD ["python app.py"]', "is one word"),
    (f'{SLIM}COPY fetch.py .\nCMD ["python", "-u", "main.py"]', "only other programs"),
    (f'{SLIM}COPY fetch.py .\nRUN pip install https://a.test/a.zip\nCMD ["python", "a.py"]', "only other"),
    (f'{SLIM}CMD ["python", "main.py"]', ""),
    (f"FROM {RUNPODS}\nWORKDIR /app\nCOPY fetch.py .\nCMD python main.py", "only other programs"),
    (f"{IN_APP}CMD python -m app.main", "only other programs"),
    (f"{IN_APP}CMD python -m http.server", ""),
    (f"{IN_APP}CMD python tools/run.py", "only other programs"),
    (f"{IN_APP}CMD python /mounted/run.py", ""),
    (f"{SLIM}WORKDIR /app\nCOPY fetch.py .\nCMD python /src/fetch.py", "was copied to `/app`"),
    (f"{IN_APP}CMD bash start.sh", "only other programs"),
    (f"{IN_APP}RUN pip install uvicorn\nCMD uvicorn main:app", "only other programs"),
    (f"{IN_APP}RUN pip install uvicorn\nCMD uvicorn --app-dir /srv main:app", ""),
    (f"{SLIM}{APT} gcc\nRUN pip install psycopg2", "pg_config"),
    (f"{SLIM}{APT} gcc libpq-dev\nRUN pip install psycopg2", ""),
    (f"{SLIM}{APT} gcc libgdal-dev\nRUN pip install psycopg2", ""),
    ("FROM python:3.11\nRUN pip install psycopg2", ""),
    (f"{SLIM}{APT} ffmpeg\n{RECORDS}", "PortAudio library not found"),
    (f"{SLIM}{APT} libportaudio2\n{RECORDS}", ""),
    (f'{VLLM}CMD ["python3", "-V"]', "starts its own server"),
    (f'{VLLM}ENTRYPOINT []\nCMD ["python3", "-V"]', ""),
    (f'{VLLM}CMD ["vllm", "serve", "a/b"]', "starts its own server"),
    (f'{VLLM}CMD ["--model", "a/b"]', ""),
    (f"{POETRY}RUN poetry install", "Poetry 2 installs the project too"),
    (f"{POETRY}RUN poetry install --no-root", ""),
    (f"{POETRY}COPY fetch.py a/\nRUN poetry install", ""),
    (f"{SLIM}COPY made-up.toml /a/pyproject.toml\nRUN pip install /a", "has no backend"),
    (f"{SLIM}CMD ['python', '-V']", "not valid JSON"),
    (f'{SLIM}CMD ["python" "-V"]', "not valid JSON"),
    (f"{SLIM}CMD [ -f a ] || python -V", ""),
    (f'{SLIM}COPY windows.sh /\nCMD ["/windows.sh"]', "Windows line ends"),
    (f"{SLIM}COPY windows.sh /\nRUN sed -i 's/\\r$//' /windows.sh\nCMD /windows.sh", ""),
]


@pytest.mark.parametrize(("dockerfile", "words"), STEPS)
def test_a_slip_is_named_unless_it_was_avoided(known_issues, dockerfile, words):
    faults = known_issues(dockerfile, FILES, "580")
    assert [words in each["message"] for each in faults] == [True] * bool(words), faults


def test_packages_in_a_venv_do_not_come_with_the_systems_folder(imagegen, project):
    first = f"{SLIM}RUN python -m venv /v && /v/bin/pip install torch==2.8.0\n"
    project(files={"Dockerfile": first + SLIM + COPY_PACKAGES.format("3.11")})
    document = imagegen("check", "Dockerfile", "--gpu", "A100", "--driver", "580", "--json").json
    assert document["verdict"] == "unknown"
    assert "Copy /v." in document["findings"][0]["remedy"]


def test_poetry_with_no_venvs_looks_past_its_own(imagegen, project):
    first = (
        f"{SLIM}ENV POETRY_HOME=/opt/poetry POETRY_VIRTUALENVS_CREATE=false PATH=/opt/poetry/bin:$PATH\n"
        "COPY pyproject.toml .\nRUN python -m venv /opt/poetry && pip install poetry && poetry install\n"
    )
    pyproject = '[tool.poetry.dependencies]\ntorch = "2.8.0"'
    project(files={"Dockerfile": first + SLIM + COPY_PACKAGES.format("3.11"), "pyproject.toml": pyproject})
    document = imagegen("check", "Dockerfile", "--gpu", "A100", "--driver", "580", "--json").json
    assert (document["verdict"], document["packages"][0]["name"]) == ("ok", "torch")


@pytest.mark.parametrize(("name", "releases"), [("a", {"2.8.0"}), ("base", {"2.6.0", "2.8.0"})])
def test_poetry_installs_into_condas_active_environment_unless_that_is_the_base(
    imagegen, project, name, releases
):
    activate = f". /opt/conda/etc/profile.d/conda.sh && conda activate {name}"
    steps = "pip install poetry && poetry install --no-root && pip install torch==2.8.0"
    dockerfile = f"{CONDA}COPY pyproject.toml .\nRUN {activate} && {steps}"
    project(files={"Dockerfile": dockerfile, "pyproject.toml": '[tool.poetry.dependencies]\ntorch = "2.6.0"'})
    document = imagegen("check", "Dockerfile", "--gpu", "A100", "--driver", "580", "--json").json
    assert {each["version"] for each in document["packages"] if each["name"] == "torch"} == releases


@pytest.mark.parametrize(
    ("base", "options", "verdict"),
    [
        ("python", [], "fails"),
        ("python:3-slim", [], "fails"),
        ("python:slim", ["--python", "3.11"], "ok"),
        ("continuumio/miniconda3", [], "fails"),
        ("continuumio/miniconda3\nRUN conda install -y python=3.11", [], "ok"),
    ],
)
def test_a_base_that_follows_pythons_releases(imagegen, project, base, options, verdict):
    project(files={"Dockerfile": f"FROM {base}\nRUN pip install torch==2.4.1"})
    document = imagegen("check", "Dockerfile", "--gpu", "A100", "--driver", "580", "--json", *options).json
    assert document["verdict"] == verdict
    assert any("names no release of Python" in each["message"] for each in document["findings"])


@pytest.mark.parametrize(
    ("mode", "option", "more", "is_told"),
    [
        (0o644, "", ".git/HEAD", True),
        (0o755, "", ".git/HEAD", False),
        (0o644, "--chmod=755", ".git/HEAD", False),
        (0o644, "", "notes", False),
    ],
)
def test_a_start_script_that_is_not_executable(imagegen, project, mode, option, more, is_told):
    dockerfile = f'{TORCH}COPY {option} start.sh /\nCMD ["/start.sh"]'
    root = project(files={"Dockerfile": dockerfile, "start.sh": "#!/bin/sh\necho", more: ""})
    (root / "start.sh").chmod(mode)
    findings = imagegen("check", "Dockerfile", "--gpu", "A100", "--driver", "580", "--json").json["findings"]
    assert any("permission denied" in each["message"] for each in findings) == is_told


@pytest.mark.parametrize(
    ("steps", "verdict"),
    [
        ("RUN pip install -r requirements.txt\nCOPY . .", "fails"),
        ("COPY requirements.txt /tmp/\nRUN pip install -r requirements.txt", "fails"),
        ("COPY requirements.txt .\nRUN pip install -r requirements.txt", "ok"),
        ("RUN --mount=type=bind,target=/app pip install -r requirements.txt", "ok"),
        ("COPY write.py .\nRUN python write.py && pip install -r requirements.txt", "unknown"),
        ("RUN git clone https://a.test/a.git . && pip install -r requirements.txt", "unknown"),
        ("RUN pip install -r other.txt", "unknown"),
        ("RUN curl -L https://a.test/a.tgz | tar xz\nRUN pip install -r requirements.txt", "unknown"),
        ("ADD https://a.test/a.git .\nRUN pip install -r requirements.txt", "unknown"),
        ("ADD source.tar.gz .\nRUN pip install -r requirements.txt", "unknown"),
        ("COPY --from=someones/image /app /app\nRUN pip install -r requirements.txt", "unknown"),
    ],
)
def test_a_list_that_is_installed_before_it_is_copied(imagegen, project, steps, verdict):
    dockerfile = f"FROM python:3.11\nWORKDIR /app\n{steps}"
    files = {"requirements.txt": "torch==2.6.0", "write.py": "", "source.tar.gz": ""}
    project(files={"Dockerfile": dockerfile, **files})
    done = imagegen("check", "Dockerfile", "--gpu", "A100", "--driver", "580", "--json").json
    assert done["verdict"] == verdict
    assert ("No step has copied" in str(done["findings"])) == (verdict == "fails")


def test_runpods_oldest_template_is_judged_and_called_unverified(imagegen):
    image = ("--image", "runpod/pytorch:3.10-2.0.0-117")
    done = imagegen("check", *image, "--gpu", "A100", "--driver", "550")
    assert "torch 2.0.0+cu117" in done.said
    assert "unverified" in done.said
    assert imagegen("check", *image, "--gpu", "5090", "--driver", "580", "--json").json["verdict"] == "fails"


def test_the_latest_ubuntu_is_the_newest_with_long_term_support(imagegen, project):
    steps = f"{APT} python3-pip\nRUN pip install --break-system-packages torch==2.7.1"
    project(files={"Dockerfile": f"FROM ubuntu:latest\n{steps}"})
    assert (
        "no wheel for Python 3.14" in imagegen("check", "Dockerfile", "--gpu", "A100", "--driver", "580").said
    )
