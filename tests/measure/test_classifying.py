import numpy as np

from core.deformation.outlines import match_outlines
from core.geometry.procrustes import distance
from core.measurement.classifying import deal_folds, matched_without_teeth
from tests.measure.making import TURN, ellipse, points


def test_notches_hardly_move_the_points_that_the_discriminant_compares():
    egg = ellipse(2, 1)[0] + 0.3 * np.exp(2j * TURN)
    notches = sum(np.exp(-(((TURN - at) / 0.03) ** 2)) for at in (1.0, 1.3, 1.6))
    rings = [points(egg), points(egg * (1 - 0.3 * notches))]
    spaced = match_outlines(rings, 100, ordered=False, mirror=False)[0]
    assert distance(*matched_without_teeth(spaced)) < 0.6 * distance(*spaced)


def test_a_small_study_is_dealt_more_often_than_a_large_one():
    rng = np.random.default_rng(0)
    deals = [deal_folds(np.arange(count) % 2, np.arange(count), 5, rng) for count in (40, 5000)]
    assert [len(np.unique(folds, axis=0)) for folds in deals] == [20, 1]
