import numpy as np
import pytest
from scipy.interpolate import RBFInterpolator

from core.geometry.polylines import resample
from core.geometry.tps import Spline
from core.matching.curves import Curves
from core.matching.rpm import MatchSettings, Targets, match_shape
from core.matching.snapping import snap


def star(count):
    turn = np.linspace(0, 2 * np.pi, 2000, endpoint=False)
    radius = 1 + 0.3 * np.cos(3 * turn) + 0.15 * np.sin(2 * turn)
    return resample(np.column_stack([np.cos(turn), np.sin(turn)]) * radius[:, None], count, closed=True)


def bend(points):
    return points * [1.15, 0.9] + 0.12 * np.sin(1.3 * points[:, ::-1]) + [0.1, -0.08]


def ring_targets(points, directed=False):
    return Targets(points, Curves(points, True).directions(points), np.ones(len(points)), directed)


SHAPE = Curves(star(100), closed=True)


def test_the_spline_agrees_with_scipys_smoothing_spline():
    rng = np.random.default_rng(0)
    points, moves = rng.normal(size=(25, 2)), rng.normal(size=(25, 2))
    points = (points - points.mean(0)) / np.sqrt(points.var(0).sum())
    expected = RBFInterpolator(points, moves, kernel="thin_plate_spline", smoothing=0.001 * 25)(points)
    assert Spline(points).fit(moves, np.ones(25), 0.001) == pytest.approx(expected, abs=1e-3)


def test_a_bent_shape_is_recovered_among_clutter():
    rng = np.random.default_rng(0)
    true = ring_targets(bend(star(400)))
    points = np.concatenate([true.points, rng.uniform(-2, 2, (400, 2))])
    directions = np.concatenate([true.directions, np.exp(1j * rng.uniform(0, np.pi, 400))])
    match = match_shape(SHAPE, SHAPE.points, Targets(points, directions, np.ones(800)), MatchSettings())
    errors = np.linalg.norm(match.steps - bend(SHAPE.points), axis=2).mean(axis=1)
    assert errors[-1] < 0.3 * errors[0] and match.support.mean() > 0.8


def test_matching_does_not_depend_on_units():
    small = match_shape(SHAPE, SHAPE.points, ring_targets(bend(star(300))), MatchSettings())
    large = match_shape(SHAPE, SHAPE.points * 500 + 40, ring_targets(bend(star(300)) * 500 + 40), MatchSettings())
    assert (large.points - 40) / 500 == pytest.approx(small.points, abs=1e-3)


def test_without_targets_the_shape_stays():
    nothing = Targets(np.empty((0, 2)), np.empty(0, complex), np.empty(0))
    match = match_shape(SHAPE, SHAPE.points, nothing, MatchSettings())
    assert match.points == pytest.approx(SHAPE.points) and not match.support.any()


def test_a_constraint_holds_a_stiff_fit():
    stiff, targets = MatchSettings(stiffness=100, last_reach=0.2), ring_targets(bend(star(300)))
    turned = np.roll(SHAPE.points, 9, axis=0)
    held = match_shape(SHAPE, SHAPE.points, targets, stiff, lambda points, weights: turned)
    free = match_shape(SHAPE, SHAPE.points, targets, stiff)
    assert abs(held.points - turned).mean() < abs(free.points - turned).mean()


@pytest.mark.parametrize("start", [0, 77, 239])
def test_snapping_keeps_order_wherever_the_ring_starts(start):
    ring = np.roll(star(240) * 1.05, start, axis=0)
    snapped = snap(SHAPE, SHAPE.points, ring_targets(ring, directed=True))
    assert np.linalg.norm(snapped - SHAPE.points * 1.05, axis=1).max() < 0.05


def test_open_curves_keep_their_own_tangents():
    shape = Curves(np.array([[0, 0], [1, 0], [5, 5], [5, 6], [5, 7.0]]), closed=False, breaks=(2,))
    assert shape.directions(shape.points) == pytest.approx([1, 1, 1j, 1j, 1j])
    assert [len(curve) for curve in shape.curves()] == [2, 3]
