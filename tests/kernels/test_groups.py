import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.datasets import load_digits, make_blobs
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from core.base.errors import ShapewrightError
from core.grouping.comparison import adjusted_rand, score_grouping
from core.grouping.estimator import E2LSH
from core.grouping.groups import GroupSettings, fit_groups
from core.grouping.kmeans import kmeans, nearest_centre
from core.grouping.merging import silhouette, ward_cuts
from core.grouping.space import squared_distances
from core.mkl.estimator import MKLClassifier


def grouped(points, seed=0, **changes):
    return fit_groups(points, GroupSettings(**changes), rng=np.random.default_rng(seed))


@pytest.mark.parametrize(("count", "centres"), [(24, 2), (200, 4), (9000, 5)])
@pytest.mark.parametrize("unit", [1e-3, 1e4])
def test_clear_groups_are_found_and_counted_in_any_unit(count, centres, unit):
    points, truth = make_blobs(count, 40, centers=centres, random_state=0)
    assert adjusted_rand_score(truth, grouped(points * unit).labels) > 0.98


def test_digits_are_grouped_about_as_purely_as_by_kmeans():
    points, digits = load_digits(n_class=6, return_X_y=True)
    ours = score_grouping("", lambda seed: grouped(points, seed, pick_count=False).labels, digits, 3)
    theirs = score_grouping("", lambda seed: KMeans(6, random_state=seed).fit_predict(points), digits, 3)
    assert ours.purity > theirs.purity - 0.06


def test_new_items_join_and_no_old_one_moves():
    points, truth = make_blobs(300, 8, centers=3, random_state=1)
    groups = grouped(points[:200])
    grown = groups.joined(points[200:])
    assert (grown.labels[:200] == groups.labels).all() and adjusted_rand_score(truth, grown.labels) == 1


def test_an_unseen_key_falls_back_to_the_nearest_centre():
    points, _ = make_blobs(90, 2, centers=[(-10, 0), (10, 0)], random_state=0)
    groups = grouped(points)
    far = np.array([[-1e5, 0], [1e5, 0]])
    assert (groups.buckets.find(groups.projection(far)) == -1).mean() > 0.9
    assert groups.assign(far).tolist() == groups.labels[[points[:, 0].argmin(), points[:, 0].argmax()]].tolist()


@settings(max_examples=60)
@given(
    st.integers(1, 70), st.integers(1, 30), st.integers(1, 8), st.integers(1, 12), st.sampled_from([0, 0.01, 8]),
    st.sampled_from([0, 1]), st.sampled_from([0, 1, 16]), st.booleans(),
)  # fmt: skip
def test_limits_hold_whatever_the_data(count, dimensions, most, least, width, tables, hashes, repeats):
    points = np.random.default_rng(count).normal(size=(count, dimensions))
    points = (points > 1).astype(float) if repeats else points
    groups = grouped(points, max_groups=most, min_size=least, width=width, tables=tables, hashes=hashes)
    sizes = np.bincount(groups.labels)
    assert len(sizes) == groups.count <= most and sizes.min() >= min(least, count)
    assert (np.diff(sizes) <= 0).all() and (groups.assign(points) == groups.labels).all()


def test_a_single_bucket_is_one_group_and_missing_numbers_are_refused():
    assert grouped(np.ones((40, 5))).count == 1
    with pytest.raises(ShapewrightError, match="finite"):
        grouped(np.full((9, 2), np.nan))


def test_ward_silhouette_rand_and_kmeans_agree_with_scikit_learn():
    points = np.random.default_rng(0).normal(size=(60, 5))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    fine, coarse = ward_cuts(points @ points.T, 5)[::3][:2]
    assert adjusted_rand_score(fine, AgglomerativeClustering(5).fit_predict(points)) == 1
    assert adjusted_rand(fine, coarse) == pytest.approx(adjusted_rand_score(fine, coarse))
    distances = np.sqrt(squared_distances(points, points))
    assert silhouette(distances, fine) == pytest.approx(silhouette_score(points, fine), abs=1e-5)
    centres = kmeans(points, 4, np.random.default_rng(0), rounds=100)
    assert (KMeans(4, init=centres).fit_predict(points) == nearest_centre(points, centres)).all()


@parametrize_with_checks([E2LSH(), MKLClassifier()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)
