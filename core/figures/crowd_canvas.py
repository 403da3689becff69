"""Images at the working scale as sketches, with maps laid over them and rings drawn on them."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import cv2
import numpy as np

from ..base.arrays import Array
from ..crowds.tiles import to_photo
from ..crowds.training_tiles import working_pixels
from ..data.dataset import Photo
from ..geometry.boxes import around, centres, sizes
from ..geometry.polylines import closed_up
from .drawing import jpeg_uri
from .sketch import BRIGHT, SLATE, Sketch, Stroke, as_box, bright

FOREGROUND, CONTACT = BRIGHT[0], BRIGHT[4]
ASPECT = np.array([4 / 3, 1])
_MOST_GAIN = 6
_FEW = 12


class Panel(NamedTuple):
    """One picture of a sequence."""

    title: str
    about: str
    sketch: Sketch


@dataclass(frozen=True, eq=False)
class Canvas:
    """The part of an image that lies in `box`, whose corners are whole pixels."""

    box: Array
    pixels: Array  # These are the whole image's.
    side: int = 720  # Pictures are enlarged to this, so that JPEG's blocks are finer than the photo's pixels.

    @classmethod
    def about(cls, box: Array, pixels: Array, side: int = 720) -> Self:
        """The box and a margin, widened to `ASPECT` as far as the image allows."""
        whole = np.array(pixels.shape[1::-1])
        size = np.minimum((1.15 * (sizes(box) / ASPECT).max() + 6) * ASPECT, whole)
        return cls(np.rint(around(centres(box).clip(size / 2, whole - size / 2), size)).astype(int), pixels, side)

    def cut(self, image: Array) -> Array:
        x0, y0, x1, y1 = self.box
        size = np.maximum(self.side * sizes(self.box) // sizes(self.box).max(), 1)
        return cv2.resize(image[y0:y1, x0:x1].astype(np.float32), size.tolist(), interpolation=cv2.INTER_CUBIC)

    def photo(self, light: float = 1.0) -> Sketch:
        """A dark photo, as fluorescence often is, is brightened so that it shows on a projector."""
        picture = self.cut(self.pixels)
        gain = np.clip(220 / max(np.quantile(picture[::4, ::4], 0.99), 1), 1, _MOST_GAIN)
        return self.showing(gain * picture, light)

    def maps(self, *layers: tuple[Array, str]) -> Sketch:
        """Maps from 0 to 1, each painted in its colour over those before it, on a faint copy of the photo."""
        mixed = 0.18 * self.cut(self.pixels) + 0.82 * _rgb(SLATE)
        for values, colour in layers:
            mixed += self.cut(values).clip(0, 1)[..., None] * (_rgb(colour) - mixed)
        return self.showing(mixed)

    def showing(self, picture: Array, light: float = 1.0) -> Sketch:
        return Sketch(as_box(self.box), jpeg_uri(picture.clip(0, 255).astype(np.uint8)), light)


def close_up(photo: Photo, box: Array, side: int) -> tuple[Sketch, Array]:
    """The surroundings of a box in a photo, and the scales that take the photo's points to the sketch."""
    pixels, scales = working_pixels(photo, min(side / sizes(box).max(), 1))
    return Canvas.about(box * np.tile(scales, 2), pixels, side).photo(), scales


def ring_curves(rings: Array) -> tuple[Array, ...]:
    """Complex rings as closed curves on a canvas."""
    return tuple(map(closed_up, to_photo(rings, np.ones(2))))


def each_in_a_colour(curves: tuple[Array, ...]) -> list[Stroke]:
    """Filled outlines, in colours that run from left to right so that neighbours differ."""
    ordered, count = sorted(curves, key=lambda curve: curve[:, 0].mean()), len(BRIGHT)
    width = 2.4 if len(curves) <= _FEW else 1.2
    return [Stroke(tuple(ordered[n::count]), bright(n), width, fill=0.3) for n in range(min(count, len(curves)))]


def _rgb(colour: str) -> Array:
    return np.array(list(bytes.fromhex(colour[1:])))
