"""Outlines compared as filled masks."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from PIL import Image, ImageDraw

from ..base.arrays import Array
from ..geometry.boxes import bounding
from .matching import overlapping

Rings = Sequence[Array]

_SUBPIXELS = 4  # Samples along a pixel's side, so that small objects are filled fairly.
_LONGEST_SIDE = 2048  # In samples. Larger objects are filled on a coarser grid.


def mask_overlaps(found: Sequence[Rings], true: Sequence[Rings], least: float) -> tuple[Array, Array, Array]:
    """The (k, 2) index pairs whose mask IoU may reach `least`, their IoUs, and the ratios of found to true area.

    Every curve is closed and filled by the even-odd rule, so a ring inside another is a hole.
    """
    sides = [[[ring for ring in rings if len(ring) >= 3] for rings in side] for side in (found, true)]
    extents = [np.reshape([_extent(rings) for rings in side], (-1, 4)) for side in sides]
    pairs, shared = overlapping(*extents)

    @lru_cache(maxsize=64)
    def mask(side: int, index: int, scale: float) -> tuple[Array, Array, int]:
        return _fill(sides[side][index], scale)

    kept, ious, ratios = [], [], []
    for index in np.argsort(pairs[:, 1], kind="stable").tolist():
        one, other = pairs[index].tolist()
        longest = max(max(x1 - x0, y1 - y0) for x0, y0, x1, y1 in (extents[0][one], extents[1][other]))
        scale = min(_SUBPIXELS, 2.0 ** np.floor(np.log2(_LONGEST_SIDE / longest)))
        true_corner, true_mask, true_area = mask(1, other, scale)
        # Most neighbours share too little of their extents to be worth filling.
        if shared[index] * scale**2 < least * true_area:
            continue
        corner, found_mask, area = mask(0, one, scale)
        both = _common_area(found_mask, true_mask, *(true_corner - corner).tolist())
        kept.append(index)
        ious.append(both / max(area + true_area - both, 1))
        ratios.append(area / max(true_area, 1))
    return pairs[kept], np.array(ious), np.array(ratios)


def _extent(rings: Rings) -> Array:
    """The bounding box, with a margin for the samples that lie on the edge."""
    return bounding(np.concatenate(rings)) + np.array([-1, -1, 1, 1]) / _SUBPIXELS if rings else np.zeros(4)


def _fill(rings: Rings, scale: float) -> tuple[Array, Array, int]:
    """The mask's top left corner, the mask and its area, on a grid of `scale` samples a pixel."""
    scaled = [ring * scale - 0.5 for ring in rings]
    corner, far_corner = np.floor(bounding(np.concatenate(scaled))).astype(int).reshape(2, 2)
    width, height = (far_corner - corner + 1).tolist()
    mask = np.zeros((height, width), np.uint8)
    for ring in scaled:
        layer = Image.new("L", (width, height))
        ImageDraw.Draw(layer).polygon((ring - corner).ravel().tolist(), fill=1)
        mask ^= np.asarray(layer)
    return corner, mask, int(np.count_nonzero(mask))


def _common_area(first: Array, second: Array, x: int, y: int) -> int:
    """The samples in both masks, when the second one's corner lies at (x, y) in the first."""
    first, second = first[max(y, 0) :, max(x, 0) :], second[max(-y, 0) :, max(-x, 0) :]
    height, width = map(min, first.shape, second.shape, strict=False)
    return int(np.count_nonzero(first[:height, :width] & second[:height, :width]))
