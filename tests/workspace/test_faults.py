import pytest

from benchmarks import faults
from core.base.errors import ShapewrightError
from core.workspace.records import DataEntry

resource = pytest.importorskip("resource", reason="These faults need POSIX.")


def test_fifty_kills_lose_nothing(tmp_path):
    result = faults.kills(tmp_path, saves=42, trainings=8)
    assert (result["faults"], result["losses"]) == (50, 0)


def test_a_full_disk_loses_nothing(tmp_path):
    result = faults.full_disk(tmp_path)
    if result is None:
        pytest.skip("This system gives a user no small file system of their own.")
    assert result["losses"] == 0


def test_a_write_that_fails_halfway_changes_nothing(workspace, project, entry, sample):
    before, limits = faults.contents(workspace.root), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
    try:
        with pytest.raises(ShapewrightError, match="Cannot write"):
            project.add_dataset(sample, "More")
        with pytest.raises(ShapewrightError, match="Cannot write"):
            project.change(entry, name="Renamed")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert faults.contents(workspace.root) == before
    assert project.entries(DataEntry) == [entry]
    assert not list(workspace.root.rglob("*.tmp"))


def test_the_check_notices_a_torn_photo(workspace, project, entry):
    project.dataset(entry).photos[0].source.write_bytes(b"torn")
    with pytest.raises(ShapewrightError, match="torn"):
        faults.contents(workspace.root)
