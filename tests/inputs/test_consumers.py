"""Each export, read by the library that its users read it with, or by that library's documented rules."""

import csv
import io
import json
from dataclasses import replace

import cv2
import numpy as np
import pytest
import roifile
import skimage.io
import supervision
import tifffile
import yaml
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, PngImagePlugin
from pycocotools import mask as coco_mask
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from core.base.errors import ShapewrightError
from core.data.dataset import ANY_CLASS, Annotation, Calibration, Dataset, Photo
from core.data.detections import Detections
from core.data.found import with_detections
from core.data.images import load_original, load_photo, photo_from
from core.formats.export import export, single_file
from core.formats.load import load_dataset
from core.geometry.polylines import closed_up
from tests.inputs.making import BOX, PHOTO, YOLO_ROW, boxes, coco, encoded, pixels, write

pytestmark = pytest.mark.filterwarnings("ignore:Loading COCO polygon segmentation", "ignore:::pycocotools.mask")


def ring(x0, y0, x1, y1):
    return np.array([[x0, y0], [x1, y0], [x1, y1], [x0, y1]], float)


def outlined(*corners, label="cup", **fields):
    rings = tuple(ring(*item) for item in corners)
    return Annotation(label, (*np.min(rings, axis=(0, 1)), *np.max(rings, axis=(0, 1))), rings, **fields)


def painted(*corners):
    """The even-odd rule, by array slices."""
    mask = np.zeros((80, 120), bool)
    for x0, y0, x1, y1 in corners:
        mask[y0:y1, x0:x1] ^= True
    return mask


REGIONS = (
    [(10, 10, 50, 50), (20, 20, 40, 40)],  # a hole
    [(60, 10, 80, 30), (90, 10, 110, 40)],  # two pieces
    [(60, 60, 70, 70)],
)
CUPS = tuple(outlined(*corners) for corners in REGIONS)


@pytest.fixture
def photo(tmp_path):
    return Photo("a.jpg", write(tmp_path / "source", {"a.jpg": PHOTO}) / "a.jpg", 120, 80, CUPS)


def average_precision(truth, found, kind, **parameters):
    scoring = COCOeval(truth, truth.loadRes(found), kind)
    vars(scoring.params).update(parameters)
    scoring.evaluate()
    scoring.accumulate()
    precision = scoring.eval["precision"][..., 0, -1]
    return precision.mean(axis=(0, 1)).round(6).tolist()


def test_pycocotools_scores_perfect_detections_against_their_source(tmp_path):
    truth = coco(area=900, iscrowd=0)
    truth["categories"] = [{"id": 5, "name": "zebra"}, {"id": 3, "name": "swan"}, {"id": 2, "name": "gecko"}]
    data = load_dataset(write(tmp_path / "d", {"a.jpg": PHOTO, "truth.json": truth}))
    found = Detections(("swan",), np.array([BOX], float), np.array([0.9]))
    rows = json.loads(single_file(with_detections(data, [found], ["swan"]), "coco"))
    assert rows["categories"] == truth["categories"]
    assert average_precision(COCO(tmp_path / "d/truth.json"), rows["annotations"], "bbox", catIds=[3]) == [1]


def test_photos_from_two_coco_files_get_ids_of_their_own(photo):
    photos = tuple(replace(photo, image_id=number) for number in (7, 0, 7, None))
    assert [image["id"] for image in json.loads(single_file(Dataset(photos), "coco"))["images"]] == [7, 0, 8, 9]


def test_a_region_ignored_for_every_class_is_no_class(photo):
    objects = Annotation(ANY_CLASS, BOX, ignore=True), Annotation("cup", BOX), Annotation("swan", BOX)
    rows = json.loads(single_file(Dataset((replace(photo, objects=objects),)), "coco"))
    assert [(row["category_id"], row["iscrowd"]) for row in rows["annotations"]] == [(1, 1), (2, 1), (1, 0), (2, 0)]


def test_pycocotools_reads_holes_and_pieces_to_the_pixel(photo, tmp_path):
    export([photo], "coco", tmp_path / "c.json")
    read = COCO(tmp_path / "c.json")
    assert [row["area"] for row in read.anns.values()] == [1200, 1000, 100]
    for row, corners in zip(read.anns.values(), REGIONS, strict=True):
        assert np.array_equal(read.annToMask(row), painted(*corners))


@given(st.lists(st.tuples(*(st.sampled_from([0, 1, 30, 79, side]) for side in (120, 80, 120, 80))), min_size=1))
def test_runs_hold_any_region_up_to_the_borders(corners):
    corners = [(*np.minimum(item[:2], item[2:]), *np.maximum(item[:2], item[2:])) for item in corners]
    crowd = photo_from(pixels(), [outlined(*corners, ignore=True)])
    (row,) = json.loads(single_file(Dataset((crowd,)), "coco"))["annotations"]
    assert np.array_equal(coco_mask.decode(coco_mask.frPyObjects(row["segmentation"], 80, 120)), painted(*corners))


def test_coco_masks_come_through_unchanged(tmp_path):
    runs = coco_mask.encode(np.asfortranarray(painted(*REGIONS[0]), np.uint8))
    overlapping = [ring(60, 10, 100, 50).ravel().tolist(), ring(80, 30, 120, 70).ravel().tolist()]
    truth = coco(segmentation=runs | {"counts": runs["counts"].decode()}, bbox=[10, 10, 40, 40])
    truth["annotations"].append(
        truth["annotations"][0] | {"id": 2, "segmentation": overlapping, "bbox": [60, 10, 60, 60]}
    )
    export(load_dataset(write(tmp_path / "d", {"a.jpg": PHOTO, "truth.json": truth})), "coco", tmp_path / "c.json")
    before, after = COCO(tmp_path / "d/truth.json"), COCO(tmp_path / "c.json")
    assert [row["area"] for row in after.anns.values()] == [1200, 2800]
    assert all(np.array_equal(before.annToMask(before.anns[n]), after.annToMask(after.anns[n])) for n in (1, 2))


def test_pycocotools_scores_keypoints(photo, tmp_path):
    marks = np.array([[12.5, 20], [np.nan, np.nan], [30, 44]])
    objects = replace(CUPS[0], landmarks=marks), CUPS[1]
    export(Dataset((replace(photo, objects=objects),), landmark_names={"cup": ("rim", "handle", "foot")}), "coco",
           tmp_path / "c.json")  # fmt: skip
    read = COCO(tmp_path / "c.json")
    assert read.cats[1]["keypoints"] == ["rim", "handle", "foot"]
    assert [(row["keypoints"], row["num_keypoints"]) for row in read.anns.values()] == [
        ([12.5, 20, 2, 0, 0, 0, 30, 44, 2], 2), ([0] * 9, 0),
    ]  # fmt: skip
    assert average_precision(read, [read.anns[1] | {"score": 1}], "keypoints", kpt_oks_sigmas=np.full(3, 0.05)) == [1]


@pytest.mark.parametrize("kind", ["coco", "voc", "yolo-polygons"])
def test_supervision_reads_boxes_holes_and_pieces(photo, tmp_path, kind):
    at_corner = outlined((0, 0, 8, 8))
    photos = [replace(photo, objects=(*CUPS, at_corner)), replace(photo, file_name="b.jpg", objects=(), labelled=False)]
    export(photos, kind, out := tmp_path / "out")
    reader, *places = {
        "coco": (supervision.DetectionDataset.from_coco, out, out / "annotations.json"),
        "voc": (supervision.DetectionDataset.from_pascal_voc, out / "images", out / "Annotations"),
        "yolo-polygons": (supervision.DetectionDataset.from_yolo, out / "images", out / "labels", out / "data.yaml"),
    }[kind]
    ((_, _, found),) = reader(*map(str, places), force_masks=True)
    assert found.xyxy == pytest.approx(np.array([item.box for item in photos[0].objects]), abs=0.01)
    for mask, corners in zip(found.mask, REGIONS, strict=False):
        # It fills polygons with their boundary, so it is right to within a pixel, and draws the bridges.
        wrong = (mask != painted(*corners)).astype(np.uint8)
        assert not cv2.erode(wrong, np.ones((3, 3))).any()


def ultralytics(root):
    """The classes, and each split's photos with their rows. A photo with no label file is a background."""
    settings, splits = yaml.safe_load((root / "data.yaml").read_text("utf-8")), {}
    assert list(settings["names"]) == list(range(len(settings["names"]))) and {"train", "val"} <= settings.keys()
    for split in settings.keys() - {"names"}:
        place, splits[split] = root / settings[split], {}
        paths = place.rglob("*.*") if place.is_dir() else [root / line for line in place.read_text().splitlines()]
        for path in paths:
            if path.suffix.lower() in (".bmp", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"):
                assert cv2.imread(str(path)).shape == (80, 120, 3)
                labels = root / "/labels/".join(path.with_suffix(".txt").as_posix().rsplit("/images/", 1))
                rows = labels.read_text().splitlines() if labels.exists() else []
                splits[split][path.name] = [int(row.split()[0]) for row in rows]
    return list(settings["names"].values()), splits


def yolo_export(tmp_path, files, **options):
    export(load_dataset(write(tmp_path / "d", files)), "yolo", tmp_path / "out", **options)
    return ultralytics(tmp_path / "out")


def test_yolo_keeps_the_numbers_of_its_source(tmp_path):
    files = {"a.jpg": PHOTO, "a.txt": f"{YOLO_ROW}\n2 .7 .3 .2 .4", "data.yaml": "names: [person, bicycle, car]"}
    names, splits = yolo_export(tmp_path, files | {"nobody-looked.jpg": PHOTO})
    assert names == ["person", "bicycle", "car"] and splits["train"] == splits["val"] == {"a.jpg": [0, 2]}


def test_class_numbers_come_from_the_model_where_the_data_has_none(photo, tmp_path):
    found = Detections(("swan",), np.array([BOX], float), np.array([0.9]), ((closed_up(ring(*BOX)),),))
    data = Dataset((replace(photo, objects=(), labelled=False),))
    export(with_detections(data, [found], ["gecko", "swan", "teapot"]), "yolo", tmp_path / "out")
    assert ultralytics(tmp_path / "out") == (
        ["gecko", "swan", "teapot"],
        dict.fromkeys(("train", "val"), {"a.jpg": [1]}),
    )


@pytest.mark.parametrize("held", [["val"], ["test"], ["val", "test"]])
def test_every_labelled_photo_is_in_one_split(photo, tmp_path, held):
    photos = [replace(photo, file_name=f"{split}-photo.jpg", split=split) for split in ("", "train", *held)]
    export(photos, "yolo", tmp_path / "out")
    splits = {key: set(found) for key, found in ultralytics(tmp_path / "out")[1].items()}
    assert splits.pop("train") == {"-photo.jpg", "train-photo.jpg"}
    assert splits == {key: {f"{split}-photo.jpg"} for key, split in zip(("val", "test"), held, strict=False)}


@pytest.mark.parametrize(("count", "held"), [(10, 2), (4, 1), (2, 1)])
def test_data_without_a_split_does_not_validate_on_its_training_photos(tmp_path, count, held):
    noise = np.random.default_rng(0).integers(0, 255, (count, 80, 120, 3), np.uint8)
    export([photo_from(image, CUPS, f"{n}.png") for n, image in enumerate(noise)], "yolo", tmp_path / "out")
    splits = ultralytics(tmp_path / "out")[1]
    assert (len(splits["train"]), len(splits["val"]), len(splits["train"] | splits["val"])) == (
        count - held,
        held,
        count,
    )
    again = load_dataset(tmp_path / "out")
    assert not again.problems and {len(photo.objects) for photo in again.photos} == {3}


def test_yolo_lists_photos_of_any_kind_and_name(tmp_path):
    kinds = {"a.jfif": "JPEG", "b.ppm": "PPM", "c.gif": "GIF", "d.png": "JPEG", "p.webp.jpg": "JPEG"}
    kinds |= {"images/1.jpg": "JPEG", "x/1.jpg": "JPEG", "x/1.png": "PNG"}
    write(tmp_path / "d", {name: encoded(kind=kind) for name, kind in kinds.items()})
    photos = [Photo(name, tmp_path / "d" / name, 120, 80, CUPS[:1]) for name in kinds]
    export(photos, "yolo", tmp_path / "out")
    assert list(ultralytics(tmp_path / "out")[1]["train"].values()) == [[0]] * len(kinds)
    assert list(boxes(load_dataset(tmp_path / "out")).values()) == [[("cup", 10, 10, 50, 50)]] * len(kinds)


def test_yolo_learns_an_ignored_object_neither_as_object_nor_as_background(photo, tmp_path):
    objects = Annotation("cup", (25, 20, 40, 50)), Annotation("cup", (0, 10, 60, 60), ignore=True)
    export([replace(photo, objects=objects)], "yolo", tmp_path / "out")
    assert ultralytics(tmp_path / "out")[1]["train"] == {"a.jpg": [0]}
    picture = skimage.io.imread(tmp_path / "out/images/a.jpg")
    assert picture[[35, 35, 70], [15, 32, 100]] == pytest.approx(np.array([[114] * 3, [200, 30, 30], [220] * 3]), abs=8)


def test_label_images_keep_touching_overlapping_and_many_objects(photo, tmp_path):
    cells = [outlined((x, y, x + 2, y + 2)) for y in range(0, 20, 2) for x in range(0, 60, 2)]
    photos = [replace(photo, objects=(*cells, outlined((50, 10, 100, 40)))), replace(photo, file_name="few.jpg")]
    export(photos, "masks", tmp_path / "out")
    for read in (skimage.io.imread, lambda path: cv2.imread(str(path), cv2.IMREAD_UNCHANGED)):
        many, few = (read(tmp_path / f"out/masks/{stem}.png") for stem in ("a", "few"))
        assert np.bincount(many.ravel())[1:].tolist() == [4] * 300 + [1400]
        assert np.array_equal(few, sum(value * painted(*corners) for value, corners in enumerate(REGIONS, 1)))
    rows = list(csv.DictReader(io.StringIO((tmp_path / "out/masks.csv").read_text())))
    assert [rows[300][key] for key in ("value", "pixels", "covered")] == ["301", "1400", "100"]


def test_roifile_reads_polygons_composites_and_boxes(photo, tmp_path):
    objects = (*CUPS, Annotation("łabędź/🦢", (1.5, 2.25, 30, 40), ignore=True))
    export([replace(photo, objects=objects)], "rois", tmp_path / "out")
    *cups, box = roifile.roiread(tmp_path / "out/rois/a.zip")
    assert [roi.name for roi in cups] == ["0001 cup", "0002 cup", "0003 cup"]
    for roi, item in zip(cups, CUPS, strict=True):
        assert np.array_equal([curve[:4] for curve in roi.coordinates(multi=True)], item.polygons)
    assert (box.xd, box.yd, box.widthd, box.heightd) == (1.5, 2.25, 28.5, 37.75)
    assert box.properties == {"label": "łabędź/?", "ignore": 1}


def test_ktch_reads_landmarks_with_their_photo_and_scale(photo, tmp_path):
    from ktch.io import read_tps

    marks = np.array([[12.5, 20], [np.nan, np.nan], [30, 44]])
    marked = replace(photo, objects=(replace(CUPS[0], landmarks=marks),) * 2, calibration=Calibration(50, "mm"))
    export([marked], "tps", tmp_path / "out")
    text = (tmp_path / "out/landmarks.tps").read_text()
    assert "IMAGE=images/a.jpg\nID=a-2\nSCALE=0.02\n" in text and (tmp_path / "out/images/a.jpg").is_file()
    read = read_tps(tmp_path / "out/landmarks.tps", as_frame=True)
    assert read.loc["a-2"].to_numpy().tolist() == [[12.5, 60], [-1, -1], [30, 36]]

    mixed = [marked, replace(photo, objects=(replace(CUPS[0], landmarks=marks[:1]),))]
    export(mixed, "tps", tmp_path / "mixed", with_photos=False)
    assert sorted(path.name for path in (tmp_path / "mixed").iterdir()) == ["landmarks-1.tps", "landmarks-3.tps"]
    for photos, cause in ((mixed, "counts of landmarks differ"), ([photo], "No object has landmarks")):
        with pytest.raises(ShapewrightError, match=cause):
            export(photos, "tps", tmp_path / "one.tps")


def located(kind, orientation):
    """A photo that holds a position wherever its format has room for one."""
    exif, xmp = Image.Exif(), b'<x exif:GPSLatitude="51,30N" place="SECRET"/>'
    exif[0x0112] = orientation
    exif[0x8825] = {1: "N", 2: (51.0, 30.0, 0.0), 0x12: "SECRET"}
    (text := PngImagePlugin.PngInfo()).add_text("Location", "SECRET")
    options = {"JPEG": {"comment": "SECRET", "progressive": True}, "PNG": {"pnginfo": text}}.get(kind, {})
    return encoded(kind=kind, exif=exif.tobytes(), xmp=xmp, **options) + b"\xff\xd8video SECRET\xff\xd9" * (
        kind == "JPEG"
    )


@pytest.mark.parametrize("orientation", [1, 6])
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP", "AVIF"])
@pytest.mark.parametrize("target", ["coco", "yolo"])
def test_photos_leave_upright_and_without_their_position(tmp_path, target, kind, orientation):
    source = write(tmp_path, {f"a.{kind}": located(kind, orientation)}) / f"a.{kind}"
    assert b"SECRET" in source.read_bytes()
    export([photo := photo_from(source, CUPS[2:])], target, tmp_path / "out")
    (copy,) = (tmp_path / "out/images").iterdir()
    with Image.open(copy) as image:
        assert b"SECRET" not in copy.read_bytes() and not image.getexif().get_ifd(0x8825)
        change = abs(np.asarray(image, int) - load_photo(photo))
    assert change.max() == 0 if kind in ("PNG", "TIFF") or (kind, orientation) == ("JPEG", 1) else change.mean() < 1


@pytest.mark.parametrize("tags", [[], [(700, "B", 6, b"SECRET")]])
def test_a_deep_tiff_keeps_its_values_and_scale_except_for_yolo(tmp_path, tags):
    deep = pixels()[..., 1].astype(np.uint16) * 16
    tifffile.imwrite(tmp_path / "a.tif", deep, imagej=True, resolution=(4, 4), metadata={"unit": "um"}, extratags=tags)
    photo = photo_from(tmp_path / "a.tif", CUPS)
    for kind in ("masks", "yolo"):
        export([photo], kind, tmp_path / kind)
    copy = photo_from(tmp_path / "masks/images/a.tif")
    assert np.array_equal(load_original(copy), deep) and copy.calibration == Calibration(4, "µm")
    assert b"SECRET" not in copy.source.read_bytes()
    assert np.array_equal(cv2.imread(str(tmp_path / "yolo/images/a.png")), load_photo(photo))
