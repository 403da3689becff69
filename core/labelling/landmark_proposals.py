"""Landmarks learnt from the first few specimens, and proposed for the rest."""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from ..base.parallel import one_blas_thread
from ..data.crops import ImagePyramid
from ..data.dataset import Annotation, Dataset, Photo
from ..data.images import load_photo
from ..landmarks.placer import Placement
from ..landmarks.stage import MIN_SPECIMENS, LandmarkModel, fit_landmarks, usable_specimens

MOST_PROPOSED = 100  # objects of one photo at a time
_MOST_LEARNT = 60
_GROWTH = 1.25
_SIDE = 2000

# All sessions share one worker. It is not that of the boxes, so neither waits for the other's training.
_worker = ThreadPoolExecutor(1, "shapewright-landmarks")

Proposals = list[tuple[Annotation, Placement]]


@dataclass(frozen=True, eq=False)
class _Learning:
    known: int  # coordinates that it learnt from
    points: int
    model: Future[LandmarkModel]


class LandmarkSuggester:
    """Works in the background, and learns again when a class has a quarter more specimens, or fewer."""

    def __init__(self) -> None:
        self._classes: dict[str, _Learning] = {}
        self._asked: object = None
        self._placing: Future[Proposals] | None = None
        self._placed: dict[tuple[object, ...], Placement] = {}

    def ask(self, dataset: Dataset, photo: Photo, objects: Sequence[Annotation]) -> Future[Proposals] | None:
        """For those of the photo's `objects` that have no landmarks. None if no class of theirs has enough."""
        bare = [item for item in objects if item.landmarks is None and not item.ignore]
        models = {label: model for label in {item.label for item in bare} if (model := self._model(dataset, label))}
        bare = [item for item in bare if item.label in models][:MOST_PROPOSED]
        if (asked := (photo.file_name, [(item.box, models[item.label]) for item in bare])) != self._asked:
            if self._placing:
                self._placing.cancel()
            self._asked, self._placing = asked, _worker.submit(self._place, photo, bare, models) if bare else None
        return self._placing

    def _model(self, dataset: Dataset, label: str) -> Future[LandmarkModel] | None:
        usable = [item.landmarks for _, item in usable_specimens(dataset.photos, label) if item.landmarks is not None]
        if len(usable) < MIN_SPECIMENS:
            return None
        # Counted by their points, so that finishing a specimen counts too.
        count, points = int(np.isfinite(usable).sum()), len(usable[0])
        last = self._classes.get(label)
        if not last or last.points != points or not last.known <= count < _GROWTH * last.known:
            if last:
                last.model.cancel()
            last = self._classes[label] = _Learning(count, points, _worker.submit(_learn, dataset.photos, label))
        return last.model

    @one_blas_thread()
    def _place(self, photo: Photo, objects: list[Annotation], models: dict[str, Future[LandmarkModel]]) -> Proposals:
        """What was placed for the same box by the same model is kept, so an edit in a crowd redoes only its object."""
        image, earlier, proposals = _open(photo), self._placed, []
        self._placed = {}
        for item in objects:
            model = models[item.label]
            if placer := not model.cancelled() and model.result().placer:
                key = photo.file_name, item.box, model
                self._placed[key] = earlier.get(key) or placer.place(image, np.array(item.box))
                proposals.append((item, self._placed[key]))
        return proposals


def _learn(photos: Sequence[Photo], label: str) -> LandmarkModel:
    return fit_landmarks(photos, label, lambda n: _open(photos[n]), np.random.default_rng(0), most=_MOST_LEARNT)


def _open(photo: Photo) -> ImagePyramid:
    return ImagePyramid(load_photo(photo, _SIDE), (photo.width, photo.height))
