"""A model's detections scored against the truth, class by class."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..base.errors import ShapewrightError
from ..data.counts import counted
from ..data.dataset import Dataset, Photo
from ..data.detections import Detections
from .classes import THRESHOLD, ClassEvaluation, evaluate_class

FIGURES = {
    "ap": "AP", "dr_0.3": "Rate at 0.3", "dr_0.4": "Rate at 0.4", "count_error": "Count error",
    "mask_ap": "Mask AP", "mask_ap75": "Mask AP at 0.75", "f1": "Mask F1", "area_error": "Area error",
    "outline_f": "Outline F", "coverage_4": "Outline coverage", "precision_4": "Outline precision",
    "landmark_error": "Landmark error",
}  # fmt: skip
LOWER_IS_BETTER = frozenset({"count_error", "area_error", "landmark_error"})


@dataclass(frozen=True, eq=False)
class Evaluation:
    results: dict[str, ClassEvaluation]  # Every class that the model has learnt or that the photos show.
    learnt: tuple[str, ...]
    partial_photos: int

    @property
    def classes(self) -> dict[str, ClassEvaluation]:
        """The classes that have curves and figures: those that the model has learnt and the photos show."""
        return {label: result for label, result in self.results.items() if result.object_count and label in self.learnt}

    def only(self, label: str) -> Evaluation:
        """The evaluation of one class, or of all if `label` is empty."""
        return replace(self, results={name: result for name, result in self.results.items() if label in ("", name)})

    def summary(self, threshold: float = THRESHOLD) -> dict[str, Any]:
        """The figures of `classes` and their `mean`, the `counts` of every class, and `notes` on what these omit."""
        classes = {label: result.figures(threshold) for label, result in self.classes.items()}
        columns = {name: [row[name] for row in classes.values() if name in row] for name in FIGURES}
        return {
            "mean": {name: float(np.mean(values)) for name, values in columns.items() if values},
            "classes": classes,
            "counts": {label: result.counts(threshold) for label, result in self.results.items()},
            "notes": self.notes(threshold),
        }

    def notes(self, threshold: float = THRESHOLD) -> list[str]:
        notes = []
        for label, result in self.results.items():
            total, wrong = result.object_count, len(result.false_alarms(threshold))
            if label not in self.learnt:
                notes.append(f"The model has not learnt {label}: {counted(total, 'miss')}, which the mean leaves out.")
            elif wrong and not total:
                notes.append(
                    f"No photo has a true {label}: {counted(wrong, 'false alarm')}, which the mean leaves out."
                )
            elif 0 < result.outlined < total:
                notes.append(
                    f"Only {result.outlined:,} of {counted(total, 'box')} of {label} have a true outline, so its masks "
                    "and outlines are not scored."
                )
        if self.partial_photos:
            notes.append(
                f"On {counted(self.partial_photos, 'partly boxed photo')}, unmatched detections are not false alarms, "
                "and counts are not compared."
            )
        return notes


def evaluate(photos: Sequence[Photo], detections: Sequence[Detections], labels: Sequence[str]) -> Evaluation:
    """Score the detections of each photo against its true objects.

    Args:
        photos: The truth. Unlabelled photos are left out. On a partial photo, an unmatched detection is not wrong.
        detections: One for each photo, made with `keep_weak` so that the curves are complete.
        labels: The classes that the model has learnt. True objects of any other class count as misses.
    """
    shown = Dataset(tuple(photos)).labels
    if not set(shown) & set(labels):
        others = f" Their boxes are of {', '.join(shown)}, which the model has not learnt." if shown else ""
        raise ShapewrightError(
            f"These photos have no true boxes of {', '.join(labels)}, so there is nothing to score.{others}"
        )
    results = {label: evaluate_class(photos, detections, label) for label in dict.fromkeys([*labels, *shown])}
    return Evaluation(results, tuple(labels), sum(photo.labelled and photo.partial for photo in photos))
