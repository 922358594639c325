"""Rust builds whose dependencies compile CUDA code."""

import pytest

from imagegen.model.steps import FailingStep
from imagegen.model.targets import spell

PACKAGE = '[package]\nname = "app"\n'
CANDLE = '[dependencies]\ncandle-core = "0.8"\n[features]\nfast = ["candle-core/cuda"]\n'
LLAMA = '[dependencies]\nllama-cpp-2 = { version = "0.1", features = ["cuda"] }\n'
LOCK = '[[package]]\nname = "llama-cpp-sys-2"\nversion = "{}"\n'
PORTABLE = "compute_50,compute_61,compute_70,compute_75,compute_80,86,89"


@pytest.fixture
def built(read):
    def call(step, files, cuda="12.6.3"):
        steps = f"FROM nvidia/cuda:{cuda}-devel-ubuntu22.04\nWORKDIR /src\nCOPY . .\nRUN {step}\n"
        stack = read({"Dockerfile": steps} | files)
        if any(isinstance(gap, FailingStep) for gap in stack.gaps):
            return "stops"
        return "gap" if any(gap.matters for gap in stack.gaps) else spell(stack.targets)

    return call


@pytest.mark.parametrize(
    ("step", "manifest", "expected"),
    [
        ("cargo build --features fast", CANDLE, "stops"),
        ("cargo +nightly install --path . -F app/fast", CANDLE, "stops"),
        ("CUDA_COMPUTE_CAP=80 cargo build --features fast", CANDLE, "compute_80"),
        ("cargo build", f'{CANDLE}default = ["fast"]', "stops"),
        ("cargo build --no-default-features", f'{CANDLE}default = ["fast"]', "gap"),
        ("cargo build", '[dependencies]\nml = { package = "candle-nn", features = ["cuda"] }', "stops"),
        ("cargo build", '[dependencies]\ncandle-nn = { features = ["cuda"], optional = true }', "gap"),
        ("cargo build", '[target."cfg(windows)".dependencies]\ncandle-nn.features = ["cuda"]', "gap"),
        ("cargo build", '[features]\ndefault = ["a"]\na = ["default"]', "gap"),
        ("cargo build --features cuda", "[dependencies]\nlog = {\n}", "gap"),
    ],
)
def test_candle_needs_to_be_told_its_gpu(built, step, manifest, expected):
    assert built(step, {"Cargo.toml": PACKAGE + manifest}) == expected


@pytest.mark.parametrize(("member", "expected"), [("server", "stops"), ("client", "gap")])
def test_features_pass_through_a_workspace(built, member, expected):
    files = {
        "Cargo.toml": '[workspace]\nmembers = ["*"]\n[workspace.dependencies]\napp.path = "model"',
        "model/Cargo.toml": PACKAGE + CANDLE,
        "client/Cargo.toml": '[package]\nname = "client"',
        "server/Cargo.toml": '[package]\nname = "server"\n'
        '[dependencies]\napp = { workspace = true, features = ["fast"] }',
    }
    assert built(f"cargo build -p {member}", files) == expected


@pytest.mark.parametrize(
    ("version", "step", "expected"),
    [
        ("0.1.141", "cargo build", PORTABLE),
        ("0.1.100", "cargo build", "gap"),
        ("0.1.141", "RUSTFLAGS=-Ctarget-cpu=native cargo build", "gap"),
        ("0.1.141", "CMAKE_CUDA_ARCHITECTURES=86-real cargo build", "86"),
    ],
)
def test_llama_cpps_crate_takes_its_own_list(built, version, step, expected):
    assert built(step, {"Cargo.toml": PACKAGE + LLAMA, "Cargo.lock": LOCK.format(version)}) == expected


def test_cuda_13_leaves_the_old_gpus_out(built):
    files = {"Cargo.toml": PACKAGE + LLAMA, "Cargo.lock": LOCK.format("0.1.141")}
    assert built("cargo build", files, cuda="13.0.2") == "compute_75,compute_80,86,89"


def test_another_crate_for_cuda_is_not_read_with_it(built):
    manifest = f'{PACKAGE}{LLAMA}ort = {{ features = ["cuda"] }}'
    assert built("cargo build", {"Cargo.toml": manifest, "Cargo.lock": LOCK.format("0.1.141")}) == "gap"
