"""How well an outline follows the true one."""

from collections.abc import Iterable

import numpy as np

from ..base.arrays import Array
from ..base.compiled import compiled
from ..data.dataset import Annotation
from ..data.detections import Outline
from ..geometry.polylines import arc_lengths, closed_up, points_at

STRICT, LOOSE = 0.02, 0.04  # Tolerances, as shares of the true box's diagonal.


def outline_match(truth: Annotation, outline: Outline) -> Array:
    """Coverage and precision (columns) at the strict and the loose tolerance (rows)."""
    x0, y0, x1, y1 = truth.box
    diagonal = float(np.hypot(x1 - x0, y1 - y0))
    true, found = _along(map(closed_up, truth.polygons), diagonal / 400), _along(outline, diagonal / 400)
    if not len(found):
        return np.zeros((2, 2))
    reaches = STRICT * diagonal, LOOSE * diagonal
    return np.array([[_share_near(true, found, reach), _share_near(found, true, reach)] for reach in reaches])


def _along(curves: Iterable[Array], step: float) -> Array:
    points = [points_at(curve, np.arange(0, arc_lengths(curve)[-1] + 1e-9, step)) for curve in curves]
    return np.concatenate([np.empty((0, 2)), *points])


@compiled()
def _share_near(points: Array, others: Array, reach: float) -> float:
    """The share of the points within `reach` of any of the others. Both run along curves."""
    near = last = 0
    for x, y in points:
        # The search starts at the previous point's neighbour, which is nearly always this one's too.
        for index in range(last - len(others), last):
            if (others[index, 0] - x) ** 2 + (others[index, 1] - y) ** 2 <= reach**2:
                near, last = near + 1, index % len(others)
                break
    return near / len(points)
