"""Rings moved onto the edges of a photo's own pixels, to a fraction of a pixel."""

from collections.abc import Sequence

import cv2
import numpy as np

from ..base.arrays import Array
from ..base.compiled import compiled

_SAMPLES = 8  # on either side of a point, along its normal
_FINEST = 3.0  # pixels: the reach of the last pass
_FAINT = 12.0  # levels of colour: a smaller step is as likely to be noise
_DRIFT = 0.25  # what it costs to move by the whole reach, as a share of a clean edge's worth
_JUMP = 0.5  # and to move a whole reach more than a neighbour that is one reach away


def refine_rings(rings: Sequence[Array], pixels: Array, reach: float) -> tuple[Array, ...]:
    """Slide every point along its normal onto the nearest edge. Points keep their number and order.

    Args:
        rings: Each (n, 2), not closed, running either way. The first pixel's centre is (0.5, 0.5). Detail finer than
            the spacing of the points cannot be followed.
        pixels: (height, width) or (height, width, channels), with levels from 0 to 255.
        reach: How far off the rings may be, in pixels. A point with no edge that near stays where it is.
    """
    pixels = pixels.reshape(*pixels.shape[:2], -1)
    if not 0 < reach < np.inf or not all(np.isfinite(ring).all() for ring in rings):
        raise ValueError("The rings must be finite, and the reach finite and above 0.")
    return tuple(_refined(np.asarray(ring, float), pixels, reach) if len(ring) > 2 else ring for ring in rings)


def _refined(ring: Array, pixels: Array, reach: float) -> Array:
    """Coarse to fine, so that a large photo costs only a pass or two more."""
    while True:
        ring = _slid(ring, pixels, reach)
        if reach <= _FINEST:
            return ring.clip(0, pixels.shape[1::-1])
        reach = max(reach / 3, _FINEST)


def _slid(ring: Array, pixels: Array, reach: float) -> Array:
    spacing = max(float(np.hypot(*(np.roll(ring, 1, axis=0) - ring).T).mean()), 1e-6)
    tangents = _along(np.roll(ring, -1, axis=0) - np.roll(ring, 1, axis=0), 0.4 * reach / spacing)
    normals = tangents[:, ::-1] * [1, -1] / (np.hypot(*tangents.T)[:, None] + 1e-12)
    offsets = np.linspace(-reach, reach, 2 * _SAMPLES + 1)
    profiles = np.empty((len(ring), len(offsets), pixels.shape[2]), np.float32)
    _sample(pixels, ring[:, None] + offsets[:, None] * normals[:, None] - 0.5, profiles)
    # An edge counts as far as it leads from the colour on one side of this stretch of the ring to that on the other.
    across = _along(profiles[:, -3:].mean(axis=1) - profiles[:, :3].mean(axis=1), reach / spacing)
    contrast = np.linalg.norm(across, axis=1)[:, None]
    steps = (np.diff(profiles, axis=1) @ across[..., None])[..., 0].clip(0) / (contrast**2 + _FAINT**2)
    steps = _along(steps, 0.5 / spacing)
    middles = (offsets[1:] + offsets[:-1]) / 2
    # An edge is spread over a pixel or two. Its middle is the centre of mass of the steps round the best one.
    worth = steps @ _near(middles, middles, max(0.9, reach / 7)) - _DRIFT * (middles / reach) ** 2
    jumps = _JUMP * (middles[:, None] - middles) ** 2 / (reach * spacing)
    moves = middles[_best_path(worth, jumps)]
    for _ in range(2):
        mass = steps * _near(moves, middles, max(1.6, reach / 4))
        moves = mass @ middles / (mass.sum(axis=1) + 0.02)
    return ring + _along(moves[:, None] * normals, 0.7 / spacing)


def _near(centres: Array, places: Array, width: float) -> Array:
    """A row for each centre: 1 at the places close by, falling steeply to 0 at `width` from it."""
    return np.exp(-np.square(np.square((places - centres[:, None]) / width)).clip(0, 20))


def _along(values: Array, sigma: float) -> Array:
    """(n, k) values smoothed round the ring, over `sigma` points."""
    sigma = min(sigma, len(values) / 8)
    pad = int(3 * sigma) + 1
    wrapped = values[np.arange(-pad, len(values) + pad) % len(values)]
    return cv2.GaussianBlur(wrapped, (1, 2 * pad + 1), 0, sigmaY=sigma)[pad:-pad]


@compiled(fastmath=True)
def _sample(pixels: Array, places: Array, out: Array) -> None:
    """Bilinear samples. Beyond the photo its border repeats."""
    height, width = pixels.shape[:2]
    for i, j in np.ndindex(out.shape[:2]):
        x, y = min(max(places[i, j, 0], 0), width - 1), min(max(places[i, j, 1], 0), height - 1)
        left, top = int(x), int(y)
        right, bottom, u, v = min(left + 1, width - 1), min(top + 1, height - 1), x - left, y - top
        for c in range(out.shape[2]):
            upper = (1 - u) * pixels[top, left, c] + u * pixels[top, right, c]
            out[i, j, c] = (1 - v) * upper + v * ((1 - u) * pixels[bottom, left, c] + u * pixels[bottom, right, c])


@compiled()
def _best_path(worth: Array, jumps: Array) -> Array:
    """A column for each row of a ring, of the most worth less jumps. Viterbi's pass overlaps itself to close it."""
    rows, columns = worth.shape
    lap = min(rows, 16)
    totals, came = np.zeros((rows + 2 * lap + 1, columns)), np.zeros((rows + 2 * lap, columns), np.int64)
    for step in range(rows + 2 * lap):
        for column in range(columns):
            best = -np.inf
            for before in range(columns):
                if totals[step, before] - jumps[column, before] > best:
                    best, came[step, column] = totals[step, before] - jumps[column, before], before
            totals[step + 1, column] = best + worth[(step - lap) % rows, column]
    path, column = np.zeros(rows, np.int64), 0
    for other in range(columns):  # argmax would make numba import SciPy when it loads this
        if totals[-1, other] > totals[-1, column]:
            column = other
    for step in range(rows + 2 * lap - 1, lap - 1, -1):
        path[(step - lap) % rows], column = column, came[step, column]
    return path
