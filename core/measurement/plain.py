"""Specimens on a plain background, traced without a model or boxes."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from ..base.arrays import Array
from ..base.errors import ShapewrightError
from ..geometry.polylines import signed_area
from ..geometry.tracing import level_crossings, smoothed

_SURVEY = 32  # cells along a side, in which the background is modelled
_LEAST_CONTRAST = 12  # in 8-bit levels
_CLEAR = 4  # a specimen differs from the background by this many times the background's own unevenness
_FAINTEST, _STRONGEST = 0.2, 0.6  # the bounds on an edge's level, as shares of the specimens' usual contrast
_LEAST_AREA = 20  # pixels
_SPECK = 0.02  # of a typical specimen's area
_LEAST_HOLE = 0.01  # of its specimen's area


class NotPlain(ShapewrightError):
    """The photo has no background that colour alone tells from the specimens."""


@dataclass(frozen=True, eq=False)
class Traced:
    figures: list[tuple[Array, ...]]  # the outline and then the holes of each, largest first
    areas: Array
    specks: int  # how many were too small to be specimens


def trace_specimens(pixels: Array) -> Traced:
    """Each edge lies where the contrast with the background is half of that just inside it, to a part of a pixel."""
    contrast, unevenness = _contrast(pixels)
    sample = contrast[:: max(len(contrast) // 1000, 1)]
    strong = sample[sample > cv2.threshold(sample, 0, 1, cv2.THRESH_OTSU)[0]]
    usual = float(np.searchsorted(np.bincount(strong).cumsum(), len(strong) / 2)) if len(strong) else 0
    if usual < _LEAST_CONTRAST:
        return Traced([], np.empty(0), 0)
    if usual < _CLEAR * unevenness:
        raise NotPlain("Its background is not plain.")
    reach = 2 * min(max(max(contrast.shape) // 200, 3), 8) + 1
    floor = max(_FAINTEST * usual, 2 * unevenness)
    levels = np.maximum(np.minimum(np.arange(256) / 2, _STRONGEST * usual), floor).astype(np.float32) + 0.01
    # Padded, so that a specimen on the border is closed there.
    padded = cv2.copyMakeBorder(contrast, 1, 1, 1, 1, cv2.BORDER_REPLICATE)
    field = padded - cv2.LUT(cv2.dilate(padded, np.ones((reach, reach), np.uint8)), levels)
    for edge in (field[0], field[-1], field[:, 0], field[:, -1]):
        edge[:] = -np.abs(edge)
    contours, family = cv2.findContours((field > 0).view(np.uint8), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_NONE)
    parents: Array = family[0, :, 3] if contours else np.empty(0, int)
    areas = np.array([cv2.contourArea(contour) + len(contour) / 2 for contour in contours])
    outer = np.flatnonzero((parents < 0) & (areas >= _LEAST_AREA))
    outer = outer[np.argsort(-areas[outer], kind="stable")]
    # Half of all the specimens' area lies in those at least as large as the typical one.
    typical = areas[outer[np.searchsorted(np.cumsum(areas[outer]), areas[outer].sum() / 2)]] if len(outer) else 0
    kept = {number: [number] for number in outer.tolist() if areas[number] >= _SPECK * typical}
    holes = (parents >= 0) & (areas >= np.maximum(_LEAST_HOLE * areas[parents], _LEAST_AREA))
    for number in np.flatnonzero(holes).tolist():
        if parents[number] in kept and _shows_background(contours[number] - 1, contrast, floor / 2):
            kept[parents[number]].append(number)
    figures = [
        tuple(smoothed(level_crossings(contours[n][:, 0], field)) - 1 for n in numbers) for numbers in kept.values()
    ]
    return Traced(figures, np.array([abs(signed_area(rings[0])) for rings in figures]), len(outer) - len(kept))


def _contrast(pixels: Array) -> tuple[Array, float]:
    """How far each pixel is from the background, in 8 bits, and how far the background itself strays."""
    terms, rim = _survey_grid()
    # Two steps, as averaging over whole blocks is far quicker than over parts of pixels.
    fine = cv2.resize(pixels, (4 * _SURVEY, 4 * _SURVEY), interpolation=cv2.INTER_NEAREST_EXACT)
    cells = cv2.resize(fine, (_SURVEY, _SURVEY), interpolation=cv2.INTER_AREA)
    colours = np.ascontiguousarray(cells.reshape(-1, 3).T, float)
    background, used = _border_median(fine)[:, None], None
    # Uneven light is a quadratic surface. It grows inwards from the border, through the pixels that agree with it.
    for _ in range(4):
        away = np.abs(colours - background).max(axis=0)
        agreeing = away <= 3 * np.sort(away[rim])[len(rim) // 2] + 1
        if used is not None and (agreeing == used).all():
            break
        used, weighted = agreeing, terms * agreeing
        prior = np.diag([1e-6, *[1e-4 * np.count_nonzero(used)] * 5])
        background = np.linalg.solve(weighted @ terms.T + prior, weighted @ colours.T).T @ terms
    surface = background.T.reshape(_SURVEY, _SURVEY, 3).clip(0, 255).round().astype(np.uint8)
    red, green, blue = cv2.split(cv2.absdiff(pixels, cv2.resize(surface, pixels.shape[1::-1])))
    contrast = cv2.max(cv2.max(red, green), blue)
    unevenness = 1.5 * float(_border_median(contrast))
    if unevenness > 6:  # grain would fray the edges
        contrast = cv2.GaussianBlur(contrast, (0, 0), 1)
    return contrast, unevenness


def _border_median(image: Array) -> Array:
    border = np.sort(np.concatenate([image[0], image[-1], image[:, 0], image[:, -1]]), axis=0, kind="stable")
    return border[len(border) // 2 - 1] / 2 + border[len(border) // 2] / 2


@cache
def _survey_grid() -> tuple[Array, Array]:
    """The (6, cells) terms of a quadratic surface, and the numbers of the cells on the border."""
    y, x = np.mgrid[-1 : 1 : _SURVEY * 1j, -1 : 1 : _SURVEY * 1j].reshape(2, -1)
    return np.array([x**0, x, y, x * x, x * y, y * y]), np.flatnonzero(np.maximum(np.abs(x), np.abs(y)) > 0.99)


def _shows_background(hole: Array, contrast: Array, limit: float) -> bool:
    """A pale patch on a specimen is no hole."""
    left, top, width, height = cv2.boundingRect(hole)
    inside = np.zeros((height, width), np.uint8)
    cv2.fillPoly(inside, [hole - (left, top)], (1,))
    return bool(np.median(contrast[top : top + height, left : left + width][inside > 0]) < limit)
