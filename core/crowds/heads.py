"""Head or tail? Where a class's outline is its own half turn, small differences of width and colour tell its ends."""

from collections.abc import Sequence

import numpy as np

from ..base.arrays import Array
from .rings import outward_normals, points_along, smoothing, thicknesses

_DEPTHS = np.array([0.25, 0.38, 0.5])  # at which colours are read, as shares of the way across
_LEAST_NOISE = 0.01
_FLAT = 4.0  # grey levels; an object with less contrast than this along it has no pattern to speak of


def lopsidedness(rings: Array, pixels: Array) -> Array:
    """(n, 8) features of numbered rings on RGB pixels, which change sign when head and tail are swapped.

    They are the first and third cosine harmonics, along the ring, of its width and of the three colours inside it.
    """
    count = rings.shape[1]
    # A bend slides one side along the other, so a width is measured to the nearest of a few points across.
    across = (np.arange(-(count // 25), count // 25 + 1) - np.arange(count)[:, None]) % count
    chords = rings[:, across] - rings[..., None]
    chords = np.take_along_axis(chords, abs(chords).argmin(axis=2)[..., None], axis=2)
    widths, places = abs(chords) / (thicknesses(rings)[:, None, None] + 1e-6), rings[..., None] + _DEPTHS * chords
    rows, columns = (
        np.rint(part).astype(int).clip(0, side - 1)
        for part, side in zip((places.imag, places.real), pixels.shape, strict=False)
    )
    # The ground shows through at the tips, so a colour counts by the width at which it is read.
    colours, shares = pixels[rows, columns].mean(axis=2), widths / (widths.mean(axis=1, keepdims=True) + 1e-6)
    colours = shares * (colours - (shares * colours).mean(axis=1, keepdims=True))
    colours /= colours.std(axis=1).mean(axis=1)[:, None, None] + _FLAT
    waves = np.cos(2 * np.pi * np.outer([1, 3], np.arange(count)) / count) / count
    return (waves @ np.dstack([widths, colours])).transpose(0, 2, 1).reshape(-1, 8)


def learn_head(examples: Sequence[tuple[Array, Array]], rng: np.random.Generator) -> Array:
    """Weights on `lopsidedness`, from pairs of rings and their pixels.

    They are Fisher's discriminant between the objects and their half turns, against the noise of redrawn outlines.
    """
    features = np.concatenate([lopsidedness(*example) for example in examples])
    errors = np.concatenate([
        np.concatenate([lopsidedness(_redrawn(rings, rng), pixels) for rings, pixels in examples]) - features
        for _ in range(4)
    ])  # fmt: skip
    whitening = np.linalg.inv(np.linalg.cholesky(errors.T @ errors / len(errors) + _LEAST_NOISE**2 * np.eye(8)))
    weights = np.linalg.svd(features @ whitening.T, full_matrices=False)[2][0] @ whitening
    return weights if features[:, 0] @ features @ weights >= 0 else -weights


def _redrawn(rings: Array, rng: np.random.Generator) -> Array:
    """The rings as another search might give them: wavering by a part of a pixel, and numbered a little otherwise."""
    count = rings.shape[1]
    rings = rings + 1.5 * (rng.normal(size=rings.shape) @ smoothing(count, count / 25)) * outward_normals(rings)
    return points_along(rings, np.arange(count) + rng.normal(0, count / 70, (len(rings), 1)))


def head_first(rings: Array, pixels: Array, weights: Array) -> Array:
    """The rings, each numbered from its head, which is the end that is more often the thicker."""
    backwards = lopsidedness(rings, pixels) @ weights < 0
    return np.where(backwards[:, None], np.roll(rings, rings.shape[1] // 2, axis=1), rings)
