"""Boxes as rows of (x0, y0, x1, y1)."""

import numpy as np

from ..base.arrays import Array


def sizes(boxes: Array) -> Array:
    return boxes[..., 2:] - boxes[..., :2]


def centres(boxes: Array) -> Array:
    return (boxes[..., 2:] + boxes[..., :2]) / 2


def areas(boxes: Array) -> Array:
    return (boxes[..., 2] - boxes[..., 0]) * (boxes[..., 3] - boxes[..., 1])


def around(centre: Array, size: Array) -> Array:
    return np.concatenate([centre - size / 2, centre + size / 2], axis=-1)


def grown(boxes: Array, factor: float | Array) -> Array:
    return around(centres(boxes), sizes(boxes) * factor)


def log_aspects(boxes: Array) -> Array:
    """The logarithm of width over height."""
    return np.log(sizes(boxes)[..., 0] / sizes(boxes)[..., 1])


def bounding(points: Array) -> Array:
    return np.concatenate([points.min(axis=-2), points.max(axis=-2)], axis=-1)


def clipped(boxes: Array, width: float, height: float) -> Array:
    return np.clip(boxes, 0, [width, height, width, height])


def intersections(a: Array, b: Array) -> Array:
    """The area shared by each box of `a` with each of `b`."""
    across = np.minimum(a[:, 2, None], b[:, 2]) - np.maximum(a[:, 0, None], b[:, 0])
    down = np.minimum(a[:, 3, None], b[:, 3]) - np.maximum(a[:, 1, None], b[:, 1])
    return np.maximum(across, 0) * np.maximum(down, 0)


def iou(a: Array, b: Array) -> Array:
    """Intersection over union of each box of `a` with each of `b`."""
    shared = intersections(a, b)
    return shared / np.maximum(areas(a)[:, None] + areas(b) - shared, 1e-12)
