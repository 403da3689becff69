"""The outlines and landmarks in the JSON that `detect` writes."""

import re
from collections import Counter
from collections.abc import Callable

import numpy as np

from ...data.counts import counted
from ...data.dataset import Photo, Problem
from ...data.shapes import Shape
from ...geometry.polylines import rings_of
from ..documents import DAMAGE, Unreadable, read_json
from ..files import File

THRESHOLD = 0.5  # `detect --all` also lists weaker detections, most of which are false or have an unfitted outline.


def is_detections(file: File) -> bool:
    keys = b'"file_name"', b'"bbox"', b'"score"'
    return bool(re.match(rb"\W*\[\s*\{", file.start)) and all(key in file.start for key in keys)


def read_detections(file: File, problems: list[Problem], photo_named: Callable[[str], Photo | None]) -> list[Shape]:
    shapes = []
    seen: Counter[str] = Counter()
    try:
        rows = read_json(file.path)
        sure = [row for row in rows if float(row["score"]) >= THRESHOLD]
        counts = Counter(row["file_name"] for row in sure)
        for row in sure:
            photo, label = photo_named(file_name := row["file_name"]), str(row["label"])
            seen[file_name] += 1
            name = file_name + f" ({seen[file_name]})" * (counts[file_name] > 1)
            curves = [np.array(curve, float).reshape(-1, 2) for curve in row.get("outline") or ()]
            if row.get("landmarks"):
                points = [point or (None, None) for point in row["landmarks"]]
                shapes.append(Shape(name, np.array(points, float).reshape(-1, 2), label, photo=photo))
            elif rings := rings_of(curves):
                # A closed first curve starts at the same place on every object of its class.
                ordered = len(curves[0]) == len(rings[0]) + 1
                size = (photo.width, photo.height) if photo else None
                shapes.append(Shape(name, rings[0], label, (len(rings[0]),), not ordered, photo, 1, size))
    except DAMAGE as error:
        raise Unreadable("It is not a list of detections as `detect` writes it.") from error
    if weak := len(rows) - len(sure):
        problems.append(Problem(file.name, f"Left out: {counted(weak, 'detection')} scored under {THRESHOLD}."))
    if bare := len(sure) - len(shapes):
        message = f"Left out: {counted(bare, 'detection')} with no outline. Run `detect` without --no-outlines."
        problems.append(Problem(file.name, message))
    return shapes
