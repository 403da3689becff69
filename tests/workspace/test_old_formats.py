"""Files of every released format still open, and their models still find the objects."""

import json
import shutil
from pathlib import Path

import pytest

from core.classification.classifier import classify, load_classifier
from core.classification.study import kinds_sample
from core.geometry.boxes import iou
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
        model = load_model(source)
        assert (model.labels, model.seed, model.settings) == (("swan",), 7, settings_of(run))
        # Against the true boxes, since exact figures differ between processors and as the detector improves.
        for photo, found in zip(photos, detect_photos(model, photos, keep_weak=True), strict=True):
            assert iou(found.boxes[:1], photo.boxes("swan")).max() > 0.5, photo.file_name
            assert found.labels[0] == "swan" and len(found.outlines[0])
    assert project.change(entry, name="Still writable").name == "Still writable"


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_an_old_classifier_still_knows_its_training_photos(version):
    model = load_classifier(Path(__file__).parent / "fixtures" / f"version-{version}" / "habitats.model")
    examples = kinds_sample()
    few = examples.take(range(0, len(examples), 10))
    assert (model.seed, model.settings.descriptors.size) == (7, 48)
    assert [row["label"] for row in classify(model, few).records()] == few.labels.tolist()
