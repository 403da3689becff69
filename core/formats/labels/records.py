"""What a label file says, before it is matched to photos."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from json import JSONDecodeError
from typing import Any

import numpy as np

from ...base.arrays import Array
from ...data.dataset import Problem
from ..documents import DAMAGE, Unreadable
from ..files import File
from ..tables import parse_number

UNNAMED = "object"
_PLAIN = re.compile(r"-?\d+(\.\d+)?")
_FAR = 1e9  # no coordinate is this large, and sums of smaller ones stay finite


@dataclass(frozen=True)
class Mark:
    """One object in its file's own coordinates. The corners of `box` may come in any order."""

    label: str
    box: tuple[float, ...]
    polygons: tuple[Array, ...] = ()
    ignore: bool = False
    line: int | None = None
    numbered: bool = False  # the label is a class number whose name is not known


@dataclass(eq=False)
class Sheet:
    """All that one file says about one photo."""

    names: tuple[str, ...] = ()  # what the file calls the photo, likeliest first
    stem: str = ""  # for a file that belongs to one photo, that photo's name without its suffix
    folder: str = ""  # the folder that the photo is likely to be in
    size: tuple[float, float] | None = None  # the width and height that the file declares
    relative: bool = False  # coordinates are fractions of the photo's size
    labelled: bool = True
    split: str = ""
    line: int | None = None
    embedded: bool = False  # the file holds the photo itself
    damaged: bool = False  # something was left out, so the photo is no safe negative
    marks: list[Mark] = field(default_factory=list)

    @property
    def title(self) -> str:
        return self.names[0] if self.names else self.stem


@dataclass(eq=False)
class Reading:
    """One label file, read."""

    file: File
    sheets: list[Sheet] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    tentative: bool = False  # any text file could look like this one, so it counts only if a photo bears its name

    def sheet(self, *names: object, **fields: Any) -> Sheet:
        self.sheets.append(Sheet(tuple(filter(None, map(text, names))), **fields))
        return self.sheets[-1]

    def report(self, message: str, line: int | None = None) -> None:
        self.problems.append(Problem(self.file.name, message, line))

    @contextmanager
    def attempt(self, what: str, sheet: Sheet | None = None, line: int | None = None) -> Iterator[None]:
        """A fault inside leaves out `what` and is reported; the rest of the file loads."""
        try:
            yield
        except (Unreadable, *DAMAGE) as error:
            if isinstance(error, Unreadable):
                cause = error.cause
            elif isinstance(error, JSONDecodeError):
                cause = f"The JSON in one of its cells is damaged: {error.msg}."
            elif isinstance(error, KeyError):
                cause = f"It has no {error.args[0]!r}."
            else:
                cause = "A field is missing or of the wrong kind."
            self.report(f"{what} is left out. {cause}", line)
            if sheet:
                sheet.damaged = True


def text(value: object) -> str:
    """A name or an id. Ids match whether they were saved as 7, 7.0 or "7"."""
    if isinstance(value, list | dict):
        raise TypeError
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else str(value).strip().encode(errors="replace").decode()


def number(value: Any, mark: str = "") -> float:
    plain = type(value) in (int, float) or (type(value) is str and mark != "," and _PLAIN.fullmatch(value))
    result = float(value) if plain else parse_number(text(value), mark)
    if not abs(result) < _FAR:
        raise Unreadable(f"{result:g} is no coordinate.")
    return result


def flag(value: object) -> bool:
    return text(value).lower() in ("1", "1.0", "true", "yes", "y")


def declared_size(width: object, height: object) -> tuple[float, float] | None:
    """None where the file gives no usable size; some tools write 0."""
    try:
        size = number(width), number(height)
    except (Unreadable, *DAMAGE):
        return None
    return size if min(size) >= 1 else None


def points(values: Sequence[Any]) -> Array:
    """(n, 2) from pairs or from a flat list."""
    if not isinstance(values, list | tuple):
        raise TypeError
    flat = [part for value in values for part in value] if values and isinstance(values[0], list | tuple) else values
    if not flat or len(flat) % 2:
        raise Unreadable("Its points do not pair up into x and y.")
    return np.array([number(value) for value in flat]).reshape(-1, 2)


def ring(corners: Array) -> tuple[Array, ...]:
    """The polygon without a repeated first point, or nothing if it has under three corners."""
    if len(corners) > 1 and (corners[0] == corners[-1]).all():
        corners = corners[:-1]
    return (corners,) if len(corners) >= 3 else ()


def bounds(*curves: Array) -> tuple[float, ...]:
    every = np.concatenate(curves)
    return (*every.min(axis=0).tolist(), *every.max(axis=0).tolist())


def shape_mark(label: str, corners: Array, *, closed: bool = True, **fields: Any) -> Mark:
    """A polygon with its box, or for an open line the box alone."""
    return Mark(label or UNNAMED, bounds(corners), ring(corners) if closed else (), **fields)


def rectangle_mark(label: str, box: Sequence[float], degrees: float, pivot: Sequence[float], **fields: Any) -> Mark:
    """A rectangle turned clockwise about `pivot` becomes a polygon with an upright box."""
    if degrees % 360 == 0:
        return Mark(label or UNNAMED, tuple(box), **fields)
    return shape_mark(label, turned(box_corners(box), degrees, pivot), **fields)


def box_corners(box: Sequence[float]) -> Array:
    x0, y0, x1, y1 = box
    return np.array([[x0, y0], [x1, y0], [x1, y1], [x0, y1]], float)


def ellipse(x: float, y: float, radius_x: float, radius_y: float, *, degrees: float = 0) -> Array:
    angles = np.linspace(0, 2 * np.pi, 64, endpoint=False)
    return turned(np.stack([x + radius_x * np.cos(angles), y + radius_y * np.sin(angles)], axis=1), degrees, (x, y))


def turned(corners: Array, degrees: float, pivot: Sequence[float]) -> Array:
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return (corners - np.array(pivot)) @ np.array([[cos, sin], [-sin, cos]]) + np.array(pivot)


def grouped(marks: Sequence[tuple[str, Mark]]) -> list[Mark]:
    """Marks of one class that share a group id, which is not empty, are pieces of one object."""
    groups: dict[object, list[Mark]] = {}
    for index, (group, mark) in enumerate(marks):
        groups.setdefault((group, mark.label) if group else index, []).append(mark)
    return [
        Mark(
            pieces[0].label,
            bounds(*(np.reshape(piece.box, (2, 2)) for piece in pieces)),
            tuple(polygon for piece in pieces for polygon in piece.polygons),
            any(piece.ignore for piece in pieces),
            pieces[0].line,
        )
        for pieces in groups.values()
    ]


def not_an_area(kind: object) -> Unreadable:
    return Unreadable(f"A shape of the kind {kind!r} gives no box.")
