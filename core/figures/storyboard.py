"""The whole pipeline as a few pictures of one class."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ..crowds.detector import CrowdDetector
from ..data.dataset import Dataset, Photo
from ..data.detections import Detections
from ..deformation.explore import along_mode
from ..detection.detector import LearntShape
from ..geometry.boxes import around, bounding, centres, sizes
from ..geometry.procrustes import fit_similarity
from ..pipeline.detect import detect_photos
from ..pipeline.model import Model
from ..pipeline.stages import Stages
from ..workspace import splits
from . import contours, crowd_learning, crowd_tangles, learning, theme
from .crowd_canvas import ASPECT, close_up, each_in_a_colour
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
    order = _most_varied(found)[:_EXAMPLES]
    detector = next(one for one in model.classes if one.label == stages.label)
    crowds = [one.label for one in model.classes if isinstance(one, CrowdDetector)]
    examples = [_example(photos[n], found[n], crowds) for n in order]
    modes = {"modes": _mode_sketch(detector.shapes[0])}
    best = {"detect": _best_detection(photos, found, stages.label)}
    if isinstance(detector, CrowdDetector):
        steps = _pixel_sketches(stages) | modes | (_tangle_sketches(detector, photos) or best)
    else:
        steps = stage_sketches(contours.Evidence(stages)) | modes | best
    boxes_only = not any(item.polygons for photo in splits.training(data).photos for item in photo.objects)
    places = tuple(numbers[n] for n in order)
    return Story(stages.label, tuple(examples), places, unseen, boxes_only, steps)


def _example(photo: Photo, found: Detections, crowds: Sequence[str]) -> Sketch:
    """Objects of one class that may touch get a colour each, and the picture closes in on them."""
    if len(set(found.labels)) != 1 or found.labels[0] not in crowds:
        return overlaid(photo_sketch(photo, 960), photo, found, ("outline", "tags"))
    box = bounding(found.boxes.reshape(-1, 2))
    # A square photo loses a strip, so that it fills its tile.
    size = np.minimum(sizes(box), ((photo.width, photo.height) / ASPECT).min() * ASPECT / 1.2)
    base, scales = close_up(photo, around(centres(box), size), 900)
    return base.adding(*each_in_a_colour(tuple(outline[0] * scales for outline in found.outlines)))


def _pixel_sketches(stages: Stages) -> dict[str, Sketch]:
    panels = crowd_learning.evidence_panels(stages, 0)
    return {
        "boxes": panels["boxes"].sketch,
        "pixels": panels["foreground"].sketch,
        "outlines": panels["outlines"].sketch,
        "pose": crowd_learning.pose_sketch(crowd_learning.posed_examples(stages), 0, 320),
        "posed": crowd_learning.posed_sketch(stages.shape_prior()),
    }


def _tangle_sketches(detector: CrowdDetector, photos: Sequence[Photo]) -> dict[str, Sketch]:
    """Two steps in resolving the first tangle, if the photos hold any."""
    for tangle in crowd_tangles.find_tangles(crowd_tangles.scenes_of(detector, photos)):
        panels = crowd_tangles.tangle_panels(tangle, crowd_tangles.explain(detector, tangle.scene))
        return {name: panels[name].sketch for name in ("fits", "chosen")}
    return {}


def _most_varied(found: Sequence[Detections]) -> list[int]:
    """Photo numbers, each adding as much as it can to what those before it show."""
    order: list[int] = []
    shown: Counter[str] = Counter()
    while rest := [number for number in range(len(found)) if number not in order]:
        order.append(max(rest, key=lambda n: sum(0.1 ** shown[label] for label in set(found[n].labels))))
        shown.update(set(found[order[-1]].labels))
    return order


def _best_detection(photos: Sequence[Photo], found: Sequence[Detections], label: str) -> Sketch:
    for photo, own in zip(photos, found, strict=True):
        if label in own.labels:
            best = own.take(np.array([own.labels.index(label)]))
            return overlaid(crop_sketch(photo, best.boxes[0]), photo, best)
    return photo_sketch(photos[0], 320)


def _mode_sketch(learnt: LearntShape) -> Sketch:
    """The two ends of kernel PCA's first mode, and the shape between them."""
    shape, model = learnt.shape, learnt.modes.kpca
    ends = fit_similarity(along_mode(model, 0, np.array([-1.0, 1.0])), shape.points) if model.count else ()
    swept = Stroke(tuple(curve for end in ends for curve in shape.curves(end)), theme.KPCA, 2.2)
    return crowd_learning.framed(np.array([shape.points, *ends])).adding(swept, Stroke(shape.curves(), CHALK, 2))
