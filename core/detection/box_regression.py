"""Box regression (Girshick and others 2014): a linear map from a box's HOG to how far its sides should move."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array
from ..base.graph import stage
from ..base.parallel import thread_map
from ..base.settings import SettingsBase, setting
from ..contours.gradients import HALF, gradient_cells
from ..features.crops import crop_size
from ..geometry.boxes import log_aspects, sizes
from ..geometry.poses import Poses
from ..learning.examples import Positives
from .context import ImageContext, Images
from .ridge import solve_ridge

_SPAN = 1.4
_CELL = 4
_COPIES = 500
_JITTER = 0.045  # of each side, as a share of the box; with more, small errors are no longer corrected
_RIDGE = 1.0  # as a share of the rows' mean squared length


@dataclass(frozen=True)
class AlignSettings(SettingsBase):
    steps: int = setting(
        2, "Box regression steps", "How often a detection's box is moved to fit the object. 0 leaves it as proposed.",
        low=0, high=6,
    )  # fmt: skip


@dataclass(frozen=True, eq=False)
class BoxRegressor:
    size: tuple[int, int]  # of the crop, in pixels
    weights: Array  # (features, 4)
    bias: Array
    steps: int
    span: float = _SPAN  # the crop shows this much of the box's width and height
    cell: int = _CELL
    rate: float = 0.6  # whole steps overshoot on a class with few boxes
    longest_step: float = 0.2  # as a share of the box

    def regress(self, image: ImageContext, pose: Poses) -> Array:
        """A tighter box for a single pose."""
        box = pose.boxes
        for _ in range(self.steps):
            hog = _hog(image.warp(pose.with_boxes(box).grown(self.span), self.size), self.cell)
            shift = _mirrored(hog @ self.weights + self.bias, pose.flips).clip(-self.longest_step, self.longest_step)
            box = box + self.rate * shift * np.tile(sizes(box), 2)
        return box


@stage("Learning to tighten boxes", cost=5)
def learn_box_regressor(
    examples: Positives, image: Images, settings: AlignSettings, rng: np.random.Generator
) -> BoxRegressor:
    """Ridge regression from randomly moved copies of the true boxes."""
    size = crop_size(log_aspects(examples.boxes).mean())
    owners = np.arange(_COPIES) * len(examples) // _COPIES
    true = examples.poses[owners]
    moved = true.with_boxes(true.boxes + _JITTER * rng.normal(size=true.boxes.shape) * np.tile(sizes(true.boxes), 2))
    shifts = _mirrored((true.boxes - moved.boxes) / np.tile(sizes(moved.boxes), 2), true.flips[:, None])

    def describe(example: int) -> Array:
        return _hog(image(examples.photos[example]).warp(moved[owners == example].grown(_SPAN), size), _CELL)

    rows = np.concatenate(thread_map(describe, np.unique(owners)))
    mean = rows.mean(axis=0)
    rows -= mean
    weights = rows.T @ solve_ridge((rows @ rows.T).astype(float), shifts, _RIDGE, len(rows)).astype(np.float32)
    return BoxRegressor(size, weights, -mean @ weights, settings.steps)


def _hog(crops: Array, cell: int) -> Array:
    return gradient_cells(crops, cell)[..., :HALF].reshape(*crops.shape[:-3], -1)


def _mirrored(shifts: Array, flips: Array) -> Array:
    """The same movements of four sides, seen in the mirror where `flips` is true."""
    return np.where(flips, shifts[..., [2, 1, 0, 3]] * [-1, 1, -1, 1], shifts)
