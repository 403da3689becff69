"""Quick features of small crops, weighted towards where the object usually lies in them."""

from functools import lru_cache

import cv2
import numpy as np

from ..base.arrays import Array
from ..base.compiled import compiled
from ..contours.gradients import HALF, gradient_cells
from .batch import Batch, shared, with_subjects
from .words import Words, learn_words

SPAN = 1.25  # a crop shows this much of its box's width and height
_SURROUNDINGS = 0.3  # how much edges away from the object still count
_FINE = 4  # pixels a cell
_COLOURS = 6 * 8 * 8
_GRAIN = 4  # steps of colour up to this are noise or shading, and cost a path nothing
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


def fine_hog(batch: Batch) -> Array:
    """Max-pooled over 2 by 2 cells."""
    cells = _fine_cells(batch)
    rows = np.maximum(cells[:, ::2, :, :HALF], cells[:, 1::2, :, :HALF])
    return np.maximum(rows[:, :, ::2], rows[:, :, 1::2]) * _nearness(batch)


def coarse_hog(batch: Batch) -> Array:
    return _half_size_hog(batch, _half_size(batch), 1.0)


def colour_hog(batch: Batch) -> Array:
    return _half_size_hog(batch, cv2.LUT(_lab(batch), _VIVID), 0.4)


def laplacian_hog(batch: Batch) -> Array:
    """It responds where rough texture meets smooth."""
    roughness = _halved(cv2.convertScaleAbs(cv2.Laplacian(_grey(batch), cv2.CV_16S)))
    return _half_size_hog(batch, cv2.LUT(roughness, _ROOT), 0.8)


def foreground_hog(batch: Batch) -> Array:
    """The HOG of each colour's probability of being foreground, judged by where the class usually lies."""
    usual = _cover(batch).repeat(2, axis=1).repeat(2, axis=2).reshape(len(batch), -1)
    likely = _foreground(_colour_bins(batch), usual**2, np.square(1 - usual) ** 2)
    return _half_size_hog(batch, cv2.convertScaleAbs(likely, alpha=255), 0.8, channels=2 * HALF)


def foreground_map(batch: Batch) -> Array:
    """That probability itself on a coarse grid, judged by the box against its margin."""
    _, height, width, _ = _crops(batch).shape
    return _halved(_halved(_foreground(_colour_bins(batch), *_zones(height // 2, width // 2)).reshape(-1, width // 2)))


def geodesic_map(batch: Batch) -> Array:
    """How much change of colour cuts each place off from the border (Wei and others 2012): the box's silhouette."""
    _, height, width, _ = _crops(batch).shape
    distances = np.zeros((len(batch), height // 2, width // 2), np.float32)
    _from_border(_lab(batch).reshape(*distances.shape, 3), distances)
    coarse = _halved(_halved(np.sqrt(distances).reshape(-1, width // 2))).reshape(len(batch), -1)
    return coarse / (coarse.mean(axis=1, keepdims=True) + 0.3)


def fit_words(batch: Batch, words: int, rng: np.random.Generator) -> Words:
    return learn_words(_fine_cells(batch), words, rng)


def visual_words(batch: Batch, words: Words) -> Array:
    return words.histograms(_fine_cells(batch), _cover(batch))


def hog_covariance(batch: Batch, words: Words) -> Array:
    return words.covariances(_fine_cells(batch), _cover(batch), _halved(_lab(batch)))


def lbp(batch: Batch) -> Array:
    """Local binary patterns on a 3 x 3 grid."""
    count, height, width, _ = _crops(batch).shape
    grey = _grey(batch).reshape(count, height, width)
    level, code = np.minimum(grey[:, 1:-1, 1:-1], 252) + 3, np.zeros((count, height - 2, width - 2), np.uint8)
    for y, x in _NEIGHBOURS:
        code += code + (grey[:, y : y + height - 2, x : x + width - 2] > level)
    cells = np.arange(1, height - 1)[:, None] * 3 // height * 3 + np.arange(1, width - 1) * 3 // width
    bins = cv2.LUT(code.reshape(count, -1), _PATTERN_OF) + _PATTERNS * cells.ravel()
    return np.sqrt([np.bincount(row, minlength=9 * _PATTERNS) for row in bins])


@shared
def _crops(batch: Batch) -> Array:
    """Whole photos are squeezed into square crops."""
    if batch.cover is None:
        return np.array([cv2.resize(pixels, crop_size(0), interpolation=cv2.INTER_AREA) for pixels in batch.images])
    return np.asarray(batch.images)


@shared
def _cover(batch: Batch) -> Array:
    if batch.cover is None:
        return np.array([fine_cover(subject.attention, crop_size(0)) for _, subject in with_subjects(batch)])
    return batch.cover


def _stacked(batch: Batch) -> Array:
    """One above the other, all crops pass through OpenCV in one call."""
    return _crops(batch).reshape(-1, *_crops(batch).shape[2:])


@shared
def _fine_cells(batch: Batch) -> Array:
    return gradient_cells(_crops(batch), _FINE)


@shared
def _half_size(batch: Batch) -> Array:
    return _halved(_stacked(batch))


@shared
def _lab(batch: Batch) -> Array:
    return cv2.cvtColor(_half_size(batch), cv2.COLOR_RGB2Lab)


def _grey(batch: Batch) -> Array:
    return cv2.cvtColor(_stacked(batch), cv2.COLOR_RGB2GRAY)


@shared
def _nearness(batch: Batch) -> Array:
    """How much an edge counts in each cell of twice the fine size."""
    count, rows, columns = _cover(batch).shape
    near = cv2.dilate(_cover(batch).reshape(-1, columns), np.ones((3, 3), np.uint8))
    return _halved(near).reshape(count, rows // 2, columns // 2, 1) + _SURROUNDINGS


def _half_size_hog(batch: Batch, halves: Array, blur: float, channels: int = HALF) -> Array:
    count, rows, columns, _ = _nearness(batch).shape
    images = halves.reshape(count, rows * _FINE, columns * _FINE, -1)
    # One at a time, or each crop's border would depend on its neighbours in the stack.
    smooth = np.array([cv2.GaussianBlur(image, (0, 0), blur) for image in images]).reshape(images.shape)
    return gradient_cells(smooth, _FINE)[..., :channels] * _nearness(batch)


def _colour_bins(batch: Batch) -> Array:
    """(n, pixels). Each crop has bins of its own."""
    light, green_red, blue_yellow = cv2.split(_lab(batch))
    hue = ((np.arange(256) - 88) // 10).clip(0, 7).astype(np.uint8)
    bins = (light // 43).astype(np.intp) * 64 + (cv2.LUT(green_red, hue * 8) + cv2.LUT(blue_yellow, hue))
    return bins.reshape(len(batch), -1) + _COLOURS * np.arange(len(batch))[:, None]


def _foreground(bins: Array, *sides: Array) -> Array:
    """How much each pixel's colour belongs to the first of two weightings of the pixels, and not to the second."""
    shares = (np.broadcast_to(side / (side.sum(axis=-1, keepdims=True) + 1e-9), bins.shape) for side in sides)
    inside, outside = (np.bincount(bins.ravel(), share.ravel()) for share in shares)
    return ((inside + 0.002) / (inside + outside + 0.004)).astype(np.float32)[bins]


@compiled(fastmath=True)
def _from_border(lab: Array, distances: Array) -> None:
    """Two sweeps each way, which find all but the most winding paths. The border's distances stay 0."""
    f, (count, height, width) = np.float32, distances.shape
    steps = np.zeros((2, height, width), f)  # to the next pixel on the right, and to that below
    for image in range(count):
        own, found = lab[image], distances[image]
        for down in range(2):
            for y in range(height - 1):
                here, there = own[y].ravel(), own[y + down, 1 - down :].ravel()
                for x in range(width - 1):
                    light, a, b = (
                        f(here[3 * x]) - f(there[3 * x]),
                        f(here[3 * x + 1]) - f(there[3 * x + 1]),
                        f(here[3 * x + 2]) - f(there[3 * x + 2]),
                    )
                    steps[down, y, x] = max(np.sqrt(light * light + f(4) * (a * a + b * b)) - f(_GRAIN), f(0))
        found[1:-1, 1:-1] = 1e6
        for _ in range(2):
            for y in range(1, height - 1):
                last = f(0)
                for x in range(1, width - 1):
                    last = min(min(found[y, x], found[y - 1, x] + steps[1, y - 1, x]), last + steps[0, y, x - 1])
                    found[y, x] = last
            for y in range(height - 2, 0, -1):
                last = f(0)
                for x in range(width - 2, 0, -1):
                    last = min(min(found[y, x], found[y + 1, x] + steps[1, y, x]), last + steps[0, y, x])
                    found[y, x] = last


def _halved(image: Array) -> Array:
    return cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


@lru_cache(maxsize=32)
def _zones(height: int, width: int) -> tuple[Array, Array]:
    y, x = (abs(np.arange(count) + 0.5 - count / 2) / count * 2 * SPAN for count in (height, width))
    outward = np.maximum(y[:, None], x)
    return (outward < 0.8).ravel(), (outward > 1).ravel()
