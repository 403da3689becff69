"""A model learnt from the first few boxes, which proposes the rest."""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ..data.dataset import Dataset, Photo
from ..data.found import Found, found_objects
from ..geometry.boxes import areas
from .taking import as_guess, repeats

if TYPE_CHECKING:
    from ..pipeline.model import Model

MIN_BOXES = 3
MAX_BOXES = 24  # More boxes of a class would slow the proposals more than they help them.
_MAX_BACKGROUNDS = 6
_GROWTH = 1.5
_CROWD = 8  # boxes a photo
_TINY = 0.04  # a box's size, as a share of its photo's long side

Learnt = tuple["Model | None", Sequence[Found]]

# All sessions share one worker, so that proposals never take every core from the pages.
_worker = ThreadPoolExecutor(1, "shapewright-proposals")


def teaching_photos(dataset: Dataset, current: Photo) -> tuple[tuple[Photo, ...], Counter[str]]:
    """Enough labelled photos to learn from, and the number of boxes in them of each class that has enough.

    The `current` photo comes first. It is marked partial, since its other objects are yet to be boxed. Those
    with accepted outlines come next, since they teach the most.
    """
    others = [photo for photo in dataset.photos if photo.file_name != current.file_name]
    others.sort(key=lambda photo: (photo.unchecked, not any(item.polygons for item in photo.objects)))
    photos, counts = [], Counter[str]()
    for photo in (replace(current, partial=True), *others):
        labels = [item.label for item in photo.objects if not item.ignore]
        if any(counts[label] < MAX_BOXES for label in labels):
            photos.append(photo)
            counts.update(labels)
    photos += [photo for photo in others if photo.labelled and not photo.objects][:_MAX_BACKGROUNDS]
    enough = Counter({label: count for label, count in counts.items() if count >= MIN_BOXES})
    return tuple(replace(photo, split="") for photo in photos), enough


def unboxed(proposals: Sequence[Found], photo: Photo) -> list[Found]:
    """The proposals for objects that have no box yet. Once a photo has a box, only confident ones are offered."""
    offered = [item for item in proposals if item.score >= 0.5 or not photo.objects]
    repeated = repeats(offered, photo.objects)
    return [item for row, item in enumerate(offered) if row not in repeated]


class Suggester:
    """Proposes in the background. It learns again when the boxes or outlines grow by half, or a class is renamed."""

    def __init__(self) -> None:
        self._counts = Counter[str]()
        self._outlined = 0
        self._last_model: Model | None = None
        self._taught: dict[tuple[str, tuple[float, float, float, float]], str] = {}
        self._model: Future[Model] | None = None
        self._file_name = ""
        self._search: Future[tuple[Found, ...]] | None = None
        self.earlier: tuple[Found, ...] = ()  # The previous model's proposals, to show while the next one learns.

    def ask(self, dataset: Dataset, photo: Photo) -> Future[tuple[Found, ...]] | None:
        """The search of one photo, boxed objects included. It is None while there are too few boxes to learn from."""
        photos, counts = teaching_photos(dataset, photo)
        labels = {(own.file_name, item.box): item.label for own in photos for item in own.objects}
        renamed = self._counts.keys() - counts.keys() or any(
            self._taught.get(place, label) != label for place, label in labels.items()
        )
        grown = any(self._counts[c] < MAX_BOXES and counts[c] >= _GROWTH * self._counts[c] for c in counts)
        outlined = sum(bool(item.polygons) for own in photos for item in own.objects)
        grown |= self._outlined < min(outlined, MAX_BOXES) and outlined >= _GROWTH * self._outlined
        moved = photo.file_name != self._file_name
        if not (renamed or grown or moved):
            return self._search
        # Work that has not started is dropped, so that quick drawing or leafing builds no queue.
        if renamed or moved:
            self.earlier = ()
        if self._search and not self._search.cancel() and not (renamed or moved) and _succeeded(self._search):
            self.earlier = self._search.result()
        if renamed or grown:
            if self._model:
                self._model.cancel()
            self._counts, self._taught, self._outlined = counts, labels, outlined
            self._model = _worker.submit(_learn, Dataset(photos), sorted(counts)) if counts else None
        self._file_name = photo.file_name
        self._search = _worker.submit(_propose, self._model, photo) if self._model else None
        return self._search

    def learnt(self, photo: Photo) -> Learnt:
        """The latest model that is ready, and what has been found in this photo so far. This never waits."""
        if self._model and _succeeded(self._model):
            self._last_model = self._model.result()
        found = self._search.result() if self._search and _succeeded(self._search) else self.earlier
        return self._last_model, found if photo.file_name == self._file_name else ()


def _succeeded(future: Future[Any]) -> bool:
    return future.done() and not future.exception()


def _learn(dataset: Dataset, labels: list[str]) -> Model:
    from ..pipeline.settings import Settings
    from ..pipeline.train import train

    # Landmarks are learnt and proposed apart, from boxes that a person may have mended.
    boxed = (replace(p, objects=tuple(replace(item, landmarks=None) for item in p.objects)) for p in dataset.photos)
    settings = Settings()
    if is_crowd(dataset.photos):
        settings = replace(settings, proposals=replace(settings.proposals, source="pixels"))
    return train(Dataset(tuple(boxed)), settings, labels=labels)


def is_crowd(photos: Sequence[Photo]) -> bool:
    """Whether a photo usually has many boxes, or several tiny ones. Even trying templates would take too long there."""
    boxed = [photo for photo in photos if photo.objects]
    shares = [np.sqrt(areas(np.array(item.box))) / max(p.width, p.height) for p in boxed for item in p.objects]
    return len(shares) >= len(boxed) * (MIN_BOXES if np.median(shares) < _TINY else _CROWD)


def _propose(model: Future[Model], photo: Photo) -> tuple[Found, ...]:
    """The confident detections, or else the best one, because a box is quicker to mend than to draw."""
    from ..pipeline.detect import detect_photos

    (found,) = detect_photos(model.result(), [photo], keep_weak=True)
    return tuple(map(as_guess, found_objects(photo, found[: max(np.count_nonzero(found.scores >= 0.5), 1)])))
