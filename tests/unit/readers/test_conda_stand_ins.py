"""Conda's frameworks, for which a wheel stands in."""

import pytest


def environment(*specs, channel="defaults"):
    return f"channels: [{channel}]\ndependencies:\n" + "".join(f"  - {spec}\n" for spec in specs)


def outcome(stack):
    if any(gap.matters for gap in stack.gaps):
        return "gap"
    builds = [each.build for each in stack.packages if each.name.startswith(("tensorflow", "torch"))]
    return ", ".join(f"{each.version} {each.cuda[0] if each.cuda else 'cpu'}" for each in builds)


@pytest.mark.parametrize(
    ("specs", "channel", "expected"),
    [
        (["tensorflow-gpu=1.15.0"], "defaults", "1.15.0 10"),
        (["tensorflow=1.13.1=gpu_py36_0", "keras-gpu=2.2.4", "cudatoolkit=10.0"], "defaults", "1.13.1 10"),
        (["tensorflow=1.15.0=mkl_py36_0", "cudatoolkit=10.0"], "defaults", "1.15.0 cpu"),
        (["tensorflow-gpu=2.16.1"], "defaults", "2.16.1 12"),
        (["tensorflow=2.11.0"], "conda-forge", "2.11.0 11"),
        (["tensorflow=2.15.0=cuda120py311_0"], "conda-forge", "2.15.0 12"),
        (["tensorflow=2.15.0=cuda118py311_0"], "conda-forge", "gap"),
        (["tensorflow-gpu=2.4.1"], "defaults", "gap"),
        (["tensorflow-gpu=2.4.1", "cudatoolkit=10.1"], "defaults", "2.4.1 10"),
        (["tensorflow=2.11.0"], "defaults", "gap"),
        (["tensorflow-gpu=2"], "defaults", "gap"),
        (["keras-gpu=2.2.4"], "defaults", "gap"),
        (["pytorch=1.7.1", "torchaudio=0.7.2", "cudatoolkit=11.0"], "pytorch", "1.7.1 11"),
        (["pytorch", "torchaudio=0.7.2", "cudatoolkit=11.0"], "pytorch", "1.7.1 11"),
        (["pytorch=1.0.1", "cudatoolkit=10.0"], "pytorch", "1.0.1 10"),
    ],
)
def test_which_build_conda_takes(read, specs, channel, expected):
    assert outcome(read({"environment.yml": environment(*specs, channel=channel)})) == expected


@pytest.mark.parametrize(
    ("before", "expected"), [("", "2.11.0 cpu"), ("CONDA_OVERRIDE_CUDA=11.2 ", "2.11.0 11")]
)
def test_a_build_shows_conda_forge_no_gpu(read, before, expected):
    steps = f"FROM condaforge/miniforge3\nRUN {before}conda install -y tensorflow=2.11.0"
    assert outcome(read({"Dockerfile": steps})) == expected


def test_a_package_that_is_named_for_a_cuda_chooses_it(read):
    stack = read({"environment.yml": environment("pytorch=1.9.0", "dgl-cuda11.1", channel="pytorch")})
    assert stack.package("torch").variant == "cu111"
    assert any("dgl-cuda11.1 holds GPU code" in gap.what for gap in stack.gaps)


@pytest.mark.parametrize(
    ("cupy", "cuda", "wheel"), [("10.6.0", "10.2", "cupy-cuda102"), ("12.3.0", "11.8", "cupy-cuda11x")]
)
def test_the_wheel_for_condas_cupy(read, cupy, cuda, wheel):
    stack = read({"environment.yml": environment(f"cupy={cupy}", f"cudatoolkit={cuda}")})
    assert stack.package(wheel).build.version == cupy
