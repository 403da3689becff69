"""Crops of a photo at a fixed size."""

from collections.abc import Callable

import cv2
import numpy as np

from ..base.arrays import Array
from ..geometry.poses import Poses


class ImagePyramid:
    """A photo at full, half, quarter ... size, so that any box can be cut quickly and without aliasing.

    `size` is the (width, height) in which boxes are measured, where `pixels` is a reduced copy of the photo.
    """

    def __init__(self, pixels: Array, size: tuple[int, int] | None = None) -> None:
        self.pixels = pixels
        self.width: int = size[0] if size else pixels.shape[1]
        self.height: int = size[1] if size else pixels.shape[0]
        self.original: Callable[[], Array] | None = None  # gives the pixels at full size, if these are reduced
        self._levels = [pixels]
        while min(pixels.shape[:2]) >= 32:
            rows, columns = pixels.shape[0] // 2, pixels.shape[1] // 2
            pixels = cv2.resize(pixels[: 2 * rows, : 2 * columns], (columns, rows), interpolation=cv2.INTER_AREA)
            self._levels.append(pixels)

    @property
    def long_side(self) -> int:
        return max(self.width, self.height)

    def cut(self, box: Array, size: tuple[int, int]) -> Array:
        """An upright box stretched to `size` (width, height)."""
        return self.warp(Poses.of(np.asarray(box, float)), size)

    def warp(self, poses: Poses, size: tuple[int, int]) -> Array:
        """Each pose's own frame as a crop of `size`: (n, height, width, 3). Beyond the photo its border repeats."""
        reduction = np.array([[self.pixels.shape[1] / self.width], [self.pixels.shape[0] / self.height]])
        maps = (poses.affines * reduction / [*size, 1]).reshape(-1, 2, 3).tolist()
        crops = np.empty((len(maps), size[1], size[0], *self.pixels.shape[2:]), self.pixels.dtype)
        u, v = (size[0] - 1) / 2, (size[1] - 1) / 2
        for crop, ((a, b, x), (c, d, y)) in zip(crops, maps, strict=True):
            octave = min(max(int(abs(a * d - b * c) ** 0.5).bit_length() - 1, 0), len(self._levels) - 1)
            # OpenCV puts pixel centres at whole numbers.
            matrix = np.array([[a, b, x - a * u - b * v], [c, d, y - c * u - d * v]]) / 2**octave - [0, 0, 0.5]
            cv2.warpAffine(
                self._levels[octave], matrix, size, crop, cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, cv2.BORDER_REPLICATE
            )
        return crops if poses.boxes.ndim > 1 else crops[0]
