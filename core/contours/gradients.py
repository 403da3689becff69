"""Histograms of oriented gradients on a grid of cells (Dalal and Triggs 2005; Felzenszwalb and others 2010)."""

import numpy as np

from ..base.arrays import Array
from ..base.compiled import compiled

BINS = 16  # directions round the full circle
HALF = BINS // 2
# A cell holds HALF edge orientations, HALF polarities (which side is lighter) and its energy.
CHANNELS = BINS + 1
ENERGY_SHARE = 0.1  # of the sum of the orientations
_FRACTION = 4096  # votes are summed as integers, in these parts of a grey level; cells over 26 pixels may overflow


def gradient_cells(pixels: Array, cell: int) -> Array:
    """(rows, columns, CHANNELS) features of 8-bit (height, width, colours) images, cut to whole cells."""
    rows, columns = pixels.shape[-3] // cell, pixels.shape[-2] // cell
    stack = np.ascontiguousarray(pixels.reshape(-1, *pixels.shape[-3:])[:, : rows * cell, : columns * cell])
    votes = np.zeros((len(stack), rows + 2, columns + 2, BINS), np.float32)
    features = np.empty((len(stack), rows, columns, CHANNELS), np.float32)
    # A tuple's length is known to the compiler, which can then vectorise across interleaved colours.
    _vote(stack.ravel(), (0,) * stack.shape[3], cell, votes)
    _normalise(votes, 4.0 * cell**4, features)
    return features.reshape(*pixels.shape[:-3], rows, columns, CHANNELS)


def mirrored(features: Array) -> Array:
    """The features of the mirror image."""
    turned = (HALF - np.arange(HALF)) % HALF
    sign = np.ones(CHANNELS, np.float32)
    sign[HALF] = -1
    return features[..., ::-1, np.r_[turned, HALF + turned, BINS]] * sign


def upended(features: Array) -> Array:
    """The features of the image turned half way round."""
    sign = np.ones(CHANNELS, np.float32)
    sign[HALF:BINS] = -1
    return features[..., ::-1, ::-1, :] * sign


@compiled(fastmath=True, error_model="numpy")
def _vote(pixels: Array, colours: tuple[int, ...], cell: int, votes: Array) -> None:
    """Each pixel's strongest colour gradient, shared between two directions and four cells."""
    f, i, u = np.float32, np.int32, np.uint64
    height, width, step = (votes.shape[1] - 2) * cell, (votes.shape[2] - 2) * cell, len(colours)
    band = max(min(2048 // max(width, 1), height), 1)  # Short rows are run together, so that loops are long.
    bins, lower, upper = np.zeros(band * width, np.uint32), np.zeros(band * width, i), np.zeros(band * width, i)
    # One 64-bit sum holds the votes for the cell on the left and for that on the right, so one addition makes both.
    sums, starts, sides = np.zeros(votes.shape[2] * BINS, u), np.zeros(width, u), np.zeros(width, u)
    lines = votes.reshape(len(votes), votes.shape[1], len(sums))
    for x in range(width):
        left, right = divmod(2 * x + 1 + cell, 2 * cell)
        starts[x], sides[x] = left * BINS, 2 * cell - right + (right << 32)
    for image in range(len(votes)):
        for first in range(1, height - 1, band):
            count, start = min(band, height - 1 - first), ((image * height + first) * width + 1) * step
            above, before = pixels[start - width * step :], pixels[start - step :]
            below, after = pixels[start + width * step :], pixels[start + step :]
            for k in range(count * width - 2):
                energy = across = down = f(0)
                for colour in range(len(colours)):
                    at = u(k * len(colours) + colour)
                    dx, dy = f(after[at]) - f(before[at]), f(below[at]) - f(above[at])
                    if dx * dx + dy * dy > energy:
                        energy, across, down = dx * dx + dy * dy, dx, dy
                # A polynomial arctangent, since the library's stops the loop from vectorising.
                a, b = abs(across), abs(down)
                ratio = min(a, b) / (max(a, b) + f(1e-6))
                turn = ratio * (f(0.125) + f(0.0434) * (f(1) - ratio))
                turn = f(0.25) - turn if b > a else turn
                turn = f(0.5) - turn if across < 0 else turn
                angle, size = (f(1) - turn if down < 0 else turn) * f(BINS), np.sqrt(energy) * f(_FRACTION)
                part = (angle - np.floor(angle)) * size
                bins[k], lower[k], upper[k] = i(angle), i(size - part + f(0.5)), i(part + f(0.5))
            for y in range(count):
                for x in range(u(1), u(width - 1)):
                    at = u(y * width - 1) + x
                    sums[starts[x] + (u(bins[at]) & u(BINS - 1))] += u(lower[at]) * sides[x]
                    sums[starts[x] + (u(bins[at] + 1) & u(BINS - 1))] += u(upper[at]) * sides[x]
                row, share = divmod(2 * (first + y) + 1 + cell, 2 * cell)
                high, low = f((2 * cell - share) / (4 * cell**2 * _FRACTION)), f(share / (4 * cell**2 * _FRACTION))
                for k in range(u(BINS), u(len(sums))):
                    total = f(i(i(sums[k - u(BINS)] >> u(32)) + i(sums[k])))
                    lines[image, row, k] += total * high
                    lines[image, row + 1, k] += total * low
                for k in range(u(len(sums))):
                    sums[k] = 0


@compiled(fastmath=True, error_model="numpy")
def _normalise(votes: Array, floor: float, features: Array) -> None:
    """Each cell against the energy of its four 2 x 2 blocks, clipped so that no one edge dominates."""
    f = np.float32
    count, rows, columns, _ = features.shape
    energy = np.zeros((rows + 2, columns + 2), f)
    blocks = np.zeros((rows + 1, columns + 1), f)
    for image in range(count):
        for y in range(rows + 2):
            for x in range(columns + 2):
                cell, total = votes[image, min(max(y, 1), rows), min(max(x, 1), columns)], f(0)
                for k in range(HALF):
                    total += (cell[k] + cell[k + HALF]) * (cell[k] + cell[k + HALF])
                energy[y, x] = total
        for y in range(rows + 1):
            for x in range(columns + 1):
                total = energy[y, x] + energy[y + 1, x] + energy[y, x + 1] + energy[y + 1, x + 1]
                blocks[y, x] = f(1) / np.sqrt(total + f(floor))
        for y in range(rows):
            for x in range(columns):
                cell, out, total = votes[image, y + 1, x + 1], features[image, y, x], f(0)
                a, b, c, d = blocks[y, x], blocks[y + 1, x], blocks[y, x + 1], blocks[y + 1, x + 1]
                for k in range(HALF):
                    both, top = cell[k] + cell[k + HALF], f(0.25)
                    value = min(both * a, top) + min(both * b, top) + min(both * c, top) + min(both * d, top)
                    out[k] = value
                    out[k + HALF] = f(0.6) * value * (cell[k] - cell[k + HALF]) / (both + f(1e-3))
                    total += value
                out[BINS] = total * f(ENERGY_SHARE)
