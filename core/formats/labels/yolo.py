"""YOLO text, Darknet's and Ultralytics': a class, then a box, a polygon or a pose, as fractions of the photo."""

import re

import numpy as np

from ..documents import Unreadable
from .class_lists import ClassLists
from .lines import fields_of, read_lines
from .masks import unbridged
from .records import RawAnnotation, Reading, bounds, box_corners, number
from .yolo_rows import layout_of

_ROW = re.compile(r"\S{1,80}?([\s,;]+[-+]?[\d.][\d.e+-]*){4}", re.I)
_EXTRA = "Rows have more columns than their box or polygon needs, such as a track id. Those are passed over."


def read(reading: Reading, classes: ClassLists) -> None:
    reading.tentative = True
    image = reading.add_image(stem=reading.file.stem, relative=True, damaged=True)
    lines = read_lines(reading.file.path)
    if lines and not any(_ROW.match(content[:400]) for _, content in lines):
        raise Unreadable("No line is a YOLO row: a class, then x, y, width and height.", lines[0][0])
    reading.tentative, image.damaged = not lines, False
    if known := classes.nearest(reading.file):
        reading.classes, reading.landmark_names = known.numbers, known.landmark_names
    for line, content in lines:
        with reading.attempt("The line", image, line):
            image.annotations.append(_annotation(reading, classes, fields_of(content), line))


def _annotation(reading: Reading, classes: ClassLists, fields: list[str], line: int) -> RawAnnotation:
    known = classes.nearest(reading.file)
    row = layout_of(fields[1:], known.keypoints if known else None)
    if row.extra:
        reading.guess(_EXTRA, line)
    if row.landmarks is not None and not (known and known.keypoints):
        reading.guess("Rows are read as boxes with keypoints, though no data.yaml gives their kpt_shape.", line)

    label, unnamed = fields[0], False
    if not label[:1].isalpha():
        index = number(label)
        if index < 0 or not index.is_integer():
            raise Unreadable(f"{label} is no class number.")
        name = known.names.get(int(index)) if known else None
        label, unnamed = name or str(int(index)), not name
        if unnamed:
            classes.report_unnamed(reading.file, line, int(index))
            reading.classes = {**reading.classes, label: int(index)}

    if row.polygon is None:
        x, y, width, height = row.box
        box: tuple[float, ...] = x - width / 2, y - height / 2, x + width / 2, y + height / 2
    else:
        box = bounds(row.polygon)
    # Among polygons, an object that has no outline is written as the corners of its box.
    rings = () if row.polygon is None or np.array_equal(row.polygon, box_corners(box)) else unbridged(row.polygon)
    return RawAnnotation(label, box, rings, line=line, unnamed=unnamed, landmarks=row.landmarks, scored=row.scored)
