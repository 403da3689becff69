"""Several masks of one window, and a vote among them, since no one balance of the cues suits every photo."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np

from ..base.arrays import Array
from ..data.frame import Frame
from ..geometry.boxes import bounding, iou
from ..geometry.polylines import arc_lengths
from ..geometry.procrustes import as_points
from ..matching.curves import Curves
from ..matching.rpm import Targets
from .appearance import logit
from .cut import Cues, RegionSettings, clockwise, colour_overlap, largest_ring, segment

_RING_POINTS = 240
_THUMBNAIL = 24
NO_SILHOUETTES = np.empty((0, _THUMBNAIL**2), np.float32)


@dataclass(frozen=True, eq=False)
class Region:
    mask: Array
    boundary: Targets  # in canonical units; stretches that follow a real edge weigh more
    cover: Array  # the mask stretched towards the box's sides, which an object is known to touch
    silhouette: Array  # a flat thumbnail of the cover
    objectness: float


@dataclass(frozen=True, eq=False)
class Segmenter:
    frame: Frame
    prior: Array  # the probability that the object covers each pixel of the frame
    silhouettes: Array  # of other objects of the class
    settings: RegionSettings
    slack: float = 0.0  # how far a mask may pass its box, as a share of half the box
    # Each trial's shift of the bias, and its factors on the enclosure weight, the prior weight and the smoothness.
    # A fifth number is the share of its colour odds that is local.
    trials: tuple[tuple[float, ...], ...] = (
        (0.0, 1.0, 1.0, 1.0), (-0.2, 0.0, 1.3, 1.0), (0.5, 0.0, 0.3, 0.25),
        (0.4, 0.0, 0.3, 1.0), (-0.6, 1.0, 1.3, 2.0), (-0.1, 2.0, 1.0, 0.35),
    )  # fmt: skip
    # Objectness rewards following edges, resembling the class, filling the box, being small and differing in colour.
    objectness_weights: tuple[float, ...] = (0.9, 0.5, 0.45, 0.12, 0.5)
    temperature: float = 0.04  # of the softmax that weighs the vote between masks
    quorum: float = 0.38  # under a half, since masks lose thin limbs more often than they gain clutter
    least_prior: float = 0.04
    # Objectness may also reward agreeing with the prior overall and just inside the boundary, a long boundary for its
    # area, since limbs are easily lost, and a smooth one.
    further_weights: tuple[float, ...] = ()

    def tuned_for_appearance(self) -> Self:
        """With the trials and weights for a prior that `Appearance` has suited to the window."""
        trials = (
            (0.2, 0.0, 1.33, 0.75, 0.6), (0.7, 0.0, 0.67, 0.5, 1.0), (0.25, 0.0, 0.8, 0.67, 1.0),
            (0.25, 1.0, 0.55, 0.6, 0.0), (0.9, 0.0, 0.95, 0.5, 0.8),
        )  # fmt: skip
        return replace(
            self, trials=trials, objectness_weights=(0.8, 0.25, 0.25, 0.06, 0.3), temperature=0.025, quorum=0.5,
            least_prior=0.01, further_weights=(0.6, 0.1, 0.1, 0.8),
        )  # fmt: skip

    @property
    def barred(self) -> Array:
        """Log-odds against each pixel for lying too far outside the box."""
        return 30 * (self.frame.outward - 1 - self.slack).clip(0)

    def candidates(self, cues: Cues, guide: Array | float = 0.0) -> list[Region]:
        """A region for each trial that finds one. `guide` is added to the log-odds of all."""
        settings, regions = self.settings, []
        barred, odds = self.barred - guide, logit(self.prior, self.least_prior)
        for shift, enclosure, weight, smoothness, *local in self.trials[: settings.trials]:
            fixed = settings.bias + shift + enclosure * settings.enclosure * cues.enclosure
            fixed = fixed + weight * settings.prior * odds - barred
            if region := self.region(segment(cues, fixed, smoothness * settings.smoothness, *local[:1]), cues):
                regions.append(region)
        return regions

    def vote(self, regions: Sequence[Region], cues: Cues) -> Region:
        """The pixels that the most object-like masks vote for. One of them often has a limb that the best has lost."""
        scores = np.array([region.objectness for region in regions], np.float32)
        weights = np.exp((scores - scores.max()) / self.temperature)
        weights, best = weights / weights.sum(), regions[int(scores.argmax())]
        if weights.max() >= 1 - self.quorum:
            return best
        votes = np.tensordot(weights, [region.mask for region in regions], 1)
        return self.region(votes + (0.5 - self.quorum), cues) or best

    def region(self, share: Array, cues: Cues) -> Region | None:
        """The largest piece of a window-sized soft mask, with its objectness; None if there is none."""
        ring = largest_ring(share, _RING_POINTS)
        return None if ring is None else self._scored(self.frame.from_pixels(ring), cues)

    def enclosed(self, ring: Array, cues: Cues) -> Region:
        """The region inside a canonical ring."""
        return self._scored(clockwise(ring, _RING_POINTS), cues)

    def _scored(self, ring: Array, cues: Cues) -> Region:
        frame, known = self.frame, self.silhouettes
        mask, box, weights = frame.filled(ring), bounding(ring), frame.sample(cues.edges, ring)
        cover = _stretched(mask, frame.to_pixels(box.reshape(2, 2)), frame)
        silhouette = cv2.resize(cover, (_THUMBNAIL, _THUMBNAIL), interpolation=cv2.INTER_AREA).ravel()
        ious = np.minimum(known, silhouette).sum(axis=1) / (np.maximum(known, silhouette).sum(axis=1) + 1)
        typical, filling = np.sort(ious)[-3:].sum() / 3, iou(box[None], frame.box[None]).item()
        terms = weights.mean(), typical, filling, -np.log(mask.mean() + 1e-6), -colour_overlap(cues, mask)
        boundary = Targets(ring, Curves(ring, closed=True).directions(ring), weights, directed=True)
        objectness = np.dot(self.objectness_weights, terms)
        if self.further_weights:
            objectness += np.dot(self.further_weights, self._further_terms(mask, boundary))
        return Region(mask, boundary, cover, silhouette, float(objectness))

    def _further_terms(self, mask: Array, boundary: Targets) -> tuple[float, ...]:
        frame, ring, directions = self.frame, boundary.points, boundary.directions
        length = arc_lengths(ring)[-1] / frame.pixel + 1
        inside = ring + 3 * frame.pixel * as_points(1j * directions)
        turning = abs(np.angle(directions * np.roll(directions, 2).conj())) * len(ring) / length
        agreement = (mask * self.prior).sum() / (np.maximum(mask, self.prior).sum() + 1)
        slender = np.log(length / np.sqrt(mask.sum() + 1))
        return agreement, frame.sample(self.prior, inside).mean(), slender, -turning.clip(0, 1).mean()


def _stretched(mask: Array, corners: Array, frame: Frame) -> Array:
    size = np.array(frame.size)
    scale = np.minimum(frame.box[2:] * 2 / frame.pixel / (corners[1] - corners[0]).clip(1), 1.3)
    centre = corners.mean(axis=0).clip(0.38 * size, 0.62 * size)
    return cv2.warpAffine(mask, np.column_stack([np.diag(scale), size / 2 - scale * centre]), frame.size)
