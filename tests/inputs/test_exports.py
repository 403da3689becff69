import csv
import io
import json
import shutil
import zipfile
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from core.base.errors import ShapewrightError
from core.data.dataset import Annotation, Calibration, Dataset, Photo
from core.data.detections import Detections
from core.data.found import with_detections
from core.formats.export import export
from core.formats.load import load_dataset
from core.formats.results import read_results, results_json
from core.formats.writers.kinds import FORMATS, losses
from core.formats.writers.names import safe_stems
from core.geometry.polylines import fill_rings, rings_of
from tests.inputs.making import BOX, PHOTO, TRIANGLE, write

AWKWARD = '=a<b>&"c", é'
SQUARE = np.array([[60, 10], [110, 10], [110, 70], [60, 70]], float)
HOLE = np.array([[70, 20], [90, 20], [80, 40]], float)
CLOSED = np.array([*TRIANGLE, TRIANGLE[0]], float)
FOUND = Detections(
    ("swan", AWKWARD), np.array([BOX, (60, 10, 130, 70)], float), np.array([0.9, 0.25]), ((CLOSED,), ()), ((), ())
)


@pytest.fixture
def photos(tmp_path):
    source = write(tmp_path, {"source.jpg": PHOTO}) / "source.jpg"
    objects = (
        Annotation("swan", BOX, (np.array(TRIANGLE, float),)),
        Annotation(AWKWARD, (60, 10, 110, 70), (SQUARE, HOLE), ignore=True),
        Annotation("no", (0.25, 1.5, 7.75, 9)),
    )
    return (
        Photo("C:\\day\\a.jpg", source, 120, 80, objects, split="train"),
        Photo("../night/a.jpg", source, 120, 80, objects[:1], split="train"),
        Photo("background.jpg", source, 120, 80, split="test"),
        Photo("unlabelled.jpg", source, 120, 80, labelled=False, split="test"),
    )


@pytest.mark.parametrize("out", ["folder", "set.zip"])
@pytest.mark.parametrize("kind", ["coco", "voc", "csv", "yolo", "yolo-polygons"])
def test_round_trips_keep_boxes_regions_and_splits(photos, tmp_path, kind, out):
    export(photos, kind, tmp_path / out)
    dataset = load_dataset(tmp_path / out)
    assert not dataset.problems
    for old, new in zip(photos, [dataset.photos[n] for n in (1, 2, 0, 3)], strict=True):
        assert (new.labelled, new.split) == (old.labelled, old.split)
        kept = [item for item in old.objects if not (item.ignore and "yolo" in kind)]
        for before, after in zip(kept, new.objects, strict=True):
            assert (after.label, after.ignore) == (before.label, before.ignore)
            if kind != "yolo":
                assert (fill_rings(before.polygons, 120, 80) != fill_rings(after.polygons, 120, 80)).sum() < 5
            assert after.box == pytest.approx(before.box, abs=0.01)


def test_names_stay_inside_the_export_and_apart(photos):
    names = "../../x.jpg", "/etc/X.png", "x", "..", "con.jpg", "a:b?.jpg", "é" * 300 + ".jpg"
    named = [replace(photos[0], file_name=name, split="") for name in names]
    safe = safe_stems(named, flat=False)
    assert safe[:6] == ["_/x", "etc/X", "x", "_", "_con", "a_b_"] and len(safe[6].encode()) < 250
    assert safe_stems(named, flat=True)[:3] == ["__x", "etc_X", "x"]
    assert safe_stems([photos[2]] * 3, flat=True) == ["test/background", "test/background-2", "test/background-3"]


def test_a_spreadsheet_does_not_run_a_class_name(photos, tmp_path):
    export(photos, "csv", tmp_path / "t.csv")
    with (tmp_path / "t.csv").open(encoding="utf-8") as file:
        assert [row["class"] for row in csv.DictReader(file)][1] == "'" + AWKWARD


def test_results_round_trip(photos, tmp_path):
    marks = np.array([[1.5, 2], [np.nan, np.nan]])
    found = replace(FOUND, angles=np.array([-30.5, 0]), groups=np.array([1, 0]), landmarks=(marks, None))
    labels = AWKWARD, "gecko", "swan"
    text = results_json(photos[:2], [Detections(), found], labels)
    row = {"file_name": "../night/a.jpg", "label": "swan", "bbox": [10, 20, 30, 30], "score": 0.9}
    row |= {"angle": -30.5, "group": 1, "class_id": 2, "landmarks": [[1.5, 2], [None, None]]}
    assert json.loads(text)[0] == row | {"outline": [CLOSED.tolist()]} and "landmarks" not in json.loads(text)[1]
    path = write(tmp_path, {"found.json": text}) / "found.json"
    assert results_json(photos[:2], read_results(path, photos[:2]), labels) == text
    with pytest.raises(ShapewrightError, match="not among the photos"):
        read_results(path, photos[:1])


def exported(photos, kind, tmp_path):
    export(photos, kind, tmp_path / "out.zip", with_photos=False)
    with zipfile.ZipFile(tmp_path / "out.zip") as archive:
        return [archive.read(name) for name in archive.namelist()]


def test_detections_as_coco_have_scores_outlines_and_clipped_boxes(photos, tmp_path):
    (content,) = exported(with_detections(photos[3:], [FOUND]), "coco", tmp_path)
    first, second = json.loads(content)["annotations"]
    assert (first["score"], first["segmentation"], first["area"]) == (0.9, [np.ravel(TRIANGLE).tolist()], 450)
    assert second["bbox"] == [60, 10, 60, 60]


def test_masks_number_the_objects_and_keep_holes(photos, tmp_path):
    png, legend = exported(photos[:1], "masks", tmp_path)
    mask = np.asarray(Image.open(io.BytesIO(png)))
    assert [mask[y, x] for x, y in ((25, 30), (12, 48), (100, 60), (80, 25), (4, 5))] == [1, 0, 2, 0, 3]
    assert b",1,swan,,outline" in legend


def test_svg_holds_the_curves_and_names_as_text(photos, tmp_path):
    root = ElementTree.fromstring(exported(with_detections(photos[3:], [FOUND]), "svg", tmp_path)[0])
    assert [node.text for node in root.findall(".//{*}text")] == ["swan 0.90", f"{AWKWARD} 0.25"]
    assert root.find(".//{*}polyline").get("points") == "10.00,20.00 40.00,20.00 25.00,50.00 10.00,20.00"


def test_png_overlay_is_the_photo_with_the_outline_on_it(photos, tmp_path):
    picture = np.asarray(Image.open(io.BytesIO(exported(photos[1:2], "png", tmp_path)[0])), int)
    assert picture.shape == (80, 120, 3)
    assert abs(picture[35, 17] - (0x56, 0xB4, 0xE9)).max() < 30
    assert abs(picture[70, 100] - 220).max() < 5


@pytest.mark.parametrize("kind", [kind for kind in FORMATS if kind != "tps"])
def test_nothing_found_still_exports(photos, tmp_path, kind):
    assert bool(exported(with_detections(photos[:1], [Detections()]), kind, tmp_path)) == (kind != "rois")


def test_open_curves_are_joined_into_one_ring():
    (ring,) = rings_of((np.array([[0, 0], [9, 0], [9, 8]]), np.array([[0, 1], [0, 9], [8, 9]])))
    assert ring.round().tolist() == [[0, 0], [9, 0], [9, 8], [8, 9], [0, 9], [0, 1]]


def test_a_folder_in_use_is_left_alone(photos, tmp_path):
    with pytest.raises(ShapewrightError, match="in use"):
        export(photos, "voc", tmp_path)
    with pytest.raises(ShapewrightError, match="does not go in"):
        export(photos, "voc", tmp_path / "labels.json")


def test_an_interrupted_export_leaves_nothing_that_blocks_or_joins_the_next(photos, tmp_path):
    def interrupt(_step, done):
        if done > 0.85:
            # A killed process would leave just this behind.
            shutil.copytree(tmp_path / "first", tmp_path / "killed")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        export(photos, "voc", tmp_path / "first", progress=interrupt)
    assert not list((tmp_path / "first").iterdir()) and list((tmp_path / "killed").rglob("*.xml"))
    export(photos, "csv", tmp_path / "killed", with_photos=False)
    assert [path.name for path in (tmp_path / "killed").iterdir()] == ["annotations.csv"]


def test_each_format_says_what_it_loses(photos):
    def said(kind, with_photos=True):
        return " ".join(losses(Dataset(photos), kind, with_photos=with_photos))

    assert "The outlines of 3 objects are lost" in said("yolo") and "1 ignored object will be painted" in said("yolo")
    assert "learnt as background" in said("yolo", False) and "test photos serve" in said("yolo")
    assert "box stands in for the outline of 1 object" in said("masks") and "overlap" in said("masks")
    assert "GPS" in said("coco") and "2 photos are renamed" in said("coco")
    assert said("coco", False) == "1 unlabelled photo will be left out, so as not to be read as background."


def test_a_crowd_is_drawn_without_hiding_the_photo(photos, tmp_path):
    corners = [(x, y) for x in range(0, 120, 12) for y in range(0, 80, 12)]
    rings = [np.array([[2, 2], [9, 2], [9, 9], [2, 9]], float) + corner for corner in corners]
    crowd = replace(photos[1], objects=tuple(Annotation("cell", (*ring[0], *ring[2]), (ring,)) for ring in rings))
    picture = np.asarray(Image.open(io.BytesIO(exported([crowd], "png", tmp_path)[0])), int)
    assert (abs(picture[5::12, 53::12] - 220) < 10).all() and (picture[2::12, 53::12, 0] < 190).all()


@pytest.mark.parametrize("out", ["folder", "set.zip"])
@pytest.mark.parametrize("kind", ["masks", "rois"])
def test_label_images_and_rois_load_again(photos, tmp_path, kind, out):
    export(photos, kind, tmp_path / out)
    dataset = load_dataset(tmp_path / out)
    assert not dataset.problems
    for old, new in zip(photos, [dataset.photos[n] for n in (1, 2, 0, 3)], strict=True):
        assert [(item.label, item.ignore) for item in new.objects] == [
            (item.label, item.ignore) for item in old.objects
        ]
        assert new.labelled == (old.labelled if kind == "masks" else bool(old.objects))
        for before, after in zip(old.objects[:2], new.objects, strict=False):
            assert np.array_equal(fill_rings(before.polygons, 120, 80), fill_rings(after.polygons, 120, 80))


@pytest.mark.parametrize("kind", ["tps", "coco"])
def test_landmarks_load_again(photos, tmp_path, kind):
    marks = np.array([[12.5, 20], [np.nan, np.nan], [30, 44], [38, 22]])
    objects = (Annotation("swan", BOX, landmarks=marks),)
    export([replace(photos[0], objects=objects, calibration=Calibration(50))], kind, tmp_path / "out")
    (photo,) = load_dataset(tmp_path / "out").photos
    assert photo.objects[0].label == "swan" and np.array_equal(photo.objects[0].landmarks, marks, equal_nan=True)
    assert photo.calibration == (Calibration(50) if kind == "tps" else None)
