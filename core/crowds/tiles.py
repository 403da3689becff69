"""A photo at the working scale, cut into overlapping tiles so that time and memory grow only with its area."""

from collections.abc import Iterator

import cv2
import numpy as np

from ..base.arrays import Array

# Tiles start at multiples of this, so that every pyramid level and the coarse grid fall as in the whole photo.
_ALIGNMENT = 96


def at_scale(pixels: Array, size: tuple[int, int], scale: float) -> tuple[Array, Array]:
    """The pixels of a photo of this (width, height) at about `scale`, and the exact scale across and down."""
    wanted = max(round(size[0] * scale), 4), max(round(size[1] * scale), 4)
    if pixels.shape[1::-1] != wanted:
        pixels = cv2.resize(
            pixels, wanted, interpolation=cv2.INTER_AREA if wanted[0] < pixels.shape[1] else cv2.INTER_CUBIC
        )
    return pixels, np.array(wanted) / size


def tiles(shape: tuple[int, ...], side: int, margin: float) -> Iterator[tuple[Array, Array]]:
    """Pairs of boxes: cores of about `side` pixels that divide an image of this shape, and each with its margin."""
    size, reach = np.array(shape[1::-1]), _ALIGNMENT * int(np.ceil(margin / _ALIGNMENT))
    counts = np.maximum(np.round(size / max(side, 2 * reach)), 1).astype(int)
    across, down = (
        [*(np.arange(n) * whole // n // _ALIGNMENT * _ALIGNMENT), whole] for n, whole in zip(counts, size, strict=True)
    )
    for row, column in np.ndindex(counts[1], counts[0]):
        core = np.array([across[column], down[row], across[column + 1], down[row + 1]])
        yield core, (core + np.array([-reach, -reach, reach, reach])).clip(0, np.tile(size, 2))


def to_photo(rings: Array, scales: Array) -> Array:
    """Complex working points as (..., 2) points of the photo, in which a pixel's corner has whole coordinates."""
    return (np.stack([rings.real, rings.imag], axis=-1) + 0.5) / scales


def from_photo(points: Array, scales: Array) -> Array:
    return (points * scales - 0.5) @ np.array([1, 1j])
