"""Fixtures that tests of every area share."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from core.data.dataset import Dataset
from core.formats.samples import SAMPLE_DATA, load_sample
from tests.installation import installed, repository  # noqa: F401

ROOT = Path(__file__).parents[1]

# The same examples on every run, and no verdict that depends on the machine's speed.
settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow])
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_workspace(tmp_path_factory):
    """Keeps every test, and every process that it starts, out of the user's own workspace."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SHAPEWRIGHT_WORKSPACE", str(tmp_path_factory.mktemp("workspace")))
        yield


@pytest.fixture(scope="session", autouse=True)
def stage_folder(tmp_path_factory):
    """Holds one stage cache for the servers of all workers in this run, so that each sample is learnt once."""
    own = tmp_path_factory.getbasetemp()
    folder = (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "stages"
    folder.mkdir(exist_ok=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TEST_STAGE_FOLDER", str(folder))
        yield


@pytest.fixture(scope="session")
def sample_folder():
    """Holds train.json, test.json and their photos."""
    return SAMPLE_DATA / "scenes"


@pytest.fixture(scope="session")
def sample():
    return load_sample("scenes")


@pytest.fixture(scope="session")
def sample_train(sample):
    return Dataset(tuple(photo for photo in sample.photos if photo.split == "train"))


@pytest.fixture(scope="session")
def sample_test(sample):
    return Dataset(tuple(photo for photo in sample.photos if photo.split == "test"))


@pytest.fixture(scope="session")
def run_cli():
    """Runs `shapewright ARGS` in a process of its own, and fails the test unless it exits with `status`."""

    def run(*args, status=0):
        command = [sys.executable, "-m", "core", *map(str, args)]
        result = subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8", timeout=600)
        assert result.returncode == status, result.stderr
        return result

    return run


@pytest.fixture(autouse=True)
def own_main_module(monkeypatch):
    """AppTest leaves its script as `__main__`, which a later test's child process would then run."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
