"""How a compose service asks for its GPU. Compose 5.5 refused each of the faulty requests."""

import pytest

SERVICE = "services:\n  app:\n    image: nvidia/cuda:12.4.1-base-ubuntu22.04\n"


def check(imagegen, project, text):
    project(files={"compose.yaml": text})
    return imagegen("check", "compose.yaml", "--gpu", "A100", "--driver", "580")


@pytest.mark.parametrize(
    ("device", "words"),
    [
        ("{capabilities: [gpu], count: all}", "Verdict: ok"),
        ("{capabilities: [gpu], device_ids: ['0']}", "Verdict: ok"),
        ("{driver: nvidia, count: 1}", "`capabilities` is missing"),
        ("{capabilities: gpu}", "`capabilities` is missing"),
        ("{capabilities: [[gpu]]}", "`capabilities` is missing"),
        ("{capabilities: [gpu], count: 1, device_ids: ['0']}", "both"),
        ("{capabilities: [gpu], device_ids: '0'}", "`device_ids` is not"),
    ],
)
def test_a_reserved_device(imagegen, project, device, words):
    deploy = "    deploy: {resources: {reservations: {devices: [" + device + "]}}}"
    said = check(imagegen, project, SERVICE + deploy).said
    assert words in said
    assert "asks for no GPU" not in said


def test_a_service_on_cuda_that_asks_for_no_gpu_is_told(imagegen, project):
    done = check(imagegen, project, SERVICE)
    assert (done.code, "asks for no GPU" in done.said) == (0, True)
