import io
import json
import random
import tarfile
import zipfile
from collections import Counter

import pytest

from imagegen.catalog.hardware import default_target
from imagegen.model.versions import parse_version
from imagegen.read.binaries.scan import Scan
from tests.support import KERNEL, PROGRAM, by_cuobjdump, sh


def gencode(*targets):
    return [f"-gencode=arch=compute_{each.partition('_')[2]},code={each}" for each in targets]


def without_f(counts):
    return sum((Counter({name.rstrip("f"): count}) for name, count in counts.items()), Counter())


@pytest.fixture(scope="module")
def built(nvcc, tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    (folder / "main.cu").write_text(PROGRAM)
    nvcc("13.0", *gencode("sm_80", "compute_80"), "main.cu", "-o", "program", cwd=folder)
    for name, targets in (
        ("a", ["sm_80", "sm_90"]),
        ("b", ["sm_80", "sm_90"]),
        ("hopper", ["sm_90a"]),
        ("c", ["sm_90"]),
        ("d", ["sm_90"]),
    ):
        (folder / f"{name}.cu").write_text(KERNEL.format(name=name))
        nvcc("13.0", *gencode(*targets), "-Xcompiler=-fPIC", "-c", f"{name}.cu", cwd=folder)
    nvcc("13.0", "-shared", "a.o", "b.o", "hopper.o", "-o", "libgood.so", cwd=folder)
    nvcc("13.0", "-shared", "a.o", "c.o", "d.o", "-o", "libtoken.so", cwd=folder)
    sh("ar", "rcs", "libstatic.a", "a.o", "hopper.o", cwd=folder)
    return folder


@pytest.mark.parametrize("version", ["11.8", "12.1", "12.4", "12.8", "12.9", "13.0", "13.2", "13.5"])
def test_it_agrees_with_cuobjdump(imagegen, nvcc, catalog, tmp_path, version):
    toolkit = catalog.toolkits[tuple(map(int, version.split(".")))]
    # cuobjdump 13 itself rejects the sm_90a cubins of nvcc before 12.8.
    special = [
        f"sm_{sm}{suffix}"
        for sm, suffix in ((90, "a"), (100, "f"), (120, "a"))
        if (sm, suffix) in toolkit.targets and 100 in toolkit.sms
    ]
    (tmp_path / "main.cu").write_text(PROGRAM)
    nvcc(
        version,
        *gencode("sm_75", "sm_86", "compute_86", *special),
        "-Xfatbin=-compress-all",
        "main.cu",
        "-o",
        "program",
        cwd=tmp_path,
    )
    (file,) = imagegen("inspect", tmp_path / "program", "--json").json["files"]
    assert (without_f(file["cubins"]), set(file["ptx"])) == by_cuobjdump(tmp_path / "program")
    assert set(file["sm"]) == {"75", "86", *(each[3:] for each in special)}
    assert tuple(map(int, file["ptx_version"].split("."))) == toolkit.ptx_isa


def test_a_real_libtorch(imagegen, torch_wheel, tmp_path):
    with zipfile.ZipFile(torch_wheel) as wheel:
        library = wheel.extract("torch/lib/libtorch_cuda.so", tmp_path)
    (file,) = imagegen("inspect", library, "--json").json["files"]
    assert (without_f(file["cubins"]), set(file["ptx"])) == by_cuobjdump(library)
    assert [imagegen("inspect", library, "--gpu", sm).code for sm in ("70", "75", "89", "121", "130")] == [
        1,
        0,
        0,
        0,
        1,
    ]


@pytest.mark.parametrize(
    ("name", "host", "codes"),
    [
        ("program", "--gpu 90 --driver 580", set()),
        ("program", "--gpu 90 --driver 570", {"ptx-too-new"}),
        ("program", "--gpu 75", {"sm-not-built"}),
        ("libgood.so", "--gpu 86", set()),
        ("libtoken.so", "--gpu 80", {"sm-not-built"}),
        ("libstatic.a", "--gpu 80", set()),
    ],
)
def test_which_files_fail_on_a_host(imagegen, built, name, host, codes):
    done = imagegen("inspect", built / name, *host.split(), "--json")
    assert (done.codes, done.code) == (codes, bool(codes))


@pytest.mark.parametrize(("version", "codes"), [("12.9", set()), ("13.0", {"driver-too-old"})])
def test_a_static_runtime_is_judged_against_the_driver(imagegen, nvcc, built, tmp_path, version, codes):
    nvcc(version, *gencode("sm_90"), built / "main.cu", "-o", "program", cwd=tmp_path)
    assert (
        imagegen("inspect", tmp_path / "program", "--gpu", "90", "--driver", "570", "--json").codes == codes
    )


def test_real_ptx_that_a_c_program_keeps_as_a_string(imagegen, nvcc, built, tmp_path):
    nvcc("12.4", "-ptx", "-arch=compute_86", built / "a.cu", "-o", "a.ptx", cwd=tmp_path)
    text = json.dumps((tmp_path / "a.ptx").read_text())
    (tmp_path / "main.c").write_text(f"int puts(const char*); int main(void) {{ return puts({text}); }}")
    sh("gcc", "main.c", "-o", "program", cwd=tmp_path)
    (file,) = imagegen("inspect", tmp_path / "program", "--json").json["files"]
    assert (file["ptx"], file["ptx_version"]) == (["86"], "8.4")


@pytest.mark.parametrize(
    ("flag", "name", "key"),
    [("-cubin", "k.cubin", "sm"), ("-fatbin", "k.fatbin", "sm"), ("-ptx", "k.ptx", "ptx")],
)
@pytest.mark.parametrize("version", ["12.4", "13.5"])
def test_bare_device_files(imagegen, nvcc, built, tmp_path, version, flag, name, key):
    nvcc(
        version,
        flag,
        *gencode("compute_90a" if key == "ptx" else "sm_90a"),
        built / "a.cu",
        "-o",
        name,
        cwd=tmp_path,
    )
    assert imagegen("inspect", tmp_path / name, "--json").json["files"][0][key] == ["90a"]


def test_archives_are_never_unpacked_and_damage_stops_nothing(imagegen, built, project):
    root = project()
    good = (built / "libgood.so").read_bytes()
    with zipfile.ZipFile(root / "k-1-py3-none-any.whl", "w", zipfile.ZIP_DEFLATED) as wheel:
        wheel.writestr("k/cut.so", good[: len(good) // 2])
        wheel.writestr("../../escaped.so", good)
    with tarfile.open(root / "layer.tar.gz", "w:gz") as tar:
        tar.add(root / "k-1-py3-none-any.whl", "/abs/inner.whl")
    (root / "cut.whl").write_bytes((root / "k-1-py3-none-any.whl").read_bytes()[:5000])
    (root / "loop").symlink_to(root)
    before = set(root.parent.parent.rglob("escaped.so"))
    answer = imagegen("inspect", ".", "--json").json
    assert [file["path"] for file in answer["files"]] == [
        "k-1-py3-none-any.whl!../../escaped.so",
        "layer.tar.gz!abs/inner.whl!../../escaped.so",
    ]
    assert [each["path"].split("!")[-1] for each in answer["unreadable"]] == [
        "cut.whl",
        "k/cut.so",
        "k/cut.so",
    ]
    assert set(root.parent.parent.rglob("escaped.so")) == before
    assert imagegen("inspect", ".", "--gpu", "80", "--json").json["verdict"] == "unknown"


def test_mutated_binaries_are_read_or_reported(built, tmp_path):
    chance = random.Random(6)
    wheel = io.BytesIO()
    with zipfile.ZipFile(wheel, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(built / "a.o", "a.o")
    originals = {
        "a.o": (built / "a.o").read_bytes(),
        "a.a": (built / "libstatic.a").read_bytes(),
        "a.whl": wheel.getvalue(),
    }
    outcomes = Counter()
    for _ in range(1500):
        name, original = chance.choice(list(originals.items()))
        data = bytearray(original)
        for _ in range(chance.randint(1, 6)):
            # Aim at the headers and tables, where a wrong byte matters.
            near = chance.choice(
                [
                    0,
                    max(0, original.find(b"\x50\xed\x55\xba")),
                    chance.randrange(max(0, len(data) - 2000), len(data)),
                ]
            )
            data[min(len(data) - 1, near + chance.randrange(130))] = chance.choice(
                [0, 0x7F, 0xFF, chance.randrange(256)]
            )
        (tmp_path / name).write_bytes(
            data[: chance.choice([len(data), len(data), chance.randrange(len(data))])]
        )
        scan = Scan()
        scan.add_path(tmp_path / name)
        assert all(each.path.startswith(str(tmp_path / name)) for each in (*scan.binaries, *scan.unreadable))
        outcomes[bool(scan.binaries), bool(scan.unreadable)] += 1
    assert min(outcomes[True, False], outcomes[False, True]) > 100


def test_an_image_is_scanned_without_running_it(imagegen, built):
    dockerfile = 'FROM scratch\nCOPY libtoken.so /app/\nENV CUDA_VERSION=13.0.3\nENTRYPOINT ["/missing"]'
    sh("docker", "buildx", "build", "-q", "-t", "scanned:1", "-f", "-", built, input=dockerfile)
    assert [file["path"] for file in imagegen("inspect", "scanned:1", "--json").json["files"]] == [
        "/app/libtoken.so"
    ]
    check = ["check", "--image", "scanned:1", "--gpu", "A100", "--driver", "580", "--json"]
    assert imagegen(*check).codes == set()
    assert imagegen(*check, "--scan").codes == {"sm-not-built", "cannot-start", "missing-library"}


@pytest.mark.parametrize("version", ["11.8", "12.9", "13.0"])
def test_the_default_target_is_what_nvcc_takes(nvcc, tmp_path, version):
    (tmp_path / "main.cu").write_text(PROGRAM)
    nvcc(version, "-c", "main.cu", cwd=tmp_path)
    sm = str(default_target(parse_version(version)).sm)
    assert by_cuobjdump(tmp_path / "main.o") == ({sm: 1}, {sm})
