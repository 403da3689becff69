"""Quick descriptors of the crops that the detector verifies."""

from functools import lru_cache

import cv2
import numpy as np

from ..base.arrays import Array
from ..contours.gradients import HALF, gradient_cells
from .words import Words, learn_words

SPAN = 1.25  # a crop shows this much of its box's width and height
_SURROUNDINGS = 0.3  # how much edges away from the object still count
_FINE = 4  # pixels a cell
_COLOURS = 6 * 8 * 8
_NEIGHBOURS = ((0, 0), (0, 1), (0, 2), (1, 2), (2, 2), (2, 1), (2, 0), (1, 0))
# Binary patterns with at most two changes round the circle get a bin each; the rest share one (Ojala and others 2002).
_UNIFORM = [code for code in range(256) if (code ^ (code << 1 | code >> 7) & 255).bit_count() <= 2]
_PATTERNS = len(_UNIFORM) + 1
_PATTERN_OF = np.array([_UNIFORM.index(code) if code in _UNIFORM else _PATTERNS - 1 for code in range(256)], np.uint8)


def crop_size(log_aspect: float) -> tuple[int, int]:
    width, height = (16 * max(round(5 * np.exp(sign * np.clip(log_aspect, -2, 2) / 2)), 2) for sign in (1, -1))
    return width, height


def fine_cover(prior: Array, size: tuple[int, int]) -> Array:
    return cv2.resize(prior, (size[0] // _FINE, size[1] // _FINE), interpolation=cv2.INTER_AREA)


def learn_crop_words(crops: Array, rng: np.random.Generator) -> Words:
    return learn_words(gradient_cells(crops, _FINE), rng)


def describe_crops(crops: Array, words: Words, cover: Array) -> dict[str, Array]:
    """One (n, d) array a descriptor, for (n, height, width, 3) crops of `crop_size`.

    `cover` is, for each crop, how often the object covers each of its fine cells (see `fine_cover`).
    """
    count, height, width, _ = crops.shape
    # Stacked one above the other, all crops pass through OpenCV in one call.
    stacked, fine = crops.reshape(-1, width, 3), gradient_cells(crops, _FINE)
    lab = cv2.cvtColor(_halved(stacked), cv2.COLOR_RGB2Lab)
    tints = _halved(lab).reshape(*fine.shape[:3], 3)
    counts, covariances = words.pooled(fine, tints, cover**2 + 0.02)
    strongest = np.maximum(fine[:, ::2, :, :HALF], fine[:, 1::2, :, :HALF])
    near = cv2.dilate(cover.reshape(-1, cover.shape[2]), np.ones((3, 3), np.uint8))
    near = _halved(near).reshape(count, height // 8, width // 8, 1) + _SURROUNDINGS
    features = {
        "gradients": gradient_cells(crops, 8)[..., :HALF] * near,
        "coarse gradients": gradient_cells(crops, 16),
        "fine edges": np.maximum(strongest[:, :, ::2], strongest[:, :, 1::2]) * near,
        "visual words": counts,
        "pattern covariance": covariances,
        "figure and ground": _figure(lab, count),
        "texture": _texture(cv2.cvtColor(stacked, cv2.COLOR_RGB2GRAY), count),
    }
    return {name: values.reshape(count, -1).astype(np.float32, copy=False) for name, values in features.items()}


def _figure(lab: Array, count: int) -> Array:
    """A coarse map of where the colours are that the box has and its surroundings lack."""
    height, width = len(lab) // count, lab.shape[1]
    light, green_red, blue_yellow = cv2.split(lab)
    hue = ((np.arange(256) - 88) // 10).clip(0, 7).astype(np.uint8)
    bins = (light // 43).astype(np.intp) * 64 + (cv2.LUT(green_red, hue * 8) + cv2.LUT(blue_yellow, hue))
    bins = bins.reshape(count, -1) + _COLOURS * np.arange(count)[:, None]
    inside, outside = (
        np.bincount(bins[:, zone].ravel(), minlength=count * _COLOURS) / len(zone) for zone in _zones(height, width)
    )
    figure = ((inside + 0.002) / (inside + outside + 0.004)).astype(np.float32)[bins].reshape(-1, width)
    return _halved(_halved(figure))


def _halved(image: Array) -> Array:
    return cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


@lru_cache(maxsize=32)
def _zones(height: int, width: int) -> tuple[Array, Array]:
    y, x = (abs(np.arange(count) + 0.5 - count / 2) / count * 2 * SPAN for count in (height, width))
    outward = np.maximum(y[:, None], x)
    return np.flatnonzero(outward < 0.8), np.flatnonzero(outward > 1)


def _texture(grey: Array, count: int) -> Array:
    """Local binary patterns on a 3 x 3 grid, for crops stacked one above the other."""
    grey = grey.reshape(count, -1, grey.shape[1])
    _, height, width = grey.shape
    level, code = np.minimum(grey[:, 1:-1, 1:-1], 252) + 3, np.zeros((count, height - 2, width - 2), np.uint8)
    for y, x in _NEIGHBOURS:
        code += code + (grey[:, y : y + height - 2, x : x + width - 2] > level)
    cells = np.arange(1, height - 1)[:, None] * 3 // height * 3 + np.arange(1, width - 1) * 3 // width
    bins = cv2.LUT(code.reshape(count, -1), _PATTERN_OF) + _PATTERNS * cells.ravel()
    return np.sqrt([np.bincount(row, minlength=9 * _PATTERNS) for row in bins])
