"""Templates on photos unlike the usual: wide, crowded, partly boxed, or with objects at any angle."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

import core
from core.data.dataset import Annotation
from core.data.images import photo_from
from core.detection import context
from core.detection.context import ImageContext
from core.detection.mining import unboxed_in
from core.detection.nms import nms
from core.detection.scoring import sparseness
from core.geometry.boxes import around, bounding, iou, sizes
from core.geometry.overlaps import best_ious
from core.geometry.poses import Poses
from core.learning.congealing import upright_poses
from core.pipeline.stages import Stages

DENSE = core.Settings().updated({"proposals.source": "dense"})
# An aeroplane with one wing, so that it has a head and a handedness.
PLANE = np.array([[10, 0], [7, -2], [2, -2], [-1, -8], [-4, -8], [-3, -2], [-10, -2], [-10, 5], [-7, 2], [7, 2]]) / 20


def airfield(seed, columns=4, rows=3, length=56, turned=False):
    """A photo of planes among lines and discs, and their angles in degrees."""
    rng, pitch = np.random.default_rng(seed), round(1.7 * length)
    size = np.array([columns, rows]) * pitch
    pixels = cv2.resize(rng.integers(60, 150, (rows * 3, columns * 3, 3), np.uint8), size)
    for start in rng.integers(0, size, (4 * columns * rows, 2)):
        colour, end = rng.integers(0, 255, 3).tolist(), start + rng.integers(-length, length, 2)
        cv2.line(pixels, start, end, colour, max(length // 20, 1), cv2.LINE_AA)
        cv2.circle(pixels, end, int(rng.integers(1, length // 5)), colour, -1, cv2.LINE_AA)
    objects, angles = [], rng.uniform(-180, 180, columns * rows) * turned
    for place, angle in zip(np.ndindex(columns, rows), angles, strict=True):
        box = around((place + rng.uniform(0.4, 0.6, 2)) * pitch, np.full(2, length * rng.uniform(0.9, 1.1)))
        ring = Poses.of(box, False, np.radians(angle)).to_photo(PLANE)
        corners = (16 * (ring - 0.5)).astype(np.int32)
        cv2.fillPoly(pixels, [corners], rng.integers(190, 255, 3).tolist(), cv2.LINE_AA, shift=4)
        objects.append(Annotation("plane", tuple(bounding(ring))))
    return photo_from(pixels, objects, f"{seed}.png"), angles


def tally(detector, photo):
    """The share of the objects that are found, and the number of false alarms."""
    found = core.detect(core.Model((detector,), DENSE, 0), photo, outlines=False)
    hits = np.count_nonzero(best_ious(photo.boxes("plane"), found.boxes)[0] > 0.5)
    return hits / len(photo.objects), len(found) - hits


@pytest.fixture(scope="module")
def planes():
    return Stages(core.Dataset((airfield(0)[0], airfield(1)[0])), "plane", DENSE)


def test_suppression_in_a_crowd_agrees_with_comparing_every_pair():
    rng = np.random.default_rng(0)
    boxes, scores = around(rng.uniform(0, 600, (2500, 2)), rng.lognormal(3, 0.5, (2500, 2))), rng.random(2500)
    overlaps, expected = iou(boxes, boxes), []
    for row in np.argsort(-scores):
        expected += [row] * bool((overlaps[row, expected] <= 0.3).all())
    assert nms(boxes, scores, 0.3, 2500).tolist() == expected
    assert best_ious(boxes[:900], boxes[900:])[0] == pytest.approx(overlaps[:900, 900:].max(axis=1))


def test_slanting_neighbours_do_not_suppress_each_other():
    middles = np.array([[0, 0], [8, -8], [3, 3]])
    boxes = np.column_stack([around(middles, np.array([100, 10])), np.full(3, np.pi / 4)])
    assert nms(boxes, np.array([3, 2, 1]), 0.35, 3).tolist() == [0, 1]


def test_tiles_give_the_peaks_of_the_whole_level(planes, monkeypatch):
    pixels, source = airfield(2, 22, 2)[0].pixels, planes.proposer().templates
    whole = source.search(ImageContext(pixels), 0.022)
    monkeypatch.setattr(context, "LONGEST_WHOLE", 100)
    tiled = source.search(ImageContext(pixels), 0.022)
    # Beyond the photo a tile has its own mean, so only windows well inside are compared.
    inner = [
        (one.poses.boxes > 20).all(axis=1) & (one.poses.boxes[:, 3] < 170) & (one.scores > 0) for one in (whole, tiled)
    ]
    assert inner[0].sum() > 50 and inner[1].sum() == pytest.approx(inner[0].sum(), rel=0.02)
    assert np.mean(best_ious(whole.poses.boxes[inner[0]], tiled.poses.boxes)[0] > 0.97) > 0.99


@pytest.mark.parametrize(
    ("columns", "rows", "length"), [(16, 3, 56), (16, 3, 90), (24, 20, 56), (1, 1, 56), (4, 3, 170)]
)
def test_objects_keep_their_size_in_pixels_or_their_share_of_the_view(planes, columns, rows, length):
    share, alarms = tally(planes.detector(), airfield(3, columns, rows, length)[0])
    assert share > 0.97 and alarms <= columns * rows / 100


def test_a_lone_find_among_many_views_needs_more_evidence():
    assert sparseness(np.array([1.0, -3]), np.full(2, 70))[0] < -3
    assert sparseness(np.full(70, 4.0), np.full(70, 70)).min() > -0.1


def test_objects_of_a_dozen_pixels_are_found():
    photos = [airfield(seed, 6, 4, 13)[0] for seed in range(3)]
    share, alarms = tally(Stages(core.Dataset(tuple(photos[:2])), "plane", DENSE).detector(), photos[2])
    assert share > 0.9 and alarms <= 2


def test_upright_and_fully_boxed_photos_are_taken_as_such(planes):
    assert not planes.examples().turning.any_angle and not any(mined.partial for mined in planes.mining())


@pytest.mark.parametrize(("count", "marked"), [(1, True), (2, False)])
def test_unboxed_objects_are_not_learnt_as_background(count, marked):
    photos = [airfield(seed, 6, 4)[0] for seed in range(count)]
    few = tuple(replace(photo, objects=photo.objects[::6], partial=marked) for photo in photos)
    stages = Stages(core.Dataset(few), "plane", DENSE)
    share, alarms = tally(stages.detector(), airfield(5, 6, 4)[0])
    assert share > 0.9 and alarms <= 1
    assert unboxed_in(stages.training, stages.mining()) == ([] if marked else ["0.png", "1.png"])


def test_the_upright_box_of_a_rectangle_is_recovered_from_the_boxes_round_it():
    true = Poses.of(np.tile([0.0, 0, 90, 30], (20, 1)), False, np.linspace(-1.5, 1.5, 20))
    boxes = bounding(true.to_photo(np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) / 2))
    poses, roundness = upright_poses(boxes, Poses.of(boxes, False, true.angles + 0.5))
    assert roundness < 1.2 and poses.angles == pytest.approx(true.angles, abs=0.05)
    assert sizes(poses.boxes) == pytest.approx(sizes(true.boxes), rel=0.1)


def test_objects_at_any_angle_are_found_with_their_angle():
    model = core.train(core.Dataset(tuple(airfield(seed, turned=True)[0] for seed in range(2))), DENSE)
    photo, angles = airfield(7, turned=True)
    found = core.detect(model, photo)
    overlaps, rows = best_ious(photo.boxes("plane"), found.boxes)
    assert len(found) == 12 and overlaps.min() > 0.7
    # The learnt pose is one turn from the drawn one, the same for every object.
    errors = np.exp(1j * np.radians(found.angles[rows] - angles))
    assert np.degrees(abs(np.angle(errors / errors.mean()))).max() < 8
