"""Descriptors of the subject's layout as a whole."""

import numpy as np

from ..base.arrays import Array
from ..contours.gradients import gradient_cells
from ..data.crops import Octaves
from .subject import Subject


def gradient_pyramid(pixels: Array, subject: Subject, reach: float = 2.3) -> Array:
    """Oriented gradients of the subject on grids of 8 by 8 and 4 by 4 cells (Bosch, Zisserman and Muñoz, 2007)."""
    crop = Octaves(pixels).cut(subject.box(pixels.shape[1], pixels.shape[0], reach), (96, 96))
    return np.concatenate([gradient_cells(crop, cell).ravel() for cell in (12, 24)])
