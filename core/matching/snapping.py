"""The last step of a fit: a closed shape's points slid onto a region's boundary, keeping their order."""

import cv2
import numpy as np

from ..base.arrays import Array
from ..geometry.polylines import arc_lengths, closed_up, points_at
from .rpm import Targets
from .shape import Shape

_EVENNESS = 3.0  # points over which stretching is spread, so that no stretch of the boundary is cut across


def snap(shape: Shape, points: Array, boundary: Targets) -> Array:
    """`boundary` is an evenly sampled ring that runs the same way round as the shape."""
    here, there = points[:, 0] + 1j * points[:, 1], boundary.points[:, 0] + 1j * boundary.points[:, 1]
    facing = (shape.directions(points)[:, None] * boundary.directions.conj()).real
    costs = abs(here[:, None] - there) + 0.15 * here.std() * (1 - facing)
    # A ring has no start, so cut both where a run of points agrees best.
    first = int(_smoothed(costs.min(axis=1), 3).argmin())
    anchor = int(costs[first].argmin())
    places = _ordered(np.roll(costs, (-first, -anchor), axis=(0, 1))) / len(there)
    even = np.arange(len(points)) / len(points)
    places = np.roll(even + _smoothed(places - even, _EVENNESS), first) + anchor / len(there)
    ring = closed_up(boundary.points)
    return points_at(ring, places % 1 * arc_lengths(ring)[-1])


def _ordered(costs: Array) -> Array:
    """A column for each row, never going back, at the least total cost."""
    totals = costs.copy()
    for row in range(1, len(costs)):
        totals[row] += np.minimum.accumulate(totals[row - 1])
    chosen, last = np.empty(len(costs)), costs.shape[1]
    for row in reversed(range(len(costs))):
        chosen[row] = last = int(totals[row, : last + 1].argmin())
    return chosen


def _smoothed(cyclic: Array, sigma: float) -> Array:
    count = len(cyclic)
    return cv2.GaussianBlur(np.tile(cyclic, 3)[None], (0, 1), sigma)[0, count : 2 * count]
