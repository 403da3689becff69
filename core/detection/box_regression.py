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
_ANGLE_JITTER = 0.1  # in radians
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
    angle_weights: Array | None = None  # (features + 1,) with the bias last, for a class that lies at any angle

    def regress(self, image: ImageContext, pose: Poses) -> Poses:
        """A single pose with a tighter box."""
        for _ in range(self.steps):
            hog = _hog(image.warp(pose.grown(self.span), self.size), self.cell)
            shift = _mirrored(hog @ self.weights + self.bias, pose.flips).clip(-self.longest_step, self.longest_step)
            shift = self.rate * shift * np.tile(sizes(pose.boxes), 2)
            if self.angle_weights is None:
                pose = pose.with_boxes(pose.boxes + shift)
            else:
                pose = pose.shifted(shift).rotated(self.rate * np.append(hog, 1) @ self.angle_weights)
        return pose


@stage("Learning to tighten boxes", cost=5)
def learn_box_regressor(
    examples: Positives, image: Images, settings: AlignSettings, rng: np.random.Generator
) -> BoxRegressor:
    """Ridge regression from randomly moved copies of the true boxes."""
    size = crop_size(log_aspects(examples.boxes).mean())
    owners = np.arange(_COPIES) * len(examples) // _COPIES
    true = examples.poses[owners]
    errors = _JITTER * rng.normal(size=true.boxes.shape) * np.tile(sizes(true.boxes), 2)
    turns = _ANGLE_JITTER * rng.normal(size=_COPIES) * examples.turning.any_angle
    moved = true.shifted(errors).rotated(turns)
    shifts = np.column_stack([_mirrored(-errors / np.tile(sizes(moved.boxes), 2), true.flips[:, None]), -turns])

    def describe(example: int) -> Array:
        return _hog(image(examples.photos[example]).warp(moved[owners == example].grown(_SPAN), size), _CELL)

    rows = np.concatenate(thread_map(describe, np.unique(owners)))
    mean = rows.mean(axis=0)
    rows -= mean
    weights = rows.T @ solve_ridge((rows @ rows.T).astype(float), shifts, _RIDGE, len(rows)).astype(np.float32)
    bias = -mean @ weights
    angle_weights = np.append(weights[:, 4], bias[4]) if examples.turning.any_angle else None
    return BoxRegressor(size, weights[:, :4].copy(), bias[:4], settings.steps, angle_weights=angle_weights)


def _hog(crops: Array, cell: int) -> Array:
    return gradient_cells(crops, cell)[..., :HALF].reshape(*crops.shape[:-3], -1)


def _mirrored(shifts: Array, flips: Array) -> Array:
    """The same movements of four sides, seen in the mirror where `flips` is true."""
    return np.where(flips, shifts[..., [2, 1, 0, 3]] * [-1, 1, -1, 1], shifts)
