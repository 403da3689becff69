"""The objects of a study, whatever they came from."""

from dataclasses import dataclass, replace

import numpy as np

from ..base.arrays import Array
from ..data.dataset import Photo, Problem
from ..data.shapes import Shape, ShapeSet
from ..geometry.polylines import signed_area


@dataclass(frozen=True, eq=False)
class Specimen:
    name: str  # unique in its study
    file_name: str  # of its photo; its own name where there is none
    label: str = ""
    rings: tuple[Array, ...] = ()  # pieces and holes, by the even-odd rule
    landmarks: Array | None = None  # (p, 2); NaN where one is missing
    photo: Photo | None = None  # None where the pixels are not at hand
    listed: Shape | None = None  # as a file of points gave it, with its curves and its scale
    score: float | None = None  # of a detection
    given_name: str = ""  # what its file calls it, which other specimens may share

    @property
    def ring(self) -> Array:
        """The outline of the largest piece."""
        return self.rings[0] if len(self.rings) == 1 else max(self.rings, key=lambda ring: abs(signed_area(ring)))

    def as_outline(self) -> Specimen:
        """With its list of points taken as a ring."""
        if self.landmarks is None:
            return self
        ring = self.landmarks[np.isfinite(self.landmarks).all(axis=1)]
        return replace(self, rings=(ring,) if len(ring) > 2 and signed_area(ring - ring[0]) else (), landmarks=None)


@dataclass(frozen=True, eq=False)
class Specimens:
    objects: tuple[Specimen, ...]
    photos: tuple[Photo, ...]  # `labelled` says whether a photo was searched, so that its count is known
    origin: str  # "plain", "detections", "labels" or "points"
    problems: tuple[Problem, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(sorted({item.label for item in self.objects} - {""}))

    @property
    def by_landmarks(self) -> bool:
        """Whether landmarks stand for the shapes: they do unless as many objects have only an outline."""
        marked = sum(item.landmarks is not None for item in self.objects)
        return marked > sum(item.landmarks is None and bool(item.rings) for item in self.objects)

    def of_class(self, label: str) -> Specimens:
        return replace(self, objects=tuple(item for item in self.objects if item.label == label))

    def shapes(self) -> ShapeSet:
        """Named as their specimens are."""
        if self.by_landmarks:
            shapes = [
                replace(item.listed or Shape("", item.landmarks, item.label, photo=item.photo), name=item.name)
                for item in self.objects
                if item.landmarks is not None
            ]
        else:
            shapes = [
                Shape(item.name, item.ring, item.label, outline=True, photo=item.photo)
                for item in self.objects
                if item.rings
            ]
        return ShapeSet(tuple(shapes), self.problems)
