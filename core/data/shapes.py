"""Landmarks and outlines as their files give them, before any alignment."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..base.arrays import Array
from ..base.errors import ShapewrightError
from .counts import counted
from .dataset import Photo, Problem


@dataclass(frozen=True, eq=False)
class Shape:
    """One specimen."""

    name: str
    points: Array  # (p, 2) with y down; a missing point is NaN
    label: str = ""
    curves: tuple[int, ...] = ()  # point counts of the curves that follow the landmarks in `points`
    outline: bool = False  # known to be a closed ring that may start anywhere
    photo: Photo | None = None  # the photo in whose pixels the points lie
    closed: int = 0  # how many of the last curves are closed outlines
    picture_size: tuple[int, int] | None = None  # the width and height of the picture that an outline was traced in
    scale: float | None = None  # real units to one unit of `points`, where the file says
    file: str = ""  # the file that listed the points

    def __repr__(self) -> str:
        return f"<Shape {self.name!r}: {counted(len(self.points), 'point')}>"

    @property
    def landmark_count(self) -> int:
        return len(self.points) - sum(self.curves)


@dataclass(frozen=True, eq=False)
class ShapeSet:
    """Specimens, and what was guessed or left out in reading them."""

    shapes: tuple[Shape, ...]
    problems: tuple[Problem, ...] = ()

    @classmethod
    def of_arrays(cls, arrays: Iterable[ArrayLike]) -> ShapeSet:
        """From an (n, p, 2) array, or (p, 2) arrays that may differ in length. Each is named by its index."""
        advice = "Give shapes as an (n, p, 2) array, as a list of (p, 2) arrays, or as `load_shapes` reads them."
        try:
            shapes = tuple(Shape(str(index), np.array(points, float)) for index, points in enumerate(arrays))
        except (TypeError, ValueError) as error:
            raise ShapewrightError(advice) from error
        if any(shape.points.shape[1:] != (2,) for shape in shapes):
            raise ShapewrightError(advice)
        return cls(shapes)

    def __repr__(self) -> str:
        classes = f" in {len(self.labels)} classes" * (len(self.labels) > 1)
        return f"<ShapeSet: {counted(len(self.shapes), 'shape')}{classes}, {counted(len(self.problems), 'problem')}>"

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(sorted({shape.label for shape in self.shapes} - {""}))

    def of_class(self, label: str) -> ShapeSet:
        return ShapeSet(tuple(shape for shape in self.shapes if shape.label == label), self.problems)
