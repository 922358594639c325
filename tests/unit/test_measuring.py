"""Measuring a published wheel, and the updater that writes the catalog from it."""

import json
import random
import shutil

import pytest

from imagegen.catalog.package_records import read_builds
from imagegen.catalog.storage import DATA
from imagegen.model.build import Build, CudaChoice, Library
from imagegen.model.errors import BadInput
from imagegen.model.targets import parse_targets
from imagegen.read.wheels.download import Download
from imagegen.read.wheels.markers import dependencies_among
from imagegen.read.wheels.measure import measure
from tests.fuzzing import damaged, seeds
from tests.published_wheels import LINUX, library, wheel
from tools.updaters.packages import update
from tools.updaters.packages.__main__ import main


@pytest.fixture
def measured(index, catalog):
    def run(name, files, **options):
        filename = index.publish(name, "1.0", files, **options)
        download = Download(index.url.replace("simple", f"files/{filename}"))
        return measure(Build(name, "1.0"), download, {"torch"}, catalog)

    return run


@pytest.fixture
def updater(index, tmp_path):
    """Runs the updater on a list of packages, and gives the builds of the first."""
    data = tmp_path / "data"
    data.mkdir()
    shutil.copy(DATA / "general.json", data)

    def run(*lines, platform="amd64", status=0):
        (tmp_path / "wanted.txt").write_text("\n".join(lines))
        options = ["--wanted", tmp_path / "wanted.txt", "--data", data, "--index-url", index.url]
        assert main(list(map(str, options))) == status
        name = lines[0].split()[0].partition(">")[0]
        stored = json.loads((data / f"packages/measured/{name}.json").read_text())
        return {build.version: build for build in read_builds(name, platform, stored)}

    return run


@pytest.mark.parametrize("serves_ranges", [True, False])
def test_a_wheel_shows_its_code_libraries_and_tags(index, measured, serves_ranges):
    index.serves_ranges = serves_ranges
    files = {
        "widget/core.so": library("80,90+PTX", links="libcublas.so.12 libm.so.6 libtorch.so"),
        "widget/bin/ptxas": b"",
    }
    build = measured(
        "widget", files, requires=["torch==2.7.1", "rich"], tag="cp311-cp311-manylinux2014_x86_64"
    )
    assert build.targets == parse_targets("80,90+PTX")
    assert (build.cuda, build.ptx_isa, build.glibc) == ((12, 8), (8, 7), (2, 17))
    assert (build.oldest_python, build.newest_python) == ((3, 11), (3, 11))
    assert build.requires == (Library("libcublas.so.12"),)
    assert build.provides == ("ptxas",)
    assert build.imports_torch
    assert [str(each.requirement) for each in build.dependencies] == ["torch==2.7.1"]


def test_only_the_binaries_of_a_wheel_are_downloaded(index, measured):
    weights = random.Random(0).randbytes(6_000_000)
    assert measured("widget", {"widget/weights.bin": weights, "widget/core.so": library("80")}).targets
    assert index.bytes_sent < len(weights) / 4


@pytest.mark.parametrize(
    ("units", "expected"),
    [
        (["75,80,90"] * 2 + ["90"] * 6, "75,80,90"),
        (["80,90"] * 20 + ["50,60,70,80,90"], "80,90"),
    ],
    ids=["special kernels are many", "one wide unit is no coverage"],
)
def test_the_targets_are_those_of_the_general_kernels(measured, units, expected):
    assert measured("widget", {"widget/core.so": library(*units)}).targets == parse_targets(expected)


def test_an_optional_file_needs_optionally(measured):
    files = {
        "onnxruntime/capi/libonnxruntime_providers_cuda.so": library("80", links="libcufft.so.10"),
        "onnxruntime/capi/libonnxruntime_providers_tensorrt.so": library(links="libnvonnxparser.so.8"),
    }
    requires = measured("onnxruntime-gpu", files).requires
    assert {Library("libcufft.so.10"), Library("libnvonnxparser.so.8", optional=True)} < set(requires)


def test_one_library_for_each_cuda_is_a_choice(measured):
    files = {
        "bitsandbytes/libbitsandbytes_cuda118.so": library("75,80", links="libcudart.so.11.0"),
        "bitsandbytes/libbitsandbytes_cuda128.so": library("80,120", links="libcudart.so.12"),
    }
    build = measured("bitsandbytes", files)
    assert build.requires == ()
    assert build.cuda_choices == (
        CudaChoice((11, 8), parse_targets("75,80")),
        CudaChoice((12, 8), parse_targets("80,120")),
    )


def test_a_bundled_cudnn_still_needs_its_parts_and_adds_no_targets(measured):
    files = {
        "widget/core.so": library("80", links="libcudnn-463fd6d5.so.8.9.7"),
        "widget.libs/libcudnn-463fd6d5.so.8.9.7": library("50,60,70,80", "50,60,70,80"),
    }
    build = measured("widget", files)
    assert (build.requires, build.provides) == ((Library("libcudnn_ops_infer.so.8"),), ())
    assert build.targets == parse_targets("80")


def test_run_paths_and_symbols_say_where_it_loads(measured):
    core = library(
        "80",
        links="libcuda.so.1 libcublas.so.12",
        calls="cuGreenCtxDestroy _ZN3c106detail14torchCheckFailEPKcS2_jRKSs",
        run_path="$ORIGIN/../nvidia/cublas/lib",
    )
    build = measured("widget", {"widget/core.so": core})
    assert build.requires == (Library("libcublas.so.12", found_in_wheels=True),)
    assert (build.driver_api, build.cxx11_abi) == ((12, 4), False)


def test_a_build_with_no_code_of_a_package_that_has_some_is_cpu_only(measured):
    assert measured("xgboost", {"xgboost/lib/libxgboost.so": library()}).cpu_only
    assert not measured("widget", {"widget/core.so": library()}).cpu_only


def test_markers_are_worked_out_for_the_platform():
    lines = [
        'triton==3.1.0; platform_machine == "x86_64" and python_version < "3.13"',
        'Torch[Opt_Einsum]>=2; extra == "All_GPU" and sys_platform == "linux"',
        'torch; sys_platform == "win32"',
        "torch (broken",
    ]

    def found(platform):
        dependencies = dependencies_among({"torch", "triton"}, lines, platform)
        return [(str(requirement), extra, pythons) for requirement, extra, pythons in dependencies]

    assert found("arm64") == [("torch[opt-einsum]>=2", "all-gpu", "")]
    assert found("amd64") == [("triton==3.1.0", None, "<=3.12"), *found("arm64")]


def test_a_file_past_the_limit_is_refused_unread(measured, monkeypatch):
    monkeypatch.setattr("imagegen.read.wheels.measure.MAX_FILE_SIZE", 100)
    with pytest.raises(BadInput, match=r"core\.so is larger than the limit"):
        measured("widget", {"widget/core.so": library("80")})


def test_a_damaged_wheel_is_measured_or_refused(tmp_path, monkeypatch, catalog):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    core = library("80,90+PTX", links="libcuda.so.1 libcublas.so.12", calls="cuInit")
    path = tmp_path / f"widget-1.0-{LINUX}.whl"
    outcomes = set()
    for chance in seeds(150):
        requires = [damaged('torch[a]>=2; python_version < "3.12" and extra == "b"', chance)]
        content = wheel("widget", "1.0", {"widget/core.so": damaged(core, chance, [b"\xff" * 8])}, requires)
        path.write_bytes(damaged(content, chance) if chance.random() < 0.3 else content)
        try:
            outcomes.add(
                measure(Build("widget", "1.0"), Download(path.as_uri()), {"torch"}, catalog).evidence
            )
        except BadInput as error:
            assert path.name in str(error)
            outcomes.add("refused")
    assert outcomes == {"measured", "refused"}


def test_the_updater_reads_binaries_only_around_a_change(index, updater, monkeypatch):
    monkeypatch.setattr(update, "_SMALL_WHEEL", 0)
    for minor in range(16):
        index.publish("widget", f"1.{minor}", {"widget/core.so": library("70,80" if minor < 11 else "80,90")})
    builds = updater("widget")
    assert [build.targets[0].sm for build in builds.values()] == [70] * 11 + [80] * 5
    read = {version for version, build in builds.items() if build.evidence == "measured"}
    assert {"1.0", "1.10", "1.11", "1.15"} <= read
    assert len(read) <= 6


def test_nothing_is_inferred_across_another_torch(index, updater, monkeypatch):
    monkeypatch.setattr(update, "_SMALL_WHEEL", 0)
    index.publish("torch", "2.6.0")
    for version, torch, targets in [("1.0", "2.6.0", "80"), ("1.1", "2.7.0", "90"), ("1.2", "2.8.0", "80")]:
        index.publish("widget", version, {"widget/core.so": library(targets)}, [f"torch=={torch}"])
    assert updater("widget", "torch metadata-only")["1.1"].targets == parse_targets("90")


def test_a_second_run_changes_nothing_and_downloads_no_wheel(index, updater, tmp_path, capsys):
    index.publish("widget", "1.0", {"widget/core.so": library("80", links="libcudart.so.12")})
    first = updater("widget")
    index.asked.clear()
    capsys.readouterr()
    assert updater("widget") == first
    assert index.asked == ["/simple/widget/"]
    shutil.rmtree(tmp_path / "cache")
    assert updater("widget") == first
    assert capsys.readouterr().out == ""


def test_a_new_line_adds_a_package_and_the_dependencies_on_it(index, updater, tmp_path):
    index.publish("app", "1.0", requires=["widget>=1"], tag="py3-none-any")
    index.publish("widget", "1.0", {"widget/lib/libcudnn.so.9": library("80")})
    assert not list(updater("app metadata-only")["1.0"].dependencies)
    (dependency,) = updater("app metadata-only", "widget", platform="arm64")["1.0"].dependencies
    assert str(dependency.requirement) == "widget>=1"
    assert json.loads((tmp_path / "data/packages/providers.json").read_text()) == {
        "libcudnn.so.9": ["widget"]
    }


def test_which_releases_and_files_the_updater_takes(index, updater):
    index.publish("widget", "0.9")
    index.publish("widget", "1.0", {"w/core.so": library()}, tag="cp310-cp310-manylinux2014_x86_64")
    index.publish("widget", "1.0", {"w/core.so": library("80")}, tag="cp312-cp312-manylinux_2_28_x86_64")
    index.publish("widget", "1.0", tag="cp314-cp314t-manylinux_2_28_x86_64")
    index.yanked.add(index.publish("widget", "1.1"))
    index.publish("widget", "1.2rc1")
    index.publish_source("widget", "1.3", {"setup.py": ""})
    builds = updater("widget>=1")
    assert list(builds) == ["1.0", "1.1", "1.3"]
    assert builds["1.0"].targets == parse_targets("80")
    assert (builds["1.0"].oldest_python, builds["1.0"].newest_python) == ((3, 10), (3, 12))
    assert builds["1.1"].yanked
    assert (builds["1.3"].source_only, builds["1.3"].targets) == (True, None)
    assert list(updater("widget>=1", platform="arm64")) == ["1.3"]


def test_a_deleted_release_stays_and_one_failure_stops_no_other_package(index, updater, capsys):
    old = index.publish("widget", "1.0")
    updater("widget")
    del index.files[old]
    index.publish("widget", "2.0")
    assert list(updater("widget", "absent", status=1)) == ["1.0", "2.0"]
    assert "no package absent" in capsys.readouterr().err


def test_code_in_loose_files_is_not_taken_for_none(measured):
    assert measured("widget", {"widget/kernel.sm_80.cubin": b""}).targets is None


def test_two_lines_for_numpy_both_hold(measured):
    build = measured("widget", {}, requires=["numpy>=1.22", "numpy<2.5,>=1.22"])
    assert build.numpy_limit == ">=1.22,<2.5"
