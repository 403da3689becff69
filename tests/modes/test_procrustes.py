import numpy as np
import pytest
from scipy.linalg import orthogonal_procrustes

from core.geometry.procrustes import align_all, distance, fit_similarity, normalise
from sample_data.generate.curves import place


def test_a_similarity_is_recovered_from_the_weighted_points_alone(leaves):
    source = leaves.points[0]
    target = place(source, (5, -9), 140, 0.03)
    spoilt, weights = target.copy(), np.ones(len(source))
    spoilt[:10], weights[:10] = 1e3, 0
    np.testing.assert_allclose(fit_similarity(source, spoilt, weights), target, atol=1e-9)


def test_distance_agrees_with_scipy_and_never_mirrors(leaves):
    a, b = normalise(leaves.points[:2])
    assert distance(a * 7 + 2, b) == pytest.approx(np.linalg.norm(a @ orthogonal_procrustes(a, b)[0] - b))
    assert distance(a, a * (-1, 1)) > 0.5


def test_the_mean_is_the_mean_of_the_aligned_shapes_and_stands_as_they_do(leaves):
    aligned, mean = align_all(leaves.points)
    np.testing.assert_allclose(normalise(aligned.mean(axis=0)), mean, atol=1e-9)
    np.testing.assert_allclose(np.linalg.norm(aligned - mean, axis=(1, 2)), distance(leaves.points, mean), atol=1e-9)
    assert np.linalg.norm(normalise(normalise(leaves.points).mean(axis=0)) - mean) < 0.02
