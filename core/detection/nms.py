"""Non-maximum suppression (NMS) and box voting (Gidaris and Komodakis 2015)."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array
from ..geometry.boxes import areas, intersections, iou


def nms(boxes: Array, scores: Array, most_iou: float, count: int, most_inside: float | None = None) -> Array:
    """The indices of the best `count` of (n, 4) boxes whose IoU with every better kept box is at most `most_iou`.

    A box is also dropped if more than the share `most_inside` of it lies within a better one.
    """
    order = np.argsort(-scores, kind="stable")
    boxes = boxes[order].astype(np.float32)
    area = areas(boxes)
    shared = intersections(boxes, boxes)
    covers = shared > most_iou * (area[:, None] + area - shared)
    if most_inside is not None:
        covers |= shared > most_inside * area
    dropped = np.zeros(len(boxes), bool)
    kept: list[int] = []
    for row in range(len(boxes)):
        if len(kept) == count:
            break
        if not dropped[row]:
            kept.append(row)
            dropped |= covers[row]
    return order[kept]


@dataclass(frozen=True)
class BoxVoting:
    same_iou: float = 0.35  # boxes that overlap more than this show one object
    most_inside: float = 0.8
    sharpness: float = 4.0  # the inverse temperature of the vote

    def __call__(self, boxes: Array, scores: Array) -> tuple[Array, Array]:
        """The k indices that NMS keeps, and (k, n) weights that average each with the boxes that overlap it.

        Boxes whose score is NaN are left out.
        """
        scored = np.flatnonzero(~np.isnan(scores))
        kept = scored[nms(boxes[scored], scores[scored], self.same_iou, len(scored), self.most_inside)]
        weights = np.nan_to_num(np.exp(self.sharpness * np.minimum(scores - scores[kept, None], 0)))
        weights = weights * (iou(boxes[kept], boxes) > self.same_iou)
        return kept, weights / weights.sum(axis=1, keepdims=True)
