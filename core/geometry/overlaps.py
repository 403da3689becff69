"""Overlaps among many boxes, upright or rotated, without comparing every pair."""

from collections.abc import Iterator

import numpy as np

from ..base.arrays import Array
from .boxes import areas, around, centres, intersections, sizes

_MOST_PAIRS = 100_000


def shared_areas(a: Array, b: Array) -> Iterator[tuple[Array, Array, Array]]:
    """Blocks of rows of `a`, rows of `b`, and the areas that they share. Pairs in no block share nothing.

    Each row of `a` is in one block. A fifth column, if both have one, is the angle by which a box is rotated.
    """
    turned = a.shape[1] > 4
    first, second = (_swept(a), _swept(b)) if turned else (a, b)
    waiting = [(np.arange(len(a)), np.arange(len(b)))]
    while waiting:
        rows, near = waiting.pop()
        if len(rows) < 2 or len(rows) * len(near) <= _MOST_PAIRS:
            shared = intersections(first[rows], second[near])
            if turned:
                one, other = np.nonzero(shared)
                shared[one, other] = _turned_intersections(a[rows[one]], b[near[other]])
            yield rows, near, shared
            continue
        # As in a k-d tree, each half keeps only the boxes that reach it.
        middles = centres(first[rows])
        for half in np.array_split(rows[middles[:, np.ptp(middles, axis=0).argmax()].argsort()], 2):
            low, high = first[half, :2].min(axis=0), first[half, 2:].max(axis=0)
            waiting.append((half, near[((second[near, :2] < high) & (second[near, 2:] > low)).all(axis=1)]))


def ious(a: Array, b: Array) -> Iterator[tuple[Array, Array, Array]]:
    """The blocks of `shared_areas`, with intersection over union."""
    for rows, near, shared in shared_areas(a, b):
        yield rows, near, shared / np.maximum(areas(a[rows])[:, None] + areas(b[near]) - shared, 1e-12)


def best_ious(a: Array, b: Array) -> tuple[Array, Array]:
    """For each box of `a`, its highest IoU with one of `b`, and which that is if the IoU is over 0."""
    best, which = np.zeros(len(a)), np.zeros(len(a), int)
    for rows, near, block in ious(a, b):
        if len(near):
            best[rows], which[rows] = block.max(axis=1), near[block.argmax(axis=1)]
    return best, which


def shares_inside(a: Array, b: Array) -> Array:
    """For each box of `a`, the largest share of it that lies in one of `b`."""
    inside = np.zeros(len(a))
    for rows, _, shared in shared_areas(a, b):
        inside[rows] = shared.max(axis=1, initial=0)
    return inside / np.maximum(areas(a), 1e-12)


def _swept(turned: Array) -> Array:
    """Boxes that hold these at any angle."""
    return around(centres(turned[:, :4]), np.hypot(*sizes(turned[:, :4]).T)[:, None])


def _turned_intersections(a: Array, b: Array) -> Array:
    """Row by row, measured along the sides of `a`. This is exact for parallel and for perpendicular boxes."""
    steps = (centres(b[:, :4]) - centres(a[:, :4])) @ [1, 1j] * np.exp(-1j * a[:, 4])
    cos, sin, (width, height) = np.cos(b[:, 4] - a[:, 4]), np.sin(b[:, 4] - a[:, 4]), sizes(b[:, :4]).T
    reach = np.hypot(width * cos, height * sin) / 2, np.hypot(width * sin, height * cos) / 2
    across, down = (
        np.maximum(np.minimum(step + other, own) - np.maximum(step - other, -own), 0)
        for step, other, own in zip((steps.real, steps.imag), reach, sizes(a[:, :4]).T / 2, strict=True)
    )
    # The box round a slanting object is larger than the object.
    return across * down * width * height / np.maximum(4 * reach[0] * reach[1], 1e-12)
