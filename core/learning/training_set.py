"""The photos and boxes that one class is learnt from."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array, spread
from ..base.errors import ShapewrightError
from ..data.counts import counted
from ..data.dataset import Dataset, Photo
from ..data.limits import MIN_TRAINING_SIDE
from ..geometry.boxes import areas, sizes

MOST_BOXES = 400
MOST_BACKGROUNDS = 120
_GOLDEN = (5**0.5 - 1) / 2
FEWEST_PIXELS = 16.0  # a smaller object has hardly any shape, and is sought only if training shows such


@dataclass(frozen=True, eq=False)
class TrainingSet:
    label: str
    photos: tuple[Photo, ...]  # those that show the class, then those known not to
    sources: Array  # the photo of each box
    boxes: Array
    notes: tuple[str, ...]  # what was left out, and why

    @property
    def smallest(self) -> float:
        """The smallest object worth searching for, as a share of the long side, unless the settings say otherwise."""
        sides = np.array([max(photo.width, photo.height) for photo in self.photos])
        return min(_least(np.sqrt(areas(self.boxes)) / sides[self.sources], 0.02), 0.16)

    @property
    def fewest_pixels(self) -> float:
        """And in pixels."""
        return min(_least(np.sqrt(areas(self.boxes)), FEWEST_PIXELS), FEWEST_PIXELS)


def _least(values: Array, floor: float) -> float:
    """Somewhat under the smallest. It is under `floor` only if small ones are usual, so a stray speck costs no time."""
    return float(max(0.65 * np.quantile(values, 0.02, method="lower"), min(floor, 0.4 * np.median(values))))


def gather(dataset: Dataset, label: str) -> TrainingSet:
    """Beyond the limits it takes an even sample, since more boxes add time and hardly any accuracy."""
    usable = [(photo, _usable(photo.boxes(label))) for photo in dataset.photos]
    showing = [(photo, boxes) for photo, boxes in usable if len(boxes)]
    if not showing:
        raise ShapewrightError(
            f"No box is labelled {label!r}. The classes are: {', '.join(dataset.labels) or 'none'}."
            if label not in dataset.labels
            else f"Every box of {label!r} is under {MIN_TRAINING_SIDE} pixels wide or tall. Draw larger boxes."
        )
    enough = sum(len(boxes) for _, boxes in showing)
    showing = [showing[i] for i in spread(len(showing), MOST_BOXES)]
    sources = np.repeat(np.arange(len(showing)), [len(boxes) for _, boxes in showing])
    kept = spread(len(sources), MOST_BOXES)
    # An unlabelled photo may show the class, so it is no safe background.
    without = [i for i, photo in enumerate(dataset.photos) if photo.labelled and not len(photo.boxes(label))]
    # Multiples of the golden ratio spread evenly, and give every class nearly the same photos, whose HOG they share.
    backgrounds = sorted(sorted(without, key=lambda i: i * _GOLDEN % 1)[:MOST_BACKGROUNDS])
    photos = [photo for photo, _ in showing] + [dataset.photos[i] for i in backgrounds]
    thin = sum(len(photo.boxes(label)) for photo in dataset.photos) - enough
    notes = [
        f"Left out {counted(thin, 'box')} of {label!r} under {MIN_TRAINING_SIDE} pixels wide or tall." * bool(thin),
        f"Learnt {label!r} from an even sample of {len(kept):,} of its {enough:,} boxes." * (len(kept) < enough),
        f"Learnt {label!r} against an even sample of {MOST_BACKGROUNDS} of the {len(without):,} photos without it."
        * (len(without) > MOST_BACKGROUNDS),
    ]
    boxes = np.concatenate([boxes for _, boxes in showing])[kept]
    return TrainingSet(label, tuple(photos), sources[kept], boxes, tuple(filter(None, notes)))


def _usable(boxes: Array) -> Array:
    return boxes[sizes(boxes).min(axis=1) >= MIN_TRAINING_SIDE]


def working_side(smallest: float) -> int:
    """Photos are decoded no larger than this, which still leaves the smallest object enough pixels."""
    return 1000 if smallest >= 0.05 else round(40 / min(smallest, 0.02))
