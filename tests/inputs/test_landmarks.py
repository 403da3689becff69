from dataclasses import replace

import numpy as np
import pytest

from core.data.dataset import Calibration
from core.formats.export import export
from core.formats.load import load_dataset
from core.workspace import listings, records
from tests.inputs.making import BOX, PHOTO, TRIANGLE, YOLO_ROW, boxes, coco, notes
from tests.inputs.test_labels import SWAN, only
from tests.inputs.test_photos import turned

POINTS = np.array([*TRIANGLE, [np.nan, np.nan]])
KEYPOINTS = [10, 20, 2, 40, 20, 1, 25, 50, 2, 0, 0, 0]
POSE = f"{YOLO_ROW} 0.083333 0.25 2 0.333333 0.25 1 0.208333 0.625 2 0 0 0"
FLAT_POSE = f"{YOLO_ROW} 0.083333 0.25 0.333333 0.25 0.208333 0.625 0 0"
TPS = "LM=4\n10 60\n40 60\n25 30\n-1 -1\nIMAGE=C:\\photos\\a.jpg\nID=first\nSCALE=0.25\n"
PARTS = "<part name='10' x='25' y='50'/><part name='2' x='40' y='20'/><part name='1' x='10' y='20'/>"
FILES = {
    "coco": {"c.json": coco(keypoints=KEYPOINTS)},
    "coco without a box": {"c.json": coco(keypoints=KEYPOINTS, bbox=None)},
    "yolo": {"a.txt": POSE, "data.yaml": "kpt_shape: [4, 3]\nnames: [swan]"},
    "yolo without flags": {"a.txt": FLAT_POSE, "data.yaml": "kpt_shape: [4, 2]\nnames: [swan]"},
    "yolo without yaml": {"a.txt": POSE},
    "yolo without either": {"a.txt": FLAT_POSE},
    "tps": {"a.tps": TPS},
    "tps from windows": {"points.TPS": (TPS + "COMMENT=500 µm\n").replace("\n", "\r\n").encode("cp1252")},
    "tps from an old mac": {"a.tps": TPS.replace("\n", "\r")},
    "tps with a curve": {"a.tps": TPS.replace("LM=4", "LM=2").replace("25 30", "CURVES=1\nPOINTS=2\n25 30")},
    "dlib": {
        "t.xml": f"<dataset><images><image file='a.jpg'><box top='20' left='10' width='30' height='30'>{PARTS}</box>"
        "</image><image file='b.jpg'><box top='1' left='1' width='9' height='9'><part name='11' x='2' y='2'/></box>"
        "</image></images></dataset>"
    },
    "wide": {"t.csv": "file,x1,y1,x2,y2,x3,y3,x4,y4\na.jpg,10,20,40,20,25,50,NA,NA\n"},
    "wide by axis": {"t.csv": "id;X0;X1;X2;X3;Y0;Y1;Y2;Y3\na.jpg;10,0;40;25;;20;20;50;\n"},
    "wide with names": {"t.csv": "image,eye_x,eye_y,tail_x,tail_y,fin.x,fin.y,x_tip,y_tip\na,10,20,40,20,25,50,-1,-1"},
    "deeplabcut": {
        "t.csv": "scorer,me,me,me,me,me,me,me,me\nbodyparts,eye,eye,tail,tail,fin,fin,tip,tip\n"
        "coords,x,y,x,y,x,y,x,y\nlabeled-data/a.jpg,10,20,40,20,25,50,,\n"
    },
    "long": {"t.csv": "file,landmark,x,y\na.jpg,2,40,20\na.jpg,1,10,20\na.jpg,3,25,50\na.jpg,4,,\n"},
    "imagej results": {"t.csv": " ,Label,X,Y\n1,a.jpg:p,10,20\n2,a.jpg:p,40,20\n3,a.jpg:p,25,50\n4,a.jpg:p,NaN,NaN\n"},
}


def check(item):
    assert item.box == pytest.approx(BOX, abs=0.01)
    np.testing.assert_allclose(item.landmarks, POINTS, atol=0.01)


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_landmarks(load, name):
    item = only(load(FILES[name]))
    check(item)
    assert not item.polygons


def test_tps_gives_the_scale_and_the_specimens_name(load):
    dataset = load(FILES["tps"])
    assert (dataset.photos[0].calibration, only(dataset).name, dataset.problems) == (Calibration(4), "first", ())


def test_a_tps_outline_is_a_polygon_and_a_photo_not_yet_digitised_is_unlabelled(load):
    text = TPS.replace("IMAGE", "OUTLINES=1\nPOINTS=3\n10 60\n40 60\n25 30\nIMAGE") + "LM=0\nIMAGE=b.jpg\n"
    dataset = load({"a.tps": text, "b.jpg": PHOTO})
    check(only(dataset))
    assert only(dataset).polygons[0].tolist() == TRIANGLE and not dataset.photos[1].labelled


def test_landmarks_join_the_box_that_holds_them(load):
    dataset = load(FILES["tps"] | {"c.json": coco(bbox=[2, 3, 70, 60])})
    assert (only(dataset).label, only(dataset).box) == ("swan", (2, 3, 72, 63))
    np.testing.assert_allclose(only(dataset).landmarks, POINTS)


def test_landmarks_are_scaled_and_turned_with_their_box(load):
    stored = [40, 220, 2, 40, 160, 2, 100, 190, 2, 0, 0, 0]
    check(only(load({"c.json": coco(size=(160, 240), bbox=[40, 160, 60, 60], keypoints=stored)}, turned(6))))


def test_several_specimens_on_one_photo_need_a_column_that_tells_them_apart(load):
    rows = [f"a.jpg,{n},{x + 50 * side},{y},{side}" for side in (0, 1) for n, (x, y) in enumerate(TRIANGLE)]
    assert len(load({"t.csv": "\n".join(["file,lm,x,y,specimen", *rows])}).photos[0].objects) == 2
    assert "landmark twice" in notes(load({"t.csv": "\n".join(["file,lm,x,y,other", *rows])}))


def test_two_corners_are_still_a_box(load):
    dataset = load({"t.csv": "file,class,x1,y1,x2,y2\na.jpg,swan,10,20,40,50"})
    assert boxes(dataset) == SWAN and only(dataset).landmarks is None


def test_the_centres_of_boxes_are_no_landmarks(load):
    dataset = load({"t.csv": "file,xmin,ymin,xmax,ymax,x,y\n" + "a.jpg,10,20,40,50,25,35\n" * 3})
    assert boxes(dataset) == {"a.jpg": [("object", *BOX)] * 3}


def test_workspaces_keep_landmarks_their_names_the_scale_and_partial(load):
    dataset = load(FILES["wide with names"] | FILES["tps"])
    partial = replace(dataset, photos=(replace(dataset.photos[0], partial=True),))
    stored = records.from_bytes(records.Listing, records.to_bytes(listings.to_listing(partial)))
    again = listings.from_listing(stored, listings.sources(dataset))
    check(only(again))
    assert again.landmark_names == {"object": ("eye", "tail", "fin", "tip")}
    assert (again.photos[0].partial, again.photos[0].calibration) == (True, Calibration(4))
    assert listings.content_key(again) != listings.content_key(dataset)


@pytest.mark.parametrize("kind", ["tps", "coco"])
def test_our_exports_load_again(load, tmp_path, kind):
    export(load(FILES["coco"]), kind, tmp_path / "out")
    dataset = load_dataset(tmp_path / "out")
    check(only(dataset))
    assert (dataset.labels, dataset.problems) == (("swan",), ())
