"""The syntax of Rohlf's TPS files. Their y runs upwards, and `-1 -1` is a missing point."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array
from .coordinates import points_on
from .documents import Unreadable
from .tables import parse_number

Line = tuple[int, str]
_START = re.compile(r"LM3?\s*=", re.I)


@dataclass(frozen=True, eq=False)
class TpsSpecimen:
    points: Array  # as written: the landmarks, then the open curves, then the closed outlines
    curves: tuple[int, ...]  # the number of points in each curve and outline
    closed: int  # how many of them, counted from the end, are outlines
    scale: float | None  # units a pixel
    fields: dict[str, str]  # such as IMAGE and ID, by their names in capitals


def tps_records(text: str) -> Iterator[list[Line]]:
    """The numbered lines of each specimen."""
    record: list[Line] = []
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if _START.match(line):
            if record:
                yield record
            record = [(number, line)]
        elif record and line.strip("\x1a") and not line.startswith("#"):
            record.append((number, line))
    if record:
        yield record


def tps_specimen(record: list[Line]) -> TpsSpecimen:
    fields: dict[str, Line] = {}
    blocks: list[tuple[Line, list[Line], bool]] = []  # Each has its count, its points and whether it is closed.
    taking = closed = False
    for number, line in record:
        key, equals, value = (part.strip() for part in line.partition("="))
        if equals:
            fields[key.upper()] = number, value
            closed = key.upper() == "OUTLINES" or (closed and key.upper() != "CURVES")
            if taking := key.upper() in ("LM", "POINTS"):
                blocks.append(((number, value), [], closed))
        elif taking:
            blocks[-1][1].append((number, line))
    if "LM3" in fields:
        raise Unreadable("Its landmarks have three dimensions, and only two are read.", record[0][0])
    for (number, declared), found, _ in blocks:
        if declared.lstrip("0") != str(len(found)).lstrip("0"):
            raise Unreadable(f"It declares {declared[:20]} points but has {len(found)}.", number)
    blocks.sort(key=lambda block: block[2])
    points = points_on(row for _, found, _ in blocks for row in found)
    points[(points == -1).all(axis=1)] = np.nan
    return TpsSpecimen(
        points,
        tuple(len(found) for _, found, _ in blocks[1:] if found),
        sum(closed for _, found, closed in blocks if found),
        _scale(*fields.get("SCALE", (0, ""))),
        {key: value for key, (_, value) in fields.items()},
    )


def _scale(line: int, text: str) -> float | None:
    try:
        return abs(parse_number(text.replace(",", ".") or "0")) or None
    except Unreadable as error:
        raise Unreadable(f"Its SCALE is wrong: {error.cause}", line) from error
