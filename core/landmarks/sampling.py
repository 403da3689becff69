"""HOG of an object as it looks when it is warped from a guess at its landmarks onto the mean shape."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..base.arrays import Array
from ..contours.gradients import gradient_cells
from ..data.crops import ImagePyramid
from .shape_prior import LandmarkPrior

_CELL = 6  # pixels
_CONTEXT = 2.2  # a crop shows this many sizes of its object
_MARGIN = 0.2  # round the mean shape, in the view of the whole
_WHOLE_CELLS, _PATCH_CELLS = 11, 5


@dataclass(frozen=True, eq=False)
class Crop:
    """The surroundings of one object at the scale of one sampler."""

    pixels: Array
    corner: complex
    step: float  # a pixel's size in the photo


class Sampler:
    """With a `span`, a patch of that many sizes of the shape round each landmark; with none, the whole object."""

    def __init__(self, prior: LandmarkPrior, span: float) -> None:
        if span:
            centres, cells, self._step = prior.z, (_PATCH_CELLS,) * 2, span / (_PATCH_CELLS * _CELL)
        else:
            low, high = prior.mean.min(axis=0) - _MARGIN, prior.mean.max(axis=0) + _MARGIN
            cell = np.sqrt(np.prod(high - low)) / _WHOLE_CELLS
            centres, cells, self._step = (
                np.array([complex(*(low + high) / 2)]),
                np.rint((high - low) / cell),
                cell / _CELL,
            )
        x, y = (self._step * (np.arange(count * _CELL) - (count * _CELL - 1) / 2) for count in cells)
        grid = centres[:, None, None] + x + 1j * y[:, None]
        self._prior, self._shape = prior, grid.shape
        # Every place is a weighted sum of the similarity's factor and offset and of the landmarks' displacements.
        self._grid = grid.ravel().astype(np.complex64)
        self._spreading = np.ascontiguousarray(prior.spreading(grid.ravel()).T, np.float32)

    def crop(self, image: ImagePyramid, points: Array) -> Crop:
        """Round (p,) points in the photo."""
        low, high = complex(points.real.min(), points.imag.min()), complex(points.real.max(), points.imag.max())
        side = _CONTEXT * max((high - low).real, (high - low).imag, 1)
        count, corner = round(_CONTEXT / self._step), (low + high - side * (1 + 1j)) / 2
        box = np.array([corner.real, corner.imag, corner.real + side, corner.imag + side])
        # Cut larger and then averaged, since the pyramid alone leaves some aliasing.
        pixels = cv2.resize(image.cut(box, (2 * count, 2 * count)), (count, count), interpolation=cv2.INTER_AREA)
        return Crop(pixels, corner, side / count)

    def describe(self, crop: Crop, shapes: Array, flips: Array) -> Array:
        """(n, patches, d) features of (n, p) shapes, which are conjugated where they are mirror images."""
        (factors, offsets), residuals = self._prior.pose(shapes), self._prior.residuals(shapes).astype(np.complex64)
        warped = np.empty((len(shapes), self._shape[0] * self._shape[1], self._shape[2], 3), np.uint8)
        for out, residual, factor, offset, flip in zip(
            warped, residuals, factors[:, 0], offsets[:, 0], flips, strict=True
        ):
            places = (self._spreading @ residual.view(np.float32).reshape(-1, 2)).view(np.complex64)[:, 0] + self._grid
            if flip:
                places, factor, offset = places.conj(), factor.conjugate(), offset.conjugate()
            places = places * complex(factor / crop.step) + complex((offset - crop.corner) / crop.step - 0.5 - 0.5j)
            lookup = places.view(np.float32).reshape(*out.shape[:2], 2)
            cv2.remap(crop.pixels, lookup, None, cv2.INTER_LINEAR, out, cv2.BORDER_REPLICATE)  # type: ignore[call-overload]
        return gradient_cells(warped.reshape(len(shapes), *self._shape, 3), _CELL).reshape(
            *shapes.shape[:1], self._shape[0], -1
        )
