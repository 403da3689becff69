"""Where objects lie in a photo, and the affine maps between an object's own frame and the photo."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..base.arrays import Array
from .boxes import around, centres, clipped, grown, sizes

_TILT = 0.7  # in radians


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

    def rotated(self, angle: float | Array) -> Self:
        """Rotated further within the object's own frame, and so the other way where it is mirrored."""
        angles = self.angles + np.where(self.flips, -angle, angle)
        return replace(self, angles=angles - 2 * np.pi * np.round(angles / (2 * np.pi)))

    def shifted(self, shifts: Array) -> Self:
        """With the four sides of each box moved by these pixels, in directions that rotate with it."""
        step = centres(shifts) @ [1, 1j] * np.exp(1j * self.angles)
        middles = centres(self.boxes) + np.stack([step.real, step.imag], axis=-1)
        return self.with_boxes(around(middles, sizes(self.boxes + shifts)))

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
        return around(centres(self.boxes), turned_sizes(sizes(self.boxes), self.angles))

    @property
    def upright(self) -> Array:
        """Which are at most tilted, so that their `boxes` still say where they lie."""
        return abs(self.angles) < _TILT

    @property
    def footprints(self) -> Array:
        """Roughly the part of the photo that each covers."""
        return self.boxes if self.upright.all() else np.where(self.upright[..., None], self.boxes, self.extents)


def turned_sizes(size: Array, angles: Array | float, roundness: Array | float = 2) -> Array:
    """The sizes of the boxes round rotated objects. Roundness is 1 for a rectangle and 2 for an ellipse."""
    angles = np.asarray(angles)[..., None]
    powers = abs(size * np.cos(angles)) ** roundness + abs(size[..., ::-1] * np.sin(angles)) ** roundness
    return powers ** (1 / roundness)


@dataclass(frozen=True)
class Turning:
    """How the poses of one class become boxes."""

    any_angle: bool = False
    roundness: float = 2.0

    def extents(self, poses: Poses, width: int, height: int) -> Array:
        """The boxes that a person would draw round what shows of these objects in a photo of this size."""
        size = turned_sizes(sizes(poses.boxes), poses.angles, self.roundness)
        return clipped(around(centres(poses.boxes), size), width, height)

    def compared(self, poses: Poses, upright: Array) -> Array:
        """The boxes whose overlaps count: `upright`, or rotated ones, since slanting neighbours share their extents."""
        return np.column_stack([poses.boxes, poses.angles]) if self.any_angle else upright
