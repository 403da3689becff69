"""The JSON that `detect` writes: one row a detection, with `bbox` as x, y, width, height."""

import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..base.errors import ShapewrightError
from ..data.dataset import Photo
from ..data.detections import Detections
from .documents import DAMAGE, read_json


def xywh(box: Sequence[float]) -> list[float]:
    x0, y0, x1, y1 = (round(float(value), 2) for value in box)
    return [x0, y0, round(x1 - x0, 2), round(y1 - y0, 2)]


def results_json(photos: Sequence[Photo], detections: Sequence[Detections]) -> str:
    """`detections[i]` belongs to `photos[i]`. A detection takes one line."""
    rows = [
        {
            "file_name": photo.file_name,
            "label": found.labels[row],
            "bbox": xywh(found.boxes[row]),
            "score": float(found.scores[row]),  # unrounded: ties would change a precision-recall curve
            "outline": [np.asarray(curve, float).round(2).tolist() for curve in found.outlines[row]],
        }
        for photo, found in zip(photos, detections, strict=True)
        for row in range(len(found))
    ]
    return "[\n" + ",\n".join(map(json.dumps, rows)) + "\n]\n"


def read_results(path: Path, photos: Sequence[Photo]) -> list[Detections]:
    """What `results_json` wrote, as one `Detections` for each of `photos`."""
    try:
        rows = read_json(path)
    except ShapewrightError as error:
        raise ShapewrightError(f"{path.name}: {error}") from error
    try:
        if not isinstance(rows, list):
            raise TypeError
        by_photo = defaultdict(list)
        for row in sorted(rows, key=lambda row: -float(row["score"])):
            by_photo[row["file_name"]].append(row)
        if unknown := by_photo.keys() - {photo.file_name for photo in photos}:
            raise ShapewrightError(f"{path.name} names {min(unknown)}, which is not among the photos given.")
        return [_detections(by_photo[photo.file_name]) for photo in photos]
    except DAMAGE as error:
        raise ShapewrightError(f"{path.name} is not a list of detections as `detect` writes it.") from error


def _detections(rows: list[dict[str, Any]]) -> Detections:
    boxes = np.array([row["bbox"] for row in rows], float).reshape(len(rows), 4)
    scores = np.array([row["score"] for row in rows], float)
    outlines = tuple(tuple(np.array(c, float).reshape(-1, 2) for c in row.get("outline") or () if c) for row in rows)
    if not all(np.isfinite(part).all() for part in (boxes, scores, *(c for curves in outlines for c in curves))):
        raise ValueError
    boxes[:, 2:] += boxes[:, :2]
    return Detections(tuple(str(row["label"]) for row in rows), boxes, scores, outlines, ((),) * len(rows))
