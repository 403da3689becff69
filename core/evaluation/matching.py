"""Detections matched to true objects, best score first, as in PASCAL VOC and COCO."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array
from ..geometry.overlaps import shared_areas


@dataclass(frozen=True, eq=False)
class Matches:
    """The detections of one class that count as right or wrong, best first."""

    photos: Array  # The photo of each detection.
    rows: Array  # Its place among that photo's detections.
    scores: Array
    found: Array  # The true object that it matched, or -1 for a false alarm.
    object_count: int

    @property
    def hits(self) -> Array:
        return self.found >= 0

    @property
    def precision(self) -> Array:
        return np.cumsum(self.hits) / np.arange(1, len(self.found) + 1)

    @property
    def recall(self) -> Array:
        return np.cumsum(self.hits) / self.object_count

    @property
    def average_precision(self) -> float:
        """The area under the precision envelope."""
        return np.maximum.accumulate(self.precision[::-1])[::-1][self.hits].sum() / self.object_count

    def misses(self, threshold: float) -> Array:
        """The objects that no detection at or above the threshold matched."""
        return np.setdiff1d(np.arange(self.object_count), self.found[self.scores >= threshold])

    def false_alarms(self, threshold: float) -> Array:
        """The ranks of the unmatched detections at or above the threshold."""
        return np.flatnonzero(~self.hits & (self.scores >= threshold))


def overlapping(first: Array, second: Array) -> tuple[Array, Array]:
    """The (k, 2) index pairs of the boxes that intersect, and the area that each pair shares."""
    pairs, areas = [], []
    for rows, near, shared in shared_areas(first, second):
        one, other = np.nonzero(shared)
        pairs.append(np.column_stack([rows[one], near[other]]))
        areas.append(shared[one, other])
    return np.concatenate(pairs), np.concatenate(areas)


def match_greedily(pairs: Array, similarities: Array, least: float, count: int) -> Array:
    """For each of `count` detections, the index of the pair that it takes, or -1.

    `pairs` are rows of (detection, object). Detections choose in the order of their numbers, and each takes the most
    similar object that is still free and reaches `least`.
    """
    chosen, taken = np.full(count, -1), set()
    order = np.lexsort((-similarities, pairs[:, 0]))
    order = order[similarities[order] >= least]
    for index, (detection, item) in zip(order.tolist(), pairs[order].tolist(), strict=True):
        if chosen[detection] < 0 and item not in taken:
            chosen[detection] = index
            taken.add(item)
    return chosen
