"""Files of every released format still open, and their models still find the objects."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from core.classification.classifier import classify, load_classifier
from core.classification.study import kinds_sample
from core.geometry.boxes import iou
from core.pipeline.detect import detect_photos
from core.pipeline.model import load_model, save_model
from core.workspace.records import VERSION, DataEntry, Run
from core.workspace.results import settings_of
from core.workspace.store import Workspace
from tests.workspace.make_model_fixtures import unseen_photo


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


@pytest.mark.parametrize("name", ["swan", "shape kernel"])
def test_a_model_of_format_1_finds_what_its_release_found(name, sample_test, tmp_path):
    """This also guards the code that a stored model relies on, such as HOG and the segmentation cues."""
    fixtures = Path(__file__).parent / "fixtures"
    path = fixtures / ("version-1/swan.model" if name == "swan" else "released/shape-kernel.model")
    expected = json.loads((fixtures / "released" / "answers.json").read_text())[name]
    save_model(load_model(path), tmp_path / "again.model")
    photos = [photo for photo in sample_test.photos if len(photo.boxes("swan"))][:3]
    found = detect_photos(load_model(tmp_path / "again.model"), photos, keep_weak=True)
    for rows, (box, score, outline) in zip(found, expected, strict=True):
        assert rows[0].box == pytest.approx(box, abs=1) and rows[0].score == pytest.approx(score, abs=0.01)
        assert np.abs(rows[0].outline[0][::10] - outline).mean() < 1


def test_a_classifier_of_format_1_gives_the_probabilities_that_its_release_gave():
    fixtures, examples = Path(__file__).parent / "fixtures", kinds_sample()
    found = classify(
        load_classifier(fixtures / "version-1" / "habitats.model"), examples.take(range(0, len(examples), 25))
    )
    expected = json.loads((fixtures / "released" / "answers.json").read_text())["habitats"]
    assert found.probabilities == pytest.approx(np.array(expected), abs=0.005)


@pytest.mark.parametrize("name", ["swan", "worm"])
def test_a_model_of_format_2_finds_what_its_release_found(name):
    """This guards the code that these models rely on, such as the pixel features and the search in crowds."""
    folder = Path(__file__).parent / "fixtures" / "model-2"
    (found,) = detect_photos(load_model(folder / f"{name}.model"), [unseen_photo(name)], keep_weak=True)
    for score, outline in json.loads((folder / "answers.json").read_text())[name]:
        gaps = [np.abs(own[0][::10] - outline).mean() for own in found.outlines]
        assert min(gaps) < 1.5 and found.scores[np.argmin(gaps)] == pytest.approx(score, abs=0.03)
