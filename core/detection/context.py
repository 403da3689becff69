"""A photo being searched. What is computed from it is shared by every class."""

from collections.abc import Callable

import numpy as np

from ..base.arrays import Array
from ..contours.edges import EdgeSettings, find_edges
from ..contours.gradients import gradient_cells
from ..contours.pas import Pas, find_pas
from ..contours.segments import SegmentSettings, find_segments
from ..data.crops import ImagePyramid
from ..data.dataset import Photo
from ..data.images import load_photo
from ..geometry.boxes import areas, clipped
from ..geometry.poses import Poses
from ..learning.whitening import CELL, SIDE
from .sliding import HogPyramid

_REPEATED = 2  # cells beyond the photo that repeat its border, as they do round a training box
_BLANK = 1  # and beyond those, cells that hold the level's mean
PAD = _REPEATED + _BLANK  # so that an object may cross the border
_NEARLY_WHOLE = 0.85
_LEVELS_AN_OCTAVE = 4
_FINEST_KEPT = 16  # finer levels are too large to keep for every training photo
_FEWEST_PIXELS = 16  # a smaller object has no shape to find
_CONTOUR_SIDE = 400
_KEPT_PIXELS = 40_000_000


class ImageContext(ImagePyramid):
    def __init__(self, pixels: Array, size: tuple[int, int] | None = None) -> None:
        super().__init__(pixels, size)
        self._pyramid: dict[int, tuple[Array, Array]] = {}
        self._pas: dict[tuple[EdgeSettings, SegmentSettings], tuple[Pas, float]] = {}

    def turned(self, turns: int) -> "ImageContext":
        """Rotated by quarter turns, anticlockwise."""
        size = (self.height, self.width) if turns % 2 else (self.width, self.height)
        return ImageContext(np.ascontiguousarray(np.rot90(self.pixels, turns)), size) if turns else self

    def log_sizes(self, boxes: Array) -> Array:
        """The logarithm of each box's size as a share of the photo's long side."""
        return np.log(np.sqrt(areas(boxes) + 1e-6) / self.long_side)

    def extents(self, poses: Poses) -> Array:
        """The boxes that a person would draw round what shows of objects in these poses."""
        return clipped(poses.extents, self.width, self.height)

    def visible(self, boxes: Array) -> Array:
        """The share of each box that lies inside the photo."""
        return areas(clipped(boxes, self.width, self.height)) / areas(boxes)

    def framed(self, boxes: Array) -> Array:
        """The boxes as they are verified. One that barely overhangs is cut to the photo, as training boxes are."""
        return np.where(self.visible(boxes)[:, None] > _NEARLY_WHOLE, clipped(boxes, self.width, self.height), boxes)

    def pyramid(self, smallest: float) -> HogPyramid:
        """HOG at every scale down to objects of this share of the long side."""
        levels, smallest = [], min(max(smallest, _FEWEST_PIXELS / max(self.pixels.shape)), 1)
        for level in range(-1, round(-np.log2(smallest) * _LEVELS_AN_OCTAVE) + 1):
            levels.append(self._pyramid.get(level) or self._level(level))
            if level <= _FINEST_KEPT:
                self._pyramid[level] = levels[-1]
        maps, cell_sizes = zip(*levels, strict=True)
        shapes = np.array([cells.shape for cells in maps])
        return HogPyramid(np.concatenate([cells.ravel() for cells in maps]), shapes, np.array(cell_sizes))

    def _level(self, level: int) -> tuple[Array, Array]:
        size = np.array([self.width, self.height])
        counts = np.maximum(np.round(size / self.long_side * SIDE * 2 ** (level / _LEVELS_AN_OCTAVE)), 1).astype(int)
        cell, (columns, rows) = size / counts, (counts + 2 * _REPEATED).tolist()
        box = np.concatenate([-_REPEATED * cell, (counts + _REPEATED) * cell])
        cells = gradient_cells(self.cut(box, (columns * CELL, rows * CELL)), CELL).transpose(2, 0, 1)
        padded = np.empty((len(cells), rows + 2 * _BLANK, columns + 2 * _BLANK), np.float32)
        padded[:] = cells[:, ::2, ::2].mean(axis=(1, 2), keepdims=True)
        padded[:, _BLANK:-_BLANK, _BLANK:-_BLANK] = cells
        return padded, cell

    def pas(self, edges: EdgeSettings, segments: SegmentSettings) -> tuple[Pas, float]:
        """The PAS of a small copy of the photo, and the size of that copy's pixels."""
        if (edges, segments) not in self._pas:
            pixel = self.long_side / _CONTOUR_SIDE
            size = max(round(self.width / pixel), 8), max(round(self.height / pixel), 8)
            small = self.cut(np.array([0, 0, *size]) * pixel, size)
            self._pas[edges, segments] = find_pas(find_segments(find_edges(small, edges), segments)), pixel
        return self._pas[edges, segments]


Images = Callable[[int], ImageContext]  # opens a training photo by its number


def open_image(photo: Photo, side: int) -> ImageContext:
    return ImageContext(load_photo(photo, side), (photo.width, photo.height))


class ImageCache:
    """Decoded photos, shared by the stages and classes of one training, as far as memory allows."""

    def __init__(self) -> None:
        self._kept: dict[tuple[Photo, int], ImageContext] = {}
        self._pixels = 0

    def open(self, photo: Photo, side: int) -> ImageContext:
        if image := self._kept.get((photo, side)):
            return image
        image = open_image(photo, side)
        if self._pixels < _KEPT_PIXELS:
            self._kept[photo, side] = image
            self._pixels += max(image.pixels.size // 3, 200_000)  # a small photo's pyramid is as big as any
        return image
