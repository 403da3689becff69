import io

import numpy as np
import pytest

from core.base import storage
from core.base.errors import ShapewrightError
from core.deformation.explore import along_mode, map_space, outliers, repair, shape_at
from core.deformation.modes import Modes, fit_modes
from core.deformation.scoreboard import compare
from core.deformation.settings import PREIMAGES, ModeSettings
from core.geometry.procrustes import distance
from sample_data.generate import landmarks
from sample_data.generate.curves import place

pytestmark = pytest.mark.filterwarnings("error")
both = pytest.mark.parametrize("name", ["PCA", "KPCA"])


@pytest.fixture(scope="module")
def modes(koi):
    return fit_modes(koi.points[20:])


def test_one_kernel_mode_beats_two_linear_ones_on_bending_shapes(koi):
    board = compare(koi.points)[1]
    assert board.kpca.heldout_error[0] < board.pca.heldout_error[1] / 2
    assert board.kpca.modes_needed < board.pca.modes_needed
    assert board.kpca.specificity < board.pca.specificity
    assert board.verdict.startswith("Kernel PCA wins")


def test_kernel_pca_loses_nothing_where_the_variation_is_linear(leaves):
    board = compare(leaves.points)[1]
    assert (board.kpca.heldout_error < 1.05 * board.pca.heldout_error).all()
    assert board.verdict.startswith("PCA is enough")


def test_the_verdict_goes_to_pca_under_a_bad_sigma(leaves):
    assert compare(leaves.points, ModeSettings(sigma=0.2))[1].winner == "pca"


def test_held_out_error_shows_no_skill_on_pure_noise():
    board = compare(np.random.default_rng(0).normal(np.arange(200).reshape(100, 2), 1, (15, 100, 2)))[1]
    assert min(board.pca.heldout_error[-1], board.kpca.heldout_error[-1]) > 0.93 * board.mean_error


@both
def test_pose_units_and_order_change_nothing(koi, modes, name):
    rng = np.random.default_rng(0)
    moved = [place(s, rng.normal(0, 1e-3, 2), rng.uniform(0, 360), 1e-6) for s in rng.permutation(koi.points[20:])]
    again, model = fit_modes(np.array(moved)).by_name()[name], modes.by_name()[name]
    expected = model.scores(koi.points)[:, :4]
    np.testing.assert_allclose(again.scores(koi.points)[:, :4], expected, atol=1e-6 * expected.max())


def test_kernel_modes_run_the_same_way_as_linear_ones(leaves):
    fitted = fit_modes(leaves.points, ModeSettings(sigma=0.7))
    assert ((fitted.pca.example_scores * fitted.kpca.example_scores).sum(axis=0) > 0).all()


def test_the_papers_sigma_is_linear_pca(koi):
    fitted = fit_modes(koi.points, ModeSettings(paper_sigma=True))
    assert np.corrcoef(fitted.pca.example_scores[:, 0], fitted.kpca.example_scores[:, 0])[0, 1] > 0.999


@pytest.mark.parametrize(("picks", "count"), [([0], 0), ([0, 0, 0], 0), ([0, 1], 1), ([0, 1, 2, 3, 4, 5], 5)])
@pytest.mark.parametrize("preimage", PREIMAGES)
def test_few_shapes_give_no_more_modes_than_their_rank(koi, picks, count, preimage):
    for model in fit_modes(koi.points[picks], ModeSettings(preimage=preimage)).by_name().values():
        assert model.count == count
        result = model.constrain(koi.points[9])
        assert np.isfinite(result).all() and (count or distance(result, koi.points[0]) < 1e-9)


@pytest.mark.parametrize(("picks", "advice"), [([0, 1], "only 2 shapes"), ([0] * 5, "all the same")])
def test_too_little_to_compare_gets_advice(koi, picks, advice):
    with pytest.raises(ShapewrightError, match=advice):
        compare(koi.points[picks])


@both
def test_constrain_works_in_the_callers_frame_and_ignores_unweighted_points(koi, modes, name):
    model, truth = modes.by_name()[name], place(koi.points[3], (40, 7), 100, 0.01)
    seen, weights = truth.copy(), np.ones(len(truth))
    seen[15:45], weights[15:45] = np.nan, 0
    size = np.linalg.norm(truth - truth.mean(axis=0))
    assert np.linalg.norm(model.constrain(seen, weights, rounds=10) - truth) < 0.05 * size
    assert np.isfinite(model.constrain(truth * 0, weights * 0)).all()


def test_a_far_shape_scores_near_the_centre_yet_is_implausible_until_constrained(koi):
    model = fit_modes(koi.points, ModeSettings(sigma=0.3)).kpca
    scribble = np.random.default_rng(0).normal(size=koi.points[0].shape)
    assert (np.abs(model.scores(scribble)) < np.abs(model.example_scores).max(axis=0)).all()
    assert model.plausibility(scribble) < 0.01
    assert model.plausibility(model.constrain(scribble)) > 0.5


def test_only_the_kernel_mode_stays_among_real_shapes(modes):
    amounts = np.linspace(-1, 1, 9)
    assert modes.pca.plausibility(along_mode(modes.pca, 0, amounts)).min() < 0.2
    for mode in range(4):
        assert modes.kpca.plausibility(along_mode(modes.kpca, mode, amounts)).min() > 0.9


@both
def test_the_map_is_high_at_the_data_and_low_inside_its_curve(modes, name):
    model = modes.by_name()[name]
    assert model.plausibility(shape_at(model, (0, 1), model.example_scores[:, :2])).min() > 0.5
    space = map_space(model, (0, 1))
    assert space.plausibility[-1, len(space.x) // 2] < 0.1


def test_repair_removes_noise(koi, modes):
    result = repair(modes, koi.points[0], noise=0.2, hidden=0, start=0, rng=np.random.default_rng(0))
    assert max(result.errors.values()) < np.linalg.norm(result.damaged - result.truth) / 3


def test_a_spoilt_shape_is_the_only_outlier(leaves):
    shapes = leaves.points.copy()
    shapes[7, [3, 30]] = shapes[7, [30, 3]]
    shapes[7, [5, 24]] = shapes[7, [24, 5]]
    assert outliers(fit_modes(shapes).pca, shapes) == [7]


def test_thousands_of_shapes_keep_a_sample_and_stay_accurate():
    rng = np.random.default_rng(0)
    shapes = np.array([landmarks.koi(rng)[::6] for _ in range(2300)])
    fitted = fit_modes(shapes[50:], ModeSettings(sigma=4, preimage="ridge"))
    assert len(fitted.kpca.examples) == 1000
    assert distance(fitted.kpca.reconstruct(shapes[:50], 1), shapes[:50]).mean() < 0.01


def test_stored_modes_answer_as_before(koi, modes):
    file = io.BytesIO()
    storage.dump(modes, file, kind="modes", version=1)
    again = storage.load(Modes, file, kind="modes", version=1)
    for name, model in modes.by_name().items():
        np.testing.assert_allclose(again.by_name()[name].constrain(koi.points[0]), model.constrain(koi.points[0]))
