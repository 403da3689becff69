"""The whole pipeline as a few pictures of one class."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ..data.dataset import Dataset, Photo
from ..data.detections import Detections
from ..deformation.explore import along_mode
from ..geometry.procrustes import fit_similarity
from ..pipeline.detect import detect_photos
from ..pipeline.model import Model
from ..pipeline.stages import Stages
from ..workspace import splits
from . import contours, learning, theme
from .detections import crop_sketch, overlaid, photo_sketch
from .sketch import CHALK, Sketch, Stroke
from .story import Story

_MOST_SEARCHED = 500
_CANDIDATES = 16
_EXAMPLES = 3


def leading_label(data: Dataset) -> str:
    """The class of the first box."""
    return next(item.label for photo in data.photos for item in photo.objects if not item.ignore)


def stage_sketches(evidence: contours.Evidence) -> dict[str, Sketch]:
    """From a boxed photo to the refined shape, by the window that the shape fits best."""
    window = int(evidence.stages.refinement(evidence.group).quality.argmax())
    return {
        "boxes": contours.source_sketch(evidence, window),
        "edges": contours.edge_sketch(evidence, window),
        "pas": contours.pairs_sketch(evidence, window),
        "parts": learning.parts_sketch(evidence),
        "assembly": learning.assembly_sketch(evidence),
        "refinement": learning.round_sketch(evidence),
    }


def searchable(photos: Sequence[Photo]) -> tuple[Photo, ...]:
    """As many as a page can search while someone waits, evenly spread."""
    count = min(len(photos), _MOST_SEARCHED)
    return tuple(photos[index * len(photos) // count] for index in range(count))


def story_photos(data: Dataset) -> tuple[dict[int, Photo], bool]:
    """Some photos to search, by their place among the searchable ones, with those known to hold an object first.

    Also whether they are kept out of training, as they are wherever the data allows.
    """
    held_out = splits.take(data, splits.for_run(data).score).photos
    unseen = held_out or tuple(photo for photo in data.photos if not photo.labelled)
    numbered = sorted(enumerate(searchable(unseen or data.photos)), key=lambda pair: not pair[1].objects)
    return dict(numbered[:_CANDIDATES]), bool(unseen)


def tell_story(data: Dataset, model: Model, stages: Stages) -> Story:
    numbered, unseen = story_photos(data)
    numbers, photos = list(numbered), list(numbered.values())
    found = detect_photos(model, photos)
    order = _most_varied(found)
    examples = [
        overlaid(photo_sketch(photos[n], 960), photos[n], found[n], ("outline", "tags")) for n in order[:_EXAMPLES]
    ]
    evidence = contours.Evidence(stages)
    steps = stage_sketches(evidence) | {
        "modes": _mode_sketch(evidence),
        "detect": _close_up(photos, found, stages.label),
    }
    return Story(stages.label, tuple(examples), tuple(numbers[n] for n in order[:_EXAMPLES]), unseen, steps)


def _most_varied(found: Sequence[Detections]) -> list[int]:
    """Photo numbers, each adding as much as it can to what those before it show."""
    order: list[int] = []
    shown: Counter[str] = Counter()
    while rest := [number for number in range(len(found)) if number not in order]:
        order.append(max(rest, key=lambda n: sum(0.1 ** shown[label] for label in set(found[n].labels))))
        shown.update(set(found[order[-1]].labels))
    return order


def _close_up(photos: Sequence[Photo], found: Sequence[Detections], label: str) -> Sketch:
    for photo, own in zip(photos, found, strict=True):
        if label in own.labels:
            best = own.take(np.array([own.labels.index(label)]))
            return overlaid(crop_sketch(photo, best.boxes[0]), photo, best)
    return photo_sketch(photos[0], 320)


def _mode_sketch(evidence: contours.Evidence) -> Sketch:
    """The two ends of kernel PCA's first mode, and the shape between them."""
    shape, model = evidence.stages.refinement(evidence.group).shape, evidence.stages.modes(evidence.group).kpca
    ends = fit_similarity(along_mode(model, 0, np.linspace(-1, 1, 5)), shape.points) if model.count else ()
    swept = Stroke(tuple(curve for end in ends for curve in shape.curves(end)), theme.KPCA, 2.2)
    return evidence.blank().adding(swept, Stroke(shape.curves(), CHALK, 2))
