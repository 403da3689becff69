"""What the columns of a table of points hold, from its headings or, failing those, from its numbers."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from ..coordinates import coordinate, is_coordinate
from ..documents import Unreadable
from ..labels.records import natural_order
from ..tables import Row, column_key, decimal_mark, find_column

_SPECIMEN = ("specimen", "shape", "outline", "individual", "sample", "object", "name", "", "file", "filename", "image")
_POINT = ("point", "landmark", "lm", "coord", "vertex", "pt", "node", "order")
_LABEL = ("label", "class", "group", "species", "category")
_ENDINGS = ("", "id", "name", "no", "number", "index")
_AXIS = re.compile(r"(?:coord|pos)?([xyz])(?:coord|coordinate|pos|position|px|mm|cm)?")
# MorphoJ and R number the coordinates straight through, without saying which is x.
_IN_TURN = re.compile(r"(?:\w*coord|v)\d+")
# These describe a point or a part of a shape, so they neither name shapes nor tell them apart. Most are ImageJ's.
_OF_A_POINT = re.compile(
    r"area|mean|min|max|stddev|mode|median|perim|angle|length|width|height|(raw)?intden|[xy]m|b[xy]|feret\w*"
    r"|score|conf(idence)?|likelihood|visib(le|ility)|missing|(curve|part|segment|\w*type)(id|no)?"
)
_HEADER_WITHIN = 30  # rows
_HEAD_THEM = "Head the columns specimen, point, x, y, or else x1, y1, x2, y2 and so on."
# How far apart numbers three columns apart are, as a share of those two apart. In x, y, z the former share an axis.
_PLAINLY_3D, _PLAINLY_2D = 0.5, 1.25


class NotShapes(Unreadable):
    """A table of something else."""


@dataclass(frozen=True)
class Columns:
    pairs: list[int]  # x, y, x, y, ...
    specimen: int | None = None
    point: int | None = None
    label: int | None = None
    depth: int | None = None
    others: dict[int, str] = field(default_factory=dict)  # the headings of columns that may tell shapes apart
    name_is_guessed: bool = False  # no heading says that `specimen` holds names
    doubt: str = ""  # what the reader should be told about a guess

    @property
    def long(self) -> bool:
        """Whether a row is a point, and not a whole shape."""
        return len(self.pairs) == 2


def find_columns(rows: list[Row]) -> tuple[Columns, int]:
    """What the columns hold, and where the points begin among `rows`, which are the table's first."""
    for number, header in enumerate(rows[:_HEADER_WITHIN]):
        if columns := _headed(header, rows[number + 1 :]):
            return columns, number + 1
    for number, row in enumerate(rows[:_HEADER_WITHIN]):
        first = next((column for column, cell in enumerate(row.cells) if is_coordinate(cell)), len(row.cells))
        if sum(map(bool, row.cells[first:])) > 1 and all(map(is_coordinate, row.cells[first:])):
            return _headless(rows[number:], first), number
        if sum(map(bool, row.cells)) > 1:  # These are headings, but not of points. A title has one cell.
            break
    raise NotShapes(f"No coordinates found. {_HEAD_THEM}")


def _headless(rows: list[Row], first: int) -> Columns:
    """Numbers from the column `first` on are x and y in turn, perhaps after one that numbers the rows."""
    end = len(rows[0].cells)
    end -= not any(row[end - 1] for row in rows)  # Each line ends with a delimiter.
    serial = [row[first] for row in rows]
    whole = len(rows) >= 3 and all(cell.isdecimal() and len(cell) < 19 for cell in serial)
    counts_up = whole and len(rows) >= 5 and set(np.diff(list(map(int, serial)))) == {1}
    numbered = end - first > 2 and (counts_up or (whole and (end - first) % 2 and len(set(serial)) == len(rows)))
    count = end - first - numbered
    if count == 2 and numbered:
        if not counts_up:
            raise _maybe_3d()
        return Columns([end - 2, end - 1], 0 if first else None)
    if count % 2 and not count % 3:
        raise _maybe_3d()
    if count % 2 or count == 4:
        raise NotShapes(f"No coordinates found, as {count} numbers in a row cannot be a shape. {_HEAD_THEM}")
    return _in_turn(Columns(list(range(end - count, end)), 0 if first or numbered else None), rows)


def _in_turn(columns: Columns, rows: list[Row]) -> Columns:
    """Checks columns that are taken for x and y in turn, since 12 points in 3-D have as many numbers as 18 in 2-D."""
    if len(columns.pairs) % 3 or len(columns.pairs) < 12:
        return columns
    cells = [[row[column] for column in columns.pairs] for row in rows[:50]]
    mark = decimal_mark(cell for row in cells for cell in row) or "."
    values = np.array([[coordinate(cell, mark) if is_coordinate(cell) else np.nan for cell in row] for row in cells])
    values = np.nan_to_num(values).reshape(-1, len(columns.pairs))
    two, three = (np.abs(values[:, lag:] - values[:, :-lag]).sum() / (values.shape[1] - lag) for lag in (2, 3))
    if three < _PLAINLY_3D * two:
        raise _maybe_3d()
    if three > _PLAINLY_2D * two:
        return columns
    doubt = f"No heading says which numbers are x and y. They were read as {len(columns.pairs) // 2} points in 2-D, "
    return replace(columns, doubt=doubt + f"but may be {len(columns.pairs) // 3} in 3-D. {_HEAD_THEM}")


def _maybe_3d() -> NotShapes:
    return NotShapes(
        f"The points may be 3-D, and only two of three dimensions can be read. If they are not: {_HEAD_THEM}"
    )


def _headed(header: Row, rows: list[Row]) -> Columns | None:
    headings = header.cells
    if rows and all(len(row.cells) == len(headings) + 1 for row in rows) and any(row.cells[-1] for row in rows):
        headings = ["", *headings]  # R's write.table gives the row names no heading.
    keys = [column_key(cell) for cell in headings]
    pairs, depth = _coordinates(keys, header.line)
    in_turn = [column for column, key in enumerate(keys) if _IN_TURN.fullmatch(key)]
    if not pairs and (len(in_turn) < 6 or len(in_turn) % 2):
        return None
    used = pairs or in_turn
    specimen, point, label = _find(keys, _SPECIMEN), _find(keys, (*_POINT, "index")), _find(keys, _LABEL)
    spare = [
        column for column, key in enumerate(keys)
        if column not in (*used, specimen, point, label, depth) and not _OF_A_POINT.fullmatch(key)
    ]  # fmt: skip
    before = [column for column in (*spare, label) if column is not None and column < min(used)]

    def values(column: int) -> set[str]:
        return {row[column] for row in rows}

    def is_text(column: int) -> bool:
        return not all(map(is_coordinate, values(column)))

    if len(used) > 2:  # A row is a shape, so the best name differs in every row, and is a word.
        guesses = sorted(before, key=lambda column: (len(values(column)) < len(rows), not is_text(column)))
    else:  # A row is a point, so a column that differs in every row cannot name shapes.
        unique = {c for c in (specimen, label, *spare) if c is not None and len(values(c)) == len(rows) > 2}
        if point is None:
            specimen, label = (None if column in unique else column for column in (specimen, label))
        guesses = [column for column in before if column not in unique]
        spare = [column for column in spare if column not in unique]
    guessed = specimen is None
    specimen = next(iter(guesses), None) if guessed else specimen
    others = {column: headings[column] or f"column {column + 1}" for column in spare if column != specimen}
    columns = Columns(used, specimen, point, None if label == specimen else label, depth, others, guessed)
    return columns if pairs else _in_turn(columns, rows)


def _coordinates(keys: list[str], line: int) -> tuple[list[int], int | None]:
    """The columns whose headings say x and y, in turn, and one that says z."""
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
            raise Unreadable(f"Two columns are headed {axis}. Number them x1, y1, x2, y2, or remove one.", line)
    points = [point for point in axes["x"] if point in axes["y"]]
    if "" in points and sum(point.isdecimal() for point in points) < 2:  # Other pairs, as ImageJ's BX, BY, are extras.
        points = [""]
    elif len(points) < 3:
        return [], None
    elif all(re.search(r"\d$", point) for point in points):
        points.sort(key=natural_order)
    return [axes[axis][point] for point in points for axis in "xy"], axes["z"].get(points[0])


def _find(keys: list[str], names: Iterable[str]) -> int | None:
    """The column that bears the earliest of these names, as in `specimen` or `specimen_id`."""
    return find_column(keys, " ".join(name + end for name in names for end in _ENDINGS if name or end == "id"))
