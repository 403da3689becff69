"""Changes to labels, one box at a time, so that two people's changes to one photo both count."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..base.errors import ShapewrightError
from .dataset import Annotation, Dataset, Photo
from .packing import packed, unpacked


@dataclass(frozen=True)
class Edit:
    """Draws a box (no `before`), deletes one (no `after`) or changes one. With neither, it changes only the photo."""

    file_name: str
    before: Annotation | None = None
    after: Annotation | None = None
    labelled: bool = False  # Whether the photo, if it is left with no box, is known to show nothing.
    partial: bool | None = None  # The photo's new `partial`, or None to keep it.
    proposed: bool = False  # A model proposed the box, so it is refused if its class has since been renamed.
    unchecked: bool | None = None  # The photo's new `unchecked`, or None to keep it.


def drawn_box(
    label: str, box: Sequence[float], polygons: str, ignore: bool,
    landmarks: Sequence[float | None] | None = None, name: str = "", guess: str = "",
) -> Annotation:  # fmt: skip
    """The annotation that a browser sent. Outlines are packed. Landmarks are x, y, x, y ..., with None if missing."""
    x0, y0, x1, y1 = map(float, box)
    if not (label.strip() and 0 <= x0 < x1 < math.inf and 0 <= y0 < y1 < math.inf):
        raise ShapewrightError("A box needs a class and an area.")
    points = np.array(landmarks, float).reshape(-1, 2) if landmarks else None
    return Annotation(
        label, (x0, y0, x1, y1), unpacked(polygons), bool(ignore), points, name=name, guess=unpacked(guess)
    )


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

    def rekeyed[T](by_class: Mapping[str, T]) -> dict[str, T]:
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
    objects = tuple((_identity(item), *(key(item) for key in _DRAWN.values())) for item in photo.objects)
    return photo.labelled, photo.partial, photo.unchecked, objects


def _identity(item: Annotation) -> Hashable:
    """A box that went to the browser and back was rounded to two decimals."""
    return item.label, item.ignore, *(round(float(value), 2) for value in item.box)


def _marks(item: Annotation) -> Hashable:
    return () if item.landmarks is None else tuple(np.nan_to_num(item.landmarks, nan=-1).round(2).flat)


# What is drawn in a box, and how two versions of each are compared.
_DRAWN: dict[str, Callable[[Annotation], Hashable]] = {
    "landmarks": _marks,
    "polygons": lambda item: packed(item.polygons),
    "guess": lambda item: packed(item.guess),
}


def _mended(item: Annotation, before: Annotation, after: Annotation) -> Annotation | None:
    """`item` with what the edit changes, and the rest exactly as it was. None if someone else changed that first."""
    changed = [name for name, key in _DRAWN.items() if key(before) != key(after)]
    if any(_DRAWN[name](item) not in (_DRAWN[name](before), _DRAWN[name](after)) for name in changed):
        return None
    drawn = {name: getattr(after, name) for name in changed}
    return replace(item, label=after.label, box=after.box, ignore=after.ignore, **drawn)


class _Draft:
    """A photo's boxes while they are edited, indexed so that thousands of edits stay quick."""

    def __init__(self, photo: Photo) -> None:
        self._photo, self._labelled, self._partial = photo, photo.labelled, photo.partial
        self._unchecked = photo.unchecked
        self._objects: list[Annotation | None] = list(photo.objects)
        self._places: dict[Hashable, list[int]] = defaultdict(list)
        for place, item in enumerate(photo.objects):
            self._places[_identity(item)].append(place)

    def apply(self, edit: Edit) -> bool:
        """Whether the edit could be made."""
        before, after = (self._places[_identity(item)] if item else [] for item in (edit.before, edit.after))
        if edit.before and before:
            # Of two equal boxes the later is meant, since that is the one listed as a repeat.
            item = self._objects[before[-1]]
            mended = item and edit.after and _mended(item, edit.before, edit.after)
            if edit.after and not mended:
                return False
            place = before.pop()
            self._objects[place] = mended
            if mended:
                after.append(place)
        elif edit.before and not after:
            return False
        elif edit.after and not after:
            after.append(len(self._objects))
            self._objects.append(edit.after)
        self._labelled = edit.labelled
        self._partial = self._partial if edit.partial is None else edit.partial
        self._unchecked = self._unchecked if edit.unchecked is None else edit.unchecked
        return True

    def finished(self) -> Photo:
        objects = tuple(filter(None, self._objects))
        # A photo without boxes is either unlabelled or background, and never partly boxed.
        partial, unchecked = (flag and bool(objects) for flag in (self._partial, self._unchecked))
        labelled = bool(objects) or self._labelled
        return replace(self._photo, objects=objects, labelled=labelled, partial=partial, unchecked=unchecked)
