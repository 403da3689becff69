"""Changes to labels, one box at a time, so that two people's changes to one photo both count."""

import math
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from ..base.errors import ShapewrightError
from .dataset import Annotation, Dataset, Photo

T = TypeVar("T")


@dataclass(frozen=True)
class Edit:
    """Draws a box (no `before`), deletes one (no `after`) or changes one. With neither, it changes only the photo."""

    file_name: str
    before: Annotation | None = None
    after: Annotation | None = None
    labelled: bool = False  # Whether the photo, if it is left with no box, is known to show nothing.
    partial: bool | None = None  # The photo's new `partial`, or None to keep it.
    proposed: bool = False  # A model proposed the box, so it is refused if its class has since been renamed.


def drawn_box(
    label: str, box: Sequence[float], polygons: Sequence[Sequence[float]], ignore: bool,
    landmarks: Sequence[float | None] | None = None, name: str = "",
) -> Annotation:  # fmt: skip
    """The annotation that a browser sent. Points are flat lists of x and y, with None for a missing landmark."""
    x0, y0, x1, y1 = map(float, box)
    if not (label.strip() and 0 <= x0 < x1 < math.inf and 0 <= y0 < y1 < math.inf):
        raise ShapewrightError("A box needs a class and an area.")
    rings = tuple(np.array(ring, float).reshape(-1, 2) for ring in polygons)
    points = np.array(landmarks, float).reshape(-1, 2) if landmarks else None
    return Annotation(label, (x0, y0, x1, y1), rings, bool(ignore), points, name=name)


def apply_edits(dataset: Dataset, edits: Sequence[Edit]) -> tuple[Dataset, list[Edit]]:
    """The edited data set, and the edits that someone else's change has overtaken. Making an edit twice is harmless."""
    photos = {photo.file_name: photo for photo in dataset.photos}
    drafts: dict[Photo, _Draft] = {}
    refused = []
    for edit in edits:
        photo = photos.get(edit.file_name)
        if photo is None or (edit.proposed and edit.after and edit.after.label not in dataset.labels):
            refused.append(edit)
            continue
        if photo not in drafts:
            drafts[photo] = _Draft(photo)
        if not drafts[photo].apply(edit):
            refused.append(edit)
    edited = tuple(drafts[photo].finished() if photo in drafts else photo for photo in dataset.photos)
    return replace(dataset, photos=edited), refused


def rename_class(dataset: Dataset, old: str, new: str) -> Dataset:
    """The data set with a class renamed. Giving the name of another class merges the two."""
    if not (new := " ".join(new.split())):
        raise ShapewrightError("Give the class a name.")

    def renamed(photo: Photo) -> Photo:
        objects = tuple(replace(item, label=new) if item.label == old else item for item in photo.objects)
        return photo if objects == photo.objects else replace(photo, objects=objects)

    def rekeyed(by_class: Mapping[str, T]) -> dict[str, T]:
        return {new if name == old else name: by_class.get(new, value) if name == old else value
                for name, value in by_class.items()}  # fmt: skip

    return replace(
        dataset, photos=tuple(map(renamed, dataset.photos)), classes=rekeyed(dataset.classes),
        landmark_names=rekeyed(dataset.landmark_names),
    )  # fmt: skip


def revert(latest: Dataset, before: Dataset, after: Dataset) -> tuple[Dataset, list[str]]:
    """Undo the change from `before` to `after`. Photos that were edited since are kept, and their names given."""
    old, new = ({photo.file_name: photo for photo in version.photos} for version in (before, after))
    photos, kept = [], []
    for photo in latest.photos:
        was, became = old.get(photo.file_name), new.get(photo.file_name)
        if became is None or was is became:
            photos.append(photo)
        elif labelling(photo) == labelling(became):
            photos += [was] if was else []
        elif was and labelling(was) == labelling(became):
            photos.append(replace(photo, split=was.split))
        else:
            photos.append(photo)
            kept.append(photo.file_name)
    fields = ("problems", "classes", "landmark_names")
    restored: dict[str, Any] = {
        name: getattr(before, name) for name in fields if getattr(latest, name) == getattr(after, name)
    }
    return replace(latest, photos=tuple(photos), **restored), kept


def labelling(photo: Photo) -> Hashable:
    """A value that is equal for two versions of a photo if they are labelled alike."""
    return photo.labelled, photo.partial, tuple((_identity(item), _marks(item)) for item in photo.objects)


def _identity(item: Annotation) -> Hashable:
    """A box that went to the browser and back was rounded to two decimals."""
    return item.label, item.ignore, *(round(float(value), 2) for value in item.box)


def _marks(item: Annotation | None) -> Hashable:
    if item is None or item.landmarks is None:
        return ()
    return tuple(np.nan_to_num(item.landmarks, nan=-1).round(2).flat)


class _Draft:
    """A photo's boxes while they are edited, indexed so that thousands of edits stay quick."""

    def __init__(self, photo: Photo) -> None:
        self._photo, self._labelled, self._partial = photo, photo.labelled, photo.partial
        self._objects: list[Annotation | None] = list(photo.objects)
        self._places: dict[Hashable, list[int]] = defaultdict(list)
        for place, item in enumerate(photo.objects):
            self._places[_identity(item)].append(place)

    def apply(self, edit: Edit) -> bool:
        """Whether the edit could be made."""
        before, after = (self._places[_identity(item)] if item else [] for item in (edit.before, edit.after))
        if before:
            # Of two equal boxes the later is meant, since that is the one listed as a repeat.
            moved = edit.after and _marks(edit.before) != _marks(edit.after)
            if moved and _marks(self._objects[before[-1]]) not in (_marks(edit.before), _marks(edit.after)):
                return False
            place = before.pop()
            item, self._objects[place] = self._objects[place], None
            if item and edit.after:
                # Outlines and landmarks belong to the photo, so they stay where they are when their box is mended.
                self._objects[place] = replace(
                    item,
                    label=edit.after.label,
                    box=edit.after.box,
                    ignore=edit.after.ignore,
                    landmarks=(edit.after if moved else item).landmarks,
                )
                after.append(place)
        elif edit.before and not after:
            return False
        elif edit.after and not after:
            after.append(len(self._objects))
            self._objects.append(edit.after)
        self._labelled = edit.labelled
        self._partial = self._partial if edit.partial is None else edit.partial
        return True

    def finished(self) -> Photo:
        objects = tuple(filter(None, self._objects))
        # A photo without boxes is either unlabelled or background, and never partly boxed.
        partial = self._partial and bool(objects)
        return replace(self._photo, objects=objects, labelled=bool(objects) or self._labelled, partial=partial)
