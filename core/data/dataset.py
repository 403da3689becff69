"""Photos and what is marked on them. Pixels stay on disk until `images.load_photo` asks for them."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from ..base.arrays import Array


@dataclass(frozen=True, eq=False)
class Annotation:
    label: str
    box: tuple[float, float, float, float]  # x0, y0, x1, y1 in upright pixels
    polygons: tuple[Array, ...] = ()  # rings of (x, y) that do not repeat their first point
    ignore: bool = False  # a crowd or a difficult object: finding it is neither right nor wrong
    landmarks: Array | None = None  # (p, 2) in upright pixels; NaN where one is missing


@dataclass(frozen=True, eq=False)
class Photo:
    file_name: str  # as the annotation gives it; for showing and matching, never a path
    source: Path
    width: int  # upright
    height: int
    objects: tuple[Annotation, ...] = ()
    labelled: bool = True  # an unlabelled photo may show anything, so it is no safe negative
    split: str = ""  # "train", "val" or "test" where the data says so
    partial: bool = False  # the boxes are examples: other objects in this photo may be unboxed

    @cached_property
    def content_digest(self) -> str:
        with self.source.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:32]

    def boxes(self, label: str, *, ignored: bool = False) -> Array:
        """The (n, 4) boxes of one class: the ordinary ones, or else those marked `ignore`."""
        rows = [item.box for item in self.objects if item.label == label and item.ignore == ignored]
        return np.array(rows, float).reshape(-1, 4)


@dataclass(frozen=True)
class Problem:
    file: str
    message: str
    line: int | None = None


@dataclass(frozen=True, eq=False)
class Dataset:
    photos: tuple[Photo, ...]
    problems: tuple[Problem, ...] = ()

    @cached_property
    def labels(self) -> tuple[str, ...]:
        return tuple(sorted({item.label for photo in self.photos for item in photo.objects if not item.ignore}))
