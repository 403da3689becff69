"""Shapes in CSV: long, with a row a point, or wide, with a row a shape."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain

import numpy as np

from ...base.arrays import Array
from ...data.dataset import Photo, Problem
from ...data.shapes import Shape
from ..documents import Unreadable
from ..files import File
from ..tables import Row, column_key, csv_text, decimal_mark, read_rows
from .coordinates import coordinates, is_coordinate, located

_SPECIMEN = ("specimen", "shape", "outline", "individual", "sample", "object", "name", "", "file", "filename", "image")
_POINT = ("point", "landmark", "lm", "coord", "vertex", "pt", "node", "order")
_LABEL = ("label", "class", "group", "species", "category")
_ENDINGS = ("", "id", "name", "no", "number", "index")
_AXIS = re.compile(r"(?:coord|pos)?([xyz])(?:coord|coordinate|pos|position|px|mm|cm)?")
_HEADER_WITHIN = 30  # rows


class NotShapes(Unreadable):
    """A table of something else."""


@dataclass(frozen=True)
class _Columns:
    pairs: list[int]  # x, y, x, y, ...
    specimen: int | None = None
    point: int | None = None
    label: int | None = None
    depth: int | None = None


def read_table(file: File, problems: list[Problem], photo_named: Callable[[str], Photo | None]) -> list[Shape]:
    columns, rows = _layout(read_rows(file.path))
    if not rows:
        raise Unreadable("The table has a header but no points.")
    if columns.depth is not None and len({row[columns.depth] for row in rows}) > 1:
        raise Unreadable("The points have three dimensions, and only two are read. Remove the z columns.")
    mark = decimal_mark(row[column] for row in rows[: 1 + 4000 // len(columns.pairs)] for column in columns.pairs)
    shapes = []
    found = _long(rows, columns, mark) if len(columns.pairs) == 2 else _wide(rows, columns, mark)
    for number, (first, read) in enumerate(found, 1):
        name = first[columns.specimen] or (file.name if len(found) == 1 else f"{file.stem} {number}")
        try:
            shapes.append(Shape(name, read(), first[columns.label], photo=photo_named(name)))
        except Unreadable as error:
            problems.append(Problem(file.name, f"{name} is left out. {error.cause}", error.line or first.line))
    return shapes


def table_text(shapes: Sequence[Shape]) -> str:
    rows = (
        (shape.name, shape.label, number, *("" if np.isnan(value) else value for value in point))
        for shape in shapes
        for number, point in enumerate(shape.points.tolist(), 1)
    )
    return csv_text(chain([("specimen", "label", "point", "x", "y")], rows))


def _layout(rows: list[Row]) -> tuple[_Columns, list[Row]]:
    for number, header in enumerate(rows[:_HEADER_WITHIN]):
        if columns := _headed(header):
            return columns, [row for row in rows[number + 1 :] if row.cells != header.cells]
    # With no headings, numbers can only be x and y in turn, perhaps after a name.
    cells = rows[0].cells if rows else []
    named = bool(cells) and not is_coordinate(cells[0])
    count = len(cells) - named
    if count % 2 == 0 and (count >= 6 or count == 2) and all(map(is_coordinate, cells[named:])):
        return _Columns(list(range(named, len(cells))), 0 if named else None), rows
    raise NotShapes("No coordinates found. Head the columns specimen, point, x, y, or else x1, y1, x2, y2 and so on.")


def _headed(header: Row) -> _Columns | None:
    keys = [column_key(cell) for cell in header.cells]
    axes: dict[str, dict[str, int]] = {"x": {}, "y": {}, "z": {}}
    for column, key in enumerate(keys):
        if whole := _AXIS.fullmatch(key):
            axis, point = whole[1], ""
        elif part := re.fullmatch(r"(\D*?)([xyz])(\d+)", key):
            axis, point = part[2], part[1] + part[3]
        elif part := re.fullmatch(r"(.+)([xyz])", key):
            axis, point = part[2], part[1]
        elif part := re.fullmatch(r"([xyz])(.+)", key):
            axis, point = part[1], part[2]
        else:
            continue
        if axes[axis].setdefault(point, column) != column and not point:
            raise Unreadable(f"Two columns are headed {axis}. Number them x1, y1, x2, y2, or remove one.", header.line)
    points = [point for point in axes["x"] if point in axes["y"]]
    if "" in points and len(points) < 3:
        points = [""]
    elif len(points) < 3:
        return None
    elif all(re.search(r"\d$", point) for point in points):
        points.sort(key=_natural)
    specimen, number = _find(keys, _SPECIMEN), _find(keys, (*_POINT, "index"))
    pairs = [axes[axis][point] for point in points for axis in "xy"]
    spare = [column for column in range(min(pairs)) if column != number and keys[column]]
    label = _find(keys, _LABEL)
    if specimen is None and spare:  # whatever comes before the coordinates is taken to name the shape
        specimen = next((column for column in spare if column != label), label)
    return _Columns(pairs, specimen, number, None if label == specimen else label, axes["z"].get(points[0]))


def _find(keys: list[str], names: Iterable[str]) -> int | None:
    """The column that bears the earliest of these names, as in `specimen` or `specimen_id`."""
    wanted = (name + ending for name in names for ending in _ENDINGS if name or ending == "id")
    return next((keys.index(key) for key in wanted if key in keys), None)


def _natural(text: str) -> list[tuple[int, str]]:
    """A sort key by which `p2` comes before `p10`."""
    return [(len(part.lstrip("0")), part.lstrip("0")) for part in re.split(r"(\d+)", text)]


# A shape's first row, and how to read its points.
_Found = list[tuple[Row, Callable[[], Array]]]


def _wide(rows: list[Row], columns: _Columns, mark: str) -> _Found:
    def read(row: Row) -> Array:
        points = coordinates([row[column] for column in columns.pairs], mark)
        known = np.flatnonzero(~np.isnan(points[:, 0]))
        count = known[-1] + 1 if len(known) else 0
        # Many blanks at the end of a row pad a shorter outline; a few are missing points.
        return points if count >= 0.8 * len(points) else points[:count]

    return [(row, partial(read, row)) for row in rows]


def _long(rows: list[Row], columns: _Columns, mark: str) -> _Found:
    groups: dict[tuple[str, str, int], list[Row]] = {}
    key = "", "", 0
    for row in rows:
        if name := row[columns.specimen]:
            key = name, row[columns.label], 0
        elif columns.specimen is None and columns.point is not None and row[columns.point] == rows[0][columns.point]:
            key = "", "", row.line  # with no names, the numbering starts again for each shape
        groups.setdefault(key, []).append(row)
    names = list(dict.fromkeys(row[columns.point] for row in rows))
    if all(re.search(r"\d", name) for name in names if name):
        names.sort(key=_natural)
    places = {name: place for place, name in enumerate(filter(None, names))}
    mostly_whole = sum(len(group) >= len(places) for group in groups.values()) > len(groups) / 2

    def read(group: list[Row]) -> Array:
        cells = [row[column] for row in group for column in columns.pairs]
        points = located(cells, [row.line for row in group], mark)
        if not places:
            return points
        taken: dict[int, int] = {}
        for number, row in enumerate(group):
            if (place := places.get(row[columns.point])) is None:
                raise Unreadable("A row has no point number.", row.line)
            earlier = taken.setdefault(place, number)
            if earlier != number and not np.array_equal(points[earlier], points[number], equal_nan=True):
                raise Unreadable(f"Point {row[columns.point]} is given twice, in different places.", row.line)
        if not mostly_whole or len(taken) < 0.8 * len(places):
            return points[[taken[place] for place in sorted(taken)]]
        whole = np.full((len(places), 2), np.nan)  # a row that is absent is a missing point
        whole[list(taken)] = points[list(taken.values())]
        return whole

    return [(group[0], partial(read, group)) for group in groups.values()]
