"""`init` keeps to the releases of the time when the code last changed."""

import json

import pytest

from tests.unit.test_diff import git
from tests.unit.test_init import HOST, initialised
from tools.updaters import timeline

CODE = {"train.py": "import torch, transformers, timm, tqdm"}


@pytest.fixture
def committed(project, monkeypatch):
    def commit(day, files):
        root = project(files=files)
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"{day}T12:00:00Z")
        git("init", "--quiet")
        git("add", ".")
        git("commit", "--quiet", "--message", "Change")
        return root

    return commit


def test_an_older_project_gets_the_releases_of_its_time(imagegen, committed):
    committed("2023-11-20", CODE)
    matrix = initialised(imagegen, committed("2026-11-01", {"README.md": "A later word."}))
    assert (matrix["matrix"]["framework"][0].partition("+")[0], matrix["python"]) == (
        "pytorch==2.1.2",
        "3.10",
    )
    assert {"transformers<4.36", "timm<1.0", "numpy<2.0", "tqdm"} <= set(matrix["pip"])


def test_a_torch_that_the_gpu_needs_moves_the_others_with_it(imagegen, committed):
    committed("2023-11-20", CODE)
    settings = imagegen("init", "--gpu", "RTX 5090", "--driver", "580", "--json").json["settings"]
    values = {each["key"]: each["value"] for each in settings}
    assert values["matrix.framework"] == ["pytorch==2.7.1+cu128"]
    assert "transformers<4.52" in values["pip"]


def test_the_projects_own_pins_win(imagegen, committed):
    root = committed("2023-11-20", CODE | {"requirements.txt": "timm==0.6.13\ntransformers>=4.45"})
    pip = initialised(imagegen, root)["pip"]
    assert ("transformers<4.46" in pip, any(line.startswith("timm") for line in pip)) == (True, False)


@pytest.mark.parametrize("day", [None, "2040-01-01"])
def test_a_project_of_today_or_with_no_history_is_left_open(imagegen, project, committed, day):
    root = committed(day, CODE) if day else project(files=CODE)
    assert {"transformers", "timm"} <= set(initialised(imagegen, root)["pip"])


def test_the_timeline_has_the_first_series_of_each_month(index, tmp_path):
    days = {
        "0.1": "2024-03-01",
        "1.0": "2020-01-01",
        "1.1": "2022-05-01",
        "1.2": "2023-02-01",
        "1.2.1": "2023-09-01",
        "1.3": "2023-02-20",
        "2.0rc1": "2023-12-01",
        "2.0": "2024-01-01",
    }
    for version, day in days.items():
        index.days[index.publish("plots", version, {})] = day
    path = tmp_path / "packages/timeline.json"
    path.parent.mkdir()
    path.write_text("{}")
    timeline.main(["plots", "--data", str(tmp_path), "--index-url", index.url])
    expected = {"2022-05": "1.1", "2023-02": "1.2", "2024-01": "2.0"}
    assert json.loads(path.read_text()) == {"plots": expected}


def test_an_unknown_import_is_looked_up_only_on_request(imagegen, committed, index):
    wheels = {
        "neat-plots": ("2023-05-01", {"neat_plots/__init__.py": b"", "neat_plots/bars.py": b""}),
        "tiny": ("2023-05-01", {"tiny.py": b"def run(): ..."}),
        "late": ("2024-05-01", {"late.py": b""}),
        "namesake": ("2023-05-01", {"namesake/__init__.py": b"def other(): ..."}),
        "config": ("2023-05-01", {"config.py": b""}),
    }
    for name, (day, files) in wheels.items():
        index.days[index.publish(name, "1.0", files)] = day
    index.publish("tiny", "2.0", {"tiny.py": b""})
    program = "import late, config, absent\nfrom neat_plots.bars import Bar\nfrom tiny import run\n"
    root = committed("2023-11-20", {"main.py": program + "import namesake\nnamesake.wanted()"})
    assert "pip" not in initialised(imagegen, root)
    done = imagegen("init", *HOST, "--force", "--resolve", "--json").json
    (pip,) = (each for each in done["settings"] if each["key"] == "pip")
    assert ({"neat-plots<=1.0", "tiny<=1.0"} <= set(pip["value"]), pip["guess"]) == (True, True)
    assert (
        "The code also imports absent, config, late, namesake. Add their packages to `pip`."
        in done["remarks"]
    )
