"""Curves as (n, 2) arrays of points."""

import numpy as np

from ..base.arrays import Array


def closed_up(ring: Array) -> Array:
    """The ring with its first point repeated at the end."""
    return np.concatenate([ring, ring[:1]])


def arc_lengths(curve: Array) -> Array:
    """The distance along the curve to each of its points."""
    return np.concatenate([[0], np.hypot(*(curve[1:] - curve[:-1]).T).cumsum()])


def points_at(curve: Array, distances: Array) -> Array:
    points = np.interp(distances, arc_lengths(curve), curve[:, 0] + 1j * curve[:, 1])
    return np.asarray(points)[..., None].view(float)


def resample(curve: Array, count: int, *, closed: bool) -> Array:
    """`count` evenly spaced points, starting at the first. A closed result does not repeat its start."""
    curve = closed_up(curve) if closed else curve
    return points_at(curve, np.linspace(0, arc_lengths(curve)[-1], count, endpoint=not closed))


def signed_area(ring: Array) -> float:
    """Positive when the ring runs clockwise on screen (y down)."""
    x, y = closed_up(ring).T
    return float(x[:-1] @ y[1:] - y[:-1] @ x[1:]) / 2
