"""The hypotheses for one image: regions of the pixel evidence, and shapes fitted where regions explain too little."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np

from ..base.arrays import Array
from ..segmentation.pixel_classifier import PixelEvidence
from .cues import read_cues
from .fitting import fit_rings, snapped
from .prior import ShapePrior
from .rings import filled, inside_of, outward_normals, ring_boxes, thicknesses, values_at
from .selection import distinct
from .starts import placed_exemplars
from .watershed import region_rings

BLOB, BASIN, FITTED = range(3)
_SCRAMBLE = np.sqrt([2, 3, 5, 7, 11, 13])  # turns six whole numbers into one key
_SURE = 0.85  # a region of this merit needs no fit
_EXPLAINED = 0.75  # and along one of this merit no other fits start
_ROUNDS = (0.9, 3), (0.7, 3), (0.5, 2)  # how far a point looks, in thicknesses, and for how many steps


@dataclass(frozen=True, eq=False)
class Hypotheses:
    rings: Array  # (n, p) numbered points
    starts: Array  # where each fit began
    sources: Array  # BLOB, BASIN or FITTED
    evidence: Array  # these three as in `HypothesisCues`
    shape: Array
    merit: Array

    def __len__(self) -> int:
        return len(self.rings)

    def take(self, rows: Array) -> Self:
        return type(self)(*(values[rows] for values in vars(self).values()))

    def moved(self, offset: complex) -> Self:
        return replace(self, rings=self.rings + offset, starts=self.starts + offset)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))


def hypothesise(evidence: PixelEvidence, prior: ShapePrior, constraint: str) -> Hypotheses:
    shape, interior = evidence.foreground.shape, evidence.interior

    def judged(rings: Array, starts: Array, sources: Array) -> Hypotheses:
        rings = inside_of(rings, shape)
        cues = read_cues(rings, evidence, prior, constraint)
        return Hypotheses(rings, starts, sources, cues.evidence, cues.shape, cues.merit)

    least, most = np.exp(np.quantile(prior.sizes[:, 1], [0, 1]))
    regions, whole = region_rings(evidence, len(prior.mean), max(0.15 * least, 5), 4 * most)
    regions = prior.numbering.number(regions)[0]
    found = judged(regions, regions, np.where(whole, BLOB, BASIN))
    explained = filled(regions[found.merit > _EXPLAINED], shape).counts() > 0
    unexplained = ~cv2.dilate(explained.view(np.uint8), np.ones((3, 3), np.uint8)).view(bool)
    starts = placed_exemplars(interior, unexplained, prior)
    starts = np.concatenate([starts, regions[(found.merit <= _SURE) & (found.merit > 0.25)]])
    rings = starts
    for reach, steps in _ROUNDS:
        rings = fit_rings(rings, interior, prior, constraint, reach, steps)
        rows = _promising(rings, interior)
        rings, starts = rings[rows], starts[rows]
    fits = judged(snapped(rings, interior, 2.5), starts, np.full(len(rings), FITTED))
    found = Hypotheses.joined([found, fits.take(distinct(fits.rings, fits.merit, shape, 0.85))])
    return found.take(np.flatnonzero(found.merit > 0.15))


def _promising(rings: Array, interior: Array) -> Array:
    """The fits worth going on with: those that lie mostly on objects, and of those that have met, the best."""
    points = rings[:, ::4]
    step = 1.5 * outward_normals(points)
    support = (values_at(interior, points - step) * (1 - 0.6 * values_at(interior, points + step))).mean(axis=1)
    support *= (inside_of(points, interior.shape) == points).mean(axis=1) > 0.55
    order = np.argsort(-support, kind="stable")[: np.count_nonzero(support > 0.38)]
    middles, cell = points[order].mean(axis=1), 2 ** np.round(np.log2(0.8 * thicknesses(points[order]) + 1))
    places = np.column_stack([ring_boxes(points[order]), middles.real, middles.imag]) // cell[:, None]
    return order[np.unique(places @ _SCRAMBLE, return_index=True)[1]]
