"""Quick descriptors of the crops that the detector verifies."""

from functools import lru_cache

import cv2
import numpy as np

from ..base.arrays import Array
from ..contours.gradients import HALF, gradient_cells
from .words import Words, learn_words

SPAN = 1.25  # a crop shows this much of its box's width and height
GLANCE = "broad edges"  # the descriptor that is quick enough for every proposal
_SURROUNDINGS = 0.3  # how much edges away from the object still count
_FINE = 4  # pixels a cell
_COLOURS = 6 * 8 * 8
# Tables for 8-bit pixels: Lab with colour stressed over lightness, and a square root.
_VIVID = ((np.arange(256)[None, :, None] - 128) * np.array([0.5, 2.5, 2.5]) + 128).clip(0, 255).astype(np.uint8)
_ROOT = (16 * np.arange(256) ** 0.5).astype(np.uint8)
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


def glance_at(crops: Array, cover: Array) -> Array:
    """The descriptor named `GLANCE`, alone."""
    return _edges(_halved(crops.reshape(-1, *crops.shape[2:])), 1.0, _nearness(cover)).reshape(len(crops), -1)


def describe_crops(crops: Array, words: Words, cover: Array) -> dict[str, Array]:
    """One (n, d) array a descriptor, for (n, height, width, 3) crops of `crop_size`.

    `cover` is, for each crop, how often the object covers each of its fine cells (see `fine_cover`).
    """
    count, height, width, _ = crops.shape
    # Stacked one above the other, all crops pass through OpenCV in one call.
    stacked, fine, near = crops.reshape(-1, width, 3), gradient_cells(crops, _FINE), _nearness(cover)
    grey, lab = cv2.cvtColor(stacked, cv2.COLOR_RGB2GRAY), cv2.cvtColor(_halved(stacked), cv2.COLOR_RGB2Lab)
    counts, covariances = words.pooled(fine, _halved(lab).reshape(*fine.shape[:3], 3), cover**2 + 0.02)
    strongest = np.maximum(fine[:, ::2, :, :HALF], fine[:, 1::2, :, :HALF])
    roughness = cv2.LUT(_halved(cv2.convertScaleAbs(cv2.Laplacian(grey, cv2.CV_16S))), _ROOT)
    # Two maps of the object's colours: judged by the box against its margin, and by where the class usually lies.
    bins, usual = _colour_bins(lab, count), cover.repeat(2, axis=1).repeat(2, axis=2).reshape(count, -1)
    boxed = _figure(bins, *_zones(height // 2, width // 2)).reshape(-1, width // 2)
    likely = cv2.convertScaleAbs(_figure(bins, usual**2, np.square(1 - usual) ** 2).reshape(boxed.shape), alpha=255)
    features = {
        "fine edges": np.maximum(strongest[:, :, ::2], strongest[:, :, 1::2]) * near,
        GLANCE: glance_at(crops, cover),
        "colour edges": _edges(cv2.LUT(lab, _VIVID), 0.4, near),
        "texture edges": _edges(roughness, 0.8, near),
        "figure edges": _edges(likely, 0.8, near, channels=2 * HALF),
        "figure and ground": _halved(_halved(boxed)),
        "visual words": counts,
        "pattern covariance": covariances,
        "texture": _texture(grey, count),
    }
    return {name: values.reshape(count, -1).astype(np.float32, copy=False) for name, values in features.items()}


def _nearness(cover: Array) -> Array:
    """How much an edge counts in each cell of twice the fine size."""
    count, rows, columns = cover.shape
    near = cv2.dilate(cover.reshape(-1, columns), np.ones((3, 3), np.uint8))
    return _halved(near).reshape(count, rows // 2, columns // 2, 1) + _SURROUNDINGS


def _edges(halves: Array, blur: float, near: Array, channels: int = HALF) -> Array:
    """The oriented gradients of half-size crops, stacked one above the other."""
    count, rows, columns, _ = near.shape
    images = halves.reshape(count, rows * _FINE, columns * _FINE, -1)
    # One at a time, or each crop's border would depend on its neighbours in the stack.
    smooth = np.array([cv2.GaussianBlur(image, (0, 0), blur) for image in images]).reshape(images.shape)
    return gradient_cells(smooth, _FINE)[..., :channels] * near


def _colour_bins(lab: Array, count: int) -> Array:
    """(n, pixels). Each crop has bins of its own."""
    light, green_red, blue_yellow = cv2.split(lab)
    hue = ((np.arange(256) - 88) // 10).clip(0, 7).astype(np.uint8)
    bins = (light // 43).astype(np.intp) * 64 + (cv2.LUT(green_red, hue * 8) + cv2.LUT(blue_yellow, hue))
    return bins.reshape(count, -1) + _COLOURS * np.arange(count)[:, None]


def _figure(bins: Array, *sides: Array) -> Array:
    """How much each pixel's colour belongs to the first of two weightings of the pixels, and not to the second."""
    shares = (np.broadcast_to(side / (side.sum(axis=-1, keepdims=True) + 1e-9), bins.shape) for side in sides)
    inside, outside = (np.bincount(bins.ravel(), share.ravel()) for share in shares)
    return ((inside + 0.002) / (inside + outside + 0.004)).astype(np.float32)[bins]


def _halved(image: Array) -> Array:
    return cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


@lru_cache(maxsize=32)
def _zones(height: int, width: int) -> tuple[Array, Array]:
    y, x = (abs(np.arange(count) + 0.5 - count / 2) / count * 2 * SPAN for count in (height, width))
    outward = np.maximum(y[:, None], x)
    return (outward < 0.8).ravel(), (outward > 1).ravel()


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
