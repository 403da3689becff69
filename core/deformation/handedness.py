"""Which specimens are mirror images of the others.

A worm bent left is the mirror image of one bent right, and neither is a mistake. Such shapes shade into each other
through a symmetric one. So a set is handed only if some asymmetry has about the same size in every specimen, and then
the sign of that asymmetry says which way each one faces.
"""

from collections.abc import Sequence

import numpy as np

from ..base.arrays import Array
from .outlines import both_ways, ring_distances
from .quality import medoid

_TRIANGLES, _VOTERS = 2000, 25
_CHANCE = 0.001  # how often an asymmetry that varies evenly through zero may pass for a steady one
_PLAIN = 0.12  # the least contrast between an outline's distances to the typical one and to its mirror image
_AGREEMENT = 0.6  # the margin by which the triangles must call a specimen mirrored


def landmark_hands(z: Array) -> Array:
    """1 or -1 for the two ways in which rows of complex landmarks face, and 0 where that is unclear.

    The triangles of landmarks whose shape is steadiest vote by the way they wind. One with a missing corner abstains.
    """
    corners = np.sort(np.random.default_rng(0).integers(z.shape[1], size=(_TRIANGLES, 3)), axis=1)
    corners = np.unique(corners[np.diff(corners).all(axis=1)], axis=0)
    steadiness = _steadiness(np.abs(_windings(z[:: 1 + len(z) // 300], corners)))
    best = np.argsort(-steadiness)[: min(_VOTERS, 1 + len(corners) // 4)]
    best = best[steadiness[best] > max(_steady_enough(len(z)), 0.5)]
    votes = np.sign(np.nan_to_num(_windings(z, corners[best])))
    if not votes.any():
        return np.zeros(len(z))
    usual = np.sign(np.linalg.svd(votes, full_matrices=False)[2][0])
    margins = votes @ usual / np.maximum(np.abs(votes).sum(axis=1), 1)
    return np.sign(margins) * (np.abs(margins) >= _AGREEMENT)


def outline_hands(rings: Sequence[Array]) -> Array:
    """The same for closed outlines, by how much better each fits the most typical one than its mirror image does."""
    z, reflected = both_ways(rings)
    typical = z[[medoid(z, reflected, ring_distances)]]
    given, turned = (ring_distances(way, typical)[:, 0] for way in (z, reflected))
    lean = turned**2 - given**2
    plain = np.abs(turned - given) > _PLAIN * (turned + given)
    if plain.mean() < 0.9 or _steadiness(np.abs(lean)[:, None])[0] <= _steady_enough(len(z)):
        return np.zeros(len(z))
    return np.sign(lean) * plain


def facing_away(hands: Array, trusted: int) -> Array:
    """The rows that face the other way from most, or from the first `trusted`. In a tie, the earliest decides."""
    deciding = hands[: trusted or None]
    usual = deciding.sum() or deciding[np.argmax(deciding != 0)]
    return np.flatnonzero((hands * usual < 0) & (np.arange(len(hands)) >= trusted))


def _windings(z: Array, corners: Array) -> Array:
    """Each triangle's signed area over the sum of its squared sides, so that size does not matter."""
    a, b, c = (z[:, corner] for corner in corners.T)
    sides = np.abs(b - a) ** 2 + np.abs(c - a) ** 2 + np.abs(c - b) ** 2
    windings = ((b - a).conj() * (c - a)).imag / np.maximum(sides, 1e-300)
    return np.where(np.abs(windings) < 1e-6, 0, windings)


def _steadiness(sizes: Array) -> Array:
    """For each column, the ratio of its small values to its large ones. The most extreme of many are ignored."""
    ordered, known = np.sort(sizes, axis=0), np.isfinite(sizes).sum(axis=0)  # NaN sorts last.
    low, high = np.take_along_axis(ordered, np.stack([known // 15, known - 1 - known // 15]), axis=0)
    return np.where(2 * known > len(sizes), low / np.maximum(high, 1e-12), 0)


def _steady_enough(count: int) -> float:
    return max(1 - _CHANCE ** (1 / max(count - 1, 1)), 0.25)
