"""Changes to labels, one box at a time, so that two people's changes to one photo both count."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..base.errors import ShapewrightError
from .dataset import Annotation, Dataset, Photo

_SAME_PIXELS = 0.011  # a box that went to the browser and back was rounded


@dataclass(frozen=True)
class Edit:
    """Draws a box (no `before`), deletes one (no `after`) or changes one. With neither, it only sets `labelled`."""

    file_name: str
    before: Annotation | None = None
    after: Annotation | None = None
    labelled: bool = False  # whether the photo, if it is left with no box, is known to show nothing


def drawn_box(label: str, box: Sequence[float], polygons: Sequence[Sequence[float]], ignore: bool) -> Annotation:
    """From what a browser sent."""
    x0, y0, x1, y1 = map(float, box)
    if not (label.strip() and 0 <= x0 < x1 < math.inf and 0 <= y0 < y1 < math.inf):
        raise ShapewrightError("A box needs a class and an area.")
    return Annotation(label, (x0, y0, x1, y1), tuple(np.array(r, float).reshape(-1, 2) for r in polygons), bool(ignore))


def apply_edits(dataset: Dataset, edits: Sequence[Edit]) -> tuple[Dataset, list[Edit]]:
    """The edited data set, and the edits whose box someone else changed first. Making an edit twice does no harm."""
    photos, refused = list(dataset.photos), []
    places = {photo.file_name: index for index, photo in enumerate(photos)}
    for edit in edits:
        place = places.get(edit.file_name)
        if place is not None and (edited := _edited(photos[place], edit)):
            photos[place] = edited
        else:
            refused.append(edit)
    return replace(dataset, photos=tuple(photos)), refused


def rename_class(dataset: Dataset, old: str, new: str) -> Dataset:
    """Giving the name of another class merges the two."""
    if not (new := " ".join(new.split())):
        raise ShapewrightError("Give the class a name.")

    def renamed(photo: Photo) -> Photo:
        objects = tuple(replace(item, label=new) if item.label == old else item for item in photo.objects)
        return photo if objects == photo.objects else replace(photo, objects=objects)

    return replace(dataset, photos=tuple(map(renamed, dataset.photos)))


def _edited(photo: Photo, edit: Edit) -> Photo | None:
    objects = list(photo.objects)
    before, after = _find(objects, edit.before), _find(objects, edit.after)
    if before is not None and edit.after:
        # An outline belongs to the photo, so it stays where it is when its box is mended.
        objects[before] = replace(edit.after, polygons=objects[before].polygons)
    elif before is not None:
        del objects[before]
    elif edit.before and after is None:
        return None
    elif edit.after and after is None:
        objects.append(edit.after)
    return replace(photo, objects=tuple(objects), labelled=bool(objects) or edit.labelled)


def _find(objects: Sequence[Annotation], wanted: Annotation | None) -> int | None:
    if wanted is None:
        return None
    # From the end, so that of two equal boxes the later one, which is the one listed as a repeat, is meant.
    for index, item in reversed(list(enumerate(objects))):
        alike = (item.label, item.ignore) == (wanted.label, wanted.ignore)
        if alike and all(abs(a - b) < _SAME_PIXELS for a, b in zip(item.box, wanted.box, strict=True)):
            return index
    return None
