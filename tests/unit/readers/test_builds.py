"""What a Dockerfile installs, by the rules of Docker, the shell and each installer."""

import subprocess

import pytest

from imagegen.catalog.catalog import load_catalog
from imagegen.model.errors import BadInput
from imagegen.model.host import Host
from imagegen.model.targets import spell
from imagegen.rules.assess import assess
from imagegen.solve.recommendation import recommendation
from imagegen.solve.remedies import working_alternative
from tests.unit.readers.samples import INDEX, LOCKS, WHEEL

OLD, PLAIN, NEW = "2.6.0+cu124", "2.7.1+cu126", "2.7.1+cu128"
GET_OLD, GET_NEW = "pip install torch==2.6.0", f"pip install torch==2.7.1 -i {INDEX}"
DEVEL = "nvidia/cuda:12.8.1-devel-ubuntu24.04"
PINS_IN_AN_EXTRA = """[project]
name = "app"
dependencies = ["torch<2.8"]
optional-dependencies = {gpu = ["torch==2.6.0"]}
"""
TORCH_BASE = "pytorch/pytorch:2.7.1-cuda12.8-cudnn9-runtime"


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        (f"{GET_OLD} || {GET_NEW}", OLD),
        (f"false && {GET_OLD} || {GET_NEW}", NEW),
        (f"which python && {GET_OLD}", OLD),
        (f"apt-get install git `# for pip` curl && {GET_OLD} `# pinned`", OLD),
        (f'if [ "$(uname -m)" = x86_64 ]; then {GET_NEW}; else {GET_OLD}; fi', NEW),
        (f'if [ "$A" = 1 -a -z "$B" ]; then {GET_NEW}; elif [[ a12 == a1* ]]; then {GET_OLD}; fi', OLD),
        (f"if nvidia-smi; then {GET_NEW}; else {GET_OLD}; fi", "gap"),
        (f"if ./probe; then {GET_NEW}; else echo no; exit 1; fi", NEW),
        (f"if grep -q x /etc/x; then pip install rich; fi; {GET_OLD}", OLD),
        (f"{GET_OLD}; python -c 'import torch' || pip install torch", OLD),
        (f"if ! python -c 'import torch' 2>/dev/null; then {GET_NEW}; fi", NEW),
        (f"pip install mystery; if ! python -c 'import torch'; then {GET_NEW}; fi", "gap"),
        ("if id app; then V=2.6.0; else V=2.7.1; fi; pip install torch==$V", "gap"),
        (f"case cu128 in cpu) {GET_OLD} ;; cu12*|x) {GET_NEW} ;; esac", NEW),
        (f"for try in 1 2 3; do {GET_OLD} && break; sleep 5; done", OLD),
        (f"until {GET_OLD}; do sleep 1; done", OLD),
        (f"(export PIP_INDEX_URL={INDEX}); pip install torch==2.7.1", PLAIN),
        (f"PIP_INDEX_URL={INDEX}; pip install torch==2.7.1", PLAIN),
        (f"PIP_INDEX_URL={INDEX} pip install torch==2.7.1", NEW),
        (f"sudo -u app env PIP_INDEX_URL={INDEX} timeout 60 pip install torch==2.7.1", NEW),
        (f"bash -euo pipefail -c 'a=(-i {INDEX}); pip install \"${{a[@]}}\" torch==2.7.1'", NEW),
        (f"echo '{GET_NEW}' > notes; {GET_OLD} 2>&1 | tee log", OLD),
        ("printf 'rich\\ntorch==2.6.0\\n' > r.txt && pip install -r r.txt", OLD),
        ("echo torch==2.6.0 | xargs -n 1 pip install", OLD),
        ("echo torch==2.6.0 | pip install -r /dev/stdin", OLD),
        ("pip install -r <(echo torch==2.6.0)", OLD),
        (f"{GET_NEW} && pip uninstall -y torch", None),
        (f"{GET_OLD} && pip install torch -i {INDEX}", OLD),
        (f"pip install torch==2.7.1 && {GET_NEW}", PLAIN),
        (f"pip install torch==2.7.1 && {GET_NEW} --force-reinstall", NEW),
        (f"pip config set global.index-url {INDEX} && pip install torch==2.7.1", NEW),
        (f"wget {WHEEL} -O /tmp/t.whl && pip install /tmp/t.whl", NEW),
        ("UV_TORCH_BACKEND=cu128 uv pip install --system torch==2.7.1", NEW),
        ("uv pip install --system --torch-backend auto torch==2.7.1", "2.7.1+cpu"),
        ("conda install -y pytorch=2.4.1 pytorch-cuda=12.1 -c pytorch -c nvidia", "2.4.1+cu121"),
        ("conda install -y pytorch pytorch-cuda=12.4 -c pytorch -c nvidia", "2.5.1+cu124"),
        ("mamba install -c conda-forge pytorch=2.7.1", "2.7.1+cpu"),
        ("mamba install -c conda-forge 'pytorch=2.7.1=cuda126*'", PLAIN),
        (
            "apt-get install -y git && pip install requests && curl -L https://astral.sh/uv/install.sh | sh",
            None,
        ),
        ("curl -fsSL https://example.com/go.sh | bash", "gap"),
        ("pip install git+https://example.com/a/b.git", "gap"),
        (f"{GET_OLD} && pip install git+https://example.com/a/b.git", OLD),
        (f"{GET_OLD} && pip install git+https://example.com/pytorch/pytorch.git", "gap"),
        ("pip install torch -i https://download.pytorch.org/whl/$UNSET", "gap"),
        ("pip install rich==$(cat /version)", None),
        ("pip install $(cat /list)", "gap"),
        ("pip install torch==2.7.1 --index-url $UNSET", "gap"),
        ("uv run --with torch==2.6.0 python a.py", OLD),
        ("pdm install --prod", "gap"),
        ("pip install 'torch", "gap"),
    ],
)
def test_a_shell_step(built, script, expected):
    assert built(f"RUN {script}") == expected


@pytest.mark.parametrize(
    "word",
    [
        *("${V%.*}", "${V%%.*}", "${V#*.}", "${V##*.}", "${V//./-}", "${V/./}", "${V:0:4}", "${#V}"),
        *("${E:-a}", "${E-a}", "${U-a}", "${V:+b}", "${U:+b}x", '"${U:-"c"}"', "'$V'", "\\$V"),
        *("$(echo $V | cut -d. -f1,2 | tr -d .)", "`echo $V | sed 's/\\.//g'`"),
        "$(echo $V | awk -F. '{print $1 $2}')",
    ],
)
def test_a_word_expands_as_in_bash(read, word):
    script = f"V=12.8.1; E=; apt-get install x{word}"
    in_bash = subprocess.run(["bash", "-c", script.replace("apt-get install", "echo")], capture_output=True)
    stack = read({"Dockerfile": f"FROM ubuntu:24.04\nRUN {script}"})
    assert [each.name for each in stack.system_packages] == in_bash.stdout.decode().split()


@pytest.mark.parametrize(
    ("steps", "files", "expected"),
    [
        ("COPY deps/gpu.txt /r.txt\nRUN pip install -r /r.txt", {"deps/gpu.txt": "torch==2.6.0"}, OLD),
        ("COPY . .\nRUN pip install -r a/r.txt", {"a/r.txt": "-r s.txt", "a/s.txt": "torch==2.6.0"}, OLD),
        ("COPY . .\nRUN pip install -r r.txt", {"r.txt": "torch==2.6.0", ".dockerignore": "*.txt"}, "gap"),
        ("COPY . .\nRUN pip install -r r.txt", {"r.txt": "torch==2.6.0", ".dockerignore": "*\n!r.*"}, OLD),
        ("RUN pip install -r r.txt", {"r.txt": "torch==2.6.0"}, "gap"),
        (f"RUN {GET_OLD}\nCOPY go.sh .\nRUN sh go.sh", {}, "gap"),
        ("RUN pip install -r - <<END\ntorch==2.6.0\nEND", {}, OLD),
        (
            "COPY . .\nCMD uv run a.py",
            {"a.py": '# /// script\n# dependencies = ["torch==2.6.0"]\n# ///'},
            OLD,
        ),
        ("RUN --mount=source=r.txt,target=/r pip install -r /r", {"r.txt": "torch==2.6.0"}, OLD),
        ("RUN --mount=source=r.txt,target=/r true\nRUN pip install -r /r", {"r.txt": ""}, "gap"),
        ("COPY r.txt .\nRUN sed -i '/^torch/d' r.txt && pip install -r r.txt", {"r.txt": "torch"}, None),
        (f"COPY . /a\nRUN if [ -f /a/old ]; then {GET_OLD}; else {GET_NEW}; fi", {}, NEW),
        (f'RUN echo "<<END"\nRUN {GET_OLD}', {}, OLD),
        (f"RUN bash <<'END'\nset -e\n{GET_OLD}\nEND", {}, OLD),
        ("RUN cat <<END > /r && pip install -r /r\ntorch==2.6.0\nEND", {}, OLD),
        ("ENV V 2.6.0\nENV V=2.7.1 W=$V\nRUN pip install torch==$W", {}, OLD),
        (
            "COPY . /s\nRUN sh /s/bin/get.sh 2.6.0",
            {
                "bin/get.sh": '. "$(dirname "$0")/lib.sh"\nget "$1"',
                "bin/lib.sh": "get() { pip install torch==$1; }",
            },
            OLD,
        ),
        ("COPY . .\nRUN make deps", {"Makefile": "V = 2.6.0\ndeps:\n\t@pip install torch==$(V)"}, OLD),
        ('COPY go.sh /\nENTRYPOINT ["/go.sh"]', {"go.sh": f'{GET_OLD}\nexec "$@"'}, OLD),
        (
            "COPY . .\nRUN pip install .[gpu]",
            {"setup.py": "setup(extras_require={'gpu': ['torch==2.6.0']})"},
            OLD,
        ),
        (
            "COPY . .\nRUN pip install -e .",
            {"setup.py": "setup(install_requires=open('reqs.txt').readlines())", "reqs.txt": "torch==2.6.0"},
            OLD,
        ),
        *(
            (
                "COPY . .\nRUN pip install .",
                {
                    "setup.py": f"setup(install_requires=read({path}))",
                    "requirements/core.txt": "torch==2.6.0",
                    "requirements.txt": "torch==2.1.0",
                },
                OLD,
            )
            for path in (
                'here / "requirements" / "core.txt"',
                'os.path.join(here, "requirements", "core.txt")',
            )
        ),
        ("COPY . .\nRUN pip install .", {"pyproject.toml": LOCKS["pyproject.toml"]}, PLAIN),
        ("COPY . .\nRUN uv pip install --system .", {"pyproject.toml": LOCKS["pyproject.toml"]}, NEW),
        ("COPY . .\nRUN uv pip install -r pyproject.toml", {"pyproject.toml": LOCKS["pyproject.toml"]}, NEW),
        ("COPY . .\nRUN uv sync", {"pyproject.toml": PINS_IN_AN_EXTRA}, OLD),
        ("COPY . .\nRUN pip install .", {"pyproject.toml": PINS_IN_AN_EXTRA}, PLAIN),
        ("COPY . .\nRUN uv sync", {"pyproject.toml": f"{PINS_IN_AN_EXTRA}[tool.uv]\nconflicts = []"}, PLAIN),
        ("COPY . .\nRUN uv sync --frozen", {"pyproject.toml": LOCKS["pyproject.toml"]}, "gap"),
        ("COPY . .\nRUN uv export -o r.txt && pip install -r r.txt", {"uv.lock": LOCKS["uv.lock"]}, NEW),
        ("COPY . .\nRUN poetry install --only main", {"poetry.lock": LOCKS["poetry.lock"]}, NEW),
        ("COPY . .\nRUN pixi install --locked", {"pixi.lock": LOCKS["pixi.lock"]}, NEW),
    ],
)
def test_the_files_that_a_step_sees(built, steps, files, expected):
    assert built(steps, files) == expected


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (f"{GET_OLD} --user", "COPY --from=0 /root/.local /root/.local", OLD),
        (f"{GET_OLD} --prefix=/install", "COPY --from=0 /install /usr/local", OLD),
        (GET_OLD, "COPY --from=0 /usr/local/lib/python3.12/site-packages/ /deps/", OLD),
        (GET_OLD, "COPY --from=0 /usr/local/bin/tool /usr/local/bin/", None),
        (f"pip wheel -w /w torch==2.7.1 -i {INDEX}", "COPY --from=0 /w /w\nRUN pip install /w/*", NEW),
        (
            f"pip wheel -w /w torch==2.7.1 -i {INDEX}",
            "RUN --mount=from=0,source=/w,target=/w pip install --no-index -f /w torch",
            NEW,
        ),
        (f"python -m venv /v && . /v/bin/activate && {GET_OLD}", "COPY --from=0 /v /elsewhere", OLD),
        ("python -m venv /v && /v/bin/pip install -r absent.txt", "COPY --from=0 /v /v", "gap"),
    ],
)
def test_packages_that_come_from_another_stage(built, first, second, expected):
    assert built(f"RUN {first}\nFROM python:3.12-slim\n{second}") == expected


def test_a_new_environment_supersedes_the_bases_torch(built):
    steps = f'RUN conda create -n a python=3.11\nSHELL ["conda", "run", "-n", "a", "sh", "-c"]\nRUN {GET_OLD}'
    assert built(steps, base=TORCH_BASE) == OLD


def test_an_unpinned_package_is_not_guessed_after_a_gap(read):
    stack = read({"Dockerfile": "FROM python:3.12\nRUN pip install -r absent.txt\nRUN pip install timm"})
    assert not stack.package("torch")


def test_a_target_and_a_context_can_be_named(read, project):
    root = project(files={"app/r.txt": "torch==2.6.0"})
    text = "FROM python:3.12 AS a\nCOPY r.txt .\nRUN pip install -r r.txt\nFROM scratch"
    assert read({"Dockerfile": text}, target="a", context=root / "app").package("torch").version == "2.6.0"


def test_the_context_is_looked_for_above_the_dockerfile(read):
    stack = read(
        {"docker/Dockerfile": "FROM python:3.12\nCOPY . .\nRUN pip install -r requirements.txt"}
        | {"requirements.txt": "rich\ntorch==2.6.0"}
    )
    assert str(stack.package("torch").origin) == "requirements.txt:2"


def test_a_clone_of_this_repository_is_read_from_the_checkout(built):
    files = {".git/config": "url = git@example.com:me/app.git", "r.txt": "torch==2.6.0"}
    steps = "RUN git clone https://example.com/{}/app && pip install -r app/r.txt"
    assert built(steps.format("me"), files) == OLD
    assert built(steps.format("you"), files) == "gap"


@pytest.mark.parametrize(
    ("clone", "head", "is_read"),
    [
        ("git clone -b v1.0 {url}", "ref: refs/heads/main", False),
        ("git clone {url} && git -C app checkout 0f6e2c1", "ref: refs/heads/main", False),
        ("git clone -b v1.0 {url}", "0f6e2c1" * 5, True),
        ("git clone -b cuda/12 {url}", "ref: refs/heads/cuda/12", True),
        ("git clone {url} && git -C app checkout origin/main", "ref: refs/heads/work", True),
    ],
)
def test_a_branch_does_not_stand_in_for_another_revision(built, clone, head, is_read):
    url = "https://example.com/me/app"
    files = {".git/config": f"url = {url}", ".git/HEAD": f"{head}\n", "r.txt": "torch==2.6.0"}
    found = built(f"RUN {clone.format(url=url)} && pip install -r app/r.txt", files)
    assert (found == OLD) == is_read


def test_a_package_has_the_line_that_names_it(read):
    text = "FROM python:3.12\nRUN true && \\\n # é\n\n pip install \\\n  rich \\\n  torch==2.6.0\n"
    assert read({"Dockerfile": text}).package("torch").origin.line == 7


@pytest.mark.parametrize(
    ("steps", "files", "targets"),
    [
        (f"ENV TORCH_CUDA_ARCH_LIST=8.0\nRUN {GET_NEW}", {}, ""),
        (f"ENV TORCH_CUDA_ARCH_LIST=8.0\nCOPY . .\nRUN {GET_NEW} .", {"setup.py": "CUDAExtension()"}, "80"),
        ("ENV CUDAARCHS=70\nRUN cmake -DCMAKE_CUDA_ARCHITECTURES=80-real . && make", {}, "80"),
        ("COPY . .\nRUN make CC=86", {"Makefile": "CC ?= 70\na:\n\tnvcc -arch=sm_$(CC) a.cu"}, "86+PTX"),
        ('RUN CMAKE_ARGS="-DCMAKE_CUDA_ARCHITECTURES=89-real" pip install llama-cpp-python', {}, "89"),
    ],
)
def test_targets_count_where_something_compiles(read, steps, files, targets):
    assert spell(read({"Dockerfile": f"FROM {DEVEL}\n{steps}"} | files).targets) == targets


def test_system_packages_and_variables_are_listed(read):
    text = "FROM ubuntu:22.04\nRUN apt install -y libcudnn8=8.9.7 python3-pip\n"
    text += "ENV LD_LIBRARY_PATH=/a:$LD_LIBRARY_PATH"
    stack = read({"Dockerfile": text})
    assert [each[:2] for each in stack.system_packages][:2] == [("libcudnn8", "8.9.7"), ("python3-pip", None)]
    assert (stack.python, stack.variables) == ((3, 10), (("LD_LIBRARY_PATH", "/a:$LD_LIBRARY_PATH"),))


def test_a_login_in_a_url_stays_out_of_messages(read):
    stack = read({"Dockerfile": "FROM python:3.12\nRUN pip install git+https://me:secret@example.com/a/b"})
    assert "example.com/a/b" in stack.gaps[0].what
    assert "secret" not in stack.gaps[0].what


def test_a_blank_requirement_is_no_requirement(read):
    stack = read({"Dockerfile": f'FROM {DEVEL}\nENV NVIDIA_REQUIRE_CUDA=" "'})
    assert stack.image.requirements == ()


@pytest.mark.parametrize(
    ("steps", "said"),
    [
        ("ENV A=x\n" + "ENV A=$A$A\n" * 40, "Dockerfile:20: a value grows past the limit of 128 KB"),
        ("RUN f() { f; f; f; }; f", "the limit of 100,000 steps"),
        ("RUN " + "( " * 2000 + "a" + " )" * 2000, "nested too deeply"),
        ("RUN pip install a\n  b", "Dockerfile:3: 'B' is not a Dockerfile instruction"),
        ("COPY --from=0 /a /a", "depends on itself"),
    ],
    ids=["doubling", "recursion", "nesting", "lost backslash", "cycle"],
)
def test_what_cannot_be_followed_is_refused(built, steps, said):
    with pytest.raises(BadInput, match=said):
        built(steps)


def test_a_file_can_be_copied_into_a_clone(built):
    steps = "RUN git clone https://example.com/a/b.git\nCOPY get.sh /b\nRUN cd /b && ./get.sh"
    assert built(steps, {"get.sh": GET_OLD}) == OLD


def test_a_framework_is_not_guessed_on_a_base_that_may_hold_one(read):
    stack = read({"Dockerfile": "FROM example.com/ours/jax:1\nRUN pip install optax==0.2.4"})
    assert [package.name for package in stack.packages if "jax" in package.name] == []


@pytest.mark.parametrize(
    ("packages", "expected"),
    [
        ("flask uvicorn", None),
        ("flask our-speech-model", "gap"),
        ("our-speech-model --no-deps", None),
        ("our-speech-model torch==2.6.0", OLD),
    ],
)
def test_a_strange_package_may_bring_the_framework(built, packages, expected):
    assert built(f"RUN pip install {packages}") == expected


def test_a_cuda_stage_that_is_not_built_is_not_passed_over(built):
    steps = f"RUN {GET_OLD}\nFROM python:3.12-slim AS plain"
    assert built(steps, base=f"{DEVEL} AS gpu") == "gap"
    assert built(steps, base=f"{DEVEL} AS gpu", target="gpu") == OLD
    assert built(steps, base=f"{DEVEL} AS gpu", target="plain") is None


def test_a_step_that_replaces_the_framework_is_pointed_out(read):
    steps = f"FROM python:3.12-slim\nRUN {GET_OLD}\nRUN pip install xformers==0.0.31"
    (note,) = read({"Dockerfile": steps}).gaps
    assert (note.matters, note.origin.line) == (False, 3)
    assert f"replaces torch {OLD} with torch {PLAIN}" in note.what


def test_a_strange_package_may_hold_an_unpinned_framework_back(read):
    (note,) = read({"requirements.txt": "torch\nflask\nour-speech-model"}).gaps
    assert (note.matters, note.origin.line) == (False, 3)
    assert not read({"requirements.txt": "torch==2.6.0\nour-speech-model"}).gaps


def test_torch_that_is_named_beside_torchvision_is_the_users_own(read):
    torch = read({"requirements.txt": f"-i {INDEX}\ntorchvision\ntorch"}).package("torch")
    assert (torch.brought_by, torch.origin.line) == (None, 3)


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        ("grep -vw torch all.txt > r.txt", None),
        ("grep -vw tor all.txt > r.txt", OLD),
        ("grep -vx torch all.txt > r.txt", OLD),
        ("grep -vE '^ *(torch|jax)(==.*)?(#.*)?$' all.txt > r.txt", None),
        ("grep -vE '^torch[=<>]|^--extra-index-url' all.txt > r.txt", None),
        ("sed '/^TORCH/Id' all.txt > r.txt", None),
    ],
)
def test_a_requirements_file_can_be_filtered(built, edit, expected):
    steps = f"COPY . .\nRUN {edit} && pip install -r r.txt"
    assert built(steps, {"all.txt": "torch==2.6.0\nrich\n"}) == expected


@pytest.mark.parametrize(("torch", "expected"), [("2.2.0", "gap"), ("2.2.0+cu118", "2.2.0+cu118")])
def test_the_page_of_all_builds_needs_the_build_named(built, torch, expected):
    page = "https://download.pytorch.org/whl/torch_stable.html"
    assert built(f"RUN pip install torch=={torch} -f {page}") == expected


def test_pytorchs_image_holds_the_torchaudio_of_its_own_day(read):
    assert read({"Dockerfile": f"FROM {TORCH_BASE}"}).package("torchaudio").version == "2.7.1"


LLAMA = "pip install llama-cpp-python"
FOR_SM_86 = 'CMAKE_ARGS="-DGGML_CUDA=on -DCMAKE_CUDA_ARCHITECTURES=86"'


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        (LLAMA, "cpu"),
        (f"CMAKE_ARGS=-DGGML_CUDA=off {LLAMA}", "cpu"),
        (f"{FOR_SM_86} {LLAMA}", "86"),
        (f"{LLAMA} && {FOR_SM_86} {LLAMA}", "cpu"),
        (f"{LLAMA} && {FOR_SM_86} {LLAMA} --force-reinstall", "86"),
        (f"CMAKE_ARGS=-DGGML_CUDA=on {LLAMA}", "52"),
        (f"CMAKE_ARGS=-DLLAMA_CUBLAS=on {LLAMA}==0.2.79", "52 61 70"),
        (f"CMAKE_ARGS=-DGGML_CUDA=on {LLAMA}==0.3.2", "52 61 70 75"),
        (f"CMAKE_ARGS=-DGGML_CUDA=on {LLAMA}==0.3.3", "52"),
        (f"CMAKE_ARGS='-DGGML_CUDA=on -DGGML_CUDA_F16=on' {LLAMA}==0.3.2", "gap"),
        (f"CMAKE_ARGS='-DGGML_CUDA=on -DCMAKE_CUDA_ARCHITECTURES=native' {LLAMA}==0.3.2", "52"),
        (f"{FOR_SM_86} {LLAMA}==0.3.2", "86"),
        (f"{LLAMA} -i https://example.com/llama && pip install 'llama-cpp-python>=0.3'", "unknown"),
        (f"{LLAMA} --extra-index-url https://example.com/whl/llama/cu124", "unknown"),
        ("pip install https://example.com/llama_cpp_python-0.3.4-cp312-cp312-linux_x86_64.whl", "unknown"),
        ("echo llama-cpp-python -C cmake.args=-DGGML_CUDA=on | pip install -r -", "52"),
    ],
)
def test_the_step_that_compiles_llama_cpp_decides_its_gpu_code(read, step, expected):
    stack = read({"Dockerfile": f"FROM {DEVEL}\nRUN {step}"})
    package = stack.package("llama-cpp-python")
    if expected == "gap":
        assert ["which GPUs" in gap.what for gap in stack.gaps if gap.matters] == [True]
    elif not package:
        assert {str(target.sm) for target in stack.targets} == set(expected.split())
    elif package.build and package.build.targets:
        assert {str(target.sm) for target in package.build.targets} == set(expected.split())
    else:
        assert ("cpu" if package.build and package.build.cpu_only else "unknown") == expected


@pytest.mark.parametrize(
    ("asked", "is_unknown"),
    [
        ("acme[cuda12x]", True),
        ("acme[docs,GPU]==1.0", True),
        ("acme[cu118]", True),
        ("acme[documents]", False),
        ("acme[gpu] --no-deps", False),
    ],
)
def test_a_gpu_extra_of_a_package_outside_the_catalog_is_not_called_fine(read, asked, is_unknown):
    stack = read({"Dockerfile": f"FROM {DEVEL}\nRUN {GET_NEW} && pip install {asked}"})
    findings = assess(stack, Host(), load_catalog()).findings
    unknown = [each for each in findings if each.severity == "unknown"]
    assert [each.package for each in unknown] == ["acme"] * is_unknown
    assert all("] brings was not read" in each.message for each in unknown)


@pytest.mark.parametrize(("month", "python"), [("23.04", (3, 8)), ("23.05", (3, 10)), ("24.12", (3, 12))])
def test_an_ngc_image_installs_for_its_own_python(read, month, python):
    stack = read({"Dockerfile": f"FROM nvcr.io/nvidia/pytorch:{month}-py3\nRUN pip install transformers"})
    assert stack.python == python
    assert stack.package("transformers").build.installs_on(python)


def locked_without_nvidias_wheels(read, *pins):
    """As Poetry locks a torch from PyTorch's index, which holds its libraries itself."""
    lock = '[metadata]\nlock-version = "2.0"\n'
    for name, version in (("torch", "2.1.0+cu121"), ("triton", "2.1.0"), *pins):
        lock += f'[[package]]\nname = "{name}"\nversion = "{version}"\noptional = false\n'
    wanted = "".join(f'{name} = "*"\n' for name in ("torch", "triton", *dict(pins)))
    files = {"poetry.lock": lock, "pyproject.toml": f"[tool.poetry.dependencies]\n{wanted}"}
    return read({"Dockerfile": "FROM python:3.10-slim\nCOPY . .\nRUN poetry install --no-root"} | files)


def test_a_library_that_torch_loads_serves_its_companions_alone(read):
    stack = locked_without_nvidias_wheels(read, ("torchaudio", "2.1.0+cu121"), ("cupy-cuda12x", "12.2.0"))
    findings = assess(stack, Host(), load_catalog()).findings
    assert [each.package for each in findings if each.code == "missing-library"] == ["cupy-cuda12x"]


def test_a_recommendation_is_not_the_failed_stack_with_more_dependencies(read):
    stack = locked_without_nvidias_wheels(read, ("cupy-cuda12x", "12.2.0"))
    better = working_alternative(stack, [], load_catalog())
    assert better.stack.image.ref != stack.image.ref
    assert "(write out each folder" in recommendation(better, [], load_catalog(), stack)


def test_an_extension_with_no_targets_is_pointed_out(read):
    venv = "RUN apt update && apt install -y python3-venv && python3 -m venv /v\nENV PATH=/v/bin:$PATH"
    steps = f"FROM {DEVEL}\n{venv}\nCOPY . .\nRUN {GET_NEW} && pip install ."
    (note,) = read({"Dockerfile": steps, "setup.py": "setup(ext_modules=[CUDAExtension()])"}).gaps
    assert "may compile CUDA code" in note.what


def test_an_empty_project_folder_is_taken_for_a_submodule(read, project):
    (project(files={}) / "part").mkdir()
    (gap,) = read({"Dockerfile": "FROM python:3.12\nCOPY . .\nRUN pip install ./part"}).gaps
    assert gap.matters
    assert "git submodule" in gap.remedy


@pytest.mark.parametrize(("beside", "severity"), [("rich", "error"), ("torch==2.6.0", "warning")])
def test_llama_cpp_for_the_cpu_is_not_called_fine(read, beside, severity):
    stack = read({"Dockerfile": f"FROM {DEVEL}\nRUN {LLAMA} {beside}"})
    findings = assess(stack, Host(), load_catalog()).findings
    assert [each.severity for each in findings if each.code == "cpu-only-build"] == [severity]


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        ("poetry bundle venv --only=main /venv", NEW),
        ("poetry our-plugin /venv", "gap"),
        ("./unheard-of-tool /venv", "gap"),
        ("python -m venv /venv && poetry check", None),
    ],
)
def test_an_environment_that_no_known_step_made_is_a_gap(built, step, expected):
    steps = f"COPY . .\nRUN {step}\nFROM python:3.12-slim\nCOPY --from=0 /venv /venv"
    assert built(steps, {"poetry.lock": LOCKS["poetry.lock"]}) == expected


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        ("just install", "gap"),
        ("just lint", None),
        ("flit install", "gap"),
        ("uvx our-server", "gap"),
        ("pipx inject rich torch==2.6.0", OLD),
        ("pixi global install pytorch-gpu=2.6.0 cuda-version=12.4", OLD),
    ],
)
def test_rarer_installers_are_not_passed_over(built, step, expected):
    assert built(f"RUN {step}") == expected


@pytest.mark.parametrize(("asked", "expected"), [("our-model[gpu]", OLD), ("our-model[gpu]==1.0", "gap")])
def test_the_projects_own_release_is_read_from_its_pyproject(built, asked, expected):
    pyproject = '[project]\nname = "our_model"\noptional-dependencies.gpu = ["torch==2.6.0"]'
    assert built(f"RUN pip install '{asked}'", {"pyproject.toml": pyproject}) == expected


def test_the_wheels_that_stood_in_for_conda_go_with_its_torch(read):
    steps = "RUN conda install pytorch=2.2.2 pytorch-cuda=11.8 -c pytorch && pip install torch==2.7.1"
    stack = read({"Dockerfile": f"FROM continuumio/miniconda3\n{steps}"})
    assert stack.package("nvidia-nccl-cu12")
    assert not stack.package("nvidia-nccl-cu11")


@pytest.mark.parametrize(
    ("step", "expected"),
    [("pip install -U .", OLD), ("pip install -U . torch", PLAIN), ("uv pip install --system -U .", PLAIN)],
)
def test_pip_upgrades_a_project_but_not_what_it_depends_on(built, step, expected):
    pyproject = '[project]\nname = "a"\ndependencies = ["torch<2.8"]'
    assert built(f"COPY . .\nRUN {GET_OLD} && {step}", {"pyproject.toml": pyproject}) == expected


@pytest.mark.parametrize(
    ("base", "expected"), [(DEVEL, NEW), ("python:3.12", OLD), ("example.com/ours:1", "gap")]
)
@pytest.mark.parametrize("test", ["command -v nvcc >/dev/null", "which nvcc"])
def test_whether_there_is_an_nvcc_is_known_from_the_base(built, base, expected, test):
    assert built(f"RUN if {test}; then {GET_NEW}; else {GET_OLD}; fi", base=base) == expected


def test_a_wrapper_from_source_hides_its_engine(built):
    assert built(f"RUN {GET_OLD} git+https://example.com/a/faster-whisper") == "gap"


def test_a_folder_is_renamed_despite_its_slash(built):
    steps = "COPY a /a\nRUN mv a/ b/ && cd b && mv * .. && pip install -r /r.txt"
    assert built(steps, {"a/r.txt": "torch==2.6.0"}) == OLD


def test_a_link_into_itself_is_not_followed_for_ever(built):
    assert built("RUN ln -s a/b /a && pip install -r /a/r.txt") == "gap"
