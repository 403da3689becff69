"""Photos and what is marked on them. Pixels stay on disk until `images.load_photo` asks for them."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from ..base.arrays import Array
from ..base.digest import digest
from ..base.display import Drawn

ANY_CLASS = "__ignore__"  # LabelMe's name for a region in which every class is ignored. It is no class itself.


@dataclass(frozen=True, eq=False)
class Annotation:
    label: str
    box: tuple[float, float, float, float]  # x0, y0, x1, y1 in upright pixels
    polygons: tuple[Array, ...] = ()  # rings of (x, y), not closed; holes and pieces follow the even-odd rule
    ignore: bool = False  # a crowd or a difficult object: finding it is neither right nor wrong
    landmarks: Array | None = None  # (p, 2) in upright pixels; NaN where one is missing
    name: str = field(default="", kw_only=True)  # the specimen's own name, such as a TPS ID
    # Rings that no person has accepted. Only the editor reads them: they are never learnt, scored or exported.
    guess: tuple[Array, ...] = field(default=(), kw_only=True)


@dataclass(frozen=True)
class Calibration:
    """A photo's scale, as its own file or a TPS file states it."""

    pixels_per_unit: float
    unit: str = ""  # such as "µm" or "mm"; empty where the file names none, as TPS does not


@dataclass(frozen=True, eq=False, repr=False)
class Photo:
    """One image and its annotations. `images.photo_from` makes one from an array."""

    file_name: str  # as the annotation gives it; for showing and matching, never a path
    source: Path  # the file; it means nothing if `pixels` is set
    width: int  # upright
    height: int
    objects: tuple[Annotation, ...] = ()
    labelled: bool = True  # an unlabelled photo may show anything, so it is no safe negative
    split: str = ""  # "train", "val" or "test" where the data says so
    partial: bool = False  # the boxes are examples: other objects in this photo may be unboxed
    calibration: Calibration | None = None
    image_id: int | None = None  # its id in a COCO file
    folder: str = ""  # the name of the folder or archive that held it
    pixels: Array | None = None  # upright and in their own depth, for a photo that is held in memory
    unchecked: bool = False  # it has boxes from a detector, and no person has confirmed them; so it is no fair test

    @cached_property
    def content_digest(self) -> str:
        if self.pixels is not None:
            return digest(self.pixels)
        with self.source.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:32]

    def boxes(self, label: str, *, ignored: bool = False) -> Array:
        """The (n, 4) boxes of one class: the ordinary ones, or else those marked `ignore`."""
        names = (label, ANY_CLASS) if ignored else (label,)
        rows = [item.box for item in self.objects if item.label in names and item.ignore == ignored]
        return np.array(rows, float).reshape(-1, 4)

    def __repr__(self) -> str:
        content = _counted(len(self.objects), "object") if self.labelled else "unlabelled"
        return f"Photo({self.file_name!r}, {self.width} x {self.height}, {content})"


@dataclass(frozen=True)
class Problem:
    """Something that a load guessed, mended or left out."""

    file: str
    message: str
    line: int | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Dataset(Drawn):
    photos: tuple[Photo, ...]
    problems: tuple[Problem, ...] = ()
    # The classes that the source declares, used or not, in its order and with its numbers.
    classes: Mapping[str, int] = field(default_factory=dict)
    landmark_names: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # by class, where the source has them

    @cached_property
    def labels(self) -> tuple[str, ...]:
        """The classes that have an ordinary object, in alphabetical order."""
        return tuple(sorted({item.label for photo in self.photos for item in photo.objects if not item.ignore}))

    def __repr__(self) -> str:
        parts = [_counted(len(self.photos), "photo"), _counted(sum(len(p.objects) for p in self.photos), "object")]
        parts.append(f"labels=[{', '.join([*map(repr, self.labels[:5]), *['...'][: len(self.labels) > 5]])}]")
        if self.problems:
            parts.append(_counted(len(self.problems), "problem"))
        return f"Dataset({', '.join(parts)})"


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
