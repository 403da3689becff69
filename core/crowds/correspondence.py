"""Numbering the points of outlines alike, whatever their angle, mirror image and bend.

Outlines are compared by their inner distances, the shortest paths between points that stay inside the shape (Ling and
Jacobs, 2007). Bending an object hardly changes those.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..base.arrays import Array
from ..base.compiled import compiled
from .rings import evenly_spaced, length, perimeters, points_along, smoothing, turning

_COARSE = 32  # points between which inner distances are measured
_FINE = 96  # points that are matched one by one
_BAND = 7  # how many of those a point may slide
_SLIDING = 0.02  # the cost of sliding by one
_SLIGHT, _GROSS = 0.005, 0.06  # mismatches between a class and its mirror image, or its half turn
_STEADY = 0.95  # a squared mean over a mean square: 1 for equal amounts, and 0.75 for amounts spread evenly from 0

_STEPS = np.arange(_COARSE)
# Every way to number a ring: from each of its points, forwards and then backwards.
_ORDERS = np.concatenate([_STEPS[:, None] + _STEPS, _STEPS[:, None] - _STEPS]) % _COARSE
_SMOOTHING = smoothing(_FINE, 3.0)


@dataclass(frozen=True, eq=False)
class Numbering:
    """A class's usual outline, to which others are matched."""

    distances: Array  # (32, 32) inner distances, as shares of their mean
    signature: Array  # (96, 2): each point's mean inner distance to the rest, and how sharply the outline turns there
    mirror_symmetric: bool = False  # point i then mirrors point -i, and no outline is numbered backwards
    half_turn_symmetric: bool = False

    def number(self, rings: Array) -> tuple[Array, Array]:
        """Clockwise rings with their points renumbered, and the mismatch of each. A mirror image runs anticlockwise."""
        fine, distances, mismatch = self._rotated(evenly_spaced(rings, _FINE))
        slides = np.empty(fine.shape)
        _warp(_signatures(fine, distances), self.signature, slides)
        wanted = np.tile(np.arange(rings.shape[1]) * _FINE / rings.shape[1], (len(rings), 1))
        return points_along(fine, wanted + points_along(slides @ _SMOOTHING, wanted)), mismatch

    def fits_together(self) -> bool:
        return self.distances.shape == (_COARSE, _COARSE) and self.signature.shape == (_FINE, 2)

    def symmetric_copies(self, rings: Array) -> Array:
        """The numbered rings, and the other shapes that the class's symmetries make of them."""
        if self.mirror_symmetric:
            rings = np.concatenate([rings, np.roll(rings[:, ::-1], 1, axis=1).conj()])
        if self.half_turn_symmetric:
            rings = np.concatenate([rings, np.roll(rings, rings.shape[1] // 2, axis=1)])
        return rings

    def _rotated(self, fine: Array, distances: Array | None = None) -> tuple[Array, Array, Array]:
        """Evenly spaced rings from their best start and in their best direction, their distances, and the mismatch."""
        distances = _inner_distances(fine) if distances is None else distances
        costs = _mismatches(distances, self.distances)[:, : _COARSE if self.mirror_symmetric else None]
        rows, best = np.arange(len(fine)), costs.argmin(axis=1)
        backwards, start = np.divmod(best, _COARSE)
        before, here, after = (costs[rows, backwards * _COARSE + (start + step) % _COARSE] for step in (-1, 0, 1))
        start = (start + (before - after) / (2 * (before + after - 2 * here) + 1e-12)) * (_FINE / _COARSE)
        places = start[:, None] + (1 - 2 * backwards[:, None]) * np.arange(_FINE)
        orders = _ORDERS[best]
        return points_along(fine, places), distances[rows[:, None, None], orders[..., None], orders[:, None]], here


def learn_numbering(rings: Array, mirror: bool) -> Numbering:
    """From clockwise rings. Without `mirror`, none is taken for the mirror image of another."""
    fine = evenly_spaced(rings, _FINE)
    distances = _inner_distances(fine)
    tried = distances[:: len(distances) // 12 + 1]
    medoid = min(tried, key=lambda one: np.median(_mismatches(distances, one).min(axis=1)))

    def averaged(reference: Array, backwards: bool, symmetry: Array = _STEPS) -> tuple[Array, Array]:
        """The mean of the distances once they are aligned with it, made to have a symmetry; and those distances."""
        for _ in range(3):
            reference = (reference + _reordered(reference, symmetry)) / 2
            _, aligned, mismatch = Numbering(reference, np.empty(0), not backwards)._rotated(fine, distances)
            aligned = aligned[mismatch <= np.quantile(mismatch, 0.85)]
            reference = aligned.mean(axis=0)
        return (reference + _reordered(reference, symmetry)) / 2, aligned

    reference, aligned = averaged(medoid, backwards=mirror)
    # Point 0 is put on an axis of symmetry, if possible at the end that lies furthest from the rest.
    end, costs = int(reference.mean(axis=1).argmax()), _mismatches(reference[None], reference)[0, _COARSE:]
    axes = end + np.array([0, -1, 1]), np.arange(_COARSE // 2)
    best = [int(tried[costs[2 * tried % _COARSE].argmin()]) % _COARSE for tried in axes]
    symmetric = [axis for axis in best if _has_symmetry(aligned, _ORDERS[_COARSE + 2 * axis % _COARSE])]
    reference, mirrored = _reordered(reference, _ORDERS[[*symmetric, end][0]]), bool(symmetric)
    reference, aligned = averaged(reference, mirror and not mirrored, _ORDERS[_COARSE] if mirrored else _STEPS)
    turned = _has_symmetry(aligned, _ORDERS[_COARSE // 2])
    if turned:
        reference = (reference + _reordered(reference, _ORDERS[_COARSE // 2])) / 2
    numbering = Numbering(reference, np.empty(0), mirrored or not mirror, turned)
    signature = _signatures(*numbering._rotated(fine, distances)[:2]).mean(axis=0)
    if mirrored:
        signature = (signature + np.roll(signature[::-1], 1, axis=0)) / 2
    if turned:
        signature = (signature + np.roll(signature, _FINE // 2, axis=0)) / 2
    return replace(numbering, signature=signature)


def _reordered(distances: Array, order: Array) -> Array:
    return distances[..., order[:, None], order]


def _has_symmetry(aligned: Array, order: Array) -> bool:
    """Whether renumbering the points by `order` gives other shapes of the same class.

    Alignment makes any class look lopsided, since it turns every bend the same way. But where the class truly is, all
    its members are lopsided by much the same amount, and where it is not, many hardly are.
    """
    lopsided = aligned - _reordered(aligned, order)
    usual = lopsided.mean(axis=0)
    amounts = (lopsided * usual).sum(axis=(1, 2))
    size = float(np.square(usual).mean())
    return size < _SLIGHT or bool(size < _GROSS and amounts.mean() ** 2 < _STEADY * np.square(amounts).mean())


def _mismatches(distances: Array, reference: Array) -> Array:
    """The (n, 64) mean squared differences from the reference, for every way to number each ring."""
    inverse = np.argsort(_ORDERS, axis=1)
    views = reference[inverse[..., None], inverse[:, None]].reshape(len(_ORDERS), -1)
    rows = distances.reshape(len(distances), _COARSE**2)
    return (np.square(rows).sum(axis=1)[:, None] + np.square(reference).sum() - 2 * rows @ views.T) / _COARSE**2


def _signatures(fine: Array, distances: Array) -> Array:
    reach = points_along(distances.mean(axis=2), np.tile(np.arange(_FINE) * _COARSE / _FINE, (len(fine), 1)))
    return np.stack([2 * reach, 0.6 * turning(fine, 3)], axis=-1)


def _inner_distances(fine: Array) -> Array:
    coarse = fine[:, :: _FINE // _COARSE]
    distances = np.empty((len(fine), _COARSE, _COARSE), np.float32)
    _shortest_paths(coarse / (perimeters(coarse)[:, None] + 1e-9), distances)
    return distances / (distances.mean(axis=(1, 2), keepdims=True) + 1e-9)


@compiled(fastmath=True)
def _shortest_paths(rings: Array, out: Array) -> None:
    """Floyd and Warshall's algorithm, over the chords that lie inside each clockwise ring."""
    sides = np.empty((_COARSE, _COARSE))
    for index in range(len(rings)):
        ring, paths = rings[index], out[index]
        for i in range(_COARSE):
            for j in range(_COARSE):
                sides[i, j] = ((ring[j] - ring[i]) * (ring[(i + 1) % _COARSE] - ring[i]).conjugate()).imag
        for i in range(_COARSE):
            paths[i, i] = 0
            for j in range(i):
                chord = ring[j] - ring[i]
                ahead, behind = sides[i, j] >= 0, sides[i - 1, j] >= 0
                inside = (ahead and behind) if sides[i - 1, (i + 1) % _COARSE] >= 0 else (ahead or behind)
                for k in range(_COARSE if inside else 0):
                    if sides[k, i] * sides[k, j] < -1e-14:
                        first, second = ring[k] - ring[i], ring[(k + 1) % _COARSE] - ring[i]
                        if (first * chord.conjugate()).imag * (second * chord.conjugate()).imag < 0:
                            inside = False
                            break
                paths[i, j] = paths[j, i] = length(chord) if inside or i - j in (1, _COARSE - 1) else 1
        for k in range(_COARSE):
            through = paths[k].copy()
            for i in range(_COARSE):
                first_leg = through[i]
                for j in range(_COARSE):
                    paths[i, j] = min(paths[i, j], first_leg + through[j])


@compiled(fastmath=True)
def _warp(signatures: Array, reference: Array, slides: Array) -> None:
    """Dynamic time warping in a band. A quarter lap is added at each end, so that the two ends agree."""
    extra, width = _FINE // 4, 2 * _BAND + 1
    totals, choices = np.zeros((_FINE + 2 * extra + 1, width)), np.zeros((_FINE + 2 * extra, width), np.int64)
    for index in range(len(signatures)):
        for step in range(len(choices)):
            point = (step - extra) % _FINE
            for slide in range(width):
                best, choice = totals[step, slide], slide
                for other in (slide - 1, slide + 1):
                    if 0 <= other < width and totals[step, other] + _SLIDING < best:
                        best, choice = totals[step, other] + _SLIDING, other
                own = (point + slide + _FINE - _BAND) % _FINE
                for k in range(2):
                    best += (signatures[index, own, k] - reference[point, k]) ** 2
                totals[step + 1, slide], choices[step, slide] = best + 1e-4 * (slide - _BAND) ** 2, choice
        slide = totals[-1].argmin()
        for step in range(len(choices) - 1, extra - 1, -1):
            if step < _FINE + extra:
                slides[index, step - extra] = slide - _BAND
            slide = choices[step, slide]
