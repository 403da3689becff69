"""A table's rows gathered into shapes. Numbers are packed as they arrive, as a table may have millions of rows."""

import re
import unicodedata
from array import array
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ...base.arrays import Array
from ..coordinates import coordinate, paired
from ..documents import Unreadable
from ..labels.records import natural_order
from ..tables import Row, column_key
from .columns import Columns

# A shape with this share of the points has some missing. One with fewer is a shorter outline.
_NEARLY_WHOLE = 0.8
_ANOTHER_SHAPE = re.compile(
    r"(side|rep|replicate|repeat|slice|frame|view|session|trial|time|timepoint|day|stage|observer|roi|contour|image"
    r"|file|photo)(id|no|number|name)?"
)


@dataclass(frozen=True, eq=False)
class TableShape:
    name: str
    label: str
    points: Array | Unreadable  # or why it has none
    apart_by: dict[str, str]  # the headings and cells that tell it from other shapes of its name


def gather_wide(rows: Iterable[Row], columns: Columns, mark: str) -> list[TableShape]:
    records = []
    for row in rows:
        points: Array | Unreadable
        try:
            points = paired([coordinate(row[column], mark) for column in columns.pairs])
            count = np.flatnonzero(~np.isnan(points[:, 0])).max(initial=-1) + 1
            points = points if count >= _NEARLY_WHOLE * len(points) else points[:count]
        except Unreadable as error:
            points = Unreadable(error.cause, row.line)
        others = {heading: row[column] for column, heading in columns.others.items()}
        records.append(TableShape(row[columns.specimen], row[columns.label], points, others))
    # Only the first columns that are needed to tell namesakes apart stay in the records.
    keys: list[tuple[str, ...]] = [(record.name,) for record in records]
    for heading in sorted(set(columns.others.values()), key=lambda heading: (not _is_telling(heading), heading)):
        finer = [(*key, record.apart_by[heading]) for key, record in zip(keys, records, strict=True)]
        if columns.specimen is not None and len(set(finer)) > len(set(keys)):
            keys = finer
        else:
            for record in records:
                del record.apart_by[heading]
    return records


def gather_long(rows: Iterable[Row], columns: Columns, mark: str) -> list[TableShape]:
    # Each of these numbers its keys in the order in which they first appear.
    specimens: dict[object, int] = {}
    numbers: dict[str, int] = {}
    cells: dict[int, dict[str, int]] = {column: {} for column in columns.others}
    names: dict[int, tuple[str, str]] = {}
    faults: dict[int, Unreadable] = {}
    (x, y), specimen, last, values, codes = columns.pairs, -1, None, array("d"), array("q")
    for row in rows:
        who = row[columns.specimen], row[columns.label]
        point = numbers.setdefault(row[columns.point], len(numbers))
        if who[0] and who != last:
            specimen, last = specimens.setdefault(tuple(map(_as_typed, who)), len(specimens)), who
            names.setdefault(specimen, who)
        elif specimen < 0 or (not who[0] and row[columns.point] and point == 0):  # Unnamed, but numbered afresh.
            specimen, last = specimens.setdefault(row.line, len(specimens)), None
            names[specimen] = who
        try:
            values.extend((coordinate(row[x], mark), coordinate(row[y], mark)))
        except Unreadable as error:
            values.extend((np.nan, np.nan))
            faults[row.line] = Unreadable(error.cause, row.line)
        codes.extend((row.line, specimen, point))
        for column, seen in cells.items():
            # An empty cell repeats the one above, as merged cells are saved.
            codes.append(seen.setdefault(row[column], len(seen)) if row[column] or not seen else codes[-3 - len(cells)])
    if not values:
        return []
    points, (lines, owners, at, *extras) = paired(values), np.array(codes).reshape(-1, 3 + len(cells)).T
    groups, telling = _told_apart(owners, at, dict(zip(cells, extras, strict=True)), columns.others)
    members = np.split(np.argsort(groups, kind="stable"), np.cumsum(np.bincount(groups))[:-1])
    members.sort(key=lambda member: member[0])
    order = [name for name in numbers if name]
    if all(re.search(r"\d", name) for name in order):
        order.sort(key=natural_order)
    places = np.full(len(numbers), -1)
    places[[numbers[name] for name in order]] = np.arange(len(order))
    mostly_whole = sum(len(member) >= len(order) for member in members) > len(members) / 2
    texts = {column: list(cells[column]) for column in telling}
    records = []
    for member in members:
        fault = next((faults[line] for line in lines[member] if line in faults), None) if faults else None
        found = fault or _in_order(points[member], places[at[member]], lines[member], order, mostly_whole)
        apart_by = {columns.others[column]: texts[column][code[member[0]]] for column, code in telling.items()}
        records.append(TableShape(*names[owners[member[0]]], found, apart_by))
    return records


def _told_apart(
    groups: Array, points: Array, extras: dict[int, Array], headings: dict[int, str]
) -> tuple[Array, dict[int, Array]]:
    """The shape that each row belongs to, and the further columns that were needed to tell.

    Where points are numbered, a column is needed if it parts rows that repeat a number. Where they are not, it must
    have a heading such as `slice`, or cut every specimen into equal runs.
    """

    def within(outer: Array, inner: Array) -> Array:
        return np.unique(outer * (inner.max() + 1) + inner, return_inverse=True)[1]

    def repeats(groups: Array) -> int:
        return len(groups) - 1 - within(groups, points).max()

    numbered = 0 < points.max() < len(points) - 1  # Numbers that run on through the table say nothing.
    telling: dict[int, Array] = {}
    while True:
        options = []
        for column, codes in extras.items():
            sizes = np.bincount(finer := within(groups, codes))
            if len(sizes) == groups.max() + 1 or np.median(sizes) < 3:
                continue
            named = _is_telling(headings[column])
            in_runs = np.count_nonzero(np.diff(finer)) < len(sizes)
            if repeats(finer) < repeats(groups) if numbered else named or (in_runs and not np.ptp(sizes)):
                options.append((repeats(finer) if numbered else 0, not named, len(sizes), column))
        if not options:
            return groups, telling
        column = min(options)[-1]
        groups, telling[column] = within(groups, extras[column]), extras[column]


def _is_telling(heading: str) -> bool:
    return bool(_ANOTHER_SHAPE.fullmatch(column_key(heading)))


def _in_order(points: Array, at: Array, lines: Array, names: list[str], mostly_whole: bool) -> Array | Unreadable:
    """One shape's points, sorted by their places `at` among the `names` of all the table's points."""
    if not names:
        return points
    if at.min() < 0:
        return Unreadable("A row has no point number.", int(lines[at.argmin()]))
    taken, firsts, copies = np.unique(at, return_index=True, return_inverse=True)
    if (clashes := (np.abs(points - points[firsts][copies]) > 0).any(axis=1)).any():
        row = clashes.argmax()
        return Unreadable(f"Point {names[at[row]]} is given twice, in different places.", int(lines[row]))
    if not mostly_whole or len(taken) < _NEARLY_WHOLE * len(names):
        return points[firsts]
    whole = np.full((len(names), 2), np.nan)  # A row that is absent is a missing point.
    whole[taken] = points[firsts]
    return whole


def _as_typed(text: str) -> str:
    """The same for spellings that look alike, such as with a non-breaking space."""
    return " ".join(unicodedata.normalize("NFKC", text).split())
