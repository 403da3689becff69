"""Landmarks in training and in detection."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..base.arrays import Array, spread
from ..base.graph import stage
from ..base.progress import Progress, quiet
from ..data.counts import counted
from ..data.crops import ImagePyramid
from ..data.dataset import Annotation, Photo
from ..data.detections import Detections
from ..learning.training_set import TrainingSet, working_side
from .placer import Placer
from .training import MarkedObject, learn_placer

MIN_SPECIMENS = 3
MOST_SPECIMENS = 300
_SMALLEST = 4  # pixels across the landmarks


@dataclass(frozen=True, eq=False)
class LandmarkModel:
    placer: Placer | None = None  # None for a class with too few landmarks to learn from
    notes: tuple[str, ...] = ()  # what was left out, and why
    side: int = 0  # photos keep at least this long side, in pixels, to be marked


def with_landmarks(found: Detections, models: Mapping[str, LandmarkModel], image: ImagePyramid) -> Detections:
    """They are placed on the confident rows, and on the best row of each class."""
    placed: list[Array | None] = [None] * len(found)
    for label, model in models.items():
        rows = [row for row, own in enumerate(found.labels) if own == label]
        for row in rows:
            if model.placer and (found.scores[row] >= 0.5 or row == rows[0]):
                placed[row] = model.placer.place(image, found.boxes[row], np.radians(found.angles[row])).points
    return replace(found, landmarks=tuple(placed)) if models else found


@stage()
def learn_landmarks(
    training: TrainingSet, image: Callable[[int], ImagePyramid], rng: np.random.Generator, progress: Progress
) -> LandmarkModel:
    model = fit_landmarks(training.photos, training.label, image, rng, progress)
    return replace(model, side=working_side(training.smallest)) if model.placer else model


def fit_landmarks(
    photos: Sequence[Photo],
    label: str,
    image: Callable[[int], ImagePyramid],
    rng: np.random.Generator,
    progress: Progress = quiet,
    most: int = MOST_SPECIMENS,
) -> LandmarkModel:
    """`image` opens one of `photos` by its number."""
    given = sum(item.label == label and item.landmarks is not None for photo in photos for item in photo.objects)
    if len(usable := usable_specimens(photos, label)) < MIN_SPECIMENS:
        advice = f"They need {MIN_SPECIMENS} objects with the same two or more landmarks, one with none missing."
        return LandmarkModel(notes=(f"The landmarks of {label!r} were not learnt. {advice}",) * bool(given))
    examples = [
        MarkedObject(partial(image, number), np.array(item.box), np.asarray(item.landmarks, float))
        for number, item in (usable[n] for n in spread(len(usable), most))
    ]
    odd = counted(given - len(usable), "object")
    notes = [
        f"Left out the landmarks of {odd} of {label!r}: too few, or another number." * (len(usable) < given),
        f"Learnt the landmarks of {label!r} from an even sample of {most}." * (len(usable) > most),
    ]
    return LandmarkModel(learn_placer(examples, rng, progress), tuple(filter(None, notes)))


def usable_specimens(photos: Sequence[Photo], label: str) -> list[tuple[int, Annotation]]:
    """The objects that have most of the class's usual landmarks, with their photos' numbers. The first has them all."""
    marked = [
        (number, item, item.landmarks[np.isfinite(item.landmarks).all(axis=1)], len(item.landmarks))
        for number, photo in enumerate(photos)
        for item in photo.objects
        if item.label == label and not item.ignore and item.landmarks is not None
    ]
    counts = Counter(count for *_, count in marked)
    usual = max(counts, key=lambda count: (counts[count], count), default=0)
    usable = [
        (number, item, len(known) < count)
        for number, item, known, count in marked
        if count == usual and len(known) >= max(2, count / 2) and np.ptp(known, axis=0).max() >= _SMALLEST
    ]
    usable.sort(key=lambda row: row[2])
    return [(number, item) for number, item, _ in usable] if usable and not usable[0][2] else []
