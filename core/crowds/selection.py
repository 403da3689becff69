"""The set of hypotheses that best explains a photo: a quadratic binary program, solved by local search."""

import numpy as np

from ..base.arrays import Array
from ..base.compiled import compiled
from .rings import filled, meeting, ring_boxes


def distinct(rings: Array, scores: Array, shape: tuple[int, int], most: float) -> Array:
    """Non-maximum suppression: the rings, best first, whose IoU with every better one that stays is at most `most`."""
    order = np.argsort(-scores, kind="stable")
    runs, boxes = filled(rings[order], shape), ring_boxes(rings[order])
    pairs = meeting(boxes, boxes)
    pairs = pairs[pairs[:, 0] < pairs[:, 1]]
    # Rings that nearly coincide have nearly the same box, which is much quicker to check.
    slack = (1 - most) * 1.5 * (boxes[:, 2:] - boxes[:, :2]).max(axis=1)[pairs[:, 0]] + 1
    pairs = pairs[abs(boxes[pairs[:, 0]] - boxes[pairs[:, 1]]).max(axis=1) < slack]
    shared = runs.shared(runs, pairs)
    return order[_unsuppressed(pairs[shared > most * (runs.areas[pairs].sum(axis=1) - shared)], len(rings))]


@compiled()
def _unsuppressed(pairs: Array, count: int) -> Array:
    kept = np.ones(count, np.bool_)
    for k in range(len(pairs)):
        if kept[pairs[k, 0]]:
            kept[pairs[k, 1]] = False
    return kept


def select(rings: Array, values: Array, shape: tuple[int, int]) -> tuple[Array, Array]:
    """Which rings to keep, given what a pixel of each is worth, and the share of its worth that each adds to the rest.

    A pixel that two rings share counts once, so objects may cross, but none is kept for what another explains.
    """
    runs, boxes = filled(rings, shape), ring_boxes(rings)
    areas, pairs = np.maximum(runs.areas, 1), meeting(boxes, boxes)
    pairs = pairs[pairs[:, 0] < pairs[:, 1]]
    shared = runs.shared(runs, pairs)
    pairs, shared = pairs[shared > 0], shared[shared > 0]
    share = shared / areas[pairs].min(axis=1)
    penalties = shared * np.maximum(values[pairs].max(axis=1), 0) * (1.0 + 2.0 * share)
    rows = np.concatenate([pairs[:, 0], pairs[:, 1]])
    order = np.argsort(rows, kind="stable")
    starts = np.searchsorted(rows[order], np.arange(len(rings) + 1))
    rivals, gains = np.concatenate([pairs[:, 1], pairs[:, 0]])[order], values * areas
    kept = _search(gains, np.argsort(-values, kind="stable"), starts, rivals, np.tile(penalties, 2)[order])
    return kept, gains / areas


@compiled()
def _search(gains: Array, order: Array, starts: Array, rivals: Array, penalties: Array) -> Array:
    """Force each hypothesis in, drop those that it spoils, refill the gaps greedily, and keep the change if it pays.

    `gains` is left holding what each hypothesis adds to the others that are kept.
    """
    kept, changed, worth = np.zeros(len(gains), np.bool_), np.empty(64, np.int64), gains > 0
    for index in order:
        if gains[index] > 0:
            _toggle(index, kept, gains, starts, rivals, penalties)
    for _ in range(4):
        improved = False
        for index in order:
            if not worth[index]:
                break
            total, changed[0], count = _toggle(index, kept, gains, starts, rivals, penalties), index, 1
            while count < len(changed):
                best, most = -1, 1e-9
                for source in changed[:count]:
                    for rival in rivals[starts[source] : starts[source + 1]]:
                        gain = -gains[rival] if kept[rival] else gains[rival]
                        if gain > most and rival != index:
                            best, most = rival, gain
                if best < 0:
                    break
                total += _toggle(best, kept, gains, starts, rivals, penalties)
                changed[count], count = best, count + 1
            improved |= total > 1e-6
            for source in changed[: 0 if total > 1e-6 else count]:
                _toggle(source, kept, gains, starts, rivals, penalties)
        if not improved:
            break
    return kept


@compiled()
def _toggle(index: int, kept: Array, gains: Array, starts: Array, rivals: Array, penalties: Array) -> float:
    sign = -1.0 if kept[index] else 1.0
    kept[index] = not kept[index]
    for k in range(starts[index], starts[index + 1]):
        gains[rivals[k]] -= sign * penalties[k]
    return sign * gains[index]
