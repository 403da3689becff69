"""One box for each object."""

import numpy as np

from ..base.arrays import Array
from ..geometry.boxes import areas, intersections, iou

_SAME_OBJECT = 0.35  # intersection over union
_PART_OF = 0.8  # the share of a weaker box that lies inside a stronger


def strongest(boxes: Array, scores: Array, overlap: float, count: int, *, drop_parts: bool = False) -> Array:
    """The indices of the best `count` boxes that overlap no better one by more than `overlap`, best first."""
    order = np.argsort(-scores, kind="stable")
    boxes = boxes[order].astype(np.float32)
    area = areas(boxes)
    shared = intersections(boxes, boxes)
    covers = shared > overlap * (area[:, None] + area - shared)
    if drop_parts:
        covers |= shared > _PART_OF * area
    dropped = np.zeros(len(boxes), bool)
    kept: list[int] = []
    for row in range(len(boxes)):
        if len(kept) == count:
            break
        if not dropped[row]:
            kept.append(row)
            dropped |= covers[row]
    return order[kept]


def merge(boxes: Array, scores: Array, sharpness: float) -> tuple[Array, Array]:
    """The index of each object's best box, and for each the weights that average it with its rivals by their scores.

    Boxes whose score is NaN are left out.
    """
    scored = np.flatnonzero(~np.isnan(scores))
    kept = scored[strongest(boxes[scored], scores[scored], _SAME_OBJECT, len(scored), drop_parts=True)]
    nearly_as_good = np.nan_to_num(np.exp(sharpness * np.minimum(scores - scores[kept, None], 0)))
    say = (iou(boxes[kept], boxes) > _SAME_OBJECT) * nearly_as_good
    return kept, say / say.sum(axis=1, keepdims=True)
