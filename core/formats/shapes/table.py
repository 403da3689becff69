"""Shapes in CSV: long, with a row a point, or wide, with a row a shape."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice

import numpy as np

from ...data.dataset import Photo, Problem
from ...data.shapes import Shape
from ..documents import Unreadable
from ..files import File
from ..tables import Row, column_key, csv_text, decimal_mark, iter_rows
from .coordinates import is_coordinate
from .records import Columns, gather_long, gather_wide, natural

_SPECIMEN = ("specimen", "shape", "outline", "individual", "sample", "object", "name", "", "file", "filename", "image")
_POINT = ("point", "landmark", "lm", "coord", "vertex", "pt", "node", "order")
_LABEL = ("label", "class", "group", "species", "category")
_ENDINGS = ("", "id", "name", "no", "number", "index")
_AXIS = re.compile(r"(?:coord|pos)?([xyz])(?:coord|coordinate|pos|position|px|mm|cm)?")
_SUMMARIES = frozenset({"total", "totals", "subtotal", "grand total", "sum", "mean", "average"})
_HEADER_WITHIN = 30  # rows
_TOP_ROWS = 500  # these settle the layout and the decimal mark; the rest are read as they come


class NotShapes(Unreadable):
    """A table of something else."""


def read_table(file: File, problems: list[Problem], photo_named: Callable[[str], Photo | None]) -> list[Shape]:
    stream = iter_rows(file.path)
    top = list(islice(stream, _TOP_ROWS))
    columns, start = _layout(top)
    mark = decimal_mark(islice((row[column] for row in top[start:] for column in columns.pairs), 4000))
    rows = _point_rows(chain(top[start:], stream), top[start - 1].cells if start else [], columns, file, problems)
    records = (gather_long if len(columns.pairs) == 2 else gather_wide)(rows, columns, mark)
    if not records:
        raise Unreadable("The table has a header but no points.")
    shapes = []
    for number, (first, points) in enumerate(records, 1):
        name = first[columns.specimen] or (file.name if len(records) == 1 else f"{file.stem} {number}")
        if isinstance(points, Unreadable):
            problems.append(Problem(file.name, f"{name} is left out. {points.cause}", points.line))
        else:
            shapes.append(Shape(name, points, first[columns.label], photo=photo_named(name)))
    return shapes


def table_text(shapes: Sequence[Shape]) -> str:
    rows = (
        (shape.name, shape.label, number, *("" if np.isnan(value) else value for value in point))
        for shape in shapes
        for number, point in enumerate(shape.points.tolist(), 1)
    )
    return csv_text(chain([("specimen", "label", "point", "x", "y")], rows))


def _layout(rows: list[Row]) -> tuple[Columns, int]:
    """What the columns hold, and where in `rows` the points begin."""
    for number, header in enumerate(rows[:_HEADER_WITHIN]):
        if columns := _headed(header):
            return columns, number + 1
    # With no headings, numbers can only be x and y in turn, perhaps after a name.
    for number, row in enumerate(rows[:_HEADER_WITHIN]):
        named = not is_coordinate(row[0])
        count = len(row.cells) - named
        if count and all(map(is_coordinate, row.cells[named:])) and any(row.cells[named:]):
            if count % 2 or count == 4:
                break
            return Columns(list(range(named, len(row.cells))), 0 if named else None), number
        if sum(map(bool, row.cells)) > 1:  # headings, but not of points; a title has one cell
            break
    raise NotShapes("No coordinates found. Head the columns specimen, point, x, y, or else x1, y1, x2, y2 and so on.")


def _point_rows(
    rows: Iterable[Row], header: list[str], columns: Columns, file: File, problems: list[Problem]
) -> Iterator[Row]:
    """Without repeated headers, rows of units, and a spreadsheet's totals, which would pass for a shape."""
    depths = set()
    for row in rows:
        name = row[columns.specimen]
        if name.casefold() in _SUMMARIES:
            problems.append(Problem(file.name, f"The row {name!r} is left out, as a summary of the others.", row.line))
        elif row.cells != header and (name or any(re.search(r"\d", cell) for cell in row.cells)):
            if columns.depth is not None:
                depths.add(row[columns.depth])
            if len(depths) > 1:
                raise Unreadable("The points have three dimensions, and only two are read. Remove the z columns.")
            yield row


def _headed(header: Row) -> Columns | None:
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
        points.sort(key=natural)
    specimen, number = _find(keys, _SPECIMEN), _find(keys, (*_POINT, "index"))
    pairs = [axes[axis][point] for point in points for axis in "xy"]
    spare = [column for column in range(min(pairs)) if column != number and keys[column]]
    label = _find(keys, _LABEL)
    if specimen is None and spare:  # whatever comes before the coordinates is taken to name the shape
        specimen = next((column for column in spare if column != label), label)
    return Columns(pairs, specimen, number, None if label == specimen else label, axes["z"].get(points[0]))


def _find(keys: list[str], names: Iterable[str]) -> int | None:
    """The column that bears the earliest of these names, as in `specimen` or `specimen_id`."""
    wanted = (name + ending for name in names for ending in _ENDINGS if name or ending == "id")
    return next((keys.index(key) for key in wanted if key in keys), None)
