"""How large objects are, both in pixels and as a share of their photo."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..base.arrays import Array
from ..geometry.boxes import areas
from .training_set import TrainingSet

_LEEWAY = 1.3  # a photo may be this much larger, smaller or wider than any in training, and still be like them


@dataclass(frozen=True)
class Sizes:
    """A view is as much of a scene as a training photo shows. An unusual photo may be one view, or hold many."""

    sides: tuple[float, float, float]  # the least, the median and the greatest long side of the training photos
    aspects: tuple[float, float]  # the median and the greatest ratio of their long side to their short one
    share: float  # an object's usual size, as a share of the long side

    @classmethod
    def of(cls, training: TrainingSet, boxes: Array) -> Self:
        """`boxes` are those of `training`, each set upright."""
        short, long = np.sort([(photo.width, photo.height) for photo in training.photos], axis=1).T.astype(float)
        own = long[training.sources]
        return cls(
            (float(long.min()), float(np.median(own)), float(long.max())),
            (float(np.median(long / short)), float(max(long / short))),
            float(np.median(np.sqrt(areas(boxes)) / own)),
        )

    def view_sides(self, width: int, height: int) -> tuple[float, float]:
        """The least and the greatest long side that a view may have in a photo of this size."""
        short, long = sorted((width, height))
        sides = [float(long)]
        if not self.sides[0] / _LEEWAY <= long <= self.sides[2] * _LEEWAY:
            sides.append(self.sides[1])  # The objects may have kept their size in pixels.
        if long > short * self.aspects[1] * _LEEWAY:
            # A panorama may be a row of views. A sliver is not, so views stay a fair part of their usual size.
            sides.append(min(max(short * self.aspects[0], self.sides[1] / 8), long))
        return min(sides), max(sides)
