"""Small patches described densely over a photo, at several scales. `size` is the root of its working area in pixels."""

from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..base.arrays import Array
from ..contours.gradients import gradient_cells

_SMALLEST_SIDE = 24


class Patches(NamedTuple):
    vectors: Array
    places: Array  # (x, y), from -0.5 to 0.5


def resized(pixels: Array, size: float) -> Array:
    """To an area of `size` squared. A panorama is squeezed to 4:1."""
    stretch = np.clip(pixels.shape[1] / pixels.shape[0], 0.25, 4) ** 0.5
    shape = max(round(size * stretch), _SMALLEST_SIDE), max(round(size / stretch), _SMALLEST_SIDE)
    return cv2.resize(pixels, shape, interpolation=cv2.INTER_AREA)


def gradient_patches(pixels: Array, size: int) -> Patches:
    """Three by three cells of locally normalised colour gradients, with their polarity."""
    cells = (gradient_cells(resized(pixels, size * share), 4) for share in (0.9, 0.7, 0.55, 0.42, 0.32))
    return joined(_windows(np.pad(level, ((1, 1), (1, 1), (0, 0))), 3, gap=2) for level in cells)


def sift_patches(pixels: Array, size: int) -> Patches:
    """Dense RootSIFT (Lowe, 2004; Arandjelović and Zisserman, 2012). Faint patches stay short, not unit length."""
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    levels = (_orientation_cells(resized(grey, size * share)) for share in (1, 0.7, 0.5, 0.35))
    vectors, places = joined(_windows(np.pad(np.sqrt(level), ((1, 1), (1, 1), (0, 0))), 4) for level in levels)
    vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors) + 64)[:, None]
    return Patches(vectors, places)


def colour_patches(pixels: Array, size: int) -> Patches:
    """The mean and deviation of Lab colour in three by three cells (Perronnin, Sánchez and Mensink, 2010)."""
    lab = cv2.cvtColor(resized(pixels, size * 0.64), cv2.COLOR_RGB2Lab).astype(np.float32)
    lab[..., 1:] = 2 * (lab[..., 1:] - 128)
    mean, square = (cv2.pyrDown(cv2.pyrDown(values)) for values in (lab, lab * lab))
    return _windows(signed_root(np.dstack([mean, 2 * np.sqrt(np.maximum(square - mean**2, 0))])), 3, gap=2)


def texture_patches(pixels: Array, size: int) -> Patches:
    """Six by six grey pixels, normalised in brightness and contrast (Varma and Zisserman, 2009)."""
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    levels = (resized(grey, size * share).astype(np.float32)[..., None] for share in (0.5, 0.32, 0.2))
    vectors, places = joined(_windows(level, 6, stride=2) for level in levels)
    vectors -= vectors.mean(1, keepdims=True)
    vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors) / 36 + 30)[:, None]
    return Patches(vectors, places)


def signed_root(values: Array) -> Array:
    return np.copysign(np.sqrt(np.abs(values)), values)


def _orientation_cells(grey: Array) -> Array:
    """Gradient strength in eight directions, pooled over cells of four pixels."""
    smooth = cv2.GaussianBlur(grey.astype(np.float32), (3, 3), 0.6)
    across, down = (cv2.Sobel(smooth, cv2.CV_32F, dx, 1 - dx, ksize=1) for dx in (1, 0))
    strength, angle = (values.ravel() for values in cv2.cartToPolar(across, down))
    angle = angle * np.float32(4 / np.pi)
    lower = angle.astype(np.int32)
    upper_share = (angle - np.floor(angle)) * strength
    votes, first = np.zeros(8 * grey.size, np.float32), np.arange(0, 8 * grey.size, 8)
    votes[first + (lower & 7)] = strength - upper_share
    votes[first + (lower + 1 & 7)] = upper_share
    return np.maximum(cv2.pyrDown(cv2.pyrDown(votes.reshape(*grey.shape, 8))), 0)


def _windows(cells: Array, count: int, gap: int = 1, stride: int = 1) -> Patches:
    """Every `count` by `count` cells, `gap` apart, as one vector."""
    span = (count - 1) * gap + 1
    view = sliding_window_view(cells, (span, span, cells.shape[2]))[::stride, ::stride, 0, ::gap, ::gap]
    places = np.empty((*view.shape[:2], 2), np.float32)
    places[..., 0] = (np.arange(view.shape[1]) + 0.5) / view.shape[1] - 0.5
    places[..., 1] = (np.arange(view.shape[0])[:, None] + 0.5) / view.shape[0] - 0.5
    return Patches(view.reshape(places.size // 2, -1), places.reshape(-1, 2))


def joined(levels: Iterable[Patches]) -> Patches:
    return Patches(*map(np.concatenate, zip(*levels, strict=True)))
