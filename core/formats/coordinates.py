"""Text cells as coordinates, for every format that lists points."""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from ..base.arrays import Array
from .documents import Unreadable
from .tables import parse_number

_MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "?", "-", "."})


def is_coordinate(cell: str) -> bool:
    try:
        coordinate(cell, ".")
    except Unreadable:
        return False
    return True


def coordinate(cell: str, mark: str) -> float:
    """NaN where the cell says that the point is missing."""
    if mark != ",":
        try:  # plain numbers, the usual case, need no more than this
            if not math.isinf(number := float(cell)):
                return number
        except ValueError:
            pass
    return math.nan if cell.casefold() in _MISSING else parse_number(cell, mark)


def paired(values: ArrayLike) -> Array:
    """Numbers x, y, x, y, ... as (p, 2) points. A point that lacks either is missing."""
    points = np.array(values, float).reshape(-1, 2)
    points[np.isnan(points).any(axis=1)] = np.nan
    return points


def points_on(lines: Iterable[tuple[int, str]]) -> Array:
    """The points of numbered lines that hold one each."""
    values = []
    for number, text in lines:
        try:
            values += [coordinate(cell.replace(",", "."), ".") for cell in _split(text)]
        except Unreadable as error:
            raise Unreadable(error.cause, number) from error
    return paired(values)


def _split(text: str) -> list[str]:
    cells = [cell.strip(",") for cell in text.replace(";", " ").split() if cell != ","]
    cells = cells[0].split(",") if len(cells) == 1 else cells
    if len(cells) != 2:
        raise Unreadable(f"A point needs an x and a y, but the line reads {text[:40]!r}.")
    return cells
