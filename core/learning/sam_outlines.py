"""SAM's outlines of the training boxes, which the later stages take as if the labels had held them."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import cv2
import numpy as np

from ..base.arrays import Array, spaced
from ..base.graph import stage
from ..base.progress import Progress
from ..data.crops import ImagePyramid
from ..data.dataset import Photo
from ..geometry.boxes import around, bounding, centres, clipped, iou, sizes
from ..geometry.tracing import level_crossings
from ..neural import sam
from .given import given_rings
from .training_set import TrainingSet

_MOSAICS = 10  # at most, for one class
_ACROSS = 3  # crops a side of a mosaic
_SPAN = 1.3  # a crop shows this much of its box's width and height
_MOST_STRETCH = 1.8
_SLACK = 1.04  # a mask is cut off at this multiple of its box
_SPECK = 0.01  # of a mask's area
_FILLED = 0.6  # the least IoU of a box with that of its mask; less is a part of the object
_SMALL = 64  # pixels along a box
_PACKED = 8  # boxes of one class in a photo


@dataclass(frozen=True, eq=False)
class SamOutlines:
    rings: tuple[tuple[Array, ...], ...]  # for each training box, in its photo; none if it was passed over or refused
    tried: int

    def added_to(self, training: TrainingSet) -> TrainingSet:
        """The same photos and boxes, with these outlines as their objects' polygons."""
        boxes = zip(training.sources.tolist(), training.boxes.tolist(), self.rings, strict=True)
        taught = {(source, training.label, *box): rings for source, box, rings in boxes if rings}

        def outlined(number: int, photo: Photo) -> Photo:
            objects = (
                replace(one, polygons=taught.get((number, one.label, *one.box), one.polygons)) for one in photo.objects
            )
            return replace(photo, objects=tuple(objects))

        return replace(training, photos=tuple(outlined(*pair) for pair in enumerate(training.photos)))


def is_neural(neural: bool) -> bool:
    return neural


def teaches_pixels(neural: bool, training: TrainingSet) -> bool:
    """Small or packed objects are outlined better by the pixel classifier's own rounds than by SAM."""
    photos = [training.photos[source] for source in np.unique(training.sources)]
    packed = np.median([_PACKED if one.partial else len(one.boxes(training.label)) for one in photos]) >= _PACKED
    return bool(neural and not packed and np.median(sizes(training.boxes).max(axis=1)) >= _SMALL)


@stage("Outlining the boxes with SAM", cost=10)
def outline_boxes(training: TrainingSet, image: Callable[[int], ImagePyramid], progress: Progress) -> SamOutlines:
    """An even sample of the boxes that have no outline yet.

    SAM's time is the same whatever an image shows, so it is shown mosaics of crops. That also enlarges small objects.
    """
    bare = np.flatnonzero([not rings for rings in given_rings(training)])
    rows, found = spaced(bare, _MOSAICS * _ACROSS**2).tolist(), dict[int, tuple[Array, ...]]()
    for done in range(0, len(rows), _ACROSS**2):
        progress("Outlining the boxes with SAM", done / len(rows))
        own = rows[done : done + _ACROSS**2]
        outlines = _outlined([image(training.sources[row]) for row in own], training.boxes[own])
        found |= dict(zip(own, outlines, strict=True))
    return SamOutlines(tuple(found.get(row, ()) for row in range(len(training.boxes))), len(rows))


def _outlined(images: list[ImagePyramid], boxes: Array) -> list[tuple[Array, ...]]:
    """The rings of one box in each image, from one mosaic."""
    side, extents = sam.SIDE // _ACROSS, sizes(boxes)
    # A crop runs on beyond its photo. If it ended at the box, SAM would take the whole crop for the object.
    views = around(centres(boxes), _SPAN * np.maximum(extents, extents.max(axis=1, keepdims=True) / _MOST_STRETCH))
    mosaic = np.zeros((sam.SIDE, sam.SIDE, 3), np.uint8)
    corners = side * np.array(list(np.ndindex(_ACROSS, _ACROSS)))[: len(boxes)]
    for (x, y), image, view in zip(corners, images, views, strict=True):
        mosaic[y : y + side, x : x + side] = image.cut(view, (side, side))
    embedding, outlines = sam.embed(mosaic), []
    for corner, image, box, view in zip(corners, images, boxes, views, strict=True):
        scale, near = side / sizes(view), clipped(around(centres(box), _SLACK * sizes(box)), image.width, image.height)
        placed, near = (((one.reshape(2, 2) - view[:2]) * scale + corner).ravel() for one in (box, near))
        rings = _traced(embedding.logits(placed), near.round().astype(int))
        whole = rings and iou(bounding(np.concatenate(rings))[None], placed[None]).item() >= _FILLED
        outlines.append(tuple((ring - corner) / scale + view[:2] for ring in rings) if whole else ())
    return outlines


def _traced(logits: Array, window: Array) -> list[Array]:
    """The rings round the positive pixels within a window, without specks and pinholes."""
    field = np.pad(logits[window[1] : window[3], window[0] : window[2]], 1, constant_values=-10)
    mask = (field > 0).view(np.uint8)
    chains = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
    kept = [chain[:, 0] for chain in chains if cv2.contourArea(chain) > max(_SPECK * mask.sum(), 20)]
    return [level_crossings(chain, field)[::2] + window[:2] - 1 for chain in kept]
