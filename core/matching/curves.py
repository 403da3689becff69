"""A shape as points joined into curves."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..base.arrays import Array
from ..geometry.polylines import closed_up
from ..geometry.tps import Spline


@dataclass(frozen=True, eq=False)
class Curves:
    """One closed ring, clockwise on screen, or any number of open curves."""

    points: Array  # (p, 2)
    closed: bool
    breaks: tuple[int, ...] = ()  # where each curve after the first starts

    def curves(self, points: Array | None = None) -> tuple[Array, ...]:
        """Its own points, or others that correspond to them, as curves to draw."""
        points = self.points if points is None else points
        return (closed_up(points),) if self.closed else tuple(np.split(points, self.breaks))

    def directions(self, points: Array) -> Array:
        """The unit tangent at each of the corresponding points, as a complex number."""
        before, after = self._neighbours
        step = points[after] - points[before]
        tangent = step[:, 0] + 1j * step[:, 1]
        return tangent / (abs(tangent) + 1e-12)

    @cached_property
    def spline(self) -> Spline:
        return Spline(self.points)

    @cached_property
    def _neighbours(self) -> tuple[Array, Array]:
        index = np.arange(len(self.points))
        if self.closed:
            return index - 1, index + 1 - len(index)
        starts = np.isin(index, (0, *self.breaks))
        return index - ~starts, index + ~np.roll(starts, -1)


def subdivided(ring: Array, density: int) -> Array:
    """`density` evenly spaced points for each of a ring's, starting with it."""
    steps = (np.roll(ring, -1, axis=0) - ring)[:, None] * np.arange(density)[:, None] / density
    return (ring[:, None] + steps).reshape(-1, ring.shape[1])
