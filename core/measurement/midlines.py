"""Length and width along a body that may bend."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from ..base.arrays import Array
from ..base.compiled import compiled

_STATIONS = 40
_ROUNDS = 4
_SLENDER = 2.5  # a body at least this many times as long as wide may be measured along its midline
_TRIM = 0.8  # of the mean width: near an end, a cut across the body would meet the end and not the sides
_UNEXPLAINED = 0.15  # a midline whose cuts miss more of the area than this belongs to no band


@dataclass(frozen=True, eq=False)
class Midlines:
    points: Array  # (n, stations + 2) complex, from tip to tip
    widths: Array  # (n,) the greatest, at right angles to the line
    valid: Array  # (n,) whether the shape is a slender band at all

    @property
    def lengths(self) -> Array:
        return np.abs(np.diff(self.points)).sum(axis=1)


def find_midlines(rings: Sequence[Array], even: Array, areas: Array) -> Midlines:
    """`rings` run clockwise, and `even` has them as (n, p) evenly spaced complex points.

    The line starts midway between the two sides. Each round moves it to the middles of its own cross-sections.
    """
    corners, starts = np.concatenate(rings).view(complex)[:, 0], np.cumsum([0, *map(len, rings)])
    perimeters = np.abs(np.roll(even, 1, axis=1) - even).sum(axis=1)
    line = _between_sides(even, 2 * areas / perimeters**2)
    for _ in range(_ROUNDS):
        along = np.abs(np.diff(line, prepend=line[:, :1])).cumsum(axis=1)
        length = np.maximum(along[:, -1], 1e-12)
        width = areas / length
        trim = np.minimum(_TRIM * width, length / 4)
        line = _smooth(_sampled(line, along, np.linspace(trim, length - trim, _STATIONS, axis=1)), width / length)
        across = 1j * _unit(np.gradient(line, axis=1, edge_order=2))
        ahead, behind = (exits(corners, starts, line, way) for way in (across, -across))
        line = _smooth(line + across * (ahead - behind) / 2, width / length)
        # Each end runs on to the outline, along the chord of the arc that it was following.
        tangents = np.gradient(line, axis=1, edge_order=2)
        ends = tangents[:, [0, -1]]
        curvature = np.angle(ends * tangents[:, [2, -3]].conj()) / np.maximum(2 * np.abs(ends), 1e-12)
        outward = _unit(ends) * (-1, 1) * np.exp(0.5j * np.clip(curvature * trim[:, None], -0.6, 0.6))
        tips = line[:, [0, -1]] + outward * exits(corners, starts, line[:, [0, -1]], outward)
        line = np.column_stack([tips[:, 0], line, tips[:, 1]])
    steps, cuts = np.abs(np.diff(line)), ahead + behind
    swept = (steps[:, 1:-1] * (cuts[:, 1:] + cuts[:, :-1]) / 2).sum(axis=1)
    swept += 0.8 * (steps[:, [0, -1]] * cuts[:, [0, -1]]).sum(axis=1)
    widths = _smooth(cuts, width / length).max(axis=1)
    valid = (steps.sum(axis=1) > _SLENDER * widths) & (np.abs(swept / areas - 1) < _UNEXPLAINED)
    return Midlines(line, widths, valid & (steps.sum(axis=1) < 0.51 * perimeters))


@compiled()
def exits(corners: Array, starts: Array, origins: Array, directions: Array) -> Array:
    """The signed distance from each of (n, k) complex origins to the nearest place where its ray leaves ring n.

    Ring n is `corners[starts[n] : starts[n + 1]]`, clockwise. A line that misses its ring gives 0.
    """
    distances = np.zeros(origins.shape)
    for ring in range(len(origins)):
        for ray in range(origins.shape[1]):
            origin, turn, best = origins[ring, ray], directions[ring, ray].conjugate(), np.inf
            before = (corners[starts[ring + 1] - 1] - origin) * turn
            for corner in corners[starts[ring] : starts[ring + 1]]:
                after = (corner - origin) * turn
                if before.imag <= 0 < after.imag:
                    distance = before.real + (after.real - before.real) * before.imag / (before.imag - after.imag)
                    if abs(distance) < best:
                        best, distances[ring, ray] = abs(distance), distance
                before = after
    return distances


def _between_sides(even: Array, widths: Array) -> Array:
    """The tips are where the outline turns most, at the scale of `widths`, which are shares of the perimeter."""
    count, steps = even.shape[1], np.roll(even, -1, axis=1) - even
    turns = np.angle(steps * np.roll(steps, 1, axis=1).conj())
    blur = np.exp(-2 * (np.pi * np.arange(count // 2 + 1) * widths[:, None]) ** 2)
    turning = np.fft.irfft(np.fft.rfft(turns) * blur, count)
    order = (turning.argmax(axis=1)[:, None] + np.arange(count + 1)) % count
    even, turning = np.take_along_axis(even, order, axis=1), np.take_along_axis(turning, order, axis=1)
    margin = round(0.3 * count)
    tail = margin + turning[:, margin:-margin].argmax(axis=1, keepdims=True)
    numbers, shares = np.broadcast_to(np.arange(count + 1.0), even.shape), np.linspace(0, 1, _STATIONS)
    return (_sampled(even, numbers, shares * tail) + _sampled(even, numbers, count - shares * (count - tail))) / 2


def _sampled(lines: Array, along: Array, places: Array) -> Array:
    return np.array([np.interp(*row) for row in zip(places, along, lines, strict=True)])


def _unit(z: Array) -> Array:
    return np.exp(1j * np.angle(z))


def _smooth(lines: Array, widths: Array) -> Array:
    """Whittaker's smoother. It spares bends and tapers longer than three `widths`, given as shares of the length."""
    roughness, basis = _third_differences()
    return (lines @ basis / (1 + (np.minimum(widths, 0.2)[:, None] * _STATIONS / 2) ** 6 * roughness)) @ basis.T


@cache
def _third_differences() -> tuple[Array, Array]:
    differences = np.diff(np.eye(_STATIONS), 3, axis=0)
    roughness, basis = np.linalg.eigh(differences.T @ differences)
    return roughness.clip(0), basis
