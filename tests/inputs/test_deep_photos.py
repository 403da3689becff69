import io

import numpy as np
import pytest
import tifffile
from PIL import Image

from core.base.errors import ShapewrightError
from core.data.dataset import Annotation, Calibration, Dataset
from core.data.images import as_rgb, load_original, load_photo, photo_from
from core.data.split import split_dataset
from tests.inputs.making import BOX, encoded, notes, pixels

ROWS, COLUMNS = np.mgrid[:80, :120]
GREY = np.rint(127.5 + 127.5 * np.sin(ROWS / 9) * np.cos(COLUMNS / 11)).astype(np.uint8)


def tiff(values, **options):
    out = io.BytesIO()
    tifffile.imwrite(out, values, **options)
    return out.getvalue()


@pytest.fixture
def saved(load):
    return lambda values, **options: load({"a.tif": tiff(values, **options)}, None).photos[0]


def with_value(values, value, where=np.s_[5, 7]):
    values[where] = value
    return values


@pytest.mark.parametrize(
    "values",
    [
        with_value(GREY * np.uint16(4), 65535),
        with_value(GREY * np.uint16(4), 40000, np.s_[:, 7]),
        with_value(GREY * np.uint16(4), 65535, np.s_[70:74, 90:110]),
        with_value(GREY / np.float32(255), 1.02),
        with_value(GREY / np.float32(255), -9999),
        with_value(GREY / np.float32(255), -9999, np.s_[:30]),
        with_value(GREY / np.float32(255), np.nan, np.s_[:30]),
        with_value(GREY / 255, -1e300),
        with_value(GREY + np.uint16(30000), 0, np.s_[:30]),
        GREY + np.uint16(30000),
        GREY.astype(np.int16) - 1000,
        GREY * 1e-7,
        GREY.astype(">u4") * 1000 + 10**6,
    ],
)
def test_outliers_offsets_and_fill_values_leave_the_picture_as_it_is(saved, values):
    assert np.abs(load_photo(saved(values))[30:70, 10:, 0] - GREY[30:70, 10:].astype(int)).max() <= 3


def test_sparse_fluorescent_objects_are_visible_and_unsaturated():
    rows, columns = np.mgrid[:600, :600]
    field = np.random.default_rng(0).normal(400, 8, rows.shape)
    for place, peak in (100, 3000), (300, 1500), (500, 700):
        field += peak * np.exp(-((rows - place) ** 2 + (columns - place) ** 2) / 18)
    shown = as_rgb(with_value(field.astype(np.uint16), 65535))[..., 0]
    bright, half, dim = shown[[100, 300, 500], [100, 300, 500]] - np.median(shown)
    assert bright > 180 and dim > 40 and half == pytest.approx(bright / 2, rel=0.1)
    assert (shown == 255).sum() < 10


def test_an_empty_field_is_not_stretched_into_texture():
    assert as_rgb(np.random.default_rng(0).normal(400, 8, (100, 100)).astype(np.uint16)).std() < 20


@pytest.mark.parametrize("orientation", [1, 3, 6])
@pytest.mark.parametrize(
    ("factor", "options"),
    [
        (np.uint16(257), {"planarconfig": "separate", "compression": "lzw"}),
        (np.uint16(257), {"compression": "lzw", "predictor": True, "byteorder": ">"}),
        (np.uint8(1), {"planarconfig": "separate", "tile": (32, 32), "bigtiff": True}),
        (np.float32(1 / 255), {"compression": "zlib"}),
        (np.float64(1 / 255), {}),
    ],
)
def test_colour_tiffs_of_every_layout(saved, factor, options, orientation):
    stored = np.rot90(pixels() * factor, {1: 0, 3: 2, 6: 1}[orientation])
    stored = np.moveaxis(stored, 2, 0) if "planarconfig" in options else stored
    photo = saved(stored, photometric="rgb", extratags=[(274, "H", 1, orientation)], **options)
    assert (photo.width, photo.height) == (120, 80)
    assert (load_photo(photo) == pixels()).all()
    assert (load_original(photo) == pixels() * factor).all()


@pytest.mark.parametrize("factor", [np.uint8(1), np.uint16(257)])
def test_a_tiff_in_which_zero_is_white(saved, factor):
    assert (load_photo(saved((255 - GREY) * factor, photometric="miniswhite"))[..., 0] == GREY).all()


def test_channels_of_a_stack_each_get_their_own_brightness_and_other_planes_are_noted(load):
    plane = np.stack([GREY * np.uint16(257), GREY[::-1] + np.uint16(100)])
    dataset = load({"a.tif": tiff(np.stack([plane, plane * 0]), imagej=True, metadata={"axes": "ZCYX"})}, None)
    shown = load_photo(dataset.photos[0]).astype(int)
    assert np.abs(shown[..., 0] - GREY).max() <= 2 and np.abs(shown[..., 1] - GREY[::-1]).max() <= 2
    assert (load_original(dataset.photos[0]) == np.moveaxis(plane, 0, 2)).all()
    assert "only the first" in notes(dataset)


def test_an_ome_tiff_does_not_open_the_files_that_it_names(load, tmp_path, monkeypatch):
    (tmp_path / "other.tif").write_bytes(tiff(255 - GREY))
    monkeypatch.chdir(tmp_path)
    planes = f'<TiffData IFD="0"><UUID FileName="{tmp_path / "other.tif"}">urn:uuid:2</UUID></TiffData>'
    sizes = 'SizeX="120" SizeY="80" SizeC="1" SizeZ="1" SizeT="1"'
    pixels_tag = f'<Pixels DimensionOrder="XYCZT" Type="uint8" {sizes}>{planes}</Pixels>'
    description = f'<?xml version="1.0"?><OME UUID="urn:uuid:1"><Image>{pixels_tag}</Image></OME>'
    (photo,) = load({"a.ome.tif": tiff(GREY, description=description, metadata=None)}, None).photos
    assert (load_original(photo) == GREY).all()


def test_a_png_whose_rotation_follows_its_pixels(load):
    exif = Image.Exif()
    exif[274] = 6
    early = encoded(Image.fromarray(np.rot90(pixels())), "PNG", exif=exif)
    start, end = early.index(b"eXIf") - 4, early.index(b"IDAT") - 4
    (photo,) = load({"a.png": early[:start] + early[end:-12] + early[start:end] + early[-12:]}, None).photos
    assert (photo.width, photo.height) == (120, 80)
    assert (load_photo(photo) == pixels()).all()


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"imagej": True, "resolution": (4, 4), "metadata": {"unit": "micron"}}, Calibration(4, "µm")),
        ({"ome": True, "metadata": {"PhysicalSizeX": 0.5, "PhysicalSizeY": 0.5}}, Calibration(2, "µm")),
        ({"resolution": (600, 600), "resolutionunit": "inch"}, Calibration(600, "inch")),
        ({"resolution": (72, 72), "resolutionunit": "inch"}, None),
        ({"resolution": (37.8, 37.8), "resolutionunit": "centimeter"}, None),
        ({"resolution": (600, 300), "resolutionunit": "inch"}, None),
        ({"imagej": True}, None),
        ({}, None),
    ],
)
def test_calibration(saved, options, expected):
    assert saved(GREY, **options).calibration == expected


@pytest.mark.parametrize(
    "image",
    [GREY, GREY[..., None], GREY / 255, GREY.astype(int), Image.fromarray(GREY), np.dstack([GREY] * 3 + [GREY | 255])],
)
def test_arrays_of_any_kind(image):
    assert (as_rgb(image) == GREY[..., None]).all() and as_rgb(image).shape == (80, 120, 3)
    assert (load_photo(photo_from(image)) == as_rgb(image)).all()


def test_bools_are_black_and_white_and_other_shapes_are_refused():
    assert (as_rgb(GREY > 99)[..., 0] == (GREY > 99) * 255).all()
    with pytest.raises(ShapewrightError, match=r"shaped \(3, 80, 120\)"):
        as_rgb(np.zeros((3, 80, 120)))


def test_photos_in_memory_keep_their_own_pixels_and_can_be_split():
    photos = [photo_from(np.roll(GREY, 9 * n, 1), [Annotation("swan", BOX)], f"{n}") for n in range(4)]
    own = photo_from(array := GREY.copy())
    array[:] = 0
    assert own.content_digest == photos[0].content_digest != photos[1].content_digest
    train, test = split_dataset(Dataset(tuple(photos)), 0.5)
    assert repr(train) == "Dataset(2 photos, 2 objects, labels=['swan'])" and len(test.photos) == 2
    assert repr(own) == "Photo('image', 120 x 80, unlabelled)"
