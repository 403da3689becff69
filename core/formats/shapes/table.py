"""Shapes in CSV or text tables: long, with a row a point, or wide, with a row a shape."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice

import numpy as np

from ...data.dataset import Photo, Problem
from ...data.shapes import Shape
from ..coordinates import is_coordinate
from ..documents import Unreadable, read_text
from ..files import File
from ..tables import Row, csv_text, decimal_mark, iter_rows
from .columns import Columns, NotShapes, find_columns
from .records import gather_long, gather_wide

_SUMMARIES = frozenset({"total", "totals", "subtotal", "grand total", "sum", "mean", "average"})
_TOP_ROWS = 500  # These settle the layout and the decimal mark. The rest are read as they come.


def read_table(file: File, problems: list[Problem], photo_named: Callable[[str], Photo | None]) -> list[Shape]:
    spaced = _is_spaced(file)
    stream = _spaced_rows(file) if spaced else iter_rows(file.path)
    top = list(islice(stream, _TOP_ROWS))
    columns, start = find_columns(top)
    if spaced and not start and not columns.long and _could_be_yolo(top):
        raise NotShapes("These look like YOLO labels. Give them together with their photos.")
    mark = decimal_mark(islice((row[column] for row in top[start:] for column in columns.pairs), 4000))
    rows = _point_rows(chain(top[start:], stream), top[start - 1].cells if start else [], columns, file, problems)
    records = (gather_long if columns.long else gather_wide)(rows, columns, mark)
    if not records:
        raise Unreadable("The table has a header but no points.")
    if columns.doubt:
        problems.append(Problem(file.name, columns.doubt))
    if columns.long and (telling := " and ".join(records[0].apart_by)):
        problems.append(Problem(file.name, f"Rows that differ in {telling} were read as different shapes."))
    shapes, alone = [], len(records) == 1
    for number, record in enumerate(records, 1):
        # A bare number in a column that we merely guessed at says less than the file's name.
        given = "" if alone and columns.name_is_guessed and is_coordinate(record.name) else record.name
        details = ", ".join(f"{heading} {cell}" for heading, cell in record.apart_by.items())
        if details:
            name = f"{given or file.stem} ({details})"
        else:
            name = given or (file.name if alone else f"{file.stem} {number}")
        if isinstance(record.points, Unreadable):
            problems.append(Problem(file.name, f"{name} is left out. {record.points.cause}", record.points.line))
        else:
            shapes.append(Shape(name, record.points, record.label, photo=photo_named(name)))
    return shapes


def table_text(shapes: Sequence[Shape]) -> str:
    rows = (
        (shape.name, shape.label, number, *("" if np.isnan(value) else value for value in point))
        for shape in shapes
        for number, point in enumerate(shape.points.tolist(), 1)
    )
    return csv_text(chain([("specimen", "label", "point", "x", "y")], rows))


def _is_spaced(file: File) -> bool:
    """Whether spaces part the columns, as NumPy and R write them: most lines then end in two spaced numbers."""
    lines = [line.strip() for line in read_text(file.path)[: 1 << 16].splitlines()[:60] if line.strip()]
    number = r"[-+]?\d[\d.]*(,\d+)?([eE][-+]?\d+)?"
    ending = re.compile(rf"(^| ){number} +{number}$")
    return sum(bool(ending.search(line[-80:])) for line in lines) > len(lines) / 2


def _spaced_rows(file: File) -> Iterator[Row]:
    for number, line in enumerate(read_text(file.path).splitlines(), 1):
        if line := " ".join(line.removeprefix("#").replace("\0", "").split()):
            yield Row(number, next(csv.reader([line], delimiter=" ")), " ")


def _could_be_yolo(rows: list[Row]) -> bool:
    """A class number, and then a box or a polygon in shares of the photo."""
    shares = re.compile(r"0(\.\d+)?|1(\.0+)?")
    return all(row[0].isdecimal() and all(map(shares.fullmatch, row.cells[1:5])) for row in rows)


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
