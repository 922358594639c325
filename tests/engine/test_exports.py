"""Each export goes to the program that it is for."""

import json
import os
import tempfile
from pathlib import Path

import pytest
import yaml

from tests.support import ROOT, by_cuobjdump, copy_example, sh, tag_exists

IDS = ["cuda13.0-sm80-86", "cuda13.0-sm90"]


@pytest.fixture
def exported(imagegen, project, repository):
    project(
        f"repository: {repository}\nsecrets: {{id: token, env: HOME}}\nmatrix: "
        f"{{toolkit: 13.0, sm: [[80, 86], 90]}}"
    )
    imagegen("generate")

    def export(name, *arguments):
        done = imagegen("export", *arguments)
        assert done.code == 0, done.said
        return project(files={name: done.out}) / name

    return export


def test_bake_builds(exported, repository):
    exported("docker-bake.json", "bake", "--network", "host")
    sh("docker", "buildx", "bake", "--allow=network.host", "--load")
    assert all(tag_exists(f"{repository}:{each}") for each in IDS)


def test_compose_builds(exported, repository):
    exported("compose.yaml", "compose", "--network", "host")
    services = json.loads(sh("docker", "compose", "config", "--format=json"))["services"]
    assert [
        each["deploy"]["resources"]["reservations"]["devices"][0]["driver"] for each in services.values()
    ] == ["nvidia"] * 2
    # Compose builds through bake, and refuses conda-forge's buildx for having no version number.
    plan = sh("docker", "compose", "build", "--print")
    sh("docker", "buildx", "bake", "--allow=network.host", "--file=-", input=plan)
    assert all(tag_exists(f"{repository}:{each}") for each in IDS)


def test_the_devcontainer_cli_builds(imagegen, exported, repository):
    assert imagegen("export", "devcontainer").code == 2
    exported(".devcontainer/devcontainer.json", "devcontainer", IDS[1], "--network", "host")
    sh("devcontainer", "build", "--workspace-folder", ".", "--image-name", f"{repository}:dev")
    assert "release 13.0" in sh(
        "docker", "run", "--rm", "--network=none", f"{repository}:dev", "nvcc", "--version"
    )


def test_actionlint_accepts_the_job_matrix_and_our_workflows(exported, project):
    matrix = json.loads(exported("jobs.json", "github").read_text())
    assert [job["id"] for job in matrix["include"]] == IDS
    # With the matrix written in, actionlint also checks every `matrix.KEY` that the template uses.
    workflow = yaml.safe_load((ROOT / ".github/templates/images.yml").read_text().replace("\non:", '\n"on":'))
    workflow["jobs"]["build"]["strategy"]["matrix"] = matrix
    project(files={"filled.yml": yaml.safe_dump(workflow)})
    assert sh("actionlint", "filled.yml", *ROOT.glob(".github/*/*.yml")) == ""


def test_apptainer_builds_without_docker_or_root(imagegen, mirror, monkeypatch):
    with tempfile.TemporaryDirectory() as name:
        home, root = Path(name), Path(name, "project")
        copy_example("cmake", root)
        monkeypatch.chdir(root)
        settings = f"registry: {mirror}\nsource: cmake\nenv: {{NOTE: a $b}}\nentrypoint: printenv\n"
        (root / "matrix.yaml").write_text(settings + "matrix: {toolkit: 13.0, sm: [[80, 90a]]}")
        imagegen("generate")
        (root / "image.def").write_text(imagegen("export", "apptainer").out)
        sh("chown", "-R", "nobody:nogroup", home)
        nobody = {"user": "nobody", "group": "nogroup", "extra_groups": []}
        options = nobody | {"env": {"HOME": name, "PATH": os.environ["PATH"]}}
        sh("apptainer", "build", "--no-https", "--sandbox", home / "image", "image.def", **options)
        printed = sh("apptainer", "run", "--no-home", home / "image", "NOTE", "SM", **options)
        assert printed.splitlines()[-2:] == ["a $b", "80,90a"]
        assert set(by_cuobjdump(home / "image/opt/app/bin/squares")[0]) == {"80", "90a"}
