"""Curves as (n, 2) arrays of points."""

import numpy as np

from ..base.arrays import Array


def closed_up(ring: Array) -> Array:
    """The ring with its first point repeated at the end."""
    return np.concatenate([ring, ring[:1]])


def arc_lengths(curve: Array) -> Array:
    """The distance along the curve to each of its points."""
    return np.concatenate([[0], np.cumsum(np.hypot(*np.diff(curve, axis=0).T))])


def points_at(curve: Array, distances: Array) -> Array:
    lengths = arc_lengths(curve)
    return np.stack([np.interp(distances, lengths, curve[:, axis]) for axis in (0, 1)], axis=-1)


def resample(curve: Array, count: int, *, closed: bool) -> Array:
    """`count` evenly spaced points, starting at the first. A closed result does not repeat its start."""
    curve = closed_up(curve) if closed else curve
    return points_at(curve, np.linspace(0, arc_lengths(curve)[-1], count, endpoint=not closed))


def signed_area(ring: Array) -> float:
    """Positive when the ring runs clockwise on screen (y down)."""
    x, y = ring.T
    return float(x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2
