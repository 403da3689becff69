"""Boxes cut from a photo at a fixed size."""

import cv2
import numpy as np

from ..base.arrays import Array


class Octaves:
    """A photo at full, half, quarter ... size, so that any box can be cut quickly and without aliasing.

    `size` is the (width, height) in which boxes are measured, where `pixels` is a reduced copy of the photo.
    """

    def __init__(self, pixels: Array, size: tuple[int, int] | None = None) -> None:
        self.pixels = pixels
        self.width: int = size[0] if size else pixels.shape[1]
        self.height: int = size[1] if size else pixels.shape[0]
        self._levels = [pixels]
        while min(pixels.shape[:2]) >= 32:
            rows, columns = pixels.shape[0] // 2, pixels.shape[1] // 2
            pixels = cv2.resize(pixels[: 2 * rows, : 2 * columns], (columns, rows), interpolation=cv2.INTER_AREA)
            self._levels.append(pixels)

    @property
    def long_side(self) -> int:
        return max(self.width, self.height)

    def cut(self, box: Array, size: tuple[int, int], flip: bool = False, tilt: float = 0) -> Array:
        """The box stretched to `size` (width, height), mirrored if `flip`. Beyond the photo its border repeats."""
        across, down = self.pixels.shape[1] / self.width, self.pixels.shape[0] / self.height
        x0, y0, x1, y1 = float(box[0]) * across, float(box[1]) * down, float(box[2]) * across, float(box[3]) * down
        step_x, step_y = (x1 - x0) / size[0], (y1 - y0) / size[1]
        octave = min(max(int((step_x * step_y) ** 0.5).bit_length() - 1, 0), len(self._levels) - 1)
        factor = 2**octave
        step_x, step_y = (-step_x if flip else step_x) / factor, step_y / factor
        cos, sin = np.cos(tilt), np.sin(tilt)
        a, b, c, d = cos * step_x, -sin * step_y, sin * step_x, cos * step_y
        u, v = (size[0] - 1) / 2, (size[1] - 1) / 2
        x, y = (x0 + x1) / (2 * factor) - 0.5 - a * u - b * v, (y0 + y1) / (2 * factor) - 0.5 - c * u - d * v
        return cv2.warpAffine(
            self._levels[octave], np.array([[a, b, x], [c, d, y]]), size,
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, borderMode=cv2.BORDER_REPLICATE,
        )  # fmt: skip
