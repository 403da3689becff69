import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from core.base.errors import ShapewrightError
from core.data.shapes import Shape, ShapeSet
from core.deformation.modes import fit_modes
from core.deformation.sample import SampleSettings, make_sample
from core.deformation.scoreboard import Record, Scoreboard, compare
from core.deformation.settings import ModeSettings
from core.geometry.polylines import resample
from core.geometry.procrustes import as_points, distance
from sample_data.generate.curves import place

pytestmark = pytest.mark.filterwarnings("error")
SIZES = st.tuples(st.integers(1, 14), st.integers(1, 5), st.just(2))


def as_set(shapes, **fields):
    return ShapeSet(tuple(Shape(str(number), points, **fields) for number, points in enumerate(shapes)))


def scrambled(rings, rng):
    return [np.roll(ring, rng.integers(len(ring)), axis=0)[:: rng.choice([-1, 1])] for ring in rings]


@pytest.fixture(scope="module")
def rings(koi):
    return koi.points[np.argsort(fit_modes(koi.points).pca.example_scores[:, 0])[45:75], 2:]


@pytest.mark.parametrize("recount", [False, True])
def test_winding_start_count_and_units_of_outlines_change_nothing(rings, recount):
    rng = np.random.default_rng(0)
    changed = [resample(ring, rng.integers(500, 900), closed=True) for ring in rings] if recount else rings
    changed = [place(ring, (0, 0), rng.uniform(0, 360), 1e-4) for ring in scrambled(changed, rng)]
    clean, messy = make_sample(as_set(rings)), make_sample(as_set(changed))
    assert clean.outlines and messy.outlines
    np.testing.assert_allclose(*(fit_modes(s.points).pca.variance_share for s in (clean, messy)), atol=0.003)


def test_outlines_in_a_given_order_keep_head_and_tail_however_they_bend(koi):
    board = compare(make_sample(as_set(koi.points[:, 2:])).points)[1]
    assert board.kpca.heldout_error[0] < board.pca.heldout_error[1] / 2


@pytest.mark.parametrize("flip", [False, True])
@pytest.mark.parametrize("scramble", [False, True])
def test_test_outlines_are_numbered_like_the_training_ones(rings, scramble, flip):
    train = make_sample(as_set(rings), SampleSettings(flip=flip))
    given = scrambled(rings[:8], np.random.default_rng(0)) if scramble else rings[:8]
    test = make_sample(as_set(given), SampleSettings(flip=flip), like=train)
    assert distance(test.points, train.points[:8]).max() < 0.02


def test_mirror_images_are_turned_only_on_request(rings):
    pair = as_set([rings[0], rings[0] * (-1, 1), rings[0]], outline=True)
    assert distance(*make_sample(pair).points[:2]) > 0.1
    assert distance(*make_sample(pair, SampleSettings(mirror=True)).points[:2]) < 0.01


def test_landmarks_are_left_as_given_unless_plainly_misnumbered(leaves):
    np.testing.assert_array_equal(make_sample(as_set(leaves.points)).points, leaves.points)
    shapes = leaves.points.copy()
    shapes[4] = np.roll(shapes[4], 9, axis=0)
    sample = make_sample(as_set(shapes))
    np.testing.assert_array_equal(sample.points, leaves.points)
    assert [problem.file for problem in sample.problems] == ["4"]


@pytest.mark.parametrize("count", [25, 50], ids=["landmarks", "outlines"])
def test_a_symmetric_worm_is_not_taken_end_for_end(count):
    along = np.linspace(-0.5, 0.5, count)
    headings = np.exp(1j * np.linspace(-2, 6, 60)[:, None] * along)
    spines, sides = np.cumsum(headings, axis=1) / count, 0.05j * headings * np.sqrt(1.01 - 4 * along**2)
    sample = make_sample(as_set(as_points(np.hstack([spines + sides, (spines - sides)[:, ::-1]]))))
    bends = np.diff(fit_modes(sample.points).pca.example_scores[:, 0])
    assert not sample.problems and ((bends > 0).all() or (bends < 0).all())


def test_missing_points_are_estimated_and_odd_shapes_listed(leaves):
    shapes = [*leaves.points.copy(), leaves.points[0, :30], np.ones((48, 2))]
    shapes[2][10:14] = np.nan
    sample = make_sample(as_set(shapes))
    assert distance(sample.points[2], leaves.points[2]) < 0.005
    assert len(sample.points) == 80 and sorted(problem.file for problem in sample.problems) == ["2", "80", "81"]


def test_curves_of_other_lengths_are_respaced(koi):
    first = koi.sources[0]
    longer = np.concatenate([first.points[:2], resample(first.points[2:], 2000, closed=False)])
    sample = make_sample(ShapeSet((replace(first, points=longer, curves=(2000,)), *koi.sources)))
    assert distance(*sample.points[:2]) < 0.01 and not sample.problems


def test_test_shapes_with_other_landmarks_are_refused(leaves):
    with pytest.raises(ShapewrightError, match="10 landmarks where the others have 48"):
        make_sample(as_set(leaves.points[:, :10]), like=leaves)


@settings(max_examples=120)
@given(
    arrays(float, SIZES, elements=st.sampled_from([0, 1, 2, -7, np.nan])),
    st.booleans(),
)  # fmt: skip
def test_degenerate_shapes_give_figures_or_advice(shapes, outline):
    try:
        board = compare(make_sample(as_set(shapes, outline=outline)).points)[1]
    except ShapewrightError as error:
        assert "\n" not in str(error)
    else:
        assert np.isfinite([*board.pca.heldout_error, *board.kpca.heldout_error]).all() and board.verdict


def test_arrays_need_no_wrapping_and_results_print_briefly(leaves):
    sample = make_sample(leaves.points.tolist())
    np.testing.assert_array_equal(sample.points, leaves.points)
    modes, board = compare(sample.points, ModeSettings(kernel="linear", count=2))
    assert all(len(repr(result)) < 200 for result in (sample, sample.sources[0], as_set(leaves.points), modes, board))
    for wrong in leaves.points[0], "leaves.csv", 3:
        with pytest.raises(ShapewrightError, match=r"\(n, p, 2\) array"):
            make_sample(wrong)


@pytest.mark.parametrize(
    ("ratios", "words"),
    [
        (
            [0.67, 1.1, 1.2, 1.1],
            "Neither wins throughout: .* 33% below PCA's with 1 mode, but 20% above it with 3 modes",
        ),
        ([0.67, 1.5, 1.5, 1.5], "PCA wins here: .* 33% below PCA's with 1 mode, but 50% above"),
        ([0.9, 1, 1, 1], "PCA is enough here: .* at best 10% below"),
    ],
)
def test_the_verdict_agrees_with_its_figures(ratios, words):
    pca, kpca = (Record(np.ones(4), np.array(errors, float), 1, 0, 0, 0, 0) for errors in ([1] * 4, ratios))
    assert re.match(words, Scoreboard(pca, kpca, 2, 1, "").verdict)
