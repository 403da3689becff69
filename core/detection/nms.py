"""Non-maximum suppression (NMS) and box voting (Gidaris and Komodakis 2015). A box's fifth column is its angle."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array
from ..geometry.boxes import areas
from ..geometry.overlaps import ious, shared_areas

_BATCH = 128


def nms(
    boxes: Array,
    scores: Array,
    most_iou: float,
    count: int,
    most_inside: float | None = None,
    most_held: float | None = None,
) -> Array:
    """The indices of the best `count` boxes whose IoU with every better kept box is at most `most_iou`.

    A box is also dropped if more than the share `most_inside` of it lies within a better one, or if it holds
    more than the share `most_held` of a better one.
    """
    order = np.argsort(-scores, kind="stable")
    boxes, kept, done = boxes[order].astype(np.float32), np.empty(0, int), 0
    area = areas(boxes)

    def covering(better: Array, worse: Array) -> Iterator[tuple[Array, Array, Array]]:
        for rows, near, shared in shared_areas(boxes[better], boxes[worse]):
            covers = shared > most_iou * (area[better[rows], None] + area[worse[near]] - shared)
            if most_inside is not None:
                covers |= shared > most_inside * area[worse[near]]
            if most_held is not None:
                covers |= shared > most_held * area[better[rows], None]
            yield rows, near, covers

    # Kept boxes lie far apart, and drop most of a batch before its boxes are compared with each other.
    while done < len(boxes) and len(kept) < count:
        batch = np.arange(done, min(done + max(_BATCH, len(kept)), len(boxes)))
        done, dropped = done + len(batch), np.zeros(len(batch), bool)
        for _, near, covers in covering(kept, batch):
            dropped[near] |= covers.any(axis=0)
        batch = batch[~dropped]
        blocks, dropped, winners = list(covering(batch, batch)), np.zeros(len(batch), bool), list[int]()
        places = {row: (near, covers, k) for rows, near, covers in blocks for k, row in enumerate(rows.tolist())}
        for row in range(len(batch)):
            if not dropped[row] and len(winners) < count:
                winners.append(row)
                near, covers, k = places[row]
                dropped[near[covers[k]]] = True
        kept = np.append(kept, batch[winners])
    return order[kept[:count]]


@dataclass(frozen=True)
class BoxVoting:
    """Boxes whose score is NaN are left out."""

    same_iou: float = 0.35  # boxes that overlap more than this show one object
    most_inside: float = 0.8
    sharpness: float = 4.0  # the inverse temperature of the vote
    most_held: float | None = None

    def kept(self, boxes: Array, scores: Array) -> Array:
        """The index of one box for each object, best first."""
        scored = np.flatnonzero(~np.isnan(scores))
        return scored[nms(boxes[scored], scores[scored], self.same_iou, len(scored), self.most_inside, self.most_held)]

    def means(self, boxes: Array, scores: Array, kept: Array, values: Array) -> Array:
        """For each kept box, the weighted mean of the rows of `values` over the boxes that overlap it."""
        means = np.empty((len(kept), values.shape[1]))
        for rows, near, overlaps in ious(boxes[kept], boxes):
            weights = np.nan_to_num(np.exp(self.sharpness * np.minimum(scores[near] - scores[kept[rows], None], 0)))
            weights = weights * (overlaps > self.same_iou)
            means[rows] = weights / weights.sum(axis=1, keepdims=True) @ values[near]
        return means
