"""Detections taken into a data set, to be corrected there."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..base.arrays import Array
from ..data.copies import looks_like
from ..data.dataset import ANY_CLASS, Annotation, Dataset, Photo
from ..data.detections import Detections
from ..data.found import Found, found_objects
from ..data.split import HELD_OUT, has_own_split, leaked
from ..evaluation.matching import match_greedily, overlapping
from ..geometry.boxes import areas
from ..geometry.overlaps import shares_inside
from ..geometry.polygons import simplified

_SAME_OBJECT = 0.4  # The least IoU at which a detection repeats a drawn box.
_IGNORED = 0.7  # A detection with this share of its box in an ignored region belongs to that region.


@dataclass(frozen=True)
class Taken:
    dataset: Dataset
    changed: tuple[int, ...]  # the places in `dataset` of the photos that gained something
    boxes: int  # new ones
    guesses: int  # boxes that were there with no outline, and gained the detection's as a guess
    new_photos: int
    held_out: int  # photos with something to gain that are held out, or are copies of ones that are


def as_guess(item: Found) -> Found:
    """A detection as it may be stored. Its outline is only a guess, and its landmarks are left out."""
    return Found(item.label, item.box, score=item.score, guess=tuple(map(simplified, item.polygons)))


def repeats(found: Sequence[Annotation], drawn: Sequence[Annotation]) -> dict[int, int]:
    """For each of `found` that shows one of the `drawn` objects, the number of that one.

    A drawn box cancels one detection of each class at most, so an object that crosses it is still new.
    """
    known, repeated = _boxes(drawn), dict[int, int]()
    for label in dict.fromkeys(item.label for item in found):
        rows = [row for row, item in enumerate(found) if item.label == label]
        boxes = _boxes([found[row] for row in rows])
        pairs, shared = overlapping(known, boxes)
        ious = shared / (areas(known)[pairs[:, 0]] + areas(boxes)[pairs[:, 1]] - shared)
        # The boxes that have a close match choose first, or else a neighbour that was missed could take it.
        best = np.zeros(len(known))
        np.maximum.at(best, pairs[:, 0], ious)
        ranks = np.argsort(np.argsort(-best, kind="stable"))
        chosen = match_greedily(np.column_stack([ranks[pairs[:, 0]], pairs[:, 1]]), ious, _SAME_OBJECT, len(known))
        repeated |= {rows[row]: number for number, row in pairs[chosen[chosen >= 0]].tolist()}
    return repeated


def take_detections(
    dataset: Dataset, photos: Sequence[Photo], detections: Sequence[Detections], *, release: bool = False
) -> Taken:
    """Add what was detected in `photos` and has no box yet. Photos that the data set lacks join its training photos.

    A model must not be scored against its own answers, so held-out photos and their copies are left alone. With
    `release`, they become training photos instead.
    """
    kept, split = list(dataset.photos), has_own_split(dataset)
    held = [photo for photo in kept if split and photo.split in HELD_OUT]
    by_content = {photo.content_digest: place for place, photo in enumerate(kept)}
    by_name = {(photo.file_name, photo.content_digest): place for place, photo in enumerate(kept)}
    names = {photo.file_name for photo in kept}

    gains = []
    for photo, found in zip(photos, detections, strict=True):
        place = by_name.get((photo.file_name, photo.content_digest), by_content.get(photo.content_digest))
        before = photo if place is None else kept[place]
        after = _with_guesses(before, [as_guess(item) for item in found_objects(photo, found)])
        if after is not before or (place is None and photo.objects):
            gains.append((place, before, after))
    strangers = [after for place, _, after in gains if place is None]
    copies = {
        photo for photo, copy in zip(strangers, leaked(strangers, held), strict=True) if copy or looks_like(photo, held)
    }

    changed, seen, boxes, guesses, held_out = [], set[object](), 0, 0, 0
    for place, before, after in gains:
        if (key := before.content_digest if place is None else place) in seen:  # It was uploaded twice.
            continue
        seen.add(key)
        if after in copies or (place is not None and split and before.split in HELD_OUT):
            held_out += 1
            if not release:
                continue
            after = replace(after, split="train")
        if place is None:
            place, name = len(kept), _unused(after.file_name, names)
            names.add(name)
            # Without a split of its own, a data set may still have every photo marked alike.
            kept.append(replace(after, file_name=name, split="train" if split else kept[0].split, image_id=None))
        else:
            kept[place] = after
        changed.append(place)
        boxes += len(after.objects) - len(before.objects)
        guesses += sum(old is not new for old, new in zip(before.objects, after.objects, strict=False))
    grown = len(kept) - len(dataset.photos)
    return Taken(replace(dataset, photos=tuple(kept)), tuple(sorted(changed)), boxes, guesses, grown, held_out)


def _with_guesses(photo: Photo, found: Sequence[Annotation]) -> Photo:
    """The photo itself, if it has nothing to gain."""
    objects, repeated = list(photo.objects), repeats(found, photo.objects)
    for row, number in repeated.items():
        item = objects[number]
        if found[row].guess and item.label == found[row].label and not (item.polygons or item.guess or item.ignore):
            objects[number] = replace(item, guess=found[row].guess)
    new = []
    for label in dict.fromkeys(item.label for item in found):
        own = [item for row, item in enumerate(found) if item.label == label and row not in repeated]
        ignored = _boxes([item for item in objects if item.ignore and item.label in (label, ANY_CLASS)])
        free = (shares_inside(_boxes(own), ignored) < _IGNORED) & (areas(_boxes(own)) > 0)
        new += [
            Annotation(item.label, item.box, guess=item.guess) for item, wanted in zip(own, free, strict=True) if wanted
        ]
    if not new:
        return photo if tuple(objects) == photo.objects else replace(photo, objects=tuple(objects))
    # The detector may have missed some, and those must not be learnt as background.
    partial = photo.partial or not photo.labelled
    return replace(photo, objects=(*objects, *new), labelled=True, partial=partial, unchecked=True)


def _boxes(objects: Sequence[Annotation]) -> Array:
    return np.array([item.box for item in objects], float).reshape(-1, 4)


def _unused(name: str, names: set[str]) -> str:
    free, number = name, 1
    while free in names:
        number += 1
        free = f"{number}/{name}"
    return free
