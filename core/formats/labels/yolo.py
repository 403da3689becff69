"""YOLO text, Darknet's and Ultralytics': a class, then a centre and size or a polygon, as fractions of the photo."""

import json
import re
from collections.abc import Sequence

import numpy as np

from ...base.arrays import Array
from ...data.dataset import Photo
from ...geometry.polylines import closed_up
from ..documents import Unreadable
from .class_lists import ClassLists
from .lines import fields_of, read_lines
from .records import Mark, Reading, bounds, box_corners, number, points, ring

_ROW = re.compile(r"\S{1,80}?([\s,;]+[-+]?[\d.][\d.e+-]*){4}", re.I)
_REACH = 2  # a box may pass the border, but a fraction this large is in pixels


def read(reading: Reading, classes: ClassLists) -> None:
    reading.tentative = True
    sheet = reading.sheet(stem=reading.file.stem, relative=True, damaged=True)
    lines = read_lines(reading.file.path)
    if lines and not any(_ROW.match(content[:400]) for _, content in lines):
        raise Unreadable("No line is a YOLO row: a class, then x, y, width and height.", lines[0][0])
    reading.tentative, sheet.damaged = not lines, False
    for line, content in lines:
        with reading.attempt("The line", sheet, line):
            sheet.marks.append(_mark(reading, classes, fields_of(content), line))


def _mark(reading: Reading, classes: ClassLists, fields: list[str], line: int) -> Mark:
    known = classes.nearest(reading.file)
    values = [number(field, ",") if "," in field else number(field) for field in fields[1:]]
    # A fifth value is a confidence.
    if len(values) == 5 or (known and known.keypoints):
        values = values[:4]
    if len(values) < 4 or len(values) % 2:
        raise Unreadable(f"It has {len(fields)} fields: a box has 5, and a polygon an odd number from 7 up.")
    if max(map(abs, values)) > _REACH:
        raise Unreadable("YOLO wants fractions of the photo's size, from 0 to 1, and these look like pixels.")

    label, numbered = fields[0], False
    if not label[:1].isalpha():
        index = number(label)
        if index < 0 or not index.is_integer():
            raise Unreadable(f"{label} is no class number.")
        name = known.names.get(int(index)) if known else None
        label, numbered = name or str(int(index)), not name
        if numbered:
            classes.report_unnamed(reading.file, line, int(index))

    if len(values) == 4:
        x, y, width, height = values
        box = x - width / 2, y - height / 2, x + width / 2, y + height / 2
        return Mark(label, box, line=line, numbered=numbered)
    corners = points(values)
    return Mark(label, bounds(corners), _rings(corners), line=line, numbered=numbered)


def _rings(corners: Array) -> tuple[Array, ...]:
    """Undoes `write`: a plain box is no outline, and a row that comes back to its start goes on with another ring."""
    if np.array_equal(corners, box_corners(bounds(corners))):
        return ()
    returns = np.flatnonzero((corners == corners[0]).all(axis=1))
    if len(returns) < 3 or returns[-1] != len(corners) - 1:
        return ring(corners)
    pieces = [corners[: returns[1]], *(corners[a + 1 : b] for a, b in zip(returns[1:], returns[2:], strict=False))]
    rings = tuple(found for piece in pieces for found in ring(piece))
    return rings if len(rings) == len(pieces) else ring(corners)


def write(photo: Photo, classes: Sequence[str], *, polygons: bool) -> str:
    """All boxes or all polygons, since trainers take no mixture."""
    size, lines = np.array([photo.width, photo.height]), []
    for item in photo.objects:
        box = np.array(item.box, float)
        if not polygons:
            values = np.stack([(box[:2] + box[2:]) / 2, box[2:] - box[:2]])
        elif len(item.polygons) > 1:
            # A row holds one ring, so the others hang from its first point by bridges of no width.
            first, *others = map(closed_up, item.polygons)
            values = np.concatenate([first, *(part for other in others for part in (other, first[:1]))])
        else:
            values = item.polygons[0] if item.polygons else box_corners(item.box)
        fractions = (values / size).clip(0, 1).ravel()
        lines.append(f"{classes.index(item.label)} {' '.join(f'{value:.6f}' for value in fractions)}\n")
    return "".join(lines)


def data_yaml(classes: Sequence[str], splits: set[str]) -> str:
    folder = {split: f"images/{split}".rstrip("/") for split in splits}
    train = folder.get("train") or folder.get("") or "images"
    lines = [f"train: {train}", f"val: {folder.get('val') or folder.get('test') or train}"]
    lines += [f"test: {folder['test']}"] if "test" in folder else []
    lines += ["names:", *(f"  {index}: {json.dumps(name, ensure_ascii=False)}" for index, name in enumerate(classes))]
    return "\n".join(lines) + "\n"
