"""A table's rows gathered into shapes. Numbers are packed as they arrive, as a table may have millions of rows."""

import re
import unicodedata
from array import array
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from ...base.arrays import Array
from ..documents import Unreadable
from ..tables import Row
from .coordinates import coordinate, paired

# A shape's first row, and its points or why it has none.
Record = tuple[Row, Array | Unreadable]
# A shape with this share of the points has some missing. One with fewer is a shorter outline.
_NEARLY_WHOLE = 0.8


@dataclass(frozen=True)
class Columns:
    pairs: list[int]  # x, y, x, y, ...
    specimen: int | None = None
    point: int | None = None
    label: int | None = None
    depth: int | None = None


def natural(text: str) -> list[tuple[int, str]]:
    """A sort key by which `p2` comes before `p10`."""
    return [(len(part.lstrip("0")), part.lstrip("0")) for part in re.split(r"(\d+)", text)]


def gather_wide(rows: Iterable[Row], columns: Columns, mark: str) -> list[Record]:
    records: list[Record] = []
    for row in rows:
        try:
            points = paired([coordinate(row[column], mark) for column in columns.pairs])
        except Unreadable as error:
            records.append((row, Unreadable(error.cause, row.line)))
            continue
        count = np.flatnonzero(~np.isnan(points[:, 0])).max(initial=-1) + 1
        records.append((row, points if count >= _NEARLY_WHOLE * len(points) else points[:count]))
    return records


@dataclass
class _Draft:
    first: Row
    values: "array[float]" = field(default_factory=lambda: array("d"))  # of each row: x, y, point, line
    fault: Unreadable | None = None


def gather_long(rows: Iterable[Row], columns: Columns, mark: str) -> list[Record]:
    drafts: dict[object, _Draft] = {}
    numbers: dict[str, int] = {}  # the points' names, in the order in which they first appear
    (x, y), draft, last = columns.pairs, None, None
    for row in rows:
        who = row[columns.specimen], row[columns.label]
        point = numbers.setdefault(row[columns.point], len(numbers))
        if who[0] and who != last:
            draft, last = drafts.setdefault(tuple(map(_as_typed, who)), _Draft(row)), who
        elif draft is None or (not who[0] and row[columns.point] and point == 0):  # unnamed, but numbered afresh
            draft, last = drafts.setdefault(row.line, _Draft(row)), None
        try:
            draft.values.extend((coordinate(row[x], mark), coordinate(row[y], mark), point, row.line))
        except Unreadable as error:
            draft.fault = draft.fault or Unreadable(error.cause, row.line)
    names = [name for name in numbers if name]
    if all(re.search(r"\d", name) for name in names):
        names.sort(key=natural)
    places = np.full(len(numbers), -1)
    places[[numbers[name] for name in names]] = np.arange(len(names))
    mostly_whole = sum(len(draft.values) >= 4 * len(names) for draft in drafts.values()) > len(drafts) / 2
    return [(draft.first, draft.fault or _in_order(draft, places, names, mostly_whole)) for draft in drafts.values()]


def _in_order(draft: _Draft, places: Array, names: list[str], mostly_whole: bool) -> Array | Unreadable:
    table = np.array(draft.values).reshape(-1, 4)
    points, (at, lines) = paired(table[:, :2]), table[:, 2:].T.astype(int)
    if not names:
        return points
    at = places[at]
    if at.min() < 0:
        return Unreadable("A row has no point number.", int(lines[at.argmin()]))
    taken, firsts, copies = np.unique(at, return_index=True, return_inverse=True)
    if (clashes := (np.abs(points - points[firsts][copies]) > 0).any(axis=1)).any():
        row = clashes.argmax()
        return Unreadable(f"Point {names[at[row]]} is given twice, in different places.", int(lines[row]))
    if not mostly_whole or len(taken) < _NEARLY_WHOLE * len(names):
        return points[firsts]
    whole = np.full((len(names), 2), np.nan)  # a row that is absent is a missing point
    whole[taken] = points[firsts]
    return whole


def _as_typed(text: str) -> str:
    """The same for spellings that look alike, such as with a non-breaking space."""
    return " ".join(unicodedata.normalize("NFKC", text).split())
