"""A small painter: rings are filled flat, or inflated into lit solids, on layers that cast shadows."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike
from PIL import ImageColor
from scipy import sparse
from scipy.sparse.linalg import spsolve

from core.base.arrays import Array

from .curves import place

WIDTH, HEIGHT = 960, 720  # painted at twice the size that is saved
LIGHT = np.array([-0.45, -0.62, 0.64])
SHADE = np.array([0.40, 0.44, 0.54])  # what the sky alone lights is bluish

Window = tuple[slice, slice]
Colour = str | Array
Marks = Sequence[tuple[Sequence[Array], Colour]]


def rgb(colour: Colour) -> Array:
    return np.array(ImageColor.getrgb(colour), np.float32) / 255 if isinstance(colour, str) else colour


def mix(first: Colour, second: Colour, share: float | Array) -> Array:
    weight = np.clip(np.asarray(share, np.float32), 0, 1)[..., None]
    return rgb(first) * (1 - weight) + rgb(second) * weight


def blur(image: Array, sigma: float) -> Array:
    return cv2.GaussianBlur(image, (0, 0), sigma) if sigma else image


def noise(rng: np.random.Generator, cell_x: float, cell_y: float, octaves: int = 3) -> Array:
    """Cloudy noise over the whole picture, of about unit deviation."""
    total: Array = np.zeros((HEIGHT, WIDTH), np.float32)
    for octave in range(octaves):
        shape = int(HEIGHT * 2**octave / cell_y) + 2, int(WIDTH * 2**octave / cell_x) + 2
        coarse = rng.standard_normal(shape, np.float32)
        total += cv2.resize(coarse, (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC) / 1.9**octave
    return total


def inflate(mask: Array, depth: float) -> Array:
    """Surface normals of the mask blown up like a balloon, whose squared height solves Poisson's equation."""
    shrink = 2 if mask.size > 8000 else 1
    inside = cv2.resize(mask, None, fx=1 / shrink, fy=1 / shrink, interpolation=cv2.INTER_AREA) > 0.3
    rows, columns = (sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], (size, size)) for size in inside.shape)
    cells = np.flatnonzero(inside)
    squared = np.zeros(inside.shape, np.float32)
    squared[inside] = spsolve(sparse.kronsum(columns, rows, "csr")[cells][:, cells], np.ones(len(cells)))
    squared = blur(cv2.resize(squared, mask.shape[::-1], interpolation=cv2.INTER_LINEAR), 0.9 * shrink) * shrink**2
    down, across = np.gradient(squared)
    normal = np.dstack([-across, -down, np.sqrt(1.2 * squared + 1e-3) / depth])
    return normal / np.linalg.norm(normal, axis=2, keepdims=True)


def lit(albedo: Array, normal: Array, gloss: float) -> Array:
    diffuse = np.clip((normal @ LIGHT + 0.3) / 1.3, 0, 1)[..., None]
    bounce = np.clip(normal @ [0.5, 0.75, -0.35], 0, 1)[..., None]
    halfway = LIGHT + (0, 0, 1)
    mirror = np.clip(normal @ (halfway / np.linalg.norm(halfway)), 0, 1)[..., None]
    shine = gloss * (0.75 * mirror**160 + 0.16 * mirror**14)
    return albedo * (SHADE + (1.04 - SHADE) * diffuse + bounce * (0.26, 0.2, 0.12)) + shine


class Layer:
    """Premultiplied colour and coverage."""

    def __init__(self) -> None:
        self.colour = np.zeros((HEIGHT, WIDTH, 3), np.float32)
        self.alpha = np.zeros((HEIGHT, WIDTH), np.float32)

    def cover(self, colour: Colour, alpha: Array, window: Window = np.s_[:, :]) -> None:
        self.colour[window] += (rgb(colour) - self.colour[window]) * alpha[..., None]
        self.alpha[window] += (1 - self.alpha[window]) * alpha

    def darken(self, amount: Array, window: Window = np.s_[:, :]) -> None:
        self.colour[window] *= 1 - amount[..., None] * np.array([1, 0.96, 0.86], np.float32)

    def add(self, other: Layer, softness: float = 0) -> None:
        alpha = blur(other.alpha, softness)
        self.colour = self.colour * (1 - alpha[..., None]) + blur(other.colour, softness)
        self.alpha += (1 - self.alpha) * alpha


@dataclass(frozen=True)
class Pen:
    """Draws on a layer in a thing's own units. A negative x scale mirrors it."""

    layer: Layer
    origin: tuple[float, float] = (0, 0)
    scale: tuple[float, float] = (1, 1)
    degrees: float = 0

    def flat(self, rings: Sequence[Array], colour: Colour, opacity: float = 1, softness: float = 0) -> None:
        if window := self._window(rings, 3 * softness):
            self.layer.cover(colour, opacity * blur(self._mask(rings, window), softness), window)

    def solid(
        self,
        rings: Sequence[Array],
        colour: Colour,
        *,
        gloss: float = 0,
        marks: Marks = (),
        shadow: float = 0,
        grain: Array | None = None,
        depth: float = 1,
        shade: float = 0.42,
    ) -> None:
        """The union of the rings as one rounded body, with `marks` painted on it.

        It casts a shadow `shadow` pixels long and `shade` dark. A `depth` under 1 flattens it.
        """
        if not (window := self._window(rings, 4 * shadow)):
            return
        mask = self._mask(rings, window)
        if shadow:
            self.layer.darken(shade * blur(shifted(mask, (0.6 * shadow, shadow)), shadow), window)
        albedo = rgb(colour)
        for mark, paint in marks:
            albedo = mix(albedo, paint, blur(self._mask(mark, window), 0.7))
        if grain is not None:
            albedo = albedo * (1 + grain[window][..., None])
        self.layer.cover(lit(albedo, inflate(mask, depth), gloss), mask, window)

    def _pixels(self, ring: Array) -> Array:
        return place(ring, self.origin, self.degrees, self.scale)

    def _window(self, rings: Sequence[Array], margin: float) -> Window | None:
        points = self._pixels(np.concatenate(rings))
        x0, y0 = np.maximum(points.min(axis=0) - margin - 5, 0).astype(int)
        x1, y1 = np.minimum(points.max(axis=0) + margin + 6, (WIDTH, HEIGHT)).astype(int)
        return np.s_[y0:y1, x0:x1] if min(x1 - x0, y1 - y0) > 5 else None

    def _mask(self, rings: Sequence[Array], window: Window) -> Array:
        mask = np.zeros_like(self.layer.alpha[window], np.uint8)
        for ring in rings:  # one at a time, or overlaps would cancel
            points = (self._pixels(ring) - (window[1].start, window[0].start)) * 16
            cv2.fillPoly(mask, [points.round().astype(np.int32)], 255, cv2.LINE_AA, shift=4)
        return mask.astype(np.float32) / 255


def shifted(image: Array, offset: ArrayLike) -> Array:
    return cv2.warpAffine(image, np.c_[np.eye(2), offset], image.shape[1::-1])
