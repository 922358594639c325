import pytest

from tests.published_wheels import serve


@pytest.fixture(autouse=True)
def no_engine_and_no_overlay(monkeypatch, tmp_path):
    """Unit tests judge by the bundled catalog, whatever images this machine has."""
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/no.sock")
    for name in ("IMAGEGEN_CATALOG", "CUDA_VISIBLE_DEVICES", "NVIDIA_VISIBLE_DEVICES"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def no_better_stack(monkeypatch):
    """`check` does not search for a stack that works. That has its own tests, and takes most of the time."""
    monkeypatch.setattr("imagegen.solve.report.working_alternative", lambda *arguments: None)


@pytest.fixture
def index(monkeypatch, tmp_path):
    yield from serve(monkeypatch, tmp_path)
