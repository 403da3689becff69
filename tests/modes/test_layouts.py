"""Files whose layout has to be worked out: each gives the right shapes and names, or says what was guessed."""

import json

import cv2
import numpy as np
import pytest
from PIL import Image

from core.base.errors import ShapewrightError
from core.deformation.sample import make_sample
from core.formats.shapes.load import load_shapes
from core.formats.shapes.tps import tps_text
from core.geometry.polylines import arc_lengths, closed_up
from core.geometry.procrustes import distance
from tests.modes.making import blob, lines, tps, wings

WINGS = wings(6)
POINTS = [(n, at, x, y) for n, shape in enumerate(WINGS) for at, (x, y) in enumerate(shape)]
FLAT = list(enumerate(WINGS.reshape(6, -1).tolist()))
XY = [f"{axis}{at}" for at in range(1, 13) for axis in "xy"]
IMAGEJ = [" ", "Area", "Mean", "Min", "Max", "X", "Y", "XM", "YM", "BX", "BY"]


def imagej(number, x, y):
    return [number + 1, 0, 100 + number % 5, 1, 1, x, y, 1, 2, 3, 4]


def load(folder, files):
    for name, text in files.items():
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_shapes(folder)


def draw(path, *rings, frame=None):
    picture = np.full((200, 300), 255, np.uint8)
    cv2.fillPoly(picture, [ring.round().astype(np.int32) for ring in rings], 0)
    if frame:
        cv2.rectangle(picture, *frame, 0, 2)
    Image.fromarray(picture).save(path)


LAYOUTS = {
    "ImageJ, a file each": (
        {f"w{n}.csv": lines([IMAGEJ, *(imagej(at, *p) for at, p in enumerate(s))]) for n, s in enumerate(WINGS)},
        "w1.csv",
    ),
    "ImageJ stack": (
        {"a.csv": lines([[*IMAGEJ, "Slice"], *([*imagej(12 * n + at, x, y), n + 1] for n, at, x, y in POINTS)])},
        "a (Slice 2)",
    ),
    "R write.csv": ({"a.csv": lines([['""', "sex", *XY], *([f'"w{n}"', "fm"[n % 2], *row] for n, row in FLAT)])}, "w1"),
    "R write.table": ({"a.txt": lines([XY, *([f'"w {n}"', *row] for n, row in FLAT)], " ")}, "w 1"),
    "R, a row a point": (
        {"a.csv": lines([["", "wing", "x", "y"], *((12 * n + at, f"w{n}", x, y) for n, at, x, y in POINTS)])},
        "w1",
    ),
    "MorphoJ": (
        {"a.txt": lines([["Id", *(f"RawCoord{n}" for n in range(1, 25))], *([f"w{n}", *r] for n, r in FLAT)], "\t")},
        "w1",
    ),
    "numbers for names": ({"a.txt": lines(([101 + 7 * n, *row] for n, row in FLAT), "\t"), "notes.txt": "Hi"}, "108"),
    "two words first": ({"a.csv": lines([f"w{n}", "fly", *row] for n, row in FLAT)}, "w1"),
    "text files": ({f"w{n}.txt": lines(shape, "\t") for n, shape in enumerate(WINGS)}, "w1.txt"),
    "spaces": ({f"w{n}.txt": lines(shape, "  ") for n, shape in enumerate(WINGS)}, "w1.txt"),
    "spaces and commas": ({f"w{n}.txt": lines(s, " ").replace(".", ",") for n, s in enumerate(WINGS)}, "w1.txt"),
    "one ID for all": ({f"w{n}.tps": tps([shape * (1, -1)], ["0"]) for n, shape in enumerate(WINGS)}, "w1.tps"),
    "replicates": (
        {"a.csv": lines([["individual", "take", "point", "x", "y"], *((n // 2, n % 2, *p) for n, *p in POINTS)])},
        "0 (take 1)",
    ),
    "sides, unnumbered": (
        {"a.csv": lines([["id", "x", "y", "side"], *((n // 2, x, y, "LR"[n % 2]) for n, _, x, y in POINTS)])},
        "0 (side R)",
    ),
    "sides, a row a shape": (
        {"a.csv": lines([["id", "side", *XY], *([n // 2, "LR"[n % 2], *row] for n, row in FLAT)])},
        "0 (side R)",
    ),
    "both sides of one shape": (
        {"a.csv": lines([["id", "side", "lm", "x", "y"], *((n, "LR"[p[0] // 6], *p) for n, *p in POINTS)])},
        "1",
    ),
    "Windows-1252": ({"a.tps": tps(WINGS * (1, -1), [f"ñ{n} µm" for n in range(6)]).encode("cp1252")}, "ñ1 µm"),
}  # fmt: skip


@pytest.mark.parametrize(("files", "second_name"), LAYOUTS.values(), ids=LAYOUTS)
def test_every_layout_gives_the_same_named_shapes(tmp_path, files, second_name):
    shapes = load(tmp_path, files).shapes
    np.testing.assert_allclose([shape.points for shape in shapes], WINGS)
    assert shapes[1].name == second_name and len({shape.name for shape in shapes}) == 6


def test_a_column_that_first_changes_far_down_still_parts_shapes(tmp_path):
    rows = [(n, side, at, *p) for side in "LR" for n, s in enumerate(wings(50)) for at, p in enumerate(s)]
    found = load(tmp_path, {"a.csv": lines([("id", "side", "point", "x", "y"), *rows])})
    assert len(found.shapes) == 100 and "differ in side" in found.problems[0].message


@pytest.mark.parametrize("count", [12, 11])
@pytest.mark.parametrize("names", [[], ["s"]])
def test_points_in_three_dimensions_with_no_headings_are_refused(tmp_path, count, names):
    solid = np.dstack([WINGS, np.random.default_rng(0).normal(50, 2, (6, 12))])[:, :count]
    with pytest.raises(ShapewrightError, match="may be 3-D"):
        load(tmp_path, {"a.txt": lines(([*names, *shape.ravel()] for shape in solid), "\t")})


def test_numbers_that_could_be_either_are_read_with_a_note(tmp_path):
    found = load(tmp_path, {"a.csv": lines(np.random.default_rng(0).normal(size=(9, 36)))})
    assert len(found.shapes[0].points) == 18 and "12 in 3-D" in found.problems[0].message


def test_yolo_labels_are_not_taken_for_landmarks(tmp_path):
    Image.new("RGB", (100, 100)).save(tmp_path / "a.png")
    found = load(tmp_path, {"a.txt": "".join(f"{n} 0.1 0.1 0.{n + 5} 0.1 0.5 0.{n + 5}\n" for n in range(3))})
    assert [shape.points[1].tolist() for shape in found.shapes] == [[50, 10], [60, 10], [70, 10]]


def test_differing_point_counts_are_said():
    forgotten = make_sample([shape[: 12 - n % 3] for n, shape in enumerate(wings(12))])
    assert forgotten.points.shape == (4, 12, 2) and "from 10 to 12 points" in forgotten.problems[0].message
    rng = np.random.default_rng(0)
    polygons = make_sample([blob(rng, count) for count in (9, 14, 17, 30)])
    assert polygons.outlines and "from 9 to 30 points, and were read as outlines" in polygons.problems[0].message


def test_tps_outlines_beside_landmarks_may_start_anywhere(tmp_path):
    rng, text = np.random.default_rng(0), ""
    for n in range(12):
        turn = np.linspace(0, 2 * np.pi, 80 + n, endpoint=False)[:: rng.choice([-1, 1])] + rng.uniform(0, 7)
        ring, marks = np.stack([100 * np.cos(turn), (50 + n / 4) * np.sin(turn)], 1), [[100, 0], [0, 50], [-60, 5]]
        marks, ring = (np.array(points) * (-1 if n == 5 else 1, 1) + 200 for points in (marks, ring))
        text += f"LM=3\n{lines(marks, ' ')}OUTLINES=1\nPOINTS={len(ring)}\n{lines(ring, ' ')}ID=s{n}\n"
    found = load(tmp_path, {"a.tps": text})
    sample = make_sample(found)
    assert sample.points.shape[:2] == (12, 83) and distance(sample.points, sample.points[0]).max() < 0.03
    assert [flag.name for flag in sample.flags] == ["s5"]
    assert load(tmp_path, {"a.tps": tps_text(found.shapes)}).shapes[0].closed == 1


def test_silhouettes_beside_landmarks_are_said_to_be_left_out(tmp_path):
    draw(tmp_path / "leaf.png", 60 * blob(np.random.default_rng(0)) + 100)
    (problem,) = load(tmp_path, {"a.tps": tps(WINGS)}).problems
    assert problem.file == "leaf.png" and "Left out: 1 picture" in problem.message


@pytest.mark.parametrize("frame", [((0, 0), (299, 199)), ((8, 8), (290, 190)), ((0, 0), (400, 400))], ids=str)
def test_a_frame_is_not_the_figure(tmp_path, frame):
    ring = 60 * blob(np.random.default_rng(0)) + (150, 100)
    draw(tmp_path / "a.png", ring)
    draw(tmp_path / "b.png", ring, frame=frame)
    found = load_shapes(tmp_path)
    np.testing.assert_array_equal(*(shape.points for shape in found.shapes))
    assert [problem.file for problem in found.problems] == ["b.png"]


def test_every_figure_of_a_silhouette_is_a_specimen(tmp_path):
    ring = blob(np.random.default_rng(0))
    draw(tmp_path / "a.png", 45 * ring + 70, 40 * ring + (220, 70), 15 * ring + (150, 170))
    found = load_shapes(tmp_path)
    assert [shape.name for shape in found.shapes] == ["a.png (1)", "a.png (2)"]
    assert "Left out: 1 figure" in found.problems[0].message


def test_photos_with_label_images_give_each_object_once(tmp_path):
    labels = np.zeros((60, 90), np.uint8)
    labels[10:30, 10:40], labels[35:55, 10:30], labels[10:30, 40:80] = 1, 2, 3
    Image.fromarray(200 * (labels > 0).astype(np.uint8)).save(tmp_path / "a.png")
    Image.fromarray(labels).save(tmp_path / "a_mask.png")
    assert [shape.name for shape in load_shapes(tmp_path).shapes] == [f"a.png ({n})" for n in (1, 2, 3)]


def test_labels_give_keypoints_and_smooth_masks(tmp_path):
    stairs = [c for n in range(30) for c in (n, n, n + 1, n)] + [30, 30, 0, 30]
    annotations = [
        {"id": 1, "image_id": 1, "category_id": 1, "bbox": [0, 0, 30, 30], "segmentation": [stairs]},
        {
            "id": 2,
            "image_id": 1,
            "category_id": 2,
            "bbox": [40, 40, 30, 30],
            "keypoints": [41, 42, 2, 60, 45, 2, 50, 66, 2],
        },
    ]
    images = [{"id": 1, "file_name": "a.png", "width": 80, "height": 80}]
    categories = [{"id": 1, "name": "mask"}, {"id": 2, "name": "marked"}]
    text = json.dumps({"images": images, "annotations": annotations, "categories": categories})
    mask, marked = load(tmp_path, {"a.json": text}).shapes
    assert arc_lengths(closed_up(mask.points))[-1] == pytest.approx(60 + 30 * 2**0.5, rel=0.06)
    assert marked.points.tolist() == [[41, 42], [60, 45], [50, 66]]
