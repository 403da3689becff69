"""Unboxed objects in the training photos: which hypotheses are such, and whether they abound."""

from collections.abc import Sequence

import numpy as np

from ..base.arrays import Array
from ..geometry.boxes import areas, intersections
from ..grouping.space import squared_distances
from .cues import appearance
from .outlines import Outlines, inland
from .prior import log_sizes
from .rings import ring_boxes
from .search import Hypotheses
from .selection import select
from .training_tiles import TrainingTile

_PLAUSIBLE = 0.62  # the least merit of an unboxed object
_FEWEST = 4
_ABUNDANT = 0.6  # look-alikes for each box


def unboxed_objects(found: Hypotheses, known: Outlines, image: TrainingTile) -> Outlines:
    """The hypotheses that explain what the known objects and the other boxes leave."""
    rings, shape = np.concatenate([found.rings, known.rings]), image.features.shape
    kept = select(rings, np.append(found.merit - 0.3, np.full(len(known), 2.0)), shape)[0][: len(found)]
    taken = np.concatenate([image.boxes[known.without_outline(image.boxes)], image.unknown, image.others])
    boxes = ring_boxes(found.rings)
    free = intersections(boxes, taken).max(axis=1, initial=0) < 0.7 * areas(boxes)
    rows = np.flatnonzero(kept & free & inland(found.rings, shape) & (found.merit > _PLAUSIBLE))
    return Outlines(found.rings[rows], np.full(len(rows), -1), np.ones(len(rows), bool))


def strangeness(boxed: Sequence[Outlines], unboxed: Sequence[Outlines], images: Sequence[TrainingTile]) -> list[Array]:
    """For each image's unboxed objects, the distance to the nearest boxed one in colour, size and shape.

    It is 1 for the median distance of a boxed object to its own nearest, so half of all true look-alikes are within 1.
    """

    def described(parts: Sequence[Outlines]) -> list[Array]:
        rings = np.concatenate([part.rings for part in parts])
        colours = [appearance(part.rings, image.features.colours) for part, image in zip(parts, images, strict=True)]
        sizes = log_sizes(rings)
        return [np.concatenate([one["colour quantiles"] for one in colours]), sizes[:, 1:], sizes @ [[2], [-1]]]

    known, others = described(boxed), described(unboxed)
    spreads = [np.sqrt(block.var(axis=0).sum()) + 0.05 for block in known]
    first, second = (np.hstack([b / s for b, s in zip(blocks, spreads, strict=True)]) for blocks in (known, others))
    usual = np.median(np.sort(squared_distances(first[:500], first), axis=1)[:, 1]) if len(first) > 1 else 3
    distances = np.sqrt(squared_distances(second, first).min(axis=1) / max(usual, 0.05))
    return np.split(distances, np.cumsum(list(map(len, unboxed)))[:-1])


def partly_boxed(images: Sequence[TrainingTile], distances: Sequence[Array]) -> list[bool]:
    """Which images are marked partial, or hold too many look-alikes to have been boxed in full."""
    estimates = np.array([2 * np.count_nonzero(own <= 1) for own in distances])
    boxes = np.array([len(image.boxes) for image in images])
    # A photo without boxes is labelled as background, and its look-alikes are what the labeller means to refuse.
    everywhere = estimates[boxes > 0].sum() >= max(_ABUNDANT * boxes.sum(), _FEWEST)
    noticed = (boxes > 0) & (everywhere | (estimates >= np.maximum(2 * boxes, 3 * _FEWEST)))
    return [image.partial or bool(seen) for image, seen in zip(images, noticed, strict=True)]
