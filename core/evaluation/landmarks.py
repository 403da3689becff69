"""How far the landmarks that were found lie from the true ones."""

from collections.abc import Sequence

import numpy as np

from ..base.arrays import Array
from ..data.dataset import Annotation
from .matching import match_greedily

MISS = 10.0  # The error of an object that was not found, and the most that any object counts.


def landmark_errors(found: Sequence[Array | None], true: Sequence[Annotation], pairs: Array) -> Array:
    """Each true object's mean landmark distance, in % of its box's diagonal. It is NaN if it has no landmarks.

    `found` is in order of score, and `pairs` are the (detection, object) rows that may be matched.
    """
    gaps = np.array([_error(found[detection], true[item]) for detection, item in pairs.tolist()])
    chosen = match_greedily(pairs, -gaps, -MISS, len(found))
    chosen = chosen[chosen >= 0]
    errors = np.array([MISS if has_landmarks(item) else np.nan for item in true])
    errors[pairs[chosen, 1]] = gaps[chosen]
    return errors


def has_landmarks(item: Annotation) -> bool:
    return item.landmarks is not None and bool(np.isfinite(item.landmarks).all(axis=1).any())


def _error(points: Array | None, item: Annotation) -> float:
    if points is None or item.landmarks is None or points.shape != item.landmarks.shape:
        return np.inf
    x0, y0, x1, y1 = item.box
    distances = np.hypot(*(points - item.landmarks).T)[np.isfinite(item.landmarks).all(axis=1)]
    return 100 * distances.mean() / np.hypot(x1 - x0, y1 - y0) if len(distances) else np.inf
