"""The outline in a box, or an outline after a click, from SAM, from a model or from the photo alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import cv2
import numpy as np
import shapely

from ..base.arrays import Array
from ..base.parallel import one_blas_thread
from ..data.crops import ImagePyramid
from ..data.dataset import Annotation, Photo
from ..detection.detector import Detector
from ..geometry.boxes import bounding, centres, clipped, iou, sizes
from ..geometry.polygons import area_of, simplified
from ..geometry.polylines import rings_of
from ..geometry.poses import Poses
from ..neural.sam import Embedding, embed
from . import close_ups
from .guessing import Window, guess_outline
from .mending import mended

if TYPE_CHECKING:
    from ..pipeline.model import Model

_FILLS = 0.7  # the least IoU between a drawn box and the box of a model's outline
_ROOM = 0.15  # round a click beyond the box, as a share of the box's size
_LEAST_TILE = 256
_SPECK = 0.01  # of SAM's mask; smaller holes and pieces are its noise


@dataclass(frozen=True, eq=False)
class Question:
    photo: Photo
    label: str
    box: Array
    outline: tuple[Array, ...] = ()  # as it stands, if there is a click
    clicks: Sequence[Array] = ()  # The last is to be answered. Those before it have made `outline` what it is.


@one_blas_thread()
def answer(
    question: Question, model: Model | None = None, found: Sequence[Annotation] = (), *, neural: bool = False
) -> tuple[Array, ...]:
    """The rings of the object, by the even-odd rule.

    Args:
        model: Its shape of the class outlines the box, if it fits.
        found: What that model has found in the photo.
        neural: SAM answers in place of the model.
    """
    image = close_ups.opened(question.photo)
    if question.clicks:
        window = Window.of(image, _reach(question))
        share = _by_sam(question, window) if neural else None
        return mended(question.outline, question.clicks[-1], window, share)
    window = Window.of(image, question.box)
    rings = window.traced(_by_sam(question, window), _SPECK) if neural else _by_model(question, image, model, found)
    return rings or guess_outline(window)


def _reach(question: Question) -> Array:
    """The box, grown to hold the outline and the click."""
    box, click = question.box, question.clicks[-1]
    room = _ROOM * sizes(box).max() * ((click < box[:2]) | (click > box[2:])).any()
    points = np.vstack([box.reshape(2, 2), *question.outline, click - room, click + room])
    return clipped(bounding(points), question.photo.width, question.photo.height)


def _by_model(
    question: Question, image: ImagePyramid, model: Model | None, found: Sequence[Annotation]
) -> tuple[Array, ...]:
    """An upright shape is fitted in the box. One that may lie at any angle is taken from the detection there."""
    detector = next((one for one in model.classes if one.label == question.label), None) if model else None
    outlines = [item.guess for item in found if item.label == question.label and item.guess]
    if isinstance(detector, Detector) and not detector.proposer.turning.any_angle:
        poses = [Poses.of(question.box, flip) for flip in (False, True)]
        fits = [(one.fit(image, pose), one.usual_quality) for one in detector.outliners for pose in poses]
        rings = rings_of(max(fits, key=lambda pair: pair[0].quality - pair[1])[0].outline)
        outlines = [tuple(map(simplified, rings))] if rings else []
    boxes = np.reshape([bounding(np.vstack(rings)) for rings in outlines], (-1, 4))
    ious = iou(question.box[None], boxes)[0]
    return outlines[ious.argmax()] if ious.max(initial=0) > _FILLS else ()


def _by_sam(question: Question, window: Window) -> Array:
    """SAM's soft mask in the window."""
    image, box, area = window.image, window.pose.boxes, area_of(question.outline)
    tile = _tile(box, image.width, image.height)
    scale = min(1024 / sizes(tile).max(), 1)
    width, height = np.ceil(sizes(tile) * scale).astype(int).tolist()
    seen = close_ups.memory.fetch(
        f"sam {question.photo.content_digest} {tile}", Embedding, lambda: embed(image.cut(tile, (width, height)))
    )

    def in_tile(points: Array) -> Array:
        return (points - tile[:2]) * (width, height) / sizes(tile)

    # Each earlier click now lies on the side that it asked for. The last asks for the side that it is not on.
    clicks = np.reshape(question.clicks, (-1, 2))
    wanted = shapely.contains_xy(area, *clicks.T) ^ (np.arange(len(clicks)) == len(clicks) - 1)
    logits = seen.logits(in_tile(box.reshape(2, 2)).ravel(), in_tile(clicks[wanted]), in_tile(clicks[~wanted]))
    cut = Poses.of(in_tile(box.reshape(2, 2)).ravel()).grown(window.frame.span)
    logits = ImagePyramid(cv2.blur(logits, (3, 3))).warp(cut, window.frame.size)
    return window.cues.seen * (window.frame.outward < 1.1) / (1 + np.exp(-logits.clip(-20, 20)))


def _tile(box: Array, width: int, height: int) -> Array:
    """The part of the photo that SAM looks at. Tiles lie on a grid, so that neighbours share the slow embedding."""
    side = max(2 ** np.ceil(np.log2(3 * sizes(box).max())), _LEAST_TILE)
    size = np.minimum(side, (width, height))
    corner = (np.round(2 * centres(box) / side - 1) * side / 2).clip(0, (width, height) - size)
    return np.concatenate([corner, corner + size])
