"""How many objects of each class were found in each photo."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..base.arrays import Array
from ..data.dataset import Photo
from ..data.detections import Detections


@dataclass(frozen=True, eq=False)
class PhotoCounts:
    photos: tuple[str, ...]
    labels: tuple[str, ...]
    found: Array  # (photos, labels)
    true: Array  # Likewise. It is NaN for a photo that is unlabelled or only partly boxed.


def passing(found: Detections, threshold: float, label: str = "") -> Detections:
    """The detections at or above the threshold, of one class or, if `label` is empty, of all."""
    wanted = np.array([label in ("", own) for own in found.labels], bool)
    return found.take(wanted & (found.scores >= threshold))


def of_class(photo: Photo, label: str) -> Photo:
    """The photo with the true objects of one class or, if `label` is empty, of all."""
    return replace(photo, objects=tuple(item for item in photo.objects if label in ("", item.label) or item.ignore))


def photo_counts(photos: Sequence[Photo], detections: Sequence[Detections], labels: Sequence[str]) -> PhotoCounts:
    tallies = [Counter(own.labels) for own in detections]
    found = np.reshape([tally[label] for tally in tallies for label in labels], (-1, len(labels)))
    true = [
        len(photo.boxes(label)) if photo.labelled and not photo.partial else np.nan
        for photo in photos
        for label in labels
    ]
    return PhotoCounts(tuple(photo.file_name for photo in photos), tuple(labels), found, np.reshape(true, found.shape))


def count_rows(counts: PhotoCounts) -> list[dict[str, str | int]]:
    """A table with a row for each photo. It has columns of true counts if any photo is fully boxed."""
    rows: list[dict[str, str | int]] = [{"Photo": name} for name in counts.photos]
    columns = {"found": counts.found} | ({"true": counts.true} if np.isfinite(counts.true).any() else {})
    for number, row in enumerate(rows):
        for column, label in enumerate(counts.labels):
            for kind, values in columns.items():
                row[f"{label}, {kind}"] = "" if np.isnan(values[number, column]) else int(values[number, column])
    return rows
