import shlex

import pytest

CUDA = "--image nvidia/cuda:"
NGC = "--image nvcr.io/nvidia/pytorch:"

# The options, the verdict, and a code that must be among the findings.
CASES = [
    # Cubins and PTX.
    ("--gpu 89 --sm 80", "ok", None),
    ("--gpu 80 --sm 86", "fails", "sm-not-built"),
    ("--gpu 120 --sm 100", "fails", "sm-not-built"),
    ("--gpu 120 --sm 90+PTX", "ok", "runs-through-ptx"),
    ("--gpu 100 --sm compute_90a", "fails", "sm-not-built"),
    ("--gpu 103 --sm 100a", "fails", "sm-not-built"),
    ("--gpu 103 --sm 100f", "ok", None),
    ("--gpu 120 --sm compute_100f", "fails", "sm-not-built"),
    ("--gpu 89 --sm 87", "fails", "sm-not-built"),
    ("--gpu 80 --gpu 90 --sm 80", "fails", "sm-not-built"),
    # The driver against the toolkit.
    ("--gpu A30 --driver 560.35.03 --cuda 13.0 --sm 80", "fails", "driver-too-old"),
    ("--gpu A30 --driver 535.54.03 --cuda 12.8 --sm 80", "ok", "minor-version-compatibility"),
    ("--gpu A30 --driver 535.54.03 --cuda 12.8 --sm 75+PTX", "fails", "ptx-too-new"),
    ("--gpu A30 --driver 535.54.03 --cuda 12.8", "risky", "ptx-too-new"),
    ("--gpu A30 --driver 555.42.02 --cuda 12.6 --sm 75+PTX", "ok", "runs-through-ptx"),
    ("--gpu T4 --driver 450.51.06 --cuda 11.8 --sm 75", "fails", "driver-too-old"),
    ("--gpu T4 --driver 450.80.02 --cuda 11.8 --sm 75", "ok", None),
    ("--gpu T4 --driver 451.82 --cuda 11.8 --sm 75", "fails", "driver-too-old"),
    ("--gpu T4 --driver 418.67 --cuda 10.2 --sm 75", "fails", "driver-too-old"),
    ("--driver 340.108 --cuda 11.8", "fails", "driver-too-old"),
    # The driver against the GPU.
    ("--gpu P40 --driver 590.44.01 --cuda 12.6", "fails", "driver-dropped-gpu"),
    ("--gpu K80 --driver 510.47.03 --cuda 11.4", "fails", "driver-dropped-gpu"),
    ("--gpu 5080 --driver 550.54.14 --cuda 12.4 --sm 90+PTX", "fails", "driver-too-old"),
    # The toolkit.
    ("--no-host --cuda 11.7 --sm 89", "fails", "toolkit-too-old-for-gpu"),
    ("--no-host --cuda 11.8 --sm 90a", "fails", "toolkit-too-old-for-gpu"),
    ("--no-host --cuda 12.8 --sm 100f", "fails", "toolkit-too-old-for-gpu"),
    ("--no-host --cuda 13.0 --sm 70", "fails", "toolkit-dropped-gpu"),
    ("--no-host --cuda 13.0 --sm 101", "fails", "toolkit-dropped-gpu"),
    ("--gpu L4 --cuda 11.7", "risky", "toolkit-too-old-for-gpu"),
    ("--gpu B200 --cuda 12.4", "fails", "toolkit-too-old-for-gpu"),
    ("--no-host --cuda 12.4 --gcc 14", "fails", "host-compiler-too-new"),
    ("--no-host --cuda 12.4 --gcc 13.2", "ok", None),
    ("--no-host --cuda 12.7", "unknown", "unknown-toolkit"),
    ("--gpu A100 --cuda 10.1", "fails", "toolkit-too-old-for-gpu"),
    # The start-up requirement and the compat library.
    (f"--gpu 3080 --driver 550.54.14 {CUDA}12.6.3-devel-ubuntu22.04", "fails", "container-requirement"),
    (f"--gpu A40 --driver 550.54.14 {CUDA}12.6.3-devel-ubuntu22.04", "ok", "forward-compatibility"),
    (f"--gpu A40 --driver 545.23.08 {CUDA}12.6.3-devel-ubuntu22.04", "fails", "container-requirement"),
    (
        f"--gpu A40 --driver 535.54.03 {CUDA}13.0.0-devel-ubuntu22.04 --sm compute_80",
        "ok",
        "runs-through-ptx",
    ),
    (f"--gpu 3080 --driver 525.60.13 {CUDA}12.1.1-base-ubuntu22.04", "fails", "forward-compat-unsupported"),
    (f"--gpu 86 --driver 550.54.14 {CUDA}12.6.3-devel-ubuntu22.04", "risky", "container-requirement"),
    (f"--gpu A40 --gpu 3080 --driver 550 {CUDA}12.6.3-devel-ubuntu22.04", "fails", "container-requirement"),
    (f"--gpu A6000 --driver 537.13 {CUDA}12.6.3-devel-ubuntu22.04", "fails", "container-requirement"),
    (f"--gpu A6000 --driver 537.13 {CUDA}12.6.3-devel-ubuntu22.04 --attach cdi --sm 86", "ok", None),
    (
        f"--gpu 3080 --driver 550 {CUDA}12.6.3-devel-ubuntu22.04 --attach cdi",
        "fails",
        "forward-compat-unsupported",
    ),
    (f"--gpu H100 --driver 580 {CUDA}13.4.2-devel-ubuntu24.04", "unknown", "unverified"),
    (f"--gpu 3080 --driver 535 {NGC}24.05-py3", "risky", "forward-compat-unsupported"),
    (f"--gpu 3080 --driver 470 {NGC}24.05-py3", "fails", "driver-too-old"),
    (f"--gpu V100 --driver 570 {NGC}25.03-py3", "fails", "sm-not-built"),
    ("--gpu 3080 --driver 535 --image pytorch/pytorch:2.7.1-cuda12.8-cudnn9-runtime", "ok", "unverified"),
    (
        "--gpu 3080 --driver 550 --image pytorch/pytorch:2.7.1-cuda12.8-cudnn9-devel",
        "fails",
        "container-requirement",
    ),
    # Tags.
    (f"--no-host {CUDA}11.7.0-devel-ubuntu22.04", "fails", "image-not-found"),
    (f"--no-host {CUDA}latest", "fails", "image-not-found"),
    (f"--no-host {CUDA}12.4-devel-ubuntu22.04", "fails", "image-not-found"),
    (f"--no-host {CUDA}12.4.1-cudnn8-devel-ubuntu22.04", "fails", "image-not-found"),
    (f"--no-host {CUDA}12.1.1-devel-ubuntu24.04", "fails", "image-not-found"),
    (f"--no-host {CUDA}13.1.0-cudnn-runtime-ubuntu24.04", "fails", "image-not-found"),
    (f"--no-host {CUDA}13.0.2-base-ubuntu24.04", "ok", None),
    (f"--no-host {CUDA}13.0.3-devel-rockylinux9", "risky", "unverified"),
    ("--no-host --image mirror.example:5000/hub/nvidia/cuda:12.4.1-base-ubuntu22.04", "ok", None),
    ("--no-host --image pytorch/pytorch:2.8.0-cuda12.4-cudnn9-runtime", "fails", "image-not-found"),
    ("--no-host --image acme/trainer:1", "unknown", "unknown-image"),
    (f"--no-host {CUDA}12.4.1-runtime-ubuntu22.04 --needs extensions", "fails", "no-compiler"),
    # Frameworks.
    ("--gpu 1070 --framework torch==2.8.0+cu128", "fails", "sm-not-built"),
    ("--gpu 5070 --framework torch==2.7.0", "fails", "sm-not-built"),
    ("--gpu 5070 --framework torch==2.7.0+cu128", "ok", None),
    ("--gpu L4 --framework torch==1.12.1+cu116", "risky", "toolkit-too-old-for-gpu"),
    ("--gpu L4 --framework torch==1.12.1+cu116 --needs jit", "fails", "toolkit-too-old-for-gpu"),
    ("--gpu L4 --driver 570 --framework torch==2.11.0", "fails", "driver-too-old"),
    ("--gpu A30 --framework torch==1.7.1+cu101", "fails", "sm-not-built"),
    ("--gpu A30 --framework torch==1.6.0+cu111", "unknown", "unknown-release"),
    (f"--gpu 'Jetson Nano' {CUDA}11.8.0-base-ubuntu22.04", "fails", "unsupported-platform"),
    ("--gpu L4 --framework torch==2.99.0", "unknown", "unknown-release"),
    ("--no-host --cuda 13.0 --framework torch==2.8.0+cu128", "risky", "framework-toolkit-mismatch"),
    ("--no-host --cuda 13.0 --framework torch==2.8.0+cu128 --sm 90", "fails", "framework-toolkit-mismatch"),
    ("--no-host --cuda 12.9 --framework torch==2.8.0+cu128 --sm 100f", "fails", "framework-unknown-arch"),
    (
        "--no-host --cuda 12.8 --gcc 14 --framework torch==2.11.0+cu128 --sm 90",
        "fails",
        "host-compiler-too-new",
    ),
    ("--gpu M10 --framework jax==0.6.2", "fails", "sm-not-built"),
    ("--gpu V100 --driver 580 --framework jax[cuda13]==0.10.2", "fails", "sm-not-built"),
    ("--gpu T4 --driver 470 --framework jax==0.10.2+cuda12", "fails", "driver-too-old"),
    ("--gpu 5090 --driver 580 --framework tensorflow==2.21.0", "risky", "runs-through-ptx"),
    ("--gpu M60 --framework tensorflow==2.18.0", "fails", "sm-not-built"),
    ("--no-host --cuda 12.2 --framework tensorflow==2.13.0", "fails", "framework-toolkit-mismatch"),
    ("--no-host --cuda 13.0 --framework cupy-cuda12x==14.2.0", "fails", "framework-toolkit-mismatch"),
    ("--gpu L4 --cuda 12.6 --framework cupy", "ok", None),
    # Memory pools.
    ("--gpu M60 --driver 580 --cuda 12.4 --needs memory-pools", "fails", "memory-pools-unsupported"),
    ("--gpu 'NVIDIA A10-8Q' --cuda 12.4 --needs memory-pools", "fails", "memory-pools-unsupported"),
    ("--gpu V100 --driver 450.102.04 --cuda 11.4 --needs memory-pools", "fails", "memory-pools-unsupported"),
    ("--gpu P100 --driver 535 --cuda 12.2 --needs memory-pools", "ok", None),
    ("--gpu M60 --cuda 11.8 --framework fastertransformer --sm 52", "fails", "memory-pools-unsupported"),
    ("--gpu M60 --cuda 11.1 --framework fastertransformer --sm 52", "fails", "known-issue"),
    ("--gpu 'GRID T4-8C' --cuda 11.1 --framework fastertransformer --sm 75", "ok", None),
    # Projects that users compile.
    ("--no-host --cuda 12.8 --framework fastertransformer --sm 120", "fails", "framework-unknown-arch"),
    ("--gpu A100 --cuda 11.8 --framework fastertransformer --sm 75", "ok", "runs-through-ptx"),
    ("--no-host --cuda 13.0 --framework cutlass", "risky", "known-issue"),
    ("--no-host --cuda 12.9 --framework dfdx --sm 61", "fails", "known-issue"),
    ("--gpu 3090 --driver 535 --cuda 12.8 --framework dfdx --sm 86", "fails", "ptx-too-new"),
    ("--gpu T4 --framework flash-attn", "fails", "known-issue"),
    ("--gpu T4 --framework flash-attn==1.0.9", "ok", None),
    ("--gpu V100 --framework vllm", "fails", "known-issue"),
    ("--no-host --cuda 12.8 --framework llama.cpp --sm 120", "ok", "known-issue"),
    # Other platforms.
    (f"--gpu Orin {CUDA}12.6.3-devel-ubuntu22.04", "fails", "unsupported-platform"),
    ("--gpu Orin --cuda 12.6 --sm 87", "ok", None),
    (f"--gpu GH200 {CUDA}12.1.1-devel-centos7", "fails", "image-not-found"),
    ("--gpu T4 --platform arm64 --framework torch==2.13.0+cu130", "fails", "sm-not-built"),
    ("--gpu GH200 --framework tensorflow", "fails", "unsupported-platform"),
    # Newer than the catalog.
    ("--gpu H100 --driver 700.10 --cuda 13.0 --sm 90", "ok", "catalog-behind"),
    ("--gpu H100 --driver 700.10 --cuda 13.9 --sm 90", "unknown", "catalog-behind"),
    ("--gpu V100 --driver 700.10 --cuda 12.4", "fails", "driver-dropped-gpu"),
    ("--gpu H100 --driver 580 --cuda 13.9 --sm 90", "ok", "catalog-behind"),
    ("--gpu H100 --driver 580 --cuda 13.9 --sm compute_90", "fails", "ptx-too-new"),
    ("--gpu H100 --driver 580 --cuda 14.0 --sm 90", "fails", "driver-too-old"),
    ("--gpu 140 --sm 120+PTX", "ok", "catalog-behind"),
    ("--gpu 140 --framework torch==2.16.0", "fails", "sm-not-built"),
]


@pytest.mark.parametrize(("options", "verdict", "code"), CASES)
@pytest.mark.usefixtures("no_better_stack")
def test_verdict(imagegen, options, verdict, code):
    done = imagegen("check", *shlex.split(options), "--json")
    findings = done.json["findings"]
    assert done.json["verdict"] == verdict, findings
    assert done.code == (verdict in ("fails", "unknown"))
    assert code is None or code in [each["code"] for each in findings]
    assert all(each["message"] and each["remedy"] for each in findings)


def test_every_finding_is_reported(imagegen):
    options = f"--gpu M60 --driver 590 {CUDA}12.2.2-devel-ubuntu22.04 --sm 80 --gcc 14 --needs memory-pools"
    assert imagegen("check", *options.split(), "--json").codes == {
        "driver-dropped-gpu",
        "sm-not-built",
        "host-compiler-too-new",
        "memory-pools-unsupported",
    }


def test_the_pool_remedy_does_not_send_people_to_a_new_driver(imagegen):
    done = imagegen("check", "--gpu", "GTX 970", "--cuda", "11.8", "--framework", "fastertransformer")
    assert "No driver or image upgrade cures this" in done.said
    assert "-DCUDA_MEMORY_POOL_DISABLED" in done.said


def test_strict_fails_what_is_only_risky(imagegen):
    options = ["check", "--gpu", "L4", "--cuda", "11.7"]
    assert (imagegen(*options).code, imagegen(*options, "--strict").code) == (0, 1)


def test_skipped_rules_are_named(imagegen):
    assert "No driver is known" in imagegen("check", "--gpu", "L4", "--cuda", "12.4").said


def test_the_four_cuda_versions_are_told_apart(imagegen):
    options = f"--gpu L4 --driver 570 {CUDA}12.4.1-runtime-ubuntu22.04 --cuda 12.2 --framework torch==2.7.1"
    versions = imagegen("check", *options.split(), "--json").json["cuda_versions"]
    assert versions == {"driver": "12.8", "image": "12.4", "nvcc": "12.2", "wheel": "12.6"}


def test_a_deleted_tag_is_replaced_within_its_minor(imagegen):
    done = imagegen("check", "--no-host", *f"{CUDA}11.7.0-runtime-ubuntu22.04".split(), "--json")
    assert done.json["suggestion"]["image"] == "nvidia/cuda:11.7.1-runtime-ubuntu22.04"


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("--no-host", "nothing to check"),
        ("--no-host --cuda 12", "major.minor"),
        ("--no-host --sm 8", "not an SM"),
        ("--no-host --framework pytroch", "Did you mean 'pytorch'"),
        ("--no-host --framework torch --framework torch==2.8.0", "Name one"),
        ("--no-host --cuda 12.4 --needs pools", "memory-pools"),
        ("--gpu L4 --driver 12.4 --cuda 12.4", "not a driver version"),
        ("--no-host --gpu L4 --cuda 12.4", "contradicts"),
        ("--no-host --image 'a b'", "not an image reference"),
    ],
)
def test_bad_options_exit_2(imagegen, options, said):
    done = imagegen("check", *shlex.split(options))
    assert (done.code, done.out) == (2, "")
    assert said in done.said


@pytest.mark.parametrize(
    ("image", "gpu", "driver", "more", "verdict"),
    [
        ("2.8.0-cuda12.9-cudnn9-devel", "A100", "550.127.05", [], "ok"),
        ("1.6.0-cuda10.1-cudnn7-devel", "T4", "470.256.02", [], "ok"),
        ("1.6.0-cuda10.1-cudnn7-devel", "T4", "470.256.02", ["--sm", "75"], "unknown"),
    ],
)
def test_pytorchs_devel_images(imagegen, image, gpu, driver, more, verdict):
    done = imagegen(
        "check", "--image", f"pytorch/pytorch:{image}", "--gpu", gpu, "--driver", driver, *more, "--json"
    )
    assert done.json["verdict"] == verdict, done.said
