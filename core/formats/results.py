"""The JSON that `detect` writes: one row a detection, with `bbox` as x, y, width, height."""

import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..base.arrays import Array
from ..base.errors import ShapewrightError
from ..data.dataset import Photo
from ..data.detections import Detections
from .documents import DAMAGE, read_json


def xywh(box: Sequence[float]) -> list[float]:
    x0, y0, x1, y1 = (round(float(value), 2) for value in box)
    return [x0, y0, round(x1 - x0, 2), round(y1 - y0, 2)]


def results_json(photos: Sequence[Photo], detections: Sequence[Detections], labels: Sequence[str] = ()) -> str:
    """`detections[i]` belongs to `photos[i]`, and `labels` are the model's. A detection takes one line."""
    places = {label: place for place, label in enumerate(labels)}
    rows = [
        {
            "file_name": photo.file_name,
            "label": found.labels[row],
            "bbox": xywh(found.boxes[row]),
            "score": float(found.scores[row]),  # unrounded: ties would change a precision-recall curve
            "angle": round(float(found.angles[row]), 2),
            "group": int(found.groups[row]),
        }
        | ({"class_id": places[found.labels[row]]} if places else {})
        | {"outline": [_listed(curve) for curve in found.outlines[row]]}
        | ({} if (landmarks := found.landmarks[row]) is None else {"landmarks": _listed(landmarks)})
        for photo, found in zip(photos, detections, strict=True)
        for row in range(len(found))
    ]
    return "[\n" + ",\n".join(map(json.dumps, rows)) + "\n]\n"


def _listed(points: Array) -> list[list[float | None]]:
    """JSON has no NaN, so a missing point is two nulls."""
    return np.where(np.isfinite(points), np.asarray(points, float).round(2), np.array(None)).tolist()


def read_results(path: Path, photos: Sequence[Photo]) -> list[Detections]:
    """What `results_json` wrote, as one `Detections` for each of `photos`."""
    return read_results_and_classes(path, photos)[0]


def read_results_and_classes(path: Path, photos: Sequence[Photo]) -> tuple[list[Detections], dict[str, int]]:
    """Also gives each class's place in the model, if the rows agree on it, or else in the alphabet."""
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
        return [_detections(by_photo[photo.file_name], photo) for photo in photos], _places(rows)
    except DAMAGE as error:
        raise ShapewrightError(f"{path.name} is not a list of detections as `detect` writes it.") from error


def _places(rows: list[dict[str, Any]]) -> dict[str, int]:
    pairs = sorted({(int(row.get("class_id", -1)), str(row["label"])) for row in rows})
    places = {label: place for place, label in pairs}
    if len({place for place in places.values() if place >= 0}) == len(pairs):
        return places
    return {label: place for place, label in enumerate(sorted(places))}


def _detections(rows: list[dict[str, Any]], photo: Photo) -> Detections:
    boxes = np.array([row["bbox"] for row in rows], float).reshape(len(rows), 4)
    scores = np.array([row["score"] for row in rows], float)
    outlines = tuple(tuple(_points(curve) for curve in row.get("outline") or () if curve) for row in rows)
    if not all(np.isfinite(part).all() for part in (boxes, scores, *(c for curves in outlines for c in curves))):
        raise ValueError
    boxes[:, 2:] += boxes[:, :2]
    return Detections(
        tuple(str(row["label"]) for row in rows), boxes, scores, outlines,
        angles=np.array([row.get("angle", 0) for row in rows], float),
        groups=np.array([row.get("group", 0) for row in rows], int),
        landmarks=tuple(_points(row["landmarks"]) if row.get("landmarks") else None for row in rows),
        size=(photo.width, photo.height),
    )  # fmt: skip


def _points(listed: list[Any]) -> Array:
    return np.array(listed, float).reshape(-1, 2)
