"""The outline that belongs to each training box: a region, a fitted shape, or one that the box itself implies."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..base.arrays import Array
from ..geometry.boxes import areas, centres, sizes
from ..geometry.procrustes import as_complex, as_points
from ..segmentation.pixel_bootstrap import BoxedImage
from ..segmentation.pixel_classifier import PixelEvidence
from .prior import ShapePrior
from .rings import (
    evenly_spaced,
    mask_ious,
    meeting,
    outward_normals,
    ring_boxes,
    signed_areas,
    thicknesses,
    turning,
    values_at,
)
from .search import Hypotheses
from .watershed import region_rings

POINTS = 100
_FILLS = 0.68  # the least IoU between a box and the box of its outline
_ROUND = 0.62  # an ellipse fills 0.79 of its box when upright, and less when slanted
_TIGHT = 1.6  # pixels; boxes that leave wider or more uneven gaps than this are loose
_ANGLES = 48
_PLACEMENTS = 8
_AGREED = 0.55  # the mean IoU among the likeliest placements in a box that leaves little doubt


@dataclass(frozen=True, eq=False)
class Outlines:
    """The objects known in one image."""

    rings: Array  # (n, POINTS) complex
    owners: Array  # the box that each belongs to, or -1 for an unboxed object
    clear: Array  # whether it is seen well enough to teach the shape

    def __len__(self) -> int:
        return len(self.rings)

    def without_outline(self, boxes: Array) -> Array:
        return np.setdiff1d(np.arange(len(boxes)), self.owners)

    def added(self, other: Self) -> Self:
        """With the other's outlines for the boxes that have none here."""
        new = ~np.isin(other.owners, self.owners[self.owners >= 0])
        return type(self)(
            *(
                np.concatenate([own, more[new]])
                for own, more in zip(vars(self).values(), vars(other).values(), strict=True)
            )
        )


def box_agreement(boxes: Array, rings: Array) -> tuple[Array, Array]:
    """The pairs of a box and a ring that meet, and the IoU of that box with the ring's, each a pixel larger."""
    grow = np.array([-1, -1, 1, 1])
    first, second = boxes + grow, ring_boxes(rings) + grow
    pairs = meeting(first, second)
    a, b = first[pairs[:, 0]], second[pairs[:, 1]]
    shared = (np.minimum(a[:, 2:], b[:, 2:]) - np.maximum(a[:, :2], b[:, :2])).prod(axis=1)
    return pairs, shared / (areas(a) + areas(b) - shared)


def assigned(pairs: Array, scores: Array) -> Array:
    """The pairs of positive score that a greedy one-to-one matching keeps."""
    kept, firsts, seconds = [], set(), set()
    for first, second in pairs[np.argsort(-scores, kind="stable")[: np.count_nonzero(scores > 0)]].tolist():
        if first not in firsts and second not in seconds:
            kept.append((first, second))
            firsts.add(first)
            seconds.add(second)
    return np.array(kept, int).reshape(-1, 2)


def inland(rings: Array, shape: tuple[int, ...]) -> Array:
    """Which rings stay clear of the border of an image of this shape."""
    boxes = ring_boxes(rings)
    return (boxes[:, :2] > 1).all(axis=1) & (boxes[:, 2:] < np.array(shape[::-1]) - 1).all(axis=1)


def region_outlines(evidence: PixelEvidence, boxes: Array) -> Outlines:
    """For each box, the region that fills it, if one does. A blob that stands alone is clear."""
    rings, whole = region_rings(evidence, POINTS, 4, 1.3 * areas(boxes).max(initial=0))
    pairs, ious = box_agreement(boxes, rings)
    owners, rows = assigned(pairs, (ious > _FILLS) * (ious + 0.05 * whole[pairs[:, 1]])).T
    return Outlines(rings[rows], owners, whole[rows] & inland(rings[rows], evidence.foreground.shape))


def fitted_outlines(found: Hypotheses, boxes: Array, shape: tuple[int, int]) -> Outlines:
    """For each box, the best hypothesis that fills it, if one does."""
    pairs, ious = box_agreement(boxes, found.rings)
    merit = found.merit[pairs[:, 1]]
    owners, rows = assigned(pairs, (ious > _FILLS) * (merit > 0.3) * (ious + 0.5 * merit)).T
    return Outlines(found.rings[rows], owners, inland(found.rings[rows], shape) & (found.merit[rows] > 0.55))


def tightened(found: Sequence[Outlines], images: Sequence[BoxedImage]) -> list[Outlines]:
    """The outlines all moved out, or in, by the usual gap between them and their boxes' sides.

    An edge is blurred, and only the boxes say where in the blur the labeller puts it. Where they are loose or
    few, the outlines move to where the photos change most steeply.
    """
    gaps = []
    for item, image in zip(found, images, strict=True):
        rings, boxes = (
            item.rings[item.clear & (item.owners >= 0)],
            image.boxes[item.owners[item.clear & (item.owners >= 0)]],
        )
        extremes = np.stack([rings.real.argmin(1), rings.imag.argmin(1), rings.real.argmax(1), rings.imag.argmax(1)], 1)
        blunt = np.take_along_axis(turning(rings, 3), extremes, axis=1) < 1  # tips are often lost, so they do not count
        gaps += list(((boxes - ring_boxes(rings)) * [-1, -1, 1, 1])[blunt])
    low, gap, high = np.quantile(gaps, [0.25, 0.5, 0.75]) if len(gaps) >= 4 else np.zeros(3)
    if len(gaps) < 12 or abs(gap) > _TIGHT or high - low > _TIGHT:
        gap = _steepest(found, images)
    moved = [replace(item, rings=item.rings + gap * outward_normals(item.rings)) for item in found]
    return [_with_tips(item, image.boxes) for item, image in zip(moved, images, strict=True)]


def _with_tips(outlines: Outlines, boxes: Array) -> Outlines:
    """A tip that stops short of its box, as a faint tail does, is drawn out until it touches."""
    rings, boxed = outlines.rings.copy(), np.flatnonzero(outlines.owners >= 0)
    own, rows = rings[boxed], np.arange(len(boxed))
    for side, direction in enumerate((-1, -1j, 1, 1j)):
        tip = (own * np.conj(direction)).real.argmax(axis=1)
        heading = own[rows, tip] - (own[rows, tip - 5] + own[rows, (tip + 5) % POINTS]) / 2
        heading /= abs(heading) + 1e-9
        towards = (heading * np.conj(direction)).real
        gap = (boxes[outlines.owners[boxed], side] - ring_boxes(own)[:, side]) * (-1 if side < 2 else 1)
        reach = (
            (gap / towards.clip(0.4)).clip(0, 2 * thicknesses(own))
            * (towards > 0.4)
            * (turning(own, 4)[rows, tip] > 1.5)
        )
        apart = (np.arange(POINTS) - tip[:, None] + POINTS / 2) % POINTS - POINTS / 2
        own += (reach * heading)[:, None] * np.exp(-abs(apart) / 4)
    rings[boxed] = evenly_spaced(own, POINTS)
    return replace(outlines, rings=rings)


def _steepest(found: Sequence[Outlines], images: Sequence[BoxedImage]) -> float:
    offsets, slopes = np.arange(-1, 2.1, 0.25), np.zeros(9)
    for item, image in zip(found, images, strict=True):
        rings = item.rings[:50, ::2]
        places = rings[..., None] + offsets * outward_normals(rings)[..., None]
        profiles = np.stack(
            [values_at(np.ascontiguousarray(plane), places) for plane in image.features.colours.transpose(2, 0, 1)]
        )
        slopes += np.linalg.norm(profiles[..., 4:] - profiles[..., :-4], axis=0).sum(axis=(0, 1))
    return float(offsets[2 + slopes.argmax()]) if slopes.any() else 0.0


def fill_their_boxes(found: Sequence[Outlines]) -> bool:
    rings = np.concatenate([item.rings for item in found])
    return bool(len(rings) and np.quantile(abs(signed_areas(rings)) / areas(ring_boxes(rings)), 0.25) > _ROUND)


def ellipses(boxes: Array) -> Outlines:
    turn = np.linspace(0, 2 * np.pi, POINTS, endpoint=False)
    points = centres(boxes)[:, None] - 0.5 + sizes(boxes)[:, None] / 2 * np.column_stack([np.cos(turn), np.sin(turn)])
    return Outlines(as_complex(points), np.arange(len(boxes)), np.zeros(len(boxes), bool))


def implied_outlines(boxes: Array, wanted: Array, prior: ShapePrior, shape: tuple[int, int]) -> Outlines:
    """Some boxes leave little doubt where the object lies, such as a thin box round a worm too faint to be seen yet."""
    turns = np.exp(2j * np.pi * np.arange(_ANGLES) / _ANGLES)
    turned = (as_complex(prior.exemplars)[:, None] * turns[:, None]).reshape(-1, POINTS)
    own, rings, owners = ring_boxes(turned) - 0.5, [], []
    for index in wanted:
        stretches = sizes(boxes[index]) / sizes(own)
        best = np.argsort(np.square(np.log(stretches)).sum(axis=1))[:_PLACEMENTS]
        points = (as_points(turned[best]) - own[best, None, :2]) * stretches[best, None] + boxes[index, :2] - 0.5
        pairs, ious = mask_ious(as_complex(points), as_complex(points), shape)
        agreement = np.bincount(pairs[:, 0], ious, len(best)) / len(best)
        if agreement.max() > _AGREED:
            rings.append(as_complex(points[agreement.argmax()]))
            owners.append(index)
    return Outlines(np.array(rings, complex).reshape(-1, POINTS), np.array(owners, int), np.zeros(len(owners), bool))


def teaching_rings(found: Sequence[Outlines], most: int = 200) -> tuple[Array, Array]:
    """An even sample of the clear outlines, or of all if few are clear, running clockwise; and the image of each."""
    rings, clear = np.concatenate([item.rings for item in found]), np.concatenate([item.clear for item in found])
    rows = np.flatnonzero(clear | (clear.sum() < max(0.25 * len(rings), 3)))
    rows = rows[:: len(rows) // most + 1]
    images = np.repeat(np.arange(len(found)), list(map(len, found)))[rows]
    return np.where(signed_areas(rings[rows])[:, None] < 0, rings[rows, ::-1], rings[rows]), images
