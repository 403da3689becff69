"""A photo's HOG at each scale. A level too large to hold is cut into tiles on one grid of cells, so no seam shows."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array
from ..contours.gradients import gradient_cells
from ..data.crops import ImagePyramid
from ..learning.whitening import CELL, SIDE
from .sliding import framed_words

_REPEATED = 2  # cells beyond the photo that repeat its border, as they do round a training box
_BLANK = 1  # and beyond those, cells that hold the level's mean
PAD = _REPEATED + _BLANK  # so that an object may cross the border
LEVELS_AN_OCTAVE = 4
LONGEST_WHOLE = 448  # cells
_TILE = 256
_HALO = 3  # cells near a cut lack the neighbours that normalise them


@dataclass(frozen=True, eq=False)
class Level:
    """Places are the columns and rows of the padded grid of cells."""

    counts: Array  # the columns and rows that lie in the photo
    cell: Array  # a cell's width and height in the photo

    @classmethod
    def of(cls, image: ImagePyramid, number: int) -> Level:
        size = np.array([image.width, image.height])
        counts = np.maximum(np.round(size / image.long_side * SIDE * 2 ** (number / LEVELS_AN_OCTAVE)), 1).astype(int)
        return cls(counts, size / counts)

    @property
    def end(self) -> Array:
        return self.counts + 2 * PAD

    def cores(self) -> list[tuple[Array, Array]]:
        """The first place of each tile, and the place past its last."""
        starts = _TILE * np.array(list(np.ndindex(*-(-self.end // _TILE))))
        return [(start, np.minimum(start + _TILE, self.end)) for start in starts]

    def cells(self, image: ImagePyramid, start: Array, stop: Array) -> Array:
        """The packed HOG from one place up to another."""
        low, high = np.maximum(start - _HALO, _BLANK), np.minimum(stop + _HALO, self.end - _BLANK)
        box, (columns, rows) = np.concatenate([(low - PAD) * self.cell, (high - PAD) * self.cell]), high - low
        cells = gradient_cells(image.cut(box, (int(columns) * CELL, int(rows) * CELL)), CELL)
        (x0, y0), (x1, y1) = start - low + _BLANK, stop - low + _BLANK
        return framed_words(cells, _BLANK)[:, y0:y1, x0:x1]
