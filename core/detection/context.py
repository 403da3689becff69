"""A photo being searched. What is computed from it is shared by every class."""

from collections.abc import Callable, Collection
from copy import copy
from functools import cache, partial

import numpy as np

from ..base.arrays import Array
from ..contours.edges import EdgeSettings, find_edges
from ..contours.pas import Pas, find_pas
from ..contours.segments import SegmentSettings, find_segments
from ..data.crops import ImagePyramid
from ..data.dataset import Photo
from ..data.images import load_photo
from ..geometry.boxes import areas, clipped
from ..geometry.poses import Poses
from ..learning.sizes import Sizes
from .levels import LEVELS_AN_OCTAVE, LONGEST_WHOLE, Level
from .sliding import HogPyramid

_NEARLY_WHOLE = 0.85
_FINEST_KEPT = 16  # finer levels are too large to keep for every training photo
_CONTOUR_SIDE = 400
_KEPT_PIXELS = 40_000_000


class ImageContext(ImagePyramid):
    def __init__(self, pixels: Array, size: tuple[int, int] | None = None) -> None:
        super().__init__(pixels, size)
        self._pyramid: dict[int, tuple[Array, Array]] = {}
        self._pas: dict[tuple[EdgeSettings, SegmentSettings, float], tuple[Pas, float]] = {}
        self.view_sides: tuple[float, float] = (self.long_side, self.long_side)
        self._usual_share = 1.0

    def seen_with(self, sizes: Sizes | None) -> ImageContext:
        """The same photo, with sizes judged as one class has learnt them. Without that, a photo is one view."""
        if sizes is None:
            return self
        seen = copy(self)
        seen.view_sides, seen._usual_share = sizes.view_sides(self.width, self.height), sizes.share
        return seen

    def views(self, sides: Array | float) -> Array:
        """How many views of these long sides the photo holds."""
        return np.maximum(self.width / sides, 1) * np.maximum(self.height / sides, 1)

    def views_round(self, boxes: Array) -> Array:
        """For each box, the long side of the possible view in which its size is the most usual."""
        return np.clip(np.sqrt(areas(boxes)) / self._usual_share, *self.view_sides)

    def turned(self, turns: int) -> ImageContext:
        """Rotated by quarter turns, anticlockwise."""
        size = (self.height, self.width) if turns % 2 else (self.width, self.height)
        return ImageContext(np.ascontiguousarray(np.rot90(self.pixels, turns)), size) if turns else self

    def log_sizes(self, boxes: Array) -> Array:
        """The logarithm of each box's size as a share of its view's long side."""
        return np.log(np.sqrt(areas(boxes) + 1e-6) / self.views_round(boxes))

    def visible(self, poses: Poses) -> Array:
        """The share of each object that lies inside the photo."""
        boxes = poses.footprints
        return areas(clipped(boxes, self.width, self.height)) / areas(boxes)

    def framed(self, poses: Poses) -> Poses:
        """The poses as they are verified. One that barely overhangs is cut to the photo, as training boxes are."""
        cut = (self.visible(poses) > _NEARLY_WHOLE) & poses.upright
        return poses.with_boxes(np.where(cut[:, None], clipped(poses.boxes, self.width, self.height), poses.boxes))

    def pyramid(self, smallest: float) -> tuple[HogPyramid, list[Level]]:
        """HOG at every scale down to objects of this share of the long side, and the levels left to cut into tiles."""
        whole, large = [], []
        for number in range(-1, round(-np.log2(smallest) * LEVELS_AN_OCTAVE) + 1):
            if number in self._pyramid:
                whole.append(self._pyramid[number])
            elif (level := Level.of(self, number)).counts.max() > LONGEST_WHOLE:
                large.append(level)
            else:
                whole.append((level.cells(self, np.zeros(2, int), level.end), level.cell))
                if number <= _FINEST_KEPT:
                    self._pyramid[number] = whole[-1]
        return HogPyramid.of(whole), large

    def pas(self, edges: EdgeSettings, segments: SegmentSettings) -> tuple[Pas, float]:
        """The PAS of a small copy of the photo, and the size of that copy's pixels."""
        pixel = self.view_sides[0] / _CONTOUR_SIDE
        if (key := (edges, segments, pixel)) not in self._pas:
            size = max(round(self.width / pixel), 8), max(round(self.height / pixel), 8)
            small = self.cut(np.array([0, 0, *size]) * pixel, size)
            self._pas[key] = find_pas(find_segments(find_edges(small, edges), segments)), pixel
        return self._pas[key]


Images = Callable[[int], ImageContext]  # opens a training photo by its number


def open_image(photo: Photo, side: int) -> ImageContext:
    image = ImageContext(load_photo(photo, side), (photo.width, photo.height))
    if image.long_side > side:
        image.original = cache(partial(load_photo, photo))
    return image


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
            self._pixels += _weight(image)
        return image

    def make_room(self, wanted: Collection[Photo]) -> None:
        """Before the next class: if its photos may not all fit, the others are let go."""
        missing = set(wanted) - {photo for photo, _ in self._kept}
        if self._pixels + len(missing) * self._pixels / max(len(self._kept), 1) > _KEPT_PIXELS:
            self._kept = {key: image for key, image in self._kept.items() if key[0] in wanted}
            self._pixels = sum(map(_weight, self._kept.values()))


def _weight(image: ImageContext) -> int:
    return max(image.pixels.size // 3, 200_000)  # a small photo's pyramid is as big as any
