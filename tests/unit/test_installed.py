"""Environments, wheels and image archives, judged by their files."""

import gzip
import io
import lzma
import zipfile

import pytest

from imagegen.model import labels
from imagegen.read.binaries.fatbin import Corrupt
from imagegen.read.binaries.linking import read_linking
from imagegen.read.binaries.scan import Scan
from imagegen.read.environment import read_environment, site_folders
from tests.fuzzing import damaged, seeds
from tests.images import SYSTEM, File, Folder, Image, Link, elf, fatbin, package, program, tar, write_tree

SITE = "lib/python3.12/site-packages"
CUDA = "CUDA_VERSION=12.8.1"
NCCL = elf(*["75 80 90 100"] * 12, *["100 120"] * 4, soname="libnccl.so.2")
STUB = elf(soname="libcuda.so.1")
PTX = b"//\n.version 8.7\n.target sm_90 // a comment\n.address_size 64\n.visible .entry k() { ret; }\0"


@pytest.fixture
def judge(imagegen):
    def run(subject, gpu="H100", driver="580", *flags, command="check"):
        return imagegen(command, subject, "--gpu", gpu, "--driver", driver, "--json", *flags)

    return run


def venv(root, *packages):
    files = {"pyvenv.cfg": "include-system-site-packages = false\n"}
    for each in packages:
        files |= each
    return write_tree(root / "venv", files)


def wheel(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def severities(done):
    return {(each["code"], each["severity"]) for each in done.json["findings"] if each["severity"] != "info"}


def test_nvidias_kernels_for_other_gpus_do_not_fail_an_environment(judge, tmp_path):
    nccl = package(SITE, "nvidia-nccl-cu12", "2.27.3", {"nvidia/nccl/lib/libnccl.so.2": NCCL})
    root = venv(tmp_path, package(SITE, "torch", "2.8.0", requires=["nvidia-nccl-cu12==2.27.3"]), nccl)
    listed = judge(root, command="inspect").json
    assert (judge(root).json["verdict"], listed["verdict"]) == ("ok", "ok")
    assert [(each["role"], each["package"]) for each in listed["files"]] == [("nvidia", "nvidia-nccl-cu12")]
    assert (judge(root, driver="470").codes, "sm-not-built" in judge(root, "GTX 1080").codes) == (
        {"driver-too-old"},
        True,
    )


def test_nvidias_library_alone_fails_only_a_gpu_that_it_has_nothing_for(judge, tmp_path):
    library = write_tree(tmp_path, {"libnccl.so.2": NCCL}) / "libnccl.so.2"
    old = judge(library, "V100", command="inspect")
    assert (judge(library, command="inspect").code, old.codes) == (0, {"sm-not-built"})
    assert "Rebuild" not in old.said


@pytest.mark.parametrize("version", ["2.8.0", "9.1.0a0+git12ab"])
def test_the_files_of_a_torch_outrank_the_catalog(judge, tmp_path, version):
    files = {"torch/lib/libtorch_cuda.so": elf("86", "86"), "torch/version.py": "cuda: str = '12.8'\n"}
    root = venv(tmp_path, package(SITE, "torch", version, files))
    assert [judge(root, gpu).codes for gpu in ("RTX 3090", "H100")] == [set(), {"sm-not-built"}]


@pytest.mark.parametrize(
    ("files", "code"),
    [({"torch/version.py": "cuda = None\n"}, "cpu-only-build"), ({}, "unknown-package")],
)
def test_a_torch_with_no_gpu_code_is_not_fine(judge, tmp_path, files, code):
    assert judge(venv(tmp_path, package(SITE, "torch", "9.1.0", files))).codes == {code}


def test_an_extension_for_another_torch_lacks_its_symbol(judge, tmp_path):
    torch = package(SITE, "torch", "2.8.0", {"torch/lib/libc10.so": elf(defines=["_ZN3c103newEv"])})
    for symbol, codes in (("_ZN3c103newEv", set()), ("_ZN3c103oldEv", {"missing-library"})):
        needed = ["libc10.so", "libc.so.6"]
        module = elf("90", needed=needed, uses=[symbol, "PyList_New"])
        kernels = package(SITE, "kernels", "1.0", {"kernels/_C.abi3.so": module})
        assert judge(venv(tmp_path, torch, kernels)).codes == codes


def test_each_file_of_the_users_own_package_is_judged(judge, tmp_path):
    files = {f"kernels/{name}.so": elf("80 90") for name in "abc"} | {"kernels/d.so": elf("70")}
    path = wheel(tmp_path / "kernels-1.0-py3-none-any.whl", package("", "kernels", "1.0", files))
    for subject in (path, venv(tmp_path, package(SITE, "kernels", "1.0", files))):
        (finding,) = judge(subject).json["findings"]
        assert (finding["code"], finding["severity"], finding["file"][-12:]) == (
            "sm-not-built",
            "error",
            "kernels/d.so",
        )


def test_a_package_that_another_brought_is_only_a_risk(judge, tmp_path):
    extra = package(SITE, "extra", "1", {"extra/a.so": elf("100a")})
    root = venv(tmp_path, extra, package(SITE, "app", "1", requires=["Extra>=1"]))
    assert severities(judge(root)) == {("sm-not-built", "warning")}


@pytest.mark.parametrize(("lacking", "severity"), [("libcudart.so.12", "error"), ("libnccl.so.2", "warning")])
def test_a_library_that_only_a_lesser_module_needs_is_a_risk(judge, tmp_path, lacking, severity):
    modules = {
        "arrays/core.abi3.so": elf("90", "90", needed=["libcudart.so.12"]),
        "arrays/cluster.abi3.so": elf(needed=["libcudart.so.12", "libnccl.so.2"]),
    }
    libraries = {f"/usr/lib/{name}": elf() for name in ("libcudart.so.12", "libnccl.so.2") if name != lacking}
    image = Image(SYSTEM | libraries, package(f"/usr/{SITE}", "arrays", "1.0", modules))
    assert severities(judge(image.save(tmp_path / "image.tar"))) == {("missing-library", severity)}


def test_a_wheel_comes_with_what_it_requires(judge, tmp_path):
    files = package("", "kernels", "1.0", {"k.so": elf("120")}, requires=["torch==2.6.0"])
    done = judge(wheel(tmp_path / "kernels-1.0-py3-none-any.whl", files), "RTX 5090")
    assert [each["package"] for each in done.json["findings"] if each["severity"] == "error"] == ["torch"]


def test_a_conda_prefix_finds_its_own_libraries(judge, tmp_path):
    library = elf("80 90", needed=["libcudart.so.12"])
    links = {
        "torch/lib/libtorch_cuda.so": Link("../../../../libtorch_cuda.so"),
        "torch/version.py": "cuda = '12.6'",
    }
    files = package(SITE, "torch", "2.7.1", links) | {
        f"{SITE}/torch-2.7.1.dist-info/INSTALLER": "conda\n",
        "conda-meta/libtorch-2.7.1-cuda126_0.json": '{"files": ["lib/libtorch_cuda.so"]}',
        "lib/libtorch_cuda.so": library,
        "lib/libcudart.so.12": elf(),
        "pkgs/old/lib/libold.so": elf("50"),
    }
    root = write_tree(tmp_path / "conda", files)
    assert judge(root, "H100", "580", "--image", "ubuntu:24.04").json["verdict"] == "ok"
    assert judge(root, "T4").codes == {"sm-not-built"}


def test_metadata_that_cannot_be_read_is_a_gap(judge, tmp_path):
    root = venv(tmp_path, {f"{SITE}/torch-2.8.0.dist-info/METADATA": Link("/elsewhere/METADATA")})
    assert judge(root).codes == {"not-read"}


def test_the_quick_read_needs_only_metadata(catalog, tmp_path):
    root = venv(tmp_path, package(SITE, "torch", "2.7.1+cu128"), package(SITE, "requests", "2.0"))
    stack = read_environment(site_folders(root), catalog, "amd64")
    assert [(str(each), each.build.cuda, each.python) for each in stack.packages] == [
        ("torch 2.7.1+cu128", (12, 8), (3, 12))
    ]


WRONG = Image(SYSTEM, {"/app/run": program("70")}, Env=[CUDA])
ARCHIVES = {
    "saved.tar": tar(WRONG.docker_files()),
    "saved.tar.gz": gzip.compress(tar(WRONG.docker_files())),
    "oci.txz": lzma.compress(tar(WRONG.oci_files()), preset=0),
    "no-suffix": tar(WRONG.oci_files(Image({}, arch="arm64"))),
    "zstd.tar": tar(Image(*WRONG.layers, compression="zstd").oci_files()),
    "files.txz": lzma.compress(tar({"app/run": program("70")}), preset=0),
}


@pytest.mark.parametrize("name", ARCHIVES)
@pytest.mark.parametrize("command", ["check", "inspect"])
def test_every_kind_of_archive_is_opened(judge, tmp_path, name, command):
    done = judge(write_tree(tmp_path, ARCHIVES) / name, command=command)
    assert [(each["code"], each["file"][-7:]) for each in done.json["findings"]] == [
        ("sm-not-built", "app/run")
    ]


def test_an_image_in_a_folder_is_opened(judge, tmp_path):
    assert judge(write_tree(tmp_path / "layout", WRONG.oci_files())).codes == {"sm-not-built"}
    folder = write_tree(tmp_path / "dist", {"image.tar": tar(WRONG.oci_files())})
    assert judge(folder, command="inspect").codes == {"sm-not-built"}


GOOD = Image(SYSTEM, {"/app/run": program("90")}, Env=[CUDA])
UNREADABLE = {
    "empty.whl": b"",
    "no-files.whl": b"PK\x05\x06" + bytes(18),
    "page.whl": b"<html>Not found</html>",
    "page.tar": b"<html>Not found</html>" * 100,
    "notes.tar": tar({"notes": "nothing"}),
    "cut.tar": tar(GOOD.oci_files())[:2500],
    "cut.tar.gz": gzip.compress(tar(GOOD.docker_files()))[:-20],
    "no-layer.tar": tar({name: each for name, each in GOOD.oci_files().items() if each != GOOD.packed[1]}),
    "other-layer.tar": tar(GOOD.docker_files() | {f"{1:064}/layer.tar": GOOD.layers[0]}),
    "cut.so": elf("90")[:-100],
}


@pytest.mark.parametrize("name", UNREADABLE)
@pytest.mark.parametrize("command", ["check", "inspect"])
def test_what_cannot_be_opened_is_never_ok(judge, tmp_path, name, command):
    assert judge(GOOD.save(tmp_path / "good.tar")).json["verdict"] == "ok"
    done = judge(write_tree(tmp_path, UNREADABLE) / name, command=command)
    assert (done.json["verdict"], done.code) == ("unknown", 1)


def test_an_archive_of_two_images_is_refused(judge, tmp_path):
    done = judge(write_tree(tmp_path, {"two.tar": tar(GOOD.oci_files(WRONG))}) / "two.tar")
    assert (done.code, "holds 2 images" in done.said) == (2, True)


RUN = {"/app/run": program("90", needed=["libcuda.so.1"], uses=["cuInit"])}
STUBS = {"/usr/local/cuda/lib64/stubs/libcuda.so": STUB}
STUB_LINK = {"/usr/local/cuda/lib64/stubs/libcuda.so.1": Link("libcuda.so")}
ON_PATH = "LD_LIBRARY_PATH=/usr/local/cuda/lib64/stubs"
NEEDS_ONE = program("90", needed=["libone.so.1"])
GENERATED = {labels.TARGETS: "90", labels.SOURCE: "cmake"}
VENV = package(f"/opt/venv/{SITE}", "numpy", "2.0.0") | {"/opt/venv/pyvenv.cfg": "home = /root/python"}
# Each image's files and config, and the code, the severity and some words of its one finding.
IMAGES = {
    "the driver comes from the host": (RUN, {}, None),
    "a stub with no number": (
        RUN | STUBS,
        {"Env": [CUDA, ON_PATH]},
        ("stub-library", "warning", "is a stub"),
    ),
    "a project's script": (
        RUN | {"/opt/app/bin/tool": "#!/usr/bin/perl"},
        {"Labels": GENERATED},
        ("cannot-start", "warning", "interpreter /usr/bin/perl"),
    ),
    "a stub off the search path": (RUN | STUBS | STUB_LINK, {}, None),
    "a stub on the search path": (
        RUN | STUBS | STUB_LINK,
        {"Env": [CUDA, ON_PATH]},
        ("stub-library", "error", "is a stub"),
    ),
    "a stub on a run path": (
        {"/app/run": program("90", needed=["libcuda.so.1"], runpath="$ORIGIN"), "/app/libcuda.so.1": STUB},
        {},
        ("stub-library", "error", "/app/libcuda.so.1 is a stub"),
    ),
    "a driver of its own": (
        RUN | {"/usr/lib/libcuda.so.1": STUB + bytes(600_000)},
        {},
        ("stub-library", "warning", "driver's own"),
    ),
    "a compat library that is older than the driver": (
        RUN | {f"{labels.COMPAT}/libcuda.so.1": STUB},
        {"Env": [CUDA, f"LD_LIBRARY_PATH={labels.COMPAT}"]},
        ("forward-compat-unsupported", "error", "error 803"),
    ),
    "a library elsewhere": (
        {"/app/run": NEEDS_ONE, "/opt/lib/libone.so.1": elf()},
        {},
        ("missing-library", "error", "Put /opt/lib on LD_LIBRARY_PATH"),
    ),
    "a script may set the path": (
        {"/app/real": NEEDS_ONE, "/app/run": "#!/bin/sh\n. /app/env\nexec /app/real\n"},
        {},
        ("missing-library", "warning", "may fail"),
    ),
    "a script that sets nothing": (
        {"/app/real": NEEDS_ONE, "/app/run": '#!/bin/sh\nexec /app/real "$@"\n'},
        {},
        ("missing-library", "error", "libone.so.1, which the image lacks"),
    ),
    "a leftover program": (
        RUN | {"/build/test": NEEDS_ONE},
        {},
        ("missing-library", "warning", "/build/test"),
    ),
    "leftover objects and caches": (
        RUN | {"/build/k.o": elf("50"), "/root/.triton/k.fatbin": fatbin("50")},
        {},
        None,
    ),
    "another processor": (
        {"/app/run": program("90", machine=183)},
        {},
        ("cannot-start", "error", "built for arm64"),
    ),
    "a program in a volume": ({"/lib/k.so": elf("90")}, {"Volumes": {"/app": {}}}, None),
    "an absent Python script": (
        RUN | {"/usr/bin/python3": program()},
        {"Cmd": ["python3", "-u", "main.py"], "WorkingDir": "/app"},
        ("cannot-start", "error", "/app/main.py is not in"),
    ),
    "a venv without its Python": (
        RUN
        | VENV
        | {"/opt/venv/bin/python": Link("/root/python"), "/root": Folder(0o700), "/root/python": program()},
        {"Env": [CUDA, "PATH=/opt/venv/bin"], "User": "app"},
        ("cannot-start", "error", "no access to /root"),
    ),
    "a module that lacks a system library": (
        RUN
        | package(f"/usr/{SITE}", "opencv-python", "4.0", {"cv2/cv2.abi3.so": elf(needed=["libGL.so.1"])}),
        {},
        ("missing-library", "warning", "libgl1"),
    ),
    "a project file closed to the user": (
        RUN | {"/opt/app/model.bin": File("x", 0o600)},
        {"Labels": GENERATED, "User": "10001"},
        ("cannot-start", "error", "/opt/app/model.bin cannot be read"),
    ),
    "one unit of four": (
        {"/app/run": program("90", "90", "90", "80")},
        {},
        ("sm-not-built", "error", "1 of the 4"),
    ),
    "one library for each CUDA": (
        RUN | {"/lib/cuda_v11/k.so": elf("70"), "/lib/cuda_v12/k.so": elf("90")},
        {},
        None,
    ),
    "no GPU code": ({"/app/run": program()}, {"Env": []}, ("no-gpu-code", "warning", "nothing to judge")),
}


@pytest.mark.parametrize("name", IMAGES)
def test_an_image_fails_with_its_own_cause(judge, tmp_path, name):
    files, config, expected = IMAGES[name]
    done = judge(
        Image(SYSTEM, files, **{"Cmd": ["/app/run"], "Env": [CUDA]} | config).save(tmp_path / "i.tar")
    )
    found = [each for each in done.json["findings"] if each["severity"] != "info"]
    assert [(each["code"], each["severity"]) for each in found] == ([expected[:2]] if expected else [])
    assert all(expected[2] in f"{each['message']} {each['remedy']}" for each in found)


@pytest.mark.parametrize(("python_path", "codes"), [("/opt/app/python", set()), ("", {"missing-library"})])
def test_a_prefix_on_the_python_path_shares_the_libraries_of_the_venv(judge, tmp_path, python_path, codes):
    module = {"ext/_k.abi3.so": elf("90", needed=["libc10.so"])}
    files = package(f"/opt/app/{SITE}", "ext", "1.0", module) | {"/opt/app/python": Link(SITE)}
    files |= package(f"/opt/venv/{SITE}", "base", "1.0", {"base/lib/libc10.so": elf(soname="libc10.so")})
    files["/opt/venv/bin/python3"] = program()
    image = Image(SYSTEM, files, Env=[CUDA, "PATH=/opt/venv/bin", f"PYTHONPATH={python_path}"])
    assert judge(image.save(tmp_path / "image.tar")).codes == codes


def test_a_deleted_binary_is_not_judged(judge, tmp_path):
    image = Image(SYSTEM, {"/app/old": program("50")}, {"/app/.wh.old": ""} | RUN, Env=[CUDA])
    assert judge(image.save(tmp_path / "image.tar")).json["verdict"] == "ok"


def test_an_image_for_another_platform_fails(judge, tmp_path):
    assert judge(GOOD.save(tmp_path / "image.tar"), "GH200").codes == {"unsupported-platform"}


@pytest.mark.parametrize("own", [{}, {"/app/run": program("90", needed=["libcudart.so.13"])}])
def test_the_cuda_of_the_files_is_judged_where_the_config_names_none(judge, tmp_path, own):
    files = own | {"/usr/lib/libcudart.so.13": elf(soname="libcudart.so.13")}
    archive = Image(SYSTEM, files).save(tmp_path / "image.tar")
    assert [judge(archive, "H100", driver).codes for driver in ("580", "570")] == [set(), {"driver-too-old"}]


def test_ptx_in_a_string_is_found_but_a_template_is_not(judge, tmp_path):
    write_tree(tmp_path, {"kept": program(text=PTX), "compiler": program(text=PTX[:40] + b"\0.entry")})
    (file,) = judge(tmp_path, command="inspect").json["files"]
    assert (file["path"][-4:], file["ptx"], file["ptx_version"]) == ("kept", ["90"], "8.7")
    hosts = (("A100", "580"), ("H100", "550"))
    assert [judge(tmp_path, *host, command="inspect").codes for host in hosts] == [
        {"sm-not-built"},
        {"ptx-too-new"},
    ]


@pytest.mark.parametrize(
    "original",
    [
        fatbin("75 86+PTX 90a") * 2,
        program("80+PTX", needed=["a"], runpath="b", defines=["c"], uses=["d"], text=PTX),
    ],
    ids=["fatbin", "elf"],
)
def test_damaged_binaries_are_read_or_reported(original):
    outcomes = set()
    for chance in seeds(400):
        data = bytearray(original)
        for _ in range(chance.randint(1, 4)):
            data[chance.randrange(len(data))] = chance.choice([0, 1, 0x7F, 0xFF, chance.randrange(256)])
        data = damaged(bytes(data), chance) if chance.random() < 0.3 else bytes(data)
        scan = Scan()
        scan.add_file("file", io.BytesIO(data))
        assert len(scan.gpu_files) + len(scan.unreadable) <= 1
        outcomes.add((bool(scan.gpu_files), bool(scan.unreadable)))
        try:
            read_linking(io.BytesIO(data), symbols=True)
        except Corrupt:
            continue
    assert {(True, False), (False, True)} <= outcomes


def test_damaged_images_end_in_a_verdict(judge, tmp_path):
    files = SYSTEM | RUN | VENV | {"/app/start": '#!/usr/bin/env sh\nexec "$@"\n'}
    texts = {path: each.content if isinstance(each, File) else each for path, each in files.items()}
    originals = {path: each.encode() if isinstance(each, str) else each for path, each in texts.items()}
    odd = [None, 3, "", " ", [], [None], [""], {"a": 1}, ["sh", "-c", "'"], ["a\0b"], "\udcff:x", "9" * 5000]
    for chance in seeds(40):
        changed = {
            path: damaged(originals[path], chance, [b"\xff", b":", b"\n"])
            for path in chance.sample(sorted(originals), 2)
        }
        config = {"Entrypoint": ["/app/start"], "Cmd": ["/app/run"], "User": "app", "Env": [CUDA]}
        config[chance.choice([*config, "Labels", "WorkingDir", "Volumes"])] = chance.choice(odd)
        done = judge(Image(originals | changed, **config).save(tmp_path / "image.tar"))
        assert done.code == (done.json["verdict"] in ("fails", "unknown"))
