"""A template and its mirror image slid over maps of cells: the detector's innermost loop."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..base.compiled import compiled

_TAPS = 4


class HogPyramid(NamedTuple):
    cells: Array  # every level's, end to end
    shapes: Array  # each level's channels, rows and columns
    cell_sizes: Array  # and the width and height of its cells in the photo

    @classmethod
    def of(cls, levels: Sequence[tuple[Array, Array]]) -> "HogPyramid":
        """From each level's cells and their size."""
        maps, cell_sizes = zip(*levels, strict=True)
        shapes = np.array([cells.shape for cells in maps])
        return cls(np.concatenate([cells.ravel() for cells in maps]), shapes, np.array(cell_sizes))


def pack_taps(pair: Array) -> tuple[Array, Array]:
    """A (2, rows, columns, channels) pair of templates as lists of places and weights, padded for `_correlate`."""
    planar = pair.transpose(0, 3, 1, 2)
    spare = -planar[0].size % _TAPS
    places = np.pad(np.indices(planar.shape[1:]).reshape(3, -1).T, [(0, spare), (0, 0)])
    return np.ascontiguousarray(places), np.pad(planar.reshape(2, -1), [(0, 0), (0, spare)]).astype(np.float32)


def slide(pyramid: HogPyramid, places: Array, weights: Array, grid: tuple[int, int]) -> Array:
    """The local maxima of every level, as rows of x, y, score, which of the pair won, and level."""
    counts = pyramid.shapes[:, 1] * pyramid.shapes[:, 2]
    scores, peaks = np.empty((2, counts.max()), np.float32), np.empty((counts.sum(), 5), np.float32)
    offsets = np.empty(len(places), np.uint64)
    return peaks[: _search(pyramid.cells, pyramid.shapes, places, weights, grid, offsets, scores, peaks)]


@compiled()
def _search(
    cells: Array, shapes: Array, places: Array, weights: Array, grid: tuple[int, int],
    offsets: Array, scores: Array, peaks: Array,
) -> int:  # fmt: skip
    """One call for all levels, so that other threads may run throughout. It is given the room to work in."""
    start, count, plain, turned = 0, 0, scores[0], scores[1]
    for level in range(len(shapes)):
        channels, height, width = shapes[level, 0], shapes[level, 1], shapes[level, 2]
        rows, columns = height - grid[0] + 1, width - grid[1] + 1
        if rows > 0 and columns > 0:
            for k in range(len(places)):
                offsets[k] = start + (places[k, 0] * height + places[k, 1]) * width + places[k, 2]
            # Rows are run together so that the loop is long. The places that wrap round are computed and then ignored.
            _correlate(cells, offsets, weights, plain, turned, (rows - 1) * width + columns)
            count += _peaks(plain, turned, rows, columns, width, level, peaks[count:])
        start += channels * height * width
    return count


@compiled(fastmath=True)
def _correlate(cells: Array, offsets: Array, weights: Array, plain: Array, turned: Array, length: int) -> None:
    for at in range(length):
        plain[at] = turned[at] = 0
    for k in range(0, len(offsets), _TAPS):
        p, q, r, s = offsets[k], offsets[k + 1], offsets[k + 2], offsets[k + 3]
        a, b, c, d = weights[0, k], weights[0, k + 1], weights[0, k + 2], weights[0, k + 3]
        e, f, g, h = weights[1, k], weights[1, k + 1], weights[1, k + 2], weights[1, k + 3]
        for i in range(np.uint64(length)):
            w, x, y, z = cells[p + i], cells[q + i], cells[r + i], cells[s + i]
            plain[i] += a * w + b * x + c * y + d * z
            turned[i] += e * w + f * x + g * y + h * z


@compiled(fastmath=True, error_model="numpy")
def _peaks(plain: Array, turned: Array, rows: int, columns: int, width: int, level: int, peaks: Array) -> int:
    count = 0
    for y in range(rows):
        for x in range(columns):
            at = y * width + x
            flip = turned[at] > plain[at]
            scores = turned if flip else plain
            here = scores[at]
            left, right = scores[at - 1] if x else here, scores[at + 1] if x + 1 < columns else here
            up, down = scores[at - width] if y else here, scores[at + width] if y + 1 < rows else here
            if here >= max(left, right, up, down):
                # A parabola through the neighbours places the peak between cells.
                peaks[count, 0] = x + (0 < x < columns - 1) * (right - left) / (2 * (2 * here - left - right) + 1e-6)
                peaks[count, 1] = y + (0 < y < rows - 1) * (down - up) / (2 * (2 * here - up - down) + 1e-6)
                peaks[count, 2], peaks[count, 3], peaks[count, 4] = here, flip, level
                count += 1
    return count
