"""A photo being searched. What is computed from it is shared by every class."""

import numpy as np

from ..base.arrays import Array
from ..contours.edges import EdgeSettings, find_edges
from ..contours.gradients import gradient_cells
from ..contours.pas import Pas, find_pas
from ..contours.segments import SegmentSettings, find_segments
from ..data.crops import Octaves
from ..geometry.boxes import areas
from ..learning.background import CELL, SIDE

PAD = 2  # cells beyond the photo, so that an object may touch or cross its border
_LEVELS_AN_OCTAVE = 4
_FINEST_KEPT = 16  # finer levels are too large to keep for every training photo
_FEWEST_PIXELS = 16  # a smaller object has no shape to find
_CONTOUR_SIDE = 400


class Scene(Octaves):
    def __init__(self, pixels: Array, size: tuple[int, int] | None = None) -> None:
        super().__init__(pixels, size)
        self._pyramid: dict[int, tuple[Array, Array]] = {}
        self._pas: dict[tuple[EdgeSettings, SegmentSettings], tuple[Pas, float]] = {}

    def log_sizes(self, boxes: Array) -> Array:
        """The logarithm of each box's size as a share of the photo's long side."""
        return np.log(np.sqrt(areas(boxes) + 1e-6) / self.long_side)

    def pyramid(self, smallest: float) -> list[tuple[Array, Array]]:
        """Planar cell maps at every scale down to objects of this share of the long side, each with its cell's size."""
        levels, smallest = [], min(max(smallest, _FEWEST_PIXELS / max(self.pixels.shape)), 1)
        for level in range(-1, round(-np.log2(smallest) * _LEVELS_AN_OCTAVE) + 1):
            levels.append(self._pyramid.get(level) or self._level(level))
            if level <= _FINEST_KEPT:
                self._pyramid[level] = levels[-1]
        return levels

    def _level(self, level: int) -> tuple[Array, Array]:
        size = np.array([self.width, self.height])
        counts = np.maximum(np.round(size / self.long_side * SIDE * 2 ** (level / _LEVELS_AN_OCTAVE)), 1).astype(int)
        cell, (columns, rows) = size / counts, (counts + 2 * PAD).tolist()
        pixels = self.cut(np.concatenate([-PAD * cell, (counts + PAD) * cell]), (columns * CELL, rows * CELL))
        return np.ascontiguousarray(gradient_cells(pixels, CELL).transpose(2, 0, 1)), cell

    def pas(self, edges: EdgeSettings, segments: SegmentSettings) -> tuple[Pas, float]:
        """The PAS of a small copy of the photo, and the size of that copy's pixels."""
        if (edges, segments) not in self._pas:
            pixel = self.long_side / _CONTOUR_SIDE
            size = max(round(self.width / pixel), 8), max(round(self.height / pixel), 8)
            small = self.cut(np.array([0, 0, *size]) * pixel, size)
            self._pas[edges, segments] = find_pas(find_segments(find_edges(small, edges), segments)), pixel
        return self._pas[edges, segments]
