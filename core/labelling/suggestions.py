"""A model learnt from the first few boxes, which proposes the rest."""

from collections import Counter
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ..base.errors import ShapewrightError
from ..data.dataset import Dataset, Photo
from ..data.found import Found, found_objects

if TYPE_CHECKING:
    from ..pipeline.model import Model

MIN_BOXES = 3
MAX_BOXES = 24  # of a class; more would slow the proposals more than it helps them
_MAX_BACKGROUNDS = 6
_GROWTH = 1.5
_MAX_PROPOSALS = 50

# One worker for all sessions, so that proposals never take every core from the pages.
_worker = ThreadPoolExecutor(1, "shapewright-proposals")


def teaching_photos(dataset: Dataset) -> tuple[tuple[Photo, ...], Counter[str]]:
    """Enough labelled photos to learn from, and the boxes in them of each class that has enough."""
    photos, counts = [], Counter[str]()
    for photo in dataset.photos:
        labels = [item.label for item in photo.objects if not item.ignore]
        if any(counts[label] < MAX_BOXES for label in labels):
            photos.append(photo)
            counts.update(labels)
    photos += [photo for photo in dataset.photos if photo.labelled and not photo.objects][:_MAX_BACKGROUNDS]
    enough = Counter({label: count for label, count in counts.items() if count >= MIN_BOXES})
    return tuple(replace(photo, split="") for photo in photos), enough


class Proposer:
    """Works in the background. It learns again whenever a class has half as many boxes again."""

    def __init__(self) -> None:
        self._learnt = Counter[str]()
        self._model: Future[Model] | None = None
        self._asked: dict[str, Future[tuple[Found, ...]]] = {}

    def ask(self, dataset: Dataset, photo: Photo) -> Future[tuple[Found, ...]] | None:
        """The proposals for a photo, which stay the same once made. None while there are too few boxes."""
        if photo.file_name not in self._asked:
            photos, counts = teaching_photos(dataset)
            if not counts:
                return None
            if counts.keys() != self._learnt.keys() or any(counts[c] >= _GROWTH * self._learnt[c] for c in counts):
                self._learnt, self._model = counts, _worker.submit(_learn, Dataset(photos), sorted(counts))
            assert self._model is not None
            self._asked[photo.file_name] = _worker.submit(_propose, self._model, photo)
        return self._asked[photo.file_name]

    def asked(self, photo: Photo) -> bool:
        return photo.file_name in self._asked

    def leave(self, photo: Photo) -> None:
        """Drop the work that waits for other photos, so that leafing through builds no queue."""
        for name, future in list(self._asked.items()):
            if name != photo.file_name and (future.cancel() or future.done()):
                del self._asked[name]


def _learn(dataset: Dataset, labels: list[str]) -> "Model":
    from ..pipeline.train import train

    return train(dataset, labels=labels)


def _propose(model: Future["Model"], photo: Photo) -> tuple[Found, ...]:
    """The confident detections, or else the best one: a box to mend is quicker than a box to draw."""
    from ..pipeline.detect import detect_photos

    (found,) = detect_photos(model.result(), [photo], keep_weak=True, outlines=True)
    if not len(found):
        raise ShapewrightError("The model finds nothing here.")
    return found_objects(photo, found.take(np.arange(np.clip((found.scores >= 0.5).sum(), 1, _MAX_PROPOSALS))))
