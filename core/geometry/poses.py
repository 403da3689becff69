"""Where objects lie in a photo, and the affine maps between an object's own frame and the photo."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..base.arrays import Array
from .boxes import around, centres, grown, sizes


@dataclass(frozen=True, eq=False)
class Poses:
    """Parallel rows. Indexing by a number gives a single pose, whose arrays lack the first axis.

    An object's own frame is the unit square centred on the origin. It is mirrored left to right if flipped, stretched
    to the box, and then rotated about the box's centre.
    """

    boxes: Array  # (n, 4): each object before it is rotated, so a box may reach beyond the photo
    flips: Array  # (n,) booleans
    angles: Array  # (n,) radians, clockwise on screen

    @classmethod
    def of(cls, boxes: Array, flips: Array | bool = False, angles: Array | float = 0.0) -> Self:
        """By default upright and not mirrored."""
        return cls(boxes, np.full(boxes.shape[:-1], flips, bool), np.full(boxes.shape[:-1], angles, float))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(part, name) for part in parts]) for name in ("boxes", "flips", "angles")))

    def __len__(self) -> int:
        return len(self.flips)

    def __getitem__(self, rows: int | slice | Array) -> Self:
        return type(self)(self.boxes[rows], self.flips[rows], self.angles[rows])

    def __iter__(self) -> Iterator[Self]:
        return (self[row] for row in range(len(self)))

    def with_boxes(self, boxes: Array) -> Self:
        return type(self)(boxes, self.flips, self.angles)

    def grown(self, factor: float | Array) -> Self:
        return self.with_boxes(grown(self.boxes, factor))

    def rotated(self, angle: float) -> Self:
        """Rotated further within the object's own frame, and so the other way where it is mirrored."""
        return replace(self, angles=self.angles + np.where(self.flips, -angle, angle))

    @property
    def affines(self) -> Array:
        """(n, 2, 3) maps from the object's own frame to the photo."""
        (width, height), (x, y) = sizes(self.boxes).T, centres(self.boxes).T
        width, cos, sin = width * (1 - 2 * self.flips), np.cos(self.angles), np.sin(self.angles)
        return np.array([[cos * width, sin * width], [-sin * height, cos * height], [x, y]]).T

    def to_photo(self, points: Array) -> Array:
        """(p, 2) or (n, p, 2) points of the object's own frame, in the photo."""
        affines = self.affines.swapaxes(-1, -2)
        return points @ affines[..., :2, :] + affines[..., 2:, :]

    def from_photo(self, points: Array) -> Array:
        """The inverse of `to_photo`."""
        affines = self.affines.swapaxes(-1, -2)
        return (points - affines[..., 2:, :]) @ np.linalg.inv(affines[..., :2, :])

    @property
    def extents(self) -> Array:
        """The axis-aligned boxes round the rotated ellipses that fill `boxes`. Objects seldom reach their corners."""
        size, angles = sizes(self.boxes), np.asarray(self.angles)[..., None]
        return around(centres(self.boxes), np.hypot(size * np.cos(angles), size[..., ::-1] * np.sin(angles)))
