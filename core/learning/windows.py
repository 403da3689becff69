"""Canonical windows: every box mapped to one rectangle, zero-centred and of height 1."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from ..base.arrays import Array, spaced
from ..base.parallel import thread_map
from ..base.settings import SettingsBase, setting
from ..data.crops import Octaves
from ..geometry.boxes import centres, grown, log_aspects, sizes
from .examples import Examples

_SPAN = 1.28  # a window shows this much of the box's width and height, so that it holds some background
_MOST_ASPECT = 12.0


@dataclass(frozen=True)
class WindowSettings(SettingsBase):
    size: int = setting(
        104, "Window size", "The side in pixels of a square as large as the box. Larger shows more detail, slower.",
        low=48, high=256, step=8,
    )  # fmt: skip
    count: int = setting(30, "Most windows", "A shape is learnt from at most this many boxes.", low=1, high=300)


@dataclass(frozen=True, eq=False)
class Frame:
    """The canonical rectangle, and the pixel grid laid over it and its margin."""

    aspect: float
    size: tuple[int, int]

    @property
    def box(self) -> Array:
        return np.array([-self.aspect, -1, self.aspect, 1]) / 2

    @property
    def extent(self) -> Array:
        """The box that the pixels cover."""
        return self.box * _SPAN

    @property
    def pixel(self) -> float:
        return _SPAN / self.size[1]

    def from_pixels(self, points: Array) -> Array:
        return points * self.pixel + self.extent[:2]

    def to_pixels(self, points: Array) -> Array:
        return (points - self.extent[:2]) / self.pixel

    def to_photo(self, points: Array, box: Array, flip: bool, tilt: float = 0) -> Array:
        across, down = sizes(box) / [-self.aspect if flip else self.aspect, 1]
        cos, sin = np.cos(tilt), np.sin(tilt)
        return centres(box) + points @ [[cos * across, sin * across], [-sin * down, cos * down]]

    def sample(self, image: Array, points: Array) -> Array:
        """The values of a window-sized image at canonical points."""
        x, y = self.to_pixels(points).astype(int).clip(0, np.array(self.size) - 1).T
        return image[y, x]

    def filled(self, ring: Array) -> Array:
        """A window-sized mask of the inside of a canonical ring."""
        corners = np.round(16 * (self.to_pixels(ring) - 0.5)).astype(np.int32)
        return cv2.fillPoly(np.zeros(self.size[::-1], np.uint8), [corners], 1, shift=4).astype(np.float32)

    @cached_property
    def axes(self) -> tuple[Array, Array]:
        """Each column's and each row's place, -1 to 1 across the box."""
        x, y = (((np.arange(count, dtype=np.float32) + 0.5) / count * 2 - 1) * _SPAN for count in self.size)
        return x, y

    @cached_property
    def outward(self) -> Array:
        """0 at the centre of the box and 1 on its sides."""
        return np.maximum(abs(self.axes[0]), abs(self.axes[1][:, None]))

    @cached_property
    def _places(self) -> Array:
        """The canonical point of every pixel, row by row."""
        return np.stack(np.meshgrid(*self.axes), axis=-1).reshape(-1, 2) * self.box[2:]

    def cut(self, photo: Octaves, box: Array, flip: bool, tilt: float = 0) -> tuple[Array, Array]:
        """A box's window, and which of its pixels lie inside the photo."""
        double = photo.cut(grown(box, _SPAN), (2 * self.size[0], 2 * self.size[1]), flip, tilt)
        x, y = self.to_photo(self._places, box, flip, tilt).T.reshape(2, *self.size[::-1])
        seen = ((x > 0) & (x < photo.width)) & ((y > 0) & (y < photo.height))
        return cv2.resize(double, self.size, interpolation=cv2.INTER_AREA), seen


@dataclass(frozen=True, eq=False)
class Windows:
    frame: Frame
    examples: Array  # which example each window shows
    pixels: Array  # (n, height, width, 3), all facing one way
    seen: Array

    def __len__(self) -> int:
        return len(self.examples)


def cut_windows(examples: Examples, group: int, photo: Callable[[int], Octaves], settings: WindowSettings) -> Windows:
    members = spaced(np.flatnonzero(examples.groups == group), settings.count)
    aspect = np.exp(log_aspects(examples.boxes[members]).mean()).clip(1 / _MOST_ASPECT, _MOST_ASPECT)
    width, height = (2 * round(settings.size * _SPAN * aspect**power / 2) for power in (0.5, -0.5))
    frame = Frame(width / height, (width, height))
    cuts = thread_map(lambda i: frame.cut(photo(examples.photos[i]), examples.boxes[i], examples.flips[i]), members)
    return Windows(frame, members, np.array([pixels for pixels, _ in cuts]), np.array([seen for _, seen in cuts]))
