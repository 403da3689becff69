"""The mean and covariance of HOG in general, which whiten templates as in LDA (Hariharan and others 2012)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scipy  # which loads its parts on first use, so that detection does not wait for them

from ..base.arrays import Array
from ..base.graph import stage
from ..base.parallel import thread_map
from ..contours.gradients import CHANNELS, gradient_cells, mirrored
from ..data.crops import ImagePyramid
from ..geometry.boxes import grown
from ..geometry.poses import Poses
from .training_set import TrainingSet

CELL = 6  # pixels
SIDE = 8  # cells along the side of a square box
RING = 1  # cells of surroundings that a template sees
_REACH = 9  # cells further apart are taken as unrelated
_RIDGE = 0.3
_SPAN = 1.15  # templates also see the repeated border beyond a photo, so the statistics must include it
_CELLS_WANTED = 20_000
_PHOTOS_WANTED = 16


@dataclass(frozen=True, eq=False)
class HogStatistics:
    mean: Array  # of a cell
    covariance: Array  # (dy, dx, channel, channel) between cells that far apart

    def factor(self, rows: int, columns: int) -> Array:
        """The Cholesky factor of the covariance of a whole grid of cells."""
        reach = max(rows, columns, _REACH)
        table = np.pad(self.covariance, [(reach - _REACH, reach - _REACH)] * 2 + [(0, 0)] * 2).transpose(0, 2, 1, 3)
        matrix = np.empty((rows, columns, CHANNELS, rows, columns, CHANNELS), np.float32)
        for y, x in np.ndindex(rows, columns):
            matrix[y, x] = table[reach - y : reach - y + rows, :, reach - x : reach - x + columns].swapaxes(0, 1)
        square = matrix.reshape(rows * columns * CHANNELS, -1)
        square[np.diag_indices(len(square))] += _RIDGE
        return scipy.linalg.cholesky(square.T, lower=True, overwrite_a=True, check_finite=False)


def whitened(factor: Array, rows: Array, *, back: bool = False) -> Array:
    """Each row times the inverse of the factor, or with `back` of its transpose."""
    flat = rows.reshape(len(rows), -1)
    return scipy.linalg.solve_triangular(factor, flat.T, lower=True, trans=int(back), check_finite=False).T


def unit_rows(rows: Array) -> Array:
    return rows / (np.linalg.norm(rows, axis=-1, keepdims=True) + 1e-9)


def grid_for(log_aspect: float) -> tuple[int, int]:
    """The rows and columns of cells that cover a box of this aspect."""
    stretch = np.exp(np.clip(log_aspect / 2, -1.3, 1.3))
    return round(SIDE / stretch), round(SIDE * stretch)


def box_cells(photo: ImagePyramid, pose: Poses, grid: tuple[int, int]) -> Array:
    """The HOG of a pose and its ring. One more ring is cut and dropped, since border cells lack neighbours."""
    rows, columns = (count + 2 * RING + 2 for count in grid)
    wider = pose.grown(np.array([columns / grid[1], rows / grid[0]]))
    return gradient_cells(photo.warp(wider, (columns * CELL, rows * CELL)), CELL)[..., 1:-1, 1:-1, :]


@stage("Measuring the photos' gradients", cost=5)
def learn_hog_statistics(training: TrainingSet, image: Callable[[int], ImagePyramid]) -> HogStatistics:
    count = len(training.photos)
    photos = thread_map(image, range(0, count, max(count // _PHOTOS_WANTED, 1)))
    columns = max(round((_CELLS_WANTED / len(photos) / 1.25) ** 0.5), 16)
    maps = [cells for photo in photos for cells in _cell_maps(photo, min(columns, 60))]
    count = sum(cells.shape[0] * cells.shape[1] for cells in maps)
    mean = np.sum([cells.sum(axis=(0, 1)) for cells in maps], axis=0) / count
    mean = (mean + mirrored(mean[None])[0]) / 2
    # Laid end to end with empty gaps, the maps give each offset's covariance as one matrix product.
    width = max(cells.shape[1] for cells in maps) + _REACH
    flat = np.concatenate([np.pad(cells - mean, [(0, _REACH), (0, width - cells.shape[1]), (0, 0)]) for cells in maps])
    flat = flat.reshape(-1, CHANNELS)
    offsets = [(dy, dx) for dy in range(_REACH + 1) for dx in range(-_REACH, _REACH + 1) if dy > 0 or dx >= 0]
    shifts = [dy * width + dx for dy, dx in offsets]
    products = thread_map(lambda shift: flat[: len(flat) - shift].T @ flat[shift:] / count, shifts)
    covariance = np.zeros((2 * _REACH + 1, 2 * _REACH + 1, CHANNELS, CHANNELS), np.float32)
    for (dy, dx), product in zip(offsets, products, strict=True):
        # Bartlett's taper keeps the cut-off covariance positive definite.
        tapered = product * (1 - dy / (_REACH + 1)) * (1 - abs(dx) / (_REACH + 1))
        covariance[_REACH + dy, _REACH + dx], covariance[_REACH - dy, _REACH - dx] = tapered, tapered.T
    turn = mirrored(np.eye(CHANNELS, dtype=np.float32)[:, None])[:, 0]
    return HogStatistics(mean, (covariance + turn.T @ covariance[:, ::-1] @ turn) / 2)


def _cell_maps(photo: ImagePyramid, side: int) -> list[Array]:
    stretch = np.clip((photo.width / photo.height) ** 0.5, 0.6, 1.6)
    whole = grown(np.array([0, 0, photo.width, photo.height]), _SPAN)
    sizes = [(round(count * stretch) * CELL, round(count / stretch) * CELL) for count in (side, side / 2)]
    return [gradient_cells(photo.cut(whole, size), CELL) for size in sizes]
