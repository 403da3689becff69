"""The detections of one class set against its true objects: as boxes, outlines, masks, counts and landmarks."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..base.arrays import Array
from ..data.dataset import Annotation, Photo
from ..data.detections import Detections
from ..geometry.boxes import areas
from .landmarks import has_landmarks, landmark_errors
from .masks import mask_overlaps
from .matching import Matches, match_greedily, overlapping
from .outlines import outline_match

RATES = (0.3, 0.4)  # The false positives an image at which the detection rate is quoted.
THRESHOLD = 0.5  # Training calibrates the scores so that this threshold works best.
_HIT, _TIGHT_HIT = 0.5, 0.75  # The least IoU of a match.


@dataclass(frozen=True, eq=False)
class MaskMatches:
    loose: Matches  # At a mask IoU of 0.5.
    tight: Matches  # At a mask IoU of 0.75.
    area_errors: Array  # For each detection of `loose`, |area / true area - 1|; NaN for a false alarm.

    def figures(self, threshold: float) -> dict[str, float]:
        passing = self.loose.scores >= threshold
        errors = self.area_errors[passing & self.loose.hits]
        return {
            "mask_ap": self.loose.average_precision,
            "mask_ap75": self.tight.average_precision,
            "f1": 2 * len(errors) / (passing.sum() + self.loose.object_count),
            "area_error": float(np.median(errors)) if len(errors) else 1.0,
        }


@dataclass(frozen=True, eq=False)
class ClassEvaluation(Matches):
    """The matches by box, and what else the truth allows to be measured."""

    object_photos: Array
    object_boxes: Array
    complete: Array  # For each photo, whether all of its objects are boxed.
    outlined: int  # The number of true objects that have an outline.
    masks: MaskMatches | None  # None unless every object has an outline.
    outlines: Array | None  # Likewise. The `outline_match` of each object found by 0.4 false positives an image.
    landmark_error: float | None  # None unless both the truth and the detections have landmarks.

    @property
    def false_positives_an_image(self) -> Array:
        return np.cumsum(~self.hits) / max(self.complete.sum(), 1)

    def counts(self, threshold: float = THRESHOLD) -> dict[str, int]:
        misses, wrong = len(self.misses(threshold)), len(self.false_alarms(threshold))
        return {"objects": self.object_count, "misses": misses, "false_alarms": wrong}

    def figures(self, threshold: float = THRESHOLD) -> dict[str, float]:
        """The threshold affects only `f1`, `area_error` and `count_error`."""
        total, wrong = self.object_count, self.false_positives_an_image
        figures = {"ap": self.average_precision}
        figures |= {f"dr_{rate}": self.hits[wrong <= rate].sum() / total for rate in RATES}
        if self.outlines is not None:
            strict, loose = self.outlines.swapaxes(0, 1)
            figures["outline_f"] = (2 * strict.prod(axis=1) / (strict.sum(axis=1) + 1e-12)).sum() / total
            figures["coverage_4"], figures["precision_4"] = loose.sum(axis=0) / max(len(loose), 1)
        if self.masks:
            figures |= self.masks.figures(threshold)
        true, found = (
            np.bincount(photos, minlength=len(self.complete))[self.complete]
            for photos in (self.object_photos, self.photos[self.scores >= threshold])
        )
        if true.any():
            figures["count_error"] = np.abs(found - true).sum() / true.sum()
        if self.landmark_error is not None:
            figures["landmark_error"] = self.landmark_error
        return {name: float(value) for name, value in figures.items()}


def evaluate_class(photos: Sequence[Photo], detections: Sequence[Detections], label: str) -> ClassEvaluation:
    parts = [
        _PhotoMatcher(photo, found, label, number)
        for number, (photo, found) in enumerate(zip(photos, detections, strict=True))
        if photo.labelled
    ]
    objects = [item for part in parts for item in part.objects]
    boxes, _ = _ranked(parts, [part.by_box() for part in parts])
    complete = np.array([photo.labelled and not photo.partial for photo in photos])
    outlined = sum(bool(item.polygons) for item in objects)
    outlines = masks = None
    if objects and outlined == len(objects):
        early = boxes.hits & (np.cumsum(~boxes.hits) / max(complete.sum(), 1) <= RATES[-1])
        hits = zip(boxes.found[early], boxes.photos[early], boxes.rows[early], strict=True)
        outlines = np.reshape(
            [outline_match(objects[k], detections[n].outlines[row]) for k, n, row in hits], (-1, 2, 2)
        )
        loose, ratios = _ranked(parts, [part.by_mask(_HIT) for part in parts])
        tight, _ = _ranked(parts, [part.by_mask(_TIGHT_HIT) for part in parts])
        masks = MaskMatches(loose, tight, np.abs(ratios - 1))
    landmark_error = None
    if any(map(has_landmarks, objects)) and any(points is not None for part in parts for points in part.landmarks):
        landmark_error = float(np.nanmean([error for part in parts for error in part.landmark_errors()]))
    return ClassEvaluation(
        **vars(boxes),
        object_photos=np.array([part.number for part in parts for _ in part.objects], int),
        object_boxes=np.reshape([item.box for item in objects], (-1, 4)),
        complete=complete, outlined=outlined, outlines=outlines, masks=masks, landmark_error=landmark_error,
    )  # fmt: skip


class _PhotoMatcher:
    """One class in one photo. Each way of matching gives, for every detection, its object or -1, and a measurement."""

    def __init__(self, photo: Photo, found: Detections, label: str, number: int) -> None:
        self.number, self.found = number, found
        self.objects: list[Annotation] = [item for item in photo.objects if item.label == label and not item.ignore]
        order = np.argsort(-found.scores, kind="stable").tolist()
        self.rows = np.array([row for row in order if found.labels[row] == label], int)
        self.landmarks = [found.landmarks[row] for row in self.rows]
        boxes, true = found.boxes[self.rows], photo.boxes(label)
        self.pairs, shared = overlapping(boxes, true)
        self.ious = shared / (areas(boxes)[self.pairs[:, 0]] + areas(true)[self.pairs[:, 1]] - shared)
        # An unmatched detection is not wrong on a partly boxed photo, nor on a crowd or a difficult object.
        self.excused = np.full(len(boxes), photo.partial)
        pairs, shared = overlapping(boxes, photo.boxes(label, ignored=True))
        self.excused[pairs[shared >= _HIT * areas(boxes)[pairs[:, 0]], 0]] = True

    def by_box(self) -> tuple[Array, Array]:
        return self._match(self.pairs, self.ious, self.ious, _HIT)

    def by_mask(self, least: float) -> tuple[Array, Array]:
        """The measurement is the ratio of the found area to the true one."""
        return self._match(*self._mask_overlaps, least)

    def landmark_errors(self) -> Array:
        """Only the best detections take part, as many as there are objects, so that guessing widely earns nothing."""
        counted = (self.by_box()[0] >= 0) | ~self.excused
        best = counted & (np.cumsum(counted) <= len(self.objects))
        return landmark_errors(self.landmarks, self.objects, self.pairs[best[self.pairs[:, 0]]])

    @cached_property
    def _mask_overlaps(self) -> tuple[Array, Array, Array]:
        outlines = [self.found.outlines[row] for row in self.rows] if self.objects else []
        return mask_overlaps(outlines, [item.polygons for item in self.objects], _HIT)

    def _match(self, pairs: Array, ious: Array, measurements: Array, least: float) -> tuple[Array, Array]:
        chosen = match_greedily(pairs, ious, least, len(self.rows))
        # An unmatched detection has chosen -1, which picks the value that is appended here.
        return np.append(pairs[:, 1], -1)[chosen], np.append(measurements, np.nan)[chosen]


def _ranked(parts: Sequence[_PhotoMatcher], matched: Sequence[tuple[Array, Array]]) -> tuple[Matches, Array]:
    """The matches of all photos in order of score, and their measurements. Objects are numbered across photos."""
    tables, count = [np.empty((0, 5))], 0
    for part, (found, measurements) in zip(parts, matched, strict=True):
        columns = np.full(len(found), part.number), part.rows, part.found.scores[part.rows]
        table = np.column_stack([*columns, np.where(found >= 0, found + count, -1), measurements])
        tables.append(table[(found >= 0) | ~part.excused])
        count += len(part.objects)
    table = np.concatenate(tables)
    photos, rows, scores, found, measurements = table[np.argsort(-table[:, 2], kind="stable")].T
    return Matches(photos.astype(int), rows.astype(int), scores, found.astype(int), count), measurements
