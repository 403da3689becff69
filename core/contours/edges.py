"""Thin edges from colour gradients at two scales, with texture suppressed (Grigorescu and others 2003)."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..base.arrays import Array
from ..base.settings import SettingsBase, setting

_HALF_STRENGTH = 5.0  # the gradient, in levels a pixel, whose strength is one half


@dataclass(frozen=True)
class EdgeSettings(SettingsBase):
    blur: float = setting(
        1.0, "Blur", "The finer of two scales, in pixels. More blur keeps only the large outlines.",
        low=0.5, high=4, step=0.1,
    )  # fmt: skip
    threshold: float = setting(
        0.4, "Weakest edge", "A contour must be this strong somewhere to be kept.", low=0.02, high=0.8, step=0.02
    )
    texture: float = setting(
        0.9, "Texture suppression", "Weakens an edge that lies among many others, as in fur or grass.",
        low=0, high=1.5, step=0.1,
    )  # fmt: skip
    colour: float = setting(
        2.0, "Colour weight", "How much a change of hue counts against one of lightness.",
        low=0, high=4, step=0.25,
    )  # fmt: skip


@dataclass(frozen=True, eq=False)
class Edges:
    strength: Array  # (height, width), 0 to 1; zero off the thin edges
    angle: Array  # along the edge, 0 to pi


def lab_colours(pixels: Array, colour_weight: float) -> Array:
    return cv2.cvtColor(pixels, cv2.COLOR_RGB2Lab) * np.array([1, colour_weight, colour_weight], np.float32)


def blurred(values: Array, sigma: float) -> Array:
    reach = 2 * int(2.5 * sigma + 0.5) + 1
    return cv2.GaussianBlur(values, (reach, reach), sigma)


def find_edges(pixels: Array, settings: EdgeSettings) -> Edges:
    fine = blurred(lab_colours(pixels, settings.colour), settings.blur)
    smooth = fine + blurred(fine, 1.7 * settings.blur)
    dx, dy = (cv2.Sobel(smooth, -1, *order, scale=1 / 16) for order in ((1, 0), (0, 1)))
    # Di Zenzo's tensor: the direction in which the colour changes fastest.
    ones = np.ones(3, np.float32)
    xx, yy, xy = (dx * dx) @ ones, (dy * dy) @ ones, (dx * dy) @ ones
    contrast, double = cv2.cartToPolar(xx - yy, 2 * xy)
    size, normal = np.sqrt((xx + yy + contrast) / 2), double / 2
    # Edges that run the same way as their neighbours are an outline; those that do not are texture.
    reach = 4 * settings.blur
    # The rounding of cv2.magnitude varies from call to call, so it is not used.
    along = np.sqrt(sum(blurred(part, reach) ** 2 for part in cv2.polarToCart(size, double)))
    size = np.maximum(size - settings.texture * (blurred(size, reach) - along), 0)
    strength = size / (size + _HALF_STRENGTH)
    across = [part.astype(np.int16) for part in cv2.polarToCart(strength * 4096, normal)]
    thin = cv2.Canny(across[0], across[1], 2048 * settings.threshold, 4096 * settings.threshold, L2gradient=True)
    return Edges(strength * (thin > 0), (normal + np.pi / 2) % np.pi)
