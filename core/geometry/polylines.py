"""Curves as (n, 2) arrays of points."""

from collections.abc import Sequence

import numpy as np

from ..base.arrays import Array


def closed_up(ring: Array) -> Array:
    """The ring with its first point repeated at the end."""
    return np.concatenate([ring, ring[:1]])


def arc_lengths(curve: Array) -> Array:
    """The distance along the curve to each of its points."""
    return np.concatenate([[0], np.hypot(*(curve[1:] - curve[:-1]).T).cumsum()])


def points_at(curve: Array, distances: Array) -> Array:
    return _interpolated(curve, arc_lengths(curve), distances)


def _interpolated(curve: Array, lengths: Array, distances: Array) -> Array:
    return np.asarray(np.interp(distances, lengths, curve[:, 0] + 1j * curve[:, 1]))[..., None].view(float)


def resample(curve: Array, count: int, *, closed: bool) -> Array:
    """`count` evenly spaced points, starting at the first. A closed result does not repeat its start."""
    curve = closed_up(curve) if closed else curve
    lengths = arc_lengths(curve)
    # The same numbers as `linspace` gives, which is slow where thousands of small rings are measured.
    distances = np.arange(count) * (lengths[-1] / count) if closed else np.linspace(0, lengths[-1], count)
    return _interpolated(curve, lengths, distances)


def signed_area(ring: Array) -> float:
    """Positive when the ring runs clockwise on screen (y down)."""
    x, y = closed_up(ring).T
    return float(x[:-1] @ y[1:] - y[:-1] @ x[1:]) / 2


def rings_of(outline: Sequence[Array]) -> tuple[Array, ...]:
    """Closed curves as they are. Open ones join end to nearest end into one ring, unless they are mere details."""
    curves = [np.asarray(curve, float) for curve in outline if len(curve) > 1]
    rings = [curve[:-1] for curve in curves if np.allclose(curve[0], curve[-1])]
    pieces = sorted((curve for curve in curves if not np.allclose(curve[0], curve[-1])), key=_length)
    if sum(map(_length, pieces)) > sum(map(_length, rings)):
        chain = pieces.pop()
        while pieces:
            gaps = np.linalg.norm(np.array([piece[[0, -1]] for piece in pieces]) - chain[-1], axis=2)
            index, backwards = divmod(int(gaps.argmin()), 2)
            chain = np.concatenate([chain, pieces.pop(index)[:: -1 if backwards else 1]])
        rings.insert(0, chain)
    return tuple(ring for ring in rings if len(ring) >= 3)


def _length(curve: Array) -> float:
    return float(arc_lengths(curve)[-1])


def fill_rings(rings: Sequence[Array], width: int, height: int) -> Array:
    """A (height, width) mask of the pixels whose centres lie inside the rings, by the even-odd rule."""
    crossings, centres = np.zeros((height, width + 1), bool), np.arange(height)[:, None] + 0.5
    for ring in rings:
        (x0, y0), (x1, y1) = ring.T, closed_up(ring)[1:].T
        row, edge = np.nonzero((y0 <= centres) != (y1 <= centres))
        x = x0[edge] + (row + 0.5 - y0[edge]) * (x1 - x0)[edge] / (y1 - y0)[edge]
        np.logical_xor.at(crossings, (row, np.ceil(x - 0.5).clip(0, width).astype(int)), True)
    return np.logical_xor.accumulate(crossings[:, :-1], axis=1)
