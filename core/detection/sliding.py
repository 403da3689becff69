"""A template and its mirror image slid over maps of cells: the detector's innermost loop.

Cells and weights are 16-bit integers, two channels to a 32-bit word. Processors multiply and add such pairs in one
instruction, which makes the search about four times as fast as in floating point.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from ..base.arrays import Array
from ..base.compiled import compiled
from ..contours.gradients import BINS, ENERGY_SHARE, HALF

_UNIT = 4096  # what a channel's greatest value, 1, becomes
_LANES, _VECTORS = 16, 3  # more sums than these would not fit the registers of most processors
_BLOCK = _LANES * _VECTORS


class HogPyramid(NamedTuple):
    words: Array  # every level's, end to end, with a spare block at the end
    shapes: Array  # each level's planes, rows and columns
    cell_sizes: Array  # and the width and height of its cells in the photo

    @classmethod
    def of(cls, levels: Sequence[tuple[Array, Array]]) -> HogPyramid:
        """From each level's `framed_words` and their size."""
        maps, cell_sizes = zip(*levels, strict=True)
        words = np.concatenate([*maps, np.zeros(_BLOCK, np.int32)], axis=None)
        return cls(words, np.array([own.shape for own in maps]), np.array(cell_sizes))


def framed_words(cells: Array, margin: int) -> Array:
    """(rows, columns, channels) as (planes, rows, columns) words without the energy, in a margin of the mean cell."""
    halves = np.empty((HALF, cells.shape[0] + 2 * margin, cells.shape[1] + 2 * margin, 2), np.int16)
    _pack(cells, margin, halves)
    return halves.view(np.int32)[..., 0]


def packed_pair(pair: Array) -> tuple[Array, float]:
    """(2, rows, columns, channels) templates as (planes, rows, columns, 2) words, and the score of a unit of sum."""
    folded = pair[..., :BINS].copy()
    folded[..., :HALF] += ENERGY_SHARE * pair[..., BINS:]  # The energy is a sum of those channels.
    # Neither a weight nor a whole sum may overflow.
    unit = 1 / max(abs(folded).max() / 32_000, abs(folded).sum(axis=(1, 2, 3)).max() * _UNIT / 2e9, 1e-20)
    words = np.rint(folded * unit).astype(np.int16, order="C").view(np.int32)
    return np.ascontiguousarray(words.transpose(3, 1, 2, 0)), float(1 / unit / _UNIT)


def slide(pyramid: HogPyramid, weights: Array, step: float, bias: float) -> Array:
    """The local maxima of every level, as rows of x, y, score, which of the pair won, and level."""
    counts = pyramid.shapes[:, 1] * pyramid.shapes[:, 2]
    sums, peaks = np.empty((3, counts.max() + _BLOCK), np.int32), np.empty((counts.sum(), 5), np.float32)
    offsets = np.empty(weights.shape[:3], np.int64)
    return peaks[: _search(pyramid.words, pyramid.shapes, weights, step, bias, offsets, sums, peaks)]


@compiled(fastmath=True, error_model="numpy")
def _pack(cells: Array, margin: int, halves: Array) -> None:
    rows, columns, _ = cells.shape
    mean, unit, share = np.zeros(BINS, np.float32), np.float32(_UNIT), 1 / ((rows + 1) // 2 * ((columns + 1) // 2))
    for y in range(0, rows, 2):
        for x in range(0, columns, 2):
            for k in range(BINS):
                mean[k] += cells[y, x, k] * share
    for y in range(halves.shape[1]):
        for x in range(halves.shape[2]):
            inside = margin <= y < rows + margin and margin <= x < columns + margin
            for k in range(BINS):
                halves[k // 2, y, x, k % 2] = np.rint((cells[y - margin, x - margin, k] if inside else mean[k]) * unit)


@compiled(fastmath=True, error_model="numpy")
def _search(
    words: Array, shapes: Array, weights: Array, step: float, bias: float, offsets: Array, sums: Array, peaks: Array
) -> int:
    """One call for all levels, so that other threads may run throughout. It is given the room to work in."""
    start, count, plain, turned, flags, u = 0, 0, sums[0], sums[1], sums[2], np.uint64
    for level in range(len(shapes)):
        planes, height, width = shapes[level, 0], shapes[level, 1], shapes[level, 2]
        rows, columns = height - offsets.shape[1] + 1, width - offsets.shape[2] + 1
        for plane, y, x in np.ndindex(offsets.shape):
            offsets[plane, y, x] = start + (plane * height + y) * width + x
        start += planes * height * width
        if rows < 1 or columns < 1:
            continue
        # Rows are run together, so places that wrap round are computed and then ignored. A block never starts at one.
        at = 0
        while at < rows * width:
            _correlate(words, offsets, weights, at, plain, turned)  # type: ignore[call-arg]
            at += _BLOCK
            at += width - at % width if at % width >= columns else 0
        for y in range(rows):
            # A place on the border stands in for its own missing neighbour.
            row, above, below = u(y * width), u(max(y - 1, 0) * width), u(min(y + 1, rows - 1) * width)
            for x in range(u(columns)):
                p, t = plain[row + x], turned[row + x]
                beside = max(plain[above + x], plain[below + x]), max(turned[above + x], turned[below + x])
                flags[x] = ((t <= p) & (p >= beside[0])) | ((t > p) & (t >= beside[1]))
            found = 0
            for x in range(columns):  # Without a branch, which would be mispredicted, the flags become a list.
                at, flag = y * width + x, flags[x]
                side = np.int64(turned[at] > plain[at])
                flags[found] = x
                found += flag & (sums[side, at] >= max(sums[side, at - (x > 0)], sums[side, at + (x + 1 < columns)]))
            for x in flags[:found]:
                at = y * width + x
                side = np.int64(turned[at] > plain[at])
                peaks[count, 0] = x + (_vertex(sums[side], at, 1) if 0 < x < columns - 1 else 0)
                peaks[count, 1] = y + (_vertex(sums[side], at, width) if 0 < y < rows - 1 else 0)
                peaks[count, 2], peaks[count, 3], peaks[count, 4] = sums[side, at] * step + bias, side, level
                count += 1
    return count


@compiled(fastmath=True, error_model="numpy", inline="always")
def _vertex(sums: Array, at: int, gap: int) -> float:
    """A parabola through its neighbours places a peak between cells."""
    return (sums[at + gap] - sums[at - gap]) / (2 * (2 * sums[at] - sums[at - gap] - sums[at + gap]) + 1)


@intrinsic
def _correlate(_: Any, words: Any, offsets: Any, weights: Any, at: Any, plain: Any, turned: Any) -> Any:
    """`plain[i]` = the sum over k of the pair `words[offsets[k] + i]` times the pair `weights[k, 0]`; `turned` has 1.

    It does a block of i from `at`. Numba does not vectorise this well, so it is written as LLVM's portable vectors.
    """

    def generate(context: Any, code: Any, signature: Any, values: Any) -> None:
        words, offsets, weights, plain, turned = (
            context.make_array(signature.args[k])(context, code, values[k]) for k in (0, 1, 2, 4, 5)
        )
        word, number = ir.IntType(32), ir.IntType(64)
        vector, halves, widened = (
            ir.VectorType(ir.IntType(bits), count * _LANES) for bits, count in ((32, 1), (16, 2), (32, 2))
        )

        def place(array: Any, start: Any, part: int) -> Any:
            return code.bitcast(code.gep(array.data, [code.add(start, number(part * _LANES))]), vector.as_pointer())

        def picked(value: Any, lanes: Sequence[int]) -> Any:
            return code.shuffle_vector(value, value, vector(list(lanes)))

        totals = [[cgutils.alloca_once_value(code, vector(None)) for _ in range(_VECTORS)] for _ in range(2)]
        with cgutils.for_range(code, offsets.nitems) as loop:
            start = code.add(values[3], code.load(code.gep(offsets.data, [loop.index])))
            for side, part in np.ndindex(2, _VECTORS):
                weight = code.load(code.gep(weights.data, [code.add(code.shl(loop.index, number(1)), number(side))]))
                factors = (
                    code.load(place(words, start, part), align=4),
                    picked(code.insert_element(vector(None), weight, word(0)), [0] * _LANES),
                )
                products = code.mul(*(code.sext(code.bitcast(factor, halves), widened) for factor in factors))
                pairs = code.add(*(picked(products, range(first, 2 * _LANES, 2)) for first in (0, 1)))
                code.store(code.add(code.load(totals[side][part]), pairs), totals[side][part])
        for side, part in np.ndindex(2, _VECTORS):
            code.store(code.load(totals[side][part]), place((plain, turned)[side], values[3], part), align=4)

    return types.void(words, offsets, weights, at, plain, turned), generate
