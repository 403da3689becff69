"""What a label file says, before it is matched to photos."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from json import JSONDecodeError
from typing import Any

import numpy as np

from ...base.arrays import Array
from ...data.dataset import Calibration, Problem
from ..documents import DAMAGE, Unreadable
from ..files import File
from ..tables import parse_number

UNNAMED = "object"
FOR_SHAPES = "Landmarks without photos load on the Modes page, or with `modes`."
_EMPTY_TAGS = ("background", "negative", "empty", "none", "nothing")
_PLAIN = re.compile(r"-?\d+(\.\d+)?")
_FAR = 1e9  # no coordinate is this large, and sums of smaller ones stay finite


@dataclass(frozen=True)
class RawAnnotation:
    """One object in its file's own coordinates. The corners of `box` may come in any order."""

    label: str
    box: tuple[float, ...]
    polygons: tuple[Array, ...] = ()
    ignore: bool = False
    line: int | None = None
    unnamed: bool = False  # The label is a class number or a stand-in, so another file may know better.
    landmarks: Array | None = None  # (p, 2), with NaN where one is missing
    boxless: bool = False  # The file gives only landmarks, and `box` is their bounds.
    scored: bool = False  # It has a confidence, so a detector made it.
    name: str = ""


@dataclass(eq=False)
class RawImage:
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
    y_up: bool = False  # y is measured upwards from the bottom edge
    id: int | None = None
    calibration: Calibration | None = None
    annotations: list[RawAnnotation] = field(default_factory=list)

    @property
    def title(self) -> str:
        return self.names[0] if self.names else self.stem


@dataclass(eq=False)
class Reading:
    """One label file, read."""

    file: File
    images: list[RawImage] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    tentative: bool = False  # any text file could look like this one, so it counts only if a photo bears its name
    guesses: list[Problem] = field(default_factory=list)
    upright: bool = False  # Its tool shows photos upright, whatever size it declares.
    classes: Mapping[str, int] = field(default_factory=dict)  # as the file declares and numbers them
    landmark_names: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    def add_image(self, *names: object, **fields: Any) -> RawImage:
        self.images.append(RawImage(tuple(filter(None, map(text, names))), **fields))
        return self.images[-1]

    def report(self, message: str, line: int | None = None) -> None:
        self.problems.append(Problem(self.file.name, message, line))

    def guess(self, message: str, line: int | None = None) -> None:
        """Say how something ambiguous was read. The same message from many files is shown once."""
        self.guesses.append(Problem(self.file.name, message, line))

    @contextmanager
    def attempt(self, what: str, image: RawImage | None = None, line: int | None = None) -> Iterator[None]:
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
            if image:
                image.damaged = True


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


def natural_order(name: str) -> list[str]:
    """A sort key by which point 2 comes before point 10."""
    return [piece.zfill(12) if piece.isdecimal() else piece for piece in re.split(r"(\d+)", name)]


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


def keypoints(values: Sequence[Any], columns: int = 3) -> Array | None:
    """(p, 2) from COCO's and YOLO's x, y and visibility. A point that is not labelled is NaN; None if none is."""
    if len(values) % columns:
        raise Unreadable("Its keypoints do not come in threes of x, y and visibility.")
    rows = np.array([number(value) for value in values]).reshape(-1, columns)
    labelled: Any = rows[:, 2] > 0 if columns == 3 else (rows > 0).any(axis=1)
    return np.where(labelled[:, None], rows[:, :2], np.nan) if labelled.any() else None


def from_landmarks(label: str, landmarks: Array, **fields: Any) -> RawAnnotation:
    """For a file that gives no box."""
    placed = landmarks[~np.isnan(landmarks).any(axis=1)]
    if not len(placed):
        raise Unreadable("None of its landmarks is placed.")
    if abs(placed).max() >= _FAR:
        raise Unreadable("One of its landmarks is beyond any photo.")
    return RawAnnotation(
        label or UNNAMED, bounds(placed), unnamed=not label, landmarks=landmarks, boxless=True, **fields
    )


def ring(corners: Array) -> tuple[Array, ...]:
    """The polygon without a repeated first point, or nothing if it has under three corners."""
    if len(corners) > 1 and (corners[0] == corners[-1]).all():
        corners = corners[:-1]
    return (corners,) if len(corners) >= 3 else ()


def bounds(*curves: Array) -> tuple[float, ...]:
    every = np.concatenate(curves)
    return (*every.min(axis=0).tolist(), *every.max(axis=0).tolist())


def from_shape(label: str, corners: Array, *, closed: bool = True, **fields: Any) -> RawAnnotation:
    """A polygon with its box, or for an open line the box alone."""
    return RawAnnotation(label or UNNAMED, bounds(corners), ring(corners) if closed else (), **fields)


def from_rectangle(
    label: str, box: Sequence[float], degrees: float, pivot: Sequence[float], **fields: Any
) -> RawAnnotation:
    """A rectangle turned clockwise about `pivot` becomes a polygon with an upright box."""
    if degrees % 360 == 0:
        return RawAnnotation(label or UNNAMED, tuple(box), **fields)
    return from_shape(label, turned(box_corners(box), degrees, pivot), **fields)


def box_corners(box: Sequence[float]) -> Array:
    x0, y0, x1, y1 = box
    return np.array([[x0, y0], [x1, y0], [x1, y1], [x0, y1]], float)


def ellipse(x: float, y: float, radius_x: float, radius_y: float, *, degrees: float = 0) -> Array:
    angles = np.linspace(0, 2 * np.pi, 64, endpoint=False)
    return turned(np.stack([x + radius_x * np.cos(angles), y + radius_y * np.sin(angles)], axis=1), degrees, (x, y))


def turned(corners: Array, degrees: float, pivot: Sequence[float]) -> Array:
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return (corners - np.array(pivot)) @ np.array([[cos, sin], [-sin, cos]]) + np.array(pivot)


def says_empty(reading: Reading, image: RawImage, tags: Sequence[str]) -> bool:
    """Whether a photo with these whole-photo tags is background if it has no object. A tag may name what it shows."""
    if all(tag.casefold() in _EMPTY_TAGS for tag in tags):
        return True
    if not image.annotations:
        reading.guess("Photos that have a tag but no box are taken as unlabelled, not as background.", image.line)
    return False


def not_an_area(kind: object) -> Unreadable:
    return Unreadable(f"A shape of the kind {kind!r} gives no box.")
