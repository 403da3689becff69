from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import arrays
from PIL import Image
from roifile import ROI_TYPE, ImagejRoi

from core.formats.export import export
from core.formats.labels.masks import trace
from core.formats.load import load_dataset
from core.geometry.polylines import fill_rings
from tests.inputs.making import BOX, PHOTO, TRIANGLE, boxes, coco, encoded, notes, write, zipped

LABELS = np.zeros((80, 120), np.uint8)
LABELS[20:50, 10:40], LABELS[30:40, 20:30], LABELS[20:50, 40:60], LABELS[60:70, 100:110] = 1, 0, 2, 3
OBJECTS = [value == LABELS for value in (1, 2, 3)]
COLOURS = np.array([[0, 0, 0], [0, 0, 200], [0, 200, 0], [200, 0, 0]], np.uint8)


def png(values, kind="PNG"):
    return encoded(Image.fromarray(values), kind)


def with_palette(values):
    image = Image.fromarray(values).convert("P")
    image.putpalette([255] * 768)
    return encoded(image, "PNG")


def masks_of(photo):
    return [fill_rings(item.polygons, photo.width, photo.height) for item in photo.objects]


def check(dataset, expected=OBJECTS):
    (photo,) = dataset.photos
    assert np.array_equal(masks_of(photo), expected)


@given(arrays(bool, (7, 9)))
def test_a_traced_mask_fills_to_the_same_pixels(mask):
    assert (fill_rings(trace(mask), 9, 7) == mask).all()


@pytest.mark.parametrize(
    ("photo", "mask"),
    [
        ("a.jpg", "a_mask.png"), ("a.jpg", "a_masks.tif"), ("a.jpg", "A-label.PNG"), ("a.jpg", "a_cp_masks.png"),
        ("images/a.png", "masks/a.png"), ("images/a.jpg", "labels/a.png"), ("PNGImages/a.png", "PedMasks/a_mask.png"),
        ("a_img.png", "a_masks.png"), ("image_01.png", "mask_01.png"), ("x/image.png", "x/mask.png"),
        ("train/images/a.jpg", "train/masks/a.png"), ("images/segment3.jpg", "train_masks/segment3.png"),
    ],
)  # fmt: skip
def test_label_images_find_their_photo(load, photo, mask):
    dataset = load({photo: PHOTO, mask: png(LABELS)}, None)
    check(dataset)
    assert not dataset.problems


@pytest.mark.parametrize(
    "content",
    [
        png(LABELS * np.uint16(300)), png(LABELS.astype(np.int32), "TIFF"), png(LABELS.astype(np.float32), "TIFF"),
        png(LABELS * 85), png(COLOURS[LABELS]), with_palette(LABELS),
        png(np.dstack([COLOURS[LABELS], (LABELS > 0) * np.uint8(255)])),
        png(np.where(LABELS[..., None], COLOURS[LABELS], 255)),
        with_palette(np.where(np.arange(120) == 80, 255, LABELS)),
    ],
    ids=range(9),
)  # fmt: skip
def test_label_images_however_they_are_saved(load, content):
    check(load({"a_mask.png": content}))


@pytest.mark.parametrize("save", [png, lambda mask: png(~mask), lambda mask: png(mask * np.uint8(255), "JPEG")])
def test_in_a_black_and_white_mask_each_region_is_an_object(load, save):
    dataset = load({"a_mask.png": save(LABELS > 0)})
    check(dataset, [OBJECTS[0] | OBJECTS[1], OBJECTS[2]])
    assert "each separate region" in notes(dataset)


def test_a_smoothed_mask_has_no_objects_in_its_fringe(load):
    soft = cv2.GaussianBlur(OBJECTS[1] * np.uint8(255), (3, 3), 0)
    assert boxes(load({"a_mask.png": png(soft)})) == {"a.jpg": [("object", 40, 20, 60, 50)]}


@pytest.mark.parametrize(("values", "objects"), [(2, 4), (10, 10)])
def test_few_values_in_many_regions_are_classes_and_many_values_are_objects(load, values, objects):
    stripes = np.zeros((80, 120), np.uint8)
    stripes[10:30, : 10 * values] = stripes[40:60, : 10 * values] = np.arange(10 * values) // 10 + 1
    assert len(load({"a_mask.png": png(stripes)}).photos[0].objects) == objects


def test_an_object_in_two_pieces_stays_one_among_label_images(load):
    split = np.where(np.arange(120) == 50, 0, OBJECTS[1]).astype(np.uint8)
    dataset = load({"a_mask.png": png(LABELS), "b.jpg": PHOTO, "b_mask.png": png(split)})
    assert [len(photo.objects) for photo in dataset.photos] == [3, 1]


@pytest.mark.parametrize(
    ("photo", "pattern"),
    [
        ("a.jpg", "a_mask_{}.png"), ("images/a.jpg", "masks/a/{}.png"), ("images/a.jpg", "masks/a_{}.png"),
        ("a/images/a.png", "a/masks/f{}e.png"), ("a.jpg", "a_masks/{}.png"), ("a.jpg", "a_{}_mask.png"),
    ],
)  # fmt: skip
def test_a_file_an_object_and_they_may_overlap(load, photo, pattern):
    objects = [OBJECTS[0], OBJECTS[0] | OBJECTS[2], np.roll(OBJECTS[0], 1, 0)]
    check(load({photo: PHOTO} | {pattern.format(n): png(mask) for n, mask in enumerate(objects)}, None), objects)


def test_masks_take_their_class_from_a_folder_or_from_boxes(load, tmp_path):
    assert boxes(load({"masks/swan/a.png": png(OBJECTS[0])})) == {"a.jpg": [("swan", *BOX)]}
    files = {"a.jpg": PHOTO, "a_mask.png": png(OBJECTS[0]), "c.json": coco(bbox=[8, 18, 33, 34])}
    dataset = load_dataset(write(tmp_path / "boxed", files))
    check(dataset, OBJECTS[:1])
    assert dataset.labels == ("swan",)


def test_namesakes_empty_masks_and_masks_without_a_photo(load):
    files = {"train/images/a.jpg": PHOTO, "val/images/a.jpg": PHOTO, "train/masks/a.png": png(LABELS)}
    dataset = load(files | {"val/masks/a.png": png(LABELS * 0), "train/masks/b.png": png(LABELS)}, None)
    assert [(len(photo.objects), photo.labelled) for photo in dataset.photos] == [(3, True), (0, True)]
    assert notes(dataset) == "The photo b is missing."


def test_a_photo_named_like_a_mask_and_silhouettes_alone_stay_photos(load, tmp_path):
    noise = np.random.default_rng(0).integers(0, 255, (80, 120, 3), np.uint8)
    assert len(load({"a_mask.png": png(noise), "mask/a.jpg": png(noise, "JPEG")}).photos) == 3
    assert len(load_dataset(write(tmp_path / "alone", {"masks/1.png": png(OBJECTS[0])})).photos) == 1


def test_masks_may_come_later(load, tmp_path):
    later = write(tmp_path, {"masks.zip": zipped({"a.png": png(LABELS)})})
    check(load_dataset(later / "masks.zip", base=load({})))


def roi(kind=ROI_TYPE.POLYGON):
    made = (
        ImagejRoi.frompoints(TRIANGLE) if kind == ROI_TYPE.POLYGON else ImagejRoi(left=10, top=20, right=40, bottom=50)
    )
    made.roitype = kind
    return made.tobytes()


ROI_SET = zipped(
    {f"003{n}-0025.roi": roi(kind) for n, kind in enumerate([ROI_TYPE.POLYGON, ROI_TYPE.OVAL, ROI_TYPE.RECT])}
)


@pytest.mark.parametrize(
    ("photo", "name"),
    [
        ("a.jpg", "a_RoiSet.zip"),
        ("a.jpg", "rois/a.zip"),
        ("a.jpg", "a.jpg.zip"),
        ("a.jpg", "RoiSet_a.zip"),
        ("x/a.jpg", "x/RoiSet.zip"),
    ],
)
def test_imagej_roi_sets(load, photo, name):
    dataset = load({photo: PHOTO, name: ROI_SET, "z.jpg": PHOTO}, None)
    assert (boxes(dataset), dataset.problems) == ({photo: [("object", *BOX)] * 3, "z.jpg": []}, ())
    triangle, oval, rectangle = next(photo.objects for photo in dataset.photos if photo.objects)
    assert triangle.polygons[0].tolist() == TRIANGLE and not rectangle.polygons
    assert fill_rings(oval.polygons, 120, 80).sum() == pytest.approx(np.pi * 15**2, rel=0.02)


def test_single_rois_damaged_ones_and_a_set_that_could_be_any_photos(load):
    dataset = load({"a.roi": roi(), "b.jpg": PHOTO, "b.roi": roi()[:40], "RoiSet.zip": ROI_SET})
    assert boxes(dataset) == {"a.jpg": [("object", *BOX)], "b.jpg": []} and not dataset.photos[1].labelled
    assert "damaged" in notes(dataset) and "Name it after its photo" in notes(dataset)


def feature(*polygons, **properties):
    def corners(x0, y0, x1, y1):
        return [[x0, y0], [x1, y0], [x1, y1], [x0, y1], [x0, y0]]

    coordinates = [[corners(*box) for box in polygon] for polygon in polygons]
    geometry = {"type": "MultiPolygon", "coordinates": coordinates}
    geometry = geometry if len(polygons) > 1 else {"type": "Polygon", "coordinates": coordinates[0]}
    return {"type": "Feature", "geometry": geometry, "properties": properties}


FEATURES = [
    feature([(0, 0, 120, 80)], objectType="annotation"),
    feature([BOX, (20, 30, 30, 40)], objectType="detection", classification={"name": "Tumor"}),
    feature([(40, 20, 60, 50)], [(100, 60, 110, 70)], objectType="annotation", classification={"names": ["A", "B"]}),
]


@pytest.mark.parametrize("name", ["a.geojson", "a.jpg - Series 1.geojson", "a_annotations.json"])
@pytest.mark.parametrize("document", [FEATURES, {"type": "FeatureCollection", "features": FEATURES}])
def test_qupath(load, name, document):
    dataset = load({name: document})
    check(dataset, [OBJECTS[0], OBJECTS[1] | OBJECTS[2]])
    assert dataset.labels == ("A: B", "Tumor") and "hold detections" in notes(dataset)


@pytest.mark.parametrize("kind", ["masks", "rois", "coco", "voc"])
@pytest.mark.parametrize("with_photos", [True, False])
def test_our_exports_load_again(load, tmp_path, kind, with_photos):
    (photo,) = load({"a_mask.png": png(LABELS)}).photos
    facts = [("swan", False), ("010", False), ("swan", True)]
    objects = [
        replace(item, label=label, ignore=ignore) for item, (label, ignore) in zip(photo.objects, facts, strict=True)
    ]
    export([replace(photo, objects=tuple(objects))], kind, tmp_path / "out.zip", with_photos=with_photos)
    dataset = load_dataset(tmp_path / "out.zip", *[photo.source] * (not with_photos))
    check(dataset)
    assert [(item.label, item.ignore) for item in dataset.photos[0].objects] == facts and not dataset.problems
