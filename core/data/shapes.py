"""Landmarks and outlines as their files give them, before any alignment."""

from dataclasses import dataclass

from ..base.arrays import Array
from .dataset import Photo, Problem


@dataclass(frozen=True, eq=False)
class Shape:
    name: str
    points: Array  # (p, 2) with y down; a missing point is NaN
    label: str = ""
    curves: tuple[int, ...] = ()  # point counts of the curves that follow the landmarks in `points`
    outline: bool = False  # known to be a closed ring that may start anywhere
    photo: Photo | None = None  # the photo in whose pixels the points lie


@dataclass(frozen=True, eq=False)
class ShapeSet:
    shapes: tuple[Shape, ...]
    problems: tuple[Problem, ...] = ()

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(sorted({shape.label for shape in self.shapes} - {""}))

    def of_class(self, label: str) -> "ShapeSet":
        return ShapeSet(tuple(shape for shape in self.shapes if shape.label == label), self.problems)
