"""However a step spells an install, it is followed or reported. It is never passed over."""

import pytest

LIST = "install -r requirements.txt"


@pytest.fixture
def outcome(imagegen, project):
    def check(steps):
        files = {
            "requirements.txt": "torch==2.5.1\n",
            "install.sh": f"pip {LIST}\n",
            "more/a.txt": "torch==2.5.1",
        }
        project(
            files={"Dockerfile": f"FROM python:3.11 AS first\nWORKDIR /a\nCOPY . .\nRUN {steps}", **files}
        )
        document = imagegen("check", "Dockerfile", "--gpu", "A100", "--driver", "580", "--json").json
        return document["verdict"], any(each["name"] == "torch" for each in document["packages"])

    return check


@pytest.mark.parametrize(
    "steps",
    [
        f"taskset --cpu-list 0-3 pip {LIST}",
        f"proxychains4 -q stdbuf -o L pip {LIST}",
        f"runuser -u me pip {LIST}",
        "su me install.sh",
        "busybox sh install.sh",
        "echo 'name=torch==2.5.1' > /etc/profile.d/a.sh && bash -lc 'pip install flask $name'",
        "echo 'name=torch==2.5.1' > ~/.bash_profile && bash -lc 'pip install flask $name'",
        "echo 'name=torch==2.5.1' > e; set -a; . ./e; set +a; sh -c 'pip install flask $name'",
        "true\nONBUILD RUN pip install torch==2.5.1\nFROM first",
        f"bash -c 'if [[ $OSTYPE == linux* && $HOSTTYPE = x86_64 ]]; then pip {LIST}; fi'",
        "f() { local name=flask; }; name=torch==2.5.1; f; pip install $name",
        "f() { local name=flask; }; f; pip install ${name:-torch==2.5.1}",
        'set torch==2.5.1; pip install flask "$@"',
        f"pyenv exec pip {LIST}",
        f"python -W ignore -X utf8 -m pip {LIST}",
        f"python -Im pip {LIST}",
        f"$(which python3) -m pip {LIST}",
        f'eval "$(pyenv init -) && pip {LIST}"',
        "tr -d '\\r' < requirements.txt > r.txt && pip install -r r.txt",
        "sort -u requirements.txt requirements.txt > r.txt && pip install -r r.txt",
        f"install -d /b && cp -t /b requirements.txt && cd /b && pip {LIST}",
        "mkdir /b && cp -rT more /b && pip install -r /b/a.txt",
        f"useradd -m -d /b me\nCOPY requirements.txt /b\nRUN cd /b && pip {LIST}",
    ],
)
def test_it_is_followed(outcome, steps):
    assert outcome(steps) == ("ok", True)


@pytest.mark.parametrize(
    "steps",
    [
        f"scl enable tools -- pip {LIST}",
        f"flock /l -c 'pip {LIST}'",
        f"alias p=pip; p {LIST}",
        f"python /usr/bin/pip {LIST}",
        "python -m light_the_torch install torch",
        """python -c "import pip; pip.main(['install', 'torch'])\"""",
        f"pdm run pip {LIST}",
        f"pipx runpip a {LIST}",
        f"uv tool run pip {LIST}",
        "find . -name '*.txt' -execdir pip install -r {} +",
        "tr -d '\\015' < requirements.txt > r.txt && pip install -r r.txt",
        "ansible-playbook site.yml",
        "uv pip install --system --resolution lowest 'torch>=2'",
        f"perl -pi -e s/2.5/2.6/ requirements.txt && pip {LIST}",
        f"awk -i inplace 1 requirements.txt && pip {LIST}",
        f"sort -o requirements.txt other.txt && pip {LIST}",
        f"""python -c "open('requirements.txt', 'w').write(a)" && pip {LIST}""",
    ],
)
def test_it_is_reported(outcome, steps):
    assert outcome(steps) == ("unknown", False)


@pytest.mark.parametrize(
    "steps",
    [
        f"echo now run pip {LIST}",
        f"sudo echo now run pip {LIST}",
        f"python -c 'print(\"run pip {LIST}\")'",
        f"python -m pip {LIST} --dry-run",
        "flock /l pip install -U flask",
        "playwright install chromium",
        f"uv pip {LIST} --system --dry-run",
        "conda install --dry-run pytorch",
        f"pip {LIST} && rm -r /usr/local/lib/python3.11/site-packages/torch*",
        f"python -m venv /v && /v/bin/pip {LIST} && python -m venv --clear /v",
        "name=torch; set -a; set +a; other=torch; sh -c 'pip install flask $name $other'",
        "true\nONBUILD RUN pip install torch",
    ],
)
def test_what_installs_no_gpu_code_is_no_gap(outcome, steps):
    assert outcome(steps) == ("ok", False)


@pytest.mark.parametrize(
    ("step", "verdict"),
    [
        ("clang++ --offload-arch=sm_86 k.cpp", "unknown"),
        ("clang++ -I/usr/local/cuda/include k.cpp", "ok"),
        ("nvc++ -acc k.cpp", "unknown"),
        ("scons", "unknown"),
        ("cmake3 -DCMAKE_CUDA_ARCHITECTURES=86-real .", "fails"),
        ("gmake CUDAARCHS=86", "fails"),
        ("maturin build --features cuda", "unknown"),
        ("""julia -e 'Pkg.add("CUDA")'""", "unknown"),
        ("""Rscript -e 'install.packages("ggplot2")'""", "ok"),
    ],
)
def test_other_tools_that_make_gpu_code(imagegen, project, step, verdict):
    project(files={"Dockerfile": f"FROM nvidia/cuda:12.4.1-devel-ubuntu22.04\nRUN {step}"})
    done = imagegen("check", "Dockerfile", "--gpu", "A100", "--driver", "580", "--json")
    assert done.json["verdict"] == verdict
