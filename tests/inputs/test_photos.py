from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

from core.base.errors import ShapewrightError
from core.data.dataset import Dataset
from core.data.images import load_crop, load_photo, read_pixels
from core.geometry.boxes import iou
from core.geometry.polylines import resample
from core.pipeline.detect import detect_photos
from core.pipeline.train import train
from tests.inputs.making import BOX, PHOTO, TABLE, YOLO_ROW, boxes, coco, encoded, faults, pixels, voc

PICTURE = Image.fromarray(pixels())
# What a camera stores for each EXIF orientation.
T = Image.Transpose
STORED = {
    2: T.FLIP_LEFT_RIGHT, 3: T.ROTATE_180, 4: T.FLIP_TOP_BOTTOM, 5: T.TRANSPOSE, 6: T.ROTATE_90, 7: T.TRANSVERSE,
    8: T.ROTATE_270,
}  # fmt: skip


def error_of(dataset, expected=None):
    (photo,) = dataset.photos
    found = load_photo(photo)
    assert (found.shape, found.dtype) == ((photo.height, photo.width, 3), np.uint8)
    return np.abs(found - (pixels() if expected is None else expected).astype(int)).mean()


def turned(orientation, kind="JPEG", picture=PICTURE):
    exif = Image.Exif()
    exif[274] = orientation
    return encoded(picture.transpose(STORED[orientation]), kind, exif=exif)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP", "BMP", "GIF", "AVIF", "PPM"])
def test_every_kind_of_photo_loads_whatever_its_suffix(load, kind):
    assert error_of(load({}, encoded(PICTURE, kind))) < 3


def test_heic_is_upright(load):
    assert error_of(load({"IMG.HEIC": Path(__file__).with_name("turned.heic").read_bytes()}, None)) < 3


def test_a_photo_needs_no_suffix(load):
    assert error_of(load({"image1": PHOTO}, None)) < 3


@pytest.mark.parametrize(("mode", "kind"), [("CMYK", "JPEG"), ("CMYK", "TIFF"), ("P", "PNG"), ("RGBA", "PNG")])
def test_colour_modes(load, mode, kind):
    assert error_of(load({}, encoded(PICTURE.convert(mode, palette=Image.Palette.ADAPTIVE), kind))) < 3


@pytest.mark.parametrize("suffix", [".png", ".tif", ".pnm"])
@pytest.mark.parametrize("factor", [257, 16])
@pytest.mark.parametrize("grey", [True, False])
def test_deep_photos_have_normal_contrast(load, suffix, factor, grey):
    plain = pixels()[..., [1, 1, 1]] if grey else pixels()
    deep = (plain[..., 0] if grey else plain[..., ::-1]).astype(np.uint16) * factor
    assert error_of(load({f"a{suffix}": cv2.imencode(suffix, deep)[1].tobytes()}, None), plain) < 1.5


@pytest.mark.parametrize("suffix", [".png", ".tif"])
def test_deep_colour_with_alpha_has_normal_contrast(load, suffix):
    deep = np.dstack([pixels()[..., ::-1].astype(np.uint16) * 16, np.full((80, 120), 65535, np.uint16)])
    assert error_of(load({f"a{suffix}": cv2.imencode(suffix, deep)[1].tobytes()}, None)) < 1.5


@pytest.mark.parametrize("ink", [0, 255])
def test_a_drawing_on_transparency_is_visible_and_keeps_its_alpha(load, ink):
    drawing = np.full((80, 120, 4), ink, np.uint8)
    drawing[..., 3] = np.where(pixels()[..., 1] < 100, 255, 0)
    dataset = load({"a.png": encoded(Image.fromarray(drawing), "PNG")}, None)
    assert error_of(dataset, np.where(drawing[..., 3:] > 0, ink, 255 - ink)) == 0
    assert (read_pixels(dataset.photos[0].source) == drawing).all()


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP", "AVIF"])
@pytest.mark.parametrize("orientation", STORED)
def test_rotated_photos_are_upright(load, orientation, kind):
    dataset = load({"a.xml": voc()}, turned(orientation, kind))
    assert error_of(dataset) < 3
    assert boxes(dataset) == {"a.jpg": [("swan", *BOX)]}
    assert load_photo(dataset.photos[0], 30).shape == (20, 30, 3)


@pytest.mark.parametrize("orientation", [5, 6, 7, 8])
def test_boxes_in_the_stored_frame_follow_the_object(load, orientation):
    rows, columns = np.nonzero(np.asarray(PICTURE.transpose(STORED[orientation]))[..., 1] < 100)
    stored = columns.min() + 1, rows.min() + 1, columns.max() + 1, rows.max() + 1
    dataset = load({"a.xml": voc(stored, size=(80, 120))}, turned(orientation))
    assert (boxes(dataset), dataset.problems) == ({"a.jpg": [("swan", *BOX)]}, ())


def test_without_a_declared_size_boxes_are_upright_unless_they_fit_only_the_stored_frame(load):
    assert boxes(load({"a.txt": YOLO_ROW}, turned(6))) == {"a.jpg": [("0", *BOX)]}
    assert boxes(load({"a.txt": "", "a_swan.groundtruth": "20 80 50 110"}, turned(6))) == {"a.jpg": [("swan", *BOX)]}


def test_boxes_for_a_larger_copy_are_scaled_and_that_is_said(load):
    dataset = load({"c.json": coco(size=(240, 160), bbox=[20, 40, 60, 60])})
    assert boxes(dataset) == {"a.jpg": [("swan", *BOX)]}
    assert "scaled" in dataset.problems[0].message


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP", "BMP", "GIF", "AVIF", "PPM"])
def test_a_truncated_photo_is_listed_and_the_rest_loads(load, kind):
    whole = encoded(Image.fromarray(np.random.default_rng(0).integers(0, 255, (80, 120, 3), np.uint8)), kind)
    dataset = load({"cut.jpg": whole[: len(whole) * 2 // 3], "t.csv": TABLE + "cut.jpg,120,80,swan,1,2,30,40"})
    assert (list(boxes(dataset)), faults(dataset)) == (["a.jpg"], [("cut.jpg", None)])


def test_a_phone_video_after_the_photo_is_no_damage(load):
    assert error_of(load({}, PHOTO + b"ftypmp42" * 500)) < 3


def test_a_large_rotated_photo_decodes_small_with_its_object_in_place(load):
    picture = Image.fromarray(pixels((500, 1000, 2000, 2500), (6000, 4000)))
    (photo,) = load({}, turned(6, picture=picture)).photos
    assert (photo.width, photo.height) == (6000, 4000)
    assert np.abs(load_photo(photo, 120) - pixels().astype(int)).mean() < 2
    assert np.abs(load_crop(photo, (600, 1100, 1900, 2400), 50) - np.array([200, 30, 30])).max() < 5


def test_a_photo_that_has_gone_gives_our_error(load):
    (photo,) = load({}).photos
    photo.source.unlink()
    with pytest.raises(ShapewrightError, match="a.jpg"):
        load_photo(photo)


def test_a_24_megapixel_phone_photo_gets_its_outline_in_its_own_upright_pixels(load, sample_train, sample_test):
    small = next(photo for photo in sample_test.photos if len(photo.boxes("swan")) == 1)
    (swan,) = (item for item in small.objects if item.label == "swan")
    scale = 5664 / small.width
    picture = Image.fromarray(cv2.resize(load_photo(small), None, fx=scale, fy=scale))
    (photo,) = load({}, turned(6, picture=picture)).photos
    assert (photo.width, photo.height) == (5664, 4248)

    (found,) = detect_photos(train(Dataset(sample_train.photos[:16]), labels=["swan"]), [photo])
    assert iou(found.boxes[:1], np.array([swan.box]) * scale)[0, 0] > 0.7
    truth = resample(swan.polygons[0] * scale, 500, closed=True)
    gaps = np.linalg.norm(np.concatenate(found.outlines[0])[:, None] - truth, axis=2).min(axis=1)
    assert np.median(gaps) < 0.02 * np.hypot(*np.ptp(truth, axis=0))
