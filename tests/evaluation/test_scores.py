from pathlib import Path

import numpy as np
import pytest

from core.base.errors import ShapewrightError
from core.data.dataset import Annotation, Photo
from core.data.detections import Detections
from core.evaluation.scores import evaluate

SQUARE = np.array([[0, 0], [100, 0], [100, 100], [0, 100.0]])
HERE, THERE, NOWHERE = (0, 0, 100, 100), (200, 0, 300, 100), (400, 400, 450, 450)


def photo(*objects, labelled=True):
    return Photo("a.jpg", Path("a.jpg"), 500, 500, objects, labelled)


def found(*rows, outline=()):
    boxes, scores = np.array([row[0] for row in rows], float).reshape(-1, 4), np.array([row[1] for row in rows])
    return Detections(("a",) * len(rows), boxes, scores, (outline,) * len(rows), ((),) * len(rows))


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
    assert figures(photos, detections) == pytest.approx({"ap": 1.5 / 3, "dr_0.3": 1 / 3, "dr_0.4": 2 / 3})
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
    assert set(figures([photo(Annotation("a", HERE, (SQUARE,)))], [found()]).values()) == {0}
    with pytest.raises(ShapewrightError, match="no true boxes"):
        figures([photo()], [found()])
