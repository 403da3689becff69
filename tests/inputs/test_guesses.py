"""Layouts that a load must read rightly, and say so where it guessed or left something out."""

import cv2
import numpy as np
import pytest
from PIL import Image

from core.classification.examples import load_labelled, load_unlabelled
from core.data.split import assign_split, split_dataset
from core.formats.load import load_dataset
from core.geometry.polylines import fill_rings, signed_area
from core.workspace import listings, records
from tests.inputs import making
from tests.inputs.making import BOX, PHOTO, TABLE, YOLO_ROW, boxes, coco, cvat, encoded, labelme, notes, pixels, write
from tests.inputs.test_labels import SWAN, only
from tests.inputs.test_photos import turned

TRIANGLE_ROW = "0 0.083333 0.25 0.333333 0.25 0.333333 0.4 0.208333 0.625"


@pytest.mark.parametrize("row", [YOLO_ROW, TRIANGLE_ROW])
@pytest.mark.parametrize("extra", ["0.91 1", "0.91 17", "7 0.91", "0.91 3 250", "0.91 fish"])
def test_yolo_columns_after_the_coordinates_are_no_points(load, row, extra):
    dataset = load({"a.txt": f"{row} {extra}", "classes.txt": "swan"})
    assert boxes(dataset) == SWAN
    assert [len(ring) for ring in only(dataset).polygons] == [4] * (row == TRIANGLE_ROW)
    assert "more columns" in notes(dataset)


def test_a_guess_that_holds_for_many_files_is_said_once(load):
    files = {
        f"{name}.{suffix}": content
        for name in "abc"
        for suffix, content in [("jpg", PHOTO), ("txt", YOLO_ROW + " .9 2")]
    }
    (problem,) = load(files).problems
    assert problem.file == "a.txt" and "2 more files" in problem.message


def test_label_studio_declares_the_stored_size_and_draws_upright(load):
    dataset = load({"c.json": coco(size=(80, 120)) | {"info": {"contributor": "Label Studio"}}}, turned(6))
    assert boxes(dataset) == SWAN and "drawn upright" in notes(dataset)


def test_one_box_that_fits_only_upright_speaks_for_its_whole_file(load):
    document = coco(size=(80, 120))
    document["images"].append({"id": 8, "file_name": "b.jpg", "width": 80, "height": 120})
    document["annotations"] += coco(image_id=8, bbox=[90, 10, 20, 20])["annotations"]
    assert boxes(load({"c.json": document, "b.jpg": turned(6)}, turned(6)))["a.jpg"] == SWAN["a.jpg"]


def test_a_half_turn_cannot_be_told_from_the_size_and_that_is_said(load):
    dataset = load({"c.json": coco()}, turned(3))
    assert boxes(dataset) == SWAN and "taken as upright" in notes(dataset)


def short_task(time="1", **controls):
    region = {"x": 100 / 12, "y": 25, "width": 25, "height": 37.5, "original_width": 120, "original_height": 80}
    lists = {name: [region | fields] for name, fields in controls.items()}
    return {"image": "/data/upload/1/a.jpg", "id": 1, "annotation_id": time, "updated_at": time} | lists


@pytest.mark.parametrize(
    "tasks",
    [
        [short_task("2", label={"rectanglelabels": ["swan"]}), short_task(label={"x": 5, "rectanglelabels": ["swan"]})],
        [short_task(bbox={}, label={"labels": ["swan"]}, remark={"text": "asleep"})],
    ],
)
def test_label_studio_json_min_gives_each_object_once(load, tasks):
    assert list(boxes(load({"export.json": tasks})).values()) == [SWAN["a.jpg"]]


@pytest.mark.parametrize(("tag", "labelled"), [("moth", False), ("Background", True)])
@pytest.mark.parametrize("tool", ["cvat", "labelme", "label studio"])
def test_a_photo_with_only_a_tag_is_no_background(load, tool, tag, labelled):
    choice = {"result": [{"type": "choices", "value": {"choices": [tag]}}]}
    labels = {
        "cvat": cvat(f'<tag label="{tag}"/>'),
        "labelme": labelme() | {"shapes": [], "flags": {tag: True, "other": False}},
        "label studio": [{"data": {"image": "a.jpg"}, "annotations": [choice]}],
    }
    dataset = load({"labels": labels[tool]})
    assert (dataset.photos[0].labelled, "unlabelled" in notes(dataset)) == (labelled, not labelled)


TRACK = (
    "<annotations><meta><task><original_size><width>240</width><height>160</height></original_size></task></meta>"
    '<track label="swan"><box frame="0" xtl="20" ytl="40" xbr="80" ybr="100"/></track></annotations>'
)
VIA = making.via(name="rect", x=20, y=40, width=60, height=60)
VIA["a.jpg123"] |= {"filename": "frame_000000.jpg", "file_attributes": {"width": 240, "height": 160}}


@pytest.mark.parametrize("labels", [TRACK, VIA, coco("frame_000000.jpg", (240, 240), bbox=[20, 60, 60, 90])])
def test_labels_for_another_size_are_scaled(load, labels):
    dataset = load({"labels": labels, "frame_000000.jpg": PHOTO}, None)
    assert list(boxes(dataset).values()) == [SWAN["a.jpg"]] and "scaled" in notes(dataset)


@pytest.mark.parametrize("size", [(80, 120), (20, 30)])
def test_a_declared_size_that_is_plainly_wrong_moves_no_box(load, size):
    dataset = load({"c.json": coco(size=size)})
    assert boxes(dataset) == SWAN and "as written" in notes(dataset)


@pytest.mark.parametrize(("attributes", "ignore"), [({"attributes": {"occluded": False}}, False), ({}, True)])
def test_cvat_brush_masks_are_no_crowds(load, attributes, ignore):
    runs = {"size": [80, 120], "counts": [820, *[30, 50] * 29, 30, 6430]}
    dataset = load({"c.json": coco(iscrowd=1, segmentation=runs, **attributes)})
    assert (only(dataset).ignore, "brush" in notes(dataset)) == (ignore, not ignore)
    assert abs(signed_area(only(dataset).polygons[0])) == 900


SQUARES = [[[10, 10], [50, 10], [50, 50], [10, 50]], [[30, 30], [70, 30], [70, 70], [30, 70]]]


@pytest.mark.parametrize(
    "labels",
    [
        coco(segmentation=[np.ravel(square).tolist() for square in SQUARES]),
        labelme(*({"points": square, "group_id": 1} for square in SQUARES)),
    ],
)
def test_pieces_that_overlap_leave_no_hole(load, labels):
    assert fill_rings(only(load({"a.json": labels})).polygons, 120, 80).sum() == 2800


def test_via_says_which_of_several_attributes_it_took_for_the_class(load):
    document = making.via()
    document["a.jpg123"]["regions"][0]["region_attributes"]["quality"] = "good"
    assert "'animal' is taken as the class" in notes(load({"via.json": document}))


def test_an_animation_gives_its_first_frame_and_that_is_said(load):
    frames = encoded(kind="GIF", save_all=True, append_images=[Image.new("RGB", (120, 80))])
    assert "only the first" in notes(load({"a.gif": frames}, None))


def test_boxes_too_thin_to_train_on_are_noted(load):
    assert "too thin" in notes(load({"c.json": coco(bbox=[10, 20, 30, 3])}))


def test_a_table_may_start_with_a_background_photo(load):
    dataset = load({"t.csv": "b.jpg,,,,,\na.jpg,10,20,40,50,swan\n", "b.jpg": PHOTO})
    assert boxes(dataset) == SWAN | {"b.jpg": []} and dataset.photos[1].labelled


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_as_windows_saves_it(load, encoding):
    assert only(load({"t.csv": TABLE.replace("swan", "cisne añil µ").encode(encoding)})).label == "cisne añil µ"


def test_a_photo_with_two_suffixes_finds_its_labels(load):
    assert boxes(load({"p.webp.jpg": PHOTO, "p.webp.txt": YOLO_ROW}, None)) == {"p.webp.jpg": [("0", *BOX)]}


def test_labelme_ignores_a_region_for_every_class(load):
    region = {"label": "__ignore__", "points": [[60, 0], [90, 30]], "shape_type": "rectangle"}
    dataset = load({"a.json": labelme(*labelme()["shapes"], region)})
    assert dataset.labels == ("swan",)
    assert dataset.photos[0].boxes("swan", ignored=True).tolist() == [[60, 0, 90, 30]]


@pytest.mark.parametrize(
    "found",
    [
        {"found.csv": "filename,class,xmin,ymin,xmax,ymax,score\na.jpg,swan,50,5,90,40,0.8\nb.jpg,,,,,,\n"},
        {"found.json": coco("b.jpg", score=0.8)},
        {"predict/a.txt": "0 0.7 0.3 0.2 0.2 0.8", "predict/b.txt": ""},
    ],
)
def test_detections_beside_labels_are_left_out_unless_named(load, tmp_path, found):
    dataset = load({"c.json": coco(), "b.jpg": PHOTO} | found)
    assert boxes(dataset) == SWAN | {"b.jpg": []} and not dataset.photos[1].labelled
    assert "detections" in notes(dataset)
    named = load_dataset(*(tmp_path / "set" / name for name in found), tmp_path / "set")
    assert sum(len(photo.objects) for photo in named.photos) == 2


def test_a_table_of_facts_is_no_problem_but_videos_and_raw_files_are_noted(load):
    assert not load({"facts.csv": "file,group,length_cm\na.jpg,live,3.5\n"}).problems
    assert len(load({"clip.mp4": b"\0", "b.nef": b"II*\0"}).problems) == 2


@pytest.mark.parametrize(
    ("files", "classes"),
    [
        (
            {"c.json": coco() | {"categories": [{"id": 9, "name": "zebra"}, {"id": 3, "name": "swan"}]}},
            {"zebra": 9, "swan": 3},
        ),
        ({"a.txt": YOLO_ROW, "data.yaml": "names: [swan, ant, car]"}, {"swan": 0, "ant": 1, "car": 2}),
        ({"a.txt": "4" + YOLO_ROW[1:]}, {"4": 4}),
        ({"t.csv": TABLE}, {}),
    ],
)
def test_class_numbers_and_their_order_are_kept_and_stored(load, files, classes):
    dataset = load(files)
    stored = records.from_bytes(records.Listing, records.to_bytes(listings.to_listing(dataset)))
    again = listings.from_listing(stored, listings.sources(dataset))
    assert list(again.classes.items()) == list(classes.items())
    assert again.photos[0].image_id == (7 if "c.json" in files else None)


def picture(number, **options):
    return encoded(Image.fromarray(pixels((5 + 8 * number, 20, 35 + 8 * number, 50))), **options)


def test_augmented_copies_of_one_source_stay_on_one_side(load):
    files = {f"p{n}_jpg.rf.{copy}0abc.jpg": picture(n, quality=50 + copy) for n in range(8) for copy in range(3)}
    dataset = assign_split(load(files | {name[:-3] + "txt": "" for name in files}, None))
    sides = {(photo.file_name[:2], photo.split) for photo in dataset.photos}
    assert len(sides) == 8 and sum(split == "test" for _, split in sides) == 2


@pytest.mark.parametrize("options", [{}, {"quality": 60}, {"kind": "PNG"}])
def test_a_test_photo_that_also_trains_is_left_out_of_the_score(load, options):
    files = {"train/1.jpg": picture(1), "test/copy.jpg": picture(1, **options), "test/1.jpg": picture(2)}
    _, test = split_dataset(load(files | {name[:-3] + "txt": YOLO_ROW for name in files}, None))
    assert [photo.file_name for photo in test.photos] == ["test/1.jpg"]
    assert "copy of a training photo" in notes(test)


def test_classification_leaves_out_copies_and_masks(tmp_path):
    files = {"train/cat/1.jpg": picture(1), "test/cat/1.jpg": picture(2), "test/cat/2.jpg": picture(1)}
    mask = encoded(Image.fromarray(pixels()[..., 1] < 99), "PNG")
    examples = load_labelled(write(tmp_path, files | {"train/cat/1_mask.png": mask}))
    assert {item.name for item in examples.items} == {"train/cat/1.jpg", "test/cat/1.jpg"}
    assert len(examples.problems) == 2


def film(path, codec):
    writer, noise = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*codec), 25, (64, 64)), np.random.default_rng(0)
    for _ in range(75):
        writer.write(noise.integers(100, 140, (64, 64, 3), np.uint8))
    writer.release()
    return path


@pytest.mark.parametrize(("name", "codec"), [("a.mpg", "PIM1"), ("a.avi", "MJPG"), ("a.mkv", "mp4v")])
def test_a_whole_video_gives_its_frames_and_no_problem(tmp_path, name, codec):
    examples = load_unlabelled(film(tmp_path / name, codec))
    assert (len(examples), examples.problems) == (3, ())


def test_a_video_that_ends_early_is_noted(tmp_path):
    path = film(tmp_path / "a.avi", "MJPG")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    examples = load_unlabelled(path)
    assert len(examples) == 2 and "of its 3.0 seconds" in notes(examples)


def test_videos_load_on_an_opencv_that_has_no_logging_module(tmp_path, monkeypatch):
    monkeypatch.setattr(cv2, "setLogLevel", cv2.utils.logging.setLogLevel, raising=False)
    monkeypatch.delattr(cv2.utils, "logging")
    assert len(load_unlabelled(film(tmp_path / "a.avi", "MJPG"))) == 3
