import pytest

from core.formats.load import load_dataset
from tests.inputs.making import PHOTO, write


@pytest.fixture
def load(tmp_path):
    """Loads a folder of these files and, unless `photo` is None, a.jpg."""

    def run(files, photo=PHOTO):
        return load_dataset(write(tmp_path / "set", ({"a.jpg": photo} if photo else {}) | files))

    return run
