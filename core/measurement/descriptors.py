"""What the classifiers see of an object. Shape descriptors ignore position, size and rotation."""

from collections.abc import Sequence

import cv2
import numpy as np

from ..base.arrays import Array
from .midlines import exits
from .sizes import clockwise, evenly_spaced

_POINTS = 512
_SPANS = (2, 4, 8, 16, 32, 64, 128)  # in points along the outline
_QUANTILES = (0.02, 0.1, 0.25, 0.5, 0.75, 0.9, 0.98)
_BANDS = (2, 3, 4, 5, 6, 8, 11, 16, 23, 32, 45, 64, 90)  # the first harmonic of each
_LAST_HARMONIC = 128
_PATCH = 64
_BLURS = (0.7, 1.4, 2.8, 5.6)


def outline_descriptors(rings: Sequence[Array]) -> Array:
    """What matched points blur: teeth, lobes and stalks, wherever on the outline they lie.

    These are the distributions of curvature at several scales, of thickness and of distance from the centre, and the
    power in bands of harmonics.
    """
    z = evenly_spaced([clockwise(ring) for ring in rings], _POINTS)
    z -= z.mean(axis=1, keepdims=True)
    z /= np.sqrt(np.abs((z.conj() * np.roll(z, -1, axis=1)).imag.sum(axis=1, keepdims=True)) / 2 + 1e-300)
    parts = []
    for span in _SPANS:
        chords = np.roll(z, -span, axis=1) - z
        turns = np.angle(chords * np.roll(chords, span, axis=1).conj())[:, :: max(span // 4, 1)]
        parts += [_quantiles(turns), np.log(np.abs(turns).mean(axis=1, keepdims=True) + 1e-3)]
    coarse = np.ascontiguousarray(z[:, ::4])
    inward = np.exp(1j * np.angle(1j * (np.roll(coarse, -1, axis=1) - np.roll(coarse, 1, axis=1))))
    thickness = exits(coarse.ravel(), np.arange(len(z) + 1) * coarse.shape[1], coarse[:, ::2], inward[:, ::2])
    swept = (z.conj() * np.roll(z, -1, axis=1)).imag
    centre = ((z + np.roll(z, -1, axis=1)) * swept).sum(axis=1, keepdims=True) / 6
    power = np.abs(np.fft.fft(z)) ** 2
    harmonics = np.arange(1, _LAST_HARMONIC)
    bands = np.add.reduceat(power[:, harmonics] + power[:, -harmonics], np.array((1, *_BANDS)) - 1, axis=1)
    parts += [_quantiles(thickness), np.log(_quantiles(np.abs(coarse - centre)) + 1e-2), np.log(bands + 1e-3)]
    return np.concatenate(parts, axis=1)


def appearance_descriptors(pixels: Array, mask: Array) -> dict[str, Array]:
    """The colour and the texture inside the mask of an RGB crop, seen at one size."""
    zoom = _PATCH / np.sqrt(mask.size)
    size = max(round(mask.shape[1] * zoom), 1), max(round(mask.shape[0] * zoom), 1)
    lab = cv2.cvtColor(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA), cv2.COLOR_RGB2Lab).astype(np.float32)
    cover = cv2.resize(mask.astype(np.float32), size, interpolation=cv2.INTER_AREA)
    inside = cover >= 0.9 * cover.max()
    # Blurring only within the mask keeps the outline, which is shape, out of the texture.
    both = np.dstack([lab[..., 0] * inside, inside]).astype(np.float32)
    blurred = (cv2.GaussianBlur(both, (0, 0), sigma)[inside] for sigma in _BLURS)
    layers = np.array([lab[inside, 0], *(item[:, 0] / item[:, 1] for item in blurred)])
    detail = _quantiles(np.diff(layers, axis=0) / (layers[0].mean() + 10))
    return {"colour": _quantiles(lab[inside].T).ravel(), "texture": np.arcsinh(50 * detail).ravel()}


def _quantiles(rows: Array) -> Array:
    return np.sort(rows, axis=1)[:, (np.array(_QUANTILES) * rows.shape[1]).astype(int)]
