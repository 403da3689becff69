"""Files of every released format still open, and their models still find what they found."""

import json
import shutil
from pathlib import Path

import pytest

from core.pipeline.detect import detect_photos
from core.pipeline.model import load_model
from core.workspace.records import VERSION, DataEntry, Run
from core.workspace.results import settings_of
from core.workspace.store import Workspace


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_an_old_workspace_and_model_open(version, tmp_path):
    folder = Path(__file__).parent / "fixtures" / f"version-{version}"
    expected = json.loads((folder / "expected.json").read_text())
    shutil.unpack_archive(folder / "workspace.zip", tmp_path)

    (project,) = Workspace(tmp_path).projects()
    (entry,), (run,) = project.entries(DataEntry), project.entries(Run)
    photos = project.dataset(entry).photos
    assert (project.entry.name, project.entry.notes) == ("Swans", "Made by an early release.")
    assert [photo.split for photo in photos] == ["", "train", "train", "test"]
    assert [binned.name for binned in project.entries(DataEntry, deleted=True)] == ["In the bin"]
    assert (run.seed, run.metrics) == (7, expected["metrics"])
    assert expected["settings"].items() <= settings_of(run).values().items()

    for source in (folder / "swan.model", project.model_file(run)):
        (found,) = detect_photos(load_model(source), photos[-1:], keep_weak=True)
        assert found.labels[0] == "swan" and len(found.outlines[0])
        assert found.boxes[0] == pytest.approx(expected["box"], abs=3)
        assert found.scores[0] == pytest.approx(expected["score"], abs=0.05)
    assert project.change(entry, name="Still writable").name == "Still writable"
