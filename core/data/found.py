"""Detections as annotations, so that whatever writes labels also writes results."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import overload

from ..geometry.boxes import clipped
from ..geometry.polylines import rings_of
from .dataset import ANY_CLASS, Annotation, Dataset, Photo
from .detections import Detections, Outline

# A model's classes: in its order, or each with its place in that order.
ModelClasses = Sequence[str] | Mapping[str, int]


@dataclass(frozen=True, eq=False)
class Found(Annotation):
    score: float = 1.0
    curves: Outline = ()  # the outline as fitted; `polygons` has it closed up


@overload
def with_detections(photos: Dataset, detections: Sequence[Detections], labels: ModelClasses = ()) -> Dataset: ...
@overload
def with_detections(photos: Sequence[Photo], detections: Sequence[Detections]) -> tuple[Photo, ...]: ...
def with_detections(
    photos: Dataset | Sequence[Photo], detections: Sequence[Detections], labels: ModelClasses = ()
) -> Dataset | tuple[Photo, ...]:
    """The data set or the photos, with their detections in place of their labels.

    Args:
        photos: A `Dataset` keeps its class numbers, so that they do not depend on what was found.
        detections: One `Detections` for each photo.
        labels: `model.labels`. Those that the data set lacks are numbered after its own, by their place here.
    """
    if not isinstance(photos, Dataset):
        return tuple(
            replace(photo, objects=found_objects(photo, found), labelled=True, partial=False)
            for photo, found in zip(photos, detections, strict=True)
        )
    own = class_numbers(photos)
    places = labels if isinstance(labels, Mapping) else {label: place for place, label in enumerate(labels)}
    start = max(own.values(), default=-1) + 1
    classes = own | {label: start + place for label, place in places.items() if label not in own}
    return replace(photos, photos=with_detections(photos.photos, detections), classes=classes)


def found_objects(photo: Photo, found: Detections) -> tuple[Found, ...]:
    boxes = clipped(found.boxes, photo.width, photo.height).tolist()
    rows = zip(found.labels, boxes, found.scores.tolist(), found.outlines, found.landmarks, strict=True)
    return tuple(
        Found(label, tuple(box), rings_of(outline), landmarks=landmarks, score=round(score, 6), curves=outline)
        for label, box, score, outline, landmarks in rows
    )


def class_names(photos: Sequence[Photo]) -> list[str]:
    return sorted({item.label for photo in photos for item in photo.objects})


def class_numbers(dataset: Dataset) -> dict[str, int]:
    """The classes that the source declares, with its numbers, and after them any others in alphabetical order."""
    others = (name for name in class_names(dataset.photos) if name not in dataset.classes and name != ANY_CLASS)
    start = max(dataset.classes.values(), default=-1) + 1
    return {**dataset.classes, **{name: number for number, name in enumerate(others, start)}}


def has_coco_ids(dataset: Dataset) -> bool:
    """Whether the class numbers are COCO's ids, as opposed to places in a list."""
    return any(photo.image_id is not None for photo in dataset.photos)
