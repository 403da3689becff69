"""Where a photo's subject probably lies: near the middle, and unlike the border in colour."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..base.arrays import Array
from ..grouping.space import squared_distances

_SIDE = 32
_STEPS = (np.arange(_SIDE) + 0.5) / _SIDE - 0.5
_RADII = _STEPS[:, None] ** 2 + _STEPS**2
_BORDER = np.pad(np.zeros((_SIDE - 6, _SIDE - 6), bool), 3, constant_values=True).ravel()[::3]
_BORDER_AND_INSIDE = np.column_stack([_BORDER / _BORDER.sum(), ~_BORDER / (~_BORDER).sum()]).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Subject:
    """Places in a photo run from -0.5 to 0.5 along each side."""

    attention: Array  # a coarse map, 0 to 1
    centre: Array
    spread: Array  # the standard deviation along x and y

    def weights(self, places: Array) -> Array:
        columns, rows = ((places + 0.5) * _SIDE).astype(int).clip(0, _SIDE - 1).T
        return self.attention[rows, columns]

    def relative(self, places: Array) -> Array:
        """Places in standard deviations from the centre, which hardly change as the subject moves or grows."""
        return ((places - self.centre) / self.spread).astype(np.float32)

    def box(self, width: int, height: int, reach: float) -> Array:
        return ((self.centre + 0.5 + reach * self.spread * [[-1], [1]]) * (width, height)).ravel()


def find_subject(pixels: Array) -> Subject:
    small = cv2.cvtColor(cv2.resize(pixels, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA), cv2.COLOR_RGB2Lab)
    colours = small.reshape(-1, 3) * np.array([0.5, 1, 1], np.float32)
    likeness = np.exp(np.maximum(squared_distances(colours, colours[::3]) / -128, -40))
    border, inside = (likeness @ _BORDER_AND_INSIDE + 1e-3).T
    chance = cv2.dilate((inside / (inside + border)).reshape(_SIDE, _SIDE), np.ones((3, 3)))
    chance = cv2.GaussianBlur(chance, (0, 0), 1.5)
    mass = chance**4 * np.exp(-3 * _RADII)
    margins = np.stack([mass.sum(0), mass.sum(1)]) / mass.sum()
    centre = margins @ _STEPS
    spread = np.sqrt(np.maximum(margins @ _STEPS**2 - centre**2, 0.005))
    return Subject((chance**3 * np.exp(-7 * _RADII)).astype(np.float32), centre, spread)
