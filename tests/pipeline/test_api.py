import json
import zipfile

import numpy as np
import pytest
from matplotlib.path import Path as Polygon
from PIL import Image
from sklearn.base import clone

import core
from core.base.digest import digest
from core.geometry.boxes import iou


@pytest.fixture(scope="module")
def swans(sample_train):
    photos = [photo for photo in sample_train.photos if len(photo.boxes("swan"))][:5]
    return [core.load_photo(photo) for photo in photos], [photo.boxes("swan") for photo in photos]


@pytest.fixture(scope="module")
def photo(sample_test):
    return next(photo for photo in sample_test.photos if len(photo.boxes("swan")))


def test_arrays_train_the_model_that_files_do(swans, sample_train, photo):
    detector = clone(core.ShapeDetector({"refinement.rounds": 2}, seed=3)).fit(*swans, labels="swan")
    files = core.Dataset(tuple(photo for photo in sample_train.photos if len(photo.boxes("swan")))[:5])
    assert digest(detector.model_) == digest(core.train(files, detector.model_.settings, labels=["swan"], seed=3))
    assert iou(detector.predict(core.load_photo(photo)).boxes[:1], photo.boxes("swan")).max() > 0.7
    assert detector.score([photo.source], [photo.boxes("swan")], "swan") == 1


@pytest.mark.parametrize(
    ("boxes", "labels", "message"),
    [
        ([], "a", "one entry for each image"),
        ([[1, 2, 3]], "a", "four numbers"),
        ([[[1, 2, 3, 4], [1]]], "a", "four numbers"),
        ([[[1, 2, np.nan, 4]]], "a", "four numbers"),
        ([[[30, 30, 10, 10]]], "a", "not a width and height"),
        ([[[70, 70, 90, 90]]], "a", "outside its 60 x 50"),
        ([[[1, 1, 20, 20]]], [["a", "b"]], "2 labels"),
        ([[]], "a", "has a box"),
    ],
)
def test_bad_boxes_are_refused_with_the_cause(boxes, labels, message):
    with pytest.raises(core.ShapewrightError, match=message):
        core.ShapeDetector().fit([np.zeros((50, 60))], boxes, labels)


def test_every_kind_of_image_gives_the_same_detections(model, photo, tmp_path):
    grey = Image.fromarray(core.load_photo(photo)).convert("L")
    grey.save(tmp_path / "grey.png")
    pixels = np.asarray(grey)
    kinds = [str(tmp_path / "grey.png"), tmp_path / "grey.png", grey, pixels, pixels / 255, pixels * np.uint16(257)]
    expected = core.detect(model, np.dstack([pixels] * 3))
    for found in core.detect_photos(model, kinds):
        assert len(found) and found.labels == expected.labels and np.diag(iou(found.boxes, expected.boxes)).min() > 0.9


def test_detections_index_iterate_and_convert(model, photo):
    found = core.detect(model, photo, keep_weak=True)
    assert [row.score for row in found] == found.scores.tolist() == found.to_pandas()["score"].tolist()
    assert found[-1].label == found.labels[-1] and found[1:3].labels == found[[1, 2]].labels == found.labels[1:3]
    assert found[found.scores > 2].masks.shape == (0, photo.height, photo.width)
    centres = np.indices((photo.height, photo.width))[::-1].reshape(2, -1).T + 0.5
    assert (found[0].masks.ravel() == Polygon(found[0].outline[0]).contains_points(centres)).all()
    assert found.plot(photo.source).layout.images


def test_a_mask_has_holes_and_falls_back_to_the_box():
    outer, inner = (np.array([[a, a], [b, a], [b, b], [a, b], [a, a]], float) for a, b in ((1, 9), (3, 5)))
    boxes = np.array([[1.0, 1, 9, 9], [-2, 0, 3, 4]])
    found = core.Detections(("a", "b"), boxes, np.ones(2), ((outer, inner), ()), size=(12, 10))
    assert found.masks.sum(axis=(1, 2)).tolist() == [60, 12]


def test_detections_convert_to_supervision(model, photo):
    pytest.importorskip("supervision")
    found = core.detect(model, photo)
    theirs = found.to_supervision(model.labels)
    assert [model.labels[number] for number in theirs.class_id] == list(found.labels)
    assert theirs.area.tolist() == found.masks.sum(axis=(1, 2)).tolist() and not len(found[:0].to_supervision())


def test_results_have_short_reprs_and_draw_themselves(model, sample_test):
    for result in (model, sample_test, model.classes[0].outliners[0].modes):
        assert len(repr(result)) < 300 and result._repr_html_().count("<img") >= 3


@pytest.mark.parametrize("damage", ["no classes", "template", "prior"])
def test_a_model_whose_parts_do_not_fit_is_refused(model, tmp_path, damage):
    core.save_model(model, tmp_path / "good")
    with zipfile.ZipFile(tmp_path / "good") as good, zipfile.ZipFile(tmp_path / "bad", "w") as bad:
        index = json.loads(good.read("index.json"))
        first = index["value"]["classes"][0]
        if damage == "no classes":
            index["value"]["classes"] = []
        elif damage == "template":
            first["proposer"]["templates"]["templates"][0]["weights"] = first["box_regressor"]["bias"]
        else:
            first["outliners"][0]["segmenter"]["prior"] = first["box_regressor"]["weights"]
        for name in good.namelist():
            bad.writestr(name, json.dumps(index) if name == "index.json" else good.read(name))
    with pytest.raises(core.ShapewrightError, match="damaged"):
        core.load_model(tmp_path / "bad")
