"""Landmarks on photos as Rohlf's TPS: pixels from the photo's lower left corner, and `-1 -1` for a missing one."""

import math
from collections import Counter, defaultdict

from ...base.errors import ShapewrightError
from ...data.dataset import Dataset
from .names import stem_of, unused


def files(dataset: Dataset) -> dict[str, str]:
    """One file, or one for each count of landmarks, since geomorph and MorphoJ take no mixture."""
    records, taken = defaultdict(list), Counter[str]()
    for photo in dataset.photos:
        marked = [(item, item.landmarks) for item in photo.objects if item.landmarks is not None]
        for item, landmarks in marked:
            points = (
                "-1 -1" if math.isnan(x + y) else f"{x:.5f} {photo.height - y:.5f}" for x, y in landmarks.tolist()
            )
            name = unused(_line(item.name or stem_of(photo)), taken)  # geomorph names its rows by ID.
            lines = [f"LM={len(landmarks)}", *points, f"IMAGE={_line(photo.file_name)}", f"ID={name}"]
            lines += [f"SCALE={1 / photo.calibration.pixels_per_unit:.10g}"] if photo.calibration else []
            records[len(landmarks)].append("\n".join([*lines, f"COMMENT=class: {_line(item.label)}\n"]))
    if not records:
        raise ShapewrightError("No object has landmarks, so there is nothing to write as TPS. `modes` writes outlines.")
    return {f"landmarks{f'-{count}' * (len(records) > 1)}.tps": "".join(rows) for count, rows in records.items()}


def _line(text: str) -> str:
    return " ".join(text.split())
