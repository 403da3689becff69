import time

import pytest

from core.data.dataset import Dataset
from core.formats.samples import load_sample
from core.workspace.store import Workspace


@pytest.fixture
def workspace(tmp_path):
    opened = Workspace(tmp_path / "workspace")
    yield opened
    for job in reversed(opened.jobs.all()):
        opened.jobs.cancel(job.id)


@pytest.fixture
def project(workspace):
    return workspace.create("Birds")


@pytest.fixture(scope="session")
def swans():
    """Six that train and one that tests."""
    photos = [
        photo
        for photo in load_sample("scenes", outlines=True).photos
        if {item.label for item in photo.objects} == {"swan"}
    ]
    return Dataset((*photos[:6], photos[-1]))


@pytest.fixture
def entry(project, swans):
    return project.add_dataset(swans, "Swans")


@pytest.fixture(scope="session")
def until():
    def wait(condition):
        deadline = time.monotonic() + 240
        while not (result := condition()):
            assert time.monotonic() < deadline
            time.sleep(0.03)
        return result

    return wait
