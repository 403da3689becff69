"""Between pixels and rings, without the half pixel or the stairs that would bias areas and perimeters."""

import numpy as np

from ..base.arrays import Array
from .polylines import arc_lengths, closed_up, resample

_STEPS = np.array([(1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1)])
_CODES = np.array([[3, 2, 1], [4, 0, 0], [5, 6, 7]])  # of each step, by its y and x plus one
_MOST_POINTS = 50_000
_SHORTEST_WAVE = 7.0  # pixels; shorter ripples in an outline are the pixel grid's


def level_crossings(chain: Array, field: Array) -> Array:
    """Marching squares: where `field` crosses zero beside a chain of its positive pixels from `cv2.findContours`."""
    steps = closed_up(chain)[1:] - chain
    onward = _CODES[steps[:, 1] + 1, steps[:, 0] + 1]
    back = (onward[np.arange(-1, len(onward) - 1)] + 4) % 8
    # Sweeping from the previous pixel round to the next passes over the neighbours that lie outside.
    turns = np.arange(1, 8)
    codes = (back[:, None] + turns) % 8
    rows, columns = np.nonzero((turns <= ((onward - back - 1) % 8)[:, None]) & (codes % 2 == 0))
    inside, step = chain[rows], _STEPS[codes[rows, columns]]
    here, there = field[inside[:, 1], inside[:, 0]], field[inside[:, 1] + step[:, 1], inside[:, 0] + step[:, 0]]
    return inside + 0.5 + step * (here / (here - there))[:, None]


def smoothed(ring: Array) -> Array:
    """Without ripples the size of a pixel. The filter is flat below them, so the ring does not shrink."""
    length = arc_lengths(closed_up(ring))[-1]
    count = 2 * min(max(round(length), 8), _MOST_POINTS)
    waves = np.fft.fftfreq(count, length / count) * min(_SHORTEST_WAVE, length / 4)
    z = np.fft.ifft(np.fft.fft(resample(ring, count, closed=True).view(complex)[:, 0]) / (1 + waves**6))[::2]
    return np.column_stack([z.real, z.imag])


def without_stairs(ring: Array) -> Array:
    """A ring that follows a mask's pixels is smoothed, or its perimeter would be up to 41% too long."""
    steps = np.abs(np.diff(closed_up(ring), axis=0))
    longer, shorter = steps.max(axis=1), steps.min(axis=1)
    on_grid = np.all((shorter == 0) | (shorter == longer)) and np.all(2 * ring % 1 == 0)
    return smoothed(ring) if on_grid and np.count_nonzero(longer <= 1) >= 4 and len(ring) > 8 else ring
