"""Mask transfer: each patch of a window takes the masks of the training patches that look most like it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import cv2
import numpy as np

from ..base.arrays import Array
from ..base.compiled import compiled
from ..contours.gradients import CHANNELS, gradient_cells

_CELL = 4  # pixels a side of a HOG cell
_BLOCK = 3  # cells a side of a block, which has one match
_SHIFT = 3  # cells by which a match may lie off its place
_SPAN = 2 * _SHIFT + 1
_LEVELS = 127  # of a stored HOG value, to the unit


@dataclass(frozen=True, eq=False)
class Exemplars:
    cells: Array  # (n, rows, columns, channels) int8: each training window's HOG less its mean cell
    masks: Array  # (n, 2 x rows, 2 x columns) uint8, 0 to 255
    mask_weight: float = 0.5  # of agreeing with the rough mask, against HOG's weight of 1
    spread: float = 0.9  # blocks over which a match is judged
    temperature: float = 0.05  # of the softmax over correlations
    stiffness: float = 0.004  # the correlation that a match loses for each squared cell of shift

    @classmethod
    def of(cls, cells: list[Array], masks: Array) -> Self:
        """From each window's `window_cells` and mask."""
        size = 2 * cells[0].shape[1], 2 * cells[0].shape[0]
        small = [cv2.resize(mask * np.uint8(255), size, interpolation=cv2.INTER_AREA) for mask in masks]
        return cls((np.array(cells) * _LEVELS).round().clip(-127, 127).astype(np.int8), np.array(small))

    def suits(self, size: tuple[int, int]) -> bool:
        """Whether the arrays are those of windows of this width and height."""
        count, (columns, rows) = len(self.cells), _grid(size)
        shapes = (count, rows, columns, CHANNELS), (count, 2 * rows, 2 * columns)
        return count > 0 and (self.cells.shape, self.masks.shape) == shapes

    def transfer(self, cells: Array, rough: Array, without: int | None = None) -> Array:
        """The object's share of each pixel, given a window's `window_cells` and a rough soft mask of it.

        `without` leaves one training window out.
        """
        own, (known, norms, masks) = self._with_mask(cells, rough), self._prepared
        scores = np.zeros_like(norms)
        _correlate(own, known, len(self.cells), scores.reshape(*scores.shape[:2], _SPAN, -1))
        scores = self._pooled(scores) / (
            norms * np.sqrt(self._pooled(_block_sums((own**2).sum(axis=2, keepdims=True))) + 1e-6)
        )
        shifts = np.arange(-_SHIFT, _SHIFT + 1, dtype=np.float32) ** 2
        scores -= np.repeat(self.stiffness * (shifts[:, None] + shifts).ravel(), len(self.cells))
        if without is not None:
            scores[..., without :: len(self.cells)] -= 2
        weights = np.exp(((scores - scores.max(axis=2, keepdims=True)) / self.temperature).clip(-20))
        sums = np.zeros((2, *self.masks.shape[1:]), np.float32)
        _paste(weights, masks, sums)
        return cv2.resize(sums[0] / sums[1], rough.shape[::-1])

    def _with_mask(self, cells: Array, mask: Array) -> Array:
        small = cv2.resize(mask, cells.shape[1::-1], interpolation=cv2.INTER_AREA)
        return np.dstack([cells, self.mask_weight * (small - 0.5)])

    def _pooled(self, blocks: Array) -> Array:
        """A Gaussian blur over the first two axes, as two matrix products."""
        places = (np.arange(side, dtype=np.float32) / self.spread for side in blocks.shape[:2])
        down, across = (np.exp(-0.5 * ((at[:, None] - at) ** 2).clip(0, 40)) for at in places)
        return across @ np.tensordot(down, blocks, 1)

    @cached_property
    def _prepared(self) -> tuple[Array, Array, Array]:
        """The cells as (rows, channels, columns x n), the norm of every possible match, and the masks, all padded."""
        masks, edge = self.masks / np.float32(255), [(0, 0), (_SHIFT, _SHIFT), (_SHIFT, _SHIFT)]
        known = list(map(self._with_mask, self.cells / np.float32(_LEVELS), masks, strict=False))
        padded, (rows, columns) = np.pad(known, [*edge, (0, 0)], "edge"), self.cells.shape[1:3]
        energy = (padded**2).sum(axis=3).transpose(1, 2, 0)
        shifted = [_block_sums(energy[y : y + rows, x : x + columns]) for y, x in np.ndindex(_SPAN, _SPAN)]
        norms = np.sqrt(self._pooled(np.concatenate(shifted, axis=2)) + 1e-6)
        laid = np.ascontiguousarray(padded.transpose(1, 3, 2, 0)).reshape(padded.shape[1], padded.shape[3], -1)
        return laid, norms, np.pad(masks, 2 * np.array(edge), "edge")


def window_cells(pixels: Array) -> Array:
    """A window's HOG less its mean cell, on a grid of whole blocks."""
    cells = gradient_cells(cv2.resize(pixels, [_CELL * count for count in _grid(pixels.shape[1::-1])]), _CELL)
    return cells - cells.mean(axis=(0, 1))


def _grid(size: tuple[int, ...]) -> list[int]:
    return [max(round(side / (_CELL * _BLOCK)), 1) * _BLOCK for side in size]


def _block_sums(cells: Array) -> Array:
    """(rows, columns, k) values summed over each block."""
    return cells.reshape(len(cells) // _BLOCK, _BLOCK, -1, _BLOCK, cells.shape[2]).sum(axis=(1, 3))


@compiled(fastmath=True)
def _correlate(own: Array, known: Array, count: int, scores: Array) -> None:
    """Each block's dot product with every training window at every shift. The inner loop runs along a row of both."""
    for y in range(own.shape[0]):
        for down in range(scores.shape[2]):
            for x in range(own.shape[1]):
                total = scores[y // _BLOCK, x // _BLOCK, down]
                for channel in range(own.shape[2]):
                    value, row = own[y, x, channel], known[y + down, channel, x * count :]
                    for i in range(len(total)):
                        total[i] += value * row[i]


@compiled(fastmath=True)
def _paste(weights: Array, masks: Array, sums: Array) -> None:
    """Add up each block's weighted masks and their weights, under a tent that reaches the next blocks' centres."""
    side, count = 2 * _BLOCK, len(masks)
    tent = (side - np.abs(np.arange(2 * side) + 0.5 - side)).astype(np.float32)
    for row, column in np.ndindex(weights.shape[:2]):
        top, left, own = row * side - _BLOCK, column * side - _BLOCK, weights[row, column]
        patch, total = np.zeros((2 * side, 2 * side), np.float32), np.float32(0)
        ys = range(max(-top, 0), min(2 * side, sums.shape[1] - top))
        first, last = max(-left, 0), min(2 * side, sums.shape[2] - left)
        for match in range(len(own)):
            if own[match] > 0.1:
                total += own[match]
                down, across = divmod(match // count, _SPAN)
                for y in ys:
                    line = masks[match % count, top + y + 2 * down, left + first + 2 * across :]
                    into = patch[y, first:last]
                    for x in range(len(into)):
                        into[x] += own[match] * line[x]
        for y in ys:
            for x in range(first, last):
                sums[0, top + y, left + x] += tent[y] * tent[x] * patch[y, x] / total
                sums[1, top + y, left + x] += tent[y] * tent[x]
