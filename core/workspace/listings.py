"""Data sets turned into stored records and back."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from ..base.arrays import Array
from ..base.digest import digest
from ..base.errors import ShapewrightError
from ..data.dataset import Annotation, Dataset, Photo
from .records import Listing, StoredObject, StoredPhoto

PHOTO_FILE = r"[0-9a-f]{32}(\.[a-z0-9]{1,5})?"


def to_listing(dataset: Dataset) -> Listing:
    return Listing(
        tuple(map(to_stored, dataset.photos)), dataset.problems, dict(dataset.classes), dict(dataset.landmark_names)
    )


def from_listing(listing: Listing, where: Path | Mapping[str, str]) -> Dataset:
    """`where` is the folder of the photos' files, or the path of each."""
    photos = tuple(from_stored(photo, where) for photo in listing.photos)
    return Dataset(photos, listing.problems, listing.classes, listing.landmark_names)


@lru_cache(maxsize=32)
def content_key(dataset: Dataset) -> str:
    return digest(
        [
            (
                photo.content_digest,
                photo.file_name,
                photo.objects,
                photo.labelled,
                photo.split,
                photo.partial,
                photo.unchecked,
            )
            for photo in dataset.photos
        ]
    )


def sources(dataset: Dataset) -> dict[str, str]:
    """Where each photo's file is now, for a process that is handed only the listing."""
    return {file_of(photo): str(photo.source.absolute()) for photo in dataset.photos}


def file_of(photo: Photo) -> str:
    """The name under which a photo's bytes are kept."""
    try:
        name = photo.content_digest + photo.source.suffix.lower()
    except OSError as error:
        raise ShapewrightError(f"Cannot read {photo.file_name}: {error.strerror}.") from error
    return name if re.fullmatch(PHOTO_FILE, name) else photo.content_digest


def to_stored(photo: Photo) -> StoredPhoto:
    objects = tuple(
        StoredObject(
            item.label,
            tuple(map(float, item.box)),
            _flat(item.polygons),
            bool(item.ignore),
            None if item.landmarks is None else tuple(None if np.isnan(v) else float(v) for v in item.landmarks.flat),
            item.name,
            _flat(item.guess),
        )
        for item in photo.objects
    )
    return StoredPhoto(photo.file_name, file_of(photo), photo.width, photo.height, objects, **_facts(photo))


def from_stored(stored: StoredPhoto, where: Path | Mapping[str, str]) -> Photo:
    if not re.fullmatch(PHOTO_FILE, stored.file):
        raise ShapewrightError("A data set is damaged: it names a photo outside its project.")
    source = where / stored.file if isinstance(where, Path) else Path(where[stored.file])
    objects = tuple(map(_annotation, stored.objects))
    photo = Photo(stored.file_name, source, stored.width, stored.height, objects, **_facts(stored))
    vars(photo)["content_digest"] = stored.file[:32]  # known already, so the file need not be read for it
    return photo


def _annotation(stored: StoredObject) -> Annotation:
    x0, y0, x1, y1 = stored.box
    rings, guess = (tuple(np.array(ring).reshape(-1, 2) for ring in own) for own in (stored.polygons, stored.guess))
    landmarks = None if stored.landmarks is None else np.array(stored.landmarks, float).reshape(-1, 2)
    return Annotation(stored.label, (x0, y0, x1, y1), rings, stored.ignore, landmarks, name=stored.name, guess=guess)


def _flat(rings: Sequence[Array]) -> tuple[tuple[float, ...], ...]:
    return tuple(tuple(np.asarray(ring, float).ravel().tolist()) for ring in rings)


def _facts(photo: Photo | StoredPhoto) -> dict[str, Any]:
    """The fields that are stored just as they are."""
    names = ("labelled", "split", "partial", "calibration", "image_id", "folder", "unchecked")
    return {name: getattr(photo, name) for name in names}
