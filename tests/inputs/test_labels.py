import base64

import numpy as np
import pytest
from PIL import Image

from core.data.images import load_photo
from core.formats.load import load_labels
from core.geometry.polylines import fill_rings
from tests.inputs import making
from tests.inputs.making import BOX, EXPORTS, PHOTO, TRIANGLE, YOLO_ROW, boxes, coco, cvat, faults, labelme, voc

SWAN = {"a.jpg": [("swan", *BOX)]}
# The mask of the run-length test, as pycocotools encodes it.
PACKED = (
    r"di0n0b1000000000000000000\OhN0X10hN0X10hN0X10hN0X10hN0X10hN0X10hN0X10h"
    r"N0X10hN0X10hN0X1d0000000000000000000Xg4\O\YK00000000000000000Tg0"
)


def only(dataset):
    (item,) = dataset.photos[0].objects
    return item


@pytest.mark.parametrize("name", EXPORTS)
def test_every_format_gives_the_same_box(load, name):
    dataset = load(EXPORTS[name])
    assert (boxes(dataset), dataset.problems) == (SWAN, ())


@pytest.mark.parametrize("name", ["coco", "cvat", "via", "label studio", "tensorflow", "voc", "labelme"])
@pytest.mark.parametrize("renamed", ["export", "export.txt"])
def test_format_is_recognised_from_content(load, name, renamed):
    (content,) = EXPORTS[name].values()
    assert boxes(load({renamed: content})) == SWAN


def test_the_same_labels_in_every_format_give_the_object_once_with_its_outline(load):
    dataset = load({name: content for files in EXPORTS.values() for name, content in files.items()})
    assert (boxes(dataset), dataset.problems) == (SWAN, ())
    assert only(dataset).polygons[0].tolist() == TRIANGLE


def test_unnamed_yolo_classes_do_not_double_named_objects(load):
    assert boxes(load({"a.txt": YOLO_ROW, "a.xml": voc()})) == SWAN


def test_two_objects_on_one_spot_in_one_file_stay_two(load):
    assert len(load({"a.xml": voc(BOX, BOX), "c.json": coco()}).photos[0].objects) == 2


def test_files_that_disagree_on_a_class_are_reported(load):
    dataset = load({"a.xml": voc(), "a.txt": YOLO_ROW, "obj.names": "goose"})
    assert "goose here and swan elsewhere" in dataset.problems[0].message


def test_voc_corners_are_read_ordered_and_clipped(load):
    dataset = load({"a.xml": voc((48.5, 1, 60, "2.5e1"), (40, 50, 11, 21), (-5, 60, 500, 90))})
    assert [item.box for item in dataset.photos[0].objects] == [(47.5, 0, 60, 25), BOX, (0, 59, 120, 80)]


def test_bad_boxes_are_listed_by_line_and_the_rest_loads(load):
    sound = making.one_based(BOX)
    dataset = load({"a.xml": voc((5, 5, 5, 9), sound, ("x", 1, 2, 3), (200, 0, 300, 9), ("nan", 1, 2, 3))})
    assert boxes(dataset) == SWAN
    assert faults(dataset) == [("a.xml", 2), ("a.xml", 4), ("a.xml", 5), ("a.xml", 6)]
    assert "no area" in dataset.problems[0].message


@pytest.mark.parametrize("labels", [{"a.xml": voc((5, 5, 5, 9))}, {"a.xml": "<annotation><obj"}, {"a.txt": "A swan."}])
def test_a_photo_whose_labels_were_lost_is_no_safe_negative(load, labels):
    dataset = load(labels)
    assert not dataset.photos[0].labelled
    assert len(dataset.problems) == 1


def test_crowds_and_difficult_objects_are_ignored_and_parts_are_no_objects(load):
    part = "<part><name>head</name><bndbox><xmin>1</xmin><ymin>1</ymin><xmax>5</xmax><ymax>5</ymax></bndbox></part>"
    item = only(load({"a.xml": voc(extra=f"{part}<difficult>1</difficult>")}))
    assert (item.label, item.box, item.ignore) == ("swan", BOX, True)
    assert only(load({"a.xml": voc(), "c.json": coco(iscrowd=1)})).ignore


def test_coco_keeps_several_polygons_and_needs_no_bbox(load):
    rings = [[10, 20, 20, 20, 15, 30], [30, 40, 40, 40, 35, 50, 30, 40]]
    item = only(load({"c.json": coco(segmentation=rings, bbox=None)}))
    assert item.box == BOX
    assert [len(ring) for ring in item.polygons] == [3, 3]


@pytest.mark.parametrize("packed", [True, False])
def test_coco_run_lengths_give_the_mask_with_its_hole(load, packed):
    mask = np.zeros((80, 120), np.uint8)
    mask[20:50, 10:40] = mask[60:70, 100:110] = 1
    mask[30:40, 20:30] = 0
    runs = np.diff([0, *np.flatnonzero(np.diff(mask.T.ravel())) + 1, mask.size]).tolist()
    counts = PACKED if packed else runs
    item = only(load({"c.json": coco(segmentation={"size": [80, 120], "counts": counts}, bbox=[])}))
    assert item.box == (10, 20, 110, 70)
    assert (fill_rings(item.polygons, 120, 80) == mask).all()


def test_coco_ids_that_lead_nowhere_or_to_two_photos_are_listed(load):
    document = coco()
    document["annotations"] += [coco(image_id=9)["annotations"][0], coco(category_id=9)["annotations"][0]]
    dataset = load({"c.json": document})
    assert (boxes(dataset), len(dataset.problems)) == (SWAN, 2)
    document = coco()
    document["images"].append(coco("b.jpg")["images"][0])
    dataset = load({"c.json": document, "b.jpg": PHOTO})
    assert not any(photo.objects or photo.labelled for photo in dataset.photos)


@pytest.mark.parametrize(
    "text",
    [
        f"\ufeff\r\n{YOLO_ROW}\r\n\r\n",
        YOLO_ROW.replace(" ", "\t") + " 0.93",
        YOLO_ROW.replace(".", ","),
        YOLO_ROW.replace(" ", ","),
        YOLO_ROW.replace(" ", ", "),
        "0 0.083333 0.25 0.333333 0.25 0.208333 0.625",
    ],
)
def test_yolo_rows_as_they_are_saved(load, text):
    dataset = load({"a.txt": text, "classes.txt": "\ufeffswan\r\n"})
    assert (boxes(dataset), dataset.problems) == (SWAN, ())


def test_yolo_empty_file_is_background_and_missing_file_is_unlabelled(load):
    dataset = load({"a.txt": "", "b.jpg": PHOTO, "README.txt": "Some photos.", "empty.txt": ""})
    assert [photo.labelled for photo in dataset.photos] == [True, False]
    assert not dataset.problems


def test_yolo_takes_the_nearest_names_as_text(load):
    files = {"all.names": "goose", "yolo/data.yaml": "names: [no, 010]", "yolo/labels/a.txt": YOLO_ROW}
    assert only(load(files)).label == "no"


def test_yolo_keypoints_are_no_polygon(load):
    assert boxes(load({"a.txt": f"{YOLO_ROW} 0.9 0.9 2 0.8 0.8 2", "d.yaml": "kpt_shape: [2, 3]\nnames: swan"})) == SWAN


def test_yolo_faults_name_their_line(load):
    dataset = load({"a.txt": f"{YOLO_ROW}\n0 25 35 30 30\n0 0.5 0.5\n4 0.5 0.5 0.1 0.1", "obj.names": "swan"})
    assert [item.label for item in dataset.photos[0].objects] == ["swan", "4"]
    assert faults(dataset) == [("a.txt", 2), ("a.txt", 3), ("a.txt", 4)]


def test_labelme_shapes(load):
    mask = base64.b64encode(making.encoded(Image.new("L", (30, 30), 1), "PNG")).decode()
    shapes = labelme(
        {"shape_type": "circle", "points": [[25, 35], [34, 47]]},
        {"shape_type": "mask", "points": [[10, 20], [39, 49]], "mask": mask},
        {"points": [[10, 20], [20, 20], [15, 30]], "group_id": 0},
        {"points": [[30, 40], [40, 40], [35, 50]], "group_id": 0},
        {"shape_type": "point", "points": [[1, 1]]},
    )
    dataset = load({"a.json": shapes})
    assert boxes(dataset) == {"a.jpg": [("swan", *BOX)] * 3}
    assert [len(item.polygons) for item in dataset.photos[0].objects] == [1, 1, 2]
    assert "'point'" in dataset.problems[0].message


def test_labelme_brings_its_own_photo(load):
    dataset = load({"a.json": labelme() | {"imageData": base64.b64encode(PHOTO).decode()}}, photo=None)
    assert boxes(dataset) == SWAN
    assert load_photo(dataset.photos[0]).shape == (80, 120, 3)


@pytest.mark.parametrize(
    "labels",
    [
        cvat('<polygon label="swan" points="10,20;40,20;25,50"/>'),
        cvat('<box label="swan" xtl="14.3934" ytl="24.3934" xbr="35.6066" ybr="45.6066" rotation="45"/>'),
        cvat('<ellipse label="swan" cx="25" cy="35" rx="15" ry="15"/>'),
        cvat('<mask label="swan" rle="0, 900" left="10" top="20" width="30" height="30"/>'),
        making.via(name="polygon", all_points_x=[10, 40, 25], all_points_y=[20, 20, 50]),
        making.via(name="circle", cx=25, cy=35, r=15),
        making.label_studio(x=100 / 3, rotation=90),  # about its first corner, clockwise
    ],
)
def test_other_shapes_give_an_outline_and_its_box(load, labels):
    dataset = load({"labels": labels})
    assert boxes(dataset) == SWAN
    assert len(only(dataset).polygons) == 1


def test_label_studio_uses_one_pass_and_sees_through_its_upload_prefix(load):
    (task,) = making.label_studio()
    task["data"]["image"] = "/data/upload/3/0f3a9c1e-a.jpg"
    task["annotations"] = [making.label_studio(x=50)[0]["annotations"][0], task["annotations"][0] | {"updated_at": "2"}]
    dataset = load({"export.json": [task]})
    assert list(boxes(dataset).values()) == [SWAN["a.jpg"]]
    assert "labelled 2 times" in dataset.problems[0].message


def test_caltech_layout(load):
    files = {f"101/{name}/image_0001.jpg": PHOTO for name in ("airplanes", "swan")}
    dataset = load(
        files | {"Annotations/Airplanes_Side_2/annotation_0001.mat": making.caltech(do_compression=True)}, photo=None
    )
    assert boxes(dataset) == {"101/airplanes/image_0001.jpg": [("airplanes", *BOX)], "101/swan/image_0001.jpg": []}
    assert only(dataset).polygons[0].tolist() == TRIANGLE


def test_labels_load_without_photos_for_their_outlines(tmp_path):
    dataset = load_labels(making.write(tmp_path, EXPORTS["coco"] | EXPORTS["darknet"]))
    assert only(dataset).polygons[0].tolist() == TRIANGLE
    assert "proportions" in dataset.problems[0].message
