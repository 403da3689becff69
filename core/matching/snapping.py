"""The last step of a fit: a closed shape's points slid onto a region's boundary, keeping their order."""

import cv2
import numpy as np

from ..base.arrays import Array
from ..base.compiled import compiled
from ..geometry.polylines import arc_lengths, closed_up, points_at
from .curves import Curves
from .rpm import Targets

# What it costs a point to lie a radius away, to face the other way, to turn a radian more, and to stretch e-fold.
_PLACE, _FACING, _TURNING, _STRETCH = 1.0, 0.1, 0.25, 0.5
_FURTHEST = 0.4  # in radii; beyond it place says nothing more, so a tail that has swung away is matched by its form
_EVENNESS = 1.0  # points over which the result is smoothed


def snap(shape: Curves, points: Array, boundary: Targets, density: int = 1) -> Array:
    """`boundary` is an evenly sampled ring that runs the same way round as the shape.

    The result has `density` points for each one given, which is the first of them.
    """
    here, there = points[:, 0] + 1j * points[:, 1], boundary.points[:, 0] + 1j * boundary.points[:, 1]
    directions, stride = shape.directions(points), len(there) / len(here)
    costs = _PLACE * np.minimum(abs(here[:, None] - there) / (here.std() + 1e-12), _FURTHEST)
    costs += _FACING * (1 - (directions[:, None] * boundary.directions.conj()).real)
    costs += _TURNING * abs(_turning(directions)[:, None] - _turning(boundary.directions))
    # A ring has no start, so cut both where a run of points agrees best.
    first = int(smoothed(costs.min(axis=1), 3).argmin())
    anchor = int(costs[first].argmin())
    penalties = _STRETCH * np.log((np.arange(int(4 * stride) + 2) / stride + 0.3) / 1.3) ** 2
    places = np.empty(len(here))
    _order(
        np.roll(costs, (-first, -anchor), axis=(0, 1)), penalties, np.full((len(here) + 1, len(there) + 1), 1e9), places
    )
    even = np.arange(len(here)) * stride
    places = even + smoothed(places - even, _EVENNESS)
    steps = np.diff(places, append=places[0] + len(there))
    places = np.roll(places[:, None] + steps[:, None] * np.arange(density) / density, first, axis=0).ravel() + anchor
    ring = closed_up(boundary.points)
    return points_at(ring, places / len(there) % 1 * arc_lengths(ring)[-1])


def _turning(directions: Array) -> Array:
    """How far a ring turns over about a twentieth of its length, which bending a limb hardly changes."""
    turns = np.angle(directions * np.roll(directions, 1).conj())
    return smoothed(turns, 0.012 * len(turns)) * 0.04 * len(turns)


@compiled()
def _order(costs: Array, penalties: Array, totals: Array, places: Array) -> None:
    """A column for each row, once round and never going back, at the least cost plus the penalty of each step."""
    rows, columns = costs.shape
    totals[0, 0] = 0
    for row in range(rows):
        for column in range(columns + 1):
            so_far = totals[row, column] + costs[row, column % columns]
            for step in range(min(len(penalties), columns + 1 - column)):
                totals[row + 1, column + step] = min(totals[row + 1, column + step], so_far + penalties[step])
    column = columns
    for row in range(rows - 1, -1, -1):
        best, least = 0, 1e18
        for step in range(min(len(penalties), column + 1)):
            total = totals[row, column - step] + costs[row, (column - step) % columns] + penalties[step]
            if total < least:
                best, least = step, total
        column -= best
        places[row] = column


def smoothed(cyclic: Array, sigma: float) -> Array:
    count = len(cyclic)
    return cv2.GaussianBlur(np.tile(cyclic, 3)[None], (0, 1), sigma)[0, count : 2 * count]
