"""CSV of landmarks on photos: wide, with an object on each row, or long, with a point on each row."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..coordinates import coordinate, paired
from ..documents import Unreadable
from ..names import is_photo_name
from ..tables import Row, column_key, decimal_mark, find_column
from .records import RawImage, Reading, flag, from_landmarks, natural_order, number

_AXIS = re.compile(r"(?P<first>[xy])(?:[\W_]*(?P<number>\d+)|[\W_]+(?P<after>.+))|(?P<before>.*[\d\W_])(?P<last>[xy])")
_NO_LANDMARK = re.compile(r"min|max|bbox|box|cent(er|re|roid)|feret|start|scale|size|resolution|pixels?|[tb][lr]")
_PHOTO = "filename imagename imagefile imagepath filepath image file photo img"
_LABEL = "class classname label category"
_POINT = "landmark landmarkid landmarkname lm keypoint point pointid bodypart part"
_SPECIMEN = "specimen specimenid individual object objectid instance"
_BOX = ("xmin", "ymin", "xmax", "ymax")


def read(reading: Reading, header: Row, rows: list[Row]) -> bool:
    """Whether the table is one of landmarks. If so, it has been read."""
    keys = [column_key(cell) for cell in header.cells]
    if rows and rows[0][0] == "coords" and keys[0] == "bodyparts":  # DeepLabCut's headings take two rows.
        header = replace(
            header, cells=[f"{part} {axis}" for part, axis in zip(header.cells, rows[0].cells, strict=False)]
        )
        rows = rows[1:]
    pairs = _pairs(header)
    # Beside the columns of a box, x and y are its corner or its centre, unless a column numbers the points.
    boxed = {"w", "width", "bboxwidth", "boxwidth", "xmin", "x1", "left"} & set(keys)
    long = "x" in keys and "y" in keys and (not boxed or find_column(keys, _POINT) is not None)
    wide = len(pairs) > 2 or (len(pairs) == 2 and not all(name.isdecimal() for name in pairs))  # x1 to y2 are a box
    if not (rows and (wide or long)):
        return False
    # ImageJ's Results table writes `photo.jpg:name of the selection`.
    named = [column for column, cell in enumerate(rows[0].cells) if is_photo_name(_photo_name(cell))]
    if (photo := find_column(keys, _PHOTO)) is None and (photo := next(iter(named), None)) is None:
        return False
    keys[photo] = ""
    if wide:
        _read_wide(reading, rows, keys, photo, pairs)
        return True
    return _read_long(reading, rows, keys, photo)


def _pairs(header: Row) -> dict[str, tuple[int, int]]:
    """The columns of each landmark's x and y, by its name. Numbered landmarks come in the order of their numbers."""
    axes: dict[str, dict[str, int]] = {}
    for column, cell in enumerate(header.cells):
        if match := _AXIS.fullmatch(re.sub(r"\s*[(\[].*", "", cell[:100].casefold())):
            name = (match["number"] or match["after"] or match["before"]).strip(" _.-:")
            if not _NO_LANDMARK.fullmatch(name):
                axes.setdefault(name, {})[match["first"] or match["last"]] = column
    return {name: (axes[name]["x"], axes[name]["y"]) for name in _ordered(list(axes)) if len(axes[name]) == 2}


def _ordered(names: list[str]) -> list[str]:
    numbered = len({name.rstrip("0123456789") for name in names}) == 1
    return sorted(names, key=natural_order) if numbered else names


def _photo_name(cell: str) -> str:
    before = cell.rpartition(":")[0]
    return before if is_photo_name(before) else cell


def _images(reading: Reading, rows: Sequence[Row], photo: int) -> dict[str, RawImage]:
    lines = {_photo_name(row[photo]): row.line for row in reversed(rows)}
    names = dict.fromkeys(_photo_name(row[photo]) for row in rows if row[photo])
    return {name: reading.add_image(name, labelled=False, line=lines[name]) for name in names}


def _image(images: dict[str, RawImage], cell: str) -> RawImage:
    if not cell:
        raise Unreadable("It names no photo.")
    return images[_photo_name(cell)]


def _points(cells: Sequence[str], mark: str) -> np.ndarray:
    points = paired([coordinate(cell, mark) for cell in cells])
    points[(points == -1).all(axis=1)] = np.nan
    return points


def _finish(reading: Reading, names: Sequence[str]) -> None:
    found = [raw for image in reading.images for raw in image.annotations]
    reading.landmark_names = {raw.label: tuple(names) for raw in found}
    if max((abs(value) for raw in found for value in raw.box), default=2) <= 1.5:
        for image in reading.images:
            image.relative = True


def _read_wide(
    reading: Reading, rows: list[Row], keys: list[str], photo: int, pairs: dict[str, tuple[int, int]]
) -> None:
    columns = [column for pair in pairs.values() for column in pair]
    label, specimen, ignore = (find_column(keys, names) for names in (_LABEL, _SPECIMEN, "ignore"))
    box = [keys.index(name) for name in _BOX] if set(_BOX) <= set(keys) else []
    images, mark = _images(reading, rows, photo), decimal_mark(row[column] for row in rows for column in columns)
    for row in rows:
        with reading.attempt("The row", line=row.line):
            image, points = _image(images, row[photo]), _points([row[column] for column in columns], mark)
            raw = from_landmarks(row[label], points, line=row.line, name=row[specimen], ignore=flag(row[ignore]))
            if any(row[column] for column in box):
                raw = replace(raw, box=tuple(number(row[column], mark) for column in box), boxless=False)
            image.annotations.append(raw)
    _finish(reading, list(pairs))


def _read_long(reading: Reading, rows: list[Row], keys: list[str], photo: int) -> bool:
    x, y = keys.index("x"), keys.index("y")
    label, specimen, point = (find_column(keys, names) for names in (_LABEL, _SPECIMEN, _POINT))
    objects: dict[tuple[str, ...], list[Row]] = {}
    for row in rows:
        objects.setdefault((_photo_name(row[photo]), row[specimen], row[label]), []).append(row)
    if point is not None:
        names = _ordered(list(dict.fromkeys(row[point] for row in rows)))
    else:
        # With no column to number them, points are landmarks only if the photos agree on how many there are.
        ((count, agreeing),) = Counter(map(len, objects.values())).most_common(1)
        if count < 3 or agreeing <= len(objects) / 2:
            return False
        names = [str(index) for index in range(1, count + 1)]
        reading.guess(f"No column numbers the landmarks, so each photo's {count} rows are taken in their order.")
    images, mark = _images(reading, rows, photo), decimal_mark(row[column] for row in rows for column in (x, y))
    for (name, own, class_name), found in objects.items():
        with reading.attempt(f"An object on {name}", line=found[0].line):
            if point is None and len(found) != len(names):
                raise Unreadable(f"It has {len(found)} points where the others have {len(names)}.")
            by_name = dict(zip(names if point is None else (row[point] for row in found), found, strict=True))
            if len(by_name) < len(found):
                raise Unreadable("It has one landmark twice. Add a `specimen` column if the photo shows several.")
            points = _points([by_name[key][axis] if key in by_name else "" for key in names for axis in (x, y)], mark)
            _image(images, name).annotations.append(from_landmarks(class_name, points, line=found[0].line, name=own))
    _finish(reading, names)
    return True
