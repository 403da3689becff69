"""The canonical frame, a zero-centred rectangle of height 1, and windows of photos mapped to it."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from ..base.arrays import Array
from ..geometry.poses import Poses
from .crops import ImagePyramid

SPAN = 1.28  # a window shows this much of the box's width and height, so that it holds some background


@dataclass(frozen=True, eq=False)
class Frame:
    """The canonical rectangle, and the pixel grid laid over it and its margin."""

    aspect: float
    size: tuple[int, int]
    span: float = SPAN

    @property
    def box(self) -> Array:
        return np.array([-self.aspect, -1, self.aspect, 1]) / 2

    @property
    def extent(self) -> Array:
        """The box that the pixels cover."""
        return self.box * self.span

    @property
    def pixel(self) -> float:
        return self.span / self.size[1]

    def from_pixels(self, points: Array) -> Array:
        return points * self.pixel + self.extent[:2]

    def to_pixels(self, points: Array) -> Array:
        return (points - self.extent[:2]) / self.pixel

    def to_photo(self, points: Array, pose: Poses) -> Array:
        return pose.to_photo(points / [self.aspect, 1])

    def from_photo(self, points: Array, pose: Poses) -> Array:
        return pose.from_photo(points) * [self.aspect, 1]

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
        x, y = (((np.arange(count, dtype=np.float32) + 0.5) / count * 2 - 1) * self.span for count in self.size)
        return x, y

    @cached_property
    def outward(self) -> Array:
        """0 at the centre of the box and 1 on its sides."""
        return np.maximum(abs(self.axes[0]), abs(self.axes[1][:, None]))

    @cached_property
    def _places(self) -> Array:
        """The canonical point of every pixel, row by row."""
        return np.stack(np.meshgrid(*self.axes), axis=-1).reshape(-1, 2) * self.box[2:]

    def cut(self, photo: ImagePyramid, pose: Poses) -> tuple[Array, Array]:
        """A single pose's window, and which of its pixels lie inside the photo."""
        double = photo.warp(pose.grown(self.span), (2 * self.size[0], 2 * self.size[1]))
        x, y = self.to_photo(self._places, pose).T.reshape(2, *self.size[::-1])
        seen = ((x > 0) & (x < photo.width)) & ((y > 0) & (y < photo.height))
        return cv2.resize(double, self.size, interpolation=cv2.INTER_AREA), seen


@dataclass(frozen=True, eq=False)
class Windows:
    frame: Frame
    examples: Array  # which example each window shows
    pixels: Array  # (n, height, width, 3), all facing one way
    seen: Array
    outlines: tuple[tuple[Array, ...], ...]  # the canonical rings that each window's annotation gives, if any

    def __len__(self) -> int:
        return len(self.examples)
