"""Boxes that look wrong, found before they can spoil a shape."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array, spread
from ..base.cache import MemoryCache
from ..base.digest import digest
from ..base.parallel import thread_map
from ..base.progress import Progress, quiet
from ..contours.gradients import HALF, gradient_cells, mirrored
from ..data.crops import ImagePyramid
from ..data.dataset import Annotation, Dataset, Photo
from ..data.images import BadPhoto, load_photo
from ..geometry.boxes import iou, sizes

MIN_SIDE = 16  # A box needs this many pixels along its longer side.
MIN_PEERS = 5
_SIDE, _CELL, _MARGIN = 64, 8, 0.25
_REPEAT = 0.85  # Two boxes with this IoU mark the same object.
_FLAT = 2.0  # A crop that varies by fewer grey levels is blank.
_REFERENCES = 400
_UNLIKE = 0.6  # A crop is odd below this share of its class's usual similarity.
_SPREADS = 1.5


@dataclass(frozen=True)
class OddCrop:
    photo: Photo
    item: Annotation
    reason: str


def odd_crops(dataset: Dataset, progress: Progress = quiet, cache: MemoryCache | None = None) -> list[OddCrop]:
    """Boxes that are tiny, blank or repeated, or unlike the rest of their class in proportions or in looks.

    Ignored boxes are judged too, or leaving one out would make the next look odd.
    """

    def look(photo: Photo) -> list[Array | str]:
        key = digest("odd crops", str(photo.source), [(item.label, item.box) for item in photo.objects])
        return cache.fetch(key, list, lambda: _views(photo)) if cache else _views(photo)

    photos = [photo for photo in dataset.photos if photo.objects]
    odd, classes = [], defaultdict(list)
    for photo, views in zip(photos, thread_map(look, photos, progress, "Looking at the crops"), strict=True):
        for item, view in zip(photo.objects, views, strict=True):
            if isinstance(view, str):
                odd.append(OddCrop(photo, item, view))
            else:
                classes[item.label].append((photo, item, view))
    for members in classes.values():
        if len(members) >= MIN_PEERS:
            reasons = _strangers(np.array([item.box for _, item, _ in members]), np.array([m[2] for m in members]))
            odd += [OddCrop(*members[index][:2], reason) for index, reason in reasons.items()]
    return sorted(odd, key=lambda crop: (crop.item.label, crop.photo.file_name))


def _views(photo: Photo) -> list[Array | str]:
    """For each box, its edge directions, or what is wrong with it taken alone."""
    boxes, labels = np.array([item.box for item in photo.objects]), np.array([item.label for item in photo.objects])
    shrinkage = max(sizes(boxes).max(axis=1).min() / (2 * _SIDE), 1)
    try:
        pyramid = ImagePyramid(load_photo(photo, max(int(max(photo.width, photo.height) / shrinkage), _SIDE)))
    except BadPhoto:
        return ["The photo is damaged"] * len(boxes)
    views: list[Array | str] = []
    scale = pyramid.width / photo.width
    for index, box in enumerate(boxes):
        wider = box + _MARGIN * np.concatenate([-sizes(box), sizes(box)])
        if ((iou(box[None], boxes[:index])[0] > _REPEAT) & (labels[:index] == labels[index])).any():
            views.append("Boxed twice")
        elif sizes(box).max() < MIN_SIDE:
            views.append("Too small to show a shape")
        elif pyramid.cut(box * scale, (_SIDE, _SIDE)).std(axis=(0, 1)).max() < _FLAT:
            views.append("Blank")
        else:
            views.append(gradient_cells(pyramid.cut(wider * scale, (_SIDE, _SIDE)), _CELL).astype(np.float16))
    return views


def _strangers(boxes: Array, cells: Array) -> dict[int, str]:
    """Each crop is set against its nearest few, so that a class may have several viewpoints."""
    peers = spread(len(boxes), _REFERENCES)
    itself = np.arange(len(boxes))[:, None] == peers
    nearest = int(np.clip(len(peers) // 6, 2, 20))

    vectors = _directions(cells)
    likeness = np.maximum(vectors @ vectors[peers].T, vectors @ _directions(mirrored(cells[peers])).T)
    likeness = np.sort(np.where(itself, -1, likeness), axis=1)[:, -nearest:].mean(axis=1)
    usual = np.median(likeness)
    deviation = 1.48 * np.median(abs(likeness - usual))
    unlike = likeness < min(_UNLIKE * usual, usual - _SPREADS * deviation)
    reasons = dict.fromkeys(np.flatnonzero(unlike).tolist(), "Looks unlike the others")

    aspects = np.log(np.divide(*sizes(boxes).T))
    gaps = np.sort(np.where(itself, np.inf, abs(aspects[:, None] - aspects[peers])), axis=1)[:, nearest - 1]
    for index in np.flatnonzero(gaps > max(np.log(1.8), 6 * np.median(gaps))).tolist():
        reasons[index] = f"Much {'wider' if aspects[index] > np.median(aspects) else 'taller'} than the others"
    return reasons


def _directions(cells: Array) -> Array:
    """Unit vectors of where the edges of each direction gather, which plain texture does not show."""
    turns = cells[..., :HALF].astype(np.float32)
    vectors = (turns - turns.mean(axis=(1, 2), keepdims=True)).reshape(len(cells), -1)
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
