"""Whatever is done to a file, loading it gives sound boxes, a listed problem or the product's own error."""

import json
import tempfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.base.errors import ShapewrightError
from core.data.images import load_photo
from core.formats.load import load_dataset
from core.formats.results import read_results
from tests.inputs import making
from tests.inputs.making import EXPORTS, PHOTO, as_bytes, coco, cvat, encoded, write, zipped
from tests.inputs.test_deep_photos import tiff
from tests.inputs.test_landmarks import FILES, POSE
from tests.inputs.test_masks import FEATURES, LABELS, png, roi

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "ignore:Image size")

SAMPLES = {name: (files, content) for files in EXPORTS.values() for name, content in files.items()} | {
    name: ({}, content)
    for name, content in {
        "runs.json": coco(segmentation={"size": [80, 120], "counts": "di0n0b1000"}),
        "shapes.json": making.labelme({"shape_type": "circle", "points": [[25, 35], [34, 47]], "group_id": 1}),
        "circle.json": making.via(name="polygon", all_points_x=[10, 40, 25], all_points_y=[20, 20, 50]),
        "shapes.xml": cvat(
            '<mask label="s" rle="0, 9" left="1" top="2" width="3" height="3"/><polygon points="1,2;9,2;5,8"/>'
        ),
        "keypoints.json": coco(
            keypoints=[10, 20, 2, 40, 20, 1], segmentation=[[1, 2, 30, 2, 9, 9], [5, 1, 9, 30, 1, 9]]
        ),
        "qupath/a.json": FEATURES,
        "a.roi": roi(),
        "a_mask.png": png(LABELS),
        "deep.tif": tiff(LABELS * np.uint16(300), imagej=True, resolution=(4, 4), metadata={"unit": "um"}),
        **{
            f"{kind}/{name}": content
            for kind in ("tps", "dlib", "wide", "long")
            for name, content in FILES[kind].items()
        },
        "pose/a.txt": POSE,
        "packed/a.mat": making.caltech(do_compression=True),
        "set.zip": zipped({"b.jpg": PHOTO, "b.txt": making.YOLO_ROW}),
        **{f"b.{kind}": encoded(kind=kind) for kind in ("JPEG", "PNG", "TIFF", "WEBP", "GIF", "BMP", "PPM", "AVIF")},
    }.items()
}
RESULTS = [{"file_name": "a.jpg", "label": "swan", "bbox": [1, 2, 3, 4], "score": 0.5, "outline": [[[1, 2], [3, 4]]]}]
TOKENS = [
    b"",
    b"\0",
    b"\xff",
    b"-",
    b'"',
    b",",
    b"\n",
    b"<",
    b"&",
    b"[",
    b"nan",
    b"1e999",
    b"9" * 30,
    b"\\ud800",
    b"../",
]
cuts = st.lists(
    st.tuples(st.floats(0, 1), st.integers(0, 12), st.sampled_from(TOKENS) | st.binary(max_size=4)),
    min_size=1,
    max_size=3,
)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=2), inner, max_size=2),
    max_leaves=6,
)


def spliced(content, changes):
    for share, length, token in changes:
        start = int(share * len(content))
        content = content[:start] + token + content[start + length :]
    return content


def with_one_value_replaced(document, data):
    def slots(node):
        for key in node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
            yield node, key
            yield from slots(node[key])

    document = json.loads(json.dumps(document))
    node, key = data.draw(st.sampled_from(list(slots(document))))
    node[key] = data.draw(values)
    return document


def check(files):
    with tempfile.TemporaryDirectory() as folder:
        dataset = load_dataset(write(Path(folder), {"a.jpg": PHOTO} | files), scratch=Path(folder))
        for photo in dataset.photos:
            photo.file_name.encode()
            with suppress(ShapewrightError):
                load_photo(photo, 32)
            for item in photo.objects:
                x0, y0, x1, y1 = item.box
                assert item.label.encode()
                assert 0 <= x0 < x1 <= photo.width and 0 <= y0 < y1 <= photo.height
                assert all(np.isfinite(ring).all() and ring.shape[1:] == (2,) for ring in item.polygons)
    assert all(problem.file and problem.message for problem in dataset.problems)


@pytest.mark.parametrize("name", SAMPLES)
@settings(max_examples=60)
@given(cuts)
def test_damaged_bytes(name, changes):
    files, content = SAMPLES[name]
    check(files | {name: spliced(as_bytes(content), changes)})


@pytest.mark.parametrize("name", [name for name in SAMPLES if name.endswith(".json")])
@settings(max_examples=100)
@given(st.data())
def test_values_of_the_wrong_kind(name, data):
    check({name: with_one_value_replaced(SAMPLES[name][1], data)})


@given(st.data())
def test_damaged_results(data):
    with tempfile.TemporaryDirectory() as name, suppress(ShapewrightError):
        folder = write(Path(name), {"a.jpg": PHOTO, "found.json": with_one_value_replaced(RESULTS, data)})
        (found,) = read_results(folder / "found.json", load_dataset(folder / "a.jpg").photos)
        assert np.isfinite(found.boxes).all() and found.boxes.shape == (len(found), 4)
