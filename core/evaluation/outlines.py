"""How well an outline follows the true one."""

from collections.abc import Iterable

import numpy as np

from ..base.arrays import Array
from ..data.dataset import Annotation
from ..data.detections import Outline
from ..geometry.polylines import arc_lengths, closed_up, points_at

STRICT, LOOSE = 0.02, 0.04  # of the true box's diagonal


def outline_match(truth: Annotation, outline: Outline) -> Array:
    """Coverage and precision (columns) at the strict and the loose tolerance (rows)."""
    from scipy.spatial import KDTree  # slow to import, and only true outlines need it

    x0, y0, x1, y1 = truth.box
    diagonal = float(np.hypot(x1 - x0, y1 - y0))
    true, found = _along(map(closed_up, truth.polygons), diagonal / 400), _along(outline, diagonal / 400)
    if not len(found):
        return np.zeros((2, 2))
    gaps = KDTree(found).query(true)[0], KDTree(true).query(found)[0]
    return np.array([[np.mean(gap <= tolerance * diagonal) for gap in gaps] for tolerance in (STRICT, LOOSE)])


def _along(curves: Iterable[Array], step: float) -> Array:
    points = [points_at(curve, np.arange(0, arc_lengths(curve)[-1] + 1e-9, step)) for curve in curves]
    return np.concatenate([np.empty((0, 2)), *points])
