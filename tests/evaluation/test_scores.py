from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from core.base.errors import ShapewrightError
from core.data.dataset import Annotation, Photo
from core.data.detections import Detections, combine
from core.evaluation.counting import count_rows, photo_counts
from core.evaluation.matching import overlapping
from core.evaluation.scores import evaluate
from core.figures.curves import score_tables
from core.geometry.boxes import intersections

SQUARE = np.array([[0, 0], [100, 0], [100, 100], [0, 100.0]])
HERE, THERE, NOWHERE = (0, 0, 100, 100), (200, 0, 300, 100), (400, 400, 450, 450)


def photo(*objects, labelled=True, partial=False):
    return Photo("a.jpg", Path("a.jpg"), 500, 500, objects, labelled, partial=partial)


def found(*rows, outline=(), label="a"):
    boxes, scores = np.array([row[0] for row in rows], float).reshape(-1, 4), np.array([row[1] for row in rows])
    return Detections((label,) * len(rows), boxes, scores, (outline,) * len(rows), ((),) * len(rows))


def figures(photos, detections):
    return evaluate(photos, detections, ["a"]).summary()["mean"]


def test_figures_worked_by_hand():
    # Hit, duplicate, false alarm, hit; one object is never found. Precision at the hits is 1 and 1/2.
    photos = [
        photo(Annotation("a", HERE), Annotation("a", THERE)),
        photo(Annotation("a", HERE)),
        photo(),
        photo(),
        photo(),
    ]
    detections = [found((HERE, 0.9), (HERE, 0.8), (THERE, 0.6)), found((NOWHERE, 0.7)), found(), found(), found()]
    assert figures(photos, detections) == pytest.approx(
        {"ap": 1.5 / 3, "dr_0.3": 1 / 3, "dr_0.4": 2 / 3, "count_error": 1 / 3}
    )
    result = evaluate(photos, detections, ["a"]).classes["a"]
    assert result.misses(0.65).tolist() == [1, 2] and result.false_alarms(0.65).tolist() == [1, 2]


def test_difficult_objects_and_unlabelled_photos_count_for_nothing():
    photos = [photo(Annotation("a", HERE), Annotation("a", THERE, ignore=True)), photo(labelled=False)]
    assert figures(photos, [found((THERE, 0.9), (HERE, 0.5)), found((HERE, 0.99))])["ap"] == 1


def test_half_an_outline_has_half_the_coverage():
    result = figures([photo(Annotation("a", HERE, (SQUARE,)))], [found((HERE, 1), outline=(SQUARE[:3],))])
    coverage = 0.5 + 2 * 0.04 * 2**0.5 / 4  # the tolerance reaches round both ends
    assert result["precision_4"] == 1 and result["coverage_4"] == pytest.approx(coverage, abs=0.005)
    assert result["outline_f"] == pytest.approx(2 * 0.514 / 1.514, abs=0.005)


def test_no_detections_score_zero_and_no_truth_is_refused():
    result = figures([photo(Annotation("a", HERE, (SQUARE,)))], [found()])
    assert {name: value for name, value in result.items() if value} == {"count_error": 1, "area_error": 1}
    with pytest.raises(ShapewrightError, match="no true boxes"):
        figures([photo()], [found()])


def test_false_alarms_of_absent_classes_and_misses_of_unlearnt_ones_are_counted():
    photos = [photo(Annotation("a", HERE), Annotation("new", THERE))]
    detections = [combine([found((HERE, 0.9)), found((HERE, 0.8), (THERE, 0.2), label="b")])]
    evaluation = evaluate(photos, detections, ["a", "b"])
    summary = evaluation.summary()
    assert summary["counts"] == {
        "a": {"objects": 1, "misses": 0, "false_alarms": 0},
        "b": {"objects": 0, "misses": 0, "false_alarms": 1},
        "new": {"objects": 1, "misses": 1, "false_alarms": 0},
    }
    assert list(summary["classes"]) == ["a"] and summary["mean"]["ap"] == 1
    assert "b: 1 false alarm" in summary["notes"][0] and "not learnt new: 1 miss" in summary["notes"][1]
    ((rows, _),) = score_tables(evaluation.only("b"), 0.1)
    assert rows == [{"Class": "b", "Found": "0 of 0", "False alarms": "2"}]


def test_a_partial_photo_has_no_false_alarms_and_no_count_error():
    partial = photo(Annotation("a", HERE, (SQUARE,)), partial=True)
    detections = found((THERE, 0.9), (NOWHERE, 0.8), (HERE, 0.7), outline=(SQUARE,))
    alone = evaluate([partial], [detections], ["a"]).summary()
    assert alone["mean"]["ap"] == 1 and alone["counts"]["a"]["false_alarms"] == 0
    assert "count_error" not in alone["mean"] and "1 partly boxed photo" in alone["notes"][0]
    assert figures([partial, photo(Annotation("a", HERE))], [detections] * 2)["count_error"] == 2
    rows = count_rows(photo_counts([partial, photo()], [detections, found()], ["a"]))
    assert [(row["a, found"], row["a, true"]) for row in rows] == [(3, ""), (0, 0)]


@pytest.mark.parametrize("size", [0.2, 1, 60])
def test_masks_have_holes_by_the_even_odd_rule(size):
    # The hole takes 36% of the square, so the filled square has an IoU of 0.64 and 56% too much area.
    square, hole, box = SQUARE * size, (SQUARE * 0.6 + 20) * size, tuple(size * np.array(HERE))
    truth = [photo(Annotation("a", box, (square, hole)))]
    exact, filled = (figures(truth, [found((box, 1), outline=rings)]) for rings in [(square, hole), (square,)])
    assert [exact[name] for name in ("mask_ap", "mask_ap75", "f1", "area_error")] == [1, 1, 1, 0]
    assert [filled[name] for name in ("mask_ap", "mask_ap75", "f1")] == [1, 0, 1]
    assert filled["area_error"] == pytest.approx(1 / 0.64 - 1, abs=0.02)


def test_crossing_objects_with_one_box_are_told_apart_by_their_masks():
    rising = np.array([[0, 95], [95, 0], [100, 5], [5, 100.0]])
    falling = rising * [1, -1] + [0, 100]
    truth = [photo(Annotation("a", HERE, (rising,)), Annotation("a", HERE, (falling,)))]
    result = figures(truth, [found((HERE, 0.9), (HERE, 0.8), outline=(falling,))])
    assert (result["ap"], result["mask_ap"], result["f1"], result["count_error"]) == (1, 0.5, 0.5, 0)


def test_the_sweep_finds_every_pair_of_intersecting_boxes():
    corners = np.random.default_rng(0).uniform(0, 500, (2, 400, 2))
    first, second = np.concatenate([corners, corners + corners[:, ::-1] / 8], axis=2)
    pairs, shared = overlapping(first, second)
    matrix = np.zeros((400, 400))
    matrix[tuple(pairs.T)] = shared
    assert np.array_equal(matrix, intersections(first, second))


def test_the_landmark_error_is_a_share_of_the_diagonal_and_a_miss_counts_ten():
    points = np.array([[10, 10], [50, 50], [np.nan, np.nan]])
    photos = [photo(Annotation("a", HERE, landmarks=points))] * 3
    near = replace(found((HERE, 0.2)), landmarks=(np.array([[12, 12], [50, 50], [0, 0.0]]),))
    outranked = replace(found((THERE, 0.9), (HERE, 0.8)), landmarks=(points + 200, points))
    assert figures(photos, [near, found(), outranked])["landmark_error"] == pytest.approx((1 + 10 + 10) / 3)
    assert "landmark_error" not in figures(photos[:1], [found((HERE, 1))])
