"""k-means: the groups of GS-MKL, and the words of the descriptors' vocabularies."""

import numpy as np

from ..base.arrays import Array


def nearest_centre(points: Array, centres: Array) -> Array:
    return (points @ centres.T - 0.5 * np.einsum("ij,ij->i", centres, centres)).argmax(1)


def kmeans(points: Array, count: int, rng: np.random.Generator, rounds: int = 20) -> Array:
    """At most `count` centres, by Lloyd's rounds from a k-means++ start (Arthur and Vassilvitskii, 2007)."""
    pool = points[rng.permutation(len(points))[: max(20 * count, 1000)]]
    chosen, gaps = [0], ((pool - pool[0]) ** 2).sum(1, dtype=float)
    while len(chosen) < count and gaps.sum() > 0:
        chosen.append(int(rng.choice(len(pool), p=gaps / gaps.sum())))
        gaps = np.minimum(gaps, ((pool - pool[chosen[-1]]) ** 2).sum(1))
    centres, labels = pool[chosen], np.empty(0, int)
    for _ in range(rounds):
        labels, before = nearest_centre(points, centres), labels
        if np.array_equal(labels, before):
            break
        member = (labels == np.flatnonzero(np.bincount(labels))[:, None]).astype(points.dtype)
        centres = member @ points / member.sum(1, keepdims=True)
    return centres
