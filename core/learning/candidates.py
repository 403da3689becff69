"""Several cuts of one window, and a vote among them. No one balance of the cues suits every photo."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ..base.arrays import Array
from ..contours.regions import Cues, RegionSettings, colour_overlap, cut_region, largest_ring
from ..geometry.boxes import bounding, iou
from ..matching.rpm import Targets
from ..matching.shape import Shape
from .windows import Frame

_RING_POINTS = 240
_THUMBNAIL = 24
# Each trial's shift of the bias, and its factors on the enclosure weight, the prior weight and the smoothness.
_TRIALS = (
    (0.0, 1.0, 1.0, 1.0),
    (-0.2, 0.0, 1.3, 1.0),
    (0.5, 0.0, 0.3, 0.25),
    (0.4, 0.0, 0.3, 1.0),
    (-0.6, 1.0, 1.3, 2.0),
    (-0.1, 2.0, 1.0, 0.35),
)
# Of following edges, looking like the class, filling the box, being small, and differing in colour from the rest.
_MERITS = np.array([0.9, 0.5, 0.45, 0.12, 0.5])
_DOUBT = 0.04  # a cut with this much less merit has 1/e of the say
_QUORUM = 0.38  # under a half, since cuts lose thin limbs more often than they gain clutter


@dataclass(frozen=True, eq=False)
class Region:
    mask: Array
    boundary: Targets  # in canonical units; stretches that follow a real edge weigh more
    cover: Array  # the mask stretched towards the box's sides, which an object is known to touch
    silhouette: Array  # a flat thumbnail of the cover
    merit: float


def cut_regions(
    cues: Cues, frame: Frame, prior: Array, silhouettes: Array, slack: float, settings: RegionSettings
) -> list[Region]:
    """`silhouettes` are those of other objects of the class. `slack` is how far this one may pass its box."""
    barred, regions = 30 * (frame.outward - 1 - slack).clip(0), []
    prior = prior.clip(0.04, 0.96)
    odds = np.log(prior / (1 - prior))
    for shift, enclosure, weight, smoothness in _TRIALS[: settings.trials]:
        fixed = settings.bias + shift + enclosure * settings.enclosure * cues.enclosure + weight * settings.prior * odds
        ring = largest_ring(cut_region(cues, fixed - barred, smoothness * settings.smoothness), _RING_POINTS)
        if ring is not None:
            regions.append(_judged(frame.from_pixels(ring), cues, frame, silhouettes))
    return regions


def agreed_region(regions: Sequence[Region], cues: Cues, frame: Frame, silhouettes: Array) -> Region:
    """The pixels that the most object-like cuts vote for. One often has a limb that the best has lost."""
    merits = np.array([region.merit for region in regions], np.float32)
    say = np.exp((merits - merits.max()) / _DOUBT)
    if say.max() / say.sum() < 1 - _QUORUM:
        votes = np.tensordot(say / say.sum(), [region.mask for region in regions], 1)
        if (ring := largest_ring(votes + (0.5 - _QUORUM), _RING_POINTS)) is not None:
            return _judged(frame.from_pixels(ring), cues, frame, silhouettes)
    return regions[int(merits.argmax())]


def _judged(ring: Array, cues: Cues, frame: Frame, silhouettes: Array) -> Region:
    mask, box, weights = frame.filled(ring), bounding(ring), frame.sample(cues.edges, ring)
    cover = _stretched(mask, frame.to_pixels(box.reshape(2, 2)), frame)
    silhouette = cv2.resize(cover, (_THUMBNAIL, _THUMBNAIL), interpolation=cv2.INTER_AREA).ravel()
    likeness = np.minimum(silhouettes, silhouette).sum(axis=1) / (np.maximum(silhouettes, silhouette).sum(axis=1) + 1)
    typical = np.sort(likeness)[-3:].sum() / 3
    signs = weights.mean(), typical, iou(box[None], frame.box[None]).item(), -np.log(mask.mean() + 1e-6)
    merit = float(_MERITS @ [*signs, -colour_overlap(cues, mask)])
    boundary = Targets(ring, Shape(ring, closed=True).directions(ring), weights, directed=True)
    return Region(mask, boundary, cover, silhouette, merit)


def _stretched(mask: Array, corners: Array, frame: Frame) -> Array:
    size = np.array(frame.size)
    scale = np.minimum(frame.box[2:] * 2 / frame.pixel / (corners[1] - corners[0]).clip(1), 1.3)
    centre = corners.mean(axis=0).clip(0.38 * size, 0.62 * size)
    return cv2.warpAffine(mask, np.column_stack([np.diag(scale), size / 2 - scale * centre]), frame.size)


NO_SILHOUETTES = np.empty((0, _THUMBNAIL**2), np.float32)
