"""Average precision, detection rates and outline accuracy."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..base.arrays import Array
from ..base.errors import ShapewrightError
from ..data.dataset import Annotation, Photo
from ..data.detections import Detections
from ..geometry.boxes import areas, intersections, iou
from .outlines import outline_match

RATES = (0.3, 0.4)  # false positives an image at which the detection rate is quoted
_HIT = 0.5


@dataclass(frozen=True, eq=False)
class ClassEvaluation:
    """The detections of one class, best first, and its true objects."""

    photos: Array  # of each detection
    rows: Array  # its place among that photo's detections
    scores: Array
    found: Array  # the object that it hit, or -1 for a false alarm
    outlines: Array | None  # (detections, 2, 2): see `outline_match`. None unless every object has a true outline
    object_photos: Array
    object_boxes: Array
    photo_count: int

    @property
    def hits(self) -> Array:
        return self.found >= 0

    @property
    def precision(self) -> Array:
        return np.cumsum(self.hits) / np.arange(1, len(self.found) + 1)

    @property
    def recall(self) -> Array:
        return np.cumsum(self.hits) / len(self.object_boxes)

    @property
    def false_positives_an_image(self) -> Array:
        return np.cumsum(~self.hits) / self.photo_count

    def misses(self, threshold: float) -> Array:
        """The objects that no detection at or above the threshold hit."""
        return np.setdiff1d(np.arange(len(self.object_boxes)), self.found[self.scores >= threshold])

    def false_alarms(self, threshold: float) -> Array:
        return np.flatnonzero(~self.hits & (self.scores >= threshold))

    def figures(self) -> dict[str, float]:
        total, wrong = len(self.object_boxes), self.false_positives_an_image
        figures = {"ap": np.maximum.accumulate(self.precision[::-1])[::-1][self.hits].sum() / total}
        figures |= {f"dr_{rate}": self.hits[wrong <= rate].sum() / total for rate in RATES}
        if self.outlines is not None:
            strict, loose = self.outlines[self.hits & (wrong <= RATES[-1])].swapaxes(0, 1)
            figures["outline_f"] = (2 * strict.prod(axis=1) / (strict.sum(axis=1) + 1e-12)).sum() / total
            figures["coverage_4"], figures["precision_4"] = loose.sum(axis=0) / max(len(loose), 1)
        return {name: float(value) for name, value in figures.items()}


@dataclass(frozen=True, eq=False)
class Evaluation:
    classes: dict[str, ClassEvaluation]  # those that the photos show

    def summary(self) -> dict[str, Any]:
        classes = {label: result.figures() for label, result in self.classes.items()}
        names = dict.fromkeys(name for figures in classes.values() for name in figures)
        mean = {name: float(np.mean([row[name] for row in classes.values() if name in row])) for name in names}
        return {"mean": mean, "classes": classes}


def evaluate(photos: Sequence[Photo], detections: Sequence[Detections], labels: Sequence[str]) -> Evaluation:
    """Give detections made with `keep_weak`. Unlabelled photos are left out, as nothing is known of them."""
    shown = [label for label in labels if any(len(photo.boxes(label)) for photo in photos)]
    if not shown:
        raise ShapewrightError(f"These photos have no true boxes of {', '.join(labels)}, so there is nothing to score.")
    return Evaluation({label: _evaluate_class(photos, detections, label) for label in shown})


def _evaluate_class(photos: Sequence[Photo], detections: Sequence[Detections], label: str) -> ClassEvaluation:
    objects: list[tuple[int, Annotation]] = []
    judged: list[tuple[int, int, float, int]] = []
    for number, (photo, found) in enumerate(zip(photos, detections, strict=True)):
        if not photo.labelled:
            continue
        overlaps = iou(found.boxes, photo.boxes(label))
        excused = intersections(found.boxes, photo.boxes(label, ignored=True)).max(axis=1, initial=0)
        for row in np.argsort(-found.scores, kind="stable"):
            if found.labels[row] != label:
                continue
            if overlaps[row].max(initial=0) >= _HIT:
                best = int(overlaps[row].argmax())
                overlaps[:, best] = 0
                judged.append((number, row, found.scores[row], len(objects) + best))
            elif excused[row] < _HIT * areas(found.boxes[row]):
                judged.append((number, row, found.scores[row], -1))
        objects += [(number, item) for item in photo.objects if item.label == label and not item.ignore]
    judged.sort(key=lambda entry: -entry[2])
    outlines = None
    if all(item.polygons for _, item in objects):
        outlines = np.zeros((len(judged), 2, 2))
        for rank, (number, row, _, hit) in enumerate(judged):
            if hit >= 0:
                outlines[rank] = outline_match(objects[hit][1], detections[number].outlines[row])
    sources, rows, scores, hits = np.reshape(judged, (-1, 4)).T
    return ClassEvaluation(
        sources.astype(int), rows.astype(int), scores, hits.astype(int), outlines,
        np.array([number for number, _ in objects]), np.array([item.box for _, item in objects]),
        sum(photo.labelled for photo in photos),
    )  # fmt: skip
