"""Histograms of oriented gradients on a grid of cells (Dalal and Triggs 2005; Felzenszwalb and others 2010)."""

import numpy as np

from ..base.arrays import Array
from ..base.compiled import compiled

BINS = 16  # directions round the full circle
HALF = BINS // 2
# A cell holds HALF edge orientations, HALF polarities (which side is lighter) and its energy.
CHANNELS = BINS + 1


def gradient_cells(pixels: Array, cell: int) -> Array:
    """(rows, columns, CHANNELS) features of a (height, width, colours) image or a stack of them, cut to whole cells."""
    stack = pixels.reshape(-1, *pixels.shape[-3:])
    rows, columns = stack.shape[1] // cell, stack.shape[2] // cell
    votes = np.zeros((len(stack), rows + 2, (columns + 2) * BINS), np.float32)
    features = np.empty((len(stack), rows, columns, CHANNELS), np.float32)
    place = (np.arange(max(rows, columns) * cell, dtype=np.float32) + 0.5) / cell + 0.5
    planes = np.ascontiguousarray(stack.transpose(0, 3, 1, 2))
    _vote(planes, rows * cell, columns * cell, place.astype(np.uint32), place % 1, votes)
    _normalise(votes.reshape(len(stack), rows + 2, columns + 2, BINS), 4.0 * cell**4, features)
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
def _vote(planes: Array, height: int, width: int, cell_of: Array, share: Array, votes: Array) -> None:
    """Each pixel's strongest colour gradient, shared between two directions and four cells."""
    f, u = np.float32, np.uint32
    size, angle = np.zeros(width, f), np.zeros(width, f)
    across, down = np.zeros(width, f), np.zeros(width, f)
    line = np.zeros(votes.shape[2], f)
    for image in range(len(planes)):
        for y in range(1, height - 1):
            size[:] = 0
            for plane in planes[image]:
                above, here, below = plane[y - 1], plane[y], plane[y + 1]
                for x in range(width - 2):
                    dx, dy = f(here[x + 2]) - f(here[x]), f(below[x + 1]) - f(above[x + 1])
                    energy = dx * dx + dy * dy
                    if energy > size[x]:
                        size[x], across[x], down[x] = energy, dx, dy
            for x in range(width - 2):
                # A polynomial arctangent, since the library's stops the loop from vectorising.
                a, b = abs(across[x]), abs(down[x])
                ratio = min(a, b) / (max(a, b) + f(1e-6))
                turn = ratio * (f(0.125) + f(0.0434) * (f(1) - ratio))
                turn = f(0.25) - turn if b > a else turn
                turn = f(0.5) - turn if across[x] < 0 else turn
                angle[x] = (f(1) - turn if down[x] < 0 else turn) * f(BINS)
                size[x] = np.sqrt(size[x])
            line[:] = 0
            for x in range(width - 2):
                low = u(angle[x])
                upper = (angle[x] - f(low)) * size[x]
                lower, right = size[x] - upper, share[x + 1]
                start = cell_of[x + 1] * u(BINS)
                first, second = start + (low & u(BINS - 1)), start + ((low + u(1)) & u(BINS - 1))
                line[first] += lower - lower * right
                line[second] += upper - upper * right
                line[first + u(BINS)] += lower * right
                line[second + u(BINS)] += upper * right
            top, bottom, lower = votes[image, cell_of[y]], votes[image, cell_of[y] + 1], share[y]
            for i in range(len(line)):
                top[i] += line[i] - line[i] * lower
                bottom[i] += line[i] * lower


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
                out[BINS] = total * f(0.1)
