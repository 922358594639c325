"""--resolve, with the real uv against an index on loopback."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from imagegen.model.errors import BrokenEnvironment, ImagegenError
from imagegen.model.targets import parse_targets
from imagegen.read.flags import parse_package
from imagegen.read.installer import InstallOptions, install
from imagegen.read.resolver import resolve, with_measured
from tests.published_wheels import library, serve


@pytest.fixture
def index(monkeypatch, tmp_path):
    for served in serve(monkeypatch, tmp_path):
        served.publish("kernels", "1.0", {"kernels/core.so": library("70,80", links="libcudart.so.12")})
        served.publish("kernels", "2.0", {"kernels/core.so": library("90", links="libcudart.so.12")})
        served.publish("plain", "1.0", {"plain/fast.so": library()})
        served.publish("app", "1.0", requires=["plain", 'kernels<2; extra == "gpu"'], tag="py3-none-any")
        yield served


@pytest.fixture
def resolved(index, catalog):
    def run(*lines, installed=(), **options):
        packages = resolve(installed, list(map(parse_package, lines)), InstallOptions(**options), catalog)
        return {package.name: package for package in packages}

    return run


def test_gpu_code_is_found_behind_a_package_that_the_catalog_lacks(resolved):
    kernels = resolved("app[gpu]")["kernels"]
    assert (kernels.version, kernels.brought_by) == ("1.0", "app")
    assert (kernels.build.targets, kernels.build.cuda) == (parse_targets("70,80"), (12,))


def test_a_dependency_with_no_gpu_code_is_left_out(resolved):
    assert list(resolved("app")) == ["app"]


def test_the_targets_python_and_platform_choose_the_wheel(index, resolved):
    index.publish("native", "1.0", {"n/core.so": library("80")}, tag="cp39-cp39-manylinux_2_28_aarch64")
    index.publish("native", "2.0", {"n/core.so": library("90")}, tag="cp312-cp312-manylinux_2_28_x86_64")
    assert resolved("native", platform="arm64", python=(3, 9))["native"].version == "1.0"
    assert resolved("native")["native"].version == "2.0"


def test_what_is_installed_is_kept_while_it_fits(index, resolved, catalog):
    index.publish("torch", "2.9.0", {"torch/lib/libtorch_cuda.so": library("90")})
    index.publish("loose", "1.0", requires=["torch>=2"])
    index.publish("strict", "1.0", requires=["torch>=2.8"])
    before = install((), [parse_package("torch==2.7.1+cu128")], InstallOptions(), catalog)
    assert resolved("loose", installed=before)["torch"].full_version == "2.7.1+cu128"
    assert resolved("strict", installed=before)["torch"].version == "2.9.0"


def test_an_installed_torchvision_goes_with_the_torch_that_it_pins(index, resolved, catalog):
    index.publish("torch", "2.9.0", {"torch/lib/libtorch_cuda.so": library("90")})
    index.publish("torchvision", "0.24.0", requires=["torch==2.9.0"])
    before = install((), [parse_package("torchvision==0.22.1")], InstallOptions(), catalog)
    assert resolved("torch==2.9.0", "torchvision", installed=before)["torchvision"].version == "0.24.0"


def test_a_private_build_under_a_known_number_is_measured(index, resolved):
    index.publish("xgboost", "2.1.0", {"xgboost/lib/libxgboost.so": library("86")})
    assert resolved("xgboost==2.1.0")["xgboost"].build.targets == parse_targets("86")


def test_a_source_release_is_read_and_never_run(index, resolved, tmp_path):
    script = f"open({str(tmp_path / 'ran')!r}, 'w')"
    backend = '[build-system]\nrequires = []\nbuild-backend = "setup"\nbackend-path = ["."]'
    index.publish("operator", "0.1")
    files = {"setup.py": script, "pyproject.toml": backend, "kernel.cu": ""}
    index.publish_source("operator", "1.0", files, ["kernels==1.0"])
    packages = resolved("operator")
    assert not (tmp_path / "ran").exists()
    assert (packages["operator"].version, packages["operator"].build.targets) == ("1.0", None)
    assert packages["kernels"].version == "1.0"


def test_a_private_index_takes_its_password_and_does_not_repeat_it(index, resolved):
    index.password = "sesame"
    assert resolved("kernels", index_url=index.url.replace("//", "//user:sesame@"))["kernels"].build.targets
    with pytest.raises(ImagegenError, match="credentials") as refused:
        resolved("plain", index_url=index.url.replace("//", "//user:barley@"))
    assert "barley" not in str(refused.value)


def test_a_folder_of_wheels(index, resolved, tmp_path):
    filename = index.publish("local", "1.0+cu128", {"local/core.so": library("120")})
    (tmp_path / filename).write_bytes(index.files.pop(filename))
    package = resolved("local", extra_index_urls=(str(tmp_path),))["local"]
    assert (package.full_version, package.build.targets) == ("1.0+cu128", parse_targets("120"))


def test_the_cache_survives_runs_at_once_and_a_cut_entry(index, resolved, tmp_path):
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(resolved, ["kernels", "kernels"])
    index.asked.clear()
    assert first == second == resolved("kernels")
    assert not [path for path in index.asked if path.endswith(".metadata")]
    for entry in (tmp_path / "cache/imagegen").rglob("*.json"):
        entry.write_bytes(entry.read_bytes()[:9])
    assert resolved("kernels") == first


def test_a_conflict_is_explained(resolved):
    with pytest.raises(ImagegenError, match=r"(?s)cannot be installed.*kernels<2") as refused:
        resolved("app[gpu]", "kernels==2.0")
    assert refused.value.exit_code == 1


def test_with_no_network_the_environment_is_blamed(index, resolved):
    index.close()
    with pytest.raises(BrokenEnvironment, match="Check the network"):
        resolved("kernels")


def test_a_catalog_can_learn_what_was_measured(index, catalog):
    wanted = [parse_package("app[gpu]")]
    learned = with_measured(wanted, InstallOptions(), catalog)
    assert [str(each) for each in install((), wanted, InstallOptions(), learned)] == [
        "app 1.0",
        "kernels 1.0",
    ]
    assert not catalog.packages.knows("app")


def test_check_judges_a_private_package_from_a_flag_or_a_file(index, imagegen, project):
    host = ("--gpu", "A100", "--driver", "570", "--json")
    assert imagegen("check", "--package", "kernels", *host).codes == {"unknown-package"}
    assert imagegen("check", "--resolve", "--package", "kernels", *host).codes == {"sm-not-built"}
    project(files={"requirements.txt": f"--index-url {index.url}\napp[gpu]\n"})
    done = imagegen("check", "--resolve", "requirements.txt", *host)
    assert done.json["verdict"] == "ok"
    assert {"name": "kernels", "version": "1.0"}.items() <= done.json["packages"][-1].items()
    index.close()
    assert imagegen("check", "--resolve", "--package", "plain", *host).code == 3


def test_pick_finds_an_image_with_the_libraries_that_a_private_package_needs(index, imagegen):
    done = imagegen(
        "pick", "--resolve", "--package", "app[gpu]", "--gpu", "A100", "--driver", "580", "--json"
    )
    assert done.json["image"].startswith("nvidia/cuda:12.")
