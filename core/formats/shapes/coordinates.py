"""Text cells as coordinates, for every format that lists points."""

import contextlib
from collections.abc import Sequence

import numpy as np

from ...base.arrays import Array
from ..documents import Unreadable
from ..tables import parse_number

_MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "?", "-", "."})


def is_coordinate(cell: str) -> bool:
    try:
        coordinate(cell, ".")
    except Unreadable:
        return False
    return True


def coordinate(cell: str, mark: str) -> float:
    """NaN where the cell says that the point is missing."""
    return np.nan if cell.casefold() in _MISSING else parse_number(cell, mark)


def coordinates(cells: Sequence[str], mark: str) -> Array:
    """Cells x, y, x, y, ... as (p, 2) points. A point that lacks either is missing."""
    values = None
    if mark != ",":
        with contextlib.suppress(ValueError):  # plain numbers, the usual case, convert far faster at once
            values = np.array(cells, float)
    if values is None or not np.isfinite(values).all():
        values = np.array([coordinate(cell, mark) for cell in cells])
    points = values.reshape(-1, 2)
    points[np.isnan(points).any(axis=1)] = np.nan
    return points


def located(cells: Sequence[str], lines: Sequence[int], mark: str) -> Array:
    """As `coordinates`, for points on these lines: an error names the line at fault."""
    try:
        return coordinates(cells, mark)
    except Unreadable as error:
        for number, line in enumerate(lines):
            try:
                coordinates(cells[2 * number : 2 * number + 2], mark)
            except Unreadable:
                raise Unreadable(error.cause, line) from None
        raise


def split_point(text: str, line: int) -> list[str]:
    """The two cells of a line that holds one point."""
    cells = [cell.strip(",") for cell in text.replace(";", " ").split() if cell != ","]
    cells = cells[0].split(",") if len(cells) == 1 else cells
    if len(cells) != 2:
        raise Unreadable(f"A point needs an x and a y, but the line reads {text[:40]!r}.", line)
    return cells
